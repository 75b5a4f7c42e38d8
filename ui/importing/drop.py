"""Opening the files that are dropped on the main window, and the File menu's commands that import.

The importer is loaded only when it is first needed.
"""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from ui.document import Document
from ui.importing.delivery.start import choose_delivery
from ui.project_files import ProjectFiles, is_project


class FileDrop(QObject):
    """Opens a dropped project or recipe, and imports any other files. `imported` follows an import of items."""

    imported = Signal()

    def __init__(self, window: QWidget, document: Document, files: ProjectFiles) -> None:
        super().__init__(window)
        self._window, self._document, self._files = window, document, files
        self._has_imported = False
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def choose_and_import(self) -> None:
        """Ask for an item file, and open the import dialog on it."""
        from ui.importing.start import choose_and_import

        if dialog := choose_and_import(self._window, self._document):
            dialog.accepted.connect(self._announce)

    def choose_delivery(self) -> None:
        """Ask for a vendor's files, and open the dialog that imports them whole."""
        choose_delivery(self._window, self._document)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate and self._has_imported:
            self._has_imported = False
            self.imported.emit()
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the file
        event.accept()
        if event.type() == QEvent.Type.Drop:  # Explorer is frozen until this returns
            QTimer.singleShot(0, self, lambda: self._open(paths))
        return True

    def _announce(self) -> None:
        """Emit `imported` once the window is active again. That repaints it, so the items are painted only once."""
        if self._window.isActiveWindow():
            self.imported.emit()
        else:
            self._has_imported = True
            self._window.activateWindow()

    def _open(self, paths: list[Path]) -> None:
        self._window.activateWindow()
        if is_project(paths):
            self._files.open(paths[0])
        else:
            from ui.importing.dialog import ImportDialog
            from ui.importing.start import import_dropped

            if isinstance(dialog := import_dropped(self._window, self._document, paths), ImportDialog):
                dialog.accepted.connect(self._announce)
