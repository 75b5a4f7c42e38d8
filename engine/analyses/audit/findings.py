"""What an audit looks for, with the words for each finding, and the tables of what it found."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.analyses.audit.given import Finding
from engine.errors import listed
from engine.irt.records import AdaptiveRecords

_MOST_ITEMS, _MOST_LINES = 5, 3


class Check(NamedTuple):
    """One thing that is looked for. Only a `fault` fails the audit, and its `clause` follows a number of tests.

    A count that is `of_scores` says something of students' results, and so is rounded for publication.
    """

    title: str
    clause: str = ""
    of_scores: bool = False

    @property
    def fault(self) -> bool:
        """Whether finding it calls for review."""
        return bool(self.clause)


# In the order of the table.
CHECKS = {
    "off_blueprint": Check("Misses a rule of the blueprint", "missed the blueprint"),
    "wrong_length": Check("Is shorter or longer than the design allows", "had the wrong length"),
    "overexposed": Check("Has an item that is over the exposure ceiling", "had an overexposed item"),
    "repeated_item": Check("Has an item twice", "had an item twice"),
    "unknown_item": Check("Has an item that is not in the bank", "had an item that is not in the bank"),
    "switched_off_item": Check("Has an item that is switched off", "had an item that is switched off"),
    "impossible_response": Check("Has a response above the item's maximum", "had an impossible response"),
    "score_differs": Check(
        "Has a score that differs from Cutline's", "had a score that differs from Cutline's", of_scores=True
    ),
    "level_too_high": Check("Has a score that differs, and so too high a level", of_scores=True),
    "level_too_low": Check("Has a score that differs, and so too low a level", of_scores=True),
    "se_differs": Check("Has an SEM that differs", "had an SEM that differs", of_scores=True),
    "category_differs": Check(
        "Has a category score or SEM that differs", "had a category score or SEM that differs", of_scores=True
    ),
    "no_score": Check("Has responses but no score", "had no score"),
    "no_records": Check("Has a score but no records", "had a score but no records"),
    "score_not_compared": Check("Has a score at a limit of the vendor's, which is not compared", of_scores=True),
    "no_true_ability": Check("Has no true ability"),
    "incomplete": Check("Is shorter than most"),
    "no_response": Check("Has an item with no response, which is not scored"),
    "unscored_item": Check("Has a field-test item, which is left out"),
}


def findings_table(
    findings: Mapping[str, Finding], without_records: int | None, records: AdaptiveRecords
) -> pd.DataFrame:
    """Make a row for each check that the files allow.

    `found` is 1 if it marks any `tests`. `lines` are those of the records' file on which the first such tests start.
    """
    starts, rows = records.line[records.starts], {}
    for name, (tests, items) in findings.items():
        lines = ", ".join(map(str, starts[tests][:_MOST_LINES].tolist()))
        rows[name] = (int(tests.sum()), listed(items, _MOST_ITEMS), lines)
    if without_records is not None:
        rows["no_records"] = (without_records, "", "")
    table = pd.DataFrame(
        [(name, int(check.fault), *rows[name]) for name, check in CHECKS.items() if name in rows],
        columns=["finding", "fault", "tests", "items", "lines"],
    )
    return table.assign(found=np.sign(table["tests"]))


def lines_table(findings: Mapping[str, Finding], records: AdaptiveRecords) -> pd.DataFrame:
    """Make a row for each test that each finding marks, with the `line` of the records' file on which it starts."""
    starts = records.line[records.starts].astype(np.int64)
    lines = {name: starts[findings[name].tests] for name in CHECKS if name in findings}
    names = np.repeat(list(lines), [len(each) for each in lines.values()])
    return pd.DataFrame({"finding": names, "line": np.concatenate(list(lines.values()))})
