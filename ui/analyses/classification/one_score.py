"""The page "One student's score", which says in plain words what a score shows."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication

from engine.blocks.content import Block, Paragraph
from engine.blocks.phrases import SCALE_NAMES
from engine.errors import InputError
from engine.model.parts import typed_metric
from ui.document import Document
from ui.widgets.basics import button, label, row
from ui.widgets.fields import NumberField
from ui.widgets.tab import FormTab


class OneScorePage(FormTab):
    """Takes a typed score, and shows its interval and the chance of each true level.

    The score is a real student's, so it is never put in the project or in a report.
    """

    manual = "one-score.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.add_input(label("The student's score", "heading"))
        self.score = NumberField("The score", "The score as it was reported", "Type it here")
        self.score.entered.connect(self._answer)
        self._metric, self._test = label(wrap=False), ""
        self.add_input(row(self._metric, self.score))
        self.add_input(label("The score is not saved, and is in no report.", "muted"))
        self.copy_button = button("Copy the Words", self._copy, "Copy the explanation, to paste into a letter")
        self.footer.addWidget(row(self.copy_button, stretch=True))

    def refresh(self) -> None:
        super().refresh()
        test = self.document.test
        self._metric.setText(SCALE_NAMES[typed_metric(test)])
        if test.id != self._test:  # the score was on another test
            self._test = test.id
            self.score.put(None)
        self._answer()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # After a click on the page's name, the score can be typed at once. Arrow keys must still move among the pages.
        if (clicked := QApplication.focusWidget()) and clicked.underMouse():
            self.score.setFocus()

    def _answer(self) -> None:
        project, test = self.document.project, self.document.test
        self.copy_button.setEnabled(False)
        try:
            score = self.score.value()
        except InputError as error:
            self.show_hint(str(error))
            return
        if score is None:
            self.show_hint(
                "Type a score, and press Enter. Its interval and the chance of each true level will appear here."
            )
            return

        def work(_: object) -> list[Block]:
            from engine.analyses.classification.one_score import explained, interpret

            return explained(interpret(project, test, score), test)

        self.latest.submit(work, self._show, self.output.show_hint)

    def _show(self, blocks: list[Block]) -> None:
        self.output.show_blocks(blocks)
        self.copy_button.setEnabled(True)

    def _copy(self) -> None:
        QApplication.clipboard().setText(
            " ".join(each.text for each in self.output.blocks if isinstance(each, Paragraph))
        )
        self.document.announced.emit("Copied the explanation")
