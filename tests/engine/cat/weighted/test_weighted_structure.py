"""The weighted selection rules with segments, a task, field-test and off-grade items and a second attempt together."""

import pytest

import cutline
from engine.cat.weighted.settings import WEIGHTED_RULES
from tests.engine.cat.test_structure import (
    FIELD_TEST,
    POOL,
    READING,
    TASK,
    WRITING,
    amount,
    assert_passages_whole,
    in_threes,
    run_logged,
    runs,
    scored,
    write_recipe,
)

every_rule = pytest.mark.parametrize("selection", WEIGHTED_RULES)


@every_rule
def test_segments_stay_strict_under_a_whole_tests_goals(selection, tmp_path):
    design = {
        "selection": selection,
        "blueprint": in_threes(amount("Strand", "A", 11, 12, weight=5), amount("Part", "R", 8, None, weight=50)),
        "segments": [READING, TASK, WRITING | {"blueprint": {"rules": [amount("Strand", "B", 2, 3)]}}],
        "field_test": FIELD_TEST,
        "off_grade": {"above": {"ItemGrade": [5]}, "below": {"ItemGrade": [3]}, "after": 14, "chance": 0.05},
        "second_attempt": True,
        "exposure": {"rule": "randomesque", "items": 2},
        "subscores": "Strand",
    }
    log, table = run_logged(write_recipe(tmp_path, **design))
    strand_a, off_grade = [], 0
    for test in log.itertuples():
        items, again = scored(test.items), scored(test.second_items)
        for attempt in (items, again):
            assert runs(attempt, "Part") == [("R", 6), ("T", len(attempt) - 15), ("W", 9)]
            assert [size for _, size in runs(attempt[:6], "STID")] == [3, 3]
            assert (POOL.loc[attempt[:14], "ItemGrade"] == 4).all()
            assert_passages_whole(attempt)
        assert len({*items, *again}) == len(items) + len(again)
        strand_a.append(POOL.loc[items[:6] + items[-9:], "Strand"].eq("A").sum())
        off_grade += (POOL.loc[items, "ItemGrade"] != 4).any()
    assert 0 < off_grade < len(log)
    rules = table("blueprint").set_index("rule")
    assert rules.loc["2", ["under", "over"]].tolist() == [sum(n < 11 for n in strand_a), sum(n > 12 for n in strand_a)]
    assert rules.loc["3", ["under", "under_by"]].tolist() == [len(log), 2]


@every_rule
def test_a_segment_that_runs_out_of_items_is_refused(selection, tmp_path):
    writing = WRITING | {"blueprint": {"rules": [{"kind": "enemies", "each": "Strand"}]}}
    with pytest.raises(cutline.InputError, match="A segment ran out of items"):
        cutline.run(write_recipe(tmp_path, selection=selection, segments=[READING, writing], field_test=FIELD_TEST))
