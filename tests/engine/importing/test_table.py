import numpy as np
import pytest
import xlsxwriter

from engine.errors import InputError
from engine.importing import table as table_module
from engine.importing import workbook as workbook_module
from engine.importing.conversion import read_conversion
from engine.importing.document import InputFile
from engine.importing.table import read_table
from engine.numbers import parse_number
from tests.workbooks import ods

CLEAN = "id,theta,école\n007,-1.25,Zoë\n008,0.5,René\n009,1.125,Ann\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN, "cp1252"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "cp1252"),
        (CLEAN.replace(",", " , ").replace("-", "−"), "utf-8"),
        (CLEAN.replace("\n", ",,\n,,,,\n\n"), "utf-8"),
        (CLEAN.replace("id,theta", "ID,Theta "), "utf-8"),
        ("Grade 5, 2024\nMade by us, in spring, by hand\n\n" + CLEAN, "utf-8"),
        ("Grade 5, 2024\n" + CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text, encoding):
    table = read_table(saved(text, encoding=encoding))
    assert table.text(table.require("id")) == ["007", "008", "009"]
    assert table.numbers(table.require("theta")).tolist() == [-1.25, 0.5, 1.125]
    assert table.text(table.require("école")) == ["Zoë", "René", "Ann"]


def test_workbook_ids_stay_text_and_rows_keep_their_numbers(workbook):
    table = read_table(workbook(Data=[["Title"], [], ["id", "x"], [7, 1.234], [], ["007", 2]], Empty=[]))
    assert table.text("id") == ["7", "007"]
    assert table.numbers("x").tolist() == [1.234, 2]
    assert table.place(1) == "book.xlsx, row 6"


def test_one_column_with_decimal_commas():
    assert read_table(InputFile.pasted("theta\n0,5\n-1,25\n2\n")).numbers("theta").tolist() == [0.5, -1.25, 2]


def test_chosen_columns_and_numeric_headings(saved):
    assert read_table(saved(CLEAN), columns=["THETA", "se"]).names == ("theta",)
    assert read_table(saved("1,2,3\n0,1,1\n"), always_headed=True).names == ("1", "2", "3")
    assert len(read_table(saved("1,2,3\n0,1,1\n"))) == 2


def test_empty_cells_are_nan_only_where_allowed(saved):
    table = read_table(saved("x,y\n1,NA\n2,3\n"))
    np.testing.assert_array_equal(table.numbers("y", allow_empty=True), [np.nan, 3])
    with pytest.raises(InputError, match='line 2: "y" has no value'):
        table.numbers("y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y\n"1,234",1\n5,2\n', "line 2.*could mean 1234 or 1.234"),
        ("x;y\n987;0,5\n1.234;1,5\n", "line 3.*could mean 1234 or 1.234"),
        ('x,y\n1,"two\nlines"\n\noops,z\n', 'line 5: "x" must be a number, not "oops"'),
        ("x,y\n1,2\n1_0,2\n", "line 3.*1_0"),
        ("x,y\n1,2\ninf,2\n", "line 3.*inf"),
        ("x,y\n1,2\n1,5,2\n3,4\n", "line 3: This row has 3 cells"),
        ('x,y\n1,"open\n2,b\n3,c\n', "line 2: A quotation mark"),
        ("x,X\n1,2\n", "More than one column"),
        ("\n \n", "is empty"),
        ("x\0\0\1", "not a workbook or a text file"),
        ("PK\3\4 broken", "could not be read as a workbook"),
    ],
)
def test_bad_tables_name_place_and_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        table = read_table(saved(text))
        table.numbers(table.require("x"))


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "\r\n,\r\n"])
def test_limits_count_the_rows_that_hold_something(saved, monkeypatch, end):
    file = saved(end.join(["Title", "x,y", "1,2", "3,4", "5,6", ""]))
    assert len(read_table(file, most_rows=3)) == 3
    monkeypatch.setattr(table_module, "_read_body", None)  # a long file is refused before its rows are read
    with pytest.raises(InputError, match="at most 2 rows"):
        read_table(file, most_rows=2)
    monkeypatch.setattr(table_module, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="2 rows of 2 columns, which is 5 cells"):
        read_table(file)


