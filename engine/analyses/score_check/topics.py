"""The report's section on the checks of students' scores."""

from engine.analyses.checks.topics import CheckTopic
from engine.analyses.score_check.kind import SCORE_CHECKS


class ScoreChecksTopic(CheckTopic):
    """The report's section that says whether the vendor's scores follow from the students' responses."""

    key = "score_checks"
    title = "Students' scores"
    tip = "Whether the vendor's scores, SEs and levels follow from the responses, from Checks"
    kind = SCORE_CHECKS
    subjects = "files of scores"
