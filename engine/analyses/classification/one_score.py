"""What one observed score says about a student's true score and level, for an appeal or a parent's question."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from engine.analyses.classification.choices import default_first
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.marginal import ScoreChances, marginal_of
from engine.analyses.classification.method_irt import OnStudents
from engine.analyses.classification.run import method_of
from engine.arrays import Floats
from engine.blocks.content import Block, Column, Paragraph, Table
from engine.blocks.phrases import joined
from engine.errors import InputError
from engine.irt.scales import LinearScale
from engine.model.parts import typed_metric
from engine.model.sources import Sources
from engine.model.test import Test

COVERAGE = 0.9
_LEAST_MENTIONED = 0.005
# Scores that are rarer than this lie where the fitted distribution of ability says next to nothing.
_LEAST_CHANCE = 1e-9
_ROUNDING_ERROR = 1e-9
_OUT_OF_RANGE = "That is outside the test's range of scores."


class OneScore(NamedTuple):
    """A `score`, the `level` that it is reported in, from 0, and what is true of the students who get it.

    `chances` is the share of them in each true level, and `interval` holds the middle 90% of their true scores.
    """

    score: float
    level: int
    chances: Floats
    interval: tuple[float, float]


def interpret(sources: Sources, test: Test, score: float) -> OneScore:
    """Apply Bayes's rule to a score, with the errors of the test's default classification, or else of its first.

    The prior is all students' distribution of true ability, and never a group's, so equal scores get equal answers.
    Raises InputError.
    """
    analyses = default_first(sources, test)
    if not analyses:
        raise InputError("The test needs cuts and a classification, which gives its errors. Set them up in Cut Scores.")
    inputs = CLASSIFICATIONS.inputs(analyses[0], sources)
    method = method_of(inputs.test, inputs.settings)
    if isinstance(method, OnStudents) and method.population.are_people and not method.latent:
        # If scores stood for true abilities, the interval's ends would be other students' scores.
        method = method_of(inputs.test, inputs.settings.edited(true_scores="latent"))
    marginal = marginal_of(inputs.test, method)
    scale = test.scale if typed_metric(test) != test.cuts.metric and isinstance(test.scale, LinearScale) else None
    slope, intercept = (scale.slope, scale.intercept) if scale else (1.0, 0.0)
    lowest = scale.lowest if scale and scale.lowest is not None else -np.inf
    highest = scale.highest if scale and scale.highest is not None else np.inf
    if not lowest <= score <= highest:
        raise InputError(_OUT_OF_RANGE)
    own, shares = (score - intercept) / slope, marginal.shares / marginal.shares.sum()
    posterior = shares * _likelihood(marginal.observed(None), own)
    if posterior.sum() < _LEAST_CHANCE:
        raise InputError(f"Next to nobody scores {score:g} on this test. Check the score, and the test's population.")
    posterior /= posterior.sum()
    below = np.append(0, shares.cumsum()).clip(0, 1)
    true_level = np.searchsorted(marginal.true_cuts, ndtri((below[:-1] + below[1:]) / 2))
    ranks = np.interp([(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], np.append(0, posterior.cumsum()), below)
    low, high = (slope * marginal.true_score(ndtri(ranks)) + intercept).clip(lowest, highest).tolist()
    level = int(np.searchsorted(test.cuts.values, own + _ROUNDING_ERROR, side="right"))
    chances = np.bincount(true_level, posterior, len(test.cuts.values) + 1).astype(float)
    return OneScore(score, level, chances, (low, high))


def _likelihood(observed: ScoreChances, score: float) -> Floats:
    """Give each cell's chance of the score, or of its like where scores are continuous. Raises InputError."""
    scores, chances = observed.scores, observed.chances.clip(0)
    if not scores[0] <= score <= scores[-1]:
        raise InputError(_OUT_OF_RANGE)
    if (same := np.isclose(scores, score, rtol=0, atol=_ROUNDING_ERROR)).any():
        return chances[:, same].sum(axis=1)
    above = int(np.searchsorted(scores, score))
    if observed.listed:
        raise InputError(
            f"Nobody can score {score:g}. The nearest scores are {scores[above - 1]:g} and {scores[above]:g}."
        )
    share = (score - scores[above - 1]) / (scores[above] - scores[above - 1])
    likelihood: Floats = (1 - share) * chances[:, above - 1] + share * chances[:, above]
    return likelihood


def explained(found: OneScore, test: Test) -> list[Block]:
    """Put the answer in words that can be read to a parent, with a table of the chances."""
    names, places = test.cuts.level_names, 2 if typed_metric(test) == "theta" else 0
    low, high = (f"{end:z.{places}f}" for end in found.interval)
    counts = [
        f"{'more than 99' if chance > 0.995 else f'about {100 * chance:.0f}'} in {names[level]}"
        for level in np.argsort(-found.chances)
        if (chance := found.chances[level]) >= _LEAST_MENTIONED
    ]
    texts = [
        f"A score of {found.score:g} on {test.name} is reported as {names[found.level]}.",
        "No test is perfectly precise. A student's true score is the one that the test would give if luck played no "
        f"part. Of every 100 students who score {found.score:g}, about 90 have a true score from {low} to {high}.",
        f"By their true scores, those 100 students would be placed like this: {joined(counts)}.",
    ]
    columns = [Column("True level", "text"), Column("Chance", "proportion")]
    note = "The reported level is highlighted. The chances use the score alone, and nothing else about the student."
    rows = list(zip(names, found.chances.tolist(), strict=True))
    table = Table(
        f"Chance of each true level at a score of {found.score:g}", columns, rows, note, frozenset({(found.level, 1)})
    )
    return [*map(Paragraph, texts), table]
