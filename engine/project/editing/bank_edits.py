"""Edits to a test's bank and forms.

An edit that can rename something returns the whole project, with every reference updated. Rows are indices into the
bank's items. Every edit can raise InputError.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice

from engine.assembly.settings import ITEM_ID
from engine.errors import InputError, counted, listed
from engine.irt.bank import DICHOTOMOUS, MAX_ITEMS, MODELS, Bank, Cell, Item
from engine.irt.linking import linked_bank
from engine.model.parts import forms_with
from engine.model.test import Test
from engine.project.editing.renaming import ids_in_use, with_ids_renamed
from engine.project.editing.sheet import WEIGHT, SheetColumn, columns_of, with_cells
from engine.project.model import Project
from engine.references import ATTRIBUTE, FORM, Referent
from engine.settings import MAX_NAME_LENGTH

Cells = Mapping[int, Mapping[SheetColumn, Cell]]


def with_entries(project: Project, test: Test, cells: Cells, neighbour: int | None = None) -> Project:
    """Enter values in cells. A row past the bank's end is added, with the model, D and step form of row `neighbour`."""
    bank = test.bank
    items = [*bank.items, *_new_items(project, test, max(cells, default=-1) + 1 - len(bank.items), neighbour)]
    for row, entries in cells.items():
        items[row] = with_cells(items[row], entries)
    edited = replace(bank, items=tuple(items))
    renamed = [row for row in cells if row < len(bank.items) and items[row].id != bank.items[row].id]
    if renamed:
        project = _following_ids(project, test, edited, renamed)
    return project.with_edited_test((project.test(test.id) if renamed else test).edited(bank=edited))


def _new_items(project: Project, test: Test, number: int, neighbour: int | None) -> list[Item]:
    bank = test.bank
    if number <= 0:
        return []
    if len(bank.items) + number > MAX_ITEMS:
        raise InputError(f"A bank can hold at most {MAX_ITEMS:,} items.")
    like = Item("0") if neighbour is None else bank.items[neighbour]
    blank = Item("", attributes=("",) * len(bank.attribute_names))
    if like.model in MODELS:
        form = "absolute" if like.model in DICHOTOMOUS else like.step_form
        blank = blank._replace(model=like.model, D=like.D, step_form=form)
    return [blank._replace(id=id_) for id_ in islice(_ids_after(like.id, _taken_ids(project, test)), number)]


def _taken_ids(project: Project, test: Test) -> set[str]:
    """Collect the ids that a new item must not take, even those that only a form, a rule or responses list."""
    return {item.id for item in test.bank.items}.union(*(ids for _, ids in ids_in_use(project, test)))


def _ids_after(id_: str, taken: Collection[str]) -> Iterator[str]:
    """Yield the free ids that follow a numbered one, such as M008 and M009 after M007."""
    numbered = re.search(r"[0-9]{1,15}\Z", id_)
    stem, digits = (id_[: numbered.start()], numbered[0]) if numbered else ("", "0")
    ids = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    return (id_ for id_ in ids if id_ not in taken)


def _following_ids(project: Project, test: Test, edited: Bank, rows: Iterable[int]) -> Project:
    """Update everything that lists an item whose id has changed in one of these rows."""
    if not (uses := list(ids_in_use(project, test))):
        return project
    present = {item.id for item in edited.items}
    pairs = ((test.bank.items[row].id, edited.items[row].id) for row in rows)
    # An id that is still in the bank has not been renamed: rows were pasted in another order, or two items shared it.
    new_ids = {old: new for old, new in pairs if old not in present}
    for user, ids in uses:
        for old in filter(new_ids.__contains__, ids):
            if not new_ids[old] or new_ids[old] in edited.duplicate_ids:
                cause = f'"{new_ids[old]}" is another item\'s' if new_ids[old] else "it cannot be blank"
                raise InputError(f'Item "{old}" is in {user}, so it needs an id of its own: {cause}.')
    earlier = {item.id for item in test.bank.items}  # such an item has only moved to the row of one that has gone
    return with_ids_renamed(project, test, {old: new for old, new in new_ids.items() if new not in earlier})


def with_copies(project: Project, test: Test, rows: Sequence[int]) -> Test:
    """Insert a copy of each of these rows, under a new id, after the last of them."""
    items, taken, copies = test.bank.items, _taken_ids(project, test), []
    for item in (items[row] for row in rows):
        id_ = next(id_ for number in count(2) if (id_ := f"{item.id} ({number})") not in taken)
        taken.add(id_)
        copies.append(item._replace(id=id_))
    end = max(rows) + 1
    return test.edited(bank=replace(test.bank, items=(*items[:end], *copies, *items[end:])))


def without_items(test: Test, rows: Iterable[int]) -> Test:
    """Delete these rows from the bank and from every form."""
    doomed = set(rows)
    items = tuple([item for row, item in enumerate(test.bank.items) if row not in doomed])
    gone = {test.bank.items[row].id for row in doomed}
    if shared := gone & test.bank.duplicate_ids:
        gone -= shared.intersection(item.id for item in items)
    forms = {name: tuple([id_ for id_ in ids if id_ not in gone]) for name, ids in test.forms.items()}
    return test.edited(bank=replace(test.bank, items=items) if items else Bank(), forms=forms)


