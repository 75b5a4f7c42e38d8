"""Reading a delivery's students, with their columns chosen once for all of its sheets."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from engine.errors import InputError
from engine.importing.cut_ranges import LEVEL_HEADINGS
from engine.importing.delivery.choices import Choices
from engine.importing.delivery.parts import Part
from engine.importing.delivery.sheets import Sheet
from engine.importing.estimators import EstimatorHint
from engine.importing.layout import key
from engine.importing.students import (
    Outline,
    StudentColumns,
    outline,
    read_students,
    read_students_by_test,
    require_score,
)
from engine.irt.scales import Metric
from engine.irt.students import Students


class StudentSource(NamedTuple):
    """A part's `students`, with the `columns` that were read and what their headings say of the scores."""

    students: Students
    columns: StudentColumns
    metric: Metric | None
    estimator: EstimatorHint | None


class StudentReader:
    """Reads the students of parts. It keeps each sheet's latest reading, since most answers do not change it."""

    def __init__(self, is_usual_group: Callable[[str], bool]) -> None:
        """`is_usual_group` tells from a column's heading whether reports are usually broken down by it."""
        self.outline: Callable[[Sheet], Outline] = cache(lambda sheet: outline(sheet.file))
        self._is_usual_group = is_usual_group
        self._latest: dict[Sheet, dict[StudentColumns, dict[str, Students]]] = {}

    def groups(self, part: Part) -> dict[str, bool]:
        """List the columns that could be a part's groups, each with whether it usually is one. Raises InputError."""
        found, sheet = self.outline(part.sheet), part.sheet
        score = found.usual_score("scale")
        categories = found.usual_categories(score) if score else ()
        scores = {key(name) for each in categories for name in (each.score, each.se) if name}
        unfit = scores | {key(name) for name in (*sheet.naming, *LEVEL_HEADINGS)}
        return {name: self._is_usual_group(name) for name in found.groups if key(name) not in unfit}

    def read(self, part: Part, siblings: Sequence[Part], choices: Choices, *, by_table: bool) -> StudentSource:
        """Read one of the `siblings` that share a sheet. Raises InputError.

        `by_table` says that the test's scores come from a conversion table, so that a theta beside them adds nothing.
        """
        found = self.outline(part.sheet)
        on_scale = next((name for name in found.numbers if by_table and found.metric_of(name) == "scale"), None)
        score = (choices.score and found.find(choices.score)) or on_scale or require_score(found, "scale")
        columns = found.usual_columns(score)
        se = None if choices.se == "" else (choices.se and found.find(choices.se)) or columns.se
        ticked = None if choices.groups is None else set(map(key, choices.groups))
        groups = [n for n, usual in self.groups(part).items() if (usual if ticked is None else key(n) in ticked)]
        columns = columns.edited(se=se, groups=groups, categories=found.usual_categories(score))
        kept = self._latest.setdefault(part.sheet, {})
        if columns not in kept:
            for older in list(kept)[:-1]:  # one sheet's tests can need two scores at once
                del kept[older]
            kept[columns] = students_by_label(part, siblings, columns)
        if part.label not in kept[columns]:
            raise InputError("Its rows do not name one test.")
        return StudentSource(kept[columns][part.label], columns, found.metric_of(score), found.estimator_of(score, se))


def students_by_label(part: Part, siblings: Sequence[Part], columns: StudentColumns) -> dict[str, Students]:
    """Read the students of a part, and of the `siblings` that share its sheet, by their labels. Raises InputError."""
    if not part.naming:
        return {part.label: read_students(part.sheet.file, columns)}
    return read_students_by_test(part.sheet.file, columns, part.naming, [each.label for each in siblings])[0]
