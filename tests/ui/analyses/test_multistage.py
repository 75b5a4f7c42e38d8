"""The page "Multistage test", in the real window."""

import pandas as pd
import pytest
from matplotlib.figure import Figure as Drawing
from PySide6.QtCore import QPoint, QRectF, Qt

from engine.analyses.results import Results
from engine.blocks.diagram import Diagram
from engine.progress import Progress
from engine.project.files.sharing import shareable
from engine.project.model import Project
from engine.project.run import bring_up_to_date
from engine.report.writers.diagram import draw_diagram
from tests.panels import FOLDER, expected, write_recipe

PAGE = "Multistage test"
LEFT = Qt.MouseButton.LeftButton


def accuracy(user, page):
    table = user.shown(page, "Multistage test overall")
    return table.rows[0][[column.name for column in table.columns].index("Accuracy")]


def centre(page, module):
    return QRectF(*page.editor.frames()[module]).center().toPoint()


@pytest.fixture
def empty(user, tmp_path):
    ids = pd.read_csv(FOLDER / "p133_modules.csv").groupby("module")["id"].agg(list)
    forms = {"A": ids["1R"][:8], "B": ids["2E"][:8], "C": ids["2H"][:8]}
    user.window.files.open(write_recipe(tmp_path, [], forms=forms))
    user.settle()
    return user.tab(PAGE)


@pytest.fixture
def page(user):
    user.open_example("three-designs")
    return user.tab(PAGE)


def test_a_panel_from_files_has_the_reference_figures_and_survives_saving(user, empty, tmp_path):
    assert "no items yet" in user.text(empty)
    user.answer("ask_open_path", FOLDER / "p133_modules.csv", FOLDER / "p123_routing.csv", FOLDER / "p133_routing.csv")
    empty.whole.import_modules()
    empty.whole.import_routes()
    assert 'where students go after "2M"' in user.told.pop()
    empty.whole.import_routes()
    user.choose(empty.whole.scoring, "eap")
    wanted = expected("population", "p133").query("scoring == 'eap' and statistic == 'accuracy'")["value"].item()
    assert accuracy(user, empty) == pytest.approx(wanted, abs=1e-6)
    user.save_and_reopen(tmp_path / "panel.cutline")
    page = user.tab(PAGE)
    assert accuracy(user, page) == pytest.approx(wanted, abs=1e-6)
    assert [arrow.label for arrow in page.editor.diagram.arrows[:3]] == ["≤ 7", "8–10", "≥ 11"]
    assert isinstance(user.shown(user.tab("Results"), "Modules and routes"), Diagram)


def test_a_drag_is_followed_and_is_one_undo_step(user, page, qtbot):
    before, handles, steps = accuracy(user, page), page.handles, user.document.undo_stack.count()
    low, high = handles.cuts.values
    qtbot.mousePress(handles, LEFT, pos=QPoint(round(handles.x_of(low)), 80))
    seen = {before}
    for to in (low - 1, low - 3):
        qtbot.mouseMove(handles, QPoint(round(handles.x_of(to)), 80))
        user.settle()
        seen.add(accuracy(user, page))
        assert page.editor.diagram.arrows[0].label == f"≤ {to - 1:g}"
    assert len(seen) == 3
    assert user.document.undo_stack.count() == steps
    qtbot.mouseRelease(handles, LEFT)
    user.settle()
    assert user.document.undo_stack.count() == steps + 1
    assert page.editor.panel.module("1R").cuts == (low - 3, high)
    assert user.shown(page, "Raw score to scale score")
    user.document.undo_stack.undo()
    user.settle()
    assert (accuracy(user, page), handles.cuts.values) == (before, (low, high))


def test_cuts_move_by_keyboard_on_theta_and_are_proposed_again(user, page, qtbot):
    user.choose(page.whole.route_by, "theta")
    qtbot.keyClick(page.editor, Qt.Key.Key_Right)
    low, high = page.handles.cuts.values
    for _ in range(3):
        qtbot.keyClick(page.handles, Qt.Key.Key_Left)
    user.settle()
    assert page.editor.panel.module("2M").cuts == pytest.approx((low - 0.03, high))
    user.type(page.module.cuts, "0.5, -0.5")
    assert "increasing order" in page.problem
    page.whole.propose("shares")
    user.settle()
    assert not page.problem
    assert all(abs(row[-1] - 1 / 3) < 0.06 for row in user.shown(page, "Modules").rows[1:])


