"""A copy for sharing holds no student's row, and no exact figure for a small group, anywhere in its file."""

import json
import re

import numpy as np
import pytest

from engine.errors import InputError
from engine.irt.bank import Bank
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from tests.analyses import project_of, with_analyses
from tests.projects import contents_of, finished
from tests.students import listed, rasch_form, respond

ITEMS = rasch_form(12)
GROUPS = ("general", "homeless", "migrant", "foster")


def project_with(migrant=4, typed=0.61):
    """All twelve homeless students are in the lowest level. Ten more are either migrant or in foster care."""
    rng = np.random.default_rng(1)
    theta = np.concatenate([rng.normal(size=200), rng.normal(-2, 0.4, 12), rng.normal(size=10)])
    group = Grouping("g", GROUPS, np.repeat(np.uint8(range(4)), [200, 12, migrant, 10 - migrant]))
    responses = Responses(tuple(item.id for item in ITEMS), respond(rng, ITEMS, theta), groups=(group,))
    reliability = {"all": 0.8, "g=general": 0.79, "g=homeless": typed, "g=migrant": typed, "g=foster": typed}
    study = {"estimators": ["EAP"], "stops": [{"rule": "length", "items": 5}]}
    test = {
        "name": "T",
        "bank": Bank(tuple(ITEMS)),
        "cuts": {"values": [-0.5, 0.5]},
        "cut_sets": [{"id": "a" * 32, "name": "Panel", "values": [-0.4, 0.6]}],
        "population": listed(theta, [group], se=rng.uniform(0.25, 0.35, len(theta))),
        "responses": {"used": responses, "unused": responses.with_ids(responses.item_ids[::-1])},
        "classifications": [
            {"name": "Default"},
            {"name": "Published", "method": "rudner", "se": "file", "true_scores": "estimates"},
            {"name": "Typed", "method": "livingston-lewis", "reliability": reliability, "range": [-5, 5]},
            {"name": "Guo", "method": "guo", "responses": "used"},
        ],
        "simulations": [{"name": "Post hoc", "simulees": {"responses": "used"}, **study}],
        "searches": [{"name": "Search", "simulation": "Post hoc", "simulees": 200, "goal": {"reliability": 0.5}}],
    }
    test, *analyses = with_analyses({**test, "id": "b" * 32})
    return project_of((test, *(each.edited(id=f"{k:032}") for k, each in enumerate(analyses, 1))))


def shared(project, folder):
    save_project(folder / "shared.cutline", *shareable(*finished(project)))
    return folder / "shared.cutline"


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return shared(project_with(), tmp_path_factory.mktemp("shared"))


def test_every_table_of_students_is_only_its_headings(copy):
    (test,) = load_project(copy)[0].tests
    tables = {name: text for name, text in contents_of(copy).items() if name.startswith("tables/")}
    del tables[f"tables/{test.bank.checksum}.csv.gz"]
    assert sorted(text.partition(b",")[0] for text in tables.values()) == [b"item1", b"score"]
    assert not any(b"\n" in text for text in tables.values())
    assert [each.withheld for each in (test.population.students, *test.responses.values())] == [222] * 3


def test_no_students_score_or_error_is_anywhere_in_the_file(copy):
    students, text = project_with().tests[0].population.students, b"".join(contents_of(copy).values())
    assert not [value for value in (*students.score, *students.se) if repr(float(abs(value)))[:11].encode() in text]


def test_no_results_details_refer_to_a_table(copy):
    descriptions = [json.loads(text) for name, text in contents_of(copy).items() if name.endswith("result.json")]
    assert len(descriptions) == 11
    assert not any('"table"' in json.dumps(each["details"]) for each in descriptions)


def test_the_file_is_the_same_whoever_is_in_the_suppressed_groups(copy, tmp_path):
    def held(path):
        """Sums that are taken in another order differ in their last digits, and so do the members' checksums."""
        members = contents_of(path)
        members["project.json"] = json.dumps(json.loads(members["project.json"])["project"]).encode()
        return {name: re.sub(rb"(\.\d{9})\d+", rb"\1", text) for name, text in members.items()}

    assert held(shared(project_with(migrant=7, typed=0.62), tmp_path)) == held(copy)


def test_a_typed_reliability_stays_only_where_the_report_prints_it(copy):
    project, results = load_project(copy)
    typed = project.analyses[2]
    rows = results.current(project, typed).tables["indices"].query("stat == 'reliability'").dropna(subset="value")
    assert typed.reliability == dict(zip(rows.group, rows.value, strict=True)) == {"all": 0.8, "g=general": 0.79}


def test_a_result_that_is_out_of_date_is_never_shared():
    project, results = finished(project_with())
    with pytest.raises(InputError, match="must be run before a copy can be shared"):
        shareable(project.with_test(project.tests[0].edited(smallest_group=15)), results)
