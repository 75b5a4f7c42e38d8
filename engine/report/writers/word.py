"""Writing a report as a Word document."""

from collections.abc import Sequence
from datetime import UTC, datetime
from io import BytesIO

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Pt

from engine.blocks.content import NO_VALUE, Figure, Paragraph, Report
from engine.importing.word_template import open_template
from engine.progress import Progress
from engine.report.writers import page
from engine.report.writers import word_xml as xml
from engine.report.writers.layout import Layout, lay_out
from engine.report.writers.outline import Heading, Numbered, bare_title, title_of
from engine.report.writers.page import Picture
from engine.report.writers.tables import Part
from engine.report.writers.text import clean, first_visible, one_line
from engine.report.writers.word_styles import PARAGRAPH_STYLES, right_tab, style_id
from engine.report.writers.word_template import Styles, paper_of

_LONGEST_PROPERTY = 255
_UNNUMBERED = '<w:numPr><w:numId w:val="0"/></w:numPr>'
_COMPATIBILITY = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" '
    'w:val="15"/></w:compat>'
)


def render(report: Report, progress: Progress) -> bytes:
    """Give the content of the report's .docx file. Raises InputError."""
    writer = _Writer(report)
    layout = lay_out(report, "png", clean, progress.part(0.75), writer.paper)
    writer.append(writer.title_block(layout.logo))
    if layout.contents_depth:
        writer.append(writer.contents(layout))
    for index, placed in enumerate(layout.body):
        entry = placed.entry
        if isinstance(entry, Heading):
            writer.append(writer.heading(entry, index))
        elif isinstance(entry, Paragraph):
            keep = f"{xml.KEEP_NEXT}<w:keepLines/>" if placed.leads else ""
            writer.append(xml.paragraph(style_id(PARAGRAPH_STYLES[entry.kind]), xml.run(entry.text), keep))
        elif isinstance(entry.block, Figure) and placed.picture:
            writer.append(writer.figure(entry, entry.block, placed.picture))
        else:
            writer.append(writer.table(entry, placed.parts))
        progress.check()
    progress.advance(0.15)
    content = writer.finish()
    progress.advance(0.1)
    return content


def _anchor(index: int) -> str:
    """Name the bookmark of the heading at this place in the body."""
    return f"_Toc{index + 1:09}"


