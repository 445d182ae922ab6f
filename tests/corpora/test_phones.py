import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpora.check import check_corpus
from workbench.corpora.phones import load_phones
from workbench.errors import InputError
from workbench.formats.phone_map import parse_phone_map

LABELS = (
    "iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr ax-h jh ch b d g p t k dx q s sh z"
    " zh f th v dh m n ng em nx en eng l r w y hh hv el bcl dcl gcl pcl tcl kcl pau epi h#"
)


def timit(stem, labels):
    rows = "".join(f"{100 * n} {100 * n + 100} {each}\n" for n, each in enumerate(labels.split()))
    return {f"{stem}.WAV": None, f"{stem}.TXT": "0 8000 Go.", f"{stem}.PHN": rows}


def test_timit_trains_48_scores_39_and_tests_on_the_core_set(write):
    stems = "TRAIN/DR1/FAAA0/SA1 TEST/DR1/MDAB0/SA2 TEST/DR1/MBBB0/SX2"
    files = timit("TRAIN/DR1/FAAA0/SX1", LABELS) | timit("TEST/DR1/MDAB0/SI5", "h# ix q dcl d h#")
    root = write(files | {k: v for stem in stems.split() for k, v in timit(stem, "h#").items()})
    corpus, times, scored_as = load_phones(str(root), None, None, "auto")
    assert [u.id for u in corpus.utterances] == ["FAAA0_SX1", "MDAB0_SI5"]
    trained = {interval.label for interval in times["FAAA0_SX1"]}
    assert [len(set(LABELS.split())), len(trained)] == [61, 48]
    assert len({scored_as.get(phone, phone) for phone in trained}) == 39
    assert corpus.utterances[1].words == ("ix", "vcl", "d")
    assert times["MDAB0_SI5"][1] == ("ix", 100 / 16000, 300 / 16000)
    assert load_phones(str(root), None, None, "none").corpus.utterances[1].words[1] == "q"


def test_transcripts_of_phones_keep_their_case_and_signs(write):
    root = write(
        {"a.wav": None, "a.txt": "sil s S @ 2: tʃ { pau e\u0303", "map": "\ufeff2:\t9\r\n@\r\n"}
    )
    [utterance] = load_phones(str(root), None, None, root / "map").corpus.utterances
    assert utterance.words == ("s", "S", "9", "tʃ", "{", "\u1ebd")
    assert "phones (8): SIL 2: @ S s tʃ { \u1ebd" in check_corpus(str(root), units="phones").summary
    write({"map": '"s"\t"S"'})
    with pytest.raises(InputError, match="maps no label"):
        load_phones(str(root), None, None, root / "map")


def test_an_utterance_without_labels_is_named(write):
    files = {"etc/txt.done.data": '( a "x" )\n( b "y" )', "lab/a.lab": "#\n0.5 1 k"}
    root = write(files | {"wav/a.wav": None, "wav/b.wav": None})
    with pytest.raises(InputError, match="data:2: b has no phone times"):
        load_phones(str(root), None, None, "auto")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b c d", "m:1: has over three"),
        ("a b\n\na c", "m:3: a is mapped above"),
        ("a x y\nb x z", "m:2: x is scored as y above"),
        ("a,b,c\nd,e,f", "m:1: part the columns by spaces or tabs"),
    ],
)
def test_a_faulty_map_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_phone_map(text, "m")


NAMES = st.text("aA@:ʃ{\\2", min_size=1, max_size=2)


@given(st.dictionaries(NAMES, st.none() | NAMES), st.sampled_from([" ", "\t", " \t "]))
def test_a_map_gives_back_its_entries(entries, gap):
    found = parse_phone_map("\n\n".join(f"{a}{gap}{b or ''}" for a, b in entries.items()), "m")
    assert {label: found.phone(label) for label in entries} == entries
