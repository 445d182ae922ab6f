"""Our own first pass, written out as other recognisers write theirs, and taken back in."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from workbench import Experiment, InputError, Recogniser
from workbench.experiment.exports import export, word_times
from workbench.formats.ctm import write_ctm
from workbench.records.lattice import NULL
from workbench.search.decoder import Weights
from workbench.search.paths import best_path


@pytest.fixture(scope="module")
def own(small):
    return Experiment(**small, refit=False, n_best=10)


@pytest.fixture(scope="module")
def given(own, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aligned")
    export(own, "ctm", folder, split="train")
    return own.replace(alignments=folder / "phones.ctm")


def about_as_good(experiment, own, system="hybrid"):
    """Within five points: the test set has only some 150 words."""
    found, expected = experiment.score(system), own.score(system)
    return found.errors - expected.errors <= 0.05 * expected.total_words


def htk_lines(hypothesis, phones, *, scale=None):
    """Triphone names in lower case, a skipped short pause after each word, and scores if scaled."""
    names = [phones[phone].lower() for phone in hypothesis.phones]
    lines, previous = [], -1
    for i, (_, start, end, word) in enumerate(hypothesis.segments.tolist()):
        model = f"{names[i - 1]}-{names[i]}" if i and word >= 0 else names[i]
        line = f"{start}00000 {end}00000 {model}"
        if scale:
            line += f" {hypothesis.acoustic * (i == 0)}"
            if word < 0 or word != previous:
                label = hypothesis.words[word].lower() if word >= 0 else "<s>"
                line += f" {label} {scale * hypothesis.language * (i == 0)}"
        lines += [f"{start}00000 {start}00000 sp"] * (word != previous and i > 0) + [line]
        previous = word
    return "\n".join(lines) + "\n"


def ranked(own, split):
    """Lists in the order of a language weight of 12 and no word penalty."""
    lists = own.first_pass.alternatives(split).n_best(Weights(), 10, {}).lists()
    return list(zip(own.utterances(split), lists, strict=True))


def write_kaldi(own, split, folder, *, times):
    entries = {f"{u.id}-{n}": h for u, hs in ranked(own, split) for n, h in enumerate(hs, 1)}
    tables = {
        "words": lambda h: " ".join(h.words).lower(),
        "ac_cost": lambda h: -h.acoustic,
        "lm_cost": lambda h: -h.language,
    }
    for name, cell in tables.items():
        text = "".join(f"{key} {cell(h)}\n" for key, h in entries.items())
        (folder / f"{split}.{name}").write_text(text)
    if times:
        names = tuple(f"{name}_S" for name in own.phones)
        intervals = {key: h.phone_intervals(names) for key, h in entries.items()}
        write_ctm(folder / f"{split}.phones.ctm", intervals)
    return folder / split


def write_mlf(own, split, folder):
    entries = (
        f'"*/{u.id}.rec"\n' + "///\n".join(htk_lines(h, own.phones, scale=12) for h in hs) + ".\n"
        for u, hs in ranked(own, split)
    )
    (folder / f"{split}.mlf").write_text("#!MLF!#\n" + "".join(entries))
    return folder / f"{split}.mlf"


@pytest.mark.parametrize("kind", ["ctm", "textgrid", "lab", "mlf"])
def test_alignments_come_back_unchanged(own, kind, tmp_path):
    pairs = list(
        zip(own.utterances("train"), own.first_pass.aligned("train")[1].utterances, strict=True)
    )
    source = {"ctm": tmp_path / "phones.ctm", "mlf": tmp_path / "all.mlf"}.get(kind, tmp_path)
    if kind == "lab":
        (tmp_path / "elsewhere").mkdir()
        for u, h in pairs:
            (tmp_path / "elsewhere" / f"{u.id}.lab").write_text(htk_lines(h, own.phones))
    elif kind == "mlf":
        entries = (f'"*/{u.id}.lab"\n{htk_lines(h, own.phones)}.\n' for u, h in pairs)
        source.write_text("#!MLF!#\n" + "".join(entries))
    else:
        export(own, kind, tmp_path, split="train")
    imported = own.replace(alignments=source, test_lists=source)
    back = imported.first_pass.aligned("train")[1].utterances
    for (_, expected), found in zip(pairs, back, strict=True):
        assert found.word_intervals() == expected.word_intervals()
        assert np.array_equal(found.segments[:-1], expected.segments[:-1])


def test_given_alignments_train_a_first_pass_as_good_as_a_flat_start(own, given):
    assert about_as_good(given, own, "hmm")


@pytest.mark.parametrize("kind", ["kaldi", "mlf"])
def test_lists_with_phone_times_come_back_unchanged(own, given, kind, tmp_path):
    write = write_mlf if kind == "mlf" else lambda *place: write_kaldi(*place, times=True)
    imported = given.replace(test_lists=write(own, "test", tmp_path))
    for (_, expected), found in zip(
        ranked(own, "test"), imported.first_pass.n_best("test").lists(), strict=True
    ):
        for before, after in zip(expected, found, strict=True):
            assert before.words == after.words
            assert np.array_equal(before.segments, after.segments)
            assert (after.acoustic, after.language) == pytest.approx(
                (before.acoustic, before.language)
            )
    assert imported.hypotheses("hmm") == {u.id: hs[0].words for u, hs in ranked(own, "test")}


@pytest.mark.parametrize("times", [True, False])
def test_lists_are_rescored_about_as_well_as_our_own(own, given, times, tmp_path):
    lists = {f"{s}_lists": write_kaldi(own, s, tmp_path, times=times) for s in ("dev", "test")}
    imported = given.replace(**lists)
    assert all(
        len(h.segments) for entries in imported.first_pass.n_best("test").lists() for h in entries
    )
    assert about_as_good(imported, own)


def test_without_dev_lists_the_notes_say_where_the_weights_came_from(own, given, tmp_path):
    untuned = given.replace(test_lists=write_kaldi(own, "test", tmp_path, times=True))
    tuned = untuned.replace(tune_on_test=True)
    for experiment, note in ((untuned, "untuned"), (tuned, "tuned on the test set")):
        assert note in " ".join(experiment.notes())
        assert about_as_good(experiment, own)
    Recogniser.of(tuned).save(tmp_path)
    with pytest.raises(InputError, match="another recogniser's lists"):
        Recogniser.load(tmp_path).transcribe(own.utterances("test"))


@pytest.mark.parametrize("times", [True, False])
def test_lattices_keep_their_paths_and_gain_phones_in_context(own, given, times, tmp_path):
    if times:
        export(own, "slf", tmp_path)
    for u, entries in () if times else ranked(own, "test"):
        nodes, links = ["I=0 t=0"], []
        for h in entries:  # a chain of words for each hypothesis, with pauses between them
            source, scores = 0, f"a={h.acoustic} l={h.language}"
            steps = [step for w, a, b in h.word_intervals() for step in (("<sil>", a), (w, b))]
            for word, time in [*steps, ("</s>", h.ends[-1] / 100)]:
                links.append(f"J={len(links)} S={source} E={len(nodes)} W={word} {scores}")
                source, scores = len(nodes), ""
                nodes.append(f"I={len(nodes)} t={time}")
        lines = [f"N={len(nodes)} L={len(links)}", *nodes, *links]
        (tmp_path / f"{u.id}.lat").write_text("\n".join(lines))
    imported = given.replace(test_lists=tmp_path, rescoring="lattice")
    assert imported.hypotheses("hmm") == {u.id: hs[0].words for u, hs in ranked(own, "test")}
    for lattice in imported.first_pass.alternatives("test").lattices:
        assert np.array_equal(lattice.phone != NULL, lattice.ends > lattice.starts)
        path = lattice.take(best_path(lattice, Weights().of_arcs(lattice)))
        path = path.take(path.phone != NULL)
        assert path.left.tolist() == [0, *path.phone[:-1]]
        assert path.right.tolist() == [*path.phone[1:], 0]
    assert about_as_good(imported, own)


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ("voice", "talker", "has nothing for .* talker"),
        (" IY", " QQ", "the phone QQ"),
        (r"(\d)\.(\d\d)0", r"\1\2", "in seconds"),
    ],
)
def test_alignments_that_do_not_fit_are_refused(given, pattern, replacement, message, tmp_path):
    text = Path(given.parameters.alignments).read_text()
    (tmp_path / "bad.ctm").write_text(re.sub(pattern, replacement, text))
    with pytest.raises(InputError, match=message):
        given.replace(alignments=tmp_path / "bad.ctm").first_pass.trained()


def test_lists_of_words_alone_even_empty_or_too_long_ones(own, given, tmp_path):
    entries = (
        f'"*/{u.id}.rec"\n0 9 {" ".join(hs[0].words[:1])} -1\n///\n///\n'
        + "0 9 W -1\n" * 99
        + ".\n"
        for u, hs in ranked(own, "test")
    )
    (tmp_path / "x.mlf").write_text("#!MLF!#\n" + "".join(entries))
    imported = given.replace(test_lists=tmp_path / "x.mlf")
    for entries, values in zip(
        imported.first_pass.n_best("test").lists(),
        imported.data.speech("test").frames("mfcc"),
        strict=True,
    ):
        assert [len(h.words) for h in entries] == [1, 0, 99]
        assert {(h.starts[0], h.ends[-1]) for h in entries} == {(0, len(values))}
    assert imported.score("hybrid").total_words == own.score("hybrid").total_words


def test_an_untimed_entry_with_an_unknown_word_is_reported_and_kept(own, given, tmp_path):
    prefix = write_kaldi(own, "test", tmp_path, times=False)
    words = prefix.with_suffix(".words")
    words.write_text(words.read_text().replace("-1 ", "-1 turnip ", 1))
    imported, (first, entries) = given.replace(test_lists=prefix), ranked(own, "test")[0]
    [note] = imported.first_pass.alternatives("test").notes
    assert f"TURNIP ({first.id} entry 1)" in note
    assert imported.hypotheses("hmm")[first.id] == ("TURNIP", *entries[0].words)
    timed = imported.first_pass.n_best("test").lists()[0][0].word_intervals()
    assert tuple(word.label for word in timed) == entries[0].words
    assert about_as_good(imported, own)


def test_lists_without_language_scores_get_the_runs(own, given, tmp_path):
    prefix = write_kaldi(own, "test", tmp_path, times=True)
    prefix.with_suffix(".lm_cost").unlink()
    imported = given.replace(test_lists=prefix)
    expected = [h.language for _, entries in ranked(own, "test") for h in entries]
    found = [h.language for entries in imported.first_pass.n_best("test").lists() for h in entries]
    assert found == pytest.approx(expected)
    assert imported.hypotheses("hmm") == {u.id: hs[0].words for u, hs in ranked(own, "test")}
    assert "no language scores" in imported.first_pass.alternatives("test").notes[0]


def test_lattices_without_language_scores_get_the_runs(own, given, tmp_path):
    export(own, "slf", tmp_path)
    for file in tmp_path.iterdir():
        file.write_text(re.sub(r" l=\S+", "", file.read_text()))
    imported = given.replace(test_lists=tmp_path)
    expected = own.first_pass.alternatives("test").n_best(Weights(1 / 9.5), 10, {}).lists()
    for found, entries in zip(imported.decisions("hmm", "test"), expected, strict=True):
        assert found.words == entries[0].words
        assert found.best.language == pytest.approx(entries[0].language * 9.5 / 12)
    assert "no language scores" in imported.first_pass.alternatives("test").notes[0]


@pytest.mark.parametrize(
    ("rival", "posterior", "winner"), [("D", 0.9, "D"), ("D", 0.1, "B"), ("TURNIP", 0.9, "B")]
)
def test_posteriors_count_beside_the_runs_model(own, given, rival, posterior, winner, tmp_path):
    links = f"J=0 S=0 E=1 W=B a=-9 p={1 - posterior}\nJ=1 S=0 E=1 W={rival} a=-10 p={posterior}"
    for u in own.utterances("test"):
        (tmp_path / f"{u.id}.slf").write_text(f"N=2 L=2\nI=0 t=0\nI=1 t=0.3\n{links}")
    imported = given.replace(test_lists=tmp_path, language_model="uniform")
    assert set(imported.hypotheses("hmm").values()) == {(winner,)}
    assert ("TURNIP" in imported.first_pass.alternatives("test").notes[-1]) == (rival == "TURNIP")


def test_exported_words_end_where_the_first_pass_ends_them(own, tmp_path):
    export(own, "slf", tmp_path)
    for u, entries in ranked(own, "test"):
        text = (tmp_path / f"{u.id}.slf").read_text()
        seconds = {node: float(time) for node, time in re.findall(r"I=(\S+) t=(\S+)", text)}
        links = re.findall(r"S=(\S+) E=(\S+) W=(\S+)", text)
        spans = {(word, seconds[start], seconds[end]) for start, end, word in links}
        assert spans >= {word for h in entries for word in h.word_intervals()}


def test_word_numbers_in_place_of_words_are_refused(own, given, tmp_path):
    prefix = write_kaldi(own, "test", tmp_path, times=True)
    words = prefix.with_suffix(".words")
    words.write_text(re.sub(" [a-z]+", " 7", words.read_text()))
    with pytest.raises(InputError, match="not their numbers"):
        given.replace(test_lists=prefix).score("hmm")


def test_words_that_consensus_adds_get_times(own):
    decision = next(d for d in own.decisions("hmm", "test") if len(d.words) > 2)
    for words in (("?", "!", *decision.words[1:]), (decision.words[0], "?", *decision.words[1:])):
        timed = word_times(replace(decision, words=words))
        assert tuple(word.label for word in timed) == words
        edges = np.ravel([word[1:] for word in timed])
        assert (np.diff(edges) >= 0).all() and (np.diff(edges)[::2] > 0).all()
        assert timed[-1] == decision.best.word_intervals()[-1]
