"""The blueprint editor. It shows the rules, the form of the chosen one, and whether the bank can meet them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QGridLayout, QMenu, QScrollArea, QWidget

from engine.assembly.attributes import Attributes
from engine.assembly.settings import ITEM_ID, MAX_RULES, Amount, AnyRule, Blueprint, ItemGroup, Order, PassageSize
from engine.errors import InputError
from engine.importing.attributes import passage_attribute
from engine.importing.blueprints import Layout
from engine.importing.consortium_table import pool_passage_sizes
from engine.irt.bank import Bank
from ui import dialogs
from ui.blueprint.conditions import unfinished_condition
from ui.blueprint.files import LAYOUTS, read_blueprint, write_blueprint
from ui.blueprint.rule_editor import GROUP_KINDS, RuleEditor
from ui.blueprint.rule_list import WEIGHT, RuleEntry, RuleList
from ui.blueprint.verdict import BlueprintChecker, Verdict
from ui.help import offer_manual
from ui.table_files import ask_table
from ui.widgets.basics import add_action, button, explaining_refusal, label, menu_text, row, show_text, size_to_fit
from ui.widgets.fields import Choice, finish_typing
from ui.widgets.tab_order import focus_first, go_round
from ui.worker import Job, Latest

_VERDICT_LINES = 6


class _State(NamedTuple):
    """The blueprint at one step of the dialog's own undo history."""

    entries: tuple[RuleEntry, ...]
    passages: str | None


