"""A panel, shown with widgets or as a plain figure, and all that is needed to write one."""

from workbench.notebook.lesson import Lesson
from workbench.panels.description import Control, Description, Part, Pick, Record, Slide, Tick, View
lazy from workbench.panels.live import LivePanel

__all__ = ["Control", "Panel", "Part", "Pick", "Record", "Slide", "Tick", "View"]


class Panel(Description):
    """A figure with controls, which ``show(lesson)`` puts in a notebook.

    Parameters
    ----------
    name, caption : str
        As for ``Lesson.show``.
    draw : callable
        Takes the experiment and a keyword for each control, and returns a ``View``.
    settings : sequence of str or Part
        Parameters to offer. Their widgets come from the parameter model. Once a value has been
        drawn, it is a choice, and travels to the other panels and notebooks.
    controls : mapping of str to Pick, Slide, Tick or Record
        They only choose what this panel looks at. Panels that share one move together.
    follows : sequence of str
        Settings whose change elsewhere redraws it at once. For the others it dims, and waits.
    """

    def show(self, lesson: Lesson) -> None:
        """The first view is drawn outside any widget, so an error in it stops the notebook."""
        if lesson.live:
            LivePanel(self, lesson).show()
            return
        view, _ = self.view(lesson.experiment, {n: c.value for n, c in self.controls.items()})
        if view.figure:
            lesson.show(view.figure, self.name, self.caption, view.table)
        if len(view.notes):
            lesson.say(*view.notes)
