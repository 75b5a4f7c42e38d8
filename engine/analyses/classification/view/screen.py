"""What the screen shows of classification analyses. These compute any result that is missing."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from engine.analyses.classification.choices import classifications_of, in_order_of_publication
from engine.analyses.classification.published import published
from engine.analyses.classification.settings import Classification, ClassificationResult
from engine.analyses.classification.view.groups import ACCURACY_TITLE
from engine.analyses.classification.view.result import ClassificationView, comparison
from engine.analyses.classification.view.summary import summary_tables
from engine.analyses.results import Results
from engine.blocks.content import Block, NumberStyle, Paragraph, Table, for_screen
from engine.classification.groups import ALL
from engine.classification.ranges import RangeRules
from engine.errors import InputError, listed
from engine.model.sources import Sources
from engine.progress import Progress


class Output(NamedTuple):
    """The `blocks` to show, and the `groups` whose own tables can be chosen, each with its label."""

    blocks: list[Block]
    groups: tuple[tuple[str, str], ...] = ()


class _Views(NamedTuple):
    """One analysis as the analyst sees it, and as it may be published."""

    exact: ClassificationView
    published: ClassificationView


def published_result(
    sources: Sources, analysis: Classification, results: Results, rules: RangeRules
) -> ClassificationResult:
    """Give the result as a report would print it. That depends on the test's first analysis, which is computed too."""
    for first in in_order_of_publication(sources, sources.test(analysis.test)):
        with suppress(InputError):
            results.up_to_date(sources, first)
            break
    return published(sources, analysis, results.up_to_date(sources, analysis), results, rules)


def _views(sources: Sources, analysis: Classification, results: Results, rules: RangeRules) -> _Views:
    both = results.up_to_date(sources, analysis), published_result(sources, analysis, results, rules)
    return _Views(*(ClassificationView(sources, analysis, each) for each in both))


def classification_output(
    sources: Sources, chosen: Classification, results: Results, rules: RangeRules, group: str = ALL
) -> Output:
    """Give one analysis's finding and tables for a group, with the test's other analyses beside it."""
    own, views = _views(sources, chosen, results, rules), []
    group = group if group in own.exact.indices.fitted else ALL
    for analysis in classifications_of(sources, sources.test(chosen.test)):
        with suppress(InputError):  # an unfinished analysis says what it lacks when it is chosen
            views.append(own if analysis.id == chosen.id else _views(sources, analysis, results, rules))

    def blocks(view: ClassificationView, others: list[ClassificationView]) -> list[Block]:
        found = [Paragraph(view.finding(NumberStyle(), group)), *view.tables(group), *view.overall_tables()]
        if len(others) > 1:
            found[3:3] = comparison(others, group)
        return [*found, view.settings()]

    exact = blocks(own.exact, [each.exact for each in views])
    copied = blocks(own.published, [each.published for each in views])
    return Output(for_screen(exact, copied), tuple((name, own.exact.title(name)) for name in own.exact.indices.fitted))


def groups_output(sources: Sources, chosen: Classification, results: Results, rules: RangeRules) -> Output:
    """Give one analysis's tables by group. Raises InputError if its students have no groups."""
    exact, copied = _views(sources, chosen, results, rules)
    if len(exact.indices.details.groups) > 1 and not exact.grouped:
        raise InputError("Every group is hidden. To show some, press Group Labels.")
    if not exact.grouped:
        raise InputError("For results by group, import students under Population and tick their group columns.")
    tables = for_screen(exact.group_tables(), copied.group_tables())
    # The page Reliability has the scores by group too, so accuracy comes first here.
    tables.sort(key=lambda table: not (isinstance(table, Table) and table.title.startswith(ACCURACY_TITLE)))
    return Output(tables)


def summary_output(sources: Sources, results: Results, rules: RangeRules, progress: Progress) -> Output:
    """Give the summary of every test's analyses, after the reasons that some have no figures."""
    views = []
    lacking: dict[str, list[str]] = defaultdict(list)  # by cause, as many tests tend to lack the same thing
    for test in sources.tests:
        if not (analyses := classifications_of(sources, test)):
            lacking["There is no classification analysis yet."].append(test.name)
        failed: dict[str, list[str]] = defaultdict(list)
        for analysis in analyses:
            progress.check()
            try:
                views.append(_views(sources, analysis, results, rules))
            except InputError as error:
                failed[str(error)].append(analysis.name)
        for cause, names in failed.items():
            some = len(names) < len(analyses)
            lacking[cause].append(f"{test.name} ({', '.join(names)})" if some else test.name)
    blocks: list[Block] = [Paragraph(f"{listed(names, 4)}: {cause}") for cause, names in lacking.items()]
    if views:
        exact, copied = zip(*views, strict=True)
        blocks += for_screen(summary_tables(exact), summary_tables(copied))
    return Output(blocks)
