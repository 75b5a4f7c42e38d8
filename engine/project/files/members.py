"""Moving members into and out of a zip while they are still deflated, so that a table is compressed only once.

zipfile has no call for that. Each function lets it handle the member as a stored one, and sees to the difference.
"""

import copy
import io
import threading
import zipfile
import zlib
from typing import IO

from engine.stored import Packed

_OPENING = threading.Lock()  # zipfile counts its open members without one


def write_member(archive: zipfile.ZipFile, file: IO[bytes], name: str, packed: Packed) -> None:
    """`file` is the one that `archive` writes to."""
    entry = zipfile.ZipInfo(name)
    archive.writestr(entry, packed.deflated, zipfile.ZIP_STORED)
    entry.compress_type, entry.file_size, entry.CRC = zipfile.ZIP_DEFLATED, packed.size, packed.crc
    file.seek(entry.header_offset)
    file.write(entry.FileHeader())
    file.seek(0, io.SEEK_END)


def read_member(archive: zipfile.ZipFile, name: str) -> tuple[bytes, Packed]:
    """Never unpacks more than the size that the zip's directory declares. Raises ValueError, among others."""
    if name not in archive.NameToInfo:
        raise ValueError(f"it lacks {name}")
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it was packed again by another program")
    raw = copy.copy(entry)
    raw.compress_type, raw.file_size = zipfile.ZIP_STORED, entry.compress_size
    del raw.CRC
    with _OPENING:
        content = archive.read(raw)
    deflated = None
    if entry.compress_type == zipfile.ZIP_DEFLATED:
        deflated, inflater = content, zlib.decompressobj(-zlib.MAX_WBITS)
        content = inflater.decompress(deflated, entry.file_size + 1)
        if not inflater.eof:
            raise EOFError
    packed = Packed.of(content, deflated)
    if (packed.size, packed.crc) != (entry.file_size, entry.CRC):
        raise zipfile.BadZipFile
    return content, packed
