"""The search for the best forms, from a start that meets every rule.

The aim is the least miss of the worst form. In most rounds one form, usually the worst, takes the best swap or pair of
swaps that keeps its rules, even if that is for the worse, and may not take back what it has lately given up (tabu
search; Glover, 1989). After some rounds with no gain it returns to its best and is disturbed, either by many valid
swaps at random or by one that may break rules. The next rounds mend those, and so reach forms that no valid swap leads
to. In the other rounds two forms trade items, which matters where good items are scarce.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints
from engine.assembly.constraints import TOLERANCE, LinearConstraints
from engine.assembly.forms.pairs import NO_SWAP, ranked_pairs
from engine.assembly.forms.request import Request, in_order
from engine.assembly.forms.start import first_forms
from engine.assembly.forms.swaps import Bundles, breach, swap_breach
from engine.assembly.solver import Deadline
from engine.progress import Progress

Ending = Literal["running", "rounds", "exact", "seconds", "stopped"]

_PATIENCE = 6  # rounds with no gain before a form returns to its best
_TABU_ROUNDS = 3
_TRADE_EVERY = 5
_WORST_SHARE = 0.8
_NO_MISS = 1e-9


class Assembled(NamedTuple):
    """The best forms after some `rounds`: each one's items, as positions in the order to give them, and its miss."""

    forms: tuple[Ints, ...]
    misses: tuple[float, ...]
    rounds: int
    ending: Ending


