"""A report that is set in volumes is compared with the same report set at once, as pypdf reads the two."""

from io import BytesIO

import pytest
from pypdf import PdfReader

from engine.blocks.content import Paragraph, Report, Section
from engine.progress import Progress
from engine.report.writers import pdf_source
from engine.report.writers.pdf import preview_pages, render

# Each but the first would be changed if it were taken for PDF syntax.
TITLES = ["Plain", "Nested (a (b) 5 0 R) 6 0 R", "Open ( /Next 2 0 R /Dest 3 0 R \\", "Élève /ID(U1x0y0) endstream"]


@pytest.fixture(scope="module")
def both(samples):
    """Every appendix starts a page, so the two have the same pages."""
    appendices = [
        Section(title, [samples.lengths(rows=50), Section(f"In {title}", [samples.distribution()], f"in {k}")], k, k)
        for k, title in zip("ABCD", TITLES, strict=True)
    ]
    report = Report("Title", [Section("Findings", [Paragraph("Text.")], "findings"), *appendices], logo=samples.logo())

    def made():
        return PdfReader(BytesIO(render(report, Progress())), strict=True), preview_pages(report, Progress())

    whole = made()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pdf_source, "MOST_CELLS", 0)
        patch.setattr(pdf_source, "VOLUME_CELLS", 100)
        assert len(pdf_source.Source(report, Progress()).volumes) == 5
        return whole, made()


def page_of(reader, reference):
    return [page.indirect_reference.idnum for page in reader.pages].index(reference.idnum)


def texts(reader):
    return [page.extract_text() for page in reader.pages]


def bookmarks(reader, outline=None):
    return [
        bookmarks(reader, each) if isinstance(each, list) else (each.title, page_of(reader, each.page), each.top)
        for each in outline or reader.outline
    ]


def links(reader):
    found = [each.get_object() for each in reader.pages[0]["/Annots"]]
    assert all(link["/Contents"].startswith("Section") for link in found)
    return [(page_of(reader, link["/Dest"][0]), link["/Dest"][1:], link["/Rect"]) for link in found]


def tags(reader):
    """List each tag with its page and its table's headings, and check the references that lead back to it."""
    root = reader.root_object["/StructTreeRoot"]
    parents, ids = (
        dict(zip(entries[::2], entries[1::2], strict=True))
        for entries in (root["/ParentTree"]["/Nums"], root["/IDTree"]["/Names"])
    )
    assert list(parents) == list(range(root["/ParentTreeNextKey"]))
    assert root["/IDTree"]["/Names"][::2] == sorted(ids)

    def place(tag):
        return (
            (page_of(reader, tag.raw_get("/Pg")), [k for k in tag["/K"] if isinstance(k, int)]) if "/Pg" in tag else 0
        )

    def walk(reference, parent):
        tag = reference.get_object()
        assert tag.raw_get("/P").idnum == parent.idnum
        assert "/ID" not in tag or ids[tag["/ID"]].idnum == reference.idnum
        headings = [place(ids[id_].get_object()) for each in tag.get("/A", []) for id_ in each.get("/Headers", [])]
        yield tag["/S"], tag.get("/T"), tag.get("/Alt"), place(tag), headings
        for child in tag["/K"]:
            if isinstance(child, int):
                assert parents[tag["/Pg"]["/StructParents"]].get_object()[child].idnum == reference.idnum
            elif "/Obj" in child.get_object():
                assert parents[child["/Obj"]["/StructParent"]].idnum == reference.idnum
            elif "/S" in child.get_object():
                yield from walk(child, reference)

    return list(walk(root["/K"][0], root.indirect_reference))


def properties(reader):
    metadata = reader.root_object["/Metadata"].get_data()
    assert b"<pdfuaid:part>1<" in metadata and b"NPages>%d<" % len(reader.pages) in metadata
    return reader.metadata.title, [reader.root_object[key] for key in ("/Lang", "/ViewerPreferences")]


@pytest.mark.parametrize("read", [texts, bookmarks, links, tags, properties])
def test_the_joined_volumes_are_the_whole_report(both, read):
    (whole, _), (joined, _) = both
    assert read(joined) == read(whole) != []


def test_the_preview_has_the_same_pages_and_headings(both):
    (_, (whole, places)), (reader, (pages, joined_places)) = both
    assert len(pages) == len(whole) == len(reader.pages)
    assert joined_places == places


def test_a_long_section_is_divided_between_tables_that_no_subheading_follows(samples, monkeypatch):
    monkeypatch.setattr(pdf_source, "MOST_CELLS", 0)
    monkeypatch.setattr(pdf_source, "VOLUME_CELLS", 20)
    tables = [samples.lengths(rows=5)] * 2
    report = Report("Title", [Section("One", [*tables, Section("Part", tables)]), Section("Two", tables)])
    reader = PdfReader(BytesIO(render(report, Progress())), strict=True)
    assert [text.count("Table ") for text in texts(reader)] == [3, 1, 1, 1]
    assert [page for page, *_ in links(reader)] == [0, 0, 2]
    assert bookmarks(reader)[-1][:2] == ("Two", 2)
    assert [tag for tag, *_ in tags(reader)].count("/Table") == 6
