"""The list of the project's tests, at the left of the window."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QVBoxLayout, QWidget

from engine.model.test import Test
from engine.settings import unused_name
from ui import dialogs
from ui.document import Document
from ui.widgets.basics import add_action, button, explaining_refusal, label, plain_tip
from ui.widgets.fields import finish_typing


class TestList(QWidget):
    """Lists the tests and selects one. It also owns the Test `menu`, whose commands act on the selected test."""

    __test__ = False  # not one of pytest's

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.list = QListWidget()
        self.list.setAccessibleName("Tests")
        self.list.setProperty("look", "roomy")
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(lambda row: document.select(document.project.tests[row]))
        self.list.itemDoubleClicked.connect(lambda _: self.rename())

        self.menu = QMenu("&Test", self)
        add_action(self.menu, "&Add Test", self.add, "Ctrl+T")
        add_action(self.menu, "D&uplicate Test", self.duplicate)
        add_action(self.menu, "&Rename Test…", self.rename)
        add_action(self.menu, "D&escribe Test…", self.describe)
        self._delete = add_action(self.menu, "&Delete Test", self.delete)
        self.menu.addSeparator()
        add_action(self.menu, "&Next Test", lambda: self._step(1), "Ctrl+PgDown")
        add_action(self.menu, "&Previous Test", lambda: self._step(-1), "Ctrl+PgUp")
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(lambda place: self.menu.popup(self.list.mapToGlobal(place)))

        add = button("Add Test", self.add, "A test is one grade and subject, with its own items and cuts")
        add.clicked.connect(lambda: self.list.setFocus())  # or Enter would add another
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 10, 2, 8)
        column.addWidget(label("Tests", "heading"))
        column.addWidget(self.list)
        column.addWidget(add)
        document.changed.connect(self._refresh)

    def add(self) -> None:
        """Add an empty test, and select it."""
        finish_typing()
        test = Test(name=self._unused("New test"))
        with explaining_refusal(self):
            self._document.edit("add test", test)
            self._document.select(test)

    def duplicate(self) -> None:
        """Add a copy of the selected test and its analyses, and select it."""
        finish_typing()
        test = self._document.test
        with explaining_refusal(self):
            self._document.edit("duplicate test", self._document.project.with_duplicate(test, self._unused(test.name)))
            self._document.select(self._document.project.tests[-1])

    def rename(self) -> None:
        """Ask for a new name for the selected test."""
        finish_typing()
        test = self._document.test
        if (name := dialogs.ask_text(self, "Rename Test", "Name:", test.name)) is not None:
            with explaining_refusal(self):
                self._document.edit("rename test", test.edited(name=name))

    def describe(self) -> None:
        """Ask for the note that is shown above the selected test's results."""
        finish_typing()
        test, prompt = self._document.test, "A note to show above the test's results, on screen and in reports:"
        if (text := dialogs.ask_text(self, "Describe Test", prompt, test.description)) is not None:
            with explaining_refusal(self):
                self._document.edit("describe test", test.edited(description=text.strip()))

    def delete(self) -> None:
        """Delete the selected test and its analyses, or say what still uses it."""
        finish_typing()
        with explaining_refusal(self):
            self._document.edit("delete test", self._document.project.without_test(self._document.test))

    def _step(self, by: int) -> None:
        finish_typing()
        self.list.setCurrentRow((self.list.currentRow() + by) % self.list.count())

    def _unused(self, name: str) -> str:
        return unused_name(name, [test.name for test in self._document.project.tests])

    def _refresh(self) -> None:
        tests = self._document.project.tests
        self._delete.setEnabled(len(tests) > 1)
        self.menu.setEnabled(bool(tests))
        with QSignalBlocker(self.list):
            if [self.list.item(row).text() for row in range(self.list.count())] != [test.name for test in tests]:
                self.list.clear()
                for test in tests:
                    QListWidgetItem(test.name, self.list).setToolTip(plain_tip(test.name))
            if tests:
                self.list.setCurrentRow([test.id for test in tests].index(self._document.test.id))
