from io import BytesIO

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from engine.blocks.content import Column, Paragraph, Report, Section, Table
from engine.progress import Progress
from engine.report.writers.pdf import page_picture, preview_pages, render


def text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def tags(node):
    node = node.get_object() if hasattr(node, "get_object") else node
    if isinstance(node, list):
        return [tag for child in node for tag in tags(child)]
    return [(node.get("/S"), node.get("/Alt")), *tags(node.get("/K"))] if isinstance(node, dict) else []


def test_numbers_read_back_across_pages(samples, written):
    table = samples.lengths(rows=70)
    found = text(written(samples.report(table), ".pdf"))
    for theta, *values in table.rows:
        assert " ".join([f"{theta:.1f}", *(f"{value:.2f}" for value in values)]) in found
    assert found.count("MLE WLE EAP MAP") == 2


def test_a_summary_is_one_tagged_page(samples, written):
    report = samples.report(samples.classification(), samples.distribution(), contents=False, logo=samples.logo())
    reader = PdfReader(written(report, ".pdf"))
    assert len(reader.pages) == 1
    assert b"<pdfuaid:part>1<" in reader.root_object["/Metadata"].get_data()
    assert reader.metadata.title == report.title
    found = tags(reader.root_object["/StructTreeRoot"])
    assert {"/H1", "/Table", "/TH", "/TD", "/Caption"} <= {tag for tag, _ in found}
    assert ("/Figure", "Scores are bell-shaped.") in found


def test_names_stay_text(samples, written):
    found = text(written(samples.awkward(), ".pdf"))
    for name in ("Élève Việt", "数学", "한국어", "[U+1F393]", '<b>&amp;</b> #panic("x") $x^$ *_\\', "=SUM(A1:A9)"):
        assert name in found


@given(st.text(st.characters(), max_size=12))
def test_no_name_stops_the_export(name):
    blocks = [Paragraph(name), Table(name, [Column(name, "text", group=name)], [[name]], name)]
    assert render(Report(name, [Section(name, blocks)], name, name, name), Progress()).startswith(b"%PDF")


def test_preview_has_an_image_for_each_page(samples):
    for rows, count in ((5, 1), (50, 2)):
        pages, _ = preview_pages(samples.report(samples.lengths(rows=rows)), Progress())
        assert [Image.open(BytesIO(page_picture(page, 20))).size for page in pages] == [(170, 220)] * count


def test_a_long_table_starts_under_its_heading_with_at_least_three_rows():
    """Each case starts the table a line lower on the page than the one before."""
    table = Table("Long", [Column("Name", "text")], [[f"row {k}"] for k in range(30)])
    on_first_page = set()
    for lines in range(28, 39):
        filler = Section("Filler", [Paragraph("\n".join("x" * lines))])
        content = render(
            Report("Title", [filler, Section("Heading", [Paragraph("Lead."), table])], contents=False), Progress()
        )
        first = PdfReader(BytesIO(content)).pages[0].extract_text()
        assert ("Heading" in first) == ("Lead." in first) == ("Table 1" in first) == ("row" in first)
        on_first_page.add(first.count("row"))
    assert sorted(on_first_page)[:2] == [0, 3]
