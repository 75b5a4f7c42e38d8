"""Simulated years of one test, and their comparison."""

import numpy as np

from engine.analyses.results import Results
from engine.analyses.year.figures import last_year_of
from engine.analyses.year.published import published
from engine.analyses.year.settings import YearComparison
from engine.irt.people import Grouping
from engine.irt.students import Students
from engine.progress import Progress
from tests.analyses import project_of, with_analyses

CUTS = {"metric": "scale", "values": [460, 500, 560], "levels": ["Below", "Basic", "Proficient", "Advanced"]}
SCALE = {"slope": 40, "intercept": 500}
SIZES = (0.7, 0.2, 0.07, 0.03)


def drawn(rng, count=2000, shift=0.0, second_group=0.0):
    """Whole scale scores, their SEs, and codes of groups of very different sizes. Errors grow towards the ends."""
    codes = rng.choice(len(SIZES), count, p=SIZES).astype(np.uint8)
    theta = rng.normal(shift - 0.2 * codes + second_group * (codes == 1))
    score = (500 + 40 * (theta + (0.28 + 0.04 * theta**2) * rng.normal(size=count))).round()
    return score, 40 * (0.28 + 0.04 * ((score - 500) / 40) ** 2), codes


def settings(score, se, codes, *, column="Group", weight=None, **others):
    students = Students(score, se, weight, groups=(Grouping(column, tuple("ABCD"), codes),))
    population = {"students": students, "metric": "scale"}
    usual = {"name": "Grade 3 Reading", "scale": SCALE, "cuts": CUTS, "classifications": [{"name": "Default"}]}
    return {**usual, "population": population, **others}


def year(*tests, **others):
    return project_of(*map(with_analyses, tests), **others)


def beside(project, last, last_results=None, **choices):
    figures = last_year_of(last, last_results or Results(), last.report.ranges, "2025", Progress())
    return project.with_analysis(YearComparison(name="Years", last_year=figures, **choices))


def outcome(project):
    """The exact and the published result of the project's last analysis."""
    results = Results()
    result = results.up_to_date(project, project.analyses[-1])
    return result, published(result, project, results, project.report.ranges)


def rows(result):
    return result.tables["changes"].set_index(["group", "stat"])
