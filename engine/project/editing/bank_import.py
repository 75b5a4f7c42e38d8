"""The edit that puts imported banks into a project."""

import re
from collections.abc import Mapping
from typing import Literal

from engine.errors import counted, listed
from engine.importing.layout import key
from engine.irt.bank import Bank
from engine.model.test import Test
from engine.project.editing.bank_edits import joined, missing_members
from engine.project.model import Project
from engine.settings import MAX_NAME_LENGTH, unused_name

Destination = Literal["replace", "add", "new"]

# The headings of reporting categories, with the surest first.
_CATEGORIES = (
    r"(score)?rep(ort(ing)?)?cat(egory|egories)?(name)?",
    r"rc|subscore|(score)?rep(ort(ing)?)?cat(egory)?(code|id)",
    r"claim",
    r"(content)?(strand|domain|category)",
)
_MOST_CATEGORIES = 12  # an attribute with more values holds standards or targets


def with_import(
    project: Project, test: Test, banks: Mapping[str, Bank], destination: Destination
) -> tuple[Project, Test]:
    """Put `banks` into the project, and return it with the test to show. Raises InputError.

    The keys of `banks` are the names that new tests would take. Several banks always become new tests. The first of
    them takes the place of `test` if nothing has been entered there.
    """
    if len(banks) == 1 and destination != "new":
        [(name, bank)] = banks.items()
        test = test.edited(name=_free_name(name, project)) if _is_unnamed(test) and name else test
        test = with_bank(test, joined(test.bank, bank) if destination == "add" else bank)
        return project.with_edited_test(test), test
    if is_blank(project, test):
        project = project.without_test(test)
    first = len(project.tests)
    for name, bank in banks.items():
        project = project.with_test(with_bank(Test(name=_free_name(name, project)), bank))
    return project, project.tests[first]


def with_bank(test: Test, bank: Bank) -> Test:
    """Give a test its items. If it has no reporting categories, an attribute that is headed like them becomes them."""
    usual = (name for pattern in _CATEGORIES for name in bank.attribute_names if re.fullmatch(pattern, key(name)))
    fitting = (name for name in usual if 1 < len(_values(bank, name)) <= _MOST_CATEGORIES)
    is_new = test.reporting_categories is None and not set(bank.attribute_names) <= set(test.bank.attribute_names)
    return test.edited(bank=bank, reporting_categories=next(fitting, None) if is_new else test.reporting_categories)


def is_blank(project: Project, test: Test) -> bool:
    """Whether a test is as a new one starts, with nothing entered."""
    return _is_unnamed(test) and test == Test(id=test.id, name=test.name) and not project.analyses_of(test)


def _is_unnamed(test: Test) -> bool:
    return re.fullmatch(r"New test( \d+)?", test.name) is not None and not test.bank.items


def _values(bank: Bank, attribute: str) -> set[str]:
    place = bank.attribute_names.index(attribute)
    return {item.attributes[place] for item in bank.items} - {""}


def _free_name(name: str, project: Project) -> str:
    return unused_name(" ".join(name[:MAX_NAME_LENGTH].split()) or "New test", [test.name for test in project.tests])


def import_warnings(test: Test, bank: Bank, destination: Destination) -> list[str]:
    """List what the analyst will have to put right after importing `bank` into `test`."""
    if destination == "replace":
        return [
            f'The form "{name}" is kept, but {counted(len(ids), "item")} of it will be gone: {listed(ids)}.'
            for name, ids in missing_members(test.forms, bank).items()
        ]
    present = {item.id for item in test.bank.items} if destination == "add" else set()
    if shared := [item.id for item in bank.items if item.id in present]:
        return [f"The bank already has {counted(len(shared), 'id')} of these, to be marked: {listed(shared)}."]
    return []
