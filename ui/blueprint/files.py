"""Importing and exporting the blueprint that is being edited, with the questions that a file leaves open."""

from contextlib import suppress

from PySide6.QtWidgets import QWidget

from engine.assembly.settings import Blueprint
from engine.errors import InputError, counted
from engine.files import write_atomically
from engine.importing.blueprints import BlueprintFile, Layout, export_blueprint
from engine.importing.consortium_table import SubjectGrade, pool_subject_grade
from engine.importing.document import InputFile
from engine.irt.bank import Bank
from ui import dialogs
from ui.widgets.basics import explaining_refusal
from ui.worker import wait_for

LAYOUTS: dict[Layout, str] = {
    "consortium": "Smarter Balanced's blueprint table",
    "testdesign": "TestDesign's constraints file",
}
_MOST_LOSSES = 8


def read_blueprint(parent: QWidget, source: InputFile, bank: Bank, passages: str | None) -> Blueprint | None:
    """Read a blueprint, after asking for the subject and grade if the file has several. Raises InputError.

    `passages` is the attribute that marks them, if one is chosen. Returns None if the user cancels.
    """
    file = wait_for(parent, f"Reading {source.name}", lambda _: BlueprintFile(source))
    if file.notes and not dialogs.confirm(parent, "Import the rules without their weights?", "\n\n".join(file.notes)):
        return None
    part = SubjectGrade()
    if len(file.parts) > 1:
        with suppress(InputError):
            part = wait_for(parent, f"Reading {source.name}", lambda _: file.part(bank))
        by_name = {str(each): each for each in sorted(file.parts, key=lambda each: each != part)}  # the pool's first
        if (name := dialogs.ask_item(parent, "Import a blueprint", "Which subject and grade?", list(by_name))) is None:
            return None
        part = by_name[name]
    return wait_for(parent, f"Reading {source.name}", lambda _: file.blueprint(bank, part, passages))


def write_blueprint(parent: QWidget, blueprint: Blueprint, bank: Bank, layout: Layout) -> None:
    """Export a blueprint to a file of the user's choice, after saying what the layout cannot hold."""
    part = _ask_subject_grade(parent, bank) if layout == "consortium" else SubjectGrade()
    if part is None:
        return
    with explaining_refusal(parent, "Nothing was exported."):
        export = wait_for(parent, "Preparing the blueprint", lambda _: export_blueprint(blueprint, bank, layout, part))
        more = len(export.losses) - _MOST_LOSSES
        losses = "\n\n".join([*export.losses[:_MOST_LOSSES], *([f"And {more:,} more."] if more > 0 else [])])
        if not export.rows:
            raise InputError(f"{LAYOUTS[layout]} can hold none of the rules as a row.\n\n{losses}".strip())
        question = f"{LAYOUTS[layout]} cannot hold all of this blueprint. Export {counted(export.rows, 'rule')}?"
        if losses and not dialogs.confirm(parent, question, losses):
            return
        name = "blueprint-table" if layout == "consortium" else "constraints"
        if path := dialogs.ask_save_path(parent, "Export the blueprint", name, {".csv": "CSV"}):
            # Excel takes a CSV file for UTF-8 only if it opens with a byte-order mark, which R reads into a heading.
            content = export.text.encode("ascii" if export.text.isascii() else "utf-8-sig")
            wait_for(parent, f"Saving {path.name}", lambda _: write_atomically(path, content))


def _ask_subject_grade(parent: QWidget, bank: Bank) -> SubjectGrade | None:
    """Take the subject and grade from the pool, and ask for any that it does not give."""
    known = wait_for(parent, "Preparing the blueprint", lambda _: pool_subject_grade(bank))
    answers = []
    for value, question in zip(known, ("Subject, such as ela or math:", "Grade:"), strict=True):
        if (answer := value or dialogs.ask_text(parent, "Export the blueprint", question, "")) is None:
            return None
        answers.append(answer.strip().lower())
    return SubjectGrade(*answers)
