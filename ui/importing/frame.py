"""What the dialogs that import items and whole deliveries share: their layout, and the edit that they end with."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from engine.analyses.results import Results
from engine.model.test import Test
from engine.project.model import Project
from ui.document import Document

_SIDE_WIDTH = 22  # in line heights


def side_panel(dialog: QDialog) -> tuple[QHBoxLayout, QVBoxLayout]:
    """Make a dialog's body, which starts with a scrolling panel for questions. Returns the layouts of both."""
    page = QWidget()
    side = QVBoxLayout(page)
    side.setContentsMargins(0, 0, 8, 0)
    side.setSpacing(10)
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFrameShape(QFrame.Shape.NoFrame)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setFixedWidth(_SIDE_WIDTH * dialog.fontMetrics().height())
    scroller.setWidget(page)
    body = QHBoxLayout()
    body.addWidget(scroller)
    return body, side


def footer(dialog: QDialog, status: QLabel, go: QPushButton) -> QHBoxLayout:
    """Make a dialog's last row, with its `status`, Cancel, and `go` as the default button."""
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)
    buttons.addButton(go, QDialogButtonBox.ButtonRole.ActionRole)
    buttons.rejected.connect(dialog.reject)
    go.setDefault(True)
    layout = QHBoxLayout()
    layout.addWidget(status, 1)
    layout.addWidget(buttons)
    return layout


def put_in(document: Document, action: str, project: Project, shown: Test) -> None:
    """Make an import one undo step, and select a test. With no project open, undoing it leaves an empty one."""
    if not document.project.tests:
        document.replace(Project(tests=(Test(name="New test"),)), Results(), None, "Untitled")
    document.edit_project(action, project)
    document.select(shown)
