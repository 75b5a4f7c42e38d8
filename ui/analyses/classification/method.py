"""The settings of the selected classification analysis. Each family of methods has its own section."""

from types import UnionType
from typing import Any

from engine.analyses.classification.forms import form_of
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.settings import BetaBinomial, DefaultMethod, Guo, Lee, Rudner
from engine.analyses.classification.view.text import people_text
from engine.irt.population import StudentPopulation
from engine.model.test import Test
from ui.cuts.responses import import_for_analysis
from ui.document import Change, Document
from ui.widgets.basics import button, label, row, show_text
from ui.widgets.entry_grid import EntryGrid
from ui.widgets.fields import (
    Check,
    Choice,
    NumberField,
    form_options,
    interval,
    number_text,
    put_pair,
    typed_number,
    typed_pairs,
)
from ui.widgets.section import FormSection

_SOURCES = [("items", "Exact: from the items"), ("points", "Interpolated: typed in")]
_OWN = ("file", "Each student's own")
_TRUE_SCORES = [("latent", "Latent distribution"), ("estimates", "Estimates (as published)")]


class _AnalysisSection(FormSection):
    """A section that shows only while the selected analysis is of its `kind`. `items` chooses that analysis's form."""

    kind: type | UnionType

    def __init__(self, document: Document, title: str) -> None:
        super().__init__(document, title)
        self.heading.hide()  # the list of analyses, just above, serves as the heading
        self.items = self.watch(Choice("Form", "The items that a student takes"))

    def chosen(self, test: Test) -> Any:
        """Give the selected analysis if this section edits it, and otherwise None."""
        analysis = self.document.selected(self.document.analyses(CLASSIFICATIONS))
        return analysis if isinstance(analysis, self.kind) else None

    def part(self, test: Test) -> Any:
        return self.chosen(test), list(test.forms), test.cuts.metric, test.population, list(test.responses)

    def display(self, test: Test) -> None:
        analysis = self.chosen(test)
        self.setVisible(analysis is not None)
        if analysis:
            self.items.offer(form_options(test.forms))
            self.items.put(analysis.form)
            self.show_analysis(analysis, test)

    def applied(self, test: Test) -> Change:
        return self.chosen(test).edited(form=self.items.value(), **self.changes(test))

    def show_analysis(self, analysis: Any, test: Test) -> None:
        """Put the analysis's settings, other than its form, into the fields."""
        raise NotImplementedError

    def changes(self, test: Test) -> dict[str, Any]:
        """Give those settings as the fields have them. Raises InputError."""
        raise NotImplementedError


class DefaultSection(_AnalysisSection):
    """Edits the default analysis, whose only setting is its form."""

    kind = DefaultMethod

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Method")
        self.add_row("", label("Chosen from how the scores were made. Add has the published methods.", "muted"))
        self.add_row("Form", self.items)

    def show_analysis(self, analysis: DefaultMethod, test: Test) -> None:
        # A pool or a conversion table leaves the whole bank no place among the choices.
        if form_of(test, analysis.edited(form=None)) is not None:
            self.items.offer((name, name) for name in test.forms)
        self.items.put(form_of(test, analysis))

    def part(self, test: Test) -> Any:
        return super().part(test), (chosen := self.chosen(test)) and form_of(test, chosen.edited(form=None))

    def arrange(self) -> None:
        test = self.document.test
        named = isinstance(test.population, StudentPopulation) and test.population.form is not None
        self.show_rows(bool(test.forms) and not named, self.items)

    def changes(self, test: Test) -> dict[str, Any]:
        return {}


class MethodSection(_AnalysisSection):
    """Edits an analysis by Rudner's or Lee's method: the source of its SEs, and what it takes as true scores."""

    kind = Rudner | Lee

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Method")
        tip = "Exact SEs come from the test information. Typed SEs, as from a technical report, need no items."
        self.source = self.add_field("SEs", Choice("Source of the standard errors", tip, _SOURCES))
        self.add_row("Form", self.items)
        tip = "In the same units as the cuts. The SE is linear between these scores, and constant beyond them."
        self.points = self.add_field("", EntryGrid("Standard errors", ["Score", "SE"], tip))
        tip = (
            "The latent distribution is each group's, with the measurement error removed. The published method, "
            "which vendors print, treats students' estimates as their true scores."
        )
        self.true_scores = self.add_field("True scores", Choice("True scores", tip))

    def show_analysis(self, analysis: Rudner | Lee, test: Test) -> None:
        se = analysis.se if isinstance(analysis, Rudner) else "items"
        own = isinstance(test.population, StudentPopulation) and test.population.students.se is not None
        self.source.offer([*_SOURCES, _OWN] if own or se == "file" else _SOURCES)
        self.source.put("points" if isinstance(se, tuple) else se)
        self.points.put([list(map(number_text, pair)) for pair in se] if isinstance(se, tuple) else [])
        self.true_scores.offer(_TRUE_SCORES if analysis.true_scores else [(None, "Choose…"), *_TRUE_SCORES])
        self.true_scores.put(analysis.true_scores)

    def arrange(self) -> None:
        test = self.document.test
        self.show_rows(isinstance(self.chosen(test), Rudner), self.source)
        self.show_rows(self.source.value() == "items" or test.cuts.metric == "raw", self.items)
        self.show_rows(self.source.value() == "points", self.points)
        self.show_rows(isinstance(test.population, StudentPopulation), self.true_scores)

    def changes(self, test: Test) -> dict[str, Any]:
        changes, source = {"true_scores": self.true_scores.value()}, self.source.value()
        if isinstance(self.chosen(test), Rudner):
            changes["se"] = typed_pairs(self.points.value(), "score", "SE") if source == "points" else source
        return changes


