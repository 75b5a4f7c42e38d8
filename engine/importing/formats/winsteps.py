"""The reader of Winsteps' item files (IFILE) and structure files (SFILE). A step is measure + threshold.

Measures stay in the units of the run, which are also those of its cuts and student measures. The slope is then 1 /
USCALE, and UMEAN is not needed.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from engine.errors import InputError
from engine.importing.document import InputFile
from engine.importing.layout import key
from engine.importing.reading import BadRow, ItemFile, Reading, all_numbers, to_cell
from engine.importing.table import filled_rows
from engine.irt.bank import Item
from engine.numbers import parse_number

_PERSONS = re.compile(r"\W*(person|pupil|student|examinee|candidate|kid|child|case|patient)", re.IGNORECASE)
_UNUSABLE = {
    0: "Its score is extreme, so its measure is only extrapolated",
    -1: "Its score is extreme, so its measure is only extrapolated",
    -2: "It has no responses",
    -3: "It was deleted from the run",
}

Record = dict[str, str]


class _Structure(NamedTuple):
    """The thresholds of an SFILE, by entry number and then by category. A scale for all items has the entry ""."""

    name: str
    thresholds: dict[str, dict[float, float]]


def read(file: ItemFile) -> Reading | None:
    """Read an IFILE, with any SFILE among its companions, or return None for any other file. Raises InputError."""
    found = _records(file)
    if found is None:
        if is_structure_file(file):
            cause = "This is a Winsteps SFILE. Open the IFILE, and add this one (Add Steps or Attributes, or --with)."
            raise InputError(f"{file.document.name}: {cause}")
        return None
    title, records = found
    name = file.document.name
    if _PERSONS.match(title):
        raise InputError(f"{name}, line 1: This is a Winsteps person file (PFILE). Open the item file (IFILE).")
    structure = _take_structure(file.companions)
    if structure is None:
        for line, record in records:
            score, count = (parse_number(record.get(column, "")) for column in ("score", "count"))
            if score is not None and count is not None and score > count:
                raise InputError(
                    f"{name}, line {line}: SCORE is above COUNT, so the items have more than two categories. "
                    "Add the run's SFILE (Add Steps or Attributes, or --with)."
                )
    weighted = any(parse_number(record.get("weight", "")) not in (None, 1) for _, record in records)
    reading = Reading("Winsteps item file", ("Entry", "Weight") if weighted else ("Entry",), in_user_units=True)
    if weighted:
        reading.notes.append("Winsteps weights its measures too. Cutline's pattern scores count each item once.")
    if structure is None:
        reading.notes.append("With no SFILE every item is read as right or wrong. Add it if any has partial credit.")
    # With shared groupings, one entry in the SFILE stands for its group.
    leaders = {_grouping(r): r["entry"] for _, r in records if structure and r["entry"] in structure.thresholds}
    for line, record in records:
        entry = record["entry"]
        id_ = record.get("name") or entry
        attributes = (entry, record.get("weight", "")) if weighted else (entry,)
        try:
            item = _item(id_, record, structure, leaders)
            reading.add(line, item.with_attributes(attributes))
        except BadRow as error:
            reading.add_bad(line, id_, error, attributes)
            continue
        status = parse_number(record.get("st") or record.get("status") or "1")
        if status not in (1, 2):
            cause = _UNUSABLE.get(int(status or 0), "Winsteps did not estimate it in the usual way")
            reading.problems[line] = f"{cause} (status {record.get('st') or record.get('status')})."
    if structure and (strays := structure.thresholds.keys() - {"", *(record["entry"] for _, record in records)}):
        raise InputError(f"{structure.name}: Entry {min(strays)} is not in {name}. Are both from the same run?")
    return reading


def is_structure_file(file: ItemFile) -> bool:
    """Whether a file starts as an SFILE does."""
    return _is_structure_heading(" ".join(" ".join(fields) for fields in file.first_records[:3]))


def is_person_file(file: ItemFile) -> bool:
    """Whether a file's title is that of a PFILE, whose columns are those of an IFILE."""
    return bool(file.first_records and _PERSONS.match(" ".join(file.first_records[0])))


def _grouping(record: Record) -> str:
    return record.get("g") or record.get("grouping") or "0"


