"""Decisions are compared with simulated students, who are scored and judged here without the engine."""

import json
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine.api as cutline
from engine.analyses.classification.one_score import interpret
from engine.analyses.classification.settings import BetaBinomial, DefaultMethod, Guo, Lee, Rudner
from engine.analyses.decision.settings import Decision
from engine.analyses.results import Results, compute
from engine.blocks.content import Paragraph
from engine.classification.ranges import Range
from engine.errors import InputError
from engine.irt.responses import Responses
from engine.irt.scales import LinearScale, TableScale
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from tests import oracle, students, vendor_tables
from tests.analyses import project_of
from tests.blocks import leaves, tables_in

COUNT = 1_000_000  # so that a simulated share has a standard error of at most 0.0005
CORRELATIONS = np.array([[1, 0.8, 0.55], [0.8, 1, 0.65], [0.55, 0.65, 1]])
FORM = students.mixed_form(4, 15)
TABLE = np.array(vendor_tables.table(vendor_tables.thetas(FORM)))
GRID = np.linspace(-7, 7, 1401)
RAW_CURVE = students.true_score(FORM, GRID)
# A form scored by a table, a rounded linear scale with typed SEs, and theta with one SE.
TESTS = [
    (students.make(FORM, (470, 505), "scale", scale=TableScale(table=TABLE.tolist())), DefaultMethod(name="A")),
    (
        students.make((), (180, 195), "scale", scale=LinearScale(slope=20, intercept=200, lowest=150, highest=250)),
        Rudner(name="B", se=[(170, 9), (220, 6)]),
    ),
    (students.make((), (-0.6, 0.3), population={"mean": 0.4, "sd": 1.2}), Rudner(name="C", se=[(0, 0.45)])),
]
CUTS = np.array([505, 195, 0.3])
WEIGHTS, FLOORS = np.array([1, 2, 30]), np.array([460, 178, -np.inf])


@cache
def simulated():
    """True scores shaped (tests, students), and observed ones shaped (runs, attempts, tests, students)."""
    rng = np.random.default_rng(1)
    z = np.linalg.cholesky(CORRELATIONS) @ rng.normal(size=(3, COUNT))
    by_raw = np.ones((len(GRID), 1))
    for item in FORM:
        chances = oracle.probability(item, GRID)
        by_raw = sum(np.pad(by_raw * p[:, None], [(0, 0), (k, len(chances) - 1 - k)]) for k, p in enumerate(chances))
    row = np.searchsorted(GRID - 0.005, z[0]) - 1
    steps = (by_raw.cumsum(axis=1) + np.arange(len(GRID))[:, None]).ravel()
    second, third = 200 + 20 * z[1], 0.4 + 1.2 * z[2]
    error = np.interp(second, [170, 220], [9, 6])

    def sitting():
        raw = np.searchsorted(steps, row + rng.random(COUNT)) - row * len(TABLE)
        reported = np.floor(second + error * rng.normal(size=COUNT) + 0.5).clip(150, 250)
        return np.float32([TABLE[raw.clip(0, len(TABLE) - 1), 1], reported, third + 0.45 * rng.normal(size=COUNT)])

    first = np.interp(np.interp(z[0], GRID, RAW_CURVE), *TABLE.T)
    true = np.array([np.floor(first + 0.5), np.floor(second + 0.5).clip(150, 250), third])
    return true, np.array([[sitting() for _ in range(3)] for _ in range(2)])


RULES = {
    "all": lambda scores: (scores >= CUTS[:, None]).all(axis=0),
    "any": lambda scores: (scores >= CUTS[:, None]).any(axis=0),
    "composite": lambda scores: WEIGHTS @ scores >= 890,
    "floors": lambda scores: (WEIGHTS @ scores >= 890) & (scores >= FLOORS[:, None]).all(axis=0),
}


def project_with(tests, correlations=CORRELATIONS, parts=None, **options):
    named = [(test.edited(name=f"Test {k}", id=f"{k + 1:032}"), each) for k, (test, each) in enumerate(tests)]
    ids = [test.id for test, _ in named]
    pairs = [
        {"first": ids[i], "second": ids[j], "value": correlations[i][j]} for i, j in combinations(range(len(ids)), 2)
    ]
    parts = [{"test": id_, **part} for id_, part in zip(ids, parts or [{}] * len(ids), strict=True)]
    return project_of(*named).with_analysis(Decision(name="Graduation", tests=parts, correlations=pairs, **options))


def figures(project, table="overall"):
    rows = compute(project, project.analyses[-1]).tables[table]
    return rows.set_index([name for name in rows if name != "value"])["value"]


