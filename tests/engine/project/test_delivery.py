"""A vendor's files imported whole, in the layouts of several vendors."""

import pandas as pd
import pytest

from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.importing.delivery.choices import Choices
from engine.importing.document import InputFile
from engine.irt.scales import LinearScale
from engine.model.test import Test
from engine.project.editing.delivery.preview import Delivery
from engine.project.editing.delivery.summary import notices, problems
from engine.project.model import Project
from tests.deliveries import (
    ANSWERS,
    ELA_3,
    ELA_4,
    MATH_3,
    MATH_4,
    conversion_of,
    cuts_of,
    items_of,
    students_of,
    workbook,
)
from tests.state_programme import LEVELS
from tests.workbooks import with_hidden

FOUR = (ELA_3, ELA_4, MATH_3, MATH_4)


def preview(*paths, project=None, answers=ANSWERS, **choices):
    return Delivery([InputFile.open(path) for path in paths], project or Project()).preview(Choices(answers, **choices))


def imported(*paths, **choices):
    found = preview(*paths, **choices)
    assert (problems(found), found.unanswered, notices(found)) == ([], [], [])
    return {test.name: test for test in found.project.tests}


def stacked(table_of, tests=FOUR, subject="Content Area", grade="Grade"):
    """All tests' rows in one table, with their subjects in codes."""
    codes = {"ELA": "ELA", "Mathematics": "MA"}
    return pd.concat([table_of(t).assign(**{subject: codes[t.subject], grade: f"{t.grade:02}"}) for t in tests])


def pairs(test):
    return tuple(map(tuple, test.conversion()[["raw", "scale"]].to_numpy(float)))


def assert_whole(tests, truths):
    assert list(tests) == [truth.name for truth in truths]
    for test, truth in zip(tests.values(), truths, strict=True):
        assert [(item.id, item.slope, item.locations) for item in test.bank.items] == [
            (item.id, item.slope, item.locations) for item in truth.items
        ]
        assert (test.scale.table, test.cuts) == (pairs(truth), Cuts(metric="scale", values=truth.cuts, levels=LEVELS))
        assert test.population.students.score.tolist() == students_of(truth)["Scale Score"].tolist()
        assert test.reporting_categories == "Reporting Category"


def test_one_workbook_with_a_long_sheet_of_each_kind(tmp_path):
    levels = [[t.name, name, cut] for t in FOUR for name, cut in zip(LEVELS[1:], t.cuts, strict=True)]
    path = workbook(
        tmp_path / "State 2026 v2.xlsx",
        Parameters=(["All operational items"], stacked(items_of)),
        Standards=pd.DataFrame(levels, columns=["Test", "Performance Level", "Scale Score"]),
        Lookup=stacked(conversion_of),
        Extract=stacked(students_of, grade="Tested Grade"),
    )
    assert_whole(imported(path), FOUR)


def test_a_workbook_for_each_test(tmp_path):
    paths = []
    for test, name in zip(FOUR, ["ELA03", "ELA04", "MAT03", "MAT04"], strict=True):
        ranges = zip(LEVELS, (350, *test.cuts), (*(cut - 1 for cut in test.cuts), 650), strict=True)
        cuts = pd.DataFrame(ranges, columns=["Level", "Min", "Max"])
        sheets = {"Items": items_of(test), "Sheet2": conversion_of(test), "Ranges": cuts, "Data": students_of(test)}
        paths.append(workbook(tmp_path / f"{name}.xlsx", **sheets))
    assert_whole(imported(*paths), FOUR)


def test_text_files_with_decimal_commas_and_workbooks_by_subject(tmp_path):
    paths = [tmp_path / "cut scores.csv"]
    cuts_of(*FOUR).to_csv(paths[0], sep=";", decimal=",", index=False)
    for test in FOUR:
        for kind, table in (("ipar", items_of(test)), ("students", students_of(test))):
            paths.append(tmp_path / f"{test.subject[:4].upper()}_Gr{test.grade}_{kind}.csv")
            table.to_csv(paths[-1], sep=";", decimal=",", index=False)
    paths.append(workbook(tmp_path / "ELA RSSS.xlsx", G3=conversion_of(ELA_3), G4=conversion_of(ELA_4)))
    titled = {f"Table {n}": ([f"Grade {t.grade} Mathematics"], conversion_of(t)) for n, t in enumerate(FOUR[2:], 7)}
    assert_whole(imported(*paths, workbook(tmp_path / "appendix.xlsx", **titled)), FOUR)


