"""What the selection rule tells the shadow tests."""

from typing import NamedTuple, Protocol

from engine.arrays import Floats, Ints
from engine.cat.shadow.simplex import Singles


class ItemValues(Protocol):
    """How good each item would be as the next one of some tests. Values are above 0 and at most 1.

    They are computed on demand, because at most steps a test needs those of its own form alone.
    """

    @property
    def theta(self) -> Floats:
        """Where each test's next item is aimed, shaped (tests,)."""

    def of_all(self, which: Ints) -> Singles:
        """Give every item's value to some of the tests, shaped (len(which), items). It may be overwritten."""

    def of(self, items: Ints) -> Singles:
        """Give the values of some items to each test. Both arrays are shaped (tests, n)."""


class TypicalValues(NamedTuple):
    """The values of a test's first item at some ascending `thetas` that span the estimates, shaped (thetas, items).

    They are `faithful` if every test's values at every step are much like those at its theta.
    """

    thetas: Floats
    values: Singles
    faithful: bool = True
