import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from resources import EXAMPLES, example
from ui.help import HelpWindow
from ui.jobs import JOBS
from ui.widgets.tab import PagedTab
from ui.widgets.tab_order import order_tabbing

EVERY_JOB = [job for jobs in JOBS.values() for job in jobs]
POOL = example("act-like").recipe.with_name("pool.csv")


def showing(user):
    tabs = user.window.workspace.tabs
    return tabs.current.pages if isinstance(tabs.current, PagedTab) else tabs


@pytest.mark.parametrize("job", EVERY_JOB, ids=lambda job: job.title)
def test_one_click_shows_a_jobs_result_on_its_example(user, job):
    user.click(user.window.start_screen.cards[job.title].example, settle=False)
    assert (user.document.name, showing(user).title) == (example(job.example).title, job.page)
    if job.report:
        assert user.document.project.report.preset == job.report
    else:
        user.qtbot.waitUntil(lambda: bool(showing(user).current.output.blocks), timeout=60_000)
    assert (user.document.modified, user.told) == (job.runs, [])


def test_own_items_lead_to_the_jobs_page(user):
    user.answer("ask_open_paths", [POOL])
    user.click(user.window.start_screen.cards["Assemble a form"].own_files)
    dialog = QApplication.activeModalWidget()
    user.click(dialog.boxes["D"].buttons[1.7])
    user.click(dialog.go)
    assert (len(user.document.test.bank.items), showing(user).title) == (420, "Assemble forms")


def test_an_own_project_gets_the_jobs_report_as_a_step_that_undoes(user):
    user.answer("ask_open_paths", [example("maryland").recipe])
    user.click(user.window.start_screen.cards["Brief the board"].own_files)
    assert (showing(user).title, user.document.project.report.preset) == ("Report", "briefing")
    user.document.undo_stack.undo()
    assert not user.document.modified


def test_a_job_that_is_cancelled_leaves_nothing_behind(user):
    card = user.window.start_screen.cards["Write the reliability chapter"]
    user.answer("ask_open_paths", [], [POOL])
    user.click(card.own_files)
    user.click(card.own_files)
    QApplication.activeModalWidget().reject()
    assert user.window.start_screen.isVisible() and not user.document.modified
    user.window.files.new()
    assert showing(user).title == "Item Bank"


def test_each_job_links_to_its_page_of_the_manual(user):
    for job in EVERY_JOB:
        user.click(user.window.start_screen.cards[job.title].manual)
        assert user.window.findChild(HelpWindow).browser.page.name == job.manual


def test_every_example_is_offered_by_its_title(user):
    (menu,) = (each.menu() for each in user.window.start_screen.findChildren(QPushButton) if each.menu())
    assert {each.title for each in EXAMPLES} <= {action.text() for action in menu.actions()}


def test_it_fits_a_laptop_and_never_scrolls_sideways(user):
    screen = user.window.start_screen
    user.window.resize(1366, 690)
    user.qtbot.wait(20)
    assert screen.verticalScrollBar().maximum() == screen.horizontalScrollBar().maximum() == 0
    user.window.resize(800, 490)
    user.qtbot.waitUntil(lambda: screen.verticalScrollBar().maximum() > screen.horizontalScrollBar().maximum() == 0)


def test_tabs_that_were_built_behind_it_show_the_project_that_is_then_opened(user):
    user.window.prepare_tabs()
    user.settle()
    assert user.window.start_screen.isVisible()
    user.window.files.new()
    assert user.window.workspace.tabs.current.by_hand.isVisible()
    user.open_example("maryland")
    assert "80.8%" in user.text(user.window.workspace.tabs.current)
    assert len(user.tab("Item Bank").editor.sheet.rows) == 10


def test_it_works_by_keyboard(user):
    cards = user.window.start_screen.cards.values()
    stops = order_tabbing(user.window)
    assert stops[4:] == [each for card in cards for each in (card.example, card.own_files, card.manual)]
    user.qtbot.keyClick(stops[4], Qt.Key.Key_Return)
    assert user.document.name == "Maryland reading"


def test_another_project_starts_on_the_first_page_of_its_results(user):
    user.open_example("maryland")
    tab = user.tab("Cut Scores")
    tab.show_page("Score table")
    user.open_example("groups")
    assert tab.page == "Classification"
