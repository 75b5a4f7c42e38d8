"""The cut scores and linear scales of many tests, in one table."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.classification.settings import Cuts
from engine.errors import InputError, listed, located
from engine.importing.document import Document
from engine.importing.layout import key
from engine.importing.naming import PART_HEADINGS, TEST_HEADINGS, named_test, naming_columns
from engine.importing.table import Table, read_table
from engine.irt.models import Floats
from engine.irt.scales import LinearScale, Metric

MAX_CUT_ROWS = 5000

_CUT = ("cut", "cut score", "score", "value")
_LEVEL = ("level", "performance level", "achievement level", "level name")
_LIMITS = {"loss", "hoss", "lowest", "highest", "min", "max", "minimum", "maximum", "year", "slope", "intercept"}
_NUMBERED = re.compile(r"(?:cut|cutscore|level|c|l|column)?(\d*)")
_HEADED_CUT = re.compile(r"(cut|cutscore|level)\d+")
_MISTYPED = re.compile(r"#.*|\W*\d+([.,]\d+)?\W*[a-z]?")  # #REF!, 350*, (0.5), 350+
_METRICS: dict[str, Metric] = {
    **dict.fromkeys(("theta", "θ", "ability"), "theta"),
    **dict.fromkeys(("scale", "scalescore", "scaled", "scaledscore", "reported", "reportedscore"), "scale"),
    **dict.fromkeys(("raw", "rawscore", "numbercorrect"), "raw"),
}


def read_cuts(source: Path | Document, tests: Sequence[str], metric: Metric) -> dict[str, Cuts]:
    """Cuts by test name. Raises InputError, also for a row that names none of `tests`.

    A row is a test with a column for each cut, or one cut of a test. It names its test under `test`, or by `subject`
    and `grade`. A `metric` column overrides `metric`.
    """
    table, naming = _table(source)
    metrics, level, cut = table.find("metric"), table.find(*_LEVEL), table.find(*_CUT)
    ignored = {*_LIMITS, *map(key, PART_HEADINGS)}
    others = [n for n in table.names if n not in (*naming, metrics) and key(n) not in ignored]
    values = {cut: table.numbers(cut, allow_empty=True)} if cut else _cut_columns(table, others)
    found: dict[str, list[tuple[float, str]]] = {}
    units: dict[str, Metric] = {}
    for row in range(len(table)):
        test = _test_of(table, row, naming, tests)
        if not cut and test in found:
            raise InputError(f'{table.place(row)}: The test "{test}" has a second row.')
        own = _METRICS.get(key(text)) if metrics and (text := table.columns[metrics][row]) else metric
        if own is None or units.setdefault(test, own) != own:
            raise InputError(f"{table.place(row)}: The metric must be theta, scale or raw, and one for each test.")
        for name, column in values.items():
            if not np.isnan(column[row]):
                label = (table.columns[level][row] if level else "") if cut else name
                found.setdefault(test, []).append((float(column[row]), label))
    if not found:
        raise InputError(f"{table.source}: There are no cut scores.")
    cuts = {}
    for test, pairs in found.items():
        scores, labels = zip(*(sorted(pairs) if cut else pairs), strict=True)
        named = not any(_NUMBERED.fullmatch(key(label)) for label in labels)
        with located(f'{table.source}, "{test}"'):
            levels = (f"Below {labels[0]}", *labels) if named else None
            cuts[test] = Cuts.checked(metric=units[test], values=scores, levels=levels)
    return cuts


def read_scales(source: Path | Document, tests: Sequence[str]) -> dict[str, LinearScale]:
    """The scales, by test name, of the rows of such a table that give a `slope` and `intercept`."""
    table, naming = _table(source)
    if not (table.find("slope") or table.find("intercept")):
        return {}
    headings = {
        "slope": table.require("slope"),
        "intercept": table.require("intercept"),
        "lowest": table.find("loss", "lowest", "min", "minimum"),
        "highest": table.find("hoss", "highest", "max", "maximum"),
    }
    columns = {field: table.numbers(name, allow_empty=True) for field, name in headings.items() if name}
    scales: dict[str, LinearScale] = {}
    for row in range(len(table)):
        given = {field: float(column[row]) for field, column in columns.items() if not np.isnan(column[row])}
        if "slope" in given or "intercept" in given:
            test = _test_of(table, row, naming, tests)
            with located(table.place(row)):
                if "slope" not in given or "intercept" not in given:
                    raise InputError("A scale needs both a slope and an intercept.")
                scale = LinearScale.checked(**given)
                if scales.setdefault(test, scale) != scale:
                    raise InputError(f'The test "{test}" has another scale in an earlier row.')
    return scales


def _table(source: Path | Document) -> tuple[Table, list[str]]:
    """With the columns that name the tests."""
    expected = (*TEST_HEADINGS, "name", *PART_HEADINGS, *_CUT, *_LEVEL, "metric")
    table = read_table(source, expected=expected, most_rows=MAX_CUT_ROWS)
    if not (naming := naming_columns(table.find, "name")):
        raise InputError(f'{table.source}: There is no column headed "test", nor "subject" and "grade".')
    return table, naming


def _cut_columns(table: Table, names: Sequence[str]) -> dict[str, Floats]:
    """Those that hold a number, even a mistyped one, lowest first: by their headings, or else by the fullest row."""
    headed = any(_HEADED_CUT.fullmatch(key(name)) for name in names)

    def holds_number(name: str) -> bool:
        may_be_cut = not headed or _NUMBERED.fullmatch(key(name))  # beside "Cut 1", 2b is the name of a form
        cells = table.cells(name)
        return any(isinstance(cell, float) or (may_be_cut and cell and _MISTYPED.fullmatch(cell)) for cell in cells)

    numeric = list(filter(holds_number, names))
    odd = [name for name in numeric if not _NUMBERED.fullmatch(key(name))]
    if odd and any(_HEADED_CUT.fullmatch(key(name)) for name in numeric):
        raise InputError(f'{table.source}: "{odd[0]}" holds numbers beside numbered cuts. Number it too, or remove it.')
    values = {name: table.numbers(name, allow_empty=True) for name in numeric}
    numbers = {name: int(found[1]) for name in numeric if (found := _NUMBERED.fullmatch(key(name))) and found[1]}
    if len(numbers) == len(numeric):
        return dict(sorted(values.items(), key=lambda pair: numbers[pair[0]]))
    fullest = min(np.transpose(list(values.values())), key=lambda row: np.isnan(row).sum())
    return values if np.isnan(fullest).any() else {numeric[k]: values[numeric[k]] for k in np.argsort(fullest)}


def _test_of(table: Table, row: int, naming: Sequence[str], tests: Sequence[str]) -> str:
    cells = [table.columns[name][row] for name in naming]
    if test := named_test(cells, tests):
        return test
    text = " ".join(cells)
    raise InputError(f'{table.place(row)}: "{text}" does not name exactly one test. The tests are {listed(tests)}.')