def test_the_diagram_is_edited_by_keyboard_and_filled_from_forms(user, empty, qtbot):
    editor = empty.editor
    for _ in range(4):
        editor.select(editor.panel.modules[-1].name)
        qtbot.keyClick(editor, Qt.Key.Key_Delete)
    assert editor.panel.shape == "1-2"
    for keys, form in (([], "A"), ([Qt.Key.Key_Right, Qt.Key.Key_Down], "C"), ([Qt.Key.Key_Up], "B")):
        for key in keys:
            qtbot.keyClick(editor, key)
        user.choose(empty.module.source, form)
    assert "which is easier" in empty.output.notice.text()
    user.type(empty.module.name, "Top & <b>")
    assert [row[0] for row in user.shown(empty, "Paths").rows] == ["1R-2E", "1R-Top & <b>"]
    qtbot.keyClick(editor, Qt.Key.Key_Insert)
    user.type(empty.module.ids, "I70 i71, nothing")
    assert "not in the bank: nothing" in empty.problem
    user.type(empty.module.ids, "I70 i71, I72")
    assert [row[1] for row in user.shown(empty, "Paths").rows] == [16, 16, 11]


def test_routes_are_drawn_with_the_mouse_or_ticked(user, page, qtbot):
    qtbot.mousePress(page.editor, LEFT, pos=centre(page, "2E"))
    qtbot.mouseRelease(page.editor, LEFT, pos=centre(page, "3H"))
    user.settle()
    assert len(user.shown(page, "Paths").rows) == 8
    page.module.routes.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    assert len(user.shown(page, "Paths").rows) == 7
    page.editor.menu.aboutToShow.emit()
    next(action for action in page.editor.menu.actions() if action.text() == "Route 2E to 3M").trigger()
    user.settle()
    assert len(user.shown(page, "Paths").rows) == 6


def test_modules_start_from_the_length_and_blueprint_of_the_adaptive_study(user):
    user.open_example("reading")
    plan = user.tab(PAGE).whole.assemble().plan()
    assert (list(plan.lengths), len(plan.blueprint.rules)) == ([11, 11, 10], 17)


def test_an_assembled_panel_is_compared_with_a_form(user, empty):
    dialog = empty.whole.assemble()
    dialog.shape.put("1-3")
    dialog.items.put("8, 8, 8")
    dialog.accept()
    assert "one for each of the 2" in dialog.message.text()
    dialog.items.put("8")
    dialog.accept()
    user.settle()
    assert "a 1-3 panel, gives each student 16 items" in user.text(empty)
    comparison = user.tab("Which design is better?")
    user.type(comparison.sampling.simulees, "1000")
    user.click(comparison.run_button)
    assert "“Multistage Panel” is more accurate with 16 items" in user.text(comparison)


def test_a_copy_for_sharing_shows_the_panel_without_its_students(user):
    user.open_example("state")
    page = user.tab(PAGE)
    dialog = page.whole.assemble()
    dialog.shape.put("1-2")
    dialog.accept()
    user.settle()
    before = accuracy(user, page)
    assert page.handles.track
    test = user.document.test
    own = tuple(user.document.project.analyses_of(test))
    project = user.document.project.edited(tests=[test], analyses=own)
    bring_up_to_date(project, user.document.results, Progress())
    user.document.replace(*shareable(project, user.document.results), None, "Shared")
    page = user.tab(PAGE)
    assert accuracy(user, page) == before
    assert page.handles.track is None


def test_long_names_hide_no_route_and_stay_apart_in_print(user, page, qtbot):
    for name, level in (("2E", "easy"), ("2H", "hard")):
        page.editor.select(name)
        user.type(page.module.name, f"The second stage of the spring panel, {level}")
    page.editor.select("1R")
    routes = page.module.routes
    qtbot.waitUntil(routes.horizontalScrollBar().isVisible)
    qtbot.waitUntil(lambda: routes.visualItemRect(routes.item(2)).bottom() < routes.viewport().height())
    drawing = Drawing()
    draw_diagram(drawing, drawing.dpi_scale_trans, page.editor.diagram, 468)
    assert [text.get_text()[-4:] for text in drawing.texts if "…" in text.get_text()] == ["hard", "easy"]


@pytest.mark.parametrize("example", ["three-designs", "maryland"])
@pytest.mark.parametrize("title", [PAGE, "Assemble forms", "What if, across tests?"])
def test_work_that_ends_after_its_project_was_closed_does_no_harm(user, example, title):
    user.open_example(example)
    user.window.workspace.show_tab(title)
    user.document.replace(Project(), Results(), None, "")
    user.settle()
    user.open_example(example)
    page = user.tab(title)
    assert page.output.blocks or page.output.hint.text()
