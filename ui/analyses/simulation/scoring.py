"""The sections for the estimators to compare, and for the rarer choices about starting and scoring a test."""

from typing import Any

from engine.analyses.simulation.settings import Simulation
from engine.errors import InputError
from engine.irt.estimation import Estimator
from engine.model.suggestions import rough_population
from engine.model.test import Test
from ui.analyses.simulation.section import STUDY, SimulationSection
from ui.document import Change, Document
from ui.widgets.basics import row
from ui.widgets.fields import Check, Choice, CountField, NumberField, form_options, interval, put_pair

_ESTIMATORS: dict[Estimator, str] = {
    "MLE": "Maximum likelihood",
    "WLE": "Warm's weighted likelihood",
    "EAP": "Expected a posteriori: the mean of the posterior",
    "MAP": "Maximum a posteriori: the mode of the posterior",
}


class EstimatorsSection(SimulationSection):
    """A tick for each ability estimator that the study compares."""

    keys = ("estimators",)

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Estimators")
        self.boxes = {name: self.watch(Check(name, tip)) for name, tip in _ESTIMATORS.items()}
        self.add_row("", row(*self.boxes.values()))

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        for name, box in self.boxes.items():
            box.put(name in simulation.estimators)

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        return {"estimators": [name for name, box in self.boxes.items() if box.value()]}


class OptionsSection(SimulationSection):
    """The folded options: the start, interim estimator, prior, bounds, raw scores, subscores, retest and seed."""

    keys = ("start", "interim", "step_limit", "prior", "bounds", "map_se", "form", "subscores", "retest", "seed")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "More options", folded=True)
        starts = [("fixed", "A fixed θ"), ("random", "A random θ"), ("score", "An earlier score")]
        tip = "Where the first item is aimed. A random θ is drawn from the prior."
        self.start = self.add_field("Start at", Choice("Start", tip, starts))
        self.theta = self.add_field(
            "Starting θ", NumberField("The starting θ", "In the items' metric", "the prior's mean")
        )
        self.error = self.add_field(
            "Its error SD",
            NumberField("The earlier score's error SD", "The earlier score is true θ plus a normal error"),
        )
        interims = [(None, "Same as the final one"), *((name, name) for name in _ESTIMATORS)]
        tip = "The estimator that steers and stops each test. Those ticked above then only score it."
        self.interim = self.add_field("Interim", Choice("Interim estimator", tip, interims))
        tip = "While all answers are right or all wrong, MLE sits on a bound. The test then moves by at most this much."
        self.step_limit = self.add_field("Step limit", NumberField("The step limit", tip, "none"))
        tip = "The normal prior of EAP and MAP. Left blank, it has the population's mean and SD."
        self.mean, self.sd = (
            self.watch(NumberField(f"The prior's {name}", tip, "population")) for name in ("mean", "SD")
        )
        self.add_row("Prior mean", row(self.mean, "SD", self.sd))
        tip = "Estimates stay within these. Left blank, they are five SDs from the population's mean."
        self.low = self.watch(NumberField("The low bound", tip, "−5 SD"))
        self.high = self.watch(NumberField("The high bound", tip, "+5 SD"))
        self.add_row("Bounds", row(self.low, "to", self.high))
        options = [("posterior", "Posterior SD"), ("information", "From information")]
        tip = "From information is 1 / √(information + 1 / prior variance), as in catR."
        self.map_se = self.add_field("MAP's SE", Choice("MAP's standard error", tip, options))
        tip = "The form for raw scores and raw cuts. By default the reporting scale's, or else the first."
        self.raw_form = self.add_field("Raw scores", Choice("Form for raw scores", tip))
        self.subscores = self.add_field(
            "Subscores", Choice("Subscores", "The attribute that holds the reporting categories")
        )
        tip = "How many simulees take a second test, for consistency. By default a fifth, and at least 1,000."
        self.retest = self.add_field("Tested twice", CountField("The number tested twice", tip, "automatic"))
        self.seed = self.add_field(
            "Seed", CountField("The seed", "The same seed gives the same result on any computer")
        )

    def part(self, test: Test) -> Any:
        return super().part(test), "MAP" in STUDY.chosen(self.document).estimators

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        self.start.put(simulation.start.rule)
        self.theta.put(getattr(simulation.start, "theta", None))
        self.error.put(getattr(simulation.start, "error", round(rough_population(test)[1] / 2, 6)))
        self.mean.put(simulation.prior and simulation.prior.mean)
        self.sd.put(simulation.prior and simulation.prior.sd)
        put_pair(self.low, self.high, simulation.bounds)
        self.raw_form.offer(form_options(test.forms, "Automatic"))
        self.subscores.offer(form_options(test.bank.attribute_names, "None"))
        for key, field in self._plain().items():
            field.put(getattr(simulation, key))
        self.subscores.put(simulation.categories_on(test))

    def arrange(self) -> None:
        self.show_rows(self.start.value() == "fixed", self.theta)
        self.show_rows(self.start.value() == "score", self.error)
        self.show_rows("MAP" in (*STUDY.chosen(self.document).estimators, self.interim.value()), self.map_se)
        self.show_rows(self.raw_form.count() > 1, self.raw_form)
        self.show_rows(self.subscores.count() > 1, self.subscores)

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        start = {"rule": self.start.value()}
        if start["rule"] != "random":
            start |= {"theta": self.theta.value()} if start["rule"] == "fixed" else {"error": self.error.value()}
        mean, sd = self.mean.value(), self.sd.value()
        if (mean is None) != (sd is None):
            raise InputError("Give the prior both a mean and an SD, or neither.")
        return {
            "start": start,
            "prior": None if mean is None else {"mean": mean, "sd": sd},
            "bounds": interval(self.low, self.high, "the bounds"),
            **{key: field.value() for key, field in self._plain().items()},
        }

    def applied(self, test: Test) -> Change:
        """Give the edited project. The first attribute chosen for subscores becomes the test's reporting categories."""
        attribute = self.subscores.value()
        test = test.edited(reporting_categories=test.reporting_categories or attribute)
        # With no categories yet, the study follows those that the test is given later.
        subscores = True if attribute == test.reporting_categories else attribute
        simulation = self.changed(**self.changes(STUDY.chosen(self.document), test), subscores=subscores)
        return self.document.project.with_test(test).with_analysis(simulation)

    def _plain(self) -> dict[str, Any]:
        """Give, by the setting's name, the fields whose value is that setting with no conversion."""
        names = ("interim", "step_limit", "map_se", "retest", "seed")
        return {"form": self.raw_form, **{name: getattr(self, name) for name in names}}
