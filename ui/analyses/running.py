"""Running one analysis from the window, and finding the result to show for it."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses import kind_of
from engine.analyses.kind import Result, RunContext
from engine.analyses.results import Results, compute, obstacle
from engine.blocks.content import Block
from engine.errors import InputError
from engine.model.analysis import Analysis
from engine.progress import Progress
from engine.project.model import Project
from ui import dialogs
from ui.document import Document

STALE = "These results are out of date: the settings or Cutline's method have changed since they were made."


def run_analysis(parent: QWidget, document: Document, analysis: Analysis) -> None:
    """Select an analysis and run it in the background. If it cannot be run, a dialog over `parent` says why."""
    project, results = document.project, document.results

    def work(progress: Progress) -> None:
        results.add(analysis, compute(project, analysis, RunContext(progress)))

    document.select(analysis)
    failed = partial(dialogs.tell, parent, f'"{analysis.name}" cannot be run.')
    document.run(f"Running {analysis.name}", work, lambda _: None, failed, [analysis])


def latest_result(project: Project, analysis: Analysis, results: Results, promise: str = "") -> tuple[Result[Any], str]:
    """Give an analysis's latest result, and a notice if that is out of date. Call this on a worker.

    An analysis of a quick kind is first brought up to date. If there is no result, InputError says what to do, and
    adds the `promise` of what Run will show.
    """
    if kind_of(analysis).quick:
        return results.up_to_date(project, analysis), ""
    if result := results.current(project, analysis):
        return result, ""
    reason = obstacle(project, analysis)
    if result := results.newest(analysis):
        return result, f"{STALE} {reason or 'Press Run to bring them up to date.'}"
    raise InputError(reason or f"Press Run. {promise or 'The results will appear here.'}")


def latest_output(project: Project, analysis: Analysis, results: Results, promise: str = "") -> tuple[list[Block], str]:
    """Give the blocks that show an analysis's latest result, and the notice, as `latest_result` does."""
    result, notice = latest_result(project, analysis, results, promise)
    return kind_of(analysis).view(analysis, result, project, results, project.report.ranges), notice
