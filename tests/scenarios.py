"""Adding scenarios to projects in tests, and reading their figures."""

from engine.analyses.results import compute
from engine.analyses.scenario.kind import SCENARIOS
from engine.analyses.scenario.view import ScenarioView


def with_scenario(project, **settings):
    """Add the default scenario, with some settings changed."""
    return project.with_analysis(SCENARIOS.default(project, project.tests[0]).edited(**settings))


def exact_view(project, **settings):
    project = with_scenario(project, **settings)
    return ScenarioView(project, project.analyses[-1], compute(project, project.analyses[-1]))
