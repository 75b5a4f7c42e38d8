"""The dialog that imports the items, cuts, conversion tables and students of many tests at once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QVBoxLayout, QWidget

from engine.errors import counted, listed
from engine.importing.delivery.choices import LEFT_OUT, Choices
from engine.project.editing.delivery.preview import Delivery, DeliveryPreview
from engine.project.editing.delivery.summary import notices, problems
from ui.document import Document
from ui.help import offer_manual
from ui.importing.delivery.pages import DeliveryPages
from ui.importing.frame import footer, put_in, side_panel
from ui.importing.questions import QuestionBox
from ui.widgets.basics import button, label, show_text, size_to_fit
from ui.widgets.fields import Choice
from ui.widgets.tab_order import focus_first, go_round
from ui.widgets.tick_list import TickList
from ui.worker import Latest

_MOST_MESSAGES = 4


class DeliveryDialog(QDialog):
    """The dialog that shows where each table of a delivery goes, and asks once what the files leave open.

    The project is not touched until Import is pressed, and then it changes in one undo step.
    """

    def __init__(self, window: QWidget, document: Document, delivery: Delivery, choices: Choices) -> None:
        super().__init__(window)
        self._document, self._delivery = document, delivery
        self.choices, self.preview = choices, DeliveryPreview()
        self.boxes: dict[str, QuestionBox] = {}
        self._latest, self._reading = Latest(self), True
        self.setWindowTitle("Import a Vendor's Files")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading, self.status = label("Reading…", "heading"), label(look="muted")
        self.problems, self.notices = label(look="error"), label(look="notice")
        self.pages = DeliveryPages()
        self.score = Choice("Score column", "It holds for every table of students that has it")
        self.se = Choice("SE column", "Each student's standard error, in the units of the scores")
        self.groups = TickList("Group columns", "Results are given for each value of each ticked column")
        self.go = button("&Import", self.accept, look="primary")
        self._questions, self._students = QVBoxLayout(), QWidget()
        self._lay_out()
        self.pages.holds_changed.connect(lambda holds: self._change(holds={**self.choices.holds, **holds}))
        self.pages.goes_to_changed.connect(lambda tests: self._change(goes_to={**self.choices.goes_to, **tests}))
        self.pages.mapper.changed.connect(lambda mapping: self._change(mapping=mapping))
        self.score.entered.connect(lambda: self._change(score=self.score.value()))
        self.se.entered.connect(lambda: self._change(se=self.se.value()))
        self._group_names: list[str] = []
        self.groups.itemChanged.connect(lambda _: self._change(groups=tuple(self.groups.value())))
        size_to_fit(self, 1320, 760)
        offer_manual(self, "vendor-files.md")
        self._change()
        self.setFocus()  # until there is something to do

    def accept(self) -> None:
        if not self.go.isEnabled() or self.preview.project is None:
            return
        put_in(self._document, "import files", self.preview.project, self.preview.tests[0].test)
        self._document.announced.emit(f"Imported {self._outcome()}")
        super().accept()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return go_round(self, forward) or super().focusNextPrevChild(forward)

    def done(self, result: int) -> None:
        self._latest.forget()
        super().done(result)

    def _change(self, **changes: Any) -> None:
        """Read the files again, under choices with these changes."""
        self.choices, self._reading = replace(self.choices, **changes), True
        self._latest.forget()  # an overtaken preview must never be what Import takes
        work = partial(self._delivery.preview, self.choices)
        self._latest.submit(work, self._show, lambda text: self._show(DeliveryPreview(refusal=text)))
        self._show_outcome()

    def _answer(self, name: str, value: object) -> None:
        self._change(answers={**self.choices.answers, name: value})

    def _show(self, preview: DeliveryPreview) -> None:
        self.preview, self._reading = preview, False
        files = counted(len(self._delivery.files), "file")
        self.heading.setText(f"{counted(len(preview.tests), 'test')} in {files}")
        for target, lines in ((self.problems, problems(preview)), (self.notices, notices(preview))):
            rest = [f"And {len(lines) - _MOST_MESSAGES} more: see the tinted rows."] if lines[_MOST_MESSAGES:] else []
            show_text(target, "\n".join(lines[:_MOST_MESSAGES] + rest))
        self._ask(preview)
        self._offer_columns(preview)
        self.pages.put(preview, own_mapping=self.choices.mapping is not None)
        self._show_outcome()
        if self.focusWidget() in (self, None):
            waiting = [self.boxes[question.name] for question in preview.unanswered]
            focus_first([*waiting, self.go if self.go.isEnabled() else self.pages][0])

    def _ask(self, preview: DeliveryPreview) -> None:
        """Show the preview's questions, and forget the answer to any that the files no longer raise."""
        asked = {question.name: question for question in preview.questions}
        for name in self.boxes.keys() - asked.keys():
            box = self.boxes.pop(name)
            box.hide()
            box.deleteLater()
        self.choices = replace(self.choices, answers={n: a for n, a in self.choices.answers.items() if n in asked})
        for name, question in asked.items():
            if name not in self.boxes:
                box = self.boxes[name] = QuestionBox(question)
                box.answered.connect(partial(self._answer, name))
                self._questions.addWidget(box)

    def _offer_columns(self, preview: DeliveryPreview) -> None:
        self._students.setVisible(bool(preview.scores))
        numbers = [(name, name) for name in preview.scores]
        read = [each.student_columns for each in preview.tests if each.student_columns]
        self.score.offer([(None, _automatic([each.score for each in read], self.choices.score)), *numbers])
        self.score.put(self.choices.score)
        self.se.offer([(None, _automatic([each.se for each in read], self.choices.se)), ("", "None"), *numbers])
        self.se.put(self.choices.se)
        if list(preview.groups) != self._group_names:
            self._group_names = list(preview.groups)
            self.groups.blockSignals(True)
            self.groups.offer([(n, n) for n in preview.groups], [n for n, ticked in preview.groups.items() if ticked])
            self.groups.blockSignals(False)

    def _outcome(self) -> str:
        tables = sum(row.test != LEFT_OUT for row in self.preview.rows)
        return f"{counted(tables, 'table')} into {counted(len(self.preview.tests), 'test')}"

    def _show_outcome(self) -> None:
        preview = self.preview
        self.go.setEnabled(preview.project is not None and not self._reading)
        if self._reading:
            self.status.setText("Reading…")
        elif preview.project is not None:
            self.status.setText(f"Ready to import {self._outcome()}.")
        elif preview.unanswered:
            self.status.setText(f"{counted(len(preview.unanswered), 'question')} to answer.")
        elif any(row.is_wrong for row in preview.rows):
            self.status.setText("Under By Table, correct or leave out the tables that cannot be used.")
        else:
            self.status.setText("There is nothing to import.")

    def _lay_out(self) -> None:
        form = QFormLayout(self._students)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(label("Students' columns", "caption"))
        for text, field in (("Score", self.score), ("SE", self.se), ("Groups", self.groups)):
            form.addRow(text, field)
        form.addRow(label("Category scores are kept too. Names and ids never are.", "muted"))
        body, side = side_panel(self)
        side.addWidget(self.heading)
        self._questions.setSpacing(14)
        side.addLayout(self._questions)
        side.addWidget(self._students)
        side.addStretch()
        right = QVBoxLayout()
        right.addWidget(self.pages, 1)
        right.addWidget(self.problems)
        right.addWidget(self.notices)
        body.addLayout(right, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(body, 1)
        layout.addLayout(footer(self, self.status, self.go))
        for hidden in (self.problems, self.notices, self._students):
            hidden.hide()


def _automatic(read: Sequence[str | None], chosen: str | None) -> str:
    """Word the choice that leaves a column to its headings. While that is in force, it names the columns `read`."""
    found = listed(list(dict.fromkeys(filter(None, read))), 2) or ("None" if read else "")
    return f"{found} (automatic)" if found and chosen is None else "Automatic"
