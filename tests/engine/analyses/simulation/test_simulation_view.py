import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.analyses.kind import RunContext
from engine.analyses.results import Results, compute
from engine.analyses.simulation.run import published_simulation
from engine.analyses.simulation.settings import Simulation
from engine.analyses.simulation.view import digest, levels
from engine.analyses.simulation.view.conditional import theta_figure
from engine.analyses.simulation.view.pool import pool_finding
from engine.analyses.simulation.view.result import SimulationView
from engine.blocks.content import Figure, NumberStyle, Paragraph, Table
from engine.classification.ranges import Range, RangeRules
from engine.irt.bank import Bank
from engine.irt.responses import Responses
from engine.model.test import Test
from engine.progress import Progress
from engine.project.files.outputs import write_results
from engine.report.compose import compose
from tests import oracle
from tests.analyses import project_of
from tests.blocks import leaves
from tests.blueprints import is_
from tests.designs import cat, pool_test
from tests.studies import LENGTH_10

BANK = Bank(tuple(oracle.random_items(np.random.default_rng(1), 40)))
FORMS = {"paper": tuple(item.id for item in BANK.items[:20])}


CUTS = {"metric": "theta", "values": [0.0, 1.0]}


def study_on(name="Test", settings=None, **parts):
    """A test and its simulation."""
    study = {"name": "cat", "simulees": {"count": 100}, "estimators": ["EAP"], "stops": [LENGTH_10], **(settings or {})}
    return Test(name=name, bank=BANK, **parts), Simulation(**study)


def run(settings=None, log=None, **parts):
    project = project_of(study_on(settings=settings, **parts))
    return project.tests[0], compute(project, project.analyses[0], RunContext(Progress(), log))


def results_of(project):
    results = Results()
    for analysis in project.analyses:
        results.up_to_date(project, analysis)
    return results


def view_of(settings=None, **parts):
    return SimulationView(*run(settings, **parts))


def finding_of(view):
    return digest.plain_finding(view, digest.designs(view, "Test", "cat"), NumberStyle())


def post_hoc(scores, missing="skip"):
    """The arguments for a post-hoc study of these item scores."""
    responses = {"spring": Responses(tuple(item.id for item in BANK.items), scores)}
    return {"settings": {"simulees": {"responses": "spring", "missing": missing}}, "responses": responses}


@pytest.mark.parametrize(
    ("parts", "shown"), [({}, False), ({"forms": FORMS}, True), ({"cuts": {"metric": "raw", "values": [30]}}, True)]
)
def test_number_correct_is_shown_only_where_something_is_scored_by_it(parts, shown):
    assert ("raw score" in repr(view_of(**parts).printed()).lower()) == shown


def test_a_lone_stopping_rule_is_named_once_and_a_figures_numbers_tell_its_panels_apart():
    view = view_of(forms=FORMS)
    errors = [block for block in view.printed() if isinstance(block, Figure)][:3]
    for figure in (*errors, theta_figure(view)):
        (panels,) = figure.panels
        assert figure.title.endswith(": Fixed length") and not any(panel.title for panel in panels)
        assert len({row[0] for row in figure.as_table().rows}) == len(panels) > 1


@pytest.mark.parametrize("simulees", [{"count": 300}, {"grid": [-4, 4, 5], "replications": 60}], ids=["drawn", "grid"])
def test_the_first_sentence_of_a_finding_is_the_classification_accuracy(simulees):
    view = view_of({"simulees": simulees}, cuts=CUTS)
    accuracy = view.tables["levels"].query("stat == 'accuracy' and key == 'all'")["value"].item()
    assert finding_of(view).startswith(f"The adaptive test's classification accuracy is {accuracy:.1%}: ")


def test_a_grid_result_of_an_earlier_release_is_not_printed_as_a_populations():
    test, result = run({"simulees": {"grid": [-2, 2, 5], "replications": 20}})
    assert "100 simulees drawn from the population" in SimulationView(test, result).summary_table().note
    result = replace(result, details=result.details.edited(population_simulees=None))
    (exposure,) = (topic for topic in SimulationView(test, result).topics() if topic.title == "Exposure")
    assert all("do not describe a population" in block.note for block in exposure.blocks(True))


def test_findings_say_when_a_ceiling_is_exceeded_and_what_the_blueprint_forces():
    ids = [item.id for item in BANK.items]
    rules = [
        {"kind": "required", "where": is_("Item id", ids[0])},
        {"kind": "amount", "where": is_("Item id", *ids[1:4]), "minimum": 2},
    ]
    ceiling = {"exposure": {"rule": "eligibility", "max_rate": 0.5}, "simulees": {"count": 400}}
    view = view_of({"blueprint": {"rules": rules}, **ceiling})
    over = view.tables["exposure"].query("rate > 0.5")
    other = over[~over["id"].isin(ids[:4])].nlargest(1, "rate").iloc[0]
    for text in (finding_of(view), view.finding(NumberStyle())):
        assert "in 100.0% of tests, as the blueprint requires." in text
        assert f"ceiling of 50.0% is exceeded by {len(over)} items. The blueprint explains that for 4 items." in text
        assert f"Every test has the item {ids[0]}. Every test has at least 2 of these 3 items" in text
        assert f"% for item {other['id']}, is within Monte Carlo error" in text


