"""Keeping users' text from running as a formula when a spreadsheet opens a CSV file."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Apostrophes already in front get one more, so that `unguard` can tell ours from the user's.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(text: str) -> str:
    """Prepare text for a CSV cell. It goes behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Remove the apostrophe that `guard` put in front of a cell's text."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_text(rows: Iterable[Sequence[float | str | None]]) -> str:
    """Write rows as CSV text, with every text cell guarded."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()
