"""The same students, in each layout of files, give the same check through a recipe."""

import json

import pandas as pd
import pytest

import cutline
from engine.errors import InputError

ITEMS = "id,model,b\nq1,1PL,-1\nq2,1PL,0\nq3,1PL,1\nq4,1PL,2\n"
PATTERNS = {"007": "1100", "A12": "1110", "013": "0100", "B14": "1.00", "015": "....", "016": "1111"}
SCORES = {"007": (2, 500, 2), "A12": (3, 500, 2), "013": (1, 450, 1), "B14": (1, 450, 1), "016": (4, 600, 2)}
ROWS = [(id_, pattern, *SCORES.get(id_, ("", "", ""))) for id_, pattern in PATTERNS.items()]
HEADINGS = "Raw Score,Scale Score,Level"


def lines(heading, rows):
    return "\n".join([heading, *(",".join(map(str, row)) for row in rows)])


WIDE = lines(f"SSID,q1,q2,q3,q4,{HEADINGS}", [(id_, *(x.strip(".") for x in run), *rest) for id_, run, *rest in ROWS])
STRINGS = lines(f"SSID,Responses,{HEADINGS}", ROWS)
LONG = lines(
    f"SSID,Item,Score,{HEADINGS}",
    [(id_, f"q{k}", x.strip("."), *rest) for id_, run, *rest in ROWS for k, x in enumerate(run, 1)],
)
FIXED = "\n".join(f"{id_} {run} {raw:1} {scale:3} {level:1}" for id_, run, raw, scale, level in ROWS)
SECOND = lines(f"Student ID,{HEADINGS}", [(id_.lstrip("0").lower(), *SCORES[id_]) for id_ in reversed(SCORES)])


@pytest.fixture
def run(tmp_path):
    def run(responses, scores=None, **entry):
        (tmp_path / "items.csv").write_text(ITEMS)
        (tmp_path / "responses.txt").write_text(responses)
        if scores:
            (tmp_path / "scores.csv").write_text(scores)
        test = {
            "name": "Test",
            "bank": {"file": "items.csv", "D": 1},
            "scale": {"table": [[raw, 400 + 50 * raw] for raw in range(5)]},
            "cuts": {"metric": "scale", "values": [500]},
            "score_checks": [
                {"name": "Check", "responses": "responses.txt", "scores": scores and "scores.csv", **entry}
            ],
        }
        (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
        return cutline.run(tmp_path / "recipe.json")

    return run


def totals(tables):
    return dict(tables["score_checks"][["stat", "students"]].to_numpy().tolist())


@pytest.mark.parametrize(
    ("responses", "scores", "columns", "line"),
    [
        (WIDE, None, {}, 3),
        (STRINGS, None, {}, 3),
        (LONG, None, {}, 6),
        (FIXED, None, {"raw": "10", "scale": "12-14", "level": "16"}, 2),
        (WIDE, SECOND, {}, 5),
        (STRINGS, SECOND, {}, 5),
        (LONG, SECOND, {}, 5),
        (FIXED, SECOND, {"response_student": "1-3"}, 5),
        (WIDE, WIDE, {"student": "", "response_student": ""}, 3),
        (
            WIDE,
            f"Scores for 2026\n\n{SECOND.replace(',', ';').replace('Scale Score', 'Points')}",
            {"scale": "points"},
            7,
        ),
    ],
    ids=range(10),
)
def test_each_layout_finds_the_one_wrong_score_on_its_line(run, responses, scores, columns, line):
    tables = run(responses, scores, columns=columns)
    expected = {"compared": 5, "differing": 1, "without_score": 0, "without_responses": 0, "too_high": 0, "too_low": 0}
    assert totals(tables) == expected
    student = tables["score_check_students"][["line", "differs", "vendor_scale", "computed_scale"]]
    assert student.to_numpy().tolist() == [[line, "scale", 500, 550]]
    assert "A12" not in pd.concat(tables.values()).to_csv().upper()


def test_ids_that_were_saved_as_decimals_are_joined(run):
    assert totals(run(WIDE, SECOND.replace("\n13,", "\n13.0,")))["compared"] == 5


def test_a_code_for_an_absent_student_is_no_score(run):
    found = totals(run(WIDE, SECOND.replace("7,2,500,2", "7,ABS,ABS,Absent")))
    assert (found["compared"], found["without_score"]) == (4, 1)


@pytest.mark.parametrize(
    ("responses", "scores", "entry", "message"),
    [
        (WIDE, f"{SECOND}\n7,2,500,2", {}, 'line 7: An earlier row has the same "Student ID"'),
        (f"{WIDE}\n007,1,1,0,0,2,500,2", SECOND, {}, 'line 8: An earlier row has the same "SSID"'),
        (WIDE, "Student ID,Scale Score\nX1,500\nX2,450", {}, "No id under"),
        (WIDE, "Scale Score,Level\n500,2\n450,1", {}, "Say which column holds them in scores.csv"),
        (WIDE, SECOND, {"columns": {"student": "", "response_student": ""}}, "cannot be joined by their order"),
        (WIDE, "Student ID,Grade\n7,5\n13,5", {}, "has no raw score, theta, scale score or level"),
        (WIDE, SECOND, {"columns": {"theta": "Ability"}}, 'no column headed "Ability"'),
        (WIDE, SECOND, {"columns": {"scael": "Scale Score"}}, '"scael" is not a known key'),
        (WIDE, "Student ID,Scale Score,Level\n7,500,\n13,450,", {}, '"Level" is empty'),
        (FIXED, None, {"columns": {"scale": "Scale"}}, 'such as "61-63"'),
        (WIDE, None, {"scoring": "EAP"}, "needs a linear scale"),
        (WIDE, None, {"levels": ["1", "2", "3"]}, "make 2 levels"),
    ],
    ids=range(12),
)
def test_what_cannot_be_joined_or_read_is_refused_with_the_cause(run, responses, scores, entry, message):
    with pytest.raises(InputError, match=message):
        run(responses, scores, **entry)
