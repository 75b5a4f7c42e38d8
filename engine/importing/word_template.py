"""Reading an agency's Word document or template for its styles, page set-up, headers and footers."""

import re
import zipfile
import zlib
from collections import Counter
from io import BytesIO
from pathlib import Path

import docx
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement

from engine.errors import InputError, located

MAX_FILE_BYTES = 100_000_000
MAX_XML_BYTES = 100_000_000  # unpacked
_LEAST_TEXT_SIZE = 288  # points, each way

_NOT_WORD = (
    "This is not a Word document (.docx) or template (.dotx), or it is damaged. If it is an older .doc or has a "
    "password, open it in Word and save a copy as a .docx without one."
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, SyntaxError, AttributeError, RuntimeError)
# python-docx opens only documents, from which templates and files with macros differ in the main part's type alone.
_OTHER_MAIN_TYPES = re.compile(
    rb"application/vnd\.[\w.-]*(wordprocessingml\.template|ms-word\.\w+\.macroEnabled\w*)\.main\+xml"
)
_KEPT_PARTS = (
    RELATIONSHIP_TYPE.STYLES,
    RELATIONSHIP_TYPE.NUMBERING,
    RELATIONSHIP_TYPE.THEME,
    RELATIONSHIP_TYPE.SETTINGS,
)
_KEPT_SETTINGS = (
    "mirrorMargins",
    "gutterAtTop",
    "defaultTabStop",
    "evenAndOddHeaders",
    "themeFontLang",
    "clrSchemeMapping",
)
_KEPT_OF_SECTION = ("pgSz", "pgMar", "pgBorders", "titlePg")


def read_word_template(path: Path, most_bytes: int) -> bytes:
    """Read a Word file, and give a .docx of just its look, of at most `most_bytes`. Raises InputError.

    Nothing else is kept: not its text, comments, properties, macros or protection.
    """
    with located(path.name):
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(_too_large(MAX_FILE_BYTES))
            document = docx.Document(_as_document(path))
            _strip(document)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"The file could not be read. {error.strerror or 'It is damaged'}.") from error
        except _DAMAGE as error:
            raise InputError(_NOT_WORD) from error
        output = BytesIO()
        document.save(output)
        if output.tell() > most_bytes:
            raise InputError(
                f"Its styles, headers and footers take more than {most_bytes // 10**6} MB. In Word, compress the "
                "pictures in its headers and footers."
            )
        return output.getvalue()


def open_template(content: bytes) -> Document:
    """Open what `read_word_template` gave. Raises InputError."""
    try:
        return docx.Document(BytesIO(content))
    except _DAMAGE as error:
        raise InputError("The Word styles that the project keeps are damaged. Choose their file again.") from error


def page_of(section: BaseOxmlElement) -> tuple[float, float, float, float]:
    """Give a w:sectPr's width and height, and the room that its margins take across and down, in points.

    What it leaves out is as in Word's own default, US Letter with margins of an inch.
    """

    def points(name: str, default: float) -> float:
        length = getattr(section, name)
        return default if length is None else abs(float(length.pt))

    across = points("left_margin", 72) + points("right_margin", 72) + points("gutter", 0)
    down = points("top_margin", 72) + points("bottom_margin", 72)
    return points("page_width", 612), points("page_height", 792), across, down


def _too_large(limit: int) -> str:
    return f"The file holds more than {limit // 10**6} MB. Only its look is needed, so save a copy of a few pages."


def _as_document(path: Path) -> BytesIO:
    """Unpack a Word file within the limits, into one that python-docx opens."""
    copy = BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        members = {member.filename: member for member in source.infolist()}
        if sum(each.file_size for name, each in members.items() if name.endswith(".xml")) > MAX_XML_BYTES:
            raise InputError(_too_large(MAX_XML_BYTES))
        if sum(each.file_size for each in members.values()) > MAX_XML_BYTES + 2 * MAX_FILE_BYTES:
            raise InputError(_too_large(MAX_FILE_BYTES))
        for name in members:
            content = source.read(name)
            if name == "[Content_Types].xml":
                content = _OTHER_MAIN_TYPES.sub(CONTENT_TYPE.WML_DOCUMENT_MAIN.encode(), content)
            target.writestr(name, content)
    return copy


def _strip(document: Document) -> None:
    body, section = document.element.body, _main_section(document)
    width, height, across, down = page_of(section)
    if min(width - across, height - down) < _LEAST_TEXT_SIZE:
        raise InputError(
            f"Its pages have less than {_LEAST_TEXT_SIZE // 72} inches between their margins, too little for tables."
        )
    settings = document.settings.element
    styles = Counter([*body.xpath("w:tbl/w:tblPr/w:tblStyle/@w:val"), *settings.xpath("w:defaultTableStyle/@w:val")])
    settings[:] = [child for child in settings if child.tag in {qn(f"w:{name}") for name in _KEPT_SETTINGS}]
    for style, _ in styles.most_common(1):  # the style that its tables use most is the one that the report's take
        setting = OxmlElement("w:defaultTableStyle", {qn("w:val"): style})
        settings.insert_element_before(setting, "w:evenAndOddHeaders", "w:themeFontLang", "w:clrSchemeMapping")
    body.clear()
    body.append(section)
    document.element[:] = [body]
    used, parts, package = set(section.xpath("*/@r:id")), document.part.rels, document.part.package.rels
    for key in [key for key, each in parts.items() if key not in used and each.reltype not in _KEPT_PARTS]:
        del parts[key]
    for key in [key for key, each in package.items() if each.reltype != RELATIONSHIP_TYPE.OFFICE_DOCUMENT]:
        del package[key]
    document.part.part_related_by(RELATIONSHIP_TYPE.SETTINGS).rels.clear()


def _main_section(document: Document) -> BaseOxmlElement:
    """Give the page set-up of the upright section that has the most paragraphs, and so not a cover's.

    It includes the headers and footers that the section takes over from earlier ones.
    """
    body = document.element.body
    body.get_or_add_sectPr()
    references: dict[tuple[str, str], BaseOxmlElement] = {}
    candidates = []
    length = 0
    for block in body:
        length += 1
        ends = [block] if block.tag == qn("w:sectPr") else block.iterfind(f".//{qn('w:pPr')}/{qn('w:sectPr')}")
        for section in ends:
            own = section.xpath("w:headerReference | w:footerReference")
            references = references | {(each.tag, each.get(qn("w:type"))): each for each in own}
            width, height, *_ = page_of(section)
            candidates.append(((width <= height, length), section, references))
            length = 0
    _, chosen, references = max(reversed(candidates), key=lambda each: each[0])
    kept = OxmlElement("w:sectPr")
    kept.extend(
        [*references.values(), *(each for name in _KEPT_OF_SECTION for each in chosen.findall(qn(f"w:{name}")))]
    )
    return kept
