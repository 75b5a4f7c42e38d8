"""The importer of item files, which works in stages so that the import dialog can ask questions.

    importer = Importer(InputFile.open(path, MAX_SMALL_BYTES), companions)    # or InputFile.pasted(text)
    preview = importer.preview(Answers())    # again after each answer
    if preview.ready: use preview.banks

Nothing here changes a project, so a failed import leaves it as it was.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.errors import InputError, counted, listed, located
from engine.importing.answers import Answers, ColumnMapping, ImportQuestion, Role
from engine.importing.attributes import join_attributes, unify_spellings
from engine.importing.document import InputFile
from engine.importing.formats import (
    agencies,
    bilog,
    catr,
    flexmirt,
    ltm,
    mirt,
    own,
    parscale,
    plain,
    positional,
    refused,
    tam,
    wingen,
    winsteps,
)
from engine.importing.layout import key
from engine.importing.mapped import named_roles
from engine.importing.questions import about_hidden_rows, about_part, apply_answers, equations, is_answered
from engine.importing.reading import ItemFile, Reading
from engine.importing.rows import RowProblem, find_problems, switched_off
from engine.importing.table import FileTable, chosen_sheet, require_rows
from engine.importing.unscored import hold_unscored
from engine.importing.weights import take_weights
from engine.irt.bank import MAX_ITEMS, Bank, Source
from engine.ordering import in_natural_order

MAX_SPLITS = 200
MAX_COMPANIONS = 20
SPLIT_SEPARATOR = " / "  # between the values of two columns

# Programs' own layouts come first: they need not be tables at all.
_PROGRAMS = (parscale, bilog, winsteps, wingen, flexmirt)
_TABLES = (own, positional, agencies, mirt, ltm, catr, tam)
# The headings of attributes that can tell pools apart.
_POOLS = r".*(grade|pool|form|subject|test|level|year|admin|course).*"


@dataclass
class ImportPreview:
    """The outcome of reading an item file under some answers. It is filled in as far as the reading got."""

    format: str = ""
    refusal: str = ""  # why the file cannot be read under these answers, with its name
    table: FileTable | None = None  # for the column mapper, where the file is a table
    mapping: ColumnMapping | None = None  # the one in force, or a proposal to start from
    decimal_mark: str = "."
    unit: str = "line"  # what the numbers in `problems` count
    questions: list[ImportQuestion] = field(default_factory=list)  # all that the file raises, answered or not
    unanswered: list[ImportQuestion] = field(default_factory=list)
    equations: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    attribute_names: tuple[str, ...] = ()  # what the file can be split by
    pools: str = ""  # an attribute that separates the rows that repeat an id
    row_count: int = 0
    is_rasch: bool = False  # no item has a slope other than 1
    problems: list[RowProblem] = field(default_factory=list)
    # The banks by split value, or one under "". There are none while a question is open. Bad rows are left out, unless
    # they are switched off.
    banks: dict[str, Bank] = field(default_factory=dict)
    ready: bool = False  # nothing is open, and the user has said what becomes of any bad rows


class Importer:
    """An item file and its companion files, which are loaded once and can then be read under any answers.

    A companion is a Winsteps SFILE, or a table of item or passage attributes. Raises InputError if there are too many.
    """

    def __init__(self, document: InputFile, companions: Sequence[InputFile] = ()) -> None:
        self.document, self.companions = document, tuple(companions)
        require_companions(len(self.companions))

    def preview(self, answers: Answers) -> ImportPreview:
        """Read the file under these answers. A large file takes a second, so the window calls this on a worker.

        It never raises InputError. The message is in the preview's `refusal` instead.
        """
        preview = ImportPreview(unit="line" if self.document.is_text else "row")
        try:
            self._fill(preview, answers)
        except InputError as error:
            preview.refusal, preview.banks = str(error), {}
        preview.unanswered = [question for question in preview.questions if not is_answered(question, answers)]
        return preview

    def _fill(self, preview: ImportPreview, answers: Answers) -> None:
        document, *companions = (
            each.with_hidden_rows(answers.hidden_rows) for each in (self.document, *self.companions)
        )
        if len(document.sheets) > 1:
            preview.questions.append(about_part("sheet", "The workbook has several.", document.sheets))
            if answers.sheet is None:
                return
        require_rows(document, chosen_sheet(document, answers.sheet), MAX_ITEMS)
        if hidden := document.hidden_count(answers.sheet) + sum(other.hidden_count() for other in companions):
            preview.questions.append(about_hidden_rows(hidden))
        file = ItemFile(document, answers.sheet, companions, answers)
        reading = _recognise(file, preview)
        preview.format, preview.notes = reading.format, reading.notes
        preview.questions += reading.questions
        preview.mapping, preview.decimal_mark = reading.mapping or preview.mapping, reading.decimal_mark
        with located(document.name):
            if not reading.items:
                raise InputError("There are no items in the file.")
            group = _choose_group(reading, answers, preview)
            preview.questions += apply_answers(reading, answers)
        preview.equations, preview.row_count = equations(reading.items), len(reading.items)
        preview.is_rasch = all(item.a in (None, 1) for item in reading.items)
        join_attributes(reading, file.companions)
        unify_spellings(reading)
        hold_unscored(reading)
        with located(document.name):
            _read_weights_and_points(reading, answers, preview)
        preview.attribute_names = reading.attribute_names
        if all(is_answered(question, answers) for question in preview.questions):
            with located(document.name):
                self._build(preview, reading, answers, group)

    def _build(self, preview: ImportPreview, reading: Reading, answers: Answers, group: str) -> None:
        """Make the preview's banks and list their bad rows, once every question has been answered."""
        for value, rows in _split(reading, answers).items():
            problems = find_problems(reading, rows, preview.unit)
            preview.problems += problems.values()
            if answers.bad_rows == "switch off":
                items = switched_off({row: reading.items[row] for row in rows}, problems)
            else:
                items = [reading.items[row] for row in rows if row not in problems]
            fate = "switched off" if answers.bad_rows == "switch off" else "left out"
            how = [
                reading.format,
                answers.sheet and f"sheet {answers.sheet}",
                self.document.with_hidden_rows(answers.hidden_rows).hidden_note(answers.sheet),
                group and f"group {group}",
                answers.split_by and f"{answers.split_name} = {value}",
                *equations(items),
                problems and f"{counted(len(problems), 'bad row')} {fate}",
            ]
            sources = (
                Source(self.document.name, self.document.checksum, "; ".join(str(part) for part in how if part)),
                *(_companion_source(other.with_hidden_rows(answers.hidden_rows)) for other in self.companions),
            )
            preview.banks[value] = Bank(tuple(items), reading.attribute_names, sources)
        preview.problems.sort()
        if preview.problems and not answers.split_by:
            preview.pools = _pools(reading)
        decided = answers.bad_rows is not None or not preview.problems
        preview.ready = decided and any(bank.items for bank in preview.banks.values())


