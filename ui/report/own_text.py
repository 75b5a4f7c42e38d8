"""Writing paragraphs of one's own for the report's sections: their list on the Report tab, and their dialog."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from engine.errors import InputError
from engine.model.test import Test
from engine.project.report_settings import MAX_OWN_TEXT_LENGTH, OwnText, ReportSettings
from engine.report.own_text import SectionName, section_of
from ui import dialogs
from ui.document import Document
from ui.report.options import ReportSection
from ui.widgets.basics import button, label, row, size_to_fit
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice, finish_typing

_MOST_ROWS = 5
_PLACES = [("start", "At the start, under the heading"), ("end", "At the end, before any subsection")]


class OwnTextSection(ReportSection):
    """The list of the analyst's own texts, including those whose sections the report now lacks."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Your own text")
        self._sections: list[SectionName] = []
        self._whole = False
        self.add = button("Add…", lambda: self._open(None), "Write paragraphs of your own for a section of the report")
        self.add.setAccessibleName("Add your own text")
        self.add_to_heading(self.add, stretch=False)
        self.list = self.add_row("", QListWidget())
        self.list.setAccessibleName("Your own texts")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemActivated.connect(lambda _: self._open(self.list.currentRow()))
        self.edit = button("Edit…", lambda: self._open(self.list.currentRow()))
        self.remove = button("Remove", self._remove)
        self._buttons = self.add_row("", row(self.edit, self.remove, stretch=True))

    def offer(self, sections: list[SectionName], whole: bool) -> None:
        """Take note of the sections that the preview has. They are not `whole` while its appendices are to come."""
        self._sections, self._whole = sections, whole
        self.show_settings(self.settings)

    def write_in(self, key: str) -> None:
        """Edit the first text of the section with this key, or else start one."""
        found = (section_of(text, self._sections) for text in self.settings.paragraphs)
        self._open(next((k for k, name in enumerate(found) if name and name.key == key), None), key)

    def part(self, test: Test) -> Any:
        return self.settings.paragraphs

    def show_settings(self, settings: ReportSettings) -> None:
        current, texts = self.list.currentRow(), settings.paragraphs
        self.list.clear()
        for text in texts:
            name = section_of(text, self._sections)
            heading = name.heading if name else text.heading or text.section
            absent = "(Not printed) " if self._whole and not name else ""
            self.list.addItem(f"{absent}{heading}: {' '.join(text.text[:100].split())}")
        self.list.setCurrentRow(min(max(current, 0), len(texts) - 1))
        self.list.setFixedHeight(min(len(texts), _MOST_ROWS) * max(self.list.sizeHintForRow(0), 0) + 8)
        self.show_rows(bool(texts), self.list, self._buttons)

    def _open(self, index: int | None, key: str = "") -> None:
        finish_typing()
        if index is None and not self._sections:
            dialogs.inform(self, "The report has no sections yet.", "Add your text once the preview shows its pages.")
        else:
            OwnTextDialog(self, self.document, self._sections, index, key).open()

    def _remove(self) -> None:
        _replace(self.document, self.list.currentRow(), None)


class OwnTextDialog(EditDialog):
    """Edits the project's text at `index` or, with None, writes a new one for the section with this `key`."""

    def __init__(
        self, parent: QWidget, document: Document, sections: Sequence[SectionName], index: int | None, key: str
    ) -> None:
        super().__init__(parent, "Your Own Text", "OK")
        self._document, self._index = document, index
        self._headings = dict(sections)
        former = None if index is None else document.project.report.paragraphs[index]
        options = list(self._headings.items())
        if former and (name := section_of(former, sections)):
            key = name.key
        elif former:
            key, self._headings[former.section] = former.section, former.heading
            options.append((key, f"{former.heading or key} (not in the report now)"))
        self.section = Choice("Section", "The section of the report that the text goes in", options)
        self.section.put(key or options[0][0])
        self.place = Choice("Place", "Where in the section it goes", _PLACES)
        self.place.put(former.place if former else "start")
        self.text = QPlainTextEdit(former.text if former else "")
        self.text.setAccessibleName("Text")
        self.text.setTabChangesFocus(True)
        self.form.addRow("Section", self.section)
        self.form.addRow("Place", self.place)
        self.form.addRow(self.text)
        self.form.addRow(label("It is printed exactly as typed. Enter starts a new paragraph.", "muted"))
        self.text.setFocus()
        size_to_fit(self, 38 * self.fontMetrics().height(), 24 * self.fontMetrics().height())

    def apply(self) -> None:
        text, key = self.text.toPlainText().strip(), self.section.value()
        if len(text) > MAX_OWN_TEXT_LENGTH:
            raise InputError(f"A text can have at most {MAX_OWN_TEXT_LENGTH:,} characters, and this has {len(text):,}.")
        values = {"section": key, "heading": self._headings[key], "place": self.place.value()}
        _replace(self._document, self._index, OwnText.checked(text=text, **values) if text else None)

    def reject(self) -> None:
        if not self.text.document().isModified() or dialogs.confirm(self, "Discard what you have typed?"):
            super().reject()


def _replace(document: Document, index: int | None, text: OwnText | None) -> None:
    """Put a text in place of that at `index`, or after the others. With None, the one at `index` is removed."""
    project = document.project
    texts = list(project.report.paragraphs)
    place = len(texts) if index is None else index
    texts[place : place + 1] = [text] if text else []
    action = "write your own text" if text else "remove your own text"
    document.edit_project(action, project.edited(report=project.report.edited(paragraphs=texts)))
