"""A large project in the window, timed: opening, editing, running, saving and exporting it."""

from functools import partial

from tests.benchmarks.window_timing import answer, front, measure, timed
from ui import worker

# isort: split
# After `ui`, which sets how PySide loads.
from PySide6.QtWidgets import QToolButton


def copied(window):
    return not (window.files.autosave.timer.isActive() or worker.busy())


def tab_actions(window, unrun, saved):
    document = window.document
    timed("Open the project", partial(window.files.open, unrun), target=2, until=lambda: True)
    timed("  and its first page", lambda: None)
    show_tab, tests = window.workspace.show_tab, window.tests.list
    titles = [window.workspace.tabs.tabText(k) for k in range(window.workspace.tabs.count())]
    timed("Cut Scores, first showing", partial(show_tab, "Cut Scores"))
    timed("Another test, not yet computed", partial(tests.setCurrentRow, 1), partial(tests.setCurrentRow, 0))
    cuts = show_tab("Cut Scores")
    timed("Edit a cut", lambda: cuts.cuts.grid.item(2, 1).setText("0.1"))
    assert document.test.cuts.values[1] == 0.1
    timed("Undo", document.undo_stack.undo)
    timed("Redo", document.undo_stack.redo)
    timed("  and the recovery copy that follows", lambda: None, until=lambda: copied(window))
    measure(document.undo_stack.undo)
    timed("Run Everything", window.commands.run_everything)
    for page in range(cuts.pages.count()):
        timed(f"Cut Scores: {cuts.pages.tabText(page)}", partial(cuts.pages.setCurrentIndex, page))
    measure(partial(cuts.pages.setCurrentIndex, 0))
    for title in titles:
        timed(f"{title}, with results", partial(show_tab, title))
        if title != "Report":  # its preview is of all tests
            timed(f"{title}, another test", partial(tests.setCurrentRow, 2), partial(tests.setCurrentRow, 0))
    timed("Switch tabs, the slowest", *(partial(show_tab, title) for title in titles))
    answer("ask_save_path", saved)
    timed("Save", window.files.save_as, target=2)
    measure(window.files.close)
    timed("Open it with results, and its first page", partial(window.files.open, saved), target=2)


def export_actions(window, scratch):
    cuts = window.workspace.show_tab("Cut Scores")
    measure(lambda: None)
    buttons = [each for each in cuts.output.findChildren(QToolButton) if each.isVisible()]
    timed("Copy a table or figure, the slowest", *(each.click for each in buttons if each.text() == "Copy"))
    timed("A figure's numbers", *(each.click for each in buttons if each.text() == "Numbers"))
    answer("ask_save_path", scratch / "figure.svg")
    timed("Save a figure", *(each.click for each in buttons if each.text() == "Save…"))
    report = window.workspace.show_tab("Report")
    measure(lambda: None)
    for suffix, button in ((".docx", report.word), (".pdf", report.pdf), (".xlsx", report.excel)):
        answer("ask_save_path", scratch / f"report{suffix}")
        timed(f"Export the report as {suffix}", button.click)
    window.workspace.show_tab("Item Bank")
    answer("ask_save_path", scratch / "shared.cutline")
    timed("Save a copy for sharing", window.commands.save_for_sharing)


def what_if_actions(window):
    show_tab = window.workspace.show_tab
    timed("What if the cut were here?", partial(show_tab, "What if the cut were here?"))
    timed("  add cuts one SEM either way", show_tab("What if the cut were here?").sets.sems.click)
    timed("What if, across tests?", partial(show_tab, "What if, across tests?"))


def edit_actions(window, inputs):
    document, tests, show_tab = window.document, window.tests, window.workspace.show_tab
    show_tab("Cut Scores")
    timed("Duplicate a test", tests.duplicate)
    answer("ask_text", "Renamed")
    timed("Rename it", tests.rename)
    timed("Apply its analyses to the others", partial(accept, window.commands.apply_to_others))
    answer("ask_open_path", inputs / "students.csv")
    timed("Choose a student file", window.commands.import_students)
    front().estimator.put("MLE")
    timed("  and import it, with its first page", front().accept)
    answer("ask_open_path", inputs / "cuts.csv")
    answer("confirm_changes", True)
    timed("Import all tests' cuts", partial(accept, window.commands.import_cuts))
    timed("Delete a test", tests.delete)
    timed("Undo", document.undo_stack.undo)
    timed("Add a test", tests.add)


def accept(open_dialog):
    open_dialog()
    front().accept()
    assert not front().isModal()


def project_actions(window, inputs, scratch):
    tab_actions(window, inputs / "large.cutline", scratch / "saved.cutline")
    export_actions(window, scratch)
    what_if_actions(window)
    edit_actions(window, inputs)
