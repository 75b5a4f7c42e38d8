"""Install Cutline from its wheel and from a git URL, and use each copy away from the checkout."""

import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import LOCK, ROOT, run
from examples import PAPER_EXAMPLES, compare, run_examples
from freeze import build_wheel

_OPEN_THE_MANUAL = """
from PySide6.QtWidgets import QApplication
import cutline, resources, ui.help, ui.main_window, ui.workspace
application = QApplication(["cutline", "-platform", "offscreen"])
window = ui.main_window.MainWindow()
assert ui.help.show_manual(window).browser.toPlainText() and ui.help.show_licences(window).browser.toPlainText()
print(resources.ROOT)
"""


def check_wheel(expected: Path) -> str:
    """Build the wheel, install it in a new environment, and compare its results with those in `expected`."""
    with tempfile.TemporaryDirectory() as folder:
        return _install_and_use(str(build_wheel(Path(folder, "wheel"))), Path(folder), expected)


def check_git_url(expected: Path) -> str:
    """Do the same from a git URL.

    Git gives the last commit, so this finds a file that is needed but was never committed.
    """
    commit = run("git", "rev-parse", "HEAD").strip()
    with tempfile.TemporaryDirectory() as folder:
        return _install_and_use(f"git+{ROOT.as_uri()}@{commit}", Path(folder), expected)


def _install_and_use(source: str, folder: Path, expected: Path) -> str:
    # The lock file only constrains the versions: a dependency that pyproject.toml forgets is not installed.
    versions = folder / "versions.txt"
    versions.write_text("\n".join(re.findall(r"^\w[^\\\n]*", LOCK.read_text(encoding="utf-8"), re.MULTILINE)))
    here = partial(run, folder=folder)
    python = folder / "venv" / "bin" / "python"
    here(sys.executable, "-m", "uv", "venv", "--python", sys.executable, folder / "venv")
    here(sys.executable, "-m", "uv", "pip", "install", "--python", python, "--constraints", versions, source)
    resources = Path(here(python, "-c", _OPEN_THE_MANUAL).splitlines()[-1])
    run_examples(partial(here, python.with_name("cutline")), resources, folder / "results", PAPER_EXAMPLES)
    return compare(folder / "results", expected, PAPER_EXAMPLES)
