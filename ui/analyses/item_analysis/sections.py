"""The fields of an item analysis."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from engine.analyses.checks.settings import OMITTED
from engine.analyses.classification.view.text import people_text
from engine.analyses.item_analysis.choices import dif_for
from engine.analyses.item_analysis.kind import ITEM_ANALYSES, NEEDS_ITEMS
from engine.analyses.item_analysis.settings import DifColumn, FlagLimits, ItemAnalysis
from engine.irt.responses import Responses
from engine.model.analysis import Analysis
from engine.model.groups import column_key, value_key
from engine.model.test import Test
from ui.analyses.checks import needing_items
from ui.analyses.page import AnalysisSection, Subject
from ui.cuts.responses import import_for_analysis
from ui.document import Document
from ui.widgets.basics import button, label, menu_text, row, show_text
from ui.widgets.fields import Choice, CountField, NumberField, form_options

_NOT_COMPARED = ""  # no reference group is blank
_ELIDE = Qt.TextElideMode.ElideRight


SUBJECT = Subject(
    "Analysis",
    ITEM_ANALYSES,
    "Each item's difficulty, DIF and fit will appear here, with a flag on any that needs a look.",
    needing_items(NEEDS_ITEMS),
)


class ResponsesSection(AnalysisSection):
    """Chooses the response file, the form, and what a blank means."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Responses")
        self.file = self.add_field("File", Choice("Response file", "Any of the test's response files"))
        self.summary = self.add_row("", label(look="muted"))
        tip = "A file of students' item scores. Tick the group columns that you want compared for DIF."
        self.import_button = button("Import Responses…", self.import_responses, tip)
        self.add_row("", row(self.import_button, stretch=True))
        self.items = self.add_field("Form", Choice("Form of the item analysis", "The items that make the total score"))
        tip = (
            "On a form, a blank earns no points. In an adaptive test, it is an item that was not given. By default, "
            "blanks count as wrong unless there are more of them than omitting would explain."
        )
        options = [(None, "Decide from the file"), *OMITTED.items()]
        self.omitted = self.add_field("Omitted items", Choice("What a blank response means", tip, options))

    def part(self, test: Test) -> Any:
        return self.subject.chosen(self.document), list(test.forms), test.responses

    def show_analysis(self, analysis: ItemAnalysis, test: Test) -> None:
        files = [(name, name) for name in test.responses]
        self.file.offer(files if analysis.responses else [(None, "Choose…"), *files])
        self.file.put(analysis.responses)
        responses = test.responses.get(analysis.responses or "")
        show_text(self.summary, people_text(responses) if responses else "")
        self.items.offer(form_options(test.forms))
        self.items.put(analysis.form)
        self.omitted.put(analysis.omitted)

    def arrange(self) -> None:
        for choice in (self.file, self.items):
            self.show_rows(choice.count() > 1, choice)

    def changes(self) -> dict[str, Any]:
        chosen, name = self.subject.chosen(self.document), self.file.value()
        changes = {"responses": name, "form": self.items.value(), "omitted": self.omitted.value()}
        if name != chosen.responses:
            changes["dif"] = dif_for(self.document.test.responses_named(name), chosen.dif)
        return changes

    def commit(self) -> None:
        super().commit()
        if not self.problem:  # the test drops a response file that nothing uses
            self.display(self.document.test)
            self.arrange()

    def import_responses(self) -> None:
        """Ask for a response file, add it to the test, and analyse it with DIF for each of its group columns."""
        chosen = self.subject.chosen(self.document)

        def using(name: str, responses: Responses) -> Analysis:
            return self.subject.changed(self.document, responses=name, dif=dif_for(responses, chosen.dif))

        import_for_analysis(self, self.document, chosen.form, using)


class DifSection(AnalysisSection):
    """Chooses the reference group in each of the response file's group columns."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Reference groups for DIF")
        self.advice = self.add_row("", label("Import the responses with a group column ticked.", "muted"))
        self.references: dict[str, Choice] = {}  # by the columns' headings
        self._rows: list[Choice] = []

    def part(self, test: Test) -> Any:
        return self.subject.chosen(self.document), test.responses, self.document.project.groups

    def show_analysis(self, analysis: ItemAnalysis, test: Test) -> None:
        responses, names = test.responses.get(analysis.responses or ""), self.document.project.group_names()
        chosen = {column_key(each.column): each.reference for each in analysis.dif}
        groupings = responses.groups if responses else ()
        while len(self._rows) < len(groupings):
            tip = "Each other group in this column is compared with the reference group"
            self._rows.append(self.add_field("Group", Choice("Reference group", tip)))
        self.references = {}
        for (heading, values, _), choice in zip(groupings, self._rows, strict=False):
            groups = {value_key(value): (value, names.title(f"{heading}={value}")) for value in values if value}
            choice.offer([(_NOT_COMPARED, "Not compared"), (None, "The largest group"), *groups.values()])
            reference = chosen.get(column_key(heading), _NOT_COMPARED)
            choice.put(reference and groups.get(value_key(reference), (reference,))[0])
            title, caption = names.column_title(f"{heading}={values[0]}"), self.form.labelForField(choice)
            assert isinstance(caption, QLabel)
            caption.setText(menu_text(self.fontMetrics().elidedText(title, _ELIDE, 8 * self.fontMetrics().height())))
            choice.setAccessibleName(f"Reference group for {title}")
            self.references[heading] = choice

    def arrange(self) -> None:
        self.show_rows(not self.references, self.advice)
        for place, choice in enumerate(self._rows):
            self.show_rows(place < len(self.references), choice)

    def changes(self) -> dict[str, Any]:
        chosen = {heading: choice.value() for heading, choice in self.references.items()}
        return {
            "dif": [DifColumn(column=name, reference=each) for name, each in chosen.items() if each != _NOT_COMPARED]
        }


class FlagsSection(AnalysisSection):
    """Edits the limits at which items are flagged."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Flags", folded=True)
        captions = {
            "correlation": ("Item-total r under", "A key is doubted if r is also lower than the parameters imply"),
            "misfit": ("RMSD over", "The typical gap between observed and expected proportions"),
            "q3": ("Q3 over", "Counted from the mean of all pairs"),
            "chance": ("Chance of a false flag", "For each kind of flag, over all of the items together"),
        }
        self.limits = {key: self.add_field(text, NumberField(text, tip)) for key, (text, tip) in captions.items()}
        tip = "A group with fewer students is left out of DIF"
        self.least = self.add_field("Students for DIF", CountField("The fewest students in a group", tip))

    def show_analysis(self, analysis: ItemAnalysis, test: Test) -> None:
        for key, field in self.limits.items():
            field.put(getattr(analysis.limits, key))
        self.least.put(analysis.smallest_dif_group)

    def changes(self) -> dict[str, Any]:
        limits = FlagLimits.checked(**{key: field.value() for key, field in self.limits.items()})
        return {"limits": limits, "smallest_dif_group": self.least.value()}
