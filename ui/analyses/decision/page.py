"""The page "Who would graduate?", for a decision over several tests."""

from itertools import combinations
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.analyses.decision.kind import DECISIONS, classified_tests, usual_cut
from engine.analyses.decision.settings import MAX_DECISION_TESTS, RULE_NAMES, Correlation, Decision, Requirement
from engine.blocks.phrases import SCALE_NAMES
from engine.errors import InputError
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.decision.importing import correlated_choice, import_correlations
from ui.analyses.page import AnalysisPage, AnalysisSection, Subject
from ui.document import Document
from ui.widgets.basics import button, label, plain_tip, row, show_text
from ui.widgets.fields import Check, Choice, CountField, NumberField
from ui.widgets.tick_field import TickField


def _lacking(project: Project, _: Test) -> tuple[str, str] | None:
    advice = "A decision joins tests that have cuts and a classification. Set those up first."
    return None if classified_tests(project) else (advice, "Cut Scores")


SUBJECT = Subject("Decision", DECISIONS, lacking=_lacking)


class _DecisionSection(AnalysisSection):
    """Fields of a decision, which depend on all of the project's tests and not only on the selected one."""

    def part(self, test: Test) -> Any:
        project = self.document.project
        return self.decision, [(each.id, each.name, each.cuts) for each in project.tests], len(project.analyses)

    @property
    def decision(self) -> Decision:
        """The decision that the fields edit."""
        chosen: Decision = self.subject.chosen(self.document)
        return chosen


class ChoiceOfTests(_DecisionSection):
    """Lists the tests, of which those that are ticked are in the decision."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Tests")
        self.tests = self.add_field(
            "", TickField("Tests in the decision", "Each one's first classification gives its errors", rows=6)
        )

    def show_analysis(self, decision: Decision, test: Test) -> None:
        project, chosen = self.document.project, [each.test for each in decision.tests]
        ready = {each.id for each in classified_tests(project)}.union(chosen)
        self.tests.offer(((each.id, each.name) for each in project.tests if each.id in ready), chosen)

    def changes(self) -> dict[str, Any]:
        if not 0 < len(ticked := self.tests.value()) <= MAX_DECISION_TESTS:
            raise InputError(f"Tick from 1 to {MAX_DECISION_TESTS} tests.")
        before = {each.test: each for each in self.decision.tests}
        kept = [each for each in self.decision.correlations if each.first in ticked and each.second in ticked]
        return {"tests": [before.get(id_) or Requirement(test=id_) for id_ in ticked], "correlations": kept}


class RuleSection(_DecisionSection):
    """Edits the rule, each test's part in it, and the retakes."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Rule")
        self.rule = self.add_to_heading(self.watch(Choice("The rule", "What a student must do", RULE_NAMES.items())))
        self.names, self.cuts, self.weights, self.floors, self._scores = [], [], [], [], []
        for number in range(1, MAX_DECISION_TESTS + 1):
            self.names.append(self.add_row("", label()))
            self.cuts.append(
                self.add_field("    Level", Choice(f"Level needed on test {number}", "The lowest that passes"))
            )
            self.weights.append(self.watch(NumberField(f"The weight of test {number}", "It multiplies the score", "1")))
            tip = "The least score on this test, however high the total"
            self.floors.append(self.watch(NumberField(f"The floor on test {number}", tip, "none")))
            self._scores.append(self.add_row("    Weight", row(self.weights[-1], "Floor", self.floors[-1])))
        self.passing = self.add_field(
            "Total needed", NumberField("The passing total", "The sum of each weight times its score", "needed")
        )
        self.attempts = self.add_field(
            "Attempts", CountField("The number of attempts", "How often each test may be taken", "1")
        )
        tip = "Otherwise each test's best score counts, whichever attempt it came from"
        self.together = self.add_field("", Check("All at one attempt", tip))
        self._count = 0

    def show_analysis(self, decision: Decision, test: Test) -> None:
        self._count = len(decision.tests)
        self.rule.put(decision.rule)
        for k, part in enumerate(decision.tests):
            own = self.document.project.test(part.test)
            self.names[k].setText(f"{k + 1}. {own.name}")
            levels = list(enumerate(own.cuts.level_names[1:], 1))
            self.cuts[k].offer(levels)
            self.cuts[k].put(part.cut or usual_cut(own))
            self.weights[k].put(part.weight)
            self.floors[k].put(part.floor)
            self.floors[k].setToolTip(f"The least {SCALE_NAMES[own.cuts.metric].lower()}, however high the total")
        self.passing.put(decision.passing)
        self.attempts.put(decision.attempts)
        self.together.put(decision.together)

    def arrange(self) -> None:
        composite = self.rule.value() == "composite"
        for k in range(MAX_DECISION_TESTS):
            self.show_rows(k < self._count, self.names[k])
            self.show_rows(k < self._count and not composite, self.cuts[k])
            self.show_rows(k < self._count and composite, self._scores[k])
        self.show_rows(composite, self.passing)
        self.show_rows(self._count > 1 and self.rule.value() != "any" and self.decision.attempts > 1, self.together)

    def commit(self) -> None:
        super().commit()
        self.arrange()

    def changes(self) -> dict[str, Any]:
        parts = [
            part.edited(cut=cut.value(), weight=1 if weight.value() is None else weight.value(), floor=floor.value())
            for part, cut, weight, floor in zip(self.decision.tests, self.cuts, self.weights, self.floors, strict=False)
        ]
        attempts = 1 if self.attempts.value() is None else self.attempts.value()
        fields = {"rule": self.rule.value(), "passing": self.passing.value(), "together": self.together.value()}
        return {"tests": parts, "attempts": attempts, **fields}


