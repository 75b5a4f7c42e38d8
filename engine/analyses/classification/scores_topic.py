"""The report's section on score tables."""

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.view.scores import METHODS, score_blocks, scored_forms
from engine.analyses.topic import Material, Topic, about
from engine.blocks.content import Block, Paragraph, Section, Table
from engine.blocks.phrases import form_text
from engine.errors import InputError, cause_of
from engine.model.test import Test

_MOST_PRINTED_SCORES = 201


def _is_long(block: Block) -> bool:
    """Whether a table is longer than any real form's score table. That of a whole pool would fill ten pages."""
    return isinstance(block, Table) and len(block.rows) > _MOST_PRINTED_SCORES


class ScoresTopic(Topic):
    """The section that holds each form's score table."""

    key = "scores"
    title = "Score tables"
    tip = "Each raw score's θ, scale score, conditional standard error and level. With several tests, in the appendices"
    presets = ("full", "classification")
    place = 80

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._sections = {test.id: self._of(test) for test in material.tests if material.detailed}

    def _of(self, test: Test) -> list[Section]:
        sections, analyses = [], self.material.of(CLASSIFICATIONS, test)
        forms = scored_forms(test, analyses) if analyses else []
        for form in forms:
            try:
                blocks = score_blocks(test, form)
            except InputError as error:  # analyses that need no items can stand without this table
                blocks = [Paragraph(f"There is no score table. {cause_of(str(error))}")]
            name = "all items" if form is None else form_text(form)
            if len(forms) > 1:
                sections.append(Section(f"Raw scores on {name}", [about(name, block) for block in blocks]))
            else:
                sections.append(Section("Raw scores and their conversion", blocks))
        return sections

    def sections(self, test: Test) -> list[Section]:
        too_long = Paragraph("The table of every raw score is too long to print, and is in the Excel report.")
        return [
            Section(section.title, [too_long if _is_long(block) else block for block in section.blocks])
            for section in self._sections[test.id]
        ]

    def workbook(self, test: Test) -> list[Section]:
        long = ((section.title, list(filter(_is_long, section.blocks))) for section in self._sections[test.id])
        return [Section(f"{title}, in full", tables) for title, tables in long if tables]

    def methods(self) -> list[str]:
        return [METHODS] if any(self._sections.values()) else []
