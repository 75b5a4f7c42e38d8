"""Reading a vendor's conversion table for checking, with its CSEMs."""

import math
from typing import NamedTuple

from engine.importing.conversion import conversion_columns
from engine.importing.document import InputFile
from engine.importing.table import FileTable

_CSEM = ("csem", "scale score csem", "ss csem", "scale csem", "csem ss", "conditional sem", "sem", "scale sem", "se")


class PublishedTable(NamedTuple):
    """The name of a vendor's `file`, its rows of (raw score, scale score), and any rows of (raw score, CSEM)."""

    file: str
    table: tuple[tuple[float, float], ...]
    csems: tuple[tuple[float, float], ...]


def read_published_table(file: InputFile, rows: FileTable | None = None) -> PublishedTable:
    """Read a conversion table as it stands, even if its scores fall somewhere. Raises InputError.

    `rows` are one test's, from a file that has several. A column headed just "SE" or "SEM" beside a theta is taken
    to be theta's, and is not read.
    """
    table, raw, scale = conversion_columns(file if rows is None else rows)
    heading = table.find(*(_CSEM[:6] if table.find("theta", "θ", "measure") else _CSEM))
    csems = table.numbers(heading, allow_empty=True).tolist() if heading else []
    given = [(score, csem) for score, csem in zip(raw, csems, strict=False) if not math.isnan(csem)]
    return PublishedTable(file.name, tuple(sorted(zip(raw, scale, strict=True))), tuple(sorted(given)))
