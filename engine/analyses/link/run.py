"""Running a link: its constants by every method, the anchors' drift, the equating, and what follows for the levels."""

from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.kind import Result
from engine.analyses.link.anchor_ids import paired_ids
from engine.analyses.link.impact import NewScores, OldCuts, form_of
from engine.analyses.link.settings import MAX_ANCHORS, METHOD_NAMES, Link, LinkDetails, LinkInputs
from engine.arrays import Bools, Floats
from engine.errors import InputError, counted, located
from engine.importing.export import canonical_rows
from engine.irt.anchors import Anchors, ThetaWeights, robust_z
from engine.irt.bank import Bank
from engine.irt.equating import observed_score_equating, true_score_equating
from engine.irt.items import ItemSet
from engine.irt.linking import linked
from engine.model.parts import items_of
from engine.model.people import people_in
from engine.model.population import population_of
from engine.progress import Progress
from engine.stats.jackknife import FOLDS, monte_carlo_error

# The names of the rows for the link from every anchor, and for the vendor's, beside those of the methods.
EVERY_ANCHOR, CLAIMED = "every_anchor", "claimed"
_MOST_LEFT_OUT_SINGLY = 100  # more anchors are left out in groups


def anchors_of(inputs: LinkInputs) -> tuple[Anchors, Bools]:
    """Find the anchors, in the old test's order, and mark those in the link. Raises InputError."""
    with located("The old test"):
        old = items_of(inputs.old.data)
    with located("The new test"):
        new = {item.id: item for item in items_of(inputs.new.data).items}
    new_id, dropped, pairs = paired_ids(old.ids, new), paired_ids(old.ids, inputs.settings.drop), []
    for item in old.items:
        again = new[new_id[item.id]] if item.id in new_id else None
        if again and len(again.locations) == len(item.locations):
            pairs.append((item, again))
        elif again and item.id not in dropped:
            raise InputError(
                f'The anchor "{item.id}" has {counted(len(item.locations), "point")} in the old test and '
                f"{len(again.locations)} in the new one. Drop it from the link, or correct it."
            )
    used = np.array([item.id not in dropped for item, _ in pairs], dtype=bool)
    if used.sum() < 2:
        raise InputError(
            f"A link needs two or more anchors, which are items with one id in both tests, not {used.sum()}."
        )
    if len(pairs) > MAX_ANCHORS:
        raise InputError(f"A link can have at most {MAX_ANCHORS:,} anchors, not {len(pairs):,}.")
    first, second = (ItemSet(items) for items in zip(*pairs, strict=True))
    return Anchors(first, second, ThetaWeights.normal(*ability_of(inputs))), used


def ability_of(inputs: LinkInputs) -> tuple[float, float]:
    """Give the mean and SD over which curves are compared. Raises InputError if they must be entered."""
    test = inputs.old.data
    if inputs.settings.ability:
        return inputs.settings.ability
    with located("The old test"):
        population = population_of(test, items_of(test))
    return population.mean, population.sd


def run_link(inputs: LinkInputs, progress: Progress) -> Result[LinkDetails]:
    """Link the tests. Raises InputError.

    The tables "constants", "cuts" and "levels" have rows for each method. They also have rows for the link's own method
    on every anchor if some are dropped, and for the vendor's constants if those are given. The linking error is in the
    rows of the link's own method.
    """
    link, (anchors, used) = inputs.settings, anchors_of(inputs)
    for people in people_in(inputs):
        people.require_rows()
    replicates = anchors.constants(link.method, _with_each_left_out(used))
    slope, intercept = replicates[0].tolist()
    if np.isnan(slope):
        raise InputError("The anchors all have one difficulty, so mean/sigma gives no slope. Choose another method.")
    if np.isnan(replicates).any():  # the slope rests on one anchor, so the jackknife has no error to give
        replicates = replicates[:1]
    progress.check()
    links = {
        each: replicates[0] if each == link.method else anchors.constants(each, used[None])[0] for each in METHOD_NAMES
    }
    named: dict[str, Floats] = {name: each for name, each in links.items() if np.isfinite(each).all()}
    if not used.all():
        named[EVERY_ANCHOR] = anchors.constants(link.method, np.ones((1, len(used)), bool))[0]
    if link.claimed:
        named[CLAIMED] = np.array(link.claimed)
    constants = pd.DataFrame(named.values(), columns=["slope", "intercept"]).assign(method=list(named))
    for name, error in zip(("slope_error", "intercept_error"), _error(replicates), strict=True):
        constants[name] = np.where(constants["method"] == link.method, error, np.nan)
    progress.check()
    tables = {"constants": constants, **_drift(anchors, used, link, slope, intercept)}
    tables |= _equating(inputs, anchors.grid, slope, intercept)
    impact, found = _impact(inputs, named, replicates)
    details = LinkDetails(
        settings=link, slope=slope, intercept=intercept, ability=ability_of(inputs), rasch=anchors.are_rasch, **found
    )
    return Result(tables | impact, details)


def _with_each_left_out(used: Bools) -> Bools:
    """Give the anchors in the link and then the jackknife's sets, shaped (sets, anchors). Two anchors give no sets."""
    count = int(used.sum())
    folds = 0 if count < 3 else count if count <= _MOST_LEFT_OUT_SINGLY else FOLDS
    fold_of = (used.cumsum() - 1) % max(folds, 1)
    return np.vstack([used, used & (fold_of != np.arange(folds)[:, None])])


