"""The delegate of tables and trees whose cells are typed in."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QStyledItemDelegate, QWidget

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class CellDelegate(QStyledItemDelegate):
    """A delegate that commits a cell on Enter at once. Qt's does so a moment later, when the editor may be gone.

    With `pass_on`, the key then goes on to the view. Otherwise it stops here, so that it does not press a dialog's OK.
    """

    def __init__(self, view: QWidget, *, pass_on: bool = False) -> None:
        super().__init__(view)
        self._pass_on = pass_on

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in ENTER:
            self.commitData.emit(editor)
            self.closeEditor.emit(editor, QAbstractItemDelegate.EndEditHint.NoHint)
            return not self._pass_on
        return super().eventFilter(editor, event)
