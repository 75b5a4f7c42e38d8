"""The report's section on the audits of adaptive records."""

from engine.analyses.audit.kind import AUDITS
from engine.analyses.checks.topics import CheckTopic


class AuditsTopic(CheckTopic):
    """The report's section that says whether adaptive tests were given and scored as designed."""

    key = "audits"
    title = "Adaptive records"
    tip = "Whether adaptive tests were given and scored as designed, from Checks"
    kind = AUDITS
    subjects = "sets of adaptive records"
    advice = "Check a conversion table, or other work of a vendor, in Checks."
