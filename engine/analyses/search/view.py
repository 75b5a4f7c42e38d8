"""The text, tables and figures of a search."""

import math

import numpy as np

from engine.analyses.design.view import DesignStudyView, design_text
from engine.analyses.search.settings import Search, SearchDetails
from engine.blocks.content import Block, Column, Figure, Panel, Series, Table, Value
from engine.blocks.phrases import form_text, joined, sentences
from engine.errors import capitalised, counted

_TABLE_ROWS = 12


class SearchView(DesignStudyView[Search, SearchDetails]):
    """A search's result, which shows how short the test can be and what other lengths would give."""

    @property
    def _answer(self) -> dict[str, float]:
        return dict(self.tables["answer"].iloc[0])

    @property
    def _reached(self) -> bool:
        return bool(self._answer["items"])

    @property
    def simulated(self) -> bool:
        return self.settings.simulation is not None

    def finding(self) -> str:
        return sentences(self._verdict(), self._uncertainty(), self._limits())

    def blocks(self) -> list[Block]:
        search, lengths = self.settings, list(self.details.lengths)
        if search.simulation is None:
            design = [("Form", f"{counted(self.details.design.items, 'item')} of {form_text(search.form)}")]
        else:
            design = [("Design", f"{search.simulation}: {design_text(self.details.design)}")]
            if search.free_length:
                design.append(("Blueprint's total length", "Set aside"))
        if search.vary != "se":
            lengths = [each for each in lengths if each <= self.tables["curve"]["length_mean"].max()]
        varied = "SE threshold, with tests of" if search.vary == "se" else "Length:"
        rows = [("Goal", capitalised(self._goal())), *design, ("Varied", f"{varied} {_runs(lengths)} items")]
        settings = self.settings_table("Search settings", rows)
        figures = [self._figure()] if len(self.tables["curve"]) > 1 else []
        return [*figures, self._table(), settings]

    def method(self) -> str:
        if self.settings.simulation is None:
            return (
                "A form was lengthened or shortened as if with items like its own. Scores were taken to be MLEs, or to "
                "come from the raw score where the cuts, the scale or the students' scores do, with the errors that "
                "such scores really have. Reliability is the correlation between two administrations, on the "
                "reporting scale. The standard error is one over the square root of the test information."
            )
        ceiling = (
            "A ceiling on the SE applies to the root mean squared error, so that bias counts, at nine even points."
        )
        text = (
            "A search tried lengths or SE thresholds on the same simulees, under the design's blueprint and exposure "
            "control. Its answer is read from the nearest curve that never worsens as tests lengthen (isotonic "
            "regression)."
        )
        return text if self.settings.goal.se is None else f"{text} {ceiling}"

    def _value(self, value: float) -> str:
        return self._column().text(value, self.style)

    def _column(self) -> Column:
        goal = self.settings.goal
        if goal.se is not None:
            return Column("Largest SE", decimals=max(2 - math.floor(math.log10(goal.se)), 1))
        return Column("Reliability") if goal.accuracy is None else Column("Accuracy", "proportion")

    def _goal(self) -> str:
        goal = self.settings.goal
        if goal.se is not None:
            low, high = (f"{end:.4g}".replace("-", "−") for end in self.details.range or ())
            unit = "θ from" if goal.metric == "theta" else "scale scores of"
            return f"an SE of {goal.se:g} or less for {unit} {low} to {high}"
        if goal.accuracy is None:
            return f"a reliability of {goal.target:g}"
        target = f"{goal.target * 100:g}%" if self.style.percent else f"{goal.target:g}"
        return f"an accuracy of {target}" + (f" at the cut for {self.levels[goal.cut]}" if goal.cut else "")

    def _verdict(self) -> str:
        search, answer = self.settings, self._answer
        value, items = self._value(answer["value"]), counted(round(answer["length_mean"]), "item")
        most = counted(self.details.lengths[-1], "item")
        if search.simulation is None:
            form, own = form_text(search.form), self.details.design.items
            if not self._reached:
                return f"Even lengthened to {most}, {form} does not reach {self._goal()}. Its best is {value}."
            return f"To reach {self._goal()}, {form} needs {items} like its present {own}. It then gives {value}."
        design = f"“{search.simulation}” with {self.design.estimators[0]} scoring"
        if search.vary == "se":
            items = f"a mean of {answer['length_mean']:.1f} items"
        if not self._reached:
            return f"With up to {most}, {design} cannot reach {self._goal()}. Its best is {value}, with {items}."
        if search.vary == "se":
            found = f"loosest SE threshold that reaches {self._goal()} is {answer['se_threshold']:g}"
            return f"For {design}, the {found}. It gives {value} with {items}."
        return f"For {design}, the shortest test that reaches {self._goal()} has {items}. It gives {value}."

    def _uncertainty(self) -> str:
        possibly, surely = self._answer["possibly"], self._answer["surely"]
        if self.settings.simulation is None or math.isnan(possibly) or possibly == surely:
            return ""
        if math.isnan(surely):
            return "That is within Monte Carlo error of the goal, so it is too close to call: use more simulees."
        unit = "" if self.settings.vary == "se" else " items"
        return f"Monte Carlo error leaves {min(possibly, surely):g} to {max(possibly, surely):g}{unit} possible."

    def _limits(self) -> str:
        lengths, rules = list(self.details.lengths), self.details.length_rules
        if not rules and lengths == [*range(lengths[0] if self.settings.vary == "se" else 1, lengths[-1] + 1)]:
            return ""
        advice = ""
        if rules:
            advice = " To try others, set aside its rule on the total length."
        elif self._reached and 1 < lengths[0] == self._answer["length_mean"]:
            advice = " A shorter test may also reach the goal: lower the blueprint's minimums to find out."
        return f"Of the lengths searched, the blueprint allows only {_runs(lengths)} items.{advice}"

    def _figure(self) -> Figure:
        search, curve, answer = self.settings, self.tables["curve"], self._answer
        column = self._column()
        factor = 100 if column.kind == "proportion" and self.style.percent else 1
        label = f"{column.name} (%)" if factor > 1 else column.name
        value, error = (curve[name].to_numpy() * factor for name in ("value", "value_mcse"))
        target = search.goal.target * factor
        # The first few items' errors would flatten the rest of a ceiling's curve.
        y_range = (
            (0.0, 2.5 * max(target, value.min()))
            if search.goal.se and value.max() > 3 * max(target, value.min())
            else None
        )

        def panel(name: str, x_label: str) -> Panel:
            order = curve[name].to_numpy().argsort()
            x, marked = curve[name].to_numpy()[order], np.array([answer[name]])
            own = self.details.design.items
            series = [
                Series(column.name, x, value[order], error=error[order] if search.simulation else None),
                Series("Goal", x[[0, -1]], np.full(2, target), 6),
                Series(
                    "Answer" if self._reached else "Best", marked, np.array([answer["value"] * factor]), 1, "points"
                ),
            ]
            return Panel(
                "", x_label, label, series, [] if search.simulation else [(own, "Present length")], None, y_range
            )

        by_se = search.vary == "se"
        panels = [panel("se_threshold", "SE threshold (θ)")] if by_se else []
        panels.append(panel("length_mean", "Mean number of items" if by_se else "Number of items"))
        note = "The band is one Monte Carlo standard error either side." if search.simulation else ""
        return Figure(f"{column.name} against test length", [panels], self._verdict(), note)

    def _table(self) -> Table:
        """Make the table of the answer, its neighbours, and an even sample of the other candidates."""
        curve, by_se = self.tables["curve"], self.settings.vary == "se"
        key = "se_threshold" if by_se else "length_mean"
        place = int(np.flatnonzero(curve[key] == self._answer[key])[0])
        step = next(step for step in (1, 2, 5, 10, 20, 50) if len(curve) <= step * _TABLE_ROWS)
        shown = sorted({*range(step - 1, len(curve), step), *range(max(place - 1, 0), min(place + 2, len(curve)))})
        columns = {"se_threshold": Column("SE threshold", "exact")} if by_se else {}
        columns["length_mean"] = Column("Mean items", decimals=1) if by_se else Column("Items", "count")
        columns["value"] = self._column()
        if self.settings.simulation:
            columns["value_mcse"] = Column("Monte Carlo error", self._column().kind, self._column().decimals)
        rows: list[list[Value]] = curve.iloc[shown][list(columns)].to_numpy().tolist()
        emphasis = frozenset((shown.index(place), k) for k in range(len(columns)))
        note = f"The {'answer' if self._reached else 'best'} is in bold."
        if len(shown) < len(curve):
            note += " The figure's numbers hold every row."
        return Table("What each length gives", list(columns.values()), rows, note, emphasis)


def _runs(numbers: list[int]) -> str:
    """Write ascending numbers as ranges, such as '4 to 9, 12 and 15 to 20'."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return joined([f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs])
