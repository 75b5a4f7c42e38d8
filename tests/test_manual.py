"""The manual's links lead somewhere, and its recipes, commands and Python examples run as they are written."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import resources
from engine import api
from engine.analyses import results
from engine.analyses.kind import Result
from main import main
from ui import manual

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *manual.manual_pages()]
RUNNABLE = {"json", "sh", "python"}


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def targets(page):
    """Each link and picture within the project, as written, with its file and its anchor."""
    for link in [*manual.links(page), *re.findall(r'<img src="([^"]+)"', manual.source(page))]:
        name, _, anchor = link.partition("#")
        if ":" not in name:
            yield link, (page.parent / name).resolve() if name else page, anchor


def blocks(page):
    """Each fenced block's language and text, with the paragraph that leads up to it."""
    lead = ""
    for token in MarkdownIt().parse(manual.source(page)):
        if token.type == "inline":
            lead = " ".join(token.content.split())
        elif token.type == "fence":
            yield token.info, token.content, lead


def follow_recipe(text, lead):
    """Save a whole recipe, or add a part to an example's, as the paragraph above it says. Returns the file."""
    file = Path(re.findall(r"`([\w/-]+\.json)`", lead)[-1])
    if place := re.search(r"above the line that starts with `(.+?)`", lead):
        before, key, after = file.read_text(encoding="utf-8").partition(place[1])
        assert key, lead
        text = before + text + key + after
    file.write_text(text, encoding="utf-8")
    return file


@pytest.fixture(scope="module", autouse=True)
def each_result_computed_once():
    """Most pages add to an example and run all of it, so the same inputs come up again and again."""
    compute, known = results.compute, {}

    def remembered(sources, analysis, job=None):
        fingerprint = results.stamped(Result({}, None), sources, analysis).fingerprint
        if fingerprint not in known or (job and job.log):
            known[fingerprint] = compute(sources, analysis, job)
        held = results.Results()
        held.add(analysis, known[fingerprint])
        return held.current(sources, analysis) or compute(sources, analysis, job)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(results, "compute", remembered)
        yield


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_anchor_and_picture_resolves(page):
    for link, file, anchor in targets(page):
        assert file.exists(), link
        assert not anchor or f'id="{anchor}"' in manual.as_html(file), link


def test_the_index_lists_every_page_and_every_picture_is_shown():
    index = resources.MANUAL / "README.md"
    assert {index, *(file for _, file, _ in targets(index))} == set(manual.manual_pages())
    shown = {file for page in PAGES for _, file, _ in targets(page) if file.suffix == ".png"}
    assert shown == set((resources.MANUAL / "images").iterdir())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(language in RUNNABLE for language, _, _ in blocks(page))], ids=name_of
)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(resources.ROOT / "examples", tmp_path / "Cutline examples"))
    monkeypatch.setitem(sys.modules, "cutline", api)  # only the wheel has the module of that name
    not_run, names = set(), {}
    for language, text, lead in blocks(page):
        if language == "json":
            not_run.add(follow_recipe(text, lead))
        elif language == "sh":
            program, *arguments = shlex.split(text)
            assert (program, main(arguments)) == ("cutline", 0)
        elif language == "python":
            capsys.readouterr()
            exec(text, names)
        elif language == "text":
            assert capsys.readouterr().out.split() == text.split()
        if language in ("sh", "python"):
            not_run = {file for file in not_run if file.as_posix() not in text}
    for file in not_run:
        api.run(file)
