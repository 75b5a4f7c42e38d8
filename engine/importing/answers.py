"""What a user can say about an item file that the file leaves open."""

from typing import Literal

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
    "step_form": "Step form",
    "active": "Switched on",
    "attribute": "Attribute",
    "ignore": "Leave out",
    "recognised": "As its format has it",  # where no one role fits, as in irtQ's columns, which go by each row's model
}


class ColumnMapping(Settings):
    """What each column of a table holds, by heading. Columns that are not named become attributes."""

    roles: dict[str, Role]


class Answers(Settings):
    """None means not answered. A `mapping` has the file read as a plain table, whatever it was recognised as."""

    D: Positive | None = None
    model: Literal["gpcm", "grm"] | None = None
    step_sign: Literal["b - d", "b + d", "absolute"] | None = None
    sheet: str | None = None
    group: str | None = None
    uscale: Positive | None = None
    split_by: str | tuple[str, str] | None = None
    split_value: str | None = None
    bad_rows: Literal["leave out", "switch off"] | None = None
    mapping: ColumnMapping | None = None

    @property
    def split_columns(self) -> tuple[str, ...]:
        return (self.split_by,) if isinstance(self.split_by, str) else self.split_by or ()

    @property
    def split_name(self) -> str:
        return " and ".join(self.split_columns)
