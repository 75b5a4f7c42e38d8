"""A selection rule's values, in the forms in which shadow tests ask for them."""

from typing import cast

import numpy as np

from engine.arrays import Ints
from engine.cat.selection import InformationRule, SelectionRule, SelectionState, Values
from engine.cat.shadow.values import TypicalValues
from engine.cat.study import Study
from engine.irt.estimation import Scorer, ScoringTables

_TYPICAL_THETAS = 41


class StepValues:
    """The `ItemValues` of some tests at one step, under a `rule`."""

    def __init__(self, rule: SelectionRule, state: SelectionState) -> None:
        self._rule, self._state, self.theta = rule, state, state.theta
        # Only information can be looked up for a few items at a time.
        self._all = None if isinstance(rule, InformationRule) else rule(state)

    def of_all(self, which: Ints) -> Values:
        if self._all is not None:
            return self._all[which]
        state = self._state
        return self._rule(state._replace(theta=state.theta[which], rows=state.rows[which], keys=state.keys[which]))

    def of(self, items: Ints) -> Values:
        if self._all is not None:
            return np.take_along_axis(self._all, items, axis=1)
        return cast(InformationRule, self._rule).information.of(self.theta, items)


def typical_values(study: Study, tables: ScoringTables, rule: SelectionRule) -> TypicalValues:
    """Give a rule's values for the first item of tests that start at thetas from one bound to the other."""
    thetas = np.linspace(*study.bounds, _TYPICAL_THETAS)
    if study.settings.selection == "posterior":  # which is soon close to the information at the estimate
        rule = InformationRule(tables)
    rows, keys = np.zeros(len(thetas), np.intp), np.zeros(len(thetas), np.uint64)
    values = rule(SelectionState(0, thetas, Scorer(tables, "EAP", 1), rows, keys))
    return TypicalValues(thetas, values, faithful=study.settings.selection not in ("random", "stratified"))
