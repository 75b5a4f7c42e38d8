"""The diagram of a panel, on which modules and routes are chosen and changed with the mouse or the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu

from engine.analyses.multistage import editing
from engine.analyses.multistage.settings import MAX_STAGE_MODULES, MAX_STAGES, Module, MultistagePanel
from ui import theme
from ui.analyses.multistage.subject import SUBJECT
from ui.document import Document
from ui.widgets.basics import add_action, explaining_refusal, menu_text, plain_tip
from ui.widgets.diagram_view import DiagramCanvas

_HOW = (
    "Click a module to edit it. Drag from one module to another in the next stage to add or remove that route. "
    "Right-click for more."
)
_MOVES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Down: (0, -1), Qt.Key.Key_Up: (0, 1)}


class PanelEditor(DiagramCanvas):
    """Edits the chosen panel. `chosen` is emitted when another module is selected, and `opened` to edit its fields.

    Its `menu` has every command for the selected module.
    """

    chosen = Signal()
    opened = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._held, self._pointer = "", QPointF()  # the module that a route is being dragged from, and where to
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setToolTip(plain_tip(_HOW))

    @property
    def panel(self) -> MultistagePanel:
        """The panel that is being edited."""
        panel: MultistagePanel = SUBJECT.chosen(self._document)
        return panel

    @property
    def module(self) -> Module:
        """The selected module or, if that is gone, the first."""
        modules = self.panel.modules
        return next((each for each in modules if each.name == self.selected), modules[0])

    def select(self, name: str) -> None:
        """Select a module."""
        self.selected = name
        self.setAccessibleName(f"Modules and routes, {name} selected")
        self.update()
        self.chosen.emit()

    def add_module(self, stage: int, place: int) -> None:
        """Add an empty module at a place in a stage, and select it."""
        with explaining_refusal(self):
            panel, name = editing.with_new_module(self.panel, stage, place)
            self._edit("add module", lambda: panel)
            self.select(name)

    def remove_module(self) -> None:
        """Remove the selected module."""
        self._edit("remove module", partial(editing.without_module, self.panel, self.module.name))

    def toggle_route(self, after: str, to: str) -> None:
        """Add or remove the route between two modules."""
        self._edit("change route", partial(editing.with_route_toggled, self.panel, after, to))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if name := self._module_at(event.position()):
            self.select(name)
            self._held, self._pointer = name if event.button() == Qt.MouseButton.LeftButton else "", event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        start, self._held, end = self._held, "", self._module_at(event.position())
        self.update()
        stages = {each.name: each.stage for each in self.panel.modules}
        if start in stages and end in stages and abs(stages[start] - stages[end]) == 1:
            self.toggle_route(*sorted((start, end), key=stages.__getitem__))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._module_at(event.position()):
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _MOVES:
            self._step(*_MOVES[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self.opened.emit()
        elif key == Qt.Key.Key_Insert:
            self.add_module(self.module.stage, self._place() + 1)
        elif key == Qt.Key.Key_Delete:
            self.remove_module()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        frame = self.frames().get(self.module.name)
        self.menu.popup(self.mapToGlobal(QPoint(*map(round, frame.edge(1, 0.5)))) if frame else event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        frame = self.frames().get(self._held)
        if frame and not QRectF(*frame).contains(self._pointer):
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(theme.colour("text"), 2, Qt.PenStyle.DashLine))
                painter.drawLine(QPointF(*frame.edge(int(self._pointer.x() > frame.left), 0.5)), self._pointer)

    def _module_at(self, point: QPointF) -> str:
        return next((name for name, frame in self.frames().items() if QRectF(*frame).contains(point)), "")

    def _place(self) -> int:
        """Give the selected module's place in its stage, from the easiest."""
        return self.panel.names_in(self.module.stage).index(self.module.name)

    def _step(self, across: int, up: int) -> None:
        panel, stage = self.panel, self.module.stage
        if names := panel.names_in(stage + across):
            place = self._place() + up + (len(names) - len(panel.names_in(stage))) // 2
            self.select(names[min(max(place, 0), len(names) - 1)])

    def _fill_menu(self) -> None:
        panel, module, menu = self.panel, self.module, self.menu
        menu.clear()
        name, stage, place = menu_text(module.name), module.stage, self._place()
        for to in panel.names_in(stage + 1):
            route = add_action(menu, f"Route {name} to {menu_text(to)}", partial(self.toggle_route, module.name, to))
            route.setCheckable(True)
            route.setChecked(to in panel.next_of(module))
        menu.addSeparator()
        has_room, stages = stage > 1 and len(panel.names_in(stage)) < MAX_STAGE_MODULES, len(panel.stages)
        for text, action, allowed in (
            ("Add a &Harder Module\tIns", partial(self.add_module, stage, place + 1), has_room),
            ("Add an &Easier Module", partial(self.add_module, stage, place), has_room),
            ("Add a &Stage", partial(self.add_module, stages + 1, 0), stages < MAX_STAGES),
            (f"&Remove {name}\tDel", self.remove_module, stage > 1),
        ):
            add_action(menu, text, action).setEnabled(allowed)

    def _edit(self, action: str, edited: Callable[[], MultistagePanel]) -> None:
        with explaining_refusal(self):
            self._document.edit(action, SUBJECT.changed(self._document, modules=edited().modules))
