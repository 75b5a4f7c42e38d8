"""Putting the analyst's own paragraphs into a report's sections."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.blocks.content import Block, Paragraph, Section
from engine.errors import listed
from engine.project.report_settings import OwnText

_WITHIN = " > "


class SectionName(NamedTuple):
    """A section's `key`, and its `heading` after those that it stands under, as in "Methods > Conventions"."""

    key: str
    heading: str


def with_own_text(sections: Sequence[Section], texts: Sequence[OwnText]) -> list[Section]:
    """Give every section a key, and put each text in its section. A text whose section is absent is left out."""
    keyed = [_keyed(section, "") for section in sections]
    names = section_names(keyed)
    by_key: dict[str, list[OwnText]] = {}
    for text in texts:
        if name := section_of(text, names):
            by_key.setdefault(name.key, []).append(text)

    def filled(section: Section) -> Section:
        own = by_key.pop(section.key, [])
        blocks = [filled(block) if isinstance(block, Section) else block for block in section.blocks]
        # After a subsection, a text would seem to belong to that.
        end = next((k for k, block in enumerate(blocks) if isinstance(block, Section) and block.title), len(blocks))
        return replace(
            section, blocks=[*_paragraphs(own, "start"), *blocks[:end], *_paragraphs(own, "end"), *blocks[end:]]
        )

    return list(map(filled, keyed))


def section_names(blocks: Sequence[Block], above: str = "") -> list[SectionName]:
    """List the sections that have headings, in reading order. An appendix is named without its letter."""
    names = []
    for section in (block for block in blocks if isinstance(block, Section)):
        title = section.title.removeprefix(f"Appendix {section.appendix}. ")
        heading = _WITHIN.join(filter(None, (above, title)))
        names += [SectionName(section.key, heading)] if title else []
        names += section_names(section.blocks, heading)
    return names


def section_of(text: OwnText, names: Sequence[SectionName]) -> SectionName | None:
    """Find a text's section by its key or, as a recipe may name it, by its heading in any letter case."""
    by_key = (name for name in names if name.key == text.section)
    return next(by_key, None) or next(
        (name for name in names if name.heading.casefold() == text.section.casefold()), None
    )


def unprinted_note(texts: Sequence[OwnText], names: Sequence[SectionName]) -> str:
    """Say which texts a report with these sections leaves out, if any."""
    absent = list(dict.fromkeys(f"“{text.heading or text.section}”" for text in texts if not section_of(text, names)))
    if not absent:
        return ""
    return f"Not printed, because the report has no such section: your own text for {listed(absent, 3)}."


def _keyed(section: Section, above: str) -> Section:
    key = section.key or f"{above}{_WITHIN}{section.title}"
    blocks = [_keyed(block, key) if isinstance(block, Section) else block for block in section.blocks]
    return replace(section, key=key, blocks=blocks)


def _paragraphs(texts: Sequence[OwnText], place: str) -> Iterator[Paragraph]:
    lines = (line.strip() for text in texts if text.place == place for line in text.text.splitlines())
    return map(Paragraph, filter(None, lines))
