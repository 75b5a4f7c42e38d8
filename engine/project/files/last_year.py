"""Reading last year's figures from a saved project."""

from pathlib import Path

from engine.analyses.year.figures import last_year_of
from engine.analyses.year.settings import LastYear
from engine.progress import Progress
from engine.project.files.archive import load_project


def read_last_year(path: Path, progress: Progress | None = None) -> LastYear:
    """Take the figures of a project or of a copy for sharing. The file is not changed. Raises InputError."""
    project, results = load_project(path)
    return last_year_of(project, results, project.report.ranges, path.stem, progress or Progress())
