"""The field of the students' dialog that says which columns hold scores in reporting categories."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QScrollArea, QWidget

from engine.errors import listed
from engine.importing.category_columns import CategoryColumns, category_of, is_error
from engine.importing.students import Outline, StudentColumns
from ui.widgets.basics import button, label
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Check, Choice, TextField

_MOST_NAMED = 4
_MOST_OFFERED = 200  # columns. A file that also has each item's score would otherwise be slow to list.
_METRICS = [(None, "As the total"), ("scale", "Scale score"), ("theta", "θ"), ("raw", "Raw score")]


class CategoryColumnsField(QWidget):
    """Names the chosen categories, beside a button that opens the list of columns."""

    def __init__(self) -> None:
        super().__init__()
        self._score = ""
        self._numbers: Sequence[str] = ()
        self._chosen: tuple[CategoryColumns, ...] = ()
        self.names = label()
        self.choose = button("Choose…", self._choose, "Columns that hold students' scores in reporting categories")
        self.choose.setAccessibleName("Choose the columns of category scores")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.names, 1)
        layout.addWidget(self.choose)
        self.offer(None, None)

    def offer(self, found: Outline | None, score: str | None) -> None:
        """Start on the usual columns that go with a file's total `score`."""
        self._score, self._numbers = score or "", found.numbers if found else ()
        self.choose.setEnabled(bool(score))
        self.put(found.usual_categories(score) if found and score else ())

    def put(self, chosen: tuple[CategoryColumns, ...]) -> None:
        """Show these categories as the chosen ones."""
        self._chosen = chosen
        self.names.setText(listed([each.name for each in chosen], _MOST_NAMED) or "None")

    def value(self) -> tuple[CategoryColumns, ...]:
        """Give the chosen categories."""
        return self._chosen

    def _choose(self) -> None:
        CategoryColumnsDialog(self, self._score, self._numbers).open()


class _Row(NamedTuple):
    heading: str
    tick: Check
    name: TextField
    se: Choice
    metric: Choice


class CategoryColumnsDialog(EditDialog):
    """Lists a file's columns of `numbers`, each with the category, SE column and metric that it would be read with."""

    def __init__(self, field: CategoryColumnsField, score: str, numbers: Sequence[str]) -> None:
        super().__init__(field, "Category Scores", "OK")
        self._field, self._score = field, score
        chosen = {each.score: each for each in field.value()}
        others = [each for each in numbers if each != score and each not in chosen and not is_error(each)]
        page = QWidget()
        grid = QGridLayout(page)
        for column, title in enumerate(("Column", "Category", "Standard error", "Scores are on")):
            grid.addWidget(label(title, "heading", wrap=False), 0, column)
        self.rows: list[_Row] = []
        for place, heading in enumerate([*chosen, *others][:_MOST_OFFERED], 1):
            row = _row(chosen.get(heading) or category_of(heading, numbers), heading in chosen, numbers)
            self.rows.append(row)
            for column, widget in enumerate(row[1:]):
                grid.addWidget(widget, place, column)
        for column, stretch in enumerate((0, 3, 4, 3)):
            grid.setColumnStretch(column, stretch)
        grid.setRowStretch(len(self.rows) + 1, 1)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(page)
        self.form.addRow(label("Tick each column of category scores. Name its category as the items' attribute does."))
        self.form.addRow(scroller)
        self.setMinimumWidth(54 * self.fontMetrics().height())

    def apply(self) -> None:
        ticked = [
            {"name": row.name.value(), "score": row.heading, "se": row.se.value(), "metric": row.metric.value()}
            for row in self.rows
            if row.tick.value()
        ]
        self._field.put(StudentColumns.checked(score=self._score, categories=ticked).categories)


def _row(columns: CategoryColumns, ticked: bool, numbers: Sequence[str]) -> _Row:
    heading = columns.score
    errors = [(None, "None"), *((each, each) for each in numbers if each != heading)]
    row = _Row(
        heading,
        Check(heading),
        TextField(f"Category of {heading}"),
        Choice(f"SE column of {heading}", "Each student's standard error, in the units of these scores", errors),
        Choice(f"Metric of {heading}", "The units of these scores and of their SEs", _METRICS),
    )
    row.tick.put(ticked)
    for field, value in ((row.name, columns.name), (row.se, columns.se), (row.metric, columns.metric)):
        field.put(value)
    return row
