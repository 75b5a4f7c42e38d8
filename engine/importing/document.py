"""Opening a file or clipboard text, to be read as lines or as rows of cells."""

import codecs
import copy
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

from engine.errors import InputError, counted
from engine.importing import workbook
from engine.importing.datafile import DataFile, is_data_file
from engine.importing.layout import SAMPLE_ROWS, HiddenRows, find_separator

MAX_BYTES = 400_000_000
MAX_SMALL_BYTES = 100_000_000  # for tables other than those of students

_CHUNK_ROWS = 500
_AS_X = bytes(ord("\n" if byte in b"\r\n" else "x") for byte in range(256))
_FILLERS = bytes(byte for byte in range(256) if not bytes([byte]).isalnum() and byte not in b"\r\n")

Chunk = tuple[list[list[str]], list[int] | range]


class InputFile:
    """The content of a text file, a workbook, or a data file of SPSS, SAS or Stata.

    Every message about it starts with its `name`. Raises InputError if it is empty, damaged or over `most_bytes`.
    """

    def __init__(self, name: str, content: bytes, most_bytes: int = MAX_BYTES) -> None:
        self.name, self.content = name, content
        self.size = workbook.unpacked_size(name, content)
        self.require_size(most_bytes)
        self.is_workbook = workbook.is_workbook(content)
        self.data_file = DataFile(name, content) if is_data_file(content) else None
        self.is_text = not (self.is_workbook or self.data_file)
        self.hidden_rows: HiddenRows | None = None  # hidden rows are read unless this is "leave out"
        defer = most_bytes <= MAX_SMALL_BYTES  # a file of students is read now, so that its outline shows at once
        self._sheets = workbook.read_sheets(name, content, defer=defer) if self.is_workbook else {}
        self._encoding = self._find_encoding() if self.is_text else ""
        if not (self._sheets or self.head or (self.data_file and self.data_file.names)):
            raise InputError(f"{name} is empty.")

    @classmethod
    def open(cls, path: Path, most_bytes: int = MAX_BYTES) -> Self:
        """Read the file at `path`. Raises InputError."""
        try:
            _require_size(path.name, path.stat().st_size, most_bytes)
            return cls(path.name, path.read_bytes(), most_bytes)
        except OSError as error:
            raise InputError(f"{path} could not be opened. {error.strerror}.") from error

    @classmethod
    def pasted(cls, text: str) -> Self:
        """Treat text from the clipboard as a file. Raises InputError."""
        return cls("Clipboard", text.encode("utf-8-sig", errors="replace"), MAX_SMALL_BYTES)

    def require_size(self, most_bytes: int) -> None:
        """Raise InputError if the file holds more than this, which for a workbook is once it is unpacked."""
        _require_size(self.name, self.size, most_bytes)

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 digest of the content, in hexadecimal."""
        return hashlib.sha256(self.content).hexdigest()

    @property
    def sheets(self) -> tuple[str, ...]:
        """The names of a workbook's visible sheets that hold a table. Other files have none."""
        return tuple(self._sheets)

    def sheet(self, name: str | None) -> workbook.Sheet | None:
        """Give the sheet of this name or, without a name, the first. Returns None if there is no such sheet."""
        return self._sheets.get(name or next(iter(self._sheets), ""))

    def label(self, sheet: str) -> str:
        """Name the file for the start of a message, with the sheet if there are several."""
        return f'{self.name}, sheet "{sheet}"' if len(self._sheets) > 1 else self.name

    def with_only(self, sheet: str) -> Self:
        """Make a copy that has no other sheet."""
        narrowed = copy.copy(self)
        narrowed._sheets, narrowed.checksum = {sheet: self._sheets[sheet]}, self.checksum
        return narrowed

    def with_hidden_rows(self, choice: HiddenRows | None) -> Self:
        """Make a copy that reads a workbook's hidden and filtered rows, or leaves them out."""
        chosen = copy.copy(self)
        chosen.hidden_rows = choice
        return chosen

    def hidden_count(self, sheet: str | None = None) -> int:
        """Count a sheet's hidden or filtered rows that hold anything."""
        return len(found.hidden) if (found := self.sheet(sheet)) else 0

    def hidden_note(self, sheet: str | None = None) -> str:
        """Say what becomes of the hidden rows, for the record of how a file was read. It is empty if there are none."""
        treatment = "left out" if self.hidden_rows == "leave out" else "read"
        return f"{counted(count, 'hidden row')} {treatment}" if (count := self.hidden_count(sheet)) else ""

    def hidden_warning(self, sheet: str | None = None) -> str:
        """Give the warning for a user who has not chosen what becomes of the hidden rows, if there are any."""
        if self.hidden_rows or not (count := self.hidden_count(sheet)):
            return ""
        return (
            f"{self.name}: {counted(count, 'row')} that the workbook hides or filters out "
            f'{"was" if count == 1 else "were"} read. To choose, give "hidden_rows" beside "file" in a recipe, or '
            '--hidden-rows to cutline bank, as "read" or "leave out".'
        )

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank. Only a text file has any."""
        return list(islice((line for _, line in self.lines()), SAMPLE_ROWS))

    @cached_property
    def separator(self) -> str:
        """The character between a text file's cells. It is empty for other files."""
        return find_separator(self.head) if self.is_text else ""

    def has_more_lines_than(self, count: int, sheet: str = "") -> bool:
        """Check quickly whether the file has more than `count` rows. A text file may have more and still pass.

        A text file is not decoded for this. Only its lines with an ASCII letter or digit are counted.
        """
        if self.is_workbook:
            return self._sheets[sheet].has_more_rows_than(count + len(self._left_out(sheet)))
        if self.data_file:
            return self.data_file.stated_rows > count
        if max(self.content.count(b"\n"), self.content.count(b"\r")) < count:
            return False
        return self.content.translate(_AS_X, _FILLERS).count(b"\nx") >= count

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield a text file's lines that are not blank, each after its line number."""
        if self.is_text:
            yield from ((n, line.rstrip("\r\n")) for n, line in enumerate(self._text(), 1) if line.strip())

    def chunks(self, sheet: str = "") -> Iterator[Chunk]:
        """Yield the rows of cells, some hundreds at a time, with the line or sheet row on which each starts.

        A data file yields only its variables' names, as row 0, and its first rows. `read_table` reads it by variable.
        """
        if self.is_workbook:
            left_out = self._left_out(sheet)
            shown = (pair for pair in enumerate(self._sheets[sheet].text_rows(), 1) if pair[0] not in left_out)
            while pairs := list(islice(shown, _CHUNK_ROWS)):
                yield [row for _, row in pairs], [number for number, _ in pairs]
            return
        if self.data_file:
            variables = self.data_file.variables(self.data_file.names, SAMPLE_ROWS)
            rows = [self.data_file.names, *map(list, zip(*(each.texts.tolist() for each in variables), strict=True))]
            yield rows, range(len(rows))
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

    def _left_out(self, sheet: str) -> frozenset[int]:
        return self._sheets[sheet].hidden if self.hidden_rows == "leave out" else frozenset()

    def _check_quotes(self) -> None:
        """Raise InputError unless cells that span lines are properly quoted. A stray quote would swallow whole rows."""
        reader = csv.reader(self._text(), delimiter=self.separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for _ in reader:
                done = reader.line_num
        except csv.Error:
            cause = "A quotation mark is not closed, or a cell is far too long."
            raise InputError(f"{self.name}, line {done + 1}: {cause}") from None

    def _text(self) -> io.TextIOWrapper:
        stream = io.BytesIO(self.content)
        if self.content.startswith(codecs.BOM_UTF8):  # some programs put the mark in front of Windows-1252 too
            stream.seek(len(codecs.BOM_UTF8))
        return io.TextIOWrapper(stream, self._encoding, errors="replace", newline="")

    def _find_encoding(self) -> str:
        matches = charset_normalizer.from_bytes(
            self.content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
        )
        # In a table of numbers, UTF-8's few accents and minus signs can score no better than Windows-1252 would.
        match = next((m for m in matches if m.encoding == "utf_8"), matches.best())
        if match is None or (match.encoding != "utf_16" and b"\0" in self.content):
            raise InputError(
                f"{self.name} is not a workbook or a text file in UTF-8, UTF-16 or Windows-1252, nor a data file of "
                "SPSS, SAS or Stata."
            )
        return match.encoding


def _require_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise InputError(
            f"{name} holds {size / 1e6:,.1f} MB, and a file of this kind can hold at most {most // 10**6} MB. "
            "Remove what is not needed."
        )
