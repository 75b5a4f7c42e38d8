"""Linking and equating as a kind of analysis."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.checks.kind import CheckKind
from engine.analyses.kind import CsvFile, RecipeFiles, Result, RunContext
from engine.analyses.link.anchor_ids import id_key, paired_ids
from engine.analyses.link.settings import Link, LinkDetails, LinkedForm, LinkInputs, UsedSide
from engine.classification.ranges import RangeRules, figures_in, range_columns
from engine.classification.settings import Cuts
from engine.errors import InputError, listed
from engine.irt.bank import Bank
from engine.model.parts import items_of, main_form
from engine.model.population import suits_standard_normal
from engine.model.sources import Sources
from engine.model.test import Test
from engine.model.used import used_parts
from engine.settings import MAX_NAME_LENGTH

if TYPE_CHECKING:
    from engine.analyses.link.view import LinkView
    from engine.analyses.topic import Topic

_EFFORT = 1000
_RASCH_MODELS = ("1PL", "PCM")


class LinkKind(CheckKind[Link, LinkInputs, LinkDetails]):
    """The analysis that puts a new calibration on an old one's metric, and shows what that does to students' levels."""

    key = Link.kind
    title = "Equating"
    quick = True
    spans_tests = True
    settings = Link
    details = LinkDetails
    files: ClassVar = {
        "links.csv": CsvFile("constants", ["method", "slope", "intercept"]),
        "link_items.csv": CsvFile("anchors", ["id", "d2", "robust_z"]),
        "link_displacement.csv": CsvFile("displacement", ["round", "intercept", "id", "displacement"]),
        "link_cuts.csv": CsvFile("cuts", ["method", "cut", "raw_cut"]),
        "link_levels.csv": CsvFile("levels", ["method", "level", "value"]),
        "equating.csv": CsvFile("equating", ["raw", "true_score", "observed_score"]),
        "linked_bank.csv": CsvFile("items", ["id", "model"]),
    }

    def default(self, sources: Sources, test: Test) -> Link:
        if not (other := partner_of(sources, test)):
            raise InputError("Equating needs two tests that have items with the same ids. Add the other test first.")
        # The test that has cuts holds the established metric. Otherwise, the earlier one in the list does.
        return usual_link(*sorted([other, test], key=lambda each: (not each.cuts.values, sources.tests.index(each))))

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        for side in ("old", "new"):
            if isinstance(entry.get(side), str):
                entry[side] = {"test": entry[side]}
        if isinstance(entry.get("drop"), list):  # ids that are numbers are naturally typed without quotes
            entry["drop"] = [str(id_) if type(id_) is int else id_ for id_ in entry["drop"]]
        return entry

    def inputs(self, settings: Link, sources: Sources) -> LinkInputs:
        old, new = sources.test(settings.old.test), sources.test(settings.new.test)
        if old is new:
            raise InputError("Choose two different tests. Each calibration of the anchors goes in a test of its own.")
        known = {id_key(item.id) for test in (old, new) for item in test.bank.items} if settings.drop else set()
        if unknown := [id_ for id_ in settings.drop if id_key(id_) not in known]:
            raise InputError(f"These dropped anchors are in neither test: {listed(unknown)}.")
        # The old test gives the cuts and the new one the students, so a change to the others outdates nothing.
        standard = settings.ability is not None or _suits_standard_normal(old)
        return LinkInputs(
            old=_used(old.model_copy(update={"population": None}) if standard else old, settings.old),
            new=_used(new.model_copy(update={"cuts": Cuts()}), settings.new),
            settings=settings.anonymous(),
        )

    def version(self, inputs: LinkInputs) -> int:
        return 1

    def check(self, inputs: LinkInputs) -> float:
        from engine.analyses.link.run import anchors_of

        anchors_of(inputs)
        return _EFFORT

    def run(self, inputs: LinkInputs, job: RunContext) -> Result[LinkDetails]:
        from engine.analyses.link.run import run_link

        return run_link(inputs, job.progress)

    def view_class(self) -> type["LinkView"]:
        from engine.analyses.link.view import LinkView

        return LinkView

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.link.topics import LinksTopic

        return [LinksTopic]

    def published(
        self, settings: Link, result: Result[LinkDetails], sources: Sources, rules: RangeRules
    ) -> Result[LinkDetails]:
        levels, students = result.tables.get("levels"), result.details.students
        if levels is None or not students or not rules.on or "places" in levels:
            return result
        # Two links can differ by one student, as two sets of cuts can.
        shares = range_columns([rules.share(share, students) for share in figures_in(levels)])
        errors = math.nan if rules.width(students) else levels["error"].round(3)
        return replace(result, tables={**result.tables, "levels": levels.assign(**shares, error=errors)})


def usual_link(old: Test, new: Test) -> Link:
    """Make the link of two tests, by the method that suits their anchors."""
    anchors = anchor_ids(old, new)
    # A shift is enough only if both calibrations have one unit, which they do not if their D differs.
    units = {
        item.D if item.model in _RASCH_MODELS and item.a is None else None
        for each, ids in ((old, anchors), (new, set(anchors.values())))
        for item in each.bank.items
        if item.id in ids
    }
    rasch = len(units) == 1 and None not in units
    return Link(
        name=link_name(old, new),
        old=LinkedForm(test=old.id),
        new=LinkedForm(test=new.id),
        method="rasch" if rasch else "stocking_lord",
    )


def link_name(old: Test, new: Test) -> str:
    """Give the name that a link of these tests starts with."""
    return f"{new.name} to {old.name}"[:MAX_NAME_LENGTH].strip()


def anchor_ids(old: Test, new: Test) -> dict[str, str]:
    """Give the new test's id of each active item that is in both tests, by the old test's id and in its order."""
    return _paired(old.bank, new.bank)


def _have_same_items(first: Test, second: Test) -> bool:
    """Whether two tests have the same active items, whatever their parameters."""
    return len(anchor_ids(first, second)) == len(_active_ids(first.bank)) == len(_active_ids(second.bank)) > 0


def partner_of(sources: Sources, test: Test) -> Test | None:
    """Find the other test that shares most items with this one, if any shares two.

    Tests whose shared items have the very same parameters come last, since they are one calibration. Before them come
    those that have just the same items, since they are one form and leave no items to link.
    """

    def closeness(other: Test) -> tuple[bool, bool, int]:
        own, theirs = _active_ids(test.bank), _active_ids(other.bank)
        shared = anchor_ids(test, other)
        recalibrated = len(shared) > 1 and any(own[id_] != theirs[again] for id_, again in shared.items())
        return recalibrated, recalibrated and not _have_same_items(test, other), len(shared)

    other = max((each for each in sources.tests if each.id != test.id), key=closeness, default=None)
    return other if other and closeness(other)[-1] > 1 else None


@lru_cache(128)
def _paired(old: Bank, new: Bank) -> dict[str, str]:
    return paired_ids(_active_ids(old), _active_ids(new))


@lru_cache(128)
def _active_ids(bank: Bank) -> dict[str, tuple[object, ...]]:
    """Give the active items' difficulties and steps by their ids, in order."""
    return {item.id: (item.b, item.steps) for item in bank.items if item.active}


def _suits_standard_normal(test: Test) -> bool:
    try:
        return suits_standard_normal(test, items_of(test))
    except InputError:  # unfinished items are reported when the anchors are found
        return False


def _used(test: Test, side: LinkedForm) -> UsedSide:
    form = side.form or main_form(test)
    return UsedSide(test=test.id, form=form, data=used_parts(test, [None, form]))


LINKS = LinkKind()
