"""The import of a whole delivery, which works in stages so that its dialog can ask questions.

    delivery = Delivery(files, project)
    preview = delivery.preview(Choices())    # again after each answer or correction
    if preview.project: use it

Nothing here changes the open project.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from engine.errors import InputError
from engine.importing.answers import ImportQuestion
from engine.importing.delivery.choices import LEFT_OUT, Asker, Choices, Holds
from engine.importing.delivery.items import ItemReader
from engine.importing.delivery.matching import Match, match, new_name
from engine.importing.delivery.parts import Part, parts_of
from engine.importing.delivery.sheets import MAX_PARTS, Sheet, sheets_of
from engine.importing.delivery.students import StudentReader
from engine.importing.document import InputFile
from engine.importing.importer import ImportPreview
from engine.importing.layout import key
from engine.importing.questions import about_hidden_rows
from engine.model.group_codes import is_usual_group
from engine.model.sources import MAX_TESTS
from engine.model.test import Test
from engine.progress import Progress
from engine.project.editing.bank_import import is_blank
from engine.project.editing.delivery.checks import Checker
from engine.project.editing.delivery.filling import Filling, Readers
from engine.project.model import Project


@dataclass
class Row:
    """What becomes of one part. `test` is LEFT_OUT if it goes nowhere, and `own_name` is that of a test it could start.

    `remark` says what was read or why nothing was. A row that `is_wrong` stops the import until it is left out.
    """

    part: Part
    test: str
    own_name: str
    remark: str
    is_wrong: bool = False


@dataclass
class DeliveryPreview:
    """The outcome of reading a delivery under some choices.

    `project` is the project after the import, and is None while a question is open or a row is wrong. `scores` and
    `groups` are the headings that the tables of students offer, each group with whether it is read.
    """

    rows: list[Row] = field(default_factory=list)
    tests: list[Filling] = field(default_factory=list)
    test_names: list[str] = field(default_factory=list)  # all that a part could go to
    questions: list[ImportQuestion] = field(default_factory=list)
    unanswered: list[ImportQuestion] = field(default_factory=list)
    scores: list[str] = field(default_factory=list)
    groups: dict[str, bool] = field(default_factory=dict)
    item_columns: ImportPreview | None = None  # of the first table of items that is wrong, or else of the first
    refusal: str = ""
    project: Project | None = None


class Delivery:
    """Some files that are to go into `project`. They are loaded once, and can then be read under any choices."""

    def __init__(self, files: Sequence[InputFile], project: Project) -> None:
        """Raises InputError if the files have too many sheets."""
        self.files = tuple(files)
        self._sheets = cache(lambda hidden: sheets_of([file.with_hidden_rows(hidden) for file in self.files]))
        self._parts = cache(parts_of)
        in_use = {key(each.column) for each in project.group_names().columns}
        self._readers = Readers(ItemReader(), StudentReader(lambda name: key(name) in in_use or is_usual_group(name)))
        self._checker = Checker()
        self._sheets("read")
        blank = [test for test in project.tests if is_blank(project, test)]
        self._project = project.without_test(blank[0]) if len(blank) == len(project.tests) == 1 else project

    @property
    def sheets(self) -> list[Sheet]:
        """The sheets of all the files."""
        return self._sheets("read")

    def preview(self, choices: Choices, progress: Progress | None = None) -> DeliveryPreview:
        """Read the files under these choices. It takes a second or more, so the window calls it on a worker.

        Raises InputError if they hold too many tables or tests.
        """
        progress, asker = progress or Progress(), Asker(choices.answers)
        parts = self._divided(choices, asker, progress)
        existing = {test.name: test for test in self._project.tests}
        matches = match(parts, list(existing), choices.goes_to, asker)
        goes_to = {part: matches.get(part.key, Match(LEFT_OUT)) for part in parts}
        names = list(dict.fromkeys(each.test for each in matches.values() if each.test != LEFT_OUT))
        preview = DeliveryPreview(test_names=list(dict.fromkeys((*existing, *names))))
        if len(preview.test_names) > MAX_TESTS:
            raise InputError(f"This would make {len(preview.test_names):,} tests, and a project can have {MAX_TESTS}.")
        for name in names:
            progress.check()
            filling = Filling(existing.get(name) or Test(name=name), self._readers, choices, asker)
            filling.fill([part for part in parts if goes_to[part].test == name], parts)
            filling.is_new = name not in existing
            if not asker.unanswered:
                filling.warnings += self._checker.warnings(filling, progress)
            preview.tests.append(filling)
        tests = [*existing.values(), *(filling.test for filling in preview.tests)]
        for filling in preview.tests:
            filling.name_lowest_level(tests)
        preview.rows = [_row(part, goes_to[part], preview) for part in parts]
        preview.questions, preview.unanswered = list(asker.questions.values()), asker.unanswered
        self._offer_columns(preview, choices)
        if preview.tests and not (preview.unanswered or any(row.is_wrong for row in preview.rows)):
            try:
                preview.project = self._imported(preview.tests)
            except InputError as error:
                preview.refusal = str(error)
        return preview

    def _divided(self, choices: Choices, asker: Asker, progress: Progress) -> list[Part]:
        """Settle what each sheet holds and what becomes of hidden rows, and divide the sheets into parts."""
        holds: list[Holds] = []
        for sheet in self.sheets:
            progress.check()
            holds.append(sheet.holds)
        if "items" not in holds:  # the item ids then stand beside parameters whose columns have yet to be given roles
            holds = ["items" if each == "attributes" else each for each in holds]
        holds = [choices.holds.get(sheet.key, each) for sheet, each in zip(self.sheets, holds, strict=True)]
        hidden = sum(s.file.hidden_count() for s, each in zip(self.sheets, holds, strict=True) if each != "nothing")
        sheets = self._sheets(asker.provisional(about_hidden_rows(hidden)) if hidden else "read")
        parts = []
        for sheet, each in zip(sheets, holds, strict=True):
            progress.check()
            parts += self._parts(sheet, each)
            if len(parts) > MAX_PARTS:
                raise InputError(
                    f"At most {MAX_PARTS:,} tables can be imported at once, counting each test's rows as one."
                )
        return parts

    def _offer_columns(self, preview: DeliveryPreview, choices: Choices) -> None:
        """List the columns that the analyst can choose for all tables at once. Headings that are alike count as one."""
        used = [row for row in preview.rows if row.test != LEFT_OUT]
        scores: dict[str, str] = {}
        groups: dict[str, tuple[str, bool]] = {}
        for part in (row.part for row in used if row.part.holds == "students"):
            with suppress(InputError):  # its row says why
                scores |= {key(name): name for name in self._readers.students.outline(part.sheet).numbers}
                groups |= {key(name): (name, usual) for name, usual in self._readers.students.groups(part).items()}
        preview.scores = list(scores.values())
        preview.groups = {n: usual if choices.groups is None else n in choices.groups for n, usual in groups.values()}
        if items := [row for row in used if row.part.holds == "items"]:
            shown = max(items, key=lambda row: row.is_wrong)
            preview.item_columns = self._readers.items.columns(shown.part.sheet, choices.mapping)

    def _imported(self, tests: Sequence[Filling]) -> Project:
        project = self._project
        for filling in tests:
            project = project.with_edited_test(filling.test)
            for check in filling.table_checks(project):
                project = project.with_analysis(check)
        return project


def _row(part: Part, found: Match, preview: DeliveryPreview) -> Row:
    filling = next((each for each in preview.tests if each.test.name == found.test), None)
    own_name = new_name(part, preview.test_names)
    if part.holds == "attributes":
        users = [each.test.name for each in preview.tests if part.sheet in each.attribute_sheets]
        remark = "Joined to the items by their ids." if users else "It does not list all the items of any sheet."
        return Row(part, users[0] if len(users) == 1 else "The tests of its items" if users else LEFT_OUT, "", remark)
    if filling is None:
        return Row(part, LEFT_OUT, own_name, part.problem or found.reason or part.sheet.why_nothing)
    problem = filling.problems.get(part)
    return Row(part, found.test, own_name, problem or filling.remarks.get(part, ""), problem is not None)
