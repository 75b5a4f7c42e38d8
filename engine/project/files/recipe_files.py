"""Reading the tables that a recipe names, each by a path or as {"file": path} with further keys."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeGuard

from pydantic import Field, field_validator

from engine.analyses.year.settings import LastYear
from engine.classification.settings import Cuts
from engine.errors import InputError, listed, located
from engine.importing.answers import Answers
from engine.importing.banks import Tell, load_bank
from engine.importing.blueprints import BlueprintFile
from engine.importing.consortium_table import SubjectGrade
from engine.importing.conversion import Rows
from engine.importing.delivery.choices import Holds
from engine.importing.delivery.cuts import read_part_cuts
from engine.importing.delivery.finding import conversion_of, own_part, table_of
from engine.importing.delivery.parts import parts_of
from engine.importing.delivery.sheets import Sheet, sheets_of
from engine.importing.designation import designation
from engine.importing.document import MAX_BYTES, MAX_SMALL_BYTES, InputFile
from engine.importing.layout import HiddenRows, key
from engine.importing.response_layout import ResponseLayout, outline_responses
from engine.importing.responses import read_responses
from engine.importing.table import chosen_sheet
from engine.irt.bank import Bank
from engine.irt.responses import Responses
from engine.irt.scales import Metric
from engine.model.sources import Sources
from engine.model.test import Test
from engine.project.files.last_year import read_last_year
from engine.settings import Settings

_KEPT_WORKBOOKS = 4


class TableFile(Settings):
    """A table's file as a recipe names it, with the workbook's sheet and what to do with its hidden rows."""

    file: str
    sheet: str | None = None
    hidden_rows: HiddenRows | None = None

    @classmethod
    def of(cls, entry: str | dict[str, Any]) -> Self:
        """Validate a recipe's entry, which is a path or has a "file". Raises InputError."""
        return cls.checked(file=entry) if isinstance(entry, str) else cls.checked(**entry)


class _BankFile(Answers):
    """A recipe's "bank": its file, any files of steps or attributes, and the answers to what they leave open."""

    file: str
    companions: tuple[str, ...] = Field((), alias="with")


class _ResponseFile(TableFile, ResponseLayout):
    @field_validator("no_response", mode="before")
    @classmethod
    def _as_text(cls, codes: Any) -> Any:
        """Turn codes into text. A code such as 9 is naturally written without quotes."""
        return [str(code) if type(code) is int else code for code in codes] if isinstance(codes, list) else codes


class _BlueprintTable(TableFile):
    subject: str = ""
    grade: str | int = ""


class _CutsFile(TableFile):
    metric: Metric | None = None


def names_file(entry: object) -> TypeGuard[str | dict[str, Any]]:
    """Say whether a recipe's entry names a file, rather than holding the table itself."""
    return isinstance(entry, str) or (isinstance(entry, dict) and "file" in entry)


def named_test(sources: Sources, name: str, purpose: str = "") -> Test:
    """Give the test that a recipe names. Raises InputError, which says what it was wanted for, if there is none."""
    tests = {test.name: test for test in sources.tests}
    if name not in tests:
        raise InputError(f'There is no test named "{name}"{purpose}. The tests are {listed(list(tests))}.')
    return tests[name]


