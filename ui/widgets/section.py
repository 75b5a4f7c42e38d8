"""The base class of a titled group of fields, which edits one part of the selected test or of its analyses."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from engine.errors import InputError
from engine.model.test import Test
from ui.document import Change, Document
from ui.widgets.basics import explaining_refusal, label, show_text

W = TypeVar("W", bound=QWidget)

_WIDEST_ALIGNED = 6  # in line heights


class FormSection(QWidget):
    """A titled group of fields. Subclasses add their rows, and define `part`, `display` and `applied`.

    A wrong entry stays in its field, with the reason under it and in `problem`, and the project keeps its last good
    value. A `folded` section shows only its title until that is clicked. `captions` are the rows' labels.
    """

    problem_changed = Signal()

    def __init__(self, document: Document, title: str, *, folded: bool = False) -> None:
        super().__init__()
        self.document, self._title = document, title
        self.problem = ""
        self.captions: list[QLabel] = []
        self._shown: object = None
        self._committing = False
        self._message = label(look="error")
        self._message.hide()
        body = QWidget()
        self.form = QFormLayout(body)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        self.fold = _Fold(title, body) if folded else None
        self.heading = self.fold or label(title, "heading", wrap=False)
        self._top = QHBoxLayout()
        self._top.addWidget(self.heading, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addLayout(self._top)
        layout.addWidget(body)
        layout.addWidget(self._message)

    def part(self, test: Test) -> Any:
        """Give all that the fields show.

        They are rewritten only when this changes, so that typing is never disturbed.
        """
        raise NotImplementedError

    def display(self, test: Test) -> None:
        """Put the test's values into the fields."""
        raise NotImplementedError

    def applied(self, test: Test) -> Change:
        """Give the test, or its analysis, as the fields have it. Raises InputError."""
        raise NotImplementedError

    def arrange(self) -> None:
        """Show the rows that the current choices call for."""

    def watch(self, field: W) -> W:
        """Apply the section whenever this field is entered."""
        field.entered.connect(self.commit)  # type: ignore[attr-defined]
        return field

    def add_to_heading(self, widget: W, *, stretch: bool = True) -> W:
        """Put a widget beside the title, to save a row. It fills the line or, without `stretch`, stands at its end."""
        self._top.addWidget(widget, int(stretch))
        self._top.setStretch(0, int(not stretch))
        return widget

    def add_row(self, text: str, widget: W) -> W:
        """Add a row with a label and a widget. With an empty `text`, the widget takes the whole width."""
        if text:
            caption = label(text, wrap=False)
            caption.setBuddy(widget)
            caption.setToolTip(widget.toolTip())
            self.captions.append(caption)
            self.form.addRow(caption, widget)
        else:
            self.form.addRow(widget)
        return widget

    def add_field(self, text: str, field: W) -> W:
        """Add a row for a field, and apply the section whenever that field is entered."""
        return self.add_row(text, self.watch(field))

    def show_rows(self, visible: bool, *widgets: QWidget) -> None:
        """Show or hide the rows that hold these widgets."""
        for widget in widgets:
            self.form.setRowVisible(widget, visible)

    def refresh(self) -> None:
        """Rewrite the fields if what they show has changed in the document."""
        test = self.document.test
        if not self._committing and (wanted := (test.id, self.part(test))) != self._shown:
            self._shown = wanted
            self.display(test)
            self.arrange()
            self._report("")

    def commit(self) -> None:
        """Apply the fields as one undo step, or show why they cannot be applied."""
        self.arrange()
        try:
            self._committing = True  # the fields already show the change, and must not be rewritten under the user
            self.document.edit(f"change {self._title.lower()}", self.applied(self.document.test))
        except InputError as error:
            self._report(str(error))
        else:
            self._shown = (self.document.test.id, self.part(self.document.test))
            self._report("")
        finally:
            self._committing = False

    def attempt(self, action: str, edit: Callable[[Test], Change | None]) -> None:
        """Make the edit of one of the section's buttons and show it in the fields.

        A dialog says why if it is refused.
        """
        with explaining_refusal(self):
            if change := edit(self.document.test):
                self._shown = None
                self.document.edit(action, change)
                self.refresh()

    def _report(self, problem: str) -> None:
        show_text(self._message, problem)
        if problem != self.problem:
            self.problem = problem
            self.problem_changed.emit()


def align_labels(sections: Iterable[FormSection]) -> None:
    """Give the short labels of some sections one width, so that their fields line up. A long one would squeeze them."""
    captions = [each for section in sections for each in section.captions]
    widths = [each.fontMetrics().horizontalAdvance(each.text()) for each in captions]
    most = _WIDEST_ALIGNED * captions[0].fontMetrics().height() if captions else 0
    widest = max((width for width in widths if width <= most), default=0)
    for caption, width in zip(captions, widths, strict=True):
        caption.setMinimumWidth(max(widest, width) + 1)


class _Fold(QToolButton):
    """A heading that opens and closes the rare options under it."""

    def __init__(self, title: str, body: QWidget) -> None:
        super().__init__()
        self.setText(title)
        self.setProperty("look", "fold")
        self.setCheckable(True)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggled.connect(partial(self._show, body))
        self._show(body, False)

    def _show(self, body: QWidget, is_open: bool) -> None:
        self.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        body.setVisible(is_open)
