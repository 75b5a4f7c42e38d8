"""The styles of a Word report, as WordprocessingML. Restyling one in Word restyles the whole report."""

from dataclasses import replace

from engine.errors import capitalised
from engine.report.writers import page
from engine.report.writers.outline import NUMBERED_LEVELS
from engine.report.writers.page import RULE, TABLE_END, TITLE_GAP, Paper, Type
from engine.report.writers.tables import PAD_Y, REGULAR, RUN_GAP, SMALL

CONTENTS_INDENT = 14
PARAGRAPH_STYLES = {"body": "Body Text", "bullet": "List Bullet", "reference": "Bibliography", "small": "Fine Print"}
BULLETS = '<w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/></w:lvl>'
DEFAULTS = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>'
    '<w:sz w:val="20"/><w:lang w:val="en-US"/></w:rPr></w:rPrDefault></w:docDefaults>'
)
_FLUSH = '<w:ind w:left="0" w:right="0" w:firstLine="0"/>'  # an agency's Normal may be indented or justified
_LEFT = f'{_FLUSH}<w:jc w:val="left"/>'
_KEEP = "<w:keepNext/><w:keepLines/>"


def twips(points: float) -> int:
    """Convert points to the twentieths of a point in which Word measures."""
    return round(points * 20)


def border(side: str, thickness: float, colour: str = "000000", space: int = 0) -> str:
    """Give the markup of a line along one `side` of a paragraph, cell or table. `thickness` is in points."""
    return f'<w:{side} w:val="single" w:sz="{round(thickness * 8)}" w:space="{space}" w:color="{colour}"/>'


def right_tab(paper: Paper, leader: str) -> str:
    """Give the markup of a tab stop at the right margin."""
    return f'<w:tabs><w:tab w:val="right" w:leader="{leader}" w:pos="{twips(paper.text_width)}"/></w:tabs>'


def chapter_levels(chapter: int) -> list[str]:
    """Give the levels of the list that numbers a chapter's title and its headings: "Chapter 7.", 7.1 and 7.1.1."""
    texts = ["Chapter %1.", *(".".join(f"%{k + 1}" for k in range(level + 2)) for level in range(NUMBERED_LEVELS))]
    return [
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{1 if level else chapter}"/><w:numFmt w:val="decimal"/>'
        f'<w:pStyle w:val="Heading{level + 1}"/><w:suff w:val="space"/><w:lvlText w:val="{text}"/></w:lvl>'
        for level, text in enumerate(texts)
    ]


def styles(paper: Paper, bullets: int, *, chapter: bool, agency: bool) -> str:
    """Give the markup of every style. `bullets` is the number of the document's list of BULLETS.

    A `chapter` has its title as Heading 1, as in the report that it will join, and its headings a level lower. Styles
    that fill the gaps in an `agency`'s have no colour of their own, and its running text has the size of its Normal.
    """

    def paragraph(name: str, type_: Type, first: str = "", last: str = _LEFT) -> str:
        return _paragraph(name, replace(type_, colour="auto") if agency else type_, first, last)

    found = [
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/>'
        "<w:pPr><w:widowControl/></w:pPr></w:style>",
        '<w:style w:type="character" w:styleId="Strong"><w:name w:val="Strong"/><w:rPr><w:b/></w:rPr></w:style>',
        '<w:style w:type="character" w:styleId="Emphasis"><w:name w:val="Emphasis"/><w:rPr><w:i/></w:rPr></w:style>',
        '<w:style w:type="table" w:customStyle="1" w:styleId="ReportTable"><w:name w:val="Report Table"/><w:tblPr>'
        f"<w:tblBorders>{border('top', RULE)}{border('bottom', RULE)}</w:tblBorders></w:tblPr></w:style>",
        paragraph("Title", page.TITLE, _KEEP),
        paragraph("Subtitle", page.BYLINE, _KEEP),
        paragraph("Title Rule", Type(1, TITLE_GAP), f"<w:pBdr>{border('bottom', RULE, page.ACCENT)}</w:pBdr>"),
        paragraph("caption", page.CAPTION, _KEEP),
        paragraph("Note", page.NOTE, "<w:keepLines/>"),
        paragraph("Table End", TABLE_END),
        paragraph("Picture", Type(10, 0)),
        paragraph("footer", page.FOOTER),
        paragraph("TOC Heading", page.heading_type(1), _KEEP),
    ]
    for kind, type_ in page.PARAGRAPHS.items():
        bullet = f'<w:numPr><w:numId w:val="{bullets}"/></w:numPr>' if kind == "bullet" else ""
        hanging = f'<w:ind w:left="{twips(type_.indent)}" w:hanging="{twips(type_.indent)}"/>' if type_.indent else ""
        own = replace(type_, size=0, line=0) if agency and kind != "small" else type_
        found.append(paragraph(PARAGRAPH_STYLES[kind], own, bullet, hanging))
    for level in range(1, 10):
        depth = level - 1 if chapter else level
        type_ = page.heading_type(depth) if depth else page.TITLE
        found.append(paragraph(f"heading {level}", type_, _KEEP, f'{_LEFT}<w:outlineLvl w:val="{level - 1}"/>'))
    for depth, type_ in enumerate(page.CONTENTS):
        indent = f'<w:ind w:left="{twips(CONTENTS_INDENT * depth)}" w:firstLine="0"/>'
        found.append(paragraph(f"toc {depth + (2 if chapter else 1)}", type_, right_tab(paper, "dot"), indent))
    for suffix, type_ in (("", REGULAR), (" Small", SMALL)):
        cell = replace(type_, before=PAD_Y, after=PAD_Y)
        subheading = replace(cell, bold=True, colour=page.ACCENT, before=PAD_Y + RUN_GAP)
        found.append(paragraph(f"Table Text{suffix}", cell))
        found.append(paragraph(f"Table Number{suffix}", cell, last=f'{_FLUSH}<w:jc w:val="right"/>'))
        found.append(paragraph(f"Table Heading{suffix}", replace(cell, bold=True), _KEEP))
        found.append(paragraph(f"Table Subheading{suffix}", subheading, _KEEP))
    return "".join(found)


def style_id(name: str) -> str:
    """Give the id by which a paragraph refers to the style with this name, such as BodyText for "Body Text"."""
    return "".join(capitalised(word) for word in name.replace("toc", "TOC").split())


def _paragraph(name: str, type_: Type, first: str, last: str) -> str:
    """Give a paragraph style. A size or line of 0 is left to the style that it is based on.

    The schema fixes the order of properties: `first` precede the spacing, `last` follow it.
    """
    line = f'w:line="{twips(type_.line)}" w:lineRule="exact"' if type_.line else ""
    size = "".join(f'<w:{tag} w:val="{round(type_.size * 2)}"/>' for tag in ("sz", "szCs")) if type_.size else ""
    following = '<w:next w:val="BodyText"/>' if name.startswith("heading") else ""
    return (
        f'<w:style w:type="paragraph" w:styleId="{style_id(name)}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/>'
        f'{following}<w:qFormat/><w:pPr>{first}<w:spacing w:before="{twips(type_.before)}" '
        f'w:after="{twips(type_.after)}" {line}/>{last}</w:pPr><w:rPr>{"<w:b/><w:bCs/>" if type_.bold else ""}'
        f'<w:color w:val="{type_.colour}"/>{size}</w:rPr></w:style>'
    )
