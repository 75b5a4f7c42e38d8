"""The sections that hold the trial cuts and the named sets of cuts, each with its commands."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QVBoxLayout

from engine.analyses.classification import cut_sets
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.simulation.kind import SIMULATIONS
from engine.classification.settings import Cuts, CutSet
from engine.errors import InputError
from engine.model.test import Test
from engine.settings import unused_name
from ui import dialogs
from ui.cuts.cut_scores import METRICS, CutsSection
from ui.document import Document
from ui.widgets.basics import add_action, button, label, menu_button, plain_tip, row
from ui.widgets.fields import finish_typing, number_text
from ui.widgets.section import FormSection
from ui.worker import wait_for

_USE = "Make these the test's own cuts. Its analyses follow, and its simulations will need to be run again."


def _adopt(section: FormSection, cuts: Cuts) -> None:
    section.attempt(
        "change the test's cuts", lambda test: cut_sets.adopted(test, section.document.analyses(CLASSIFICATIONS), cuts)
    )
    test = section.document.test
    if test.cuts == cut_sets.levelled(test, cuts):
        again = " Run its simulations again to bring them up to date." if section.document.analyses(SIMULATIONS) else ""
        section.document.announced.emit(f"These are now the test's cuts.{again}")


class TrialSection(CutsSection):
    """Edits the trial cuts, in the same grid as the Cut Scores tab has for the test's own."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Trial cuts")
        self.units_row.hide()
        self.grid.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.state = label(look="muted")
        column = self.layout()
        assert isinstance(column, QVBoxLayout)
        column.insertWidget(1, self.state)  # a form's row would keep the height of an earlier text
        self.use = button("Use for the Test", lambda: _adopt(self, cut_sets.trial_of(document.test)), _USE)
        self.reset = button("Reset", self._reset, "Go back to the test's own cuts")
        self.add_row("", row(self.use, self.reset, stretch=True))

    def part(self, test: Test) -> Any:
        return cut_sets.trial_of(test)

    def display(self, test: Test) -> None:
        self.show_cuts(test, cut_sets.trial_of(test))

    def show_cuts(self, test: Test, cuts: Cuts) -> None:
        """Put any cuts into the grid, such as those of a drag that has not ended."""
        super().display(cut_sets.supposing(test, cuts))

    def applied(self, test: Test) -> Test:
        cuts = super().applied(cut_sets.supposing(test, cut_sets.trial_of(test))).cuts
        if not cuts.values:
            raise InputError("A trial needs at least one cut.")
        return cut_sets.with_trial(test, cuts)

    def refresh(self) -> None:
        super().refresh()
        test = self.document.test
        trial = cut_sets.trial_of(test)
        for command in (self.use, self.reset):
            command.setEnabled(trial != test.cuts)
        if trial == test.cuts:
            self.state.setText("A copy of the test's cuts, to try out. Moving them changes no other result.")
        elif trial.metric == test.cuts.metric:
            self.state.setText(f"Only a trial. The test still uses {_listed(test.cuts)}, the dotted lines.")
        else:
            self.state.setText(f"Only a trial{_metric(test, trial)}. The test still uses {_listed(test.cuts)}.")

    def _reset(self) -> None:
        self.attempt("reset trial cuts", lambda test: cut_sets.with_trial(test, test.cuts))


class SetsSection(FormSection):
    """Lists the named sets of cuts. It emits `added` after Add ±1 SEM, and `tried` once a set has become the trial."""

    added = Signal()
    tried = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Sets of cuts")
        self.keep = button("Keep Trial…", self._keep, "Keep the trial cuts under a name, to compare and to report")
        tip = "Keep two sets: each trial cut lowered, and raised, by the standard error of measurement at that cut"
        self.sems = button("Add ±1 SEM", self._add_sems, tip)
        self.add_row("", row(self.keep, self.sems, stretch=True))
        self.list = self.add_row("", QListWidget())
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.list.setAccessibleName("Sets of cuts")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemActivated.connect(self._try)
        delete = QShortcut(QKeySequence(QKeySequence.StandardKey.Delete), self.list, self.delete)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.try_out = button("Try", self._try, "Copy this set to the trial cuts, to move on from it")
        self.try_out.setMinimumWidth(40)
        self.use = button("Use for the Test", lambda: _adopt(self, self._chosen()), _USE)
        more, menu = menu_button("Rename or delete this set")
        add_action(menu, "Rename…", self.rename)
        add_action(menu, "Delete", self.delete)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(menu.actions())
        self._commands = self.add_row("", row(self.try_out, self.use, more))

    def part(self, test: Test) -> Any:
        return test.cut_sets, test.cuts.metric

    def display(self, test: Test) -> None:
        count, current = len(test.cut_sets), self.list.currentRow()
        current = count - 1 if count > self.list.count() else min(max(current, 0), count - 1)
        with QSignalBlocker(self.list):
            self.list.clear()
            for each in test.cut_sets:
                item = QListWidgetItem(f"{each.name}:  {_listed(each)}{_metric(test, each)}", self.list)
                item.setToolTip(plain_tip(item.text()))
        self.list.setCurrentRow(current)
        self.list.setFixedHeight(min(max(count, 3), 7) * max(self.list.sizeHintForRow(0), 1) + 6)
        self.show_rows(bool(count), self.list, self._commands)

    def rename(self) -> None:
        """Ask for a new name for the highlighted set."""
        chosen = self._chosen()
        if (name := dialogs.ask_text(self, "Rename", "Name:", chosen.name)) is not None:
            self.attempt("rename set of cuts", lambda test: cut_sets.with_set_renamed(test, chosen, name))

    def delete(self) -> None:
        """Delete the highlighted set."""
        self.attempt("delete set of cuts", lambda test: cut_sets.without_set(test, self._chosen()))

    def _chosen(self) -> CutSet:
        return self.document.test.cut_sets[self.list.currentRow()]

    def _try(self) -> None:
        self.attempt("try set of cuts", lambda test: cut_sets.with_trial(test, self._chosen()))
        self.tried.emit()

    def _keep(self) -> None:
        finish_typing()
        names = [each.name for each in self.document.test.cut_sets]
        usual = unused_name(f"Round {1 + sum(name.startswith('Round') and 'SEM' not in name for name in names)}", names)
        if (name := dialogs.ask_text(self, "Keep Trial Cuts", "Name of the set:", usual)) is not None:
            self.attempt("keep set of cuts", lambda test: cut_sets.with_set(test, name, cut_sets.trial_of(test)))

    def _add_sems(self) -> None:
        def add(test: Test) -> Test:
            from engine.analyses.classification.sem_sets import with_sem_sets

            analysis = self.document.selected(self.document.analyses(CLASSIFICATIONS))
            assert analysis is not None
            return wait_for(self, "Finding the standard errors", lambda _: with_sem_sets(test, analysis))

        before = self.document.test
        self.attempt("add ±1 SEM", add)
        if self.document.test is not before:
            self.added.emit()


def _listed(cuts: Cuts) -> str:
    texts = [number_text(value) for value in cuts.values]
    return ("; " if any("," in text for text in texts) else ", ").join(texts)


def _metric(test: Test, cuts: Cuts) -> str:
    return "" if cuts.metric == test.cuts.metric else f", on {dict(METRICS)[cuts.metric].lower()}"
