"""Reading student files and frequency tables. Only the chosen columns are read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.arrays import Bools, Floats
from engine.classification.categories import MAX_CATEGORIES
from engine.errors import InputError, listed
from engine.importing.category_columns import CategoryColumns, usual_categories
from engine.importing.document import InputFile
from engine.importing.estimators import POSTERIOR_SD, EstimatorHint, estimator_hint, split_estimator
from engine.importing.layout import NO_HEADINGS, headed, key
from engine.importing.naming import named_test
from engine.importing.people import groupings, names_people, refuse, refuse_summary, scores
from engine.importing.table import FileTable, chosen_sheet, read_table, read_top
from engine.importing.workbook import NO_SAVED_VALUE
from engine.irt.bank import Source
from engine.irt.scales import Metric
from engine.irt.students import Students, Subscores
from engine.numbers import MISSING, parse_number
from engine.settings import MAX_MAGNITUDE, Settings

SCORE_COLUMNS: dict[Metric, tuple[str, ...]] = {
    "theta": ("theta", "θ", "ability", "theta estimate", "theta score", "measure"),
    "scale": ("scale score", "scaled score", "scale", "ss", "reported score"),
    "raw": ("raw score", "raw", "number correct", "total score", "sum score", "total"),
}
_ESTIMATE = ("", "est", "estimate")  # the words that may go with an estimator's name in a heading for theta
SE_COLUMNS = ("se", "sem", "csem", "standard error", "conditional sem", "standard error of measurement")
_WEIGHT = ("weight", "wt", "wgt", "sampling weight")
_FREQ = ("freq", "frequency", "count", "n")
_KNOWN = {
    key(name)
    for names in (*SCORE_COLUMNS.values(), SE_COLUMNS, POSTERIOR_SD, _WEIGHT, _FREQ, ("score",))
    for name in names
}
_LEAST_WEIGHT = 1e-100  # a smaller weight counts as 0, because dividing by a sum of such weights would overflow
_MOST_NAMES = 1000
_OUTLIER_SDS = 25  # a score this far from the median can only be a code for a missing score


class StudentColumns(Settings):
    """The headings of the columns to read.

    `weight` holds sampling weights, and `freq` each row's number of students. `categories` are the students' own
    scores in reporting categories.
    """

    score: str
    se: str | None = None
    weight: str | None = None
    freq: str | None = None
    groups: tuple[str, ...] = ()
    categories: Annotated[tuple[CategoryColumns, ...], Field(max_length=MAX_CATEGORIES)] = ()


class Outline(NamedTuple):
    """The headings of a student file, as its first rows show them.

    `numbers` are the headings above numbers, and `groups` are those that could be group columns. Neither includes a
    column of names or ids.
    """

    source: str
    headings: tuple[str, ...]
    numbers: tuple[str, ...]
    groups: tuple[str, ...]

    def find(self, *synonyms: str) -> str | None:
        """Find the heading that matches the earliest of `synonyms`, whatever its case, spaces and punctuation."""
        return headed(self.headings, synonyms)

    @property
    def estimated_scores(self) -> list[str]:
        """The score columns whose headings name an estimator, such as theta_eap."""
        return [heading for heading in self.numbers if _is_estimated_score(heading)]

    def metric_of(self, heading: str) -> Metric | None:
        """Give the metric that a score's heading names, if any. An estimator alone, such as "EAP", means theta."""
        estimator, rest = split_estimator(heading)
        if estimator and rest in _ESTIMATE:
            return "theta"
        return next((metric for metric, names in SCORE_COLUMNS.items() if rest in map(key, names)), None)

    def usual_score(self, cuts: Metric) -> str | None:
        """Choose the default score column, preferring one in the metric of the `cuts`.

        A theta column comes first if there is a plain "se" column, since that is taken to be theta's.
        """
        theta, estimated = self.find(*SCORE_COLUMNS["theta"]), self.estimated_scores
        own = theta if self.find("se") else None
        plain = (
            own
            or self.find("score", *SCORE_COLUMNS[cuts])
            or theta
            or self.find(*SCORE_COLUMNS["scale"], *SCORE_COLUMNS["raw"])
        )
        return plain or (estimated[0] if len(estimated) == 1 else None)

    def usual_columns(self, score: str) -> StudentColumns:
        """Choose the default columns of SEs, weights and counts to go with `score`.

        An SE whose heading names no score is used if the file has only one score. Otherwise a plain "se" goes with
        theta.
        """
        estimator, estimated = split_estimator(score)[0], self.estimated_scores
        named = [name for error in SE_COLUMNS for name in (f"{score} {error}", f"{error} {score}")]
        on_theta = self.metric_of(score) == "theta"
        if estimator and on_theta:
            named += [
                name
                for error in (*SE_COLUMNS, "sd", "psd")
                for name in (f"{estimator} {error}", f"{error} {estimator}")
            ]
            named += POSTERIOR_SD if estimator in ("EAP", "MAP") else ()
        if sum(bool(self.find(*names)) for names in (*SCORE_COLUMNS.values(), ("score",))) + len(estimated) < 2:
            named += (*SE_COLUMNS, *POSTERIOR_SD) if on_theta else SE_COLUMNS
        elif on_theta and not (estimator and (len(estimated) > 1 or self.find(*SCORE_COLUMNS["theta"]))):
            named.append("se")
        # Vendors print a CSEM for the scale score. Any other SE is the scale score's too, unless there is a theta.
        if self.metric_of(score) == "scale":
            named += ("csem", "conditional sem") if estimated or self.find(*SCORE_COLUMNS["theta"]) else SE_COLUMNS
        return StudentColumns(score=score, se=self.find(*named), weight=self.find(*_WEIGHT), freq=self.find(*_FREQ))

    def usual_categories(self, score: str) -> tuple[CategoryColumns, ...]:
        """Choose the default columns of category scores to go with `score`.

        There are none beside a score such as "Math SS", whose like are other subjects' scores.
        """
        of_whole_test = self.metric_of(score) or key(score) == "score" or re.search("total|overall", key(score))
        others = [each for each in self.numbers if each != score and key(each) not in _KNOWN]
        found = usual_categories([each for each in others if not _is_estimated_score(each)]) if of_whole_test else ()
        return found if len(found) <= MAX_CATEGORIES else ()

    def estimator_of(self, score: str, se: str | None) -> EstimatorHint | None:
        """Find the estimator that the headings suggest.

        A scale score may take it from the theta that stands beside it.
        """
        derived = self.metric_of(score) != "theta" and len(self.estimated_scores) == 1
        return estimator_hint(score, se, self.estimated_scores if derived else ())


