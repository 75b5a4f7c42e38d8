"""The preview of the report's pages, which a worker remakes whenever the project changes."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.analyses import kind_of
from engine.errors import counted, listed
from engine.report.export import ReportPreview, preview_report
from engine.report.own_text import SectionName, section_of, unprinted_note
from engine.report.scope import AppendicesTopic, topics_of
from ui.document import Document
from ui.report.pages import HeadingButton, Pages
from ui.widgets.basics import button, label, show_text
from ui.worker import Latest

_MOST_REASONS = 3


class PreviewPane(QWidget):
    """The report's pages, under a notice of anything that they lack.

    It never starts a slow analysis. Those that are due are named in the notice, beside a button that calls `run`.
    So are those that cannot run, beside a button that leaves them out of the report.
    `sections_found` has the names of each preview's sections, and whether those are all of the report's.
    """

    sections_found = Signal(list, bool)

    def __init__(self, document: Document, run: Callable[[], None]) -> None:
        super().__init__()
        self._document, self._latest = document, Latest(self)
        self._asked: object = None
        self._finished = False
        self.status, self.notice, self.hint = label(look="muted"), label(look="notice"), label(look="hint")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.run = button("Run Now", run, "Run the simulations that the report needs, and add them to the preview")
        self.leave_out = button("Leave Them Out", self._leave_out, "Untick the analyses that cannot run")
        self._refused: list[str] = []
        self.pages = Pages()
        top = QHBoxLayout()
        top.setContentsMargins(12, 6, 12, 6)
        top.addWidget(self.status, 1)
        top.addWidget(self.leave_out)
        top.addWidget(self.run)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.notice)
        layout.addWidget(self.hint, 1)
        layout.addWidget(self.pages, 1)
        for part in (self.notice, self.hint, self.run, self.leave_out):
            part.hide()

    def refresh(self) -> None:
        """Start remaking the pages, if the project or its results have changed since they were last asked for."""
        project, results = self._document.project, self._document.results
        # `results` first: a project that was opened again would otherwise be compared student by student.
        asked = (results, project, [results.newest(each) for each in project.analyses if not kind_of(each).quick])
        if asked == self._asked:
            return
        self._asked, self._finished = asked, False
        self.pages.fade()
        self.status.setText("Updating the preview…")
        self._latest.forget()  # pages of earlier settings must not arrive looking current
        work = partial(preview_report, project, results)

        def go_on(front: ReportPreview) -> None:
            self._show(front, whole=False)
            self._finished = False
            self.status.setText("Preview: the first pages. Adding the appendices…")
            self._latest.submit(work, self._show, self._explain)

        # Appendices take seconds, so whoever is looking at the first page gets that first.
        if len(project.tests) > 1 and AppendicesTopic in topics_of(project.report) and self.pages.at_first_page:
            self._latest.submit(partial(work, appendices=False), go_on, self._explain)
        else:
            self._latest.submit(work, self._show, self._explain)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.give_way()

    def give_way(self) -> None:
        """Abandon an unfinished preview, to free the processor for other work. The next `refresh` starts it again."""
        if not self._finished:
            self._latest.forget()
            self._asked = None

    def _show(self, preview: ReportPreview, *, whole: bool = True) -> None:
        remarks, texts = [], self._document.project.report.paragraphs
        if reasons := list(preview.refused.values()):
            remarks.append("An export has to wait for what cannot run. Correct it, or leave it out.")
            remarks += reasons[:_MOST_REASONS]
            if rest := len(reasons[_MOST_REASONS:]):
                remarks.append(f"The Results tab gives the reason for {counted(rest, 'other')}.")
        if preview.waiting:
            names = listed(preview.waiting, 3)
            remarks.append(
                f"Not yet run, or out of date: {names}. The preview lacks these results; an export computes them."
            )
        if preview.without_results:
            names = listed([f"“{test.name}”" for test in preview.without_results], 3)
            remarks.append(f"Not in the report, because none of the ticked sections and analyses apply: {names}.")
        if whole and not (preview.waiting or preview.refused) and (note := unprinted_note(texts, preview.sections)):
            remarks.append(note)
        written = {section_of(text, preview.sections) for text in texts}
        buttons = [
            _button(name, *preview.places[name.key], name in written)
            for name in preview.sections
            if name.key in preview.places
        ]
        hint = "Press Run Now to see the pages." if preview.waiting else "Nothing else is in the report."
        self._present(preview.pages, "\n".join(remarks), "" if preview.pages else hint, buttons)
        self.sections_found.emit(list(preview.sections), whole)
        self.run.setVisible(bool(preview.waiting))
        self._refused = list(preview.refused)
        self.leave_out.setText("Leave It Out" if len(self._refused) == 1 else "Leave Them Out")
        self.leave_out.setVisible(bool(self._refused))

    def _leave_out(self) -> None:
        project = self._document.project
        report = project.report.edited(left_out=tuple(dict.fromkeys((*project.report.left_out, *self._refused))))
        self._document.edit_project("change the report", project.edited(report=report))

    def _explain(self, reason: str) -> None:
        self._present([], "", reason)
        self.run.hide()
        self.leave_out.hide()
        self.sections_found.emit([], True)

    def _present(self, pages: list[bytes], notice: str, hint: str, buttons: Sequence[HeadingButton] = ()) -> None:
        self._finished = True
        self.pages.put(pages, buttons)
        self.pages.setVisible(bool(pages))
        self.status.setText(f"Preview: {counted(len(pages), 'page')}" if pages else "")
        show_text(self.notice, notice)
        show_text(self.hint, hint)


def _button(section: SectionName, page: int, above: float, written: bool) -> HeadingButton:
    verb = "Edit" if written else "Add"
    return HeadingButton(section.key, page, above, f"{verb} Text…", f"{verb} your own text in “{section.heading}”")
