"""Finding the state of each analysis. This takes fingerprints, and so runs on a worker."""

from collections.abc import Container, Iterable
from typing import Literal, NamedTuple

from engine.analyses import kind_of
from engine.analyses.kind import RunContext
from engine.analyses.results import Results, State, obstacle
from engine.errors import InputError
from engine.model.analysis import Analysis
from engine.progress import Progress
from engine.project.model import Project


class Status(NamedTuple):
    """The state of an analysis as the list words it, with the `reason` if it cannot run."""

    state: State | Literal["running", "cannot run"]
    reason: str = ""


def statuses(
    project: Project,
    analyses: Iterable[Analysis],
    results: Results,
    running: Container[str],
    progress: Progress,
    *,
    run_quick: bool,
) -> dict[str, Status]:
    """Give the status of each analysis, by its id. `running` holds the ids that a background job is working on.

    With `run_quick`, analyses of the quick kinds are brought up to date. Without it, those that are due are given as
    running, so that the list need not wait for them.
    """

    def status(analysis: Analysis) -> Status:
        progress.check()
        quick, state = kind_of(analysis).quick, results.state(project, analysis)
        if state == "current":
            return Status(state)
        if reason := obstacle(project, analysis):
            return Status("cannot run", reason)
        if not (quick and run_quick):
            return Status("running" if quick or analysis.id in running else state)
        try:
            results.up_to_date(project, analysis, RunContext(progress))
        except InputError as error:
            return Status("cannot run", str(error))
        return Status("current")

    return {analysis.id: status(analysis) for analysis in analyses}
