"""A file or clipboard text, opened: its lines, or its rows of cells."""

import csv
import hashlib
import io
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import charset_normalizer

from engine.errors import InputError
from engine.importing import workbook
from engine.importing.layout import SAMPLE_ROWS, find_separator

MAX_BYTES = 400_000_000
# For any table but students'. A workbook's rows are counted only once it is read, and this much takes about a second.
MAX_SMALL_BYTES = 100_000_000

_CHUNK_ROWS = 500
_AS_X = bytes(ord("\n" if byte in b"\r\n" else "x") for byte in range(256))
_FILLERS = bytes(byte for byte in range(256) if not bytes([byte]).isalnum() and byte not in b"\r\n")

Chunk = tuple[list[list[str]], list[int] | range]


class Document:
    """The content of a text file or workbook. `name` opens every message about it."""

    def __init__(self, name: str, content: bytes, most_bytes: int = MAX_BYTES) -> None:
        self.name, self.content = name, content
        _require_size(name, workbook.unpacked_size(name, content), most_bytes)
        self.is_workbook = workbook.is_workbook(content)
        self._sheets = workbook.read_sheets(name, content) if self.is_workbook else {}
        self._encoding = "" if self.is_workbook else self._find_encoding()
        if not (self._sheets or self.head):
            raise InputError(f"{name} is empty.")

    @classmethod
    def open(cls, path: Path, most_bytes: int = MAX_BYTES) -> Self:
        try:
            _require_size(path.name, path.stat().st_size, most_bytes)
            return cls(path.name, path.read_bytes(), most_bytes)
        except OSError as error:
            raise InputError(f"{path} could not be opened. {error.strerror}.") from error

    @classmethod
    def pasted(cls, text: str) -> Self:
        return cls("Clipboard", text.encode("utf-8-sig", errors="replace"), MAX_SMALL_BYTES)

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def sheets(self) -> tuple[str, ...]:
        """The visible sheets that hold a table; none for text."""
        return tuple(self._sheets)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank; none for a workbook."""
        return list(islice((line for _, line in self.lines()), SAMPLE_ROWS))

    @cached_property
    def separator(self) -> str:
        return "" if self.is_workbook else find_separator(self.head)

    def has_more_lines_than(self, count: int, sheet: str = "") -> bool:
        """A quick look, which may miss some: a text's lines with a letter or digit are counted without decoding it."""
        if self.is_workbook:
            return workbook.has_more_rows_than(self._sheets[sheet], count)
        if max(self.content.count(b"\n"), self.content.count(b"\r")) < count:
            return False
        return self.content.translate(_AS_X, _FILLERS).count(b"\nx") >= count

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, each with its number in the file."""
        if not self.is_workbook:
            yield from ((n, line.rstrip("\r\n")) for n, line in enumerate(self._text(), 1) if line.strip())

    def chunks(self, sheet: str = "") -> Iterator[Chunk]:
        """All rows of cells, some hundreds at a time, with the line or sheet row on which each starts."""
        if self.is_workbook:
            cells, first = workbook.text_rows(self._sheets[sheet]), 1
            while rows := list(islice(cells, _CHUNK_ROWS)):
                yield rows, range(first, first + len(rows))
                first += len(rows)
            return
        reader = csv.reader(self._text(), delimiter=self.separator, skipinitialspace=True)
        done, quotes_checked = 0, False
        try:
            while rows := list(islice(reader, _CHUNK_ROWS)):
                if reader.line_num - done == len(rows):
                    yield rows, range(done + 1, reader.line_num + 1)
                else:
                    if not quotes_checked:
                        self._check_quotes()
                        quotes_checked = True
                    starts = []
                    for row in rows:
                        starts.append(done + 1)
                        done += 1 + len(re.findall(r"\r\n?|\n", " ".join(row)))
                    yield rows, starts
                done = reader.line_num
        except csv.Error:
            self._check_quotes()
            raise

    def _check_quotes(self) -> None:
        """Cells that span lines must be quoted properly: a stray quotation mark would swallow whole rows."""
        reader = csv.reader(self._text(), delimiter=self.separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for _ in reader:
                done = reader.line_num
        except csv.Error:
            cause = "A quotation mark is not closed, or a cell is far too long."
            raise InputError(f"{self.name}, line {done + 1}: {cause}") from None

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self._encoding, errors="replace", newline="")

    def _find_encoding(self) -> str:
        matches = charset_normalizer.from_bytes(
            self.content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
        )
        # In a table of numbers, UTF-8's few accents and minus signs can score no better than Windows-1252 would.
        match = next((m for m in matches if m.encoding == "utf_8"), matches.best())
        if match is None or (match.encoding != "utf_16" and b"\0" in self.content):
            raise InputError(f"{self.name} is not a workbook or a text file in UTF-8, UTF-16 or Windows-1252.")
        return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def _require_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise InputError(
            f"{name} holds {size / 1e6:,.1f} MB, and a file of this kind can hold at most {most // 10**6} MB. "
            "Remove what is not needed."
        )
