"""Running an assembly, and measuring the forms that it gives."""

import time
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
import scipy.optimize  # noqa: F401 (loaded here, so that loading it does not count against the time limit)

from engine.analyses.assembly.plan import Plan, curves_of
from engine.analyses.assembly.settings import ROUNDS_PER_FORM, AssemblyDetails, AssemblyInputs, Ending
from engine.analyses.design.population import as_normal
from engine.analyses.kind import Result
from engine.arrays import Floats, Ints
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.forms.search import Assembled, assemble_forms
from engine.assembly.recount import recount
from engine.assembly.solver import Deadline
from engine.classification.indices import indices
from engine.progress import Progress
from engine.references import ATTRIBUTE, references_in

_CURVE_POINTS = 61
_MOST_ATTRIBUTES = 4
_SECONDS_TO_MEASURE = 0.03  # a form, which are kept back from the time limit
_SECONDS_BETWEEN_VIEWS = 0.1


def run_assembly(
    inputs: AssemblyInputs,
    progress: Progress,
    watch: Callable[[Result[AssemblyDetails]], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> Result[AssemblyDetails]:
    """Assemble the forms, or measure those that were chosen by hand. Raises InputError.

    While the search runs, `watch` is given the best forms so far, with only the tables `forms`, `curves` and `cuts`.
    Once `stop` says so, those forms are the result. In the tables, forms count from 1, and form 0 is the target.
    """
    settings, deadline = inputs.settings, Deadline(progress, inputs.settings.seconds)
    plan = Plan(inputs)
    if plan.chosen:
        return _result(plan, plan.chosen, 0, "chosen")
    # This names the fewest rules that conflict, if not even one form can meet them.
    compile_blueprint(
        plan.blueprint, plan.items, plan.test.bank.attribute_names, settings.items, settings.items, deadline
    )
    next_view, viewed = 0.0, np.inf

    def show(best: Assembled) -> None:
        nonlocal next_view, viewed
        if watch and sum(best.misses) != viewed and (started := time.monotonic()) >= next_view:
            watch(_result(plan, best.forms, best.rounds, "running"))
            viewed = sum(best.misses)
            next_view = started + max(_SECONDS_BETWEEN_VIEWS, 5 * (time.monotonic() - started))

    found = assemble_forms(
        plan.request,
        rounds=settings.rounds or ROUNDS_PER_FORM * settings.forms,
        seconds=deadline.seconds_to_go - min(_SECONDS_TO_MEASURE * (settings.forms + 2), settings.seconds / 4),
        seed=settings.seed,
        progress=progress,
        watch=show,
        stop=stop,
    )
    return _result(plan, found.forms, found.rounds, found.ending)


def _result(plan: Plan, forms: Sequence[Ints], rounds: int, ending: Ending) -> Result[AssemblyDetails]:
    numbered = dict(enumerate(forms, 1))
    measured = {0: plan.positions(plan.like.ids, "form's"), **numbered} if plan.like else numbered
    tables = {
        "forms": pd.DataFrame([{"form": number, **measures(plan, form)} for number, form in measured.items()]),
        "curves": _curves(plan, measured),
        "cuts": _cuts(plan, measured),
    }
    used = {referent.name for referent in references_in(plan.blueprint, {ATTRIBUTE})}
    names = [name for name in plan.test.bank.attribute_names if name in used]
    names = sorted(names, key=lambda name: name != plan.blueprint.passages)[:_MOST_ATTRIBUTES]
    if ending != "running":
        tables |= _contents(plan, numbered, names)
    details = AssemblyDetails(
        settings=plan.settings,
        rounds=rounds,
        ending=ending,
        population=as_normal(plan.accuracy.population) if plan.accuracy else None,
        scoring=plan.accuracy.scoring if plan.accuracy else "summed",
        no_accuracy=plan.no_accuracy,
        attributes=tuple(names),
    )
    return Result(tables, details)


def measures(plan: Plan, form: Ints) -> dict[str, float]:
    """Give a form's size, its largest differences from the targets, and its accuracy. What does not apply is NaN."""
    items = plan.items.subset(form)
    found = dict.fromkeys(["information_miss", "score_miss", "accuracy", "consistency"], np.nan)
    curves = curves_of(items, plan.theta) if plan.targets else {}
    found |= {f"{name}_miss": np.abs(curves[name] - target).max() for name, target in plan.targets.items()}
    if plan.accuracy:
        accuracy, consistency = plan.accuracy.tables(form)
        found |= {"accuracy": np.trace(accuracy), "consistency": np.trace(consistency)}
    return {"items": len(items), "points": items.perfect_score, **found}


def _curves(plan: Plan, forms: dict[int, Ints]) -> pd.DataFrame:
    """Tabulate each form's curves. The rows that are `aimed` are at the target's own points."""
    ends = [*plan.theta[:1], *plan.theta[-1:]]
    if plan.accuracy and not plan.like:
        ends += [*plan.accuracy.population.within(3), *plan.accuracy.cuts.theta]
    elif len(plan.theta) == 1:
        ends += list(plan.theta[0] + np.array([-3, 3]) / np.median(plan.items.slope))
    theta: Floats = np.union1d(np.linspace(min(ends), max(ends), _CURVE_POINTS), plan.theta)
    aimed = np.isin(theta, plan.theta).astype(int)
    parts = [
        pd.DataFrame({"form": number, "theta": theta, "aimed": aimed, **curves_of(plan.items.subset(form), theta)})
        for number, form in forms.items()
    ]
    if plan.targets and not plan.like:
        parts.insert(0, pd.DataFrame({"form": 0, "theta": plan.theta, "aimed": 1, **plan.targets}))
    return pd.concat(parts, ignore_index=True)


def _cuts(plan: Plan, forms: dict[int, Ints]) -> pd.DataFrame:
    """Give each form's raw cut, SE and accuracy at each cut."""
    rows = []
    if goal := plan.accuracy:
        for number, form in forms.items():
            items, theta = plan.items.subset(form), goal.cuts.theta
            accuracy = {key: value for stat, key, value in indices(goal.tables(form)) if stat == "accuracy"}
            se = np.maximum(items.test_information(theta), 1e-300) ** -0.5
            by_cut = enumerate(zip(plan.test.cuts.values, theta, goal.cuts.raw_on(items), se, strict=True), 1)
            rows += [(number, *values, accuracy[f"cut{k}"]) for k, values in by_cut]
    columns = ["form", "cut", "theta", "raw", "se", "accuracy"]
    return pd.DataFrame(rows, columns=columns, dtype=None if rows else float)


def _contents(plan: Plan, forms: dict[int, Ints], names: Sequence[str]) -> dict[str, pd.DataFrame]:
    """List the forms' items with some attributes, count them against the blueprint, and count what they share."""
    items, every = plan.items, np.concatenate(list(forms.values()))
    listing = pd.DataFrame(
        {
            "form": np.repeat(list(forms), plan.settings.items),
            "id": [items.ids[k] for k in every],
            "position": np.tile(np.arange(plan.settings.items) + 1, len(forms)),
            "points": plan.compiled.points[every],
            "difficulty": items.location[every],
            "locked": plan.request.required[0, every].astype(int),
        }
    )
    places = [plan.test.bank.attribute_names.index(name) for name in names]
    attributes = {f"attribute{n}": [items.items[k].attributes[place] for k in every] for n, place in enumerate(places)}
    tallies = [
        recount(plan.compiled, form[None], np.array([len(form)])).frame().assign(form=number)
        for number, form in forms.items()
    ]
    masks = {number: plan.request.mask_of(form) & ~plan.request.required[0] for number, form in forms.items()}
    shared = [(a, b, *map(np.sum, np.split(masks[a] & masks[b], [len(items)]))) for a, b in combinations(forms, 2)]
    return {
        "items": listing,
        "attributes": listing[["form"]].assign(**attributes),
        "blueprint": pd.concat(tallies, ignore_index=True)[["form", "rule", "description", "met", "lowest", "highest"]],
        "shared": pd.DataFrame(shared, columns=["form", "other", "items", "passages"], dtype=int),
    }