@pytest.mark.parametrize(("rule", "together"), [*((rule, False) for rule in RULES), ("all", True), ("floors", True)])
def test_every_rule_is_within_0_002_of_simulated_students_at_every_attempt(rule, together):
    parts = [
        {"cut": 2, "weight": weight, "floor": floor if rule == "floors" and floor > 0 else None}
        for weight, floor in zip(WEIGHTS.tolist(), FLOORS.tolist(), strict=True)
    ]
    options = {"rule": rule.replace("floors", "composite"), "passing": 890, "attempts": 3, "together": together}
    found, (true, observed) = figures(project_with(TESTS, parts=parts, **options), "attempts"), simulated()
    truly = RULES[rule](true)
    for attempt in (1, 2, 3):
        first, second = (
            np.any([RULES[rule](each) for each in run[:attempt]], axis=0)
            if together
            else RULES[rule](run[:attempt].max(axis=0))
            for run in observed
        )
        expected = {
            "accuracy": first == truly,
            "consistency": first == second,
            "false_positive": first & ~truly,
            "false_negative": truly & ~first,
            "pass_rate": first,
            "true_pass_rate": truly,
        }
        assert dict(found[attempt].drop("kappa")) == pytest.approx(
            {k: v.mean() for k, v in expected.items()}, abs=0.002
        )


@pytest.mark.parametrize(
    ("number", "score", "width"), [(0, TABLE[15, 1], 0), (1, 193, 0), (1, 150, 0), (2, 0.25, 0.02)]
)
def test_one_score_is_interpreted_as_the_simulated_students_who_get_it_are(number, score, width):
    project, (true, observed) = project_with(TESTS), simulated()
    test = project.tests[number]
    alike = np.broadcast_to(true[number], (2, 3, COUNT))[np.abs(observed[:, :, number] - score) <= width]
    found = interpret(project, test, score)
    assert found.chances == pytest.approx(
        np.bincount(students.level(alike, test.cuts.values), minlength=3) / len(alike), abs=0.01
    )
    assert found.interval == pytest.approx(np.quantile(alike, [0.05, 0.95]), abs=0.02 if width else 1)


@pytest.mark.parametrize(
    ("score", "message"), [(TABLE[15, 1] + 1, "Nobody can score"), (900, "outside the test's range")]
)
def test_a_score_that_cannot_be_earned_is_refused(score, message):
    project = project_with(TESTS)
    with pytest.raises(InputError, match=message):
        interpret(project, project.tests[0], score)


def test_one_scores_interval_does_not_give_other_students_scores_away():
    scores = np.random.default_rng(2).normal(size=14).round(2)
    test = students.make(students.mixed_form(), (0.0,), population=students.listed(scores))
    found = {}
    for true_scores in ("estimates", "latent"):
        project = project_of((test, Rudner(name="Rudner", true_scores=true_scores)))
        found[true_scores] = interpret(project, project.tests[0], 0.5).interval
    assert found["estimates"] == found["latent"]
    assert np.abs(np.subtract.outer(found["estimates"], scores)).min() > 1e-6


def test_one_score_keeps_to_the_limits_of_a_scale_whose_cuts_are_on_theta():
    scale = LinearScale(slope=30, intercept=500.7, lowest=440, highest=560)
    project = project_of((students.make(students.mixed_form(), (0.31,), scale=scale), Rudner(name="Rudner")))
    assert interpret(project, project.tests[0], 560).interval[1] == 560
    assert [interpret(project, project.tests[0], score).level for score in (509, 510)] == [0, 1]
    with pytest.raises(InputError, match="outside the test's range"):
        interpret(project, project.tests[0], 561)


def test_the_figures_are_the_same_on_every_run():
    options = {"rule": "composite", "passing": 700, "attempts": 2}
    assert figures(project_with(TESTS, **options)).equals(figures(project_with(TESTS, **options)))


