"""Putting the parts of a delivery that go to one test into it: first its items, then its scale, cuts and students."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from engine.analyses.table_check.settings import TableCheck
from engine.classification.settings import Cuts
from engine.errors import InputError, capitalised, counted, listed
from engine.importing.conversion import raw_cuts_in
from engine.importing.cuts import NoCuts, scales_in
from engine.importing.delivery.choices import Asker, Choices, Holds
from engine.importing.delivery.cuts import read_part_cuts, without_floor
from engine.importing.delivery.items import ItemReader, merged
from engine.importing.delivery.parts import Part, form_code
from engine.importing.delivery.sheets import Sheet
from engine.importing.delivery.students import StudentReader
from engine.importing.published_table import PublishedTable, read_published_table
from engine.importing.students import StudentColumns
from engine.importing.unscored import is_field_test
from engine.irt.bank import Bank
from engine.irt.population import StudentPopulation
from engine.irt.scales import FormTable, LinearScale, TableScale
from engine.model.parts import main_form
from engine.model.test import Test
from engine.project.editing.bank_import import import_warnings, with_bank
from engine.project.editing.batch import with_level_names_kept
from engine.project.editing.delivery import wording
from engine.project.editing.delivery.metrics import CUTS_METRIC, SCORES_METRIC, estimator_of, metric_of
from engine.project.model import Project
from engine.settings import unused_name

_OPERATIONAL = "Operational"


class Readers(NamedTuple):
    """The readers that the tests of one delivery share."""

    items: ItemReader
    students: StudentReader


class Filling:
    """One `test` as a delivery leaves it.

    `remarks` say what each part gave, and `problems` why one could not be used. `sources` are the parts that gave the
    items, the scale, the cuts and the students. `level_cuts` are the raw cuts that the conversion table's levels show.
    """

    def __init__(self, test: Test, readers: Readers, choices: Choices, asker: Asker) -> None:
        self.before = self.test = test
        self.is_new = False
        self.remarks: dict[Part, str] = {}
        self.problems: dict[Part, str] = {}
        self.sources: dict[Holds, list[Part]] = {"items": [], "conversion": [], "cuts": [], "students": []}
        self.warnings: list[str] = []
        self.attribute_sheets: set[Sheet] = set()
        self.level_cuts: Cuts | None = None
        self._readers, self._choices, self._asker = readers, choices, asker
        self.student_columns: StudentColumns | None = None
        self._forms: dict[str, tuple[str, ...]] = {}  # those that came with the items
        self._linear: tuple[Part, LinearScale] | None = None
        self._tables: dict[str | None, tuple[Part, PublishedTable]] = {}

    def fill(self, own: Sequence[Part], everything: Sequence[Part]) -> None:
        """Put in the test's `own` parts, which are among `everything` that was delivered."""
        self.problems = {part: part.problem for part in own if part.problem}
        of = {holds: [part for part in own if part.holds == holds and not part.problem] for holds in self.sources}
        self._take_items(of["items"], [part.sheet for part in everything if part.holds == "attributes"])
        self._take_scale(of["conversion"], of["cuts"])
        self._take_cuts(of["cuts"])
        for part in of["students"]:
            with self._reading(part):
                _require_first(self.sources["students"], "students")
                self._take_students(part, [other for other in everything if other.sheet is part.sheet])

    def replaces(self, holds: Holds) -> bool:
        """Whether the delivery gives this part of the test, and it is not the scale or cuts that were there already."""
        same = {"conversion": self.test.scale == self.before.scale, "cuts": self.test.cuts == self.before.cuts}
        return bool(self.sources[holds]) and not same.get(holds, False)

    def name_lowest_level(self, tests: Iterable[Test]) -> None:
        """Where the table of cuts does not name the lowest level, name it as the `tests` with the same levels do."""
        cuts = self.test.cuts
        if self.sources["cuts"] and cuts.levels and cuts.levels[0] == f"Below {cuts.levels[1]}":
            alike = {test.cuts.levels for test in tests if (test.cuts.levels or ())[1:] == cuts.levels[1:]}
            alike.discard(cuts.levels)
            if len(alike) == 1 and self.before.cuts.levels != cuts.levels:
                self.test = self.test.edited(cuts=cuts.edited(levels=alike.pop()))

    def table_checks(self, project: Project) -> list[TableCheck]:
        """Make a check of each conversion table against the slope and intercept that came with it."""
        if not (self._linear and self.test.bank.items):
            return []
        scale = self._linear[1]
        earlier = [each for each in project.analyses_of(self.test) if isinstance(each, TableCheck)]
        checks: list[TableCheck] = []
        for form, (_, published) in self._tables.items():
            name = unused_name(f"Conversion table {form or ''}".strip(), [each.name for each in earlier])
            check = next((each for each in earlier if each.form == form and not each.table), None)
            check = check or TableCheck(test=self.test.id, name=name, form=form)
            checks.append(check.edited(slope=scale.slope, intercept=scale.intercept, csems=published.csems))
        return checks

    @contextmanager
    def _reading(self, part: Part) -> Iterator[None]:
        """Record an InputError as the part's problem, without the name of the file, which is shown beside it."""
        try:
            yield
        except InputError as error:
            cause = re.sub(rf'^{re.escape(part.sheet.file.name)}(, "[^"]*")?[:,] ', "", str(error))
            self.problems[part] = capitalised(cause)

    def _take_items(self, parts: Sequence[Part], attribute_sheets: Sequence[Sheet]) -> None:
        reader, sources = self._readers.items, self.sources["items"]
        banks: list[tuple[str, Bank]] = []
        for part in parts:
            with self._reading(part):
                rivals = [other for other in sources if other.sheet is not part.sheet]
                _require_first([other for other in rivals if other.named.form == part.named.form], "items")
                attributes = reader.attributes_for(part.sheet, attribute_sheets)
                self.attribute_sheets.update(attributes)
                found = reader.read(part, attributes, self._choices.mapping, self._asker)
                bank = merged([bank for _, bank in (*banks, *found.banks)])
                banks += found.banks
                self.test = with_bank(self.before, bank)
                self._forms = _forms(bank, banks, named=_OPERATIONAL in self.before.forms)
                self.test = self.test.edited(forms={**self.before.forms, **self._forms})
                sources.append(part)
                self.remarks[part] = ". ".join([wording.items(merged([own for _, own in found.banks])), *found.notes])
                self.warnings += found.bad_rows
        if sources:
            self.warnings += import_warnings(self.test, self.test.bank, "replace")

    def _take_scale(self, conversions: Sequence[Part], constants: Sequence[Part]) -> None:
        """Take the conversion tables, which give the official scores, or else the slope and intercept."""
        for part in constants:
            with self._reading(part):
                assert part.table is not None
                for scale in scales_in(part.table, lambda _: self.test.name).values():
                    _require_first([self._linear[0]] if self._linear and self._linear[1] != scale else [], "scale")
                    self._linear, self.remarks[part] = (part, scale), wording.scale(scale)
        for part in conversions:
            with self._reading(part):
                self._take_table(part)
        if self._linear and not conversions:
            if isinstance(self.test.scale, TableScale):  # one that the test has already is still the official one
                return
            self.test = self.test.edited(scale=self._linear[1])
            self.sources["conversion"].append(self._linear[0])

    def _take_table(self, part: Part) -> None:
        assert part.table is not None
        form = self._form_of(part)
        _require_first([self._tables[form][0]] if form in self._tables else [], "conversion table")
        tables = {**self._tables, form: (part, read_published_table(part.sheet.file, part.table))}
        _require_rising(tables[form][1])
        earlier = self.before.scale.tables if isinstance(self.before.scale, TableScale) else {}
        if self._forms:  # a table that was for all of the earlier items is for none of the new forms
            earlier = {name: own for name, own in earlier.items() if name is not None}
        rows = {**earlier, **{name: published.table for name, (_, published) in tables.items()}}
        (main, table), *others = sorted(rows.items(), key=lambda pair: pair[0] is not None)
        ends = {"lowest": self._linear[1].lowest, "highest": self._linear[1].highest} if self._linear else {}
        other_forms = [FormTable.checked(form=name, table=own) for name, own in others]
        self.test = self.test.edited(scale=TableScale.checked(form=main, table=table, other_forms=other_forms, **ends))
        if form == main:
            self.level_cuts = raw_cuts_in(part.table)
        self._tables, self.remarks[part] = tables, wording.table(rows[form])
        self.sources["conversion"].append(part)

    def _form_of(self, part: Part) -> str | None:
        """Find the form that a part is for. Raises InputError if it names none of the test's several."""
        forms = self.test.forms
        if named := [name for name in forms if part.named.form and form_code(name) == part.named.form]:
            return named[0]
        if len(self._forms) == 1:
            return next(iter(self._forms))
        if len(forms) > 1 and (part.named.form or self.sources["items"]):
            raise InputError(f"The test has the forms {listed(list(forms))}, and this names none of them.")
        return main_form(self.test)

    def _take_cuts(self, parts: Sequence[Part]) -> None:
        for part in parts:
            with self._reading(part):
                if cuts := self._cuts_of(part):
                    # Each form may repeat the test's cuts.
                    _require_first(self.sources["cuts"] if cuts.values != self.test.cuts.values else [], "cuts")
                    self._set_cuts(part, cuts)
                    self.remarks[part] = "; ".join(filter(None, (wording.cuts(cuts), self.remarks.get(part))))
        # Raw cuts that were set on the earlier items say nothing of the new ones.
        outdated = self.before.cuts.metric == "raw" and self.sources["items"] and not self.sources["cuts"]
        lacks_cuts = outdated or not self.test.cuts.values
        if self.level_cuts and lacks_cuts and not any(part in self.problems for part in parts):
            self._set_cuts(self._tables[main_form(self.test)][0], self.level_cuts)

    def _set_cuts(self, part: Part, cuts: Cuts) -> None:
        """Set the cuts. The conversion table may name their levels, or at least the lowest, which has no cut."""
        shown = self.level_cuts.levels if self.level_cuts else None
        if shown and len(shown) == len(cuts.level_names) and (cuts.levels or shown)[1:] == shown[1:]:
            cuts = cuts.edited(levels=shown)
        self.test = self.test.edited(cuts=with_level_names_kept(cuts, self.test.cuts))
        self.sources["cuts"].append(part)

    def _cuts_of(self, part: Part) -> Cuts | None:
        """Read a part's cuts. Where its headings name no metric, the numbers settle that, or else the analyst does."""
        try:
            cuts, states_metric = read_part_cuts(part, self.test.name)
        except NoCuts:
            if part in self.remarks:  # it gave a slope and an intercept
                return None
            raise
        if not states_metric:
            cuts = cuts.edited(metric=metric_of(cuts.values, self.test) or self._asker.provisional(CUTS_METRIC))
        return without_floor(cuts, self.test.scale)

    def _take_students(self, part: Part, siblings: Sequence[Part]) -> None:
        test = self.test
        by_table = isinstance(test.scale, TableScale)
        found = self._readers.students.read(part, siblings, self._choices, by_table=by_table)
        metric = found.metric or self._asker.provisional(SCORES_METRIC)
        population = StudentPopulation(students=found.students, metric=metric)
        if isinstance(test.population, StudentPopulation):
            population = population.edited(form=test.population.form, prior=test.population.prior)
        # A raw score means nothing without its form, whereas the forms of a test share one scale.
        if test.forms and (part.named.form or (metric == "raw" and population.form is None)):
            population = population.edited(form=self._form_of(part))
        elif len(test.forms) > 1 and population.form is None:
            self.warnings.append(
                f"The students are taken to have had {main_form(test)}. Choose another under Population."
            )
        if metric == "theta" or (metric == "scale" and not by_table):
            population = population.edited(estimator=estimator_of(found, self._asker))
        self.test = test.edited(population=population)
        self.sources["students"].append(part)
        self.student_columns = found.columns
        self.remarks[part] = wording.students(found.students, found.columns)
        if found.students.missing:
            self.warnings.append(f"No score, and so left out: {counted(found.students.missing, 'student')}.")


