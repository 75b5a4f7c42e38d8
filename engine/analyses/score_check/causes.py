"""The usual mistakes behind scores that do not follow from the responses, and the search among them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.analyses.checks.agreement import ses_differ
from engine.analyses.score_check.comparison import SCORES, Compared, Pairs, any_differ, score_pairs
from engine.analyses.score_check.rescoring import Patterns, Rescored, Rescorer
from engine.analyses.score_check.rules import sample_rows, spread
from engine.analyses.score_check.settings import Cause, explains
from engine.analyses.table_check.causes import misread_parameters
from engine.analyses.table_check.phrases import MOST_NAMED, raw_scores_text
from engine.analyses.table_check.recompute import Line
from engine.arrays import Bools, Ints
from engine.errors import counted
from engine.irt.estimation import ESTIMATORS
from engine.irt.items import ItemSet
from engine.irt.responses import MISSING
from engine.irt.vendor_scores import Figure
from engine.progress import Progress

_AS_GOOD = 0.005  # a more particular mistake is preferred, if it explains all but this share as many students
_SUSPECTED_ITEMS, _SCREENED_STUDENTS = 4, 50
_SHIFTS = (1, -1, 2, -2, 3, -3)


class Mistake(NamedTuple):
    """One way to go wrong while scoring by the `rule`: with another `rescorer`, or from other responses.

    `responses` takes some students' rows, and lists what the vendor may have scored for each. Any of them will do.
    """

    text: str
    rule: Rescorer
    rescorer: Rescorer | None = None
    responses: Callable[[Ints], list[Patterns]] | None = None
    shifts_rows: bool = False


@dataclass
class CauseSearch:
    """The search for the mistake behind the `pairs` that differ, among `students` who were rescored as `scores`.

    `rules` has the best fitting rule, and then the best of each other kind that the check allows.
    """

    rules: Sequence[Rescorer]
    students: Compared
    scores: Rescored
    pairs: dict[Figure, Pairs]
    smallest_group: int
    progress: Progress

    def find(self) -> tuple[Cause, Mistake] | None:
        """Find the mistake that explains all the scores, or else just the raw scores or the scale scores."""
        return (
            self._best("scores", SCORES, self._mistakes)
            or self._best("raw", ["raw"], self._raw_mistakes)
            or self._best("scale", ["scale"], self._scale_mistakes)
        )

    def _best(
        self, of: str, among: Sequence[Figure], mistakes: Callable[[Bools], Iterator[Mistake]]
    ) -> tuple[Cause, Mistake] | None:
        """Try each mistake on a sample, and then the best on all students. The first of several as good is taken."""
        differ = any_differ(self.pairs, len(self.students.line), among)
        if (count := int(differ.sum())) < 2:  # almost any mistake can explain one student
            return None
        rows, weight = sample_rows(differ)
        tried = [(float(self._left(each, rows, among) @ np.array(weight)), each) for each in mistakes(differ)]
        least = min((left for left, _ in tried), default=count)
        if not explains(count, least):
            return None
        mistake = next(each for left, each in tried if left <= least + _AS_GOOD * count)
        left = int(self._left(mistake, np.arange(len(differ)), among).sum())
        if not explains(count, left) or count - left < 2:
            return None
        return Cause.checked(of=of, text=mistake.text, all=not left), mistake

    def _left(self, mistake: Mistake, rows: Ints, among: Sequence[Figure]) -> Bools:
        """Mark those of some students whose scores would still differ, had the vendor made the mistake."""
        self.progress.check()
        rescorer, students = mistake.rescorer or mistake.rule, self.students.rows(rows)
        left = np.ones(len(rows), bool)
        for patterns in mistake.responses(rows) if mistake.responses else [rescorer.patterns(students.responses)]:
            scores = rescorer.rescored(patterns, self.progress)
            left &= any_differ(score_pairs(rescorer, scores, students), len(rows), among)
        return left

    def _mistakes(self, differ: Bools) -> Iterator[Mistake]:
        best = self.rules[0]
        yield from self._other_table(MOST_NAMED)
        yield from self._other_rules()
        if best.form.weighted:
            yield self._unweighted()
        for rule in self.rules:
            yield from self._item_mistakes(rule, differ, SCORES)
        for rule in self.rules:
            yield from self._out_of_step(rule, differ)
        for text, items in misread_parameters(best.form):
            form = ItemSet(items)
            for rule in self.rules:
                if rule.rule.scoring != "table":
                    yield Mistake(text, rule, replace(rule, form=form))
                elif rule.line and self._beyond_rounding():
                    yield Mistake(text, rule, replace(rule.by(scoring="characteristic"), form=form))

    def _raw_mistakes(self, differ: Bools) -> Iterator[Mistake]:
        best = self.rules[0]
        if best.form.weighted:
            yield self._unweighted()
        yield from self._item_mistakes(best, differ, ["raw"])

    def _scale_mistakes(self, differ: Bools) -> Iterator[Mistake]:
        best, vendor, theta = self.rules[0], self.students.figures["scale"], self.scores.theta
        if best.rule.scoring == "table":
            yield from self._other_table(len(self.scores.raw))
            return
        for rule in self.rules:
            for decimals in (3, 2, 1):
                yield Mistake(
                    f"θ is first rounded to {0.1**decimals:.{decimals}f}", rule, replace(rule, decimals=decimals)
                )
        yield Mistake("the scale has no lowest or highest score", best, replace(best, limits=(-np.inf, np.inf)))
        ends = (float(np.nanmin(vendor)), float(np.nanmax(vendor)))
        if all((vendor == end).sum() >= self.smallest_group or end in best.limits for end in ends):
            yield Mistake(f"the scale runs from {ends[0]:g} to {ends[1]:g}", best, replace(best, limits=ends))
        inside = np.isfinite(theta) & (vendor > ends[0]) & (vendor < ends[1])
        if (
            len(np.unique(theta[inside])) > 2
            and (line := Line(*np.polyfit(theta[inside], vendor[inside], 1))).slope > 0
        ):
            text = f"the scale's slope is about {line.slope:.3g} and its intercept about {line.intercept:.4g}"
            yield Mistake(text, best, replace(best, line=line, tolerance=best.tolerance + 0.05 / line.slope))

    def _unweighted(self) -> Mistake:
        best = self.rules[0]
        form = ItemSet([item._replace(weight=None) for item in best.form.items])
        return Mistake("the items' weights are left out", best, replace(best, form=form))

    def _beyond_rounding(self) -> bool:
        """Whether scores differ by more than the line that was fitted to a conversion table can be out."""
        scale = self.pairs.get("scale")
        return scale is None or "theta" in self.pairs or np.nanmax(np.abs(scale.vendor - scale.computed)) > 1

    def _other_rules(self) -> Iterator[Mistake]:
        """List the rules that the check or the test's conversion table rules out."""
        best, allowed = self.rules[0], {(each.rule.scoring, each.rule.omitted) for each in self.rules}
        if best.fitted and not (best.line and self._beyond_rounding()):
            return
        counts = {"wrong": "omitted responses count as wrong", "not_given": "omitted responses count as not given"}
        fixed_form = best.longest > len(best.form) / 2  # of a pool, a student is given only a few items
        omitting = fixed_form and (self.students.responses < 0).any()
        for scoring in dict.fromkeys([best.rule.scoring, *ESTIMATORS, *(["characteristic"] if fixed_form else [])]):
            for omitted in dict.fromkeys([best.rule.omitted, *(counts if omitting else ())]):
                other = best.by(scoring=scoring, omitted=omitted)
                if (scoring, omitted) in allowed or (omitted != best.rule.omitted and not other.rule.by_pattern):
                    continue
                how = f"by {scoring}" if other.rule.by_pattern else "from the raw score"
                parts = [f"θ is estimated {how}"] if scoring != best.rule.scoring else []
                parts += [counts[omitted]] if omitted != best.rule.omitted else []
                yield Mistake(" and ".join(parts), best, other)
        for rounding, words in {"nearest": "to the nearest", "down": "down", "up": "up"}.items():
            if rounding != best.rule.rounding and not best.fitted:
                yield Mistake(f"scale scores are rounded {words}", best, best.by(rounding=rounding))

    def _other_table(self, most_rows: int) -> Iterator[Mistake]:
        """Give the conversion table that most students' scale scores follow, if it differs in at most so many rows."""
        best = self.rules[0]
        if best.rule.scoring != "table" or best.table is None or "scale" not in self.pairs:
            return
        vendor, table, sizes = self.pairs["scale"].vendor, best.table.copy(), {}
        for raw in np.unique(self.scores.raw[self.pairs["scale"].differ]).astype(int).tolist():
            values, counts = np.unique(vendor[self.scores.raw == raw], return_counts=True)
            if counts.max() > max(counts.sum() / 2, 1) and values[counts.argmax()] != table[raw]:
                table[raw], sizes[raw] = values[counts.argmax()], counts.max()
        if 0 < len(sizes) <= most_rows:
            # A raw score that few students have is not named, since the text is published.
            named = min(sizes.values()) >= self.smallest_group and len(sizes) <= MOST_NAMED
            where = raw_scores_text(list(sizes)) if named else counted(len(sizes), "raw score")
            other = replace(best, table=table, limits=(np.nanmin(table), np.nanmax(table)))
            yield Mistake(f"the vendor's conversion table differs from the test's at {where}", best, other)

    def _item_mistakes(self, rule: Rescorer, differ: Bools, among: Sequence[Figure]) -> Iterator[Mistake]:
        """List the ways to misscore an item that is suspected."""

        def setting(item: int, *scores: int | Callable[[Patterns], Patterns]) -> Callable[[Ints], list[Patterns]]:
            def responses(rows: Ints) -> list[Patterns]:
                given = self.students.responses[rows]
                found = [rule.patterns(given).copy() for _ in scores]
                for patterns, score in zip(found, scores, strict=True):
                    patterns[:, item] = score(patterns[:, item]) if callable(score) else score
                return found

            return responses

        suspects = self._suspects(rule, differ, among)
        names = {k: f"item “{rule.form.ids[k]}”" for k in suspects}
        for k in suspects:
            top = int(rule.form.max_score[k])
            yield Mistake(f"{names[k]} is left out", rule, responses=setting(k, MISSING))
            yield Mistake(f"{names[k]} is wrong for everyone", rule, responses=setting(k, 0))
            yield Mistake(f"{names[k]} is right for everyone", rule, responses=setting(k, top))
        for k in suspects:
            if rule.form.max_score[k] == 1:
                # Under another key every right answer is wrong, and a wrong one is right if it was that option.
                rekeyed = setting(k, lambda own: np.minimum(own, 0), lambda own: np.where(own < 0, own, 1 - own))
                yield Mistake(f"{names[k]} is miskeyed", rule, responses=rekeyed)

    def _suspects(self, rule: Rescorer, differ: Bools, among: Sequence[Figure]) -> list[int]:
        """List the items on which another score would explain the most students."""
        rows = spread(np.flatnonzero(differ), _SCREENED_STUDENTS)
        patterns = rule.patterns(self.students.responses[rows])
        items = np.flatnonzero((patterns >= 0).mean(axis=0) > 0.5)
        changes = np.array([(k, score) for k in items for score in {MISSING, 0, int(rule.form.max_score[k])}])
        if not changes.size:
            return []
        item, score = changes.repeat(len(rows), axis=0).T
        student = np.tile(np.arange(len(rows)), len(changes))
        changed = patterns[student]
        changed[np.arange(len(student)), item] = score
        pairs = score_pairs(rule, rule.rescored(changed, self.progress), self.students.rows(rows[student]))
        agree = ~any_differ(pairs, len(student), among)
        explained = np.zeros((len(rule.form), len(rows)), bool)
        explained[item[agree], student[agree]] = True
        counts = explained.sum(axis=1)
        return [k for k in np.argsort(-counts, kind="stable")[:_SUSPECTED_ITEMS].tolist() if counts[k] > len(rows) / 2]

    def _out_of_step(self, rule: Rescorer, differ: Bools) -> Iterator[Mistake]:
        """List the shifts of the rows from the first student who differs to the last, in the order of either file."""

        def scoring(source: Ints) -> Callable[[Ints], list[Patterns]]:
            return lambda rows: [rule.patterns(self.students.responses[source[rows]])]

        in_file, in_responses = self.students.line.argsort(), np.arange(len(differ))
        orders = {"": in_file} | ({} if (in_file == in_responses).all() else {" in the responses": in_responses})
        for where, order in orders.items():
            first, last = np.flatnonzero(differ[order])[[0, -1]]
            moved = np.arange(first, last + 1)
            for shift in _SHIFTS:
                source = in_responses.copy()
                source[order[moved]] = order[(moved + shift) % len(order)]
                rows = f"{counted(abs(shift), 'row')} further {'down' if shift > 0 else 'up'}{where}"
                text = f"the rows are out of step, and each score is that of the student {rows}"
                yield Mistake(text, rule, responses=scoring(source), shifts_rows=True)