@pytest.mark.parametrize(
    ("text", "value"),
    [(" 1,5 ", 1.5), ("−.81", -0.81), ("5e-070", 5e-70), ("1,234.5", 1234.5), ("1.234.567", 1234567), ("1,234", 1.234)],
)
def test_parse_number(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "1,2,3", "1.2.3", "a"])
def test_parse_number_refuses(text):
    assert parse_number(text) is None


def test_conversion(saved):
    assert read_conversion(saved("Form A\nScale Score;Raw Score\n210,5;1\n200;0\n")) == ((0, 200), (1, 210.5))
    with pytest.raises(InputError, match="line 3: The raw score 1 is also on line 2"):
        read_conversion(saved("raw,scale\n1,200\n1,210\n"))


def test_a_lone_unicode_minus(saved):
    assert read_table(saved("item,difficulty\nA1,−0.512\nA2,1.25\n")).numbers("difficulty").tolist() == [-0.512, 1.25]


@pytest.mark.parametrize("listing", ["1 2 3 4 5", "1;2;3;4;5"])
def test_lists_inside_cells_do_not_set_the_separator(saved, listing):
    assert read_table(saved(f"id,b,forms\nx,0.5,{listing}\ny,1,{listing}\n")).text("forms") == [listing] * 2


@pytest.mark.parametrize(
    "text",
    [
        "id,key,form\nx,A,B\ny,C,A\n",
        "id,key,form,dok\nx,A,B,1\ny,C,A,2\n",
        "id,a,b,c\nx,1,0,\nid,a,b,c\ny,1,0,\n",
        "id,a,b,,\nx,1,0,,\n\nid,a,b,c,d\ny,1,0,0,1\n",
    ],
)
def test_no_later_row_is_taken_for_the_headings(saved, text):
    assert read_table(saved(text), expected=["id", "a", "b", "c"]).text("id")[0] == "x"


def test_an_error_cell_is_not_an_empty_one(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C2", ["x", "y"])
        sheet.write_row("C3", [1, 2])
        sheet.write_formula("C4", "=NA()", None, "#N/A")
        sheet.write_formula("D4", "=1/0", None, "#DIV/0!")
    table = read_table(tmp_path / "book.xlsx")
    assert table.cells("x") == [1, None]
    with pytest.raises(InputError, match='row 4: "y" must be a number, not "#DIV/0!"'):
        table.numbers("y", allow_empty=True)


def test_a_large_workbook_is_refused_before_its_rows_are_read(workbook, monkeypatch):
    file = workbook(Data=[["x", "y"], *[[1, 2], []] * 2000])
    assert len(read_table(file, most_rows=2000)) == 2000
    monkeypatch.setattr(table_module, "_read_body", None)
    with pytest.raises(InputError, match="at most 1,999 rows"):
        read_table(file, most_rows=1999)
    monkeypatch.setattr(workbook_module, "CalamineWorkbook", None)
    with pytest.raises(InputError, match="can hold at most"):
        InputFile.open(file, 2 * file.stat().st_size)


def test_a_stray_cell_far_out_is_refused_before_the_sheet_is_read(workbook, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_module, "Sheet", None)
    for file in (workbook(Data=[[1], *[[]] * 4998, [None] * 4999 + [1]]), ods(tmp_path / "far.ods", 5000, 5000)):
        with pytest.raises(InputError, match="row 5,000 and column 5,000"):
            InputFile.open(file)


def test_the_empty_rest_of_an_ods_sheet_does_not_count(tmp_path):
    assert read_table(ods(tmp_path / "near.ods", 3, 12)).lines.tolist() == [1, 5]
