"""Finding the items that two calibrations have in common."""

from collections import Counter
from collections.abc import Collection


def id_key(id_: str) -> str:
    """Reduce an id to what two files agree on. Programs change letter case, and spreadsheets drop leading zeros."""
    return (id_.lstrip("0") or "0") if id_.isdigit() else id_.casefold()


def paired_ids(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """Give the new id of each old one that is in both tests, in the old order.

    An id that is not in the other test exactly is matched by `id_key`, unless that key is not its own in either test.
    """
    exact, by_key = set(new), {id_key(id_): id_ for id_ in new}
    in_old, in_new = (Counter(map(id_key, ids)) for ids in (old, new))
    return {
        id_: id_ if id_ in exact else by_key[id_key(id_)]
        for id_ in old
        if id_ in exact or in_old[id_key(id_)] == in_new[id_key(id_)] == 1
    }
