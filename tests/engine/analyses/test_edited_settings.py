"""Whatever one setting is changed to, every kind of analysis gives a message or a sound result.

A sound result has shares that lie between 0 and 1, and can be shown, reported, saved and shared. FUZZ_SEEDS asks for a
longer run.
"""

import os
import random

import numpy as np
import pytest

from engine.analyses import KINDS, kind_of
from engine.analyses.results import Results
from engine.errors import InputError
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.references import TEST, references_in
from engine.report.compose import compose
from tests.edits import edits_of, others_than
from tests.projects import assert_same_results, every_kind

SEEDS = range(int(os.environ.get("FUZZ_SEEDS", "2")))
PROJECT = every_kind()
SHARES = {
    "accuracy",
    "consistency",
    "false_positive",
    "false_negative",
    "pass_rate",
    "share",
    "rate",
    "probability",
    "p",
}
WHOLES = {"acc_table", "con_table", "true_share", "expected_share", "share_before", "share_after"}
_WORDS = ["WLE", "MAP", "summed", "any", "all", "se", "form", "theta", "raw", "points", "mean_sigma", "accuracy", "up"]


def awkward(value):
    """Besides the usual edits, the ends of a setting's range, and what the optional settings and choices can be."""
    yield from others_than(value)
    if value is None or type(value) in (int, float):
        yield from (0, -1, 1, 1e-9, 0.999999, 1e9, -1e9)
    if value is None or isinstance(value, str):
        yield from _WORDS


def alone(analysis):
    """The project with only this analysis, the simulation or panel that it names, and their tests."""
    names = {each.name for each in references_in(analysis, set(KINDS))}
    analyses = [each for each in PROJECT.analyses if each is analysis or each.name in names]
    used = {analysis.test, *(each.name for each in references_in(analysis, {TEST}))}
    return PROJECT.edited(tests=[test for test in PROJECT.tests if test.id in used], analyses=analyses)


def edited(key, rng):
    """Make one edit that the settings accept, to an analysis of this kind or to one of its tests."""
    analysis = rng.choice([each for each in PROJECT.analyses if each.kind == key])
    project = alone(analysis)
    part = analysis if rng.random() < 0.7 else rng.choice(project.tests)
    edits = list(edits_of(part, awkward))
    while True:
        try:
            changed = rng.choice(edits)()
            if differences := {name: value for name, value in changed if value != getattr(part, name)}:
                print(analysis.name, differences)  # shown if the test fails
                return project.with_analysis(changed) if part is analysis else project.with_test(changed), analysis.id
        except InputError:
            continue


def assert_shares(table, slack):
    shares = [table[name] for name in SHARES & set(table)]
    if {"stat", "value"} <= set(table):
        shares.append(table["value"][table["stat"].isin(SHARES | WHOLES)])
        wholes = table[table["stat"].isin(WHOLES)].dropna(subset="value")
        keys = [*table.columns[: table.columns.get_loc("stat") + 1], *{"pool"} & set(table)]
        np.testing.assert_allclose(wholes.groupby(keys)["value"].sum().astype(float), 1, atol=1e-6)
    for column in shares:
        assert column.dropna().between(-slack, 1 + slack).all()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("key", KINDS)
def test_an_edit_gives_a_message_or_a_sound_result(key, seed, tmp_path):
    (project, id_), results = edited(key, random.Random(f"{key} {seed}")), Results()
    try:
        bring_up_to_date(project, results, Progress())
    except InputError as error:
        assert len(str(error).split()) > 2
        return
    analysis = next(each for each in project.analyses if each.id == id_)
    for table in results.current(project, analysis).tables.values():
        # Lord's two-term approximation, which that method prescribes, can put a remote cell just below 0.
        assert_shares(table, 1e-4 if getattr(analysis, "method", "") == "hanson-brennan" else 1e-9)
    save_project(tmp_path / "p.cutline", project, results)
    reopened, kept = load_project(tmp_path / "p.cutline")
    assert reopened == project
    assert_same_results(project, results, kept)
    for sources, held in ((project, kept), shareable(project, kept)):
        analysis = next(each for each in sources.analyses if each.id == id_)
        assert kind_of(analysis).view(analysis, held.current(sources, analysis), sources, held, sources.report.ranges)
        assert compose(sources, held, only=[analysis]).sections
