"""The entry point for adaptive tests under a blueprint: an `Assembler` for a study, which starts each batch's tests."""

from typing import Protocol

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.cat.shadow.nested import NestedTests, Tree, tree_of
from engine.cat.shadow.plan import ShadowPlan
from engine.cat.shadow.shadow_tests import ShadowTests
from engine.cat.shadow.values import ItemValues, TypicalValues
from engine.progress import Progress
from engine.stats.rng import Ineligibility

_BATCH_CELLS = 8_000_000  # simulees times items
_LARGEST_BATCH = 2500


class TestsInProgress(Protocol):
    """The tests of one batch while they are being given.

    `rows` are simulees' positions in the batch. A simulee who is left out of a `pick` has stopped for good. A simulee's
    test depends on their own inputs alone, and never on the rest of the batch.
    """

    def pick(self, rows: Ints, values: ItemValues, top: int = 1, uniform: Floats | None = None) -> Ints:
        """Choose and record the next item of each row, and return the items. No row may be exhausted.

        For randomesque selection, `uniform`, shaped (rows,) and from 0 up to 1, chooses among the `top` best items that
        could come next.
        """

    def open(self, rows: Ints, items: Bools) -> None:
        """Let these rows be given the held items that `items`, shaped (items,), marks."""

    def complete(self, rows: Ints) -> Bools:
        """Say whether each row's items so far meet the whole blueprint, including the shortest length."""

    def exhausted(self, rows: Ints) -> Bools:
        """Say whether each row can take no further item. Such a test is complete. All are so at the longest length."""


class Assembler:
    """One blueprint, prepared for all of a study's batches. It is read-only, so any thread may start a batch.

    An item that is `held`, shaped (items,), is never given until it is opened. The blueprint must not need any.
    `batch_size` is the most simulees that a batch should have, to bound its memory.
    """

    def __init__(
        self, compiled: CompiledBlueprint, typical: TypicalValues, progress: Progress, held: Bools | None = None
    ) -> None:
        self.compiled, self._held = compiled, held
        self._plan = tree_of(compiled) or ShadowPlan(compiled, typical, held, progress)
        self.batch_size = max(min(_BATCH_CELLS // compiled.columns, _LARGEST_BATCH), 1)

    def start(self, count: int, ineligible: Ineligibility | None, progress: Progress) -> TestsInProgress:
        """Begin `count` tests. Items that are `ineligible` are given only if the blueprint needs them."""
        if isinstance(self._plan, Tree):
            return NestedTests(self._plan, count, ineligible, self._held)
        return ShadowTests(self._plan, count, ineligible, progress)
