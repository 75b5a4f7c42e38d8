"""The report's section on comparisons."""

from engine.analyses.comparison.kind import COMPARISONS
from engine.analyses.design.topics import DesignStudyTopic


class ComparisonTopic(DesignStudyTopic):
    """The report's section that has the finding, tables and figures of each comparison."""

    key = "comparisons"
    title = "Comparisons of designs"
    tip = "Forms, multistage panels and adaptive designs side by side, from Explore"
    kind = COMPARISONS
