import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from engine.analyses.results import Results, compute
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.simulation.settings import Simulation
from engine.assembly.settings import Amount, Blueprint
from engine.irt.bank import Bank
from engine.model.test import Test
from engine.project.model import Project
from tests import oracle
from ui import worker
from ui.analyses.simulation.results import ONE_TEST


@pytest.fixture
def tab(user):
    """The CAT Simulation tab of a test that has items, a form and cuts, but no study yet. The preview is paused."""

    items = oracle.random_items(np.random.default_rng(0), 40)
    bank = Bank(tuple(item._replace(attributes=("AB"[k % 2],)) for k, item in enumerate(items)), ("strand",))
    test = Test(
        name="Grade 5", bank=bank, forms={"paper": [item.id for item in items[:12]]}, cuts={"values": [-0.5, 0.5]}
    )
    user.document.replace(Project(tests=(test,)), Results(), None, "Untitled")
    tab = user.window.workspace.show_tab("CAT Simulation")
    user.click(tab.preview)
    return tab


def simulation(user):
    return user.document.analyses(SIMULATIONS)[0]


def result(user):
    return user.document.results.current(user.document.project, simulation(user))


def test_the_example_runs_and_its_results_survive_quitting(user, tmp_path):
    user.open_example("act-like")
    tab = user.tab("CAT Simulation")
    user.click(tab.run_button)
    assert [[len(panel.series) for panel in row] for row in user.shown(tab, "Bias by").panels] == [[4] * 3]
    tab.choices.measures.setCurrentIndex(2)
    user.choose(tab.choices.scale.choice, "scale")
    rows = result(user).tables["conditional"].query("scale == 'scale' and estimator == 'MLE' and stop == 'length'")
    assert user.shown(tab, "RMSE by").panels[0][0].series[0].y.tolist() == rows["rmse"].tolist()
    assert user.document.modified
    before = result(user).tables

    user.save_and_reopen(tmp_path / "study.cutline")
    assert not user.document.modified
    assert all(table.equals(result(user).tables[name]) for name, table in before.items())
    results = user.tab("Results")
    results.view.topics.setCurrentRow(1)
    user.settle()
    for scale, axis in (("raw", "True raw score"), ("scale", "True scale score"), ("theta", "True θ")):
        user.choose(results.view.scale.choice, scale)
        assert [[panel.x_label for panel in row] for row in user.shown(results, "Bias by").panels] == [[axis] * 3]
    assert not results.output.notice.text()
    results.view.topics.setCurrentRow(4)
    user.click(results.view.estimators.boxes["WLE"])
    table = user.shown(results, "Number of items given: Fixed SE")
    assert [column.group for column in table.columns[1::2]] == ["MLE", "EAP", "MAP"]
    assert table.rows[10][:2] == pytest.approx([0, 10.2], abs=0.3)
    results.view.topics.setCurrentItem(results.view.topics.findItems("Classification", Qt.MatchFlag.MatchExactly)[0])
    user.settle()
    assert "2,100 simulees drawn from the population" in user.shown(results, "Classification accuracy").note


def test_every_setting_can_be_made_by_hand_and_undone(user, tab):
    start = user.document.project
    user.choose(tab.simulees.kind, type(Simulation.model_validate(RECIPE).simulees))
    user.type(tab.simulees.count, "1,200")
    for name in ("WLE", "MAP"):
        user.click(tab.estimators.boxes[name])
    user.type(tab.stops.cards[0].fields["items"], "8")
    for rule in ("se", "information", "sprt"):
        tab.stops.add(rule)
    user.type(tab.stops.cards[1].fields["se"], "0,4")
    user.type(tab.stops.cards[1].fields["min_items"], "3")
    user.type(tab.stops.cards[1].name, "precise")
    user.click(tab.stops.cards[2].remove)
    user.choose(tab.selection.rule, "stratified")
    user.type(tab.selection.strata, "3")
    user.choose(tab.selection.exposure, "randomesque")
    options = tab.options
    user.choose(options.start, "score")
    user.choose(options.interim, "EAP")
    user.choose(options.subscores, "strand")
    for field, text in (
        (options.low, "-4"),
        (options.high, "4"),
        (options.mean, "0.2"),
        (options.sd, "1.5"),
        (options.seed, "7"),
    ):
        user.type(field, text)
    test = user.document.test
    assert simulation(user) == Simulation.model_validate({**RECIPE, "id": simulation(user).id, "test": test.id})
    assert test.reporting_categories == "strand"

    user.click(tab.run_button)
    expected = compute(user.document.project, simulation(user))
    assert result(user).tables["conditional"].equals(expected.tables["conditional"])
    results = user.tab("Results")
    for row in range(results.view.topics.count()):
        results.view.topics.setCurrentRow(row)
        user.settle()
        assert results.output.blocks
    assert results.view.topics.currentItem().text() == ONE_TEST
    assert len(user.shown(results, "Items and responses").rows) == 8
    assert "because that is its fixed length" in user.text(results)

    user.tab("CAT Simulation")
    user.document.undo_stack.setIndex(0)
    assert user.document.project == start
    assert [card.fields["items"].text() for card in tab.stops.cards] == ["20"]


