"""The finding, tables and figures of assembled forms."""

import math
from collections.abc import Hashable
from string import ascii_uppercase
from typing import Any

import pandas as pd

from engine.analyses.assembly.settings import AssemblyDetails
from engine.analyses.design.population import abilities_text
from engine.analyses.kind import Result
from engine.blocks.content import LINE_STYLES, Block, Column, Figure, NumberStyle, Panel, Series, Table, Value
from engine.blocks.phrases import form_text, joined, sentences
from engine.errors import cause_of, counted
from engine.model.test import Test

Forms = tuple[tuple[str, ...], ...]

_CURVES = {"information": "Information", "score": "Expected raw score"}
_FORMS_ACROSS = 5  # in one table of blueprint counts


def form_letter(number: int) -> str:
    """Give the letter of an assembled form, counting from 1."""
    return ascii_uppercase[number - 1]


def forms_in(result: Result[AssemblyDetails]) -> Forms:
    """Give the ids of each assembled form's items, in order."""
    return tuple(tuple(rows["id"]) for _, rows in result.tables["items"].groupby("form"))


def form_names(test: Test, result: Result[AssemblyDetails]) -> list[str]:
    """Name each assembled form by its letter or, once it is among the test's forms, as the test does."""
    names = [f"New form {form_letter(number + 1)}" for number in range(result.details.settings.forms)]
    if result.details.ending == "running":
        return names
    kept = {ids: name for name, ids in test.forms.items() if name != result.details.settings.like}
    return [kept.pop(ids, name) for ids, name in zip(forms_in(result), names, strict=True)]


def measure_columns(result: Result[AssemblyDetails], style: NumberStyle) -> dict[str, Column]:
    """Give the column of each of a form's measures.

    Information is tiny in a metric with a large SD, such as 500 and 35, and a miss then needs more decimal places.
    """
    highest = result.tables["curves"]["information"].max()
    places = style.decimals - math.floor(math.log10(highest)) if 0 < highest < 1 else None
    return {
        "information_miss": Column("Information", decimals=places, group="Largest miss"),
        "score_miss": Column("Raw score", group="Largest miss"),
        "accuracy": Column("Accuracy", "proportion"),
        "consistency": Column("Consistency", "proportion"),
    }


