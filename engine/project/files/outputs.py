"""The result files: CSV tables that `cutline run` writes for other programs to read."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from engine.analyses import KINDS, kind_of
from engine.analyses.results import Results, every_case
from engine.csvtext import csv_text
from engine.files import write_atomically
from engine.model.analysis import Analysis
from engine.project.model import Project
from engine.project.run import test_name

_FILES_AT_ONCE = 4  # most files are tiny, and their time goes in waiting for the disk


def result_tables(project: Project, results: Results) -> dict[str, pd.DataFrame]:
    """Gather the current results into one table for each result file, by the file's name. A table may have no rows.

    Its first columns name the test, the analysis and any variant. An analysis that spans tests is listed under no test.
    """
    place = {test.id: number for number, test in enumerate(project.tests)}
    ordered = sorted(every_case(project), key=lambda analysis: place.get(analysis.test, len(place)))
    current = [
        (analysis, kind_of(analysis).named_tables(result, project))
        for analysis in ordered
        if (result := results.current(project, analysis))
    ]
    # Several kinds can add rows to one file, which they then describe alike.
    files = {name: (kind, file) for kind in KINDS.values() for name, file in kind.files.items()}
    tables = {}
    for name, (kind, file) in files.items():
        labels = [*([] if kind.spans_tests else ["test"]), "analysis", *([file.variant] if file.variant else [])]
        parts = [
            own[file.table].assign(**_labels(project, analysis, labels))
            for analysis, own in current
            if name in kind_of(analysis).files and bool(analysis.variant) == bool(file.variant) and file.table in own
        ]
        first = [*labels, *file.columns]
        if parts:
            rows = pd.concat(parts, ignore_index=True)
            tables[name] = rows[[*first, *(column for column in rows if column not in first)]]
        else:
            tables[name] = pd.DataFrame(np.empty((0, len(first)), object), columns=first)
    return tables


def write_results(folder: Path, project: Project, results: Results) -> None:
    """Write every result file, even with no rows, so that none is left over from an earlier run."""

    def write(name: str, rows: pd.DataFrame) -> None:
        cells = rows.to_numpy(object, na_value="").tolist()
        write_atomically(folder / name, csv_text([rows.columns.tolist(), *cells]).encode())

    tables = result_tables(project, results)
    with ThreadPoolExecutor(_FILES_AT_ONCE) as writers:
        list(writers.map(write, tables, tables.values()))


def _labels(project: Project, analysis: Analysis, columns: list[str]) -> dict[str, str]:
    names = {"test": test_name(project, analysis), "analysis": analysis.name}
    return {column: names.get(column, analysis.variant) for column in columns}
