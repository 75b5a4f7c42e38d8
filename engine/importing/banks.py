"""The import of an item file without a dialog, as `cutline bank`, recipes and the Python interface need it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from engine.errors import InputError, counted, listed
from engine.importing.answers import Answers, ImportQuestion
from engine.importing.document import MAX_SMALL_BYTES, InputFile
from engine.importing.importer import Importer, ImportPreview, require_companions
from engine.irt.bank import Bank

_MOST_ROWS_NAMED = 100

Tell = Callable[[str], object]


def load_bank(
    source: Path | InputFile,
    *,
    D: float | None = None,
    model: Literal["gpcm", "grm"] | None = None,
    companions: Sequence[Path] = (),
    answers: Answers | None = None,
    tell: Tell | None = None,
) -> Bank:
    """Read the bank in an item file. `D` and `model`, if they are given, replace those in `answers`.

    `tell` is called with each assumed answer, each of the importer's notes, and each bad row that the answers let pass.
    Raises InputError for an open question, a bad row, or an answer that contradicts the file.
    """
    given = {name: value for name, value in (("D", D), ("model", model)) if value is not None}
    answers = (answers or Answers()).edited(**given)
    require_companions(len(companions))
    document = source if isinstance(source, InputFile) else InputFile.open(source, MAX_SMALL_BYTES)
    importer = Importer(document, [InputFile.open(each, MAX_SMALL_BYTES) for each in companions])
    preview = importer.preview(answers)
    while question := next((each for each in preview.unanswered if each.assumed), None):
        if tell:  # at once, since the assumption may be the cause of a refusal
            tell(f'{document.name}: {_question_text(question)} "{question.assumed}" was assumed.')
        answers = answers.with_answer(question, question.assumed)
        preview = importer.preview(answers)
    if preview.refusal:
        raise InputError(preview.refusal)
    if preview.unanswered:
        raise InputError("\n".join(f"{document.name}: {_question_text(question)}" for question in preview.unanswered))
    if not preview.ready:
        raise InputError(_bad_rows_message(document.name, preview))
    if len(preview.banks) > 1:
        values = listed(list(preview.banks), 12)
        raise InputError(
            f"{document.name}: {answers.split_name} has several values: {values}. {_how_to_answer('split_value')}."
        )
    if tell:
        for line in (*(f"{document.name}: {note}" for note in preview.notes), *_row_messages(document.name, preview)):
            tell(line)
        if preview.problems:
            fate = "switched off" if answers.bad_rows == "switch off" else "left out"
            tell(f"{document.name}: {counted(len(preview.problems), 'bad row')} {fate}.")
    return next(iter(preview.banks.values()))


def _how_to_answer(key: str) -> str:
    return f'Give --{key.replace("_", "-")}, or "{key}" in a recipe\'s bank'


def _question_text(question: ImportQuestion) -> str:
    values = [f"{c.value:g}" if isinstance(c.value, float) else f'"{c.value}"' for c in question.choices]
    choices = f"{'usually' if question.any_number else 'one of'} {listed(values, 12)}"
    if question.column:
        how = f'Give --column "{question.column}=ROLE", or "columns": {{"{question.column}": ROLE}} in a recipe\'s bank'
        return f"{question.text} {question.explanation} {how}, where ROLE is {choices}."
    logits = " For logits, --D 1 says the same." if question.key == "uscale" else ""
    return f"{question.text} {question.explanation} {_how_to_answer(question.key)}: {choices}.{logits}"


def _row_messages(name: str, preview: ImportPreview) -> list[str]:
    return [f"{name}, {p.worded(preview.unit)}" for p in preview.problems[:_MOST_ROWS_NAMED]]


def _bad_rows_message(name: str, preview: ImportPreview) -> str:
    problems = preview.problems
    summary = f"{counted(len(problems), 'row')} of {preview.row_count:,} cannot be used."
    if preview.pools:
        summary += (
            f" The file holds several pools, which share items. Give --split-by {preview.pools} and --split-value, or "
            '"split_by" and "split_value" in a recipe\'s bank.'
        )
    elif len(problems) < preview.row_count:
        summary += f' Correct the file. Or: {_how_to_answer("bad_rows")}, as "leave out" or "switch off".'
    return "\n".join([*_row_messages(name, preview), summary])
