"""The sheets of a delivery, with what each holds and which test its name points to."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path, PurePath

from engine.errors import InputError
from engine.importing.answers import Answers
from engine.importing.conversion import RAW_HEADINGS, SCALE_HEADINGS, side_by_side
from engine.importing.cut_ranges import LEVEL_HEADINGS, RANGE
from engine.importing.cuts import CUT_TABLE_HEADINGS, SLOPE_HEADINGS
from engine.importing.delivery.choices import Holds, SheetKey
from engine.importing.designation import Designation, designation, designation_in
from engine.importing.document import MAX_SMALL_BYTES, InputFile
from engine.importing.formats import winsteps
from engine.importing.headings import Top
from engine.importing.importer import Importer, is_program_output
from engine.importing.layout import headed, key, words
from engine.importing.mapper import ID_HEADINGS
from engine.importing.naming import FORM_HEADINGS, naming_columns, subject_and_grade
from engine.importing.people import names_people
from engine.importing.reading import ItemFile
from engine.importing.stacked import repeats_headings
from engine.importing.students import outline
from engine.importing.table import read_top
from engine.numbers import MISSING, parse_number
from engine.ordering import in_natural_order
from engine.progress import Progress

MAX_FILES = 200
MAX_TOTAL_BYTES = 800_000_000
MAX_SHEETS = 1000
MAX_PARTS = 5000

_ITEM_IDS = tuple(heading for heading in ID_HEADINGS if heading not in ("id", "name", "label"))
_PARAMETERS = ("a", "b", "difficulty")
_EXPECTED = (*_ITEM_IDS, *_PARAMETERS, *RAW_HEADINGS, *SCALE_HEADINGS, *CUT_TABLE_HEADINGS, "theta", "se")
_ITEM_SCORES = {*"0123456789", *MISSING}
_FEWEST_ITEMS = 5
_CUT_WORD = re.compile(r"cuts?|cutscores?|cutpoints?")
_RESULT_WORD = re.compile(r"mean|sd|percent(age)?|pct")
_LEVEL_WORD = re.compile(r"basic|proficient|advanced|meets?|met|exceed(s|ed)|approach(es|ing|ed)|mastery|levels?")


@dataclass(frozen=True, eq=False)
class Sheet:
    """One sheet of a workbook, or the whole of another file. `file` has no other sheet."""

    key: SheetKey
    file: InputFile

    @property
    def title(self) -> str:
        """The sheet's own name, which is empty unless the file is a workbook."""
        return self.key[1]

    @property
    def place(self) -> str:
        """The file and the sheet, as a message names them."""
        return f'{self.file.name}, sheet "{self.title}"' if self.title else self.file.name

    @cached_property
    def top(self) -> Top:
        """The titles, headings and first rows. All are empty for a file that is no table."""
        with suppress(InputError):
            if top := read_top(self.file, self.title, _EXPECTED):
                return top
        return Top((), [], [], 1, 0)

    def find(self, *synonyms: str) -> str | None:
        """Find the heading that matches the earliest of `synonyms`, whatever its case, spaces and punctuation."""
        return headed(self.top.headings, synonyms)

    def first_cells(self, heading: str) -> list[str]:
        """List a column's cells in the first rows."""
        j = self.top.headings.index(heading)
        return [row[j] if j < len(row) else "" for row in self.top.body]

    @cached_property
    def named(self) -> Designation:
        """The test that the sheet's name gives, with what it lacks taken from the file's name and from the titles."""
        own = designation(self.title).completed_by(designation(PurePath(self.file.name).stem))
        return own.completed_by(self.titled)

    @cached_property
    def titled(self) -> Designation:
        """The grades and subjects in the titles above the headings."""
        return designation_in(" ".join(self.top.titles))

    @cached_property
    def naming(self) -> list[str]:
        """The columns that name each row's test. One such as "Assessment" counts only if it tells tests apart."""
        parts = [name for name in subject_and_grade(self.find) if not self._holds_strands(name)]
        whole = [name for name in naming_columns(self.find) if name not in subject_and_grade(self.find)]
        named = [designation(cell) for name in whole for cell in self.first_cells(name) if cell]
        if not parts or (named and all(each.is_complete for each in named)):
            return whole
        return (
            parts if len(parts) > 1 or (len(set(named)) < 2 and not any(n.subjects for n in named)) else whole + parts
        )

    @cached_property
    def holds(self) -> Holds:
        """What the sheet appears to hold. A table of item ids with no parameters that can be read holds attributes."""
        if self.has_steps:
            return "attributes"
        if self._is_program_output() or (self.find(*_ITEM_IDS, *_PARAMETERS) and self._has_items()):
            return "items"
        if self.find(*_ITEM_IDS):
            return "attributes"
        if not any(map(names_people, self.top.headings)):
            if self._has_conversion():
                return "conversion"
            if self._has_cuts():
                return "cuts"
        with suppress(InputError):
            if outline(self.file).usual_score("scale"):
                return "students"
        if self._has_items():
            return "items"
        if self._mentions(_CUT_WORD, [self.title or self.file.name, *self.top.titles]):
            return "cuts"
        return "attributes" if self.find("id") else "nothing"

    @cached_property
    def has_steps(self) -> bool:
        """Whether it is a Winsteps SFILE, which has the steps of another file's items."""
        with suppress(InputError):
            return winsteps.is_structure_file(self._as_item_file())
        return False

    @property
    def why_nothing(self) -> str:
        """What to say of the sheet if it is taken to hold nothing."""
        scored = [name for name in self.top.headings if {"0", "1"} <= set(self.first_cells(name)) <= _ITEM_SCORES]
        if len(scored) >= _FEWEST_ITEMS:
            return "It looks like responses to items. Import those afterwards, into the analysis that uses them."
        return "No table was recognised in it."

    def _holds_strands(self, heading: str) -> bool:
        """Whether a "Content Area" column divides the sheet's own subject, as into Algebra and Geometry."""
        if key(heading) != "contentarea" or not self.named.subjects:
            return False
        return not any(designation(cell).is_unrelated_to(self.named) for cell in self.first_cells(heading))

    def _as_item_file(self) -> ItemFile:
        return ItemFile(self.file, self.title or None, [], Answers())

    def _is_program_output(self) -> bool:
        return not self._is_too_large() and is_program_output(self._as_item_file())

    def _is_too_large(self) -> bool:
        """Whether it is a larger file than one of items can be. A workbook's size is not that of its sheets."""
        return not self.file.is_workbook and self.file.size > MAX_SMALL_BYTES

    def _has_items(self) -> bool:
        return not self._is_too_large() and not Importer(self.file).preview(Answers(hidden_rows="read")).refusal

    def _has_conversion(self) -> bool:
        """Whether the raw scores run on by ones, as in no file of students."""
        beside = side_by_side(self.top.headings)
        raw = next(iter(beside.values()), None) or (self.find(*SCALE_HEADINGS) and self.find(*RAW_HEADINGS, "score"))
        if not raw:
            return False
        ends = [found.groups() if (found := RANGE.fullmatch(cell)) else (cell,) for cell in self.first_cells(raw)]
        scores = [score for each in ends for end in each if (score := parse_number(end)) is not None]
        steps = [abs(second - first) for first, second in pairwise(scores)]
        return len(steps) > 3 and 2 * steps.count(1) > len(steps)

    def _has_cuts(self) -> bool:
        """Whether the headings speak of cuts, and each row is another test or level, as in no file of students."""
        level = self.find(*LEVEL_HEADINGS)
        others = [heading for heading in self.top.headings if heading != level]
        is_summary = self._mentions(_RESULT_WORD, others) or any("%" in heading for heading in others)
        of_levels = (level or self._mentions(_LEVEL_WORD, others)) and not is_summary
        if not (of_levels or self.find(*SLOPE_HEADINGS) or self._mentions(_CUT_WORD, others)):
            return False
        if any(repeats_headings(row, self.top.headings) for row in self.top.body):
            return True
        telling = [*self.naming, *filter(None, (level, self.find(*FORM_HEADINGS), self.find("name")))]
        columns = [self.first_cells(name) for name in telling]
        for k, cells in enumerate(columns[: len(self.naming)] if level else ()):  # a test may be named just once
            columns[k] = list(accumulate(cells, _or_above))
        rows = list(zip(*columns, strict=True)) or [()] * len(self.top.body)
        return len(set(rows)) == len(rows) > 0

    @staticmethod
    def _mentions(word: re.Pattern[str], texts: Collection[str]) -> bool:
        return any(word.fullmatch(each) for text in texts for each in words(text))


