"""Input fields, and the reading and writing of the numbers that are typed in them.

A field has `value()` to read it, `put()` to set it, and an `entered` signal that only the user's changes emit.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QLocale, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QKeySequence, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolTip,
)

from engine.blocks.content import NumberStyle
from engine.errors import InputError
from engine.numbers import MAYBE_THOUSANDS, parse_number
from ui.widgets.basics import menu_text, plain_tip

_PAUSE_MS = 600


def decimal_mark() -> str:
    """Give the user's decimal mark, from the regional settings."""
    return "," if QLocale().decimalPoint() == "," else "."


def screen_numbers(style: NumberStyle | None = None) -> NumberStyle:
    """Give `style`, or the default style, with the user's decimal mark."""
    return replace(style or NumberStyle(), decimal_mark=decimal_mark())


def number_text(value: float | None) -> str:
    """Write a number for editing, with all of its digits and the user's decimal mark. None is written as nothing."""
    return "" if value is None else repr(value).removesuffix(".0").replace(".", decimal_mark())


def typed_number(text: str, name: str) -> float | None:
    """Read a number that was typed with either decimal mark, or None if `text` is blank.

    Raises InputError, which calls the field `name`, if it is no number or could have a thousands separator.
    """
    text = text.strip()
    if not text:
        return None
    if (grouped := MAYBE_THOUSANDS.fullmatch(text)) and grouped[1] != decimal_mark():
        whole, decimal = text.replace(grouped[1], ""), text.replace(grouped[1], decimal_mark())
        raise InputError(f"{name}: {text} could mean {whole} or {decimal}. Type one of those.")
    if (value := parse_number(text)) is None:
        raise InputError(f'{name} must be a number, not "{text}".')
    return value


def finish_typing() -> None:
    """Apply what is still being typed, before a command that does not move the focus."""
    if focused := QApplication.focusWidget():
        parent = focused.parentWidget()
        focused.clearFocus()
        # A table's cell editor goes away when it loses the focus.
        (focused if focused.isVisible() or not parent else parent).setFocus()


class TextField(QLineEdit):
    """A line of text. It emits `entered` on Enter, on losing the focus, or after a pause in typing."""

    entered = Signal()

    def __init__(self, name: str, tip: str = "", placeholder: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(tip))
        self.setPlaceholderText(placeholder)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.entered)
        self.textEdited.connect(lambda _: self._pause.start())
        self.editingFinished.connect(self._finish)

    def value(self) -> Any:
        """Give the text without its outer spaces."""
        return self.text().strip()

    def put(self, value: Any) -> None:
        """Show a value without emitting `entered`."""
        self._pause.stop()
        self.setText(value or "")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if event.matches(keys.Undo) or event.matches(keys.Redo):  # these belong to the project's history
                self._finish()
                return False
        return super().event(event)

    def _finish(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self.entered.emit()


class NumberField(TextField):
    """A field for a number. It may be left blank only if it has a `placeholder`, which says what blank means."""

    def __init__(self, name: str, tip: str = "", placeholder: str = "") -> None:
        super().__init__(name, tip, placeholder)
        self.setMinimumWidth(44)

    def value(self) -> Any:
        """Give the number, or None if the field is blank and may be. Raises InputError."""
        number = self._read()
        if number is None and not self.placeholderText():
            raise InputError(f"{self.accessibleName()} needs a value.")
        return number

    def put(self, value: Any) -> None:
        super().put(number_text(value))
        self.setCursorPosition(0)

    def _read(self) -> float | None:
        return typed_number(self.text(), self.accessibleName())


class CountField(NumberField):
    """A field for a whole number, which may be typed with thousands separators."""

    def _read(self) -> int | None:
        text = self.text().strip()
        if not text:
            return None
        if not re.fullmatch(r"\d{1,20}|\d{1,3}([,. ]\d{3}){1,5}", text, re.ASCII):
            raise InputError(f'{self.accessibleName()} must be a whole number, not "{text}".')
        return int(re.sub(r"\D", "", text))


class StepField(QSpinBox):
    """A spin box that steps through the whole numbers from 1."""

    entered = Signal()

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__(minimum=1)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(tip))
        self.valueChanged.connect(lambda _: self.entered.emit())

    def limit(self, most: int) -> None:
        """Set the highest number without emitting `entered`."""
        with QSignalBlocker(self):
            self.setMaximum(most)


