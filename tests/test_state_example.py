"""The state example is what its generator writes, and the default analysis recovers its students' truth."""

import numpy as np
import pytest

import cutline
from engine.model.parts import items_of
from engine.project.files.recipe import load_recipe
from tests import state_checks
from tests.state_example import FOLDER
from tests.state_programme import HIGHEST, LOWEST, programme


@pytest.fixture(scope="module")
def project():
    return load_recipe(FOLDER / "recipe.json")


@pytest.mark.parametrize("number", [0, 11])
def test_the_shipped_files_hold_the_generators_students(project, number):
    test, truth = project.tests[number], programme()[number]
    assert (test.name, test.cuts.values) == (truth.name, truth.cuts)
    assert test.population.students.score.tolist() == truth.scores()["scale"].tolist()


def test_each_conversion_table_follows_from_the_items_by_the_engines_arithmetic(project):
    for test, truth in zip(project.tests, programme(), strict=True):
        (raw, published), (slope, intercept) = np.array(test.scale.table).T, truth.scale
        computed = np.floor(slope * items_of(test).theta_at(raw) + intercept + 0.5).clip(LOWEST, HIGHEST)
        assert published.tolist() == computed.tolist()


def test_the_default_analysis_finds_the_share_of_students_who_are_in_their_true_level():
    rows = cutline.run(FOLDER / "recipe.json")["classification"]
    found = rows.query("group == 'all' and stat == 'accuracy' and key == 'all'")["value"]
    true = [
        np.mean(
            test.level_of(test.scores()["scale"]) == test.level_of(np.polyval(test.scale, test.students["theta"]) + 0.5)
        )
        for test in programme()
    ]
    assert found.mean() == pytest.approx(np.mean(true), abs=0.01)  # three standard errors, with 18,000 students


def test_the_vendors_files_with_planted_errors_are_what_their_generator_writes(tmp_path):
    state_checks.write_checks(tmp_path)
    for written in tmp_path.iterdir():
        assert written.read_bytes() == (state_checks.FOLDER / written.name).read_bytes(), written.name
