from dataclasses import replace
from functools import cache
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.results import Results
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.simulation.settings import Simulation
from engine.blocks.content import Paragraph, Table
from engine.cat.settings import DrawnSimulees, GridSimulees, LengthStop, Randomesque
from engine.classification.settings import Cuts
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.report.compose import compose
from engine.report.export import run_reported
from engine.report.scope import default_title, reported
from engine.report.writers import pdf
from engine.report.writers.clipboard import table_text
from engine.report.writers.outline import Numbered, outline
from resources import EXAMPLES
from tests.analyses import project_of
from tests.benchmarks.bench_report import state_project
from tests.blocks import tables_in
from tests.projects import finished


def computed(project):
    results = Results()
    run_reported(project, results, Progress())
    return project, results


@cache
def example(folder):
    """With few simulees, which changes no table's shape."""
    project = load_recipe(next(each for each in EXAMPLES if each.folder == folder).recipe)
    for test in project.tests:
        for study in SIMULATIONS.of(project, test):
            on_grid = isinstance(study.simulees, GridSimulees)
            few = study.simulees.edited(replications=5) if on_grid else DrawnSimulees(count=100)
            exposure = study.exposure and Randomesque(items=2)  # a ceiling has a long burn-in
            project = project.with_analysis(study.edited(simulees=few, exposure=exposure))
    return finished(project)


@cache
def state():
    return computed(state_project(students=400))


def report(project, results, **settings):
    return compose(project.edited(report=project.report.edited(**settings)), results)


def page_count(made):
    return len(PdfReader(BytesIO(pdf.render(made, Progress()))).pages)


@pytest.mark.parametrize("folder", [each.folder for each in EXAMPLES])
def test_each_examples_summary_is_at_most_two_pages_even_with_a_logo(folder):
    summary, logo = report(*example(folder), preset="summary"), BytesIO()
    Image.new("RGB", (10, 10)).save(logo, "PNG")
    assert page_count(summary) <= 2
    assert page_count(replace(summary, logo=logo.getvalue(), agency="Agency", author="Author")) <= 2


@pytest.mark.parametrize("folder", [each.folder for each in EXAMPLES])
def test_each_examples_report_opens_with_findings_and_has_distinct_captions(folder):
    project, results = example(folder)
    made = report(project, results)
    assert (made.sections[0].title, made.sections[-1].title) == ("Findings", "Reproducing this report")
    for test in project.tests:
        assert any(test.description in paragraph.text for paragraph in made.sections[0].blocks)
    blocks = [entry.block for entry in outline(made) if isinstance(entry, Numbered)]
    assert len({block.title for block in blocks}) == len(blocks)
    if project.report.preset != "verification":  # a check may find just one difference
        assert [block.title for block in blocks if isinstance(block, Table) and len(block.rows) < 2] == []


def test_fourteen_tests_have_a_two_page_summary():
    assert page_count(report(*state(), preset="summary")) == 2


def test_tables_across_tests_come_first_with_the_engines_numbers():
    project, results = state()
    made = report(project, results)
    titles = [section.title for section in made.sections]
    first = titles.index("Appendix A. Grade 3 Mathematics")
    assert (titles[1], *titles[first - 2 : first]) == ("Tests and cut scores", "Methods", "References")
    assert len(titles) == first + 14 + 1
    accuracy = {}
    for test in project.tests:
        rows = results.current(project, CLASSIFICATIONS.of(project, test)[0]).tables["indices"]
        accuracy[test.name] = rows.query("group == 'all' and stat == 'accuracy' and key == 'all'")["value"].item()
    table = next(each for each in tables_in(made.sections) if each.title.startswith("Overall classification"))
    column = [column.name for column in table.columns].index("Accuracy")
    assert {row[0]: row[column] for row in table.rows} == accuracy
    low, high = (pick(accuracy, key=accuracy.get) for pick in (min, max))
    assert f"between {accuracy[low]:.1%} ({low}) and {accuracy[high]:.1%} ({high})" in repr(made.sections[0])


def test_a_simulations_plain_finding_names_its_most_precise_condition():
    project, results = example("act-like")
    (test,) = project.tests
    rows = results.current(project, SIMULATIONS.of(project, test)[0]).tables["precision"].query("part == 'all'")
    rmse = rows.set_index(["estimator", "stop"])["rmse_scale"]
    text = " ".join(p.text for p in report(project, results).sections[0].blocks if isinstance(p, Paragraph))
    assert f"and {rmse.idxmin()[0]} scoring" in text
    assert f"typical error was {rmse.min():.1f} scale points" in text


