"""The base of the views of comparisons, searches and writing plans."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic

from engine.analyses.design.kind import D
from engine.analyses.design.population import abilities_text
from engine.analyses.design.settings import DesignDescription, S
from engine.analyses.kind import Result
from engine.analyses.simulation.view.design import SELECTION_NAMES, exposure_text
from engine.analyses.simulation.view.structure import structure_text
from engine.blocks.content import SHARE, Block, NumberStyle, Table
from engine.blocks.phrases import SCALE_NAMES, settings_table
from engine.errors import counted
from engine.model.test import Test


class DesignStudyView(ABC, Generic[S, D]):
    """A design study's result as text, tables and figures.

    `settings` are those that made the result, which may since have changed. `design` is the study that was run. `marks`
    pair each cut with the name of the level that it opens.
    """

    def __init__(self, test: Test, name: str, result: Result[D], style: NumberStyle) -> None:
        self.name, self.tables, self.details, self.style = name, result.tables, result.details, style
        self.test = test
        self.settings: S = result.details.settings
        self.design = self.details.design.settings
        self.axis = SCALE_NAMES["scale" if self.details.scaled else "theta"]
        self.levels = test.cuts.level_names_for(len(self.details.marks))
        self.marks = list(zip(self.details.marks, self.levels[1:], strict=True))

    @abstractmethod
    def finding(self) -> str:
        """State the main result in plain sentences."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """List the tables and figures that follow the finding."""

    @abstractmethod
    def method(self) -> str:
        """Describe the method, for the report."""

    @property
    def simulated(self) -> bool:
        """Whether the figures come from simulees, and so have Monte Carlo errors."""
        return True

    def share(self, value: float) -> str:
        """Format a proportion in the view's number style."""
        return SHARE.text(value, self.style)

    def settings_table(self, title: str, rows: Sequence[tuple[str, str]]) -> Table:
        """Make the table of settings: `rows`, and then the population and any simulees and seed."""
        lines = [*rows, ("Population (θ)", abilities_text(self.test, self.details.population))]
        if self.simulated:
            lines += [("Simulees", f"{self.design.simulees.count:,} drawn from the population")]
            lines += [("Seed", str(self.design.seed))]
        return settings_table(title, lines)


def design_text(design: DesignDescription) -> str:
    """Describe an adaptive design in one line, without its stopping rule."""
    settings = design.settings
    parts = (
        f"{SELECTION_NAMES[settings.selection]} from {counted(design.items, 'item')}",
        settings.estimators[0],
        design.rules is not None and f"Blueprint of {counted(design.rules, 'rule')}",
        exposure_text(settings),
        structure_text(settings),
    )
    return "; ".join(part for part in parts if part)
