"""The input and output of every format's reader, and the conversions and checks that several readers share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Self

from engine.importing.answers import Answers, ColumnMapping, ImportQuestion
from engine.importing.document import InputFile
from engine.importing.layout import SAMPLE_ROWS
from engine.importing.table import FileTable, filled_rows, read_table
from engine.irt.bank import MAX_ITEMS, Cell, Item
from engine.numbers import MISSING, parse_number

# A polytomous item's model or step form that the file does not settle. An open D is None.
OPEN = "?"

_HEADINGS = ("id", "item", "item id", "model", "a", "b", "c", "slope", "difficulty", "entry", "measure", "stid")


class BadRow(Exception):
    """The error for a row that holds no usable item.

    The row is kept as an item with this `model`, which no bank accepts, so it can never enter an analysis.
    """

    def __init__(self, cause: str, model: str = "unreadable") -> None:
        super().__init__(cause)
        self.model = model


@dataclass
class Reading:
    """The items that a reader found in a file, in the file's order, with its notes and questions.

    `lines` has one entry for each item, and so has `groups` in a format that has calibration groups.
    """

    format: str
    attribute_names: tuple[str, ...] = ()
    items: list[Item] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    problems: dict[int, str] = field(default_factory=dict)  # by line
    notes: list[str] = field(default_factory=list)
    questions: list[ImportQuestion] = field(default_factory=list)  # those that only its reader can raise
    hint_on_D: str = ""
    mapping: ColumnMapping | None = None
    decimal_mark: str = "."
    in_user_units: bool = False  # the open D is 1 / USCALE
    as_exported: bool = False  # the rows come from a Cutline bank, so unusual values are intended
    weights_read: bool = False  # the format has its own column of weights, so no attribute holds them

    def add(self, line: int, item: Item) -> None:
        """Add the item that was read from a line."""
        self.items.append(item)
        self.lines.append(line)

    def add_bad(self, line: int, id_: str, error: BadRow, attributes: tuple[str, ...] = ()) -> None:
        """Add a placeholder item for a line that could not be read, and record the cause."""
        self.add(line, Item(id_, error.model, 1.0, attributes=attributes))
        self.problems[line] = str(error)

    def take_attribute(self, name: str) -> list[str]:
        """Remove an attribute from the items, and return the text that each item had for it."""
        place = self.attribute_names.index(name)
        texts = [item.attributes[place] for item in self.items]
        self.attribute_names = self.attribute_names[:place] + self.attribute_names[place + 1 :]
        self.items = [item.without_attribute(place) for item in self.items]
        return texts

    def settled(self, D: float | None, model: str, step_form: str) -> Self:
        """Fill in the D, polytomous model and step form that a format implies, where the table gives none."""
        self.items = [
            item._replace(
                D=D if item.D is None else item.D,
                model=model if item.model == OPEN else item.model,
                step_form=step_form if item.step_form == OPEN else item.step_form,
            )
            for item in self.items
        ]
        return self


@dataclass
class ItemFile:
    """The input of a format's reader: one sheet or text, with its companion files and the user's answers.

    A reader removes from `companions` any that it has used.
    """

    document: InputFile
    sheet: str | None
    companions: list[InputFile]
    answers: Answers

    @cached_property
    def table(self) -> FileTable:
        """The file read as a table. Raises InputError."""
        return read_item_table(self.document, self.sheet)

    @cached_property
    def first_records(self) -> list[list[str]]:
        """The cells of the first few rows, from which a reader recognises its format."""
        return [fields for _, fields in self.records(SAMPLE_ROWS)]

    def records(self, most: int | None = None) -> list[tuple[int, list[str]]]:
        """List the filled rows, or the first `most`, as line numbers and cells, without trailing empty cells."""
        rows = list(islice(filled_rows(self.document, self.sheet or next(iter(self.document.sheets), "")), most))
        for _, fields in rows:
            while not fields[-1]:
                fields.pop()
        return rows


def read_item_table(document: InputFile, sheet: str | None = None) -> FileTable:
    """Read a table of items or of their attributes. Raises InputError."""
    return read_table(document, sheet=sheet, expected=_HEADINGS, most_rows=MAX_ITEMS)


def attribute_rows(table: FileTable, names: Sequence[str]) -> list[tuple[str, ...]]:
    """Give each row's texts in these columns."""
    return list(zip(*(table.text(name) for name in names), strict=True)) if names else [()] * len(table)


def cell_rows(table: FileTable, names: Sequence[str]) -> list[tuple[Cell, ...]]:
    """Give each row's cells in these columns, without any empty cells at the end."""
    if not names:
        return [()] * len(table)
    rows = []
    for row in zip(*(table.cells(name) for name in names), strict=True):
        end = len(row)
        while end and row[end - 1] is None:
            end -= 1
        rows.append(row[:end])
    return rows


def to_cell(text: str) -> Cell:
    """Convert text to a number, or to None if it marks a missing value. Any other text stays text."""
    number = parse_number(text)
    return number if number is not None else None if text.strip() in MISSING else text.strip()


def all_numbers(cells: Sequence[Cell]) -> list[float]:
    """Convert cells to numbers. Raises BadRow if one is empty or is not a number."""
    values = []
    for cell in cells:
        value = to_cell(cell) if isinstance(cell, str) else cell
        if not isinstance(value, float):
            raise BadRow("A parameter is missing." if value is None else f'"{value}" is not a number.')
        values.append(value)
    return values


def from_intercepts(id_: str, model: str, a: float, intercepts: Sequence[float], c: float | None = None) -> Item:
    """Make an item, with D = 1, from slope-intercept form, in which each step's logit is a x theta + intercept.

    With one intercept the item is 2PL or 3PL, whatever `model` is. Raises BadRow if the slope is 0.
    """
    if a == 0:
        raise BadRow("The slope a must be above 0, not 0.")
    steps = tuple(-intercept / a + 0.0 for intercept in intercepts)  # adding 0 turns -0.0 into 0.0
    if len(steps) == 1:
        return Item(id_, "2PL" if c is None else "3PL", 1.0, a, steps[0], c)
    return Item(id_, model, 1.0, a, steps=steps)


def multidimensional() -> BadRow:
    """Make the error for an item that has slopes on several dimensions."""
    return BadRow("The item is multidimensional, and Cutline's models have one dimension.", "multidimensional")


def nominal() -> BadRow:
    """Make the error for an item of the nominal response model."""
    return BadRow("The item is nominal: its categories are not scored 0, 1, 2 and so on.", "nominal")


def check_upper_asymptote(upper: Cell) -> None:
    """Raise BadRow if an upper asymptote is given and is not 1."""
    if upper is not None and upper != 1:
        raise BadRow(f"The upper asymptote is {upper}, and Cutline's models need it to be 1.", "4PL")


def check_categories(categories: Cell, item: Item) -> None:
    """Raise BadRow if a number of categories is given and the item's parameters are for another number."""
    found = max(len(item.steps), 1) + 1
    if categories is not None and categories != found:
        stated = f"{categories:g}" if isinstance(categories, float) else categories
        raise BadRow(f"The row says {stated} categories, but has parameters for {found}.")
