"""The page "Which design is better?", which compares forms, panels and adaptive tests on the same simulees."""

from typing import Any

from engine.analyses.comparison.kind import COMPARISONS
from engine.analyses.comparison.settings import ComparedDesign, Comparison
from engine.analyses.simulation.kind import SIMULATIONS
from engine.irt.estimation import ESTIMATORS
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.comparison.designs import every_design, missing_text, with_stop_named
from ui.analyses.design import SamplingSection
from ui.analyses.page import AnalysisPage, AnalysisSection, Subject
from ui.document import Document
from ui.widgets.fields import Choice
from ui.widgets.tick_field import TickField


def _lacking(project: Project, test: Test) -> tuple[str, str] | None:
    if len(every_design(project, test)) >= 2:
        return None
    advice = (
        "A comparison needs two designs: fixed forms, multistage panels or adaptive tests. Make a form in Item Bank, a "
        "panel under Multistage test, or a study or another stopping rule in CAT Simulation."
    )
    return advice, "CAT Simulation" if test.bank.items and not SIMULATIONS.of(project, test) else "Item Bank"


SUBJECT = Subject(
    "Comparison",
    COMPARISONS,
    "The ticked designs are given to the same simulees, and their precision, accuracy and exposure appear here.",
    _lacking,
)


class DesignsSection(AnalysisSection):
    """Edits which designs are compared, which of them is the reference, and how forms are scored."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Designs")
        self._offered: dict[ComparedDesign, str] = {}
        self.designs = self.add_row(
            "", TickField("Designs to compare", "The test's forms and panels, and its studies' stopping rules")
        )
        self.designs.entered.connect(self._ticked)
        self.reference = self.add_field(
            "Against", Choice("The reference design", "Differences are taken from this one")
        )
        tip = "By default, by raw score if there is a conversion table, raw cuts or raw scores, or else as the study"
        options = [(None, "As usual"), ("summed", "Raw score"), *((name, name) for name in ESTIMATORS)]
        self.scoring = self.add_field("Score forms", Choice("How forms are scored", tip, options))

    def show_analysis(self, comparison: Comparison, test: Test) -> None:
        chosen = list(
            dict.fromkeys(with_stop_named(entry, self.document.project, test) for entry in comparison.designs)
        )
        offered = every_design(self.document.project, test)
        offered |= {entry: missing_text(entry) for entry in chosen if entry not in offered}
        ticked = [str(k) for k, entry in enumerate(offered) if entry in chosen]
        self._offered = offered
        self.designs.offer(((str(k), text) for k, text in enumerate(offered.values())), ticked)
        self.reference.offer((entry, offered[entry]) for entry in self._chosen())
        if chosen:
            self.reference.put(chosen[0])
        self.scoring.put(comparison.form_scoring)

    def arrange(self) -> None:
        self.show_rows(any(entry.form is not None for entry in self._chosen()), self.scoring)

    def changes(self) -> dict[str, Any]:
        designs = sorted(self._chosen(), key=lambda entry: entry != self.reference.value())
        return {"designs": designs, "form_scoring": self.scoring.value()}

    def _chosen(self) -> list[ComparedDesign]:
        entries = list(self._offered)
        return [entries[int(key)] for key in self.designs.value()]

    def _ticked(self) -> None:
        reference, chosen = self.reference.value(), self._chosen()
        self.reference.offer((entry, self._offered[entry]) for entry in chosen)
        if reference in chosen:
            self.reference.put(reference)
        self.commit()


class ComparisonPage(AnalysisPage):
    """The settings and the result of the selected comparison."""

    manual = "comparing-designs.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.designs = self.add_section(DesignsSection(document))
        self.sampling = self.add_section(SamplingSection(document, SUBJECT))
