"""Deciding which sections, tests and analyses a report holds, from the project's report settings."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.analyses import KINDS, kind_of
from engine.analyses.classification.forms import has_only_a_pool
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.topic import Topic
from engine.blocks.presets import Preset
from engine.errors import InputError, listed
from engine.model.analysis import Analysis
from engine.project.model import Project
from engine.project.report_settings import ReportSettings
from engine.references import TEST, references_in
from engine.report.items_topic import ItemsTopic


class AppendicesTopic(Topic):
    """The switch for the appendices. What they hold comes from the other topics."""

    key = "appendices"
    title = "An appendix for each test"
    tip = "Each test's own tables and figures, in a report of several tests. The Excel report has them in any case."
    presets = ("full", "simulation")
    place = 1000


_OF_KINDS = (topic for kind in KINDS.values() for topic in kind.topics())
# In the order in which they are printed.
TOPICS: tuple[type[Topic], ...] = tuple(sorted((ItemsTopic, *_OF_KINDS, AppendicesTopic), key=lambda each: each.place))


class PresetText(NamedTuple):
    """A preset's `name` in the window, and the `title` that its report has unless the analyst types another."""

    name: str
    title: str


PRESETS: dict[Preset, PresetText] = {
    "full": PresetText("Full report", "Classification accuracy and score precision"),
    "summary": PresetText("Summary for decision makers", "Summary of test accuracy"),
    "classification": PresetText("Classification chapter", "Reliability and classification accuracy"),
    "simulation": PresetText("CAT simulation report", "Adaptive test simulation"),
    "verification": PresetText("Verification", "Verification"),
    "briefing": PresetText("Board briefing", "Briefing for the board"),
}


def topics_of(settings: ReportSettings) -> list[type[Topic]]:
    """List the topics that are switched on, in printed order: the preset's, with the analyst's changes."""
    return [topic for topic in TOPICS if settings.sections.get(topic.key, settings.preset in topic.presets)]


def offered_topics(project: Project) -> list[type[Topic]]:
    """List the topics that the project has something for, whether they are switched on or not."""
    return [topic for topic in TOPICS if topic.kind is None or any(map(topic.reports, project.analyses))]


def reported(project: Project) -> list[Analysis]:
    """List the analyses that the project's report holds. Raises InputError, with advice, if there is none."""
    settings, keys = project.report, [topic.key for topic in TOPICS]
    if unknown := [key for key in settings.sections if key not in keys]:
        raise InputError(f'A report has no section "{unknown[0]}". The sections are {listed(keys, len(keys))}.')
    topics, left_out = topics_of(settings), set(settings.left_out)
    wanted = [each for each in project.analyses if needed_for(project, [each])]
    chosen = [each for each in wanted if each.id not in left_out]
    if chosen := [each for each in chosen if each.of_every_test or left_out.isdisjoint(tests_of(each))]:
        return chosen
    advice = " Or: ".join(dict.fromkeys(topic.advice for topic in topics if topic.advice))
    if wanted:
        advice = "Every analysis is left out. Tick one under Tests and analyses."
    elif not advice:
        advice = "Tick a section that has results under Sections."
    raise InputError(f"The {_lowered(PRESETS[settings.preset].name)} has nothing to report. {advice}")


def tests_of(analysis: Analysis) -> list[str]:
    """List the ids of the tests that an analysis uses."""
    return [referent.name for referent in references_in(analysis, {TEST})]


def needed_for(project: Project, analyses: Sequence[Analysis]) -> list[Analysis]:
    """List what must be computed for the report's sections on these analyses, which may include their variants."""
    topics = topics_of(project.report)
    needed = (
        case
        for analysis in analyses
        for topic in topics
        if topic.reports(analysis)
        for case in topic.needs(project, analysis)
    )
    return list({case.id: case for case in needed}.values())


def default_title(project: Project, analyses: Sequence[Analysis]) -> str:
    """Give the title of a report on these analyses, for when the analyst has typed none.

    It is the preset's, unless all of the analyses call for the same other title, or it would promise classifications
    that the report lacks.
    """
    preset = project.report.preset
    analyses = [each for each in analyses if not _is_of_a_pool(project, each)] or analyses
    topics = [topic for topic in topics_of(project.report) if any(topic.kind is kind_of(each) for each in analyses)]
    titles = {topic.report_title(each) for topic in topics for each in analyses if topic.kind is kind_of(each)}
    if preset != "briefing" and len(titles) == 1 and (title := titles.pop()):
        return f"{title}: summary" if preset == "summary" else title
    kinds = {topic.kind for topic in topics}
    if preset not in ("full", "classification") or not kinds or CLASSIFICATIONS in kinds:
        return PRESETS[preset].title
    return PRESETS["simulation"].title if SIMULATIONS in kinds else topics[0].title


def _is_of_a_pool(project: Project, analysis: Analysis) -> bool:
    """Whether this is a classification that has no figures. A pool gets one as soon as its cuts are entered."""
    return isinstance(analysis, DefaultMethod) and has_only_a_pool(project.test(analysis.test), analysis)


def _lowered(name: str) -> str:
    return name if name.startswith("CAT") else name.lower()
