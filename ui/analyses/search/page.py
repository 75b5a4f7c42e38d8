"""The page "How short can it be?", which searches for the shortest test that meets a goal."""

from typing import Any

from engine.analyses.design.kind import simulation_named
from engine.analyses.search.kind import SEARCHES, USUAL_ACCURACY, USUAL_RELIABILITY
from engine.analyses.search.lengths import fixes_length
from engine.analyses.search.settings import Search
from engine.analyses.simulation.kind import SIMULATIONS
from engine.model.suggestions import rough_population, rough_reported_sd
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.design import SamplingSection
from ui.analyses.page import AnalysisPage, AnalysisSection, Subject
from ui.document import Document
from ui.widgets.basics import row
from ui.widgets.fields import Check, Choice, CountField, NumberField, interval, put_pair

_ACCURACY_AT_CUT, _SE_IN_SDS = 0.9, 0.35


def _lacking(_: Project, test: Test) -> tuple[str, str] | None:
    return None if test.bank.items else ("A search for the shortest test needs items. Add them first.", "Item Bank")


SUBJECT = Subject(
    "Search",
    SEARCHES,
    "The shortest test that meets the goal will appear here, with what every other length gives.",
    _lacking,
)


class GoalSection(AnalysisSection):
    """Edits the goal, which is a least accuracy or reliability, or a greatest SE over a range of ability."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Goal")
        self.measure = self.add_row("Measure", Choice("The goal's measure", "What the test must achieve"))
        self.measure.entered.connect(self._suggest)
        self.least = self.add_field("At least", NumberField("The goal", "A proportion, such as 0.85"))
        tip = "The root mean squared error that no ability in the range may exceed"
        self.most = self.add_field("At most", NumberField("The ceiling on the SE", tip))
        tip = "Left blank, the range is two SDs either side of the population's mean"
        self.low = self.watch(NumberField("The low end of the range", tip, "−2 SD"))
        self.high = self.watch(NumberField("The high end of the range", tip, "+2 SD"))
        self._range = self.add_row("From", row(self.low, "to", self.high))

    def show_analysis(self, search: Search, test: Test) -> None:
        levels = test.cuts.level_names[1:] if test.cuts.values else ()
        self.measure.offer(
            [
                (("accuracy", None), "Accuracy overall"),
                *((("accuracy", k), f"Accuracy at {name}") for k, name in enumerate(levels, 1)),
                (("reliability", None), "Reliability"),
                (("se", "theta"), "SE on θ, over a range"),
                *([(("se", "scale"), "SE in scale scores, over a range")] if test.scale else []),
            ]
        )
        goal = search.goal
        self.measure.put((goal.measure, goal.cut if goal.se is None else goal.metric))
        self.least.put(goal.accuracy or goal.reliability)
        self.most.put(goal.se)
        put_pair(self.low, self.high, goal.range)

    def arrange(self) -> None:
        ceiling = self.measure.value()[0] == "se"
        self.show_rows(not ceiling, self.least)
        self.show_rows(ceiling, self.most, self._range)

    def changes(self) -> dict[str, Any]:
        measure, detail = self.measure.value()
        if measure != "se":
            return {"goal": {measure: self.least.value(), "cut": detail}}
        return {
            "goal": {"se": self.most.value(), "metric": detail, "range": interval(self.low, self.high, "the range")}
        }

    def _suggest(self) -> None:
        """Fill in a usual goal when the measure changes, since a number that suited one means nothing for another."""
        (measure, detail), test = self.measure.value(), self.document.test
        goal = SUBJECT.chosen(self.document).goal
        if (measure, detail) == (goal.measure, goal.cut if goal.se is None else goal.metric) and not self.problem:
            return
        self.least.put(
            USUAL_RELIABILITY if measure == "reliability" else _ACCURACY_AT_CUT if detail else USUAL_ACCURACY
        )
        sd = rough_reported_sd(test) if detail == "scale" and test.scale else rough_population(test)[1]
        self.most.put(float(f"{_SE_IN_SDS * sd:.2g}"))
        self.low.put(None)
        self.high.put(None)
        self.commit()


class DesignSection(AnalysisSection):
    """Edits which adaptive test or form is searched, and what the search varies."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Design")
        tip = "A study from CAT Simulation, with its blueprint and exposure control, or a fixed form"
        self.design = self.add_field("Test", Choice("The design", tip))
        options = [("length", "Shortest fixed length"), ("se", "Loosest SE threshold")]
        self.vary = self.add_field("Find", Choice("What to find", "The stopping rule that is searched", options))
        tip = "Left blank, a search goes on as far as the pool allows"
        self.longest = self.add_field("Most items", CountField("The most items", tip, "As needed"))
        tip = "The blueprint has a rule on the number of items in a test, which leaves little to search"
        self.free = self.add_field("", Check("Set aside the blueprint's total length", tip))

    def show_analysis(self, search: Search, test: Test) -> None:
        self.design.offer(
            [
                *(((each.name, None), f"Adaptive: {each.name}") for each in self.document.analyses(SIMULATIONS)),
                *(((None, name), f"Form: {name}") for name in test.forms),
                ((None, None), "Form: the whole bank"),
            ]
        )
        self.design.put((search.simulation, search.form))
        self.vary.put("se" if search.vary == "se" else "length")
        self.longest.put(search.max_items)
        self.free.put(search.free_length)

    def arrange(self) -> None:
        name = self.design.value()[0]
        study = simulation_named(self.document.project, self.document.test, name)
        rules = study.blueprint.rules if study and study.blueprint else ()
        self.show_rows(name is not None, self.vary)
        self.show_rows(any(rule.on and fixes_length(rule) for rule in rules), self.free)

    def changes(self) -> dict[str, Any]:
        simulation, form = self.design.value()
        return {
            "simulation": simulation,
            "form": form,
            "vary": self.vary.value() if simulation else "form",
            "max_items": self.longest.value(),
            "free_length": self.free.value() and self.form.isRowVisible(self.free),
        }


class SearchPage(AnalysisPage):
    """The settings and the result of the selected search."""

    manual = "shortest-test.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.goal = self.add_section(GoalSection(document))
        self.design = self.add_section(DesignSection(document))
        self.sampling = self.add_section(SamplingSection(document, SUBJECT))

    def refresh(self) -> None:
        super().refresh()
        # Lengthening a form takes no simulees.
        self.sampling.setVisible(SUBJECT.chosen(self.document).simulation is not None)
