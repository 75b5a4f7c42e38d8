"""The main window, with its menus and status bar."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, Qt
from PySide6.QtGui import QAction, QCloseEvent, QGuiApplication, QKeySequence, QSessionManager
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from engine import __version__
from resources import EXAMPLES
from ui import dialogs, worker
from ui.batch.commands import ProjectCommands
from ui.document import Document
from ui.examples import copy_examples
from ui.help import FRONT_PAGE, show_licences, show_manual
from ui.importing.drop import FileDrop
from ui.jobs import JobStarter
from ui.project_files import ProjectFiles, recent_projects
from ui.start_screen import StartScreen
from ui.test_list import TestList
from ui.widgets.basics import add_action, menu_text, plain_tip, size_to_fit
from ui.widgets.fields import finish_typing
from ui.widgets.progress_strip import ProgressStrip
from ui.widgets.tab_order import go_round

if TYPE_CHECKING:
    from ui.workspace import Workspace

_Key = QKeySequence.StandardKey
_ANNOUNCEMENT_MS = 8000


class MainWindow(QMainWindow):
    """The application's window, which shows the start screen or, while a project is open, the `workspace`."""

    def __init__(self) -> None:
        super().__init__()
        self.document = Document(self)
        self.files = ProjectFiles(self, self.document)
        self.drop = FileDrop(self, self.document, self.files)
        self.tests = TestList(self.document)
        self.commands = ProjectCommands(self, self.document)
        self.commands.summary_wanted.connect(lambda: self.workspace.show_summary() if self.workspace else None)
        self.workspace: Workspace | None = None
        self._need_project: list[QAction] = []
        self._ended = False
        self._starter = JobStarter(self, self.document, self.files)
        self._starter.run_wanted.connect(lambda: self.workspace.run_page() if self.workspace else None)
        self._examples = self._examples_menu()
        self.start_screen = StartScreen(self.files, self._starter, self.drop.choose_delivery, self._examples)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_screen)
        self.setCentralWidget(self._pages)
        self.progress = ProgressStrip()
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().setMinimumHeight(self.progress.sizeHint().height() + 5)  # or the page jumps when a job starts
        self._build_menus()
        self.installEventFilter(self)

        self.document.changed.connect(self._refresh)
        self.drop.imported.connect(lambda: self.workspace and self.workspace.show_tab("Item Bank"))
        self.document.background.changed.connect(self._follow_background)
        self.document.announced.connect(lambda text: self.statusBar().showMessage(text, _ANNOUNCEMENT_MS))
        if isinstance(application := QApplication.instance(), QGuiApplication):
            application.commitDataRequest.connect(self._prepare_for_sign_out, Qt.ConnectionType.DirectConnection)
            application.aboutToQuit.connect(self._end_with_session)
        size_to_fit(self, 1360, 860)
        if isinstance(geometry := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Start each repaint from Python, which then holds the interpreter lock until the repaint is over.

        Otherwise every table cell would wait for the lock behind a busy worker. A drag is the exception, because its
        next frame is worked out while this one is painted.
        """
        if event.type() == QEvent.Type.UpdateRequest and not QApplication.mouseButtons():
            return watched.event(event)
        return False

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._ended and self.files.may_leave():
            self._end(keep_copy=False)
        event.setAccepted(self._ended)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return go_round(self, forward) or super().focusNextPrevChild(forward)

    def _prepare_for_sign_out(self, session: QSessionManager) -> None:
        """Keep unsaved work as a recovery copy, and hold up the sign-out only if that fails.

        Nothing is asked, since nobody may be there when an update restarts the computer. Another program may yet stop
        the sign-out, so the window stays as it is.
        """
        finish_typing()
        if not self._ended and not self.files.autosave.catch_up():
            session.cancel()

    def prepare_tabs(self) -> None:
        """Build the tabs that projects start on, behind the start screen, so that opening one does not stall."""

        def steps() -> Iterator[None]:
            for title in ("Cut Scores", "Item Bank", "CAT Simulation"):
                tab = (self.workspace or self._make_workspace()).tabs.build(title)
                yield
                tab.ensurePolished()
                yield

        worker.IncrementalRunner(self).run(steps())

    def start_next_year(self) -> None:
        """Start next year's project, and ask for its files."""
        if self.files.start_next_year():
            self.drop.choose_delivery()

    def _end_with_session(self) -> None:
        """Release the project's lock as the user signs out, since Windows kills the process next.

        After a normal exit there is nothing left to do.
        """
        if not self._ended:
            self.files.autosave.catch_up()
            self._end(keep_copy=True)

    def _end(self, *, keep_copy: bool) -> None:
        self._ended = True
        self.hide()
        worker.stop_all()
        self.files.end(keep_copy=keep_copy)
        QSettings().setValue("geometry", self.saveGeometry())

    def _examples_menu(self) -> QMenu:
        menu = QMenu("Open &Example", self, toolTipsVisible=True)
        for example in EXAMPLES:
            action = add_action(menu, example.title, partial(self.files.open, example.recipe, example.title))
            action.setToolTip(plain_tip(example.summary))
        menu.addSeparator()
        add_action(menu, "Copy the Examples' Files…", partial(copy_examples, self))
        return menu

    def _build_menus(self) -> None:
        files, bar = self.files, self.menuBar()
        menu = bar.addMenu("&File")
        add_action(menu, "&New Project", files.new, _Key.New)
        self._add_project_action(menu, "Start Next &Year…", self.start_next_year)
        add_action(menu, "&Open…", files.choose_and_open, _Key.Open)
        recent = menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        menu.addMenu(self._examples)
        add_action(menu, "Recover &Unsaved Changes…", files.recover)
        menu.addSeparator()
        add_action(menu, "&Import Items…", self.drop.choose_and_import, "Ctrl+I")
        add_action(menu, "Import a &Vendor's Files…", self.drop.choose_delivery, "Ctrl+Shift+I")
        menu.addSeparator()
        self._add_project_action(menu, "&Save", files.save, _Key.Save)
        self._add_project_action(menu, "Save &As…", files.save_as, "Ctrl+Shift+S")
        self._add_project_action(menu, "Save a Copy for S&haring…", self.commands.save_for_sharing)
        menu.addSeparator()
        self._add_project_action(menu, "&Close Project", files.close, "Ctrl+W")
        add_action(menu, "E&xit", self.close, "Ctrl+Q")

        menu = bar.addMenu("&Edit")
        undo = self.document.undo_stack.createUndoAction(self, "&Undo")
        undo.setShortcut(_Key.Undo)
        redo = self.document.undo_stack.createRedoAction(self, "&Redo")
        redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        for action, step in ((undo, self.document.undo_stack.undo), (redo, self.document.undo_stack.redo)):
            action.triggered.disconnect()
            action.triggered.connect(finish_typing)  # or it would be entered later, in what the step has brought back
            action.triggered.connect(step)
        menu.addActions([undo, redo])

        self._need_project.append(bar.addMenu(self.tests.menu))
        self._need_project.append(bar.addMenu(self.commands.menu()))
        self._view_menu = bar.addMenu("&View")
        self._need_project.append(self._view_menu.menuAction())

        menu = bar.addMenu("&Help")
        add_action(menu, "&Manual", self._show_manual, "F1")
        add_action(menu, "&Licences", lambda: show_licences(self))
        about = "Classification accuracy and adaptive test simulation.\nMIT licence. Cutline never uses the network."
        add_action(menu, "&About Cutline", lambda: dialogs.inform(self, f"Cutline {__version__}", about))

    def _add_project_action(
        self, menu: QMenu, text: str, action: Callable[[], object], shortcut: _Key | str = ""
    ) -> None:
        self._need_project.append(add_action(menu, text, action, shortcut))

    def _show_manual(self) -> None:
        is_open = bool(self.document.project.tests)
        show_manual(self, self.workspace.tabs.current.manual_page() if is_open and self.workspace else FRONT_PAGE)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_projects():
            add_action(menu, menu_text(str(path)), partial(self.files.open, path))
        if menu.isEmpty():
            menu.addAction("No recent projects").setEnabled(False)

    def _make_workspace(self) -> "Workspace":
        from ui.workspace import Workspace  # the plotting and analysis libraries load here, not at start-up

        self.workspace = Workspace(self.document, self.tests, self._view_menu, lambda: self._starter.page)
        self.workspace.setSizes([min(170, self.width() // 8 + 10), 1100])
        self._pages.addWidget(self.workspace)
        return self.workspace

    def _refresh(self) -> None:
        is_open = bool(self.document.project.tests)
        if is_open and self.workspace is None:
            self._make_workspace().refresh()  # once it has a parent, which makes Qt restyle all that it holds
        self._pages.setCurrentIndex(int(is_open))
        for action in self._need_project:
            action.setEnabled(is_open)
        name = self.document.name
        self.setWindowTitle(f"{name}[*] – Cutline" if name else "Cutline[*]")
        self.setWindowModified(self.document.modified)

    def _follow_background(self) -> None:
        job = self.document.background.job
        self.progress.follow(job.progress if job else None)
