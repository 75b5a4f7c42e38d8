"""The table of a blueprint's rules, in which each can be switched on or off and have its limits edited."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from engine.assembly.settings import Amount, AnyRule, PassageSize, rule_names
from engine.errors import InputError
from ui import theme
from ui.blueprint.values import Index
from ui.widgets.basics import plain_tip
from ui.widgets.cell_delegate import CellDelegate
from ui.widgets.fields import number_text, typed_number

_Role = Qt.ItemDataRole
NAME, WORDS, MINIMUM, MAXIMUM, WEIGHT, SUPPLY = range(6)
WEIGHT_TIP = "How much the rule counts under a vendor's selection rule, where 0 is not at all. Shadow tests ignore it."
_HEADINGS = ("Rule", "Requirement", "Min", "Max", "Weight", "In the bank")
_NUMBERS = {MINIMUM: "minimum", MAXIMUM: "maximum", WEIGHT: "weight"}


def has_weight(rule: AnyRule) -> bool:
    """Whether a rule is one that weighted selection treats as a goal with a weight of its own."""
    return isinstance(rule, Amount) and rule.measure in ("count", "points")


class RuleEntry(NamedTuple):
    """A rule in the list. With a `problem` it is an unfinished draft that has not been validated."""

    rule: AnyRule
    problem: str = ""

    @classmethod
    def checked(cls, draft: AnyRule) -> "RuleEntry":
        """Validate a draft of a rule. One that is not valid is kept as it is, with the reason as its problem."""
        try:
            return cls(type(draft).checked(**draft.model_dump()))
        except InputError as error:
            return cls(draft, str(error))


class RuleModel(QAbstractTableModel):
    """The rows of the table of rules. It changes no rule itself, but asks for an edit with `edited`.

    `supplies` says how many items or passages each rule is about. `marked` holds the rows of the rules that conflict,
    and `unfollowed` those of the rules that selection takes no notice of.
    """

    edited = Signal(int, object)  # a row, and the RuleEntry that the user wants there

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.entries: Sequence[RuleEntry] = ()
        self.names: Sequence[str] = ()
        self.supplies: dict[AnyRule, str] = {}
        self.marked: Collection[int] = ()
        self.unfollowed: Collection[int] = ()

    def put(self, entries: Sequence[RuleEntry]) -> None:
        """Show these rules. The selection is kept if their number is unchanged."""
        names = rule_names([entry.rule for entry in entries])
        if len(entries) == len(self.entries):
            self.entries, self.names = entries, names
            self.repaint()
        else:
            self.beginResetModel()
            self.entries, self.names = entries, names
            self.endResetModel()

    def repaint(self) -> None:
        """Tell the view that every cell may have changed."""
        if self.entries:
            self.dataChanged.emit(self.index(0, NAME), self.index(len(self.entries) - 1, SUPPLY))

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return _alignment(section)
        if role == _Role.ToolTipRole and section == WEIGHT:
            return plain_tip(WEIGHT_TIP)
        return _HEADINGS[section] if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() == NAME:
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        rule = self.entries[index.row()].rule
        editable = has_weight(rule) if index.column() == WEIGHT else isinstance(rule, Amount | PassageSize)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in _NUMBERS and editable else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        rule, problem = self.entries[row]
        at_fault = bool(problem) or row in self.marked
        if role in (_Role.DisplayRole, _Role.EditRole):
            return self._text(row, column)
        if role == _Role.ToolTipRole and column in (NAME, WORDS):
            return plain_tip(self._text(row, column))
        if role == _Role.CheckStateRole and column == NAME:
            return Qt.CheckState.Checked if rule.on else Qt.CheckState.Unchecked
        if role == _Role.ForegroundRole:
            return theme.colour("error") if at_fault else None if rule.on else theme.colour("muted")
        if role == _Role.BackgroundRole and at_fault:
            return theme.colour("error_fill")
        if role == _Role.FontRole and at_fault and column == NAME:
            font = QFont()
            font.setBold(True)
            return font
        return _alignment(column) if role == _Role.TextAlignmentRole else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        rule, problem = self.entries[index.row()]
        if role == _Role.CheckStateRole:
            entry = RuleEntry(rule.model_copy(update={"on": Qt.CheckState(value) == Qt.CheckState.Checked}), problem)
        else:
            name = _NUMBERS[index.column()]
            try:
                number = typed_number(value, f"The {name}")
                number = 1.0 if number is None and name == "weight" else number
                entry = RuleEntry.checked(rule.model_copy(update={name: number}))
            except InputError as error:
                entry = RuleEntry(rule, str(error))
        self.edited.emit(index.row(), entry)
        return True

    def _text(self, row: int, column: int) -> str:
        rule, problem = self.entries[row]
        if column == NAME:
            return self.names[row] + (" !" if problem or row in self.marked else "")
        if column == WORDS and problem:
            return f"Unfinished. {problem}"
        if column == WORDS:
            return f"Not followed: {rule.describe()}" if row in self.unfollowed else rule.describe()
        if column == SUPPLY:
            return self.supplies.get(rule, "")
        return "" if column == WEIGHT and not has_weight(rule) else number_text(getattr(rule, _NUMBERS[column], None))


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column > WORDS else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class RuleList(QTableView):
    """The view of a blueprint's rules. `rules` is its model."""

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Rules")
        self.rules = RuleModel(self)
        self.setModel(self.rules)
        self.setItemDelegate(CellDelegate(self))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header, digit = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("0")
        header.setHighlightSections(False)
        header.setSectionResizeMode(WORDS, QHeaderView.ResizeMode.Stretch)
        for column, digits in ((NAME, 10), (MINIMUM, 6), (MAXIMUM, 6), (WEIGHT, 8), (SUPPLY, 13)):
            header.resizeSection(column, digits * digit)

    def chosen(self) -> list[int]:
        """List the selected rows, in order."""
        return sorted(index.row() for index in self.selectionModel().selectedRows())
