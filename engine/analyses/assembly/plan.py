"""An assembly's settings applied to its test: the items, the rules and the target."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.analyses.assembly.accuracy import AccuracyGoal
from engine.analyses.assembly.settings import Assembly, AssemblyInputs
from engine.arrays import Floats, Ints
from engine.assembly.attributes import Attributes
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.forms.goals import CurveGoal, Goal
from engine.assembly.forms.request import FormRequest, Request
from engine.assembly.settings import ITEM_ID, Blueprint, Condition, GroupKind, ItemGroup
from engine.errors import InputError, counted, listed
from engine.irt.bank import Bank
from engine.irt.items import ItemSet
from engine.model.parts import items_of, require_near

# A form that is 3% easier moves a raw cut by a point, which matters about as much as 10% less information.
_SCORE_WEIGHT = 3
_MATCHED_POINTS = 17
_MATCHED_SCORES = np.array([0.05, 0.95])  # of the way from chance to a perfect score


class Plan:
    """What an assembly asks of the bank's `items`. Raises InputError if the settings do not fit the test.

    `like` is the form to match, if there is one. `targets` holds the "information" or the "score" that is wanted at
    each of `theta`, and is empty if the goal is accuracy. `accuracy` is None where it cannot be found, and
    `no_accuracy` then says why.
    """

    def __init__(self, inputs: AssemblyInputs) -> None:
        self.test, self.settings = test, settings = inputs.test, inputs.settings
        self.items = items = items_of(test)
        if settings.items > len(items):
            raise InputError(f"The bank has {counted(len(items), 'item')} in use, too few for {settings.items}.")
        self.like = None if settings.like is None else items_of(test, settings.like)
        self.locked = self.positions(settings.locked, "locked")
        self.chosen = [self.positions(ids, "chosen") for ids in settings.chosen]
        self.blueprint = _with_own_rules(settings, self.like, inputs.off_grade, test.bank)
        self.compiled = CompiledBlueprint(
            self.blueprint, items, test.bank.attribute_names, settings.items, settings.items
        )
        self.theta, self.targets = self._targets()
        self.accuracy, self.no_accuracy = None, ""
        try:
            self.accuracy = AccuracyGoal(test, items, inputs.raw_form)
        except InputError as error:
            if settings.goal == "accuracy":
                raise
            self.no_accuracy = str(error)

    def positions(self, ids: Sequence[str], which: str) -> Ints:
        """Find items in the bank. Raises InputError, which says `which` items they are, if one is not in use."""
        position = {id_: k for k, id_ in enumerate(self.items.ids)}
        if absent := [id_ for id_ in ids if id_ not in position]:
            raise InputError(f"These {which} items are switched off or not in the bank: {listed(absent)}.")
        return np.array([position[id_] for id_ in ids], np.intp)

    @cached_property
    def goal(self) -> Goal:
        """The measure of a form. With two curves, differences count as shares of their targets' highest values."""
        if not self.targets:
            assert self.accuracy
            return self.accuracy
        items, weights = self.items, dict.fromkeys(self.targets, 1.0)
        if len(weights) > 1:
            weights["score"] = _SCORE_WEIGHT * self.targets["information"].max() / self.targets["score"].max()
        curves = {
            "information": items.information(self.theta),
            "score": items.weight[:, None] * items.expected_score(self.theta),
        }
        return CurveGoal(
            np.hstack([weight * curves[name] for name, weight in weights.items()]),
            np.concatenate([weight * self.targets[name] for name, weight in weights.items()]),
        )

    @cached_property
    def request(self) -> Request:
        """The request for the forms."""
        settings = self.settings
        forms = [FormRequest(self.compiled, self.goal)] * settings.forms
        return Request(forms, settings.overlap, settings.passage_overlap)

    def _targets(self) -> tuple[Floats, dict[str, Floats]]:
        settings, like = self.settings, self.like
        names = {"information": ["information"], "characteristic": ["score"], "both": ["information", "score"]}
        if like:
            ends = like.theta_at(like.chance_score + _MATCHED_SCORES * (like.perfect_score - like.chance_score))
            theta = np.linspace(ends[0], ends[1], _MATCHED_POINTS)
            return theta, {name: curves_of(like, theta)[name] for name in names[settings.curve]}
        if not settings.target:
            return np.empty(0), {}
        theta, values = np.array(settings.target).T
        require_near(self.items, float(np.median(theta)), "The target's middle θ")
        return theta, {names[settings.curve][0]: values}


def curves_of(form: ItemSet, theta: Floats) -> dict[str, Floats]:
    """Compute a form's "information" and its expected raw "score" at each theta."""
    return {"information": form.test_information(theta), "score": form.true_score(theta)}


def _with_own_rules(settings: Assembly, like: ItemSet | None, off_grade: Condition | None, bank: Bank) -> Blueprint:
    """Add rules that require the locked items, and leave out any others that are off-grade or in the form to match.

    That form's passages are left out too. As rules, they are named in any conflict, and are recounted with the rest.
    """
    blueprint = settings.blueprint or Blueprint()
    used = [id_ for id_ in like.ids if id_ not in settings.locked] if like and not settings.reuse else []
    own: list[tuple[GroupKind, str, Sequence[str]]] = [
        ("required", "Locked", settings.locked),
        ("excluded", "No reuse", used),
    ]
    rules = [
        ItemGroup(kind=kind, label=label, where=((Condition(attribute=ITEM_ID, values=tuple(ids)),),))
        for kind, label, ids in own
        if ids
    ]
    if used and blueprint.passages and (passages := _passages_of(used, settings.locked, blueprint.passages, bank)):
        in_them = Condition(attribute=blueprint.passages, values=passages)
        rules.append(ItemGroup(kind="excluded", label="New passages", where=((in_them,),)))
    if off_grade:
        unlocked = (
            [Condition(attribute=ITEM_ID, comparison="not in", values=settings.locked)] if settings.locked else []
        )
        rules.append(ItemGroup(kind="excluded", label="On grade", where=((off_grade, *unlocked),)))
    return blueprint.model_copy(update={"rules": (*blueprint.rules, *rules)})


def _passages_of(ids: Sequence[str], locked: Sequence[str], attribute: str, bank: Bank) -> tuple[str, ...]:
    """List the passages of some items, except those that a locked item needs."""
    attributes = Attributes(bank.items, bank.attribute_names, attribute)
    passage = dict(zip((item.id for item in bank.items), attributes.passage_of.tolist(), strict=True))
    places = {passage[id_] for id_ in ids} - {passage[id_] for id_ in locked} - {-1}
    return tuple(attributes.passage_ids[place] for place in sorted(places))
