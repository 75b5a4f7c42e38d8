"""The text, tables and figures of a comparison."""

from collections.abc import Iterator

from engine.analyses.comparison.settings import ComparedDescription, ComparedDesign, Comparison, ComparisonDetails
from engine.analyses.design.paired_view import PairedView
from engine.analyses.design.view import design_text
from engine.analyses.multistage.settings import ROUTE_BY, SCORINGS
from engine.blocks.content import Block, Column
from engine.blocks.phrases import joined, stop_text, stop_title
from engine.errors import counted


class ComparisonView(PairedView[Comparison, ComparisonDetails]):
    """A comparison's result, which shows forms, multistage panels and adaptive designs side by side."""

    @property
    def names(self) -> list[str]:
        return [_name(entry, design) for entry, design in zip(self.settings.designs, self.details.designs, strict=True)]

    def finding(self) -> str:
        stat = self.headline
        quality = "accurate" if self.marks else "reliable"
        verdicts = (f"about as {quality}", f"more {quality}", f"less {quality}")
        reaches = "places {} of students in their true level" if self.marks else "has a reliability of {}"
        sentences = [f"“{self.names[0]}” {reaches.format(self.value_text(1, stat))}, with {self._items(1)}."]
        sentences += [
            f"“{name}” is {verdicts[self.direction(design, stat)]} with {self._items(design)}: "
            f"{self.value_text(design, stat)} ({self.difference_text(design, stat)})."
            for design, name in enumerate(self.names[1:], 2)
        ]
        scorings = dict.fromkeys(_scoring(design) for design in self.details.designs)
        return " ".join([*sentences, f"Scoring is by {joined(list(scorings))}."])

    def blocks(self) -> list[Block]:
        rows = list(zip(self.names, self._descriptions(), strict=True))
        if cuts := self.details.true_cuts:
            rows.append(("True cuts (θ)", joined([Column("").text(cut, self.style) for cut in cuts])))
        return [
            self.summary_table("The designs side by side", "Design"),
            self.error_figure("se"),
            *self.cut_tables("Design"),
            self.difference_table("Design", by_cut=True),
            self.settings_table("Comparison settings", rows),
        ]

    def method(self) -> str:
        summed = " A form scored by raw score was carried to θ through its characteristic curve."
        if not any(design.by_sum for design in self.details.designs):
            summed = ""
        return (
            "Compared designs were given to the same simulees, who gave the same response to an item wherever they met "
            "it, so differences are paired. Each design scored and placed them as it would in use, and all were judged "
            f"against the same true scores and levels.{summed} The conditional SE is the SD of the errors, "
            "which leaves out bias."
        )

    def _items(self, design: int) -> str:
        length = self.overall[design, "length"]["value"]
        return counted(int(length), "item") if length.is_integer() else f"a mean of {length:.1f} items"

    def _descriptions(self) -> Iterator[str]:
        for entry, design in zip(self.settings.designs, self.details.designs, strict=True):
            if entry.simulation:
                yield f"{stop_text(design.settings.stops[0])}; {design_text(design)}"
            elif panel := design.panel:
                yield (
                    f"A {panel.shape} multistage panel of {counted(design.items, 'item')}; "
                    f"Routing: {ROUTE_BY[panel.route_by]}; Scoring: {SCORINGS[panel.scoring]}"
                )
            else:
                raw = [f"{cut:g}" for cut in design.raw_cuts]
                cuts = f", with raw {'cuts' if len(raw) > 1 else 'cut'} {joined(raw)}" if raw else ""
                yield f"{counted(design.items, 'item')}, scored by {_scoring(design)}{cuts}"


def _name(entry: ComparedDesign, design: ComparedDescription) -> str:
    if entry.simulation:
        return f"{entry.simulation}, {stop_title(design.settings.stops[0])}"
    return entry.fixed_title


def _scoring(design: ComparedDescription) -> str:
    if design.panel:
        return "each path's conversion table"
    return "raw score" if design.by_sum else design.settings.estimators[0]
