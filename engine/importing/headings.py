"""Splitting the start of a table into its titles, its one or two rows of headings, and its body."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.importing.layout import find_headings, key
from engine.numbers import MISSING, parse_number


class Top(NamedTuple):
    """The start of a table: its titles, its headings (none if it has no row of them) and the first rows of its body.

    The body starts on `first_line`. Above it are `rows_above` rows that are not blank.
    """

    titles: tuple[str, ...]
    headings: list[str]
    body: list[list[str]]
    first_line: int
    rows_above: int

    @property
    def width(self) -> int:
        """The number of cells in the longest row."""
        return max(map(len, (self.headings, *self.body)))


def find_top(
    sample: Sequence[tuple[int, list[str]]], expected: Collection[str], *, always_headed: bool, unheaded_row_names: bool
) -> Top:
    """Split a table's first rows into titles, headings and body.

    `sample` holds the rows that are not blank, each after its line number. `expected` are the keys of likely headings.
    `always_headed` takes even a row of numbers as headings. `unheaded_row_names` allows for R's write.table, which has
    no cell above its row names.
    """
    lines, rows = [line for line, _ in sample], [row for _, row in sample]
    start, headed = find_headings(rows, expected)
    titles = tuple(" ".join(filter(None, row)) for row in rows[:start])
    if not (headed or always_headed):
        return Top(titles, [], rows[start:], lines[start], start)
    last, headings = start, [" ".join(cell.split()) for cell in rows[start]]
    if (
        unheaded_row_names
        and rows[start + 1 :]
        and all(len(r) == len(headings) + 1 and r[-1] for r in rows[start + 1 :])
    ):
        headings.insert(0, "")
    else:
        for upper in (start, start - 1):
            if 0 <= upper < len(rows) - 2 and lines[upper + 1] == lines[upper] + 1:
                pair = _HeadingRows(rows[upper], rows[upper + 1], rows[upper + 2 :])
                if pair.lower_is_headings() if upper == start else pair.upper_is_headings(expected):
                    last, headings = upper + 1, pair.joined()
                    break
    return Top(titles, headings, rows[last + 1 :], lines[last] + 1, last + 1)


class _HeadingRows:
    """Two rows that may both be headings, as when "Estimates" is merged above "theta" and "se"."""

    def __init__(self, upper: list[str], lower: list[str], body: Sequence[list[str]]) -> None:
        width = max(len(upper), len(lower))
        self._upper, self._lower = (
            [" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in (upper, lower)
        )
        self._body = body
        self._uses = Counter(map(key, self._lower))
        # Each upper heading's columns. It reaches over the blanks, or the repeats of itself, to its right.
        self._spans: list[list[int]] = []
        for j, (above, below) in enumerate(zip(self._upper, self._lower, strict=True)):
            if below and below != above:
                if self._spans and self._spans[-1][-1] == j - 1 and above in ("", self._upper[self._spans[-1][0]]):
                    self._spans[-1].append(j)
                elif above:
                    self._spans.append([j])

    def lower_is_headings(self) -> bool:
        """Whether the lower row is not data, but divides an upper heading into columns with words or with 1, 2, 3."""
        wide = [span for span in self._spans if len(span) > 1]
        counting = {j for span in wide if self._counts(span) for j in span}
        if any(parse_number(cell) is not None for j, cell in enumerate(self._lower) if j not in counting):
            return False
        if counting:  # a row of data that happens to read 1, 2, 3 would also have values in the other columns
            others = [j for j, above in enumerate(self._upper) if above and not any(j in span for span in wide)]
            return bool(others) and all(self._lower[j] in ("", self._upper[j]) for j in others)
        return any(self._lower[j] not in MISSING and self._holds_numbers(j) for span in wide for j in span[1:])

    def upper_is_headings(self, expected: Collection[str]) -> bool:
        """Whether the upper row is not a title, but supplies what the lower row's headings lack."""
        blank = [j for j, cell in enumerate(self._lower) if not cell and any(self._cells(j))]
        if blank == [0] and key(self._upper[0]) not in expected:  # a title may stand above R's row names
            blank = []
        if blank and all(self._upper[j] and parse_number(self._upper[j]) is None for j in blank):
            return True
        return sum(map(self._is_repeated, self._spans)) > 1

    def joined(self) -> list[str]:
        """Give each column its lower heading, or else its upper one, or both if the lower is a number or repeats."""
        headings = [below or above for above, below in zip(self._upper, self._lower, strict=True)]
        for span in self._spans:
            if self._counts(span) or self._is_repeated(span):
                for j in span:
                    headings[j] = f"{self._upper[span[0]]} {self._lower[j]}"
        return headings

    def _counts(self, span: Sequence[int]) -> bool:
        return [self._lower[j] for j in span] == [str(k) for k in range(1, len(span) + 1)]

    def _is_repeated(self, span: Sequence[int]) -> bool:
        return any(self._uses[key(self._lower[j])] > 1 for j in span)

    def _holds_numbers(self, column: int) -> bool:
        cells = [cell for cell in self._cells(column) if cell not in MISSING]
        return bool(cells) and all(parse_number(cell) is not None for cell in cells)

    def _cells(self, column: int) -> list[str]:
        return [row[column] for row in self._body if column < len(row)]
