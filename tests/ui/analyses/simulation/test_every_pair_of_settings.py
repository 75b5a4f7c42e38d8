"""Every pair of simulation settings, run and taken through to the screen's blocks and all three report formats."""

import re
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from engine.analyses.results import Results
from engine.analyses.simulation.settings import Simulation
from engine.analyses.simulation.view.conditional import scale_figure
from engine.assembly.settings import ITEM_ID, Blueprint
from engine.blocks.content import Figure, NumberStyle, Paragraph, Section
from engine.cat.settings import Selection
from engine.cat.weighted.settings import WEIGHTED_RULES
from engine.irt.bank import Bank
from engine.irt.items import ItemSet
from engine.irt.responses import Responses
from engine.model.test import Test
from engine.progress import Progress
from engine.report.compose import compose
from engine.report.writers import FORMATS, write_report
from tests import oracle
from tests.analyses import project_of
from tests.blocks import leaves
from tests.blueprints import is_
from tests.pairwise import covering_array, pairs_in, possible_pairs
from ui.analyses.simulation.overview import _first_page
from ui.analyses.simulation.results import _page, _Request

ITEMS = [
    item._replace(attributes=("ABC"[k % 3], f"P{k // 3}" if k < 12 else ""))
    for k, item in enumerate(
        oracle.random_items(np.random.default_rng(1), 24, ("1PL", "2PL", "3PL", "PCM", "GPCM", "GRM"))
    )
]
IDS = tuple(item.id for item in ITEMS)
FORM = IDS[::2]


def recorded():
    """Thirty students, each of whom left out a fifth of the items."""
    rng = np.random.default_rng(0)
    at_most = ItemSet(ITEMS).probability(rng.normal(size=30)).cumsum(axis=1)
    scores = (rng.random((len(ITEMS), 1, 30)) > at_most).sum(axis=1).T
    scores[rng.random(scores.shape) < 0.2] = -1
    return Responses(IDS, scores.astype(np.int8))


STOPS = {
    "length": {"rule": "length", "items": 5},
    "se": {"rule": "se", "se": 0.5, "max_items": 6},
    "information": {"rule": "information", "form": "base", "max_items": 6},
    "interval": {"rule": "interval", "max_items": 6},
    "sprt": {"rule": "sprt", "indifference": 0.5, "max_items": 6},
    "glr": {"rule": "glr", "indifference": 0.5, "max_items": 6},
}
# Each setting's values by name. Those of the simulation come first, then those of its test.
SIMULATION = {
    "simulees": {
        "drawn": {"count": 30},
        "one": {"count": 1},
        "grid": {"grid": [-2, 2, 3], "replications": 8},
        "one point": {"grid": [0, 0, 1], "replications": 12},
        "recorded, skip": {"responses": "spring", "missing": "skip"},
        "recorded, simulate": {"responses": "spring", "missing": "simulate"},
    },
    "estimators": {"MLE": ["MLE"], "WLE": ["WLE"], "EAP": ["EAP"], "MAP": ["MAP"], "two": ["MLE", "EAP"]},
    "stops": {**{name: [stop] for name, stop in STOPS.items()}, "two": [STOPS["length"], STOPS["se"]]},
    "selection": {name: name for name in get_args(Selection)},
    "start": {"fixed": {"rule": "fixed"}, "random": {"rule": "random"}, "score": {"rule": "score", "error": 0.5}},
    "exposure": {
        "none": None,
        "randomesque": {"rule": "randomesque", "items": 3},
        "eligibility": {"rule": "eligibility", "max_rate": 0.4},
        "sympson-hetter": {"rule": "sympson-hetter", "max_rate": 0.4},
    },
    "blueprint": {
        "none": None,
        "counts": Blueprint(rules=[{"kind": "amount", "where": is_("area", "A"), "minimum": 2}]),
        "required item": Blueprint(rules=[{"kind": "required", "where": is_(ITEM_ID, IDS[20])}]),
        "scarce items": Blueprint(rules=[{"kind": "amount", "where": is_(ITEM_ID, *IDS[20:23]), "minimum": 2}]),
        "required passage": Blueprint(
            passages="passage",
            rules=[
                {"kind": "passage size", "minimum": 2},
                {"kind": "required", "unit": "passage", "where": is_("passage", "P1")},
            ],
        ),
    },
    "subscores": {"none": None, "area": "area"},
    "drift": {"none": None, "some": {"share": 0.3, "shift": 0.5}},
    "sub_pools": {"none": (), "two": [{"name": name, "where": {"area": list(name)}} for name in ("AB", "C")]},
    "interim": {"none": None, "MAP": "MAP"},
    "step_limit": {"none": None, "1": 1.0},
    "prior": {"population": None, "own": {"mean": 0.3, "sd": 1.2}},
    "bounds": {"default": None, "own": (-3, 3)},
    "map_se": {name: name for name in ("posterior", "information")},
    "retest": {"default": None, "nobody": 0},
}
TEST = {
    "forms": {"none": {}, "base": {"base": FORM}},
    "scale": {
        "none": None,
        "linear": {"slope": 40, "intercept": 500},
        "limited": {"slope": 40, "intercept": 500, "lowest": 420, "highest": 580},
        "table": {"form": "base", "table": [(0, 400), (ItemSet(ITEMS[::2]).perfect_score, 600)]},
    },
    "cuts": {
        "none": {},
        "theta": {"metric": "theta", "values": [0.2]},
        "raw": {"metric": "raw", "values": [12, 16]},
        "scale": {"metric": "scale", "values": [480, 500, 530]},
    },
    "population": {"default": None, "truncated": {"mean": -0.2, "sd": 1.1, "range": (-3, 3)}},
}
FACTORS = {
    **{name: list(values) for name, values in (SIMULATION | TEST).items()},
    "preset": ["full", "summary", "simulation"],
}
# What Cutline refuses, with a message.
CONFLICTS = [
    *((("cuts", "none"), ("stops", rule)) for rule in ("interval", "sprt", "glr")),
    (("cuts", "none"), ("selection", "cut")),
    *(
        (("simulees", name), contrast)
        for name in ("recorded, skip", "recorded, simulate")
        for contrast in (("drift", "some"), ("sub_pools", "two"))
    ),
    (("cuts", "scale"), ("scale", "none")),
    (("forms", "none"), ("stops", "information")),
    (("forms", "none"), ("scale", "table")),
    *((("simulees", "recorded, skip"), ("blueprint", name)) for name in FACTORS["blueprint"] if name != "none"),
]
ROWS = covering_array(FACTORS, CONFLICTS)
# Claims that need a true ability, which real students lack.
TRUTH = re.compile(r"\b(true|truly|accuracy|bias|RMSE|reliability|coverage|precis\w+|false \w+|typical error)\b", re.I)


