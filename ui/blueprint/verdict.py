"""Checking, off the GUI thread, whether the bank can meet the blueprint that is being edited."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from engine.assembly.attributes import Attributes
from engine.assembly.settings import AnyRule, Blueprint, Order
from engine.errors import InputError
from engine.irt.bank import Bank
from engine.irt.items import ItemSet
from engine.progress import Progress


class Verdict(NamedTuple):
    """Whether a blueprint can be met, with the explanation to show.

    `at_fault` indexes the rules that conflict, and `unfollowed` those that weighted selection takes no notice of.
    """

    possible: bool
    text: str
    at_fault: tuple[int, ...] = ()
    unfollowed: tuple[int, ...] = ()


class BlueprintChecker:
    """Checks blueprints against one bank, for tests of `shortest` to `longest` items. Call its methods on a worker.

    If selection is `weighted`, the limits are goals.
    """

    def __init__(self, bank: Bank, shortest: int, longest: int, *, weighted: bool = False) -> None:
        self._bank, self._lengths, self._weighted = bank, (shortest, longest), weighted

    @cached_property
    def _items(self) -> ItemSet:
        return ItemSet(self._bank.usable())

    def supplies(self, blueprint: Blueprint, progress: Progress) -> dict[AnyRule, str]:
        """Say how many active items or passages each rule is about. A faulty rule is left for `verdict` to explain."""
        active = [item for item in self._bank.items if item.active]
        attributes, found = Attributes(active, self._bank.attribute_names, blueprint.passages), {}
        for rule in blueprint.rules:
            progress.check()
            with suppress(InputError):
                found[rule] = "" if isinstance(rule, Order) else attributes.supply(rule)
        return found

    def verdict(self, blueprint: Blueprint, progress: Progress) -> Verdict:
        """Find whether any test can meet the blueprint, and what weighted selection makes of it."""
        verdict = self._feasibility(blueprint, progress)
        if not self._weighted:
            return verdict
        from engine.analyses.simulation.view.blueprint import unfollowed_text
        from engine.assembly.compiled import CompiledBlueprint
        from engine.cat.weighted.goals import Goals

        try:
            goals = Goals(CompiledBlueprint(blueprint, self._items, self._bank.attribute_names, *self._lengths))
        except InputError as error:
            return verdict._replace(possible=False, text=str(error))
        names = [goals.compiled.rule_names[index] for index in goals.unfollowed]
        notes = [
            "The limits are goals, so tests may miss them."
            if verdict.possible
            else "The study can still run, because this selection rule treats the limits as goals.",
            *([unfollowed_text(names)] if names else []),
        ]
        return verdict._replace(text=f"{verdict.text}\n{' '.join(notes)}", unfollowed=tuple(goals.unfollowed))

    def _feasibility(self, blueprint: Blueprint, progress: Progress) -> Verdict:
        """Find whether any test can meet the blueprint and, if so, which items every test must then have."""
        # SciPy takes a moment to load, so it is loaded here and not before the dialog opens.
        from engine.assembly.compiled import BlueprintError
        from engine.assembly.feasibility import compile_blueprint
        from engine.assembly.forced import forced_items

        shortest, longest = self._lengths
        try:
            compiled = compile_blueprint(
                blueprint, self._items, self._bank.attribute_names, shortest, longest, progress
            )
            forced = [] if self._weighted else [group.describe() for group in forced_items(compiled, progress=progress)]
        except InputError as error:
            return Verdict(False, str(error), error.rules if isinstance(error, BlueprintError) else ())
        lengths = f"{shortest} to {longest}" if shortest < longest else longest
        return Verdict(True, " ".join([f"✓ The bank can meet this blueprint at a test length of {lengths}.", *forced]))
