"""The Results tab lists every analysis with its state."""

import threading

import pytest
from PySide6.QtCore import Qt

from engine.analyses import KINDS, results
from engine.analyses.classification.choices import default_analysis
from engine.analyses.search.kind import SEARCHES
from engine.analyses.simulation.kind import SIMULATIONS
from ui.analyses import PANELS
from ui.workspace import TABS


def listed(tab):
    """The state of each row by its name, without its mark. A heading has no state."""
    items = map(tab.list.topLevelItem, range(tab.list.topLevelItemCount()))
    return {item.text(0): item.text(1)[2:] for item in items}


def choose(user, tab, name):
    tab.list.setCurrentItem(tab.list.findItems(name, Qt.MatchFlag.MatchExactly)[0])
    user.settle()


def edit_study(user, **changes):
    user.document.edit("change study", user.document.analyses(SIMULATIONS)[0].edited(**changes))
    user.settle()


@pytest.fixture
def tab(user):
    user.open_example("act-like")
    tab = user.tab("Results")
    edit_study(user, simulees={"count": 50}, estimators=["EAP"])
    return tab


def test_every_kind_has_a_panel_on_a_tab_of_the_window():
    assert list(PANELS) == list(KINDS)
    assert all(panels and {panel.tab for panel in panels} <= set(TABS) for panels in PANELS.values())


def test_a_fixed_form_test_has_its_analyses_and_they_run_unasked(user):
    user.open_example("groups")
    tab = user.tab("Results")
    user.document.select(user.document.project.tests[1])
    user.settle()
    names = ["Default", "Rudner (published)", "Livingston-Lewis"]
    assert listed(tab) == {"Classification": "", **dict.fromkeys(names, "Current")}
    user.qtbot.keyClick(tab.list, Qt.Key.Key_Down)
    user.settle()
    assert not tab.run_button.isVisible()
    rows = user.shown(tab, "Expected classification").rows
    user.click(tab.settings_button)
    assert user.window.workspace.tabs.title == "Cut Scores"
    page = user.tab("Cut Scores")
    assert page.picker.choice.currentText() == names[1]
    assert user.shown(page, "Expected classification").rows == rows


def test_a_simulation_goes_through_every_state(user, tab, tmp_path):
    choose(user, tab, "precision")
    assert listed(tab) == {"Classification": "", "base form": "Current", "Simulation": "", "precision": "Not run"}
    assert "Press Run" in user.text(tab)
    user.click(tab.run_button)
    assert listed(tab)["precision"] == "Current" and not tab.run_button.isEnabled()
    assert user.shown(tab, "Summary over all") and tab.view.topics.isVisible()

    edit_study(user, seed=5)
    assert listed(tab)["precision"] == "Out of date" and "out of date" in tab.output.notice.text()
    assert tab.run_button.isEnabled()
    edit_study(user, stops=[{"rule": "length", "items": 450}])
    assert listed(tab)["precision"] == "Cannot run" and "longer than its bank" in tab.output.notice.text()
    assert not tab.run_button.isEnabled()
    for _ in range(2):
        user.document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "p.cutline")
    tab = user.tab("Results")
    assert (tab.list.currentItem().text(0), listed(tab)["precision"]) == ("precision", "Current")
    topics = tab.view.topics
    choose(user, tab, "base form")
    assert user.shown(tab, "Expected classification") and not topics.isVisible()


def test_an_analysis_is_running_until_it_is_cancelled(user, tab, monkeypatch):
    def until_cancelled(_, job):
        while True:
            job.progress.check()
            threading.Event().wait(0.01)

    monkeypatch.setattr(SIMULATIONS, "run", until_cancelled)
    choose(user, tab, "precision")
    user.click(tab.run_button, settle=False)
    user.qtbot.waitUntil(lambda: listed(tab)["precision"] == "Running")
    assert "is running" in user.text(tab)
    assert listed(tab)["base form"] == "Current" and not tab.run_button.isEnabled()
    user.document.background.job.progress.cancel()
    user.settle()
    assert listed(tab)["precision"] == "Not run" and tab.run_button.isEnabled()


def test_a_result_that_came_with_a_copy_for_sharing_is_listed_as_current(user, tab, tmp_path):
    user.answer("ask_save_path", tmp_path / "shared.cutline")
    user.window.commands.save_for_sharing()
    user.settle()
    assert listed(tab)["precision"] == "Current"


def test_a_quick_analysis_that_lacks_something_says_what(user, tab):
    user.document.edit("add analysis", default_analysis(user.document.test, "guo"))
    choose(user, tab, "precision")
    assert listed(tab)["Guo"] == "Cannot run"
    choose(user, tab, "Guo")
    assert "needs each student's responses" in user.text(tab)


def test_an_analysis_is_run_here_and_leads_to_its_page_within_explore(user):
    user.open_example("maryland")
    document = user.document
    document.edit("add search", search := SEARCHES.default(document.project, document.test))
    tab = user.tab("Results")
    document.select(search)
    user.settle()
    user.click(tab.run_button)
    assert "the whole bank needs" in user.text(tab)
    user.click(tab.settings_button)
    assert user.window.workspace.tabs.title == "Explore"
    assert user.tab("Explore").pages.title == "How short can it be?"


def test_an_analysis_that_spans_tests_is_listed_under_each(user, tab):
    spanning = user.document.analyses(SIMULATIONS)[0].edited(id="1" * 32, name="All grades", test="")
    user.document.edit("add", spanning)
    user.window.tests.add()
    user.settle()
    assert list(listed(tab)) == ["Simulation, across tests", "All grades"]


def test_no_fingerprint_is_taken_on_the_gui_thread(user, tab, monkeypatch):
    threads, fingerprint = set(), results._fingerprint
    monkeypatch.setattr(results, "_fingerprint", lambda *a: threads.add(threading.current_thread()) or fingerprint(*a))
    choose(user, tab, "precision")
    user.click(tab.run_button)
    choose(user, tab, "base form")
    assert threads and threading.main_thread() not in threads


def test_with_no_analyses_it_leads_to_the_cut_scores(user):
    user.window.files.new()
    tab = user.tab("Results")
    assert "no analyses yet" in user.text(tab)
    user.click(tab.go)
    assert user.window.workspace.tabs.title == "Cut Scores"
