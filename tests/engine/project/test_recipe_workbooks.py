"""Recipes that name a workbook of many tests' tables, and leave the sheet to be found."""

import json

import pandas as pd
import pytest

from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.project.files.recipe import load_recipe
from tests.deliveries import ANSWERS, ELA_3, ELA_4, conversion_of, cuts_of, items_of, students_of, workbook
from tests.state_programme import LEVELS

FILE = "all.xlsx"


def loaded(tmp_path, sheets, name="Grade 4 ELA", **keys):
    workbook(tmp_path / FILE, **sheets)
    (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [{"name": name, **keys}]}))
    return load_recipe(tmp_path / "recipe.json").tests[0]


def scale_scores(test):
    return [score for _, score in test.scale.table]


def test_each_table_is_found_by_its_kind_and_the_tests_name(tmp_path):
    sheets = {"Cut Scores": cuts_of(ELA_3, ELA_4)}
    for truth in (ELA_3, ELA_4):
        tables = {"ELA G{} Items": items_of, "G{} ELA RSSS": conversion_of, "ela_0{}": students_of}
        sheets |= {name.format(truth.grade): table_of(truth) for name, table_of in tables.items()}
    file = {"file": FILE}
    cuts = {**file, "metric": "scale"}
    test = loaded(tmp_path, sheets, bank=file | ANSWERS, scale={"table": FILE}, cuts=cuts, population=file)
    assert (test.bank.items[0].id, scale_scores(test)) == ("E4001", ELA_4.conversion()["scale"].tolist())
    assert test.cuts == Cuts(metric="scale", values=ELA_4.cuts, levels=LEVELS)
    assert test.population.students.score.tolist() == students_of(ELA_4)["Scale Score"].tolist()


def test_a_tests_rows_are_taken_from_one_long_conversion_table(tmp_path):
    table = pd.concat([conversion_of(truth).assign(Test=truth.name) for truth in (ELA_3, ELA_4)])
    assert scale_scores(loaded(tmp_path, {"All": table}, scale={"table": FILE})) == ELA_4.conversion()["scale"].tolist()


def test_a_tests_own_rows_are_taken_from_a_file_of_all_students(tmp_path):
    table = pd.concat([students_of(truth).assign(Subject="ela", Grade=truth.grade) for truth in (ELA_3, ELA_4)])
    test = loaded(tmp_path, {"All": table}, population={"file": FILE, "own_rows": True})
    assert test.population.students.score.tolist() == students_of(ELA_4)["Scale Score"].tolist()


def test_the_start_of_the_lowest_level_is_no_cut(tmp_path):
    table = pd.DataFrame({"Level": LEVELS, "Minimum Scale Score": [350, 463, 500, 552]})
    test = loaded(tmp_path, {"Cuts": table}, cuts={"file": FILE})
    assert test.cuts == Cuts(metric="scale", values=(463, 500, 552), levels=LEVELS)


def test_a_column_of_marks_headed_grade_does_not_divide_a_conversion_table(tmp_path):
    table = pd.DataFrame({"raw": range(6), "scale": range(10, 16), "Grade": [1, 1, 2, 3, 4, 5]})
    assert scale_scores(loaded(tmp_path, {"All": table}, scale={"table": FILE})) == list(range(10, 16))


@pytest.mark.parametrize("names", [("G3 ELA", "G5 ELA"), ("G4 ELA v1", "G4 ELA v2"), ("G3 ELA", "G4 ELA Spanish")])
def test_a_sheet_is_never_guessed_but_can_be_named(tmp_path, names):
    sheets = dict(zip(names, map(conversion_of, (ELA_3, ELA_4)), strict=True))
    with pytest.raises(InputError, match=f'named for "Grade 4 ELA": {names[0]}, {names[1]}. Name its "sheet"'):
        loaded(tmp_path, sheets, scale={"table": FILE})
    test = loaded(tmp_path, sheets, scale={"table": {"file": FILE, "sheet": names[1]}})
    assert scale_scores(test) == ELA_4.conversion()["scale"].tolist()


def test_cuts_need_their_metric_unless_the_headings_give_it_and_can_have_other_levels(tmp_path):
    with pytest.raises(InputError, match='Give "metric"'):
        loaded(tmp_path, {"Cuts": cuts_of(ELA_3, ELA_4)}, cuts={"file": FILE})
    table = pd.DataFrame({"Level": [2], "Raw cut": [30]})
    test = loaded(tmp_path, {"Cuts": table}, cuts={"file": FILE, "levels": ["Fail", "Pass"]})
    assert test.cuts == Cuts(metric="raw", values=(30,), levels=("Fail", "Pass"))


def test_cuts_whose_only_row_is_another_tests_are_refused(tmp_path):
    with pytest.raises(InputError, match='None of these is named for "Grade 4 ELA": ELA 3'):
        loaded(tmp_path, {"Cuts": cuts_of(ELA_3)}, cuts={"file": FILE, "metric": "scale"})