class AssemblyView:
    """The blocks that show one result, which may be that of a search that is still running."""

    def __init__(self, test: Test, result: Result[AssemblyDetails], style: NumberStyle) -> None:
        self._tables, self._details, self._style = result.tables, result.details, style
        self._settings, self._running = result.details.settings, result.details.ending == "running"
        self._test, self._measures = test, measure_columns(result, style)
        self._names = dict(enumerate(form_names(test, result), 1))
        self._labels = {0: f"Target: {self._settings.like}" if self._settings.like else "Target", **self._names}
        forms = self._tables["forms"]
        self._new, self._like = forms[forms["form"] > 0], forms[forms["form"] == 0]

    def finding(self) -> str:
        """Say in a few sentences whether the forms keep the rules, how near the target they are, and how accurate."""
        settings, several = self._settings, self._settings.forms > 1
        forms = f"{counted(settings.forms, 'form')} of {counted(settings.items, 'item')}"
        parts = [f"Searching for {forms}." if self._running else f"{forms} {self._rules_kept()}."]
        misses = [
            f"{self._measures[name].text(self._new[name].max(), self._style)} in {words}"
            for name, words in (("information_miss", "information"), ("score_miss", "expected raw score"))
            if self._new[name].notna().any()
        ]
        if misses:
            target = form_text(settings.like) if settings.like else "the target"
            parts.append(f"{'They differ' if several else 'It differs'} from {target} by at most {joined(misses)}.")
        if self._details.population:
            low, high = (self._share(self._new["accuracy"].agg(end)) for end in ("min", "max"))
            beside = "".join(f", against {self._share(value)} for that form" for value in self._like["accuracy"])
            parts.append(f"Classification accuracy is {low if low == high else f'{low} to {high}'}{beside}.")
        return " ".join(parts)

    def blocks(self) -> list[Block]:
        """Give the figure and the tables. While the search runs, there are only those that show its progress."""
        if self._running:
            return [self._figure(), self.summary()]
        return [self._figure(), self.summary(), *self._cuts(), *self._blueprint(), *self._shared(), *self._items()]

    def summary(self) -> Table:
        """Make the table of each form's size, misses and accuracy."""
        forms = self._tables["forms"]
        shown = {name: column for name, column in self._measures.items() if self._new[name].notna().any()}
        columns = [Column("Form", "text"), Column("Items", "count"), Column("Points", "count"), *shown.values()]
        rows: list[list[Value]] = []
        for row in forms.to_dict("records"):
            figures = [None if row["form"] == 0 and name.endswith("miss") else row[name] for name in shown]
            rows.append([self._labels[row["form"]], row["items"], row["points"], *figures])
        notes = [
            "A miss is the difference from the target, at the target's points." if self._aimed else "",
            self._accuracy_note(),
            self._search_note(),
        ]
        return Table("Assembled forms", columns, rows, sentences(*notes))

    def method(self) -> str:
        """Describe how the forms were made and measured."""
        aim = (
            "to make the worst form's largest absolute difference from the target as small as possible, which is the "
            "minimax model of van der Linden (2005)"
            if self._aimed
            else "to make the least accurate form as accurate as possible"
        )
        parts = [
            "Forms that meet every rule were found by integer programming, and were then improved by a search over "
            f"swaps of items and pairs of swaps, {aim}. The search does not prove that no better forms exist.",
            "Each form was recounted against the blueprint.",
        ]
        if self._details.ending == "chosen":
            parts[0] = "The items of the assembled forms were finally chosen by hand."
        if self._details.population:
            errors = (
                "from the exact distribution of the raw score (Lee, 2010). A form's raw cut is the lowest score at or "
                "above its characteristic curve at the cut"
                if self._details.scoring == "summed"
                else f"from the sampling distribution of the {self._details.scoring} of each response pattern"
            )
            parts.append(f"The accuracy of an assembled form is computed {errors}.")
        return sentences(*parts)

    @property
    def _aimed(self) -> bool:
        return self._settings.goal != "accuracy"

    def _share(self, value: float) -> str:
        return self._measures["accuracy"].text(value, self._style)

    def _rules_kept(self) -> str:
        """Say what the recount found. Forms that were chosen by hand can break rules once the bank has changed."""
        settings, shared, several = self._settings, self._tables["shared"], self._settings.forms > 1
        limits = {"items": settings.overlap, "passages": settings.passage_overlap}
        over = any(most is not None and (shared[name] > most).any() for name, most in limits.items())
        if over or not self._tables["blueprint"]["met"].all():
            return f"{'do' if several else 'does'} not meet {'the limit on overlap' if over else 'the blueprint'}"
        kept = f"{'meet' if several else 'meets'} the blueprint" if settings.blueprint else ""
        kept = kept or f"{'were' if several else 'was'} assembled"
        if not several:
            return kept
        most = int(shared["items"].max())
        overlap = f"any two share at most {counted(most, 'item')}" if most else "share no items"
        besides = " besides those in every form" if self._tables["items"]["locked"].any() else ""
        return f"{kept}, and {overlap}{besides}"

    def _accuracy_note(self) -> str:
        if not (population := self._details.population):
            return f"Accuracy is not shown. {cause_of(self._details.no_accuracy)}"
        scoring = "raw score" if self._details.scoring == "summed" else f"pattern score ({self._details.scoring})"
        return f"Accuracy is by {scoring}. Population (θ): {abilities_text(self._test, population)}."

    def _search_note(self) -> str:
        rounds = counted(self._details.rounds, "round")
        search = f"{rounds} from seed {self._settings.seed}"
        return {
            "running": f"These are the best forms after {rounds}.",
            "rounds": f"The search took {search}.",
            "exact": f"The search met the target exactly after {search}.",
            "seconds": f"The search reached its time limit after {search}.",
            "stopped": f"The search was stopped after {search}.",
            "chosen": "Items were chosen by hand.",
        }[self._details.ending]

    def _figure(self) -> Figure:
        curves, cuts = self._tables["curves"], self._tables["cuts"].drop_duplicates("cut")
        by_form = {int(number): curves[curves["form"] == number] for number in curves["form"].unique()}
        low, high = curves["theta"].min(), curves["theta"].max()
        marks = [(row["theta"], f"{row['cut']:g}") for row in cuts.to_dict("records") if low <= row["theta"] <= high]

        def series(number: int, theta: pd.Series, values: pd.Series, *, points: bool = False) -> Series:
            style = (number - 1) % (len(LINE_STYLES) - 1) if number else len(LINE_STYLES) - 1
            x, y = theta.to_numpy(float), values.to_numpy(float)
            return Series(self._labels[number], x, y, style, "points" if points else "line")

        levels, differences, typed = [], [], self._settings.goal == "curve"
        for name, label in _CURVES.items():
            drawn = [
                series(number, rows["theta"], rows[name], points=typed and number == 0)
                for number, rows in by_form.items()
                if rows[name].notna().all()
            ]
            levels.append(Panel("", "θ", label, drawn, marks))
            if self._new[f"{name}_miss"].notna().any():
                aimed = {n: rows[rows["aimed"] == 1].reset_index() for n, rows in by_form.items()}
                target = aimed.pop(0)[name]
                drawn = [series(n, at["theta"], at[name] - target, points=typed) for n, at in aimed.items()]
                differences.append(
                    Panel("", "θ", f"{label.removeprefix('Expected ').capitalize()} less target", drawn, baseline=0)
                )
        if len(differences) == 1:
            panels = [[levels[0 if self._new["information_miss"].notna().any() else 1], *differences]]
        else:
            panels = [levels, differences] if differences else [levels]
        description = "The curves of the assembled forms across θ" + (
            ", and their differences from the target." if differences else "."
        )
        return Figure(
            "Curves of the assembled forms", panels, description, "Vertical lines mark the cuts." if marks else ""
        )

    def _cuts(self) -> list[Table]:
        columns = [
            Column("Form", "text"),
            Column("Cut", "exact"),
            Column("θ"),
            Column("Raw cut", "count"),
            Column("SE of θ"),
            Column("Accuracy", "proportion"),
        ]
        rows = [
            (self._labels[row["form"]], row["cut"], row["theta"], row["raw"], row["se"], row["accuracy"])
            for row in self._tables["cuts"].sort_values(["cut", "form"]).to_dict("records")
        ]
        note = "A raw cut is the lowest raw score at or above the form's expected score at the cut."
        return [Table("Assembled forms at the cuts", columns, rows, note)] if rows else []

    def _blueprint(self) -> list[Table]:
        lines = {number: rows.to_dict("records") for number, rows in self._tables["blueprint"].groupby("form")}
        numbers, tables = list(self._names), []
        if len(lines[1]) == 1:  # only the line for the whole blueprint
            return []
        for start in range(0, len(numbers), _FORMS_ACROSS):
            across = numbers[start : start + _FORMS_ACROSS]
            columns = [Column(name, "text") for name in ("Rule", "Requirement", *(self._names[n] for n in across))]
            by_rule = list(zip(*(lines[number] for number in across), strict=True))
            rows = [
                [_text(each[0]["rule"]), each[0]["description"], *(_count(line, self._style) for line in each)]
                for each in by_rule
            ]
            broken = {(r, c) for r, each in enumerate(by_rule) for c, line in enumerate(each, 2) if not line["met"]}
            note = (
                "Recounted from each form's items. A figure is what the rule limits: items, passages, points, a sum or "
                "a mean. For a rule about each passage or each set, it is the range over those."
            )
            title = "Blueprint counts of the assembled forms" + (", continued" if start else "")
            tables.append(Table(title, columns, rows, note, frozenset(broken)))
        return tables

    def _shared(self) -> list[Table]:
        units = ["items", "passages"] if self._settings.blueprint and self._settings.blueprint.passages else ["items"]
        columns = [Column("Forms", "text"), *(Column(unit.capitalize(), "count") for unit in units)]
        rows = [
            (f"{self._names[row['form']]} and {self._names[row['other']]}", *(row[unit] for unit in units))
            for row in self._tables["shared"].to_dict("records")
            if row["items"] or row["passages"]
        ]
        note = "What is locked in or required in every form is not counted. Other pairs share nothing."
        return [Table("Overlap between the assembled forms", columns, rows, note)] if rows else []

    def _items(self) -> list[Table]:
        items, attributes = self._tables["items"], self._tables["attributes"].drop(columns="form")
        columns = [
            Column("Position", "text"),
            Column("Item", "text"),
            *(Column(name, "text") for name in self._details.attributes),
            Column("Points", "count"),
            Column("Difficulty"),
            *([Column("Locked", "text")] if items["locked"].any() else []),
        ]
        rows: dict[int, list[list[Value]]] = {number: [] for number in self._names}
        for row, values in zip(items.to_dict("records"), attributes.to_numpy(), strict=True):
            cells = [row["position"], row["id"], *map(_text, values), row["points"], row["difficulty"]]
            rows[row["form"]].append([*cells, "Yes" if row["locked"] else ""][: len(columns)])
        note = "The difficulty of an item with several steps is their mean."
        stepped = note if (items["points"] > 1).any() else ""
        return [Table(f"Items of {self._names[number]}", columns, own, stepped) for number, own in rows.items()]


def _text(value: object) -> str:
    """Give a cell of text, which is NaN if it was saved blank."""
    return value if isinstance(value, str) else ""


def _count(line: dict[Hashable, Any], style: NumberStyle) -> str:
    """Give what a form has of whatever a line of the blueprint limits, and say so if the line is not met."""
    if math.isnan(line["lowest"]):
        return "Met" if line["met"] else "Not met"
    low, high = (Column("", "exact").text(round(line[end], 2), style) for end in ("lowest", "highest"))
    return (low if low == high else f"{low}–{high}") + ("" if line["met"] else " (not met)")
