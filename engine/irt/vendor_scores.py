"""The scores that a vendor reported, beside the responses that they should follow from."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.irt.people import PersonTable

Figure = Literal["raw", "theta", "scale", "theta_se", "se"]
FIGURES: tuple[Figure, ...] = get_args(Figure)
FIGURE_NAMES = {
    "raw": "raw score",
    "theta": "θ",
    "scale": "scale score",
    "theta_se": "SE of θ",
    "se": "SE",
    "level": "level",
}


@dataclass(frozen=True, eq=False, repr=False)
class VendorScores(PersonTable):
    """A row for each row of some `Responses`, in their order, and then one for each student who has only a score.

    `figures` has the columns that the file has, each shaped (rows,) with NaN where there is no value. "se" is the SE of
    the scale score or of theta, since headings seldom say which. Any performance levels are the only one of `groups`.
    `line` is each student's line in the vendor's file, and `response_line` that in the file of responses. Either is 0
    for a student who is not there.
    """

    line: Floats
    response_line: Floats
    figures: dict[Figure, Floats]

    @property
    def count(self) -> int:
        return self.withheld or len(self.line)

    def columns(self) -> dict[str, NDArray[Any]]:
        figures = {str(name): column for name, column in self.figures.items()}
        return {"line": self.line, "response_line": self.response_line, **figures}

    def sound(self) -> bool:
        return super().sound() and set(self.figures) <= set(FIGURES) and bool(np.isfinite(self.line).all())

    @classmethod
    def _fields(cls, columns: dict[str, NDArray[Any]], details: dict[str, Any]) -> dict[str, Any]:
        columns = {name: column.astype(float) for name, column in columns.items()}  # without rows, they have no type
        return {"line": columns.pop("line"), "response_line": columns.pop("response_line"), "figures": columns}
