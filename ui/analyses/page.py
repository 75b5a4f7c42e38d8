"""The base classes of a kind's page, which has its settings and Run on the left and its result on the right."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses.kind import Kind
from engine.blocks.content import Block
from engine.model.analysis import UNSAVED, Analysis
from engine.model.test import Test
from engine.project.model import Project
from engine.settings import new_id
from ui.analyses.running import latest_output, run_analysis
from ui.document import Change, Document
from ui.widgets.analysis_picker import AnalysisPicker
from ui.widgets.basics import button, row
from ui.widgets.fields import finish_typing
from ui.widgets.section import FormSection, align_labels
from ui.widgets.tab import FormTab


@dataclass(frozen=True)
class Subject:
    """A `kind` of analysis, with the words that its page uses for it.

    One analysis is called a `noun`, and `promise` says what Run will show. If a test cannot have one yet, `lacking`
    gives advice and the title of the tab to follow it on.
    """

    noun: str
    kind: Kind[Any, Any, Any]
    promise: str = ""
    lacking: Callable[[Project, Test], tuple[str, str] | None] = lambda _project, _test: None

    def chosen(self, document: Document) -> Any:
        """Give the selected analysis or, while the test has none, the default that the first edit or Run will add."""
        analysis = document.selected(document.analyses(self.kind))
        return analysis or self.kind.default(document.project, document.test).edited(id=UNSAVED)

    def is_available(self, document: Document) -> bool:
        """Whether there is a `chosen` analysis. A hidden page's work can finish after there has ceased to be one."""
        return not self.lacking(document.project, document.test) or bool(document.analyses(self.kind))

    def changed(self, document: Document, **changes: Any) -> Analysis:
        """Give the chosen analysis with some settings changed. Raises InputError."""
        chosen = self.chosen(document)
        return chosen.edited(**changes, id=new_id() if chosen.id == UNSAVED else chosen.id)


class AnalysisSection(FormSection):
    """Fields that edit the chosen analysis. Subclasses fill them in `show_analysis`, and read them in `changes`."""

    def __init__(self, document: Document, subject: Subject, title: str, *, folded: bool = False) -> None:
        super().__init__(document, title, folded=folded)
        self.subject = subject

    def show_analysis(self, analysis: Any, test: Test) -> None:
        """Put the analysis's settings into the fields."""
        raise NotImplementedError

    def changes(self) -> dict[str, Any]:
        """Give the settings as the fields have them. Raises InputError."""
        raise NotImplementedError

    def part(self, test: Test) -> Any:
        others = self.document.project.analyses_of(test)
        return (
            self.subject.chosen(self.document),
            others,
            list(test.forms),
            test.cuts,
            test.scale,
            test.bank.attribute_names,
        )

    def display(self, test: Test) -> None:
        self.show_analysis(self.subject.chosen(self.document), test)

    def applied(self, test: Test) -> Change:
        return self.subject.changed(self.document, **self.changes())


class AnalysisPage(FormTab):
    """A page with the list of a kind's analyses, Run, and the result with any notice that it is out of date.

    Subclasses add their sections. The widgets `beside_run` go in the footer.
    """

    def __init__(self, document: Document, subject: Subject, *beside_run: QWidget) -> None:
        super().__init__(document)
        self.subject, self._allowed, self._wanted = subject, False, ""
        self.picker = AnalysisPicker(document, subject.noun, subject.kind)
        self.add_input(self.picker)
        self.run_button = button("Run", self.run, f"Run this {subject.noun.lower()} (F5)", "primary")
        self.run_button.setShortcut("F5")
        self.footer.addWidget(row(self.run_button, *(beside_run or [""])))  # alone, Run still takes half the width
        self.go = button("", lambda: self.tab_wanted.emit(self._wanted), look="primary")
        self.output.add_way_out(self.go)
        document.background.changed.connect(self._enable_run)

    def refresh(self) -> None:
        document = self.document
        lacking = self.subject.lacking(document.project, document.test)
        ready = self.subject.is_available(document)
        self.inputs.setVisible(ready)
        self.picker.add_button.setEnabled(not lacking)
        self.go.setVisible(not ready)
        self.allow_run(ready)
        if lacking and not ready:
            advice, self._wanted = lacking
            self.go.setText(f"Go to {self._wanted}")
            self.output.describe(document.test.description)
            self.show_hint(advice)
        else:
            super().refresh()
            align_labels(self.sections)
            self.picker.refresh()
            self.show_result(self.subject.chosen(document))

    def show_result(self, analysis: Any) -> None:
        """Show the analysis's latest result, or what stops it from running."""
        work = partial(latest_output, self.document.project, analysis, self.document.results, self.subject.promise)
        self.latest.submit(lambda _: work(), self._show, self.output.show_hint)

    def allow_run(self, allowed: bool) -> None:
        """Say whether the test has what the analysis needs."""
        self._allowed = allowed
        self._enable_run()

    def show_problem(self) -> None:
        super().show_problem()
        self._enable_run()

    def run(self) -> None:
        """Run the chosen analysis, and keep its result or say why it cannot be run."""
        finish_typing()
        document, subject = self.document, self.subject
        if not self.run_button.isEnabled():
            return
        if not document.analyses(subject.kind):
            document.edit(f"add {subject.noun.lower()}", subject.changed(document))
        run_analysis(self, document, subject.chosen(document))

    def _show(self, output: tuple[list[Block], str]) -> None:
        self.output.show_blocks(output[0])
        self.output.warn(output[1])

    def _enable_run(self) -> None:
        self.run_button.setEnabled(self._allowed and not self.problem and self.document.background.job is None)
