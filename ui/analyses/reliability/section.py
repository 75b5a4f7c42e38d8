"""The section that edits a reliability analysis: its form, its categories' attribute and its responses."""

from typing import Any

from engine.analyses.classification.view.text import people_text
from engine.analyses.reliability.choices import described_form, usual_analysis
from engine.analyses.reliability.kind import RELIABILITIES
from engine.analyses.reliability.settings import Reliability
from engine.model.test import Test
from engine.settings import new_id
from ui.cuts.responses import import_for_analysis
from ui.document import Change, Document
from ui.widgets.basics import button, label, row, show_text
from ui.widgets.fields import Choice, form_options
from ui.widgets.section import FormSection


def chosen_reliability(document: Document) -> Reliability:
    """Give the selected reliability analysis or, until the analyst changes a setting, the test's usual one."""
    return document.selected(document.analyses(RELIABILITIES)) or usual_analysis(document.test)


class ReliabilitySection(FormSection):
    """Edits the chosen analysis. The first change adds one to the project."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Reliability")
        self.heading.hide()  # the list of analyses stands right above
        tip = "Another form gives the figures that the same students would have on it"
        self.items = self.add_field("Form", Choice("Form of the reliability analysis", tip))
        tip = "The attribute whose values are this analysis's categories, if they are not the reporting categories"
        self.attribute = self.add_field("Categories", Choice("Categories of the reliability analysis", tip))
        tip = "Students' item scores add alpha, stratified alpha, and whether each subscore adds to the total"
        self.responses = self.add_field("Responses", Choice("Responses of the reliability analysis", tip))
        self.summary = self.add_row("", label(look="muted"))
        self.import_button = button("Import Responses…", self.import_responses, tip)
        self._import = self.add_row("", row(self.import_button, stretch=True))

    def part(self, test: Test) -> Any:
        bank = test.bank
        return chosen_reliability(self.document), [*test.forms], bank.attribute_names, test.responses, bool(bank.items)

    def display(self, test: Test) -> None:
        analysis = chosen_reliability(self.document)
        self.items.offer(form_options(test.forms, "The one taken"))
        self.items.put(analysis.form)
        self.attribute.offer(form_options(test.bank.attribute_names, "The reporting categories"))
        self.attribute.put(analysis.attribute)
        self._show_responses(test)

    def arrange(self) -> None:
        for field in (self.items, self.responses):
            self.show_rows(field.count() > 1, field)
        # Other categories than the test's are rarely wanted, and only by an analysis that has been added.
        self.show_rows(self.attribute.count() > 1 and bool(self.document.analyses(RELIABILITIES)), self.attribute)
        self.show_rows(bool(self.document.test.bank.items), self._import)

    def applied(self, test: Test) -> Change:
        fields = {"form": self.items, "attribute": self.attribute, "responses": self.responses}
        changes = {name: field.value() for name, field in fields.items()}
        chosen = chosen_reliability(self.document)
        return test if chosen.edited(**changes) == chosen else self._changed(**changes)

    def commit(self) -> None:
        super().commit()
        if not self.problem:  # the test drops a response file that nothing uses
            self._show_responses(self.document.test)
            self.arrange()

    def import_responses(self) -> None:
        """Ask for a response file, add it to the test, and have the analysis use it."""
        form = described_form(self.document.project, chosen_reliability(self.document))
        import_for_analysis(self, self.document, form, lambda name, _: self._changed(responses=name))

    def _changed(self, **changes: Any) -> Reliability:
        chosen = chosen_reliability(self.document)
        return chosen.edited(**changes, id=chosen.id if self.document.analyses(RELIABILITIES) else new_id())

    def _show_responses(self, test: Test) -> None:
        name = chosen_reliability(self.document).responses
        self.responses.offer(form_options(test.responses, "None"))
        self.responses.put(name)
        show_text(self.summary, people_text(test.responses[name]) if name in test.responses else "")
