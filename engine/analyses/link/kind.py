"""Linking and equating as a kind of analysis."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.checks.kind import CheckKind
from engine.analyses.kind import CsvFile, RecipeFiles, Result, RunContext
from engine.analyses.link.anchor_ids import id_key
from engine.analyses.link.partners import partner_of, usual_link
from engine.analyses.link.settings import Link, LinkDetails, LinkedForm, LinkInputs, UsedSide
from engine.classification.ranges import RangeRules, figures_in, range_columns
from engine.classification.settings import Cuts
from engine.errors import InputError, listed
from engine.model.parts import items_of, main_form
from engine.model.population import suits_standard_normal
from engine.model.sources import Sources
from engine.model.test import Test
from engine.model.used import used_parts

if TYPE_CHECKING:
    from engine.analyses.link.view import LinkView
    from engine.analyses.topic import Topic

_EFFORT = 1000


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


def _suits_standard_normal(test: Test) -> bool:
    try:
        return suits_standard_normal(test, items_of(test))
    except InputError:  # unfinished items are reported when the anchors are found
        return False


def _used(test: Test, side: LinkedForm) -> UsedSide:
    form = side.form or main_form(test)
    return UsedSide(test=test.id, form=form, data=used_parts(test, [None, form]))


LINKS = LinkKind()
