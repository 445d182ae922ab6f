"""Succeed if the arguments of `workbench run` or `lab` call for an encoder. The Makefile asks."""

import argparse
import sys
from pathlib import Path

from workbench.errors import InputError
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import parse_assignments, read_settings
from workbench.resources import params_file

parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
parser.add_argument("params")
parser.add_argument("--set", action="append", default=[])
parser.add_argument("--notebook", action="append", default=[])
given = parser.parse_known_args()[0]
try:
    settings = read_settings(params_file(Path(given.params))) | parse_assignments(given.set)
    needed = Parameters.of(settings).encoder_name or any(n.startswith("11") for n in given.notebook)
except InputError:
    needed = False  # the command itself says what is wrong
sys.exit(not needed)
