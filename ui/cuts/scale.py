"""The section of the Cut Scores tab that holds the reporting scale."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from engine.errors import InputError, counted
from engine.importing.delivery.finding import conversion_of
from engine.irt.scales import FormTable, LinearScale, TableScale
from engine.model.test import Test
from engine.progress import Progress
from ui.document import Document
from ui.table_files import ask_table
from ui.widgets.basics import button, label, row
from ui.widgets.entry_grid import EntryGrid
from ui.widgets.fields import Check, Choice, NumberField, form_options, number_text, typed_pairs
from ui.widgets.section import FormSection
from ui.worker import Latest, wait_for

Rows = Sequence[tuple[float, float]]

_KINDS = [("none", "None: report θ itself"), ("linear", "Linear in θ"), ("table", "Conversion table")]


class ScaleSection(FormSection):
    """Edits the reporting scale, which is θ itself, linear in θ, or given by conversion tables of raw scores."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Reporting scale")
        tip = "How θ becomes the score that students are given. Reported scores are rounded to whole numbers."
        self.kind = self.add_to_heading(self.watch(Choice("Kind of reporting scale", tip, _KINDS)))
        self.slope = self.watch(NumberField("The slope", "Reported points for one unit of θ"))
        self.intercept = self.watch(NumberField("The intercept", "The reported score at θ = 0"))
        self._linear = self.add_row("Score =", row(self.slope, "× θ +", self.intercept))
        self.table_form = self.add_field(
            "Form", Choice("Form of the conversion table", "The items that the raw scores count")
        )
        self.show_table = Check("Show the table", "Show the conversion table, to read it, type in it or paste into it")
        self.show_table.toggled.connect(lambda _: self.arrange())
        self.import_button = button("Import…", self.import_table, "A conversion table, with columns raw and scale")
        self._table_commands = self.add_row("", row(self.show_table, self.import_button))
        self.table = self.add_field(
            "", EntryGrid("Conversion table", ["Raw score", "Scale score"], "Type, paste or import it")
        )
        self.other_form = self.add_row(
            "Other form", Choice("Other form", "Another form can have its own table, and so its own raw cuts")
        )
        self.other_form.entered.connect(lambda: self._show_other(self.document.test))
        tip = "Left empty, the form is related to the scale through θ and the table above"
        self.other_table = self.add_field("", EntryGrid("The other form's table", ["Raw score", "Scale score"], tip))
        self.import_other = self.add_row(
            "", button("Import the Other Form's Table…", lambda: self.import_table(other=True), "Columns raw and scale")
        )
        self.lowest = self.watch(NumberField("The lowest score", "The lowest obtainable scale score", "no limit"))
        self.highest = self.watch(NumberField("The highest score", "The highest obtainable scale score", "no limit"))
        self._limits = self.add_row("From", row(self.lowest, "to", self.highest))
        self.notice = self.add_row("", label(look="notice"))
        self.show_rows(False, self.notice)
        self._checking = Latest(self)
        self._checked: object = None

    def part(self, test: Test) -> Any:
        return test.scale, list(test.forms)

    def refresh(self) -> None:
        super().refresh()
        test = self.document.test
        if (wanted := (test.bank, test.forms, test.scale)) != self._checked:
            self._checked = wanted
            self._checking.forget()
            self._show_notice([])
            if isinstance(test.scale, TableScale):
                self._checking.submit(partial(_contradictions, test), self._show_notice, lambda _: None)

    def _show_notice(self, notices: list[str]) -> None:
        self.notice.setText(" ".join(notices))
        self.show_rows(bool(notices), self.notice)

    def display(self, test: Test) -> None:
        scale = test.scale
        linear, by_table = (scale if isinstance(scale, kind) else None for kind in (LinearScale, TableScale))
        self.kind.put("linear" if linear else "table" if by_table else "none")
        self.slope.put(getattr(linear, "slope", None))
        self.intercept.put(getattr(linear, "intercept", None))
        self.table_form.offer(form_options(test.forms))
        self.table_form.put(getattr(by_table, "form", next(iter(test.forms), None)))
        self.table.put(_texts(getattr(by_table, "table", ())))
        self._show_other(test)
        self.lowest.put(scale and scale.lowest)
        self.highest.put(scale and scale.highest)

    def _show_other(self, test: Test) -> None:
        tables = test.scale.tables if isinstance(test.scale, TableScale) else {}
        names, chosen = [name for name in test.forms if name != self.table_form.value()], self.other_form.value()
        self.other_form.offer((name, name) for name in names)
        if chosen in names:
            self.other_form.put(chosen)
        self.other_table.put(_texts(tables.get(self.other_form.value(), ()) if names else ()))

    def commit(self) -> None:
        before = getattr(self.document.test.scale, "form", "")
        super().commit()
        if getattr(self.document.test.scale, "form", "") != before:  # that changes which forms are the others
            self._show_other(self.document.test)
            self.arrange()

    def arrange(self) -> None:
        kind = self.kind.value()
        self.show_rows(kind == "linear", self._linear)
        self.show_rows(kind == "table" and self.table_form.count() > 1, self.table_form)
        self.show_rows(kind == "table", self._table_commands)
        # A table is long and seldom changed, so it is folded away. An empty one is open, to be pasted into.
        rows = len(self.table.value())
        if kind == "table" and not rows:
            self.show_table.put(True)
        self.show_table.setText(f"Show the table ({counted(rows, 'row')})" if rows else "Show the table")
        is_open = kind == "table" and self.show_table.value()
        self.show_rows(is_open, self.table)
        self.show_rows(is_open and self.other_form.count() > 0, self.other_form, self.other_table, self.import_other)
        self.show_rows(kind != "none", self._limits)

    def applied(self, test: Test) -> Test:
        if self.kind.value() == "none":
            return test.edited(scale=None)
        if self.kind.value() == "linear":
            slope, intercept = self.slope.value(), self.intercept.value()
            if slope is None or intercept is None:
                raise InputError("Enter the slope and the intercept.")
            return test.edited(scale=LinearScale.checked(slope=slope, intercept=intercept, **self._ends()))
        return self._with_tables(test, _typed(self.table), _typed(self.other_table))

    def import_table(self, *, other: bool = False) -> None:
        """Ask for a file, and read the main conversion table from it, or that of the `other` form that is chosen."""
        name, form = self.document.test.name, (self.other_form if other else self.table_form).value()
        if file := ask_table(self, "Import Conversion Table", holds="conversion", test=name):

            def edit(test: Test) -> Test:
                rows = wait_for(self, f"Reading {file.name}", lambda _: conversion_of(file, name, form))
                if other:
                    return self._with_tables(test, _typed(self.table), rows)
                return self._with_tables(test, rows, _typed(self.other_table))

            self.attempt("import conversion table", edit)

    def _with_tables(self, test: Test, table: Rows, other_table: Rows) -> Test:
        if not table:
            raise InputError("Import the conversion table, or paste it in.")
        others = {each.form: each.table for each in getattr(test.scale, "other_forms", ())}
        others[self.other_form.value()] = other_table
        kept = tuple(FormTable.checked(form=form, table=rows) for form, rows in others.items() if rows)
        scale = TableScale.checked(form=self.table_form.value(), table=table, other_forms=kept, **self._ends())
        return test.edited(scale=scale)

    def _ends(self) -> dict[str, float | None]:
        return {"lowest": self.lowest.value(), "highest": self.highest.value()}


def _contradictions(test: Test, progress: Progress) -> list[str]:
    from engine.analyses.table_check.contradiction import contradictions

    return contradictions(test, progress)


def _texts(rows: Rows) -> list[list[str]]:
    return [list(map(number_text, pair)) for pair in rows]


def _typed(grid: EntryGrid) -> Rows:
    return sorted(typed_pairs(grid.value(), "raw score", "scale score"))
