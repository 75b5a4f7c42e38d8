"""A state's year in the window, timed: the vendor's files, the chapter, the board's questions, and next year."""

from functools import partial

from tests.benchmarks.window_timing import answer, choose, control, enter, front, measure, press, timed

# isort: split
# After `ui`, which sets how PySide loads.
from PySide6.QtCore import Qt


def import_delivery(window, inputs, start):
    answer("ask_open_paths", sorted(path for path in inputs.iterdir() if path.suffix != ".json"))
    timed("Open a vendor's files, to the preview", start)
    dialog = front()
    timed("  answer D", dialog.boxes["D"].buttons[1.7].click)
    timed("  answer the step sign, and check the tables", dialog.boxes["step_sign"].buttons["b - d"].click)
    timed("  import twelve tests, with the first page", dialog.go.click)
    assert len(window.document.project.tests) == 12


def chapter_actions(window, scratch):
    cuts = window.workspace.show_tab("Cut Scores")
    for page in range(cuts.pages.count()):
        timed(f"Cut Scores: {cuts.pages.tabText(page)}", partial(cuts.pages.setCurrentIndex, page))
    timed("Report: the full report's preview", partial(window.workspace.show_tab, "Report"))
    timed("  the chapter's", partial(choose, "Classification chapter"))
    timed("  open Group Labels", partial(press, "Group Labels…"))
    measure(front().reject)
    export(window, "chapter", scratch / "chapter.docx")


def export(window, what, path):
    answer("ask_save_path", path)
    timed(f"  export the {what} as {path.suffix}", window.workspace.show_tab("Report").word.click)


def board_actions(window, scratch):
    show_tab = window.workspace.show_tab
    timed("What if the cut were here?", partial(show_tab, "What if the cut were here?"))
    timed("One student's score", partial(show_tab, "One student's score"))
    timed("  another score", partial(enter, "The score", "498"))
    timed("What if, across tests?", partial(show_tab, "What if, across tests?"))
    timed("  move the cut on twelve tests", partial(enter, "The amount", "-8"))
    timed("Who would graduate?", partial(show_tab, "Who would graduate?"))
    tests = control("Tests in the decision")
    timed("  add a test", partial(tests.item(tests.count() - 1).setCheckState, Qt.CheckState.Checked))
    timed("  enter their correlation", partial(enter, "The correlation of tests 1 and 2", "0.8"))
    timed("  allow three attempts", partial(enter, "The number of attempts", "3"))
    timed("Report: the board briefing's preview", lambda: (show_tab("Report"), choose("Board briefing")))
    export(window, "briefing", scratch / "briefing.docx")


def year_actions(window, inputs, scratch):
    measure(partial(window.workspace.show_tab, "Item Bank"))
    answer("ask_save_path", scratch / "last year.cutline")
    timed("Save", window.files.save_as, target=2)
    answer("choose", "New Items")
    timed("Start next year", window.files.start_next_year)
    import_delivery(window, inputs, window.drop.choose_delivery)
    timed("Year on year", partial(window.workspace.show_tab, "Year on year"))
    timed("  another test", partial(window.tests.list.setCurrentRow, 1))
    answer("ask_open_path", scratch / "last year.cutline")
    timed("  choose last year's project", partial(press, "Choose a Project…"))


def state_actions(window, inputs, scratch):
    import_delivery(window, inputs, window.start_screen.cards["Find classification accuracy"].own_files.click)
    chapter_actions(window, scratch)
    board_actions(window, scratch)
    year_actions(window, inputs, scratch)
