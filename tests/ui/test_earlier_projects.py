"""Projects of earlier releases, in the window."""

import shutil

import pytest

from engine.blocks.content import Figure, Table
from tests.projects import FOLDER
from ui.analyses.simulation.results import ONE_TEST, SimulationResults


@pytest.mark.parametrize("name", [f"format-{number}{copy}" for number in (1, 2, 3) for copy in ("", "-shared")])
def test_every_result_shows_under_every_topic_and_opening_changes_nothing(user, tmp_path, name):
    user.window.files.open(shutil.copyfile(FOLDER / f"{name}.cutline", tmp_path / "old.cutline"))
    tab, project = user.tab("Results"), user.document.project

    def assert_shown():
        user.settle()
        assert any(isinstance(block, Table | Figure) for block in tab.output.blocks), user.text(tab)

    for analysis in project.analyses:
        user.document.select(project.test(analysis.test or project.tests[0].id), analysis)  # some span tests
        assert_shown()
        if isinstance(tab.view, SimulationResults):
            topics = tab.view.topics
            for row in reversed(range(topics.count())):
                # One test is given afresh, and a study on a grid has no levels.
                if topics.item(row).text() not in (ONE_TEST, "Classification" if analysis.name == "Stops" else ""):
                    topics.setCurrentRow(row)
                    assert_shown()
    assert (user.told, user.document.modified) == ([], False)
