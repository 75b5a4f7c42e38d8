"""The settings that say what a project's report holds, and how it looks."""

import base64
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from engine.blocks.presets import Preset
from engine.classification.ranges import RangeRules
from engine.settings import Settings

MAX_LOGO_BYTES = 3_000_000
MAX_TEMPLATE_BYTES = 5_000_000
MAX_CHAPTER = 99
MAX_OWN_TEXTS = 500
MAX_OWN_TEXT_LENGTH = 20_000

Line = Annotated[str, Field(max_length=200), AfterValidator(lambda text: " ".join(text.split()))]


def _png(text: str) -> str:
    if not base64.b64decode(text, validate=True).startswith(b"\x89PNG"):
        raise ValueError("The logo is not a picture.")
    return text


class WordTemplate(Settings):
    """The look of an agency's Word `file`. `content` is a .docx without any text, in base 64."""

    file: str
    content: Annotated[
        str, Field(max_length=MAX_TEMPLATE_BYTES * 4 // 3 + 4, pattern="^UEsD[A-Za-z0-9+/]+=*$", repr=False)
    ]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Take the look of a Word document or template. Raises InputError."""
        from engine.importing.word_template import read_word_template  # python-docx loads only where it is needed

        return cls(file=path.name, content=base64.b64encode(read_word_template(path, MAX_TEMPLATE_BYTES)).decode())


class OwnText(Settings):
    """The analyst's own words, at the start or the end of a section. Each line of `text` is a paragraph.

    `section` is the section's key or, as a recipe may give it, its heading. `heading` is what the section was called
    when the text was written, by which the text is listed while the report lacks that section.
    """

    section: Annotated[str, Field(min_length=1, max_length=1000)]
    text: Annotated[str, Field(min_length=1, max_length=MAX_OWN_TEXT_LENGTH)]
    place: Literal["start", "end"] = "start"
    heading: str = ""


class ReportSettings(Settings):
    """The analyst's choices for the report.

    Only departures from the preset are kept, so whatever is added to the project later is in the report.

    `sections` switches sections on or off by key. `left_out` holds the ids of tests and analyses. A blank `title`
    stands for the default one. `logo` is a PNG file in base 64. `decimals` counts the places of a proportion, so that 3
    prints 80.8%. `ranges` are the rules for privacy ranges, which also apply to tables that are copied and to a copy
    for sharing. A `chapter` number gives "Table 7.1". `paragraphs` are kept whether or not their sections are printed.
    """

    preset: Preset = "full"
    sections: dict[str, bool] = Field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    title: Line = ""
    agency: Line = ""
    author: Line = ""
    logo: Annotated[str, Field(max_length=MAX_LOGO_BYTES * 4 // 3), AfterValidator(_png)] | None = None
    paper: Literal["letter", "a4"] = "letter"
    decimals: Annotated[int, Field(ge=2, le=6)] = 3
    percent: bool = True
    ranges: RangeRules = Field(default_factory=RangeRules)
    chapter: Annotated[int, Field(ge=1, le=MAX_CHAPTER)] | None = None
    word_template: WordTemplate | None = None
    paragraphs: Annotated[tuple[OwnText, ...], Field(max_length=MAX_OWN_TEXTS)] = ()
