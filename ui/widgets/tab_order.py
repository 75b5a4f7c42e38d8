"""Moving the keyboard focus.

Tab follows the layout, in whatever order the widgets were made, and F6 goes from pane to pane.
"""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QDialog, QLayout, QSplitter, QTabWidget, QWidget


def order_tabbing(root: QWidget) -> list[QWidget]:
    """Make the tab order under `root` follow its layout, and list the enabled widgets that Tab stops at."""
    stops = [w for w in _shown(root) if w.focusPolicy() & Qt.FocusPolicy.TabFocus and w.focusProxy() is None]
    for before, after in pairwise(stops):
        QWidget.setTabOrder(before, after)
    return [stop for stop in stops if stop.isEnabled()]


def go_round(window: QWidget, forward: bool) -> bool:
    """Order a window's tab stops and, if the focus is at one end, move it to the other. Returns whether it was moved.

    Call this from `focusNextPrevChild`. Past an end, Qt itself would come to a tab widget first, and so skip all that
    stands before it.
    """
    stops = order_tabbing(window)[:: 1 if forward else -1]
    if not stops or window.focusWidget() is not stops[-1]:
        return False
    give_focus(stops[0])
    return True


def give_focus(widget: QWidget) -> None:
    """Move the focus to a widget and have the style mark it, which Qt would not do before the first press of Tab."""
    widget.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    widget.setFocus(Qt.FocusReason.ShortcutFocusReason)


def keep_focus_marked(_old: QWidget | None, focused: QWidget | None) -> None:
    """Give the focus again within a dialog, since Qt drops the mark as a dialog becomes active. For `focusChanged`."""
    if focused and isinstance(focused.window(), QDialog):
        give_focus(focused)


def focus_first(widget: QWidget) -> None:
    """Move the focus to the first tab stop in a widget, which may only just have been added."""
    widget.show()  # its layout would show it only later
    for first in order_tabbing(widget)[:1]:
        give_focus(first)


def focus_pane(window: QWidget, by: int) -> None:
    """Move the focus to the first tab stop of the next pane if `by` is 1, or of the previous one if it is -1.

    A pane is one part of a splitter.
    """
    firsts: dict[QWidget, QWidget] = {}
    for stop in order_tabbing(window):
        firsts.setdefault(_pane(stop), stop)
    panes, here = list(firsts), _pane(window.focusWidget() or window)
    at = panes.index(here) + by if here in firsts else 0
    give_focus(firsts[panes[at % len(panes)]])


def _pane(widget: QWidget) -> QWidget:
    while (parent := widget.parentWidget()) and not isinstance(parent, QSplitter):
        widget = parent
    return widget


def _shown(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    if isinstance(widget, QAbstractItemView | QAbstractSpinBox):  # these look after their own parts
        return
    placed: list[QWidget | None] = list(_placed(widget.layout()))
    if isinstance(widget, QSplitter):
        placed = [widget.widget(k) for k in range(widget.count())]
    elif isinstance(widget, QTabWidget):
        placed = [widget.tabBar()]
    for child in dict.fromkeys([*placed, *widget.children()]):
        if isinstance(child, QWidget) and child.isVisible() and not child.isWindow():
            yield from _shown(child)


def _placed(layout: QLayout | None) -> Iterator[QWidget]:
    """Give a layout's widgets in order, with those of its inner layouts."""
    if layout is not None and (owner := layout.parentWidget()):
        places = {child: _place(layout, child) for child in owner.children() if isinstance(child, QWidget)}
        yield from sorted((child for child in places if places[child]), key=places.__getitem__)


def _place(layout: QLayout, widget: QWidget) -> tuple[int, ...]:
    if (index := layout.indexOf(widget)) >= 0:
        return (index,)
    for inner in layout.children():
        if isinstance(inner, QLayout) and (place := _place(inner, widget)):
            return (layout.indexOf(inner), *place)
    return ()
