"""The base of the kinds of analysis that check a vendor's work."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from engine.analyses.kind import D, I, Kind, Result, S
from engine.classification.ranges import RangeRules
from engine.model.sources import Sources

if TYPE_CHECKING:
    from engine.analyses.checks.view import CheckView
    from engine.analyses.results import Results
    from engine.blocks.content import Block


class CheckKind(Kind[S, I, D]):
    """A kind of check. On screen and in reports, its result opens with a verdict and goes on to what differs."""

    @abstractmethod
    def view_class(self) -> type["CheckView[S, D]"]:
        """Give the class that turns a result into a verdict, tables and figures."""

    def published(self, settings: S, result: Result[D], sources: Sources, rules: RangeRules) -> Result[D]:
        """Give a result as it may leave the agency. Doing so twice must change nothing more."""
        return result

    def view(
        self, settings: S, result: Result[D], sources: Sources, results: "Results", rules: RangeRules
    ) -> list["Block"]:
        return self.on_screen(settings, result, sources, rules, lambda view: view.with_verdict())

    def on_screen(
        self, settings: S, result: Result[D], sources: Sources, rules: RangeRules, part: Callable[[Any], list["Block"]]
    ) -> list["Block"]:
        """Give the `part` of the exact result's view, with each table holding the published one that is copied."""
        from engine.blocks.content import NumberStyle, for_screen

        exact, published = (
            part(self.view_class()(sources, settings, each, NumberStyle()))
            for each in (result, self.published(settings, result, sources, rules))
        )
        return for_screen(exact, published)

    def for_sharing(
        self, settings: S, result: Result[D], sources: Sources, results: "Results", rules: RangeRules
    ) -> tuple[S, Result[D]]:
        return settings, self.published(settings, result, sources, rules)
