"""Edits that change many tests at once."""

from collections.abc import Mapping

from engine.classification.settings import Cuts
from engine.importing.delivery.cuts import without_floor
from engine.irt.scales import LinearScale
from engine.project.model import Project


def with_scales(project: Project, scales: Mapping[str, LinearScale]) -> Project:
    """Set the reporting scales of tests, by the tests' names."""
    return project.edited(tests=tuple(t.edited(scale=scales[t.name]) if t.name in scales else t for t in project.tests))


def with_cuts(project: Project, cuts: Mapping[str, Cuts]) -> Project:
    """Set the cuts of tests, by the tests' names."""
    for test in project.tests:
        if new := cuts.get(test.name):
            cuts_only = without_floor(new, test.scale)
            project = project.with_edited_test(test.edited(cuts=with_level_names_kept(cuts_only, test.cuts)))
    return project


def with_level_names_kept(new: Cuts, old: Cuts) -> Cuts:
    """Give cuts that name no levels the names of the cuts that they replace, if the number of levels is the same."""
    return new.edited(levels=old.levels) if new.levels is None and len(new.values) == len(old.values) else new
