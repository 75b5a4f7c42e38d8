"""A report as a numbered chapter, and tables that run over pages."""

import docx
import pytest
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from engine.blocks.content import Column, NumberStyle, Report, Section, Table
from engine.progress import Progress
from engine.report.writers.page import PAPERS
from engine.report.writers.pdf import preview_pages
from engine.report.writers.tables import fit

CAPTIONS = ["Table 7.1", "Table 7.2", "Table 7.A.1", "Table 7.3"]


def by_test(tests, rows, cuts=("Basic/Proficient",)):
    columns = [Column("Test", "text"), Column("Group", "text"), *(Column(name, "count") for name in cuts)]
    cells = [[f"Grade {t}", f"Group {r}", *[100 * t + r] * len(cuts)] for t in range(tests) for r in range(rows)]
    return Table("Rates", columns, cells, "A note.", headed=True)


@pytest.fixture
def report():
    short = by_test(2, 2)
    sections = [
        Section("Findings", [short, Section("Groups", [by_test(2, 40)], "groups")], "findings"),
        Section("Appendix 7.A. Reading", [Section("Scores", [short], "scores")], "appendix", "7.A"),
        Section("Closing", [short], "closing"),
    ]
    return Report("Chapter 7: Reliability", sections, chapter=7)


def test_the_pdf_says_continued_on_every_further_page_and_only_there(report, written):
    pages = [page.extract_text() for page in PdfReader(written(report, ".pdf")).pages]
    for words in ("Chapter 7. Reliability", "7.1.1 Groups", "7.2 Closing", *(f"{each}. Rates" for each in CAPTIONS)):
        assert words in " ".join(pages)
    holding = [k for k, page in enumerate(pages) if any(f"Group {r} " in page for r in range(2, 40))]
    assert len(holding) == 3
    assert [k for k, page in enumerate(pages) if "(continued)" in page] == holding[1:]
    for k in holding[1:]:
        assert "Table 7.2 (continued). Rates" in pages[k]
        assert pages[k].index("Grade ") < pages[k].index("Group ", pages[k].index("Basic/Proficient"))


def test_word_counts_in_fields_and_repeats_a_long_tables_caption(report, written):
    document = docx.Document(written(report, ".docx"))
    captions = document.element.xpath("//w:p[w:pPr/w:pStyle/@w:val='Caption']")
    assert [each.text for each in captions] == [f"{each}. Rates" for each in CAPTIONS]
    assert [each.xpath(".//w:instrText/text()")[0].split()[1] for each in captions] == [
        "Table",
        "Table",
        "Table_A",
        "Table",
    ]
    assert [bool(each.xpath("ancestor::w:tr/w:trPr/w:tblHeader")) for each in captions] == [False, True, False, False]
    assert [row.cells[0].text for row in document.tables[0].rows][:5] == [
        "Group",
        "Grade 0",
        "Group 0",
        "Group 1",
        "Grade 1",
    ]
    headings = {each.text: each.style.name for each in document.paragraphs}
    assert [headings[text] for text in ("Reliability", "Findings", "Groups")] == ["Heading 1", "Heading 2", "Heading 3"]


def test_the_workbook_has_the_same_numbers_and_every_column(report, written):
    workbook = CalamineWorkbook.from_path(written(report, ".xlsx"))
    assert workbook.sheet_names[1:] == CAPTIONS
    assert workbook.get_sheet_by_name("Table 7.A.1", load_merged_cells=False).to_python()[4] == [
        "Grade 0",
        "Group 0",
        0,
    ]


def test_the_preview_knows_where_its_headings_are(report, written):
    _, places = preview_pages(report, Progress())
    pages = [page.extract_text().splitlines() for page in PdfReader(written(report, ".pdf")).pages]
    assert list(places) == ["findings", "groups", "appendix", "scores", "closing"]
    assert list(places.values()) == sorted(places.values())
    assert "7.2 Closing" in pages[places["closing"][0]]


def test_a_heading_breaks_after_its_slash_only_where_it_must():
    def headings(count):
        (part,) = fit(by_test(1, 1, ["Proficient/Advanced"] * count), NumberStyle(), PAPERS["letter"])
        return {column.name for column in part.columns[1:]}

    assert (headings(2), headings(7)) == ({"Proficient/Advanced"}, {"Proficient/\nAdvanced"})


def test_word_keeps_a_tests_groups_on_the_page_of_its_name():
    (part,) = fit(by_test(6, 15), NumberStyle(), PAPERS["letter"])
    assert part.kept_rows(note=False) == ([True] * 14 + [False]) * 6
