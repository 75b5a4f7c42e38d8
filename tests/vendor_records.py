"""A vendor's adaptive tests, given and scored without Cutline's engine, and the files that the vendor would send."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.irt.bank import Item
from tests import oracle

CLAIMS = 3
D = 1.7
_GRID = np.linspace(-5, 5, 201)


def pool(rng, count):
    """Items in three claims, of which one in ten has two steps."""
    items = []
    for k in range(count):
        a, b, c = (round(x, 3) for x in (rng.lognormal(0, 0.2), rng.normal(0, 1.2), rng.uniform(0.05, 0.2)))
        shape = {"model": "GPCM", "steps": (round(b - 0.4, 3), round(b + 0.4, 3))} if k % 10 == 9 else {"b": b, "c": c}
        items.append(Item(f"A{k + 1:03}", D=D, a=a, attributes=(str(k % CLAIMS + 1),), **shape))
    return items


def pool_table(items):
    rows = [
        {"id": item.id, "model": item.model, "a": item.a, "b": item.b, "c": item.c}
        | {f"b{k}": step for k, step in enumerate(item.steps, 1)}
        | {"Claim": item.attributes[0]}
        for item in items
    ]
    return pd.DataFrame(rows)[["id", "model", "a", "b", "c", "b1", "b2", "Claim"]]


def blueprint_table(each):
    rows = [(f"C{k}", "Number", "Item", f"Claim == {k}", each, each) for k in range(1, CLAIMS + 1)]
    return pd.DataFrame(rows, columns=["CONSTRAINT_ID", "TYPE", "WHAT", "CONDITION", "LB", "UB"])


@dataclass
class Vendor:
    """Tests as positions in `items`, and the responses, both shaped (students, length)."""

    items: list
    true: np.ndarray
    given: np.ndarray
    responses: np.ndarray

    @classmethod
    def testing(cls, rng, items, students, length, among=15):
        """Take the claims in turn, and draw each item from the most informative few at the EAP so far."""
        true, log_p = rng.normal(size=students).round(4), _log_p(items)
        information = np.array([oracle.information(item, _GRID) for item in items]).T
        vendor = cls(items, true, *np.zeros((2, students, length), int))
        posterior, who = np.tile(-(_GRID**2) / 2, (students, 1)), np.arange(students)
        for step in range(length):
            weights = np.exp(posterior - posterior.max(axis=1, keepdims=True))
            value = information[np.searchsorted(_GRID, weights @ _GRID / weights.sum(axis=1))]
            value[:, np.arange(len(items)) % CLAIMS != step % CLAIMS] = -1
            value[who[:, None], vendor.given[:, :step]] = -1
            vendor.give(rng, who, step, (-value).argsort(kind="stable")[who, rng.integers(among, size=students)])
            posterior += log_p[vendor.given[:, step], vendor.responses[:, step]]
        return vendor

    def give(self, rng, who, step, items):
        """Put items at one step of some tests, and draw the responses."""
        self.given[who, step], draws = items, rng.random(len(who))
        for item in np.unique(items):
            own = self.given[who, step] == item
            chances = oracle.probability(self.items[item], self.true[who[own]]).cumsum(axis=0)[:-1]
            self.responses[who[own], step] = (draws[own] > chances).sum(axis=0)

    @property
    def ids(self):
        return np.array([f"S{k + 1:04}" for k in range(len(self.true))])

    def records(self):
        names, length = np.array([item.id for item in self.items]), self.given.shape[1]
        columns = self.ids.repeat(length), names[self.given.ravel()], self.responses.ravel()
        return pd.DataFrame(dict(zip(("SID", "ItemID", "Resp"), columns, strict=True)))

    def scores(self):
        """EAP scores under a standard normal prior, overall and by claim."""
        table, log_p = pd.DataFrame({"SID": self.ids}), _log_p(self.items)
        for claim, name in [(None, "Overall"), *((k, f"Claim{k + 1}") for k in range(CLAIMS))]:
            posterior = np.tile(-(_GRID**2) / 2, (len(self.true), 1))
            for item, response in zip(self.given.T, self.responses.T, strict=True):
                counted = slice(None) if claim is None else item % CLAIMS == claim
                posterior[counted] += log_p[item[counted], response[counted]]
            weights = np.exp(posterior - posterior.max(axis=1, keepdims=True))
            weights /= weights.sum(axis=1, keepdims=True)
            table[name] = weights @ _GRID
            table[f"{name}_SEM"] = np.sqrt(weights @ _GRID**2 - table[name] ** 2)
        return table.round(4)


def on_scale(scores, slope, intercept, lowest, highest):
    """Report scores as whole numbers on a linear scale."""
    scaled = scores.copy()
    for name in scores.columns[1:]:
        values = (
            slope * scores[name] if name.endswith("SEM") else (slope * scores[name] + intercept).clip(lowest, highest)
        )
        scaled[name] = np.floor(values + 0.5).astype(int)
    return scaled


def _log_p(items):
    table = np.zeros((len(items), 3, len(_GRID)))
    for row, item in zip(table, items, strict=True):
        chances = oracle.probability(item, _GRID)
        row[: len(chances)] = np.log(chances)
    return table
