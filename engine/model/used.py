"""Cutting a test down to the parts that one analysis uses, so that a change to any other leaves its result current."""

from collections.abc import Collection, Iterable
from functools import lru_cache

from engine.assembly.settings import is_built_in
from engine.classification.settings import Cuts
from engine.irt.bank import Bank, Item
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.model.parts import main_form
from engine.model.test import SMALLEST_GROUP, TestData


def used_parts(
    test: TestData,
    forms: Iterable[str | None],
    *,
    attributes: Collection[str] = (),
    responses: Collection[str] = (),
    unscored: bool = False,
) -> TestData:
    """Keep the scale, the cuts and the population, with just these forms, attributes and response files.

    Among `forms`, None stands for the whole bank. The forms that the scale and the students' scores stand on are added.
    With `unscored`, the items that await parameters stay too.

    Raises InputError if the test lacks a form or a response file.
    """
    wanted = set(forms)
    students = isinstance(test.population, StudentPopulation)
    if isinstance(test.population, StudentPopulation) and test.population.form is not None:
        wanted.add(test.population.form)
    scale = test.scale
    if isinstance(scale, TableScale):
        wanted.add(main_form(test))
        scale = scale.model_copy(
            update={"other_forms": tuple(each for each in scale.other_forms if each.form in wanted)}
        )
    members = {name: test.form_ids(name) for name in sorted(wanted - {None}, key=str) if name is not None}
    names = test.bank.attribute_names
    if all(name in names or is_built_in(name) for name in attributes):  # or all stay, for the message that lists them
        names = tuple(name for name in names if name in attributes)
    bank = _used_items(test.bank, frozenset().union(*members.values()), None in wanted, names, unscored)
    return TestData.model_construct(
        # A form whose items are all gone must be refused as such, and not be taken for a test that has no bank.
        bank=test.bank if wanted and not bank.items else bank,
        forms={name: members[name] for name in test.forms if name in members},
        scale=scale,
        cuts=Cuts(metric=test.cuts.metric, values=test.cuts.values),
        population=test.population,
        responses={name: test.responses_named(name) for name in responses},
        smallest_group=test.smallest_group if students or responses else SMALLEST_GROUP,
    )


@lru_cache(64)
def _used_items(bank: Bank, ids: frozenset[str], whole: bool, attributes: tuple[str, ...], unscored: bool) -> Bank:
    """Keep the items with these `ids` and, for the `whole` bank, every active item. Keep just these attributes.

    An item that is switched off keeps only its id, and only if a form lists that or another item has it too. With
    `unscored`, one that awaits parameters is kept like an active one.
    """
    places, blank = [bank.attribute_names.index(name) for name in attributes], ("",) * len(attributes)
    items = [
        item._replace(attributes=tuple([item.attributes[k] for k in places]))
        if item.active or (unscored and item.awaits_parameters)
        else Item(item.id, "1PL", active=False, attributes=blank)
        for item in bank.items
        if item.id in ids
        or (whole and (item.active or item.id in bank.duplicate_ids))
        or (unscored and item.awaits_parameters)
    ]
    return Bank(tuple(items), attributes)