def test_findings_say_when_a_ceiling_holds_and_when_the_pool_is_too_small_for_it():
    assert "ceiling of 100.0% holds." in finding_of(view_of({"exposure": {"rule": "eligibility", "max_rate": 1}}))
    held = view_of({"exposure": {"rule": "eligibility", "max_rate": 0.5}, "simulees": {"count": 400}})
    assert held.tables["exposure"]["rate"].max() > 0.5
    assert "ceiling of 50.0% holds, within Monte Carlo error." in finding_of(held)
    long_tests = {"stops": [{"rule": "se", "se": 0.01, "max_items": 30}], "simulees": {"count": 400}}
    view = view_of({"exposure": {"rule": "eligibility", "max_rate": 0.3}, **long_tests})
    assert "is beyond Monte Carlo error of the ceiling." in finding_of(view)


def test_a_post_hoc_finding_gives_agreement_and_the_share_of_simulated_responses():
    scores = np.random.default_rng(0).integers(-1, 2, (200, 40), np.int8)
    gaps = []

    def log(batch):
        column = np.array([[item.id for item in BANK.items].index(id_) for id_ in batch.design.tables.items.ids])
        gaps.extend((scores[batch.simulees[:, None], column[batch.tests.items]] < 0).ravel())

    view = SimulationView(*run(**post_hoc(scores, "simulate"), log=log, cuts=CUTS))
    agreement = view.tables["levels"]["value"].iloc[0]
    for text in (finding_of(view), view.finding(NumberStyle())):
        assert f"with the full test on the level of {agreement:.1%} of" in text
        assert f"recorded responses, {(scores >= 0).sum(axis=1).mean():.1f} on average" in text
        share = float(re.search(r"([\d.]+)% were not in the records and were simulated", text)[1])
        assert share == pytest.approx(100 * np.mean(gaps), abs=0.051)


def test_result_files_tell_a_post_hoc_studys_rows_from_those_with_a_known_truth(tmp_path):
    scores = np.random.default_rng(0).integers(0, 2, (30, 40), np.int8)
    project = project_of(study_on("T0", cuts=CUTS), study_on("T1", **post_hoc(scores), cuts=CUTS))
    write_results(tmp_path, project, results_of(project))
    for file in ("conditional.csv", "cat_precision.csv", "cat_levels.csv"):
        rows = pd.read_csv(tmp_path / file)[["test", "compared_with"]].drop_duplicates()
        assert rows.to_numpy().tolist() == [["T0", "true theta"], ["T1", "full test"]]


def test_published_post_hoc_levels_do_not_tell_none_from_one_or_two_students():
    """Forty students, of whom a few have full marks and the rest have none."""
    top = np.array([len(item.steps) or 1 for item in BANK.items], np.int8)
    printed = set()
    for few in (0, 1, 2):
        project = project_of(study_on(**post_hoc((np.arange(40)[:, None] < few) * top), cuts=CUTS))
        (test,), (simulation,), results = project.tests, project.analyses, results_of(project)
        result = results.current(project, simulation)
        exact = levels.level_table(SimulationView(test, result), "EAP", simulation.stops[0])
        assert exact.rows[2][-1] == few / 40
        public = published_simulation(result, RangeRules())
        assert public.tables["levels"][["value", "value_mcse"]].isna().all(axis=None)
        assert published_simulation(public, RangeRules()) is public
        report = compose(project, results, workbook=True)
        tables = [block for block in leaves(report.sections) if "level" in getattr(block, "title", "")]
        assert isinstance(tables[-1].rows[0][1], Range)
        printed.add(repr(tables))
    assert len(printed) == 1


def test_findings_on_many_tests_keep_agreement_apart_from_accuracy():
    scores = np.random.default_rng(0).integers(-1, 2, (60, 40), np.int8)
    ceiling = {"exposure": {"rule": "eligibility", "max_rate": 0.3}}
    studies = enumerate([{}, {"settings": ceiling}, post_hoc(scores, "simulate")])
    project = project_of(*(study_on(f"T{k}", **study, cuts=CUTS) for k, study in studies), report={"preset": "summary"})
    sections = compose(project, results_of(project)).sections
    text = " ".join(block.text for block in sections[0].blocks if isinstance(block, Paragraph))
    accuracy, _, rest = text.partition("Every exposure ceiling held, to within Monte Carlo error. ")
    assert "in their true level" in accuracy and "(T2)" not in accuracy
    assert rest.startswith("T2's post-hoc study “cat” agreed with the full test") and "were simulated" in rest
    table = next(block for block in leaves(sections) if isinstance(block, Table) and block.title.startswith("Length"))
    cells = dict(zip((column.name for column in table.columns), table.rows[2], strict=True))
    assert cells["In true level"] is None and isinstance(cells["Level agreement"], Range)


@pytest.mark.parametrize(("mean", "words"), [(-2, "It is hard in every Area."), (0, "in “Geometry” (")])
def test_the_pools_finding_names_categories_only_where_they_differ(mean, words):
    test = pool_test().edited(population={"mean": mean, "sd": 1})
    project = project_of((test, cat(subscores="Area", simulees={"count": 50})))
    assert words in pool_finding(SimulationView(test, compute(project, project.analyses[0])), NumberStyle())
