"""Reading the data files of SPSS (.sav, .zsav), SAS (.sas7bdat, .xpt) and Stata (.dta) with pyreadstat."""

import io
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from engine.errors import InputError
from engine.importing.coded import CodedColumn
from engine.numbers import parse_number

# How each kind of file starts, its program, and the function of pyreadstat that reads it.
_KINDS = (
    (re.compile(rb"\$FL[23]@\(#\)"), "SPSS", "read_sav"),
    (re.compile(rb"\0{12}\xc2\xea\x81\x60"), "SAS", "read_sas7bdat"),
    (re.compile(rb"HEADER RECORD\*{7}LIB"), "SAS", "read_xport"),
    (re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"), "Stata", "read_dta"),
)
_TRANSPORT_RECORD = 80  # a whole SAS transport file is made of records of this many bytes
_ZERO_FILLED = re.compile(r"(?:N|Z|%0)(\d\d?)(?:\.0?[fg]?)?")  # SPSS's N4, SAS's Z4. and Stata's %04.0f


class Variable(NamedTuple):
    """One variable's values as text, and the labels of those values that have one."""

    column: CodedColumn
    labels: dict[str, str]

    @property
    def texts(self) -> NDArray[Any]:
        """Each row's text, shaped (rows,)."""
        return np.array(self.column.texts, StringDType())[self.column.codes]


class DataFile:
    """A data file whose variables are read when they are asked for. Raises InputError if it cannot be read."""

    def __init__(self, name: str, content: bytes) -> None:
        self._name, self._content = name, content
        self._program, self._reader = next(kind[1:] for kind in _KINDS if kind[0].match(content))
        if self._reader == "read_xport" and len(content) % _TRANSPORT_RECORD:  # or it would just have fewer rows
            raise self._unreadable()
        _, about = self._read(metadataonly=True)
        self.names: list[str] = about.column_names
        self.stated_rows: int = about.number_rows or 0  # a SAS transport file states none

    def variables(self, names: Sequence[str], most_rows: int) -> list[Variable]:
        """Read up to `most_rows` rows of these variables.

        Every missing value, even a user-defined one, is empty text.
        """
        frame, about = self._read(usecols=list(names), row_limit=most_rows)
        if not set(names) <= set(frame.columns):
            raise self._unreadable()
        found = []
        for name in names:
            filled = _ZERO_FILLED.fullmatch(about.original_variable_types.get(name) or "")
            digits, single = int(filled[1]) if filled else 0, about.readstat_variable_types[name] == "float"
            codes, values = frame.pop(name).factorize()
            texts = [_text(value, digits, single) for value in values.tolist()]
            given = about.variable_value_labels.get(name, {})
            labels = {_text(value, digits, single): label.strip() for value, label in given.items()}
            # Stata's encode and R's factors store the scores 0, 1, 2 as the labels of the codes 1, 2, 3.
            if labels and all(parse_number(label) is not None for label in labels.values()):
                texts, labels = [labels.get(text, text) for text in texts], {}
            if (codes < 0).any():  # a missing value has the code -1
                texts.append("")
            found.append(Variable(CodedColumn.merged(codes, texts), labels))
        return found

    def _read(self, **options: Any) -> tuple[Any, Any]:
        import pyreadstat  # slow to load, and seldom needed

        try:
            return getattr(pyreadstat, self._reader)(_Stream(self._content), **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            raise self._unreadable() from error

    def _unreadable(self) -> InputError:
        return InputError(
            f"{self._name} could not be read as a data file of {self._program}. It is damaged, or holds text or "
            f"dates that cannot be read. Export it from {self._program} as CSV."
        )


def is_data_file(content: bytes) -> bool:
    """Whether a file starts as those of SPSS, SAS or Stata do."""
    return any(start.match(content) for start, _, _ in _KINDS)


class _Stream(io.BytesIO):
    """A stream that lets the GUI thread run while pyreadstat reads it.

    pyreadstat keeps the interpreter's lock, which can change hands only during a call of a method written in Python.
    """

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size)


def _text(value: object, digits: int, single: bool) -> str:
    """Write a value as text. A 0.7 in `single` precision must not become 0.69999999, which is below a cut of 0.7."""
    if not isinstance(value, int | float):
        return str(value).strip()
    if float(value).is_integer() and abs(value) < 1e16:
        return str(int(value)).zfill(digits)
    return str(np.float32(value) if single else value)
