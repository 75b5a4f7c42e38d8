"""The table view of items, which responds to keys as a spreadsheet does."""

from collections.abc import Sequence
from heapq import nlargest

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QItemSelectionRange,
    QObject,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.irt.bank import MODELS, STEP_FORMS
from engine.project.editing.sheet import CTB_MODEL, SheetColumn
from ui.bank.model import BankModel, Index
from ui.widgets.cell_delegate import ENTER

_CHOICES = {"model": (*MODELS, CTB_MODEL), "step_form": STEP_FORMS}
_SAMPLE_ROWS = 400
_LEAST_TEXT = {"active": "", "D": "1.702", "id": "new item", "model": "GPCM00"}
_Hint = QAbstractItemDelegate.EndEditHint
_Select = QItemSelectionModel.SelectionFlag


class BankGrid(QTableView):
    """A table of items, used both by the bank editor and by the import dialog's preview.

    A place is a row's position on screen, and a row is an index into the bank. `moved` is emitted when the current cell
    or the selection changes.
    """

    moved = Signal()

    def __init__(self, name: str, *, editable: bool) -> None:
        super().__init__()
        self.sheet = BankModel(self, editable=editable)
        self._row_start: int | None = None  # the column where a run of Tab keys began, to which Enter returns
        self._widths: dict[SheetColumn, int] = {}
        self.open_editor: QWidget | None = None
        self.typing = False  # a character is opening the cell
        self.setAccessibleName(name)
        self.setModel(self.sheet)
        self.setItemDelegate(_Editors(self))
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        header = self.horizontalHeader()
        # A header that shares the selection asks about every cell of a selected column each time it is painted.
        header.setSelectionModel(QItemSelectionModel(self.sheet, self))
        header.sectionResized.connect(lambda number, _, width: self._keep_width(number, width))
        self.selectionModel().selectionChanged.connect(lambda *_: self.moved.emit())
        self.selectionModel().currentChanged.connect(lambda *_: self.moved.emit())

    def fit_columns(self, *, anew: bool) -> None:
        """Size the columns from a sample of rows.

        Unless `anew` is set, they only grow, as far as their numbers need.
        """
        sheet, measure = self.sheet, self.fontMetrics().horizontalAdvance
        here = max(self.currentIndex().row(), 0)
        rows = (
            sheet.rows[:: len(sheet.rows) // _SAMPLE_ROWS + 1] if anew else sheet.rows[here : here + _SAMPLE_ROWS // 10]
        )
        widths = {} if anew else dict(self._widths)
        for number, column in enumerate(sheet.columns):
            if column.numeric or column not in widths:
                texts = [sheet.shown_text(column.of(sheet.bank.items[row])) for row in rows]
                least = _LEAST_TEXT.get(column.field, "-0.000")
                wide = max(map(measure, (least, column.name, *nlargest(5, texts, key=len))))
                widths[column] = max(min(wide, measure("0" * 30)) + 14, widths.get(column, 0))
            self.setColumnWidth(number, widths[column])
        self._widths = widths

    def blocks(self) -> list[tuple[range, range]]:
        """List the places and column numbers of each selected block, or else those of the current cell."""
        ranges, current = self.selectionModel().selection(), self.currentIndex()
        parts = [ranges.at(k) for k in range(ranges.size())] or [QItemSelectionRange(current)]
        return [(range(p.top(), p.bottom() + 1), range(p.left(), p.right() + 1)) for p in parts if p.isValid()]

    def of_items(self, places: range) -> range:
        """Trim a range of places so that it leaves out the blank last row."""
        return range(places.start, min(places.stop, len(self.sheet.rows)))

    def selected_places(self) -> list[int]:
        """List the places of the items that have a selected cell."""
        return sorted(set[int]().union(*(self.of_items(places) for places, _ in self.blocks())))

    def selected_rows(self) -> list[int]:
        """List the bank's rows that have a selected cell, in the order shown."""
        return list(map(self.sheet.rows.__getitem__, self.selected_places()))

    def go_to(self, place: int, column: int) -> None:
        """Select one cell, and scroll to it."""
        index = self.sheet.index(min(place, self.sheet.rowCount() - 1), column)
        self.selectionModel().setCurrentIndex(index, _Select.ClearAndSelect)
        self.scrollTo(index)

    def select_block(self, places: range, columns: range) -> None:
        """Select a block of cells, with its first cell as the current one."""
        first, last = self.sheet.index(places[0], columns[0]), self.sheet.index(places[-1], columns[-1])
        self.selectionModel().setCurrentIndex(first, _Select.NoUpdate)
        self.selectionModel().select(QItemSelection(first, last), _Select.ClearAndSelect)

    def finish_cell(self) -> None:
        """Enter the text that is being typed in a cell, if there is any."""
        if editor := self.open_editor:
            self.commitData(editor)
            self.closeEditor(editor, _Hint.NoHint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self.currentIndex()
        if key in ENTER and self.sheet.editable:
            self.go_to(current.row() + 1, current.column() if self._row_start is None else self._row_start)
            self._row_start = None
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            end = 0 if key == Qt.Key.Key_Up else max(len(self.sheet.rows) - 1, 0)
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and (blocks := self.blocks()):
                self.select_block(range(min(end, current.row()), max(end, current.row()) + 1), blocks[-1][1])
            else:
                self.go_to(end, current.column())
        else:
            if key == Qt.Key.Key_Tab:
                self._start_run()
            elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right):
                self._row_start = None
            self.typing = bool(event.text())
            super().keyPressEvent(event)
            self.typing = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Let a second click on a model or step form open its list."""
        self._row_start, index = None, self.indexAt(event.position().toPoint())
        again = index.isValid() and index == self.currentIndex() and event.button() == Qt.MouseButton.LeftButton
        listed = again and self.sheet.columns[index.column()].field in _CHOICES
        triggers = self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed
        self.setEditTriggers(triggers | self.EditTrigger.SelectedClicked if listed else triggers)
        super().mousePressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Let Tab leave the table from the last cell, and Shift+Tab from the first."""
        current, sheet = self.currentIndex(), self.sheet
        end = (sheet.rowCount() - 1, sheet.columnCount() - 1) if forward else (0, 0)
        if (current.row(), current.column()) == end:
            return self.window().focusNextPrevChild(forward)
        return super().focusNextPrevChild(forward)

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """Let Tab move on without opening the next cell, so that typing there replaces its contents."""
        super().closeEditor(editor, _Hint.NoHint)
        if hint in (_Hint.EditNextItem, _Hint.EditPreviousItem):
            self._start_run()
            action = self.CursorAction.MoveNext if hint == _Hint.EditNextItem else self.CursorAction.MovePrevious
            index = self.moveCursor(action, Qt.KeyboardModifier.NoModifier)
            self.go_to(index.row(), index.column())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 100)

    def _start_run(self) -> None:
        if self._row_start is None:
            self._row_start = self.currentIndex().column()

    def _keep_width(self, number: int, width: int) -> None:
        if number < len(self.sheet.columns):
            self._widths[self.sheet.columns[number]] = width


