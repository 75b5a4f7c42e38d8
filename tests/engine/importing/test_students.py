import numpy as np
import pytest

from engine.errors import InputError
from engine.importing.cuts import read_cuts
from engine.importing.document import InputFile
from engine.importing.students import outline, read_students, require_score
from engine.irt.students import Students

FILE = "Student ID,Name,Sex,Theta,SE\n101,Ada,F,0.5,0.3\n102,Bo,m,-1.25,\n103,Cy,,NA,\n104,Di,M,2,0.4\n105,Ed,,0,0.2\n"


def read(text, cuts="theta", **columns):
    document = InputFile.pasted(text)
    found = outline(document)
    return read_students(document, found.usual_columns(require_score(found, cuts)).edited(**columns))


@pytest.mark.parametrize("text", [FILE, "Spring scores\n\n" + FILE.replace(",", ";").replace(".", ",")])
def test_only_the_needed_columns_are_kept(text):
    students = read(text, groups=["sex"])
    assert (students.score.tolist(), students.missing) == ([0.5, -1.25, 2, 0], 1)
    np.testing.assert_array_equal(students.se, [0.3, np.nan, 0.4, 0.2])
    assert (students.groups[0].labels, students.groups[0].codes.tolist()) == (("F", "M", ""), [0, 1, 1, 2])
    assert not any(word in f"{students.to_csv()}{students.details()['groups']}{students}" for word in ("Ada", "101"))
    assert Students.from_csv(students.to_csv(), **students.details()) == students


@pytest.mark.parametrize("code", ["ABS", "Absent", "DNA", "Not Tested", "INV", "opt-out"])
def test_a_code_for_no_score_is_counted_as_missing(code):
    students = read(f"theta,se\n0.5,0.3\n{code},{code}\n1,0.4\n,0.3\n")
    assert (students.score.tolist(), students.se.tolist(), students.missing) == ([0.5, 1], [0.3, 0.4], 2)


@pytest.mark.parametrize("text", ["LOSS", "<200", "5O0"])
def test_text_that_may_stand_for_a_score_is_refused(text):
    with pytest.raises(InputError, match='line 4: "score" must hold a number'):
        read(f"score\n500\nABS\n{text}\n510\n520\n", "scale")


def test_one_label_in_two_encodings_is_one_group():
    assert read("theta,g\n0,\u00e9\n1,e\u0301\n", groups=["g"]).groups[0].labels == ("\u00e9",)


def test_identifiers_are_not_offered():
    found = outline(InputFile.pasted(FILE))
    assert (found.numbers, found.groups) == (("Theta", "SE"), ("Sex",))


def test_a_frequency_table():
    students = read("score,freq\n0,0\n1,12\n2,30\n,4\n", "raw")
    assert (students.score.tolist(), students.count, students.missing) == ([1, 2], 42, 4)


def test_an_se_goes_only_with_its_own_score():
    found = outline(InputFile.pasted("raw,theta,se,scale_score,scale_score_csem\n3,0.1,0.3,505,12\n"))
    assert [found.usual_columns(name).se for name in ("raw", "theta", "scale_score")] == [
        None,
        "se",
        "scale_score_csem",
    ]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (FILE, {"groups": ["Name"]}, "looks like students' names or ids"),
        (FILE, {"score": "Student ID"}, "looks like students' ids"),
        ("theta,code\n" + "".join(f"{k / 9},Ada{k}\n" for k in range(30)), {"groups": ["code"]}, "names or ids"),
        ("theta\n0.5\nAda\n1\n", {}, 'line 3: "theta" must hold a number'),
        ("theta,se\n0.5,0.3\n1,0\n", {}, 'line 3: "se" must be above 0'),
        ("theta,weight\n0.5,1\n1,\n", {}, 'line 3: "weight" must be 0 or more'),
        ("score,freq\n1,0.5\n2,0.5\n", {}, "counts students"),
        ("theta\n" + "0\n1\n-1\n" * 20 + "-99\n", {}, "line 62.*far from all other scores"),
        ("points,sex\n1,F\n", {}, 'no column headed "theta" or "score"'),
    ],
)
def test_bad_files_are_explained_without_quoting_a_cell(text, columns, message):
    with pytest.raises(InputError, match=message) as error:
        read(text, **columns)
    assert "Ada" not in str(error.value)


TESTS = ["Grade 3 Math", "Grade 4 Math", "Grade 3 Reading"]


@pytest.mark.parametrize(
    "text",
    [
        "test,Basic,Proficient\ngrade 3 math,310,350\nGrade 3 Reading,300,\n",
        "test,Proficient,Basic,Remarks\nGrade 3 Math,350,310,checked\nGrade 3 Reading,,300,\n",
        "Subject,Grade,LOSS,Basic,Proficient\nMath,03,100,310,350\nReading,3,100,300,\n",
        "test,level,cut\nGrade 3 Math,Proficient,350\nGrade 3 Reading,Basic,300\nGrade 3 Math,Basic,310\n",
    ],
)
def test_cuts_in_each_layout(text):
    cuts = read_cuts(InputFile.pasted(text), TESTS, "scale")
    assert {name: each.values for name, each in cuts.items()} == {TESTS[0]: (310, 350), TESTS[2]: (300,)}
    assert cuts[TESTS[0]].levels == ("Below Basic", "Basic", "Proficient")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("test,cut1\nGrade 9 Math,3\n", "line 2.*does not name exactly one test"),
        ("test,cut1,cut2\nGrade 3 Math,5,3\n", "increasing order"),
        ("test,cut1\nGrade 3 Math,5\nGrade 3 Math,6\n", "second row"),
        ("test,metric,cut1\nGrade 3 Math,percent,5\n", "theta, scale or raw"),
    ],
)
def test_bad_cuts_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_cuts(InputFile.pasted(text), TESTS, "scale")


