"""Students' scores as a vendor's program would give them, from the textbook curves and without the engine."""

import numpy as np
import pandas as pd

from tests import oracle
from tests.vendor_tables import SCALE, table, thetas, weight_of

CUTS = (470, 500, 540)
LEVELS = ("Below Basic", "Basic", "Proficient", "Advanced")


def raw_scores(items, responses):
    return responses.clip(0) @ np.array([weight_of(item) for item in items])


def levels_of(scale, side="right", cuts=CUTS):
    return np.array(LEVELS)[np.searchsorted(cuts, scale, side)]


def by_table(items, responses, rows=None):
    """Score through a conversion table, by default the items' own."""
    raw, theta = raw_scores(items, responses), thetas(items).clip(-5, 5)
    scale = np.array(rows or table(thetas(items)))[raw, 1]
    csem = SCALE["slope"] * sum(oracle.information(item, theta) for item in items) ** -0.5
    return pd.DataFrame({"Raw Score": raw, "Scale Score": scale, "CSEM": csem[raw].round(), "Level": levels_of(scale)})


def by_pattern(items, responses, estimator, *, bounds=(-4, 4), prior=(0, 1), **scale):
    """Score each pattern by brute force, leaving out the items with -1."""
    force, scale = oracle.BruteForce(items, bounds, *prior, points=801), {**SCALE, **scale}
    theta, se = np.array([force.estimate(np.flatnonzero(row >= 0), row[row >= 0], estimator) for row in responses]).T
    score = np.floor(scale["slope"] * theta + scale["intercept"] + 0.5).clip(scale["lowest"], scale["highest"])
    return pd.DataFrame({"Theta": theta.round(3), "SE": se.round(3), "Scale Score": score, "Level": levels_of(score)})


def response_sheet(items, responses):
    """Give a row for each student, with an id and with blanks for no response."""
    sheet = pd.DataFrame(responses, columns=[item.id for item in items]).astype("Int64")
    sheet = sheet.mask(sheet < 0)
    sheet.insert(0, "Student ID", [f"S{number:06}" for number in range(len(sheet))])
    return sheet
