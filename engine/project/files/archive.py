"""The project file, .cutline, which holds all of a project's settings, data and results.

It is a zip. Its manifest, project.json, has the format's number, the settings and the checksum of every other member.
Banks, students and responses are under tables/, and each analysis's result is under results/.
"""

import csv
import json
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from engine import __version__
from engine.analyses.results import Results, every_case
from engine.errors import InputError, located
from engine.files import replacing, undo_interrupted_write
from engine.model.test import Test
from engine.progress import Progress
from engine.project.files import saved_results
from engine.project.files.members import CheckedMembers, Read, checksum_of, read_member, size_of, write_member
from engine.project.files.migrations import current_format, migrate
from engine.project.model import Project
from engine.project.run import place_of
from engine.settings import explain
from engine.stored import Packed, StoredTable

SUFFIX = ".cutline"
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_MANIFEST_BYTES = 100_000_000
_MANIFEST = "project.json"
_THREADS = 2  # each thread holds a whole table as text, so more would cost memory
# What a cut-off, overwritten or edited archive raises on its way through zipfile, json, csv, pandas and pydantic.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    csv.Error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    ArithmeticError,
    AttributeError,
    RuntimeError,
    StopIteration,
)


class Overtaken(InputError):
    """The error that someone else has saved the file since the revision that a save was meant to replace."""


