"""The page "Items", which flags items from students' responses and shows the test without any of them."""

from dataclasses import replace

from PySide6.QtCore import Qt

from engine.analyses.item_analysis.kind import ITEM_ANALYSES
from engine.analyses.item_analysis.settings import ItemAnalysis, ItemAnalysisDetails
from engine.analyses.item_analysis.switching import still_counting, with_items_off
from engine.blocks.content import Block, NumberStyle, Paragraph, Table
from engine.blocks.phrases import joined
from engine.errors import listed
from engine.model.analysis import UNSAVED
from ui import dialogs
from ui.analyses.checks import CheckPage
from ui.analyses.item_analysis.item_grid import ItemGrid
from ui.analyses.item_analysis.sections import SUBJECT, DifSection, FlagsSection, ResponsesSection
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal, label, show_paragraph, show_text
from ui.widgets.fields import finish_typing
from ui.widgets.table_view import TableBlock

_HOW = "Select an item to see its fit. Untick it to see the test without it; no score changes."


class ItemAnalysisPage(CheckPage):
    """The settings and the result of the selected item analysis.

    The `verdict` and the table of items stand above the output's other blocks, which follow the table's selection.
    """

    manual = "item-analysis.md"

    def __init__(self, document: Document) -> None:
        tip = "Switch the unticked items off in Item Bank, so that they enter no analysis"
        switch = button("Switch Off in Bank…", self.switch_off, tip)
        super().__init__(document, SUBJECT, switch)
        self.switch_button = switch
        self.responses = self.add_section(ResponsesSection(document))
        self.dif = self.add_section(DifSection(document))
        self.flags = self.add_section(FlagsSection(document))
        self.verdict, self.grid = label(look="lead"), ItemGrid()
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._table = TableBlock(self.grid)
        for widget in (self._table, self.verdict):
            self.output.page_layout.insertWidget(self.output.page_layout.indexOf(self.go) + 1, widget)
        self.grid.ticked.connect(self._tick)
        self.grid.selected_changed.connect(lambda: self.show_result(SUBJECT.chosen(document)))
        self._clear()

    def has_files(self, analysis: ItemAnalysis) -> bool:
        return analysis.responses is not None

    def show_result(self, analysis: ItemAnalysis) -> None:
        self.switch_button.setEnabled(False)
        if analysis.id == UNSAVED:
            self._clear()
            super().show_result(analysis)
            return
        project, results, selected = self.document.project, self.document.results, self.grid.selected

        def work(_: object) -> tuple[list[Block], ItemAnalysisDetails]:
            result, rules = results.up_to_date(project, analysis), project.report.ranges
            blocks = ITEM_ANALYSES.on_screen(analysis, result, project, rules, lambda view: view.live(selected))
            return blocks, result.details

        self.latest.submit(work, self._show_items, self.show_hint)

    def show_hint(self, text: str) -> None:
        self._clear()
        super().show_hint(text)

    def show_problem(self) -> None:
        super().show_problem()
        for widget in (self.verdict, self._table):
            widget.setEnabled(not self.problem)

    def switch_off(self) -> None:
        """Switch the unticked items off in the bank, as one undo step, after a warning of what still counts them."""
        finish_typing()
        analysis = SUBJECT.chosen(self.document).edited(without=self.grid.unticked)
        detail = "Every analysis of this test will leave them out. Undo brings them back."
        if parts := still_counting(self.document.test, analysis.without):
            detail += (
                f"\n\nTheir points are still counted in {joined(parts)}. Until you replace those in Cut Scores, the "
                "test's other results will be wrong or refused. The comparison on this page has the new raw cuts."
            )
        if dialogs.confirm(self, f"Switch off these items: {listed(analysis.without)}?", detail):
            with explaining_refusal(self):
                self.document.edit("switch items off", with_items_off(self.document.project, analysis))

    def _tick(self, id_: str, ticked: bool) -> None:
        others = [each for each in SUBJECT.chosen(self.document).without if each != id_]
        action, without = (f"put {id_} back", others) if ticked else (f"leave out {id_}", [*others, id_])
        with explaining_refusal(self):
            self.document.edit(action, SUBJECT.changed(self.document, without=without))
            self.grid.unticked = without
            self.grid.viewport().update()

    def _show_items(self, output: tuple[list[Block], ItemAnalysisDetails]) -> None:
        (verdict, *rest), details = output
        assert isinstance(verdict, Paragraph)
        show_paragraph(self.verdict, verdict.text)
        self._table.setVisible(bool(rest))
        # A copy for sharing cannot be worked out again, and sparse responses have no form to compare.
        self.grid.unticked = None if details.sparse or details.rounded else details.without
        if rest:
            table = rest.pop(0)
            assert isinstance(table, Table)
            self._table.put(table if self.grid.unticked is None else replace(table, note=_HOW), NumberStyle())
        self.switch_button.setEnabled(bool(self.grid.unticked))
        self.output.show_blocks(rest)

    def _clear(self) -> None:
        show_text(self.verdict, "")
        self._table.hide()
