"""The rules of reporting categories."""

import numpy as np
import pytest

from engine.classification.categories import (
    ABOVE,
    BELOW,
    NEAR,
    CategoryRules,
    category_level,
    usual_proficiency_cut,
)
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.model.categories import with_rule_of
from tests.students import make


def test_a_score_exactly_k_errors_under_the_cut_is_near_and_one_that_far_over_is_above():
    assert category_level([469, 470, 529, 530], 20, 500, 1.5).tolist() == [BELOW, NEAR, NEAR, ABOVE]
    assert category_level([499, 500], np.inf, 500, 0).tolist() == [BELOW, ABOVE]


@pytest.mark.parametrize(
    ("levels", "number"),
    [
        (["Below Basic", "Basic", "Proficient", "Advanced"], 2),
        (["Not Proficient", "Partially Proficient", "Near Proficiency", "Proficient"], 3),
        (["Standard Not Met", "Standard Nearly Met", "Standard Met", "Standard Exceeded"], 2),
        (["Did Not Yet Meet", "Partially Met", "Approached", "Met Expectations", "Exceeded"], 3),
        (["Fail", "Pass", "Merit", "Distinction"], 1),
        (["1", "2", "3", "4"], 2),
        (["Low", "High"], 1),
    ],
)
def test_the_proficiency_cut_follows_the_names_of_the_levels(levels, number):
    assert usual_proficiency_cut(Cuts(values=range(len(levels) - 1), levels=levels)) == number


def test_a_chosen_cut_must_exist():
    assert CategoryRules(cut=1).settled(Cuts(values=[0, 1, 2])).cut == 1
    with pytest.raises(InputError, match="Cut 3 is chosen as the proficiency cut, but the test has 2 cuts"):
        CategoryRules(cut=3).settled(Cuts(values=[0, 1]))


def test_values_are_combined_once():
    rules = CategoryRules.checked(combined=[{"name": "Reasoning", "values": [2, "4"]}])
    assert rules.categories_of(["1", "2", " 4", ""]) == ["1", "Reasoning", "Reasoning", ""]
    with pytest.raises(InputError, match='"2" is combined into two'):
        rules.edited(combined=[*rules.combined, {"name": "Other", "values": ["2"]}])


def test_another_tests_rule_brings_its_cut_only_where_the_levels_are_as_many():
    model = make(cuts=(0, 1), category_rules={"k": 1, "cut": 2, "combined": [{"name": "A", "values": ["1"]}]})
    assert with_rule_of(make(cuts=(-1, 1)), model).category_rules == CategoryRules(k=1, cut=2)
    assert with_rule_of(make(cuts=(0,)), model).category_rules == CategoryRules(k=1)
