"""What a project's student groups are called, and the order in which views list them.

Results name a group by its file's own codes, as in "EL=Y". Labels, order and hiding are applied only when a result is
viewed. So they outdate no result, and suppression and ranges are worked out as if every group were shown.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from engine.errors import capitalised
from engine.irt.population import StudentPopulation
from engine.model.group_codes import proposed_labels
from engine.model.groups import GroupColumn, GroupValue, column_key, value_key
from engine.model.test import TestData
from engine.ordering import in_natural_order

EVERYONE = "all"

_File = tuple[tuple[str, tuple[str, ...]], ...]  # the heading and values of each of a file's group columns


class _Group(NamedTuple):
    title: str
    column: str
    place: int
    hidden: bool


class GroupNames:
    """The labels and order of the groups in a project's student and response files.

    `columns` has the settings of every column and value that the files hold, in order, whether or not the analyst has
    changed them.
    """

    def __init__(self, chosen: Sequence[GroupColumn] = (), files: Sequence[_File] = ()) -> None:
        self.columns = _completed(chosen, files)
        known: dict[tuple[str, str], _Group] = {}
        for column in self.columns:
            usual = usual_labels(column)
            for each in column.values:
                title, hidden = each.label or usual[each.value], column.hidden or each.hidden
                group = _Group(title, column.label or column_title(column.column), len(known), hidden)
                known[column_key(column.column), value_key(each.value)] = group
        keys = [
            {f"{heading}={value}": (column_key(heading), value_key(value)) for heading, own in file for value in own}
            for file in files
        ]
        clashing: dict[tuple[str, str], str] = {}
        for own in keys:  # two groups of one file must never be taken for each other
            counts = Counter(known[key].title for key in own.values() if not known[key].hidden)
            clashing |= {key: name for name, key in own.items() if counts[known[key].title] > 1}
        for key, name in clashing.items():
            known[key] = known[key]._replace(title=f"{known[key].title} ({_unknown(name).title})")
        self._groups = {name: known[key] for own in keys for name, key in own.items()}
        self._groups[EVERYONE] = _Group("All students", "", -1, hidden=False)

    def title(self, group: str) -> str:
        """Give the label of a group that a result names, so that "EL=Y" is "English learners"."""
        return self._group(group).title

    def column_title(self, group: str) -> str:
        """Give the label of the column that a group belongs to. Everyone belongs to none, and gets ""."""
        return self._group(group).column

    def arranged(self, groups: Iterable[str]) -> list[str]:
        """Put a result's groups in order, with everyone first, and leave out those that are hidden."""
        shown = (name for name in dict.fromkeys(groups) if not self._group(name).hidden)
        return sorted(shown, key=lambda name: self._group(name).place)

    def by_title(self, groups: Iterable[str]) -> dict[str, str]:
        """Give the `arranged` groups by their titles. Groups of different tests are the same if their titles are."""
        return {self.title(name): name for name in self.arranged(groups)}

    def absent(self, chosen: Iterable[GroupColumn]) -> list[str]:
        """Name those of the `chosen` columns and values that no file holds."""
        held = {column_key(each.column): {value_key(one.value) for one in each.values} for each in self.columns}
        names = []
        for column in chosen:
            if (values := held.get(column_key(column.column))) is None:
                names.append(column.column)
            else:
                names += [
                    f"{column.column}={each.value}" for each in column.values if value_key(each.value) not in values
                ]
        return names

    def _group(self, name: str) -> _Group:
        return self._groups.get(name) or _unknown(name, len(self._groups))


def group_names(chosen: tuple[GroupColumn, ...], tests: Iterable[TestData]) -> GroupNames:
    """Apply the analyst's choices to the groups that these tests' files hold."""
    files = []
    for test in tests:
        students = [test.population.students] if isinstance(test.population, StudentPopulation) else []
        for table in (*students, *test.responses.values()):
            files.append(tuple((each.name, each.labels) for each in table.groups))
    return _cached(chosen, tuple(dict.fromkeys(files)))


_cached = lru_cache(4)(GroupNames)


def usual_labels(column: GroupColumn) -> dict[str, str]:
    """Give, for each value of a column, the label that it has unless the analyst types one."""
    values = [each.value for each in column.values]
    proposed, heading = proposed_labels(column.column, values), column.label or column_title(column.column)
    return {value: proposed.get(value) or _plain(heading, value) for value in values}


def column_title(heading: str) -> str:
    """Put a file's heading into words, so that english_learner is "English learner"."""
    words = " ".join(heading.replace("_", " ").split()) or heading
    return capitalised(words)


def _plain(heading: str, value: str) -> str:
    return f"{heading}: {value or '(blank)'}"


def _unknown(name: str, place: int = 0) -> _Group:
    """Describe a group by its codes alone. An outdated result can have one that no file holds any longer."""
    heading, _, value = name.partition("=")
    return _Group(_plain(column_title(heading), value), column_title(heading), place, hidden=False)


def _completed(chosen: Sequence[GroupColumn], files: Sequence[_File]) -> list[GroupColumn]:
    """List the files' columns and values, each as it is first spelled. Those that the analyst has listed come first."""
    headings: dict[str, str] = {}
    values: dict[str, dict[str, str]] = {}
    for file in files:
        for heading, own in file:
            headings.setdefault(column_key(heading), heading)
            spellings = values.setdefault(column_key(heading), {})
            for value in own:
                spellings.setdefault(value_key(value), value)
    settings = {column_key(each.column): each for each in chosen if column_key(each.column) in headings}
    columns = []
    for key in dict.fromkeys([*settings, *headings]):
        column, found = settings.get(key, GroupColumn(column=headings[key])), values[key]
        listed = {value_key(each.value): each for each in column.values if value_key(each.value) in found}
        natural = in_natural_order(found.values())
        order = dict.fromkeys([*listed, *map(value_key, [*proposed_labels(headings[key], natural), *natural])])
        own_values = (
            listed.get(code, GroupValue(value="")).model_copy(update={"value": found[code]}) for code in order
        )
        columns.append(column.model_copy(update={"column": headings[key], "values": tuple(own_values)}))
    return columns
