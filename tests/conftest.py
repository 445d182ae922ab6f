import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def folder_or_skip(variable, *parts):
    folder = Path(os.environ.get(variable, ""), *parts)
    if variable not in os.environ or not folder.is_dir():
        pytest.skip(f"set {variable} to a folder that holds {'/'.join(parts) or 'the samples'}")
    return folder


@pytest.fixture(scope="session")
def an4():
    return folder_or_skip("WORKBENCH_DATA", "an4")


@pytest.fixture(scope="session")
def fsdd():
    return folder_or_skip("WORKBENCH_DATA", "fsdd")


@pytest.fixture(scope="session")
def vowels():
    return folder_or_skip("WORKBENCH_DATA", "vowels") / "deterding.csv"


@pytest.fixture(scope="session")
def format_samples():
    """Files written by HTK, Kaldi, Sphinx, Praat and SCTK, in a subfolder per format."""
    return folder_or_skip("WORKBENCH_FORMAT_SAMPLES")
