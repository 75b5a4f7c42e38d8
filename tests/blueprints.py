"""A small adaptive test driver for blueprints, and a recount that shares no code with the engine."""

import itertools
import operator
from types import SimpleNamespace

import numpy as np

import resources
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.settings import Amount, Blueprint, Condition, ItemGroup, Order, PassageSize
from engine.assembly.solver import best_form
from engine.cat.rule_values import ValueTable
from engine.cat.shadow.assembly import Assembler
from engine.cat.shadow.nested import tree_of
from engine.cat.shadow.values import TypicalValues
from engine.importing.banks import load_bank
from engine.importing.blueprints import BlueprintFile
from engine.irt.bank import Bank, Item
from engine.irt.estimation import Prior, Scorer, ScoringTables
from engine.irt.items import ItemSet
from engine.progress import Progress
from tests.studies import exposure_rates, logged, study

POOLS = {
    "science": ("itempool_science_1000", "constraints_science_1000", "itemattrib_science_1000"),
    "reading": ("itempool_reading_303", "constraints_reading_303", "itemattrib_reading_303", "stimattrib_reading_303"),
    "math": ("pool_MATH_normal_N500_Grade03", "constraints_MATH3_P1", "item_attrib_MATH_normal_N500_Grade03"),
}


def load_pool(third_party, name):
    pool, constraints, *companions = (third_party / "formats" / "testdesign" / f"{stem}.csv" for stem in POOLS[name])
    bank = load_bank(pool, companions=companions)
    return bank, BlueprintFile(constraints).blueprint(bank)


def load_example():
    folder = resources.ROOT / "examples" / "reading"
    bank = load_bank(folder / "items.csv", D=1.7, companions=[folder / "passages.csv"])
    return bank, BlueprintFile(folder / "constraints.csv").blueprint(bank)


def operational(bank, blueprint, count, length=30, **settings):
    """A whole EAP study with cuts, as the product runs it: its tests, and the highest unforced exposure rate."""
    design = {"simulees": {"count": count}, "stops": [{"rule": "length", "items": length}], "cuts": (-0.9, 0.1, 1.1)}
    tables, tests = logged(
        study(bank.usable(), attribute_names=bank.attribute_names, blueprint=blueprint, **design, **settings)
    )
    forced = tables["forced"]["id"] if "forced" in tables else []
    return tests, exposure_rates(tests).drop(forced, errors="ignore").max()


def share_on_blueprint(bank, blueprint, tests):
    referee, position = Referee(bank, blueprint), {item.id: k for k, item in enumerate(bank.usable())}
    return np.mean([not referee.broken([position[id_] for id_ in ids]) for ids in tests["given"]])


def is_(attribute, *values):
    return ((Condition(attribute=attribute, values=values),),)


def random_bank(rng, size):
    """Three quarters of the items are in passages of three. Strands and genres all occur."""
    items = []
    for k in range(size):
        passage = k // 3 if k < size * 3 // 4 else None
        own = ("ABC"[k % 3 if k < 3 else rng.integers(3)], str(rng.integers(1, 4)), str(rng.integers(5, 50)))
        shared = ("", "") if passage is None else (f"P{passage}", ("story", "essay")[passage % 2])
        shape = {"model": "GPCM", "steps": (-0.5, 0.5)} if k % 4 == 0 else {"model": "2PL", "b": float(rng.normal())}
        items.append(Item(f"I{k}", D=1.0, a=float(rng.uniform(0.7, 2)), attributes=own + shared, **shape))
    return Bank(tuple(items), ("strand", "dok", "words", "passage", "genre"))


def random_blueprint(rng, bank):
    def ids(count):
        return is_("Item id", *(bank.items[k].id for k in rng.choice(len(bank.items), count, replace=False)))

    low = int(rng.integers(3))
    limits = {"minimum": low, "maximum": low + int(rng.integers(3))}
    deep = Condition(attribute="dok", comparison=">=", number=2)
    rules = [
        Amount(where=is_("strand", "A"), **limits),
        Amount(where=is_("strand", "A", "B"), maximum=3),
        Amount(each="strand", minimum=1),
        Amount(where=((deep,), *is_("strand", "C")), minimum=2),
        Amount(measure="points", minimum=5, maximum=7),
        Amount(measure="sum", attribute="words", where=((deep,),), minimum=30, maximum=90),
        Amount(measure="mean", attribute="words", minimum=22, maximum=30),
        ItemGroup(kind="enemies", where=ids(3)),
        ItemGroup(kind="required", where=ids(1)),
        ItemGroup(kind="excluded", where=ids(2)),
        ItemGroup(kind="all or none", where=ids(3)),
        Order(attribute="genre", values=("story",)),
    ]
    passages = rng.random() < 0.5
    of_passages = [
        PassageSize(minimum=2, maximum=int(rng.integers(2, 4))),
        PassageSize(where=is_("genre", "essay"), minimum=3),
        Amount(unit="passage", **limits),
        Amount(unit="passage", each="genre", maximum=1),
        ItemGroup(
            kind=str(rng.choice(["enemies", "all or none", "required"])),
            unit="passage",
            where=ids(2) + is_("passage", "P0"),
        ),
        Order(attribute="dok", within_passages=True),
    ]
    rules += of_passages if passages else [Order(attribute="dok")]
    chosen = rng.choice(len(rules), rng.integers(1, 6), replace=False)
    return Blueprint(rules=tuple(rules[k] for k in chosen), passages="passage" if passages else None)


