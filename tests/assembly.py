"""Banks and requests for tests of form assembly."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from engine.analyses.classification.settings import DefaultMethod
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.forms.goals import CurveGoal
from engine.assembly.forms.request import FormRequest, Request
from engine.assembly.settings import Amount, Blueprint, ItemGroup
from engine.assembly.solver import best_form
from engine.classification.settings import Cuts
from engine.irt.bank import Bank, Item
from engine.irt.items import ItemSet
from engine.irt.scales import TableScale
from engine.model.students import cuts_of
from engine.model.test import Test
from engine.progress import Progress
from tests import students

THETA = np.linspace(-2, 2, 5)


def three_parameter_bank(seed, size):
    """Items in four strands and three depths. A tenth of them are in pairs of enemies."""
    rng = np.random.default_rng(seed)
    items = [
        Item(
            f"I{k}",
            model="3PL",
            D=1.7,
            a=float(rng.lognormal(-0.1, 0.3)),
            b=float(rng.normal()),
            c=float(rng.uniform(0.1, 0.25)),
            attributes=("ABCD"[k % 4], str(rng.integers(1, 4)), f"E{k // 2}" if k < size // 10 else ""),
        )
        for k in range(size)
    ]
    return Bank(tuple(items), ("strand", "dok", "enemy"))


def strand_blueprint(length):
    rules = (
        Amount(each="strand", minimum=length // 4, maximum=length // 4),
        Amount(each="dok", minimum=length // 4, maximum=length // 2),
        ItemGroup(kind="enemies", each="enemy"),
    )
    return Blueprint(rules=rules)


def typical_information(bank, length, theta=THETA):
    return ItemSet(bank.usable()).information(theta).mean(axis=0) * length


def parallel(bank, blueprint, count, length, target=None, theta=THETA, **limits):
    """A request for parallel forms, by default with the information of as many average items."""
    items = ItemSet(bank.usable())
    compiled = compile_blueprint(blueprint, items, bank.attribute_names, length, length)
    target = typical_information(bank, length, theta) if target is None else target
    return Request([FormRequest(compiled, CurveGoal(items.information(theta), target))] * count, **limits)


def by_integer_programme(compiled, table, target, count, seconds, *, maximin=False):
    """HiGHS's forms with no overlap, by van der Linden's minimax model, or with the highest least value of `table`."""
    rows, items, columns = compiled.rows, len(table), compiled.columns
    curves = sparse.kron(sparse.eye(count), np.pad(table, ((0, columns - items), (0, 0))).T)
    wanted, ones = np.tile(target, count), np.ones(curves.shape[0])

    def limited(matrix, miss, lower, upper):
        return LinearConstraint(sparse.hstack([matrix, (miss * np.ones(matrix.shape[0]))[:, None]]), lower, upper)

    constraints = [
        limited(sparse.kron(sparse.eye(count), rows.matrix), 0, np.tile(rows.lower, count), np.tile(rows.upper, count)),
        limited(sparse.kron(np.ones((1, count)), sparse.eye(items, columns)), 0, 0, 1),
        limited(curves, ones, wanted, np.inf),
        *([] if maximin else [limited(curves, -ones, -np.inf, wanted)]),
    ]
    whole = np.append(np.ones(count * columns), 0)
    bounds = Bounds(np.where(whole, 0, -np.inf), np.where(whole, 1, np.inf))
    options = {"time_limit": seconds, "mip_rel_gap": 1e-3}
    found = milp(1 - whole, integrality=whole, bounds=bounds, constraints=constraints, options=options).x
    return [] if found is None else [np.flatnonzero(x[:items] > 0.5) for x in found[:-1].reshape(count, columns)]


def scored_test(bank, summed):
    """A test with three cuts, which is scored by pattern or else through a conversion table."""
    forms = {"old": tuple(item.id for item in bank.items[:40])}
    scale = TableScale(form="old", table=tuple((raw, 100 + raw) for raw in range(41))) if summed else None
    return Test(name="Test", bank=bank, forms=forms, scale=scale, cuts=Cuts(values=(-0.8, 0.1, 1.2)))


def default_accuracy(test, ids):
    with_form = test.edited(forms={**test.forms, "new": tuple(ids)})
    return students.values(with_form, DefaultMethod(name="Default", form="new"))["all", "accuracy", "all"]


def most_informative(test, blueprint, length):
    """The forms with the most information at the cuts, in three senses, each solved by HiGHS."""
    items, cuts = ItemSet(test.bank.items), cuts_of(test, None).theta
    compiled = compile_blueprint(blueprint, items, test.bank.attribute_names, length, length)
    table = items.information(cuts)
    forms = {
        "least": by_integer_programme(compiled, table, np.zeros(len(cuts)), 1, 10, maximin=True)[0],
        "total": np.flatnonzero(best_form(compiled.rows, Progress(), table.sum(axis=1))),
        "weighted": np.flatnonzero(best_form(compiled.rows, Progress(), table @ np.exp(-(cuts**2) / 2))),
    }
    return {name: [items.ids[k] for k in form] for name, form in forms.items()}
