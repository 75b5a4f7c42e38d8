"""An attempt, by integer programming, to recover from a report how many of a group are in a level.

The unknowns are the students at each raw score in each crossing of the groups. The reader has the tables of the
workbook and of the chapter, each group's size, which groups lie within which, and every method's formulas.
"""

import re

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from engine.analyses.classification.settings import BetaBinomial, Guo, Lee
from engine.blocks.content import NumberStyle
from engine.classification.ranges import Range, RangeRules
from engine.classification.settings import CutSet
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from engine.report.compose import compose
from tests.analyses import project_of
from tests.blocks import tables_in
from tests.projects import finished
from tests.students import listed, make, rasch_form, respond, values

ITEMS = rasch_form(12)
SCORES = np.arange(13)
CUTS = {"The test's cuts": (5, 9), "Lower": (4, 8), "Higher": (5, 10)}
ESTIMATES = Lee(name="Estimates", true_scores="estimates")
RESCALED = BetaBinomial(name="Rescaled", rescale=True, reliability=None)
LINEAR = ("accuracy", "consistency", "false_positive", "false_negative", "true_share", "expected_share")
LINEAR += ("acc_table", "con_table")


def school_project(seed, rules):
    """Four schools in two districts. The response file has one student more than the student file."""
    rng = np.random.default_rng(seed)
    sizes = [rng.integers(*limits) for limits in ((6, 20), (10, 35), (16, 70), [(20, 90), (310, 420)][seed % 2])]
    school = np.repeat(np.arange(4, dtype=np.uint8), sizes)
    responses = respond(rng, ITEMS, rng.normal(np.append(rng.normal(0, 1.1, 3), 0)[school], 0.8))
    district = np.uint8([0, 1, 0, 1])[school]
    groups = (Grouping("school", tuple("abcd"), school), Grouping("district", ("x", "y"), district))
    scored = np.arange(len(school)) != sizes[0] + sizes[1]
    raw = responses.sum(axis=1)
    test = make(
        ITEMS,
        CUTS["The test's cuts"],
        "raw",
        population=listed(raw[scored], [each._replace(codes=each.codes[scored]) for each in groups], "raw"),
        responses={"Responses": Responses(tuple(item.id for item in ITEMS), responses, groups=groups)},
        cut_sets=[CutSet(name=name, metric="raw", values=cuts) for name, cuts in list(CUTS.items())[1:]],
    )
    truth = np.zeros((2, 4, len(SCORES)))
    np.add.at(truth, (1 - scored, school, raw), 1)
    analyses = Lee(name="Latent", true_scores="latent"), ESTIMATES, RESCALED, Guo(name="Guo", responses="Responses")
    return project_of((test, *analyses), report={"ranges": rules}), truth


def printed_limits(column, cell):
    """What a cell says of its figure: a number is exact, as in Excel, and a range is read from its text."""
    if not isinstance(cell, Range):
        return (cell - 1e-6, cell + 1e-6) if isinstance(cell, float) and np.isfinite(cell) else None
    text = column.text(cell, NumberStyle(percent=False))
    if not (numbers := re.findall(r"[\d.]+", text)):
        return None
    rounding = 0.5 * 10.0 ** -len(numbers[0].partition(".")[2])
    low, high = float(numbers[0]) - rounding, float(numbers[-1]) + rounding
    return (-np.inf if text[0] == "≤" else low), (np.inf if text[0] == "≥" else high)


def in_level(cuts, level):
    return np.searchsorted(cuts, SCORES, side="right") == level


def per_student(test):
    """What a student with each score adds to each figure of the published method."""
    each = Grouping("score", tuple(map(str, SCORES)), SCORES.astype(np.uint8))
    rows = values(test.edited(population=listed(SCORES, [each], "raw"), smallest_group=1), ESTIMATES)
    return {
        (stat, key): np.array([rows[f"score={score}", stat, key] for score in SCORES])
        for group, stat, key in rows
        if group == "all" and stat in LINEAR
    }


