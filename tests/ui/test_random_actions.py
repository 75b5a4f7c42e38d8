"""Seeded random use of the window: all over it, on each page with a result, and in the largest dialogs.

RANDOM_SEEDS ("first:last") and RANDOM_ACTIONS ask for a longer run.
"""

import os
import shutil

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

import resources
from engine.analyses import KINDS
from engine.analyses.results import Results
from engine.blocks.content import Figure, Table
from engine.project.files.archive import load_project, save_project
from engine.project.files.migrations import current_format
from tests import projects
from tests.deliveries import ELA_3, conversion_of, cuts_of, items_of, students_of, workbook
from tests.ui.monkey import Monkey
from ui import dialogs
from ui.analyses import PANELS
from ui.analyses.classification.one_score import OneScorePage
from ui.analyses.simulation.segments_dialog import SegmentsDialog
from ui.groups.dialog import GroupsDialog
from ui.importing.delivery.dialog import DeliveryDialog
from ui.widgets.fields import finish_typing
from ui.workspace import TABS

FIRST, LAST = map(int, os.environ.get("RANDOM_SEEDS", "0:0").split(":"))
ACTIONS = int(os.environ.get("RANDOM_ACTIONS", "120"))
STAY = ACTIONS // 8  # the actions on one page or in one dialog
PAGES = {f"{key}: {panel.title or panel.tab}": (key, panel) for key in KINDS for panel in PANELS[key]}
OTHER_TABS = [title for title in TABS if all(panel.tab != title for _, panel in PAGES.values())]
# A saved format's number, or an example's folder.
STARTS = [1, current_format(), "groups", "reading", "state/checks", "summative", "three-designs", "state/years"]
each_seed = pytest.mark.parametrize("seed", range(FIRST, LAST + 1))


class Visit:
    """A project that is opened, used at random, and then checked."""

    def __init__(self, user, start, folder, monkeypatch):
        self.user, self.folder, self.monkeypatch = user, folder, monkeypatch
        shutil.copy(start if start.suffix == ".cutline" else projects.saved_in(1), folder / "start.cutline")
        document, self._beginnings = user.document, {}
        document.changed.connect(lambda: self._beginnings.setdefault(document.results, document.project))
        user.window.files.open(folder / "start.cutline" if start.suffix == ".cutline" else start)
        user.window.activateWindow()

    def use(self, seed, actions, page=None):
        """Act at random, and then check the project and quit. Returns the monkey's count of where it acted."""
        window, document, folder = self.user.window, self.user.document, self.folder
        monkey = Monkey(self.user, seed, folder, self.monkeypatch)
        monkey.run(actions, page)
        if document.project.tests:
            finish_typing()
            save_project(folder / "end.cutline", document.project, document.results)
            project, results = load_project(folder / "end.cutline")
            assert (project, results.dropped) == (document.project, [])
            window.commands.run_everything()
        document.undo_stack.setIndex(0)
        assert document.project == self._beginnings[document.results]
        self.monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: "discard")
        self.monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
        assert window.close()  # with whatever is still running
        assert not monkey.errors, "\n".join(dict.fromkeys(monkey.errors))
        assert not [*folder.rglob("*.tmp"), *folder.rglob("*.lock"), *folder.rglob("unsaved.cutline")]
        return monkey.used


@pytest.fixture(scope="module")
def not_run(tmp_path_factory):
    """A saved project with an analysis of every kind, and no result."""
    save_project(path := tmp_path_factory.mktemp("random") / "p.cutline", projects.every_kind(), Results())
    return path


@pytest.fixture
def visit(user, tmp_path, monkeypatch):
    return lambda start: Visit(user, start, tmp_path, monkeypatch)


def select(document, analysis):
    document.select(document.project.test(analysis.test or document.project.tests[1].id), analysis)


def buttons(page):
    return [each for each in page.findChildren(QPushButton) if each.isEnabled()]


@pytest.mark.parametrize("seed", range(2 * FIRST, 2 * LAST + 2))
def test_all_over_the_window(user, visit, seed):
    start = STARTS[seed % len(STARTS)]
    opened = visit(
        projects.saved_in(start) if type(start) is int else resources.ROOT / "examples" / start / "recipe.json"
    )
    tabs = user.window.workspace.tabs
    tabs.setCurrentIndex(seed % tabs.count())
    assert opened.use(seed, ACTIONS)


@each_seed
@pytest.mark.parametrize("name", PAGES)
def test_on_each_page_of_each_kind_once_it_shows_a_result(user, visit, not_run, name, seed):
    (key, panel), opened, document = PAGES[name], visit(not_run), user.document
    of_kind = [each for each in document.project.analyses if each.kind == key]
    assert of_kind, "every_kind() needs an analysis of this kind."
    # The pages that explore a classification need students, which the project's second test has.
    of_kind = [each for each in of_kind if each.test == document.project.tests[1].id and panel.title] or of_kind
    select(document, analysis := of_kind[seed % len(of_kind)])
    page = user.tab(panel.title or panel.tab)
    if key == "reliabilities":
        page.show_page("Reliability")
    if isinstance(page, OneScorePage):
        user.type(page.score, "500")
    if hasattr(page, "run_button"):
        page.run_button.click()
    user.settle()
    if panel is PANELS[key][0]:
        assert document.results.current(document.project, analysis), user.told
    if page.isVisible():  # a simulation's result shows on the Results tab
        assert any(isinstance(block, Table | Figure) for block in page.output.blocks), user.text(page)
    user.tab(panel.title or panel.tab)
    assert opened.use(f"{name} {seed}", STAY, page)[panel.page]


@each_seed
@pytest.mark.parametrize("title", OTHER_TABS)
def test_on_each_other_tab(user, visit, title, seed):
    opened = visit(projects.saved_in(current_format()))
    page = user.window.workspace.show_tab(title)
    assert opened.use(f"{title} {seed}", STAY, page)[type(page)]


def open_delivery(user, folder):
    sheets = {"Cuts": cuts_of(ELA_3), "G3 ELA Items": items_of(ELA_3), "G3 ELA RSSS": conversion_of(ELA_3)}
    user.answer("ask_open_paths", [workbook(folder / "vendor.xlsx", **sheets, **{"G3 ELA": students_of(ELA_3)})])
    user.window.drop.choose_delivery()


def open_groups(user, _):
    user.document.select(user.document.project.tests[1])
    next(each for each in buttons(user.tab("Cut Scores")) if each.text().startswith("Group Labels")).click()


def open_segments(user, _):
    select(user.document, next(each for each in user.document.project.analyses if each.name == "Structure"))
    next(each for each in buttons(user.tab("CAT Simulation")) if each.accessibleName() == "Edit: Segments").click()


DIALOGS = {DeliveryDialog: open_delivery, GroupsDialog: open_groups, SegmentsDialog: open_segments}


@each_seed
@pytest.mark.parametrize("dialog", DIALOGS)
def test_in_each_large_dialog(user, visit, not_run, dialog, seed, tmp_path):
    opened = visit(not_run)
    DIALOGS[dialog](user, tmp_path)
    user.qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), dialog), timeout=60_000)
    user.settle()
    assert opened.use(f"{dialog.__name__} {seed}", 2 * STAY)[dialog]
