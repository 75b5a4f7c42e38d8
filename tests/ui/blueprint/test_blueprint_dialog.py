import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog

import resources
from engine.assembly.attributes import AttributeValues
from engine.assembly.settings import Amount, Blueprint, Condition, ItemGroup, Order
from engine.importing.banks import load_bank
from tests.blueprints import is_, load_example, load_pool, random_bank, random_blueprint
from tests.engine.importing.test_blueprint_files import GRADE_3, POOL, TABLE
from ui.blueprint.dialog import BlueprintDialog
from ui.blueprint.rule_list import MINIMUM, NAME, SUPPLY, WEIGHT, WORDS
from ui.blueprint.values import ValueChooser

BANK = random_bank(np.random.default_rng(0), 60)


def opened(user, blueprint=None, bank=BANK, length=12):
    dialog = BlueprintDialog(user.window, bank, blueprint, length, length)
    dialog.show()
    user.settle()
    return dialog


def add(user, dialog, *path):
    menu = dialog.add.menu()
    for text in path:
        action = next(action for action in menu.actions() if action.text() == text)
        menu = action.menu()
    action.trigger()
    user.settle()


def tick(user, chooser, *values):
    for value in values:
        chooser.list.setCurrentIndex(chooser.values.index(chooser.values.visible.index(value)))
        user.qtbot.keyClick(chooser.list, Qt.Key.Key_Space)
    user.settle()


def cell(dialog, row, column):
    return dialog.list.rules.index(row, column)


def test_a_rule_is_built_by_pointing_and_clicking(user):
    dialog = opened(user)
    assert "Add a rule" in dialog.hint.text() and not dialog.verdict.text()
    add(user, dialog, "Number of items")
    editor = dialog.editor
    assert not editor.weight.isVisible()
    user.type(editor.minimum, "2")
    user.type(editor.maximum, "4")
    user.click(editor.conditions.add)
    assert "Unfinished" in cell(dialog, 0, WORDS).data()
    tick(user, editor.conditions.rows[0].values, "A", "B", "C", "B")
    user.click(editor.conditions.add)
    user.choose(editor.conditions.rows[1].comparison, ">=")
    user.type(editor.conditions.rows[1].number, "2")
    assert dialog.isVisible()
    assert cell(dialog, 0, WORDS).data() == "2 to 4 items where strand is A or C and dok is at least 2"
    matching = sum(item.attributes[0] != "B" and item.attributes[1] != "1" for item in BANK.items)
    assert cell(dialog, 0, SUPPLY).data() == f"{matching} items"
    assert "can meet" in dialog.verdict.text()
    user.choose(editor.conditions.rows[1].joiner, "or")
    assert len(dialog.blueprint().rules[0].where) == 2
    user.click(editor.conditions.rows[0].remove)
    assert dialog.blueprint().rules[0].where == ((Condition(attribute="dok", comparison=">=", number=2),),)


def test_enter_ticks_the_values_that_were_typed(user):
    chooser, values = ValueChooser(), ["Craft and structure", "Key ideas", "Reading, literary", "R1", "R2"]
    user.qtbot.addWidget(chooser)
    column = AttributeValues(values, np.full(5, np.nan), np.arange(5))
    typed = {
        "key ideas, Craft and structure": ("Key ideas", "Craft and structure"),
        "Reading, literary": ("Reading, literary",),
        "R1 R2": ("R1", "R2"),
        "craft": ("Craft and structure",),
        "R": (),
    }
    for text, ticked in typed.items():
        chooser.put(column, ())
        chooser.search.setText(text)
        user.qtbot.keyClick(chooser.search, Qt.Key.Key_Return)
        assert chooser.value() == ticked


def test_conflicting_rules_are_named_and_marked_until_one_is_switched_off(user):
    dialog = opened(user)
    add(user, dialog, "A rule for every value of", "strand")
    assert [rule.where for rule in dialog.blueprint().rules] == [is_("strand", value) for value in "ABC"]
    assert "can meet" in dialog.verdict.text()
    dialog.list.selectRow(1)
    user.click(dialog.duplicate)
    user.type(dialog.editor.maximum, "")
    dialog.list.rules.setData(cell(dialog, 2, MINIMUM), "9")
    user.settle()
    assert dialog.editor.minimum.text() == "9"
    assert "these 2 rules conflict" in dialog.conflict.text()
    assert [cell(dialog, row, NAME).data() for row in range(4)] == ["1", "2 !", "3 !", "4"]
    dialog.list.rules.setData(cell(dialog, 2, NAME), Qt.CheckState.Unchecked.value, Qt.ItemDataRole.CheckStateRole)
    user.settle()
    assert not dialog.conflict.isVisible()
    user.type(dialog.editor.name, "spare")
    assert not dialog.blueprint().rules[2].on


