"""What reports and copies for sharing hold of real students, and what the analyst's own files keep."""

import json

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import main
from engine.analyses.classification.cut_track import track_of
from engine.analyses.classification.settings import BetaBinomial, Guo, Lee, Rudner
from engine.analyses.classification.view.cut_sets import track_figure
from engine.analyses.results import cases
from engine.blocks.content import Figure, NumberStyle, Paragraph, Table
from engine.classification.ranges import Range, RangeRules
from engine.classification.settings import CutSet
from engine.irt.people import Grouping
from engine.irt.responses import MISSING, Responses
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from engine.report.writers import write_report
from tests import projects
from tests.analyses import project_of
from tests.blocks import leaves, tables_in
from tests.projects import finished
from tests.students import listed, make, rasch_form, respond, values

ITEMS = rasch_form(12)
IDS = tuple(item.id for item in ITEMS)
LATENT = Rudner(name="Latent", se="file", true_scores="latent")
LEE = Lee(name="Lee", true_scores="latent")


def column(**sizes):
    return Grouping("g", tuple(sizes), np.repeat(np.arange(len(sizes), dtype=np.uint8), list(sizes.values())))


def all_in_one_level(general=200, **report):
    """All ten homeless students are in the lowest level."""
    rng = np.random.default_rng(1)
    theta = np.append(rng.normal(size=general), rng.normal(-1.8, 0.4, 10))
    population = listed(theta, [column(general=general, homeless=10)], se=np.full(len(theta), 0.3))
    analyses = [LATENT, Rudner(name="Published", se="file", true_scores="estimates")]
    sets = [CutSet(name="Panel", values=(-0.49, 0.5))]
    test = make(cuts=(-0.5, 0.5), population=population, cut_sets=sets)
    return finished(project_of((test, *analyses), report=report))


def printed(report, title):
    table = next(each for each in leaves(report.sections) if isinstance(each, Table) and title in each.title)
    rows = ([c.text(cell, NumberStyle()) for c, cell in zip(table.columns, row, strict=True)] for row in table.rows)
    return {row[0]: row[1:] for row in rows}


def text_of(report):
    return " ".join(block.text for block in leaves(report.sections) if isinstance(block, Paragraph))


@pytest.mark.parametrize("general", [200, 20_000])
def test_a_report_does_not_show_that_all_of_a_small_group_are_in_one_level(general):
    report = compose(*all_in_one_level(general), workbook=True)
    assert printed(report, "Students in each level")["G: homeless"] == ["≥50%", "≤50%", "≤50%"]
    scores = printed(report, "Scores and reliability")
    assert scores["G: homeless"][:3] == ["10", "†", "†"]
    assert scores["G: general"][1:3] == ["†", "†"]  # or the homeless students' would follow from everyone's
    assert "†" not in scores["All students"]
    for table in leaves(report.sections):
        if isinstance(table, Table) and table.title == "Every index by group":
            assert [row[0] for row in table.rows if not isinstance(row[-1], Range) and np.isfinite(row[-1])] == ["n"]
    assert "wide for a group of up to 15 students, 20 points for up to 30, 10 points for up to 60" in text_of(report)


def test_a_models_figures_stay_exact_where_they_give_nothing_away():
    project, results = all_in_one_level()
    accuracy = values(project.tests[0], LATENT)["g=general", "accuracy", "all"]
    assert printed(compose(project, results), "consistency by group")["G: general"][0] == f"{accuracy:.1%}"


def test_an_agency_can_change_the_ranges_or_switch_them_off_with_no_new_run():
    project, results = all_in_one_level()

    def report(**rules):
        return compose(project.edited(report={"ranges": rules}), results)

    assert printed(report(bands=[[20, 10]]), "Students in each level")["G: homeless"] == ["≥70%", "≤30%", "≤30%"]
    assert printed(report(on=False), "Students in each level")["G: homeless"] == ["100.0%", "0.0%", "0.0%"]
    assert "Privacy ranges were switched off" in text_of(report(on=False))


