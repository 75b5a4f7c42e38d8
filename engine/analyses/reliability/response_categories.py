"""The coefficients that need each student's item scores: alpha, stratified alpha and the subscores' added value."""

from collections.abc import Mapping

import numpy as np

from engine.analyses.reliability.rows import Rows, correlations_of
from engine.arrays import Floats, Ints
from engine.classification.groups import ALL
from engine.classification.suppression import require_enough, require_spread
from engine.irt.items import ItemSet
from engine.irt.responses import MISSING, Responses
from engine.stats.alpha import added_value, alpha, feldt_raju, stratified_alpha
from engine.stats.item_scores import score_moments


def describe_responses(
    rows: Rows, responses: Responses, form: ItemSet, members: Mapping[str, Ints], smallest_group: int
) -> int:
    """Add the figures of the raw scores, and return the number of unanswered items, which earn no points.

    `members` are the positions of each category's items. Raises InputError if the responses do not fit the form, and
    TooFewStudents if they may not be reported.
    """
    scores = responses.scores_on(form)
    require_enough(len(scores), max(smallest_group, 2), "response file")
    require_spread(np.bincount(form.raw_scores(scores).astype(np.intp)), smallest_group, "response file")
    mean, covariance = score_moments(scores)
    mean, covariance = mean * form.weight, covariance * np.outer(form.weight, form.weight)

    figures = {"n": len(scores), **_statistics(mean, covariance, np.arange(len(form)))}
    if members:
        rest = np.setdiff1d(np.arange(len(form)), np.concatenate(list(members.values())))
        figures["stratified_alpha"] = stratified_alpha(covariance, [*members.values(), *([rest] if rest.size else [])])
    rows.add("responses", ALL, "raw", figures)
    alphas = []
    for name, own in members.items():
        figures = _statistics(mean, covariance, own)
        figures |= {
            f"prmse_{key}": each for key, each in added_value(covariance, own, figures["alpha"])._asdict().items()
        }
        unequal = added_value(covariance, own, figures["feldt_raju"])
        figures["feldt_raju_gain"] = unequal.subscore - unequal.total
        rows.add("responses", name, "raw", figures)
        alphas.append(figures["alpha"])
    if members:
        counted = np.array([np.isin(np.arange(len(form)), own) for own in members.values()], float)
        rows.correlate("responses", list(members), correlations_of(counted @ covariance @ counted.T), np.array(alphas))
    return int(np.count_nonzero(scores == MISSING))


def _statistics(mean: Floats, covariance: Floats, members: Ints) -> dict[str, float]:
    own = covariance[np.ix_(members, members)]
    sd, reliability = float(np.sqrt(max(own.sum(), 0))), alpha(own)
    sem = sd * float(np.sqrt(np.maximum(1 - reliability, 0)))
    return {
        "mean": float(mean[members].sum()),
        "sd": sd,
        "alpha": reliability,
        "sem": sem,
        "feldt_raju": feldt_raju(own),
    }
