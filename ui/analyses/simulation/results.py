"""Showing a simulation on the Results tab by topic, on one scale, for some of its stopping rules and estimators."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidget

from engine.analyses.results import Results
from engine.analyses.simulation.run import published_simulation, study_of
from engine.analyses.simulation.settings import Simulation, simulee_count
from engine.analyses.simulation.view.result import SimulationView
from engine.analyses.simulation.view.rows import condition_title
from engine.analyses.simulation.view.trace import trace_blocks
from engine.blocks.content import Block, NumberStyle, Paragraph, Section, for_screen
from engine.blocks.phrases import stop_title
from engine.cat.settings import ExposureCeiling
from engine.cat.trace import trace
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.irt.scales import Metric
from engine.model.test import Test
from engine.progress import Progress
from engine.project.model import Project
from ui.analyses.result_view import ResultView
from ui.analyses.running import latest_result
from ui.analyses.simulation.filters import Filter, ScaleChoice
from ui.widgets.basics import headed, row
from ui.widgets.fields import StepField
from ui.widgets.tab import FormTab

ONE_TEST = "One test, step by step"
_NO_LEVELS = (
    "To see how often this design puts a student in the right level, enter the cuts in Cut Scores. Then press Run."
)


class _Request(NamedTuple):
    """The choices that the controls hold. The sets hold what is switched off, so that anything new is shown."""

    topic: str
    scale: Metric
    stops: frozenset[str]
    estimators: frozenset[str]
    simulee: int
    ranges: RangeRules


class _Page(NamedTuple):
    """What the worker gives back: the `topic` that it shows, its `blocks`, and what the controls should offer."""

    topic: str
    topics: list[str]
    scales: Sequence[Metric]  # those that the topic can be shown on
    options: list[list[tuple[str, str]]]
    blocks: list[Block]
    notice: str


class SimulationResults(ResultView):
    """A simulation on the Results tab, with a list of its topics and the filters that narrow them."""

    def __init__(self, tab: FormTab) -> None:
        super().__init__(tab)
        self.topics = QListWidget()
        self.topics.setAccessibleName("Topics")
        self.topics.currentTextChanged.connect(self._choose_topic)
        self._topic = "Summary"
        self.simulee = StepField("Simulee", "Numbered as in the log of simulated tests")
        self._simulee_row = row("Simulee", self.simulee)
        self.scale = ScaleChoice()
        self._filters = self.stops, self.estimators = Filter("Stopping rules"), Filter("Estimators")
        self._inputs = (headed("Topics", self.topics), self._simulee_row, self.scale, *self._filters)
        for widget in self._inputs:
            self.column.addWidget(widget)
            widget.hide()
        for field in (self.simulee, self.scale, *self._filters):
            field.entered.connect(self.changed)

    def show_result(self, analysis: Simulation) -> None:
        project, results = self.document.project, self.document.results
        self.simulee.limit(simulee_count(analysis, self.document.test))
        narrowed = (self.scale.chosen, self.stops.off, self.estimators.off)
        request = _Request(self._topic, *narrowed, self.simulee.value(), project.report.ranges)
        if self._topic == ONE_TEST and isinstance(analysis.exposure, ExposureCeiling):
            self.output.warn("Giving the tests again, up to this simulee…")
        self.latest.submit(partial(_page, project, analysis, results, request), self._show, self._show_nothing)

    def _choose_topic(self, topic: str) -> None:
        self._topic = topic
        self.output.scroller.verticalScrollBar().setValue(0)
        self.changed.emit()

    def _show_nothing(self, hint: str) -> None:
        self.output.show_hint(hint)
        for widget in self._inputs:
            widget.hide()

    def _show(self, page: _Page) -> None:
        with QSignalBlocker(self.topics):
            if page.topics != [self.topics.item(k).text() for k in range(self.topics.count())]:
                self.topics.clear()
                self.topics.addItems(page.topics)
                self.topics.setFixedHeight(self.topics.sizeHintForRow(0) * len(page.topics) + 6)
            self.topics.setCurrentRow(page.topics.index(self._topic if self._topic in page.topics else page.topic))
        self._inputs[0].show()
        self._simulee_row.setVisible(page.topic == ONE_TEST)
        for widget, options in zip(self._filters, page.options, strict=True):
            widget.offer(options)
        self.scale.offer(page.scales)
        self.output.show_blocks(page.blocks)
        self.output.warn(page.notice)


def _page(project: Project, simulation: Simulation, results: Results, request: _Request, progress: Progress) -> _Page:
    test = project.test(simulation.test)
    result, notice = latest_result(project, simulation, results)
    view = SimulationView(test, result)
    options: list[list[tuple[str, str]]] = [
        [(stop.key, stop_title(stop)) for stop in view.stops],
        [(estimator, estimator) for estimator in view.estimators],
    ]
    public = SimulationView(test, published_simulation(result, request.ranges))
    view.stops = public.stops = _kept(view.stops, request.stops, lambda stop: stop.key)
    view.estimators = public.estimators = _kept(view.estimators, request.estimators, str)
    topics = {topic.title: topic.blocks for topic in view.topics()}
    topics.setdefault("Classification", lambda _: [Paragraph(_NO_LEVELS)])
    topic = request.topic if request.topic in (*topics, ONE_TEST) else "Summary"
    scales = view.scales if topic in view.topics_by_scale() else ()
    if scales:
        view.scales = public.scales = [view.scale_or_theta(request.scale)]
    blocks: list[Block]
    if topic == ONE_TEST:
        blocks = _one_test(test, simulation, view, request.simulee, progress) if not notice else []
    elif topic == "Summary":
        blocks = [*public.finding_paragraphs(NumberStyle()), *topics[topic](True), view.settings_table()]
    else:
        blocks = topics[topic](True)
        if view.post_hoc and topic in (published := dict(public.topics())):
            blocks = for_screen(blocks, published[topic](True))
    return _Page(topic, [*topics, ONE_TEST], scales, options, blocks, notice)


def _one_test(
    test: Test, simulation: Simulation, view: SimulationView, simulee: int, progress: Progress
) -> list[Block]:
    """Give one simulee's test step by step, under the first estimator and stopping rule that are ticked."""
    estimator, stop = view.estimators[0], view.stops[0]
    try:
        study = study_of(test, simulation.on(test))
        blocks = trace_blocks(trace(study, estimator, stop, simulee, progress), study.bounds, view.terms)
    except InputError as error:
        blocks = [Paragraph(str(error))]
    return [Section(condition_title(estimator, stop), blocks)]


def _kept(among: Sequence[Any], off: frozenset[str], key: Callable[[Any], str]) -> Sequence[Any]:
    """Leave out what is switched `off`, unless that would leave nothing."""
    return [each for each in among if key(each) not in off] or among
