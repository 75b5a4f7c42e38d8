"""Large tables inside settings: a bank, a student file, a response matrix."""

import hashlib
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple, Self

from pydantic_core import core_schema

# The context of a dump that leaves out which file each table came from.
CONTENT_ONLY = "content only"
GZIP = 16 + zlib.MAX_WBITS  # the `wbits` with which zlib reads and writes gzip's format

TableSink = Callable[["StoredTable"], None]
TableSource = Callable[[type["StoredTable"], str, dict[str, Any]], "StoredTable"]  # by kind, checksum and details


def all_text(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


class Packed(NamedTuple):
    """Bytes in gzip's format, with the `size` and SHA-256 of the original."""

    gzipped: bytes
    size: int
    checksum: str

    @classmethod
    def of(cls, parts: Iterable[bytes]) -> Self:
        """Compress content as its `parts` come, quickly rather than tightly, so that the whole is never held."""
        packer, digest, size, gzipped = zlib.compressobj(level=1, wbits=GZIP), hashlib.sha256(), 0, []
        for part in parts:
            gzipped.append(packer.compress(part))
            digest.update(part)
            size += len(part)
        return cls(b"".join([*gzipped, packer.flush()]), size, digest.hexdigest())


class StoredTable(ABC):
    """An immutable table that a project file keeps as a CSV member of its own, outside the JSON.

    Settings that hold one dump it as `{"table": checksum, **details}`, so fingerprints follow its content.
    The project file passes a TableSink as the context of a dump, and a TableSource as that of a validation.
    """

    @abstractmethod
    def to_csv(self) -> bytes:
        """Write the table's rows as CSV, from which `from_csv` restores them exactly."""

    @classmethod
    @abstractmethod
    def from_csv(cls, content: bytes, **details: Any) -> Self:
        """Make a table from what `to_csv` and `details` gave."""

    @classmethod
    def restored(cls, content: bytes, details: dict[str, Any], packed: Packed | None) -> Self:
        """Make a table from a project file. Raises ValueError, among others, if `details` do not fit its rows."""
        table = cls.from_csv(content, **details)
        if packed:
            table.__dict__["packed"] = packed
        if not table.sound():
            raise ValueError("A table does not match its description.")
        return table

    @abstractmethod
    def sound(self) -> bool:
        """Check that the details are of the right types, and fit the rows."""

    def details(self) -> dict[str, Any]:
        """Give the JSON values that describe the table, such as the file that it came from."""
        return {}

    @cached_property
    def packed(self) -> Packed:
        """The compressed rows. They are cached, so that later saves and recovery copies only copy them."""
        return Packed.of([self.to_csv()])

    @cached_property
    def checksum(self) -> str:
        return self.packed.checksum

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, _handler: Any) -> core_schema.CoreSchema:
        def load(value: Any, info: core_schema.ValidationInfo) -> StoredTable:
            if isinstance(value, cls):
                return value
            if not (callable(info.context) and isinstance(value, dict) and "table" in value):
                raise ValueError("A table is expected here.")
            details = dict(value)
            return info.context(cls, details.pop("table"), details)

        def dump(table: StoredTable, info: core_schema.SerializationInfo) -> dict[str, Any]:
            if callable(info.context):
                info.context(table)
            details = table.details()
            if info.context == CONTENT_ONLY:
                details = {key: value for key, value in details.items() if key not in ("source", "sources")}
            return {"table": table.checksum, **details}

        return core_schema.with_info_plain_validator_function(
            load, serialization=core_schema.plain_serializer_function_ser_schema(dump, info_arg=True)
        )