@dataclass(frozen=True)
class RecipeFolder:
    """The `folder` of a recipe, from which its files are opened. `tell` is given notes on how they were read.

    Where the recipe names no sheet of a workbook, the one that is named for the `test` is read.
    """

    folder: Path
    tell: Tell | None = None
    test: str = ""
    # The latest workbooks with their sheets, since one test after another reads from them.
    _workbooks: dict[Path, tuple[InputFile, list[Sheet]]] = field(default_factory=dict, repr=False)

    def path(self, name: str) -> Path:
        """Give the path of a file that the recipe names, with either kind of slash."""
        return self.folder / name.replace("\\", "/")

    def note(self, text: str) -> None:
        """Pass a note on to the analyst, unless it is empty."""
        if text and self.tell:
            self.tell(text)

    def open(self, source: TableFile, most_bytes: int = MAX_SMALL_BYTES, holds: Holds | None = None) -> InputFile:
        """Open a table's file, with only its chosen sheet. `holds` is the kind of table. Raises InputError."""
        document, sheets = self._opened(source.file, most_bytes)
        return self._narrowed(document, source, self._sheet(source, sheets, holds))

    def bank(self, entry: object) -> Bank:
        """Read the item file that a recipe's entry describes. Raises InputError."""
        if not isinstance(entry, dict):
            raise InputError('Write it as {"file": "items.csv"}.')
        source = _BankFile.checked(**entry)
        answers = Answers.checked(**{key: getattr(source, key) for key in Answers.model_fields})
        document, sheets = self._opened(source.file, MAX_SMALL_BYTES)
        if answers.sheet is None and sheets:
            with suppress(InputError):  # the importer then asks which sheet it is
                answers = answers.edited(sheet=self._sheet(TableFile(file=source.file), sheets, "items"))
        return load_bank(document, companions=list(map(self.path, source.companions)), answers=answers, tell=self.tell)

    def _sheet(self, source: TableFile, sheets: Sequence[Sheet], holds: Holds | None) -> str | None:
        """Give the sheet that the recipe names, or else the test's own, or None. Raises InputError."""
        if source.sheet is not None or not sheets:
            return source.sheet
        if holds is None:
            own = [sheet for sheet in sheets if sheet.named and sheet.named == designation(self.test)]
            return own[0].title if len(own) == 1 else None
        sheet = own_part(sheets, holds, self.test).sheet
        return sheet.title if len(parts_of(sheet, holds)) == 1 else None  # or other tests' rows would be read too

    def conversion(self, entry: str | dict[str, Any], form: str | None) -> Rows:
        """Read the conversion table of the test's `form`. Raises InputError."""
        return conversion_of(self._holding(TableFile.of(entry), "conversion", form), self.test, form)

    def cuts(self, entry: dict[str, Any]) -> Cuts:
        """Read the test's cuts from the file that a recipe's "cuts" name. Raises InputError."""
        source = _CutsFile.of(entry)
        part = table_of(self._holding(source, "cuts"), "cuts", self.test)
        cuts, states_metric = read_part_cuts(part, self.test, source.metric)
        if not states_metric:
            raise InputError(f'{source.file} does not say what the cuts are on. Give "metric" beside "file".')
        return cuts

    def _holding(self, source: TableFile, holds: Holds, form: str | None = None) -> InputFile:
        """Open the sheet that has the test's table, perhaps among those of other tests."""
        document, sheets = self._opened(source.file, MAX_SMALL_BYTES)
        if source.sheet is None and sheets:
            source = source.edited(sheet=own_part(sheets, holds, self.test, form).sheet.title)
        return self._narrowed(document, source, source.sheet)

    def _narrowed(self, document: InputFile, source: TableFile, sheet: str | None) -> InputFile:
        document = document.with_hidden_rows(source.hidden_rows)
        if sheet := chosen_sheet(document, sheet):
            document = document.with_only(sheet)
        self.note(document.hidden_warning())
        return document

    def _opened(self, name: str, most_bytes: int) -> tuple[InputFile, list[Sheet]]:
        """Open a file, and list its sheets if it has several."""
        path = self.path(name)
        if (found := self._workbooks.pop(path, None)) is None:
            file = InputFile.open(path, most_bytes)
            found = file, sheets_of([file]) if len(file.sheets) > 1 else []
        found[0].require_size(most_bytes)
        if found[1]:
            self._workbooks[path] = found
            for older in list(self._workbooks)[:-_KEPT_WORKBOOKS]:
                del self._workbooks[older]
        return found

    def responses(
        self,
        entry: str | dict[str, Any],
        bank: Bank,
        *,
        form: Sequence[str] | None = None,
        groups: Sequence[str] = (),
        usual_groups: Sequence[str] = (),
    ) -> Responses:
        """Read a file of responses with its `groups`, and with those of `usual_groups` that it has."""
        source = _ResponseFile.of(entry)
        document = self.open(source, MAX_BYTES)
        found = outline_responses(document, chosen_sheet(document, None), bank, form, source)
        present = set() if found.shape == "fixed" else set(map(key, found.headings))
        groups = [*groups, *(name for name in usual_groups if key(name) in present)]
        responses = read_responses(document, bank, form=form, groups=groups, layout=source)
        if responses.source and found.shape != "wide":
            self.note(f"{document.name}: {responses.source.reading}.")
        return responses


