"""The beta-binomial methods, on scores that follow their model exactly."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import beta, binom

from engine.analyses.classification.settings import BetaBinomial
from engine.analyses.classification.view.result import ClassificationView
from engine.errors import InputError
from engine.irt.people import Grouping
from tests.analyses import project_of, result_of
from tests.students import listed, make, table, values

ITEMS, CUTS = 30, (12, 18, 24)
TRUE = beta(2.5, 1.8, 0.15, 0.8)
SCORES = np.arange(ITEMS + 1)
SHARES = np.array([quad(lambda p, x=x: binom.pmf(x, ITEMS, p) * TRUE.pdf(p), 0.15, 0.95)[0] for x in SCORES])
RELIABILITY = ITEMS**2 * TRUE.var() / (SHARES @ SCORES**2 - (SHARES @ SCORES) ** 2)
EXACT = make(cuts=CUTS, metric="raw", population=listed(SCORES, metric="raw", freq=np.round(SHARES * 1e9)))


def analysis(**settings):
    return BetaBinomial(**{"name": "a", "reliability": RELIABILITY, "range": (0, ITEMS), **settings})


@pytest.mark.parametrize("method", ["livingston-lewis", "hanson-brennan"])
def test_the_true_distribution_and_table_are_recovered(method):
    rows = values(EXACT, analysis(method=method))
    found = [rows["all", "param", key] for key in ("alpha", "beta", "l", "u", "n", "k", "parameters")]
    assert found == pytest.approx([2.5, 1.8, 0.15, 0.95, ITEMS, 0, 4], abs=1e-3)
    cell = quad(lambda p: (binom.cdf(23, ITEMS, p) - binom.cdf(17, ITEMS, p)) * TRUE.pdf(p), 0.4, 0.6)[0]
    assert table(rows)[1, 2] == pytest.approx(cell, abs=1e-5)


def test_rescaled_tables_have_the_observed_margins():
    plain, fitted = (values(EXACT, analysis(true_model="2P", rescale=rescale)) for rescale in (False, True))
    observed = np.add.reduceat(SHARES, (0, *CUTS))
    assert np.abs(table(plain).sum(axis=0) - observed).max() > 1e-3
    np.testing.assert_allclose(table(fitted).sum(axis=0), observed, atol=1e-8)
    np.testing.assert_allclose(table(fitted, stat="con_table").sum(axis=1), observed, atol=1e-8)
    np.testing.assert_array_equal(table(plain, stat="rescaled_acc_table"), table(fitted))
    np.testing.assert_array_equal(table(fitted, stat="model_acc_table"), table(plain))


def test_hanson_brennan_refuses_scores_that_do_not_count_items():
    stretched = listed(5 * SCORES, metric="raw", freq=np.round(SHARES * 1e9))
    with pytest.raises(InputError, match="too large for number-correct"):
        values(EXACT.edited(population=stretched), analysis(method="hanson-brennan", range=(0, 150)))


def test_a_fallback_is_in_the_result_and_the_report():
    test, chosen = (
        EXACT.edited(population=listed([1, 13, 14, 15, 15, 15, 16, 17, 29], metric="raw"), smallest_group=1),
        analysis(reliability=0.9),
    )
    project = project_of((test, chosen))
    view = ClassificationView(project, project.analyses[0], result_of(test, chosen))
    assert view.value("param", "parameters") == 2
    assert "Two-parameter beta, because" in dict(view.settings().rows)["True scores"]


def test_each_group_has_its_own_reliability():
    rng = np.random.default_rng(0)
    raw, codes = rng.binomial(ITEMS, TRUE.rvs(900, rng)), np.arange(900, dtype=np.uint16) % 3
    raw[codes == 2] = 20
    test = EXACT.edited(
        smallest_group=1, population=listed(raw, [Grouping("g", ("a", "b", "c"), codes.astype(np.uint8))], "raw")
    )
    with pytest.raises(InputError, match="none for g=a, g=b, g=c"):
        values(test, analysis())
    chosen = analysis(reliability={"all": 0.8, "g=a": 0.7, "G=B": 0.9, "g=c": 0.5})
    alone = values(EXACT.edited(population=listed(raw[codes == 1], metric="raw")), analysis(reliability=0.9))
    np.testing.assert_allclose(table(values(test, chosen), "g=b"), table(alone), atol=1e-12)
    assert result_of(test, chosen).details.unfitted == {"g=c": "The scores do not vary."}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"range": None}, "Enter the range"),
        ({"range": (0, 25)}, "outside the possible"),
        ({"reliability": None}, "Enter the scores' reliability"),
    ],
)
def test_what_is_lacking_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        values(EXACT, analysis(**settings))
