"""Students' own category scores. Each category is measured as the default classification measures a whole test."""

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from itertools import combinations

import numpy as np

from engine.analyses.classification.method_default import as_measured
from engine.analyses.classification.method_irt import OnStudents
from engine.analyses.reliability.form_categories import labels_by_raw
from engine.analyses.reliability.rows import Rows, correlations_of, label_figures
from engine.analyses.reliability.total import TotalScores
from engine.analyses.reliability.without_items import reliability_without_items
from engine.arrays import Floats, Ints
from engine.classification import short_forms
from engine.classification.categories import CATEGORY_LEVELS, CategoryRules, category_level
from engine.classification.cohort import Cohort
from engine.classification.groups import ALL
from engine.classification.measurement import MeasurementModel
from engine.classification.rudner import NormalErrors
from engine.classification.suppression import TooFewStudents, require_enough, require_spread
from engine.classification.theta_scores import ThetaScores
from engine.errors import InputError, cause_of
from engine.importing.layout import key
from engine.irt.items import ItemSet
from engine.irt.metrics import THETA, ScoreMetric
from engine.irt.scales import LinearReporting, LinearScale, Metric, ReportingScale
from engine.irt.students import Students, Subscores
from engine.model.students import require_errors_in_units, tied_to_theta
from engine.progress import Progress

# A category's scores are on the total's scale only if their middle is this near to its mean, in its SDs, and their
# spread is within these multiples of its SD.
_FARTHEST, _SPREADS = 1.5, (0.3, 4.0)
_FEWEST_SCORES = 3
_MOST_BEND = 0.05  # SDs by which a conversion table may depart from a line, besides its rounding


def describe_students(
    rows: Rows,
    total: TotalScores,
    categories: Mapping[str, ItemSet],
    rules: CategoryRules,
    progress: Progress,
) -> list[str]:
    """Add the figures of each of the students' categories. Returns those measured without knowing their items.

    `categories` are the form's, which a student file's categories are matched to by name. A group has only its
    reliability, since its means in the categories could be subtracted from its total score's.
    """
    method = total.students
    if method is None or not method.population.are_people:
        return []
    students, spelled = method.population.students, {key(name): name for name in categories}
    shown, without_items, reliabilities = {}, [], []
    for each in students.subscores:
        progress.check()
        name = spelled.get(key(each.name)) or distinct_from_all(each.name)
        try:
            category = _Category(total, method, each, categories.get(name))
        except TooFewStudents:
            rows.remarks.append(f"The scores in {name} are suppressed, because too few students have different ones.")
            continue
        figures = category.observed()
        try:
            figures |= category.measured(rules)
        except InputError as error:
            rows.remarks.append(f"The scores in {name} have no reliability. {cause_of(str(error))}")
        if "reliability" in figures and np.isnan(figures["reliability"]):
            rows.remarks.append(f"The scores in {name} are too imprecise for their SEs alone to give a reliability.")
        if "reliability" in figures and not category.from_items:
            without_items.append(name)
        if "reliability" in figures and not category.on_scale and rules.cut:
            rows.remarks.append(f"The scores in {name} are not on the test's scale, so they have no level.")
        rows.add("students", name, category.metric, figures)
        if "reliability" in figures:
            rows.add("students", name, category.metric, {"reliability": category.reliabilities}, category.groups)
        shown[name] = each.score
        reliabilities.append(figures.get("reliability", np.nan))
    correlation = _correlations(students, list(shown.values()), total.test.smallest_group)
    rows.correlate("students", list(shown), correlation, np.array(reliabilities))
    return without_items


def distinct_from_all(name: str) -> str:
    """Give a category's name in a result, where "all" stands for the whole test."""
    return f"{name} (category)" if name == ALL else name


