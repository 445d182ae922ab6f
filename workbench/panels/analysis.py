"""The panels of notebook 06: is the gain real, and which errors are left?"""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from workbench.experiment.experiment import Experiment
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.panels.common import NO_DEV_LISTS, Clip, first_fold
from workbench.panels.panel import Panel, Pick, View
from workbench.plots import errors as plots
from workbench.plots import style
from workbench.records.corpus import Words
from workbench.scoring.confusions import (
    KINDS,
    Pair,
    of_kind,
    phone_errors,
    wer_by_speaker,
    wrong_pairs,
)
from workbench.scoring.edits import align_words
from workbench.scoring.wer import Score, interval_text, paired_test, verdict

_EVERYONE, _GAP = "everyone", "∅"
_LINE = '<i style="display:inline-block;width:4.5em;opacity:.7">{}</i>{}'
_UNTESTED = "The weights were tuned on dev, so only the test set has a paired test."
_CHANGES, _CONFUSED, _TRIED = 4, 12, 15


class _Outcome(NamedTuple):
    """What one system made of one utterance."""

    clip: Clip
    id: str
    said: Words
    heard: Words
    pairs: list[Pair]
    wrong: list[Pair]


def results(lesson: Lesson) -> None:
    experiment = lesson.experiment
    rows = [
        {
            "set": split,
            "system": system,
            "WER (%)": round((score := experiment.score(system, split)).wer, 1),
            "95% interval": interval_text(score.interval),
            "over": f"{score.sample_size} {score.unit}",
            "words": score.total_words,
            "substituted": score.substitutions,
            "deleted": score.deletions,
            "inserted": score.insertions,
        }
        for split in _splits(experiment)
        for system in experiment.systems
    ]
    lesson.say(markup.table(rows), *experiment.notes())


def comparison(lesson: Lesson) -> None:
    Panel(
        "comparison",
        "Each system's WER, and two systems compared speaker by speaker.",
        _draw_comparison,
        controls=_system_picks(lesson.experiment),
    ).show(lesson)


def mistakes(lesson: Lesson) -> None:
    experiment = lesson.experiment
    speakers = {
        f"{utterance.speaker} ({split})": utterance.speaker
        for split in _splits(experiment)
        for fold in experiment.folds()
        for utterance in fold.utterances(split)
        if utterance.speaker
    }
    Panel(
        "confusions",
        "The words and phones that one system confuses.",
        _draw_mistakes,
        controls=_system_picks(experiment)
        | {
            "speaker": Pick("speaker", {_EVERYONE: ""} | speakers, ""),
            "kind": Pick("error kind", KINDS, "all"),
        },
    ).show(lesson)


def history(lesson: Lesson) -> None:
    Panel(
        "history",
        "The dev WER of the settings tried so far.",
        partial(_draw_history, lesson),
        controls={"order": Pick("show", ("the latest", "the best"), "the latest")},
    ).show(lesson)


def _splits(experiment: Experiment) -> list[str]:
    return list(experiment.first_pass.splits[::-1])


def _system_picks(experiment: Experiment) -> dict[str, Pick]:
    """Systems go by position, since the second one's name follows ``classifier``."""
    places = {"hmm": 0, "classifiers alone": 1, "hybrid": 2, "oracle": 3}
    return {
        "system": Pick("system", places, 2),
        "baseline": Pick("compared with", places, 0),
        "split": Pick("set", _splits(experiment), "test"),
    }


def _draw_comparison(experiment: Experiment, system: int, baseline: int, split: str) -> View:
    scores = {name: experiment.score(name, split) for name in experiment.systems}
    new, old = experiment.systems[system], experiment.systems[baseline]
    figure, (left, right) = style.subplots(1, 2, height=3.3, width_ratios=(3, 2))
    plots.wer_bars(scores, ax=left).set_title(f"The {split} set")
    before, after = wer_by_speaker(scores[old]), wer_by_speaker(scores[new])
    top = 1 + 1.05 * max(before.max(), after.max())
    right.plot((0, top), (0, top), "--", color=style.GREY, linewidth=0.8)
    right.plot(before, after, "o", color=style.SYSTEM_COLOURS[new], markersize=7, alpha=0.75)
    right.set(title="Each speaker", xlabel=f"{old} WER (%)", ylabel=f"{new} WER (%)")
    right.text(0.97, 0.04, f"{new} is better", ha="right", transform=right.transAxes)
    change = f"{new} minus {old}: {scores[new].wer - scores[old].wer:+.1f} points."
    return View(
        figure, [change, _UNTESTED if split == "dev" else _tested(scores[old], scores[new])]
    )