def with_linking(test: Test, rows: Sequence[int], A: float, B: float) -> Test:
    """Move these rows to the metric theta' = A theta + B, and record the constants in the bank's sources."""
    return test.edited(bank=linked_bank(test.bank, rows, A, B))


def with_attribute(project: Project, test: Test, name: str, place: int | None = None) -> Project:
    """Add an empty attribute called `name`, or give that name to the attribute at index `place`."""
    bank, name = test.bank, " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"A column needs a name, of at most {MAX_NAME_LENGTH} characters.")
    others = [column for column in columns_of(bank) if (column.field, column.place) != ("attributes", place)]
    if name.casefold() in {ITEM_ID.casefold(), *(column.name.casefold() for column in others)}:
        raise InputError(f'There is already a column named "{name}".')
    if name.casefold() == WEIGHT.name.casefold():
        raise InputError('An attribute counts for nothing in a score. For weights, choose "Add Weight Column".')
    if place is None:
        return project.with_test(test.edited(bank=_with_attributes(bank, (*bank.attribute_names, name))))
    names = tuple(name if k == place else old for k, old in enumerate(bank.attribute_names))
    project = project.with_test(test.edited(bank=replace(bank, attribute_names=names)))
    return project.with_renamed({Referent(ATTRIBUTE, bank.attribute_names[place], test.id): name})


def without_attribute(test: Test, place: int) -> Test:
    """Delete the attribute at index `place`."""
    bank = test.bank
    items = tuple([item.without_attribute(place) for item in bank.items])
    names = bank.attribute_names[:place] + bank.attribute_names[place + 1 :]
    return test.edited(bank=replace(bank, items=items, attribute_names=names))


def without_unused_attribute(project: Project, test: Test, place: int) -> Test:
    """Delete the attribute at index `place`. Raises InputError while anything refers to it."""
    project.require_attribute_unused(test, test.bank.attribute_names[place])
    return without_attribute(test, place)


def _with_attributes(bank: Bank, names: tuple[str, ...]) -> Bank:
    """Add empty attributes to a bank. `names` begins with the names that it already has."""
    blanks = ("",) * (len(names) - len(bank.attribute_names))
    items = tuple([item.with_attributes(item.attributes + blanks) for item in bank.items]) if blanks else bank.items
    return replace(bank, items=items, attribute_names=names)


def joined(first: Bank, second: Bank) -> Bank:
    """Make one bank of the items of two. Attributes with the same name, in any letter case, share a column."""
    names, free = list(first.attribute_names), {name.casefold(): k for k, name in enumerate(first.attribute_names)}
    taken_from = {}
    for place, name in enumerate(second.attribute_names):
        target = free.pop(name.casefold(), len(names))
        if target == len(names):
            names.append(name)
        taken_from[target] = place
    order = [taken_from.get(target, -1) for target in range(len(names))]
    added = [item.with_attributes(tuple(map((*item.attributes, "").__getitem__, order))) for item in second.items]
    return Bank((*_with_attributes(first, tuple(names)).items, *added), tuple(names), first.sources + second.sources)


def missing_members(forms: Mapping[str, Sequence[str]], bank: Bank) -> dict[str, list[str]]:
    """List the ids that are not in the bank, for each form that has any."""
    present = {item.id for item in bank.items} if forms else set()
    missing = {name: [id_ for id_ in ids if id_ not in present] for name, ids in forms.items()}
    return {name: ids for name, ids in missing.items() if ids}


def with_form(project: Project, test: Test, name: str, ids: Sequence[str], old_name: str | None = None) -> Project:
    """Add a form of these items, or give this name and these items to the form `old_name`."""
    name = " ".join(name.split())
    if not name:
        raise InputError("The form needs a name.")
    if not ids:
        raise InputError("A form needs at least one item.")
    if "" in ids:
        raise InputError("An item needs an id before it can be in a form.")
    if name != old_name and name in test.forms:
        raise InputError(f'There is already a form named "{name}".')
    if old_name not in (None, name):
        project = project.with_renamed({Referent(FORM, old_name or "", test.id): name})
        test = project.test(test.id)
    kept = set(test.forms.get(name, ()))
    added = [id_ for id_ in ids if id_ not in kept]
    if unknown := missing_members({name: added}, test.bank).get(name):
        raise InputError(f"The bank does not have {counted(len(unknown), 'id')}: {listed(unknown, 10)}.")
    if shared := [id_ for id_ in added if id_ in test.bank.duplicate_ids]:
        raise InputError(f'The id "{shared[0]}" is used by more than one item. Give each its own first.')
    return project.with_test(test.edited(forms=forms_with(test, {name: tuple(ids)})))


def listed_ids(text: str, known: Collection[str]) -> list[str]:
    """Read the ids in a typed or pasted list.

    Text that is not a `known` id is split at tabs, semicolons, commas or spaces.
    """

    def split(part: str, separators: str) -> list[str]:
        part = part.strip()
        if part in known or not separators:
            return [part] if part else []
        return [id_ for piece in part.split(separators[0]) for id_ in split(piece, separators[1:])]

    ids = [id_ for line in text.splitlines() for id_ in split(line, "\t;, ")]
    by_case = {id_.casefold(): id_ for id_ in known}
    if len(by_case) == len(known):
        ids = [by_case.get(id_.casefold(), id_) for id_ in ids]
    return ids
