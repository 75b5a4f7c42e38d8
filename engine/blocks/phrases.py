"""The phrases in which both the window and reports describe settings."""

from collections.abc import Sequence
from itertools import pairwise

from engine.blocks.content import Column, Table
from engine.cat.settings import (
    GridSimulees,
    InformationStop,
    IntervalStop,
    LengthStop,
    LikelihoodStop,
    SeStop,
    Stop,
    StudySettings,
)
from engine.errors import counted
from engine.irt.population import NormalPopulation
from engine.irt.scales import LinearScale, Metric, Scale

SCALE_NAMES: dict[Metric, str] = {"theta": "Ability (θ)", "raw": "Raw score", "scale": "Scale score"}
# As in "Cut scores are scale scores."
SCORES_IN: dict[Metric, str] = {"theta": "on the ability (θ) scale", "raw": "raw scores", "scale": "scale scores"}
RULE_NAMES = {
    "length": "Fixed length",
    "se": "Fixed SE",
    "information": "Target information",
    "interval": "Confidence interval",
    "sprt": "SPRT",
    "glr": "GLR",
}


def joined(parts: Sequence[str]) -> str:
    """Join parts as a list in a sentence: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def sentences(*parts: str) -> str:
    """Join the parts that are not empty into one paragraph."""
    return " ".join(filter(None, parts))


def span_text(values: Sequence[tuple[str, float, str]]) -> str:
    """Describe the range of some values as "between 78% (Grade 3) and 84% (Grade 8)".

    Each of `values` is the printed value, the number, and the name of whatever has it. Equal ends are given once.
    """
    low, high = (extreme(values, key=lambda each: each[1]) for extreme in (min, max))
    return low[0] if low[0] == high[0] else f"between {low[0]} ({low[2]}) and {high[0]} ({high[2]})"


def cut_names(levels: Sequence[str]) -> list[str]:
    """Name each cut by the levels on either side of it, as in "Basic/Proficient"."""
    return [f"{below}/{above}" for below, above in pairwise(levels)]


def form_text(form: str | None) -> str:
    """Name a form within a sentence. None stands for the whole bank."""
    return "the whole bank" if form is None else f"form “{form}”"


def form_title(test: str, form: str | None) -> str:
    """Name one of a test's several forms in a table, as in "Grade 5 Form A". None stands for the whole bank."""
    if form is None:
        return f"{test}, all items"
    return f"{test} {form}" if "form" in form.casefold() else f"{test} Form {form}"


def population_text(population: NormalPopulation) -> str:
    """Describe a normal population by its mean, SD and any truncation."""
    truncated = ", truncated to {:g} to {:g}".format(*population.range) if population.range else ""
    return f"Normal with mean {population.mean:g} and SD {population.sd:g}{truncated}"


def scale_text(scale: Scale | None) -> str:
    """Describe a reporting scale by its rule, its rounding, and its lowest and highest scores."""
    if scale is None:
        return "None"
    if isinstance(scale, LinearScale):
        rule = f"{scale.slope:.10g} × θ {'−' if scale.intercept < 0 else '+'} {abs(scale.intercept):.10g}"
    else:
        form = "" if scale.form is None else f" on {form_text(scale.form)}"
        rule = f"Raw score{form}, through a conversion table"
        if scale.other_forms:
            rule += " (or on another form through its own, where it has one)"
    limits = [
        f"{name} {limit:g}"
        for name, limit in (("lowest", scale.lowest), ("highest", scale.highest))
        if limit is not None
    ]
    return "; ".join([f"{rule}, rounded to whole numbers", *limits])


def stop_title(stop: Stop) -> str:
    """Give a stopping rule's own name or, if it has none, the name of its kind."""
    return stop.name or RULE_NAMES[stop.rule]


def stop_text(stop: Stop) -> str:
    """Describe when a stopping rule ends a test."""
    match stop:
        case LengthStop():
            return counted(stop.items, "item")
        case SeStop():
            goal = f"SE of {stop.se:g} or less"
        case InformationStop():
            goal = f"More information than {form_text(stop.form)}"
        case IntervalStop():
            goal = f"No cut within the {stop.confidence * 100:g}% interval"
        case LikelihoodStop():
            goal = f"Every cut decided at an error rate of {stop.error_rate:g}, to within {stop.indifference:g}"
    return f"{goal}, with {stop.shortest} to {stop.longest} items"


def simulees_text(simulation: StudySettings) -> str:
    """Describe the simulees of a study on a grid or from the population."""
    simulees = simulation.simulees
    if isinstance(simulees, GridSimulees):
        low, high, points = simulees.grid
        return f"{simulees.replications:,} at each of {counted(points, 'point')} from {low:g} to {high:g}"
    return f"{simulees.count:,} drawn from the population"


def settings_table(title: str, rows: Sequence[tuple[str, str]]) -> Table:
    """Make a two-column table of settings and their values."""
    return Table(title, [Column("Setting", "text"), Column("Value", "text")], rows)
