"""Reading students' own category scores."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.importing.document import InputFile
from engine.importing.students import outline, read_students, read_students_by_test
from engine.irt.students import Students


def opened(tmp_path, *lines):
    (path := tmp_path / "students.csv").write_text("\n".join(lines))
    document = InputFile.open(path)
    found = outline(document)
    score = lines[0].split(",")[0]
    return document, found.usual_columns(score).edited(categories=found.usual_categories(score))


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ("Scale Score,Key Ideas Score,Key Ideas SE,Craft Score,Craft SE", [("Key Ideas", 2, None), ("Craft", 4, None)]),
        ("theta,SE_Algebra,theta_Algebra,SE_Data,theta_Data", [("Algebra", 1, "theta"), ("Data", 3, "theta")]),
        (
            "SS,Claim1ScaleScore,Claim1ScaleScoreSEM,Claim2SS,Claim2CSEM",
            [("Claim1", 2, "scale"), ("Claim2", 4, "scale")],
        ),
        ("score,RC1 raw,RC1 SS,RC1 SEM,RC2 Points", [("RC1", 3, "scale"), ("RC2", None, "raw")]),
        ("ELA SS,Math SS,Math SEM,Science SS,Science SEM", []),
        ("Scale Score,2024 SS,2024 SEM,Prior SS,Prior SEM", []),
        ("Scale Score,Raw Score,Theta,Essay Score,Survey Score", []),
    ],
)
def test_categories_are_found_by_their_headings(tmp_path, headings, expected):
    _, columns = opened(tmp_path, headings, "1,2,3,4,5", "2,3,4,5,6")
    names = headings.split(",")
    assert [(each.name, each.se and names.index(each.se), each.metric) for each in columns.categories] == expected


def test_each_test_keeps_the_categories_that_it_has_scores_in_and_saves_them(tmp_path):
    lines = ["score,test,A score,A se,B score,B se", "500,ELA,510,20,,", "520,ELA,,,,", ",ELA,1,1,,", "480,Math,,,470,"]
    document, columns = opened(tmp_path, *lines)
    found, _ = read_students_by_test(document, columns, ["test"], ["ELA", "Math"])
    (first,), (second,) = found["ELA"].subscores, found["Math"].subscores
    np.testing.assert_equal([first.score, first.se], [[510, np.nan], [20, np.nan]])
    assert (first.name, second.name, second.score.tolist(), second.se) == ("A", "B", [470], None)
    restored = Students.from_csv(found["ELA"].to_csv(), **found["ELA"].details())
    assert restored == found["ELA"]
    assert [(each.name, len(each.score)) for each in restored.without_rows().subscores] == [("A", 0)]


def test_a_wrong_cell_is_refused_without_being_quoted(tmp_path):
    document, columns = opened(tmp_path, "score,A score,A se,B score,B se", "500,510,20,490,20", "520,515,0,490,20")
    with pytest.raises(InputError, match=r'3: "A se" must be above 0'):
        read_students(document, columns)
