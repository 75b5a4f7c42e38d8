"""The truth behind the state example: each test's items, scale and cuts, and its students' abilities and responses.

Everything is drawn from fixed seeds and worked out from the textbook equations, with none of the engine's arithmetic.
Each test has its own random stream for each purpose, so that drawing something new moves nothing that is here.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from engine.irt.bank import Item
from tests import oracle

SEED = 2026
D = 1.7
GRADES = range(3, 9)
LEVELS = ("Below Basic", "Basic", "Proficient", "Advanced")
LOWEST, HIGHEST = 350, 650

# For each reporting category, its items as (type, model, points, weight, how many).
BLUEPRINTS = {
    "ELA": {
        "Literary Text": [("MC", "3PL", 1, 1, 12), ("EBSR", "GPCM", 2, 1, 3)],
        "Informational Text": [("MC", "3PL", 1, 1, 12), ("EBSR", "GPCM", 2, 1, 3)],
        "Writing": [("MC", "3PL", 1, 1, 6), ("TE", "2PL", 1, 1, 2), ("WP", "GRM", 4, 2, 1), ("WP", "GRM", 3, 2, 1)],
    },
    "Mathematics": {
        "Number": [("MC", "3PL", 1, 1, 9), ("TE", "2PL", 1, 1, 3), ("CR", "GPCM", 2, 1, 1)],
        "Algebra": [("MC", "3PL", 1, 1, 9), ("TE", "2PL", 1, 1, 3), ("CR", "GPCM", 3, 1, 1)],
        "Geometry": [("MC", "3PL", 1, 1, 7), ("TE", "2PL", 1, 1, 3), ("CR", "GPCM", 2, 1, 1)],
        "Data": [("MC", "3PL", 1, 1, 7), ("TE", "2PL", 1, 1, 3), ("CR", "GPCM", 2, 1, 1)],
    },
}
# For each group column, its codes with their share of the students and their shift in mean ability.
GROUPS = {
    "Gender": {"F": (0.49, 0.03), "M": (0.51, -0.03)},
    "Ethnicity": {
        "AM": (0.004, -0.1),
        "AS": (0.066, 0.2),
        "BL": (0.16, -0.15),
        "HI": (0.26, -0.1),
        "MU": (0.05, 0.0),
        "WH": (0.46, 0.1),
    },
    "EL": {"N": (0.88, 0.08), "Y": (0.12, -0.6)},
    "SWD": {"N": (0.86, 0.11), "Y": (0.14, -0.7)},
    "EconDis": {"N": (0.52, 0.2), "Y": (0.48, -0.22)},
}
_SD_WITHIN_GROUPS = 0.9
_ITEMS, _SCALE, _STUDENTS, _RESPONSES = range(4)


@dataclass(frozen=True)
class StateTest:
    """One grade and subject."""

    subject: str
    grade: int

    @property
    def name(self):
        return f"Grade {self.grade} {self.subject}"

    def rng(self, purpose):
        """Start the test's random stream for a purpose, which is a whole number."""
        return np.random.default_rng([SEED, list(BLUEPRINTS).index(self.subject), self.grade, purpose])

    @cached_property
    def items(self):
        """The items, rounded as the vendor prints them. Their attributes are the item type and the category."""
        rng, items = self.rng(_ITEMS), []
        for category, parts in BLUEPRINTS[self.subject].items():
            for type_, model, points, weight, count in parts:
                for _ in range(count):
                    id_ = f"{self.subject[0]}{self.grade}{len(items) + 1:03}"
                    item = _drawn_item(rng, id_, model, points)
                    items.append(item._replace(attributes=(type_, category), weight=weight))
        return items

    @cached_property
    def scale(self):
        """The slope and intercept that turn theta into a scale score."""
        rng = self.rng(_SCALE)
        return round(rng.uniform(38, 44), 2), round(rng.uniform(492, 504), 2)

    @property
    def cuts(self):
        """The lowest scale score of each level but the first."""
        return (460 + self.grade, 500, 552 - self.grade + 3 * (self.subject == "ELA"))

    def columns_of(self, category=None):
        """List the places of a category's items, or of all the items."""
        return [j for j, item in enumerate(self.items) if category in (None, item.attributes[1])]

    def conversion(self, category=None):
        """Make the conversion table of the whole test, or of one reporting category."""
        return conversion_table([self.items[j] for j in self.columns_of(category)], *self.scale)

    @cached_property
    def students(self):
        """Each student's group codes and true `theta`."""
        rng = self.rng(_STUDENTS)
        count = int(rng.integers(1400, 1600))
        students = pd.DataFrame({"theta": rng.normal(0, _SD_WITHIN_GROUPS, count)})
        for column, codes in GROUPS.items():
            shares, shifts = np.array(list(codes.values())).T
            drawn = rng.choice(len(codes), count, p=shares)
            students[column] = np.array(list(codes))[drawn]
            students["theta"] += shifts[drawn]
        return students

    @cached_property
    def responses(self):
        """The item scores before weighting, shaped (students, items). One ability underlies every category."""
        rng, theta = self.rng(_RESPONSES), self.students["theta"].to_numpy()
        at_most = [oracle.probability(item, theta).cumsum(axis=0)[:-1] for item in self.items]
        return np.column_stack([(rng.random(len(theta)) > each).sum(axis=0) for each in at_most])

    def scores(self, category=None):
        """Give each student's row of the conversion table of the whole test, or of one reporting category."""
        columns = self.columns_of(category)
        raw = self.responses[:, columns] @ np.array([self.items[j].weight for j in columns])
        return self.conversion(category).iloc[raw].reset_index(drop=True)

    def level_of(self, scale_scores):
        """Name the performance level of each scale score."""
        return np.array(LEVELS)[np.searchsorted(self.cuts, scale_scores, side="right")]