RECIPE = {
    "name": "Study",
    "seed": 7,
    "simulees": {"count": 1200},
    "estimators": ["MLE", "EAP"],
    "stops": [
        {"rule": "length", "items": 8},
        {"rule": "se", "name": "precise", "se": 0.4, "min_items": 3, "max_items": 40},
        {"rule": "sprt", "indifference": 0.2, "max_items": 40},
    ],
    "selection": "stratified",
    "strata": 3,
    "exposure": {"rule": "randomesque", "items": 5},
    "start": {"rule": "score", "error": 0.5},
    "interim": "EAP",
    "subscores": True,
    "bounds": [-4, 4],
    "prior": {"mean": 0.2, "sd": 1.5},
}


def test_a_result_is_stale_after_an_edit_and_current_again_after_undo(user, tab):
    user.type(tab.simulees.replications, "20")
    user.click(tab.run_button)
    user.type(tab.stops.cards[0].fields["items"], "9")
    assert "out of date" in tab.output.notice.text()
    assert "out of date" in user.tab("Results").output.notice.text()
    user.document.undo_stack.undo()
    assert not user.tab("Results").output.notice.text()


def test_a_wrong_entry_is_explained_and_blocks_run(user, tab):
    user.type(tab.simulees.low, "9")
    assert "low end" in tab.simulees.problem
    assert not tab.run_button.isEnabled()
    user.type(tab.simulees.low, "-3")
    user.type(tab.stops.cards[0].fields["items"], "41")
    assert "longer than its bank" in user.text(tab)
    user.click(tab.run_button)
    assert "longer than its bank" in user.told[0]


def start_long_run(user, tab):
    user.type(tab.simulees.replications, "400000")
    user.click(tab.run_button, settle=False)
    job = user.document.background.job
    user.qtbot.waitUntil(lambda: job.progress.fraction > 0, timeout=60_000)
    return job


def test_the_window_works_during_a_run_and_cancel_ends_it(user, tab):
    job = start_long_run(user, tab)
    assert job.progress.seconds_left > 0
    user.window.tests.add()
    assert len(user.document.project.tests) == 2
    user.click(user.window.progress.cancel)
    assert job.progress.fraction < 0.5
    assert user.document.results.newest(user.document.project.analyses[0]) is None


def test_closing_during_a_run_asks_and_then_stops_it(user, tab):
    job = start_long_run(user, tab)
    user.answer("confirm", False, True)
    assert not user.window.close()
    assert job.isRunning()
    user.answer("ask_to_save", "discard")
    assert user.window.close()
    assert job.isFinished()
    assert not worker.busy()


def test_a_preview_sharpens_and_is_never_a_result(user, tab):
    notices = []
    warn = tab.output.warn
    tab.output.warn = lambda text: (notices.append(text), warn(text))
    user.click(tab.preview)
    assert [text.split()[2] for text in notices if text.startswith("Preview")] == ["231", "1,197", "5,985"]
    with_20 = user.shown(tab, "Preview").panels[0][1].series[2].y
    user.type(tab.stops.cards[0].fields["items"], "4")
    assert user.shown(tab, "Preview").panels[0][1].series[2].y.mean() > 1.2 * with_20.mean()
    assert user.document.results.newest(simulation(user)) is None
    assert "Press Run" in user.text(user.tab("Results"))


def test_a_preview_changes_scale_without_a_new_simulation(user, tab, monkeypatch):
    user.click(tab.preview)
    assert not tab.choices.measures.isVisible()
    monkeypatch.delattr("ui.analyses.simulation.overview.run_simulation")
    user.choose(tab.choices.scale.choice, "raw")
    (panels,) = user.shown(tab, "Preview: Bias, SE and RMSE on raw score").panels
    assert [panel.y_label for panel in panels] == ["Bias", "SE", "RMSE"]
    assert 0 < panels[0].series[0].x.min() < panels[0].series[0].x.max() > 10


