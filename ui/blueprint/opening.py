"""Opening the blueprint editor from a page or a dialog."""

from PySide6.QtWidgets import QWidget

from engine.assembly.settings import Blueprint
from engine.errors import counted
from engine.irt.bank import Bank


def blueprint_caption(blueprint: Blueprint | None, absent: str = "Add…") -> str:
    """Give the text of the button that opens a blueprint. `absent` is its text while there is none."""
    if blueprint is None:
        return absent
    return f"Edit {counted(len(blueprint.rules), 'Rule')}…" if blueprint.rules else "Edit…"


def edited_blueprint(
    parent: QWidget, bank: Bank, blueprint: Blueprint | None, lengths: tuple[int, int], *, weighted: bool = False
) -> Blueprint | None:
    """Show the editor for tests whose shortest and longest `lengths` are given, and return the blueprint.

    It is unchanged if the analyst cancels, and is None if it has neither rules nor passages.
    """
    from ui.blueprint.dialog import BlueprintDialog  # with the solver, which is slow to load

    edited = BlueprintDialog(parent, bank, blueprint, *lengths, weighted=weighted).ask()
    if edited is None:
        return blueprint
    return edited if edited.rules or edited.passages else None
