"""What the screen shows of a reliability analysis. These compute its result if that is missing."""

from collections.abc import Callable

from engine.analyses.kind import RunContext
from engine.analyses.reliability.published import published
from engine.analyses.reliability.settings import Reliability
from engine.analyses.reliability.view import pages, text
from engine.analyses.reliability.view.figures import Figures
from engine.analyses.results import Results
from engine.blocks.content import Block, NumberStyle, Paragraph, for_screen
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.model.sources import Sources
from engine.progress import Progress

Page = Callable[[Figures], list[Block]]


def scores_page(figures: Figures) -> list[Block]:
    """Give the finding, tables and curves of the total scores."""
    return [Paragraph(text.finding(figures, NumberStyle())), *pages.score_blocks(figures)]


def categories_page(figures: Figures) -> list[Block]:
    """Give the finding and tables of the reporting categories. Raises InputError, with advice, if there are none."""
    if not (blocks := pages.category_blocks(figures)):
        raise InputError(
            "For reporting categories, choose the items' attribute beside Reporting categories, or import students "
            "with their category scores."
            if figures.details.on_form
            else "The students' items are not known. Import them with their category scores, or choose a form."
        )
    return [Paragraph(text.categories_finding([figures], NumberStyle(), named=False)), *blocks]


def both_pages(figures: Figures) -> list[Block]:
    """Give all that there is of the total scores and the categories."""
    return [*scores_page(figures), *pages.category_blocks(figures)]


def shown(
    page: Page, sources: Sources, analysis: Reliability, results: Results, rules: RangeRules, progress: Progress
) -> list[Block]:
    """Give a page with its exact figures, each table holding the one that is copied. Raises InputError."""
    test, names = sources.test(analysis.test), sources.group_names()
    result = results.up_to_date(sources, analysis, RunContext(progress))
    both = result, published(sources, analysis, result, results, rules)
    exact, copied = (page(Figures(test, analysis, each, names)) for each in both)
    return [block for block in for_screen(exact, copied) if not (isinstance(block, Paragraph) and not block.text)]