def write_responses(user, path, students):
    rng, ids = np.random.default_rng(1), [item.id for item in user.document.test.bank.items]
    rows = [f"Pupil {k};" + ";".join(rng.choice(["0", "1", "1", ""], 40)) for k in range(students)]
    path.write_text("\n".join(["Name;" + ";".join(ids), *rows]))
    user.answer("ask_open_path", path)


def test_a_study_chooses_among_the_tests_response_files(user, tab, tmp_path):
    write_responses(user, tmp_path / "spring.csv", 50)
    tab.simulees.import_responses()
    assert not tab.simulees.responses.isVisible()
    user.click(tab.picker.add_button)
    write_responses(user, tmp_path / "fall.csv", 30)
    tab.simulees.import_responses()
    user.settle()
    assert tab.simulees.responses.isVisible() and tab.simulees.responses.value() == "fall.csv"
    assert tab.simulees.students.text() == "30 students"
    user.choose(tab.simulees.responses, "spring.csv")
    assert [each.simulees.responses for each in user.document.project.analyses] == ["spring.csv"] * 2
    assert list(user.document.test.responses) == ["spring.csv"] and not tab.simulees.responses.isVisible()
    assert tab.simulees.students.text() == "50 students"
    user.document.undo_stack.undo()
    assert tab.simulees.responses.isVisible() and tab.simulees.responses.value() == "fall.csv"
    assert tab.simulees.students.text() == "30 students"


def test_subscores_follow_the_reporting_categories_which_are_the_first_attribute_chosen(user, tab):
    test = user.document.test
    items = tuple(item._replace(attributes=(*item.attributes, "XY"[k // 20])) for k, item in enumerate(test.bank.items))
    user.document.edit("items", test.edited(bank=Bank(items, ("strand", "depth"))))
    for chosen, stored in (("strand", True), ("depth", "depth"), (None, None), ("strand", True)):
        user.choose(tab.options.subscores, chosen)
        assert (simulation(user).subscores, user.document.test.reporting_categories) == (stored, "strand")
        assert tab.options.subscores.value() == chosen


def test_post_hoc_from_a_file(user, tab, tmp_path):
    write_responses(user, tmp_path / "r.csv", 50)
    tab.simulees.import_responses()
    user.click(tab.preview)
    assert "Preview from 50" in tab.output.notice.text()
    user.click(tab.run_button)
    user.save_and_reopen(tmp_path / "p.cutline")
    assert result(user).tables["precision"]["n"].iloc[0] == 50


def test_the_blueprint_editor_opens_from_the_study(user, tab):
    def add_rule():
        dialog = QApplication.activeModalWidget()
        dialog.add.menu().actions()[0].trigger()
        dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).click()
        if dialog.isVisible():
            dialog.reject()

    QTimer.singleShot(0, add_rule)
    user.click(tab.selection.blueprint)
    assert len(simulation(user).blueprint.rules) == 1
    assert tab.selection.blueprint.text() == "Edit 1 Rule…"


@pytest.mark.parametrize(("typed", "kept"), [(1000, 100), (500, 500)])
def test_a_first_blueprint_thins_only_the_grid_that_a_study_starts_with(user, tab, monkeypatch, typed, kept):
    blueprint = Blueprint(rules=(Amount(minimum=1),))
    monkeypatch.setattr("ui.analyses.simulation.selection.edited_blueprint", lambda *_, **__: blueprint)
    user.type(tab.simulees.replications, str(typed))
    user.click(tab.selection.blueprint)
    assert tab.simulees.replications.value() == kept
    user.type(tab.simulees.replications, "1000")
    user.choose(tab.selection.exposure, "randomesque")
    assert simulation(user).simulees.replications == 1000


def test_the_preview_comes_back_after_a_run_is_cancelled(user, tab):
    user.type(tab.simulees.replications, "400000")
    user.click(tab.preview, settle=False)
    user.click(tab.run_button, settle=False)
    user.click(user.window.progress.cancel)
    assert tab.output.notice.text().startswith("Preview from")


@pytest.mark.parametrize("population", [{"mean": 1e9, "sd": 1e9}, {"mean": -1e9, "sd": 1e-9}, {"mean": 0, "sd": 1e-9}])
def test_any_population_leaves_a_study_to_edit(user, tab, population):
    user.document.edit("population", user.document.test.edited(population=population))
    tab.stops.add("sprt")
    user.settle()
    assert [stop.rule for stop in simulation(user).stops] == ["length", "sprt"]
