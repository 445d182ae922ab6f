"""What a notebook stands on: its settings, and the ways in which it shows things."""

from workbench.notebook.lesson import Lesson
from workbench.notebook.opening import begin

__all__ = ["Lesson", "begin"]
