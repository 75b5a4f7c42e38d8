"""Reading the cut scores and linear scales of many tests from one table."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.classification.settings import Cuts
from engine.errors import InputError, listed, located
from engine.importing.cut_ranges import LEVEL_HEADINGS, lower_bounds
from engine.importing.document import InputFile
from engine.importing.layout import key, words
from engine.importing.naming import FORM_HEADINGS, PART_HEADINGS, TEST_HEADINGS, named_test, naming_columns
from engine.importing.stacked import unstacked
from engine.importing.table import FileTable, read_table
from engine.irt.scales import LinearScale, Metric

MAX_CUT_ROWS = 5000

_CUT = ("cut", "cut score", "score", "value")
SLOPE_HEADINGS = ("slope", "scale slope", "scaling slope", "multiplicative constant")
_INTERCEPT = ("intercept", "scale intercept", "scaling intercept", "additive constant")
_LOWEST, _HIGHEST = ("loss", "lowest", "min", "minimum"), ("hoss", "highest", "max", "maximum")
_ABOUT_TEST = ("year", "n", "items", "max points", "total points", "points possible")
_LIMITS = {key(name) for name in (*SLOPE_HEADINGS, *_INTERCEPT, *_LOWEST, *_HIGHEST, *_ABOUT_TEST)}
_NAMING = (*TEST_HEADINGS, *PART_HEADINGS, *FORM_HEADINGS)
CUT_TABLE_HEADINGS = (*TEST_HEADINGS, "name", *PART_HEADINGS, *_CUT, *LEVEL_HEADINGS, "metric")
_NUMBERED = re.compile(r"(?:cut|cutscore|level|c|l|column)?(\d*)")
_HEADED_CUT = re.compile(r"(cut|cutscore|level)\d+")
_MISTYPED = re.compile(r"#.*|\W*\d+([.,]\d+)?\W*[a-z]?")  # #REF!, 350*, (0.5), 350+
_METRICS: dict[str, Metric] = {
    **dict.fromkeys(("theta", "θ", "ability"), "theta"),
    **dict.fromkeys(("scale", "scalescore", "scaled", "scaledscore", "reported", "reportedscore"), "scale"),
    **dict.fromkeys(("raw", "rawscore", "numbercorrect"), "raw"),
}
_METRIC_WORD = re.compile(
    r"(?<![^\W\d_])(?:(?P<theta>theta|θ|logits?)|(?P<scale>scaled?|ss)|(?P<raw>raw|rs))(?:[\W_]*scores?)?(?![^\W\d_])",
    re.IGNORECASE,
)
_NOT_CUTS = frozenset({"se", "sem", "csem", "error", "percent", "percentage", "pct", "percentile"})


class NoCuts(InputError):
    """Raised for a table that holds no cuts, although it may hold scales."""


class _Heading(NamedTuple):
    """A column's `name`, split into the `metric` that it names, if any, and the `label` that is left."""

    name: str
    metric: Metric | None
    label: str

    @classmethod
    def of(cls, name: str) -> "_Heading":
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
        if not (found := _METRIC_WORD.search(spaced)):
            return cls(name, None, name)
        rest = re.sub(r"[\s_()\[\]]+", " ", f"{spaced[: found.start()]} {spaced[found.end() :]}")
        return cls(name, _METRICS[found.lastgroup or ""], rest.strip(" .:-"))

    @property
    def is_bare(self) -> bool:
        """Whether it names a metric and no level, as "Scale score" and "theta cut" do."""
        return self.metric is not None and key(self.label) in ("", *map(key, _CUT))


class _Columns(NamedTuple):
    """The columns that hold cuts on one `metric`, each shaped (rows,), by the label of their level.

    With `row_per_cut` there is a single column, and each row holds one cut.
    """

    metric: Metric
    values: dict[str, Floats]
    row_per_cut: bool


def read_cuts(source: Path | InputFile, tests: Sequence[str], metric: Metric) -> dict[str, Cuts]:
    """Read each test's cuts, by the test's name. Raises InputError, also for a row that names none of `tests`.

    A row holds either all of a test's cuts, with a column for each, or a single cut. It names its test under "test", or
    under "subject" and "grade". A column headed "metric" overrides `metric`. Where headings name metrics, only the
    columns on the chosen metric are read.
    """
    table, naming = _table(source)
    return cuts_in(table, naming, partial(_test_of, table, naming, tests), metric)


