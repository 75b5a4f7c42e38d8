"""The board briefing's length and words, with as much in it as it takes."""

import re
import shutil
from itertools import combinations

import pytest
from pypdf import PdfReader

from engine.analyses.decision.settings import Decision
from engine.analyses.results import Results
from engine.errors import InputError
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.report.export import export_report
from resources import EXAMPLES
from tests.documents import contents_and_pages
from tests.scenarios import with_scenario
from tests.unlike_tests import unlike_tests

MOST_PAGES = 4
JARGON = r"θ|theta|SEM|standard error|kappa|Rudner|\bLee\b|Livingston|IRT|conditional|latent|\bnan\b|\d\.\d\d\d"


def state_briefing(*, crowded):
    """Two scenarios and a decision. A `crowded` one has twice the tests, and more of each than there is room for."""
    project = load_recipe(next(each for each in EXAMPLES if each.folder == "state").recipe)
    for test in project.tests if crowded else ():
        project = project.with_duplicate(test, f"{test.name}, in Spanish")
    ids = [test.id for test in project.tests]
    halves = [ids[::2], ids[1::2]] if crowded else [ids, ids]
    project = with_scenario(project, name="Eight points lower", amount=-8, tests=halves[0])
    project = with_scenario(project, name="The same share in every grade", by="percent", amount=50, tests=halves[1])
    for number in range(1, 4 if crowded else 1):
        project = with_scenario(project, name=f"Option {number}", by="sems", amount=number / 2, tests=ids[:1])
    for number in range(12 if crowded else 1):
        pairs = [{"first": first, "second": second, "value": 0.8} for first, second in combinations(ids[5:12:6], 2)]
        tests = [{"test": id_} for id_ in ids[5:12:6]]
        name = f"Graduation rule {number + 1}" if crowded else "Graduation"
        project = project.with_analysis(Decision(name=name, tests=tests, correlations=pairs, attempts=3))
    return project.edited(report=project.report.edited(preset="briefing"))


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