def _or_above(above: str, cell: str) -> str:
    return cell or above


def open_files(paths: Sequence[Path], progress: Progress) -> list[InputFile]:
    """Open files in the order of their names. Raises InputError."""
    if len(paths) > MAX_FILES:
        raise InputError(f"At most {MAX_FILES} files can be imported together.")
    with suppress(OSError):  # opening the file says what is wrong with it
        _require_total(sum(path.stat().st_size for path in paths))
    by_name = {str(path): path for path in paths}
    files: list[InputFile] = []
    for name in in_natural_order(by_name):
        files.append(InputFile.open(by_name[name]))
        _require_total(sum(file.size for file in files))  # workbooks are larger once unpacked
        progress.advance(1 / len(by_name))
    return files


def _require_total(size: int) -> None:
    if size > MAX_TOTAL_BYTES:
        raise InputError(f"Files that are imported together can hold at most {MAX_TOTAL_BYTES // 10**6} MB in all.")


def sheets_of(files: Sequence[InputFile]) -> list[Sheet]:
    """List the sheets of some files, in order. Raises InputError if there are too many."""
    if (count := sum(len(file.sheets) or 1 for file in files)) > MAX_SHEETS:
        raise InputError(f"These files have {count:,} sheets, and at most {MAX_SHEETS:,} can be imported at once.")
    return [
        Sheet((number, title), file.with_only(title) if title else file)
        for number, file in enumerate(files)
        for title in file.sheets or ("",)
    ]
