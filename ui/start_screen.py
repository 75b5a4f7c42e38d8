"""The screen that shows while no project is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from resources import example
from ui.help import show_manual
from ui.importing.delivery.start import DELIVERY_TIP
from ui.jobs import JOBS, Job, JobStarter
from ui.project_files import ProjectFiles, recent_projects
from ui.widgets.basics import button, label, plain_tip

# In line heights, so that they follow the font.
_SIDE_WIDTH = 15
_WIDEST = 98
_OWN_FILES_TIP = "Choose one file or several to import, or a project that you have saved"


class StartScreen(QScrollArea):
    """Offers the jobs by name, beside a new project, the `examples` and the recent projects.

    It scrolls on a small screen, where its size would otherwise hold the window past the edge.
    """

    def __init__(
        self, files: ProjectFiles, starter: JobStarter, import_files: Callable[[], object], examples: QMenu
    ) -> None:
        super().__init__()
        self._recent = QListWidget()
        self._recent.setAccessibleName("Recent projects")
        self._recent.setProperty("look", "roomy")
        self._recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._recent.itemClicked.connect(lambda item: files.open(item.data(Qt.ItemDataRole.UserRole)))
        self._recent.itemActivated.connect(self._recent.itemClicked)
        self._no_recent = label("Projects that you save will be listed here.", "muted")
        all_examples = QPushButton("All E&xamples", autoDefault=True)
        all_examples.setMenu(examples)

        side = QWidget()
        side.setFixedWidth(_SIDE_WIDTH * self.fontMetrics().height())
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(label("Cutline", "title"))
        column.addWidget(label("How well your tests place students in their levels.", "muted"))
        column.addSpacing(12)
        column.addWidget(button("&New Project", files.new, "Start with an empty test", "primary"))
        column.addWidget(button("&Open…", files.choose_and_open, "Open a project or a recipe"))
        column.addWidget(button("&Import a Vendor's Files…", import_files, DELIVERY_TIP))
        column.addWidget(all_examples)
        column.addSpacing(12)
        column.addWidget(label("Recent projects", "heading"))
        column.addWidget(self._recent, 100)
        column.addWidget(self._no_recent)
        column.addStretch(1)

        self.cards = {job.title: JobCard(job, starter) for jobs in JOBS.values() for job in jobs}
        self._rows: list[QHBoxLayout] = []
        subjects = QVBoxLayout()
        subjects.setSpacing(7)
        for subject, jobs in JOBS.items():
            subjects.addSpacing(12)
            subjects.addWidget(label(subject, "heading", wrap=False))
            subjects.addLayout(across := QHBoxLayout())
            across.setSpacing(12)
            self._rows.append(across)
            for job in jobs:
                across.addWidget(self.cards[job.title], 1)
        subjects.addStretch(1)

        page = QWidget()
        page.setMaximumWidth(_WIDEST * self.fontMetrics().height())
        both = QHBoxLayout(page)
        both.setContentsMargins(28, 18, 28, 12)
        both.setSpacing(32)
        both.addWidget(side)
        both.addLayout(subjects, 1)
        self.setWidget(page)
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Set the cards one above another where three would not fit side by side."""
        needed = 3 * max(card.minimumSizeHint().width() for card in self.cards.values())
        narrow = self.width() < needed + (_SIDE_WIDTH + 8) * self.fontMetrics().height()
        for across in self._rows:
            across.setDirection(QHBoxLayout.Direction.TopToBottom if narrow else QHBoxLayout.Direction.LeftToRight)
        super().resizeEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._recent.clear()
        for path in recent_projects():
            item = QListWidgetItem(f"{path.stem}\n{path.parent}", self._recent)
            item.setData(Qt.ItemDataRole.UserRole, path)
            item.setToolTip(plain_tip(str(path)))
        self._recent.setVisible(self._recent.count() > 0)
        self._no_recent.setVisible(self._recent.count() == 0)
        super().showEvent(event)


class JobCard(QFrame):
    """A job's name, with the buttons that start it on the analyst's files, show its example and open its manual."""

    def __init__(self, job: Job, starter: JobStarter) -> None:
        super().__init__()
        self.setProperty("look", "job_card")
        shown = example(job.example)
        self.own_files = button("Use My Files…", partial(starter.use_own_files, job), _OWN_FILES_TIP)
        self.example = button(f"Example: {shown.title}", partial(starter.show_example, job), shown.summary, "link")
        self.manual = button("Manual", lambda: show_manual(self.window(), job.manual), "Read how it is done", "link")
        for each in (self.own_files, self.example, self.manual):
            each.setAccessibleName(f"{job.title}. {each.text()}")
        for link in (self.example, self.manual):
            link.setCursor(Qt.CursorShape.PointingHandCursor)
        ways = QHBoxLayout()
        ways.addWidget(self.own_files)
        ways.addStretch()
        ways.addWidget(self.manual)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 16, 14)
        layout.setSpacing(4)
        layout.addWidget(label(job.title, "job"))
        layout.addWidget(label(job.summary))
        layout.addWidget(self.example, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addSpacing(10)
        layout.addStretch()
        layout.addWidget(label(f"Needs {job.needs}.", "muted"))
        layout.addLayout(ways)