def assemble_forms(
    request: Request,
    *,
    rounds: int,
    seconds: float = math.inf,
    seed: int = 1,
    progress: Progress | None = None,
    watch: Callable[[Assembled], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> Assembled:
    """Assemble forms that meet every rule, and whose largest miss is as small as can be found in so many `rounds`.

    The seed and the number of rounds done fix the result. The search ends early after `seconds`, or once `stop` says
    so, and still gives its best. `watch` is called, on this thread, with the best forms before each round.
    Raises BlueprintError if no forms meet the rules, InputError if none are found in time, and Cancelled.
    """
    progress, started, rng = progress or Progress(), time.monotonic(), np.random.default_rng(seed)
    search = _Search(request, first_forms(request, rng, Deadline(progress, seconds)), rng)
    best, improved, longest, shown = search.best("running"), False, 0.0, 0.0
    while True:
        now = time.monotonic()
        endings: dict[Ending, bool] = {
            "exact": search.misses.max() < _NO_MISS,
            "rounds": search.round >= rounds,
            "stopped": stop is not None and stop(),
            "seconds": now + 2 * longest - started >= seconds,
        }
        if ending := next((ending for ending, reached in endings.items() if reached), None):
            progress.advance(1 - shown)
            return search.best(ending)
        if watch:
            best = search.best("running") if improved else best._replace(rounds=search.round)
            watch(best)
        done = max(search.round / rounds, (now - started) / seconds)
        progress.advance(done - shown)
        improved, shown = search.advance(), done
        longest = max(0.9 * longest, time.monotonic() - now)


@dataclass
class _Walk:
    """Where one form's search has got to. `barred_until` is the step at which each column may join it again.

    `least` is its least miss since it last set out, which it reached at the step `last_gain`.
    """

    form: Bools
    barred_until: Ints
    steps: int = 0
    last_gain: int = 0
    least: float = math.inf


class _Swaps(NamedTuple):
    """The swaps of some bundles for others in one form. The bundles are over all columns."""

    form: Bools
    leaving: scipy.sparse.csr_array
    joining: scipy.sparse.csr_array

    def changes(self, table: Floats, out: Ints, into: Ints) -> Floats:
        """Give the change that each of these swaps makes to the sum of the form's rows of a table of items."""
        padded = np.pad(table, ((0, len(self.form) - len(table)), (0, 0)))
        return np.asarray((self.joining @ padded)[into] - (self.leaving @ padded)[out])

    def made(self, out: Ints, into: Ints, pairs: Ints) -> tuple[Bools, Bools]:
        """Make the form that follows from each pair of these swaps, and say which pairs do not clash."""
        swaps, count = pairs.ravel(), len(self.form)
        moved = (self.joining[into[swaps]] - self.leaving[out[swaps]]).astype(np.int8).toarray()
        moved[swaps == NO_SWAP] = 0
        forms = self.form + moved.reshape(-1, 2, count).sum(axis=1, dtype=np.int8)
        return forms == 1, ((forms == 0) | (forms == 1)).all(axis=1)


class _Search:
    """The best `forms` so far, shaped (forms, columns), which always meet every rule, and their `misses`."""

    def __init__(self, request: Request, forms: Bools, rng: np.random.Generator) -> None:
        self._request, self._rng, self.forms, self.round = request, rng, forms, 0
        self._bundles = [Bundles(form.compiled, rng) for form in request.forms]
        self.misses = np.array([self._miss(index, form) for index, form in enumerate(forms)])
        self._walks = [self._walk_from(form) for form in forms]
        self._rows: dict[int, LinearConstraints] = {}

    def best(self, ending: Ending) -> Assembled:
        """Give the best forms so far."""
        wanted = zip(self._request.forms, self.forms, strict=True)
        forms = tuple(in_order(each.compiled, self._request.items_of(form)) for each, form in wanted)
        return Assembled(forms, tuple(self.misses.tolist()), self.round, ending)

    def advance(self) -> bool:
        """Do one round, and say whether it improved the forms."""
        self.round += 1
        count, worst = len(self.forms), int(self.misses.argmax())
        if count > 1 and self._request.limits and self.round % _TRADE_EVERY == 0:
            return self._trade(worst, (worst + int(self._rng.integers(1, count))) % count)
        return self._step(worst if self._rng.random() < _WORST_SHARE else int(self._rng.integers(count)))

    def _step(self, index: int) -> bool:
        """Move one form's walk on, and keep where it gets to if that is the form's best."""
        walk, rows = self._walks[index], self._rows_for(index)
        restart = walk.steps - walk.last_gain >= _PATIENCE
        if restart:
            walk = self._walks[index] = self._walk_from(self.forms[index])
        walk.steps += 1
        bundles = self._bundles[index]
        leaving = bundles.leaving(walk.form, self._request.required[index])
        joining = bundles.joining(walk.form, self._available(index) & (walk.barred_until <= walk.steps))
        swaps = self._swaps(index, walk.form, leaving, joining)
        breaches = swap_breach(rows, *swaps)
        if not breaches.size:
            form = None
        elif restart:
            shaken = self._rng.random() < 0.5 and breaches.min() < TOLERANCE / 2
            form = self._shaken(rows, swaps, breaches) if shaken else self._forced(swaps, breaches)
        else:
            form = self._best_swap(index, swaps, breaches)
        if form is None:
            walk.last_gain = -_PATIENCE
            return False
        walk.barred_until[walk.form & ~form] = walk.steps + _TABU_ROUNDS + 1
        walk.form = form
        miss = math.inf if breach(rows, form[None])[0] else self._miss(index, form)
        if miss < walk.least:
            walk.least, walk.last_gain = miss, walk.steps
        if miss >= self.misses[index] - _NO_MISS / 2:
            return False
        self._keep(index, form, miss)
        return True

    def _best_swap(self, index: int, swaps: _Swaps, breaches: Floats) -> Bools | None:
        """Make the best swap or pair that keeps the rules or, if no swap does, the best that breaks them least."""
        goal, least = self._request.forms[index].goal, breaches.min()
        out, into = np.nonzero(breaches <= least + TOLERANCE / 2)
        model = goal.model(self._request.items_of(swaps.form))
        pairs = ranked_pairs(swaps.changes(model.table, out, into), (out, into), model.miss, model.ideal, self._rng)
        forms, sound = swaps.made(out, into, pairs)
        forms = forms[sound & (breach(self._rows_for(index), forms) <= least + TOLERANCE / 2)]
        walk = self._walks[index]
        trials = goal.trials + 2 * (walk.steps - walk.last_gain - 1)  # the model's best may not be the best in full
        return min(forms[:trials], key=lambda form: self._miss(index, form), default=None)

    def _forced(self, swaps: _Swaps, breaches: Floats) -> Bools:
        """Make a random swap. Large bundles and small breaches are the likeliest."""
        sizes = np.diff(swaps.leaving.indptr)
        out = self._rng.choice(len(sizes), 1, p=sizes**2 / (sizes**2).sum())
        fitting = breaches[out[0]] + self._rng.exponential(size=breaches.shape[1]) * self._rng.choice([0.1, 10])
        return np.asarray(swaps.made(out, fitting.argmin(keepdims=True), np.array([[0, NO_SWAP]]))[0][0])

    def _shaken(self, rows: LinearConstraints, swaps: _Swaps, breaches: Floats) -> Bools:
        """Make from one to very many random swaps that keep the rules."""
        out, into = np.nonzero(breaches < TOLERANCE / 2)
        drawn = self._rng.integers(len(out), size=int((2 * len(breaches)) ** self._rng.random()))
        form = swaps.form
        for moved in (swaps.joining[into[drawn]] - swaps.leaving[out[drawn]]).toarray():
            changed = form + moved
            if changed.min() >= 0 and changed.max() <= 1 and not breach(rows, changed[None] == 1)[0]:
                form = changed == 1
        return form

    def _trade(self, first: int, second: int) -> bool:
        """Exchange items between two forms, if that makes the worse of them better."""
        request, both = self._request, (first, second)
        shared = self.forms[first] & self.forms[second]
        given = [self._bundles[k].leaving(self.forms[k], request.required[k] | shared) for k in both]
        mine, theirs = (
            self._swaps(first, self.forms[first], *given),
            self._swaps(second, self.forms[second], *given[::-1]),
        )
        breaches = swap_breach(request.rows_for(first, self.forms, [second]), *mine)
        breaches += swap_breach(request.rows_for(second, self.forms, [first]), *theirs).T
        out, into = np.nonzero(breaches <= TOLERANCE / 2)
        if not len(out):
            return False
        one, other = (request.forms[k].goal.model(request.items_of(self.forms[k])) for k in both)
        terms = one.table.shape[1]
        pairs = ranked_pairs(
            np.hstack([mine.changes(one.table, out, into), theirs.changes(other.table, into, out)]),
            (out, into),
            lambda changes: np.maximum(one.miss(changes[:, :terms]), other.miss(changes[:, terms:])),
            None if one.ideal is None or other.ideal is None else np.append(one.ideal, other.ideal),
            self._rng,
        )
        (firsts, sound), (seconds, also_sound) = mine.made(out, into, pairs), theirs.made(into, out, pairs)
        valid = sound & also_sound & (breach(request.forms[first].compiled.rows, firsts) == 0)
        valid &= breach(request.forms[second].compiled.rows, seconds) == 0
        for choice in np.flatnonzero(valid)[: request.forms[first].goal.trials + 1]:
            forms = self.forms.copy()
            forms[first], forms[second] = firsts[choice], seconds[choice]
            misses = [self._miss(k, forms[k]) for k in both]
            better = max(misses) < self.misses[first] - _NO_MISS
            if better and not any(breach(request.rows_for(k, forms), forms[[k]])[0] for k in both):
                for index, miss in zip(both, misses, strict=True):
                    self._keep(index, forms[index], miss)
                    self._walks[index] = self._walk_from(forms[index])
                return True
        return False

    def _swaps(
        self, index: int, form: Bools, leaving: scipy.sparse.csr_array, joining: scipy.sparse.csr_array
    ) -> _Swaps:
        columns = self._bundles[index].columns
        return _Swaps(form, columns(leaving, form, leaving=True), columns(joining, form, leaving=False))

    def _available(self, index: int) -> Bools:
        """Mask the columns that a form may have, leaving out other forms' where none may be shared."""
        available = self._request.forms[index].compiled.allowed.copy()
        taken = np.delete(self.forms, index, axis=0).any(axis=0) & ~self._request.required[index]
        for counted, most in self._request.limits:
            if most == 0:
                available &= ~(taken & counted)
        return available

    def _rows_for(self, index: int) -> LinearConstraints:
        if index not in self._rows:
            self._rows[index] = self._request.rows_for(index, self.forms)
        return self._rows[index]

    def _keep(self, index: int, form: Bools, miss: float) -> None:
        self.forms[index], self.misses[index] = form, miss
        self._rows.clear()

    def _miss(self, index: int, form: Bools) -> float:
        return self._request.forms[index].goal.miss(self._request.items_of(form))

    @staticmethod
    def _walk_from(form: Bools) -> _Walk:
        return _Walk(form.copy(), np.zeros(len(form), np.intp))
