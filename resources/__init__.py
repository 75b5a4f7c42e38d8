"""Files that ship with Cutline: examples, fonts, icons and help."""

from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
# The wheel, and so the Windows build, carries docs/ in here. A checkout has it beside this folder.
MANUAL = ROOT / "manual" if (ROOT / "manual").is_dir() else ROOT.parent / "docs"


class Example(NamedTuple):
    """An example that ships with Cutline, in a `folder` of its own."""

    folder: str
    title: str
    summary: str

    @property
    def recipe(self) -> Path:
        """The path of the example's recipe."""
        return ROOT / "examples" / self.folder / "recipe.json"


EXAMPLES = (
    Example(
        "maryland",
        "Maryland reading",
        "Rudner's classification table for a ten-item test, from the items and from six standard errors.",
    ),
    Example(
        "groups",
        "Reliability chapter",
        "Five classification methods side by side, by student group, for two tests of synthetic students.",
    ),
    Example(
        "state",
        "State programme",
        "Grades 3 to 8 in two subjects, from a vendor's workbooks of synthetic items, scoring tables and students.",
    ),
    Example(
        "state/checks",
        "Checking a vendor",
        "The state programme's vendor files with planted errors, and the checks that find them.",
    ),
    Example(
        "state/years",
        "Two years",
        "The state programme's mathematics tests beside last year's, with a planted rise and a planted fall.",
    ),
    Example(
        "act-like",
        "Adaptive mathematics",
        "Yi, Wang and Ban's CAT study of four estimators and three stopping rules, on a synthetic pool.",
    ),
    Example(
        "reading",
        "Adaptive reading",
        "An operational CAT with passages, a blueprint and exposure control, on a synthetic pool.",
    ),
    Example(
        "three-designs",
        "Paper, multistage or adaptive",
        "A paper form, a 1-3-3 multistage panel and an adaptive test from one synthetic pool, side by side.",
    ),
    Example(
        "summative",
        "Summative in three grades",
        "Adaptive tests with segments, a performance task, and field-test and off-grade items, on synthetic pools.",
    ),
)


def example(folder: str) -> Example:
    """Give the example that is in `folder`."""
    return next(each for each in EXAMPLES if each.folder == folder)
