"""The measurements of the page and its type, which Word and PDF share. Lengths are in points."""

from dataclasses import dataclass

from engine.blocks.content import Report
from engine.importing.logo import upright_png
from engine.report.writers.fonts import wrap
from engine.report.writers.text import clean, one_line

MARGIN = 72
ACCENT = "1F3A5F"
MUTED = "555555"
SHADE = "E8ECF1"
LOGO_GAP, TITLE_GAP = 14, 8
RULE, THIN_RULE = 1.0, 0.5
_LOGO_BOX = (180, 48)


@dataclass(frozen=True)
class Paper:
    """The size of a sheet of paper, and the room that its margins take `across` and `down` it.

    Tables allow for type that is `stretch` times as wide as Arial.
    """

    width: float
    height: float
    across: float = 2 * MARGIN
    down: float = 2 * MARGIN
    stretch: float = 1

    @property
    def text_width(self) -> float:
        """The width between the margins."""
        return self.width - self.across

    @property
    def text_height(self) -> float:
        """The height between the margins."""
        return self.height - self.down


PAPERS = {"letter": Paper(612, 792), "a4": Paper(595.3, 841.9)}


@dataclass(frozen=True)
class Type:
    """The type and spacing of one kind of paragraph.

    `line` is the distance between baselines. Two paragraphs are parted by the larger of one's `after` and the other's
    `before`.
    """

    size: float
    line: float
    before: float = 0
    after: float = 0
    bold: bool = False
    colour: str = "000000"
    indent: float = 0  # hanging

    def lines(self, text: str, room: float) -> int:
        """Count the lines that `text` fills in a width of `room`."""
        return len(wrap(clean(text), room - self.indent, self.size, self.bold))

    def shortened(self, text: str, room: float) -> str:
        """Cut `text` to what fits on one line."""
        first, *rest = wrap(text, room, self.size, self.bold)
        return f"{first}…" if rest else first


TITLE = Type(22, 27, 0, 6, True, ACCENT)
BYLINE = Type(11, 15, colour=MUTED)
HEADINGS = (Type(15, 19, 20, 6, True, ACCENT), Type(12, 16, 16, 5, True, ACCENT), Type(10.5, 14, 14, 4, True, ACCENT))
CONTENTS = (Type(10, 14, 6, bold=True), Type(10, 14, 1))
BODY = Type(10, 14, 6, 6)
PARAGRAPHS = {
    "body": BODY,
    "bullet": Type(10, 14, 3, 3, indent=14),
    "reference": Type(10, 14, 4, 4, indent=24),
    "small": Type(8.5, 11, 2, 2),
}
CAPTION = Type(9.5, 12, 14, 5, True)
NOTE = Type(8.5, 11, 4, 10)
# An empty paragraph that closes a table without a note. Word would otherwise join it to a table that follows.
TABLE_END = Type(4, 6)
FOOTER = Type(8.5, 11, colour=MUTED)


def heading_type(level: int) -> Type:
    """Give the type of a heading. Levels below the third look like the third."""
    return HEADINGS[min(level, len(HEADINGS)) - 1]


def bylines(report: Report) -> list[str]:
    """List the lines under the title: the agency, and then the author and date."""
    lines = (report.agency, "  ·  ".join(filter(None, (report.author, report.date))))
    return [one_line(line) for line in lines if line]


def running_title(title: str, paper: Paper) -> str:
    """Shorten the title to what fits in the footer beside the page number."""
    return FOOTER.shortened(title, paper.text_width - 50)


def logo_description(report: Report) -> str:
    """Give the logo's alternative text, for screen readers."""
    return f"{one_line(report.agency)} logo".strip()


@dataclass(frozen=True)
class Picture:
    """The content of a PNG or SVG file, and the size at which it is printed."""

    content: bytes
    width: float
    height: float


def logo_picture(content: bytes) -> Picture:
    """Convert a logo to PNG, and size it for the title block. Raises InputError if it is damaged."""
    png, (width, height) = upright_png(content)
    scale = min(_LOGO_BOX[0] / width, _LOGO_BOX[1] / height)
    return Picture(png, width * scale, height * scale)