def test_deleting_is_undone_and_redone(user):
    blueprint = Blueprint(rules=(Amount(minimum=1), Amount(maximum=20), Order(attribute="dok")))
    dialog = opened(user, blueprint)
    dialog.list.selectRow(1)
    user.click(dialog.delete)
    assert dialog.blueprint().rules == blueprint.rules[::2]
    user.click(dialog.undo)
    assert (dialog.blueprint(), dialog.editor.maximum.text()) == (blueprint, "20")
    user.click(dialog.redo)
    dialog.list.selectAll()
    user.click(dialog.delete)
    assert dialog.blueprint().rules == ()


def test_an_unfinished_rule_cannot_be_accepted_and_ids_can_be_pasted(user):
    dialog = opened(user)
    add(user, dialog, "Required")
    dialog.accept()
    assert dialog.isVisible()
    assert "Rule 1 is unfinished" in user.told.pop()
    chooser = dialog.editor.conditions.rows[0].values
    chooser.search.setText("I3, i17")
    user.click(chooser.tick_all)
    assert "Every test has the items I3, I17." in dialog.verdict.text()
    dialog.accept()
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.blueprint().rules == (ItemGroup(kind="required", where=is_("Item id", "I3", "I17")),)


def test_passages_and_an_order_of_values(user):
    dialog = opened(user)
    add(user, dialog, "Items with each passage")
    assert "about passages" in dialog.conflict.text()
    user.choose(dialog.passages, "passage")
    assert cell(dialog, 0, SUPPLY).data() == "15 passages"
    add(user, dialog, "Order")
    user.choose(dialog.editor.ordered, "genre")
    user.click(dialog.editor.order.down)
    assert dialog.blueprint().rules[1] == Order(attribute="genre", values=("story", "essay", ""))
    assert "can meet" in dialog.verdict.text()


def test_import_replaces_the_rules_or_says_why_not(user, tmp_path):
    bank, blueprint = load_example()
    dialog = opened(user, bank=bank, length=32)
    user.answer("ask_open_path", resources.ROOT / "examples" / "reading" / "constraints.csv", tmp_path / "bad.csv")
    user.click(dialog.import_)
    assert dialog.blueprint() == blueprint
    (tmp_path / "bad.csv").write_text("TYPE,WHAT,CONDITION,LB,UB\nNumber,Item,CLAIM == 1,1,2\n")
    user.click(dialog.import_)
    assert 'line 2: The bank has no attribute "CLAIM"' in user.told.pop()
    assert dialog.blueprint() == blueprint


def assert_the_editor_keeps_every_rule(user, bank, blueprint):
    dialog = opened(user, blueprint, bank)
    for place, rule in enumerate(blueprint.rules):
        dialog.list.selectRow(place)
        dialog.editor.name.setText("renamed")
        dialog.editor.name.entered.emit()
        after = dialog.blueprint().rules[place]
        assert after.label == "renamed"
        assert after.edited(label=rule.label) == rule


def test_the_editor_can_hold_every_kind_of_rule(user):
    rng = np.random.default_rng(0)
    rules = {rule.describe()[:12]: rule for _ in range(60) for rule in random_blueprint(rng, BANK).rules}
    lost = Amount(where=is_("claim", "<b>gone</b>"), each="target", minimum=1)
    assert_the_editor_keeps_every_rule(user, BANK, Blueprint(rules=(*rules.values(), lost), passages="passage"))


@pytest.mark.parametrize("name", ["science", "reading", "math"])
def test_the_editor_can_hold_testdesigns_rules(user, third_party, name):
    assert_the_editor_keeps_every_rule(user, *load_pool(third_party, name))


