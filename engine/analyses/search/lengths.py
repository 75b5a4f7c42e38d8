"""The test lengths that a design allows."""

import numpy as np

from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import LinearConstraints
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.settings import Amount, AnyRule, Blueprint
from engine.assembly.solver import pooled_form
from engine.cat.settings import MAX_LENGTH, ExposureCeiling
from engine.cat.study import Study
from engine.progress import Progress


def longest_possible(study: Study) -> int:
    """Give the longest test that the pool can supply to everyone, within any exposure ceiling and MAX_LENGTH."""
    exposure = study.settings.exposure
    share = exposure.max_rate if isinstance(exposure, ExposureCeiling) else 1
    return min(int(share * study.on_grade.sum()), MAX_LENGTH)


def allowed_lengths(study: Study, longest: int, progress: Progress) -> list[int]:
    """List the lengths up to `longest` that the blueprint allows, ascending. Raises InputError if it allows none.

    Passages can leave gaps among them, so each length is checked.
    """
    if not (blueprint := study.settings.blueprint):
        return list(range(1, longest + 1))
    compiled = compile_blueprint(blueprint, study.items, study.attribute_names, 1, longest, progress)
    compiled = compiled.without(~study.on_grade)
    is_item = (np.arange(compiled.columns) < len(study.items)).astype(float)
    forms = (pooled_form(compiled.rows, progress, sign * is_item) for sign in (-1, 1))
    least, most = (int(is_item @ form) for form in forms if form is not None)
    return [n for n in range(least, most + 1) if n in (least, most) or _possible(compiled, n, progress)]


def fixes_length(rule: AnyRule) -> bool:
    """Whether a rule limits nothing but the test's total number of items."""
    return isinstance(rule, Amount) and (rule.unit, rule.measure, rule.where, rule.each) == ("item", "count", (), None)


def with_free_length(blueprint: Blueprint) -> Blueprint:
    """Give the blueprint with its rules on the total number of items switched off."""
    return blueprint.edited(rules=tuple(r.edited(on=False) if fixes_length(r) else r for r in blueprint.rules))


def _possible(compiled: CompiledBlueprint, length: int, progress: Progress) -> bool:
    rows = compiled.rows
    lower, upper = (np.append(length, limits[1:]) for limits in (rows.lower, rows.upper))
    return pooled_form(LinearConstraints(rows.matrix, lower, upper), progress) is not None
