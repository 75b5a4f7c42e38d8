"""Groups' labels, order and hiding."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.irt.people import Grouping
from engine.irt.students import Students
from engine.model.group_codes import proposed_labels
from engine.model.groups import with_choices
from engine.project.model import Project


def project_with(*files, groups=()):
    tests = []
    for k, columns in enumerate(files):
        own = tuple(Grouping(name, tuple(values), np.zeros(3, np.uint8)) for name, values in columns.items())
        tests.append({"name": f"Test {k}", "population": {"students": Students(np.arange(3.0), groups=own)}})
    return Project.checked(tests=tests, groups=groups)


@pytest.mark.parametrize(
    ("heading", "values", "labels"),
    [
        ("EL", "N Y", {"Y": "English learners", "N": "Not English learners"}),
        ("ell_status", "0 1", {"1": "English learners", "0": "Not English learners"}),
        ("IEP", "no yes", {"yes": "Students with an IEP", "no": "Students without an IEP"}),
        ("Gender", "F M X", {"F": "Female", "M": "Male"}),
        ("Race/Ethnicity", "Asian Other white", {"Asian": "Asian", "white": "White"}),
        ("Ethnicity", "WH7 AS7", {"AS7": "Asian", "WH7": "White"}),
        ("Ethnicity", "AM AS HI HW", {}),
        ("EL", "0 1 2", {}),
        ("EL", "F L N", {}),
        ("ED", "N Y", {}),
        ("SES", "0 1", {}),
        ("sex", "1 2", {}),
        ("sex", "H M", {}),
        ("race", "A B H I W", {}),
        ("former_EL", "N Y", {}),
        ("non_EL", "N Y", {}),
    ],
)
def test_only_certain_codes_get_a_label(heading, values, labels):
    assert list(proposed_labels(heading, values.split()).items()) == list(labels.items())


def test_a_first_report_reads_well_and_keeps_the_codes_that_it_cannot_explain():
    names = project_with({"EL": "NY", "home_region": ["2", "10", ""]}).group_names()
    groups = ["all", "EL=N", "EL=Y", "home_region=2", "home_region=10", "home_region="]
    assert list(names.by_title(groups)) == [
        "All students",
        "English learners",
        "Not English learners",
        "Home region: 2",
        "Home region: 10",
        "Home region: (blank)",
    ]


def test_choices_apply_to_every_spelling_of_a_group():
    chosen = [
        {"column": "HOME REGION", "label": "Region", "values": [{"value": "SOUTH", "label": "The south"}]},
        {"column": "el", "values": [{"value": "n", "hidden": True}]},
    ]
    files = {"EL": "NY", "home_region": ["North", "South"]}, {"el": "ny", "Home Region": ["north", "south"]}
    names = project_with(*files, groups=chosen).group_names()
    titles = ["All students", "The south", "Region: North", "English learners"]
    for file in files:
        own = ["all", *(f"{column}={value}" for column, values in file.items() for value in values)]
        assert list(names.by_title(own)) == titles


def test_two_groups_of_one_file_never_share_a_title():
    names = project_with({"EL": "NY", "LEP": "Y"}).group_names()
    assert list(names.by_title(["EL=Y", "EL=N", "LEP=Y"])) == [
        "English learners (EL: Y)",
        "Not English learners",
        "English learners (LEP: Y)",
    ]


def test_a_group_that_no_file_holds_any_longer_is_listed_last_by_its_codes():
    names = project_with({"EL": "NY"}, groups=[{"column": "EL", "hidden": True}]).group_names()
    assert names.by_title(["old=A", "EL=Y", "all"]) == {"All students": "all", "Old: A": "old=A"}


def test_a_group_cannot_be_listed_twice():
    with pytest.raises(InputError, match='The value "y" is listed twice'):
        project_with(groups=[{"column": "EL", "values": [{"value": "Y"}, {"value": "y"}]}])


def test_labels_of_groups_that_no_file_holds_are_named_and_kept():
    former = [{"column": "region", "label": "Area"}, {"column": "el", "values": [{"value": "U", "label": "Unknown"}]}]
    project = project_with({"EL": "NY"}, groups=former)
    assert project.group_names().absent(project.groups) == ["region", "el=U"]
    learners, region = with_choices(project.groups, project.group_names().columns)
    assert (region.label, [each.label for each in learners.values]) == ("Area", ["", "", "Unknown"])
