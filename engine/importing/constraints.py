"""Blueprints as TestDesign's constraints files (Choi, Lim and van der Linden, 2022)."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from engine.assembly.attributes import Attributes
from engine.assembly.settings import (
    ITEM_ID,
    MAX_RULES,
    MAX_WEIGHT,
    PASSAGE_PREFIX,
    Amount,
    AnyRule,
    Blueprint,
    ItemGroup,
    Order,
    PassageSize,
    Unit,
    Where,
)
from engine.csvtext import unguard
from engine.errors import InputError, listed, located
from engine.importing.attributes import blueprint_passages
from engine.importing.conditions import condition_text, parse_condition
from engine.importing.layout import key
from engine.importing.table import FileTable
from engine.irt.bank import Bank, Cell
from engine.numbers import MISSING

HEADINGS = ("CONSTRAINT_ID", "TYPE", "WHAT", "CONDITION", "LB", "UB", "ONOFF", "WEIGHT")
_TYPES = {
    **dict.fromkeys(("number", "count"), "count"),
    "sum": "sum",
    **dict.fromkeys(("average", "mean"), "mean"),
    **dict.fromkeys(("enemy", "mutuallyexclusive", "xor"), "enemies"),
    "include": "required",
    **dict.fromkeys(("exclude", "not", "notinclude"), "excluded"),
    **dict.fromkeys(("allornone", "iif"), "all or none"),
    "order": "order",
}
_TYPE_NAMES = {
    "count": "Number",
    "sum": "Sum",
    "mean": "Mean",
    "enemies": "Enemy",
    "required": "Include",
    "excluded": "Exclude",
    "all or none": "AllOrNone",
}
_PASSAGE_WORDS = ("stimulus", "passage", "set", "testlet")
_PER_PASSAGE = tuple(f"per{word}" for word in _PASSAGE_WORDS)
_SUMMED = re.compile(r"([^,\[]+)(?:,(.*)|\[(.*)\])?", re.DOTALL)  # WORDS, or WORDS, DOK > 1, or WORDS[DOK > 1]


def blueprint_in(table: FileTable, bank: Bank, passages: str | None) -> Blueprint:
    """Read a constraints file's table as a blueprint whose rules name this bank's attributes. Raises InputError.

    As in TestDesign, items that name the same passage are given together. `passages` is the attribute that names it,
    by default STID.
    """
    columns: dict[str, Sequence[Cell]] = {
        name: table.text(table.require(name)) for name in ("TYPE", "WHAT", "CONDITION")
    }
    if not len(table):
        raise InputError(f"{table.source}: There are no rules under the headings.")
    if len(table) > MAX_RULES:
        raise InputError(f"{table.source}: This table can have at most {MAX_RULES:,} rows.")
    columns |= {name: table.cells(table.require(name)) for name in ("LB", "UB")}
    for names in (("CONSTRAINT_ID", "CONSTRAINT"), ("ONOFF",)):
        if column := table.find(*names):
            columns[names[0]] = table.text(column)
    with suppress(InputError):  # `weight_notes` tells the user
        columns["WEIGHT"] = _weights(table)
    passages = blueprint_passages(bank.attribute_names, passages, needed=_counts_passages(table))
    attributes = Attributes(bank.items, bank.attribute_names, passages)
    layout, rules = ConstraintLayout(attributes), []
    for row in range(len(table)):
        cells = {heading: column[row] for heading, column in columns.items()}
        with located(table.place(row) + (f" ({label})" if (label := cells.get("CONSTRAINT_ID")) else "")):
            rules.append(layout.rule(cells))
    return Blueprint(rules=tuple(rules), passages=passages if attributes.passage_ids else None)


def _counts_passages(table: FileTable) -> bool:
    units, conditions = (map(key, table.text(table.require(name))) for name in ("WHAT", "CONDITION"))
    return any(unit in _PASSAGE_WORDS for unit in units) or any(each in _PER_PASSAGE for each in conditions)


def weight_notes(table: FileTable) -> list[str]:
    """Say why a table's WEIGHT column is not used, if it is not.

    That column is not TestDesign's own, so a file may have one for another purpose, and is read all the same.
    """
    try:
        _weights(table)
    except InputError as error:
        return [f"{error} The column WEIGHT was not used, so every rule has a weight of 1."]
    return []


def _weights(table: FileTable) -> Sequence[Cell]:
    """Read each row's weight, with None for a blank. Raises InputError if a cell is not a weight."""
    if (column := table.find("WEIGHT")) is None:
        return [None] * len(table)
    weights = table.cells(column)
    for row, weight in enumerate(weights):
        if isinstance(weight, str) or not 0 <= (weight or 0) <= MAX_WEIGHT:
            text = table.text(column)[row]
            raise InputError(f'{table.place(row)}: A weight is a number from 0 to {MAX_WEIGHT:,}, not "{text}".')
    return weights


