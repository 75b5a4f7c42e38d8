"""The report's section on links and equating."""

from engine.analyses.checks.topics import CheckTopic
from engine.analyses.link.kind import LINKS


class LinksTopic(CheckTopic):
    """The report's section that has each link's constants, anchors and equating."""

    key = "links"
    title = "Equating"
    tip = "Each link's constants, drifting anchors, raw cuts and equated scores, from Checks"
    kind = LINKS
    subjects = "links"