def valid_forms(bank, blueprint, shortest, longest):
    """Every set of items that meets a small bank's blueprint."""
    referee, items = Referee(bank, blueprint), range(len(bank.items))
    subsets = (subset for size in range(shortest, longest + 1) for subset in itertools.combinations(items, size))
    return [set(subset) for subset in subsets if not referee.broken(subset, in_order=False)]


def tabulated(table, theta=0.0):
    """The values of every item to some tests, shaped (tests, items), as shadow tests ask for them."""
    return ValueTable(table.astype(np.float32), np.broadcast_to(theta, len(table)))


class Driver:
    """Fixed-length tests by maximum information at the estimate, for simulees from N(0, 1)."""

    def __init__(self, bank, blueprint, length, estimator="EAP"):
        self.items, self.length, self.estimator = ItemSet(bank.usable()), length, estimator
        self.compiled = compile_blueprint(blueprint, self.items, bank.attribute_names, length, length)
        self.tables = ScoringTables(self.items, (-5, 5), Prior(0, 1), length)
        self.information = self.items.information(np.linspace(-5, 5, 2001)).T.astype(np.float32, order="C")
        self.values = np.maximum(self.information / self.information.max(axis=1, keepdims=True), 1e-15)
        self.assembler = Assembler(self.compiled, TypicalValues(np.linspace(-5, 5, 41), self.values[::50]), Progress())

    def run(self, count, seed, *, ineligible=None, top=1, tests=None):
        """The items given (count, length), and each test's information at its simulee's true theta."""
        rng = np.random.default_rng(seed)
        truth, draws = rng.normal(size=count), rng.random((count, len(self.items)), np.float32)
        tests = tests or self.assembler.start(count, ineligible, Progress())
        scorer, rows, theta, given = Scorer(self.tables, self.estimator, count), np.arange(count), np.zeros(count), []
        scorer.start(count)
        for _ in range(self.length):
            item = tests.pick(rows, tabulated(self.values[_point(theta)], theta), top, rng.random(count))
            below = self.items.own_probability(item, truth).cumsum(axis=0)[:-1]
            scorer.add(item, np.minimum((draws[rows, item] > below).sum(axis=0), self.items.max_score[item]))
            theta = scorer.theta(count)
            given.append(item)
        given = np.array(given).T
        return given, self.information[_point(truth)[:, None], given].sum(axis=1)


def _point(theta):
    return np.rint((theta.clip(-5, 5) + 5) * 200).astype(int)


class ExactTests:
    """The textbook shadow test: an exact solve before every item."""

    def __init__(self, compiled, count):
        self.compiled, self.given = compiled, [[] for _ in range(count)]
        self.stage, self.place = (compiled.ranks(within_passages=within) for within in (False, True))

    def pick(self, rows, values, top, uniform):
        return np.array([self._next(self.given[row], values.table[row].astype(float)) for row in rows])

    def best(self, given, value):
        """The items of the best form that has those `given`, and that can be finished in order."""
        compiled, passage_of, items = self.compiled, self.compiled.passage_of, len(value)
        lower, upper = np.zeros(compiled.columns), np.ones(compiled.columns)
        if given:
            last = given[-1]
            left = np.isin(passage_of, list(set(passage_of[given]) - {passage_of[last], -1}))
            earlier = (passage_of == passage_of[last]) & (self.place < self.place[last])
            upper[:items][left | earlier | (self.stage < self.stage[last])] = 0
            lower[given] = upper[given] = 1
        value = np.append(value, np.zeros(compiled.columns - items))
        return np.flatnonzero(best_form(compiled.rows, Progress(), value, lower=lower, upper=upper, gap=1e-4)[:items])

    def _next(self, given, value):
        passage_of = self.compiled.passage_of
        current = passage_of[given[-1]] if given else -1
        rest = [item for item in self.best(given, value) if item not in given]
        given.append(min(rest, key=lambda i: (current < 0 or passage_of[i] != current, self.stage[i], -value[i])))
        return given[-1]


