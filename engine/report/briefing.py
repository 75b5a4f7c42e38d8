"""The board briefing: a short section in plain words for each of the board's questions, and a closing note."""

from collections.abc import Sequence

from engine import __version__
from engine.analyses.topic import Topic
from engine.blocks.content import Paragraph, Section


def briefing_sections(topics: Sequence[Topic]) -> list[Section]:
    """Gather the topics' sections, and close with the small print. The full report has the methods and checksums."""
    notes = dict.fromkeys(note for topic in topics for note in topic.briefing_notes())
    made = f"Made with Cutline {__version__}, whose full report on this project gives the methods and the inputs."
    return [
        *(section for topic in topics for section in topic.briefing()),
        Section("About these figures", [Paragraph(" ".join([*notes, made]), "small")], "about"),
    ]
