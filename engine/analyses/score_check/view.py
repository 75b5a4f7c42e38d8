"""The check of students' scores as a verdict and tables."""

import math
from functools import cached_property

from engine.analyses.checks.csems import SE_RULES
from engine.analyses.checks.view import ROUNDED_COUNTS, CheckView, Verdict, count_text
from engine.analyses.score_check.settings import ScoreCheck, ScoreCheckDetails
from engine.blocks.content import Block, Column, Paragraph, Table, Value
from engine.blocks.phrases import cut_names, joined
from engine.csvtext import csv_text
from engine.irt.vendor_scores import FIGURE_NAMES

MOST_LISTED = 1000  # students on screen; a file can have them all

_EXPLAINED = {"scores": "scores", "raw": "raw scores", "scale": "scale scores", "se": "SEs", "level": "levels"}
_UNMATCHED = {"no_score": "No score", "no_responses": "No responses"}
_NOT_COMPARED = {
    "score": "A score is not compared where θ has no finite estimate.",
    "se": "An SE is not compared where the score differs or is at a limit.",
}


class ScoreCheckView(CheckView[ScoreCheck, ScoreCheckDetails]):
    """The view of one check of students' scores. In a published result, a count of NaN stands for a few students."""

    @cached_property
    def _totals(self) -> dict[str, float]:
        return dict(self.tables["totals"].itertuples(index=False))

    def verdict(self) -> Verdict:
        figures, causes = self.tables["figures"], self.details.causes
        wrong = [FIGURE_NAMES[name] for name in figures["figure"][figures["differing"] != 0]]
        if not wrong:
            names = [FIGURE_NAMES[name] for name in figures["figure"]]
            follow = f"{joined(names)} {'follow' if len(names) > 1 else 'follows'} from the responses, {self._scored()}"
            if unmatched := self._unmatched():
                return Verdict(False, f"Every compared student's {follow}, but {unmatched}.")
            return Verdict(True, f"Every student's {follow}.")
        which = f"{', '.join(wrong[:-1])} or {wrong[-1]}" if len(wrong) > 1 else wrong[0]
        found = f"For {self._students(self._totals['differing'])}, the {which} does not follow from the responses"
        if causes:
            return Verdict(False, f"{found}; it seems that {', and that '.join(cause.text for cause in causes)}.")
        unrelated = ", and the scores seem to be other students’" if self.details.unrelated else ""
        return Verdict(False, f"{found}{unrelated}.")

    def blocks(self) -> list[Block]:
        cuts = self.tables["cuts"]
        moved = (cuts[["too_high", "too_low"]] != 0).any(axis=None)
        return [
            Paragraph(" ".join([*self._cause_texts(), self._touched_text()])),
            self._figures_table(),
            *([self._cuts_table()] if moved else []),
            Paragraph(self._rule_text()),
        ]

    def with_verdict(self) -> list[Block]:
        listed = any(self._totals[stat] != 0 for stat in ("differing", "without_score", "without_responses"))
        return [*super().with_verdict(), *([self._students_table(MOST_LISTED)] if listed else [])]

    def lines_csv(self) -> str:
        """Write the screen's table of students as CSV, however many they are."""
        table = self._students_table(len(self.tables["students"]))
        headings = [
            f"{column.group} ({column.name.lower()})" if column.group else column.name for column in table.columns
        ]
        return csv_text([headings, *table.rows])

    def methods(self) -> list[str]:
        method = (
            "Each student's responses were scored again from the item parameters and the reporting scale, and compared "
            "with the vendor's scores within the rounding of its file. An SE agrees within its rounding and 2%, and is "
            "compared only where the score agrees and is not at a limit of the scale. Where scores differed, they were "
            "also computed with each usual mistake: an item left out or miskeyed, no weights, another scaling constant "
            "D, the opposite step sign, another estimator, another scale, rows out of step, and other cuts. A mistake "
            "is named if it accounts for two thirds of the students who differed."
        )
        return [method, ROUNDED_COUNTS] if self.details.rounded else [method]

    def _count(self, count: float) -> str:
        rounded = self.details.rounded and count != 0
        return count_text(0 if math.isnan(count) else count, self.test.smallest_group, rounded=rounded)

    def _students(self, count: float) -> str:
        return f"{self._count(count)} {'student' if count == 1 else 'students'}"

    def _unmatched(self) -> str:
        """Say how many students are in only one file, as a clause."""
        lacks = {"without_score": "responses and no score", "without_responses": "a score and no responses"}
        counts = {text: self._totals[stat] for stat, text in lacks.items() if self._totals[stat] != 0}
        return " and ".join(f"{self._students(n)} {'has' if n == 1 else 'have'} {text}" for text, n in counts.items())

    def _touched_text(self) -> str:
        totals = self._totals
        parts = [f"Students compared: {self._count(totals['compared'])}."]
        if "too_high" in totals and totals["differing"] != 0:
            high, low = totals["too_high"], totals["too_low"]
            placed = f"Placed in too high a level: {self._count(high)}. In too low a level: {self._count(low)}."
            parts.append("No student's level changes." if high == low == 0 else placed)
        if unmatched := self._unmatched():
            parts.append(f"Besides those, {unmatched}.")
        return " ".join(parts)

    def _cause_texts(self) -> list[str]:
        """Say how much the verdict's causes explain, or that there is none."""
        causes = self.details.causes
        if self.details.unrelated:
            advice = "Check that both files are this test's, and that no column was sorted on its own."
            return [f"The vendor's scores hardly correlate with the responses. {advice}"]
        if not causes and self._totals["differing"] != 0:
            return ["None of the usual mistakes explains the differences."]
        explained = [f"{'all' if cause.all else 'most'} of the {_EXPLAINED[cause.of]}" for cause in causes]
        return [f"That explains {joined(explained)} that differ."] if causes else []

    def _scored(self) -> str:
        rule = self.details.rule
        if not rule.by_pattern:
            return f"scored by the {'conversion table' if rule.scoring == 'table' else 'test characteristic curve'}"
        omitted = f" with omitted responses as {'wrong' if rule.omitted == 'wrong' else 'not given'}"
        return f"scored by {rule.scoring}{omitted if self.details.any_omitted else ''}"

    def _rule_text(self) -> str:
        details, rule = self.details, self.details.rule
        parts = [
            f"The responses were {self._scored()}{', which is the rule that fits best' if details.chosen else ''}."
        ]
        if rule.scoring in ("EAP", "MAP"):
            parts.append(f"The prior is normal, with mean {rule.prior[0]:g} and SD {rule.prior[1]:g}.")
        if details.bounded:
            parts.append(f"θ is held from {rule.bounds[0]:.4g} to {rule.bounds[1]:.4g}.".replace("-", "−"))
        if rule.extremes != "limits":
            parts.append(f"Perfect scores, and those at or below chance, are moved in by {rule.extremes} points.")
        if rule.rounding != "nearest":
            parts.append(f"Scale scores are rounded {rule.rounding}.")
        if details.se_rule:
            parts.append(f"The SE of θ is {SE_RULES[details.se_rule]}.")
        if rule.scoring != "table" or "theta" in self.tables["figures"]["figure"].tolist():
            parts.append(f"Beyond its rounding, θ may be off by {details.tolerance:g}.")
        return " ".join(parts)

    def _figures_table(self) -> Table:
        figures = self.tables["figures"]
        columns = [Column("Figure", "text"), Column("Compared", "exact"), Column("Differ", "exact")]
        columns += [Column(name, "exact", group="The vendor's is") for name in ("Higher", "Lower")]
        rows: list[list[Value]] = [
            [_title(name), *map(self._count, counts)] for name, *counts, _ in figures.itertuples(index=False)
        ]
        if not self.details.rounded and figures["largest"].notna().any():
            columns.append(Column("Largest difference", "exact"))
            for row, largest in zip(rows, figures["largest"], strict=True):
                row.append(None if math.isnan(largest) else float(f"{largest:.3g}"))
        fewer = figures["figure"][figures["compared"] != self._totals["compared"]]
        note = " ".join(dict.fromkeys(_NOT_COMPARED["se" if name.endswith("se") else "score"] for name in fewer))
        marked = frozenset((k, 2) for k, count in enumerate(figures["differing"]) if count != 0)
        return Table("Students whose figures differ", columns, rows, note, marked)

    @cached_property
    def _levels(self) -> tuple[str, ...]:
        return self.test.cuts.level_names_for(len(self.tables["cuts"]))

    def _cuts_table(self) -> Table:
        columns = [Column("Cut", "text"), Column("Score", "exact")]
        columns += [Column(name, "exact", group="Students placed") for name in ("Too high", "Too low")]
        cuts = zip(cut_names(self._levels), self.tables["cuts"].itertuples(index=False), strict=True)
        rows = [(name, cut, self._count(high), self._count(low)) for name, (cut, high, low) in cuts]
        return Table("Students on the wrong side of each cut", columns, rows)

    def _students_table(self, most: int) -> Table:
        title, students = "Where to find the students", self.tables["students"]
        if self.details.rounded:
            return Table(
                title, [Column("Line", "count")], [], "Single students are not listed, to protect their privacy."
            )
        unmatched = students["differs"].isin(_UNMATCHED)
        shown = students[unmatched.groupby(unmatched).cumcount() < most]
        differs = [each.split() for each in shown["differs"]]
        names = [name for name in FIGURE_NAMES if any(name in each for each in differs)]
        lacking = bool(unmatched.any())
        columns = [Column("Line", "text"), *([Column("Not compared", "text")] if lacking else [])]
        columns += [Column(side, "exact", group=_title(name)) for name in names for side in ("Vendor", "Computed")]
        rows, marked = [], set()
        for k, (student, differing) in enumerate(zip(shown.to_dict("records"), differs, strict=True)):
            line = student["line"]
            row: list[Value] = [
                f"{student['response_line']:.0f} of the responses" if math.isnan(line) else f"{line:.0f}"
            ]
            row += [_UNMATCHED.get(student["differs"])] if lacking else []
            for name in names:
                marked |= {(k, len(row))} if name in differing else set()
                row += [self._cell(name, student[f"{side}_{name}"], side) for side in ("vendor", "computed")]
            rows.append(row)
        notes = ["Lines are those of the vendor's file. This table is never copied or reported."]
        if self.details.from_line:
            notes.append(f"The rows are out of step from about line {self.details.from_line:,}.")
        if len(shown) < len(students):
            notes.append(
                f"These are {len(shown):,} of {len(students):,}. For all, press Save the Students, under Checks."
            )
        return Table(title, columns, rows, " ".join(notes), frozenset(marked))

    def _cell(self, name: str, value: float, side: str) -> Value:
        if math.isnan(value):
            return None
        if name == "level":
            return self._levels[int(value) - 1]
        return value if side == "vendor" else round(value, 4 if name == "theta" else 3)


def _title(figure: str) -> str:
    name = FIGURE_NAMES[figure]
    return name.capitalize() if name.isascii() and name.islower() else name