@cache
def of_students():
    rng, items = np.random.default_rng(2), students.mixed_form(5, 30)
    theta, _ = students.abilities(rng, 3000)
    scores = students.respond(rng, items, theta)
    se = students.information(items, theta.clip(-2, 2)) ** -0.5 * rng.lognormal(0, 0.1, 3000)
    raw, estimates = (
        students.listed(scores.sum(axis=1), metric="raw"),
        students.listed(theta + se * rng.normal(size=3000), se=se),
    )
    responses = {"file": Responses(tuple(item.id for item in items), scores)}
    on_raw, on_theta = students.make(items, (14, 25), "raw", population=raw), students.make(items, (-0.9, 0.2))
    scaled = on_theta.edited(scale=LinearScale(slope=40, intercept=500), cuts={"metric": "scale", "values": [470, 510]})
    return {
        "default on raw scores": (on_raw, DefaultMethod(name="M")),
        "default on patterns": (scaled, DefaultMethod(name="M")),
        "default on own SEs": (
            on_theta.edited(population=estimates, bank=students.make().bank),
            DefaultMethod(name="M"),
        ),
        "Lee on estimates": (on_raw, Lee(name="M", true_scores="estimates")),
        "Lee on theta cuts": (on_theta, Lee(name="M")),
        "Rudner on estimates": (on_theta.edited(population=estimates), Rudner(name="M", true_scores="estimates")),
        "Rudner on raw cuts": (on_raw.edited(population=None), Rudner(name="M")),
        "Livingston-Lewis": (on_raw, BetaBinomial(name="M")),
        "Hanson-Brennan": (on_raw, BetaBinomial(name="M", method="hanson-brennan")),
        "Guo": (on_theta.edited(responses=responses), Guo(name="M", responses="file")),
        "Guo on raw cuts": (on_raw.edited(responses=responses), Guo(name="M", responses="file")),
    }


@pytest.mark.parametrize("method", of_students())
def test_one_test_alone_has_its_classifications_figures_by_any_method(method):
    test, analysis = of_students()[method]
    own = students.values(test, analysis)
    stats = ["accuracy", "false_positive", "false_negative", *([] if "Guo" in method else ["consistency"])]
    for options in ({"rule": "all"}, {"rule": "composite", "passing": test.cuts.values[1]}):
        found = figures(project_with([(test, analysis)], parts=[{"cut": 2, "floor": test.cuts.values[1]}], **options))
        assert dict(found[stats]) == pytest.approx({stat: own["all", stat, "cut2"] for stat in stats}, abs=0.002), (
            options
        )


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.floats(-0.95, 1), st.sampled_from(["all", "any"]))
def test_retakes_pass_more_students_wrongly_and_fail_fewer(correlation, rule):
    found = figures(
        project_with(TESTS[1:], [[1, correlation], [correlation, 1]], rule=rule, attempts=3), "attempts"
    ).unstack()
    assert (found[["false_positive", "pass_rate"]].diff()[1:] >= 0).all(axis=None)
    assert (found["false_negative"].diff()[1:] <= 0).all()
    assert found[["accuracy", "false_positive", "false_negative"]].sum(axis=1).to_numpy() == pytest.approx(1)


def recipe_in(folder, **decision):
    tests = [
        {
            "name": name,
            "cuts": {"values": [0]},
            "classifications": [{"name": "Typed", "method": "rudner", "se": [[0, se]]}],
        }
        for name, se in (("Reading", 0.4), ("Algebra", 0.6))
    ]
    decisions = [{"name": "Diploma", "tests": ["Reading", "Algebra"], "rule": "all", "cut": 1, **decision}]
    (folder / "recipe.json").write_text(json.dumps({"format": 1, "tests": tests, "decisions": decisions}))
    return folder / "recipe.json"


def test_a_recipe_gives_the_orthant_probabilities(tmp_path):
    rows = cutline.run(recipe_in(tmp_path, correlations=[[1, 0.7], [0.7, 1]]))["decisions"]
    assert list(rows) == ["analysis", "stat", "value"]
    found, observed = rows.set_index("stat")["value"], 0.7 / np.sqrt(1.16 * 1.36)
    expected = 0.25 + np.arcsin([0.7, observed]) / (2 * np.pi)
    assert found[["true_pass_rate", "pass_rate"]].tolist() == pytest.approx(expected, abs=3e-4)


def test_correlations_from_a_file_are_corrected_for_error(tmp_path):
    rng = np.random.default_rng(3)
    scores = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 20_000) + rng.normal(size=(20_000, 2)) * [0.4, 0.6]
    table = pd.DataFrame(scores.round(3), columns=["Reading", "alg"]).mask(rng.random(scores.shape) < 0.1)
    table.assign(ID=range(len(table))).to_csv(tmp_path / "both.csv", sep=";", decimal=",", index=False)
    recipe = recipe_in(tmp_path, correlations={"file": "both.csv", "columns": ["Reading", "ALG"]})
    true = cutline.run(recipe)["decisions"].set_index("stat")["value"]["true_pass_rate"]
    assert np.sin(2 * np.pi * (true - 0.25)) == pytest.approx(0.7, abs=0.015)


