"""The readers of the published tables of NAEP, TIMSS, PISA, Smarter Balanced, PROMIS and CTB.

Each of these layouts settles D and the step sign, and is recognised by headings that only it uses. A table headed just
a, b, c, d1, d2 could come from anyone, so it is not read here.
"""

import re

from engine.importing.answers import ColumnMapping, Role
from engine.importing.mapped import read_mapped
from engine.importing.mapper import propose_mapping
from engine.importing.reading import ItemFile, Reading
from engine.importing.table import FileTable

# NAEP and TIMSS calibrate on a standardised theta, where no real item lies beyond these.
_MAX_SLOPE = 5
_MAX_LOCATION = 10
_PISA_ID = re.compile(r"P?[MRSF]\d\w\wQ\d\d\w*", re.IGNORECASE)


def read(file: ItemFile) -> Reading | None:
    """Read an agency's table, or return None if the headings are no agency's."""
    table = file.table
    keys = set(table.keys)
    if "naepid" in keys and ({"a", "b"} <= keys or {"aj", "bj"} <= keys):
        return _naep(table)
    if any({f"slopea{i}", f"locationb{i}"} <= keys for i in "ij"):
        return _timss(table)
    if {"itemid", "irta", "irtb", "irtstep1"} <= keys and keys & {"poolgrade", "claim"}:
        return _smarter(table)
    if table.keys == ("itemname", "item", "b", "d1", "d2") and all(map(_PISA_ID.fullmatch, table.text(table.names[0]))):
        return read_mapped(table, propose_mapping(table), "PISA 2012 table").settled(1.0, "GPCM", "b + d")
    if {"itemid", "a", "cb1", "cb2"} <= keys and not keys & {"b", "d"}:
        return read_mapped(table, propose_mapping(table), "PROMIS table").settled(1.0, "GRM", "absolute")
    if "gamma1" in keys and (model := table.find("model")) and "2PPC" in map(str.upper, table.text(model)):
        # 2PPC rows come with D = 1 from their gammas; CTB's 3PL items carry 1.7.
        return read_mapped(table, propose_mapping(table), "CTB 3PL/2PPC table").settled(1.7, "GPCM", "gamma")
    return None


def _standardised(reading: Reading) -> Reading:
    """Apply the D of 1.7 and the b - d steps of NAEP and TIMSS, and mark the rows that cannot be on their scale."""
    for line, item in zip(reading.lines, reading.items, strict=True):
        if isinstance(item.a, float) and item.a > _MAX_SLOPE:
            reading.problems[line] = f"A slope of {item.a:g} is implausible on this scale, where a stays below 5."
        elif isinstance(item.b, float) and abs(item.b) > _MAX_LOCATION:
            reading.problems[line] = f"A difficulty of {item.b:g} is implausible on this scale, which has SD 1."
    return reading.settled(1.7, "GPCM", "b - d")


def _naep(table: FileTable) -> Reading:
    roles = propose_mapping(table).roles
    for name, k in zip(table.names, table.keys, strict=True):
        if k in ("aj", "bj", "cj"):
            roles[name] = "a" if k == "aj" else "b" if k == "bj" else "c"
        elif re.fullmatch(r"dj\d", k):
            roles[name] = "deviation"
    reading = _standardised(read_mapped(table, ColumnMapping(roles=roles), "NAEP table"))
    if (subtest := table.find("subtest")) and len(set(table.text(subtest))) > 1:
        reading.notes.append(f'Each NAEP subtest has a scale of its own. Split by "{subtest}" to keep them apart.')
    return reading


def _timss(table: FileTable) -> Reading:
    """Read a TIMSS or PIRLS table, whose headings are merged over two columns.

    "Item" spans the block position and the id, and each parameter's heading spans its estimate and its SE.
    """
    roles: dict[str, Role] = propose_mapping(table).roles
    first = next(j for j, name in enumerate(table.names) if roles[name] in ("a", "b"))
    for j, (name, heading) in enumerate(zip(table.names, table.headings, strict=True)):
        if j > first and not heading:
            roles[name] = "ignore"
        elif j < first and (j == first - 1 or roles[name] == "id") and not table.headings[first - 1]:
            roles[name] = "id" if j == first - 1 else "attribute"
    return _standardised(read_mapped(table, ColumnMapping(roles=roles), "TIMSS or PIRLS table"))


def _smarter(table: FileTable) -> Reading:
    """Read a Smarter Balanced pool, in which IRT_Step1 is a placeholder and the later steps are deviations from b."""
    roles = propose_mapping(table).roles
    placeholder = table.require("IRT_Step1")
    roles.update({name: "deviation" for name, role in roles.items() if role == "step"})
    roles[placeholder] = "ignore"
    reading = read_mapped(table, ColumnMapping(roles=roles), "Smarter Balanced pool")
    for row, cell in enumerate(table.cells(placeholder)):
        if cell:
            reading.problems[reading.lines[row]] = f"{placeholder} must be 0 or empty in this layout, not {cell}."
            reading.items[row] = reading.items[row]._replace(model="unreadable")
    if (grade := table.find("PoolGrade")) and len(set(table.text(grade))) > 1:
        reading.notes.append(f'The file holds several pools, which can share items. Split by "{grade}".')
    return reading.settled(1.7, "GPCM", "b - d")
