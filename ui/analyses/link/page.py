"""The page "Equating", which links two tests and shows at once what dropping an anchor does."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker

from engine.analyses.link.anchor_ids import paired_ids
from engine.analyses.link.earlier_test import earlier_test
from engine.analyses.link.kind import LINKS
from engine.analyses.link.partners import anchor_ids, link_name, partner_of
from engine.analyses.link.settings import MAX_ANCHORS, METHOD_NAMES, DriftLimits, Link, LinkedForm
from engine.analyses.year.matching import with_link_chosen
from engine.blocks.content import Block
from engine.errors import counted
from engine.model.analysis import UNSAVED
from engine.model.test import Test
from engine.project.model import Project
from engine.settings import unused_name
from ui import dialogs
from ui.analyses.checks import CheckPage
from ui.analyses.page import AnalysisSection, Subject
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.fields import Choice, NumberField, finish_typing, form_options, number_pair, put_pair
from ui.widgets.tick_list import TickList
from ui.worker import wait_for


def _lacking(project: Project, test: Test) -> tuple[str, str] | None:
    advice = (
        "Equating needs this year's and last year's calibration, each as a test of its own. The anchors are the items "
        "that have one id in both. Take the other test from last year's project, or press Add Test and import its "
        "items."
    )
    return None if partner_of(project, test) else (advice, "Item Bank")


SUBJECT = Subject(
    "Link",
    LINKS,
    "The linking constants will appear here, with any anchors that have drifted and what follows for the levels.",
    _lacking,
)


class _LinkSection(AnalysisSection):
    """Fields of a link, which depend on all of the project's tests and not only on the selected one."""

    def part(self, test: Test) -> Any:
        return self.subject.chosen(self.document), [
            (t.id, t.name, t.bank, list(t.forms)) for t in self.document.project.tests
        ]


class TestsSection(_LinkSection):
    """Chooses the two tests, their forms and the method."""

    __test__ = False  # not one of pytest's

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Tests")
        tips = {
            "old": "The test whose metric and cuts are kept",
            "new": "The test whose items are moved to that metric",
        }
        self.tests, self.forms = {}, {}
        for side, tip in tips.items():
            self.tests[side] = self.add_row(side.title(), Choice(f"The {side} test", tip))
            self.tests[side].entered.connect(partial(self._choose_test, side))
            self.forms[side] = self.add_field(
                "Form", Choice(f"The {side} form", "The form whose raw scores are equated")
            )
        tip = "The method that gives the raw cuts, the drift and the equating. The others are shown beside it."
        self.method = self.add_field("Method", Choice("Linking method", tip, METHOD_NAMES.items()))

    def show_analysis(self, link: Link, test: Test) -> None:
        for side, chosen in (("old", link.old), ("new", link.new)):
            self.tests[side].offer((each.id, each.name) for each in self.document.project.tests)
            self.tests[side].put(chosen.test)
            self._offer_forms(side)
            self.forms[side].put(chosen.form)
        self.method.put(link.method)

    def arrange(self) -> None:
        for choice in self.forms.values():
            self.show_rows(choice.count() > 2, choice)

    def changes(self) -> dict[str, Any]:
        sides = {side: LinkedForm(test=self.tests[side].value(), form=self.forms[side].value()) for side in self.tests}
        project, link = self.document.project, self.subject.chosen(self.document)
        old, new = (project.test(side.test) for side in sides.values())
        name = link.name
        if name == link_name(project.test(link.old.test), project.test(link.new.test)):  # and not the analyst's own
            others = [each.name for each in self.document.analyses(LINKS) if each.id != link.id]
            name = unused_name(link_name(old, new), others)
        dropped = list(paired_ids(anchor_ids(old, new), link.drop))
        return {**sides, "name": name, "method": self.method.value(), "drop": dropped}

    def _choose_test(self, side: str) -> None:
        self._offer_forms(side)
        self.commit()

    def _offer_forms(self, side: str) -> None:
        self.forms[side].offer(
            form_options(self.document.project.test(self.tests[side].value()).forms, "Its main form")
        )