class Reader:
    def __init__(self, project, truth):
        self.truth, self.rows, self.limits = truth, [], []
        self.schools = {"all": [0, 1, 2, 3], "district=x": [0, 2], "district=y": [1, 3]}
        self.schools |= {f"school={name}": [k] for k, name in enumerate("abcd")}
        self.titled = {project.group_names().title(name): name for name in self.schools}
        for file, school in np.ndindex(2, 4):
            row = np.zeros(truth.shape)
            row[file, school] = 1
            self.rows.append(row.ravel())
            self.limits.append((truth[file, school].sum(),) * 2)
        (self.test,) = project.tests
        self.analyses = iter(project.analyses)
        self.adds, self.rescaled = per_student(self.test), values(self.test, RESCALED)
        for table in tables_in(compose(*finished(project), workbook=True).sections):
            self.read(table)
        twice = project.with_duplicate(self.test, "Copy")
        for table in tables_in(
            compose(*finished(twice.edited(report=twice.report.edited(preset="classification")))).sections
        ):
            self.read_chapter(table)
        self.rows, (self.low, self.high) = np.array(self.rows), np.array(self.limits).T

    def total(self, group, by_score, both_files=False):
        row = np.zeros(self.truth.shape)
        row[: 1 + both_files, self.schools[group]] = by_score
        return row.ravel()

    def learn(self, group, by_score, limits, both_files=False):
        """That the group's mean of `by_score` lies within `limits`."""
        if limits is not None:
            self.rows.append(self.total(group, by_score, both_files))
            self.limits.append(np.array(limits) * (self.total(group, 1, both_files) @ self.truth.ravel()))

    def read(self, table):
        cells = [[printed_limits(*pair) for pair in zip(table.columns, row, strict=True)] for row in table.rows]
        title, own = table.title, CUTS["The test's cuts"]
        for row, limits in zip(table.rows, cells, strict=True):
            if title.startswith("Students in each level by group"):
                for level in range(3):
                    self.learn(self.titled[row[0]], in_level(own, level), limits[1 + level], "Guo" in title)
            elif title.startswith("Accuracy and consistency by level"):
                self.learn("all", in_level(own, int(row[0][-1]) - 1), limits[1], "Guo" in title)
            elif title.startswith("Sets of cuts and"):
                for level in range(3):
                    self.learn("all", in_level(CUTS[row[0]], level), limits[3 + level])
            elif title == "Each set at each cut":
                self.learn("all", CUTS[row[1]][int(row[0][-1]) - 2] <= SCORES, limits[2])
            elif title == "Each set by group":
                for level in range(3):
                    self.learn(self.titled[row[0]], in_level(CUTS[row[1]], level), limits[2 + level])
        if title == "Every index by group":
            analysis = next(self.analyses)
            for c, column in enumerate(table.columns[2:], 2):
                figures = {(row[0], row[1]): limits[c] for row, limits in zip(table.rows, cells, strict=True)}
                self.read_indices(analysis, self.titled[column.name], figures)

    def read_chapter(self, table):
        """Learn from the tables across tests, whose first test is this one."""
        for row in (row for row in table.rows if row[0] == self.test.name):
            shares = [printed_limits(*pair) for pair in zip(table.columns[-3:], row[-3:], strict=False)]
            for level, limits in enumerate(shares):
                if table.title.startswith("Students in each performance level"):
                    group = self.titled[row[1]] if table.headed else "all"
                    self.learn(group, in_level(CUTS["The test's cuts"], level), limits)

    def read_indices(self, analysis, group, figures):
        levels = [in_level(CUTS["The test's cuts"], level) for level in range(3)]
        guo = isinstance(analysis, Guo)
        for k, level in enumerate(levels, 1):
            self.learn(group, level, figures["observed_share", f"level{k}"], guo)
            if guo or analysis.id == RESCALED.id:
                self.learn(group, level, figures["expected_share", f"level{k}"], guo)
                column = [figures["acc_table", f"t{true}_o{k}"] or (0, 1) for true in (1, 2, 3)]
                self.learn(group, level, tuple(np.clip(column, 0, 1).sum(axis=0)), guo)
        if not guo and (mean := figures["mean", "all"]):
            self.learn(group, SCORES, mean)
            size, sd = self.total(group, 1) @ self.truth.ravel(), np.mean(figures["sd", "all"])
            self.learn(group, SCORES**2, sd**2 * (size - 1) / size + np.mean(mean) ** 2 + np.array([-1e-6, 1e-6]))
        if analysis.id == ESTIMATES.id:
            for name, by_score in self.adds.items():
                self.learn(group, by_score, figures[name])
            for cut in (1, 2):
                self.read_kappa(group, cut, figures)
        if analysis.id == RESCALED.id and (group, "model_accuracy", "all") in self.rescaled:
            rates = [self.rescaled[group, "model_accuracy_given_observed_level", f"level{k}"] for k in (1, 2, 3)]
            self.learn(group, np.nan_to_num(rates) @ levels, figures["accuracy", "all"])

    def read_kappa(self, group, cut, figures):
        """Kappa and consistency give the chance agreement p² + (1 - p)², where p is expected to reach the cut."""
        kappa, consistency = figures["kappa", f"cut{cut}"], figures["consistency", f"cut{cut}"]
        chances = [figures["chance", f"cut{cut}"]]
        if kappa and consistency:
            corners = [(c - k) / (1 - k) for c in np.clip(consistency, 0, 1) for k in np.clip(kappa, -1, 1 - 1e-9)]
            chances.append((min(corners), max(corners)))
        reaching = sum(self.adds["expected_share", f"level{k}"] for k in range(cut + 1, 4))
        most_reach = self.total(group, reaching - 0.5) @ self.truth.ravel() > 0
        for chance in filter(None, chances):
            away = np.sqrt(np.clip(chance, 0.5, 1) / 2 - 0.25)
            self.learn(group, reaching if most_reach else 1 - reaching, tuple(0.5 + away))

    def allows(self, row, least):
        """Whether some students fit all that was read, with at least so many in `row`."""
        constraints = [LinearConstraint(self.rows, self.low, self.high), LinearConstraint(row, least, np.inf)]
        found = milp(
            np.zeros(len(row)), constraints=constraints, integrality=np.ones(len(row)), options={"time_limit": 20}
        )
        assert found.status in (0, 2), found.message
        return found.status == 0

    def thin_levels(self):
        """Each group's levels, and its scores between two sets' cuts, that hold fewer than three students."""
        spans = {in_level(cuts, level).tobytes(): in_level(cuts, level) for cuts in CUTS.values() for level in range(3)}
        for group in self.schools:
            if self.total(group, 1) @ self.truth.ravel() >= 10:
                for span in spans.values():
                    if self.total(group, span) @ self.truth.ravel() < 3:
                        yield group, span

    def given_away(self):
        thin = self.thin_levels()
        return [(group, SCORES[span].tolist()) for group, span in thin if not self.allows(self.total(group, span), 3)]

    def levels_of_the_extra_student(self):
        spans = (in_level(CUTS["The test's cuts"], level) for level in range(3))
        return sum(self.allows(self.total("all", span, True) - self.total("all", span), 1) for span in spans)


@pytest.mark.parametrize("seed", [1, 4, 18])
def test_no_thin_level_can_be_recovered_from_a_report(seed):
    reader = Reader(*school_project(seed, RangeRules()))
    read = reader.rows @ reader.truth.ravel()
    assert len(read) > 200
    assert ((reader.low - 1e-6 <= read) & (read <= reader.high + 1e-6)).all(), "A printed range is untrue."
    assert list(reader.thin_levels())
    assert reader.given_away() == []
    assert reader.levels_of_the_extra_student() > 1


def test_the_same_reader_recovers_them_with_the_ranges_switched_off():
    reader = Reader(*school_project(0, RangeRules(on=False)))
    assert len(reader.given_away()) == len(list(reader.thin_levels())) > 0
    assert reader.levels_of_the_extra_student() == 1
