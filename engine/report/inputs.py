"""The last section of a report: its inputs with their checksums, the seeds, and Cutline's version."""

import hashlib
import json
from collections.abc import Iterator

from engine import __version__
from engine.analyses import in_order
from engine.analyses.topic import Material
from engine.blocks.content import Block, Column, Paragraph, Table
from engine.errors import counted
from engine.irt.bank import Bank, Source
from engine.irt.people import PersonTable
from engine.irt.responses import Responses
from engine.irt.scales import TableScale
from engine.model.analysis import Analysis
from engine.model.test import Test
from engine.references import RESPONSES, references_in
from engine.report.scope import tests_of
from engine.stored import StoredTable

_DIGITS = 16  # of 64: plenty to tell files apart, and short enough to compare by eye
_OWN_TABLES = {"true_bank": "True parameters", "true": "True abilities"}  # others go by the name of their setting


def reproduction(material: Material) -> list[Block]:
    """Say how to reproduce the report, with a table of inputs or, if the tests' details are left out, a line each."""
    tests = material.tests
    version = f"Made with Cutline {__version__}. The same inputs, settings and seeds give the same results."
    note = (
        f"A checksum is the first {_DIGITS} digits of a SHA-256 digest: of a file as it was imported, or of the "
        "settings and data of an analysis."
    )
    if not material.detailed:
        return [Paragraph(line, "small") for line in (f"{version} {note}", *_in_brief(material))]
    columns = [Column(name, "text") for name in ("Test", "Input", "Details", "Checksum")]
    rows = [("" if k else test.name, *row) for test in tests for k, row in enumerate(_rows(material, test))]
    first = 1 if len(tests) == 1 else 0  # a single test needs no column
    return [Table("Inputs and checksums", columns[first:], [row[first:] for row in rows], note), Paragraph(version)]


def _rows(material: Material, test: Test) -> Iterator[tuple[str, str, str]]:
    """Yield the name, details and checksum of each of a test's inputs and reported analyses."""
    for table in _tables(material, test):
        kind, size = _described(table)
        if not (sources := _sources(table)):
            yield kind, f"{size}, entered in Cutline", table.checksum[:_DIGITS]
        for k, source in enumerate(sources):
            details = "; ".join(filter(None, ("" if k else size, source.reading)))
            yield f"{kind}: {source.file}", details, source.checksum[:_DIGITS]
    if isinstance(test.scale, TableScale):
        for form, rows in test.scale.tables.items():
            title = f"Conversion table: {form}" if form and test.scale.other_forms else "Conversion table"
            yield title, f"{counted(len(rows), 'row')}, as kept in the project", _digest(rows)
    for analysis in _reported(material, test):
        for what, source in _own_sources(analysis):
            yield f"{what} of {analysis.name}: {source.file}", source.reading, source.checksum[:_DIGITS]
        seed = getattr(analysis, "seed", None)
        details = "No random numbers" if seed is None else f"Seed {seed}"
        yield f"Analysis: {analysis.name}", details, material.result(analysis).fingerprint[:_DIGITS]


def _in_brief(material: Material) -> Iterator[str]:
    """Describe each test's inputs in one line, with a single checksum for all of its reported analyses.

    Files that all of several tests share, such as a vendor's workbooks, come first and once.
    """
    files = [
        dict.fromkeys(_in_a_line(source) for table in _tables(material, test) for source in _sources(table))
        for test in material.tests
    ]
    shared = [file for file in files[0] if all(file in own for own in files)] if len(files) > 1 else []
    if shared:
        yield f"All tests: {'; '.join(shared)}."
    for test, own in zip(material.tests, files, strict=True):
        analyses = _reported(material, test)
        parts = [file for file in own if file not in shared]
        parts += dict.fromkeys(_in_a_line(source) for each in analyses for _, source in _own_sources(each))
        parts.append(f"analyses {_digest([material.result(each).fingerprint for each in analyses])}")
        seeds = dict.fromkeys(getattr(analysis, "seed", None) for analysis in analyses)
        parts += [f"seed {seed}" for seed in seeds if seed is not None]
        yield f"{test.name}: {'; '.join(parts)}."


def _in_a_line(source: Source) -> str:
    return f"{source.file} {source.checksum[:_DIGITS]}"


def _reported(material: Material, test: Test) -> list[Analysis]:
    return in_order(each for each in material.analyses if test.id in tests_of(each))


def _tables(material: Material, test: Test) -> list[StoredTable]:
    """List every table of data that the test holds, apart from response files that no reported analysis reads."""
    referents = (each for analysis in _reported(material, test) for each in references_in(analysis, {RESPONSES}))
    responses = {each.name: test.responses_named(each.name) for each in referents if each.test == test.id}
    found: list[StoredTable] = []
    test.model_copy(update={"responses": responses}).model_dump(mode="json", context=found.append)
    return [table for table in {t.checksum: t for t in found}.values() if not isinstance(table, Bank) or table.items]


def _sources(table: StoredTable) -> list[Source]:
    if isinstance(table, Bank):
        return list(table.sources)
    return [table.source] if isinstance(table, PersonTable) and table.source else []


def _own_sources(analysis: Analysis) -> list[tuple[str, Source]]:
    """List the files of the tables that an analysis holds itself, each after what it is."""
    tables = [(name, table) for name, table in analysis if isinstance(table, StoredTable)]
    return [(_OWN_TABLES.get(name, name.capitalize()), source) for name, table in tables for source in _sources(table)]


def _described(table: StoredTable) -> tuple[str, str]:
    """Say what kind of table this is, and how large."""
    if isinstance(table, Bank):
        return "Items", counted(len(table.items), "item")
    assert isinstance(table, PersonTable)
    missing = f", and {table.missing:,} left out for lack of a score" if table.missing else ""
    return "Responses" if isinstance(table, Responses) else "Students", counted(table.count, "student") + missing


def _digest(values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:_DIGITS]
