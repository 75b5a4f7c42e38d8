"""The form that edits one rule of a blueprint."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.assembly.attributes import Attributes
from engine.assembly.settings import ITEM_ID, Amount, AnyRule, GroupKind, ItemGroup, Order, PassageSize
from engine.errors import InputError
from ui.blueprint.conditions import ConditionList, column_of
from ui.blueprint.rule_list import WEIGHT_TIP, RuleEntry, has_weight
from ui.blueprint.values import ValueOrder
from ui.widgets.basics import label, row, show_text
from ui.widgets.fields import Choice, NumberField, TextField

GROUP_KINDS: dict[GroupKind, str] = {
    "enemies": "Enemies",
    "required": "Required",
    "excluded": "Excluded",
    "all or none": "All or none",
}
_COUNTED = [
    (("item", "count"), "Number of items"),
    (("item", "points"), "Score points"),
    (("item", "sum"), "Sum over items"),
    (("item", "mean"), "Mean over items"),
    (("passage", "count"), "Number of passages"),
    (("passage", "sum"), "Sum over passages"),
    (("passage", "mean"), "Mean over passages"),
]


class RuleEditor(QWidget):
    """The fields of one rule. It shows only those that the rule's kind has, and emits `entered` after each change.

    A rule's weight shows only if selection is `weighted`, since nothing else uses it.
    """

    entered = Signal(object)  # the edited RuleEntry

    def __init__(self, attributes: Attributes, *, weighted: bool) -> None:
        super().__init__()
        self._attributes, self._weighted = attributes, weighted
        self._rule: AnyRule | None = None
        names = [(name, name) for name in attributes.names]
        self.words, self.problem = label(look="caption"), label(look="error")
        self.name = TextField("Name", "What messages and the report call this rule.", "its number")
        self.counted = Choice("What is limited", options=_COUNTED)
        self.summed = Choice("Attribute to add up", "A numeric attribute, such as word count or time.", names)
        self.minimum = NumberField("The minimum", placeholder="no minimum")
        self.maximum = NumberField("The maximum", placeholder="no maximum")
        tip = "An attribute that holds each passage's own limit, such as {}. A blank there is no limit."
        self.minimum_from = Choice("Attribute with the minimum", tip.format("StimMin"), [(None, "(none)"), *names])
        self.maximum_from = Choice("Attribute with the maximum", tip.format("StimMax"), [(None, "(none)"), *names])
        self.weight = NumberField("The weight", WEIGHT_TIP, "1")
        tip = "A test has at most one of a set of enemies, and all or none of an all-or-none set."
        self.kind = Choice("Kind of rule", tip, GROUP_KINDS.items())
        self.unit = Choice("Applies to", options=[("item", "Items"), ("passage", "Passages")])
        tip = "Apply the rule separately to each value of an attribute, such as each standard or each enemy set."
        self.each = Choice("Separately for each", tip, [(None, "(no attribute)"), *names])
        self.ordered = Choice("Attribute to order by", options=[*names, (ITEM_ID, ITEM_ID)])
        self.scope = Choice("Where the order holds", options=[(False, "The whole test"), (True, "Each passage")])
        self.order, self.conditions, self._which = ValueOrder(), ConditionList(attributes), label(look="caption")
        self._limits = row(self.minimum, "to", self.maximum)

        self._form = form = QFormLayout(self)
        form.addRow(self.words)
        form.addRow(self.problem)
        for caption, part in (
            ("Limit the", self.counted),
            ("Of", self.summed),
            ("From", self._limits),
            ("Own minimum", self.minimum_from),
            ("Own maximum", self.maximum_from),
            ("Weight", self.weight),
            ("Kind", self.kind),
            ("Applies to", self.unit),
            ("For each", self.each),
            ("Order by", self.ordered),
            ("Within", self.scope),
            ("Values", self.order),
            ("Name", self.name),
        ):
            form.addRow(caption, part)
        form.addRow(self._which)
        form.addRow(self.conditions)
        choices = (self.counted, self.summed, self.kind, self.unit, self.each, self.ordered, self.scope)
        limits = (self.minimum, self.maximum, self.minimum_from, self.maximum_from, self.weight)
        for field in (*choices, *limits, self.name, self.order, self.conditions):
            field.entered.connect(self._changed)

    def put(self, entry: RuleEntry) -> None:
        """Show a rule in the fields."""
        rule = self._rule = entry.rule
        self.name.put(rule.label)
        self.conditions.put(() if isinstance(rule, Order) else rule.where)
        self.minimum.put(getattr(rule, "minimum", None))
        self.maximum.put(getattr(rule, "maximum", None))
        self.each.put(getattr(rule, "each", None))
        if isinstance(rule, Amount):
            self.counted.put((rule.unit, rule.measure))
            if rule.attribute:
                self.summed.put(rule.attribute)
            self.weight.put(rule.weight)
        elif isinstance(rule, PassageSize):
            self.minimum_from.put(rule.minimum_from)
            self.maximum_from.put(rule.maximum_from)
        elif isinstance(rule, ItemGroup):
            self.kind.put(rule.kind)
            self.unit.put(rule.unit)
        elif isinstance(rule, Order):
            self.ordered.put(rule.attribute)
            self.scope.put(rule.within_passages)
            self.order.put(column_of(self._attributes, rule.attribute), rule.values)
        self._arrange(entry)

    def _changed(self) -> None:
        if self._rule is None:
            return
        if isinstance(self._rule, Order) and self._rule.attribute != self.ordered.value():
            self.order.put(column_of(self._attributes, self.ordered.value()), ())
        problems: list[str] = []

        def read(field: NumberField) -> float | None:
            try:
                return field.value()
            except InputError as error:
                problems.append(str(error))
                return None

        values: dict[str, Any] = {"label": self.name.value()}
        if isinstance(self._rule, Order):
            values |= {"attribute": self.ordered.value(), "values": self.order.value()}
            values["within_passages"] = self.scope.value()
        else:
            values["where"] = self.conditions.value(read)
        if isinstance(self._rule, Amount | PassageSize):
            values |= {"minimum": read(self.minimum), "maximum": read(self.maximum)}
        if isinstance(self._rule, Amount):
            unit, measure = self.counted.value()
            attribute = self.summed.value() if measure in ("sum", "mean") else None
            values |= {"unit": unit, "measure": measure, "attribute": attribute, "each": self.each.value()}
            values["weight"] = 1.0 if (weight := read(self.weight)) is None else weight
        if isinstance(self._rule, PassageSize):
            values |= {"minimum_from": self.minimum_from.value(), "maximum_from": self.maximum_from.value()}
        if isinstance(self._rule, ItemGroup):
            values |= {"kind": self.kind.value(), "unit": self.unit.value()}
            values["each"] = self.each.value() if values["kind"] in ("enemies", "all or none") else None
        draft = self._rule = self._rule.model_copy(update=values)
        entry = RuleEntry(draft, problems[0]) if problems else RuleEntry.checked(draft)
        self._arrange(entry)
        self.entered.emit(entry)

    def _arrange(self, entry: RuleEntry) -> None:
        rule = entry.rule
        show_text(self.words, "" if entry.problem else rule.describe())
        show_text(self.problem, entry.problem)
        unit = "passage" if isinstance(rule, PassageSize) else getattr(rule, "unit", "item")
        self._which.setText(f"Which {unit}s")
        shown: dict[QWidget, bool] = {
            self.counted: isinstance(rule, Amount),
            self.summed: isinstance(rule, Amount) and rule.measure in ("sum", "mean"),
            self._limits: isinstance(rule, Amount | PassageSize),
            self.weight: self._weighted and has_weight(rule),
            **dict.fromkeys((self.minimum_from, self.maximum_from), isinstance(rule, PassageSize)),
            self.each: rule.kind in ("amount", "enemies", "all or none"),
            **dict.fromkeys((self.kind, self.unit), isinstance(rule, ItemGroup)),
            **dict.fromkeys((self.ordered, self.scope, self.order), isinstance(rule, Order)),
            **dict.fromkeys((self._which, self.conditions), not isinstance(rule, Order)),
        }
        for part, visible in shown.items():
            self._form.setRowVisible(part, visible)