@pytest.mark.parametrize("preset", ["full", "summary"])
@pytest.mark.parametrize("copies", [1, 3])
def test_tests_of_different_kinds_share_a_report(preset, copies):
    project, _ = example("act-like")
    (adaptive,), fixed = project.tests, example("maryland")[0]
    project = project_of((*fixed.tests, *fixed.analyses), (adaptive, *SIMULATIONS.of(project, adaptive)))
    for k in range(copies):
        project = project.with_duplicate(adaptive, f"Adaptive {k}")
    sections = report(*computed(project.without_test(adaptive)), preset=preset).sections
    findings, across = sections[0], next(each for each in sections if each.key in ("results", "simulations"))
    text = " ".join(paragraph.text for paragraph in findings.blocks)
    assert "80.8%" in text
    assert "adaptive test" in text.lower()
    titles = {"full": "The adaptive tests at a glance", "summary": "Length and precision of the adaptive tests"}
    assert across.blocks[-1].title == titles[preset]


def test_large_numbers_have_no_needless_decimals():
    made = report(*example("maryland"))
    table = next(e.block for e in outline(made) if isinstance(e, Numbered) and e.block.title.startswith("Score table"))
    printed = [column.text(value, made.numbers) for column, value in zip(table.columns, table.rows[7], strict=True)]
    assert (printed[1], printed[3]) == ("491.7", "8.77")


def test_groups_alone_still_have_their_findings_and_methods():
    both, alone = (report(*example("groups"), sections={"classification": on}).sections for on in (True, False))
    for title in ("Findings", "References"):
        assert [each for each in alone if each.title == title] == [each for each in both if each.title == title]


def test_a_level_that_no_raw_score_gives_is_pointed_out():
    notes = [e.block.note for e in outline(report(*example("maryland"))) if isinstance(e, Numbered)]
    assert sum("No raw score falls in Level 4." in note for note in notes) == 1


def test_the_same_students_are_described_once_whatever_the_methods():
    titles = [e.block.title for e in outline(report(*example("groups"))) if isinstance(e, Numbered)]
    assert sum(title.startswith("Students in each level by group") for title in titles) == 2


@cache
def with_post_hoc_study():
    """The groups example's mathematics test, whose Guo analysis and a new post-hoc study read the same responses."""
    project, _ = example("groups")
    test = project.tests[0]
    (responses,) = test.responses
    simulees = {"responses": responses}
    study = Simulation(name="Replay", simulees=simulees, estimators=["EAP"], stops=[LengthStop(items=5)])
    default, guo = (each for each in project.analyses_of(test) if each.name in ("Default", "Guo"))
    return computed(project_of((test, default, guo, study)))


def test_a_report_of_only_post_hoc_studies_does_not_claim_accuracy_in_its_title():
    project, results = with_post_hoc_study()
    others = [each.id for each in project.analyses[:2]]
    assert report(project, results).title == "Classification accuracy and score precision"
    assert report(project, results, left_out=others).title == "Post-hoc study of adaptive testing"
    summary = report(project, results, left_out=others, preset="summary")
    assert summary.title == "Post-hoc study of adaptive testing: summary"
    assert report(project, results, left_out=others, title="Typed").title == "Typed"


def test_responses_are_listed_as_an_input_only_where_a_reported_analysis_reads_them():
    project, results = with_post_hoc_study()
    _, guo, study = project.analyses
    for left_out, listed in (([guo.id], True), ([study.id], True), ([guo.id, study.id], False)):
        inputs = report(project, results, left_out=left_out).sections[-1].blocks[0]
        assert any(row[0].startswith("Responses") for row in inputs.rows) == listed


def test_privacy_ranges_do_not_depend_on_whether_an_analysis_that_is_left_out_has_been_run():
    project, results = with_post_hoc_study()
    project = project.edited(report=project.report.edited(left_out=[project.analyses[0].id]))
    after_all, alone = (
        [table_text(e.block, made.numbers) for e in outline(made) if isinstance(e, Numbered) and e.kind == "Table"]
        for made in (compose(project, results), compose(*computed(project)))
    )
    assert any("≤" in table for table in alone)
    assert after_all == alone


def test_a_report_of_only_simulations_is_titled_so_even_if_the_pool_has_cuts():
    project, _ = example("act-like")
    (test,) = project.tests
    pool = test.edited(forms={}, scale=None, cuts=Cuts(values=(0,)))
    study = SIMULATIONS.of(project, test)[0]
    for analyses in ([study], [DefaultMethod(name="Default"), study]):
        only = project_of((pool, *analyses))
        assert default_title(only, reported(only)) == "Adaptive test simulation"
