"""The report's section on item analyses."""

from engine.analyses.checks.topics import CheckTopic
from engine.analyses.item_analysis.kind import ITEM_ANALYSES


class ItemAnalysesTopic(CheckTopic):
    """The report's section that says which items students' responses cast doubt on."""

    key = "item_analyses"
    title = "Item analysis"
    tip = "Difficulty, DIF, fit and dependence of the items, from Checks"
    kind = ITEM_ANALYSES
    subjects = "item analyses"
    advice = "Analyse the items from students' responses, in Checks."
