"""Word reports that take their look from an agency's own file."""

import zipfile
from dataclasses import replace
from io import BytesIO

import docx
import pytest
from docx.oxml.ns import qn
from docx.shared import Inches, Pt

from engine.errors import InputError
from engine.importing import word_template
from engine.importing.logo import upright_png
from engine.importing.word_template import read_word_template


@pytest.fixture
def agency(tmp_path, samples):
    """A cover, a body that has the cover's footer, and a landscape appendix."""
    document = docx.Document()
    document.styles["Caption"].font.size = Pt(13)
    document.core_properties.comments = "CONFIDENTIAL"
    document.add_comment(document.add_paragraph("CONFIDENTIAL").runs, "CONFIDENTIAL")
    document.sections[0].header.paragraphs[0].text = "CONFIDENTIAL cover"
    document.sections[0].footer.paragraphs[0].text = "Agency footer"
    body = document.add_section()
    body.left_margin = body.right_margin = Inches(1.5)
    body.header.is_linked_to_previous = False
    body.header.paragraphs[0].text = "Agency header"
    document.add_picture(BytesIO(upright_png(samples.logo())[0]))
    for style in ("Table Grid", "Medium Shading 1 Accent 1", "Medium Shading 1 Accent 1"):
        document.add_table(2, 2, style)
    wide = document.add_section()
    wide.page_width, wide.page_height = wide.page_height, wide.page_width
    for _ in range(20):
        document.add_paragraph("CONFIDENTIAL")
    document.save(tmp_path / "agency.docx")
    return tmp_path / "agency.docx"


@pytest.fixture
def styled(samples, written):
    def write(path, **settings):
        report = samples.report(samples.classification(), samples.lengths(rows=60), **settings)
        document = docx.Document(written(replace(report, word_template=read_word_template(path, 10**6)), ".docx"))
        ids = document.styles.element.xpath("w:style/@w:styleId")
        assert len(set(ids)) == len(ids)
        assert set(document.element.xpath("(//w:pStyle | //w:rStyle | //w:tblStyle)/@w:val")) <= set(ids)
        return document

    return write


def rewritten(path, *replacements):
    copy = path.with_name("copy.dotx")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            for old, new in replacements:
                content = content.replace(old, new)
            target.writestr(name, content)
    return copy


def test_nothing_is_kept_but_the_look(agency):
    with zipfile.ZipFile(BytesIO(read_word_template(agency, 10**6))) as kept:
        assert not [name for name in kept.namelist() if "media" in name or b"CONFIDENTIAL" in kept.read(name)]


def test_the_report_has_the_bodys_page_and_the_usual_table_style(agency, styled):
    document = styled(agency)
    (section,) = document.sections
    assert (section.page_width, section.left_margin) == (Inches(8.5), Inches(1.5))
    assert [part.paragraphs[0].text for part in (section.header, section.footer)] == ["Agency header", "Agency footer"]
    assert document.styles["Caption"].font.size == Pt(13)
    for table in document.tables:
        assert table.style.name == "Medium Shading 1 Accent 1"
        assert sum(column.width for column in table.columns) <= Inches(5.501)
    caption, headings = (row._tr.xpath("w:tc/w:tcPr/w:shd/@w:fill") for row in document.tables[1].rows[:2])
    assert (caption, set(headings)) == ([], {"4F81BD"})
    assert document.styles["Table Heading"].element.xpath("w:rPr/w:color/@w:val") == ["FFFFFF"]
    # Cutline cannot know the pages, so it leaves them to Word.
    assert document.element.xpath("//w:sdt//w:hyperlink//w:t/text()") == ["Findings", "–"]
    assert document.settings.element.xpath("w:updateFields")


def test_a_template_from_word_in_another_language(agency, styled):
    ids = [(b'"Heading1"', b'"berschrift1"'), (b'"Caption"', b'"Beschriftung"'), (b'"Normal"', b'"Standard"')]
    names = [(b'"heading 2"', '"Überschrift 2"'.encode())]
    document = styled(rewritten(agency, (b"document.main+xml", b"template.main+xml"), *ids, *names), chapter=7)
    used = {each.text: each.style for each in document.paragraphs}
    assert used["Findings"].name == "Überschrift 2"
    assert document.paragraphs[0].style.style_id == "berschrift1"
    assert {style.style_id for text, style in used.items() if text.startswith("Table 7.1")} == {"Beschriftung"}
    assert document.styles["Table Text"].base_style.style_id == "Standard"


def test_a_file_with_no_styles_lists_or_page_set_up(tmp_path, styled):
    document = docx.Document()
    document.styles.element[:] = []
    document.element.body.clear()
    for key in [key for key, each in document.part.rels.items() if each.reltype.endswith(("numbering", "settings"))]:
        del document.part.rels[key]
    document.save(tmp_path / "bare.docx")
    report = styled(tmp_path / "bare.docx", chapter=3)
    assert report.part.numbering_part.element.xpath(".//w:lvl[@w:ilvl=0]/w:start/@w:val") == ["3"]
    assert "PAGE" in report.sections[0].footer._element.xml


def test_a_restyled_report_serves_as_a_template(samples, written, styled, tmp_path):
    document = docx.Document(written(samples.report(samples.classification(), chapter=2), ".docx"))
    document.styles["Table Text"].font.italic = True
    document.save(tmp_path / "restyled.docx")
    again = styled(tmp_path / "restyled.docx", chapter=7)
    assert again.tables[0].rows[-1].cells[0].paragraphs[0].style.font.italic
    (link,) = again.part.numbering_part.element.xpath(".//w:lvl[w:pStyle/@w:val='Heading1']/w:start")
    assert link.get(qn("w:val")) == "7"


def test_other_files_are_refused_with_the_cause(agency, samples, written, tmp_path, monkeypatch):
    (tmp_path / "old.doc").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (tmp_path / "cut.docx").write_bytes(agency.read_bytes()[:5000])
    for path in (tmp_path / "old.doc", tmp_path / "cut.docx", written(samples.report(), ".xlsx")):
        with pytest.raises(InputError, match=f"{path.name}: This is not a Word document"):
            read_word_template(path, 10**6)
    with pytest.raises(InputError, match="less than 4 inches"):
        read_word_template(rewritten(agency, (b'"2160"', b'"4000"')), 10**6)
    with pytest.raises(InputError, match="compress the pictures"):
        read_word_template(agency, 1000)
    monkeypatch.setattr(word_template, "MAX_XML_BYTES", 1000)
    with pytest.raises(InputError, match="save a copy of a few pages"):
        read_word_template(agency, 10**6)
