"""The updates to forms, analyses and responses that follow a change of item ids."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from engine.errors import InputError
from engine.irt.people import PersonTable
from engine.irt.records import AdaptiveRecords
from engine.irt.responses import Responses
from engine.model.people import with_people
from engine.model.test import Test
from engine.project.model import Project
from engine.references import ITEM, Referent, references_in


def ids_in_use(project: Project, test: Test) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each list of the test's item ids, with what a message calls it."""
    for name, ids in test.forms.items():
        yield f'the form "{name}"', ids
    for analysis in project.analyses:
        if ids := tuple(each.name for each in references_in(analysis, {ITEM}) if each.test == test.id):
            yield f'the rules of "{analysis.name}"', ids
    for name, responses in test.responses.items():
        yield f'the responses "{name}"', responses.item_ids


def with_ids_renamed(project: Project, test: Test, new_ids: Mapping[str, str]) -> Project:
    """Replace item ids in forms, analyses and responses. `new_ids` maps each old id to its new one.

    Raises InputError if a response file would then have two columns for one id.
    """

    def renamed(responses: Responses) -> Responses:
        if new_ids.keys().isdisjoint(responses.item_ids):
            return responses
        ids = tuple(new_ids.get(id_, id_) for id_ in responses.item_ids)
        if len(set(ids)) < len(ids):
            taken = next(new for new in new_ids.values() if new in responses.item_ids)
            raise InputError(f'The responses still hold those to an earlier item "{taken}". Choose another id.')
        return responses.with_ids(ids)

    def in_records(table: PersonTable) -> PersonTable:
        if not isinstance(table, AdaptiveRecords) or new_ids.keys().isdisjoint(table.item_ids):
            return table
        return replace(table, item_ids=tuple(new_ids.get(id_, id_) for id_ in table.item_ids))

    project = project.with_test(test.edited(responses={name: renamed(each) for name, each in test.responses.items()}))
    analyses = (with_people(each, in_records) if each.test == test.id else each for each in project.analyses)
    project = project.edited(analyses=tuple(analyses))
    return project.with_renamed({Referent(ITEM, old, test.id): new for old, new in new_ids.items()})
