"""The length of the classification chapter, as a PDF and as Word pages."""

import json
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from engine.analyses.classification.choices import classifications_of, with_method
from engine.analyses.results import Results
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.report.export import export_report
from resources import EXAMPLES

STATE = next(each for each in EXAMPLES if each.folder == "state").recipe


def as_in_the_window(project):
    """The window puts the published method beside each default analysis, which makes the chapter longer."""
    for test in project.tests:
        project = with_method(project, classifications_of(project, test)[0])
    return project


def six_tests(folder):
    """The example's longer tests, with the group column that has the most groups."""
    shutil.copytree(STATE.parent, folder / "state")
    recipe = json.loads(STATE.read_text(encoding="utf-8"))
    recipe["tests"] = recipe["tests"][:6]
    for test in recipe["tests"]:
        test["population"]["groups"] = ["Ethnicity"]
    (folder / "state" / STATE.name).write_text(json.dumps(recipe))
    return load_recipe(folder / "state" / STATE.name)


@pytest.fixture(scope="module", params=[(6, 20), (12, 40)], ids=["six tests", "the state example"])
def chapter(request, tmp_path_factory):
    (tests, most), folder = request.param, tmp_path_factory.mktemp("chapter")
    project = as_in_the_window(six_tests(folder) if tests == 6 else load_recipe(STATE))
    assert (len(project.tests), project.report.preset) == (tests, "classification")
    return project, Results(), folder, most


def check(pdf, most):
    pages = PdfReader(pdf).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for part in ("SEM", "Overall classification accuracy", "Classification consistency by group", "Grade 8 ELA"):
        assert part in text
    assert len(pages) <= most


def test_as_a_pdf(chapter):
    project, results, folder, most = chapter
    export_report(project, results, folder / "chapter.pdf", Progress())
    check(folder / "chapter.pdf", most)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_as_word_pages(chapter):
    project, results, folder, most = chapter
    export_report(project, results, folder / "word.docx", Progress())
    profile = f"-env:UserInstallation={(folder.parent / 'chapter-profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "word.docx"], cwd=folder, check=True)
    check(folder / "word.pdf", most)
