"""A selection rule's values, in the forms in which shadow tests ask for them."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.cat.selection import Information, InformationRule, SelectionRule, SelectionState, Values
from engine.cat.shadow.values import ItemValues, TypicalValues
from engine.cat.study import Study
from engine.irt.estimation import Scorer, ScoringTables

_TYPICAL_THETAS = 41


class _LookedUp(NamedTuple):
    """The `ItemValues` of maximum information, which can be looked up for a few items at a time."""

    information: Information
    theta: Floats

    def of_all(self, which: Ints) -> Values:
        return self.information(self.theta[which])

    def of(self, items: Ints) -> Values:
        return self.information.of(self.theta, items)


class ValueTable(NamedTuple):
    """The `ItemValues` in a `table`, which is shaped (tests, items)."""

    table: Values
    theta: Floats

    def of_all(self, which: Ints) -> Values:
        return self.table[which]

    def of(self, items: Ints) -> Values:
        return np.take_along_axis(self.table, items, axis=1)


def step_values(rule: SelectionRule, state: SelectionState) -> ItemValues:
    """Give a rule's values to some tests at one step."""
    if isinstance(rule, InformationRule):
        return _LookedUp(rule.information, state.theta)
    return ValueTable(rule(state), state.theta)


def typical_values(study: Study, tables: ScoringTables, rule: SelectionRule) -> TypicalValues:
    """Give a rule's values for the first item of tests that start at thetas from one bound to the other."""
    thetas = np.linspace(*study.bounds, _TYPICAL_THETAS)
    if study.settings.selection == "posterior":  # which is soon close to the information at the estimate
        rule = InformationRule(tables)
    rows, keys = np.zeros(len(thetas), np.intp), np.zeros(len(thetas), np.uint64)
    values = rule(SelectionState(0, thetas, Scorer(tables, "EAP", 1), rows, keys))
    return TypicalValues(thetas, values, faithful=study.settings.selection not in ("random", "stratified"))
