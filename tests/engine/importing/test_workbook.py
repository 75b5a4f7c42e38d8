"""Workbooks are read as a spreadsheet shows them."""

import re
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.importing import markup, workbook
from engine.importing.banks import load_bank
from engine.importing.document import InputFile
from engine.importing.table import read_table
from tests.workbooks import ods_of, rewritten, with_hidden, xlsx

XLS = Path(__file__).parents[2] / "data" / "tables" / "shown.xls"  # holds what `shown_xlsx` does


def shown_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet, zeros = book.add_worksheet(), book.add_format({"num_format": "0000"})
        for cells, text in (("A1:A2", "id"), ("B1:B2", "district"), ("C1:D1", "Estimates"), ("B3:B5", "North")):
            sheet.merge_range(cells, text, book.add_format({"bold": True}))
        sheet.write_row("C2", ["theta", "se"])
        sheet.write("B6", "South")
        for k in range(4):
            sheet.write(2 + k, 0, k + 1, zeros)
            sheet.write_row(2 + k, 2, [k / 2, 0.25])
        sheet.set_row(2, options={"hidden": True})
    return path


def word(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def number(value, shown=None):
    start = f'<table:table-cell office:value-type="float" office:value="{value}">'
    return f"{start}<text:p>{shown or value}</text:p></table:table-cell>"


def ods_row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def shown_ods(path):
    covered, tall = "<table:covered-table-cell/>", 'table:number-rows-spanned="{}"'.format
    districts = [word("North", tall(3)), covered, covered, word("South")]
    rows = [
        ods_row(word("id", tall(2)), word("district", tall(2)), word("Estimates", 'table:number-columns-spanned="2"')),
        ods_row(covered, covered, word("theta"), word("se")),
    ]
    for k, district in enumerate(districts):
        hidden = "" if k else 'table:visibility="filter"'
        rows.append(ods_row(number(k + 1, f"000{k + 1}"), district, number(k / 2), number(0.25), more=hidden))
    rest = 'table:visibility="collapse" table:number-rows-repeated="1000000"'
    return ods_of(path, "".join(rows) + ods_row("<table:table-cell/>", more=rest))


def prefixed(xml):
    """As Microsoft's Open XML SDK writes it."""
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


MAKERS = {
    "xlsx": shown_xlsx,
    "prefixed": lambda path: rewritten(shown_xlsx(path), prefixed),
    "no places": lambda path: rewritten(shown_xlsx(path), lambda xml: re.sub(r' r="\w+"', "", xml)),
    "ods": shown_ods,
    "xls": lambda _: XLS,
}


@pytest.mark.parametrize("kind", MAKERS)
def test_a_sheet_is_read_as_it_is_shown(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(markup, "_BLOCK_BYTES", 200)
    document = InputFile.open(MAKERS[kind](tmp_path / "book"))
    table = read_table(document, expected=["theta"])
    assert table.names == ("id", "district", "theta", "se")
    assert table.text("id") == ["0001", "0002", "0003", "0004"]
    assert table.text("district") == ["North", "North", "North", "South"]
    assert document.hidden_note() == "1 hidden row read"
    assert "1 row that the workbook hides" in document.hidden_warning()
    visible = document.with_hidden_rows("leave out")
    table = read_table(visible)
    assert (table.text("district"), table.lines.tolist()) == (["North", "North", "South"], [4, 5, 6])
    assert (visible.hidden_note(), visible.hidden_warning()) == ("1 hidden row left out", "")


@settings(max_examples=15, derandomize=True, deadline=None)
@given(hidden=st.sets(st.integers(1, 1200), max_size=40))
def test_exactly_the_hidden_rows_are_left_out(tmp_path_factory, hidden):
    path = with_hidden(tmp_path_factory.mktemp("book") / "b.xlsx", [["x"], *([k] for k in range(1, 1101))], hidden)
    document = InputFile.open(path).with_hidden_rows("leave out")
    assert read_table(document).numbers("x").tolist() == [k for k in range(1, 1101) if k not in hidden]
    assert document.hidden_count() == sum(k <= 1100 for k in hidden)


def formulas(path, value=0):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for r, row in enumerate([["id", "b", "c"], ["x", 1], ["y", 2]]):
            sheet.write_row(r, 0, row)
        sheet.write_formula("C2", "=0.2*1", None, value)
        sheet.write_formula("C3", "=0*1", None, 0)
    return path


@pytest.mark.parametrize("value", ["<v>0</v>", "<v></v>", "<v/>", ""])
def test_a_formula_with_no_saved_value_is_refused_where_it_is_read(tmp_path, value):
    path = rewritten(formulas(tmp_path / "book.xlsx"), lambda xml: xml.replace("</f><v>0</v>", f"</f>{value}"))
    with pytest.raises(InputError, match="cell C2: This is a formula with no saved value"):
        read_table(path)
    assert read_table(path, columns=["b"]).numbers("b").tolist() == [1, 2]


def test_calculated_formulas_give_their_values(tmp_path):
    path = formulas(tmp_path / "book.xlsx", 0.2)
    assert read_table(path).cells("c") == [0.2, 0]
    rewritten(path, lambda xml: xml.replace('r="C3"', 'r="C3" t="str"').replace("<v>0</v>", "<v></v>"))
    assert read_table(path).cells("c") == [0.2, None]


def test_formulas_in_ods(tmp_path):
    def book(cell):
        rows = [ods_row(word("b"), word("c")), ods_row(number(1), cell), ods_row(number(2), number(3))]
        return ods_of(tmp_path / "book.ods", "".join(rows))

    with pytest.raises(InputError, match="cell B2: This is a formula"):
        read_table(book('<table:table-cell table:formula="of:=1"/>'))
    empty_text = '<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>'
    assert read_table(book(empty_text)).cells("c") == [None, 3]


def test_merges_make_no_student_twice_and_no_number_up(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Spring results")
        sheet.write_row("A2", ["theta", "b", "c"])
        sheet.merge_range("A3:A4", 0.5)
        sheet.write("A5", 1)
        sheet.merge_range("B5:C5", 0.2)
    assert read_table(path, columns=["theta"]).cells("theta") == [0.5, 1]
    with pytest.raises(InputError, match='cell B5: One number is merged across "b" and "c"'):
        read_table(path)


@pytest.fixture
def unread(monkeypatch):
    """Makes the reading of any sheet's cells fail the test."""
    monkeypatch.setattr(workbook.Sheet, "cells", property(lambda _: pytest.fail("The cells were read.")))


def with_row(path, row, stated):
    """A small table with one more row's XML, which claims to reach to the cell `stated`."""

    def change(xml):
        return re.sub(r'ref="A1:\w+"', f'ref="A1:{stated}"', xml).replace("</sheetData>", f"{row}</sheetData>")

    return rewritten(xlsx(path, ["a", "b"], [1, 0], 3), change)


@pytest.mark.parametrize(("cell", "limit"), [("XFD900000", "20,000,000 cells"), ("GJI9", "5,000 columns")])
def test_a_stray_cell_is_refused_unread_whatever_size_the_sheet_states(tmp_path, unread, cell, limit):
    row = f'<row r="{cell[3:]}"><c r="{cell}"><v>1</v></c></row>'
    with pytest.raises(InputError, match=rf'sheet "Sheet1", reaches to .* \({cell}\), .* at most {limit}'):
        InputFile.open(with_row(tmp_path / "stray.xlsx", row, "B4"))


@pytest.mark.parametrize("cell", ["", '<c r="XFD900000" s="0"/>', '<c r="XFD900000" s="0"></c>'])
def test_a_stale_size_and_formatted_empty_cells_do_not_count(tmp_path, cell):
    path = with_row(tmp_path / "stale.xlsx", f'<row r="900000">{cell}</row>', "XFD900000")
    assert read_table(path).text("a") == ["1"] * 3


def test_too_many_rows_are_refused_unread(tmp_path, unread, monkeypatch):
    monkeypatch.setattr("engine.importing.importer.MAX_ITEMS", 5500)
    path = xlsx(tmp_path / "long.xlsx", ["a", "b"], [1, 0], 5501)
    for read in (lambda: read_table(path, most_rows=5500), lambda: load_bank(path, D=1)):
        with pytest.raises(InputError, match="at most 5,500 rows"):
            read()


def test_a_large_sheet_within_its_limit_is_read_and_its_rows_of_blank_text_do_not_count(tmp_path):
    assert len(read_table(xlsx(tmp_path / "long.xlsx", ["a", "b"], [1, 0], 5500), most_rows=5500)) == 5500
    path = with_hidden(tmp_path / "blank.xlsx", [["a", "b"], [1, 0], *[[" "]] * 5500], [])
    assert len(read_table(path, most_rows=10)) == 1
