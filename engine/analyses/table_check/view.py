"""A conversion table's check as a verdict, tables and a figure."""

from functools import cached_property

import numpy as np
import pandas as pd

from engine.analyses.checks.csems import SE_RULES
from engine.analyses.checks.view import ROUNDED_COUNTS, CheckView, Verdict, count_text
from engine.analyses.table_check.phrases import MOST_NAMED, raw_scores_text
from engine.analyses.table_check.settings import (
    EXTREMES,
    ROUNDINGS,
    SCORINGS,
    TableCheck,
    TableCheckDetails,
    TableRules,
)
from engine.blocks.content import SHARE, Block, Column, Figure, Panel, Paragraph, Series, Table, Value
from engine.blocks.phrases import cut_names, joined, sentences
from engine.errors import counted

_MOST_LISTED = 12  # rows that differ; more are left to the whole table
_MOST_RULES = 5
# Item parameters that are printed to two or three places move an unrounded score by up to about this much of a step.
_NEAR_EDGE = 0.1


class TableCheckView(CheckView[TableCheck, TableCheckDetails]):
    """The view of one conversion table's check."""

    @cached_property
    def _differing(self) -> pd.DataFrame:
        return self.tables["rows"].query("agrees == 0")

    @cached_property
    def _wrong_csems(self) -> pd.DataFrame:
        rows = self.tables["rows"]
        return rows.query("agrees == 1 and csem_agrees == 0") if "csem_agrees" in rows else rows[:0]

    def verdict(self) -> Verdict:
        count, differing, details = len(self.tables["rows"]), self._differing, self.details
        scale = "a linear scale fitted to it" if details.fitted else "the claimed scale"
        if differing.empty:
            agreeing = f"All {count:,} rows of the table follow from the items and {scale}"
            if self._wrong_csems.empty:
                csems = ", and so do its CSEMs" if self._has_csems else ""
                return Verdict(True, f"{agreeing}{csems}{self._provisos()}.")
            return Verdict(False, f"{agreeing}, but the CSEM differs at {_raw_scores(self._wrong_csems)}.")
        where = f" ({_raw_scores(differing)})" if len(differing) <= MOST_NAMED else ""
        verb = "does" if len(differing) == 1 else "do"
        found = f"{len(differing):,} of the table's {count:,} rows {verb} not follow from the items and {scale}{where}"
        if details.cause:
            found += f", but {f'all except {details.left}' if details.left else 'all'} would if {details.cause}"
        return Verdict(False, f"{found}.")

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        if not self._differing.empty:
            blocks.append(Paragraph(sentences(self._touched_text(), self._pattern_text())))
        if 0 < len(self._differing) + len(self._wrong_csems) <= _MOST_LISTED:
            rows = pd.concat([self._differing, self._wrong_csems]).sort_index()
            blocks.append(self._rows_table("Rows that differ", rows, students=self.details.students != "unknown"))
        if not self.tables["cuts"].empty:
            blocks.append(self._cuts_table())
        blocks.append(Paragraph(self._rules_text()))
        if len(self._differing) > _MOST_LISTED:
            blocks.append(self._figure())
        return blocks

    def appendix(self) -> list[Block]:
        return [self._rules_table(), self._rows_table("The whole conversion table", self.tables["rows"])]

    def methods(self) -> list[str]:
        method = (
            "Each conversion table was computed again from the item parameters, under each usual rule for scoring, for "
            "extreme and below-chance scores and for rounding (Kolen and Brennan, 2014; Thissen and others, 1995). "
            "Where no rule reproduced it, it was also computed with each usual mistake: another scaling constant D, "
            "the opposite step sign, no guessing, a dropped item, other weights, a rounded θ, shifted rows and other "
            "scaling constants. A mistake is named if it accounts for nine rows in ten, and for two thirds of those "
            "that differed."
        )
        fitted = (
            "Where no slope and intercept were given, they were fitted to the table. Such a check finds a wrong row, "
            "but cannot show that the scale itself is the intended one."
        )
        return [method, *([fitted] if self.details.fitted else []), *([ROUNDED_COUNTS] if self.details.rounded else [])]

    def _provisos(self) -> str:
        """Say what a table that passes was granted, since nothing here shows that the vendor was meant to do so."""
        details, rules = self.details, self.details.rules
        granted = []
        if rules.scoring == "eap" and not self.settings.scoring:
            granted.append("θ is the EAP of the raw score")
        if rules.rounding != "nearest" and not self.settings.rounding:
            granted.append(f"scores are rounded {rules.rounding}")
        if details.step != 1 and not self.settings.step:
            granted.append(f"scores go in steps of {details.step:g}")
        granted += [f"the {end} score is {getattr(details, end):g}" for end in details.own_ends]
        return f", provided that {joined(granted)}" if granted else ""

    @property
    def _has_csems(self) -> bool:
        return "published_csem" in self.tables["rows"]

    def _students(self, value: float) -> str:
        """Print a cell of students, as a count or as a share of the population."""
        if self.details.students == "share":
            return SHARE.text(value, self.style)
        return count_text(value, self.test.smallest_group, rounded=self.details.rounded)

    def _touched_text(self) -> str:
        if self.details.students == "unknown":
            return "The students whom this touches are not counted, since the test's population is not known."
        totals = self.tables["totals"].set_index("stat")["students"]
        whom = "Students expected" if self.details.students == "expected" else "Students"
        text = f"{whom} with a wrong scale score: {self._students(totals['score'])}."
        if self.tables["cuts"].empty:
            return text
        if self.tables["cuts"]["moved"].any():
            return f"{text} In the wrong performance level: {self._students(totals['level'])}."
        return f"{text} No student's performance level changes."

    def _pattern_text(self) -> str:
        """Say what the differences look like, if no cause explains them."""
        rows, differing = self.tables["rows"], self._differing
        if self.details.cause:
            return ""
        if not (absent := differing[differing["published"].isna()]).empty:
            return f"The table has no row for {_raw_scores(absent)}."
        if not (beyond := differing[differing["computed"].isna()]).empty:
            return f"The form cannot give {_raw_scores(beyond)}. Check that the table and the form belong together."
        if len(differing) > len(rows) / 2:
            return (
                "None of the usual mistakes explains this. The table may be another form's, come from other item "
                "parameters, or be on a scale that is not linear in θ."
            )
        at_ends = {"lowest": rows.index[0], "highest": rows.index[-1]}
        for end in self.details.own_ends:
            if at_ends[end] in differing.index:
                return f"The {end} score was not given, and the table's own does not fit its other rows."
        edge = differing[["published", "computed"]].mean(axis=1) if self.details.rules.rounding == "nearest" else None
        if edge is not None and ((differing["unrounded"] - edge).abs() < _NEAR_EDGE * self.details.step).all():
            return "Each score is on the edge of rounding, so item parameters with more decimals may reproduce it."
        return "None of the usual mistakes explains this, so the table may have been edited or mistyped."

    def _rules_text(self) -> str:
        details, rules = self.details, self.tables["rules"]
        sign, digits = "−" if details.intercept < 0 else "+", 5 if details.fitted else 10
        scale = (
            f"The {'fitted' if details.fitted else 'claimed'} scale is {details.slope:.{digits}g} × θ {sign} "
            f"{abs(details.intercept):.{digits}g}, from {details.lowest:g} to {details.highest:g}"
            f"{'' if details.step == 1 else f', in steps of {details.step:g}'}."
        )
        others = int((rules["differing"] == 0).sum()) - 1
        use = "reproduced" if self._differing.empty else "compared"
        also = f" {counted(others, 'other set')} of rules would do so too." if others > 0 else ""
        csem = f" The CSEM is the slope times {SE_RULES[details.csem_rule]}."
        return f"{scale} The table is {use} with these rules: {_described(details.rules)}.{also}{csem}"

    def _rows_table(self, title: str, rows: pd.DataFrame, *, students: bool = False) -> Table:
        columns = {
            "raw": Column("Raw score", "exact"),
            "theta": Column("θ", decimals=3),
            "published": Column("Vendor", "exact", group="Scale score"),
            "computed": Column("Computed", "exact", group="Scale score"),
            "unrounded": Column("Unrounded", decimals=2, group="Scale score"),
            "published_csem": Column("Vendor", "exact", group="CSEM"),
            "csem": Column("Computed", decimals=2, group="CSEM") if self._has_csems else Column("CSEM", decimals=2),
        }
        names = [name for name in columns if name in rows]
        cells: list[list[Value]] = rows[names].to_numpy().tolist()
        marked = {(k, names.index("published")) for k in np.flatnonzero(rows["agrees"] == 0).tolist()}
        if self._has_csems:
            marked |= {(k, names.index("published_csem")) for k in np.flatnonzero(rows["csem_agrees"] == 0).tolist()}
        shown = [columns[name] for name in names]
        if students:
            shown.append(Column("Students", "exact"))
            for row, agrees, count in zip(cells, rows["agrees"], rows["students"], strict=True):
                row.append(None if agrees else self._students(count))
        return Table(title, shown, cells, "Figures that differ are highlighted." if marked else "", frozenset(marked))

    def _cuts_table(self) -> Table:
        cuts, test = self.tables["cuts"], self.test
        names = cut_names(test.cuts.level_names) if len(test.cuts.values) == len(cuts) else []
        columns = [Column("Cut", "text"), Column("Scale score", "exact")]
        columns += [Column(name, "exact", group="Raw cut") for name in ("Vendor", "Computed")]
        counting = cuts["moved"].any() and self.details.students != "unknown"
        if counting:
            columns += [Column(name, "exact", group="Students placed") for name in ("Too high", "Too low")]
        rows = []
        for k, cut in enumerate(cuts.to_dict("records")):
            name = names[k] if names else f"Cut {k + 1}"
            students = [self._students(cut[side]) if cut["moved"] else None for side in ("too_high", "too_low")]
            rows.append([name, cut["cut"], cut["published"], cut["computed"], *students][: len(columns)])
        return Table("Raw cuts", columns, rows, emphasis=frozenset((int(k), 2) for k in np.flatnonzero(cuts["moved"])))

    def _rules_table(self) -> Table:
        rules = self.tables["rules"].sort_values("differing", kind="stable")
        shown = rules[: max(_MOST_RULES, int((rules["differing"] == 0).sum()))]
        rows = [
            (SCORINGS[scoring], None if scoring == "eap" else EXTREMES[str(extremes)], ROUNDINGS[rounding], differing)
            for scoring, extremes, rounding, differing in shown.itertuples(index=False)
        ]
        columns = [Column(name, "text") for name in ("θ from", "Extreme scores", "Rounding")]
        note = (
            f"These are the closest of the {len(rules)} sets of rules that were tried."
            if len(shown) < len(rules)
            else ""
        )
        return Table(
            "Rules that come closest to the table", [*columns, Column("Rows that differ", "count")], rows, note
        )

    def _figure(self) -> Figure:
        rows = self.tables["rows"].dropna(subset=["published", "computed"])
        difference = (rows["published"] - rows["computed"]).to_numpy()
        series = Series("Vendor's score less the computed one", rows["raw"].to_numpy(), difference, kind="points")
        panel = Panel("", "Raw score", "Difference in scale points", [series], baseline=0)
        largest = np.abs(difference).max(initial=0)
        description = f"The vendor's scale score less the computed one at each raw score. The largest is {largest:g}."
        return Figure("Differences along the scale", [[panel]], description)


def _raw_scores(rows: pd.DataFrame) -> str:
    return raw_scores_text(rows["raw"].tolist())


def _described(rules: TableRules) -> str:
    rounding = {"nearest": "to the nearest, halves up", "down": "down", "up": "up"}[rules.rounding]
    if rules.scoring == "eap":
        return f"θ is the posterior mean given the raw score, and scale scores are rounded {rounding}"
    extremes = {
        "limits": "get the lowest and the highest score",
        "line": "lie on a straight line from the lowest score, and get the highest",
    }.get(rules.extremes, f"are moved in by {rules.extremes} points")
    return (
        f"θ is where the test characteristic curve meets the raw score; scores at or below chance and perfect scores "
        f"{extremes}; and scale scores are rounded {rounding}"
    )
