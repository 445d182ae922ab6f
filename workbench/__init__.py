"""A workbench for hybrid HMM/SVM speech recognition."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench import sources  # noqa: F401  (notes the source files before any other is imported)

if TYPE_CHECKING:
    from workbench.errors import InputError
    from workbench.experiment.experiment import Experiment
    from workbench.experiment.recogniser import Recogniser
    from workbench.kernels.estimators import RVM, SVM

__all__ = ["RVM", "SVM", "Experiment", "InputError", "Recogniser"]

# Imported on first use, so that `workbench --help` does not wait for numba and scikit-learn.
_HOMES = {
    "Experiment": "experiment.experiment",
    "InputError": "errors",
    "RVM": "kernels.estimators",
    "Recogniser": "experiment.recogniser",
    "SVM": "kernels.estimators",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
