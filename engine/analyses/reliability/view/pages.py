"""All that is shown of one test: its page of reliability, and its page of reporting categories."""

from engine.analyses.reliability.settings import Source
from engine.analyses.reliability.view import categories, scores
from engine.analyses.reliability.view.curves import curves_figure, curves_of
from engine.analyses.reliability.view.figures import Figures
from engine.blocks.content import Block, Paragraph

_SOURCES: tuple[Source, ...] = ("students", "model")


def score_blocks(figures: Figures) -> list[Block]:
    """Give the tables and curves of the total scores."""
    curves = curves_of(figures)
    blocks = [
        scores.groups_table(figures, alone=True) if len(figures.groups) > 1 else scores.metrics_table(figures),
        scores.csem_table(figures),
        curves and curves_figure(curves),
        scores.frequency_table(figures),
    ]
    return [block for block in blocks if block]


def category_blocks(figures: Figures) -> list[Block]:
    """Give the tables of the students' category scores, and of the responses. There may be none.

    Those that are expected from the form stand in where the students' scores leave a category out.
    """
    students, form = (
        [
            categories.reliability_table(figures, source, marginal=True),
            categories.correlation_table(figures, source),
            categories.levels_table(figures, source),
            categories.by_group_table(figures, source) if source == "students" else None,
        ]
        if figures.categories(source) and (source == "students" or figures.needs_expected)
        else []
        for source in _SOURCES
    )
    remarks, added = figures.remarks(), categories.added_value_text(figures)
    responses = [
        Paragraph(added) if added else None,
        categories.alpha_table(figures),
        categories.by_group_table(figures, "responses"),
        categories.correlation_table(figures, "responses"),
    ]
    return [block for block in (Paragraph(remarks) if remarks else None, *students, *responses, *form) if block]
