"""Whole reports, read back from their files and compared with the engine's own result tables."""

import json
import re
import shutil

import docx
import pytest
from PIL import Image
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

import main
from engine import __version__
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.results import Results
from engine.analyses.simulation.kind import SIMULATIONS
from engine.cat.settings import GridSimulees
from engine.errors import InputError
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.report.compose import compose
from engine.report.export import export_report
from resources import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture(scope="module")
def study():
    project = load_recipe(EXAMPLES / "act-like" / "recipe.json")
    (test,) = project.tests
    smaller = SIMULATIONS.of(project, test)[0].edited(simulees=GridSimulees(grid=(-2, 2, 5), replications=30))
    return project.with_analysis(smaller), Results()


def exported(project, results, path, **settings):
    export_report(project.edited(report=project.report.edited(**settings)), results, path, Progress())
    return path


def text(path):
    """All words and printed numbers in reading order, with single spaces between them."""
    if path.suffix == ".pdf":
        found = [page.extract_text() for page in PdfReader(path).pages]
    else:
        paragraphs = docx.Document(path).element.xpath("//w:p")
        found = ["".join(paragraph.xpath(".//w:t/text()")) for paragraph in paragraphs]
    return " ".join(" ".join(found).split())


def sheets(path):
    """Each table's rows, by its title."""
    with CalamineWorkbook.from_path(path) as book:
        found = [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names[2:]]
    return {rows[0][0].partition(". ")[2]: rows for rows in found}


def engine_numbers(project, results):
    (test,) = project.tests
    indices = results.current(project, CLASSIFICATIONS.of(project, test)[0]).tables["indices"]
    cells = indices[indices["stat"] == "acc_table"]["value"].to_numpy().reshape(4, 4)
    return cells, results.current(project, SIMULATIONS.of(project, test)[0]).tables["conditional"]


@pytest.mark.parametrize("suffix", [".docx", ".pdf"])
def test_printed_numbers_are_the_engines(study, tmp_path, suffix):
    found = text(exported(*study, tmp_path / f"report{suffix}", percent=False, decimals=5))
    cells, conditional = engine_numbers(*study)
    assert f"An expected {cells.trace():.5f} of students" in found
    for level, row in enumerate(cells, 1):
        assert " ".join([f"Level {level}", *(f"{value:.5f}" for value in (*row, row.sum()))]) in found
    lengths = conditional.query("stop == 'se' and scale == 'theta'")
    for _, rows in lengths.groupby("theta"):
        assert " ".join(f"{mean:.1f} {sd:.1f}" for mean, sd in rows[["length_mean", "length_sd"]].to_numpy()) in found


def test_the_workbook_has_every_conditional_figure_in_full(study, tmp_path):
    found = sheets(exported(*study, tmp_path / "report.xlsx"))
    cells, conditional = engine_numbers(*study)
    table = next(rows for title, rows in found.items() if title.startswith("Expected classification"))
    assert [value for row in table[5:9] for value in row[1:5]] == pytest.approx(cells.ravel(), rel=1e-15)
    scales = {"theta": "θ", "raw": "raw score", "scale": "scale score"}
    stops = {"length": "Fixed length", "se": "Fixed SE", "information": "Target information"}
    assert len(conditional.groupby(["estimator", "stop", "scale"])) == 36
    for (estimator, stop, scale), rows in conditional.groupby(["estimator", "stop", "scale"]):
        for measure, name in (("bias", "Bias"), ("se", "SE"), ("rmse", "RMSE")):
            sheet = found[f"{name} of {scales[scale]}: {stops[stop]}"]
            column = sheet[3].index(estimator)
            for offset, key in enumerate((measure, f"{measure}_mcse")):
                assert [row[column + offset] for row in sheet[5:10]] == pytest.approx(rows[key].tolist(), rel=1e-15)


def test_only_the_chosen_analyses_are_computed(study, tmp_path):
    project, results = study[0], Results()
    (test,) = project.tests
    found = text(exported(project, results, tmp_path / "report.docx", preset="classification"))
    assert results.latest(project, SIMULATIONS.of(project, test)[0]) is None
    assert "Rudner, L. M. (2005)" in found
    assert "Warm" not in found
    assert "Monte Carlo" not in found


def test_a_stale_result_is_refused_by_compose_and_recomputed_by_export(tmp_path):
    project, results = load_recipe(EXAMPLES / "maryland" / "recipe.json"), Results()
    assert "80.8%" in text(exported(project, results, tmp_path / "report.docx"))
    (test,) = project.tests
    wider = project.with_test(test.edited(population=test.population.edited(sd=50)))
    with pytest.raises(InputError, match=r'"(exact|Reliability)" in "Maryland .* out of date'):
        compose(wider, results)
    assert "An expected 78.4%" in text(exported(wider, results, tmp_path / "report.docx"))


@pytest.mark.parametrize("preset", ["full", "summary", "classification", "simulation"])
def test_every_preset_says_what_it_is_made_from(study, tmp_path, preset):
    found = text(exported(*study, tmp_path / "report.docx", preset=preset))
    (test,) = study[0].tests
    closing = found.rpartition("Reproducing this report")[2]
    assert test.description in found
    assert test.bank.sources[0].checksum[:16] in closing
    assert f"Cutline {__version__}" in closing
    assert bool(re.search("[Ss]eed 1", closing)) == (preset != "classification")
    assert "halves going up" in found


@pytest.fixture
def recipe(tmp_path):
    folder = shutil.copytree(EXAMPLES / "maryland", tmp_path / "in")

    def run(report):
        settings = json.loads((EXAMPLES / "maryland" / "recipe.json").read_text(encoding="utf-8"))
        (folder / "recipe.json").write_text(json.dumps({**settings, "report": report}))
        return main.main(
            ["run", str(folder / "recipe.json"), "--out", str(tmp_path), "--report", str(tmp_path / "r.docx")]
        )

    return run


def test_a_recipe_sets_the_report(recipe, tmp_path):
    Image.new("P", (40, 20)).save(tmp_path / "in" / "seal.png")
    left_out = [{"test": "Maryland 2001 Grade 8 Reading", "analysis": "exact"}]
    assert recipe({"title": "Été 数学", "logo": "seal.png", "paper": "a4", "left_out": left_out}) == 0
    assert text(tmp_path / "r.docx").startswith("Été 数学")
    assert "An expected 77.4%" in text(tmp_path / "r.docx")
    assert docx.Document(tmp_path / "r.docx").element.xpath("//wp:docPr/@descr")[0] == "logo"


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ({"titel": "x"}, '"titel" is not a known key'),
        ({"logo": "items.csv"}, "items.csv: The logo cannot be read"),
        ({"logo": "absent.png"}, "absent.png: The file could not be read"),
        ({"left_out": [{"test": "Algebra"}]}, 'no test named "Algebra"'),
        ({"left_out": ["Algebra"]}, 'Write "left_out" as'),
        ({"sections": {"item": False}}, 'no section "item"'),
        ({"preset": "simulation"}, "nothing to report"),
        ({"left_out": [{"test": "Maryland 2001 Grade 8 Reading"}]}, "Every analysis is left out"),
        ({"decimals": 9}, '"decimals"'),
    ],
)
def test_a_recipes_mistakes_are_named(recipe, capsys, report, cause):
    assert recipe(report) == 2
    assert cause in capsys.readouterr().err
