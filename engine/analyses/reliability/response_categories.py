"""The coefficients that need each student's item scores: alpha, stratified alpha and the subscores' added value."""

from collections.abc import Mapping

import numpy as np

from engine.analyses.reliability.rows import Rows, correlations_of
from engine.analyses.reliability.total import TotalScores
from engine.arrays import Floats, Ints
from engine.classification.groups import ALL
from engine.classification.patterns import Patterns
from engine.classification.suppression import TooFewStudents, require_enough
from engine.irt.items import ItemSet
from engine.irt.responses import MISSING, Responses, given_other_items
from engine.stats.alpha import added_value, alpha, feldt_raju, stratified_alpha
from engine.stats.item_scores import score_moments

_MOST_LEFT_OUT = 0.95  # of the students. On an adaptive test, a few have most of any set of items by chance


def patterns_on(rows: Rows, total: TotalScores, responses: Responses, form: ItemSet) -> Patterns | None:
    """Give the responses of the students who took the form, or remark on why there are none to report.

    Raises InputError if the responses do not fit the form.
    """
    blank, smallest = responses.scores_on(form) == MISSING, total.test.smallest_group
    others = given_other_items(blank) | blank.all(axis=1)
    if others.mean() > _MOST_LEFT_OUT:
        rows.remarks.append("There is no coefficient alpha, because the students were given different items.")
        return None
    try:
        require_enough(int((~others).sum()), max(smallest, 2), "response file")
        patterns = Patterns(responses.of_students(~others), form, total.limits, smallest, total.method.groups)
    except TooFewStudents as reason:
        rows.remarks.append(f"There is no coefficient alpha. {reason}")
        return None
    if others.any():
        rows.remarks.append("Alpha leaves out the students whose blanks show that they did not take this form.")
    return patterns


def describe_responses(rows: Rows, patterns: Patterns, members: Mapping[str, Ints]) -> None:
    """Add the raw scores' figures, and each group's alpha. `members` are the positions of each category's items."""
    scores, form = patterns.scores, patterns.form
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
    if groups := patterns.groups.names[1:]:
        for name, own in {ALL: np.arange(len(form)), **members}.items():
            rows.add("responses", name, "raw", {"alpha": patterns.alpha_of(own)[1:]}, groups)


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
