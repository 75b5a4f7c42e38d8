"""Analysing items by pointing and clicking."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from tests import item_faults as faults
from tests import students
from ui.cuts.responses import ResponsesDialog

ITEMS = faults.form(count=30)


@pytest.fixture
def page(user, tmp_path):
    scores, group = faults.simulated(np.random.default_rng(1), ITEMS, 800, [faults.MISKEYED, faults.BIASED])
    table = pd.DataFrame(scores, columns=[item.id for item in ITEMS]).assign(Gender=np.array(["M", "F"])[group.codes])
    table.to_csv(tmp_path / "responses.csv", index=False)
    user.document.edit("add test", students.make(ITEMS, (15, 25), "raw"))
    page = user.tab("Items")
    assert "Press Import Responses" in user.text(page)
    assert not page.run_button.isEnabled()
    user.answer("ask_open_path", tmp_path / "responses.csv")
    user.click(page.responses.import_button)
    dialog = user.window.findChild(ResponsesDialog)
    dialog.groups.put(["Gender"])
    dialog.accept()
    user.settle()
    user.choose(page.dif.references["Gender"], "M")
    return page


def column(page, place):
    return [row[place] for row in page.grid.table.rows]


def click(user, widget, point):
    user.qtbot.mouseClick(widget.viewport(), Qt.MouseButton.LeftButton, pos=point)
    user.settle()


def test_responses_are_imported_flagged_sorted_and_plotted(user, page):
    assert "Needs review." in page.verdict.text()
    assert page.verdict.text().endswith("2 of the 30 items are flagged: key may be miskeyed; dif shows DIF.")
    assert column(page, 0)[:2] == ["key", "dif"]
    assert user.shown(page, "Items with moderate").rows[0][:3] == ("dif", "Female", "C−")
    header = page.grid.horizontalHeader()
    for descending in (False, True):
        click(user, header, QPoint(header.sectionViewportPosition(2) + 20, header.height() - 5))
        assert column(page, 2) == sorted(column(page, 2), reverse=descending)
    click(user, page.grid, page.grid.visualRect(page.grid.model().index(1, 3)).center())
    assert user.shown(page, "Observed and expected").title.endswith(column(page, 0)[1])
    user.qtbot.keyClick(page.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert f"{column(page, 0)[1]}\t" in QApplication.clipboard().text()
    assert f"{column(page, 2)[1]:.1%}" not in QApplication.clipboard().text()
    user.choose(page.dif.references["Gender"], "")
    assert "No groups were compared" in user.text(page)
    user.type(page.flags.limits["chance"], "2")
    assert "chance" in page.problem


def test_an_item_is_tried_out_kept_and_then_switched_off(user, page, tmp_path):
    assert not page.switch_button.isEnabled()
    box = page.grid.visualRect(page.grid.model().index(0, 0))
    click(user, page.grid, QPoint(box.left() + 10, box.center().y()))
    answered, without = user.shown(page, "The test without key").rows[1:]
    assert without[5] > answered[5]  # alpha
    assert all(item.active for item in user.document.test.bank.items)
    user.document.undo_stack.undo()
    user.settle()
    assert page.grid.unticked == ()
    user.qtbot.keyClick(page.grid, Qt.Key.Key_Space)
    user.save_and_reopen(tmp_path / "items.cutline")
    page = user.tab("Items")
    assert page.grid.unticked == ("key",)
    user.answer("confirm", True)
    user.click(page.switch_button)
    assert not user.document.test.bank.items[0].active
    assert "1 of the 29 items is flagged" in page.verdict.text()
    user.document.undo_stack.undo()
    user.settle()
    assert user.document.test.bank.items[0].active
    assert page.grid.unticked == ("key",)