class GuoSection(_AnalysisSection):
    """Edits an analysis by Guo's method: its response file, and the range of θ for the likelihoods."""

    kind = Guo

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Responses")
        self.summary = self.add_row("", label())
        tip = "A row for each student and a column for each item, headed by its id"
        self.import_button = button("Import Responses…", self.import_responses, tip)
        self.add_row("", row(self.import_button, stretch=True))
        self.responses = self.add_field("File", Choice("Response file", "Any of the test's response files"))
        self.add_row("Form", self.items)
        tip = "The range of θ over which each likelihood is normalised: by default, five SDs from the population's mean"
        self.low = self.watch(NumberField("The low end", tip, "default"))
        self.high = self.watch(NumberField("The high end", tip, "default"))
        self.add_row("θ from", row(self.low, "to", self.high))

    def show_analysis(self, analysis: Guo, test: Test) -> None:
        self._show_responses(analysis, test)
        put_pair(self.low, self.high, analysis.range)

    def changes(self, test: Test) -> dict[str, Any]:
        return {"responses": self.responses.value(), "range": interval(self.low, self.high, "the range")}

    def arrange(self) -> None:
        self.show_rows(self.responses.count() > 1, self.responses)

    def commit(self) -> None:
        super().commit()
        if not self.problem:  # another file may have been chosen, and the test drops one that nothing uses
            self._show_responses(self.chosen(self.document.test), self.document.test)
            self.arrange()

    def _show_responses(self, analysis: Guo, test: Test) -> None:
        responses = test.responses.get(analysis.responses or "")
        show_text(self.summary, people_text(responses) if responses else "")
        files = [(name, name) for name in test.responses]
        self.responses.offer(files if analysis.responses else [(None, "Choose…"), *files])
        self.responses.put(analysis.responses)

    def import_responses(self) -> None:
        """Ask for a response file, add it to the test, and have the analysis use it."""
        analysis = self.chosen(self.document.test)
        import_for_analysis(self, self.document, analysis.form, lambda name, _: analysis.edited(responses=name))


class BetaSection(_AnalysisSection):
    """Edits a Livingston-Lewis or Hanson-Brennan analysis: its reliabilities, range of scores and true-score model."""

    kind = BetaBinomial

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Method")
        options = [(False, "From the items or SEs"), (True, "Typed in")]
        self.typed = self.add_field(
            "Reliability", Choice("Source of the reliability", "Each group has its own", options)
        )
        tip = "One for all students and one for each group, except those that are suppressed"
        self.reliability = self.add_field("", EntryGrid("Reliabilities", ["Group", "Reliability"], tip))
        self.add_row("Form", self.items)
        tip = "The lowest and highest possible score. Left blank, they come from the items or the reporting scale."
        self.low = self.watch(NumberField("The lowest possible score", tip, "lowest"))
        self.high = self.watch(NumberField("The highest possible score", tip, "highest"))
        self.add_row("Scores from", row(self.low, "to", self.high))
        tip = "Four parameters fall back to two where they would put true scores outside the possible range"
        options_of_model = [("4P", "Four-parameter beta"), ("2P", "Two-parameter beta")]
        self.model = self.add_field("True scores", Choice("Model of the true scores", tip, options_of_model))
        tip = "Both kinds of table are always given. This says which one the findings and summaries use."
        self.rescale = self.add_field("", Check("Rescale to the observed levels", tip))

    def show_analysis(self, analysis: BetaBinomial, test: Test) -> None:
        given = analysis.reliability if isinstance(analysis.reliability, dict) else {"all": analysis.reliability}
        groups = test.population.students.groups if isinstance(test.population, StudentPopulation) else ()
        names = dict.fromkeys(["all", *(f"{g.name}={value}" for g in groups for value in g.labels), *given])
        self.typed.put(analysis.reliability is not None)
        self.reliability.put([[name, number_text(given.get(name))] for name in names])
        put_pair(self.low, self.high, analysis.range)
        self.model.put(analysis.true_model)
        self.rescale.put(analysis.rescale)

    def arrange(self) -> None:
        self.show_rows(bool(self.typed.value()), self.reliability)
        self.show_rows(bool(self.document.test.forms), self.items)

    def changes(self, test: Test) -> dict[str, Any]:
        rows = self.reliability.value() if self.typed.value() else []
        typed = {name: typed_number(text, f"The reliability of {name}") for name, text in rows if text}
        return {
            "reliability": typed if self.typed.value() else None,
            "range": interval(self.low, self.high, "the range"),
            "true_model": self.model.value(),
            "rescale": self.rescale.value(),
        }