@pytest.mark.parametrize(
    ("headings", "rows", "levels"),
    [
        (LEVELS, [["350–462", "463-499", "500 to 551", "552–650"]], LEVELS),
        (LEVELS, [["<463", "463-499", "500-551", "552+"]], LEVELS),
        (["Level 1", "Level 2", "Level 3", "Level 4"], [[350, 463, 500, 552]], LEVELS),
        (["Basic Cut", "Proficient Cut", "Advanced Cut", "Max Points"], [[463, 500, 552, 58]], LEVELS),
        (["Mid Low", "Mid High", "Top"], [[463, 500, 552]], ("Below Mid Low", "Mid Low", "Mid High", "Top")),
        (["Low/Mid", "Mid/High", "High/Top cut"], [[463, 500, 552]], ("Low", "Mid", "High", "Top")),
        ([f"{n} {end}" for n in LEVELS for end in ("Min", "Max")], [[350, 462, 463, 499, 500, 551, 552, 650]], LEVELS),
        (["Level", "Range"], zip(LEVELS, ["350-462", "463-499", "500-551", "552-650"], strict=True), LEVELS),
        (["Level", "Minimum Scale Score"], zip(LEVELS[::-1], [552, 500, 463, 350], strict=True), LEVELS),
        (["Level", "Theta Cut", "Scale Score Cut"], [[2, -0.7, 463], [3, 0.2, 500], [4, 1.4, 552]], LEVELS),
    ],
)  # fmt: skip
def test_layouts_of_cuts(tmp_path, headings, rows, levels):
    cuts = pd.DataFrame(list(rows), columns=headings)
    [test] = imported(workbook(tmp_path / "G3 ELA.xlsx", Cuts=cuts, RSSS=conversion_of(ELA_3))).values()
    assert test.cuts == Cuts(metric="scale", values=(463, 500, 552), levels=levels)


@pytest.mark.parametrize(
    ("cuts", "metric"), [([20, 34, 49], "raw"), ([-0.7, 0.2, 1.4], "theta"), ([463, 500, 552], "scale")]
)
def test_the_numbers_settle_what_cuts_are_on_or_else_it_is_asked(tmp_path, cuts, metric):
    table = pd.DataFrame([cuts], columns=LEVELS[1:])
    [test] = imported(workbook(tmp_path / "G3 ELA.xlsx", Items=items_of(ELA_3), Cuts=table)).values()
    assert test.cuts.metric == metric
    assert [each.name for each in preview(workbook(tmp_path / "G3 ELA.xlsx", Cuts=table)).unanswered] == ["cuts"]


def test_conversion_tables_side_by_side(tmp_path):
    table = pd.DataFrame({f"Grade 3 {test.subject}": test.conversion()["scale"] for test in (ELA_3, MATH_3)})
    tests = imported(workbook(tmp_path / "rsss.xlsx", All=table.reset_index(names="Raw Score")))
    assert [test.scale.table for test in tests.values()] == [pairs(ELA_3), pairs(MATH_3)]


def test_a_conversion_table_with_a_run_of_raw_scores_gives_the_cuts_by_its_levels(tmp_path):
    table = conversion_of(ELA_3).astype({"Raw Score": object}).iloc[6:].copy()
    table.iloc[0, 0] = "0-6"
    [test] = imported(workbook(tmp_path / "ela3.xlsx", Items=items_of(ELA_3), RSSS=table[::-1])).values()
    assert (test.scale.table, test.cuts) == (pairs(ELA_3), Cuts(metric="raw", values=(22, 34, 49), levels=LEVELS))


def test_a_test_map_gives_the_weights_and_categories_and_field_test_items_are_on_no_form(tmp_path):
    items = pd.concat([items_of(ELA_3).assign(Use="OP"), items_of(ELA_4).head(5).assign(Use="FT")])
    about = ["Reporting Category", "Weight", "Use"]
    sheets = {"Parameters": items.drop(columns=about), "Test Map": items[["Item ID", *about]]}
    [test] = imported(workbook(tmp_path / "ela3.xlsx", **sheets, RSSS=conversion_of(ELA_3))).values()
    assert test.forms == {"Operational": tuple(item.id for item in ELA_3.items)}
    assert (test.scale.form, test.reporting_categories) == ("Operational", "Reporting Category")


