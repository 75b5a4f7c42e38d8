"""The student groups that may be reported. No result is ever computed for one that may not."""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads scipy.sparse on first use

from engine.irt.models import Bools, Floats, Ints
from engine.irt.people import Grouping

ALL = "all"


class Groups:
    """Everyone, and each "column=value" that can be shown without disclosing a group of under `smallest` students.

    A row stands for `freq` students, each with the sampling `weight`. `names` and `counts` cover the groups shown;
    `listed` names the suppressed ones too, in their places.
    """

    def __init__(
        self,
        groupings: Sequence[Grouping],
        rows: int,
        smallest: int,
        freq: Floats | None = None,
        weight: Floats | None = None,
    ) -> None:
        # Students who share all their groups make a cell, and sums are taken over cells.
        cell, cells = np.zeros(rows, np.intp), 1
        for grouping in groupings:
            cell = cell * len(grouping.labels) + grouping.codes
            number = np.cumsum(np.bincount(cell) > 0) - 1
            cell, cells = number[cell], int(number[-1]) + 1
        example = np.empty(cells, np.intp)
        example[cell] = np.arange(rows)
        starts = np.cumsum([1, *(len(grouping.labels) for grouping in groupings)])
        own = [
            np.zeros(cells, np.intp),
            *(start + g.codes[example] for start, g in zip(starts, groupings, strict=False)),
        ]
        pointers = len(own) * np.arange(cells + 1, dtype=np.int32)
        members = scipy.sparse.csr_array(
            (np.ones(pointers[-1]), np.column_stack(own).ravel().astype(np.int32), pointers), shape=(cells, starts[-1])
        )
        overlap = (members.T @ (members * np.bincount(cell, freq, cells)[:, None])).toarray()
        shown = ~suppressed(overlap, np.searchsorted(starts, np.arange(starts[-1]), side="right"), smallest)

        self.listed = (ALL, *(f"{grouping.name}={label}" for grouping in groupings for label in grouping.labels))
        self.names = tuple(name for name, kept in zip(self.listed, shown, strict=True) if kept)
        self.counts: Floats = overlap.diagonal()[shown]
        self._cell = cell.astype(np.int32)  # 32-bit indices save a quarter of each matrix of shares
        self._weight = np.ones(rows) * (1 if freq is None else freq) * (1 if weight is None else weight)
        members = scipy.sparse.csr_array(members[:, np.flatnonzero(shown)])
        self._members = scipy.sparse.csr_array(members * (1 / (members.T @ np.bincount(cell, self._weight, cells))))

    def shares(self, index: Ints, size: int) -> "scipy.sparse.csr_array":
        """Each group's weight in `size` bins, shaped (bins, groups), given each row's bin. Columns add to 1."""
        by_cell = scipy.sparse.csr_array(
            (self._weight, (index.astype(np.int32), self._cell)), shape=(size, self._members.shape[0])
        )
        return scipy.sparse.csr_array(by_cell @ self._members)

    def mean(self, values: Floats) -> Floats:
        """Each group's mean of a column (rows,)."""
        return self._members.T @ np.bincount(self._cell, self._weight * values, self._members.shape[0])


def suppressed(overlap: Floats, column: Ints, smallest: int) -> Bools:
    """Which groups to hide, given how many students each two share, and each one's column. Group 0 is everyone.

    Within a column, hidden groups add up to at least `smallest` students, so subtraction from everyone gives nothing
    away. Across columns, no sum or difference of groups that are shown equals a small group, and no two of them
    differ by only a few students.
    """
    size = overlap.diagonal()
    secret = (size < smallest) & (column > 0)
    hidden = secret.copy()
    # Comparing two such groups describes the few students who are in only one of them.
    apart = size[:, None] + size - 2 * overlap
    alike = (apart > 0) & (apart < smallest) & (column > 0)
    while True:
        if (extra := _exposing(overlap, column, secret, hidden, smallest)).size:
            hidden[extra[size[extra].argmin()]] = True
        elif (extra := np.flatnonzero(alike[~hidden].any(axis=0) & ~hidden)).size:
            least = extra[size[extra].argmin()]
            hidden[least] = secret[least] = True
        else:
            return hidden


def _exposing(overlap: Floats, column: Ints, secret: Bools, hidden: Bools, smallest: int) -> Ints:
    """Groups of which one more must be hidden; none once all is safe."""
    size = overlap.diagonal()
    for own in (column == k for k in np.unique(column[hidden])):
        if size[own & hidden].sum() < smallest and (own & ~hidden).any():
            return np.flatnonzero(own & ~hidden)
    shown = np.flatnonzero(~hidden)
    if secret.any():
        shared = overlap[np.ix_(shown, secret)]
        recipe = np.linalg.pinv(overlap[np.ix_(shown, shown)], 1e-12, hermitian=True) @ shared
        for k in np.flatnonzero(size[secret] - (recipe * shared).sum(axis=0) < 1e-4):
            if (used := shown[(np.abs(recipe[:, k]) > 1e-6) & (shown > 0)]).size:
                return used
    return shown[:0]