@cache
def programme():
    """List the twelve tests, by subject and then by grade."""
    return [StateTest(subject, grade) for subject in BLUEPRINTS for grade in GRADES]


def points_of(item):
    return max(len(item.steps), 1)


def conversion_table(items, slope, intercept):
    """Make a table of `raw`, `theta`, `scale` and `csem`, with a row for each weighted raw score from 0.

    Theta is where the weighted characteristic curve meets the raw score, held within the ends of the scale. So a score
    at or below chance gets the lowest scale score, and a perfect one the highest. Halves round up. The CSEM is the
    slope over the root of the items' information at that theta, as a whole number.
    """

    def expected(theta):
        return sum(item.weight * np.arange(points_of(item) + 1) @ oracle.probability(item, theta) for item in items)

    raw = np.arange(sum(item.weight * points_of(item) for item in items) + 1)
    low, high = (np.full(len(raw), (end - intercept) / slope) for end in (LOWEST, HIGHEST))
    for _ in range(45):  # bisection for all raw scores at once, to within 1e-12
        theta = (low + high) / 2
        short = expected(theta) < raw
        low, high = np.where(short, theta, low), np.where(short, high, theta)
    error = slope / np.sqrt(sum(oracle.information(item, theta) for item in items))
    scale, csem = (np.floor(values + 0.5).astype(int) for values in (slope * theta + intercept, error))
    return pd.DataFrame({"raw": raw, "theta": theta, "scale": scale, "csem": csem})


def _drawn_item(rng, id_, model, points):
    if points == 1:
        a, b = rng.lognormal(-0.12, 0.25), rng.normal(-0.1, 0.9)
        c = round(rng.uniform(0.1, 0.25), 4) if model == "3PL" else None
        return Item(id_, model, D, round(a, 4), round(b, 4), c)
    a, b = rng.lognormal(-0.1 if model == "GRM" else -0.45, 0.15), rng.normal(0.2, 0.45)
    spread = (0.6 if model == "GRM" else 0.35) * (points - 1)
    deviations = np.linspace(spread, -spread, points) + rng.normal(0, 0.12, points)
    deviations = (deviations - deviations.mean()).round(4)
    return Item(id_, model, D, round(a, 4), round(b, 4), None, tuple(deviations.tolist()), "b - d")