def words(block):
    """All that the block prints. A figure's numbers are taken as its table."""
    if isinstance(block, Paragraph):
        return block.text
    table = block.as_table() if isinstance(block, Figure) else block
    cells = [col.text(cell, NumberStyle()) for row in table.rows for col, cell in zip(table.columns, row, strict=True)]
    headings = [f"{column.group} {column.name}" for column in table.columns]
    return " ".join([block.title, block.note, getattr(block, "description", ""), *headings, *cells])


@pytest.fixture(scope="module")
def drawn():
    """The shapes of the panels that have been drawn already, by format."""
    return {suffix: set() for suffix in FORMATS}


def with_new_panels(blocks, drawn):
    """Drawing takes nearly all of a report's time, so a panel is drawn only the first time that its shape comes up."""
    kept = []
    for block in blocks:
        if isinstance(block, Section):
            kept.append(replace(block, blocks=with_new_panels(block.blocks, drawn)))
        elif not isinstance(block, Figure):
            kept.append(block)
        elif (shapes := {shape_of(panel) for row in block.panels for panel in row} | {len(block.panels)}) - drawn:
            drawn |= shapes
            kept.append(block)
    return kept


def shape_of(panel):
    def kind(series):
        return series.kind, min(len(series.x), 2), np.isnan(series.y).any(), np.isnan(series.error).any()

    lines = frozenset(kind(series) if series.error is not None else series.kind for series in panel.series)
    return lines, panel.baseline is None, panel.y_range is None


def test_the_rows_hold_every_pair():
    assert set().union(*map(pairs_in, ROWS)) == possible_pairs(FACTORS, CONFLICTS)


@pytest.mark.parametrize("row", ROWS)
def test_a_study_reaches_the_screen_and_every_format(row, drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "engine.cat.exposure._BURN_IN_WAVES", {"eligibility": [(20, 0.5)], "sympson-hetter": [(20, 0.5)]}
    )
    study, parts = ({name: values[row[name]] for name, values in each.items()} for each in (SIMULATION, TEST))
    test = Test(name="Math", bank=Bank(tuple(ITEMS), ("area", "passage")), responses={"spring": recorded()}, **parts)
    project, results = project_of((test, Simulation(name="S", **study)), report={"preset": row["preset"]}), Results()
    (simulation,) = project.analyses
    results.up_to_date(project, simulation)

    ranges = project.report.ranges
    request = _Request("Summary", "scale", frozenset(), frozenset(), 1, ranges)
    first = _first_page(project, simulation, results, False, Progress())
    screen = [*first.blocks, *(scale_figure(first.view, scale) for scale in first.view.scales)]
    topics = _page(project, simulation, results, request, Progress()).topics
    for topic in topics:
        blocks = _page(project, simulation, results, request._replace(topic=topic), Progress()).blocks
        assert blocks, topic
        screen += blocks
    shown = " ".join([*topics, *map(words, leaves(screen))])
    protected = {block.title.partition(":")[0] for block in leaves(screen) if getattr(block, "published", None)}
    if row["simulees"].startswith("recorded"):
        assert "Items and responses" in protected
        assert ("Full-test by adaptive-test level" in protected) == (row["cuts"] != "none")
    else:
        assert not protected

    reports = {workbook: compose(project, results, workbook=workbook) for workbook in (False, True)}
    for suffix in FORMATS:
        report = reports[suffix == ".xlsx"]
        printed = " ".join(map(words, leaves(report.sections)))
        write_report(
            replace(report, sections=with_new_panels(report.sections, drawn[suffix])), tmp_path / f"report{suffix}"
        )
        assert (tmp_path / f"report{suffix}").stat().st_size > 2000
        for text in (shown, printed):
            assert not re.search(r"\b(nan|inf)\b", text)
            assert ("were simulated" in text or "to be simulated" in text) == (row["simulees"] == "recorded, simulate")
            if row["simulees"].startswith("recorded"):
                assert not TRUTH.findall(text)
            elif row["cuts"] != "none":
                assert "classification accuracy" in text
            if row["exposure"] in ("eligibility", "sympson-hetter") and row["blueprint"] not in ("none", "counts"):
                # A weighted rule keeps the ceiling and misses the blueprint instead.
                assert ("The blueprint explains that" in text) == (row["selection"] not in WEIGHTED_RULES)
