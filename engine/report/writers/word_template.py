"""Fitting a report's styles and lists into a Word document, which may be an agency's with styles of its own."""

import re
from copy import deepcopy

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement, serialize_for_reading
from docx.parts.numbering import NumberingPart

from engine.importing.word_template import page_of
from engine.report.writers import word_styles
from engine.report.writers.page import Paper
from engine.report.writers.word_xml import TableLook, elements
from engine.settings import unused_name

_VALUE, _ID = qn("w:val"), qn("w:styleId")
_REFERENCES = tuple(qn(f"w:{name}") for name in ("pStyle", "rStyle", "tblStyle", "basedOn", "next"))
# Word saves its own styles under these English names in every language, and translates only their ids.
_BUILT_IN = re.compile(
    r"normal|(sub)?title|heading \d|toc .*|caption|body text|list bullet|bibliography|footer|strong|emphasis"
)
_OWN_TABLE = "report table"
# An agency's font is not here to be measured. These are no wider than Arial, and those up to a quarter wider.
_NARROW_FONTS = re.compile("arial(?! black)|helvetica|liberation (sans|serif)|times|calibri|cambria|garamond|aptos")
_WIDE_FONTS = re.compile("verdana|dejavu|lucida|montserrat|bookman|courier|century|arial black|mono")


def paper_of(document: Document) -> Paper:
    """Give the page of an agency's document, with an allowance for the width of its font."""
    font = _body_font(document).casefold()
    stretch = 1.25 if _WIDE_FONTS.search(font) else 1 if _NARROW_FONTS.match(font) else 1.12
    return Paper(*page_of(document.element.body[-1]), stretch)


def _body_font(document: Document) -> str:
    """Name the font of the default style, which may be the theme's. Word falls back on Times New Roman."""
    named = "w:rPr/w:rFonts[@w:ascii or @w:asciiTheme]"
    places = ("w:style[@w:type='paragraph'][@w:default or @w:styleId='Normal']", "w:docDefaults/w:rPrDefault")
    if not (fonts := [each for place in places for each in document.styles.element.xpath(f"{place}/{named}")]):
        return "Times New Roman"
    if not (role := fonts[0].get(qn("w:asciiTheme"))):
        return str(fonts[0].get(qn("w:ascii")))
    theme = b"".join(r.target_part.blob for r in document.part.rels.values() if r.reltype == RELATIONSHIP_TYPE.THEME)
    use = "major" if role.startswith("major") else "minor"
    found = re.search(rf'<a:{use}Font>\s*<a:latin typeface="([^"]*)"', theme.decode(errors="replace"))
    return found[1] if found else ""


