"""The page "Multistage test"."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QSplitter, QToolButton, QWidget

from engine.analyses.multistage import editing
from engine.analyses.multistage.diagram import plain_diagram
from engine.analyses.multistage.settings import ROUTE_BY, MultistagePanel
from engine.blocks.diagram import ROW_HEIGHT
from engine.classification.settings import Cuts
from engine.model.test import Test
from ui.analyses.multistage import work
from ui.analyses.multistage.editor import PanelEditor
from ui.analyses.multistage.plot import RoutingPlot
from ui.analyses.multistage.sections import ModuleSection, OptionsSection, PanelSection
from ui.analyses.multistage.subject import SUBJECT
from ui.analyses.page import AnalysisPage
from ui.document import Document
from ui.widgets.diagram_view import DiagramBlock
from ui.widgets.fields import number_text, screen_numbers


class MultistagePage(AnalysisPage):
    """Has a panel's fields on the left. On the right, its diagram and routing cuts stay in view above its figures."""

    manual = "multistage.md"
    input_width = 22

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.run_button.hide()  # the figures follow every edit
        self.editor = PanelEditor(document)
        self.whole = self.add_section(PanelSection(document))
        self.module = self.add_section(ModuleSection(document, self.editor))
        self.options = self.add_section(OptionsSection(document))
        self.editor.chosen.connect(self._show_module)
        self.editor.opened.connect(self.module.source.setFocus)
        self._shown: tuple[Test, MultistagePanel] | None = None
        self._frame: work.Frame | None = None  # the last whole one
        self._dropping = False

        self.diagram = DiagramBlock(self.editor)
        self.diagram.saved.connect(document.announced)
        commands = QToolButton(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        commands.setText("Edit  ")
        commands.setToolTip("Add or remove modules, stages and routes")
        commands.setMenu(self.editor.menu)
        self.diagram.top.insertWidget(1, commands)
        self.plot = RoutingPlot()
        self.handles = self.plot.handles
        self.handles.moved.connect(self._follow)
        self.handles.dropped.connect(self._drop)
        self._lay_out()

    def _lay_out(self) -> None:
        """Put the diagram and the plot above the figures, with a divider that can be moved."""
        pair = QWidget()
        pair.setBackgroundRole(QPalette.ColorRole.Base)
        self._across = QHBoxLayout(pair)
        self._across.setContentsMargins(20, 4, 12, 0)
        self._across.setSpacing(20)
        self._across.addWidget(self.diagram, 4)
        self._across.addWidget(self.plot, 3)
        self._pinned = QScrollArea(widgetResizable=True)
        self._pinned.setFrameShape(QFrame.Shape.NoFrame)
        self._pinned.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._pinned.setWidget(pair)
        self._divided, self._rows = QSplitter(Qt.Orientation.Vertical), 0
        self._divided.setChildrenCollapsible(False)
        self._divided.addWidget(self._pinned)
        self._divided.addWidget(self.output)
        self._divided.setStretchFactor(1, 1)
        self.addWidget(self._divided)
        self.setStretchFactor(1, 1)
        self.setSizes([self.input_width * self.fontMetrics().height(), 600])
        self.output.page_layout.setContentsMargins(20, 6, 12, 12)

    def _make_room(self, panel: MultistagePanel) -> None:
        """Give the diagram the room that the panel's shape needs."""
        self._across.setStretch(0, max(4, 2 * len(panel.stages) - 2))
        if (rows := max(3, *map(len, panel.stages))) != self._rows:
            self._rows = rows
            height = round((ROW_HEIGHT * rows + 4) * self.fontMetrics().height())
            self._divided.setSizes([height, max(self._divided.height() - height, 1)])

    def refresh(self) -> None:
        super().refresh()
        self._pinned.setVisible(not self.inputs.isHidden())
        if self.inputs.isHidden():
            self._shown = None

    def show_result(self, panel: MultistagePanel) -> None:
        self.editor.selected = self.editor.module.name
        self._make_room(panel)
        test = self.document.test
        # A result that arrives from elsewhere must not end a drag.
        if (test, panel) == self._shown:
            return
        if not self._dropping:  # after a drop, the next key press can move the cut on at once
            self._frame, self.handles.track = None, None
            if self.handles.moving:
                self.handles.put(self.handles.cuts, Cuts())  # which ends the move
        self._shown = test, panel
        self._evaluate()

    def _evaluate(self) -> None:
        project, results = self.document.project, self.document.results
        panel, style = self.editor.panel, screen_numbers()
        self.latest.forget()
        self.latest.submit(lambda _: work.whole_frame(project, panel, results, style), self._show_whole, self._refused)

    def show_frame(self, frame: work.Frame) -> None:
        """Show the diagram and figures of one evaluation."""
        self.diagram.put(frame.diagram)
        self.diagram.note.hide()
        self.handles.show_shares(frame.shares.get(self.editor.selected, ()))
        self.output.show_blocks(frame.blocks)
        self.output.warn(frame.caution)

    def _show_whole(self, frame: work.Frame) -> None:
        self._frame = frame
        if SUBJECT.is_available(self.document) and not self.handles.moving:
            self.show_frame(frame)
            self._show_module()

    def _show_module(self) -> None:
        """Show the selected module's fields and, if it has any, its routing cuts."""
        self.module.refresh()
        if not (frame := self._frame):
            return
        module = next((each for each in frame.panel.modules if each.name == self.editor.selected), None)
        if not module or module.name not in frame.tracks:
            shared = "This copy was saved for sharing, without its student rows, so its cuts cannot be moved."
            choose = "Click a module that has two or more routes, to drag its routing cuts."
            self.plot.show_reason(shared if module and module.cuts else choose)
            return
        self.plot.show_track(module.name, frame.tracks[module.name], ROUTE_BY[frame.panel.route_by])
        self.handles.put(Cuts(values=module.cuts, levels=module.next), Cuts())
        self.handles.show_shares(frame.shares[module.name])
        self.module.cuts.setPlaceholderText(f"Proposed: {'  '.join(map(number_text, module.cuts))}")

    def _dragged(self) -> MultistagePanel | None:
        """Give the panel with the cuts where the handles have them. Cuts that were proposed stay as they are shown."""
        if not (self._shown and self._frame and self.handles.track):
            return None
        settled = editing.with_cuts_of(self._shown[1], self._frame.panel)
        return editing.with_module(settled, self.editor.selected, cuts=self.handles.cuts.values)

    def _follow(self) -> None:
        if panel := self._dragged():
            test, style = self.document.test, screen_numbers()
            self.latest.submit(lambda _: work.dragged_frame(test, panel, style), self.show_frame, self.output.show_hint)

    def _drop(self) -> None:
        if not ((panel := self._dragged()) and self._frame):
            return
        if self.handles.cuts.values == self._frame.panel.module(self.editor.selected).cuts:  # it is back where it began
            self._evaluate()
            return
        self._dropping, self._frame = True, self._frame._replace(panel=panel)
        self.document.edit("move routing cut", panel)
        self._dropping = False

    def _refused(self, reason: str) -> None:
        self._frame = None
        if self._shown:
            test, panel = self._shown
            self.diagram.put(plain_diagram(panel, test))
        self.plot.show_reason("")
        self.module.cuts.setPlaceholderText("Proposed")
        self.output.show_hint(reason)
