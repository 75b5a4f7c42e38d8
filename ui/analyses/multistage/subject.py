"""The words that the page uses for a panel."""

from engine.analyses.multistage.kind import MULTISTAGE_PANELS
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.page import Subject


def _lacking(_: Project, test: Test) -> tuple[str, str] | None:
    return None if test.bank.items else ("A multistage test is made of the bank's items. Add them first.", "Item Bank")


SUBJECT = Subject("Panel", MULTISTAGE_PANELS, lacking=_lacking)