def _is_estimated_score(heading: str) -> bool:
    estimator, rest = split_estimator(heading)
    return bool(estimator) and rest in (
        *_ESTIMATE,
        "score",
        *map(key, (*SCORE_COLUMNS["theta"], *SCORE_COLUMNS["scale"])),
    )


def outline(document: InputFile, sheet: str | None = None) -> Outline:
    """Read a student file's headings from only its first rows, however long it is. Raises InputError."""
    top = read_top(document, chosen_sheet(document, sheet or next(iter(document.sheets), None)), _KNOWN)
    if top is None or not top.headings:
        raise InputError(f'{document.name} has {NO_HEADINGS}. Put one above each column, such as "theta" or "score".')
    numeric, groups = [], []
    for j, heading in enumerate(top.headings):
        if heading and not names_people(heading):
            cells = [row[j] for row in top.body if j < len(row) and row[j] not in MISSING]
            # A formula with no saved value is offered as a number, so that choosing it says what is wrong.
            if 2 * sum(parse_number(cell) is not None or cell == NO_SAVED_VALUE for cell in cells) >= len(cells):
                numeric.append(heading)
            measures = key(heading) in _KNOWN or _is_estimated_score(heading)
            if not measures and len(set(cells)) <= max(len(cells) / 2, 5):
                groups.append(heading)
    subscores = {name for each in usual_categories(numeric) for name in (each.score, each.se)}
    groups = [heading for heading in groups if heading not in subscores]
    return Outline(document.name, tuple(filter(None, top.headings)), tuple(numeric), tuple(groups))


def require_score(found: Outline, cuts: Metric) -> str:
    """Give the default score column, or raise InputError.

    Its cells need not be numbers, because reading it then says which cell is at fault.
    """
    if score := found.usual_score(cuts):
        return score
    estimated = list(filter(_is_estimated_score, found.headings))
    if len(estimated) > 1:
        raise InputError(f'{found.source} has several scores: {listed(estimated)}. Name the one to use as "score".')
    if not estimated:
        headings = listed(found.headings, 12)
        raise InputError(f'{found.source}: There is no column headed "theta" or "score". Its headings are {headings}.')
    return estimated[0]


def read_students(source: Path | InputFile, columns: StudentColumns, *, sheet: str | None = None) -> Students:
    """Read the students of one test. Raises InputError.

    Rows without a score are left out, and counted as missing. Rows with a weight or count of 0 are just left out.
    """
    document = source if isinstance(source, InputFile) else InputFile.open(source)
    return _students(document, _table(document, columns, sheet), columns, sheet)


