"""Changes and flags, against direct arithmetic and against simulated years whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from engine.analyses.link.settings import Link
from engine.analyses.results import Results
from engine.analyses.year.changes import changes_table
from engine.analyses.year.figures import last_year_of
from engine.analyses.year.matching import counterparts
from engine.analyses.year.published import protected
from engine.analyses.year.settings import Pair
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.irt.bank import Bank, Item
from engine.progress import Progress
from tests.years import CUTS, beside, drawn, outcome, rows, settings, year

BEFORE, AFTER = (drawn(np.random.default_rng(seed)) for seed in (1, 2))
LAST = year(settings(*BEFORE))


def test_figures_and_errors_are_those_of_the_students():
    found = rows(outcome(beside(year(settings(*AFTER)), LAST))[0])
    old, new = (score[codes == 1] for score, _, codes in (BEFORE, AFTER))
    mean = found.loc["Group=B", "mean"]
    assert mean["change"] == pytest.approx(new.mean() - old.mean())
    assert mean["change"] / mean["sampling_error"] == pytest.approx(stats.ttest_ind(new, old).statistic, rel=0.002)
    counts = [[(each >= 500).sum(), (each < 500).sum()] for each in (old, new)]
    share = found.loc["Group=B", "at_or_above"]
    assert (share["last_year"], share["this_year"]) == pytest.approx(((old >= 500).mean(), (new >= 500).mean()))
    assert share["p"] == pytest.approx(stats.chi2_contingency(counts).pvalue)


def figures_of(rng, **truth):
    return last_year_of(year(settings(*drawn(rng, **truth))), Results(), RangeRules(), "", Progress()).tests[0]


def flags(before, after, *, publish=False):
    years = [[protected(each, RangeRules(), 10) if publish else each for each in own] for own in (before, after)]
    pairs = [
        Pair(test="", before=old, after=new, cut=2, compared=["levels", "mean", "precision"])
        for old, new in zip(*years, strict=True)
    ]
    return changes_table(pairs)


def test_years_with_no_real_change_raise_hardly_a_flag_and_a_planted_change_is_found():
    rng = np.random.default_rng(3)
    pool = [figures_of(rng) for _ in range(36)]
    tables = [flags(pool[k : k + 3], pool[k + 3 : k + 6]) for k in range(0, 36, 6)]
    assert sum(table["flagged"].any() for table in tables) <= 1
    every = flags(pool[:-1], pool[1:])
    for stat, z in (every["change"] / every["sampling_error"]).groupby(every["stat"]):
        if stat != "n":  # the errors of precision are upper limits
            assert (0.1 if stat in ("reliability", "accuracy") else 0.75) < z.std() < 1.2, stat
    assert (every["p"] < 0.05).sum() > 10  # which a flag for each would raise

    planted = [figures_of(rng, shift=0.25), figures_of(rng, second_group=-0.5), pool[-1]]
    for publish in (False, True):
        table = flags(pool[:3], planted, publish=publish).query("flagged == 1")
        found = set(zip(table["test"], table["group"], table["stat"], strict=True))
        assert {(0, "all", "mean"), (0, "all", "at_or_above"), (1, "Group=B", "mean")} <= found
        assert not any(test == 2 or (test == 1 and group in ("Group=A", "Group=C")) for test, group, _ in found)


def test_weights_widen_the_sampling_error():
    weight = np.resize([1.0, 3.0], 2000)
    plain, weighted = (
        rows(outcome(beside(year(settings(*AFTER, weight=each)), year(settings(*BEFORE, weight=each))))[0])
        for each in (None, weight)
    )
    assert (weighted["sampling_error"] / plain["sampling_error"])["all", "mean"] == pytest.approx(1.25**0.5, rel=0.03)


def linked(intercept=0.0, own=False):
    """A rise of 0.1 SDs among very many students, with anchors that scatter by 0.3."""
    rng = np.random.default_rng(4)
    b, noise = rng.normal(size=20), rng.normal(0, 0.3, 20)
    old, new = (
        Bank(tuple(Item(f"i{k}", "1PL", 1.0, None, float(value)) for k, value in enumerate(each)))
        for each in (b, b - intercept + noise - noise.mean())
    )
    tests = [{"name": "Old", "bank": old, "cuts": {"values": [0]}}, {"name": "New", "bank": new}]
    project = year(settings(*drawn(rng, 40_000, 0.1), **({"bank": new} if own else {})), *tests)
    sides = {"old": {"test": project.tests[1].id}, "new": {"test": project.tests[0 if own else 2].id}}
    project = project.with_analysis(Link(name="Link", method="rasch", **sides))
    return project, year(settings(*drawn(rng, 40_000))), noise.std(ddof=1) / 20**0.5


def test_a_change_that_the_link_could_explain_is_not_flagged():
    project, last, error = linked()
    assert rows(outcome(beside(project, last))[0]).loc[("all", "mean"), "flagged"]
    for result in outcome(beside(project, last, links={project.tests[0].id: "Link"})):
        assert list(rows(result).loc[("all", "mean"), ["beyond_sampling", "flagged"]]) == [1, 0]
    score = project.tests[0].population.students.score
    errors = rows(result)["linking_error"]
    assert errors["all", "mean"] == pytest.approx(error * score.std(), rel=0.02)
    moved = ((score >= 499.5 - error * score.std()).mean() - (score >= 499.5 + error * score.std()).mean()) / 2
    assert errors["all", "at_or_above"] == pytest.approx(moved, rel=0.1)


@pytest.mark.parametrize(("intercept", "compared"), [(0.0, ("levels", "mean", "precision")), (0.5, ())])
def test_a_test_is_given_its_own_link_and_is_not_compared_on_another_metric(intercept, compared):
    [pair] = outcome(beside(*linked(intercept, own=True)[:2]))[0].details.pairs
    assert (pair.link.anchors, pair.compared) == (20, compared)


@pytest.mark.parametrize(
    ("changes", "compared", "note"),
    [
        (
            {"cuts": {**CUTS, "values": [460, 505, 560]}},
            ("mean",),
            "changed from 460, 500, 560 (scale scores) to 460, 505",
        ),
        ({"cuts": {"metric": "scale", "values": [500]}}, ("mean",), "levels were Below, Basic, Proficient, Advanced"),
        ({"scale": {"slope": 42, "intercept": 500}}, (), "slope from 40 to 42"),
        (
            {"classifications": [{"name": "R", "method": "rudner", "se": "file", "true_scores": "estimates"}]},
            ("levels", "mean"),
            "method has changed",
        ),
        ({"population": None}, (), "This year has no figures"),
    ],
)
def test_what_has_changed_is_said_and_not_compared(changes, compared, note):
    result, _ = outcome(beside(year(settings(*AFTER, **changes)), LAST))
    [pair] = result.details.pairs
    assert pair.compared == compared
    assert note in " ".join(pair.notes)
    changed = set(result.tables["changes"].dropna(subset="change")["stat"])
    assert ("mean" in changed, "level1" in changed) == ("mean" in compared, "levels" in compared)


def test_the_analyst_can_say_that_new_numbers_mark_the_same_standards():
    project = year(settings(*AFTER, cuts={**CUTS, "values": [460, 505, 560]}))
    [pair] = outcome(beside(project, LAST, same_standards=[project.tests[0].id]))[0].details.pairs
    assert "levels" in pair.compared
    assert "same standards" in pair.notes[-1]


def test_groups_are_matched_in_any_spelling_and_only_with_their_own_column():
    assert ("GROUP=B", "mean") in rows(outcome(beside(year(settings(*AFTER, column="GROUP")), LAST))[0]).index
    assert set(outcome(beside(year(settings(*AFTER, column="EL")), LAST))[0].tables["changes"]["group"]) == {"all"}


def test_tests_are_matched_by_name_unless_the_analyst_says_otherwise():
    last = year(*(settings(*BEFORE, name=name) for name in ("Grade 3 Reading", "Math 03", "Old name")))
    project = year(*({"name": name} for name in ("grade 3 reading", "Grade 3 Mathematics 2027", "New name")))
    ids = [test.id for test in project.tests]

    def matched(**choices):
        found = counterparts(beside(project, last, **choices).analyses[-1], project)
        return [found[id_].name if id_ in found else None for id_ in ids]

    assert matched() == ["Grade 3 Reading", "Math 03", None]
    assert matched(matches={ids[0]: None, ids[2]: "Old name"}) == [None, "Math 03", "Old name"]
    with pytest.raises(InputError, match='no test named "Gone"'):
        matched(matches={ids[0]: "Gone"})
