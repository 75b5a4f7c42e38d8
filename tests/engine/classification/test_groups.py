from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.classification.groups import Groups
from engine.classification.suppression import pools
from engine.irt.people import Grouping

SIGNS = np.array(list(product((-1, 0, 1), repeat=8)), np.int8)


def column(name, sizes):
    return Grouping(name, tuple(sizes), np.repeat(np.arange(len(sizes), dtype=np.uint8), list(sizes.values())))


def shown(*columns, **options):
    return Groups(columns, len(columns[0].codes), 10, **options).names


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"a": 10, "b": 50}, "ab"),
        ({"a": 9, "b": 50}, ""),
        ({"a": 9, "b": 50, "c": 20}, "b"),
        ({"a": 6, "b": 7, "c": 20, "d": 50}, "cd"),
        ({"a": 2, "b": 3, "c": 20, "d": 50}, "d"),
        ({"a": 30, "b": 50, "": 1}, "b"),
    ],
)
def test_a_small_group_takes_a_second_with_it(sizes, expected):
    assert shown(column("g", sizes)) == ("all", *(f"g={label}" for label in expected))


def test_another_column_cannot_give_a_small_group_away():
    fine, coarse = (
        column("fine", {"a": 5, "b": 15, "c": 8, "d": 22, "e": 50}),
        column("coarse", {"x": 20, "y": 30, "z": 50}),
    )
    names = shown(fine, coarse)
    assert not {"fine=b", "coarse=x"} <= set(names)
    assert not {"fine=d", "coarse=y"} <= set(names)


def test_two_groups_that_differ_by_a_few_students_are_not_both_shown():
    names = shown(column("now", {"yes": 40, "no": 60}), column("ever", {"yes": 43, "no": 57}))
    assert len({name.partition("=")[0] for name in names[1:]}) < 2


def test_frequencies_count_as_students_and_weights_do_not():
    groups = column("g", {"a": 2, "b": 2})
    assert len(shown(groups, freq=np.full(4, 5.0))) == 3
    assert shown(groups, weight=np.full(4, 500.0)) == ("all",)


def test_a_group_that_is_mostly_one_students_weight_is_hidden_and_protected():
    weight = np.ones(90)
    weight[0] = 20
    assert shown(column("g", {"a": 20, "b": 30, "c": 40}), weight=weight) == ("all", "g=c")


def test_a_few_students_who_are_no_group_cannot_be_isolated():
    """District x is schools a and b, and one student of school c."""
    schools = column("school", {"a": 20, "b": 20, "c": 31, "d": 30})
    assert not {"district=x", "school=a", "school=b"} <= set(shown(schools, column("district", {"x": 41, "y": 60})))
    assert len(shown(schools, column("district", {"x": 50, "y": 51}))) == 7


def test_a_group_of_just_enough_is_shown_beside_other_columns():
    gender = Grouping("gender", ("f", "m"), np.arange(60, dtype=np.uint8) % 2)
    assert len(shown(column("g", {"a": 10, "b": 20, "c": 30}), gender)) == 6


def test_a_group_with_nobody_in_it_takes_no_other_with_it():
    assert shown(column("g", {"a": 0, "b": 20, "c": 30})) == ("all", "g=b", "g=c")


def test_two_files_of_the_same_students_hide_the_same_groups():
    first = Groups([column("g", {"a": 5, "b": 20, "c": 21, "d": 40})], 86, 10)
    assert first.names == ("all", "g=c", "g=d")
    assert shown(column("G", {"a": 5, "b": 22, "c": 21, "d": 40}), beside=first) == ("all", "G=c", "G=d")
    # Here b would follow by subtraction, and with it the first file's a.
    assert shown(column("g", {"b": 20, "c": 21, "d": 40}), beside=first) == ("all", "g=d")


@given(st.integers(0, 10_000))
def test_no_hidden_group_and_no_few_students_are_a_combination_of_those_shown(seed):
    """By brute force over every sum and difference of the eight kinds of student."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(8, 150, p=rng.dirichlet(np.ones(8)))
    columns = []
    for name in "abc":
        labels, codes = np.unique(rng.integers(0, rng.integers(2, 6), 8)[kind], return_inverse=True)
        columns.append(Grouping(name, tuple(map(str, labels)), codes.astype(np.uint8)))
    members = {f"{c.name}={label}": c.codes == k for c in columns for k, label in enumerate(c.labels)}
    known = np.array([np.ones(150), *(members.pop(name) for name in shown(*columns)[1:])])
    rank = np.linalg.matrix_rank(known)
    for who in members.values():
        assert np.linalg.matrix_rank(np.vstack([known, who])) > rank
    signs = SIGNS[:, kind]
    few = signs[np.isin(np.count_nonzero(signs, axis=1), range(1, 10))]
    assert (np.abs(few - few @ np.linalg.pinv(known, 1e-10) @ known).max(axis=1) > 1e-6).all()


@given(st.lists(st.integers(0, 30), min_size=1, max_size=20))
def test_every_pool_has_enough_students(counts):
    sizes = np.add.reduceat(counts, pools(np.array(counts, float), 10))
    assert sizes.min() >= min(10, sum(counts))
    assert len(sizes) >= sum(count >= 10 for count in counts)