class _Editors(QStyledItemDelegate):
    """The delegate that edits every cell as text, and also offers a list of models or step forms."""

    def __init__(self, grid: BankGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        choices = _CHOICES.get(self._grid.sheet.columns[index.column()].field)
        editor = self._grid.open_editor = self._list(parent, choices) if choices else QLineEdit(parent, frame=False)
        return editor

    def destroyEditor(self, editor: QWidget, index: Index) -> None:
        if editor is self._grid.open_editor:
            self._grid.open_editor = None
        super().destroyEditor(editor, index)

    def _list(self, parent: QWidget, choices: Sequence[str]) -> QComboBox:
        box = QComboBox(parent, editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        box.addItems(choices)
        box.setCompleter(None)  # type: ignore[arg-type]  # completing "b" to "b - d" would guess a sign
        box.activated.connect(lambda _: self._grid.finish_cell())
        if not self._grid.typing:
            QTimer.singleShot(0, box, lambda: box.showPopup() if box is self._grid.open_editor else None)
        return box

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Make Enter and the up and down arrows leave the cell.

        In a list, they and the wheel would change the model.
        """
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            opens_list = event.modifiers() & Qt.KeyboardModifier.AltModifier
            if event.key() in (*ENTER, Qt.Key.Key_Up, Qt.Key.Key_Down) and not opens_list:
                self._grid.finish_cell()
                self._grid.keyPressEvent(event)
                return True
        return event.type() == QEvent.Type.Wheel or super().eventFilter(editor, event)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        text = index.data(Qt.ItemDataRole.EditRole) or ""
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findText(text))
        _line(editor).setText(text)
        _line(editor).selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        model.setData(index, _line(editor).text())


def _line(editor: QWidget) -> QLineEdit:
    line = editor.lineEdit() if isinstance(editor, QComboBox) else editor
    assert isinstance(line, QLineEdit)
    return line
