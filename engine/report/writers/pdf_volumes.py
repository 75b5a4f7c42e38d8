"""Joining the volumes of a long report into one tagged PDF file. Section numbers are those of ISO 32000-1.

The libraries that join PDF files drop their tags. This reads only what typst writes: one cross-reference table, no
object streams, and flat trees of pages, parents and ids.
"""

import re
import struct
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import pairwise

from engine.progress import Progress

# Brackets and escapes are matched so that the inside of a string, which may be the user's text, is left alone.
_TOKEN = re.compile(rb"(\d+) 0 R|(/StructParents? )(\d+)|(/ID\(\w+\)|/Headers\[[^]]*])|\\.|[()]")
_LINK_TO_HEADING = re.compile(rb"/A<<[^>]*/URI\(heading:(\d+)\)>>(.*)/Contents\(heading:\d+\)")
# The objects of which a document has just one. Those of every volume become these, under their first numbers.
_CATALOG, _PAGES, _BOOKMARKS, _TAGS, _DOCUMENT, _METADATA, _INFO = _SHARED = range(1, 8)
_IN_A_STREAM = 200  # objects


class Volume:
    """A PDF file that typst has made of some of a report's sections."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        start = int(content[content.rindex(b"startxref") :].split()[1])
        table, _, self.trailer = content[start:].partition(b"trailer")
        # Arrays, since a report can have a quarter of a million objects. Object 0 is never used.
        self._offsets = array("Q", map(int, re.findall(rb"(\d{10}) \d{5} [fn]", table)))
        self._ends = array("Q", sorted([*self._offsets, start]))
        catalog = _reference(self.trailer, b"Root")
        pages, bookmarks, tags, metadata = (
            _reference(self[catalog], key) for key in (b"Pages", b"Outlines", b"StructTreeRoot", b"Metadata")
        )
        document, info = _references(_array(self[tags], b"K"))[0], _reference(self.trailer, b"Info")
        self.shared = dict(zip(_SHARED, (catalog, pages, bookmarks, tags, document, metadata, info), strict=True))
        self.pages = _references(_array(self[pages], b"Kids"))
        # The object that says where each heading is, in reading order.
        self.destinations = list(self._destinations(bookmarks)) if bookmarks else []

    def __getitem__(self, number: int) -> bytes:
        start = self._offsets[number]
        end = self._ends[bisect_right(self._ends, start)]
        return self.content[start:end].partition(b" obj\n")[2].rpartition(b"\nendobj")[0]

    @property
    def numbers(self) -> range:
        """The numbers of its objects."""
        return range(1, len(self._offsets))

    @property
    def heading_pages(self) -> list[int]:
        """The page of each heading, counted from 0."""
        return [self.pages.index(_references(self[each])[0]) for each in self.destinations]

    def _destinations(self, parent: int) -> Iterator[int]:
        bookmark = _reference(self[parent], b"First")
        while bookmark:
            yield int(re.findall(rb"/Dest (\d+) 0 R", self[bookmark])[-1])  # the last, since it follows the title
            yield from self._destinations(bookmark)
            bookmark = _reference(self[bookmark], b"Next")


def joined(volumes: Sequence[Volume], progress: Progress) -> bytes:
    """Give one PDF file with the pages, tags and bookmarks of all the volumes, and the properties of the first.

    A volume's first heading must be of level 1, and the first volume must have one. A link to the address "heading:7"
    becomes a link to the report's eighth heading.
    """
    moved: list[_Moved] = []
    for volume in volumes:
        moved.append(_Moved(volume, moved[-1] if moved else None))
    destinations = [each.number(old) for each in moved for old in each.volume.destinations]
    objects = _Objects(volumes[0].content[: volumes[0].content.index(b"\n\n") + 2], moved[-1].last_number)
    neighbours: dict[int, bytes] = {}
    for before, after in pairwise(each for each in moved if each.volume.destinations):
        last, first = before.bookmark(b"Last"), after.bookmark(b"First")
        neighbours[last] = neighbours.get(last, b"") + b"/Next %d 0 R" % first
        neighbours[first] = b"/Prev %d 0 R" % last
    for each in moved:
        for old in each.volume.numbers:
            number, body = each.number(old), each.body(old)
            if number in neighbours:
                body = b"<<" + neighbours[number] + body[2:]
            elif body.startswith(b"<</Type/Annot"):
                body = _LINK_TO_HEADING.sub(
                    lambda link: b"/Dest %d 0 R%b/Contents(Section)" % (destinations[int(link[1])], link[2]), body
                )
            if number not in _SHARED:
                objects.add(number, body)
        progress.advance(1 / len(moved))
    for number, body in _shared_objects(moved).items():
        objects.add(number, body)
    return objects.finish(volumes[0].trailer[volumes[0].trailer.index(b"/ID") :].partition(b">>")[0])


class _Moved:
    """A volume whose objects, keys in the parent tree (14.7.4.4) and ids follow those of the volume `before` it."""

    def __init__(self, volume: Volume, before: "_Moved | None") -> None:
        self.volume = volume
        self._index: int = before._index + 1 if before else 0
        self._first_key: int = before.next_key if before else 0
        self._shift: int = before.last_number if before else _SHARED[-1]
        self._shared = {old: new for new, old in volume.shared.items()}
        self.last_number: int = self._shift + len(volume.numbers)
        self.next_key: int = self._first_key + int(re.findall(rb"NextKey (\d+)", volume[volume.shared[_TAGS]])[0])

    def number(self, old: int) -> int:
        return self._shared.get(old) or old + self._shift

    def body(self, old: int) -> bytes:
        """Give an object with its new references, keys and ids."""
        depth = 0

        def replaced(token: re.Match[bytes]) -> bytes:
            nonlocal depth
            if depth or not token.lastindex:
                depth += (token[0] == b"(") - (token[0] == b")")
                return token[0]
            if token[1]:
                return b"%d 0 R" % self.number(int(token[1]))
            return self._with_new_ids(token[4]) if token[4] else b"%b%d" % (token[2], self._first_key + int(token[3]))

        body = self.volume[old]
        end = body.index(b"\nstream\n") if body.endswith(b"endstream") else len(body)
        return _TOKEN.sub(replaced, body[:end]) + body[end:]

    def shared(self, number: int) -> bytes:
        return self.body(self.volume.shared[number])

    def bookmark(self, end: bytes) -> int:
        """Give the number of the "First" or "Last" of the outermost bookmarks."""
        return _reference(self.shared(_BOOKMARKS), end)

    def trees(self) -> tuple[bytes, bytes]:
        """Give the entries of the parent tree, and those of the tree of the ids of tables' headings."""
        tags = self.shared(_TAGS)
        entries = re.findall(rb"(\d+) (\d+ 0 R)", _array(tags, b"Nums"))
        parents = b" ".join(b"%d %b" % (self._first_key + int(key), parent) for key, parent in entries)
        return parents, self._with_new_ids(_array(tags, b"Names"))

    def _with_new_ids(self, strings: bytes) -> bytes:
        return strings.replace(b"(", b"(%04d" % self._index)  # of one length, because the tree must be sorted