def test_excel_has_the_ranges_and_not_the_numbers_behind_them(tmp_path):
    write_report(compose(*all_in_one_level(20_000), workbook=True), tmp_path / "r.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "r.xlsx") as book:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]
    rows = {row[0]: row[1:] for row in next(rows for rows in sheets if "in each level by group" in rows[0][0])}
    assert rows["G: homeless"] == ["≥50%", "≤50%", "≤50%"]
    rounded = [cell for cell in rows["G: general"] if isinstance(cell, float)]
    assert rounded
    assert rounded == [round(cell, 3) for cell in rounded]
    assert any("Ranges stand in for exact figures" in name for name in rows if name)


def test_a_copy_for_sharing_stores_only_what_its_report_prints(tmp_path):
    project, results = all_in_one_level()
    save_project(tmp_path / "p.cutline", *shareable(project, results))
    shared, saved = load_project(tmp_path / "p.cutline")
    for case in cases(shared):
        rows = saved.current(shared, case).tables["indices"].dropna(subset="value")
        assert set(rows[rows.group == "g=homeless"].stat) <= {"n"}
        assert "observed_share" not in set(rows.stat)

    def tables(*source):
        blocks = leaves(compose(*source, workbook=True).sections[:-1])  # the last has the checksums
        return [repr([list(map(str, row)) for row in each.rows]) for each in blocks if isinstance(each, Table)]

    assert tables(shared, saved) == tables(project, results)
    assert tables(shared.edited(report={"ranges": {"on": False}}), saved) == tables(project, results)


def test_a_copy_saved_by_release_0_2_is_reported_and_shared_again_with_ranges():
    old = load_project(projects.FOLDER / "format-1-shared.cutline")
    bring_up_to_date(*old, Progress())
    for source in (old, shareable(*old)):
        rows = printed(compose(*source), "Students in each level by group")
        assert all(set(cell) & set("≤≥–*†") for cells in rows.values() for cell in cells)


def raw_scores(**groups):
    scores = np.concatenate([np.resize(pattern, size) for size, pattern in groups.values()])
    return listed(scores, [column(**{name: size for name, (size, _) in groups.items()})], "raw")


SPREAD = list(range(1, 12))


@pytest.mark.parametrize(
    "alike",
    [
        {"top": (12, [12])},
        {"top": (400, [12])},
        {"floor": (30, [0] * 28 + [1, 6])},
        {"middle": (12, [7] * 11 + [8])},
        {"one": (6, [12]), "other": (7, [12])},  # each is hidden, but the two together follow by subtraction
    ],
)
@pytest.mark.parametrize("analysis", [LEE, BetaBinomial(name="LL")])
def test_a_group_with_nearly_one_score_has_no_figures_and_cannot_be_subtracted_back(alike, analysis):
    test = make(ITEMS, (5, 9), "raw", population=raw_scores(a=(100, SPREAD), b=(200, SPREAD), **alike))
    assert {group for group, _, _ in values(test, analysis)} == {"all", "g=b"}


def test_a_group_whose_scores_differ_only_by_a_hair_has_no_figures():
    theta = np.append(np.linspace(-2, 2, 100), np.linspace(1.5, 1.52, 20))
    test = make(population=listed(theta, [column(a=100, b=20)], se=np.full(120, 0.3)))
    assert {group for group, _, _ in values(test, LATENT)} == {"all"}


def test_a_file_with_nearly_one_score_has_no_figures():
    assert not values(make(ITEMS, (5, 9), "raw", population=raw_scores(a=(40, [12] * 39 + [3]))), LEE)


def with_responses(scores, **settings):
    responses = {"file": Responses(IDS, scores, groups=(column(a=60, b=60),))}
    test, guo = make(ITEMS, (5, 9), "raw", responses=responses, **settings), Guo(name="Guo", responses="file")
    return project_of((test, LEE, guo) if settings else (test, guo))


def test_two_analyses_do_not_print_group_sizes_that_differ_by_one_student():
    scores = respond(np.random.default_rng(0), ITEMS, np.random.default_rng(1).normal(size=120))
    project = with_responses(scores, population=listed(scores.sum(axis=1)[1:], [column(a=59, b=60)], "raw"))
    report = compose(*finished(project))
    sizes = [[row[0] for row in printed(report, f"reliability by group – {name}").values()] for name in ("Lee", "Guo")]
    assert sizes == [["119", "59", "60"], ["†", "†", "60"]]


def test_guo_says_how_many_blanks_it_scored_as_zero():
    scores = respond(np.random.default_rng(0), ITEMS, np.random.default_rng(1).normal(size=120))
    assert "blank" not in text_of(compose(*finished(with_responses(scores))))
    scores[:7, :2] = scores[3, 5] = MISSING
    report = compose(*finished(with_responses(scores)))
    said = "no points for 15 blank responses from 7 students"
    assert said in report.sections[0].blocks[1].text
    assert (
        said
        in next(each for each in leaves(report.sections) if isinstance(each, Table) and "Expected" in each.title).note
    )


@pytest.mark.parametrize("tests", [1, 3])
def test_the_summary_has_the_sets_of_cuts(tests):
    project = all_in_one_level(preset="summary")[0]
    for k in range(1, tests):
        project = project.with_duplicate(project.tests[0], f"Grade {k}")
    (table,) = (each for each in tables_in(compose(*finished(project)).sections) if "and the students" in each.title)
    assert [row[table.headed] for row in table.rows] == ["The test's cuts", "Panel"] * tests


def histogram(theta):
    test = make(cuts=(-0.5, 0.5), population=listed(theta, se=np.full(len(theta), 0.3)))
    return track_figure(track_of(test, LATENT, test.cuts), test.cuts, RangeRules())


def test_students_beyond_the_plot_make_no_spike_at_its_ends():
    theta = np.random.default_rng(0).standard_t(4, 100_000) * 0.7
    (bars,) = histogram(theta).panels[0][0].series
    half = (bars.x[1] - bars.x[0]) / 2
    assert bars.y == pytest.approx([100 * np.mean(np.abs(theta - middle) < half) for middle in bars.x])


def test_a_copied_histogram_shows_no_empty_level_and_no_exact_count():
    theta = np.random.default_rng(0).uniform(-2, 0.4, 203)
    copied = histogram(theta).published
    assert isinstance(copied, Figure)
    (bars,) = copied.panels[0][0].series
    assert bars.y[bars.x > 0.5].sum() / 100 * 203 > 3
    assert bars.y.sum() / 100 * 203 == pytest.approx(200)
    assert isinstance(histogram(theta[:60]).published, Paragraph)


def test_the_command_keeps_exact_figures_in_its_working_file_and_removes_an_earlier_log(tmp_path):
    pd.DataFrame({"theta": np.linspace(-2, 0.1, 20), "se": 0.3}).to_csv(tmp_path / "s.csv", index=False)
    analysis = {"name": "a", "method": "rudner", "se": "file", "true_scores": "estimates"}
    test = {"name": "T", "cuts": {"values": [0]}, "population": {"file": "s.csv"}, "classifications": [analysis]}
    recipe = {"format": 1, "tests": [test], "report": {"ranges": {"bands": [[25, 50]], "ends": 2}}}
    (tmp_path / "r.json").write_text(json.dumps(recipe))
    command = ["run", str(tmp_path / "r.json"), "--out", str(tmp_path), "--save", str(tmp_path / "p.cutline")]
    assert main.main([*command, "--log"]) == 0
    assert (tmp_path / "simulees.csv").exists()
    assert main.main(command) == 0
    assert not (tmp_path / "simulees.csv").exists()
    rows = pd.read_csv(tmp_path / "classification.csv")
    assert rows[rows.stat == "observed_share"].value.tolist() == pytest.approx([0.95, 0.05])
    assert load_project(tmp_path / "p.cutline")[0].report.ranges == RangeRules(bands=[(25, 50)], ends=2)