def _item(id_: str, record: Record, structure: _Structure | None, leaders: dict[str, str]) -> Item:
    if record.get("m", record.get("model", "R")).upper() in ("S", "F"):
        raise BadRow("The item uses the success or failure model, which Cutline does not have.")
    measure = to_cell(record.get("measure", ""))
    if structure is None:
        return Item(id_, "1PL", b=measure)
    leader = leaders.get(_grouping(record)) if _grouping(record) != "0" else None
    scale = next((structure.thresholds[e] for e in (record["entry"], leader, "") if e in structure.thresholds), None)
    if scale is None or len(scale) < 2:
        raise BadRow(f"{structure.name} has no thresholds for entry {record['entry']}.")
    if max(scale) - min(scale) != len(scale) - 1:
        raise BadRow(f"{structure.name} skips a category of entry {record['entry']}.")
    thresholds = tuple(scale[category] for category in sorted(scale)[1:])  # the lowest is a placeholder
    if len(thresholds) == 1:
        return Item(id_, "1PL", b=all_numbers([measure])[0] + thresholds[0])
    return Item(id_, "PCM", b=measure, steps=thresholds, step_form="b + d")


def _records(file: ItemFile) -> tuple[str, list[tuple[int, Record]]] | None:
    """Read the title and rows of an IFILE in fixed-width, CSV, tab or Excel form. Other files give None."""
    document = file.document
    fixed = [n for n, text in enumerate(document.head[:10]) if re.match(r"[; ]*ENTRY +MEASURE ", text, re.IGNORECASE)]
    if fixed:
        lines = list(document.lines())
        headings = [key(word) for word in lines[fixed[0]][1].lstrip("; ").split()]
        # Items that were not estimated may be commented out, and must not vanish.
        rows = [(n, text.lstrip("; ").rstrip().split(None, len(headings) - 1)) for n, text in lines[fixed[0] + 1 :]]
        title = document.head[0] if fixed[0] else ""
    else:
        keyed = [[key(cell) for cell in fields] for fields in file.first_records[:10]]
        start = next((n for n, keys in enumerate(keyed) if {"entry", "measure"} <= set(keys)), None)
        if start is None or not {"st", "status", "modlse", "count"} & set(keyed[start]):
            return None
        headings, rows = keyed[start], file.records()[start + 1 :]
        title = " ".join(file.first_records[0]) if start else ""
    records = []
    for line, fields in rows:
        record = dict(zip(headings, fields, strict=False))
        record["entry"] = record.get("entry", "").lstrip("; ")
        if record["entry"].isdigit() or parse_number(record.get("measure", "")) is not None:
            if fixed and len(fields) < len(headings) - 1:
                raise InputError(f"{document.name}, line {line}: Fields are missing or run together. Use CSV=Yes.")
            records.append((line, record))
    return title, records


def _is_structure_heading(text: str) -> bool:
    return bool(re.search(r"andrich|structure.*anchor file", text, re.IGNORECASE) and "categ" in text.lower())


def _take_structure(companions: list[InputFile]) -> _Structure | None:
    for document in companions:
        if structure := _structure(document):
            companions.remove(document)
            return structure
    return None


def _structure(document: InputFile) -> _Structure | None:
    """Read an SFILE, which has rows of two or three numbers under its usual headings or none. Other files give None."""
    if any(re.fullmatch(r" *\d+( +\d+)? +-?\d*[.,]\d+ *(;.*)?", text) for text in document.head):
        rows = [(line, text.partition(";")[0].split()) for line, text in document.lines()]
    else:
        cells = filled_rows(document, next(iter(document.sheets), ""))
        rows = [(line, [cell for cell in row if cell]) for line, row in cells if not row[0].startswith(";")]
    thresholds: dict[str, dict[float, float]] = defaultdict(dict)
    headings = ""
    for line, fields in (row for row in rows if row[1]):
        if not thresholds and parse_number(fields[0]) is None:
            headings += " ".join(fields).lower()
            continue
        if not thresholds and (len(fields) not in (2, 3) or (headings and not re.search("thresh|measure", headings))):
            return None
        entry = fields[0] if len(fields) == 3 else ""
        category, threshold = (parse_number(field) for field in ["", *fields][-2:])
        mixed = thresholds and (entry == "") != ("" in thresholds)
        if category is None or threshold is None or len(fields) > 3 or mixed or category in thresholds[entry]:
            raise InputError(f"{document.name}, line {line}: An SFILE row is an item, a new category and a threshold.")
        if not thresholds[entry] and threshold != 0:
            raise InputError(f"{document.name}, line {line}: In an SFILE an item's first threshold is 0.")
        thresholds[entry][category] = threshold
    return _Structure(document.name, dict(thresholds)) if thresholds else None
