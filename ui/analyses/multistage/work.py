"""Working out what the page "Multistage test" shows. These functions run on a worker."""

from collections.abc import Mapping
from typing import NamedTuple

from engine.analyses.classification.cut_track import Track
from engine.analyses.kind import Result
from engine.analyses.multistage.diagram import panel_diagram
from engine.analyses.multistage.run import evaluate
from engine.analyses.multistage.settings import MultistagePanel, PanelDetails
from engine.analyses.multistage.tracks import routing_tracks
from engine.analyses.multistage.view import PanelView
from engine.analyses.results import Results, withheld
from engine.blocks.content import Block, NumberStyle, Paragraph
from engine.blocks.diagram import Diagram
from engine.model.test import Test
from engine.project.model import Project


class Frame(NamedTuple):
    """What is shown of one evaluation. `panel` has its cuts spelled out, and `shares` are of each module's routes."""

    panel: MultistagePanel
    diagram: Diagram
    shares: Mapping[str, list[float]]
    blocks: list[Block]
    caution: str
    tracks: Mapping[str, Track]


def whole_frame(project: Project, panel: MultistagePanel, results: Results, style: NumberStyle) -> Frame:
    """Evaluate a panel of the project, with all of its tables and the tracks of its cuts. Raises InputError."""
    test = project.test(panel.test)
    view = PanelView(test, panel.name, results.up_to_date(project, panel), NumberStyle())
    tracks = {} if withheld(project, panel) else routing_tracks(test, panel)
    return _frame(view, style, [*view.leading(), Paragraph(view.finding()), *view.further()], tracks)


def dragged_frame(test: Test, panel: MultistagePanel, style: NumberStyle) -> Frame:
    """Evaluate a panel for one position of a cut, with only the leading figures. Raises InputError."""
    view = PanelView(test, panel.name, evaluate(test, panel), NumberStyle())
    return _frame(view, style, view.leading(), {})


def _frame(view: PanelView, style: NumberStyle, blocks: list[Block], tracks: Mapping[str, Track]) -> Frame:
    return Frame(view.panel, panel_diagram(view.result, style), _shares(view.result), blocks, view.caution(), tracks)


def _shares(result: Result[PanelDetails]) -> dict[str, list[float]]:
    shares: dict[str, list[float]] = {}
    for after, *_, share in result.tables["routing"].to_numpy().tolist():
        shares.setdefault(after, []).append(share)
    return shares
