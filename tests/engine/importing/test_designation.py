"""Names of tests, as vendors spell them."""

import pytest

from engine.importing.designation import designation, designation_in
from engine.importing.naming import named_test


@pytest.mark.parametrize(
    ("title", "spellings"),
    [
        (
            "Grade 3 ELA",
            ["ELA G3", "ela_03", "G03ELA", "ELAG3", "3rd grade English Language Arts", "ELA/Literacy Gr. 3"],
        ),
        ("Grade 3 Mathematics", ["G3 Math RSSS", "MATH03_RS2SS", "Third Grade Maths (2)", "Table 7.1 Math Grade 3 v2"]),
        ("Grade 10 Science", ["SCI10 Item Parameters", "Science, grade 10.0", "sci_g10_3PL_final"]),
        ("Grade K Reading", ["Kindergarten Reading", "RDG_GK"]),
        ("Algebra 1", ["Algebra 1 pool", "ALG1 Cuts"]),
        ("Algebra II", ["Algebra II items", "alg_ii"]),
        (
            "Grade 3 ELA 2027",
            ["G3_ELA_2027-04-05", "ELA 3 20270405", "ELA_03_04_05_2027", "ELA 3 4.5.2027", "ELA 3, May 4, 2027"],
        ),
        ("Grade 4 ELA", ["MA_ELA_G4", "SC Grade 4 ELA"]),
        ("Grade 4 ELA Part 2", ["ELA G4 Part 2", "4th grade ELA, part 2"]),
        ("Grade 3-5 ELA", ["ELA Grades 3 to 5", "ELA 3-5"]),
        ("Grade 5 Mathematics Spanish", ["Spanish Math G5"]),
    ],
)
def test_spellings_of_one_test_are_equal_and_give_its_usual_name(title, spellings):
    assert {designation(each) for each in spellings} == {designation(title)}
    assert {designation(each).title for each in spellings} == {title}


def test_different_tests_never_have_one_designation():
    names = ["G3 Math", "G4 Math", "G3 ELA", "G3 Reading", "G3 Math Spanish", "G3 Math 2025", "G3 Math Alt", "Math"]
    names += ["G3", "Math 3-5", "Algebra I", "Algebra II", "G13 Math", "G3 Math Paper"]
    names += ["G3 Math 2027-03-04", "G4 Math 2027-03-04", "G3 Math Part 4", "G4 Math Part 3"]
    assert len(set(map(designation, names))) == len(names)


def test_a_form_is_no_grade():
    assert (designation("Math G4 Form 3"), designation("Math G4 Form 3").form) == (designation("Grade 4 Math"), "3")


def test_a_title_gives_only_its_subject_and_what_it_calls_a_grade():
    assert designation_in("Table 4. Spring 2026 raw scores, part 2: Grade 7 Mathematics") == designation("Math 7")


@pytest.mark.parametrize(
    ("cells", "expected"), [(["MA", "03"], "Grade 3 Mathematics"), (["math_04"], None), (["ELA G3"], None)]
)
def test_a_row_names_a_test_in_any_spelling_but_never_one_of_two_forms(cells, expected):
    assert named_test(cells, ["Grade 3 Mathematics", "Grade 3 ELA Form A", "Grade 3 ELA Form B"]) == expected
