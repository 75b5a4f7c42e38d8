"""A real window on the real engine. Only the standard modal dialogs are answered by script."""

import gc
import time
from collections import defaultdict, deque

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication

from engine.blocks.content import Figure, Paragraph, Table
from resources import EXAMPLES
from ui import dialogs, theme, worker
from ui.main_window import MainWindow


class User:
    """Does what a user would. `answer("ask_save_path", path)` queues a reply; an unexpected question fails the test."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.told, self._replies = qtbot, [], defaultdict(deque)
        paths = ("ask_open_path", "ask_open_paths", "ask_save_path", "ask_folder")
        for name in ("confirm", "ask_to_save", "ask_text", "ask_item", *paths):
            monkeypatch.setattr(dialogs, name, lambda *_, name=name: self._replies[name].popleft())
        for name in ("tell", "inform"):
            monkeypatch.setattr(dialogs, name, lambda _, *texts: self.told.append(" ".join(texts).strip()))
        monkeypatch.setattr(dialogs, "choose", self._choose)
        monkeypatch.setattr(dialogs, "confirm_changes", self._confirm_changes)
        self.previews, self.windows = [], []
        self.start()

    def _choose(self, _, headline, detail, *options, cancel=""):
        self.told.append(f"{headline} {detail}")
        reply = self._replies["choose"].popleft()
        assert reply in (*options, None)
        return reply

    def _confirm_changes(self, _, headline, headings, rows, note=""):
        """Agrees, unless a reply is queued."""
        self.previews.append((headline, rows, note))
        return self._replies["confirm_changes"].popleft() if self._replies["confirm_changes"] else True

    def start(self):
        self.window = MainWindow()
        self.windows.append(self.window)
        self.document = self.window.document
        self.window.resize(1366, 728)
        self.window.show()

    def answer(self, question, *replies):
        self._replies[question].extend(replies)

    def settle(self):
        """Wait until no job is running."""
        start = time.monotonic()
        while worker.busy() and time.monotonic() < start + 0.03:
            self.qtbot.wait(2)  # most jobs take less than the 10 ms between waitUntil's looks
        self.qtbot.waitUntil(lambda: not worker.busy(), timeout=120_000)

    def open_example(self, folder):
        example = next(example for example in EXAMPLES if example.folder == folder)
        self.window.files.open(example.recipe, example.title)
        self.settle()

    def tab(self, title):
        tab = self.window.workspace.show_tab(title)
        self.settle()
        return tab

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def choose(self, choice, value):
        choice.put(value)
        assert "(missing)" not in choice.currentText()
        choice.activated.emit(choice.currentIndex())
        self.settle()

    def click(self, button, settle=True):
        assert button.isEnabled()
        button.click()
        if settle:
            self.settle()

    def paste(self, grid, row, column, text):
        QApplication.clipboard().setText(text)
        grid.setCurrentIndex(grid.model().index(row, column))
        self.qtbot.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        self.settle()

    def save_and_reopen(self, path):
        """Save, quit, and open the file in a new window."""
        self.answer("ask_save_path", path)
        assert self.window.files.save_as()
        assert self.window.close()
        self.start()
        self.window.files.open(path)
        self.settle()

    @staticmethod
    def shown(tab, title):
        """The table or figure on a tab whose title starts with `title`."""
        return next(b for b in tab.output.blocks if isinstance(b, Table | Figure) and b.title.startswith(title))

    @staticmethod
    def text(tab):
        return " ".join([tab.output.hint.text(), *(b.text for b in tab.output.blocks if isinstance(b, Paragraph))])


@pytest.fixture(scope="session")
def application(qapp):
    qapp.setOrganizationName("Cutline tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.apply(qapp)
    yield qapp
    qapp.clipboard().clear()


@pytest.fixture
def user(application, qtbot, monkeypatch, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    for name in ("LOCALAPPDATA", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "state"))
    gc.disable()  # as in the application, Qt objects are collected on this thread alone
    user = User(qtbot, monkeypatch)
    yield user
    worker.stop_all()
    for window in user.windows:
        if window.isVisible():
            user.answer("ask_to_save", "discard")
            window.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert application.activeModalWidget() is None