@pytest.mark.parametrize("by_sheet", [False, True])
def test_forms_of_one_test_share_a_bank_and_have_their_own_tables(tmp_path, by_sheet):
    items = {"A": items_of(ELA_3), "B": pd.concat([items_of(ELA_4).head(30), items_of(ELA_3).tail(10)])}
    tables = {"A": conversion_of(ELA_3), "B": conversion_of(ELA_4)}
    if by_sheet:
        sheets = {f"{kind} Form {form}": of[form] for kind, of in (("Items", items), ("RSSS", tables)) for form in "AB"}
    else:
        sheets = {k: pd.concat([of[f].assign(Form=f) for f in "AB"]) for k, of in (("Items", items), ("RSSS", tables))}
    [test] = preview(workbook(tmp_path / "ela3.xlsx", **sheets)).project.tests
    assert {form: set(ids) for form, ids in test.forms.items()} == {f"Form {f}": set(items[f]["Item ID"]) for f in "AB"}
    assert (len(test.bank.items), test.scale.tables) == (70, {"Form A": pairs(ELA_3), "Form B": pairs(ELA_4)})


def test_a_file_of_another_version_of_the_tests_is_not_matched_unasked(tmp_path):
    items = workbook(tmp_path / "items.xlsx", ela3=items_of(ELA_3))
    spanish = workbook(tmp_path / "Spanish.xlsx", ela3=conversion_of(ELA_3), Cuts=cuts_of(ELA_3))
    [question] = preview(items, spanish).unanswered
    assert 'says "Spanish"' in question.explanation
    [test] = preview(items, spanish, answers={**ANSWERS, question.name: "no"}).project.tests
    assert (test.scale, test.cuts.values) == (None, ())


def test_students_raw_scores_need_their_form_where_a_test_has_several(tmp_path):
    forms = {"Items Form A": items_of(ELA_3), "Items Form B": items_of(ELA_4)}
    raw = ELA_4.scores()[["raw"]].head(50)
    assert "names none of them" in problems(preview(workbook(tmp_path / "ela3.xlsx", **forms, Students=raw)))[0]
    [test] = imported(workbook(tmp_path / "ela3.xlsx", **forms, **{"Students Form B": raw})).values()
    assert test.population.form == "Form B"


def test_without_a_conversion_table_the_scale_is_linear_and_the_estimator_is_asked_once(tmp_path):
    sheets = {"Cuts": cuts_of(ELA_3, ELA_4), "ela3": students_of(ELA_3), "ela4": students_of(ELA_4)}
    path = workbook(tmp_path / "adaptive.xlsx", **sheets)
    assert [each.name for each in preview(path).unanswered] == ["estimator"]
    test = imported(path, answers={"estimator": "WLE"})["Grade 4 ELA"]
    assert test.scale == LinearScale(slope=ELA_4.scale[0], intercept=ELA_4.scale[1], lowest=350, highest=650)
    assert (test.population.estimator, test.cuts.metric) == ("WLE", "scale")


def test_a_sheet_that_states_its_d_is_not_asked_and_rasch_sheets_are_asked_apart(tmp_path):
    rasch = items_of(MATH_3)[["Item ID", "b"]]
    path = workbook(tmp_path / "items.xlsx", ela3=items_of(ELA_3), ela4=items_of(ELA_4).assign(D=1.702), math3=rasch)
    assert [each.name for each in preview(path, answers={}).questions] == ["D", "step_sign", "D of Rasch items"]
    tests = imported(path, answers={**ANSWERS, "D of Rasch items": 1.0})
    assert [test.bank.items[0].D for test in tests.values()] == [1.7, 1.702, 1]


