"""Tables as people type and save them give the clean file's result, or a message that names the cause."""

import pytest

from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.importing.banks import load_bank
from engine.importing.conversion import read_conversion
from engine.importing.cuts import read_cuts
from engine.importing.delivery.choices import Choices
from engine.importing.delivery.cuts import read_part_cuts
from engine.importing.delivery.parts import parts_of
from engine.importing.delivery.sheets import sheets_of
from engine.importing.document import InputFile
from engine.importing.response_layout import ResponseLayout
from engine.importing.responses import read_responses
from engine.importing.vendor_scores import ScoreColumns, ScoreFiles, read_vendor_scores
from engine.model.test import Test
from engine.project.editing.delivery.preview import Delivery
from engine.project.editing.delivery.summary import notices
from engine.project.model import Project

BANK = load_bank(InputFile.pasted("id,b\nA,0\nB,1"), D=1)
TABLES = {
    "conversion": ("Raw Score,Scale Score", lambda grade: [f"{raw},{400 + 10 * raw + grade}" for raw in range(6)]),
    "cuts": ("Level,Scale Score Cut", lambda grade: [f"Basic,{420 + grade}", f"Proficient,{440 + grade}"]),
}


def stacked(layout, headings, rows):
    lines = []
    for grade in (3, 4):
        test = f"Grade {grade} Math"
        if layout == "titles":
            lines += [f"Table {grade}. Scores for {test},", headings, *rows(grade), ","]
            continue
        if grade == 3 or layout == "repeated headings":
            lines.append(f"Test,{headings}")
        lines += [f"{'' if k and layout == 'named once' else test},{row}" for k, row in enumerate(rows(grade))]
    return "\n".join(lines).replace(",", ", " if layout == "spaces" else ",")


def parts(text):
    [sheet] = sheets_of([InputFile("delivery.csv", text.encode())])
    return parts_of(sheet, sheet.holds)


@pytest.mark.parametrize("layout", ["plain", "spaces", "named once", "repeated headings", "titles"])
def test_several_tests_tables_can_stand_one_under_another(layout):
    conversions, cuts = (parts(stacked(layout, *TABLES[holds])) for holds in TABLES)
    for found, holds in zip((conversions, cuts), TABLES, strict=True):
        assert [(part.holds, part.named.title, part.doubt) for part in found] == [
            (holds, f"Grade {grade} Mathematics", "") for grade in (3, 4)
        ]
    for grade, conversion, own in zip((3, 4), conversions, cuts, strict=True):
        assert read_conversion(conversion.table) == tuple((raw, 400 + 10 * raw + grade) for raw in range(6))
        every = read_cuts(InputFile.pasted(stacked(layout, *TABLES["cuts"])), ["Math 3", "Math 4"], "scale")
        assert every[f"Math {grade}"].values == read_part_cuts(own, "").cuts.values == (420 + grade, 440 + grade)


def test_a_table_under_another_needs_a_title_that_names_its_test():
    [part] = parts(stacked("titles", *TABLES["conversion"]).replace("Grade 4 Math", "the retake"))
    assert "line 11: The sheet has several tables, and no title above this one" in part.problem


@pytest.mark.parametrize("odd", ["géométrie", "Ge\u0301ome\u0301trie", "Géométrie "])
def test_one_odd_spelling_makes_no_category_or_group_of_its_own(odd):
    values = [odd.upper(), "Géométrie", "Géométrie", odd]
    items = "id,b,Strand,STID\n" + "".join(f"{k},0,{value},{'pP'[k % 2]}\n" for k, value in enumerate(values))
    notes = []
    bank = load_bank(InputFile.pasted(items), D=1, tell=notes.append)
    assert [item.attributes for item in bank.items] == [("Géométrie", passage) for passage in "pPpP"]
    assert any(odd.upper().strip() in note for note in notes)
    rows = [f"{k},{item},1,{value}" for k in range(4) for item, value in (("A", values[k]), ("B", odd))]
    responses = read_responses(InputFile.pasted("\n".join(["student,item,score,class", *rows])), BANK, groups=["class"])
    assert responses.groups[0].labels == ("Géométrie",)


@pytest.mark.parametrize("theta", ["(0.5)", "0.5-", "\uff0d\uff10\uff0e\uff15"])
def test_a_vendors_odd_number_is_not_taken_for_a_code(theta):
    file = InputFile.pasted(f"A,B,Theta\n1,1,1.2\n0,0,ABS\n1,0,{theta}\n0,1,0.1\n1,1,1.2")
    with pytest.raises(InputError, match='line 4: "Theta" must hold a plain number'):
        read_vendor_scores(ScoreFiles(file, ResponseLayout()), ScoreColumns(), BANK, None)


def test_responses_that_a_spreadsheet_made_numbers_are_refused_with_the_cause():
    with pytest.raises(InputError, match="must be kept as text"):
        read_responses(InputFile.pasted("student,responses\n1,1.1E+01\n2,1.0E+01"), BANK)


def test_other_columns_of_a_response_file_do_not_count_towards_its_cells(monkeypatch):
    monkeypatch.setattr("engine.importing.table.MAX_CELLS", 4)
    file = InputFile.pasted("name,school,A,B\nAnn,North,1,0\nBo,South,0,1")
    assert read_responses(file, BANK).scores.tolist() == [[1, 0], [0, 1]]


def test_a_delivery_says_where_responses_go():
    [part] = parts("student,Q1,Q2,Q3,Q4,Q5\nAnn,1,0,1,0,1\nBo,0,1,0,1,0\nCy,,1,1,2,0")
    assert part.holds == "nothing"
    assert "into the analysis that uses them" in part.sheet.why_nothing


def test_the_same_cuts_again_replace_nothing_and_keep_the_lowest_levels_name():
    cuts = Cuts(metric="scale", values=(423, 443), levels=("Beginning", "Basic", "Proficient"))
    project = Project(tests=(Test(name="Math 3", cuts=cuts), Test(name="Math 4", cuts=cuts)))
    file = InputFile("cuts.csv", stacked("plain", *TABLES["cuts"]).encode())
    found = Delivery([file], project).preview(Choices())
    assert [each.test.cuts for each in found.tests] == [cuts, cuts.edited(values=(424, 444))]
    assert [line for line in notices(found) if "replaces" in line] == ["Math 4: This replaces the cuts."]


def test_a_lowest_level_without_a_name_takes_it_from_another_test_of_the_same_delivery():
    named = InputFile("a.csv", b"Test,Beginning/Basic,Basic/Proficient\nMath 3,423,443\n")
    unnamed = InputFile("b.csv", b"Test,Basic,Proficient\nMath 4,424,444\n")
    project = Project(tests=(Test(name="Math 3"), Test(name="Math 4")))
    found = Delivery([unnamed, named], project).preview(Choices())
    assert [each.test.cuts.levels for each in found.tests] == [("Beginning", "Basic", "Proficient")] * 2