class _Writer:
    """A Word document that is being built. Most methods give the markup of one block, which `append` then adds."""

    def __init__(self, report: Report) -> None:
        self.report = report
        if report.word_template:
            self.document = open_template(report.word_template)
            self.paper = paper_of(self.document)
        else:
            self.paper = page.PAPERS[report.paper]
            self.document = _blank(self.paper)
        self._styles = Styles(self.document, self.paper, report.chapter, agency=bool(report.word_template))
        self._lowered = 1 if report.chapter else 0  # a chapter's title is Heading 1
        self.body = self.document.element.body
        self._section = self.body[-1]
        self._last_id = 10_000  # above those of the pictures in an agency's headers

    def append(self, markup: str) -> None:
        for element in xml.elements(markup):
            self._styles.adapt(element)
            # Child by child: lxml takes quadratic time to move a whole table into another document.
            copy = self.body.makeelement(element.tag, nsmap=element.nsmap)
            self._section.addprevious(copy)
            copy.extend(list(element))

    def title_block(self, logo: Picture | None) -> str:
        markup = ""
        if logo:
            picture = self._picture(logo, "Logo", page.logo_description(self.report))
            markup = xml.paragraph("Picture", picture, f'<w:spacing w:after="{page.LOGO_GAP * 20}"/>')
        markup += xml.paragraph("Heading1" if self.report.chapter else "Title", xml.run(bare_title(self.report)))
        markup += "".join(xml.paragraph("Subtitle", xml.run(line)) for line in page.bylines(self.report))
        return markup if self.report.word_template else markup + xml.paragraph("TitleRule", "")

    def contents(self, layout: Layout) -> str:
        """Give a table of contents that Word can update, filled in with the estimated pages."""
        listed = [
            (_anchor(index), placed.entry, placed.page)
            for index, placed in enumerate(layout.body)
            if isinstance(placed.entry, Heading) and placed.entry.level <= layout.contents_depth
        ]
        lines = [xml.paragraph("TOCHeading", xml.run("Contents"), _UNNUMBERED)]
        levels = f"{1 + self._lowered}-{layout.contents_depth + self._lowered}"
        for index, (anchor, heading, number) in enumerate(listed):
            reference = xml.field(rf"PAGEREF {anchor} \h", NO_VALUE if self.report.word_template else number)
            line = f'<w:hyperlink w:anchor="{anchor}">{xml.run(heading.text)}{xml.TAB}{reference}</w:hyperlink>'
            start = xml.field_start(rf'TOC \o "{levels}" \h \z') if index == 0 else ""
            end = xml.FIELD_END if index == len(listed) - 1 else ""
            lines.append(
                xml.paragraph(f"TOC{heading.level + self._lowered}", start + line + end, right_tab(self.paper, "dot"))
            )
        return (
            '<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/>'
            f"</w:docPartObj></w:sdtPr><w:sdtContent>{''.join(lines)}</w:sdtContent></w:sdt>"
        )

    def heading(self, heading: Heading, index: int) -> str:
        content = xml.bookmark(self._new_id(), _anchor(index), xml.run(heading.title))
        look = ("<w:pageBreakBefore/>" if heading.appendix else "") + ("" if heading.number else _UNNUMBERED)
        return xml.paragraph(f"Heading{min(heading.level + self._lowered, 9)}", content, look)

    def table(self, entry: Numbered, parts: Sequence[Part]) -> str:
        name, note = f"_Ref{self._new_id():09}", entry.block.note
        caption = self._caption(entry, name)
        markup = "" if parts else caption
        for part in parts:
            if part is not parts[0]:
                label = xml.field(rf"REF {name} \h", entry.label)
                caption = xml.paragraph(
                    "Caption", label + xml.run(entry.continued.removeprefix(entry.label)), xml.KEEP_NEXT
                )
                markup += "" if part.short else xml.paragraph("TableEnd", "")
            markup += xml.table(part, caption, entry.caption, bool(note) and part is parts[-1], self._styles.table)
        return markup + (self._note(note) or xml.paragraph("TableEnd", ""))

    def figure(self, entry: Numbered, figure: Figure, picture: Picture) -> str:
        caption = self._caption(entry, f"_Ref{self._new_id():09}")
        content = self._picture(picture, entry.label, first_visible(figure.description, entry.caption))
        return (
            caption + xml.paragraph("Picture", content, xml.KEEP_NEXT if figure.note else "") + self._note(figure.note)
        )

    def finish(self) -> bytes:
        """Add the footer, settings and properties, and give the file's content."""
        document, report = self.document, self.report
        if document.sections[0].footer.is_linked_to_previous and not self._numbers_its_pages():
            self._add_footer()
        # The pages of an agency's styles cannot be foreseen, so Word is asked to number the contents on opening.
        update = '<w:updateFields w:val="true"/>' if report.word_template and report.contents else ""
        for setting in xml.elements(update + _COMPATIBILITY):
            document.settings.element.insert_element_before(setting, "w:themeFontLang", "w:clrSchemeMapping")
        properties = document.core_properties
        properties.title = title_of(report)[:_LONGEST_PROPERTY]
        properties.author = properties.last_modified_by = one_line(report.author or report.agency)[:_LONGEST_PROPERTY]
        properties.subject = one_line(report.agency)[:_LONGEST_PROPERTY]
        properties.comments, properties.language = "", "en-US"
        properties.created = properties.modified = datetime.now(UTC)
        output = BytesIO()
        document.save(output)
        # The document has cycles, so its whole tree would otherwise be freed at once by the window's collector.
        for element in document.element.body:
            element.clear()
        return output.getvalue()

    def _add_footer(self) -> None:
        """Add the title and the page's number. An agency's footer style has its own tab stops, so it gets no title."""
        line, look = xml.field("PAGE", 1), '<w:jc w:val="right"/>'
        if not self.report.word_template:
            line = xml.run(page.running_title(title_of(self.report), self.paper)) + xml.TAB + line
            look = right_tab(self.paper, "none")
        section = self.document.sections[0]
        section.footer_distance = section.footer_distance or Pt(page.MARGIN / 2)
        section.footer.is_linked_to_previous = False
        section.footer.part.element[:] = xml.elements(xml.paragraph("Footer", line, look))
        self._styles.adapt(section.footer.part.element)

    def _numbers_its_pages(self) -> bool:
        """Whether the document has a header that shows the page's number."""
        header = self.document.sections[0].header
        codes = [] if header.is_linked_to_previous else header.part.element.xpath(".//w:instrText/text() | .//@w:instr")
        return any("PAGE" in code.upper().split() for code in codes)

    def _caption(self, entry: Numbered, name: str) -> str:
        # Each appendix counts its own tables, and the chapter's count goes on after it.
        sequence = "_".join([entry.kind, *entry.series.split(".")[1:]])
        label = xml.run(entry.prefix) + xml.field(rf"SEQ {sequence} \* ARABIC", entry.number)
        title = xml.run(entry.caption.removeprefix(entry.label))
        return xml.paragraph("Caption", xml.bookmark(self._new_id(), name, label) + title, xml.KEEP_NEXT)

    def _note(self, note: str) -> str:
        if not note:
            return ""
        return xml.paragraph("Note", xml.run("Note. ", "Emphasis") + xml.run(note))

    def _picture(self, picture: Picture, name: str, description: str) -> str:
        relation, _ = self.document.part.get_or_add_image(BytesIO(picture.content))
        return xml.drawing(picture, relation, self._new_id(), name, description)

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id


def _blank(paper: page.Paper) -> Document:
    """Make an empty document. python-docx's own has settings and parts that describe only itself."""
    document = docx.Document()
    section = document.sections[0]
    section.page_width, section.page_height = Pt(paper.width), Pt(paper.height)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(page.MARGIN)
    document.settings.element[:] = []
    unwanted = (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES)
    for relations in (document.part.package.rels, document.part.rels):
        for key, relation in list(relations.items()):
            if relation.reltype in unwanted or relation.reltype.endswith("stylesWithEffects"):
                del relations[key]
    return document