def _shared_objects(moved: Sequence[_Moved]) -> dict[int, bytes]:
    def gathered(number: int, key: bytes) -> bytes:
        return b" ".join(_array(each.shared(number), key) for each in moved)

    first, headed = moved[0], [each for each in moved if each.volume.destinations]
    pages = sum(len(each.volume.pages) for each in moved)
    bookmarks = sum(int(re.findall(rb"/Count (\d+)", each.shared(_BOOKMARKS))[0]) for each in headed)
    parents, ids = (b" ".join(entries) for entries in zip(*(each.trees() for each in moved), strict=True))
    roles = first.shared(_TAGS).partition(b"/K[")[0]
    metadata = first.shared(_METADATA).partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
    metadata = re.sub(rb"(?<=:NPages>)\d+", b"%d" % pages, metadata)
    return {
        _CATALOG: first.shared(_CATALOG),
        _PAGES: b"<</Type/Pages/Count %d/Kids[%b]>>" % (pages, gathered(_PAGES, b"Kids")),
        _BOOKMARKS: b"<</Type/Outlines/First %d 0 R/Last %d 0 R/Count %d>>"
        % (first.bookmark(b"First"), headed[-1].bookmark(b"Last"), bookmarks),
        _TAGS: b"%b/K[%d 0 R]/ParentTree<</Nums[%b]>>/IDTree<</Names[%b]>>/ParentTreeNextKey %d>>"
        % (roles, _DOCUMENT, parents, ids, moved[-1].next_key),
        _DOCUMENT: b"<</Type/StructElem/S/Document/P %d 0 R/K[%b]>>" % (_TAGS, gathered(_DOCUMENT, b"K")),
        _METADATA: b"<</Length %d/Type/Metadata/Subtype/XML>>\nstream\n%b\nendstream" % (len(metadata), metadata),
        _INFO: first.shared(_INFO),
    }