def test_ask_returns_the_blueprint_or_none(user):
    dialog = opened(user)
    add(user, dialog, "Score points")
    QTimer.singleShot(0, dialog.accept)
    assert dialog.ask() == Blueprint(rules=(Amount(measure="points", minimum=1),))
    dialog = opened(user)
    add(user, dialog, "Score points")
    user.answer("confirm", False, True)
    dialog.reject()
    assert dialog.isVisible()
    QTimer.singleShot(0, dialog.reject)
    assert dialog.ask() is None


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (("1", "2", "3"), ["1", "4", "2", "3"]),
        (("C1", "C2", "C4"), ["C1", "3", "C2", "C4"]),
        (("", "", ""), ["1", "2", "3", "4"]),
    ],
)
def test_a_new_rule_does_not_repeat_the_number_of_an_imported_one(user, labels, names):
    dialog = opened(user, Blueprint(rules=[Amount(label=label, minimum=1) for label in labels]))
    dialog.list.selectRow(0)
    user.click(dialog.duplicate)
    assert [cell(dialog, row, NAME).data() for row in range(4)] == names
    user.type(dialog.editor.minimum, "13")
    assert f"Rule {names[1]}: At least 13" in dialog.conflict.text()


def consortium_pool(tmp_path):
    (tmp_path / "pool.csv").write_text(POOL)
    (tmp_path / "table.csv").write_text(TABLE)
    return load_bank(tmp_path / "pool.csv")


def test_a_table_is_imported_for_the_chosen_grade_and_exported_in_both_layouts(user, tmp_path):
    dialog = opened(user, bank=consortium_pool(tmp_path), length=4)
    assert not dialog.export.isEnabled()
    user.answer("ask_open_path", tmp_path / "table.csv", tmp_path / "table.csv")
    user.answer("ask_item", None, "ela, grade 3")
    user.click(dialog.import_)
    assert not dialog.blueprint().rules
    user.click(dialog.import_)
    assert dialog.blueprint() == GRADE_3
    assert "can meet" in dialog.verdict.text()

    as_table, as_constraints = dialog.export.menu().actions()
    user.answer("ask_save_path", tmp_path / "again.csv", tmp_path / "constraints.csv")
    user.answer("confirm", False, True)  # only TestDesign's layout loses a rule
    for action in (as_table, as_constraints, as_constraints):
        assert not (tmp_path / "constraints.csv").exists()
        action.trigger()
        user.settle()
    assert (tmp_path / "again.csv").read_text().splitlines() == TABLE.splitlines()[:4]
    assert len((tmp_path / "constraints.csv").read_text().splitlines()) == 4


def test_a_passages_own_limits_are_offered_and_edited(user, tmp_path):
    dialog = opened(user, bank=consortium_pool(tmp_path), length=4)
    add(user, dialog, "Items with each passage")
    assert cell(dialog, 0, WORDS).data() == "From its StimMin to its StimMax items with each passage"
    user.choose(dialog.editor.maximum_from, None)
    assert dialog.blueprint().rules[0].describe() == "At least its StimMin items with each passage"


def test_under_a_weighted_rule_weights_are_edited_and_what_is_not_followed_is_named(user):
    rules = (Amount(where=is_("strand", "A"), minimum=13), Amount(measure="sum", attribute="words", maximum=900))
    dialog = BlueprintDialog(user.window, BANK, Blueprint(rules=rules), 12, 12, weighted=True)
    dialog.show()
    user.settle()
    assert "can still run" in dialog.conflict.text()
    assert "does not follow rule 2." in dialog.conflict.text()
    assert [cell(dialog, row, WORDS).data().startswith("Not followed") for row in (0, 1)] == [False, True]
    assert [cell(dialog, row, WEIGHT).data() for row in (0, 1)] == ["1", ""]
    dialog.list.rules.setData(cell(dialog, 0, WEIGHT), "2.5")
    assert dialog.editor.weight.value() == 2.5
    user.type(dialog.editor.weight, "-1")
    assert "Unfinished" in cell(dialog, 0, WORDS).data()
    user.type(dialog.editor.weight, "4")
    assert dialog.blueprint().rules[0].weight == 4


def test_imported_rules_count_the_passages_that_the_editor_marks(user, tmp_path):
    (tmp_path / "rules.csv").write_text("TYPE,WHAT,CONDITION,LB,UB\nNumber,Stimulus,,2,2\n")
    dialog = opened(user, Blueprint(passages="strand"))
    user.answer("ask_open_path", tmp_path / "rules.csv")
    user.click(dialog.import_)
    assert (dialog.blueprint().passages, cell(dialog, 0, SUPPLY).data()) == ("strand", "3 passages")
