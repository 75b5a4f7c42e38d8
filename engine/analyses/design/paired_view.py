"""The tables and figures of designs that were run on the same simulees, and are each compared with the first."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

from engine.analyses.design.kind import D
from engine.analyses.design.settings import S
from engine.analyses.design.view import DesignStudyView
from engine.blocks.content import Column, Figure, Panel, Series, Table, Value
from engine.blocks.phrases import cut_names

# Each statistic's column, and whether more of it is better.
_STATS = {
    "accuracy": (Column("Accuracy", "proportion"), True),
    "reliability": (Column("Reliability"), True),
    "rmse": (Column("RMSE (θ)"), False),
    "length": (Column("Mean items", decimals=1), False),
    "max_rate": (Column("Top exposure", "proportion"), False),
    "overlap": (Column("Overlap", "proportion"), False),
}


class PairedView(DesignStudyView[S, D]):
    """The view of a result that has the tables of `compare.compared`. Designs are numbered from 1."""

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The names of the designs, in order."""

    @cached_property
    def overall(self) -> dict[tuple[int, str], dict[Any, Any]]:
        """The rows of the table `overall`, by design and statistic."""
        return {(row["design"], row["stat"]): row for row in self.tables["overall"].to_dict("records")}

    @property
    def headline(self) -> str:
        """The statistic that the finding is about: accuracy if there are cuts, and otherwise reliability."""
        return "accuracy" if self.marks else "reliability"

    def value_text(self, design: int, stat: str) -> str:
        """Format one statistic of one design."""
        return _STATS[stat][0].text(self.overall[design, stat]["value"], self.style)

    def direction(self, design: int, stat: str) -> int:
        """Give 1 or -1 if a statistic is above or below the first design's beyond Monte Carlo error, or else 0."""
        row = self.overall[design, stat]
        return int(row["low"] > 0) - int(row["high"] < 0)

    def difference_text(self, design: int, stat: str) -> str:
        """Format a difference from the first design, such as '+1.2 points, 95% interval +0.8 to +1.6'."""
        points = stat == "accuracy" and self.style.percent
        places = self.style.decimals - 1 if points else self.style.decimals + 1
        row = self.overall[design, stat]
        middle, low, high = (
            f"{row[key] * (100 if points else 1):+z.{places}f}" for key in ("difference", "low", "high")
        )
        unit = " points" if points else ""
        return f"{middle}{unit}, 95% interval {low} to {high}".replace("-", "−")

    def summary_table(self, title: str, heading: str) -> Table:
        """Make the table of each design's overall statistics. `heading` is that of the column of names."""
        columns = {stat: column for stat, (column, _) in _STATS.items() if (1, stat) in self.overall}
        note = (
            "Reliability is the squared correlation of estimated and true θ. Like the RMSE, it suffers from any "
            "estimates on a bound. Top exposure is the share of tests that had the most used item, and overlap the "
            "share of a test's items that another student also had. Used counts the items that were ever given."
        )
        return self._by_design(title, heading, {**columns, "used": Column("Used", "count")}, note)

    def cut_tables(self, heading: str) -> list[Table]:
        """List the table of accuracy at each cut, or nothing if there are fewer than two cuts."""
        columns = {f"cut{k}": Column(name, "proportion") for k, name in enumerate(cut_names(self.levels), 1)}
        return [self._by_design("Accuracy at each cut", heading, columns)] if len(columns) > 1 else []

    def difference_table(self, heading: str, *, by_cut: bool) -> Table:
        """Make the table of differences from the first design. With `by_cut`, it includes the accuracy at each cut."""
        stats = {stat: entry for stat, entry in _STATS.items() if (1, stat) in self.overall}
        if by_cut and len(self.marks) > 1:
            cuts = {
                f"cut{k}": (Column(f"Accuracy at the {name} cut", "proportion"), True)
                for k, name in enumerate(cut_names(self.levels), 1)
            }
            stats = {"accuracy": stats["accuracy"], **cuts, **stats}
        rows: list[list[Value]] = []
        for design, name in enumerate(self.names[1:], 2):
            for stat, (column, more_is_better) in stats.items():
                row, points = self.overall[design, stat], column.kind == "proportion" and self.style.percent
                if row["low"] == row["high"] == 0 and stat in ("length", "max_rate", "overlap"):
                    continue
                sign = self.direction(design, stat) * (1 if more_is_better else -1)
                figures = [row[key] * (100 if points else 1) for key in ("difference", "low", "high")]
                measure = f"{column.name} (points)" if points else column.name
                rows.append([name, measure, *figures, ("No clear difference", "Better", "Worse")[sign]])
        interval = [Column(end, group="95% interval") for end in ("From", "To")]
        columns = [Column(heading, "text"), Column("Measure", "text"), Column("Difference"), *interval]
        note = "Intervals are for Monte Carlo error alone. Fewer items and less exposure count as better."
        return Table(f"Paired differences from: {self.names[0]}", [*columns, Column("Verdict", "text")], rows, note)

    def error_figure(self, stat: str) -> Figure:
        """Draw each design's conditional "se" or "rmse" along the scale, and its difference from the first."""
        name, table = stat.upper(), self.tables["conditional"]

        def lines(column: str, first: int) -> list[Series]:
            found = []
            for design, title in list(enumerate(self.names, 1))[first:]:
                rows = table[(table["design"] == design) & (table["stat"] == stat)]
                x, y, error = (rows[key].to_numpy(float) for key in ("score", column, f"{column}_mcse"))
                found.append(Series(title, x, y, design - 1, error=error))
            return found

        unit = "scale score" if self.details.scaled else "θ"
        panels = [
            Panel("", self.axis, f"{name} ({unit})", lines("value", 0), self.marks),
            Panel("", self.axis, "Paired difference", lines("difference", 1), self.marks, baseline=0),
        ]
        description = f"The {name} of each design along the scale, and its difference from that of {self.names[0]}."
        note = (
            f"Differences are from: {self.names[0]}. Simulees are grouped by true ability, half an SD at a time. "
            "Bands are one Monte Carlo standard error either side."
        )
        return Figure(f"Conditional {name}", [panels], description, note)

    def _by_design(self, title: str, heading: str, columns: dict[str, Column], note: str = "") -> Table:
        rows = [
            [name, *(self.overall[design, stat]["value"] for stat in columns)]
            for design, name in enumerate(self.names, 1)
        ]
        return Table(title, [Column(heading, "text"), *columns.values()], rows, note)
