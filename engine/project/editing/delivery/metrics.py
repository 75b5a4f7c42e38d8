"""Telling what a delivery's cuts and scores are on, and how its scores were estimated, or else asking."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from engine.errors import InputError
from engine.importing.answers import AnswerChoice, ImportQuestion
from engine.importing.delivery.choices import Asker
from engine.importing.delivery.students import StudentSource
from engine.irt.scales import LinearScale, Metric, TableScale
from engine.model.parts import items_of, main_form
from engine.model.test import Test

_METRICS = (
    AnswerChoice("scale", "The reporting scale"),
    AnswerChoice("theta", "θ (the items' own metric)"),
    AnswerChoice("raw", "Raw score"),
)
CUTS_METRIC = ImportQuestion(
    "cuts", "What are the cuts on?", "Neither the headings nor the numbers settle it.", _METRICS
)
SCORES_METRIC = ImportQuestion("scores", "What are the students' scores on?", "The headings do not say.", _METRICS)
_ESTIMATOR = ImportQuestion(
    "estimator",
    "How were the students' scores estimated?",
    "Bayesian scores are already pulled towards the mean, so the wrong answer gives wrong figures.",
    (
        AnswerChoice("MLE", "MLE, or from the raw score"),
        AnswerChoice("WLE", "WLE"),
        AnswerChoice("EAP", "EAP (Bayesian)"),
        AnswerChoice("MAP", "MAP (Bayesian)"),
    ),
)
_REACH = 4  # logits on either side of the items' middle, beyond which no cut lies


def estimator_of(found: StudentSource, asker: Asker) -> str:
    """Give the estimator that a table's headings settle, or else ask."""
    hint = found.estimator
    return hint.estimator if hint and hint.settled else str(asker.provisional(_ESTIMATOR))


def metric_of(cuts: Sequence[float], test: Test) -> Metric | None:
    """Give the one metric in which the test could have these cuts, or None if there are several or none.

    Without a reporting scale, whole numbers that are too large for either other metric are on one that is yet to come.
    """
    whole = all(float(cut).is_integer() for cut in cuts)
    spans = _spans(test)
    fitting = [
        m for m, (low, high) in spans.items() if low <= min(cuts) and max(cuts) <= high and (whole or m == "theta")
    ]
    if not fitting and whole and test.scale is None and "raw" in spans:
        return "scale"
    return fitting[0] if len(fitting) == 1 else None


def _spans(test: Test) -> dict[Metric, tuple[float, float]]:
    """Give the range that cuts can have in each metric that the test knows."""
    spans: dict[Metric, tuple[float, float]] = {}
    with suppress(InputError):
        items = items_of(test, main_form(test))
        middle, reach = (
            float(np.median(items.location)),
            _REACH / float(np.median(items.slope)) + np.std(items.location),
        )
        spans |= {"raw": (0, items.perfect_score), "theta": (middle - reach, middle + reach)}
    if isinstance(scale := test.scale, TableScale):
        spans |= {"raw": (0, scale.table[-1][0]), "scale": (scale.table[0][1], scale.table[-1][1])}
    elif isinstance(scale, LinearScale):
        low, high = spans.get("theta", (-_REACH, _REACH))
        spans["scale"] = (scale.slope * low + scale.intercept, scale.slope * high + scale.intercept)
    return spans