def shares_of_exact(driver, count, seed=1):
    """Each shadow test's information at the estimate, as a share of an exact solve's from the same items given.

    It is shaped (count, length). Nested sets need no shadow test, and their best one is taken to be exact.
    """
    if tree_of(driver.compiled):
        return np.ones((count, driver.length))
    tests, exact, shares = driver.assembler.start(count, None, Progress()), ExactTests(driver.compiled, count), []

    def pick(rows, values, top, uniform):
        items = tests.pick(rows, values, top, uniform)
        for given, item, rest, value in zip(exact.given, items, tests._forms, values.table.astype(float), strict=True):
            shares.append(value[[*given, item, *rest[rest >= 0]]].sum() / value[exact.best(given, value)].sum())
            given.append(int(item))
        return items

    driver.run(count, seed, tests=SimpleNamespace(pick=pick))
    return np.reshape(shares, (-1, count)).T


_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Referee:
    """Judges one test at a time, in plain Python, from the rules' own definitions."""

    def __init__(self, bank, blueprint):
        self.blueprint = blueprint
        self.records = [
            {"Item id": item.id, "points": len(item.locations)}
            | dict(zip(bank.attribute_names, item.attributes, strict=True))
            for item in bank.usable()
        ]
        self.passage = [record[blueprint.passages] if blueprint.passages else "" for record in self.records]
        self.rules = [(rule, self._sets(rule)) for rule in blueprint.rules if rule.on]

    def _sets(self, rule):
        """For each of a rule's sets, its members (items' positions or passages' ids) and their weights."""
        if rule.kind == "order":
            return []
        sets, each = {}, getattr(rule, "each", None)
        for position, record in enumerate(self.records):
            member = position if getattr(rule, "unit", "") == "item" else self.passage[position]
            matches = not rule.where or any(all(_holds(c, record) for c in group) for group in rule.where)
            if matches and member != "" and (not each or record[each]):
                source = {"count": None, "points": "points"}.get(getattr(rule, "measure", "count"), "attribute")
                weight = float(record[rule.attribute if source == "attribute" else source]) if source else 1
                sets.setdefault(record[each] if each else "", {})[member] = weight
        return list(sets.values()) or [{}]

    def broken(self, test, *, in_order=True):
        """The descriptions of the rules that a list of items' positions breaks."""
        test = [int(item) for item in test]
        passages = [self.passage[item] for item in test]
        chosen = {*test, *passages}
        found = [
            rule.describe() for rule, sets in self.rules if not all(_meets(rule, s, chosen, passages) for s in sets)
        ]
        if len(set(test)) < len(test):
            found.append("an item is repeated")
        runs = [passage for passage, _ in itertools.groupby(passages) if passage]
        if in_order and len(set(runs)) < len(runs):
            found.append("a passage is split")
        for within in (False, True) if in_order else ():
            orders = [rule for rule, _ in self.rules if rule.kind == "order" and rule.within_passages == within]
            keys = [[_place(rule, self.records[item][rule.attribute]) for rule in orders] for item in test]
            for k in range(1, len(test)):
                if keys[k] < keys[k - 1] and (not within or passages[k] == passages[k - 1] != ""):
                    found.append("out of order")
        return found


def _holds(condition, record):
    text = record[condition.attribute]
    if condition.number is None:
        return (text in condition.values) == (condition.comparison == "in")
    return text not in ("", "NA") and _COMPARE[condition.comparison](float(text), condition.number)


def _meets(rule, weights, chosen, passages):
    present = [member for member in chosen if member in weights]
    if rule.kind == "passage size":
        amounts = [passages.count(passage) for passage in present]
    elif rule.kind == "amount":
        total = sum(weights[member] for member in present)
        amounts = [total] if rule.measure != "mean" else [total / len(present)] if present else []
    else:
        counts = {"enemies": (0, 1), "required": (len(weights),), "excluded": (0,), "all or none": (0, len(weights))}
        return len(present) in counts[rule.kind]
    low, high = -np.inf if rule.minimum is None else rule.minimum, np.inf if rule.maximum is None else rule.maximum
    return all(low - 1e-9 <= amount <= high + 1e-9 for amount in amounts)


def _place(rule, text):
    listed = rule.values.index(text) if text in rule.values else len(rule.values)
    return listed, text == "", float(text) if text.isdigit() else 0, text