@pytest.mark.parametrize("name", ["G{} ELA Spanish", "Reading {}", "ela_0{}_2025", "E{}", "G{}"])
def test_names_that_are_only_alike_are_matched_by_one_answer(tmp_path, name):
    sheets = {test.name: items_of(test) for test in (ELA_3, ELA_4)}
    sheets |= {name.format(test.grade): conversion_of(test) for test in (ELA_3, ELA_4)}
    path = workbook(tmp_path / "all.xlsx", **sheets)
    [question] = preview(path).unanswered
    assert preview(path).project is None
    assert imported(path, answers={**ANSWERS, question.name: "yes"})["Grade 4 ELA"].scale.table == pairs(ELA_4)
    assert [test.scale for test in preview(path, answers={**ANSWERS, question.name: "no"}).project.tests] == [
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("name", "titles", "reason"),
    [
        ("G5 ELA", [], "that of no test"),
        ("G3 Science", [], "that of no test"),
        ("G3", [], "that of no test"),
        ("G3 ELA RSSS", ["Grade 4 ELA conversion"], "its title says Grade 4 ELA"),
    ],
)
def test_a_table_whose_test_is_in_doubt_is_left_out_and_named(tmp_path, name, titles, reason):
    sheets = {"ela3": items_of(ELA_3), "math3": items_of(MATH_3), name: (titles, conversion_of(ELA_4))}
    found = preview(workbook(tmp_path / "all.xlsx", **sheets))
    assert [test.scale for test in found.project.tests] == [None, None]
    assert [name in notice and reason in notice for notice in notices(found)] == [True]


@pytest.mark.parametrize(("before", "after"), [(True, False), (False, True)])
def test_next_years_delivery_scores_its_own_items_whichever_year_has_field_test_items(tmp_path, before, after):
    project = None
    for truth, field_tested in ((ELA_4, before), (ELA_3, after)):
        items = items_of(truth).assign(Status="OP")
        extra = [items.head(1).assign(**{items.columns[0]: "New", "Status": "FT"})] if field_tested else []
        path = workbook(tmp_path / "ela3.xlsx", Items=pd.concat([items, *extra]), RSSS=conversion_of(truth))
        found = preview(path, project=project)
        project = found.project
    [test] = project.tests
    assert test.scale.tables == {"Operational": pairs(ELA_3)}
    assert test.forms == {"Operational": tuple(item.id for item in ELA_3.items)}
    assert test.cuts.values == (22, 34, 49)
    assert [notice for notice in notices(found) if "This replaces" not in notice] == []


def test_students_imported_again_keep_the_groups_that_the_analyst_had_ticked(tmp_path):
    students = students_of(ELA_3).assign(Region=["North", "South"] * 60)
    path = workbook(tmp_path / "ela3.xlsx", Items=items_of(ELA_3), RSSS=conversion_of(ELA_3), Students=students)
    assert not preview(path).groups["Region"]
    [test] = preview(path, project=preview(path, groups=("Region",)).project).project.tests
    assert "Region" in [each.name for each in test.population.students.groups]


def test_tables_go_to_the_projects_own_tests_and_what_they_replace_is_said(tmp_path):
    old = Cuts(metric="scale", values=(1, 2, 3))
    project = Project(tests=(Test(name="Math 3", cuts=old), Test(name="Science 5", cuts=old)))
    found = preview(workbook(tmp_path / "cuts.xlsx", Cuts=cuts_of(MATH_3, MATH_4)), project=project)
    assert [(test.id, test.cuts.values) for test in found.project.tests] == [
        (project.tests[0].id, MATH_3.cuts),
        (project.tests[1].id, old.values),
    ]
    assert ["Mathematics 4: Not imported" in notices(found)[0], notices(found)[1]] == [
        True,
        "Math 3: This replaces the cuts.",
    ]


@pytest.mark.parametrize(
    ("change", "answers", "expected"),
    [
        ({}, {"D": 1.0}, "if D is 1.7"),
        ({"RSSS": conversion_of(MATH_3)}, {}, "covers raw scores 0 to 53"),
        ({"Cuts": cuts_of(ELA_3).assign(Proficient=520)}, {}, "the conversion table's levels start at 22, 34, 49"),
    ],
)
def test_tables_that_do_not_belong_together_are_pointed_out(tmp_path, change, answers, expected):
    sheets = {"Items": items_of(ELA_3), "RSSS": conversion_of(ELA_3), "Cuts": cuts_of(ELA_3), **change}
    assert expected in " ".join(notices(preview(workbook(tmp_path / "ela3.xlsx", **sheets), answers=ANSWERS | answers)))


def test_the_scale_that_came_with_a_conversion_table_is_kept_in_a_check_of_it(tmp_path):
    path = workbook(tmp_path / "ela3.xlsx", Items=items_of(ELA_3), RSSS=conversion_of(ELA_3), Cuts=cuts_of(ELA_3))
    project = preview(path, project=preview(path).project).project
    [check] = [each for each in project.analyses if each.kind == "table_checks"]
    assert ((check.slope, check.intercept), len(check.csems)) == (ELA_3.scale, 59)


