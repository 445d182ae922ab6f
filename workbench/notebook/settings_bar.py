"""The settings in force and where each comes from, with buttons to save and to forget."""

from pathlib import Path

import ipywidgets as w
from markupsafe import Markup

from workbench.errors import InputError
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import SETTING_NAMES
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.notebook.screen import Screen

_FOLDED = Markup("<details><summary>All settings</summary>{}</details>")


class SettingsBar:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self._opened_on = lesson, lesson.experiment.parameters
        self.screen, self.message = Screen(), w.HTML(layout={"flex": "1 1 0"})
        wide = {"width": "auto", "flex": "0 0 auto"}
        self.save = w.Button(description="Save as params file", icon="save", layout=wide)
        self.forget = w.Button(description="Forget choices", icon="undo", layout=wide)
        self.save.on_click(self._save)
        self.forget.on_click(lambda _: lesson.forget_choices())

    def show(self) -> None:
        buttons = w.HBox([self.forget, self.save, self.message], layout={"align_items": "center"})
        with self.lesson.lock:
            self.settings_changed()
            self.screen.display_in(w.VBox([self.screen, buttons]))
            self.lesson.watch("settings bar", self)

    def close(self) -> None:
        self.screen.close()

    def settings_changed(self) -> None:
        lesson, fields = self.lesson, Parameters.model_fields
        values = {name: getattr(lesson.experiment.parameters, name) for name in SETTING_NAMES}
        sources = {
            Path(lesson.params_file or "").name: lesson.base.keys() - lesson.chosen,
            "Chosen in panels": lesson.chosen.keys() if not lesson.conflict else set(),
            "Set in this notebook": lesson.explicit.keys(),
        }
        left, lines = dict(values), []
        for source, names in reversed(sources.items()):
            if settings := {name: left.pop(name) for name in list(left) if name in names}:
                lines.append(
                    Markup("<b>{}:</b> {}").format(
                        markup.text(source), markup.text(markup.settings_text(settings))
                    )
                )
        if "corpus" in left:
            lines.append(Markup("<b>Defaults:</b> corpus={}").format(values["corpus"]))
        rows = [
            {"setting": name, "value": markup.value_text(value), "": fields[name].description}
            for name, value in values.items()
        ]
        self.screen.show(markup.paragraphs([*reversed(lines), _FOLDED.format(markup.table(rows))]))
        self.message.value = ""
        if lesson.conflict:
            self.message.value = markup.error(f"The choices are not in use. {lesson.conflict}")
        elif lesson.experiment.parameters != self._opened_on:
            self.message.value = "Run the cells again to update what is outside a panel."

    def _save(self, _: w.Button) -> None:
        try:
            saved = Markup("Saved. To reproduce it: <code>workbench run &quot;{}&quot;</code>")
            self.message.value = saved.format(self.lesson.save())
        except (InputError, OSError) as error:
            self.message.value = markup.error(f"Not saved. {error}")
