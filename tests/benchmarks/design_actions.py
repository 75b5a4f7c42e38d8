"""Designing a test in the window, timed on the files of window_inputs.three_designs and on the paper's study."""

from functools import partial

from resources import example
from tests.benchmarks.window_timing import choose, enter, front, measure, pause, press, timed


def simulation_actions(window):
    tab = window.workspace.show_tab("CAT Simulation")
    timed("Add a stopping rule, with its previews", partial(tab.stops.add, "se"))
    timed("Run the study", tab.run)
    timed("Results", partial(window.workspace.show_tab, "Results"))
    topics = window.workspace.show_tab("Results").view.topics
    for row in range(topics.count()):
        timed(f"  {topics.item(row).text()}", partial(topics.setCurrentRow, row))
    measure(window.document.undo_stack.undo)


def form_actions(window):
    show_tab = window.workspace.show_tab
    timed("Multistage test", partial(show_tab, "Multistage test"))
    timed("  route by another score", partial(choose, "Estimated θ so far"))
    timed("  open Assemble", partial(press, "Assemble…"))
    timed("  assemble the panel", front().accept)
    timed("Assemble forms", partial(show_tab, "Assemble forms"))
    timed("  two seconds of the search", partial(press, "Run"), until=pause(2, busy=True))
    timed("  stop it", show_tab("Assemble forms").stop)
    timed("  open Swap Items", partial(press, "Swap Items…"))
    measure(front().reject)
    timed("  keep the form", partial(press, "Keep as Forms"))


def preview_actions(window):
    timed("Open the paper's study", partial(window.files.open, example("act-like").recipe), until=lambda: True)
    tab = window.workspace.show_tab("CAT Simulation")
    timed("  and its previews, to the sharpest", lambda: None)
    before, field = tab.output.blocks, tab.simulees.points
    change = partial(enter, field.accessibleName(), str(field.value() - 2))
    timed("  first preview after a change, painted", change, target=0.3, until=lambda: tab.output.blocks is not before)


def design_actions(window, inputs, _scratch):
    timed("Open the recipe, with its previews", partial(window.files.open, inputs / "recipe.json"))
    simulation_actions(window)
    for title in ("Which design is better?", "How short can it be?", "Which items to write?"):
        timed(title, partial(window.workspace.show_tab, title))
        timed(f"  Run: {title}", partial(press, "Run"))
    form_actions(window)
    preview_actions(window)
