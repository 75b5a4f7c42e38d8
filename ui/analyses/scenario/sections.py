"""The fields of a scenario."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider

from engine.analyses.scenario.kind import SCENARIOS, starting_levels, with_cuts
from engine.analyses.scenario.settings import Scenario
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.page import AnalysisSection, Subject
from ui.document import Document
from ui.widgets.basics import add_action, label, menu_button, menu_text, plain_tip, row
from ui.widgets.fields import Choice, NumberField, TextField
from ui.widgets.tick_field import TickField

_WAYS = [("points", "By points"), ("sems", "By SEMs"), ("percent", "To a target percent")]
_UNITS = {
    "points": "points; minus lowers the cut",
    "sems": "SEMs; minus lowers the cut",
    "percent": "% at or above the cut",
}
_SEM_REACH, _SEM_STEP = 3, 0.05
_USUAL_TARGET = 50
_MOST_WORDS = 12


def _lacking(project: Project, _test: Test) -> tuple[str, str] | None:
    advice = "Enter the tests' cuts on the Cut Scores tab. Then come back to move one on all of them together."
    return None if with_cuts(project.tests) else (advice, "Cut Scores")


SUBJECT = Subject("Scenario", SCENARIOS, lacking=_lacking)


class _ScenarioSection(AnalysisSection):
    """Fields that depend on all of the project's tests, and not only on the selected one."""

    def part(self, test: Test) -> Any:
        return self.subject.chosen(self.document), [(t.id, t.name, t.cuts) for t in self.document.project.tests]


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page must not change a setting that passes under the pointer

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():  # Qt would go on following the pointer after `abandon_drag`
            super().mouseMoveEvent(event)


class MoveSection(_ScenarioSection):
    """The scenario's name, its levels, and how far their cuts move. It emits `slid` with the amount during a drag."""

    slid = Signal(float)

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Move the cut for")
        tip = (
            "The cut at which each ticked level starts is moved. Where tests name a level differently, tick each name."
        )
        self.levels = self.add_field("", TickField("Levels whose cuts move", tip))
        tip = "Points are in each test's own cuts. The SEM is the conditional one at each cut."
        self.by = self.add_row("Move", Choice("How the cut moves", tip, _WAYS))
        self.by.entered.connect(self._choose_way)
        self.amount, self._unit = self.watch(NumberField("The amount")), label(wrap=False)
        self.amount.setFixedWidth(4 * self.fontMetrics().height())
        self.add_row("", row(self.amount, self._unit, stretch=True))
        self.slider = self.add_row("", _Slider(Qt.Orientation.Horizontal))
        self.slider.setAccessibleName("Slide the amount")
        self.slider.setToolTip(plain_tip("Drag it, or use the arrow keys"))
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self._release)
        self.name = self.add_field("Name", TextField("The scenario's name", "The briefing calls the scenario this"))
        self._points, self._step, self._dragged = (50.0, 1.0), 1.0, False

    def show_analysis(self, scenario: Scenario, test: Test) -> None:
        names = {name.casefold(): name for name in (*scenario.levels, *starting_levels(self.document.project.tests))}
        order = dict.fromkeys([*map(str.casefold, starting_levels(self.document.project.tests)), *names])
        self.levels.offer([(names[key], names[key]) for key in order], [names[n.casefold()] for n in scenario.levels])
        self.by.put(scenario.by)
        self.amount.put(scenario.amount)
        self.name.put(scenario.name)

    def arrange(self) -> None:
        self._unit.setText(_UNITS[self.by.value()])

    def changes(self) -> dict[str, Any]:
        return {key: getattr(self, key).value() for key in ("levels", "by", "amount", "name")}

    def refresh(self) -> None:
        super().refresh()
        self._place_slider()

    def abandon_drag(self) -> None:
        """Let go of the slider without applying its amount."""
        self._dragged, self._shown = False, None
        with QSignalBlocker(self.slider):
            self.slider.setSliderDown(False)

    def suit_points(self, reach: float, step: float) -> None:
        """Say how far the slider reaches either way when it moves by points, and its step."""
        self._points = reach, step
        self._place_slider()

    def _place_slider(self) -> None:
        if self.slider.isSliderDown():
            return
        scenario = self.subject.chosen(self.document)
        reach, self._step = {"points": self._points, "sems": (_SEM_REACH, _SEM_STEP), "percent": (99, 1)}[scenario.by]
        steps = round(max(reach, abs(scenario.amount)) / self._step)
        with QSignalBlocker(self.slider):
            self.slider.setRange(1 if scenario.by == "percent" else -min(steps, 10_000), min(steps, 10_000))
            self.slider.setValue(round(max(min(scenario.amount / self._step, 10_000), -10_000)))

    def _choose_way(self) -> None:
        if self.by.value() != self.subject.chosen(self.document).by:
            self.amount.put(_USUAL_TARGET if self.by.value() == "percent" else 0)
        self.commit()

    def _slide(self, steps: int) -> None:
        amount = round(steps * self._step, 10)
        self.amount.put(amount)
        if self.slider.isSliderDown():
            self._dragged = True
            self.slid.emit(amount)
        else:
            self.commit()

    def _release(self) -> None:
        if self._dragged:
            self._dragged = False
            self.commit()


class TestsSection(_ScenarioSection):
    """Lists the tests, of which those that are ticked have their cuts moved."""

    __test__ = False  # not one of pytest's

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "On these tests")
        more, self.menu = menu_button("Tick all tests, or those of one subject")
        self.add_to_heading(more, stretch=False)
        self.tests = self.add_field("", TickField("Tests whose cuts move"))

    def show_analysis(self, scenario: Scenario, test: Test) -> None:
        tests = [each for each in self.document.project.tests if each.cuts.values or each.id in scenario.tests]
        self.tests.offer([(each.id, each.name) for each in tests], scenario.tests)
        self.menu.clear()
        add_action(self.menu, "All Tests", partial(self._tick, [each.id for each in tests]))
        for word, ids in _by_word(tests).items():
            add_action(self.menu, menu_text(f"Only {word}"), partial(self._tick, ids))

    def changes(self) -> dict[str, Any]:
        return {"tests": self.tests.value()}

    def _tick(self, ids: list[str]) -> None:
        self.tests.put(ids)
        self.commit()


def _by_word(tests: Sequence[Test]) -> dict[str, list[str]]:
    """Find the words, such as subjects, that some of the tests' names share, with those tests' ids."""
    words = {test.id: dict.fromkeys(re.findall(r"[^\W\d_]{2,}", test.name)) for test in tests}
    counts = Counter(word for own in words.values() for word in own)
    shared = [word for word, count in counts.most_common() if 1 < count < len(tests)][:_MOST_WORDS]
    return {word: [id_ for id_, own in words.items() if word in own] for word in shared}