class Styles:
    """The styles of one document: those that it has, and then each of the report's that it lacks.

    Markup is written with the ids of `word_styles`, which `adapt` turns into the document's. `table` is the look of
    its tables.
    """

    def __init__(self, document: Document, paper: Paper, chapter: int | None, *, agency: bool) -> None:
        self._styles, self._numbering = document.styles.element, _numbering(document)
        if not agency:
            self._styles[:], self._numbering[:] = elements(word_styles.DEFAULTS), []
        self._by_id = {style.get(_ID): style for style in self._styles.xpath("w:style")}
        self._by_name = {_name(style): style for style in self._by_id.values()}
        self._ids: dict[str, str] = {}
        chosen = next(iter(document.settings.element.xpath("w:defaultTableStyle/@w:val")), None)
        table = self._by_id.get(chosen) if chosen != "ReportTable" else None
        self.table = TableLook() if table is None else self._table_look(table)
        bullets = self._add_list(word_styles.BULLETS)
        self._add_missing(elements(word_styles.styles(paper, bullets, chapter=bool(chapter), agency=agency)))
        if table is not None:
            self._ids["ReportTable"] = table.get(_ID)
            for colour in self._inherited(table, "w:tblStylePr[@w:type='firstRow']/w:rPr/w:color")[:1]:
                for name in ("TableHeading", "TableHeadingSmall"):
                    properties = self._style(name).get_or_add_rPr()
                    properties.replace(properties.get_or_add_color(), deepcopy(colour))
        self._number_headings(chapter)

    def adapt(self, element: BaseOxmlElement) -> None:
        """Make an element, and all within it, refer to styles by the document's ids."""
        if any(ours != theirs for ours, theirs in self._ids.items()):
            for reference in element.iter(*_REFERENCES):
                reference.set(_VALUE, self._ids[reference.get(_VALUE)])

    def _style(self, our_id: str) -> BaseOxmlElement:
        return self._by_id[self._ids[our_id]]

    def _add_missing(self, ours: list[BaseOxmlElement]) -> None:
        added = []
        for style in ours:
            our_id = style.get(_ID)
            if (own := self._counterpart(style)) is None:
                own, name = style, style.find(qn("w:name"))
                own.set(_ID, unused_name(our_id, list(self._by_id)).replace(" ", "-"))
                if _name(style) in self._by_name:
                    name.set(_VALUE, f"{name.get(_VALUE)} (Cutline)")
                self._by_id[own.get(_ID)] = own
                added.append(own)
            self._ids[our_id] = own.get(_ID)
        for style in added:
            self.adapt(style)
            self._styles.append(style)

    def _counterpart(self, ours: BaseOxmlElement) -> BaseOxmlElement | None:
        """Find the document's style that serves for one of the report's.

        An agency's "Note" may be anything, so other styles than Word's count only in a report that Cutline wrote.
        """
        name, kind = _name(ours), ours.get(qn("w:type"))
        known = _BUILT_IN.fullmatch(name) or _OWN_TABLE in self._by_name
        if known and name in self._by_name and self._by_name[name].get(qn("w:type")) == kind:
            return self._by_name[name]
        # Other programs translate the names too. The role of a style still shows in its properties.
        role = "@w:default='1' or @w:default='true'" if name == "normal" else "false()"
        if name.startswith("heading"):
            role = f"w:pPr/w:outlineLvl/@w:val={int(name[-1]) - 1} and w:name[contains(@w:val, '{name[-1]}')]"
        return next(iter(self._styles.xpath(f"w:style[@w:type='paragraph'][{role}]")), None)

    def _number_headings(self, chapter: int | None) -> None:
        """Number the headings as the report does in its other formats, in place of any numbering that they have."""
        headings = [self._style(f"Heading{level}") for level in range(1, 10)]
        ids = [style.get(_ID) for style in headings]
        for link in self._numbering.xpath(".//w:lvl/w:pStyle"):
            if link.get(_VALUE) in ids:
                link.getparent().remove(link)
        levels = word_styles.chapter_levels(chapter) if chapter else []
        number = self._add_list("".join(levels)) if levels else 0
        for level, style in enumerate(headings):
            numbering = style.get_or_add_pPr().get_or_add_numPr()
            numbering.get_or_add_ilvl().val = level
            numbering.get_or_add_numId().val = number if level < len(levels) else 0

    def _add_list(self, levels: str) -> int:
        """Add a list with the markup of these levels, and give the number by which paragraphs join it."""
        taken = self._numbering.xpath("w:abstractNum/@w:abstractNumId | w:num/@w:numId")
        number = max(map(int, taken), default=0) + 1
        definition, use = elements(
            f'<w:abstractNum w:abstractNumId="{number}"><w:multiLevelType w:val="multilevel"/>{levels}</w:abstractNum>'
            f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
        )
        self.adapt(definition)
        self._numbering.insert_element_before(definition, "w:num", "w:numIdMacAtCleanup")
        self._numbering.insert_element_before(use, "w:numIdMacAtCleanup")
        return number

    def _table_look(self, style: BaseOxmlElement) -> TableLook:
        first_row, usual = "w:tblStylePr[@w:type='firstRow']/w:tcPr", TableLook()

        def markup(*paths: str) -> str:
            found = [each for path in paths for each in self._inherited(style, path)]
            return serialize_for_reading(found[0]) if found else ""

        return TableLook(
            top=markup(f"{first_row}/w:tcBorders/w:top", "w:tblPr/w:tblBorders/w:top"),
            under_headings=markup(f"{first_row}/w:tcBorders/w:bottom") or usual.under_headings,
            heading_shade=markup(f"{first_row}/w:shd"),
        )

    def _inherited(self, style: BaseOxmlElement, path: str) -> list[BaseOxmlElement]:
        """Find a property in a style and then in those that it is based on."""
        line = [style]
        while (base := self._by_id.get(line[-1].basedOn_val)) is not None and base not in line:
            line.append(base)
        return [found for each in line for found in each.xpath(path)]


def _name(style: BaseOxmlElement) -> str:
    return str(style.name_val or "").casefold()


def _numbering(document: Document) -> BaseOxmlElement:
    """Give the document's definitions of lists. python-docx cannot itself add them to one that has none."""
    if not any(each.reltype == RELATIONSHIP_TYPE.NUMBERING for each in document.part.rels.values()):
        empty = parse_xml(f"<w:numbering {nsdecls('w')}/>")
        part = NumberingPart(PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING, empty, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    element: BaseOxmlElement = document.part.numbering_part.element
    return element