def extra_item_cause(raw: Pairs, extra: dict[str, Patterns]) -> Cause | None:
    """Find an item that the vendor's `raw` scores count, among the `extra` responses to items not on the form."""
    surplus, count = raw.vendor - raw.computed, int(raw.differ.sum())
    left = {id_: int((surplus != scores.clip(0)).sum()) for id_, scores in extra.items()}
    if count < 2 or not left or not explains(count, left[id_ := min(left, key=left.__getitem__)]):
        return None
    return Cause(
        of="raw", text=f"item “{id_}” is counted, though it is not among the form's active items", all=not left[id_]
    )


def se_cause(pairs: Sequence[Pairs], units: Sequence[float]) -> Cause | None:
    """Find a constant factor between the vendor's SEs and the computed ones, as from a forgotten D."""
    for each, unit in zip(pairs, units, strict=True):
        known = each.compared & (each.vendor > 0)
        if each.differ.sum() > 1 and known.any():
            factor = float(each.vendor[known].sum() / each.computed[known].sum())
            left = int(
                (known & ses_differ(factor * each.computed, each.vendor - unit / 2, each.vendor + unit / 2)).sum()
            )
            if explains(int((each.differ & known).sum()), left) and (each.differ & known).any():
                return Cause(of="se", text=f"the SEs are multiplied by {factor:.3g}", all=not left)
    return None
