"""An item analysis as it may leave the agency."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.checks.view import publishable_counts
from engine.analyses.item_analysis.settings import ItemAnalysisDetails
from engine.analyses.kind import Result
from engine.classification.ranges import WITHHELD, RangeRules, range_columns

# At full precision, a figure could be worked back to the counts behind it.
_PLACES = {"p": 4, "fit_p": 4, "s_x2": 1, "chi_square": 1, "raw": 1, "expected": 3, "expected_p_value": 3}
_USUAL_PLACES = 2


def published(
    result: Result[ItemAnalysisDetails], rules: RangeRules, smallest_group: int
) -> Result[ItemAnalysisDetails]:
    """Round the figures, and put each share of real students' points in a range.

    In the table `items`, the columns of `range_columns` take the place of `mean` and `p_value`. The observed curves
    go through the middles of their ranges.
    """
    details = result.details
    if not rules.on or details.rounded or details.suppressed:
        return result
    items = result.tables["items"]
    tables = {name: table if name == "impact" else _rounded(table) for name, table in result.tables.items()}
    tables["items"] = tables["items"].assign(
        mean=np.nan,
        p_value=np.nan,
        students=publishable_counts(items["students"].fillna(0), smallest_group),
        **range_columns(_shares(items, "p_value", rules)),
    )
    if (curves := result.tables.get("curves")) is not None:
        tables["curves"] = tables["curves"].assign(
            observed=np.array(_shares(curves, "observed", rules)),
            students=publishable_counts(curves["students"], smallest_group),
        )
    students, blanks = publishable_counts([details.students, details.blanks], smallest_group).astype(int).tolist()
    return replace(result, tables=tables, details=details.edited(students=students, blanks=blanks, rounded=True))


def _shares(table: pd.DataFrame, column: str, rules: RangeRules) -> list[float]:
    pairs = zip(table[column].tolist(), table["students"].tolist(), strict=True)
    return [WITHHELD if np.isnan(share) else rules.share(share, students) for share, students in pairs]


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Round each figure. An odds ratio of 0 or infinity would say that a whole group was right, or wrong."""
    if "odds_ratio" in table:
        finite = np.isfinite(table["delta"])
        table = table.assign(odds_ratio=table["odds_ratio"].where(finite), delta=table["delta"].where(finite))
    return table.round({name: _PLACES.get(str(name), _USUAL_PLACES) for name in table.select_dtypes("float")})
