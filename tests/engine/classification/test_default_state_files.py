"""The default analysis on awkward student files: small ones, rounded SEs, and students who took another form."""

from functools import cache

import numpy as np
import pytest

from engine.analyses.classification.settings import DefaultMethod, Lee, Rudner
from engine.analyses.classification.view.text import method_paragraphs, supposition
from engine.errors import InputError
from engine.irt.scales import LinearScale, TableScale
from tests import sittings
from tests.analyses import result_of
from tests.sittings import CUTS, SCALE, by_pattern, by_table
from tests.students import listed, make, values

DEFAULT = DefaultMethod(name="Default")
COARSE, COARSE_CUTS = LinearScale(slope=5, intercept=20, lowest=0, highest=40), (16, 20, 25)


def some_of(test, rows):
    students = test.population.students
    population = listed(students.score[rows], metric="scale", se=students.se[rows].round())
    return make(test.bank.items, CUTS, "scale", scale=SCALE, population=population)


@pytest.mark.parametrize(("scoring", "size", "found"), [("pattern", 60, "pattern"), ("adaptive", 120, "own")])
def test_small_files_find_the_truth_on_average(scoring, size, found):
    test, truth = sittings.sat(scoring, "hard", 8000)
    files = [some_of(test, slice(start, start + size)) for start in range(0, 12 * size, size)]
    assert {result_of(each, DEFAULT).details.scoring for each in files} == {found}
    rows = [values(each, DEFAULT) for each in files]
    for stat in ("accuracy", "consistency"):
        assert np.mean([each["all", stat, "all"] for each in rows]) == pytest.approx(truth["all", stat], abs=0.02)


@cache
def on_a_coarse_scale(estimator):
    """Give the items, the students with their SEs rounded, and the true figures."""
    rng = np.random.default_rng(1)
    items, theta = sittings.form(rng, "hard", 70), rng.normal(size=8000)
    (first, se), (second, _) = (by_pattern(rng, items, theta, estimator) for _ in range(2))
    # Every eight points of the fine scale make one.
    first, second = (np.floor((score - 496) / 8) + 20 for score in (first, second))
    true, one, two = (np.searchsorted(COARSE_CUTS, score, side="right") for score in (20.5 + 5 * theta, first, second))
    population = listed(first.clip(0), metric="scale", se=(se / 8).round(), estimator=estimator)
    return items, population, {"accuracy": np.mean([one == true, two == true]), "consistency": np.mean(one == two)}


@pytest.mark.parametrize("estimator", ["MLE", "EAP"])
def test_a_form_is_recognised_from_ses_rounded_on_a_coarse_scale(estimator):
    items, population, truth = on_a_coarse_scale(estimator)
    test = make(items, COARSE_CUTS, "scale", scale=COARSE, population=population)
    assert result_of(test, DEFAULT).details.scoring == "pattern"
    for stat, true in truth.items():
        assert values(test, DEFAULT)["all", stat, "all"] == pytest.approx(true, abs=0.02)


def test_ses_rounded_to_one_are_refused_without_a_form():
    test = make((), COARSE_CUTS, "scale", scale=COARSE, population=on_a_coarse_scale("MLE")[1])
    with pytest.raises(InputError, match="rounded to whole numbers and most are 1"):
        result_of(test, DEFAULT)
    assert values(test, Rudner(name="r", se="file", true_scores="estimates"))["all", "accuracy", "all"] > 0.5


def test_scores_of_another_form_than_the_conversion_tables_are_refused():
    rng = np.random.default_rng(2)
    forms = [sittings.form(rng, difficulty) for difficulty in sittings.DIFFICULTY]
    scores = np.concatenate([by_table(rng, items, rng.normal(size=500))[0] for items in forms])
    scale = TableScale(table=list(enumerate(sittings.conversion(forms[0]).tolist())))
    test = make(forms[0], CUTS, "scale", scale=scale, population=listed(scores, metric="scale"))
    with pytest.raises(InputError, match="a score that the conversion table does not give"):
        result_of(test, DEFAULT)
    assert values(test, Lee(name="l", true_scores="latent"))["all", "accuracy", "all"] > 0.5


def test_findings_and_methods_say_what_the_file_could_not_show():
    def supposed(test, analysis=DEFAULT):
        return supposition(test, analysis, result_of(test, analysis))

    rng = np.random.default_rng(3)
    items = sittings.form(rng, "hard", 80)
    scores, se = by_pattern(rng, items[:40], rng.normal(size=500), "MLE")
    test = make(items, CUTS, "scale", scale=SCALE, population=listed(scores, metric="scale"))
    assert "each student took every item" in supposed(test)
    ids = [item.id for item in items]
    on_a = DefaultMethod(name="Default", form="A")
    assert "none took another" in supposed(test.edited(forms={"A": ids[:40], "B": ids[40:]}), on_a)
    assert not supposed(test.edited(forms={"A": ids[:40]}), on_a)
    no_items = make((), CUTS, "scale", scale=SCALE, population=listed(scores, metric="scale", se=se))
    assert "The items are not known" in supposed(no_items)
    assert any("capped" in text for text in method_paragraphs([(no_items, DEFAULT, result_of(no_items, DEFAULT))]))
