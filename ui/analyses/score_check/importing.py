"""The dialog that imports responses together with the scores that the vendor gave them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.importing.document import MAX_BYTES, InputFile
from engine.importing.response_layout import ResponseLayout, ResponseOutline
from engine.importing.vendor_scores import ScoreColumns, ScoreFiles, read_vendor_scores, score_headings, usual_columns
from engine.irt.responses import Responses
from engine.irt.vendor_scores import VendorScores
from engine.model.test import Test
from ui.cuts.responses import LayoutDialog
from ui.table_files import ask_table
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.fields import Choice, TextField
from ui.worker import wait_for

_ID = "It joins the two files, and is not kept"
# The caption and tip of each field of ScoreColumns.
_COLUMNS = {
    "response_student": ("Id in the responses", _ID),
    "student": ("Id in the scores", _ID),
    "raw": ("Raw score", "With the items' weights"),
    "theta": ("θ", "The ability estimate, in the items' metric"),
    "theta_se": ("SE of θ", "Only if the file has a second SE"),
    "scale": ("Scale score", "The reported score"),
    "se": ("SE", "Of the scale score or of θ"),
    "level": ("Level", "The performance level, by name or number"),
}


class ScoresDialog(LayoutDialog):
    """Shows the layout of a file of responses, and the columns of scores in it or in a second file."""

    def __init__(
        self,
        parent: QWidget,
        file: InputFile,
        test: Test,
        form: Sequence[str] | None,
        keep: Callable[[Responses, VendorScores], object],
    ) -> None:
        super().__init__(parent, "Import Responses and Scores", "checking-scores.md", file, test.bank, form, test)
        self._keep, self._test_name = keep, test.name
        self._scores: InputFile | None = None
        self._offered: tuple[list[str], list[str]] | None = None
        self.source = label(look="heading")
        self.second_button = button("From Another File…", self.choose_scores, "A file with a row for each student")
        self.form.addRow(row(self.source, self.second_button))
        self.columns = {part: Choice(f"{text} column", tip) for part, (text, tip) in _COLUMNS.items()}
        self.ranges = {
            part: TextField(f"{text} characters", tip, "characters, such as 61-63")
            for part, (text, tip) in _COLUMNS.items()
        }
        for part, (text, _) in _COLUMNS.items():
            self.form.addRow(text, self.columns[part])
            self.form.addRow(text, self.ranges[part])
            self.columns[part].entered.connect(self.arrange)
        self.form.addRow(
            label("Only the item scores and the chosen columns are kept. Names and ids never are.", "muted")
        )
        self.arrange()

    def choose_scores(self) -> None:
        """Ask for the vendor's file of scores, and offer its columns."""
        if file := ask_table(self, "Import the Vendor's Scores", MAX_BYTES, holds="students", test=self._test_name):
            with explaining_refusal(self, "The file cannot be used."):
                read = self._headings(file)
                wait_for(self, f"Reading {file.name}", lambda _: read())  # a workbook is slow to read the first time
                self._scores = file
                self.arrange()

    def arrange(self) -> None:
        names = [self._scores.name, *self._scores.sheets] if self._scores else ["the same file"]
        self.source.setText(f"Scores in {', '.join(names)}")
        if (offered := self._headings(self._scores)()) != self._offered:
            self._offered, usual = offered, usual_columns(ScoreColumns(), *offered)
            for part, field in self.columns.items():
                field.offer([("", "None"), *((name, name) for name in offered[part == "response_student"])])
                field.put(getattr(usual, part))
        in_use = self._fields().values()
        for each in (*self.columns.values(), *self.ranges.values()):
            self.form.setRowVisible(each, each in in_use)
        super().arrange()

    def columns_in_use(self) -> list[str | None]:
        beside = [self.columns["response_student"]] if self._scores else self.columns.values()
        return [*super().columns_in_use(), *(field.value() for field in beside)]

    def apply(self) -> None:
        files = ScoreFiles(self.file, self.stated_layout(), self._scores)
        columns = ScoreColumns.checked(**{part: field.value() for part, field in self._fields().items()})
        read = partial(read_vendor_scores, files, columns, self.bank, self.item_ids, self.groups.value())
        self._keep(*wait_for(self, f"Reading {self.file.name}", lambda _: read()))

    def _headings(self, scores: InputFile | None) -> Callable[[], tuple[list[str], list[str]]]:
        """Make the job of listing the headings on offer, under the layout as the fields now have it."""
        layout = ResponseLayout.checked(**{part: field.value() for part, field in self.layout_columns().items()})
        found = ResponseOutline(self.shape.value(), layout, self.found.headings)
        return partial(score_headings, ScoreFiles(self.file, layout, scores), found, self.bank)

    def _fields(self) -> dict[str, Choice | TextField]:
        """Give the field of each column that the files call for. A fixed-width file's are typed as characters."""
        shape, fields = self.shape.value(), dict[str, Choice | TextField]()
        for part in _COLUMNS:
            if ("student" in part and not self._scores) or (part == "response_student" and shape == "long"):
                continue
            typed = shape == "fixed" and (part == "response_student" or not self._scores)
            fields[part] = self.ranges[part] if typed else self.columns[part]
        return fields
