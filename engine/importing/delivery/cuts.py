"""Reading the cuts of one part of a delivery."""

from typing import NamedTuple

from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.importing.cuts import cuts_in
from engine.importing.delivery.parts import Part
from engine.irt.scales import LinearScale, Metric, TableScale

_METRICS: tuple[Metric, ...] = ("scale", "theta", "raw")  # of cuts that a table has on several, the first is read


class PartCuts(NamedTuple):
    """A part's `cuts`. Unless the table `states_metric`, theirs is only a stand-in."""

    cuts: Cuts
    states_metric: bool


def read_part_cuts(part: Part, test: str, metric: Metric | None = None) -> PartCuts:
    """Read a part's cuts, on `metric` if it has them on several. `test` is for messages. Raises InputError."""
    assert part.table is not None
    found: list[Cuts] = []
    errors: list[InputError] = []
    for each in (metric,) if metric else _METRICS:
        try:
            found += cuts_in(part.table, part.naming, lambda _: test, each).values()
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return PartCuts(found[0], len({each.metric for each in found if each.values == found[0].values}) == 1)


def without_floor(cuts: Cuts, scale: LinearScale | TableScale | None) -> Cuts:
    """Drop a first cut that is the lowest possible score, since it is only where the lowest level starts."""
    on_scale = scale.table[0][1] if isinstance(scale, TableScale) else scale.lowest if scale else None
    lowest = {"raw": 0.0, "scale": on_scale, "theta": None}[cuts.metric]
    if lowest is None or len(cuts.values) < 2 or cuts.values[0] > lowest:
        return cuts
    return cuts.edited(values=cuts.values[1:], levels=cuts.levels and cuts.levels[1:])
