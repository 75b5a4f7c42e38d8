"""The checks of a vendor's work in the window, timed on the files of window_inputs.vendor_checks."""

from functools import partial

from tests.benchmarks.state_actions import export
from tests.benchmarks.window_timing import answer, front, measure, press, tick, timed


def import_file(what, button, path):
    answer("ask_open_path", path)
    timed(f"  choose {what}", partial(press, button))


def check_actions(window, inputs, scratch):
    folder = inputs / "checks"
    timed("Open the recipe", partial(window.files.open, folder / "recipe.json"))

    def go_to(title, test):
        measure(partial(window.tests.list.setCurrentRow, test))
        timed(title, partial(window.workspace.show_tab, title))

    go_to("Conversion table", 0)
    timed("  check every test", partial(press, "Check Every Test"))
    go_to("Equating", 0)
    timed("  drop an anchor", partial(tick, "M5003"))
    go_to("Items", 0)
    timed("  leave an item out", partial(tick, "M5007"))
    import_file("the responses", "Import Responses…", folder / "grade-5-mathematics-responses.csv")
    timed("  import and analyse them", front().accept)

    go_to("Students' scores", 1)
    import_file("the responses", "Import…", folder / "grade-5-ela-responses.csv")
    import_file("the scores", "From Another File…", folder / "grade-5-ela-scores.csv")
    timed("  import and check them", front().accept)

    go_to("Adaptive records", 3)
    measure(partial(press, "Import…"))
    for name, button in front().choose.items():
        answer("ask_open_path", folder / f"adaptive-{name}.csv")
        measure(button.click)
    timed("  import the records", front().accept)
    timed("  audit them", partial(press, "Run"))

    timed("Report: the verification's preview", partial(window.workspace.show_tab, "Report"))
    export(window, "verification", scratch / "verification.docx")
    answer("ask_save_path", scratch / "checks.cutline")
    timed("Save", window.files.save_as, target=2)
