"""The analyst's own paragraphs in a report's sections."""

from engine.blocks.content import Paragraph, Section
from engine.project.report_settings import OwnText
from engine.report.own_text import section_names, unprinted_note, with_own_text
from tests.blocks import leaves

SECTIONS = [
    Section("Methods", [Paragraph("ours"), Section("Conventions", [Paragraph("inner")])], "methods"),
    Section("Appendix 7.B. Grade 4", [Section("Scores", [Paragraph("scores")], "scores/1")], "appendix/1", "7.B"),
]


def words(*texts):
    return [each.text for each in leaves(with_own_text(SECTIONS, texts)) if isinstance(each, Paragraph)]


def test_texts_go_at_the_start_or_before_the_first_subsection():
    end, start = OwnText(section="methods", text="last", place="end"), OwnText(section="methods", text="a\r\n\r\n b")
    assert words(end, start) == ["a", "b", "ours", "last", "inner", "scores"]


def test_a_recipe_names_a_section_by_its_headings():
    texts = [OwnText(section=name, text=name) for name in ("METHODS > conventions", "Grade 4 > Scores")]
    assert words(*texts) == ["ours", "METHODS > conventions", "inner", "Grade 4 > Scores", "scores"]


def test_a_text_about_one_test_is_never_printed_under_another():
    text = OwnText(section="scores/2", heading="Grade 4 > Scores", text="other")
    assert "other" not in words(text)
    assert "“Grade 4 > Scores”" in unprinted_note([text], section_names(SECTIONS))
