"""A small dialog that makes one edit."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QListWidget, QPushButton, QVBoxLayout, QWidget

from engine.errors import InputError
from engine.progress import Cancelled
from ui.widgets.basics import label, show_text
from ui.widgets.fields import Check, Choice, TextField
from ui.widgets.tab_order import give_focus, order_tabbing

_UNIQUE = Qt.ConnectionType.UniqueConnection


class EditDialog(QDialog):
    """A dialog whose fields make one edit. Subclasses add rows to `form`, and supply `apply`.

    `verb` is the text of the button that applies it.
    """

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(28 * self.fontMetrics().height())
        self.form = QFormLayout()
        self.message = label(look="error")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self._main = QPushButton(verb)
        self._main.setProperty("look", "primary")
        buttons.addButton(self._main, QDialogButtonBox.ButtonRole.AcceptRole)
        self._main.setDefault(True)
        self._refusal = ""
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(self.form)
        layout.addWidget(self.message)
        layout.addWidget(buttons)
        self.message.hide()

    def showEvent(self, event: QShowEvent) -> None:
        first = order_tabbing(self)[0]
        if self.focusWidget() is None:
            give_focus(first)
        for each in self.findChildren(QPushButton):
            each.released.connect(self._keep_enter, _UNIQUE)
        super().showEvent(event)

    def event(self, event: QEvent) -> bool:
        """Grow when a wrapped label appears. Qt would allow it only one line, and the rows would overlap."""
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return handled

    def apply(self) -> None:
        """Make the edit.

        Raising InputError keeps the dialog open with the reason, and Cancelled keeps it open quietly.
        """
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.apply()
        except InputError as error:
            self._refuse(str(error))
        except Cancelled:
            pass
        else:
            super().accept()

    def _refuse(self, reason: str) -> None:
        """Show why the edit was refused, until a field is changed."""
        self._refusal = reason
        show_text(self.message, reason)
        for field in self.findChildren(QWidget):
            if isinstance(field, QListWidget):
                field.itemChanged.connect(self._drop_refusal, _UNIQUE)
            elif isinstance(field, TextField | Choice | Check):
                field.entered.connect(self._drop_refusal, _UNIQUE)

    def _drop_refusal(self) -> None:
        if self.message.text() == self._refusal:  # a subclass may have put a message of its own there
            show_text(self.message, "")

    def _keep_enter(self) -> None:
        """Take the focus from a button that has been clicked, or Enter would press it again."""
        if isinstance(pressed := self.sender(), QPushButton) and pressed.underMouse():
            self._main.setFocus()