def test_a_bad_cell_stops_the_import_with_its_sheet_and_row(tmp_path):
    table = conversion_of(ELA_3).astype(object)
    table.loc[9, "Scale Score"] = "4O0"
    found = preview(workbook(tmp_path / "ela3.xlsx", Items=items_of(ELA_3), RSSS=table))
    assert found.project is None
    assert problems(found) == ['ela3.xlsx, sheet "RSSS": Row 11: "Scale Score" must be a number, not "4O0".']


def test_a_table_that_falls_is_pointed_to_the_check(tmp_path):
    table = conversion_of(ELA_3).copy()
    table.loc[30, "Scale Score"] = table.loc[29, "Scale Score"] - 1
    [problem] = problems(preview(workbook(tmp_path / "ela3.xlsx", Items=items_of(ELA_3), RSSS=table)))
    assert "at raw 30. Leave it out here." in problem
    assert problem.endswith("under Checks > Conversion table.")


def test_hidden_rows_are_asked_about(tmp_path):
    path = with_hidden(tmp_path / "ela3.xlsx", [["id", "D", "a", "b"], ["x", 1, 1.2, 0], ["y", 1, 0.8, 1]], [2])
    assert [each.name for each in preview(path).unanswered] == ["hidden_rows"]
    assert len(imported(path, answers={"hidden_rows": "leave out"})["Grade 3 ELA"].bank.items) == 1


def test_too_many_sheets_are_refused():
    with pytest.raises(InputError, match="at most 1,000"):
        Delivery([InputFile("a.csv", b"a,b\n1,2\n")] * 1001, Project())


def test_off_grade_items_and_content_strands_do_not_divide_a_tests_own_sheet(tmp_path):
    items = items_of(MATH_3).rename(columns={"Reporting Category": "Content Area"}).assign(Grade=[3] * 40 + [4] * 8)
    course = items_of(MATH_4).assign(Grade=[8, 9] * 24, Subject="Math")
    tests = imported(workbook(tmp_path / "items.xlsx", math3=items, **{"Algebra I": course}))
    assert {name: len(test.bank.items) for name, test in tests.items()} == {MATH_3.name: 48, "Algebra I": 48}


def test_rows_of_another_subject_are_never_taken_for_the_sheets_own(tmp_path):
    found = preview(workbook(tmp_path / "G3 Math.xlsx", Students=stacked(students_of, (MATH_3, ELA_3))))
    assert [(each.test.name, each.test.population.students.count) for each in found.tests] == [
        (MATH_3.name, 120),
        (ELA_3.name, 120),
    ]
    found = preview(workbook(tmp_path / "G3 Math.xlsx", Students=stacked(students_of, [MATH_4])))
    assert (found.tests, "its name says Grade 3 Mathematics" in notices(found)[0]) == ([], True)


def test_footnotes_are_passed_over_and_a_summary_of_results_is_no_table_of_cuts(tmp_path):
    noted = pd.concat([conversion_of(ELA_3), pd.DataFrame({"Raw Score": ["Total", "Note. CSEM is an SEM."]})])
    summary = pd.DataFrame({"Test": [ELA_3.name], "Mean": [497.2], "% Proficient": [48]})
    found = preview(workbook(tmp_path / "all.xlsx", ela3=noted, Summary=summary))
    assert [row.part.holds for row in found.rows] == ["conversion", "nothing"]
    assert found.project.tests[0].scale.table == pairs(ELA_3)


def test_each_winsteps_item_file_takes_the_steps_that_are_named_like_it(tmp_path):
    paths = []
    for grade, threshold in ((3, 0.5), (4, 0.8)):
        files = {
            "IFILE": "ENTRY,MEASURE,ST,COUNT,SCORE,MODLSE,NAME\n1,0.1,1,100,120,0.1,Q1\n",
            "SFILE": f"; ITEM CATEGORY Rasch-Andrich threshold\n1 0 0\n1 1 -{threshold}\n1 2 {threshold}\n",
        }
        for kind, text in files.items():
            paths.append(tmp_path / f"math{grade}_{kind}.txt")
            paths[-1].write_text(text)
    tests = imported(*paths, answers={"uscale": 1.0})
    assert [test.bank.items[0].steps for test in tests.values()] == [(-0.5, 0.5), (-0.8, 0.8)]
