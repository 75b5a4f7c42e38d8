"""Phrases that a check's view and the notice of a contradiction share."""

from collections.abc import Sequence

from engine.blocks.phrases import joined

MOST_NAMED = 4


def raw_scores_text(scores: Sequence[float]) -> str:
    """Name some ascending raw scores within a sentence, as in "raw scores 12 and 30"."""
    names = [f"{raw:g}" for raw in scores]
    if len(names) > MOST_NAMED:
        return f"{len(names)} raw scores from {names[0]} to {names[-1]}"
    return f"raw score{'s' if len(names) > 1 else ''} {joined(names)}"