def cuts_in(table: FileTable, naming: Sequence[str], test_of: Callable[[int], str], metric: Metric) -> dict[str, Cuts]:
    """Read a table's cuts, by the name that `test_of` gives each row from the columns `naming`. Raises InputError."""
    table, of_every_level = lower_bounds(table)
    metrics, level = table.find("metric"), table.find(*LEVEL_HEADINGS)
    given = table.text(metrics) if metrics else [""] * len(table)
    ignored = {*_LIMITS, *map(key, (*_NAMING, *LEVEL_HEADINGS))}
    others = [n for n in table.names if n not in (*naming, metrics) and key(n) not in ignored]
    headings = [_Heading.of(name) for name in others if _NOT_CUTS.isdisjoint(words(name))]
    headings = [heading for heading in headings if key(heading.label) not in _LIMITS]
    columns_on = cache(partial(_columns_on, table, headings, level))
    found: dict[str, list[tuple[float, str]]] = {}
    units: dict[str, Metric] = {}
    for row in range(len(table)):
        test = test_of(row)
        asked = _METRICS.get(key(given[row])) if given[row] else metric
        columns = columns_on(asked, bool(given[row])) if asked else None
        if columns is None or units.setdefault(test, columns.metric) != columns.metric:
            raise InputError(f"{table.place(row)}: The metric must be theta, scale or raw, and one for each test.")
        if not columns.row_per_cut and test in found:
            raise InputError(f'{table.place(row)}: The test "{test}" has a second row.')
        for label, column in columns.values.items():
            if not np.isnan(column[row]):
                own = (_cell(table, level, row) if level else "") if columns.row_per_cut else label
                found.setdefault(test, []).append((float(column[row]), own))
        if columns.row_per_cut and test in found:
            found[test].sort()
    if not found:
        raise NoCuts(f"{table.source}: There are no cut scores.")
    cuts = {}
    for test, pairs in found.items():
        scores, labels = zip(*pairs, strict=True)
        with located(f'{table.source}, "{test}"'):
            levels = _level_names(labels, of_every_level)
            cuts[test] = Cuts.checked(
                metric=units[test], values=scores[1:] if of_every_level else scores, levels=levels
            )
    return cuts


def _level_names(labels: Sequence[str], of_every_level: bool) -> tuple[str, ...] | None:
    """Name the levels after their cuts' labels, such as "Basic cut" or "Basic/Proficient", unless those are numbers."""
    names = [re.sub(r"(?i)[\s_]*cut[\s_]*(scores?|points?)?$", "", label) for label in labels]
    if any(_NUMBERED.fullmatch(key(name)) for name in names):
        return None
    sides = [[side.strip() for side in name.split("/")] for name in names]
    if all(len(pair) == 2 for pair in sides) and all(below[1] == above[0] for below, above in pairwise(sides)):
        between = (sides[0][0], *(upper for _, upper in sides))
        return None if any(_NUMBERED.fullmatch(key(name)) for name in between) else between
    return tuple(names) if of_every_level else (f"Below {names[0]}", *names)


def read_scales(source: Path | InputFile, tests: Sequence[str]) -> dict[str, LinearScale]:
    """Read each test's linear scale, by the test's name, from the rows that give a slope and an intercept.

    The table is one that `read_cuts` reads. Raises InputError.
    """
    table, naming = _table(source)
    return scales_in(table, partial(_test_of, table, naming, tests))


def scales_in(table: FileTable, test_of: Callable[[int], str]) -> dict[str, LinearScale]:
    """Read a table's linear scales, by the name that `test_of` gives each row. Raises InputError."""
    if not (table.find(*SLOPE_HEADINGS) or table.find(*_INTERCEPT)):
        return {}
    headings = {
        "slope": table.require(*SLOPE_HEADINGS),
        "intercept": table.require(*_INTERCEPT),
        "lowest": table.find(*_LOWEST),
        "highest": table.find(*_HIGHEST),
    }
    columns = {field: table.numbers(name, allow_empty=True) for field, name in headings.items() if name}
    scales: dict[str, LinearScale] = {}
    for row in range(len(table)):
        given = {field: float(column[row]) for field, column in columns.items() if not np.isnan(column[row])}
        if "slope" in given or "intercept" in given:
            test = test_of(row)
            with located(table.place(row)):
                if "slope" not in given or "intercept" not in given:
                    raise InputError("A scale needs both a slope and an intercept.")
                scale = LinearScale.checked(**given)
                if scales.setdefault(test, scale) != scale:
                    raise InputError(f'The test "{test}" has another scale in an earlier row.')
    return scales