def _responses_entry(entry: dict[str, Any]) -> str | dict[str, Any]:
    if not names_file(source := entry.get("responses")):
        raise InputError('Write it as the name of a file, or as {"file": "responses.csv"}.')
    return source


class _Groups(Settings):
    groups: tuple[str, ...]


@dataclass
class AnalysisFiles:
    """The reader of the files that one `test`'s analyses name. `RecipeFiles` describes its methods.

    `student_groups` are the group columns of the test's students. Analyses that span tests are given all `tests`, and
    cannot name files of their own.
    """

    folder: RecipeFolder
    test: Test
    student_groups: Sequence[str]
    tests: Sequence[Test] = ()
    # The test's name for each reading of responses so far. Several analyses often name one large file.
    _response_names: dict[str, str] = field(default_factory=dict, repr=False)

    def blueprint(self, entry: object) -> object:
        if not names_file(entry):
            return entry
        with located("blueprint"):
            source, bank = _BlueprintTable.of(entry), self._bank()
            file = BlueprintFile(self.folder.open(source))
            part = file.part(bank, SubjectGrade(source.subject, str(source.grade)))
            if len(file.parts) > 1:
                self.folder.note(f"{source.file}: The rules for {part} were read.")
            for note in file.notes:
                self.folder.note(note)
            return file.blueprint(bank, part)

    def bank(self, entry: dict[str, Any], key: str) -> Bank:
        with located(key):
            return self.folder.bank(entry[key])

    def responses(self, entry: dict[str, Any], *, form: str | None = None, grouped: bool = False) -> str:
        with located("responses"):
            source = _responses_entry(entry)
            groups: Sequence[str] = ()
            usual = self.student_groups if grouped else ()
            if grouped and "groups" in entry:
                groups, usual = _Groups.checked(groups=entry.pop("groups")).groups, ()
            ids = self.test.forms.get(form or "")
            if (reading := repr((source, ids, groups, usual))) in self._response_names:
                return self._response_names[reading]
            responses = self.folder.responses(source, self._bank(), form=ids, groups=groups, usual_groups=usual)
        self._response_names[reading] = self.keep(responses)
        return self._response_names[reading]

    def response_file(self, entry: dict[str, Any]) -> tuple[InputFile, ResponseLayout]:
        with located("responses"):
            source = _ResponseFile.of(_responses_entry(entry))
            return self.folder.open(source, MAX_BYTES), source

    def keep(self, responses: Responses) -> str:
        self.test, name = self.test.with_responses(responses)
        return name

    def open(self, entry: dict[str, Any], key: str, *, large: bool = False) -> InputFile | None:
        if not names_file(source := entry.get(key)):
            return None
        with located(key):
            return self.folder.open(TableFile.of(source), MAX_BYTES if large else MAX_SMALL_BYTES)

    def last_year(self, entry: dict[str, Any], key: str) -> LastYear:
        with located(key):
            if not isinstance(name := entry.get(key), str):
                raise InputError('Give the name of a saved project, such as "2026.cutline".')
            return read_last_year(self.folder.path(name))

    def reporting_categories(self, attribute: str) -> None:
        self.test = self.test.edited(reporting_categories=self.test.reporting_categories or attribute)

    def _bank(self) -> Bank:
        if not self.test.bank.items:
            raise InputError('It refers to items, so the test needs a "bank".')
        return self.test.bank
