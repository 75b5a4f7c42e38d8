import numpy as np
import pytest
from scipy.special import ndtri

from engine.irt.bank import Bank, Item
from engine.irt.students import Students
from engine.model.suggestions import rough_population, rough_reported_sd
from engine.model.test import Test

SCALE = {"slope": 40, "intercept": 500}


def bank(middle, sd):
    return Bank(tuple(Item(str(k), "2PL", 1.0, 1.5 / sd, middle + sd * (k - 5) / 3) for k in range(11)))


def students(mean, sd, metric):
    return {"students": Students(np.random.default_rng(0).normal(mean, sd, 100_000)), "metric": metric}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, (0, 1)),
        ({"population": {"mean": 520, "sd": 20, "metric": "scale"}, "scale": SCALE}, (0.5, 0.5)),
        ({"population": {"mean": 520, "sd": 20, "metric": "scale"}}, (0, 1)),
        ({"population": students(510, 35, "theta")}, (510, 35)),
        ({"population": students(600, 24, "scale"), "scale": SCALE}, (2.5, 0.6)),
        ({"population": students(6, 2, "raw"), "bank": bank(500, 40)}, (500, 40)),
        ({"population": students(6, 2, "raw"), "bank": bank(0.4, 1.2)}, (0, 1)),
        ({"population": students(6, 2, "raw")}, (0, 1)),
        ({"population": {"students": Students(np.array([0.0, 2, 4]), freq=np.array([20.0, 70, 20]))}}, (2, 2)),
        ({"population": {"students": Students(np.r_[[-9.0] * 40, ndtri(np.arange(40.5, 1000) / 1000)])}}, (0, 1)),
    ],
)
def test_suggestions_are_in_the_banks_metric(parts, expected):
    assert rough_population(Test(name="T", **parts)) == pytest.approx(expected, abs=0.03 * expected[1])


def test_the_reported_sd_follows_the_scale():
    assert rough_reported_sd(Test(name="T", scale=SCALE, population={"mean": 0, "sd": 2})) == 80
    assert rough_reported_sd(Test(name="T", scale={"table": [[0, 200], [11, 800]]})) == 100