class AnchorsSection(_LinkSection):
    """Lists the anchors, of which those that are ticked are in the link."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Anchors")
        self.count = self.add_to_heading(label(look="muted", wrap=False), stretch=False)
        tip = "Untick an anchor to leave it out of the link. It still counts in scores. Select one to see its curves."
        self.anchors = self.add_row("", TickList("Anchors in the link", tip))
        self.anchors.itemChanged.connect(lambda _: self.commit())
        self._ids: list[str] = []

    def show_analysis(self, link: Link, test: Test) -> None:
        project = self.document.project
        ids = list(anchor_ids(project.test(link.old.test), project.test(link.new.test)))[:MAX_ANCHORS]
        dropped = paired_ids(ids, link.drop)
        ticked = {id_ for id_ in ids if id_ not in dropped}
        with QSignalBlocker(self.anchors):
            if ids != self._ids:
                self._ids = ids
                self.anchors.offer(((id_, id_) for id_ in ids), ticked)
            else:
                self.anchors.put(ticked)

    def arrange(self) -> None:
        self.count.setText(f"{len(self.anchors.value()):,} of {counted(len(self._ids), 'anchor')} used")

    def changes(self) -> dict[str, Any]:
        ticked = set(self.anchors.value())
        return {"drop": [id_ for id_ in self._ids if id_ not in ticked]}

    def mark(self, flagged: set[str]) -> None:
        """Say in the list which anchors are flagged."""
        with QSignalBlocker(self.anchors):
            for place, id_ in enumerate(self._ids):
                self.anchors.item(place).setText(f"{id_}  (flagged)" if id_ in flagged else id_)

    @property
    def selected(self) -> str:
        """The id of the anchor that is selected in the list, if one is."""
        return self._ids[self.anchors.currentRow()] if self.anchors.selectedItems() else ""


class ClaimedSection(_LinkSection):
    """Edits the vendor's constants."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "The vendor's constants")
        tip = "Old θ = slope × new θ + intercept. Cutline compares them with its own."
        self.slope = self.watch(NumberField("The vendor's slope", tip, "optional"))
        self.intercept = self.watch(NumberField("The vendor's intercept", tip, "optional"))
        self.add_row("Slope", row(self.slope, "Intercept", self.intercept))

    def show_analysis(self, link: Link, test: Test) -> None:
        put_pair(self.slope, self.intercept, link.claimed)

    def changes(self) -> dict[str, Any]:
        return {
            "claimed": number_pair(self.slope, self.intercept, "Enter both the slope and the intercept, or neither.")
        }


