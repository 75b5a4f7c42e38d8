"""What all settings share: they are immutable, validated once, and refuse unknown keys."""

import uuid
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from engine.errors import InputError

MAX_NAME_LENGTH = 200
MAX_MAGNITUDE = 1e9


def _named(text: str) -> str:
    name = " ".join(text.split())
    if not name:
        raise ValueError("A name is needed.")
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    return name


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _ascending(limits: tuple[float, float]) -> tuple[float, float]:
    if limits[0] >= limits[1]:
        raise ValueError(f"The low end ({limits[0]:g}) must be below the high end ({limits[1]:g}).")
    return limits


# A recipe naturally has a code such as 1 without quotes.
NUMBER_AS_TEXT = BeforeValidator(_as_text)

Name = Annotated[str, AfterValidator(_named)]
Number = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Positive = Annotated[float, Field(gt=0, le=MAX_MAGNITUDE)]
Interval = Annotated[tuple[Number, Number], AfterValidator(_ascending)]


class Settings(BaseModel):
    """An immutable, validated value that the window, the project file and recipes share. An edit makes a new one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Make settings from what a user entered. Raises InputError."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(explain(error.errors()[0])) from None

    def edited(self, **changes: Any) -> Self:
        """Make a validated copy with some fields changed. Raises InputError."""
        return self.checked(**{**dict(self), **changes})


def new_id() -> str:
    """Make an id that no other test or analysis has."""
    return uuid.uuid4().hex


class Named(Settings):
    """Settings that are listed by name. The id ties results and selections to them across renames."""

    id: str = Field(default_factory=new_id, pattern=r"^[0-9a-f]{32}$")
    name: Name


def require_unique(names: list[str], kind: str) -> None:
    """Raise ValueError, as a validator does, if a name is used twice. `kind` is a plural, such as "tests"."""
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise ValueError(f'Two {kind} are both named "{name}". Give each its own name.')
        seen.add(name)


def unused_name(wanted: str, taken: list[str]) -> str:
    """Give `wanted`, with a number after it if it is already taken."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted[: MAX_NAME_LENGTH - 5]} {number}"
    return name


def explain(error: ErrorDetails) -> str:
    """Put one of pydantic's findings into a sentence that names the setting."""
    key = next((part for part in reversed(error["loc"]) if isinstance(part, str)), "value")
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "extra_forbidden":
        return f'"{key}" is not a known key.'
    if error["type"] == "missing":
        return f'A value for "{key}" is needed.'
    if error["type"] == "union_tag_invalid":
        context = error["ctx"]
        return f"{context['discriminator']} should be one of {context['expected_tags']}, not '{context['tag']}'."
    if error["type"] == "union_tag_not_found":
        return f"A value for {error['ctx']['discriminator']} is needed."
    if error["type"] == "too_long":  # pydantic calls them items, which here means something else
        return f'"{key}" can have at most {error["ctx"]["max_length"]:,} entries.'
    cause = error["msg"].removeprefix("Input ").removeprefix("Tuple ").replace(" after validation", "")
    given = f", not {error['input']!r}" if isinstance(error["input"], int | float | str) else ""
    return f'"{key}" {cause[0].lower()}{cause[1:]}{given}.'