class _Objects:
    """A PDF file that is being written, after its `header`, from objects with numbers up to `last`.

    Tags are most of a report, so objects are gathered into compressed streams (7.5.7).
    """

    _ENTRY = struct.Struct(">BIH")  # of the cross-reference stream (7.5.8). One of zeros is an unused number

    def __init__(self, header: bytes, last: int) -> None:
        self._file = BytesIO()
        self._file.write(header)
        self._entries = bytearray(self._ENTRY.size * (last + 1))
        self._enter(0, 0, 0, 65535)
        self._gathered: dict[int, bytes] = {}

    def add(self, number: int, body: bytes) -> None:
        if body.endswith(b"endstream"):
            self._enter(number, 1, self._file.tell(), 0)
            self._file.write(b"%d 0 obj\n%b\nendobj\n" % (number, body))
        else:
            self._gathered[number] = body + b"\n"
            if len(self._gathered) == _IN_A_STREAM:
                self._write_gathered()

    def finish(self, identifier: bytes) -> bytes:
        """Add the cross-reference stream, and give the file's content."""
        self._write_gathered()
        number, start = self._new_number(), self._file.tell()
        self._enter(number, 1, start, 0)
        keys = b"/Type/XRef/W[1 4 2]/Size %d/Root %d 0 R/Info %d 0 R%b" % (number + 1, _CATALOG, _INFO, identifier)
        self._add_stream(number, keys, bytes(self._entries))
        self._file.write(b"startxref\n%d\n%%%%EOF" % start)
        return self._file.getvalue()

    def _write_gathered(self) -> None:
        gathered, self._gathered = self._gathered, {}
        if not gathered:
            return
        stream, index, offset = self._new_number(), b"", 0
        for place, (number, body) in enumerate(gathered.items()):
            self._enter(number, 2, stream, place)
            index += b"%d %d " % (number, offset)
            offset += len(body)
        keys = b"/Type/ObjStm/N %d/First %d" % (len(gathered), len(index))
        self._add_stream(stream, keys, index + b"".join(gathered.values()))

    def _add_stream(self, number: int, keys: bytes, content: bytes) -> None:
        packed = zlib.compress(content)
        self.add(number, b"<<%b/Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (keys, len(packed), packed))

    def _new_number(self) -> int:
        self._entries += bytes(self._ENTRY.size)
        return len(self._entries) // self._ENTRY.size - 1

    def _enter(self, number: int, *fields: int) -> None:
        self._ENTRY.pack_into(self._entries, number * self._ENTRY.size, *fields)


def _reference(dictionary: bytes, key: bytes) -> int:
    """Give the number of the object that a key refers to, or 0 if it is absent. The key must precede any title."""
    found = re.search(rb"/%b (\d+) 0 R" % key, dictionary.partition(b"/Title(")[0])
    return int(found[1]) if found else 0


def _references(array: bytes) -> list[int]:
    return [int(number) for number in re.findall(rb"(\d+) 0 R", array)]


def _array(dictionary: bytes, key: bytes) -> bytes:
    """Give what is between the brackets of a key's array, which is nothing if the key is absent."""
    return dictionary.partition(b"/%b[" % key)[2].partition(b"]")[0]
