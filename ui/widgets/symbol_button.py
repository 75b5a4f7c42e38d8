"""A flat button that shows one symbol."""

from PySide6.QtWidgets import QToolButton

from ui.widgets.basics import plain_tip


def symbol_button(symbol: str, name: str) -> QToolButton:
    """Make a flat button with one symbol. `name` is its tooltip, and what a screen reader says."""
    made = QToolButton(autoRaise=True)
    made.setText(symbol)
    made.setAccessibleName(name)
    made.setToolTip(plain_tip(name))
    return made