class _Category:
    """The students who have a score in one category, whose `items` may be known. Raises TooFewStudents."""

    def __init__(self, total: TotalScores, method: OnStudents, subscores: Subscores, items: ItemSet | None) -> None:
        self._total, self._method = total, method
        students, smallest = method.population.students, total.test.smallest_group
        scored = ~np.isnan(subscores.score)
        columns = (subscores.se, students.weight, students.freq)
        se, weight, freq = (None if each is None else each[scored] for each in columns)
        groups = tuple(each._replace(codes=each.codes[scored]) for each in students.groups)
        own = Students(subscores.score[scored], se, weight, freq, groups=groups)
        require_enough(own.count, smallest, "category")
        self._cohort = cohort = Cohort(own, smallest, method.groups)
        self.groups = cohort.groups.names
        require_spread(cohort.counts, smallest, "category")
        self.metric: Metric = subscores.metric or method.population.metric
        scores = self._on_test_scale(items)
        self.on_scale = scores is not None
        self._scores = scores or ThetaScores(cohort, ScoreMetric(self.metric))
        self._items = items if scores else None

    def _on_test_scale(self, items: ItemSet | None) -> ThetaScores | None:
        """Tie the scores to the total's theta, or give None if they are on a scale of their own."""
        total, method, scores = self._total, self._method, self._cohort.scores
        if self.metric == "raw":
            fits = items and self._cohort.students.whole and scores[0] >= 0 and scores[-1] <= items.perfect_score
            return ThetaScores(self._cohort, ScoreMetric("raw", items)) if fits else None
        if self.metric == "scale" and total.scale:
            score_metric = ScoreMetric("scale", scale=_straightened(total.scale, method.sd))
        elif self.metric == method.population.metric or (
            self.metric == "theta" and tied_to_theta(total.test, method.population.metric)
        ):
            score_metric = ScoreMetric(self.metric)
        else:
            return None
        found = ThetaScores(self._cohort, score_metric)
        near = abs(float(np.mean(found.limits)) - method.middle) < _FARTHEST * method.sd
        return found if near and _SPREADS[0] < found.spread / method.sd < _SPREADS[1] else None

    def observed(self) -> dict[str, float]:
        """Give the number of students, and their scores' mean and SD."""
        cohort = self._cohort
        return {"n": cohort.students.count, "mean": cohort.mean[0], "sd": np.sqrt(cohort.variance[0])}

    def measured(self, rules: CategoryRules) -> dict[str, float]:
        """Give the reliability and SEM and, on the test's scale, the labels' figures. Raises InputError."""
        measurement = self._measurement
        reliability = self.reliabilities[0]
        figures = {
            "reliability": reliability,
            "sem": np.sqrt(self._cohort.variance[0] * (1 - reliability)),
            "marginal_reliability": measurement.marginal_reliability[0],
        }
        if self.on_scale and rules.cut and (cut := self._total.cut(rules.cut)) is not None:
            labelled = self._labels(rules.cut, cut, rules.k) == np.arange(len(CATEGORY_LEVELS))[:, None]
            below, mean = measurement.chance_below(cut), self._cohort.groups.mean
            shares, truly_below = np.array([(mean(each)[0], mean(each * below)[0]) for each in labelled]).T
            figures |= label_figures(shares, truly_below)
        return figures

    @cached_property
    def reliabilities(self) -> Floats:
        """The reliability in each of the `groups`, or NaN where the SEs alone cannot give it. Raises InputError."""
        measurement = self._measurement
        if self.from_items or measurement.source != "own":
            return measurement.reliability
        return reliability_without_items(measurement)

    @cached_property
    def from_items(self) -> bool:
        """Whether the scores' errors are known from the category's items. Raises InputError."""
        return self._items is not None and self._measurement.is_from(self._items)

    @cached_property
    def _measurement(self) -> MeasurementModel:
        scores, cohort, population = self._scores, self._cohort, self._method.population
        if len(cohort.scores) < _FEWEST_SCORES:
            raise InputError("There are too few different scores.")
        if scores.score_metric.form:
            return MeasurementModel(scores, "summed", None)
        if population.shrunk and not self.on_scale:
            raise InputError("They are not on the test's scale, so it is not known how far they were shrunk.")
        prior = population.prior if population.shrunk else None
        estimator = "MLE" if population.estimator == "true" else population.estimator
        short = self._items is not None and len(self._items) <= short_forms.LONGEST
        model = partial(MeasurementModel, scores, prior=prior, form=self._items, estimator=estimator, short_form=short)
        if cohort.students.se is not None:
            require_errors_in_units(cohort.median_se, float(np.sqrt(cohort.variance[0])), "Their SEs", "scores")
            # Not through its cache, which would keep every category's rows in memory.
            return as_measured.__wrapped__(model("own"))
        if self._items is None:
            raise InputError("That needs their SEs, or the category's items on the form.")
        return model(NormalErrors(THETA, self._items))

    def _labels(self, number: int, cut: float, k: float) -> Ints:
        """Label each row against the cut with this `number`, which is `cut` on theta."""
        cohort, score_metric, cuts = self._cohort, self._scores.score_metric, self._total.test.cuts
        if score_metric.form:
            return labels_by_raw(score_metric.form, self._total.limits, cut, k)[cohort.students.score.astype(np.intp)]
        if cohort.students.se is None:
            assert self._items
            theta = self._scores.theta
            return category_level(theta, NormalErrors(THETA, self._items).se(theta), cut, k)[cohort.index]
        score = cuts.values[number - 1] if cuts.metric == self.metric else score_metric.score(np.array([cut]))[0]
        return category_level(cohort.students.score, cohort.se, score, k)


@lru_cache(64)
def _straightened(scale: ReportingScale, sd: float) -> ReportingScale:
    """Give the line that a conversion table follows on theta, as most do. Any other scale is returned as it is.

    A category has raw scores of its own, so its scale scores come from that line and not from the table's rows.
    """
    if not scale.form:
        return scale
    raw = scale.form.possible_scores.astype(float)
    theta, score = scale.form.theta_at(raw), scale.convert(raw)
    inside = np.isfinite(theta) & (score > score[0]) & (score < score[-1])
    if len(np.unique(score[inside])) < 3:
        return scale
    slope, intercept = np.polyfit(theta[inside], score[inside], 1)
    if np.abs(slope * theta[inside] + intercept - score[inside]).max() > 0.5 + _MOST_BEND * sd * slope:
        return scale
    return LinearReporting(LinearScale(slope=slope, intercept=intercept, lowest=score[0], highest=score[-1]))


def _correlations(students: Students, scores: list[Floats], smallest: int) -> Floats:
    """Correlate each pair of scores over the students who have both, unless those are too few."""
    count = np.ones(len(students.score)) if students.freq is None else students.freq
    weight = count if students.weight is None else count * students.weight
    found = np.full((len(scores), len(scores)), np.nan)
    for i, j in combinations(range(len(scores)), 2):
        both = ~np.isnan(scores[i] + scores[j])
        if count[both].sum() >= max(smallest, 3):
            found[i, j] = correlations_of(np.cov(scores[i][both], scores[j][both], aweights=weight[both], ddof=0))[0, 1]
    return found
