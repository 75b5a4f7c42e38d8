"""The board briefing's length and words, with as much in it as it takes."""

import re
import shutil
from itertools import combinations

import numpy as np
import pytest
from pypdf import PdfReader

from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.decision.settings import Decision
from engine.analyses.results import Results
from engine.errors import InputError
from engine.irt.students import Students
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.report.export import export_report
from resources import EXAMPLES
from tests.analyses import project_of
from tests.documents import contents_and_pages
from tests.scenarios import with_scenario
from tests.unlike_tests import unlike_tests
from tests.years import beside

MOST_PAGES = 4
JARGON = r"θ|theta|SEM|standard error|kappa|Rudner|\bLee\b|Livingston|IRT|conditional|latent|\bnan\b|\d\.\d\d\d"


def state_briefing(*, crowded):
    """Two scenarios, a decision and last year. A `crowded` one has twice the tests, and more than there is room for."""
    project = load_recipe(next(each for each in EXAMPLES if each.folder == "state").recipe)
    for test in project.tests if crowded else ():
        project = project.with_duplicate(test, f"{test.name}, in Spanish")
    ids = [test.id for test in project.tests]
    halves = [ids[::2], ids[1::2]] if crowded else [ids, ids]
    project = with_scenario(project, name="Eight points lower", amount=-8, tests=halves[0])
    project = with_scenario(project, name="The same share in every grade", by="percent", amount=50, tests=halves[1])
    for number in range(1, 4 if crowded else 1):
        project = with_scenario(project, name=f"Option {number}", by="sems", amount=number / 2, tests=ids[:1])
    for number in range(30 if crowded else 1):
        pairs = [{"first": first, "second": second, "value": 0.8} for first, second in combinations(ids[5:12:6], 2)]
        tests = [{"test": id_} for id_ in ids[5:12:6]]
        name = f"Graduation rule {number + 1}" if crowded else "Graduation"
        project = project.with_analysis(Decision(name=name, tests=tests, correlations=pairs, attempts=3))
    project = beside(project, project_of(*map(a_year_earlier, project.tests)))
    return project.edited(report=project.report.edited(preset="briefing"))


def a_year_earlier(test):
    """The test with some of its students only, of whom more are high scorers, so that most figures have changed."""
    students = test.population.students
    kept = np.random.default_rng(1).random(students.count) < np.where(students.score < 500, 0.6, 0.9)
    groups = tuple(each._replace(codes=each.codes[kept]) for each in students.groups)
    population = test.population.edited(students=Students(students.score[kept], groups=groups))
    return test.edited(population=population), DefaultMethod(name="Default")


@pytest.fixture(scope="module", params=[False, True], ids=["usual", "crowded"])
def briefing(request):
    return state_briefing(crowded=request.param), Results()


def text_of(project, results, path):
    export_report(project, results, path, Progress())
    pages = [page.extract_text() for page in PdfReader(path).pages]
    return len(pages), " ".join(" ".join(pages).split())


def test_as_a_pdf_it_is_short_and_plain(briefing, tmp_path):
    pages, text = text_of(*briefing, tmp_path / "briefing.pdf")
    assert pages <= MOST_PAGES
    for part in ("“Eight points lower” lowers the score needed for Proficient", "English learners", "Graduation"):
        assert part in text
    assert "What has changed since last year?" in text
    assert not re.findall(JARGON, text)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_in_word_it_is_as_short(briefing, tmp_path):
    export_report(*briefing, tmp_path / "briefing.docx", Progress())
    assert 1 < len(contents_and_pages(tmp_path / "briefing.docx")[1]) <= MOST_PAGES


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"amount": -0.5}, "by 0.5 times the typical error in a student's score. On the 3 tests with students' scores"),
        ({"levels": ["Pass"], "by": "points", "amount": 0.25}, "on Civics by 0.25 on the ability scale."),
    ],
)
def test_tests_of_every_kind_are_put_plainly(settings, words, tmp_path):
    project = with_scenario(unlike_tests(report={"preset": "briefing"}), **settings)
    text = text_of(project, Results(), tmp_path / "briefing.pdf")[1].replace("’", "'")
    assert words in text
    assert not re.findall(JARGON, text)


def test_with_nothing_to_say_it_tells_what_to_do(tmp_path):
    with pytest.raises(InputError, match=r"The board briefing has nothing to report.*What if, across tests"):
        export_report(unlike_tests(report={"preset": "briefing"}), Results(), tmp_path / "briefing.pdf", Progress())