def _require_first(earlier: Sequence[Part], what: str) -> None:
    if earlier:
        raise InputError(f"The test already takes its {what} from {earlier[0].place}. Leave one out, or move it.")


def _require_rising(published: PublishedTable) -> None:
    """Refuse a table that cannot be a reporting scale, and point to the check, which takes any table."""
    try:
        TableScale.checked(table=published.table)
    except InputError as error:
        advice = "Leave it out here. To see which rows are wrong, import it afterwards under Checks > Conversion table."
        raise InputError(f"{error} {advice}") from error


def _forms(bank: Bank, banks: Sequence[tuple[str, Bank]], *, named: bool) -> dict[str, tuple[str, ...]]:
    """Make the forms of a bank whose parts are `banks`, by form code. Field-test items are on none.

    Forms that differ only in those are one. There are none if every student takes all the active items, unless
    that form is to be `named` because the test has it from an earlier delivery.
    """
    scored = {item.id for item in bank.items if not is_field_test(item, bank.attribute_names)}
    forms = {}
    for code in dict.fromkeys(code for code, _ in banks if code):
        members = {item.id for own, each in banks if own in (code, "") for item in each.items}
        forms[f"Form {code}"] = tuple(item.id for item in bank.items if item.id in members and item.id in scored)
    if len(set(forms.values()) - {()}) > 1:
        return {name: ids for name, ids in forms.items() if ids}
    whole = all(item.id in scored for item in bank.items if item.active)
    if not scored:
        return {}
    return {} if whole and not named else {_OPERATIONAL: tuple(item.id for item in bank.items if item.id in scored)}
