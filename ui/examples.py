"""Copying the examples' files to where an analyst can open them."""

import shutil
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.settings import unused_name
from resources import EXAMPLES
from ui import dialogs
from ui.widgets.basics import explaining_refusal
from ui.worker import wait_for


def copy_examples(parent: QWidget) -> None:
    """Ask for a folder, and copy the examples into a new folder within it. Nothing is ever overwritten."""
    if folder := dialogs.ask_folder(parent, "Copy the Examples' Files To"):
        with explaining_refusal(parent, "The examples were not copied."):
            copy = wait_for(parent, "Copying the examples", lambda _: _copy_into(folder))
            dialogs.inform(parent, "The examples' files have been copied.", f"They are in {copy}.")


def _copy_into(folder: Path) -> Path:
    try:
        copy = folder / unused_name("Cutline examples", [path.name for path in folder.iterdir()])
        for example in EXAMPLES:
            (copy / example.folder).mkdir(parents=True)
            for file in filter(Path.is_file, example.recipe.parent.iterdir()):  # a folder there is another example
                shutil.copyfile(file, copy / example.folder / file.name)  # without the originals' read-only mode
    except OSError as error:
        raise InputError(f"{folder} cannot be written to: {error.strerror}. Choose another folder.") from error
    return copy
