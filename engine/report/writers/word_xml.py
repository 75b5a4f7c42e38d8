"""Writing paragraphs, fields, pictures and tables as WordprocessingML. python-docx's API for cells is far too slow."""

from dataclasses import dataclass

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.xmlchemy import BaseOxmlElement

from engine.report.writers.page import RULE, SHADE, THIN_RULE, Picture
from engine.report.writers.tables import PAD_X, SMALL, Part
from engine.report.writers.text import escaped
from engine.report.writers.word_styles import border, twips

KEEP_NEXT = "<w:keepNext/>"
TAB = "<w:r><w:tab/></w:r>"
FIELD_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
_EMU = 12_700  # in a point
_NAMESPACES = nsdecls("w", "r", "wp", "a", "pic")


@dataclass(frozen=True)
class TableLook:
    """The markup of the lines above and below a table's column headings, and of their shading.

    They are set on the cells, because a table style would give them to the first row, which may be the caption.
    """

    top: str = border("top", RULE)
    under_headings: str = border("bottom", THIN_RULE)
    heading_shade: str = ""


def elements(markup: str) -> list[BaseOxmlElement]:
    """Parse markup into its outermost elements."""
    return list(parse_xml(f"<w:body {_NAMESPACES}>{markup}</w:body>"))


def run(text: str, style: str = "") -> str:
    """Give a run of users' text, escaped, in the character style with the id `style` if there is one."""
    if not text:
        return ""
    properties = f'<w:rPr><w:rStyle w:val="{style}"/></w:rPr>' if style else ""
    content = escaped(text).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    return f'<w:r>{properties}<w:t xml:space="preserve">{content}</w:t></w:r>'


def paragraph(style: str, content: str, properties: str = "") -> str:
    """Give a paragraph in the style with this id. `content` and `properties` are markup."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def field_start(code: str) -> str:
    """Give the opening of a field. Its result and FIELD_END must follow."""
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText xml:space="preserve"> {code} </w:instrText>'
        '</w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>'
    )


def field(code: str, result: object) -> str:
    """Give a field with its result already in place, so that Word need not ask to update it."""
    return field_start(code) + run(str(result)) + FIELD_END


def bookmark(number: int, name: str, content: str) -> str:
    """Put a bookmark around `content`. `number` must be unique in the document."""
    return f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>{content}<w:bookmarkEnd w:id="{number}"/>'


def drawing(picture: Picture, relation: str, number: int, name: str, description: str) -> str:
    """Give a run that shows a picture.

    `relation` is the id of its image part, and `description` its alternative text.
    """
    size = f'cx="{round(picture.width * _EMU)}" cy="{round(picture.height * _EMU)}"'
    return (
        f'<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {size}/>'
        f'<wp:docPr id="{number}" name="{name}" descr="{escaped(description)}"/><a:graphic>'
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic><pic:nvPicPr>'
        f'<pic:cNvPr id="0" name="{name}"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip r:embed="{relation}"/>'
        "<a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr><a:xfrm>"
        f'<a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr></pic:pic>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def table(part: Part, caption: str, title: str, note: bool, look: TableLook) -> str:
    """Give one part of a table with its `caption`, which is a paragraph's markup. `note` keeps it with a note below.

    Word repeats only a table's own first rows on later pages, and always word for word. So a table that may run over
    a page has its caption as its first row, which stays right wherever the pages come to break.
    """
    small = "Small" if part.type == SMALL else ""
    widths = [twips(width) for width in part.widths]

    def cell(width: int, content: str, properties: str = "") -> str:
        return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{properties}</w:tcPr>{content}</w:tc>'

    def row(cells: list[str], properties: str) -> str:
        return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"

    def across(content: str, properties: str = "") -> list[str]:
        return [cell(sum(widths), content, f'<w:gridSpan w:val="{len(widths)}"/>{properties}')]

    def heading_look(borders: str) -> str:
        return f'<w:tcBorders>{borders}</w:tcBorders>{look.heading_shade}<w:vAlign w:val="bottom"/>'

    rule = border("bottom", THIN_RULE)
    groups = []
    for group, span, width in part.groups:
        # The paragraph's rule stops at the cell's margins, which leaves a gap between neighbouring groups.
        centred = f'<w:pBdr>{rule}</w:pBdr><w:jc w:val="center"/>' if group else ""
        content = paragraph(f"TableHeading{small}", run(group), centred)
        groups.append(cell(twips(width), content, f'<w:gridSpan w:val="{span}"/>{heading_look(look.top)}'))
    names = []
    for column, width in zip(part.columns, widths, strict=True):
        aligned = "" if column.kind == "text" else '<w:jc w:val="right"/>'
        content = paragraph(f"TableHeading{small}", run(column.name), aligned)
        names.append(cell(width, content, heading_look(("" if groups else look.top) + look.under_headings)))
    unruled = "".join(f'<w:{side} w:val="nil"/>' for side in ("top", "left", "right"))
    bare = f'<w:tcBorders>{unruled}</w:tcBorders><w:shd w:val="nil"/><w:tcMar>{_margins(0)}</w:tcMar>'
    header = ([] if part.short else across(caption, bare), groups, names)
    rows = [row(cells, "<w:cantSplit/><w:tblHeader/>") for cells in header if cells]

    styles = [("TableText" if column.kind == "text" else "TableNumber") + small for column in part.columns]
    shade = f'<w:shd w:val="clear" w:color="auto" w:fill="{SHADE}"/>'
    for r, (texts, keep) in enumerate(zip(part.rows, part.kept_rows(note), strict=True)):
        if r in part.headings:
            rows.append(row(across(paragraph(f"TableSubheading{small}", run(part.headings[r]))), "<w:cantSplit/>"))
        cells = []
        for c, text in enumerate(texts):
            strong = (r, c) in part.emphasis
            content = paragraph(styles[c], run(text, "Strong" if strong else ""), KEEP_NEXT if keep else "")
            cells.append(cell(widths[c], content, shade if strong else ""))
        rows.append(row(cells, "<w:cantSplit/>" if part.whole_rows else ""))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    first_row = 'w:val="0620" w:firstRow="1"' if part.short else 'w:val="0600" w:firstRow="0"'
    return (caption if part.short else "") + (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{_margins(PAD_X)}</w:tblCellMar>'
        f'<w:tblLook {first_row} w:noHBand="1" w:noVBand="1"/>'
        f'<w:tblCaption w:val="{escaped(title[:250])}"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{"".join(rows)}</w:tbl>'
    )


def _margins(points: float) -> str:
    return "".join(f'<w:{side} w:w="{twips(points)}" w:type="dxa"/>' for side in ("left", "right"))
