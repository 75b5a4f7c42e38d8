"""Running a reliability analysis."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine.analyses.classification.method_irt import OnNormal
from engine.analyses.kind import Result
from engine.analyses.reliability.form_categories import describe_form
from engine.analyses.reliability.frequencies import frequency_table
from engine.analyses.reliability.response_categories import describe_responses, patterns_on
from engine.analyses.reliability.rows import Rows
from engine.analyses.reliability.settings import ReliabilityDetails, ReliabilityInputs, ReliabilityResult
from engine.analyses.reliability.student_categories import describe_students, distinct_from_all
from engine.analyses.reliability.total import TotalScores
from engine.arrays import Ints
from engine.classification.categories import MAX_CATEGORIES
from engine.classification.suppression import TooFewStudents
from engine.errors import InputError, cause_of
from engine.irt.items import ItemSet
from engine.model.categories import item_categories
from engine.model.parts import PoolIsNoForm, items_of, require_form
from engine.ordering import in_natural_order
from engine.progress import Progress


def measure(inputs: ReliabilityInputs, progress: Progress) -> ReliabilityResult:
    """Compute a reliability analysis. Raises InputError, unless the analysis is implied.

    The tables are `figures` and `correlations`, which `Rows` gathers, `csem`, `frequencies`, and those that privacy is
    decided from. Where the students are too few, or a pool stands where a form is needed, there are none, and the
    detail `suppressed` says why.
    """
    try:
        if inputs.problem:
            raise InputError(inputs.problem)
        return _measured(inputs, progress)
    except InputError as error:
        if inputs.implied or isinstance(error, TooFewStudents | PoolIsNoForm):
            return Result({}, ReliabilityDetails(suppressed=str(error)))
        raise


def _measured(inputs: ReliabilityInputs, progress: Progress) -> ReliabilityResult:
    test, rows = inputs.test, Rows()
    total = TotalScores(test, inputs.taken, inputs.form)
    form = total.items
    if form is None and (inputs.form or inputs.responses):
        require_form(test, total.form)
        form = items_of(test, total.form)
    members: dict[str, Ints] = {}
    with _remarked(inputs, rows):
        members = _members(inputs, form) if form else {}
    rules = inputs.rules.model_copy(update={"cut": None})
    with _remarked(inputs, rows):
        rules = inputs.rules.settled(test.cuts)
    categories = {name: form.subset(own) for name, own in members.items()} if form else {}
    if form:
        describe_form(rows, total, form, categories, rules)
    metric = total.describe(rows)
    without_items = describe_students(rows, total, categories if total.items else {}, rules, progress)
    patterns = None
    if (
        form
        and inputs.responses
        and (patterns := patterns_on(rows, total, test.responses_named(inputs.responses), form))
    ):
        describe_responses(rows, patterns, members)
    tables = {**rows.tables(), "csem": total.csem_table(), **total.privacy_tables()}
    if (frequencies := frequency_table(total)) is not None:
        tables["frequencies"] = frequencies
    method = total.method
    details = ReliabilityDetails(
        source="students" if total.students else "model",
        metric=metric,
        groups=method.listed,
        nested=method.groups.nested if method.groups else (),
        population=method.population if isinstance(method, OnNormal) else None,
        form=total.form if form else None,
        on_form=total.items is not None,
        rules=rules,
        without_items=without_items,
        response_groups=patterns.groups.listed if patterns else (),
        blanks=patterns.blanks[0] if patterns else 0,
        remarks=rows.remarks,
    )
    return Result(tables, details)


@contextmanager
def _remarked(inputs: ReliabilityInputs, rows: Rows) -> Iterator[None]:
    """Let an implied analysis go on without a part that raises InputError, and say why that is missing."""
    try:
        yield
    except InputError as error:
        if not inputs.implied:
            raise
        rows.remarks.append(cause_of(str(error)))


def _members(inputs: ReliabilityInputs, form: ItemSet) -> dict[str, Ints]:
    """Give the positions of each category's items, with the categories in natural order. Raises InputError."""
    if inputs.attribute is None:
        return {}
    own = item_categories(form.items, inputs.test.bank.attribute_names, inputs.attribute, inputs.rules)
    if len(names := in_natural_order(set(own) - {""})) > MAX_CATEGORIES:
        raise InputError(
            f'"{inputs.attribute}" makes {len(names):,} reporting categories, and there can be at most '
            f"{MAX_CATEGORIES}. Combine its values, or choose another attribute."
        )
    return {distinct_from_all(name): np.flatnonzero(np.array(own) == name) for name in names}