def _tested(baseline: Score, other: Score) -> str:
    test = paired_test(baseline, other)
    interval = f"Its 95% interval is {interval_text(test.interval, '+.1f')}. "
    return interval * bool(test.interval) + verdict(test.p_value, test.sample_size, test.unit)


def _outcomes(experiment: Experiment, system: str, split: str, speaker: str) -> list[_Outcome]:
    found, same = [], experiment.first_pass.same_words
    for fold in experiment.folds():
        decided = zip(fold.utterances(split), fold.decisions(system, split), strict=True)
        for index, (said, heard) in enumerate(decided):
            if speaker in ("", said.speaker):
                pairs = align_words(said.words, heard.words, same)
                clip, wrong = Clip(fold, split, index), wrong_pairs(pairs, same)
                found.append(_Outcome(clip, said.id, said.words, heard.words, pairs, wrong))
    return found


def _draw_mistakes(
    experiment: Experiment, system: int, baseline: int, split: str, speaker: str, kind: str
) -> View:
    new, old = experiment.systems[system], experiment.systems[baseline]
    after, before = (_outcomes(experiment, name, split, speaker) for name in (new, old))
    if not after:
        return View(None, [f"{speaker} is not in the {split} set. Choose the other set."])
    words = Counter(pair for outcome in after for pair in of_kind(outcome.wrong, kind))
    figure, (left, right) = style.subplots(1, 2, height=3.9, width_ratios=(2, 3))
    plots.commonest(
        [(f"{a or _GAP} → {b or _GAP}", n) for (a, b), n in words.most_common()], ax=left
    )
    left.set_title(f"Words: {words.total()} errors by {new}")

    lexicon, same = experiment.lexicon(), experiment.first_pass.same_words
    phones = Counter(
        (said or _GAP, heard or _GAP)
        for outcome in after
        if outcome.wrong
        for said, heard in of_kind(phone_errors(outcome.said, outcome.heard, lexicon, same), kind)
    )
    if phones:
        rows, columns = (
            sorted(n for n, _ in Counter(p[side] for p in phones.elements()).most_common(_CONFUSED))
            for side in (0, 1)
        )
        cells = np.array([[phones.get((a, b), np.nan) for b in columns] for a in rows], float)
        style.heat_map(cells, columns, rows, digits=0, ax=right)
    right.set(title="The phones most often confused", xlabel="recognised", ylabel="said")

    gains = [
        len(of_kind(was.wrong, kind)) - len(of_kind(now.wrong, kind))
        for was, now in zip(before, after, strict=True)
    ]
    ranked = sorted(range(len(gains)), key=lambda n: -abs(gains[n]))
    fixed, broken = ([n for n in ranked if sign * gains[n] > 0] for sign in (1, -1))
    listed = [
        {
            "": "fixed" if gains[n] > 0 else "broken",
            "utterance": after[n].id,
            "words": Markup("<br>".join([_LINE] * 3)).format(
                "said",
                markup.text(" ".join(after[n].said)),
                old,
                _marked(before[n]),
                new,
                _marked(after[n]),
            ),
            "listen": after[n].clip.player(),
        }
        for n in fixed[:_CHANGES] + broken[:_CHANGES]
    ]
    note = f"{new} does better than {old} on {len(fixed)} utterances and worse on {len(broken)}."
    return View(figure, [note + " The largest changes:" * bool(listed), markup.table(listed)])


def _marked(outcome: _Outcome) -> Markup:
    wrong = Markup('<b style="color:{}"><u>{}</u></b>')
    return Markup(" ").join(
        wrong.format(style.RED, word) if pair in outcome.wrong else word
        for pair in outcome.pairs
        for word in [markup.text(pair[1] or _GAP)]
    )


def _draw_history(lesson: Lesson, experiment: Experiment, order: str) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    tried = list(enumerate(lesson.history(first_fold(experiment)).items(), 1))
    best = sorted(tried, key=lambda entry: entry[1][1]["hybrid"]["wer"])
    shown = best[:_TRIED] if order == "the best" else tried[-_TRIED:]
    rows = [
        {"trial": number, "settings": label}
        | {f"{system} (%)": round(summary["wer"], 1) for system, summary in figures.items()}
        | {"95% interval": interval_text(figures["hybrid"]["interval"])}
        for number, (label, figures) in shown
    ]
    if len(shown) == 1:
        return View(None, [markup.table(rows)])
    ax = plots.trials({number: figures for number, (_, figures) in shown})
    return View(ax.figure, [markup.table(rows)])
