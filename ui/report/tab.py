"""The Report tab, with the report's settings on the left and a preview of its pages on the right."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from engine.errors import InputError
from engine.progress import Progress
from engine.report.export import export_report, run_reported
from engine.report.scope import reported
from engine.report.writers import FORMATS
from ui import dialogs
from ui.document import Document
from ui.report.analyses import AnalysesSection
from ui.report.options import ContentSection, FormatSection, PrivacySection, TitleSection
from ui.report.own_text import OwnTextSection
from ui.report.preview import PreviewPane
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.fields import finish_typing
from ui.widgets.tab import FormTab

T = TypeVar("T")

_REFUSAL = "The report was not made."


class ReportTab(FormTab):
    """The tab on which the report is set up, previewed and exported."""

    manual = "reports.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.content = self.add_section(ContentSection(document))
        self.analyses = self.add_section(AnalysesSection(document))
        self.title = self.add_section(TitleSection(document))
        self.texts = self.add_section(OwnTextSection(document))
        self.format = self.add_section(FormatSection(document))
        self.privacy = self.add_section(PrivacySection(document))
        self.preview = PreviewPane(document, self._run)
        self.preview.sections_found.connect(self.texts.offer)
        self.preview.pages.heading_chosen.connect(self.texts.write_in)
        self.replaceWidget(1, self.preview)
        self.setStretchFactor(1, 1)

        self._saved: tuple[Path, object] | None = None  # with the results of the project that it came from
        self.saved = label(look="muted")
        self.open_file = button("Open", lambda: self._open(folder=False), "Open the report that was just saved")
        self.open_folder = button("Show Folder", lambda: self._open(folder=True))
        self._offer = row(self.saved, self.open_file, self.open_folder)
        self.word = button("Export to &Word…", partial(self._export, ".docx"), "A document to edit", "primary")
        self.pdf = button("P&DF…", partial(self._export, ".pdf"), "An accessible PDF, as in the preview")
        self.excel = button("E&xcel…", partial(self._export, ".xlsx"), "A sheet for each table, at full precision")
        self.footer.addWidget(self._offer)
        self.footer.addWidget(row(self.word, self.pdf, self.excel))
        document.background.changed.connect(self._follow_background)

    def refresh(self) -> None:
        for section in self.sections:
            section.refresh()
        self.preview.refresh()
        self._enable()

    def show_problem(self) -> None:
        """Do nothing, because a wrong entry already shows under its field. It also stops an export."""

    def _follow_background(self) -> None:
        self._enable()
        if self.document.background.job:
            self.preview.give_way()
        elif self.isVisible():
            self.preview.refresh()

    def _enable(self) -> None:
        for part in (self.word, self.pdf, self.excel, self.preview.run):
            part.setEnabled(self.document.background.job is None)
        self._offer.setVisible(self._saved is not None and self._saved[1] is self.document.results)

    def _export(self, suffix: str) -> None:
        finish_typing()
        document = self.document
        project, results = document.project, document.results
        try:
            if self.problem:
                raise InputError(self.problem)
            reported(project)
        except InputError as error:
            dialogs.tell(self, _REFUSAL, str(error))
            return
        kinds = {suffix: FORMATS[suffix], **FORMATS}
        if not (path := dialogs.ask_save_path(self, "Export Report", f"{document.name} report", kinds)):
            return

        def done(note: str) -> None:
            self._saved = (path, results)
            self.saved.setText(f"Saved {path.name}")
            document.announced.emit(f"Saved {path}")
            self._enable()
            if note:
                dialogs.inform(self, f"Saved {path.name}", note)

        self._saved = None
        self._start("Making the report", partial(export_report, project, results, path), done, _REFUSAL)

    def _run(self) -> None:
        work = partial(run_reported, self.document.project, self.document.results)
        self._start("Running the report's analyses", work, lambda _: None, "The analyses were not run.")

    def _start(self, message: str, work: Callable[[Progress], T], done: Callable[[T], None], refusal: str) -> None:
        with explaining_refusal(self, refusal):
            analyses = reported(self.document.project)
            self.document.run(message, work, done, partial(dialogs.tell, self, refusal), analyses)

    def _open(self, *, folder: bool) -> None:
        assert self._saved is not None
        path = self._saved[0].absolute()
        target = path.parent if folder else path
        if not (target.exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(target))):
            dialogs.tell(self, f"{target} could not be opened.", "It has been moved, or no program here opens it.")
