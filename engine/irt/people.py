"""The base of tables that have a row for each student, such as scores and responses.

Such a table holds the students' groups, but never a name or an id. It can drop its rows, for a copy that is shared.
"""

import hashlib
import io
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.irt.bank import Source
from engine.stored import Packed, StoredTable, all_text

_CHUNK_ROWS = 20_000  # few enough that a worker does not hold the interpreter's lock for long


class Grouping(NamedTuple):
    """A column that sorts students into groups, such as gender.

    `codes`, shaped (people,), are indices into `labels`. The label "" stands for an empty cell.
    """

    name: str
    labels: tuple[str, ...]
    codes: NDArray[np.uint8]


@dataclass(frozen=True, eq=False, kw_only=True)
class PersonTable(StoredTable):
    """A table with a row for each student, or for each line of a frequency table.

    `missing` counts the students in the file who had no score, and who are not among the rows. In a copy for sharing
    there are no rows, and `withheld` counts the students that there were.
    """

    _DTYPE: ClassVar[type[np.number[Any]]] = np.float64  # of `columns`

    groups: tuple[Grouping, ...] = ()
    source: Source | None = None
    missing: int = 0
    withheld: int = 0

    @abstractmethod
    def columns(self) -> dict[str, NDArray[Any]]:
        """Give the numeric columns by name, without the groups. Each is shaped (rows,)."""

    @classmethod
    @abstractmethod
    def _fields(cls, columns: dict[str, NDArray[Any]], details: dict[str, Any]) -> dict[str, Any]:
        """Rebuild the subclass's own fields from what its `columns` and `details` gave."""

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of students, withheld or not."""

    def require_rows(self) -> None:
        """Raise InputError if this is a copy for sharing, which has no rows."""
        if self.withheld:
            raise InputError(
                "This copy was saved for sharing, without its student rows. Its saved results show in the window "
                "while its settings are unchanged. To compute anything afresh, import the students' file again."
            )

    def without_rows(self) -> Self:
        """Make the copy for sharing, which keeps the columns, the groups' labels and the number of students."""
        header = self._header().encode()
        return self.from_csv(header, **{**self.details(), "withheld": self.count})

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, type(self)) and self.checksum == other.checksum and self.details() == other.details()
        )

    def __hash__(self) -> int:
        return hash(self.checksum)

    def __repr__(self) -> str:
        """Show no row, because validation errors and logs print their inputs."""
        return f"{type(self).__name__}({self.count} students)"

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of the numbers themselves, so that a fingerprint need not wait for them to be written as text."""
        digest = hashlib.sha256(self._header().encode())
        for column in self._all_columns():
            if column.dtype.kind == "f":  # text keeps neither the sign of a zero nor that of a NaN
                column = np.where(np.isnan(column), np.nan, column + 0.0)
            digest.update(np.ascontiguousarray(column).data)
        return digest.hexdigest()

    def sound(self) -> bool:
        return (
            all(type(count) is int and count >= 0 for count in (self.missing, self.withheld))
            and bool(self.withheld) != bool(len(self._all_columns()[0]))
            and all_text(self.source or ())
            and all(all_text((name, *labels)) and (codes < len(labels)).all() for name, labels, codes in self.groups)
        )

    def details(self) -> dict[str, Any]:
        return {
            "groups": [[group.name, list(group.labels)] for group in self.groups],
            "source": self.source and list(self.source),
            "missing": self.missing,
            "withheld": self.withheld,
        }

    def to_csv(self) -> bytes:
        return b"".join(self._csv_parts())

    @cached_property
    def packed(self) -> Packed:
        return Packed.of(self._csv_parts())

    def _csv_parts(self) -> Iterator[bytes]:
        columns = self._all_columns()
        yield self._header().encode()
        for start in range(0, len(columns[0]), _CHUNK_ROWS):
            cells = [_cells(each[start : start + _CHUNK_ROWS], "," if k else "\n") for k, each in enumerate(columns)]
            yield np.hstack(cells).tobytes().translate(None, b"\0")

    @classmethod
    def from_csv(cls, content: bytes, **details: Any) -> Self:
        import pandas as pd  # slow to load. It reads each float exactly, and lets the window run meanwhile

        codes: dict[str, Any] = {f"group{k + 1}": np.uint8 for k in range(len(details["groups"]))}
        rows = pd.read_csv(io.BytesIO(content), dtype=defaultdict(lambda: cls._DTYPE, codes), index_col=False)
        columns = {name: rows[name].to_numpy() for name in rows.columns}
        groups = tuple(
            Grouping(name, tuple(labels), columns.pop(column))
            for column, (name, labels) in zip(codes, details["groups"], strict=True)
        )
        source = details["source"] and Source(*details["source"])
        fields = cls._fields(columns, details)
        return cls(**fields, groups=groups, source=source, missing=details["missing"], withheld=details["withheld"])

    def _header(self) -> str:
        return ",".join([*self.columns(), *(f"group{k + 1}" for k in range(len(self.groups)))])

    def _all_columns(self) -> list[NDArray[Any]]:
        return [*self.columns().values(), *(group.codes for group in self.groups)]


def _cells(column: NDArray[Any], separator: str) -> NDArray[np.uint8]:
    """Write each value as text after `separator`, as bytes shaped (rows, characters) and padded with zeros.

    Scores and codes repeat, so each distinct value is formatted only once.
    """
    if column.itemsize == 1:
        values, index = np.arange(-1, int(column.max()) + 1), column.astype(np.intp) + 1
    else:
        values, index = np.unique(column, return_inverse=True)
    texts = np.array([f"{separator}{value}" for value in values.tolist()], dtype=np.bytes_)
    return texts[index].view(np.uint8).reshape(len(column), -1)
