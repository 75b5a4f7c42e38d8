"""Blueprints in the layout of the Smarter Balanced Assessment Consortium: a row for each limit, by subject and grade.

A row counts items, or passages ("stim"), whose attributes in the consortium's pool file have the values in its cells.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.assembly.attributes import Attributes
from engine.assembly.settings import MAX_RULES, Amount, AnyRule, Blueprint, Condition, PassageSize, Unit
from engine.csvtext import unguard
from engine.errors import InputError, listed, located
from engine.importing.attributes import blueprint_passages
from engine.importing.layout import headed, key
from engine.importing.table import FileTable
from engine.irt.bank import Bank, Cell
from engine.numbers import MISSING, parse_number
from engine.settings import MAX_NAME_LENGTH

HEADINGS = (
    *("description", "subject", "grade", "claim", "min", "max", "target", "dok", "dok>=", "passage", "short_answer"),
    *("stim", "weight"),
)
_AT_LEAST = "dok>="
_UNITS: dict[str, Unit] = {"": "item", "item": "item", "stim": "passage", "stimulus": "passage", "passage": "passage"}


class SubjectGrade(NamedTuple):
    """A subject and a grade, as a table or a pool writes them. Either is empty if it is not known."""

    subject: str = ""
    grade: str = ""

    def __str__(self) -> str:
        return ", ".join(part for part in (self.subject, self.grade and f"grade {self.grade}") if part)

    @property
    def plain(self) -> "SubjectGrade":
        """The same without case, spelling or leading zeros, so that "Mathematics", "03" equals "math", "3"."""
        subject, grade = (unicodedata.normalize("NFKC", text) for text in self)
        subject, grade = key(subject), key(grade) if (number := parse_number(grade)) is None else f"{number:g}"
        return SubjectGrade("math" if subject.startswith("math") else subject, grade)

    def includes(self, other: "SubjectGrade") -> bool:
        """Whether `other` has this subject and this grade, as far as they are known."""
        return all(own in ("", given) for own, given in zip(self.plain, other.plain, strict=True))


def pool_subject_grade(bank: Bank) -> SubjectGrade:
    """Read the subject and grade from a pool's attributes Subject and PoolGrade, where all of its items agree."""
    attributes = Attributes(bank.items, bank.attribute_names)
    names = (_attribute(attributes, "Subject"), _attribute(attributes, "PoolGrade", "Grade"))
    values = (attributes.column(name).filled if name else [] for name in names)
    return SubjectGrade(*(each[0] if len(each) == 1 else "" for each in values))


def pool_passage_sizes(attributes: Attributes) -> PassageSize | None:
    """Make the rule that takes each passage's limits from StimMin and StimMax, or None if the pool has none."""
    found = (_attribute(attributes, name) for name in ("StimMin", "StimMax"))
    fewest, most = (name if name and attributes.column(name).filled else None for name in found)
    return PassageSize(minimum_from=fewest, maximum_from=most) if fewest or most else None


