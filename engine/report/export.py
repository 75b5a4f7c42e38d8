"""Exporting a project's report to a file, and drawing its pages for the preview."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.analyses import kind_of
from engine.analyses.link.own_tests import own_tests
from engine.analyses.results import Results, obstacle
from engine.model.analysis import Analysis
from engine.model.test import Test
from engine.progress import Progress
from engine.project.model import Project
from engine.project.run import bring_up_to_date, place_of, test_name
from engine.report.compose import compose
from engine.report.own_text import SectionName, section_names, unprinted_note
from engine.report.scope import needed_for, reported, tests_of
from engine.report.writers import write_report


class ReportPreview(NamedTuple):
    """The pages of a report in the form that `page_picture` takes, with what they lack.

    `waiting` names the analyses that must be run first. `without_results` are the tests that have nothing to report.
    `places` has, by each section's key, the page of its heading counted from 0, and the share of that page above it.
    `refused` has a message for each analysis that cannot be run, by its id.
    """

    pages: list[bytes]
    waiting: list[str]
    without_results: list[Test]
    sections: Sequence[SectionName]
    places: Mapping[str, tuple[int, float]]
    refused: Mapping[str, str]


def export_report(project: Project, results: Results, path: Path, progress: Progress) -> str:
    """Compute those of the report's results that are missing or out of date, and then write it.

    Returns a note if any of the analyst's own text had no section to go in.
    """
    share = 0.7 if waiting(project, results) else 0.1
    run_reported(project, results, progress.part(share))
    writing = progress.part(1 - share, f"Writing {path.name}")
    report = compose(project, results, workbook=path.suffix.lower() == ".xlsx")
    write_report(report, path, writing)
    return unprinted_note(project.report.paragraphs, section_names(report.sections))


def run_reported(project: Project, results: Results, progress: Progress) -> None:
    """Bring up to date just the results that the report needs."""
    bring_up_to_date(project, results, progress, only=needed_for(project, reported(project)))


def waiting(project: Project, results: Results) -> list[Analysis]:
    """List the reported analyses that have no current result, and take too long to start unasked."""
    return [each for each in reported(project) if not kind_of(each).quick and not results.current(project, each)]


def preview_report(project: Project, results: Results, progress: Progress, *, appendices: bool = True) -> ReportPreview:
    """Draw the PDF's pages from the results that are current or quick to compute. Raises InputError."""
    from engine.report.writers.pdf import preview_pages

    chosen, due = reported(project), waiting(project, results)
    refused = {each.id: f"{place_of(project, each)}: {why}" for each in due if (why := obstacle(project, each))}
    ready, due = [each for each in chosen if each not in due], [each for each in due if each.id not in refused]
    refused |= _run_ready(project, results, ready, progress.part(0.2))
    ready = [each for each in ready if each.id not in refused]
    accounted = {id_ for each in chosen for id_ in tests_of(each)} | set(project.report.left_out)
    covered = any(each.of_every_test for each in chosen)
    without_results = [test for test in own_tests(project) if test.id not in accounted and not covered]
    names = [" in ".join(filter(None, (f"“{each.name}”", test_name(project, each)))) for each in due]
    if not ready:
        return ReportPreview([], names, without_results, [], {}, refused)
    report = compose(project, results, appendices=appendices, only=ready)
    pages, places = preview_pages(report, progress.part(0.8))
    return ReportPreview(pages, names, without_results, section_names(report.sections), places, refused)


def _run_ready(project: Project, results: Results, analyses: Sequence[Analysis], progress: Progress) -> dict[str, str]:
    """Compute what the report needs for these analyses. Returns a message, by id, for each that lacks some of it."""
    messages: dict[str, str] = {}
    bring_up_to_date(project, results, progress, only=needed_for(project, analyses), refused=messages)
    return {
        analysis.id: messages[case.id]
        for analysis in (analyses if messages else ())
        for case in reversed(needed_for(project, [analysis]))  # so that the first message stands
        if case.id in messages
    }
