"""Group labels, the chapter's number, the agency's styles and the analyst's own text, by pointing and clicking."""

import json

import docx
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from engine.report.items_topic import ItemsTopic


@pytest.fixture
def tab(user, tmp_path):
    rng = np.random.default_rng(0)
    rows = (f"{theta:.2f},0.3,{'NY'[k % 2]},{k % 3 + 1}" for k, theta in enumerate(rng.normal(size=900)))
    (tmp_path / "students.csv").write_text("\n".join(["theta,se,EL,region", *rows]))
    (tmp_path / "items.csv").write_text("\n".join(["id,model,a,b", *(f"i{k},2PL,1,{k / 9 - 1}" for k in range(20))]))
    test = {
        "name": "Reading",
        "bank": {"file": "items.csv", "D": 1.7},
        "cuts": {"metric": "theta", "values": [0]},
        "population": {"file": "students.csv", "groups": ["EL", "region"], "estimator": "MLE"},
        "classifications": [{"name": "Default"}],
    }
    (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    user.window.files.open(tmp_path / "recipe.json")
    user.settle()
    return user.tab("Report")


def exported(user, tab, path):
    user.answer("ask_save_path", path)
    user.click(tab.word)
    return ["".join(each.xpath(".//w:t/text()")) for each in docx.Document(path).element.xpath("//w:p")]


def test_groups_are_labelled_ordered_and_hidden_without_a_rerun(user, tab, tmp_path):
    document = user.document
    (analysis,) = [each for each in document.project.analyses if each.kind == "classifications"]
    result = document.results.current(document.project, analysis)
    user.click(tab.content.groups)
    QApplication.activeModalWidget().accept()
    assert not document.undo_stack.canUndo()

    user.click(tab.content.groups)
    dialog = QApplication.activeModalWidget()
    learners, regions = dialog.tree.topLevelItem(0), dialog.tree.topLevelItem(1)
    learners.child(1).setCheckState(0, Qt.CheckState.Unchecked)
    regions.setText(1, "Area")
    regions.child(1).setText(1, "Mistake")
    regions.child(1).setText(1, "")
    dialog.tree.setCurrentItem(regions)
    user.click(dialog.up)
    dialog.tree.setCurrentItem(regions.child(2))
    user.click(dialog.up)
    user.click(dialog.rename)
    dialog.tree.findChild(QLineEdit).setText("<North>")  # and OK is pressed while it is still being typed
    dialog.accept()
    user.settle()

    assert document.results.current(document.project, analysis) is result
    titles = ["Area: 1", "<North>", "Area: 2", "English learners"]
    words = exported(user, tab, tmp_path / "report.docx")
    assert list(dict.fromkeys(each for each in words if each in titles)) == titles
    assert not [each for each in words if "Not English" in each or "EL: " in each]
    chosen = document.project.groups
    document.undo_stack.undo()
    assert document.project.groups == ()
    document.undo_stack.redo()
    user.save_and_reopen(tmp_path / "saved.cutline")
    assert user.document.project.groups == chosen


def test_own_text_is_written_beside_its_heading_and_is_never_lost(user, tab, tmp_path):
    pages = tab.preview.pages
    while not (found := [made for each, made in pages.buttons.items() if each.key.startswith(ItemsTopic.key)]):
        bar = pages.verticalScrollBar()
        assert bar.value() < bar.maximum()
        bar.setValue(bar.value() + 300)
    user.click(found[0])
    dialog = QApplication.activeModalWidget()
    heading = dialog.section.currentText()
    user.qtbot.keyClicks(dialog.text, "<b>Ours</b> & =1+1")
    user.answer("confirm", False)
    dialog.reject()
    assert dialog.isVisible()
    dialog.accept()
    user.settle()

    user.click(tab.content.topics[ItemsTopic])
    assert heading in tab.preview.notice.text()
    assert tab.texts.list.item(0).text().startswith("(Not printed)")
    assert "<b>Ours</b> & =1+1" not in exported(user, tab, tmp_path / "without.docx")
    assert heading in user.told[-1]
    user.click(tab.content.topics[ItemsTopic])
    user.click(tab.texts.remove)
    user.document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "saved.cutline")
    words = exported(user, user.tab("Report"), tmp_path / "with.docx")
    assert words[words.index("<b>Ours</b> & =1+1") - 1] == heading


def test_the_chapter_and_the_agencys_styles_are_kept_in_the_project(user, tab, tmp_path):
    agency = docx.Document()
    agency.sections[0].header.paragraphs[0].text = "Department of Education"
    agency.save(tmp_path / "agency.docx")
    user.answer("ask_open_path", tmp_path / "items.csv", tmp_path / "agency.docx")
    user.click(tab.title.choose_styles)
    assert "items.csv: This is not a Word document" in user.told[-1]
    user.click(tab.title.choose_styles)
    user.type(tab.content.chapter, "7")
    (tmp_path / "agency.docx").unlink()
    user.save_and_reopen(tmp_path / "saved.cutline")
    assert any(each.startswith("Table 7.1. ") for each in exported(user, user.tab("Report"), tmp_path / "a.docx"))
    assert docx.Document(tmp_path / "a.docx").sections[0].header.paragraphs[0].text == "Department of Education"
