"""The settings of discriminative training."""

from pydantic import BaseModel


class CriterionSettings(BaseModel):
    """The part of ``Parameters`` that discriminative training reads."""