def _table(source: Path | InputFile) -> tuple[FileTable, list[str]]:
    """Read the table, and find the columns that name its rows' tests."""
    table = read_table(source, expected=CUT_TABLE_HEADINGS, most_rows=MAX_CUT_ROWS)
    table, naming = unstacked(table, naming_columns(table.find, "name"))
    if not naming:
        raise InputError(f'{table.source}: There is no column headed "test", nor "subject" and "grade".')
    return table, naming


def _columns_on(
    table: FileTable, headings: Sequence[_Heading], level: str | None, metric: Metric, stated: bool
) -> _Columns:
    """Find the columns of cuts on `metric`. Unless that is `stated`, headings that all name one other override it."""
    if (plain := table.find(*_CUT)) and not any(h.metric == metric and h.is_bare for h in headings):
        return _Columns(metric, {"": table.numbers(plain, allow_empty=True)}, row_per_cut=True)
    numeric = _holding_numbers(table, [h for h in headings if h.name != level])
    named = sorted({h.metric for h in numeric if h.metric})
    if named and metric not in named:
        if any(h.metric is None for h in numeric):
            named = []  # the columns that name no metric are on the one that was asked for
        elif stated or len(named) > 1:
            raise InputError(f"{table.source}: The headings name cuts on {' and '.join(named)}, and none on {metric}.")
        else:
            metric = named[0]
    chosen = [h for h in numeric if h.metric == (metric if named else None)]
    if named and len(unnamed := [h.name for h in numeric if h.metric is None]) > len(chosen):
        raise InputError(
            f'{table.source}: The cuts could be under {listed(unnamed)}, or under "{chosen[0].name}". Remove the '
            "columns that hold no cuts."
        )
    if len(chosen) == 1 and chosen[0].is_bare:
        return _Columns(metric, {"": table.numbers(chosen[0].name, allow_empty=True)}, row_per_cut=True)
    return _Columns(metric, _lowest_first(table, chosen), row_per_cut=False)


def _holding_numbers(table: FileTable, headings: Sequence[_Heading]) -> list[_Heading]:
    """Keep the headings whose columns hold a number, even a mistyped one."""
    headed = any(_HEADED_CUT.fullmatch(key(heading.label)) for heading in headings)

    def holds_number(heading: _Heading) -> bool:
        may_be_cut = not headed or _NUMBERED.fullmatch(key(heading.label))  # beside "Cut 1", "2b" would name a form
        cells = table.cells(heading.name)
        return any(isinstance(cell, float) or (may_be_cut and cell and _MISTYPED.fullmatch(cell)) for cell in cells)

    return list(filter(holds_number, headings))


def _lowest_first(table: FileTable, headings: Sequence[_Heading]) -> dict[str, Floats]:
    """Read the columns, by label. Numbered labels give their order, and otherwise a row with every cut does."""
    values = {heading.label: table.numbers(heading.name, allow_empty=True) for heading in headings}
    labels = list(values)
    if len(labels) < len(headings):
        raise InputError(f"{table.source}: Two of {listed([h.name for h in headings])} are the same cut. Remove one.")
    odd = [label for label in labels if not _NUMBERED.fullmatch(key(label))]
    if odd and any(_HEADED_CUT.fullmatch(key(label)) for label in labels):
        raise InputError(f'{table.source}: "{odd[0]}" holds numbers beside numbered cuts. Number it too, or remove it.')
    numbers = {label: int(found[1]) for label in labels if (found := _NUMBERED.fullmatch(key(label))) and found[1]}
    if len(numbers) == len(labels):
        return dict(sorted(values.items(), key=lambda pair: numbers[pair[0]]))
    fullest = min(np.transpose(list(values.values())), key=lambda row: np.isnan(row).sum())
    return values if np.isnan(fullest).any() else {labels[k]: values[labels[k]] for k in np.argsort(fullest)}


def _cell(table: FileTable, name: str, row: int) -> str:
    return table.text(name, slice(row, row + 1))[0]


def _test_of(table: FileTable, naming: Sequence[str], tests: Sequence[str], row: int) -> str:
    cells = [_cell(table, name, row) for name in naming]
    if test := named_test(cells, tests):
        return test
    text = " ".join(cells)
    raise InputError(f'{table.place(row)}: "{text}" does not name exactly one test. The tests are {listed(tests)}.')
