from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.analyses.results import Results
from engine.analyses.simulation.kind import SIMULATIONS
from engine.assembly.settings import Amount, Blueprint
from engine.importing.banks import load_bank
from engine.model.test import Test
from engine.project.model import Project
from resources import ROOT
from ui.analyses.simulation.results import ONE_TEST

BANK = load_bank(ROOT / "examples/summative/grade-6.csv", D=1.7)


def simulation(user):
    return user.document.analyses(SIMULATIONS)[0]


def new_study(user, bank=BANK):
    user.document.replace(Project(tests=(Test(name="Grade 6", bank=bank, cuts={"values": [0]}),)), Results(), None, "")
    tab = user.window.workspace.show_tab("CAT Simulation")
    user.click(tab.preview)
    user.click(tab.structure.fold)
    return tab


def opened(user, tab, part):
    user.click(tab.structure.edit[part])
    return QApplication.activeModalWidget()


def narrow(user, field, attribute, value):
    user.click(field.add)
    line = field.rows[-1]
    user.choose(line.attribute, attribute)
    line.values.list.clicked.emit(line.values.values.index(line.values.values.visible.index(value)))


def test_a_test_in_parts_is_built_by_clicking_and_survives_reopening(user, tmp_path):
    tab = new_study(user)
    assert tab.structure.in_use.text() == "off-grade held back"
    dialog = opened(user, tab, "segments")
    narrow(user, dialog.cards[0].where, "Part", "No calculator")
    assert dialog.cards[0].where.count.text() == "95 items"
    dialog.cards[0].items.put(6)
    user.click(dialog.add_task)
    dialog.accept()
    assert "Say which items" in dialog.message.text()
    narrow(user, dialog.cards[1].where, "Part", "Task")
    user.click(dialog.cards[1].earlier)
    dialog.accept()
    assert [(each.name, each.items) for each in simulation(user).segments] == [
        ("Performance task", None),
        ("Segment 1", 6),
    ]
    assert tab.stops.by_segments.isVisible()
    assert not tab.stops.cards[0].isVisible()

    dialog = opened(user, tab, "field_test")
    assert dialog.where.value() == {"Status": ("Field test",)}
    dialog.accept()
    dialog = opened(user, tab, "off_grade")
    assert dialog.below.value() == {"ExtPool": ("1",), "ItemGrade": ("5",)}
    dialog.after.put(7)
    dialog.accept()
    user.click(tab.structure.second_attempt)
    user.document.edit("shrink", simulation(user).edited(simulees={"count": 60}, estimators=["EAP"]))
    user.click(tab.run_button)
    built = simulation(user)
    assert (built.field_test.items, built.off_grade.after, built.second_attempt) == (5, 7, True)

    user.click(tab.structure.remove["segments"])
    assert not simulation(user).segments
    assert tab.stops.cards[0].isVisible()
    user.document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "parts.cutline")
    assert simulation(user) == built
    results = user.tab("Results")
    assert not results.output.notice.text()
    topics = results.view.topics
    titles = {"Segments": "Tasks", "Field test": "Sample of", "Off-grade items": "Off-grade", ONE_TEST: "Items and"}
    for topic, title in {"Second attempt": "Second attempt", **titles}.items():
        topics.setCurrentRow([topics.item(k).text() for k in range(topics.count())].index(topic))
        user.settle()
        rows = user.shown(results, title).rows
    parts = [row[2] for row in rows]
    assert (parts[0], parts.count("Segment 1"), parts.count("Field test, unscored")) == ("Performance task", 6, 5)


def test_a_segments_blueprint_is_checked_against_its_own_items(user):
    tab = new_study(user)
    dialog = opened(user, tab, "segments")
    (card,), verdicts = dialog.cards, []
    narrow(user, card.where, "Part", "No calculator")
    card.rules = Blueprint(rules=[Amount(where=[[{"attribute": "Category", "values": ["Geometry"]}]], minimum=1)])

    def read():
        editor = QApplication.activeModalWidget()
        user.settle()
        verdicts.append(editor.verdict.text() + editor.conflict.text())
        editor.reject()

    QTimer.singleShot(0, read)
    user.click(card.blueprint)
    dialog.reject()
    assert "0 items" in verdicts[0]


def test_the_formula_of_the_off_grade_trigger_is_chosen_and_shown_again(user):
    tab = new_study(user)
    dialog = opened(user, tab, "off_grade")
    assert dialog.formula.value() == "predictive"
    user.choose(dialog.formula, "consortium")
    dialog.accept()
    user.settle()
    assert simulation(user).off_grade.formula == "consortium"
    dialog = opened(user, tab, "off_grade")
    assert dialog.formula.value() == "consortium"
    dialog.reject()


def test_a_study_follows_the_banks_off_grade_marks_until_the_analyst_removes_them(user):
    unmarked = type(BANK)(tuple(item for item in BANK.items if item.id < "M6200"), BANK.attribute_names)
    tab = new_study(user, unmarked)
    user.click(tab.structure.second_attempt)
    assert simulation(user).off_grade is None
    user.document.edit("import", user.document.test.edited(bank=BANK))
    assert simulation(user).off_grade.above == {"ExtPool": ("1",), "ItemGrade": ("7",)}
    user.click(tab.structure.remove["off_grade"])
    user.document.edit("edit", user.document.test.edited(bank=type(BANK)(BANK.items[1:], BANK.attribute_names)))
    assert simulation(user).off_grade is None
