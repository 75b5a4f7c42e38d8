"""The designs that a test offers to a comparison or a writing plan, with their titles."""

from engine.analyses.comparison.settings import ComparedDesign
from engine.analyses.design.kind import simulation_named
from engine.analyses.multistage.kind import MULTISTAGE_PANELS
from engine.analyses.simulation.kind import SIMULATIONS
from engine.blocks.phrases import stop_title
from engine.model.test import Test
from engine.project.model import Project


def adaptive_designs(project: Project, test: Test) -> dict[ComparedDesign, str]:
    """Give a design for each of a test's simulations under each of its stopping rules, with its title."""
    return {
        ComparedDesign(simulation=study.name, stop=stop.key): f"{study.name}, {stop_title(stop)}"
        for study in SIMULATIONS.of(project, test)
        for stop in study.stops
    }


def every_design(project: Project, test: Test) -> dict[ComparedDesign, str]:
    """Give a test's forms, panels and adaptive designs, with their titles."""
    fixed = [ComparedDesign(form=name) for name in test.forms]
    fixed += [ComparedDesign(panel=each.name) for each in MULTISTAGE_PANELS.of(project, test)]
    return {design: design.fixed_title for design in fixed} | adaptive_designs(project, test)


def with_stop_named(entry: ComparedDesign, project: Project, test: Test) -> ComparedDesign:
    """Name a design's stopping rule, which a recipe may leave out to mean the first."""
    study = simulation_named(project, test, entry.simulation or "")
    return entry.edited(stop=study.stops[0].key) if study and entry.stop is None else entry


def missing_text(entry: ComparedDesign) -> str:
    """Give the title of a design whose form, panel, simulation or stopping rule no longer exists."""
    return f"{', '.join(filter(None, (entry.form, entry.panel, entry.simulation, entry.stop)))} (missing)"
