"""The panels of notebook 06: is the gain real, and which errors are left?"""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from workbench.experiment.experiment import Experiment
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.panels.common import NO_DEV_LISTS, Clip
from workbench.panels.panel import Panel, Pick, View
from workbench.plots import errors as plots
from workbench.plots import style
from workbench.records.corpus import Words
from workbench.scoring.confusions import (
    KINDS,
    Pair,
    of_kind,
    phone_errors,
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


def results_table(experiment: Experiment) -> pd.DataFrame:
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
    return pd.DataFrame(rows).set_index(["set", "system"])


def speakers_table(scores: Mapping[str, Score]) -> pd.DataFrame:
    """Each speaker's ``words``, and each system's errors in them."""
    first = next(iter(scores.values()))
    errors = {name: score.counts.sum(axis=1) for name, score in scores.items()}
    speakers = pd.Index([name or "unnamed" for name in first.speakers], name="speaker")
    return pd.DataFrame({"words": first.words} | errors, speakers).groupby("speaker").sum()


def split_pick(experiment: Experiment) -> Pick:
    return Pick("set", _splits(experiment), "test")


def comparison_panel(split: Pick) -> Panel:
    return Panel(
        "comparison",
        "Each system's WER, and the paired test between two of them.",
        _draw_comparison,
        controls=_system_picks() | {"split": split},
    )


def confusions_panel(experiment: Experiment, split: Pick) -> Panel:
    speakers = {
        f"{utterance.speaker} ({split})": utterance.speaker
        for split in _splits(experiment)
        for fold in experiment.folds()
        for utterance in fold.utterances(split)
        if utterance.speaker
    }
    return Panel(
        "confusions",
        "The words and phones that one system confuses.",
        _draw_mistakes,
        controls=_system_picks()
        | {
            "split": split,
            "speaker": Pick("speaker", {_EVERYONE: ""} | speakers, ""),
            "kind": Pick("error kind", KINDS, "all"),
        },
    )


def history_panel(lesson: Lesson) -> Panel:
    return Panel(
        "history",
        "The dev WER of the settings tried so far.",
        partial(_draw_history, lesson),
        controls={"order": Pick("show", ("the latest", "the best"), "the latest")},
    )


def _splits(experiment: Experiment) -> list[str]:
    return list(experiment.first_pass.splits[::-1])


def _system_picks() -> dict[str, Pick]:
    """Systems go by position, since the second one's name follows ``classifier``."""
    places = {"hmm": 0, "classifiers alone": 1, "hybrid": 2, "oracle": 3}
    return {"system": Pick("system", places, 2), "baseline": Pick("compared with", places, 0)}


def _draw_comparison(experiment: Experiment, system: int, baseline: int, split: str) -> View:
    scores = {name: experiment.score(name, split) for name in experiment.systems}
    new, old = experiment.systems[system], experiment.systems[baseline]
    ax = plots.wer_bars(scores)
    ax.set_title(f"The {split} set")
    change = f"{new} minus {old}: {scores[new].wer - scores[old].wer:+.1f} points."
    finding = _UNTESTED if split == "dev" else _tested(scores[old], scores[new])
    return View(ax.figure, [change, finding], table=plots.wer_table(scores))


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
    counts = {f"{a or _GAP} → {b or _GAP}": n for (a, b), n in words.most_common()}
    plots.commonest(pd.Series(counts, dtype=int), ax=left)
    left.set_title(f"Words: {markup.counted(words.total(), 'error')} by {new}")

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
    better = markup.counted(len(fixed), "utterance")
    note = f"{new} does better than {old} on {better} and worse on {len(broken)}."
    table = pd.DataFrame(
        [
            (unit, said or _GAP, heard or _GAP, times)
            for unit, confused in (("word", words), ("phone", phones))
            for (said, heard), times in confused.most_common()
        ],
        columns=["unit", "said", "recognised", "times"],
    )
    notes = [note + " The largest changes:" * bool(listed), markup.table(listed)]
    return View(figure, notes, table=table)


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
    tried = list(enumerate(lesson.history(experiment).items(), 1))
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
    table = pd.DataFrame(
        {"trial": number, "settings": label, "system": system} | plots.wer_row(summary)
        for number, (label, figures) in shown
        for system, summary in figures.items()
    )
    style.legend(ax := plots.wer_curves(table, "trial"))
    return View(ax.figure, [markup.table(rows)], table=table)
