"""The jobs that the start screen offers, and starting one on an example or on the analyst's own files."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from resources import example
from ui import dialogs
from ui.document import Document
from ui.project_files import ProjectFiles, is_project


class Job(NamedTuple):
    """One thing that an analyst comes to do, on the tab or page whose title is `page`.

    `needs` names the files to bring, `example` is the folder of an example, and `manual` is a file under docs/. A job
    with a `report` chooses that kind of report. One that `runs` has nothing to show on its example until it is run.
    """

    title: str
    summary: str
    needs: str
    page: str
    example: str
    manual: str
    report: str = ""
    runs: bool = False


_ITEMS = "item parameters"
_DELIVERY = "items, cuts and students' scores"

JOBS: Mapping[str, Sequence[Job]] = {
    "Report on this year's tests": [
        Job(
            "Find classification accuracy",
            "How often students get the right level.",
            "items and cut scores",
            "Cut Scores",
            "maryland",
            "classification.md",
        ),
        Job(
            "Write the reliability chapter",
            "Every grade and group, in Word or PDF.",
            _DELIVERY,
            "Report",
            "groups",
            "reliability.md",
            report="classification",
        ),
        Job(
            "Check a vendor's work",
            "Conversion tables, scores, equating and items.",
            "items and conversion tables",
            "Conversion table",
            "state/checks",
            "checking-tables.md",
        ),
    ],
    "Advise on policy": [
        Job(
            "Try other cut scores",
            "Drag a cut, and see who changes level.",
            _DELIVERY,
            "What if the cut were here?",
            "state",
            "exploring-cuts.md",
        ),
        Job(
            "Compare with last year",
            "What has changed by more than chance.",
            "this year's project",
            "Year on year",
            "state/years",
            "year-on-year.md",
        ),
        Job(
            "Brief the board",
            "Changes and choices, in four plain pages.",
            "this year's project",
            "Report",
            "state/years",
            "board-briefing.md",
            report="briefing",
        ),
    ],
    "Design a test": [
        Job(
            "Simulate an adaptive test",
            "Its precision, length and exposure of items.",
            _ITEMS,
            "CAT Simulation",
            "act-like",
            "simulations.md",
        ),
        Job(
            "Assemble a form",
            "Next year's form, or several parallel ones.",
            "items, and cuts or a target",
            "Assemble forms",
            "reading",
            "assembling-forms.md",
            runs=True,
        ),
        Job(
            "Build a multistage test",
            "Its modules, routing cuts and accuracy.",
            _ITEMS,
            "Multistage test",
            "three-designs",
            "multistage.md",
        ),
    ],
}


class JobStarter(QObject):
    """Starts a job while no project is open. `run_wanted` asks for the page that is then showing to be run."""

    run_wanted = Signal()

    def __init__(self, window: QWidget, document: Document, files: ProjectFiles) -> None:
        super().__init__(window)
        self._window, self._document, self._files = window, document, files
        self.page = ""  # on which the project that is being opened or imported is to start

    def show_example(self, job: Job) -> None:
        """Open the job's example, on the page of its result."""
        self.page, chosen = job.page, example(job.example)
        self._files.open(chosen.recipe, chosen.title)
        if self._finish(job):
            self._document.undo_stack.clear()
            self._document.mark_saved(None, chosen.title)  # or closing it would ask about the kind of report
            if job.runs:
                self.run_wanted.emit()

    def use_own_files(self, job: Job) -> None:
        """Ask for a project or for files to import, and then show the job's page."""
        if not (paths := dialogs.ask_open_paths(self._window, f"{job.title}: choose {job.needs}", "All files (*)")):
            return
        from ui.importing.start import import_dropped  # with the readers, which load slowly

        self.page = job.page
        if is_project(paths):
            self._files.open(paths[0])
        elif dialog := import_dropped(self._window, self._document, paths):
            dialog.finished.connect(lambda: self._finish(job))
            return
        self._finish(job)

    def _finish(self, job: Job) -> bool:
        """Choose the job's kind of report, and return whether a project is open."""
        self.page, project = "", self._document.project
        if project.tests and job.report and job.report != project.report.preset:
            report = project.report.edited(preset=job.report, sections={})
            self._document.edit("change the report", project.edited(report=report))
        return bool(project.tests)
