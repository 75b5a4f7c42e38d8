"""A panel as a diagram of modules and routes."""

from collections.abc import Iterator

from engine.analyses.kind import Result
from engine.analyses.multistage.settings import Module, MultistagePanel, PanelDetails, RouteBy
from engine.blocks.content import SHARE, NumberStyle
from engine.blocks.diagram import Arrow, Box, Diagram
from engine.blocks.phrases import joined
from engine.errors import counted
from engine.model.test import TestData

_TITLE = "Modules and routes"


def panel_diagram(result: Result[PanelDetails], style: NumberStyle) -> Diagram:
    """Draw an evaluated panel, with each route's scores and the share of students who take each module."""
    panel, modules, routes = result.details.panel, result.tables["modules"], result.tables["routing"]
    lines = {
        name: (counted(items, "item"), SHARE.text(share, style))
        for name, items, share in zip(*(modules[key].tolist() for key in ("module", "items", "share")), strict=True)
    }
    labels = [label for module in panel.modules for label in route_labels(module, panel.route_by, style)]
    arrows = map(Arrow, routes["after"].tolist(), routes["next"].tolist(), labels, routes["share"].tolist())
    score = "raw score on all modules so far" if panel.route_by == "raw" else "estimated θ so far"
    note = f"A route is labelled with the {score}, and is thicker the more students take it."
    return _diagram(panel, lines, list(arrows), note)


def plain_diagram(panel: MultistagePanel, test: TestData) -> Diagram:
    """Draw a panel that has no figures, such as one whose modules still lack items."""
    sizes = {each.name: len(test.forms.get(each.form, ()) if each.form else each.items) for each in panel.modules}
    lines = {name: (counted(size, "item") if size else "No items", "") for name, size in sizes.items()}
    return _diagram(panel, lines, [Arrow(each.name, to) for each in panel.modules for to in panel.next_of(each)], "")


def route_labels(module: Module, route_by: RouteBy, style: NumberStyle) -> Iterator[str]:
    """Give the scores that take each route of a module whose cuts are settled, such as "≤ 7", "8–10" and "≥ 11"."""

    def text(value: float) -> str:
        return style.marked(f"{value:g}").replace("-", "−")

    cuts = module.cuts
    for k in range(len(module.next)):
        if not cuts:
            yield "All"
        elif k == len(cuts):
            yield f"≥ {text(cuts[-1])}"
        elif route_by == "theta":
            yield f"{text(cuts[k - 1])} to {text(cuts[k])}" if k else f"< {text(cuts[0])}"
        elif k:
            yield "–".join(dict.fromkeys([text(cuts[k - 1]), text(cuts[k] - 1)]))
        else:
            yield f"≤ {text(cuts[0] - 1)}" if cuts[0] else "None"


def _diagram(panel: MultistagePanel, lines: dict[str, tuple[str, str]], arrows: list[Arrow], note: str) -> Diagram:
    """Put each stage in a column, with its hardest module at the top."""
    columns = [[Box(module.name, lines[module.name]) for module in reversed(stage)] for stage in panel.stages]
    routes = [f"{each.name} leads to {joined(panel.next_of(each))}." for each in panel.modules if panel.next_of(each)]
    description = " ".join([f"A {panel.shape} multistage panel.", *routes])
    headings = [f"Stage {number}" for number in range(1, len(columns) + 1)]
    return Diagram(_TITLE, (), description, note, headings=headings, columns=columns, arrows=arrows)
