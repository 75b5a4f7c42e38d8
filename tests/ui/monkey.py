"""A user who clicks and types at random in the real widgets."""

import random
import sys
import time
import traceback
from collections import Counter
from functools import partial

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollBar,
    QTabBar,
    QToolButton,
    QWidget,
    QWidgetAction,
)

import resources
from ui import dialogs, recovery, worker

NUMBERS = ["0", "1", "2", "3", "5", "12", "40", "-1", "0.3", "0,8", "-0.5", "500", "1e9", "1e-9"]
TEXTS = [*NUMBERS, "", " ", "x", "<b>&", "base"]
PASTED = ["1\t2\n3\t4", "-1\n0\n1", "id\ta\tb\nq1\t1\t0", "=1+1", "\n\n", '"', "450\tLow\n500\tHigh"]
TABLES = sorted((resources.ROOT / "examples").rglob("*.csv"))
# By words in the file dialog's title, part of the names of the files that it can read. The first match counts.
FITTING = {
    "Items": "items",
    "Second Bank": "pool",
    "Steps": "passages",
    "lueprint": "constraints",
    "Students": "students",
    "the Responses": "ela-responses",
    "Responses": "mathematics-students",
    "Conversion": "conversion",
    "Table to Check": "-table",
    "Vendor's Scores": "ela-scores",
    "Records": "adaptive-records",
    "Scores": "adaptive-scores",
    "True": "adaptive-true",
    "Modules": "modules",
    "Cuts": "cuts",
}
_Key, _LEFT, _CONTROL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
_KINDS = (QAbstractButton, QLineEdit, QComboBox, QAbstractItemView, QTabBar, QAbstractSlider, QGraphicsView)
# The manual has tests of its own, and the run ends by closing the window.
_NOT_TRIGGERED = ("&Help", "E&xit")
_KEYS = (_Key.Key_Tab, _Key.Key_Tab, _Key.Key_Backtab, _Key.Key_Escape, _Key.Key_Return, _Key.Key_Down, _Key.Key_F8)


