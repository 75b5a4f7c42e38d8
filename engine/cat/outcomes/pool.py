"""The pool against the students: how many items each reporting category has, and how hard they are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.ordering import in_natural_order

# Students count as beyond a category's items if fewer than this share of the items are easier, or harder, than them.
OUTER_SHARE = 0.05
_BIN_SDS = 0.5
_REACH_SDS = 4


def pool_tables(items: ItemSet, category_of: Sequence[str], population: NormalPopulation) -> dict[str, pd.DataFrame]:
    """Make the tables `pool` and `pool_bins`, in the bank's metric. `category_of` is empty if there are no categories.

    `pool` has a row for the whole pool, with a blank `category`, and then one for each category. A polytomous item's
    difficulty is the mean of its steps. `gap` is the items' mean difficulty minus the students' mean ability, in SDs of
    the students. `students_below` and `students_above` are the shares of students beyond all but OUTER_SHARE of the
    items.

    `pool_bins` has the shares of the `items` and of the `students` in even bins of `theta`, whose ends are open.
    """
    theta, weight = population.quadrature(())
    mean = float(weight @ theta)
    sd = float(np.sqrt(weight @ (theta - mean) ** 2))
    members = {"": np.ones(len(items), bool)}
    members |= {name: np.array(category_of) == name for name in in_natural_order(set(category_of) - {""})}
    rows = []
    for name, among in members.items():
        difficulty = items.location[among]
        below, not_above = _share_below(population, np.quantile(difficulty, [OUTER_SHARE, 1 - OUTER_SHARE]))
        rows.append(
            {
                "category": name,
                "items": len(difficulty),
                "difficulty_mean": difficulty.mean(),
                "difficulty_sd": difficulty.std(),
                "students_mean": mean,
                "students_sd": sd,
                "gap": (difficulty.mean() - mean) / sd,
                "students_below": below,
                "students_above": 1 - not_above,
            }
        )
    centres = mean + sd * np.arange(-_REACH_SDS, _REACH_SDS + _BIN_SDS, _BIN_SDS)
    edges = (centres[1:] + centres[:-1]) / 2
    bins = {
        "theta": centres,
        "items": np.bincount(np.searchsorted(edges, items.location), minlength=len(centres)) / len(items),
        "students": np.diff(_share_below(population, edges), prepend=0, append=1),
    }
    return {"pool": pd.DataFrame(rows), "pool_bins": pd.DataFrame(bins)}


def _share_below(population: NormalPopulation, theta: Floats) -> Floats:
    """Integrate the density up to each theta, since a population that was fitted to students is not normal."""
    nodes, weight = population.quadrature((), corners=theta)
    return np.append(0, weight.cumsum()).clip(0, 1)[np.searchsorted(nodes, theta)]
