"""A comparison with last year as tables."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from engine.analyses.kind import Result
from engine.analyses.link.own_tests import own_tests
from engine.analyses.year.changes import AT_OR_ABOVE, common_groups
from engine.analyses.year.matching import group_key
from engine.analyses.year.settings import Bounds, Pair, YearComparison, YearDetails
from engine.blocks.content import NO_VALUE, Block, Column, NumberStyle, Table, Value
from engine.blocks.phrases import cut_names, joined, sentences
from engine.classification.groups import ALL
from engine.classification.ranges import WITHHELD, Range
from engine.errors import listed
from engine.model.sources import Sources

_MOST_FLAGS = 40
_LEVELS_A_TABLE = 2
_HEADINGS = {"n": "Students", "mean": "Mean score", "reliability": "Reliability", "accuracy": "Accuracy"}
_MARKED = "Changes in percents are in points. A highlighted change is flagged."
_NOT_COMPARED = "A dash for a change means that the two years' figures do not mean the same."
_ROUNDED = "Counts and means are rounded, and a smaller group's more so."


class Change(NamedTuple):
    """The change in one figure of the pair at `place`. `error` takes in both sampling and linking."""

    place: int
    group: str
    stat: str
    change: float
    error: float
    beyond_sampling: bool
    flagged: bool


class YearView:
    """A result, exact or published, as tables. `places` are those of its pairs whose tests are not `left_out`."""

    def __init__(
        self,
        sources: Sources,
        comparison: YearComparison,
        result: Result[YearDetails],
        style: NumberStyle,
        left_out: Collection[str] = (),
    ) -> None:
        self.sources, self.comparison, self.style, self.left_out = sources, comparison, style, left_out
        self.pairs, self.protected = result.details.pairs, result.details.protected
        self.places = [place for place, pair in enumerate(self.pairs) if pair.test not in left_out]
        self.names, self._table = sources.group_names(), result.tables["changes"]
        self._figures = [common_groups(pair) for pair in self.pairs]

    @cached_property
    def changes(self) -> dict[tuple[int, str, str], Change]:
        """The changes by place, group and statistic, without those of groups that the analyst has hidden."""
        table = self._table[self._table["test"].isin(self.places)]
        table = table[table["group"].isin(self.names.arranged(table["group"]))]
        error = (table["sampling_error"] ** 2 + table["linking_error"].fillna(0) ** 2) ** 0.5
        columns = [table[name] for name in ("test", "group", "stat", "change")]
        columns += [error, table["beyond_sampling"] > 0, table["flagged"] > 0]
        rows = map(Change._make, zip(*(column.tolist() for column in columns), strict=True))
        return {(each.place, each.group, each.stat): each for each in rows}

    @property
    def shown(self) -> list[int]:
        """The places of the tests that have figures in both years."""
        return [place for place in self.places if self._figures[place]]

    def name(self, place: int) -> str:
        """Give the name of the test at a place."""
        return self.sources.test(self.pairs[place].test).name

    def heading(self, stat: str, places: Sequence[int]) -> str:
        """Name a statistic of these tests, by their own name for its level if they share one."""
        if stat in _HEADINGS:
            return _HEADINGS[stat]
        if stat == AT_OR_ABOVE:
            return f"{self.level(places) or 'Proficiency level'} or above"
        number = int(stat.removeprefix("level"))
        names = {name for place in places for name in self.pairs[place].after.cuts.level_names[number - 1 : number]}
        return names.pop() if len(names) == 1 else f"Level {number}"

    def level(self, places: Sequence[int]) -> str:
        """Name the level above these tests' proficiency cuts. It is empty if they call it by different names."""
        names = {self.pairs[place].after.cuts.level_names[self.pairs[place].cut] for place in places}
        return names.pop() if len(names) == 1 else ""

    def figures(self, place: int, group: str, stat: str) -> list[Value]:
        """Give last year's figure and this year's, as cells."""
        pair, years = self.pairs[place], self._figures[place].get(group, ({}, {}))
        cells = [self._cell(own, _key(pair, stat), pair) for own in years]
        if stat not in _HEADINGS and len(pair.before.cuts.values) != len(pair.after.cuts.values):
            cells[0] = math.nan  # last year's levels are other levels
        return cells

    def change_text(self, place: int, group: str, stat: str) -> str:
        """Print a change with its sign. Between ranges it is a range too."""
        if (change := self.changes.get((place, group, stat))) is None or math.isnan(change.change):
            return NO_VALUE
        old, new = (own[_key(self.pairs[place], stat)] for own in self._figures[place][group])
        factor = 100 if stat not in ("mean", "reliability") and self.style.percent else 1
        places = self._column(stat, "").places(self.style)
        if step := max(old.step, new.step):
            finest = min(old.step or step, new.step or step) if stat == "mean" else step
            places = min(places, max(-math.floor(math.log10(finest * factor) + 1e-9), 0))
        low, high = (_signed(each * factor, places) for each in (new.low - old.high, new.high - old.low))
        return low if low == high else f"{low} to {high}"

    def across_tests(self) -> list[Block]:
        """Make the tables that have a row for each test."""
        rows = [(self.name(place), place, ALL) for place in self.shown]
        return [*self._tables("Test", "by test", rows), *self._raw_cuts()]

    def by_group(self, place: int) -> list[Block]:
        """Make one test's tables that have a row for each group, if it has groups."""
        rows = [(self.names.title(name), place, name) for name in self.names.arranged(self._figures[place])]
        return [*self._tables("Group", "by group", rows, self.other_groups(place))] if len(rows) > 1 else []

    def flags(self) -> Table:
        """List the changes beyond sampling error: all students' first, and then the clearest."""
        found = [each for each in self.changes.values() if each.beyond_sampling]
        clearest = sorted(found, key=lambda each: (each.group != ALL, not each.flagged, -abs(each.change) / each.error))
        kept = set(clearest[:_MOST_FLAGS])
        rows: list[list[Value]] = []
        printed = [each for each in found if each in kept]
        for place, group, stat, *_ in printed:
            figures = (self._column(stat, "").text(each, self.style) for each in self.figures(place, group, stat))
            names = [self.name(place), self.names.title(group), self.heading(stat, [place])]
            rows.append([*names, *figures, self.change_text(place, group, stat)])
        columns = [Column(name, "text") for name in ("Test", "Group", "Figure")]
        columns += [Column(name) for name in ("Last year", "This year", "Change")]
        note, marked = "Changes in percents are in points.", frozenset[tuple[int, int]]()
        if any(self.pairs[place].link for place in self.places):
            note += " A highlighted change is flagged. Any other is within the error of its test's link."
            marked = frozenset((k, len(columns) - 1) for k, each in enumerate(printed) if each.flagged)
        if len(found) > len(rows):
            note += f" These are {len(rows)} of {len(found):,}. The other tables highlight every flagged change."
        return Table("Figures that differ beyond chance", columns, rows, note, marked, headed=True)

    def notes(self) -> list[Table]:
        """List what has changed in the set-up of each test, what is still last year's, and the unmatched tests."""
        notes: dict[str, list[str]] = {}
        for place in self.places:
            groups = self.other_groups(place, with_suppressed=False) if self._figures[place] else ""
            if own := " ".join([*self.pairs[place].notes, groups]).strip():
                notes.setdefault(own, []).append(self.name(place))
        paired, earlier = {pair.test for pair in self.pairs}, {pair.before.name for pair in self.pairs}
        last = self.comparison.last_year.tests if self.comparison.last_year else ()
        notes["It is matched with none of last year's tests."] = [
            test.name for test in own_tests(self.sources) if test.id not in paired and test.id not in self.left_out
        ]
        notes["It was a test last year, and is matched with none of this year's."] = [
            each.name for each in last if each.name not in earlier
        ]
        for place in self.places:
            if (name := self.pairs[place].before.name) != self.name(place):
                notes.setdefault(f"Last year it was “{name}”.", []).append(self.name(place))
        every = [test.name for test in self.sources.tests]
        rows = [
            ("All" if names == every and len(names) > 2 else joined(names), note)
            for note, names in notes.items()
            if names
        ]
        columns = [Column("Tests", "text"), Column("Note", "text")]
        return [Table("Settings that differ from last year's, and data that do not", columns, rows)] if rows else []

    def _tables(self, first: str, ending: str, rows: Sequence[tuple[str, int, str]], note: str = "") -> list[Table]:
        places = list(dict.fromkeys(place for _, place, _ in rows))
        sets: dict[str, list[str]] = {}
        if counted := [place for place in places if self.pairs[place].after.metric]:
            sets["Proficiency and mean score"] = [AT_OR_ABOVE, "mean"]
            levels = range(1, max(len(self.pairs[place].after.cuts.level_names) for place in counted) + 1)
            for start in levels[::_LEVELS_A_TABLE] if len(levels) > 2 else ():
                stats = [f"level{k}" for k in levels[start - 1 : start - 1 + _LEVELS_A_TABLE]]
                sets[f"Percent in {joined([self.heading(stat, places) for stat in stats])}"] = stats
        if places:
            sets["Reliability and accuracy"] = [*(["n"] if counted else []), "reliability", "accuracy"]
        return [
            self._table_of(f"{title} in both years, {ending}", first, rows, stats, places, "" if k else note)
            for k, (title, stats) in enumerate(sets.items())
        ]

    def _table_of(
        self,
        title: str,
        first: str,
        rows: Sequence[tuple[str, int, str]],
        stats: Sequence[str],
        places: Sequence[int],
        note: str,
    ) -> Table:
        columns, marked, uncompared = [Column(first, "text")], set(), False
        cells: list[list[Value]] = [[name] for name, _, _ in rows]
        for stat in stats:
            heading = self.heading(stat, places)
            columns += [self._column(stat, name, heading) for name in ("Last year", "This year")]
            columns += [] if stat == "n" else [Column("Change", group=heading)]
            for k, (_, place, group) in enumerate(rows):
                cells[k] += self.figures(place, group, stat)
                if stat != "n":
                    cells[k].append(self.change_text(place, group, stat))
                if change := self.changes.get((place, group, stat)):
                    uncompared |= math.isnan(change.change)
                    marked |= {(k, len(columns) - 1)} if change.flagged else set()
        rounded = self.protected and ("mean" in stats or "n" in stats)
        notes = [_MARKED, _NOT_COMPARED if uncompared else "", _ROUNDED if rounded else "", note]
        return Table(title, columns, cells, sentences(*notes), frozenset(marked))

    def _raw_cuts(self) -> list[Table]:
        """Make the table of raw cuts, with a row for each test that has them in both years."""
        years = {place: (self.pairs[place].before.raw_cuts, self.pairs[place].after.raw_cuts) for place in self.places}
        years = {place: (old, new) for place, (old, new) in years.items() if new and len(old) == len(new)}
        count = max((len(new) for _, new in years.values()), default=0)
        names = {tuple(cut_names(self.pairs[place].after.cuts.level_names)) for place in years}
        headings = names.pop() if len(names) == 1 else [f"Cut {k + 1}" for k in range(count)]
        columns = [Column(name, "count", group=each) for each in headings for name in ("Last year", "This year")]
        rows: list[list[Value]] = []
        for place, (old, new) in years.items():
            cuts = [cut for both in zip(old, new, strict=True) for cut in both]
            rows.append([self.name(place), *cuts, *[None] * (len(columns) - len(cuts))])
        note = "A raw cut follows the difficulty of each year's form, so a change in it is never flagged."
        return [Table("Raw cuts in both years", [Column("Test", "text"), *columns], rows, note)] if rows else []

    def other_groups(self, place: int, *, with_suppressed: bool = True) -> str:
        """Name a test's groups that have no row, because they are in only one year or are suppressed in either."""
        pair = self.pairs[place]
        before, after = (
            {group_key(name): name for name in (*year.groups, *year.suppressed)} for year in (pair.before, pair.after)
        )
        suppressed = {group_key(name) for name in (*pair.before.suppressed, *pair.after.suppressed) if with_suppressed}
        lists = {
            "Suppressed in one year or both": [after[key] for key in after if key in suppressed and key in before],
            "Groups of this year only": [after[key] for key in after if key not in before],
            "Groups of last year only": [before[key] for key in before if key not in after],
        }
        titles = {text: list(self.names.by_title(names)) for text, names in lists.items()}
        return " ".join(f"{text}: {listed(own, 8)}." for text, own in titles.items() if own)

    def _column(self, stat: str, name: str, group: str = "") -> Column:
        if stat == "mean":  # a published mean has its own number of places
            return Column(name, "exact" if self.protected else "number", 2, group)
        return Column(
            name, "count" if stat == "n" else "number" if stat == "reliability" else "proportion", group=group
        )

    def _cell(self, figures: dict[str, Bounds], key: str, pair: Pair) -> Value:
        if (figure := figures.get(key)) is None:
            withheld = key in ("mean", "reliability") and "n" in figures
            return WITHHELD if withheld or (pair.same_students and not figures) else math.nan
        if not figure.step or key in ("n", "mean"):
            return figure.middle
        if (figure.low, figure.high) == (0, 1):
            return WITHHELD
        return Range(figure.low, figure.high, round(-math.log10(figure.step)))


def _key(pair: Pair, stat: str) -> str:
    """Give the name that a statistic of the changes has among a year's figures."""
    return f"cut{pair.cut}" if stat == AT_OR_ABOVE else stat


def _signed(value: float, places: int) -> str:
    text = f"{value:+.{places}f}"
    return text[1:] if float(text) == 0 else text.replace("-", "−")
