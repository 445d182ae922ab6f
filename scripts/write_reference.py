"""Write docs/reference.md from the docstrings of the names below. ``make docs`` runs this."""

import inspect
import pkgutil
import re
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
TOPICS = {
    "Experiments": [
        "workbench.experiment.experiment.Experiment",
        "workbench.experiment.experiment.Experiment.score",
        "workbench.experiment.experiment.Experiment.hypotheses",
        "workbench.experiment.experiment.Experiment.decisions",
        "workbench.experiment.experiment.Experiment.recogniser",
        "workbench.experiment.experiment.Experiment.replace",
        "workbench.experiment.experiment.Experiment.folds",
        "workbench.experiment.experiment.Experiment.notes",
        "workbench.experiment.experiment.Experiment.utterances",
        "workbench.experiment.experiment.Experiment.lexicon",
        "workbench.experiment.experiment.Experiment.segments",
        "workbench.experiment.experiment.Experiment.classifiers",
        "workbench.experiment.experiment.Experiment.distances",
        "workbench.experiment.experiment.Experiment.sigmoids",
        "workbench.experiment.experiment.Experiment.posteriors",
        "workbench.experiment.experiment.Experiment.pool",
        "workbench.experiment.experiment.Experiment.combination",
        "workbench.experiment.experiment.Experiment.embedded_rounds",
        "workbench.experiment.experiment.Experiment.discriminative_training",
    ],
    "Trained recognisers": [
        "workbench.experiment.recogniser.Recogniser",
        "workbench.experiment.recogniser.Recogniser.load",
        "workbench.experiment.recogniser.Recogniser.transcribe",
        "workbench.experiment.recogniser.Recogniser.align",
        "workbench.experiment.recogniser.Recogniser.recognise",
        "workbench.experiment.recogniser.Recogniser.save",
        "workbench.experiment.recogniser.Transcription",
        "workbench.hmm.fit.Alignment",
    ],
    "The second pass": [
        "workbench.records.speech.Speech",
        "workbench.experiment.first_pass.Alternatives",
        "workbench.segmental.candidates.Candidates",
        "workbench.segmental.places.PlacedPhones",
        "workbench.segmental.features.Segments",
        "workbench.segmental.pool.Pool",
        "workbench.segmental.combination.Scores",
        "workbench.segmental.combination.Combination",
        "workbench.segmental.combination.fit_combination",
    ],
    "Corpora and audio": [
        "workbench.corpora.loading.load_corpus",
        "workbench.formats.audio.read_audio",
    ],
    "Features": [
        "workbench.frontend.mfcc.mfcc",
        "workbench.frontend.plp.plp",
        "workbench.experiment.encoded.Encoder",
        "workbench.frontend.encoder.Reduction",
        "workbench.frontend.activity.detect_activity",
        "workbench.frontend.normalise.SpeakerNormaliser",
        "workbench.frontend.normalise.SpeakerNormaliser.fit",
        "workbench.frontend.context.delta_projection",
        "workbench.frontend.context.project",
    ],
    "Acoustic models": [
        "workbench.hmm.mixtures.Mixtures",
        "workbench.hmm.mixtures.Mixtures.log_likelihoods",
        "workbench.hmm.mixtures.Mixtures.accumulate",
        "workbench.hmm.mixtures.Mixtures.reestimate",
        "workbench.hmm.mixtures.Mixtures.split",
        "workbench.hmm.alignment.Transcripts",
        "workbench.hmm.alignment.Transcripts.align",
        "workbench.hmm.training.train_monophones",
    ],
    "Search": [
        "workbench.search.language.estimate",
        "workbench.search.decoder.decode",
        "workbench.search.paths.best_path",
        "workbench.search.paths.n_best",
        "workbench.search.paths.forward_backward",
        "workbench.search.consensus.consensus",
    ],
    "Kernel machines": [
        "workbench.kernels.estimators.SVM",
        "workbench.kernels.estimators.SVM.fit",
        "workbench.kernels.estimators.RVM",
        "workbench.kernels.svm.train_svms",
        "workbench.kernels.rvm.train_rvms",
        "workbench.kernels.sigmoid.fit_sigmoid",
    ],
    "Discriminative training": [
        "workbench.discriminative.criteria.arc_accuracies",
        "workbench.discriminative.criteria.mutual_information",
        "workbench.discriminative.criteria.expected_accuracy",
        "workbench.discriminative.mce.Loss",
    ],
    "Scoring": [
        "workbench.scoring.edits.align_words",
        "workbench.scoring.edits.count_errors",
        "workbench.scoring.wer.score",
        "workbench.scoring.wer.Score",
        "workbench.scoring.wer.paired_test",
        "workbench.scoring.detection.equal_error_rate",
    ],
    "Notebooks": [
        "workbench.notebook.begin",
        "workbench.notebook.Lesson",
        "workbench.notebook.Lesson.show",
        "workbench.notebook.agree",
        "workbench.notebook.mark",
        "workbench.panels.panel.Panel",
        "workbench.panels.panel.View",
    ],
}
HEADING = """# Python reference

The functions and classes that a notebook or a script calls. `help(name)`, or `name?` in a notebook,
gives the parameters with their shapes and units. `make docs` writes this page from the docstrings.
"""


def signature(target: Any) -> str:
    """The parameters and their defaults, without types. A property has none."""
    if not callable(target):
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(target).parameters.values()
        if parameter.name != "self"
    ]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(parameters)))


def row(dotted: str) -> str:
    """A table row for ``module.name`` or ``module.Class.member``."""
    module = dotted
    while not inspect.ismodule(pkgutil.resolve_name(module)):
        module = module.rpartition(".")[0]
    name, target = dotted.removeprefix(f"{module}."), pkgutil.resolve_name(dotted)
    if not (docstring := inspect.getdoc(target)):
        raise SystemExit(f"{dotted} has no docstring.")
    cells = f"`{name}{signature(target)}`", f"`{module}`", docstring.splitlines()[0]
    return "| " + " | ".join(cell.replace("|", r"\|").replace("``", "`") for cell in cells) + " |"


def page() -> str:
    lines = [HEADING]
    for topic, names in TOPICS.items():
        lines += [f"## {topic}", "", "| Name | Module | Summary |", "|---|---|---|"]
        lines += [*map(row, names), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
