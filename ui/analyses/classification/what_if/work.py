"""Working out what the page "What if the cut were here?" shows. These functions run on a worker."""

from contextlib import suppress
from typing import NamedTuple

from engine.analyses.classification.cut_sets import supposing, trial_of, variant_of
from engine.analyses.classification.cut_track import Track, track_of
from engine.analyses.classification.cut_trial import quick_result
from engine.analyses.classification.published import published_for_other_cuts
from engine.analyses.classification.settings import Classification, ClassificationResult
from engine.analyses.classification.view.cut_sets import (
    OWN,
    CutSetResult,
    comparison,
    finding,
    level_shares,
    trial_tables,
)
from engine.analyses.classification.view.indices import Indices
from engine.analyses.classification.view.screen import published_result
from engine.analyses.results import Results
from engine.blocks.content import Block, NumberStyle, Paragraph, for_screen
from engine.classification.ranges import RangeRules
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.model.group_names import GroupNames
from engine.model.test import Test
from engine.progress import Progress
from engine.project.model import Project


class Figures(NamedTuple):
    """One result as the analyst sees it, and as it may be published."""

    exact: Indices
    published: Indices


class Publishing(NamedTuple):
    """The project's privacy `rules`, and the `names` of its groups."""

    rules: RangeRules
    names: GroupNames

    @classmethod
    def of(cls, project: Project) -> "Publishing":
        """Take them from a project."""
        return cls(project.report.ranges, project.group_names())


class Baseline(NamedTuple):
    """All that stays the same during a drag.

    `own` holds the figures of the test's own cuts, if the analysis accepts them.
    """

    track: Track
    own: Figures | None


class Frame(NamedTuple):
    """What is shown for one position of the `cuts`: the share of students in each level, and the tables."""

    cuts: Cuts
    shares: list[float]
    tables: list[Block]


def baseline(project: Project, analysis: Classification, results: Results) -> Baseline:
    """Work out the scale that the cuts move along, and the figures of the test's own cuts. Raises InputError."""
    test = project.test(analysis.test)
    own, trial = None, trial_of(test)
    with suppress(InputError):
        own = _own(project, analysis, results)
    try:
        return Baseline(track_of(test, analysis, trial), own)
    except InputError:
        if trial.metric != test.cuts.metric or trial == test.cuts:
            raise
        return Baseline(track_of(test, analysis, test.cuts), own)  # so that a cut that went too far can be moved back


def frame(test: Test, analysis: Classification, cuts: Cuts, own: Figures | None, publishing: Publishing) -> Frame:
    """Work out the figures for trial `cuts`, beside those of the test's `own`. Raises InputError."""
    trial = _tried(test, analysis, cuts, publishing)
    exact = trial_tables(trial.exact, own.exact if own else None)
    copied = trial_tables(trial.published, own.published if own else None)
    return Frame(cuts, level_shares(trial.exact), for_screen(exact, copied))


def compared(project: Project, analysis: Classification, results: Results, progress: Progress) -> list[Block]:
    """Give the blocks that compare the test's cuts, each named set, and the trial if it differs from them all."""
    test, publishing = project.test(analysis.test), Publishing.of(project)
    named, refusals = [(OWN, _own(project, analysis, results))], []
    for each in test.cut_sets:
        progress.check()
        try:
            result = results.up_to_date(project, variant_of(analysis, each))
            named.append((each.name, _of_other_cuts(supposing(test, each), analysis, result, publishing)))
        except InputError as error:
            refusals.append(Paragraph(f"“{each.name}” is left out. {error}"))
    trial = trial_of(test)
    if all(trial != figures.exact.test.cuts for _, figures in named):
        with suppress(InputError):  # the other view says why
            named.append(("Trial (not kept)", _tried(test, analysis, trial, publishing)))
    exact = [CutSetResult(name, analysis.name, figures.exact) for name, figures in named]
    copied = [CutSetResult(name, analysis.name, figures.published) for name, figures in named]
    # Text can be selected and copied, so the sentence has the published figures.
    lead = [Paragraph(finding(copied, NumberStyle()))] if len(named) > 1 else []
    return [*refusals, *lead, *for_screen(comparison([exact]), comparison([copied]))]


def _tried(test: Test, analysis: Classification, cuts: Cuts, publishing: Publishing) -> Figures:
    return _of_other_cuts(supposing(test, cuts), analysis, quick_result(test, analysis, cuts), publishing)


def _of_other_cuts(
    test: Test, analysis: Classification, result: ClassificationResult, publishing: Publishing
) -> Figures:
    both = result, published_for_other_cuts(test, analysis, result, publishing.rules)
    return Figures(*(Indices(test, each, publishing.names) for each in both))


def _own(project: Project, analysis: Classification, results: Results) -> Figures:
    both = results.up_to_date(project, analysis), published_result(project, analysis, results, project.report.ranges)
    return Figures(*(Indices(project.test(analysis.test), each, project.group_names()) for each in both))
