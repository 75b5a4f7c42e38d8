"""Reading a delivery's items, with each question asked once for all of its sheets."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from engine.errors import InputError
from engine.importing.answers import Answers, ColumnMapping, ImportQuestion
from engine.importing.delivery.choices import Asker
from engine.importing.delivery.parts import Part, form_code, row_designation
from engine.importing.delivery.sheets import Sheet
from engine.importing.importer import Importer, ImportPreview
from engine.importing.layout import key
from engine.importing.mapped import absent_columns, fitted_mapping
from engine.importing.mapper import find_ids
from engine.importing.naming import FORM_HEADINGS
from engine.importing.questions import BAD_ROWS
from engine.importing.reading import read_item_table
from engine.irt.bank import Bank, Item

_ON_EVERY_FORM = frozenset({"", "ALL", "BOTH", "COMMON", "CORE"})
_FORM_SEPARATOR = re.compile(r"[,;/&]|\band\b")
_MOST_ROWS_NAMED = 3


class ItemSource(NamedTuple):
    """A part's items, as a bank for each form's code, or for "" where they are on every form.

    `notes` say how they were read, and `bad_rows` which of them could not be.
    """

    banks: list[tuple[str, Bank]]
    notes: list[str]
    bad_rows: list[str]


class ItemReader:
    """Reads the items of parts. It keeps each reading, since most answers change few of them."""

    def __init__(self) -> None:
        self._preview = cache(_preview)
        self._ids = cache(_ids)

    def attributes_for(self, sheet: Sheet, others: Sequence[Sheet]) -> tuple[Sheet, ...]:
        """Choose the sheets of attributes that list all of a sheet's items, and are not named for another test.

        A file of steps has no ids, and so must be named for the same test.
        """
        steps = [o for o in others if o.has_steps and (o.named, o.named.form) == (sheet.named, sheet.named.form)]
        ids = self._ids(sheet) if others else frozenset()
        return (*steps, *(o for o in others if ids and ids <= self._ids(o) and not o.named.contradicts(sheet.named)))

    def columns(self, sheet: Sheet, mapping: ColumnMapping | None) -> ImportPreview:
        """Preview a sheet with no answers, for the roles of its columns."""
        plain = self._preview(sheet, (), Answers(hidden_rows=sheet.file.hidden_rows).model_dump_json())
        if mapping is None or plain.table is None or absent_columns(plain.table, mapping):
            return plain
        answers = Answers(hidden_rows=sheet.file.hidden_rows, mapping=fitted_mapping(plain.table, mapping))
        return self._preview(sheet, (), answers.model_dump_json())

    def read(
        self, part: Part, attributes: tuple[Sheet, ...], mapping: ColumnMapping | None, asker: Asker
    ) -> ItemSource:
        """Read a part's items. Raises InputError.

        A sheet is given only the answers to its own questions, since one that states its D needs no other.
        """
        sheet = part.sheet
        first = self.columns(sheet, mapping)
        mapped = first is not self.columns(sheet, None)
        form = next((name for name in first.attribute_names if key(name) in map(key, FORM_HEADINGS)), None)
        split = (*part.naming, *filter(None, [form]))
        answers = Answers(
            sheet=sheet.title or None,
            hidden_rows=sheet.file.hidden_rows or "read",
            split_by=split[0] if len(split) == 1 else split or None,
            mapping=first.mapping if mapped else None,
        )
        preview = self._preview(sheet, attributes, answers.model_dump_json())
        while not preview.refusal and (question := next(iter(preview.unanswered), None)):
            answers = answers.with_answer(question, asker.provisional(_shared(question, preview)))
            preview = self._preview(sheet, attributes, answers.model_dump_json())
        # Rows may be bad only under a provisional answer, so nothing is said of them until the rest is settled.
        is_answered = all(question is BAD_ROWS for question in asker.unanswered)
        if preview.problems:
            answers = answers.edited(bad_rows=asker.provisional(BAD_ROWS) if is_answered else "switch off")
            preview = self._preview(sheet, attributes, answers.model_dump_json())
        if preview.refusal:
            raise InputError(preview.refusal)
        banks = []
        for bank in (bank for bank in preview.banks.values() if bank.items):
            cells = dict(zip(bank.attribute_names, bank.items[0].attributes, strict=True))
            if not part.naming or row_designation(sheet, tuple(cells[name] for name in part.naming)) == part.named:
                codes = [form_code(text.strip()) for text in _FORM_SEPARATOR.split(cells[form] if form else "")]
                banks += [(part.named.form if code in _ON_EVERY_FORM else code, bank) for code in codes]
        if not banks:
            raise InputError("None of its rows can be used.")
        bad_rows = _bad_rows(preview, [bank for _, bank in banks], whole=not part.naming)
        return ItemSource(banks, preview.notes, bad_rows if is_answered else [])


def merged(banks: Sequence[Bank]) -> Bank:
    """Make one bank of those of a test's forms, with each common item once. Raises InputError if they disagree."""
    names = tuple(dict.fromkeys(name for bank in banks for name in bank.attribute_names))
    items: dict[str, Item] = {}
    for bank in dict.fromkeys(banks):
        for item in bank.items:
            own = dict(zip(bank.attribute_names, item.attributes, strict=True))
            kept = items.setdefault(item.id, item.with_attributes(tuple(own.get(name, "") for name in names)))
            if kept.with_attributes(()) != item.with_attributes(()):
                raise InputError(f'The item "{item.id}" has different parameters on two forms.')
    return Bank(tuple(items.values()), names, tuple(dict.fromkeys(each for bank in banks for each in bank.sources)))


def _preview(sheet: Sheet, attributes: tuple[Sheet, ...], answers: str) -> ImportPreview:
    """Preview a sheet under answers that are written as JSON, which makes them a key for the cache."""
    return Importer(sheet.file, [other.file for other in attributes]).preview(Answers.model_validate_json(answers))


def _ids(sheet: Sheet) -> frozenset[str]:
    try:
        table = read_item_table(sheet.file)
        return frozenset(table.text(column)) if (column := find_ids(table)) else frozenset()
    except InputError:
        return frozenset()


def _shared(question: ImportQuestion, preview: ImportPreview) -> ImportQuestion:
    """Give the question that is shared. Rasch sheets have a D of their own, since a state may mix Rasch and 3PL."""
    if question.key != "D" or not preview.is_rasch:
        return question
    return question._replace(key="D of Rasch items", text="Which scaling constant D do the Rasch tests go with?")


def _bad_rows(preview: ImportPreview, banks: Sequence[Bank], *, whole: bool) -> list[str]:
    """Name the bad rows. In a sheet of several tests, one that was left out is named with each, having no test."""
    own = {item.id for bank in banks for item in bank.items}
    imported = {item.id for bank in preview.banks.values() for item in bank.items}
    rows = [p for p in preview.problems if whole or p.id in own or p.id not in imported]
    lines = [p.worded(preview.unit.title()) for p in rows]
    rest = [f"And {len(lines) - _MOST_ROWS_NAMED:,} more bad rows."] if lines[_MOST_ROWS_NAMED:] else []
    return lines[:_MOST_ROWS_NAMED] + rest
