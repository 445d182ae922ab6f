"""A workbench for hybrid HMM/SVM speech recognition."""

from workbench import sources  # noqa: F401  (notes the source files before any other is imported)
lazy from workbench.errors import InputError
lazy from workbench.experiment.experiment import Experiment
lazy from workbench.experiment.recogniser import Recogniser
lazy from workbench.kernels.estimators import RVM, SVM

__all__ = ["RVM", "SVM", "Experiment", "InputError", "Recogniser"]
