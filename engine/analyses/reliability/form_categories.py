"""The category scores that a form's items would give, in each group's distribution of true ability."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from engine.analyses.reliability.rows import Rows, correlations_of, label_figures
from engine.analyses.reliability.total import Abilities, TotalScores
from engine.arrays import Floats, Ints
from engine.classification.categories import CATEGORY_LEVELS, CategoryRules, category_level
from engine.classification.form_scores import FormScoring
from engine.classification.groups import ALL
from engine.classification.lee import SummedErrors
from engine.classification.rudner import NormalErrors
from engine.irt.items import ItemSet
from engine.irt.metrics import THETA, ScoreMetric
from engine.irt.scales import Metric
from engine.stats.reliability import score_statistics


def describe_form(
    rows: Rows, total: TotalScores, form: ItemSet, categories: Mapping[str, ItemSet], rules: CategoryRules
) -> None:
    """Add the figures of the form's raw score and of each category's, and of the scores that those convert to."""
    cut, groups = total.cut(rules.cut), total.method.names
    abilities = total.abilities(() if cut is None else [cut])
    span = float(abilities.theta[0]), float(abilities.theta[-1])
    true_scores, errors = [], []
    for name, items in {ALL: form, **categories}.items():
        raw = SummedErrors(ScoreMetric("raw", items), span)
        rows.add("model", name, "raw", {"items": len(items), "points": items.perfect_score})
        scores: dict[Metric, Floats] = {"raw": raw.score_metric.by_raw}
        if name != ALL or total.method.summed:  # a total that is scored by pattern has no such conversion
            scores |= _converted(items, total)
        moments = {metric: raw.moments_of(by_raw, abilities.theta) for metric, by_raw in scores.items()}
        for metric, (mean, variance) in moments.items():
            rows.add("model", name, metric, score_statistics(mean, variance, abilities.weights), groups)
        if name != ALL:
            true_scores.append(moments["raw"][0])
            errors.append(abilities.everyone @ moments["raw"][1])
            if cut is not None:
                labels = labels_by_raw(items, total.limits, cut, rules.k)
                rows.add("model", name, "theta", _label_figures(raw, labels, abilities, cut))
    if len(categories) > 1:
        true = np.cov(true_scores, aweights=abilities.everyone, ddof=0)
        observed = true + np.diag(errors)
        rows.correlate("model", list(categories), correlations_of(observed), true.diagonal() / observed.diagonal())


def labels_by_raw(items: ItemSet, limits: tuple[float, float], cut: float, k: float) -> Ints:
    """Label each raw score from 0 to perfect, by its theta within `limits` and the SE that the information gives."""
    theta = _theta_by_raw(items, limits)
    return category_level(theta, NormalErrors(THETA, items).se(theta), cut, k)


@lru_cache(1)  # a category asks for it twice in a row
def _theta_by_raw(items: ItemSet, limits: tuple[float, float]) -> Floats:
    return items.theta_at(np.arange(items.perfect_score + 1.0)).clip(*limits)


def _converted(items: ItemSet, total: TotalScores) -> dict[Metric, Floats]:
    """Give the theta, and any scale score, that each raw score from 0 to perfect converts to."""
    scores: dict[Metric, Floats] = {"theta": _theta_by_raw(items, total.limits)}
    if total.scale:
        scores["scale"] = FormScoring(items, total.limits, total.scale).by_raw()
    return scores


def _label_figures(raw: SummedErrors, labels: Ints, abilities: Abilities, cut: float) -> dict[str, float]:
    # The SE grows at the ends, so that the lowest and highest scores can be Near while others are Below or Above.
    chances = (raw.moments_of((labels == label) * 1.0, abilities.theta)[0] for label in range(len(CATEGORY_LEVELS)))
    joint = np.column_stack(list(chances)).clip(0, 1) * abilities.everyone[:, None]
    return label_figures(joint.sum(axis=0), joint[abilities.theta < cut].sum(axis=0))
