"""Short summaries of simulations, for readers who will not compare one estimator with another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from engine.analyses.simulation.view import levels
from engine.analyses.simulation.view.conditional import axis_name
from engine.analyses.simulation.view.result import SimulationView
from engine.analyses.simulation.view.rows import error_note
from engine.blocks.content import LINE_STYLES, SHARE, Column, Figure, NumberStyle, Panel, Series, Table, Value
from engine.blocks.phrases import sentences, stop_title
from engine.cat.settings import Stop
from engine.irt.estimation import Estimator
from engine.irt.scales import Metric

_PARTS = {
    "length": Column("Mean items", decimals=1),
    "rmse_scale": Column("Scale score", decimals=1, group="Typical error"),
    "rmse": Column("θ", group="Typical error"),
    "accuracy": Column("In true level", "proportion"),
    "difference_scale": Column("Scale score", decimals=1, group="Typical difference"),
    "difference": Column("θ", group="Typical difference"),
    "agreement": Column("Level agreement", "proportion"),
    "max_rate": Column("Highest exposure", "proportion"),
}


class DesignSummary(NamedTuple):
    """A summary of one stopping rule with its most precise estimator. `figures` describe the population or students.

    A post-hoc study has no true θ, so it has `difference` and `agreement` where others have `rmse` and `accuracy`.
    """

    test: str
    study: str
    stop: Stop
    estimator: Estimator
    figures: dict[str, Any]


def designs(view: SimulationView, test: str, study: str) -> list[DesignSummary]:
    """Summarise each stopping rule of a study. `test` and `study` are the names to print."""
    found = []
    for stop in view.stops:
        by_estimator = {estimator: _figures(view, estimator, stop) for estimator in view.estimators}
        best = min(by_estimator, key=lambda estimator: by_estimator[estimator][_error_key(view)])
        found.append(DesignSummary(test, study, stop, best, by_estimator[best]))
    return found


def most_precise(view: SimulationView, among: Sequence[DesignSummary]) -> DesignSummary:
    """Find the design with the smallest RMSE, on the reporting scale if there is one and otherwise on θ."""
    return min(among, key=lambda design: design.figures[_error_key(view)])


def plain_finding(view: SimulationView, among: Sequence[DesignSummary], style: NumberStyle) -> str:
    """Write a study's finding for a lay reader: its best design, its shortest, and its blueprint and exposure."""
    key, best = _error_key(view), most_precise(view, among)
    shortest = min(among, key=lambda design: design.figures["length"])

    def error(design: DesignSummary) -> str:
        unit = "on the ability (θ) scale" if _scale(view) == "theta" else "scale points"
        return f"{_PARTS[key].text(design.figures[key], style)} {unit}"

    def length(design: DesignSummary) -> str:
        mean = design.figures["length"]
        return (
            f"{mean:.0f} items"
            if design.stop.shortest == design.stop.longest == mean
            else f"{mean:.1f} items on average"
        )

    chosen = [f"the rule “{stop_title(best.stop)}”"] if len(among) > 1 else []
    chosen += [f"{best.estimator} scoring"] if len(view.estimators) > 1 else []
    merit = "closest to the full test's" if view.post_hoc else "most precise"
    measure = "typical difference from the full test" if view.post_hoc else "typical error"
    found = [_opening(view, best, style)]
    if chosen and "levels" in view.tables:
        found.append(f"That is with {' and '.join(chosen)}, where scores were {merit}.")
    elif chosen:
        found.append(f"Scores were {merit} with {' and '.join(chosen)}.")
    found.append(
        f"{'Those tests' if chosen else 'Tests'} had {length(best)}, and a score's {measure} was {error(best)}."
    )
    if shortest.figures["length"] < best.figures["length"]:
        found.append(
            f"The rule “{stop_title(shortest.stop)}” gave the shortest tests, with {length(shortest)} and a {measure} "
            f"of {error(shortest)}."
        )
    return sentences(*found, *view.post_hoc_findings(style), *view.operational_findings(style))


