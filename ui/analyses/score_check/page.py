"""The page "Students' scores", which checks a vendor's scores against the students' responses."""

from typing import Any

from PySide6.QtCore import Signal

from engine.analyses.checks.settings import OMITTED
from engine.analyses.score_check.kind import NEEDS_ITEMS, SCORE_CHECKS
from engine.analyses.score_check.settings import SCORINGS, ScoreCheck
from engine.analyses.table_check.settings import ROUNDINGS
from engine.errors import counted
from engine.importing.document import MAX_BYTES
from engine.irt.responses import Responses
from engine.irt.scales import TableScale
from engine.irt.vendor_scores import VendorScores
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.checks import ListingPage, needing_items
from ui.analyses.page import AnalysisSection, Subject
from ui.analyses.score_check.importing import ScoresDialog
from ui.document import Document
from ui.table_files import ask_table
from ui.widgets.basics import button, explaining_refusal, label, row, show_text
from ui.widgets.fields import Choice, NumberField, TextField, finish_typing, form_options, number_pair, put_pair

_FITS = (None, "Whichever fits")


SUBJECT = Subject(
    "Check",
    SCORE_CHECKS,
    "The responses will be scored again, and any student whose figures differ will appear here with the cause.",
    needing_items(NEEDS_ITEMS),
)


class FilesSection(AnalysisSection):
    """Chooses the form, and imports the responses with the vendor's scores. It emits `imported` once they are in."""

    imported = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Responses and the vendor's scores")
        self.scored_form = self.add_field("Form", Choice("Form that was taken", "The items that the scores count"))
        self.source = self.add_row("", label())
        self.reading = self.add_row("", label(look="muted"))
        tip = "Choose the file of responses. The vendor's scores may be in it, or in a second file."
        self.import_button = button("Import…", self.import_files, tip)
        self.add_row("", row(self.import_button, stretch=True))

    def show_analysis(self, check: ScoreCheck, test: Test) -> None:
        self.scored_form.offer(form_options(test.forms))
        self.scored_form.put(check.form)
        responses, source = test.responses.get(check.responses or ""), check.scores and check.scores.source
        if responses and source:
            files = " and ".join(dict.fromkeys([responses.source.file if responses.source else "", source.file]))
            self.source.setText(f"{files}: {counted(responses.count, 'student')}")
        else:
            self.source.setText("No files yet")
        show_text(self.reading, f"Read: {source.reading}." if source else "")

    def arrange(self) -> None:
        self.show_rows(self.scored_form.count() > 1, self.scored_form)

    def changes(self) -> dict[str, Any]:
        return {"form": self.scored_form.value()}

    def import_files(self) -> None:
        """Ask for the file of responses, and then for its layout and for the scores."""
        finish_typing()
        test = self.document.test
        if file := ask_table(self, "Import the Responses", MAX_BYTES, test=test.name):
            with explaining_refusal(self, "Nothing was imported."):
                ScoresDialog(self, file, test, test.forms.get(self.scored_form.value()), self._keep).open()

    def _keep(self, responses: Responses, scores: VendorScores) -> None:
        def edit(test: Test) -> Project:
            test, name = test.with_responses(responses)
            check = self.subject.changed(self.document, responses=name, scores=scores)
            return self.document.project.with_test(test).with_analysis(check)

        self.attempt("import responses and scores", edit)
        self.imported.emit()


class ScoringSection(AnalysisSection):
    """Edits how the test is scored. By default, each rule is whichever fits best."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Scoring")
        tip = "Choose one to hold the vendor to it. A test with a conversion table is scored by that."
        self.scoring = self.add_field("Scored from", Choice("How the test is scored", tip))
        tip = "How an item with no response counts in a response pattern"
        self.omitted = self.add_field("Omitted items", Choice("Omitted items", tip, [_FITS, *OMITTED.items()]))

    def show_analysis(self, check: ScoreCheck, test: Test) -> None:
        by_table = isinstance(test.scale, TableScale)
        options = [
            each for each in SCORINGS.items() if each[0] == check.scoring or not (by_table or each[0] == "table")
        ]
        self.scoring.offer([(None, "The test's conversion table") if by_table else _FITS, *options])
        self.scoring.put(check.scoring)
        self.omitted.put(check.omitted)

    def arrange(self) -> None:
        by_raw = isinstance(self.document.test.scale, TableScale) or self.scoring.value() == "characteristic"
        self.show_rows(not by_raw, self.omitted)

    def changes(self) -> dict[str, Any]:
        return {"scoring": self.scoring.value(), "omitted": self.omitted.value()}


class RulesSection(AnalysisSection):
    """Edits the rules that seldom need stating."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Rules", folded=True)
        options = [_FITS, *ROUNDINGS.items()]
        self.rounding = self.add_field("Rounding", Choice("Rounding", "How scale scores are rounded", options))

        def numbers(tip: str, first: str, second: str) -> tuple[NumberField, NumberField]:
            return self.watch(NumberField(first, tip, "usual")), self.watch(NumberField(second, tip, "usual"))

        self.prior = numbers("The normal prior on θ, for EAP and MAP", "The prior's mean", "The prior's SD")
        self.add_row("Prior", row("mean", self.prior[0], "SD", self.prior[1]))
        self.bounds = numbers("The bounds within which θ is estimated", "The lowest θ", "The highest θ")
        self._bounds = self.add_row("θ from", row(self.bounds[0], "to", self.bounds[1]))
        tip = "How far a θ may be from Cutline's, beyond its rounding"
        self.tolerance = self.add_field("Tolerance", NumberField("The tolerance", tip, "0.001 SD"))
        tip = "The vendor's codes for the levels, from the lowest up, with commas between"
        self.levels = self.add_field("Level codes", TextField("The codes of the levels", tip, "names or numbers"))

    def show_analysis(self, check: ScoreCheck, test: Test) -> None:
        self.rounding.put(check.rounding)
        put_pair(*self.prior, check.prior)
        put_pair(*self.bounds, check.bounds)
        self.tolerance.put(check.tolerance)
        self.levels.put(", ".join(check.levels))

    def arrange(self) -> None:
        self.show_rows(not isinstance(self.document.test.scale, TableScale), self.rounding, self._bounds)

    def changes(self) -> dict[str, Any]:
        return {
            "rounding": self.rounding.value(),
            "prior": number_pair(*self.prior, "Enter both the prior's mean and its SD, or neither."),
            "bounds": number_pair(*self.bounds, "Enter both the lowest and the highest θ, or neither."),
            "tolerance": self.tolerance.value(),
            "levels": [code for code in self.levels.value().split(",") if code.strip()],
        }


class ScoreCheckPage(ListingPage):
    """The settings and the result of the selected check of students' scores."""

    manual = "checking-scores.md"

    def __init__(self, document: Document) -> None:
        tip = "Save every student who differs to a CSV file, by line of the vendor's file."
        super().__init__(document, SUBJECT, "students", "students", tip)
        self.files = self.add_section(FilesSection(document))
        self.scoring = self.add_section(ScoringSection(document))
        self.rules = self.add_section(RulesSection(document))
        self.files.imported.connect(self.run)

    def has_files(self, check: ScoreCheck) -> bool:
        return check.scores is not None
