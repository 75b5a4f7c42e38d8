"""What a user does in the Item Bank tab, timed on a file from bench_import.write_items."""

import random
from functools import partial

from tests.benchmarks import window_timing
from tests.benchmarks.window_timing import answer, front, measure
from ui import worker

# isort: split
# After `ui`, which sets how PySide loads.
from PySide6.QtWidgets import QApplication


def import_items(window, path):
    answer("ask_open_path", path)
    window_timing.timed("Choose an item file", window.drop.choose_and_import)
    dialog = front()
    window_timing.timed("  answer D", dialog.boxes["D"].buttons[1.7].click)
    window_timing.timed("  and import it", dialog.go.click, until=window_timing.pause(0.15))


def editor_actions(window, scratch):
    from ui.bank.views import DeferredWork

    tab = window.workspace.show_tab("Item Bank")
    editor, undo, rng = tab.editor, window.document.undo_stack.undo, random.Random(1)
    command = {action.text().replace("&", ""): action.trigger for action in tab.commands.actions()}
    column = [column.name for column in editor.sheet.columns].index
    size = len(editor.sheet.rows)

    def still():
        """A large bank's curves and checks start only after a pause."""
        return not (worker.busy() or any(each.isActive() for each in tab.findChildren(DeferredWork)))

    timed = partial(window_timing.timed, until=still)

    def select(count, first, last):
        measure(partial(editor.select_block, range(count), range(column(first), column(last) + 1)), still)

    def show(query):
        tab.filter.setText(query)
        tab.filter.entered.emit()

    def type_in(name, text):
        editor.sheet.setData(editor.sheet.index(5, column(name)), text)

    for name in ("Id", "strand", "b"):
        timed(f"Sort by {name}", partial(editor.horizontalHeader().sectionClicked.emit, column(name)))
    for query in ("strand 2", "b > 0; grade = 5", ""):
        timed(f'Filter "{query}", sorted', partial(show, query))
    answer("ask_text", "no such item")
    timed("Find", command["Find…"])
    for count in (size // 10, size):
        QApplication.clipboard().setText("\n".join(f"1.7\t{rng.uniform(0.5, 2):.3f}" for _ in range(count)))
        select(1, "D", "D")
        timed(f"Paste {count:,} x 2", command["Paste"])
    timed("Undo", undo)
    select(1, "a", "a")
    for view in ("Pool", "Selected items"):
        timed(f"View: {view}", partial(tab.views.choose, view))
        timed("  edit a cell", partial(type_in, "a", "1.5"))
        timed("  undo", undo)
    timed("Edit an id", partial(type_in, "Id", "X"))
    timed("Add an item", command["Add Item"])
    timed("Delete it", command["Delete Items"])
    timed("Undo", undo, undo)
    timed("Select all", editor.selectAll)
    timed("Copy all", command["Copy"])
    QApplication.clipboard().clear()
    for name in ("Fill Down", "Clear", "Switch Items Off", "Duplicate Items", "Delete Items"):
        select(size - 1, "a", "a")
        timed(f"{name}, all", command[name])
        timed("  undo", undo)
    answer("ask_text", "Notes")
    timed("Add an attribute column", command["Add Attribute Column…"])
    timed("A column's menu", partial(tab.commands.column_menu, column("strand")))
    select(2000, "a", "a")
    timed("New form of 2,000 items", command["New Form from Selection…"])
    timed("  add it", front().accept)
    timed("  show its items", tab.views.forms.show_items)
    measure(command["Apply Linking Constants…"])
    dialog = front()
    dialog.slope.put(1.1)
    dialog.intercept.put(0.2)
    timed("Apply linking constants", dialog.accept)
    for suffix in (".csv", ".xlsx"):
        answer("ask_save_path", scratch / f"exported{suffix}")
        timed(f"Export the items as {suffix}", tab.export)


def blueprint_actions(window):
    from ui.blueprint.dialog import BlueprintDialog

    window_timing.timed("CAT Simulation, a new study's previews", partial(window.workspace.show_tab, "CAT Simulation"))
    tab = window.workspace.show_tab("CAT Simulation")
    window_timing.timed(
        "Open the blueprint editor", lambda: BlueprintDialog(tab, tab.document.test.bank, None, 30, 30).open()
    )
    dialog = front()
    offered = {action.text(): action for action in dialog.add.menu().actions()}
    window_timing.timed(
        "  add a rule for every strand", offered["A rule for every value of"].menu().actions()[1].trigger
    )
    window_timing.timed("  add enemies, chosen by id", offered["Enemies"].trigger)
    window_timing.timed("  find an id", partial(dialog.editor.conditions.rows[0].values.search.setText, "001"))
    dialog.done(0)


def bank_actions(window, inputs, scratch):
    import_items(window, inputs / "items.csv")
    editor_actions(window, scratch)
    blueprint_actions(window)