class BlueprintDialog(QDialog):
    """The dialog that edits a blueprint for tests of `shortest` to `longest` items. Show it with `ask`.

    With None for `blueprint`, it starts a new one. It has an undo history of its own, and never changes the project.
    If selection is `weighted`, the list shows the rules' weights, and marks the rules that selection does not follow.
    """

    def __init__(
        self,
        parent: QWidget | None,
        bank: Bank,
        blueprint: Blueprint | None,
        shortest: int,
        longest: int,
        *,
        weighted: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Blueprint")
        offer_manual(self, "blueprints.md")
        size_to_fit(self, 1200, 660)
        self._bank, self._lengths = bank, (shortest, longest)
        self._checker = BlueprintChecker(bank, shortest, longest, weighted=weighted)
        self._attributes = attributes = Attributes([item for item in bank.items if item.active], bank.attribute_names)
        self._counting, self._checking = Latest(self), Latest(self)
        self._history = [_state_of(blueprint or Blueprint(passages=passage_attribute(bank.attribute_names)))]
        self._position, self._editing = 0, -1

        self.add = button("&Add Rule", lambda: None, "Add a rule below the chosen one.")
        self.add.setMenu(self._add_menu())
        self.duplicate, self.delete = button("D&uplicate", self._duplicate), button("&Delete", self._delete)
        self.undo, self.redo = (
            button("Undo", partial(self._step_through_history, -1)),
            button("Redo", partial(self._step_through_history, 1)),
        )
        tip = "Replace the rules by those of a table of limits, such as Smarter Balanced's, or of TestDesign's file."
        self.import_ = button("&Import…", self._import, tip)
        self.export = button("&Export", lambda: None, "Save the rules as a table that other programs read.")
        self.export.setMenu(layouts := QMenu(self))
        for layout, name in LAYOUTS.items():
            add_action(layouts, f"As {name}…", partial(self._export, layout))
        tip = "Items that share a value of this attribute are given one after another. Items with none stand alone."
        options = [(None, "(no passages)"), *((name, name) for name in bank.attribute_names)]
        self.passages = Choice("Attribute that marks passages", tip, options)
        self.list, self.editor = RuleList(), RuleEditor(self._attributes, weighted=weighted)
        self.list.setColumnHidden(WEIGHT, not weighted)
        self.hint = label(look="muted")
        self.verdict, self.conflict = label(), label(look="error")
        self.conflict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self._lay_out()

        self.passages.entered.connect(lambda: self._commit(self._state._replace(passages=self.passages.value())))
        self.list.selectionModel().selectionChanged.connect(self._show_chosen)
        self.list.rules.edited.connect(self._edit_in_list)
        self.editor.entered.connect(lambda entry: self._replace(self._editing, entry))
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.undo.setShortcut(QKeySequence.StandardKey.Undo)
        self.redo.setShortcut(QKeySequence.StandardKey.Redo)
        QShortcut(QKeySequence.StandardKey.Delete, self.list, self._delete, context=Qt.ShortcutContext.WidgetShortcut)
        Job(lambda _: attributes.column(ITEM_ID)).start()  # a large bank's ids are slow to sort
        self._refresh()
        self._choose(0)
        (self.list if self._state.entries else self.add).setFocus()

    def ask(self) -> Blueprint | None:
        """Show the dialog, and return the new blueprint, or None if the user cancels."""
        blueprint = self.blueprint() if self.exec() else None
        self.deleteLater()
        return blueprint

    def blueprint(self) -> Blueprint:
        """Give the blueprint as it stands.

        An unfinished rule is replaced by one that is switched off, to hold its place.
        """
        rules = [
            Amount(label=rule.label, minimum=0, on=False) if problem else rule for rule, problem in self._state.entries
        ]
        return Blueprint.checked(rules=tuple(rules), passages=self._state.passages)

    def accept(self) -> None:
        if self._finished():
            super().accept()

    def reject(self) -> None:
        finish_typing()
        if self._state == self._history[0] or dialogs.confirm(self, "Discard the changes to the blueprint?"):
            super().reject()

    def done(self, result: int) -> None:
        self._counting.forget()
        self._checking.forget()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # Enter finishes a field, not the dialog
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return go_round(self, forward) or super().focusNextPrevChild(forward)

    @property
    def _state(self) -> _State:
        return self._history[self._position]

    def _finished(self) -> bool:
        """Whether every rule is finished. If one is not, it is shown with a message."""
        finish_typing()
        for place, (_, problem) in enumerate(self._state.entries):
            if problem:
                self._choose(place)
                dialogs.tell(
                    self, f"Rule {self.list.rules.names[place]} is unfinished. Finish it or delete it.", problem
                )
                return False
        return True

    def _lay_out(self) -> None:
        self._page = QScrollArea(widgetResizable=True)
        self._page.setWidget(self.editor)
        self._page.setFrameShape(QFrame.Shape.StyledPanel)
        self._page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._conflict_area = QScrollArea(widgetResizable=True)
        self._conflict_area.setFrameShape(QFrame.Shape.NoFrame)
        self._conflict_area.setWidget(self.conflict)
        self._conflict_area.hide()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(24)
        grid = QGridLayout(self)
        grid.addWidget(row(self.add, self.duplicate, self.delete, self.undo, self.redo, stretch=True), 0, 0)
        grid.addWidget(row("Passages are marked by", self.passages), 0, 1)
        grid.addWidget(self.list, 1, 0)
        grid.addWidget(self._page, 1, 1)
        grid.addWidget(self.hint, 1, 1)
        grid.addWidget(self._conflict_area, 2, 0, 1, 2)
        grid.addWidget(self.verdict, 3, 0)
        grid.addWidget(row(self.import_, self.export, self.buttons), 3, 1, Qt.AlignmentFlag.AlignBottom)
        grid.setColumnStretch(0, 1)
        grid.setColumnMinimumWidth(1, 50 * self.fontMetrics().horizontalAdvance("0"))
        grid.setRowStretch(1, 1)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("&OK")

    def _add_menu(self) -> QMenu:
        menu, names = QMenu(self), self._bank.attribute_names

        def offer(text: str, draft: AnyRule) -> None:
            add_action(menu, text, lambda: self._insert([RuleEntry.checked(draft)]))

        offer("Number of items", Amount(minimum=1))
        offer("Score points", Amount(measure="points", minimum=1))
        every = menu.addMenu("A rule for every value of")
        every.setEnabled(bool(names))
        for name in names:
            add_action(every, menu_text(name), partial(self._add_for_values, name))
        if names:
            offer("Sum or mean of an attribute", Amount.model_construct(measure="sum", attribute=names[0]))
        menu.addSeparator()
        offer("Number of passages", Amount(unit="passage", minimum=1))
        offer("Items with each passage", pool_passage_sizes(self._attributes) or PassageSize(minimum=1))
        menu.addSeparator()
        for kind, text in GROUP_KINDS.items():
            offer(text, ItemGroup.model_construct(kind=kind, where=((unfinished_condition(ITEM_ID),),)))
        offer("Order", Order(attribute=names[0] if names else ITEM_ID))
        return menu

    def _add_for_values(self, name: str) -> None:
        with explaining_refusal(self):
            self._insert([RuleEntry(rule) for rule in self._attributes.proportional_rules(name, *self._lengths)])

    def _insert(self, new: Sequence[RuleEntry]) -> None:
        finish_typing()
        entries = self._state.entries
        place = max(self.list.chosen(), default=len(entries) - 1) + 1
        with explaining_refusal(self, "The blueprint has too many rules."):
            self._commit(self._state._replace(entries=(*entries[:place], *new, *entries[place:])))
            self._choose(place)
            if len(new) == 1:
                focus_first(self.editor)

    def _duplicate(self) -> None:
        finish_typing()
        chosen = [self._state.entries[place] for place in self.list.chosen()]
        self._insert([RuleEntry(rule.model_copy(update={"label": ""}), problem) for rule, problem in chosen])

    def _delete(self) -> None:
        finish_typing()
        if chosen := set(self.list.chosen()):
            kept = tuple(entry for place, entry in enumerate(self._state.entries) if place not in chosen)
            self._commit(self._state._replace(entries=kept))
            self._choose(min(chosen))
            self.list.setFocus()

    def _import(self) -> None:
        if not (file := ask_table(self, "Import a blueprint")):
            return
        with explaining_refusal(self, "The blueprint cannot be imported."):
            if (imported := read_blueprint(self, file, self._bank, self._state.passages)) is None:
                return
            if not self._state.entries or dialogs.confirm(self, f"Replace the present rules by those in {file.name}?"):
                self._commit(_state_of(imported)._replace(passages=imported.passages or self._state.passages))
                self._choose(0)

    def _export(self, layout: Layout) -> None:
        if self._finished():
            write_blueprint(self, self.blueprint(), self._bank, layout)

    def _edit_in_list(self, place: int, entry: RuleEntry) -> None:
        self._replace(place, entry)
        if place == self._editing:
            self.editor.put(entry)

    def _replace(self, place: int, entry: RuleEntry) -> None:
        entries = self._state.entries
        if 0 <= place < len(entries):
            self._commit(self._state._replace(entries=(*entries[:place], entry, *entries[place + 1 :])))

    def _commit(self, state: _State) -> None:
        if len(state.entries) > MAX_RULES:
            raise InputError(f"It can have at most {MAX_RULES:,}.")
        if state != self._state:
            self._position += 1
            self._history[self._position :] = [state]
            self._refresh()

    def _step_through_history(self, step: int) -> None:
        """Undo with a `step` of -1 or redo with 1, and choose the first rule that this changes."""
        finish_typing()
        if 0 <= self._position + step < len(self._history):
            before = self._state.entries
            self._position += step
            self._refresh()
            same = [old == new for old, new in zip(before, self._state.entries, strict=False)]
            self._choose([*same, False].index(False))

    def _choose(self, place: int) -> None:
        before = self.list.chosen()
        self.list.setCurrentIndex(self.list.rules.index(min(place, len(self._state.entries) - 1), 0))
        if self.list.chosen() == before:  # otherwise the list's signal has shown it
            self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self.list.chosen()
        self._editing = chosen[0] if len(chosen) == 1 else -1
        if self._editing >= 0:
            self.editor.put(self._state.entries[self._editing])
        self._page.setVisible(self._editing >= 0)
        empty = "A blueprint says what every test must contain. Add a rule, or import a table of rules."
        show_text(self.hint, "" if self._editing >= 0 else "Choose one rule to edit." if self._state.entries else empty)
        for part in (self.duplicate, self.delete):
            part.setEnabled(bool(chosen))

    def _refresh(self) -> None:
        self.passages.put(self._state.passages)
        self.list.rules.marked = self.list.rules.unfollowed = ()
        self.export.setEnabled(bool(self._state.entries))
        self.list.rules.put(self._state.entries)
        self.undo.setEnabled(self._position > 0)
        self.redo.setEnabled(self._position < len(self._history) - 1)
        self.verdict.setText("Checking the blueprint…")
        self.conflict.setEnabled(False)
        blueprint = self.blueprint()
        self._counting.submit(partial(self._checker.supplies, blueprint), self._show_supplies, lambda _: None)
        self._checking.forget()
        self._checking.submit(partial(self._checker.verdict, blueprint), self._show_verdict, self.verdict.setText)

    def _show_supplies(self, supplies: dict[AnyRule, str]) -> None:
        self.list.rules.supplies = supplies
        self.list.rules.repaint()

    def _show_verdict(self, verdict: Verdict) -> None:
        entries = self._state.entries
        notes = [verdict.text] if verdict.possible and entries else []
        if any(entry.problem for entry in entries):
            notes.append("Unfinished rules are left out.")
        self.verdict.setText(" ".join(notes))
        self.conflict.setText("" if verdict.possible else verdict.text)
        self.conflict.setEnabled(True)
        self._conflict_area.setVisible(not verdict.possible)
        most = _VERDICT_LINES * self.fontMetrics().lineSpacing() + 16
        self._conflict_area.setFixedHeight(min(max(self.conflict.heightForWidth(self.width() - 40), 0), most))
        self.list.rules.marked, self.list.rules.unfollowed = verdict.at_fault, verdict.unfollowed
        self.list.rules.repaint()


def _state_of(blueprint: Blueprint) -> _State:
    return _State(tuple(RuleEntry(rule) for rule in blueprint.rules), blueprint.passages)
