"""A flat button that shows one symbol."""

from PySide6.QtWidgets import QToolButton

from ui.widgets.basics import tool_button


def symbol_button(symbol: str, name: str) -> QToolButton:
    """Make a flat button with one symbol. `name` is its tooltip, and what a screen reader says."""
    made = tool_button(symbol, lambda: None, name)
    made.setAccessibleName(name)
    return made
