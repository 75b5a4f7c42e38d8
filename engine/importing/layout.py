"""Comparing headings and values, and finding a table's separator, its row of headings and any row of totals."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import median_high
from typing import Literal

from engine.numbers import MISSING, parse_number

SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 30
NO_HEADINGS = f"no headings in its first {MAX_TITLE_ROWS} rows"  # for messages

HiddenRows = Literal["read", "leave out"]  # what becomes of the rows that a workbook hides or filters out

SUMMARIES = frozenset({"total", "totals", "grand total", "sum", "mean", "average", "median"})

_SUMMARY_ROWS = 8
_SAMPLE_CHARACTERS = 2000
_DECIMAL = re.compile(r"\d[.,]\d")
_ONE_COLUMN = "\x1f"


def key(heading: str) -> str:
    """Strip a heading of case, spaces and punctuation, so that "Item ID" and "item_id" are the same column."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def headed(headings: Iterable[str], synonyms: Iterable[str]) -> str | None:
    """Find the heading that matches the earliest of `synonyms`, whatever its case, spaces and punctuation."""
    by_key = {key(heading): heading for heading in headings if heading}
    return next((by_key[key(name)] for name in synonyms if key(name) in by_key), None)


def tidied(text: str) -> str:
    """Give a value with single spaces and the usual form of each character, so that only letter case can differ."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each counted text to the commonest of those that differ from it only in case, spacing or Unicode form."""
    usual: dict[str, str] = {}
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return {text: usual.setdefault(tidied(text).casefold(), text) for text, _ in ranked}


def words(heading: str) -> list[str]:
    """Split a heading into words and numbers, in lower case. "ThetaEAP_2" gives theta, eap and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", heading)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def _is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def find_separator(lines: Sequence[str]) -> str:
    """Choose the separator that splits the headings as it does the rows, and that leaves the most numbers whole.

    For a table of one column, it is a control character that the text is not expected to hold.
    """
    lines = [line[:_SAMPLE_CHARACTERS] for line in lines[: 2 * MAX_TITLE_ROWS]]
    best, best_score = _ONE_COLUMN, (False, 0, 0)
    for separator in "\t;|, ":
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
        split = [row for row in rows if len(row) > 1]
        # Titles can outnumber the rows of a short table, so the later lines decide.
        if not split or (2 * len(split) < len(rows) and len(rows[-1]) < 2):
            continue
        numbers = median_high(sum(map(_is_number, row)) for row in split[len(split) // 2 :])
        width = median_high(map(len, split))
        least = width - 1 if separator in "\t " else width  # R gives row names no heading
        wide = (row for row in split if len(row) >= least)
        headed = any(not (any(map(_is_number, row)) or _DECIMAL.search(separator.join(row))) for row in wide)
        score = (headed and bool(numbers), numbers, 0 if numbers else len(split))
        # In "Grade 3 Math, Basic, 420" the spaces would leave more numbers than the commas do.
        only_pads = separator == " " and best_score[0] and all(f"{best} " in line for line in lines[len(lines) // 2 :])
        if score > best_score and (separator != " " or numbers > 1) and not only_pads:
            best, best_score = separator, score
    if best == ",":
        first = next((n for n, line in enumerate(lines) if _is_number(line)), 0)
        if first and "," not in lines[first - 1] and all(map(_is_number, lines[first:])):
            return _ONE_COLUMN  # one heading over numbers with decimal commas
    return best


def find_headings(rows: Sequence[Sequence[str]], expected: Collection[str]) -> tuple[int, bool]:
    """Find the index at which the table starts among `rows`, and whether that row holds headings. No row may be blank.

    Headings are words above columns of numbers. The `expected` keys tell them from a title that is just as wide.
    """
    filled = [[(j, cell) for j, cell in enumerate(row) if cell not in MISSING] for row in rows[: 2 * MAX_TITLE_ROWS]]
    numbers = [{j for j, cell in row if _is_number(cell)} for row in filled]
    numeric = set().union(*numbers[len(numbers) // 2 :])
    usual = median_high(len(row) for row in filled[len(filled) // 2 :])
    best, best_score = None, (0, 0)
    widest_data = 0
    for n, row in enumerate(filled[:MAX_TITLE_ROWS]):
        known = sum(key(cell) in expected for _, cell in row)
        worded = sum(j in numeric and j not in numbers[n] for j, _ in row)
        if worded > len(numbers[n]) or (known and not numbers[n]) or (known > 1 and worded):
            if best_score[0]:  # a row of answer keys A, B, C or a repeated heading must not displace real headings
                better = (known > best_score[0] and worded > 0) or (known > 0 and len(row) > best_score[1])
            else:
                better = (known, len(row)) >= best_score
            if better and (len(row) > widest_data or known > 1):
                best, best_score = n, (known, len(row))
        elif numbers[n] or not numeric:
            if best_score[0] > 1:
                break  # the rows have begun, and a second table below must not hide them
            widest_data = max(widest_data, len(row))
    if best is not None:
        beside_row_names = usual == 2 and len(rows[best]) == 2 and not rows[best][0]  # R heads a vector "","x"
        if best_score[0] or best_score[1] > 1 or usual == 1 or beside_row_names:
            return best, True
    first = next((n for n, row in enumerate(filled) if len(row) >= min(usual, 2)), 0)
    if not numeric:
        return next(n for n, row in enumerate(filled) if len(row) >= usual), True
    return first, False


def find_summary(rows: Sequence[Sequence[str]]) -> int | None:
    """Find the index of a row of totals or means among the last few `rows`, if there is one.

    Such a row opens with a word such as Total. A word that opens several rows is taken for the name of a group.
    """
    openers = [next(filter(None, map(str.strip, row)), "").casefold().rstrip(":") for row in rows]
    closing = range(len(rows))[-_SUMMARY_ROWS:]
    return next((n for n in closing if openers[n] in SUMMARIES and openers.count(openers[n]) == 1), None)
