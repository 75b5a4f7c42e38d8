"""A result as members of the project file: a CSV for each table, and a description in JSON for the rest."""

import csv
import io
import json
from typing import Any

import pandas as pd

from engine.analyses import kind_of
from engine.analyses.kind import Result
from engine.analyses.results import stamped, withheld
from engine.errors import InputError
from engine.model.analysis import Analysis
from engine.model.sources import Sources
from engine.project.files.members import Read
from engine.references import Referent


def description_of(id_: str) -> str:
    """Name the member that is there if the analysis with this id has a result."""
    return f"results/{id_}/result.json"


def pack(id_: str, result: Result[Any]) -> dict[str, bytes]:
    """Give the members, by name, that hold the result of the analysis with this id."""
    members, types = {}, {}
    for name, table in result.tables.items():
        # In chunks, between which the window's thread can run.
        text = table.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC, chunksize=2000)
        members[f"results/{id_}/{name}.csv"] = text.encode()
        types[name] = {column: str(dtype) for column, dtype in table.dtypes.items()}
    description = {
        "fingerprint": result.fingerprint,
        "names": result.names,
        "details": result.details.model_dump(mode="json"),
        "tables": types,
    }
    return {description_of(id_): json.dumps(description).encode(), **members}


def unpack(sources: Sources, analysis: Analysis, read: Read) -> Result[Any]:
    """Read an analysis's saved result. Raises ValueError, among others, if it is damaged.

    A migration cannot compute today's fingerprint. It marks a result that was current with "current_under", the
    version of the method that made it.
    """
    id_ = analysis.id
    saved = json.loads(read(description_of(id_)))
    tables = {name: _table(read(f"results/{id_}/{name}.csv"), types) for name, types in saved["tables"].items()}
    result = Result(
        tables,
        kind_of(analysis).details.model_validate(saved["details"]),
        saved["fingerprint"],
        tuple(Referent(*name) for name in saved["names"]),
    )
    if "current_under" in saved and _still_stands(sources, analysis, saved["current_under"]):
        return stamped(result, sources, analysis)
    return result


def _still_stands(sources: Sources, analysis: Analysis, version: int) -> bool:
    """Say whether a result by this version of the method is current: the method is unchanged, or cannot be run."""
    kind = kind_of(analysis)
    try:
        return kind.version(kind.inputs(analysis, sources)) == version or withheld(sources, analysis)
    except InputError:
        return False


def _table(content: bytes, types: dict[str, str]) -> pd.DataFrame:
    if not types:
        return pd.DataFrame()
    gaps = {column: [""] for column, dtype in types.items() if dtype.startswith("float")}
    return pd.read_csv(io.BytesIO(content), dtype=types, keep_default_na=False, na_values=gaps, skip_blank_lines=False)