def _error(replicates: Floats) -> Floats:
    """Compute the jackknife's standard error of each column. The first row is from all of the link's anchors."""
    return monte_carlo_error(replicates) if len(replicates) > 1 else np.full(replicates.shape[1], np.nan)


def _drift(anchors: Anchors, used: Bools, link: Link, slope: float, intercept: float) -> dict[str, pd.DataFrame]:
    """Make the tables of each anchor's drift, its curves and, for Rasch anchors, the rounds of displacement."""
    old, limits, theta = anchors.old, link.limits, anchors.grid.theta
    far = limits.displacement * float(theta[-1] - theta[0]) / 8
    moved = slope * anchors.new.location + intercept
    difference, d2 = moved - old.location, anchors.d2(slope, intercept)
    z, tables = robust_z(difference), {}
    # One anchor in twenty passes the limit of z by chance, and nearly all do where the differences are tiny.
    by_z = (np.abs(z) > limits.robust_z) & (np.abs(difference - np.median(difference)) > far)
    by_displacement, displacement = np.zeros(len(old), bool), np.full(len(old), np.nan)
    if anchors.are_rasch:
        rounds = list(anchors.displacement_rounds(far))
        by_displacement, displacement = ~rounds[-1].in_link, rounds[-1].displacement
        tables["displacement"] = pd.DataFrame(
            {
                "round": np.repeat(np.arange(1, len(rounds) + 1), len(old)),
                "intercept": np.repeat([each.intercept for each in rounds], len(old)),
                "id": old.ids * len(rounds),
                "displacement": np.concatenate([each.displacement for each in rounds]),
                "in_link": np.concatenate([each.in_link for each in rounds]).astype(int),
                "dropped": np.concatenate([np.arange(len(old)) == each.dropped for each in rounds]).astype(int),
            }
        )
    flags = {"d2_flag": d2 > limits.d2 * old.max_score**2, "z_flag": by_z, "displacement_flag": by_displacement}
    tables["anchors"] = pd.DataFrame(
        {
            "id": old.ids,
            "d2": d2,
            "robust_z": z,
            "b_difference": difference,
            "displacement": displacement,
            "old_b": old.location,
            "linked_b": moved,
            "old_a": old.slope,
            "linked_a": anchors.new.slope / slope,
            "points": old.max_score,
            **{name: marked.astype(int) for name, marked in {"in_link": used, **flags}.items()},
        }
    )
    curves = dict(zip(("old", "linked"), (each.ravel() for each in anchors.curves(slope, intercept)), strict=True))
    tables["curves"] = pd.DataFrame({"id": np.repeat(old.ids, len(theta)), "theta": np.tile(theta, len(old)), **curves})
    return tables


def _equating(inputs: LinkInputs, grid: ThetaWeights, slope: float, intercept: float) -> dict[str, pd.DataFrame]:
    """Make the table of the new test's linked items and, if both tests have a form, that of the equating."""
    items = tuple(linked(item, slope, intercept) for item in items_of(inputs.new.data).items)
    headings, rows = canonical_rows(Bank(items, inputs.new.data.bank.attribute_names))
    tables = {"items": pd.DataFrame(rows, columns=headings).fillna(np.nan).infer_objects()}
    old, new = form_of(inputs.old), form_of(inputs.new)
    if old and new:
        new = ItemSet([linked(item, slope, intercept) for item in new.items])
        theta, true_score = true_score_equating(old, new)
        equated = {"true_score": true_score, "observed_score": observed_score_equating(old, new, grid), "theta": theta}
        tables["equating"] = pd.DataFrame({"raw": np.arange(len(theta)), **equated})
    return tables


def _impact(
    inputs: LinkInputs, links: dict[str, Floats], replicates: Floats
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """Make the tables of raw cuts and of levels under each link, as far as the tests allow, with their details."""
    tables: dict[str, pd.DataFrame] = {}
    try:
        with located("The old test"):
            cuts = OldCuts.of(inputs.old)

        def frame(number: str, columns: dict[str, Floats], errors: dict[str, Floats]) -> pd.DataFrame:
            count = len(next(iter(errors.values())))
            method = np.repeat(list(links), count)
            own = {
                name: np.where(method == inputs.settings.method, np.tile(each, len(links)), np.nan)
                for name, each in errors.items()
            }
            numbers = np.tile(np.arange(1, count + 1), len(links))
            return pd.DataFrame(
                {"method": method, number: numbers, **{k: v.ravel() for k, v in columns.items()}, **own}
            )

        by_link, by_replicate = cuts.linked(np.array(list(links.values()))), cuts.linked(replicates)
        if form := form_of(inputs.new):
            (expected, raw), (varied, whole) = by_link.raw_on(form), by_replicate.raw_on(form)
            errors = {"error": _error(varied), "lowest": whole.min(axis=0), "highest": whole.max(axis=0)}
            tables["cuts"] = frame("cut", {"raw_cut": raw, "true_score": expected}, errors)
        with located("The new test"):
            scores = NewScores.of(inputs.new)
        error = _error(scores.by_level(by_replicate, smooth=True))
        tables["levels"] = frame("level", {"value": scores.by_level(by_link)}, {"error": error})
    except InputError as problem:  # the link itself needs neither cuts nor students
        return tables, {"levels": str(problem)}
    return tables, {"students": scores.students, "classified_by": "raw" if scores.form else "theta"}
