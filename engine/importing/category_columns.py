"""The columns of a student file that hold scores in reporting categories, and finding them by their headings."""

import re
from collections.abc import Sequence

from engine.importing.layout import key
from engine.irt.scales import Metric
from engine.settings import MAX_NAME_LENGTH, Name, Settings

_SCORE_WORDS: dict[Metric | None, str] = {
    "scale": r"scaled? ?score|scale|ss",
    "raw": r"raw ?score|raw|points(?: earned)?|number correct",
    "theta": r"theta(?: score)?|θ",
    None: r"sub ?score|score",
}
_SE_WORDS = r"c?sem|se|standard error"
# Scores of the whole test, or of another occasion, and figures that are no score.
_NO_CATEGORY = re.compile(
    r"\b(total|overall|composite|test|prior|previous|last|(19|20)\d\d|possible|max\w*|min|minimum|lower|upper|z)\b",
    re.IGNORECASE,
)


class CategoryColumns(Settings):
    """The headings of one reporting category's `score` and its `se`.

    `metric` is theirs, where it is not that of the total score.
    """

    name: Name
    score: str
    se: str | None = None
    metric: Metric | None = None


def category_of(heading: str, headings: Sequence[str]) -> CategoryColumns:
    """Read a column as a category's scores: its name and metric from its heading, and its SEs among `headings`."""
    name, metric = _split_score(heading) or (_spaced(heading), None)
    errors: dict[str, str] = {}
    for other in headings:
        if rest := _without(_spaced(other), _SE_WORDS):
            errors[key(rest)] = other
    # A category can have several scores, and an SE that names none of them is not that of its raw score.
    se = errors.get(key(heading)) or (None if metric == "raw" else errors.get(key(name)))
    return CategoryColumns(name=name[:MAX_NAME_LENGTH] or "Category", score=heading, se=se, metric=metric)


def usual_categories(headings: Sequence[str]) -> tuple[CategoryColumns, ...]:
    """Find the categories among headings such as "Algebra Score" and "Algebra SE". One alone is taken for none.

    A plain "score" needs its SE beside it. Of a category's several scores, one that has SEs is preferred.
    """
    scores = [each for each in headings if _split_score(each) and not is_error(each)]
    found: dict[str, CategoryColumns] = {}
    for each in (category_of(heading, headings) for heading in scores):
        earlier = found.get(key(each.name))
        better = earlier is None or (each.se and not earlier.se)
        if better and (each.se or each.metric) and not _NO_CATEGORY.search(each.name):
            found[key(each.name)] = each
    return tuple(found.values()) if len(found) > 1 else ()


def is_error(heading: str) -> bool:
    """Whether a heading is that of some score's standard errors."""
    return _without(_spaced(heading), _SE_WORDS) is not None


def _split_score(heading: str) -> tuple[str, Metric | None] | None:
    """Split a heading into a category's name and the metric that it states, if it has a word for a score."""
    for metric, pattern in _SCORE_WORDS.items():
        if (name := _without(_spaced(heading), pattern)) is not None:
            return (name, metric) if name else None
    return None


def _spaced(heading: str) -> str:
    """Put single spaces between a heading's words, however they are joined, and keep their letter case."""
    parted = heading if " " in heading else re.sub(r"(?<=[a-z\d])(?=[A-Z])|\.", " ", heading)
    return " ".join(re.sub(r"[_()\[\]]", " ", parted).split())


def _without(text: str, words: str) -> str | None:
    """Take these words off the end of the text, or else off its start. Returns None if they are at neither."""
    for pattern in (rf"(?:(.*?)[ :,-]+)??(?:{words})", rf"(?:{words})[ :,-]+(.*)"):
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            return found[1] or ""
    return None