class Choice(QComboBox):
    """A drop-down list of options, each given as (value, text)."""

    entered = Signal()

    def __init__(self, name: str, tip: str = "", options: Iterable[tuple[Any, str]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._options: list[tuple[Any, str]] = []
        self.offer(options)
        self.activated.connect(lambda _: self.entered.emit())

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        """Replace the options. The present choice is kept only if they are unchanged."""
        if (wanted := list(options)) != self._options:
            self._options = wanted
            self.clear()
            self.addItems([text for _, text in wanted])

    def value(self) -> Any:
        """Give the value of the chosen option, or None if there are no options."""
        return self._options[self.currentIndex()][0] if self._options else None

    def put(self, value: Any) -> None:
        """Choose the option with this value.

        One that is not on offer, such as a form that is gone, is added as missing.
        """
        if value not in [option for option, _ in self._options]:
            self.offer([*self._options, (value, f"{value} (missing)")])
        self.setCurrentIndex([option for option, _ in self._options].index(value))

    def event(self, event: QEvent) -> bool:
        """Put the whole of a shortened choice above the tooltip."""
        if isinstance(event, QHelpEvent) and self._as_painted().currentText != self.currentText():
            QToolTip.showText(event.globalPos(), plain_tip(self.currentText()) + self.toolTip(), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.currentIndex() < 0:
            super().paintEvent(event)
            return
        option = self._as_painted()
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def _as_painted(self) -> QStyleOptionComboBox:
        """Describe the box with its text shortened to fit. Qt would cut it off with no sign."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        parts = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(*parts, self).width()
        option.currentText = self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)
        return option

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page must not change a setting that passes under the pointer


class Check(QCheckBox):
    """A check box."""

    entered = Signal()

    def __init__(self, text: str, tip: str = "") -> None:
        super().__init__(menu_text(text))
        self.setAccessibleName(text)
        self.setToolTip(plain_tip(tip))
        self.clicked.connect(lambda: self.entered.emit())

    def value(self) -> bool:
        """Whether it is ticked."""
        return self.isChecked()

    def put(self, value: bool) -> None:
        """Tick or clear it without emitting `entered`."""
        self.setChecked(value)


def number_pair(first: NumberField, second: NumberField, advice: str) -> tuple[float, float] | None:
    """Read two numbers that go together, or None if both are blank. Raises InputError with `advice` if only one is."""
    values = first.value(), second.value()
    if values.count(None) == 1:
        raise InputError(advice)
    return None if values[0] is None else values


def put_pair(first: NumberField, second: NumberField, values: tuple[float, float] | None) -> None:
    """Show two numbers that go together, or leave both fields blank."""
    for field, value in zip((first, second), values or (None, None), strict=True):
        field.put(value)


def interval(low: NumberField, high: NumberField, name: str) -> tuple[float, float] | None:
    """Read the two ends of the range called `name`, or None if both are blank. Raises InputError if only one is."""
    return number_pair(low, high, f"Give both ends of {name}, or neither.")


def form_options(forms: Iterable[str], default: str = "All items") -> list[tuple[str | None, str]]:
    """List a Choice's options for some forms, after one for None that is shown as `default`."""
    return [(None, default), *((name, name) for name in forms)]


def typed_pairs(rows: Iterable[Sequence[str]], first: str, second: str) -> list[tuple[float, float]]:
    """Read rows of two typed numbers each. Raises InputError, which calls the two `first` and `second`."""
    pairs = []
    for texts in rows:
        x, y = typed_number(texts[0], f"Each {first}"), typed_number(texts[1], f"Each {second}")
        if x is None or y is None:
            raise InputError(f"Enter the {first if x is None else second} that goes with {texts[0] or texts[1]}.")
        pairs.append((x, y))
    return pairs
