"""The kinds of analysis. Each has a package here, and a line in KINDS."""

from collections.abc import Iterable
from typing import Any

from engine.analyses.assembly.kind import ASSEMBLIES
from engine.analyses.audit.kind import AUDITS
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.comparison.kind import COMPARISONS
from engine.analyses.decision.kind import DECISIONS
from engine.analyses.item_analysis.kind import ITEM_ANALYSES
from engine.analyses.kind import Kind
from engine.analyses.link.kind import LINKS
from engine.analyses.multistage.kind import MULTISTAGE_PANELS
from engine.analyses.reliability.kind import RELIABILITIES
from engine.analyses.scenario.kind import SCENARIOS
from engine.analyses.score_check.kind import SCORE_CHECKS
from engine.analyses.search.kind import SEARCHES
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.table_check.kind import TABLE_CHECKS
from engine.analyses.writing_plan.kind import WRITING_PLANS
from engine.analyses.year.kind import YEARS
from engine.model.analysis import Analysis

# In the order of the Results tab and of the report.
_KINDS: tuple[Kind[Any, Any, Any], ...] = (
    CLASSIFICATIONS,
    RELIABILITIES,
    SCENARIOS,
    SIMULATIONS,
    MULTISTAGE_PANELS,
    COMPARISONS,
    SEARCHES,
    WRITING_PLANS,
    ASSEMBLIES,
    DECISIONS,
    YEARS,
    TABLE_CHECKS,
    SCORE_CHECKS,
    AUDITS,
    LINKS,
    ITEM_ANALYSES,
)
KINDS = {kind.key: kind for kind in _KINDS}


def kind_of(analysis: Analysis) -> Kind[Any, Any, Any]:
    """Give the kind that an analysis is of."""
    return KINDS[analysis.kind]


def in_order(analyses: Iterable[Analysis]) -> list[Analysis]:
    """Sort analyses by their kinds, and keep their order within each."""
    return sorted(analyses, key=lambda analysis: list(KINDS).index(analysis.kind))