class ConsortiumTable:
    """A table in the consortium's layout. `parts` are its subjects and grades, in order. Raises InputError."""

    def __init__(self, table: FileTable) -> None:
        self._table = table
        self._columns, self._others = _columns(table)
        self._rows: dict[SubjectGrade, list[int]] = {}
        spelling: dict[SubjectGrade, SubjectGrade] = {}
        for row, part in enumerate(self._part_of_each_row()):
            self._rows.setdefault(spelling.setdefault(part.plain, part), []).append(row)
        self.parts = list(self._rows)

    def choose(self, wanted: SubjectGrade, bank: Bank) -> SubjectGrade:
        """Find the part that is `wanted`. What that leaves open is settled by the pool. Raises InputError."""
        found = [part for part in self.parts if wanted.includes(part)]
        if len(found) > 1:
            found = [part for part in found if pool_subject_grade(bank).includes(part)] or found
        if len(found) == 1:
            return found[0]
        held = f"It has rules for {listed([f'({part})' for part in self.parts], 20)}"
        if not found:
            raise InputError(f"{self._table.source} has no rules for {wanted}. {held}.")
        raise InputError(f'{self._table.source}: Give a "subject" and a "grade" beside "file". {held}.')

    def blueprint(self, part: SubjectGrade, bank: Bank, passages: str | None) -> Blueprint:
        """Read one of the `parts`, and add the passages' own limits if the pool has them. Raises InputError."""
        if len(self._rows[part]) >= MAX_RULES:
            raise InputError(f"{self._table.source}: A subject and grade can have at most {MAX_RULES - 1:,} rows.")
        table = self._table.rows(np.array(self._rows[part]))
        units = table.text(self._columns["stim"]) if "stim" in self._columns else []
        needed = any(_UNITS.get(key(unit)) == "passage" for unit in units)
        passages = blueprint_passages(bank.attribute_names, passages, needed=needed)
        attributes = Attributes(bank.items, bank.attribute_names, passages)
        if unknown := [name for name in self._others if not _attribute(attributes, name)]:
            raise InputError(
                f'{table.source}: The column "{unknown[0]}" is not an attribute of the items, and is not in the '
                f'consortium\'s layout, which has {", ".join(HEADINGS)}. Correct its heading, or call it "notes".'
            )
        layout = RowLayout(attributes, part, self._others)
        numbers = ("min", "max", "weight", _AT_LEAST)
        columns: dict[str, Sequence[Cell]] = {
            heading: table.cells(name) if heading in numbers else table.text(name)
            for heading, name in (self._columns | {name: name for name in self._others}).items()
        }
        rules: list[AnyRule] = []
        for row in range(len(table)):
            with located(table.place(row)):
                rules.append(layout.rule({heading: cells[row] for heading, cells in columns.items()}))
        if not attributes.passage_ids:
            return Blueprint(rules=tuple(rules))
        sizes = pool_passage_sizes(attributes)
        return Blueprint(rules=(*rules, sizes) if sizes else tuple(rules), passages=passages)

    def _part_of_each_row(self) -> list[SubjectGrade]:
        """Read each row's subject and grade. A row may leave them blank only if the table has just one of each."""
        table, columns = self._table, []
        for heading in SubjectGrade._fields:
            texts = table.text(self._columns[heading]) if heading in self._columns else [""] * len(table)
            columns.append(["" if text in MISSING else text for text in texts])
        parts = list(map(SubjectGrade, *columns))
        fullest = SubjectGrade(*(max(texts, default="") for texts in columns))
        if all(part.includes(fullest) for part in parts):
            return [fullest] * len(parts)
        for heading, texts in zip(SubjectGrade._fields, columns, strict=True):
            if "" in texts and any(texts):
                place = table.place(texts.index(""))
                raise InputError(f"{place}: This row has no {heading}, and the table has several subjects or grades.")
        return parts


