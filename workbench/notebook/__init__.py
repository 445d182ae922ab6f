"""What a notebook stands on: its settings, the ways in which it shows things, and its checks."""

from workbench.notebook.checks import agree, mark
from workbench.notebook.lesson import Lesson
from workbench.notebook.opening import begin

__all__ = ["Lesson", "agree", "begin", "mark"]
