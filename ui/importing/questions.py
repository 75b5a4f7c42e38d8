"""The widget that asks one question about an item file."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QVBoxLayout, QWidget

from engine.errors import InputError
from engine.importing.answers import ImportQuestion
from ui.widgets.basics import label, menu_text, row, show_text
from ui.widgets.fields import Choice, NumberField

_MOST_BUTTONS = 5


class QuestionBox(QWidget):
    """A question with its possible answers, as radio buttons or a list. No answer is chosen for the user."""

    answered = Signal(object)  # the value, or None

    def __init__(self, question: ImportQuestion) -> None:
        super().__init__()
        self.question = question
        self.buttons: dict[Any, QRadioButton] = {}
        self.number = NumberField("The number", placeholder=" ")
        self._other = QRadioButton("Another number:")
        self._group, self._message = QButtonGroup(self), label(look="error")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(label(question.text, "caption"))
        if question.explanation:
            layout.addWidget(label(question.explanation, "muted"))
        if len(question.choices) > _MOST_BUTTONS:
            self.list = Choice(question.text, options=[(None, "Choose…"), *question.choices])
            self.list.entered.connect(lambda: self._answer(self.list.value()))
            layout.addWidget(self.list)
            return
        for value, text in question.choices:
            choice = self.buttons[value] = QRadioButton(menu_text(text))
            choice.setAccessibleDescription(question.text)
            choice.clicked.connect(lambda _=False, value=value: self._answer(value))
            self._group.addButton(choice)
            layout.addWidget(choice)
        if question.any_number:
            self._group.addButton(self._other)
            self._other.clicked.connect(lambda: self._typed())
            self.number.textEdited.connect(lambda _: self._typed())
            layout.addWidget(row(self._other, self.number))
            layout.addWidget(self._message)
            self._message.hide()

    def put(self, value: object) -> None:
        """Show one of the choices as the answer, without announcing it."""
        if self.buttons:
            self.buttons[value].setChecked(True)
        else:
            self.list.put(value)

    def _typed(self) -> None:
        self._other.setChecked(True)
        self.number.setFocus()
        try:
            value = self.number.value()
            if value is not None and not 1e-6 <= value <= 1e6:
                raise InputError("The number must be above 0, and no more than a million.")
        except InputError as error:
            self._answer(None, str(error))
        else:
            self._answer(value)

    def _answer(self, value: object, problem: str = "") -> None:
        if self.question.any_number:
            show_text(self._message, problem)
        self.answered.emit(value)
