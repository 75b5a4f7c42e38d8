"""Reading raw-to-scale conversion tables."""

from pathlib import Path

from engine.errors import InputError
from engine.importing.document import InputFile
from engine.importing.table import FileTable, read_table
from engine.irt.scales import MAX_CONVERSION_ROWS

_RAW = ("raw", "raw score", "number correct", "nc", "rs", "raw points", "total score", "sum score", "points")
_SCALE = ("scale", "scale score", "scaled score", "scaled", "ss", "reported score", "reporting score")


def read_conversion(source: Path | InputFile) -> tuple[tuple[float, float], ...]:
    """Read a table's (raw score, scale score) pairs, sorted by raw score. Raises InputError."""
    _, raw, scale = conversion_columns(source)
    return tuple(sorted(zip(raw, scale, strict=True)))


def conversion_columns(source: Path | InputFile) -> tuple[FileTable, list[float], list[float]]:
    """Read a conversion table, and give it with its raw and scale scores in the file's order. Raises InputError."""
    table = read_table(source, expected=(*_RAW, *_SCALE), most_rows=MAX_CONVERSION_ROWS)
    if not len(table):
        raise InputError(f"{table.source}: There are no rows under the headings.")
    raw = table.numbers(table.require(*_RAW, "score")).tolist()
    scale = table.numbers(table.require(*_SCALE)).tolist()
    first_row: dict[float, int] = {}
    for row, score in enumerate(raw):
        if (first := first_row.setdefault(score, row)) != row:
            raise InputError(
                f"{table.place(row)}: The raw score {score:g} is also on {table.unit} {table.lines[first]}. "
                "A conversion table is for one form, with one row for each raw score."
            )
    return table, raw, scale
