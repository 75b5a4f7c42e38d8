"""The report's section on the checks of conversion tables."""

from engine.analyses.checks.topics import CheckTopic
from engine.analyses.table_check.kind import TABLE_CHECKS


class TableChecksTopic(CheckTopic):
    """The report's section that says whether each conversion table follows from its items."""

    key = "table_checks"
    title = "Conversion tables"
    tip = "Whether each conversion table follows from its items, from Checks"
    kind = TABLE_CHECKS
    subjects = "conversion tables"
    advice = "Check a conversion table, or other work of a vendor, in Checks."
