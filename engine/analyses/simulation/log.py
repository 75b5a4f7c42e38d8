"""The file simulees.csv, which has a row for every simulated test."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.cat.loop import AdministeredTests
from engine.cat.schedule import Batch
from engine.cat.structure import MAX_SEGMENTS
from engine.csvtext import guard
from engine.errors import InputError
from engine.files import replacing
from engine.irt.bank import MAX_STEPS

_LOG_FILE = "simulees.csv"
_LOG = ["test", "analysis", "estimator", "stop", "simulee", "true_theta", "theta", "se", "items", "responses"]
_STRUCTURE = ["segments", "opened", "opened_after", "second_theta", "second_se", "second_items", "second_responses"]
_UNSCORED = "-1"


def remove_simulee_log(folder: Path) -> None:
    """Delete the log of an earlier run, which would pass for this run's and may hold real students' responses."""
    try:
        (folder / _LOG_FILE).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder / _LOG_FILE} is from an earlier run, and could not be removed. {error.strerror}."
        ) from error


@contextmanager
def simulee_log(folder: Path) -> Iterator[Callable[[str, str, Batch], None]]:
    """Open simulees.csv, and yield a function that logs a batch under the names of its test and its simulation.

    Rows are written as tests finish, so they are never all in memory.
    """
    with replacing(folder / _LOG_FILE) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*_LOG, *_STRUCTURE])

        def log(test: str, simulation: str, batch: Batch) -> None:
            tests = batch.tests
            people = (batch.simulees + 1).tolist(), batch.true_theta.tolist()
            paths, further = _paths(batch, tests), _further(batch)
            for number, stop in enumerate(batch.design.stops):
                condition = (guard(test), guard(simulation), batch.estimator, guard(stop.key))
                outcomes = (values[number].tolist() for values in (tests.theta, tests.se))
                given = _as_given(batch, paths, tests.length[number])
                writer.writerows((*condition, *row) for row in zip(*people, *outcomes, *given, *further, strict=True))

        yield log


def _paths(batch: Batch, tests: AdministeredTests) -> list[list[list[str]]]:
    """List, for each step of each test, the item's id, the response and the number of the segment, from 1."""
    ids, layout = np.array(_spaceless(batch.design.tables.items.ids), dtype=object), batch.design.layout
    digits = np.array([str(k) for k in range(max(MAX_STEPS, MAX_SEGMENTS + 1) + 1)], dtype=object)
    segments = [digits[layout.segment_of(tests.items) + 1].tolist()] if layout else []
    return [ids[tests.items].tolist(), digits[tests.responses].tolist(), *segments]


def _as_given(batch: Batch, paths: list[list[list[str]]], length: Ints) -> list[list[str]]:
    """Give the columns items, responses and segments, with the field-test items in their places."""
    lengths = length.tolist()
    if plan := batch.design.field_test:
        placement, ids = plan.place(batch.keys, batch.tests.items, length), _spaceless(plan.ids)
        chosen = [[ids[item] for item in row] for row in placement.items.tolist()]
        fillers = [chosen, *([[mark] * plan.settings.items] * len(chosen) for mark in (_UNSCORED, "0"))]
        paths = [
            [placement.merged(test, path[test][:count], filler[test]) for test, count in enumerate(lengths)]
            for path, filler in zip(paths, fillers, strict=False)
        ]
        lengths = [len(items) for items in paths[0]]
    items, responses, *segments = _joined(paths, lengths)
    return [list(map(guard, items)), responses, *(segments or [[""] * len(lengths)])]


def _further(batch: Batch) -> list[list[Any]]:
    """Give the columns on off-grade items and on the second attempt, which are blank where a design has neither."""
    blank: list[Any] = [""] * len(batch.keys)
    columns = [blank] * 6
    if (opened := batch.tests.opened) is not None:
        columns[:2] = (
            [("", "above", "below")[side] for side in np.sign(opened)],
            [abs(k) or "" for k in opened.tolist()],
        )
    if (second := batch.second_attempts) is not None:
        items, responses, *_ = _joined(_paths(batch, second), second.length[0].tolist())
        columns[2:] = second.theta[0].tolist(), second.se[0].tolist(), list(map(guard, items)), responses
    return columns


def _joined(paths: list[list[list[str]]], lengths: list[int]) -> list[list[str]]:
    return [[" ".join(steps[:count]) for steps, count in zip(path, lengths, strict=True)] for path in paths]


def _spaceless(ids: list[str]) -> list[str]:
    return [id_.replace(" ", "%20") for id_ in ids]