def design_table(among: Sequence[DesignSummary], remark: str = "") -> Table:
    """Make a table with a row for each design.

    Tests and studies are named only where there are several, and empty columns are left out.
    """
    names = {"Test": [each.test for each in among], "Study": [each.study for each in among]}
    names = {name: values for name, values in names.items() if len(set(values)) > 1}
    names |= {"Stopping rule": [stop_title(each.stop) for each in among], "Scoring": [each.estimator for each in among]}
    parts = {key: column for key, column in _PARTS.items() if any(key in each.figures for each in among)}
    rows: list[list[Value]] = [
        [*(values[k] for values in names.values()), *map(each.figures.get, parts)] for k, each in enumerate(among)
    ]
    note = [
        "Typical error is the root mean square error." if "rmse" in parts else "",
        "A post-hoc study is compared with the students' full test: its typical difference is the root mean square."
        if "difference" in parts
        else "",
        "Agreement is the share who get the same level from both." if "agreement" in parts else "",
        f"Each rule is shown with its {'most precise' if 'rmse' in parts else 'closest'} scoring.",
        "Highest exposure is the share of tests that had the most used item." if "max_rate" in parts else "",
        remark,
        error_note(parts, pd.DataFrame([each.figures for each in among])),
    ]
    columns = [*(Column(name, "text") for name in names), *parts.values()]
    title = f"Length and {'precision' if 'rmse' in parts else 'agreement'} of the adaptive tests"
    return Table(title, columns, rows, sentences(*note))


def error_figure(view: SimulationView, among: Sequence[DesignSummary]) -> Figure:
    """Plot each design's RMSE along the reporting scale or, if there is none, along θ."""
    scale, series = _scale(view), []
    for k, design in enumerate(among):
        rows = view.of("conditional", design.estimator, design.stop, scale=scale)
        x, y, error = (rows[name].to_numpy(float) for name in ("true_score", "rmse", "rmse_mcse"))
        name = f"{stop_title(design.stop)}, {design.estimator}"
        series.append(Series(name, x, y, k % len(LINE_STYLES), error=error))
    measure = "difference" if view.post_hoc else "error"
    panel = Panel("", axis_name(view, scale), f"Typical {measure}", series, baseline=0)
    description = (
        f"The root mean square {measure} of the adaptive test's scores against the {view.terms.reference} score."
    )
    note = f"Typical {measure} is the root mean square {measure}. Bands are one Monte Carlo standard error either way."
    subject = "Agreement with the full test" if view.post_hoc else "Precision of the adaptive test"
    return Figure(f"{subject} along the scale: {among[0].study}", [[panel]], description, note)


def _opening(view: SimulationView, best: DesignSummary, style: NumberStyle) -> str:
    """Write the first sentence of a finding, which is about levels if the test has cuts."""
    study, count = f"study “{best.study}”", f"{view.pooled_count:,}"
    if "accuracy" in best.figures:
        return (
            f"The adaptive test's classification accuracy is {SHARE.text(best.figures['accuracy'], style)}: in the "
            f"{study}, it placed that share of {count} simulated students in their true level."
        )
    if "agreement" in best.figures:
        return (
            f"The {study} replayed the recorded answers of {count} students as an adaptive test, which agreed with the "
            f"full test on the level of {SHARE.text(best.figures['agreement'], style)} of them."
        )
    who = f"the recorded answers of {count} students" if view.post_hoc else f"{count} simulated students"
    spread = ", spread evenly along the scale rather than as in a real population" if view.pooled_over_grid else ""
    return f"The {study} tried an adaptive test on {who}{spread}."


def _figures(view: SimulationView, estimator: Estimator, stop: Stop) -> dict[str, Any]:
    figures = {str(name): value for name, value in view.overall(estimator, stop).items()}
    if not view.pooled_over_grid:
        usage = view.of("usage", estimator, stop).iloc[0]
        figures |= {name: usage[name] for name in ("max_rate", "max_rate_mcse")}
    if view.post_hoc:
        figures = {name.replace("rmse", "difference"): value for name, value in figures.items()}
        if "levels" in view.tables:
            figures["agreement"] = levels.overall_share(view, estimator, stop)
    elif "levels" in view.tables:
        figures |= levels.level_indices(view, estimator, stop)
    return figures


def _scale(view: SimulationView) -> Metric:
    return "scale" if "scale" in view.scales else "theta"


def _error_key(view: SimulationView) -> str:
    name = "difference" if view.post_hoc else "rmse"
    return f"{name}_scale" if _scale(view) == "scale" else name