class RowLayout:
    """How the cells of a row stand for a rule, for one pool and one subject and grade.

    `target` is the pool's UseTarget, or its Target in mathematics or if it has no UseTarget. `others` are further
    headings, each of which is an attribute's name.
    """

    def __init__(self, attributes: Attributes, part: SubjectGrade, others: Sequence[str] = ()) -> None:
        self._attributes, self._part = attributes, part
        self._wanted = {
            "claim": ("Claim",),
            "target": ("Target", "UseTarget") if part.plain.subject == "math" else ("UseTarget", "Target"),
            "dok": ("DOK",),
            _AT_LEAST: ("DOK",),
            "passage": ("Passage",),
            "short_answer": ("ShortAnswer",),
            **{name: (name,) for name in others},
        }

    def rule(self, cells: dict[str, Cell]) -> Amount:
        """Make the rule of a row from its cells, by heading. Raises InputError."""
        numbers = {heading: cells.get(heading) for heading in ("min", "max", "weight", _AT_LEAST)}
        for heading, number in numbers.items():
            if isinstance(number, str):
                raise InputError(f'"{heading}" must be a number, not "{number}".')
        counted = str(cells.get("stim") or "")
        if (unit := _UNITS.get("" if counted in MISSING else key(counted))) is None:
            raise InputError(f'"stim" must be item or stim, not "{counted}".')
        if unit == "passage" and not self._attributes.passage_ids:
            raise InputError("This row counts passages, but no item names one. The pool needs a column StimID.")
        given = {heading: cell for heading in self._wanted if (cell := cells.get(heading)) not in (None, *MISSING)}
        conditions = tuple(self._condition(heading, cell) for heading, cell in given.items())
        return Amount.checked(
            label=unguard(str(cells.get("description") or ""))[:MAX_NAME_LENGTH],
            where=(conditions,) if conditions else (),
            minimum=numbers["min"],
            maximum=numbers["max"],
            unit=unit,
            weight=1.0 if numbers["weight"] is None else numbers["weight"],
        )

    def cells(self, rule: AnyRule) -> dict[str, Cell]:
        """Give the cells of a rule's row, by heading. Raises InputError, with the reason, if no row can hold it."""
        if not isinstance(rule, Amount) or rule.measure != "count":
            raise InputError("The table has only limits on numbers of items and of passages.")
        if not rule.on:
            raise InputError("The table cannot mark a rule as switched off.")
        if rule.each:
            raise InputError("The table needs a rule of its own for each value.")
        if len(rule.where) > 1:
            raise InputError('The table cannot join conditions with "or".')
        cells: dict[str, Cell] = {"description": rule.label, **self._part._asdict()}
        cells |= {"min": rule.minimum, "max": rule.maximum, "weight": rule.weight}
        cells["stim"] = "item" if rule.unit == "item" else "stim"
        headings = {
            (_attribute(self._attributes, *names), ">=" if heading == _AT_LEAST else "in"): heading
            for heading, names in self._wanted.items()
        }
        for condition in rule.where[0] if rule.where else ():
            heading = headings.get((condition.attribute, condition.comparison))
            if heading is None or heading in cells or "" in condition.values:
                raise InputError(f'The table has no column for "{condition.describe()}".')
            # A list has quotes of its own, as in the consortium's file, so that Excel does not take 11,9 for a number.
            values = f'"{",".join(condition.values)}"' if len(condition.values) > 1 else "".join(condition.values)
            cells[heading] = values if condition.number is None else condition.number
        return cells

    def _condition(self, heading: str, cell: Cell) -> Condition:
        if (name := _attribute(self._attributes, *self._wanted[heading])) is None:
            names = self._attributes.names
            known = f"Its attributes are {listed(names, 12)}" if names else "It has no attributes"
            raise InputError(f'The bank has no attribute "{self._wanted[heading][0]}" for "{heading}". {known}.')
        if heading == _AT_LEAST:
            self._attributes.numbers(name)
            return Condition.checked(attribute=name, comparison=">=", number=cell)
        column, values = self._attributes.column(name), []
        whole = unguard(str(cell)).strip('"“”')
        for text in [whole] if whole in column.values else filter(None, map(str.strip, re.split("[,;&]", whole))):
            # As the pool spells it, which may be in other letter case, or 2.0 for 2.
            pairs = zip(column.values, column.numbers, strict=True)
            same = [
                value
                for value, number in pairs
                if value.casefold() == text.casefold() or (number == parse_number(text) and number % 1 == 0)
            ]
            values += [text] if text in column.values else same or [text]
        return Condition.checked(attribute=name, values=tuple(dict.fromkeys(values)))


def is_consortium_table(table: FileTable) -> bool:
    """Whether a table has the consortium's columns for limits, and not TestDesign's."""
    return bool({"min", "max", "claim", "stim"} & set(table.keys)) and "type" not in table.keys


def _columns(table: FileTable) -> tuple[dict[str, str], list[str]]:
    """Find the table's column for each of HEADINGS that it has, and list the others that may hold conditions.

    Raises InputError.
    """
    others = []
    known = {key(heading): heading for heading in HEADINGS if heading != _AT_LEAST} | {"dokgte": _AT_LEAST}
    found: dict[str, str] = {}
    for name, text in zip(table.names, table.headings, strict=True):
        heading = _AT_LEAST if key(text) == "dok" and re.search("[>≥]", text) else known.get(key(text))
        if heading in found:
            raise InputError(f'{table.source}: More than one column is headed "{heading}". Rename or remove one.')
        if heading:
            found[heading] = name
        elif text and not key(text).startswith(("note", "comment", "remark")) and any(table.text(name)):
            others.append(name)
    for heading in ("min", "max"):
        table.require(heading)
    return found, others


def _attribute(attributes: Attributes, *wanted: str) -> str | None:
    """Find the attribute with the earliest of some names, whatever its case and punctuation."""
    return headed(reversed(attributes.names), wanted)  # of two that are alike, the first
