from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QToolButton, QToolTip

from engine.blocks.content import Column, NumberStyle, Table
from ui.widgets.basics import button, label, show_paragraph
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice, NumberField
from ui.widgets.table_view import TableBlock


class CountDialog(EditDialog):
    def __init__(self, parent):
        super().__init__(parent, "Count", "Keep")
        self.kept, self.presses = [], []
        self.count, self.other = NumberField("The count"), button("Other", lambda: self.presses.append(1))
        self.form.addRow(self.count)
        self.form.addRow(self.other)
        self.open()

    def apply(self):
        self.kept.append(self.count.value())


def test_a_dialogs_refusal_goes_once_the_field_is_put_right(user):
    dialog = CountDialog(user.window)
    dialog.accept()
    assert dialog.message.isVisible()
    dialog.count.setText("3")
    dialog.count.entered.emit()
    assert not dialog.message.isVisible()
    dialog.reject()


def test_enter_applies_a_dialog_after_another_of_its_buttons_was_clicked(user):
    dialog = CountDialog(user.window)
    kept, presses = dialog.kept, dialog.presses
    dialog.activateWindow()
    user.qtbot.waitUntil(dialog.isActiveWindow)
    dialog.count.put(3)
    dialog.other.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    user.qtbot.mouseClick(dialog.other, Qt.MouseButton.LeftButton)
    user.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    assert (kept, presses) == ([3], [1])


def test_a_verdict_stands_out_and_users_text_stays_text(application):
    shown = label()
    show_paragraph(shown, "Needs review. <b>A & B</b> differs.")
    assert shown.textFormat() == Qt.TextFormat.RichText
    assert QTextDocumentFragment.fromHtml(shown.text()).toPlainText().endswith(" <b>A & B</b> differs.")
    show_paragraph(shown, "<b>A</b>. Passed. ")
    assert (shown.textFormat(), shown.text()) == (Qt.TextFormat.PlainText, "<b>A</b>. Passed. ")


def test_a_choice_that_is_too_long_is_whole_in_its_tooltip(application):
    name = "Free calibration to Grade 5 Mathematics"
    choice = Choice("Link", "The link", [(1, name)])
    choice.resize(120, 24)
    QApplication.sendEvent(choice, QHelpEvent(QEvent.Type.ToolTip, QPoint(), QPoint()))
    assert name in QToolTip.text() and "The link" in QToolTip.text()
    QToolTip.hideText()


def test_a_table_that_may_not_be_published_offers_no_copy(application):
    block, columns = TableBlock(), [Column("Line", "count")]
    for published, offered in ((Table("Lines", columns, []), False), (None, True)):
        block.put(Table("Lines", columns, [[7]], published=published), NumberStyle())
        assert block.findChild(QToolButton).isVisibleTo(block) == offered


def test_the_repeated_names_of_a_headed_table_give_way_to_its_figures(application):
    block, columns = TableBlock(), [Column("Group", "text"), Column("Students", "count")]
    block.resize(2000, 200)
    block.put(Table("Groups", columns, [["American Indian or Alaska Native", 7]], headed=True), NumberStyle())
    whole, figures = block.grid.maximumWidth(), block.grid.columnWidth(1)
    block.resize(whole - 60, 200)
    block.grid.fit()
    assert block.grid.maximumWidth() <= block.width() and block.grid.columnWidth(1) >= figures - 12
