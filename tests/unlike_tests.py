"""A project whose tests differ in every way that a table across them must allow for."""

import numpy as np

from engine.analyses.classification.settings import BetaBinomial, DefaultMethod, Lee, Rudner
from engine.classification.settings import Cuts, CutSet
from engine.irt.people import Grouping
from engine.irt.scales import LinearScale
from tests.analyses import project_of
from tests.students import information, listed, make, mixed_form, rasch_form, respond

FOUR = ("Below Basic", "Basic", "Proficient", "Advanced")
FIVE = ("Did Not Yet Meet", "Partially Met", "Approached", "Met", "Exceeded")
SCALE = LinearScale(slope=40, intercept=500, lowest=340, highest=660)


def _groups(rng, count, heading):
    """English learners under `heading`, and regions, of which one has four students and another twenty."""
    region = np.repeat(np.arange(3, dtype=np.uint8), [count - 24, 20, 4])
    learner = Grouping(heading, ("N", "Y"), (rng.random(count) < 0.2).astype(np.uint8))
    return [learner, Grouping("Region", ("North", "South", "Island"), rng.permutation(region))]


def unlike_tests(**settings):
    rng, items, rasch = np.random.default_rng(5), mixed_form(count=20), rasch_form(24)
    theta = rng.normal(0, 1, 600)
    raw, se = respond(rng, rasch, theta).sum(axis=1), information(items, theta) ** -0.5
    scores = np.round(500 + 40 * rng.normal(theta, se)).clip(340, 660)

    def named(name, cuts, metric, levels, items=(), **parts):
        return make(items, **parts).edited(name=name, cuts=Cuts(metric=metric, values=cuts, levels=levels))

    by_raw = listed(raw, _groups(rng, 600, "EL"), "raw")
    adaptive = listed(scores, _groups(rng, 600, "ell")[:1], "scale", se=40 * se)
    panel = CutSet(name="Panel", metric="raw", values=(9, 12, 18), levels=FOUR)
    forms = {"A": [item.id for item in items[:14]], "B": [item.id for item in items[6:]]}
    return project_of(
        (
            named("Mathematics", (8, 13, 18), "raw", FOUR, rasch, population=by_raw, cut_sets=[panel]),
            DefaultMethod(name="Default"),
            Lee(name="Lee (published)", true_scores="estimates"),
            BetaBinomial(name="The vendor's method"),
        ),
        (
            named("Reading", (450, 480, 505, 550), "scale", FIVE, population=adaptive, scale=SCALE),
            DefaultMethod(name="Default"),
        ),
        (
            named("Science", (465, 500, 545), "scale", FOUR, items, scale=SCALE, forms=forms),
            DefaultMethod(name="Default", form="A"),
            DefaultMethod(name="Form B", form="B"),
        ),
        (named("Civics", (0.25,), "theta", ("Fail", "Pass")), Rudner(name="Rudner", se=((-1, 0.4), (1, 0.3)))),
        (
            named("Writing", (8, 13, 18), "raw", FOUR, population=listed(raw[:300], (), "raw")),
            BetaBinomial(name="Livingston-Lewis", reliability=0.8, range=(0, 24)),
        ),
        **{"report": {"preset": "classification"}} | settings,
    )