def require_companions(count: int) -> None:
    """Raise InputError if an item file cannot have so many companions."""
    if count > MAX_COMPANIONS:
        raise InputError(f"An item file can have at most {MAX_COMPANIONS} files of steps or attributes.")


def is_program_output(file: ItemFile) -> bool:
    """Whether a file has the layout of a calibration program's items, even if it cannot be read on its own."""
    try:
        return any(program.read(file) for program in _PROGRAMS)
    except InputError:
        return not winsteps.is_person_file(file)


def _companion_source(file: InputFile) -> Source:
    return Source(file.name, file.checksum, "; ".join(filter(None, ("Companion file", file.hidden_note()))))


def _recognise(file: ItemFile, preview: ImportPreview) -> Reading:
    """Read the items with the first reader that knows the format, or else as a plain table."""
    mapping = file.answers.mapping
    if mapping is None:
        refused.check_text(file)
        for program in _PROGRAMS:
            if reading := program.read(file):
                return reading
    table = preview.table = file.table
    preview.decimal_mark = table.decimal_mark
    if mapping is None:
        preview.mapping = ColumnMapping(roles=dict.fromkeys(table.names, "attribute"))
        for layout in _TABLES:
            if reading := layout.read(file):
                preview.mapping = _as_recognised(table, reading)
                return reading
    preview.mapping = plain.mapping_for(table, file.answers)
    if mapping is None:
        refused.check_table(table)
    return plain.read(table, file.answers)


