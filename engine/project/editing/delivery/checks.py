"""Warnings that the tables which go to one test do not belong together, as after a wrong match or a wrong answer."""

from contextlib import suppress

import numpy as np

from engine.analyses.table_check.contradiction import contradictions
from engine.errors import InputError
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale, round_half_up
from engine.model.parts import items_of, scale_of
from engine.model.students import cuts_of
from engine.model.test import Test, TestData
from engine.progress import Progress
from engine.project.editing.delivery.filling import Filling

_MOST_OFF_TABLE = 0.2  # a few students may have taken another form, such as one in braille


class Checker:
    """Checks filled tests. It keeps its findings about conversion tables, which take a while."""

    def __init__(self) -> None:
        self._contradictions: dict[object, list[str]] = {}

    def warnings(self, filling: Filling, progress: Progress) -> list[str]:
        """List what does not fit in a test."""
        test = filling.test
        if not isinstance(test.scale, TableScale):
            return []
        inputs = (test.bank, tuple(test.forms.items()), test.scale)
        if inputs not in self._contradictions:
            found = [notice.removesuffix(" See Checks.") for notice in contradictions(test, progress)]
            self._contradictions[inputs] = found or _uncovered(test, test.scale)
        others = (_other_levels(filling), _other_scores(test, test.scale))
        return [*self._contradictions[inputs], *filter(None, others)]


def _uncovered(test: TestData, scale: TableScale) -> list[str]:
    """Say so if a table does not cover its form's raw scores."""
    try:
        for form in scale.tables if test.bank.items else ():
            scale_of(test, form)
    except InputError as error:
        return [str(error)]
    return []


def _other_levels(filling: Filling) -> str:
    """Say so if the conversion table's own levels start at other raw scores than the cuts do."""
    test, shown = filling.test, filling.level_cuts
    if shown is None or not test.cuts.values or not isinstance(test.scale, TableScale):
        return ""
    with suppress(InputError):  # what stops the cuts from being placed is said where they are used
        raw = cuts_of(test, test.scale.form, summed=True).raw_on(items_of(test, test.scale.form))
        if tuple(raw.tolist()) != shown.values:
            ours, theirs = (", ".join(f"{cut:g}" for cut in cuts) for cuts in (raw.tolist(), shown.values))
            return f"The cuts fall at raw scores {ours}, but the conversion table's levels start at {theirs}."
    return ""


def _other_scores(test: Test, scale: TableScale) -> str:
    """Say so if many students have scale scores that no conversion table of the test gives."""
    if not isinstance(test.population, StudentPopulation) or test.population.metric != "scale":
        return ""
    students = test.population.students
    possible = round_half_up([score for rows in scale.tables.values() for _, score in rows])
    if students.withheld or np.average(~np.isin(students.score, possible), weights=students.freq) <= _MOST_OFF_TABLE:
        return ""
    return "Many students have scale scores that the conversion table does not give. Check that both are this test's."
