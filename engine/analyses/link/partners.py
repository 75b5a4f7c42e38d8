"""Finding the test that another can be linked to, and the link that suits the two."""

from functools import lru_cache

from engine.analyses.link.anchor_ids import paired_ids
from engine.analyses.link.settings import Link, LinkedForm
from engine.irt.bank import Bank
from engine.model.sources import Sources
from engine.model.test import Test
from engine.settings import MAX_NAME_LENGTH

_RASCH_MODELS = ("1PL", "PCM")


def usual_link(old: Test, new: Test) -> Link:
    """Make the link of two tests, by the method that suits their anchors."""
    anchors = anchor_ids(old, new)
    # A shift is enough only if both calibrations have one unit, which they do not if their D differs.
    units = {
        item.D if item.model in _RASCH_MODELS and item.a is None else None
        for each, ids in ((old, anchors), (new, set(anchors.values())))
        for item in each.bank.items
        if item.id in ids
    }
    rasch = len(units) == 1 and None not in units
    return Link(
        name=link_name(old, new),
        old=LinkedForm(test=old.id),
        new=LinkedForm(test=new.id),
        method="rasch" if rasch else "stocking_lord",
    )


def link_name(old: Test, new: Test) -> str:
    """Give the name that a link of these tests starts with."""
    return f"{new.name} to {old.name}"[:MAX_NAME_LENGTH].strip()


def anchor_ids(old: Test, new: Test) -> dict[str, str]:
    """Give the new test's id of each active item that is in both tests, by the old test's id and in its order."""
    return _paired(old.bank, new.bank)


def _have_same_items(first: Test, second: Test) -> bool:
    """Whether two tests have the same active items, whatever their parameters."""
    return len(anchor_ids(first, second)) == len(_active_items(first.bank)) == len(_active_items(second.bank)) > 0


def partner_of(sources: Sources, test: Test) -> Test | None:
    """Find the other test that shares most items with this one, if any shares two.

    Tests whose shared items have the very same parameters come last, since they are one calibration. Before them come
    those that have just the same items, since they are one form and leave no items to link.
    """

    def closeness(other: Test) -> tuple[bool, bool, int]:
        own, theirs = _active_items(test.bank), _active_items(other.bank)
        shared = anchor_ids(test, other)
        recalibrated = len(shared) > 1 and any(own[id_] != theirs[again] for id_, again in shared.items())
        return recalibrated, recalibrated and not _have_same_items(test, other), len(shared)

    other = max((each for each in sources.tests if each.id != test.id), key=closeness, default=None)
    return other if other and closeness(other)[-1] > 1 else None


@lru_cache(128)
def _paired(old: Bank, new: Bank) -> dict[str, str]:
    return paired_ids(_active_items(old), _active_items(new))


@lru_cache(128)
def _active_items(bank: Bank) -> dict[str, tuple[object, ...]]:
    """Give the active items' difficulties and steps by their ids, in order."""
    return {item.id: (item.b, item.steps) for item in bank.items if item.active}
