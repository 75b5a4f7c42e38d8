"""The dialog that imports items from any file."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from engine.errors import counted
from engine.importing.answers import Answers, ColumnMapping, ImportQuestion
from engine.importing.designation import designation
from engine.importing.document import MAX_SMALL_BYTES, InputFile
from engine.importing.importer import SPLIT_SEPARATOR, Importer, ImportPreview
from engine.importing.questions import BAD_ROWS
from engine.irt.bank import Bank
from engine.model.test import Test
from engine.project.editing.bank_import import Destination, import_warnings, with_import
from ui import dialogs
from ui.document import Document
from ui.help import offer_manual
from ui.importing.delivery.start import import_delivery
from ui.importing.frame import footer, put_in, side_panel
from ui.importing.mapper import remember, remembered_for
from ui.importing.preview import PreviewPages
from ui.importing.questions import QuestionBox
from ui.widgets.basics import button, explaining_refusal, label, menu_text, show_text, size_to_fit
from ui.widgets.fields import Choice
from ui.widgets.tab_order import focus_first, go_round
from ui.worker import Latest, wait_for


class ImportDialog(QDialog):
    """The dialog that shows what an item file was recognised as, asks what it leaves open, and previews its items.

    The project is not touched until Import is pressed, and then it changes in one undo step.
    """

    def __init__(self, window: QWidget, document: Document, importer: Importer) -> None:
        super().__init__(window)
        self._document, self.importer = document, importer
        self.answers, self.preview = Answers(sheet=_own_sheet(importer, document.test)), ImportPreview()
        self.boxes: dict[str, QuestionBox] = {}
        self._latest, self._reading = Latest(self), True
        self._offered: ColumnMapping | None = None
        self.setWindowTitle(f"Import Items from {importer.document.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.format, self.summary, self.equations = label("Reading…", "heading"), label(look="muted"), label()
        self.refusal, self.notes, self.warnings = label(look="error"), label(look="notice"), label(look="notice")
        self.status = label(look="muted")
        self.pages = PreviewPages(importer.document.head)
        self.reuse = button(
            "", lambda: self._map(self._offered), "Give the columns the roles that they had in that file"
        )
        tip = "Make a test for each sheet of items, with any cuts, conversion tables and students in the workbook"
        self.all_sheets = button("Import the &Whole Workbook…", self._import_whole, tip)
        tip = "A Winsteps SFILE, or a table of item or passage attributes"
        self.add_file = button("&Add Steps or Attributes…", self._add_companion, tip)
        self.drop_files = button("Re&move the Added Files", lambda: self._start_over(Importer(self.importer.document)))
        self.split = Choice("Split into tests", "Make a test for each value of a column, such as grade")
        self.split_further = Choice("Split further", "Make a test for each pair of values, such as grade and subject")
        self._where = label("Where do the items go?", "caption")
        self.destination = Choice("Where the items go", "Cuts, students and analyses are kept", self._destinations())
        self.go = button("&Import", self.accept, look="primary")
        self._questions = QVBoxLayout()
        self._lay_out()
        self.pages.mapper.changed.connect(self._map)
        self.split.entered.connect(self._split)
        self.split_further.entered.connect(self._split)
        self.destination.entered.connect(self._show_outcome)
        size_to_fit(self, 1200, 740)
        offer_manual(self, "item-files.md")
        self._read()
        self.setFocus()  # until there is something to do

    def accept(self) -> None:
        if not self.go.isEnabled():
            return
        document, banks, destination = self._document, self._banks(), self._destination()
        test = document.test if document.project.tests else Test(name="New test")
        project = document.project.with_test(test)
        with explaining_refusal(self, "Nothing was imported."):
            edited, shown = wait_for(self, "Importing", lambda _: with_import(project, test, banks, destination))
            put_in(document, "import items", edited, shown)
            document.announced.emit(f"Imported {self._outcome()} from {self.importer.document.name}")
            if self.answers.mapping:
                remember(self.importer.document.name, self.answers.mapping)
            super().accept()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return go_round(self, forward) or super().focusNextPrevChild(forward)

    def done(self, result: int) -> None:
        self._latest.forget()
        self.pages.stop()
        super().done(result)

    def _destinations(self) -> list[tuple[Destination, str]]:
        """List the places that the items can go. There is no choice if the test is empty, since it then takes them."""
        name, count = self._shortened(self._document.test.name), len(self._document.test.bank.items)
        choices: list[tuple[Destination, str]] = [
            ("replace", f"Replace the {counted(count, 'item')} of {name}"),
            ("add", f"Add to the {counted(count, 'item')} of {name}"),
            ("new", "Make a new test"),
        ]
        return choices if count else []

    def _shortened(self, name: str) -> str:
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 9 * self.fontMetrics().height())

    def _destination(self) -> Destination:
        return "new" if self.answers.split_by else self.destination.value() or "replace"

    def _banks(self) -> dict[str, Bank]:
        """Give the banks that would be imported, by the name that a new test would take."""
        name, columns = self.importer.document.name, self.answers.split_columns
        stem = "" if name == "Clipboard" else PurePath(name).stem
        named = designation(self.answers.sheet or "").completed_by(designation(stem))
        if self.answers.sheet and named and not columns:
            stem = named.title
        return {_test_name(columns, value, stem): bank for value, bank in self.preview.banks.items() if bank.items}

    def _split(self) -> None:
        first, second = self.split.value(), self.split_further.value()
        self.answers = self.answers.edited(split_by=(first, second) if first and second and first != second else first)
        self._read()

    def _outcome(self) -> str:
        banks = self._banks().values()
        items = counted(sum(len(bank.items) for bank in banks), "item")
        return f"{items} into {counted(len(banks), 'new test')}" if self.answers.split_by else items

    def _answer(self, question: ImportQuestion, value: object) -> None:
        if question.key == "sheet":  # the other answers were about another table
            self._forget_answers_except("sheet")
        self.answers = self.answers.with_answer(question, value)
        self._read()

    def _map(self, mapping: ColumnMapping | None) -> None:
        if mapping:  # to correct one role is not to answer the question about another
            doubtful = {question.column for question in self.preview.unanswered}
            kept = {name: role for name, role in mapping.roles.items() if name not in doubtful or role != "attribute"}
            mapping = ColumnMapping(roles=kept)
        self._forget_answers_except("sheet", "hidden_rows")
        self.answers = self.answers.edited(mapping=mapping)
        self._read()

    def _import_whole(self) -> None:
        window, document, files = self.parentWidget(), self._document, [self.importer.document]
        assert window is not None
        self.reject()
        import_delivery(window, document, lambda _: files)

    def _add_companion(self) -> None:
        if path := dialogs.ask_open_path(self, "Add a File of Steps or Attributes", "All files (*)"):
            with explaining_refusal(self):
                added = wait_for(self, f"Opening {path.name}", lambda _: InputFile.open(path, MAX_SMALL_BYTES))
                self._start_over(Importer(self.importer.document, [*self.importer.companions, added]))

    def _start_over(self, importer: Importer) -> None:
        """Read the file with other companions, and ask again about columns and hidden rows, which they can change."""
        self.importer, self.answers = importer, self.answers.edited(split_by=None, columns={}, hidden_rows=None)
        for name in [name for name, box in self.boxes.items() if box.question.column or name == "hidden_rows"]:
            self._remove_box(name)
        self._read()

    def _forget_answers_except(self, *kept: str) -> None:
        self.answers = Answers(**{key: getattr(self.answers, key) for key in kept})
        for key in [key for key in self.boxes if key not in kept]:
            self._remove_box(key)

    def _remove_box(self, key: str) -> None:
        box = self.boxes.pop(key)
        box.hide()
        box.deleteLater()

    def _read(self) -> None:
        importer, answers = self.importer, self.answers
        self._reading = True
        self._latest.forget()  # an overtaken preview must never be what Import takes
        self._latest.submit(
            lambda _: importer.preview(answers), self._show, lambda text: self._show(ImportPreview(refusal=text))
        )
        self._show_outcome()

    def _show(self, preview: ImportPreview) -> None:
        self.preview, self._reading = preview, False
        answers, companions = self.answers, self.importer.companions
        self.format.setText(f"Read as: {preview.format}" if preview.format else self.importer.document.name)
        mark = "comma" if preview.decimal_mark == "," else "point"
        size = [f"{counted(preview.row_count, 'row')}, with a decimal {mark}."] if preview.row_count else []
        show_text(self.summary, "\n".join(size + [f"With {file.name}" for file in companions]))
        show_text(self.equations, "\n".join(preview.equations))
        show_text(self.refusal, preview.refusal)
        pools = [f'The repeated ids are in different pools. Choose "A test for each {preview.pools}".']
        show_text(self.notes, "\n".join(preview.notes + pools if preview.pools else preview.notes))
        self.drop_files.setVisible(bool(companions))
        self._ask(preview)
        self.pages.put(preview, own_mapping=answers.mapping is not None)
        known = remembered_for(preview.table) if preview.table is not None and not answers.mapping else None
        self.reuse.setVisible(known is not None)
        if known:
            self._offered = known[1]
            self.reuse.setText(f"&Reuse the Roles of {menu_text(self._shortened(known[0]))}")
        self.split.offer(
            [(None, "Keep all in one test"), *((n, f"A test for each {n}") for n in preview.attribute_names)]
        )
        first, second = (*answers.split_columns, None, None)[:2]
        self.split.put(first)
        self.split.setVisible(self.split.count() > 1)
        others = [(n, f"and each {n}") for n in preview.attribute_names if n != first]
        self.split_further.offer([(None, "and by nothing else"), *others])
        self.split_further.put(second)
        self.split_further.setVisible(bool(first and others))
        self._where.setVisible(self.split.count() > 1 or bool(self.destination.count()))
        self._show_outcome()
        if self.focusWidget() in (self, self.add_file):
            self._focus_next_step()

    def _waiting(self) -> list[QuestionBox]:
        return [box for box in self.boxes.values() if self.answers.to(box.question) is None]

    def _focus_next_step(self) -> None:
        choice = [self.destination] if self.destination.isVisible() else []  # by default it replaces items
        ready = [*choice, self.go] if self.go.isEnabled() else [self.pages] if self.preview.mapping else [self.add_file]
        focus_first([*self._waiting(), *ready][0])

    def _ask(self, preview: ImportPreview) -> None:
        """Show the preview's questions. One that has been answered stays, so that the user can change the answer."""
        asked = [*preview.questions, BAD_ROWS] if preview.problems else preview.questions
        names = {question.name for question in asked}
        for question in [box.question for name, box in self.boxes.items() if name not in names]:
            if question is BAD_ROWS or self.answers.to(question) is None:
                self._remove_box(question.name)
                self.answers = self.answers.with_answer(question, None)
        for question in asked:
            if question.name not in self.boxes:
                box = self.boxes[question.name] = QuestionBox(question)
                if question.key == "sheet" and self.answers.sheet:
                    box.put(self.answers.sheet)
                box.answered.connect(partial(self._answer, question))
                self._questions.addWidget(box)

    def _show_outcome(self) -> None:
        waiting = self._waiting()
        ready = self.preview.ready and not (self._reading or waiting)
        self.go.setEnabled(ready)
        self.destination.setVisible(bool(self.destination.count()) and not self.answers.split_by)
        banks = list(self._banks().values()) if ready else []
        warnings = import_warnings(self._document.test, banks[0], self._destination()) if banks else []
        if len(warnings) > 3:
            warnings[3:] = [f"… and {len(warnings) - 3} more."]
        show_text(self.warnings, "\n".join(warnings))
        if self._reading:
            self.status.setText("Reading…")
        elif ready:
            self.status.setText(f"Ready to import {self._outcome()}.")
        else:
            asking = waiting and not self.preview.refusal
            self.status.setText(
                f"{counted(len(waiting), 'question')} to answer." if asking else "There is nothing to import."
            )

    def _lay_out(self) -> None:
        body, side = side_panel(self)
        for part in (self.format, self.summary, self.refusal, self.notes, self.reuse, self.all_sheets):
            side.addWidget(part)
        self._questions.setSpacing(14)
        side.addLayout(self._questions)
        for widget in (self._where, self.split, self.split_further, self.destination):
            side.addWidget(widget)
        side.addStretch()
        side.addWidget(self.add_file)
        side.addWidget(self.drop_files)
        right = QVBoxLayout()
        right.addWidget(self.equations)
        right.addWidget(self.pages, 1)
        body.addLayout(right, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(body, 1)
        layout.addWidget(self.warnings)
        layout.addLayout(footer(self, self.status, self.go))
        self.all_sheets.setVisible(len(self.importer.document.sheets) > 1)
        for hidden in (self.summary, self.refusal, self.notes, self.reuse, self.drop_files, self.split, self.equations):
            hidden.hide()
        self.split_further.hide()
        self._where.hide()


def _own_sheet(importer: Importer, test: Test) -> str | None:
    """Give the one sheet, among a workbook's several, that is named for the test, as "Math G4" is for Grade 4 Math."""
    sheets, wanted = importer.document.sheets, designation(test.name)
    own = [sheet for sheet in sheets if designation(sheet) == wanted]
    return own[0] if wanted and len(own) == 1 < len(sheets) else None


def _test_name(columns: Sequence[str], value: str, file: str) -> str:
    """Name a test that is split from a file, such as "Grade 3 Reading" from two columns.

    With one column the file's name is added, since it may be all that shows the subject.
    """
    if len(columns) == 2:
        pairs = zip(columns, value.split(SPLIT_SEPARATOR, 1), strict=False)
        return " ".join(part if len(part) > 2 else f"{column} {part or 'blank'}" for column, part in pairs)
    if not columns:
        return file
    name = f"{columns[0]} {value or 'blank'}"
    return f"{name} ({file})" if file else name