class OptionsSection(_LinkSection):
    """Edits the limits of drift, and the distribution over which curves are compared."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Flags and weights", folded=True)
        captions = {
            "d2": ("d² over", "For a one-point item. It is multiplied by the square of an item's points."),
            "robust_z": (
                "Robust z beyond",
                "It flags an anchor only if its difficulty has also moved by the limit below",
            ),
            "displacement": ("Displacement over", "In SDs of ability"),
        }
        self.limits = {key: self.add_field(text, NumberField(text, tip)) for key, (text, tip) in captions.items()}
        tip = "The normal distribution on the old metric over which curves are compared"
        self.mean, self.sd = (
            self.watch(NumberField(f"The {name} of ability", tip, "usual")) for name in ("mean", "SD")
        )
        self.add_row("Ability", row("mean", self.mean, "SD", self.sd))

    def show_analysis(self, link: Link, test: Test) -> None:
        for key, field in self.limits.items():
            field.put(getattr(link.limits, key))
        put_pair(self.mean, self.sd, link.ability)

    def changes(self) -> dict[str, Any]:
        typed = {key: field.value() for key, field in self.limits.items() if field.value() is not None}
        return {
            "limits": DriftLimits.checked(**typed),
            "ability": number_pair(self.mean, self.sd, "Enter both the mean and the SD, or neither."),
        }


class LinkPage(CheckPage):
    """The settings and the result of the selected link."""

    manual = "equating.md"

    def __init__(self, document: Document) -> None:
        tip = "Add a test that has the new items on the old metric, with the old test's cuts"
        add = button("Add the Linked Test", self.add_linked_test, tip)
        super().__init__(document, SUBJECT, add)
        self.add_button = add
        self._seen: tuple[str, str | None] = ("", None)  # the ids of the test and the link that were last selected
        self.tests = self.add_section(TestsSection(document))
        tip = "Copy the test that shares most items with the selected one, without its students, and link the two"
        self.tests.add_to_heading(button("Add Last Year's…", self.add_last_years, tip), stretch=False)
        self.last_year_button = button("Take It from Last Year's Project…", self.add_last_years, tip)
        self.output.add_way_out(self.last_year_button)
        self.anchors = self.add_section(AnchorsSection(document))
        self.claimed = self.add_section(ClaimedSection(document))
        self.options = self.add_section(OptionsSection(document))
        self.anchors.anchors.itemSelectionChanged.connect(lambda: self.show_result(SUBJECT.chosen(document)))

    def refresh(self) -> None:
        self._follow_test()
        super().refresh()
        self.last_year_button.setVisible(
            bool(self.document.test.bank.items) and not SUBJECT.is_available(self.document)
        )

    def _follow_test(self) -> None:
        """Turn to the link of a test that has just been selected, unless a link has been selected as well."""
        test, links = self.document.test, self.document.analyses(LINKS)
        chosen = self.document.selected(links)
        test_before, link_before = self._seen
        self._seen = test.id, chosen.id if chosen else None
        own = [each for each in links if test.id in (each.old.test, each.new.test)]
        if own and chosen not in own and test.id != test_before and chosen and chosen.id == link_before:
            self.document.select(own[0])

    def show_result(self, link: Link) -> None:
        self.add_button.setEnabled(link.id != UNSAVED)
        if link.id == UNSAVED:
            super().show_result(link)
            return
        project, results, anchor = self.document.project, self.document.results, self.anchors.selected

        def work(_: object) -> tuple[list[Block], set[str]]:
            from engine.analyses.link.figures import flagged_in

            result = results.up_to_date(project, link)
            anchors = result.tables["anchors"]
            blocks = LINKS.on_screen(link, result, project, project.report.ranges, lambda view: view.live(anchor))
            return blocks, set(anchors["id"][flagged_in(anchors)])

        self.latest.submit(work, self._show_link, self.output.show_hint)

    def _show_link(self, output: tuple[list[Block], set[str]]) -> None:
        self.anchors.mark(output[1])
        self.output.show_blocks(output[0])

    def add_last_years(self) -> None:
        """Ask for last year's project, and add its counterpart of the selected test with a link to it."""
        finish_typing()
        if not (path := dialogs.ask_open_path(self, "Last Year's Project", "Cutline projects (*.cutline)")):
            return
        project, new = self.document.project, self.document.test

        def read(_: object) -> tuple[Test, Link]:
            from engine.project.files.archive import load_project

            return earlier_test(project, new, load_project(path)[0], path.stem)

        with explaining_refusal(self, "No test was added."):
            old, link = wait_for(self, f"Reading {path.name}", read)
            self.document.edit("add last year's test", project.with_test(old).with_analysis(link))
            self.document.select(link)
            self.document.announced.emit(f"Added the test {old.name}")

    def add_linked_test(self) -> None:
        """Add a test with the linked items, and select it."""
        finish_typing()
        project, results, link = self.document.project, self.document.results, SUBJECT.chosen(self.document)

        def made(_: object) -> Test:
            from engine.analyses.link.linked_test import linked_test

            return linked_test(project, results.up_to_date(project, link).details)

        with explaining_refusal(self, "No test was added."):
            test = wait_for(self, "Linking the items", made)
            self.document.edit("add the linked test", with_link_chosen(self.document.with_change(test), link, test))
            self.document.select(test)
            self.document.announced.emit(f"Added the test {test.name}")
