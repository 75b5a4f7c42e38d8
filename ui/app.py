"""Starting the application, and reporting errors that nothing else has caught."""

import importlib
import logging
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QStyle

import resources
from engine import __version__
from ui import dialogs, libraries, theme
from ui.garbage import GarbageCollector
from ui.log import start_logging
from ui.main_window import MainWindow
from ui.windows_process import keep_libraries_private
from ui.worker import Job

# The GUI thread must take the interpreter lock for each event. By default a busy worker makes it wait 5 ms each time.
# On Windows, Python rounds the wait down to whole milliseconds, and a wait of none would spin and slow every job.
_SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0002


def run_window(file: Path | None) -> int:
    """Show the window, open `file` in it if one is given, and return the exit code once it has closed."""
    application = QApplication(sys.argv[:1])
    _window = start(application, file)  # the window would be collected without this reference
    return application.exec()


def start(application: QApplication, file: Path | None) -> MainWindow:
    """Set up the application and show its window. The large libraries and `file` are loaded just afterwards."""
    application.setApplicationName("Cutline")
    application.setOrganizationName("Cutline")
    application.setApplicationVersion(__version__)
    application.setWindowIcon(QIcon(str(resources.ROOT / "icons" / "cutline.svg")))
    _report_unexpected_errors()
    if frozen_folder := getattr(sys, "_MEIPASS", None):
        importlib.import_module("PySide6.QtSvg")  # Qt's SVG plug-ins could find this library only along PATH
        keep_libraries_private(Path(frozen_folder))
    collector = GarbageCollector(application)
    sys.setswitchinterval(_SWITCH_SECONDS)
    theme.apply(application)
    window = MainWindow()
    window.show()

    def begin() -> None:
        # Qt's first standard icon loads its image plug-ins, which would otherwise hold up the first Item Bank.
        application.style().standardIcon(QStyle.StandardPixmap.SP_LineEditClearButton)
        loading = Job(lambda _: libraries.load())  # behind the start screen, so that the first project opens at once
        loading.ended.connect(collector.start)
        loading.ended.connect(window.prepare_tabs)
        loading.start()
        window.files.begin(file)

    QTimer.singleShot(50, begin)
    return window


def _report_unexpected_errors() -> None:
    """Send any uncaught error to the log file and to a dialog, since a windowed program has no console."""
    log = start_logging()
    showing = False

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        nonlocal showing
        logging.error("Unexpected error", exc_info=(kind, error, trace))
        if not showing:  # an error while painting would otherwise open dialogs without end
            showing = True
            dialogs.tell(
                QApplication.activeWindow(),
                "Cutline met an unexpected error.",
                f"Any open project can still be saved. The details are in {log}.",
            )
            showing = False

    sys.excepthook = report
