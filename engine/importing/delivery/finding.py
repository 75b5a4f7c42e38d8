"""Finding one test's table in a workbook of many, for a recipe or for an import into that test alone."""

from collections.abc import Sequence

from engine.errors import InputError, listed
from engine.importing.conversion import Rows, read_conversion
from engine.importing.delivery.choices import Holds
from engine.importing.delivery.parts import Part, form_code, parts_of
from engine.importing.delivery.sheets import Sheet
from engine.importing.delivery.students import students_by_label
from engine.importing.designation import designation
from engine.importing.document import InputFile
from engine.importing.students import StudentColumns
from engine.irt.students import Students


def own_part(sheets: Sequence[Sheet], holds: Holds, test: str, form: str | None = None) -> Part:
    """Give a test's one table of a kind among a workbook's sheets. Raises InputError if that is unclear."""
    advice = ' Name its "sheet" beside "file".'
    if not (parts := [part for sheet in sheets if sheet.holds == holds for part in parts_of(sheet, holds)]):
        titles = listed([sheet.title for sheet in sheets])
        raise InputError(f"{sheets[0].file.name} has several sheets ({titles}), and none is plainly the one.{advice}")
    return _only(parts, test, form, advice)


def table_of(file: InputFile, holds: Holds, test: str, form: str | None = None) -> Part:
    """Give a test's part of a file with one sheet, which is all of it unless its rows name other tests or forms.

    Raises InputError.
    """
    parts = _parts(file, holds)
    if len(parts) == 1 and not (holds == "cuts" and parts[0].label and parts[0].named.contradicts(designation(test))):
        return parts[0]
    return _only(parts, test, form, "")


def conversion_of(file: InputFile, test: str, form: str | None) -> Rows:
    """Read the conversion table of a test's form from a file with one sheet. Raises InputError."""
    table = table_of(file, "conversion", test, form).table
    assert table is not None
    return read_conversion(table)


def students_of(file: InputFile, test: str, columns: StudentColumns) -> Students:
    """Read a test's own rows from a file of several tests' students. Raises InputError."""
    parts = _parts(file, "students")
    if not parts[0].naming:
        raise InputError(f'{file.name} has no column "test", nor "subject" and "grade", that tells tests apart.')
    part = _only(parts, test, None, "")
    return students_by_label(part, parts, columns)[part.label]


def likeliest_first(sheets: Sequence[Sheet], holds: Holds | None, test: str) -> list[str]:
    """Order sheets' names for the analyst to choose from: those of the wanted kind first, and the test's own ahead."""
    wanted = designation(test)

    def rank(sheet: Sheet) -> tuple[bool, bool, bool]:
        # A word of the file's name, such as "Responses", can make the sheet's full name another.
        own = wanted in (sheet.named, designation(sheet.title))
        return holds is not None and sheet.holds != holds, not own, sheet.named.contradicts(wanted)

    return [s.title for s in sorted(sheets, key=rank)]


def _parts(file: InputFile, holds: Holds) -> list[Part]:
    parts = parts_of(Sheet((0, next(iter(file.sheets), "")), file), holds)
    if parts[0].problem:
        raise InputError(parts[0].problem)
    return parts


def _only(parts: Sequence[Part], test: str, form: str | None, advice: str) -> Part:
    """Choose the part that is named for a test, and for its `form` where parts name forms.

    Failing that, a lone part will do if nothing in its own name points to another test.
    """
    wanted = designation(test)
    code = form_code(form) if form else wanted.form
    trusted = [part for part in parts if not (part.doubt or part.named.contradicts(wanted))]
    named = [part for part in trusted if part.named == wanted]
    if not named and len({part.named for part in parts}) == 1:
        named = [part for part in trusted if designation(f"{part.sheet.title} {part.label}").words <= wanted.words]
    own = [part for part in named if part.named.form == code] or [p for p in named if not (p.named.form and code)]
    if len(own) != 1:
        names = listed([part.label or part.sheet.title for part in own or parts], 12)
        count = "More than one" if own else "None"
        raise InputError(f'{parts[0].sheet.file.name}: {count} of these is named for "{test}": {names}.{advice}')
    return own[0]
