"""The settings of discriminative training."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, model_validator

from workbench.errors import InputError
from workbench.experiment.parameter_types import ANY_CASE, Span, number, setting


class CriterionSettings(BaseModel):
    """The part of ``Parameters`` that discriminative training reads."""

    criterion: Annotated[Literal["ml", "mmi", "mpe", "mpfe", "alternating", "mce"], ANY_CASE] = (
        setting("ml", "What the GMM is trained for. All but ml refine the ml model.")
    )
    criterion_passes: Annotated[int, *number(int, 1, 100, Span(1, 16))] = setting(
        8, "The most passes of discriminative training. Dev picks the model that is kept."
    )
    criterion_scale: Annotated[float, *number(float, 1e-3, 1, Span(0.005, 0.3, True))] = setting(
        0.06, "The acoustic scale in discriminative training. Lower lets more rivals count."
    )
    boost: Annotated[float, *number(float, 0, 5, Span(0, 0.5))] = setting(
        0.2, "MMI adds this to a rival's score for each frame whose phone is wrong."
    )
    tau: Annotated[float, *number(float, 0, 1e12, Span(1, 1000, True))] = setting(
        25.0, "I-smoothing: the frames of a prior estimate that are added to each Gaussian."
    )
    ebw_e: Annotated[float, *number(float, 0.1, 1000, Span(0.5, 16, True))] = setting(
        3.0, "Extended Baum-Welch's E. A larger one takes smaller steps."
    )
    mce_optimiser: Annotated[Literal["gpd", "quickprop"], ANY_CASE] = setting(
        "gpd", "Lower MCE's loss by online descent, or by batch Quickprop."
    )
    mce_alpha: Annotated[float, *number(float, 1e-3, 100, Span(0.05, 5, True))] = setting(
        0.5, "The slope of the sigmoid that turns MCE's measure d into a loss."
    )
    mce_eta: Annotated[float, *number(float, 1e-3, 100, Span(0.1, 10, True))] = setting(
        1.0, "How far the best wrong string outweighs the other rivals in d."
    )
    mce_step: Annotated[float, *number(float, 1e-4, 100, Span(0.1, 10, True))] = setting(
        1.0, "The size of MCE's gradient steps."
    )

    @model_validator(mode="after")
    def _check_criterion(self) -> Self:
        others = dict(self)
        if self.criterion != "ml" and others["first_pass"] == "mlp":
            raise InputError(
                f"criterion={self.criterion} trains a GMM. Choose another first_pass than mlp"
            )
        if self.criterion != "ml" and others["test_lists"] != "none":
            raise InputError(
                f"criterion={self.criterion} trains the first pass, so it cannot use test_lists"
            )
        return self
