"""The questions that an item file can leave open, and the user's answers."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field

from engine.importing.layout import HiddenRows, key
from engine.settings import Positive, Settings

Role = Literal[
    "id",
    "model",
    "D",
    "a",
    "b",
    "c",
    "step",
    "deviation",
    "gamma",
    "alpha",
    "intercept",
    "upper",
    "categories",
    "points",
    "weight",
    "step_form",
    "active",
    "attribute",
    "ignore",
    "recognised",
]

ROLE_LABELS: dict[Role, str] = {
    "id": "Item id",
    "model": "Model",
    "D": "Scaling constant D",
    "a": "Slope a",
    "b": "Difficulty b",
    "c": "Guessing c",
    "step": "Step or threshold",
    "deviation": "Step deviation d from b",
    "gamma": "2PPC gamma (a × step)",
    "alpha": "2PPC slope alpha",
    "intercept": "Intercept (−a × b)",
    "upper": "Upper asymptote",
    "categories": "Number of categories",
    "points": "Points (for a check)",
    "weight": "Weight in the raw score",
    "step_form": "Step form",
    "active": "Switched on",
    "attribute": "Attribute",
    "ignore": "Leave out",
    "recognised": "As its format has it",  # for columns such as irtQ's, whose meaning depends on each row's model
}


class ColumnMapping(Settings):
    """The role of each column of a table, by its heading. A column that is not named becomes an attribute."""

    roles: dict[str, Role]


class AnswerChoice(NamedTuple):
    """One possible answer to a question, with the label that the import dialog shows for it."""

    value: float | str
    label: str


class ImportQuestion(NamedTuple):
    """A question that an item file leaves open.

    `key` is the field of `Answers` that takes the answer, and `column` is the heading if the question is about one
    column. Where `any_number` is set, the choices are only the usual numbers. The window always asks. The command line
    and recipes take the `assumed` answer and report it, and they stop at a question that has none.
    """

    key: str
    text: str
    explanation: str
    choices: tuple[AnswerChoice, ...]
    any_number: bool = False
    column: str = ""
    assumed: str | None = None

    @classmethod
    def about_column(cls, column: str, explanation: str, choices: Sequence[AnswerChoice]) -> Self:
        """Make the question of what a column holds. The values of the choices are roles."""
        return cls("columns", f'What does the column "{column}" hold?', explanation, tuple(choices), column=column)

    @property
    def name(self) -> str:
        """A name that is unique among the questions about one file."""
        return f"column {self.column}" if self.column else self.key


def _roles_by_heading(value: Any) -> Any:
    """Convert the command line's list of HEADING=ROLE to a dictionary, and pass anything else through."""
    if not isinstance(value, list):
        return value
    pairs = [str(text).rpartition("=") for text in value]
    if not all(heading for heading, _, _ in pairs):
        raise ValueError("Give a column's role as HEADING=ROLE, such as alphas=a.")
    return {heading.strip(): role.strip() for heading, _, role in pairs}


class Answers(Settings):
    """The user's answers about an item file. None means that a question has not been answered.

    `columns` gives the roles of single columns, and leaves the other columns as they were recognised. With a `mapping`
    the file is read as a plain table, whatever format it was recognised as.
    """

    D: Positive | None = None
    model: Literal["gpcm", "grm", "sequential"] | None = None
    step_sign: Literal["b - d", "b + d", "absolute"] | None = None
    sheet: str | None = None
    hidden_rows: HiddenRows | None = None
    group: str | None = None
    uscale: Positive | None = None
    split_by: str | Annotated[tuple[str, ...], Field(min_length=2, max_length=3)] | None = None
    split_value: str | None = None
    bad_rows: Literal["leave out", "switch off"] | None = None
    columns: Annotated[dict[str, Role], BeforeValidator(_roles_by_heading)] = Field(default_factory=dict)
    mapping: ColumnMapping | None = None

    def role_of(self, column: str) -> Role | None:
        """Find a column's role in `columns`, ignoring the letter case and punctuation of the heading."""
        alike = (role for heading, role in self.columns.items() if key(heading) == key(column))
        return self.columns.get(column) or next(alike, None)

    def to(self, question: ImportQuestion) -> object:
        """Give the answer to a question, or None if there is none."""
        return self.role_of(question.column) if question.column else getattr(self, question.key)

    def with_answer(self, question: ImportQuestion, value: object) -> Self:
        """Record the answer to a question. A value of None opens the question again. Raises InputError."""
        if not question.column:
            return self.edited(**{question.key: value})
        roles = {**self.columns, question.column: value}
        return self.edited(columns={column: role for column, role in roles.items() if role})

    @property
    def split_columns(self) -> tuple[str, ...]:
        """The headings of the columns, at most three, by which the file is split into tests."""
        return (self.split_by,) if isinstance(self.split_by, str) else self.split_by or ()

    @property
    def split_name(self) -> str:
        """The columns that split the file, as a message names them."""
        return " and ".join(self.split_columns)
