import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import (
    parse_assignments,
    read_settings,
    setting_text,
    write_settings,
)
from workbench.resources import packaged


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "p.yaml").write_bytes(text.encode())
        return Parameters.of(read_settings(tmp_path / "p.yaml"))

    return read


def test_values_that_yaml_1_1_would_misread(read):
    found = read(
        "\ufeffratio: 3:4:3\r\nratio_class: 1:1\r\ngamma: 1e-3\r\nrefit: false\r\npenalty:\r\n"
        "equivalent_words: [[YES, NO], [ON, NA, NULL]]\r\nsimilar_phones: {N: [Y, ON]}"
    )
    assert (found.ratio, found.ratio_class, found.gamma) == ("3:4:3", "1:1", 0.001)
    assert (found.refit, found.penalty) == (False, Parameters().penalty)
    assert found.equivalent_words == ("YES=NO", "ON=NA=NULL")
    assert found.similar_phones == {"N": ("Y", "ON")}


def test_a_ratio_that_papermill_turned_into_a_number_is_refused():
    for text in ("ratio: 3:4:3", "ratio_class: 1:1"):
        with pytest.raises(InputError, match="quote it"):
            Parameters.of(yaml.safe_load(text))


def test_paths_are_relative_to_the_file_and_names_are_not(read, tmp_path):
    found = read("corpus: 2024-05-01\nlanguage_model: Uniform\nclassifier: my/own.py:model")
    assert found.corpus == str(tmp_path / "2024-05-01")
    assert found.language_model == "uniform"
    assert found.classifier == str(tmp_path / "my" / "own.py:model")
    assert read("corpus: ./demo").corpus == str(tmp_path / "demo")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gama: 2", r"p\.yaml: .*Did you mean gamma"),
        ("gamma: 1\ngamma: 2", r"p\.yaml:2: found duplicate key"),
        ("gamma: 1\n\tpenalty: 2", r"p\.yaml:2"),
        ("", "is empty"),
        ("gamma=1", "name: value"),
        ("gamma: !!python/name:os.getcwd", r"p\.yaml:1"),
        ("gamma: 0,5", "gamma=0,5"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(
    st.text("aé語😀 #:,'\"\\{}[]&*!%@=-", min_size=1),
    st.floats(1e-9, 1e6),
    st.lists(st.integers(1, 59), min_size=2, max_size=4),
)
def test_what_is_written_or_shown_reads_back_the_same(tmp_path_factory, name, gamma, ratio):
    path = tmp_path_factory.getbasetemp() / "written.yaml"
    values = {"gamma": gamma, "ratio": ratio, "equivalent_words": "NO=NULL"}
    chosen = Parameters.of(values | {"similar_phones": {name: [name]}, "corpus": f"./{name}.csv"})
    write_settings(path, dict(chosen))
    assert Parameters.of(read_settings(path)) == chosen
    assert Parameters.of(yaml.safe_load(path.read_bytes())) == chosen
    assert Parameters.of(parse_assignments(f"{n}={setting_text(v)}" for n, v in chosen)) == chosen


@pytest.mark.parametrize("path", sorted(packaged("params").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_files_mean_the_same_to_papermill(path):
    assert Parameters.of(read_settings(path)) == Parameters.of(yaml.safe_load(path.read_bytes()))
