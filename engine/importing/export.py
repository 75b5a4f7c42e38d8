"""The export of a bank, either in full, so that it reads back unchanged, or in a canonical form for other programs."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.csvtext import csv_text
from engine.errors import InputError
from engine.files import write_atomically
from engine.importing.weights import suggests_weights
from engine.irt.bank import Bank, Cell


def canonical_csv(bank: Bank) -> str:
    """Write `canonical_rows` as CSV text."""
    headings, rows = canonical_rows(bank)
    return csv_text([headings, *rows])


def canonical_rows(bank: Bank) -> tuple[list[str], list[list[Cell]]]:
    """Give the headings and rows of the active items as id, model, a, b, c and step1 to stepK.

    D is inside a, and steps are absolute. Where an item counts more than once, a last column holds the weights.
    Raises InputError.
    """
    items = bank.usable()
    rows: list[list[Cell]] = []
    for item in items:
        locations = item.locations
        if len(locations) == 1:
            rows.append([item.id, "3PL", item.slope, locations[0], item.c or 0.0, None])
        else:
            rows.append([item.id, "GRM" if item.model == "GRM" else "GPCM", item.slope, None, None, *locations])
    width = max(map(len, rows))
    headings = ["id", "model", "a", "b", "c", *_step_headings(width - 5)]
    rows = [row + [None] * (width - len(row)) for row in rows]
    if any(item.weight not in (None, 1) for item in items):
        headings.append("weight")
        rows = [[*row, f"{item.weight or 1:g}"] for row, item in zip(rows, items, strict=True)]
    return headings, rows


def export_bank(bank: Bank, path: Path) -> None:
    """Write every row and column of `bank` as .csv or .xlsx. Raises InputError."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise InputError(f"{path.name}: A bank is exported as .csv or .xlsx.")
    # Excel takes a CSV file for UTF-8 only if it opens with a byte-order mark.
    write_atomically(path, csv_text(_rows(bank)).encode("utf-8-sig") if suffix == ".csv" else _workbook(bank))


def _step_headings(count: int) -> list[str]:
    return [f"step{k + 1}" for k in range(count)]


def _rows(bank: Bank) -> Iterator[Sequence[Cell]]:
    count = bank.step_count
    # Without a column of its own before it, an attribute with such a name would come back as the weights.
    with_weights = bank.has_weights or any(map(suggests_weights, bank.attribute_names))
    numbers = ["D", "a", "b", "c", *_step_headings(count), *(["weight"] if with_weights else [])]
    yield ["id", "model", *numbers, "step_form", "active", *bank.attribute_names]
    for item in bank.items:
        padding = [None] * (count - len(item.steps))
        cells = [*item[:6], *item.steps, *padding, *([item.weight] if with_weights else [])]
        yield [*cells, item.step_form, "yes" if item.active else "no", *item.attributes]


class _Exact(float):
    """A float that is formatted in full. XlsxWriter uses 16 digits, and a float needs 17 to be read back exactly."""

    def __format__(self, _spec: str) -> str:
        return float.__repr__(self)


def _workbook(bank: Bank) -> bytes:
    import xlsxwriter  # it is slow to load, and seldom needed

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Items")
        sheet.freeze_panes(1, 1)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.set_column(0, 0, 16, book.add_format({"num_format": "@"}))  # ids typed later keep their zeros too
        for r, row in enumerate(_rows(bank)):
            for j, cell in enumerate(row):
                if cell is None or cell == "":
                    continue
                if not isinstance(cell, str) and math.isfinite(cell):
                    sheet.write_number(r, j, _Exact(cell))
                elif sheet.write_string(r, j, str(cell)):
                    raise InputError(f'Item "{row[0]}" has more text than an Excel cell holds. Export it as .csv.')
    return content.getvalue()
