"""The section for a simulation's stopping rules, with a card for each."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QFrame, QMenu, QPushButton, QVBoxLayout, QWidget

from engine.analyses.simulation.settings import Simulation
from engine.blocks.phrases import RULE_NAMES, stop_title
from engine.cat.settings import DEFAULT_MIN_ITEMS, Stop
from engine.errors import InputError, counted
from engine.model.suggestions import rough_population
from engine.model.test import Test
from engine.settings import unused_name
from ui.analyses.simulation.section import STUDY, SimulationSection
from ui.document import Change, Document
from ui.widgets.basics import add_action, label, row
from ui.widgets.fields import Choice, CountField, NumberField, TextField
from ui.widgets.symbol_button import symbol_button
from ui.widgets.tab_order import give_focus

_TIPS = {
    "length": "Every test has the same number of items",
    "se": "Stop once the estimate is precise enough",
    "information": "Stop once the test is as informative as a fixed form",
    "interval": "Stop once no cut lies within the estimate's confidence interval",
    "sprt": "Stop once the sequential probability ratio test has decided every cut",
    "glr": "Stop once the generalized likelihood ratio test has decided every cut",
}
_USUAL_LONGEST = 60


class StopCard(QFrame):
    """The name and fields of one stopping rule. `fields` are keyed by the names of the rule's settings."""

    entered = Signal()

    def __init__(self, rule: str) -> None:
        super().__init__()
        self.rule = rule
        self.setProperty("look", "card")
        self.name = TextField("Name of the stopping rule", f"{_TIPS[rule]}. Type here to rename it.", RULE_NAMES[rule])
        self.name.setProperty("look", "name")
        self.remove = symbol_button("✕", f"Remove {RULE_NAMES[rule]}")
        form = QFormLayout(self)
        form.setContentsMargins(8, 3, 6, 6)
        form.setVerticalSpacing(3)
        form.addRow(row(self.name, self.remove))
        self.fields: dict[str, Any] = {}
        for key, caption, field in self._criteria():
            self.fields[key] = field
            form.addRow(caption, field)
        if rule != "length":
            self.fields["min_items"] = CountField("The minimum length", "The fewest items", str(DEFAULT_MIN_ITEMS))
            self.fields["max_items"] = CountField("The maximum length", "The most items")
            form.addRow("Items", row(self.fields["min_items"], "to", self.fields["max_items"]))
        for field in (self.name, *self.fields.values()):
            field.entered.connect(self.entered)

    def put(self, stop: Stop, test: Test) -> None:
        """Put a stopping rule's settings into the fields."""
        self.name.put(stop.name)
        if "form" in self.fields:
            self.fields["form"].offer((name, name) for name in test.forms)
        for key, field in self.fields.items():
            field.put(getattr(stop, key))

    def value(self) -> dict[str, Any]:
        """Give the rule's settings as the fields have them. Raises InputError."""
        return {
            "rule": self.rule,
            "name": self.name.value() or None,
            **{key: f.value() for key, f in self.fields.items()},
        }

    def _criteria(self) -> list[tuple[str, str, QWidget]]:
        if self.rule == "length":
            return [("items", "Items", CountField("The test length", _TIPS["length"]))]
        if self.rule == "se":
            return [("se", "SE", NumberField("The SE", "Stop at or below this standard error, in the items' metric"))]
        if self.rule == "information":
            return [("form", "Form", Choice("Target form", "Stop on passing this form's information at the estimate"))]
        if self.rule == "interval":
            return [("confidence", "Confidence", NumberField("The confidence", "A proportion, such as 0.95"))]
        tip = "Abilities this close to a cut, in the items' metric, may be classified either way"
        return [
            ("error_rate", "Error rate", NumberField("The error rate", "For errors of either kind, such as 0.05")),
            ("indifference", "Indifference ±", NumberField("The indifference zone", tip)),
        ]


class StopsSection(SimulationSection):
    """The cards of a study's stopping rules, and the menu that adds one."""

    keys = ("stops", "segments")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Stopping rules")
        self.cards: list[StopCard] = []
        holder = self._holder = self.add_row("", QWidget())
        self._column = QVBoxLayout(holder)
        self._column.setContentsMargins(0, 0, 0, 0)
        add = self._add = QPushButton("Add Stopping Rule", autoDefault=True)
        add.setToolTip("Each estimator is run under each stopping rule")
        menu = QMenu(add)
        menu.setToolTipsVisible(True)
        for rule, name in RULE_NAMES.items():
            add_action(menu, name, partial(self.add, rule)).setToolTip(_TIPS[rule])
        add.setMenu(menu)
        self._adding = self.add_row("", row(add, stretch=True))
        self.by_segments = self.add_row("", label(look="muted"))

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        if [card.rule for card in self.cards] != [stop.rule for stop in simulation.stops]:
            for card in self.cards:
                card.hide()
                card.deleteLater()
            self.cards = [self.watch(StopCard(stop.rule)) for stop in simulation.stops]
            for number, card in enumerate(self.cards):
                card.remove.clicked.connect(partial(self.remove, number))
                card.remove.setEnabled(len(self.cards) > 1)
                self._column.addWidget(card)
        for card, stop in zip(self.cards, simulation.stops, strict=True):
            card.put(stop, test)
        tasks = sum(segment.task for segment in simulation.segments)
        length = counted(simulation.adaptive_items, "item") + (f" and {counted(tasks, 'task')}" if tasks else "")
        self.by_segments.setText(f"{length}, as set by the segments under Test structure.")
        self.show_rows(bool(simulation.segments), self.by_segments)
        self.show_rows(not simulation.segments, self._holder, self._adding)

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        return {"stops": [card.value() for card in self.cards]}

    def add(self, rule: str) -> None:
        """Add a stopping rule of this kind, with settings that suit the test."""

        def edit(test: Test) -> Change:
            stops = STUDY.chosen(self.document).stops
            repeated = any(stop.key == rule for stop in stops)
            name = unused_name(RULE_NAMES[rule], [stop_title(stop) for stop in stops]) if repeated else None
            return self.changed(stops=[*stops, {"rule": rule, "name": name, **_suggested(rule, test)}])

        count = len(self.cards)
        self.attempt("add stopping rule", edit)
        if len(self.cards) > count:
            give_focus(next(iter(self.cards[-1].fields.values())))

    def remove(self, number: int) -> None:
        """Remove the stopping rule at this place, counted from 0."""

        def edit(test: Test) -> Change:
            stops = STUDY.chosen(self.document).stops
            return self.changed(stops=stops[:number] + stops[number + 1 :])

        self._add.setFocus()  # which also enters what is being typed on another card
        self.attempt("remove stopping rule", edit)


def _suggested(rule: str, test: Test) -> dict[str, Any]:
    """Give the first settings of a new rule, scaled to the bank's size and the population's SD."""
    longest = min(_USUAL_LONGEST, len(test.bank.items) or _USUAL_LONGEST)
    sd = rough_population(test)[1]
    if rule == "length":
        return {"items": max(longest // 3, 1)}
    if rule == "information" and not test.forms:
        raise InputError("Target information compares each test with a fixed form. Make a form in Item Bank first.")
    criteria: dict[str, dict[str, Any]] = {
        "se": {"se": float(f"{0.32 * sd:.2g}")},
        "information": {"form": next(iter(test.forms), None)},
        "interval": {},
    }
    return {**criteria.get(rule, {"indifference": float(f"{0.2 * sd:.2g}")}), "max_items": longest}
