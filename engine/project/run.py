"""Running a project's analyses, and naming them in messages."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from engine.analyses import kind_of
from engine.analyses.kind import RunContext
from engine.analyses.results import Results, every_case
from engine.errors import InputError, located
from engine.model.analysis import Analysis
from engine.progress import Progress
from engine.project.model import Project

# A receiver of simulated tests. It takes the names of a test and an analysis, and a batch of its simulated tests.
Log = Callable[[str, str, Any], None]


def bring_up_to_date(
    project: Project,
    results: Results,
    progress: Progress,
    log: Log | None = None,
    *,
    only: Iterable[Analysis] | None = None,
    refused: dict[str, str] | None = None,
) -> None:
    """Run whatever has no current result, and add each new result to `results`.

    It considers every analysis and its variants, or `only` these. Raises InputError, which names the test and the
    analysis. With `refused`, that message goes there instead, under the analysis's id, and the others are still run.
    """

    @contextmanager
    def attempting(analysis: Analysis) -> Iterator[None]:
        try:
            with located(place_of(project, analysis)):
                yield
        except InputError as error:
            if refused is None:
                raise
            refused[analysis.id] = str(error)

    due = [each for each in (every_case(project) if only is None else only) if not results.current(project, each)]
    # Everything quick comes first, so that a mistake is found before a long simulation and not after it.
    due.sort(key=lambda analysis: not kind_of(analysis).quick)
    checked = []
    for analysis in due:
        with attempting(analysis):
            checked.append((analysis, kind_of(analysis).check(kind_of(analysis).inputs(analysis, project))))
    total = sum(effort for _, effort in checked)
    for analysis, effort in checked:
        test = test_name(project, analysis)
        part = progress.part(effort / total, f"{test}: {analysis.name}" if test else analysis.name)
        with attempting(analysis):
            results.up_to_date(project, analysis, RunContext(part, log and partial(log, test, analysis.name)))
        part.advance(max(1 - part.fraction, 0))


def remarks(project: Project, results: Results) -> list[str]:
    """Name each analysis whose current result has no figures, and say why."""
    current = [(each, result) for each in project.analyses if (result := results.current(project, each))]
    reasons = [(each, kind_of(each).remark(result)) for each, result in current]
    return [f"{place_of(project, each)}: {reason}" for each, reason in reasons if reason]


def test_name(project: Project, analysis: Analysis) -> str:
    """Give the name of the test that an analysis is listed under, which is empty if it spans tests."""
    return project.test(analysis.test).name if analysis.test else ""


def place_of(project: Project, analysis: Analysis) -> str:
    """Name an analysis at the start of a message."""
    test = test_name(project, analysis)
    place = f'Test "{test}", analysis "{analysis.name}"' if test else f'Analysis "{analysis.name}"'
    return f'{place} with the {kind_of(analysis).variant_noun} "{analysis.variant}"' if analysis.variant else place
