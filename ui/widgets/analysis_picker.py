"""Choosing among a test's analyses of one kind, and adding, renaming and deleting them."""

from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QWidget

from engine.analyses.kind import Kind
from engine.model.analysis import Analysis
from engine.settings import new_id, unused_name
from ui import dialogs
from ui.document import Document
from ui.widgets.basics import add_action, button, explaining_refusal, label, menu_button
from ui.widgets.fields import Choice


class AnalysisPicker(QWidget):
    """Chooses among the selected test's analyses of one `kind`, each of which is called a `noun`."""

    def __init__(self, document: Document, noun: str, kind: Kind[Any, Any, Any]) -> None:
        super().__init__()
        self._document, self._noun, self._kind = document, noun.lower(), kind
        self.choice = Choice(noun, f"A test can have several, to compare. This is the {self._noun} shown below.")
        self.choice.setPlaceholderText("None yet")
        self.choice.entered.connect(lambda: document.select(document.analyses(kind)[self.choice.currentIndex()]))
        self._more, self.menu = menu_button(f"Duplicate, rename or delete this {self._noun}")
        add_action(self.menu, "Duplicate", self.duplicate)
        add_action(self.menu, "Rename…", self.rename)
        add_action(self.menu, "Delete", self.delete)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(label(noun, "heading", wrap=False))
        layout.addWidget(self.choice, 1)
        self.add_button = button("Add", self.add, f"Add another {self._noun}")
        layout.addWidget(self.add_button)
        layout.addWidget(self._more)

    def refresh(self) -> None:
        """List the test's analyses, and show the selected one."""
        analyses = self._document.analyses(self._kind)
        self.choice.offer((analysis.id, analysis.name) for analysis in analyses)
        if chosen := self._document.selected(analyses):
            self.choice.put(chosen.id)
        self.choice.setEnabled(bool(analyses))
        self._more.setEnabled(bool(analyses))

    def add(self) -> None:
        """Add an analysis with the kind's default settings, and select it."""
        with explaining_refusal(self):
            self._insert("add", self._kind.default(self._document.project, self._document.test))

    def duplicate(self) -> None:
        """Add a copy of the selected analysis, and select it."""
        self._insert("duplicate", self._chosen())

    def rename(self) -> None:
        """Ask for a new name for the selected analysis."""
        chosen = self._chosen()
        if (name := dialogs.ask_text(self, "Rename", "Name:", chosen.name)) is not None:
            with explaining_refusal(self):
                self._document.edit(f"rename {self._noun}", chosen.edited(name=name))

    def delete(self) -> None:
        """Delete the selected analysis, or say what still uses it."""
        with explaining_refusal(self):
            self._document.edit(f"delete {self._noun}", self._document.project.without_analysis(self._chosen()))

    def _chosen(self) -> Analysis:
        chosen = self._document.selected(self._document.analyses(self._kind))
        assert chosen is not None
        return chosen

    def _insert(self, verb: str, model: Analysis) -> None:
        analysis = model.edited(
            id=new_id(), name=unused_name(model.name, [each.name for each in self._document.analyses(self._kind)])
        )
        with explaining_refusal(self):
            self._document.edit(f"{verb} {self._noun}", analysis)
            self._document.select(analysis)