def _read_weights_and_points(reading: Reading, answers: Answers, preview: ImportPreview) -> None:
    """Read the weights and check the points. Raises InputError if a role in `answers.columns` was not used."""
    table, mapping, names = preview.table, preview.mapping, reading.attribute_names
    given = named_roles(table, answers.mapping) if table is not None and answers.mapping else {}
    given |= {name: role for name in names if (role := answers.role_of(name))}
    roles, questions = take_weights(reading, given)
    preview.questions += questions
    if table is not None and mapping is not None:
        found = {name: role for name, role in roles.items() if name in table.names}
        preview.mapping = mapping = ColumnMapping(roles=mapping.roles | found)
    used = {key(name): role for name, role in ((mapping.roles if mapping else {}) | roles).items()}
    asked = {key(question.column) for question in reading.questions}
    for heading, role in answers.columns.items():
        if key(heading) not in used:
            raise InputError(f'There is no column "{heading}" to have the role {role}.')
        if used[key(heading)] != role and key(heading) not in asked:
            raise InputError(f'In this format ({reading.format}), "{heading}" cannot have the role {role}.')


def _pools(reading: Reading) -> str:
    """Find an attribute, such as a grade, that separates the rows that repeat an id. Gives "" if there is none.

    Of several, the one with the fewest values is chosen.
    """
    ids = [item.id for item in reading.items]
    counts = {}
    for place, name in enumerate(reading.attribute_names):
        if re.fullmatch(_POOLS, key(name)):
            values = [item.attributes[place] for item in reading.items]
            if len(set(ids)) < len(set(zip(ids, values, strict=True))) == len(ids):
                counts[name] = len(set(values))
    return min(counts, key=counts.__getitem__, default="")


def _as_recognised(table: FileTable, reading: Reading) -> ColumnMapping:
    """Propose roles for a table whose reader uses none, in case the table only looks like that format."""
    usual: dict[str, Role] = {"id": "id", "model": "model", "cats": "categories"}
    roles = {name: usual.get(k, "recognised") for name, k in zip(table.names, table.keys, strict=True)}
    return ColumnMapping(
        roles={name: "attribute" if name in reading.attribute_names else roles[name] for name in roles}
    )


def _choose_group(reading: Reading, answers: Answers, preview: ImportPreview) -> str:
    """Keep the rows of one calibration group, since items that groups share would count twice.

    A group is chosen by its label or by its number. Returns the label, or "" if none has been chosen.
    """
    groups = list(dict.fromkeys(group for group in reading.groups if group))
    if len(groups) > 1:
        preview.questions.append(
            about_part("group", "The run has several groups, each with its own item rows.", groups)
        )
    if answers.group is None:
        return ""
    known = {str(number): group for number, group in enumerate(groups, 1)} | {key(group): group for group in groups}
    chosen = answers.group if answers.group in groups else known.get(key(answers.group))
    if chosen is None:
        raise InputError(f'There is no group "{answers.group}". The groups are: {listed(groups, 12) or "none"}.')
    rows = [row for row, group in enumerate(reading.groups) if group in (chosen, "")]
    reading.items, reading.lines = [reading.items[row] for row in rows], [reading.lines[row] for row in rows]
    return chosen


def _split(reading: Reading, answers: Answers) -> dict[str, list[int]]:
    """List the rows of each bank in the file's order. The banks are in natural order, such as K, 3, 4, 10."""
    names = reading.attribute_names
    if answers.split_by is None:
        if answers.split_value is not None:
            raise InputError('"split_value" needs "split_by", the column that holds it.')
        return {"": list(range(len(reading.items)))}
    columns = [_attribute(names, name) for name in answers.split_columns]
    title = " and ".join(names[column] for column in columns)
    splits: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}
    for row, item in enumerate(reading.items):
        value = SPLIT_SEPARATOR.join(item.attributes[column] for column in columns)
        splits.setdefault(spellings.setdefault(value.casefold(), value), []).append(row)
    splits = {value: splits[value] for value in in_natural_order(splits)}
    if answers.split_value is not None:
        chosen = spellings.get(answers.split_value.strip().casefold())
        if chosen is None:
            raise InputError(f'No item has {title} "{answers.split_value}", only {listed(list(splits), 12)}.')
        return {chosen: splits[chosen]}
    if len(splits) > MAX_SPLITS:
        raise InputError(f'"{title}" has {len(splits):,} values, and at most {MAX_SPLITS} tests can be made.')
    return splits


def _attribute(names: Sequence[str], wanted: str) -> int:
    matches = [j for j, name in enumerate(names) if key(name) == key(wanted)]
    if not matches:
        raise InputError(f'There is no attribute "{wanted}". The file has: {listed(names, 12) or "none"}.')
    return names.index(wanted) if wanted in names else matches[0]