def save_project(
    path: Path, project: Project, results: Results, *, over: str | None = None, progress: Progress | None = None
) -> str:
    """Write a project and each analysis's latest result, and return the file's new `revision`.

    The earlier file is replaced in one step, or not at all. Raises InputError if it cannot be written, and Overtaken if
    `over` is given and the file now has another revision.
    """
    progress = progress or Progress()
    members = _members(project, results, progress.part(0.5))
    sizes = {name: size_of(content) for name, content in members.items()}
    _check_size(sizes)
    total = sum(sizes.values())

    def check_revision() -> None:
        progress.check()
        if over is not None and path.exists() and revision(path) != over:
            path.open("rb").close()  # a file that another program holds fails here, and is not taken for changed
            raise Overtaken(f"{path} was not replaced, because someone else has saved it in the meantime.")

    with (
        replacing(path, check_revision) as draft,
        draft.open("r+b") as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        for name, content in members.items():
            write_member(archive, name, content)
            progress.advance(0.5 * sizes[name] / total)
    return checksum_of(members[_MANIFEST])


def load_project(path: Path, tell: Callable[[str], object] | None = None) -> tuple[Project, Results]:
    """Read a project file of this or any earlier format. `tell` is given each change that the analyst should know of.

    Raises InputError, with the cause, for a file that is missing, damaged or from a later release. A damaged result is
    left out, and named in the results' `dropped`.
    """
    with located(path.name), _opened(path) as archive:
        manifest = json.loads(read_member(archive, _MANIFEST))
        if type(manifest["format"]) is not int or manifest["format"] < 1:
            raise ValueError("it has no format number")
        if manifest["format"] > current_format():
            raise InputError(
                f"The project was saved by a newer Cutline (version {manifest.get('program')!s:.20}, format "
                f"{manifest['format']}). Install that version or a later one to open it."
            )
        checksums, sizes = dict(manifest["checksums"]), dict(manifest.get("sizes", {}))
        members = CheckedMembers(archive, checksums, sizes)
        _check_size(_declared_sizes(archive) | sizes)
        read = migrate(manifest, members.read)
        # A step may have changed a table, and then the file's own copy of it must not be saved again.
        packed = members.packed if manifest["format"] == current_format() else {}
        project = _project(manifest["project"], read, packed)
        results = _results(project, checksums, read)
    return (_with_weights_counted(project, tell) if manifest["format"] == 1 else project), results


def revision(path: Path) -> str:
    """Give a digest of a project file's content. It is the manifest's, which holds the checksums of all the rest.

    It is empty if there is no file. Take it before loading, so that a save in between counts as a change.
    """
    try:
        with _opened(path) as archive:
            return checksum_of(read_member(archive, _MANIFEST))
    except InputError as error:
        return "" if isinstance(error.__cause__, FileNotFoundError) else "unreadable"


def _members(project: Project, results: Results, progress: Progress) -> dict[str, bytes | Packed]:
    """Give the content of every member of the file by its name, with the manifest first."""
    members: dict[str, bytes | Packed] = {}
    for analysis in every_case(project):
        if result := results.latest(project, analysis):
            members |= saved_results.pack(analysis.id, result)
    tables: list[StoredTable] = []
    settings = project.model_dump(mode="json", context=tables.append)
    for table in tables:
        members[_table_member(table.checksum)] = table.packed
        progress.advance(1 / len(tables))
    manifest = {
        "format": current_format(),
        "program": __version__,
        "project": settings,
        "checksums": {name: checksum_of(content) for name, content in members.items()},
        "sizes": {name: content.size for name, content in members.items() if isinstance(content, Packed)},
    }
    return {_MANIFEST: json.dumps(manifest).encode(), **members}


def _table_member(checksum: str) -> str:
    return f"tables/{checksum}.csv.gz"


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open the zip, and turn whatever goes wrong while it is read into an InputError.

    Members are read into memory by name. Nothing is extracted, and no name is ever used as a path.
    """
    undo_interrupted_write(path)
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(_declared_sizes(archive))
            yield archive
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"The file could not be read. {error.strerror or 'It is damaged'}.") from error
    except MemoryError:
        raise InputError("There is not enough memory to open the project.") from None
    except _DAMAGE as error:
        raise InputError(f"The file is damaged or is not a Cutline project ({_cause(error):.200}).") from error


def _cause(error: Exception) -> str:
    """Say in a few words what an error shows to be wrong with the file."""
    if isinstance(error, ValidationError):
        return explain(error.errors()[0]).rstrip(".")
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    if isinstance(error, zipfile.BadZipFile | zlib.error | EOFError):
        return "it was cut short or overwritten, or is another kind of file"
    return str(error).partition("\n")[0]


def _declared_sizes(archive: zipfile.ZipFile) -> dict[str, int]:
    return {member.filename: member.file_size for member in archive.infolist()}


def _check_size(sizes: dict[str, int]) -> None:
    for size, limit in ((sum(sizes.values()), MAX_UNPACKED_BYTES), (sizes.get(_MANIFEST, 0), MAX_MANIFEST_BYTES)):
        if size > limit:
            raise InputError(
                f"The project unpacks to {size / 1e6:,.0f} MB, past the limit of {limit / 1e6:,.0f} MB. "
                "Divide its tests among several projects."
            )


def _project(settings: Any, read: Read, packed: Mapping[str, Packed]) -> Project:
    """Validate a manifest's settings, and read their tables. `packed` has those as the file holds them."""
    tables: dict[str, StoredTable] = {}

    def fetch(kind: type[StoredTable], checksum: str, details: dict[str, Any]) -> StoredTable:
        """Read a table once, so that tests which share it in the file also share it in memory."""
        key, name = json.dumps([kind.__name__, checksum, details]), _table_member(checksum)
        return tables.get(key) or tables.setdefault(key, kind.restored(read(name), details, packed.get(name)))

    Test.model_rebuild()  # builds the deferred schema now, since two threads must not build it at once
    with ThreadPoolExecutor(_THREADS) as pool:  # zlib and pandas release the GIL
        tests = list(pool.map(partial(Test.model_validate, context=fetch), settings["tests"]))
    project = Project.model_validate({**settings, "tests": tests}, context=fetch)
    if not project.tests:
        raise ValueError("it has no tests")
    return project


def _with_weights_counted(project: Project, tell: Callable[[str], object] | None) -> Project:
    """Count the item weights that format 1 held as an attribute. The results that this changes go out of date."""
    from engine.project.editing.weights import with_weights_counted  # loaded late, as it needs the importer

    project, messages = with_weights_counted(project)
    if tell:
        for message in messages:
            tell(message)
    return project


def _results(project: Project, members: Container[str], read: Read) -> Results:
    results = Results()
    for analysis in every_case(project):
        try:
            if saved_results.description_of(analysis.id) in members:
                results.add(analysis, saved_results.unpack(project, analysis, read))
        except _DAMAGE:
            results.dropped.append(place_of(project, analysis))
    return results