@pytest.mark.parametrize(
    "text",
    [
        ",Algebra,Science,Reading\nAlgebra,1,0.2,0.7\nScience,0.2,1,0.3\nReading,0.7,0.3,1\n",
        "Table 4. Correlations\n\nTest;READING;Algebra\nreading;0,91;\nAlgebra;0,70;0,88\n",
        "Test,Reading,Algebra\nReading,-,.70\nAlgebra,-,-\n",
        "Algebra,Science,Reading\n1,0.2,0.7\n0.2,1,0.3\n0.7,0.3,1\n",
        "Algebra;Science;Reading\n1,00\n0,20;1,00\n0,70;0,30;1,00\n",
        "Test,Science,Algebra,Reading,\n1. Sci,1,0.2,0.3,\n2. Alg,,1,0.7,\n3. Read,,,1,\n",
    ],
)
def test_a_table_of_correlations_gives_what_typing_them_does(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    typed, read = (cutline.run(recipe_in(tmp_path, correlations=each)) for each in (0.7, {"file": "table.csv"}))
    pd.testing.assert_frame_equal(read["decisions"], typed["decisions"])


@pytest.mark.parametrize(
    ("below", "above", "message"),
    [("0.7", "0.8", "0.7 below the diagonal and 0.8 above"), ("", "", "is missing"), ("70", "", "from -1 to 1")],
)
def test_a_doubtful_table_of_correlations_is_refused(tmp_path, below, above, message):
    (tmp_path / "table.csv").write_text(f"Test,Reading,Algebra\nReading,1,{above}\nAlgebra,{below},1\n")
    with pytest.raises(InputError, match=message):
        cutline.run(recipe_in(tmp_path, correlations={"file": "table.csv"}))


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ({}, 'the correlation between "Reading" and "Algebra"'),
        ({"correlations": [[1, 0.7], [0.6, 1]]}, "symmetric"),
        ({"correlations": [[1, 0.7]]}, "2 rows of 2"),
        ({"correlations": "both.csv"}, '{"file": "scores.csv"}'),
        ({"correlations": 0.5, "rule": None, "passing": 1}, '"passing" is for a composite'),
        ({"correlations": 1.2}, "between -1 and 1"),
        ({"correlations": 0.5, "cut": 2}, "has no cut 2"),
        ({"correlations": 0.5, "rule": "composite"}, "composite score that passes"),
        ({"correlations": 0.5, "weights": [1]}, "1 value for 2 tests"),
        ({"correlations": 0.5, "tests": ["Reading", "Science"]}, 'no test named "Science"'),
    ],
)
def test_a_recipes_mistakes_are_named(tmp_path, decision, message):
    with pytest.raises(InputError, match=message):
        cutline.run(recipe_in(tmp_path, **decision))


def test_rows_with_neither_names_nor_a_diagonal_are_not_guessed(tmp_path):
    (tmp_path / "table.csv").write_text("Reading,Algebra\n0.8,\n0.7,0.6\n")
    with pytest.raises(InputError, match="names down its first column, or 1 down its diagonal"):
        cutline.run(recipe_in(tmp_path, correlations={"file": "table.csv"}))


def test_impossible_correlations_are_refused_unless_they_come_from_the_correction():
    matrix = [[1, 0.9, 0.9], [0.9, 1, 0.1], [0.9, 0.1, 1]]
    with pytest.raises(InputError, match="No abilities can have these correlations"):
        figures(project_with(TESTS, matrix))
    project = project_with(TESTS, np.full((3, 3), 0.95), observed=True)
    details = compute(project, project.analyses[-1]).details
    assert details.adjusted
    assert np.array(details.correlations) == pytest.approx(1, abs=0.02)


def test_a_small_files_rates_are_ranges_in_reports_and_in_a_copy_for_sharing(tmp_path):
    test, analysis = of_students()["Lee on estimates"]
    small = test.edited(population=students.listed(test.population.students.score[:50], metric="raw"))
    project, results = project_with([(small, analysis), TESTS[2]], attempts=2), Results()
    bring_up_to_date(project, results, Progress())
    save_project(tmp_path / "shared.cutline", *shareable(project, results))
    for each in ((project, results), load_project(tmp_path / "shared.cutline")):
        sections = [section for section in compose(*each).sections if section.key == "decisions"]
        by_attempt, alone, _ = tables_in(sections)
        assert all(isinstance(cell, Range) for row in (*by_attempt.rows, *alone.rows) for cell in row[2:])


def test_the_briefing_can_be_read_aloud():
    project, results = project_with(TESTS[:2], attempts=2).edited(report={"preset": "briefing"}), Results()
    bring_up_to_date(project, results, Progress())
    (section,) = (each for each in compose(project, results).sections if each.key == "decisions")
    (text,) = (each.text for each in leaves([section]) if isinstance(each, Paragraph))
    assert text.startswith("Graduation: To pass, a student needs Level 2 in Test 0 and Test 1. Each test's best score")
    assert f"about {100 * figures(project)['pass_rate']:.0f} of every 100 students are expected to pass" in text
