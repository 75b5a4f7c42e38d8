"""The section for the test's reporting categories: their attribute, combined values, and Below, Near and Above."""

from collections import Counter
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.blocks.phrases import cut_names
from engine.classification.categories import MAX_COMBINED_VALUES, CategoryRules, Combination, usual_proficiency_cut
from engine.errors import InputError, listed
from engine.irt.population import StudentPopulation
from engine.model.categories import category_names, item_categories
from engine.model.test import Test
from engine.ordering import in_natural_order
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.cell_delegate import CellDelegate
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice, NumberField, finish_typing, form_options
from ui.widgets.section import FormSection

_MOST_NAMED = 4


class CategoriesSection(FormSection):
    """Chooses the attribute, names its categories, and sets the rule for Below, Near and Above.

    It is hidden while the items have no attributes and the students have no category scores. The rule's fields show
    only once `show_rule` asks for them, which leaves the room to the cuts.
    """

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Reporting categories")
        tip = "The item attribute, such as strand or domain, that subscores are reported by. Cuts do not depend on it."
        self.attribute = self.add_to_heading(self.watch(Choice("Reporting categories", tip)))
        self.values = label(look="muted")
        self.combine = button("Combine…", self._combine, "Report several values as one category, or rename one")
        self._named = self.add_row("", row(self.values, self.combine))
        self._named.layout().setStretch(0, 1)  # type: ignore[union-attr]
        self.cut = self.add_field(
            "Proficiency cut", Choice("Proficiency cut", "The cut that a category score is Below, Near or Above")
        )
        tip = "A category score is Near the proficiency cut unless it is at least this many standard errors from it"
        self.k = self.watch(NumberField("The number of SEs", tip))
        self._near = self.add_row("Near is within", row(self.k, "SEs of the cut"))
        self._rule_wanted = False

    def show_rule(self, wanted: bool) -> None:
        """Show or hide the fields of the rule."""
        if wanted != self._rule_wanted:
            self._rule_wanted = wanted
            self.arrange()

    def part(self, test: Test) -> Any:
        return test.reporting_categories, test.category_rules, test.cuts, test.bank, _has_subscores(test)

    def display(self, test: Test) -> None:
        self.attribute.offer(form_options(test.bank.attribute_names, "None"))
        self.attribute.put(test.reporting_categories)
        names = cut_names(test.cuts.level_names)
        usual = f"{names[usual_proficiency_cut(test.cuts) - 1]} (automatic)" if names else "Automatic"
        self.cut.offer([(None, usual), *enumerate(names, 1)])
        self.cut.put(test.category_rules.cut)
        self.k.put(test.category_rules.k)

    def arrange(self) -> None:
        test = self._with_attribute(self.document.test)
        chosen = test.reporting_categories in test.bank.attribute_names
        of_items = bool(test.bank.attribute_names or self.document.test.reporting_categories)
        ruled = self._rule_wanted and (chosen or _has_subscores(test)) and bool(test.cuts.values)
        self.setVisible(of_items or ruled)
        self.attribute.setVisible(of_items)
        self.show_rows(chosen, self._named)
        self.show_rows(ruled, self.cut, self._near)
        names = category_names(test)
        self.values.setText(listed(names, _MOST_NAMED) if names else "No item has a value.")

    def applied(self, test: Test) -> Test:
        test = self._with_attribute(test)
        return test.edited(category_rules=test.category_rules.edited(k=self.k.value(), cut=self.cut.value()))

    def _with_attribute(self, test: Test) -> Test:
        """Give the test the chosen attribute. Values that were combined belong to the attribute that it had."""
        if self.attribute.value() == test.reporting_categories:
            return test
        rules = test.category_rules.edited(combined=())
        return test.edited(reporting_categories=self.attribute.value(), category_rules=rules)

    def _combine(self) -> None:
        with explaining_refusal(self):
            CombineDialog(self, self.document).open()


def _has_subscores(test: Test) -> bool:
    return isinstance(test.population, StudentPopulation) and bool(test.population.students.subscores)


class CombineDialog(EditDialog):
    """Lists the attribute's values, each with the name that it is reported under. Raises InputError for too many."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        test, attribute = document.test, document.test.reporting_categories or ""
        counts = Counter(item_categories(test.bank.items, test.bank.attribute_names, attribute, CategoryRules()))
        values = in_natural_order(counts.keys() - {""})
        if len(values) > MAX_COMBINED_VALUES:
            raise InputError(
                f'"{attribute}" has {len(values):,} values. At most {MAX_COMBINED_VALUES:,} can be listed.'
            )
        super().__init__(parent, "Combine Reporting Categories", "OK")
        self._document, self._values = document, values
        self.grid = QTableWidget(len(values), 3)
        self.grid.setAccessibleName("Values and their categories")
        self.grid.setHorizontalHeaderLabels([attribute, "Items", "Reported as"])
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.grid.verticalHeader().hide()
        self.grid.setTabKeyNavigation(False)
        self.grid.setItemDelegate(CellDelegate(self.grid))
        self.grid.setEditTriggers(self.grid.editTriggers() | QTableWidget.EditTrigger.SelectedClicked)
        for r, (value, name) in enumerate(zip(values, test.category_rules.categories_of(values), strict=True)):
            for c, text in enumerate((value, f"{counts[value]:,}")):
                fixed = QTableWidgetItem(text)
                fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.grid.setItem(r, c, fixed)
            self.grid.setItem(r, 2, QTableWidgetItem(name))
        self.grid.setCurrentCell(0, 2)
        self.form.addRow(label("Type the same name beside values that are reported as one category."))
        self.form.addRow(self.grid)

    def apply(self) -> None:
        finish_typing()
        members: dict[str, list[str]] = {}
        for r, value in enumerate(self._values):
            cell = self.grid.item(r, 2)
            members.setdefault(" ".join(cell.text().split() if cell else ()) or value, []).append(value)
        combined = [Combination.checked(name=name, values=own) for name, own in members.items() if own != [name]]
        test = self._document.test
        rules = test.category_rules.edited(combined=combined)
        self._document.edit("combine reporting categories", test.edited(category_rules=rules))