def _limit(heading: str, cell: float | str | None) -> float | None:
    if isinstance(cell, str) and (heading, cell.casefold()) not in (("LB", "-inf"), ("UB", "inf")):
        raise InputError(f'{heading} must be a number, not "{cell}".')
    return None if isinstance(cell, str) else cell


def _unit(text: str) -> Unit:
    if key(text) not in ("item", *_PASSAGE_WORDS):
        raise InputError(f'WHAT must be Item or Stimulus, not "{text}".')
    return "item" if key(text) == "item" else "passage"


def _is_on(text: str) -> bool:
    if text not in MISSING and key(text) not in ("on", "off"):
        raise InputError(f'ONOFF must be ON, OFF or blank, not "{text}".')
    return key(text) != "off"


class ConstraintLayout:
    """How the cells of a row of a constraints file stand for a rule, for one bank."""

    def __init__(self, attributes: Attributes) -> None:
        self.attributes = attributes

    def rule(self, cells: dict[str, Cell]) -> AnyRule:
        """Make the rule of a row from its cells, by heading. Raises InputError."""
        text = {name: str(cells.get(name) or "") for name in ("CONSTRAINT_ID", "TYPE", "WHAT", "CONDITION", "ONOFF")}
        limits = {"minimum": _limit("LB", cells.get("LB")), "maximum": _limit("UB", cells.get("UB"))}
        condition = "" if text["CONDITION"] in MISSING else unguard(text["CONDITION"])
        rule = self._rule(text["TYPE"], _unit(text["WHAT"]), condition, limits)
        if isinstance(rule, Amount) and (weight := cells.get("WEIGHT")) is not None:
            rule = rule.edited(weight=weight)
        return rule.edited(label=unguard(text["CONSTRAINT_ID"]), on=_is_on(text["ONOFF"]))

    def cells(self, rule: AnyRule) -> dict[str, Cell]:
        """Give the cells of a rule's row, by heading. Raises InputError, with the reason, if no row can hold it."""
        unit: Unit = getattr(rule, "unit", "item")
        if isinstance(rule, Order):
            if rule.values:
                raise InputError("TestDesign orders values only in ascending order.")
            unit = "passage" if rule.attribute.startswith(PASSAGE_PREFIX) else "item"
            type_, condition = "Order", self._column(rule.attribute, unit)
        elif isinstance(rule, PassageSize):
            if rule.where or rule.minimum_from or rule.maximum_from:
                raise InputError("TestDesign has only one pair of limits for all passages.")
            type_, condition = "Number", "Per Stimulus"
        else:
            type_, condition = self._type_and_condition(rule)
        return {
            "CONSTRAINT_ID": rule.label,
            "TYPE": type_,
            "WHAT": "Item" if unit == "item" else "Stimulus",
            "CONDITION": condition,
            "LB": getattr(rule, "minimum", None),
            "UB": getattr(rule, "maximum", None),
            "ONOFF": "" if rule.on else "OFF",
            "WEIGHT": getattr(rule, "weight", None),
        }

    def _type_and_condition(self, rule: Amount | ItemGroup) -> tuple[str, str]:
        kind, column = rule.measure if isinstance(rule, Amount) else rule.kind, partial(self._column, unit=rule.unit)
        if kind == "points":
            raise InputError("TestDesign has no limits on score points.")
        if rule.each and (rule.where or kind != "count"):
            raise InputError("TestDesign repeats a rule for each value only if it is a count with no conditions.")
        if kind == "mean" and rule.where:
            raise InputError("TestDesign has no mean over only the matching items.")
        named = rule.each or getattr(rule, "attribute", None)
        return _TYPE_NAMES[kind], ", ".join(filter(None, (named and column(named), condition_text(rule.where, column))))

    def _column(self, attribute: str, unit: Unit) -> str:
        """Give the column's name for an attribute: TestDesign's own, if that is read back as the same attribute."""
        name = "ID" if attribute == ITEM_ID else attribute.removeprefix(PASSAGE_PREFIX)
        return name if self._find(name, unit) == attribute else attribute

    def _rule(self, type_: str, unit: Unit, condition: str, limits: dict[str, Any]) -> AnyRule:
        """Make the rule of one row from its TYPE, WHAT, CONDITION and limits. Raises InputError."""
        kind = _TYPES.get(key(type_))
        if kind is None:
            raise InputError(
                f'TYPE must be Number, Sum, Mean, Enemy, Include, Exclude, AllOrNone or Order, not "{type_}".'
            )
        per_passage = kind == "count" and key(condition) in _PER_PASSAGE
        if (unit == "passage" or per_passage) and not self.attributes.passage_ids:
            raise InputError("This rule is about passages, but no item names one. Add the item attributes, with STID.")
        if per_passage and unit == "item":
            return PassageSize.checked(**limits)
        if kind == "count":
            if not condition or key(condition) in ("pertest", "test"):
                return Amount.checked(unit=unit, **limits)
            if each := self._find(condition, unit):
                return Amount.checked(unit=unit, each=each, **limits)
            return Amount.checked(unit=unit, where=self._where(condition, unit), **limits)
        if not condition:
            raise InputError(f"A rule of the type {type_} needs a CONDITION.")
        if kind == "order":
            attribute = self._resolve(condition, unit)
            within = unit == "item" and self.attributes.mixed_passage(attribute) is not None
            return Order(attribute=attribute, within_passages=within)
        if kind in ("sum", "mean"):
            return self._sum(kind, unit, condition, limits)
        return ItemGroup.checked(kind=kind, unit=unit, where=self._where(condition, unit))

    def _sum(self, measure: str, unit: Unit, condition: str, limits: dict[str, Any]) -> Amount:
        parts = _SUMMED.fullmatch(condition)
        if not parts:
            raise InputError("A sum needs a column, and may then have a comma and a condition: WORDS, DOK >= 2.")
        attribute, only = self._resolve(parts[1].strip(), unit), parts[2] or parts[3]
        self.attributes.numbers(attribute)
        if only and measure == "mean":
            raise InputError(
                "A mean with a condition could be over the matching items or over the whole test. Write it as a Sum."
            )
        where = self._where(only, unit) if only else ()
        return Amount.checked(unit=unit, measure=measure, attribute=attribute, where=where, **limits)

    def _where(self, condition: str, unit: Unit) -> Where:
        return parse_condition(condition, self.attributes, partial(self._resolve, unit=unit))

    def _find(self, name: str, unit: Unit) -> str | None:
        """Find the attribute that a column's name means.

        In a rule on passages, a passage's own attribute comes first.
        """
        names = self.attributes.names
        of_passage = PASSAGE_PREFIX + name
        for wanted in (name, of_passage) if unit == "item" else (of_passage, name):
            if wanted in names:
                return wanted
            if found := [other for other in names if other.casefold() == wanted.casefold()]:
                return found[0]
        return ITEM_ID if name.casefold() == "id" else None

    def _resolve(self, name: str, unit: Unit) -> str:
        if (found := self._find(name, unit)) is None:
            names = self.attributes.names
            known = f"Its attributes are {listed(names, 12)}" if names else "Import the item attributes with the items"
            raise InputError(f'The bank has no attribute "{name}". {known}.')
        return found
