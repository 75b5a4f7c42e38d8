"""Copies for sharing, which can leave the agency. They hold results as they may be published, and no student's row."""

from engine.analyses import kind_of
from engine.analyses.results import Results, every_case, stamped, withheld
from engine.errors import InputError
from engine.model.people import with_people
from engine.project.model import Project
from engine.project.run import place_of


def shareable(project: Project, results: Results) -> tuple[Project, Results]:
    """Make a copy for sharing, in which every result is current. Raises InputError unless all are so in `project`."""
    analyses, published = {}, {}
    for case in every_case(project):
        if not (result := results.current(project, case)):
            raise InputError(f"{place_of(project, case)}: It must be run before a copy can be shared.")
        analyses[case.id], published[case.id] = kind_of(case).for_sharing(
            case, result, project, results, project.report.ranges
        )
    shared = project.edited(analyses=tuple(analyses[each.id] for each in project.analyses))
    shared = with_people(shared, lambda table: table.without_rows())
    kept = Results()
    for case in every_case(shared):
        kept.add(case, stamped(published[case.id], shared, case))
    return shared, kept


def irreplaceable(project: Project, saved: Results) -> Results:
    """Keep the results that cannot be computed afresh, because the project is a copy without their students."""
    kept = Results()
    for case in every_case(project):
        if withheld(project, case) and (result := saved.current(project, case)):
            kept.add(case, result)
    return kept
