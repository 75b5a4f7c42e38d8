import pytest

from engine.errors import InputError
from engine.importing.banks import load_bank
from engine.importing.export import export_bank
from engine.model.marks import marked_off_grade
from engine.project.editing.sheet import BankChecker

SCORED = "id,D,a,b,{}\nA,1,1,0,{}\nB,1,1.2,0.5,{}\n"


def bank_of(tmp_path, text):
    (tmp_path / "items.csv").write_text(text)
    return load_bank(tmp_path / "items.csv")


@pytest.mark.parametrize(
    ("heading", "usual", "rows"),
    [
        ("Status", "OP", "F,,,,FT"),
        ("Status", "Operational", "F,NA,NA,NA,Field Test"),
        ("IsFieldTest", "0", "F,1,,,1"),
        ("Use", "old", "F,,,,new\nG,,,,new"),
    ],
)
def test_marked_rows_need_no_parameters(tmp_path, heading, usual, rows):
    bank = bank_of(tmp_path, SCORED.format(heading, usual, usual) + rows)
    assert [item.id for item in bank.usable()] == ["A", "B"]
    assert all(item.awaits_parameters for item in bank.items[2:])
    assert not BankChecker().faulty(bank)
    export_bank(bank, tmp_path / "again.csv")
    assert load_bank(tmp_path / "again.csv").items == bank.items


@pytest.mark.parametrize("row", ["C,,,,Algebra", "C,,,,Geometry", "C,1,1.1,,FT"])
def test_a_row_that_lost_its_parameters_is_still_refused(tmp_path, row):
    with pytest.raises(InputError, match="is missing"):
        bank_of(tmp_path, SCORED.format("Strand", "Algebra", "Algebra") + row)


@pytest.mark.parametrize(
    ("columns", "on", "off", "above", "below"),
    [
        ("ExtPool,ItemGrade", "0,3", "1,4", {"ExtPool": ("1",), "ItemGrade": ("4",)}, None),
        ("ext_pool,Grade", "FALSE,10", "TRUE,9", None, {"ext_pool": ("TRUE",), "Grade": ("9",)}),
        ("OffGrade", "", "OFFGRADE BELOW", None, {"OffGrade": ("OFFGRADE BELOW",)}),
        ("ExtPool", "No", "Yes", {"ExtPool": ("Yes",)}, {"ExtPool": ("Yes",)}),
    ],
)
def test_off_grade_items_are_found_by_their_marks(tmp_path, columns, on, off, above, below):
    marked = marked_off_grade(bank_of(tmp_path, SCORED.format(columns, on, on) + f"C,1,1,1,{off}"))
    assert (marked.above, marked.below) == (above, below)
    assert marked_off_grade(bank_of(tmp_path, SCORED.format(columns, on, on))) is None