class CorrelationSection(_DecisionSection):
    """Edits the correlations among the tests, which are known by their numbers under Rule."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Correlations")
        tip = "From a table of correlations, or from a file with each student's scores on these tests in one row"
        self.import_button = self.add_to_heading(button("Import…", self._import, tip), stretch=False)
        self.observed = self.add_field("Between", correlated_choice())
        grid = QGridLayout(holder := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        self.cells: dict[tuple[int, int], NumberField] = {}
        self._shown_from: list[tuple[QWidget, int]] = []  # each widget, with the fewest tests that need it
        for k in range(1, MAX_DECISION_TESTS):
            for heading, place in ((label(str(k), "muted"), (0, k)), (label(str(k + 1), "muted", wrap=False), (k, 0))):
                grid.addWidget(heading, *place)
                self._shown_from.append((heading, k + 1))
            for first in range(k):
                cell = self.cells[first, k] = self.watch(
                    NumberField(f"The correlation of tests {first + 1} and {k + 1}", "", "?")
                )
                cell.setMinimumWidth(cell.fontMetrics().horizontalAdvance("0.000"))
                grid.addWidget(cell, k, first + 1)
                self._shown_from.append((cell, k + 1))
        self.add_row("", holder)
        self.source = self.add_row("", label(look="muted"))

    def show_analysis(self, decision: Decision, test: Test) -> None:
        self.setVisible(len(decision.tests) > 1)
        self.observed.put(decision.observed)
        for widget, fewest in self._shown_from:
            widget.setVisible(len(decision.tests) >= fewest)
        for (i, first), (j, second) in combinations(enumerate(decision.tests), 2):
            self.cells[i, j].put(decision.correlation(first.test, second.test))
            names = (self.document.project.test(each.test).name for each in (first, second))
            self.cells[i, j].setToolTip(plain_tip(" and ".join(names)))
        show_text(self.source, decision.source and f"From {decision.source}")

    def changes(self) -> dict[str, Any]:
        typed = [
            Correlation.checked(first=first.test, second=second.test, value=value)
            for (i, first), (j, second) in combinations(enumerate(self.decision.tests), 2)
            if (value := self.cells[i, j].value()) is not None
        ]
        self.source.hide()
        return {"correlations": typed, "observed": self.observed.value(), "source": ""}

    def _import(self) -> None:
        def keep(changes: dict[str, Any]) -> None:
            self.attempt("import correlations", lambda _: self.subject.changed(self.document, **changes))

        import_correlations(self, [self.document.project.test(each.test) for each in self.decision.tests], keep)


class DecisionPage(AnalysisPage):
    """The settings and the result of the selected decision."""

    manual = "decisions.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.run_button.hide()  # every change shows at once
        self.tests = self.add_section(ChoiceOfTests(document))
        self.rule = self.add_section(RuleSection(document))
        self.correlations = self.add_section(CorrelationSection(document))
