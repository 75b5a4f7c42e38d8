import shutil

import docx
import pytest
from docx.text.paragraph import Paragraph

from tests.documents import contents, contents_and_pages


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def paragraphs(document):
    """Those within tables too, since a long table's caption is its first row."""
    return [Paragraph(each, document) for each in document.element.xpath("//w:p")]


def test_numbers_read_back(samples, written):
    table = samples.classification()
    (found,) = docx.Document(written(samples.report(table), ".docx")).tables
    assert cells(found)[0] == ["", *["Observed level"] * 4, ""]
    assert cells(found)[2:] == [[row[0], *(f"{value:.1%}" for value in row[1:])] for row in table.rows]
    assert len(found._tbl.xpath(".//w:tblHeader")) == 2
    assert found._tbl.xpath(".//w:tc[w:tcPr/w:shd]//w:t/text()") == [f"{table.rows[k][k + 1]:.1%}" for k in range(4)]


def test_structure(samples, written):
    report = samples.report(samples.lengths(), samples.distribution(), samples.inputs(), paper="a4", author="Ana")
    document = docx.Document(written(report, ".docx"))
    styled = [(p.style.name, p.text) for p in paragraphs(document)]
    assert ("Heading 1", "Findings") in styled
    assert sorted(text for style, text in styled if style == "Caption") == [
        "Figure 1. Distribution of scores",
        "Table 1. Test length by true ability",
        "Table 2. Inputs",
    ]
    assert len(document.element.xpath("//w:instrText[contains(., 'SEQ Table')]")) == 2
    assert document.element.xpath("//wp:docPr/@descr") == ["Scores are bell-shaped."]
    assert contents(document) == [["Findings", "1"]]
    assert "updateFields" not in document.settings.element.xml
    assert "PAGE" in document.sections[0].footer._element.xml
    assert document.sections[0].page_width.mm == pytest.approx(210, abs=0.1)
    assert (document.core_properties.title, document.core_properties.author) == (report.title, "Ana")


def test_names_stay_text(samples, written):
    (table,) = docx.Document(written(samples.awkward(), ".docx")).tables
    names = [row[0] for row in cells(table)[2:]]
    assert names[:5] + names[6:9] == samples.AWKWARD[:5] + samples.AWKWARD[6:9]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_contents_give_the_pages_that_libreoffice_finds(samples, written):
    listed, pages = contents_and_pages(written(samples.chapter(), ".docx"))
    assert len(listed) == 6
    for title, page in listed:
        assert title in pages[int(page) - 1]
