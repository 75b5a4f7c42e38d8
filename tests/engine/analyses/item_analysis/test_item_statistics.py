"""The expected values in tests/data/items are by brute force, and agree with R's psych, difR, coin and mirt."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine.api as cutline
from engine.errors import InputError
from engine.importing.answers import Answers
from engine.importing.banks import load_bank
from engine.irt.item_fit import fit_table
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.stats.dif import Strata, dif_statistics
from engine.stats.item_scores import item_total_correlations, score_moments
from tests import oracle, students

DATA = oracle.DATA / "items"


def run(tmp_path, **keys):
    entry = {"name": "Items", "responses": str(DATA / "responses.csv"), "dif": {"column": "group", "reference": "R"}}
    test = {"name": "Test", "bank": {"file": str(DATA / "items.csv"), "D": 1}, "item_analyses": [entry | keys]}
    (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    return cutline.run(tmp_path / "recipe.json")


def assert_as_in(found, file, **renamed):
    expected = pd.read_csv(DATA / f"expected_{file}.csv").rename(columns=renamed).filter(regex="^(?!mirt)")
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False, rtol=0, atol=1e-6)


def test_every_reference_value(tmp_path):
    found = run(tmp_path)
    assert list(found["item_statistics"].columns[:3]) == ["test", "analysis", "id"]
    assert_as_in(found["item_statistics"], "items")
    assert_as_in(found["item_statistics"], "dif")
    assert_as_in(found["item_statistics"], "fit", p="fit_p")
    assert_as_in(found["item_dif"], "dif")
    assert_as_in(found["item_pairs"], "q3")


def test_the_reference_tables_before_pooling():
    form = ItemSet(load_bank(DATA / "items.csv", answers=Answers(D=1)).usable())
    scores = pd.read_csv(DATA / "responses.csv")[form.ids].to_numpy(np.int8)
    for id_, rows in pd.read_csv(DATA / "expected_fit_tables.csv").groupby("id"):
        place = form.ids.index(id_)
        table = fit_table(form, place, scores[:, place], scores.sum(axis=1), *NormalPopulation().quadrature(()))
        for name, counts in table._asdict().items():
            assert counts[rows["total"], rows["score"]] == pytest.approx(rows[name].to_numpy(), abs=1e-6)


def test_groups_may_be_spelled_otherwise_and_the_largest_is_the_usual_reference(tmp_path):
    for dif in ({"column": "GROUP", "reference": "r"}, [{"column": "group"}]):
        assert_as_in(run(tmp_path, dif=dif)["item_statistics"], "dif")
    assert run(tmp_path, dif=None)["item_statistics"]["delta"].isna().all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"dif": {"column": "group", "reference": "X"}}, 'The reference group "X" is not in .* which has F, R'),
        ({"dif": {"column": "sex"}}, "sex"),
        ({"dif": {"column": "student"}}, "student"),
        ({"dif": {"reference": "R"}}, 'A value for "column" is needed'),
        ({"dif": "group"}, "dif"),
        ({"dif": [{"column": "group"}] * 2}, "listed twice"),
        ({"responses": None}, 'A value for "responses" is needed'),
        ({"without": ["I99"]}, "not in the bank: I99"),
        ({"without": [f"I{k:02}" for k in range(1, 25)]}, "Keep at least one"),
    ],
)
def test_a_wrong_recipe_is_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, **keys)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_weighted_items_against_every_response_pattern(seed):
    rng = np.random.default_rng(seed)
    items = [item._replace(weight=int(rng.integers(1, 4))) for item in oracle.random_items(rng, 4)]
    form, (theta, weight) = ItemSet(items), NormalPopulation().quadrature(())
    scores = students.respond(rng, items, rng.normal(size=300))
    raw = scores @ form.weight
    joint, curves = (
        np.zeros((form.perfect_score + 1, form.max_score[0] + 1)),
        [oracle.probability(i, theta) for i in items],
    )
    for pattern in itertools.product(*(range(top + 1) for top in form.max_score)):
        joint[form.weight @ pattern, pattern[0]] += (
            np.prod([c[k] for c, k in zip(curves, pattern, strict=True)], 0) @ weight
        )
    expected = (joint[raw] / joint[raw].sum(axis=1, keepdims=True)).T @ (raw[:, None] == np.arange(len(joint)))
    assert fit_table(form, 0, scores[:, 0], raw, theta, weight).expected == pytest.approx(expected.T, abs=1e-9)
    total, corrected = item_total_correlations(score_moments(scores)[1], form.weight)
    assert total[0] == pytest.approx(np.corrcoef(scores[:, 0], raw)[0, 1])
    assert corrected[0] == pytest.approx(np.corrcoef(scores[:, 0], raw - form.weight[0] * scores[:, 0])[0, 1])


def test_an_item_that_one_whole_group_gets_wrong_is_in_class_c():
    stratum, half = np.arange(200) % 4, (np.arange(200) < 100).astype(np.int8)
    reference, focal = (Strata.of(np.column_stack([own, 0 * half + 1]), stratum, 4) for own in (half, 0 * half))
    found = dif_statistics(reference, focal, np.array([1, 1]), np.array([0.4, 0.0]))
    assert found["class"].tolist() == ["C", ""]
    assert found["delta"][0] == -np.inf