class Monkey:
    """Acts from a timer, so that it goes on inside dialogs, and never waits for a job.

    `used` counts its actions by the classes of the pages and dialogs that held the widget.
    """

    def __init__(self, user, seed, folder, monkeypatch):
        self.window, self.rng, self.folder = user.window, random.Random(seed), folder
        self.done, self.errors, self._acting_on, self._loop = [], [], [], QEventLoop()
        self.used, self._actions, self._page = Counter(), 0, None
        pick = self.rng.choice
        answers = {
            "confirm": lambda *_: self.rng.random() < 0.7,
            "choose": lambda _, __, ___, *options, **____: pick([*options, None]),
            "ask_to_save": lambda *_: pick(["save", "discard", "cancel"]),
            "ask_text": lambda *_: pick([*TEXTS, None]),
            "ask_item": lambda _, __, ___, items: pick([*items, None]),
            "confirm_changes": lambda *_, **__: self.rng.random() < 0.8,
            "ask_folder": lambda *_: folder,
            "ask_open_path": self._path_to_open,
            "ask_open_paths": lambda *question: [self._path_to_open(*question)],
            "ask_save_path": lambda _, __, ___, kinds: folder / (pick("ab") + pick(list(kinds))),
        }
        for name, answer in answers.items():
            monkeypatch.setattr(dialogs, name, answer)
        monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
        monkeypatch.setattr(sys, "excepthook", lambda *error: self._fail(error[1]))
        monkeypatch.setattr(recovery, "_DELAY_MS", 300)
        monkeypatch.setattr(user.document.background, "start", partial(self._slowly, user.document.background.start))

    def run(self, actions, page=None):
        """Take so many more actions, and close any dialog. Given a `page`, keep to it while it is showing."""
        self._actions, self._page = len(self.done) + actions, page
        QTimer.singleShot(0, self._step)
        self._loop.exec()

    def _path_to_open(self, _, title, kinds):
        if "cutline" in kinds:
            return self.rng.choice(sorted(self.folder.glob("*.cutline")))
        name = next((name for word, name in FITTING.items() if word in title and self.rng.random() < 0.8), "")
        return self.rng.choice([path for path in TABLES if name in path.name])

    def _slowly(self, start, message, work, *callbacks):
        """A run lasts for a number of actions, so that they overtake it."""
        until = len(self.done) + self.rng.choice([0, 0, 5] if self._page else [0, 5, 30, self._actions])

        def slow(progress):
            while len(self.done) < until:
                progress.check()
                time.sleep(0.02)
            return work(progress)

        return start(message, slow, *callbacks)

    def _fail(self, error):
        self.errors.append(f"After {self.done[-6:]}:\n{''.join(traceback.format_exception(error))}")

    def _step(self):
        top = QApplication.activeModalWidget() or self.window
        finished = len(self.done) >= self._actions
        if finished and top is self.window and not self._acting_on:
            self._loop.quit()
            return
        QTimer.singleShot(self.rng.choice([0, 5, 5, 60]), self._step)
        if top in self._acting_on:  # the window takes no input while it waits for a file
            return
        if not top.isActiveWindow():  # with no window manager, nothing gives the focus back after a dialog
            top.activateWindow()
        if isinstance(top, worker._WaitDialog) and self.rng.random() < 0.98:
            return
        self._acting_on.append(top)
        try:
            popup = QApplication.activePopupWidget()
            if popup and popup.findChild(QWidgetAction) and self.rng.random() < 0.8:
                self._act(popup)
                return
            if popup:
                popup.close()
            if top is not self.window and (finished or self.rng.random() < 0.02):
                top.reject()
            else:
                self._act(top)
        finally:
            self._acting_on.pop()

    def _act(self, top):
        rng, chance = self.rng, self.rng.random()
        usable = [w for w in top.findChildren(QWidget) if isinstance(w, _KINDS) and w.isVisible() and w.isEnabled()]
        usable = [w for w in usable if not isinstance(w, QScrollBar)]
        if rng.random() < 0.8:  # else most of the run would be spent on new, empty tests
            usable = [w for w in usable if not self.window.tests.isAncestorOf(w)]
        if top is self.window and self._page and self._page.isVisible():
            usable = [w for w in usable if self._page.isAncestorOf(w)]
            chance = 0.115 + 0.885 * chance  # of the menus, only Edit stays on the page
        if top is self.window and chance < 0.1:
            self._trigger([action for action in top.menuBar().actions() if action.text() != "&File"])
        elif top is self.window and chance < 0.115:
            self._trigger(top.menuBar().actions()[:1])
        elif top is self.window and chance < 0.17:
            self._trigger([action for action in top.menuBar().actions() if action.text() == "&Edit"])
        elif top is self.window and chance < 0.19 and not top.document.background.job:
            self.done.append("Run")
            if run := next((w for w in usable if isinstance(w, QAbstractButton) and w.text() == "Run"), None):
                run.click()
            elif top.document.project.tests:
                top.commands.run_everything()
        elif 0.19 < chance < 0.25:
            self.done.append((key := rng.choice(_KEYS)).name)
            QTest.keyClick(top.focusWidget() or top, key)
        elif usable:
            bars = [w for w in usable if isinstance(w, QTabBar)]
            doors = [w for w in usable if isinstance(w, QPushButton) and _leads_on(w)]
            widget = rng.choice((bars if chance > 0.91 else doors if chance > 0.83 else []) or usable)
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            self.done.append(f"{type(widget).__name__} {widget.accessibleName() or text}")
            self.used.update({type(holder) for holder in _holders(widget)})
            widget.setFocus()
            self._use(widget)

    def _trigger(self, actions):
        if actions := [a for a in actions if a.isEnabled() and a.isVisible() and a.text() not in ("", *_NOT_TRIGGERED)]:
            action = self.rng.choice(actions)
            self.done.append(action.text())
            if menu := next((m for m in self.window.findChildren(QMenu) if m.menuAction() is action), None):
                self._open(menu)
            else:
                action.trigger()

    def _open(self, menu):
        if menu.findChild(QWidgetAction):  # a panel, which the next actions use
            menu.popup(QPoint())
            return
        menu.aboutToShow.emit()
        self._trigger(menu.actions())

    def _use(self, widget):
        rng = self.rng
        if isinstance(widget, QAbstractButton):
            menu = widget.menu() if hasattr(widget, "menu") else None
            split = isinstance(widget, QToolButton) and widget.popupMode() != widget.ToolButtonPopupMode.InstantPopup
            self._open(menu) if menu and not (split and rng.random() < 0.5) else widget.click()
        elif isinstance(widget, QLineEdit):
            self._type(widget)
        elif isinstance(widget, QComboBox):
            QTest.keyClick(widget, rng.choice([_Key.Key_Down, _Key.Key_Down, _Key.Key_Up, _Key.Key_Home, _Key.Key_End]))
        elif isinstance(widget, QTabBar):
            QTest.mouseClick(widget, _LEFT, pos=widget.tabRect(rng.randrange(max(widget.count(), 1))).center())
        elif isinstance(widget, QAbstractSlider):
            QTest.keyClick(widget, rng.choice([_Key.Key_PageUp, _Key.Key_PageDown, _Key.Key_Home, _Key.Key_End]))
        elif isinstance(widget, QGraphicsView | QHeaderView):
            start, end = self._point(widget), self._point(widget)
            QTest.mousePress(widget.viewport(), _LEFT, pos=start)
            QTest.mouseMove(widget.viewport(), end := rng.choice([start, end]))
            QTest.mouseRelease(widget.viewport(), _LEFT, pos=end)
        else:
            self._use_table(widget)

    def _use_table(self, view):
        rng, place = self.rng, self._point(view)
        QTest.mouseClick(view.viewport(), _LEFT, rng.choice([Qt.KeyboardModifier.NoModifier] * 3 + [_CONTROL]), place)
        deed = rng.choice(["edit", "edit", "edit", "paste", "copy", "delete", "space", "all", "menu"])
        self.done[-1] += f" {deed}"
        if not view.isVisible():
            return
        if deed == "edit":
            QTest.keyClick(view, _Key.Key_F2)
            if isinstance(editor := view.indexWidget(view.currentIndex()), QLineEdit):
                self._type(editor)
        elif deed == "menu":
            view.customContextMenuRequested.emit(place)
            if isinstance(menu := QApplication.activePopupWidget(), QMenu):
                menu.close()
            self._trigger((menu or view).actions())
        elif deed in ("delete", "space"):
            QTest.keyClick(view, _Key.Key_Delete if deed == "delete" else _Key.Key_Space)
        else:
            QApplication.clipboard().setText(rng.choice(PASTED))
            QTest.keyClick(view, {"paste": _Key.Key_V, "copy": _Key.Key_C, "all": _Key.Key_A}[deed], _CONTROL)

    def _type(self, field):
        text = self.rng.choice(TEXTS)
        self.done[-1] += f" {text!r}"
        field.selectAll()
        QTest.keyClick(field, _Key.Key_Delete)
        QTest.keyClicks(field, text)
        if self.rng.random() < 0.8:  # otherwise the next action finds it half typed
            QTest.keyClick(field, _Key.Key_Return)

    def _point(self, view):
        size = view.viewport().size()
        return QPoint(1 + self.rng.randrange(max(size.width(), 1)), 1 + self.rng.randrange(max(size.height(), 1)))


def _holders(widget):
    while widget := widget.parentWidget():
        yield widget


def _leads_on(button):
    """Into a dialog, or out of it with its edit made."""
    return button.text().endswith("…") or button.text().replace("&", "") in ("OK", "Import")
