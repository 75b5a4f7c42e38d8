"""What must be hidden or pooled, so that no figure describes only a few students.

A group's count, its count in each level and its total score are sums over its students. Whoever has those of some
groups has them for every sum and difference of the groups too, so it is these combinations that are examined.
"""

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints
from engine.classification.ranges import FEW
from engine.errors import InputError

_TOLERANCE = 1e-6
_CHUNK_CELLS = 5000
# A group whose SD is less than this share of everyone's has, in effect, one score.
LEAST_SPREAD = 0.1


class TooFewStudents(InputError):
    """Raised when a whole file is a small group.

    That is no mistake in the file, so an analysis ends in a result that says so.
    """


def require_enough(count: int, smallest: int, file: str) -> None:
    """Raise TooFewStudents if the `file` has fewer than `smallest` students."""
    if count < smallest:
        raise TooFewStudents(
            f"The results are suppressed, because the {file} has fewer than {smallest} students, the smallest group "
            "that may be reported."
        )


def require_spread(counts: Floats | Ints, smallest: int, file: str) -> None:
    """Raise TooFewStudents if nearly everyone has one score. `counts` are the students at each score."""
    if smallest >= FEW and _one_score(counts):
        raise TooFewStudents(
            f"The results are suppressed, because they would give away the score of nearly every student in the {file}."
        )


def alike(members: "scipy.sparse.csr_array", cell: Ints, scores: Floats, freq: Floats | None) -> Bools:
    """Find the groups whose scores are so alike that their mean and SD would give away those of their members.

    `members` is shaped (cells, groups), and marks the groups of each cell. `cell`, `scores` and `freq` are shaped
    (rows,).
    """
    freq = np.ones(len(cell)) if freq is None else freq
    centred = scores - np.average(scores, weights=freq)
    by_cell = np.column_stack(
        [np.bincount(cell, each, members.shape[0]) for each in (freq, freq * centred, freq * centred**2)]
    )
    size, total, squares = (members.T @ by_cell).T
    squares = squares - total**2 / np.maximum(size, 1)
    variance = by_cell[:, 2].sum() / freq.sum()
    found = (size > 0) & (squares < LEAST_SPREAD**2 * variance * size)
    # Where all but a few students have one score, they make the whole sum of squares, which rules out large groups.
    suspects = np.flatnonzero(~found & (size > 0) & (squares < FEW * np.ptp(scores) ** 2))
    cells = members[:, suspects].tocsc()
    rows = np.flatnonzero((cells.sum(axis=1) > 0)[cell])
    for group, start, stop in zip(suspects, cells.indptr[:-1], cells.indptr[1:], strict=True):
        own = rows[np.isin(cell[rows], cells.indices[start:stop])]
        found[group] = _one_score(np.bincount(np.unique(scores[own], return_inverse=True)[1], freq[own]))
    return found


def _one_score(counts: Floats | Ints) -> bool:
    """Whether all but one or two students, and most of them, have the same score."""
    return bool(counts.sum() - counts.max() < min(FEW, counts.sum() / 2))


def pools(counts: Floats | Ints, least: float) -> Ints:
    """Join neighbouring bins into runs of at least `least` students, and give the bin at which each run starts.

    If there are too few students in all, they make one run.
    """
    total, starts, reached = counts.cumsum(), [0], 0.0
    while (last := int(np.searchsorted(total, reached + least))) < len(total) and total[-1] - total[last] >= least:
        starts.append(last + 1)
        reached = total[last]
    return np.array(starts)


def suppressed(
    members: "scipy.sparse.csr_array", counts: Floats, column: Ints, smallest: int, secret: Bools, published: Bools
) -> Bools:
    """Choose which groups to hide.

    `members` is shaped (cells, groups), and marks the groups of each cell of `counts` students.
    Group 0 is everyone, and `column` numbers the grouping that each belongs to. `secret` groups are hidden whatever
    their size. Those that are `published` elsewhere are the last to be chosen, since hiding them protects nobody.
    """
    overlap = (members.T @ (members * counts[:, None])).toarray()
    size = overlap.diagonal()
    secret = (secret | (size < smallest)) & (column > 0)
    hidden, order = secret.copy(), np.lexsort((size, published))
    # Subtraction within a column is the usual case, and takes no algebra.
    for k in np.unique(column[secret]):
        for group in order[column[order] == k]:
            hidden[group] |= 0 < size[hidden & (column == k)].sum() < smallest
    basis = _basis(overlap, hidden)
    risky = _prominent(members, counts, basis, smallest)
    members, counts = members[risky], counts[risky]
    while True:
        recipes = basis @ (basis.T @ overlap)  # the combination of shown groups that comes nearest to each group
        known = size - (recipes * overlap).sum(axis=0) < _TOLERANCE * size
        exposing = np.hstack([recipes[:, secret & known], _isolating(members, counts, basis, smallest)])
        used = (np.abs(exposing) > _TOLERANCE * np.abs(exposing).max(axis=0)).any(axis=1) & (column > 0)
        if not used.any():
            return hidden & (secret | ~known)  # a star on what can be worked out would be a false promise
        # Hiding a group that the others add up to changes nothing by itself.
        redundant = recipes.diagonal() < 1 - _TOLERANCE
        hidden[np.lexsort((size, redundant, published, ~used))[0]] = True
        basis = _basis(overlap, hidden)


def _basis(overlap: Floats, hidden: Bools) -> Floats:
    """Find a basis of the shown groups' combinations, shaped (groups, rank), that is orthonormal over students."""
    values, vectors = np.linalg.eigh(overlap[np.ix_(~hidden, ~hidden)])
    kept = values > 1e-12 * values[-1]
    basis = np.zeros((len(hidden), kept.sum()))
    basis[~hidden] = vectors[:, kept] / np.sqrt(values[kept])
    return basis


def _stand_out(leverage: Floats, smallest: int) -> Bools:
    """Whether each leverage is high enough to belong to a combination of fewer than `smallest` students.

    If a combination of groups adds or subtracts just k students, each has a leverage of at least 1 / k.
    """
    return leverage * (smallest - 1) > 1 - _TOLERANCE


def _prominent(members: "scipy.sparse.csr_array", counts: Floats, basis: Floats, smallest: int) -> Ints:
    """Find the cells whose students stand out. A bound on leverage quickly rules out most of a large file."""
    bound = (members @ np.linalg.norm(basis, axis=1)) ** 2
    cells = np.flatnonzero(_stand_out(bound, smallest) & (counts < smallest))
    parts = np.array_split(cells, len(cells) // _CHUNK_CELLS + 1)
    return cells[_stand_out(np.concatenate([((members[part] @ basis) ** 2).sum(axis=1) for part in parts]), smallest)]


def _isolating(members: "scipy.sparse.csr_array", counts: Floats, basis: Floats, smallest: int) -> Floats:
    """The combinations, shaped (groups, any), in which all but a few students cancel out.

    It keeps the students who stand out, then the combinations that involve nobody else, and so on until neither
    shrinks. What is left has fewer than `smallest` students to a figure, and holds every sum or difference of so few.
    """
    while basis.size:
        rows = members @ basis
        kept = _stand_out((rows**2).sum(axis=1), smallest)
        members, counts, rows = members[np.flatnonzero(kept)], counts[kept], rows[kept]
        inside, vectors = np.linalg.eigh(rows.T @ (counts[:, None] * rows))
        if (whole := inside > 1 - _TOLERANCE).all():
            break
        basis = basis @ vectors[:, whole]
    return basis