@pytest.mark.parametrize(
    ("columns", "cells", "message"),
    [
        ("Basic,Proficient", "310,350*", '"Proficient" must be a number'),
        ("Basic,Proficient", "#REF!,350", '"Basic" must be a number'),
        ("Cut 1,Cut 2,Students", "310,350,5120", '"Students" holds numbers beside numbered cuts'),
    ],
)
def test_no_cut_is_dropped_or_made_up(columns, cells, message):
    with pytest.raises(InputError, match=message):
        read_cuts(InputFile.pasted(f"test,{columns}\nMath 3,{cells}\n"), ["Math 3"], "scale")


def test_text_with_digits_beside_numbered_cuts_is_no_cut():
    file = InputFile.pasted("test,form,source,cut1,cut2\nMath 3,2b,#12 memo,310,350\n")
    assert read_cuts(file, ["Math 3"], "scale")["Math 3"].values == (310, 350)


def test_grades_with_a_decimal_point_and_a_column_of_dates():
    file = InputFile.pasted("subject,grade,Cut 1,adopted\nMath,3.0,310,01.05.2024\nMath,10.0,410,01.05.2024\n")
    cuts = read_cuts(file, ["Math 3", "Math 10"], "scale")
    assert {test: each.values for test, each in cuts.items()} == {"Math 3": (310,), "Math 10": (410,)}


@pytest.mark.parametrize("closing", ["Total,,,1.25,0.9\n", ",Mean:,,0.3,0.3\n,SD,,1.3,0.1\n\nSource: the vendor\n"])
def test_a_row_of_totals_is_no_student(closing):
    with pytest.raises(InputError, match="line 7: This looks like a total"):
        read(FILE + closing)


def test_a_group_can_be_called_average():
    assert read("band,theta\nLow,-1\nAverage,0\nLow,-2\nAverage,0.2\n", groups=["band"]).count == 4


def test_na_is_a_group_among_words_and_missing_among_numbers():
    race, code = read("theta,race,code\n0,NA,1\n1,WH,NA\n2,,2\n", groups=["race", "code"]).groups
    assert (race.labels, code.labels) == (("NA", "WH", ""), ("1", "2", ""))


@pytest.mark.parametrize(
    ("headings", "score", "se", "hint"),
    [
        ("theta_eap,psd", "theta_eap", "psd", ("EAP", True)),
        ("EAP,SD.EAP", "EAP", "SD.EAP", ("EAP", True)),
        ("ThetaWLE,se", "ThetaWLE", "se", ("WLE", True)),
        ("THETAMAP,SEM", "THETAMAP", "SEM", ("MAP", True)),
        ("theta,psd", "theta", "psd", ("EAP", False)),
        ("MAP score,se", "MAP score", "se", ("MAP", False)),
        ("theta_mle,psd", "theta_mle", "psd", ("MLE", False)),
        ("scale_score,theta_eap,se", "scale_score", None, ("EAP", False)),
        ("theta,se,theta_eap,psd", "theta", "se", None),
    ],
)
def test_headings_point_to_the_estimator(headings, score, se, hint):
    found = outline(InputFile.pasted(f"{headings}\n{','.join('1' for _ in headings.split(','))}\n"))
    assert (require_score(found, "theta"), found.usual_columns(score).se) == (score, se)
    given = found.estimator_of(score, se)
    assert (given and (given.estimator, given.settled)) == hint


@pytest.mark.parametrize(
    "text",
    [
        "subject,grade,theta_1-2,ss_1-2,theta_2-3,ss_2-3\nMath,3,-1.0,2400,0.5,2520\n",
        "test,Basic (θ),Met (θ),BasicScaleScore,MetScaleScore,Basic CSEM\nMath 3,-1,0.5,2400,2520,22\n",
        "test,Basic,Met,Basic theta,Met theta,Max raw score\nMath 3,2400,2520,-1,0.5,50\n",
        "test,level,theta,scale score\nMath 3,Met,0.5,2520\nMath 3,Basic,-1,2400\n",
        "test,Theta,,Scale score,\n,Basic,Met,Basic,Met\nMath 3,-1,0.5,2400,2520\n",
    ],
)
def test_of_cuts_on_two_metrics_those_asked_for_are_read(text):
    for metric, values in (("scale", (2400, 2520)), ("theta", (-1, 0.5))):
        cuts = read_cuts(InputFile.pasted(text), ["Math 3"], metric)["Math 3"]
        assert (cuts.metric, cuts.values) == (metric, values)


def test_headings_that_name_one_metric_settle_it():
    cuts = read_cuts(InputFile.pasted("test,theta cut 1,theta cut 2\nMath 3,-1,0.5\n"), ["Math 3"], "scale")["Math 3"]
    assert (cuts.metric, cuts.values, cuts.levels) == ("theta", (-1, 0.5), None)
    with pytest.raises(InputError, match="cuts on scale and theta, and none on raw"):
        read_cuts(InputFile.pasted("test,theta1,ss1\nMath 3,-1,2400\n"), ["Math 3"], "raw")


@pytest.mark.parametrize(
    ("headings", "se"),
    [("Raw Score,Scale Score,CSEM", "CSEM"), ("Theta,Scale Score,CSEM", "CSEM"), ("Theta,Scale Score,SEM", None)],
)
def test_a_plain_csem_goes_with_the_scale_score(headings, se):
    assert outline(InputFile.pasted(f"{headings}\n1,500,11\n2,510,12\n")).usual_columns("Scale Score").se == se