def read_students_by_test(
    document: InputFile, columns: StudentColumns, naming: Sequence[str], tests: Sequence[str], sheet: str | None = None
) -> tuple[dict[str, Students], Counter[str]]:
    """Read the students of several tests from one file, whose columns `naming` name each row's test. Raises InputError.

    Returns the students by test name, and a count of the rows that name none of `tests`, by the name that they give.
    """
    table = _table(document, columns, sheet, naming)
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, cells in enumerate(zip(*(table.text(table.require(name)) for name in naming), strict=True)):
        rows.setdefault(cells, []).append(row)
        if len(rows) > _MOST_NAMES:
            raise InputError(f"{table.source}: There are too many values under {listed(naming)} to be tests' names.")
    by_test: dict[str, list[int]] = {}
    left_out: Counter[str] = Counter()
    for cells, own in rows.items():
        if all(cells) and (named := named_test(cells, tests)):
            by_test.setdefault(named, []).extend(own)
        else:
            left_out[", ".join(cell or "(empty)" for cell in cells)] += len(own)
    found = {}
    for test in filter(by_test.__contains__, tests):
        part = replace(table.rows(np.sort(by_test[test])), source=f'{table.source}, "{test}"')
        found[test] = _students(document, part, columns, sheet)
    if not found:
        raise InputError(f"{table.source}: No row names a test under {listed(naming)}. The tests are {listed(tests)}.")
    return found, left_out


def _table(document: InputFile, columns: StudentColumns, sheet: str | None, more: Sequence[str] = ()) -> FileTable:
    chosen = [name for name in (columns.score, columns.se, columns.weight, columns.freq) if name]
    chosen += [name for each in columns.categories for name in (each.score, each.se) if name]
    if len({key(each.name) for each in columns.categories}) < len(columns.categories):
        raise InputError("Two columns of category scores have the same name.")
    if len({key(name) for name in (*chosen, *columns.groups)}) < len(chosen) + len(set(map(key, columns.groups))):
        raise InputError("One column is chosen for two purposes.")
    if identifier := next(filter(names_people, chosen), None):
        raise InputError(f'{document.name}: "{identifier}" looks like students\' ids, which Cutline never keeps.')
    return read_table(document, sheet=sheet, columns=[*chosen, *columns.groups, *more], expected=_KNOWN)


def _students(document: InputFile, table: FileTable, columns: StudentColumns, sheet: str | None) -> Students:
    refuse_summary(table)
    score, se, weight, freq = (_read(table, each) for each in (columns.score, columns.se, columns.weight, columns.freq))
    assert score is not None
    scored = ~np.isnan(score)
    kept = scored.copy()
    for heading, values in ((columns.weight, weight), (columns.freq, freq)):
        if values is not None:
            refuse(table, scored & ~(values >= 0), f'"{heading}" must be 0 or more.')
            kept &= values > _LEAST_WEIGHT
    if freq is not None:
        refuse(table, kept & (freq != np.round(freq)), f'"{columns.freq}" counts students. Shares go under "weight".')
    if not kept.any():
        raise InputError(f'{table.source}: No student has a score under "{columns.score}".')
    refuse_codes(table, columns.score, score, kept)
    se = _usable_errors(table, columns.se, se, kept)
    se, weight, counts = (None if values is None else values[kept] for values in (se, weight, freq))
    reading = "; ".join(filter(None, (f'Scores from "{columns.score}"', document.hidden_note(sheet))))
    return Students(
        score[kept],
        se,
        weight,
        counts,
        tuple(filter(None, (_subscores(table, each, kept) for each in columns.categories))),
        groups=groupings(table, columns.groups, kept, counts),
        source=Source(document.name, document.checksum, reading),
        missing=int((~scored).sum() if freq is None else np.nansum(freq[~scored].clip(0))),
    )


def _subscores(table: FileTable, columns: CategoryColumns, kept: Bools) -> Subscores | None:
    """Read one category's scores for the rows that are `kept`. It is None if all are empty, as another test's are."""
    score = _read(table, columns.score)
    assert score is not None
    if not (scored := kept & ~np.isnan(score)).any():
        return None
    refuse_codes(table, columns.score, score, scored)
    se = _usable_errors(table, columns.se, _read(table, columns.se), scored)
    return Subscores(columns.name, columns.metric, score[kept], None if se is None else se[kept])


def _read(table: FileTable, heading: str | None) -> Floats | None:
    if heading is None:
        return None
    values = scores(table, table.require(heading))
    refuse(table, np.abs(values) > MAX_MAGNITUDE, f'"{heading}" is too large.')
    return values


def refuse_codes(table: FileTable, heading: str, score: Floats, kept: Bools) -> None:
    """Raise InputError at a score that can only be a code for a missing one."""
    low, middle, high = np.quantile(score[kept], [0.05, 0.5, 0.95])
    if high > low:
        cause = f'"{heading}" is far from all other scores. Leave the cell empty where a score is missing.'
        refuse(table, kept & (np.abs(score - middle) > _OUTLIER_SDS * (high - low) / 3.3), cause)


def _usable_errors(table: FileTable, heading: str | None, se: Floats | None, kept: Bools) -> Floats | None:
    """Give a column of SEs, or None if it is empty. Raises InputError at one that is not above 0."""
    if se is None or np.isnan(se[kept]).all():
        return None
    cause = f'"{heading}" must be above 0. Leave the cell empty where it is unknown.'
    refuse(table, kept & (se < 1 / MAX_MAGNITUDE), cause)
    return se
