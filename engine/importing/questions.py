"""The questions about D, the model and the step sign, and the code that applies the answers to the items."""

import math
from collections.abc import Sequence

from engine.errors import InputError, capitalised, counted
from engine.importing.answers import AnswerChoice, Answers, ImportQuestion
from engine.importing.reading import OPEN, Reading
from engine.irt.bank import DICHOTOMOUS, MODELS, Item

_D = ImportQuestion(
    "D",
    "Which scaling constant D do the slopes go with?",
    "The file does not say, and the wrong D changes every slope by a factor of 1.7.",
    (AnswerChoice(1.0, "1 (logistic metric)"), AnswerChoice(1.7, "1.7 (normal metric)"), AnswerChoice(1.702, "1.702")),
    any_number=True,
)
_USCALE = ImportQuestion(
    "uscale",
    "Which USCALE did the Winsteps run use?",
    "The file does not say. USCALE is the number of units in a logit: 1 unless the control file sets it.",
    (AnswerChoice(1.0, "1 (the measures are logits)"),),
    any_number=True,
)
_MODEL = ImportQuestion(
    "model",
    "Are the polytomous items partial credit or graded?",
    "Both models have a slope and steps, so the file does not show which was calibrated.",
    (AnswerChoice("gpcm", "Generalised partial credit (GPCM)"), AnswerChoice("grm", "Graded response (GRM)")),
)
_STEP_SIGN = ImportQuestion(
    "step_sign",
    "How do the step columns relate to b?",
    "The wrong sign reverses an item's steps and still leaves a plausible item.",
    (
        AnswerChoice("b - d", "step = b − d (PARSCALE, NAEP, TIMSS)"),
        AnswerChoice("b + d", "step = b + d (Winsteps, ConQuest, TAM)"),
        AnswerChoice("absolute", "They are the steps; b is not used"),
    ),
)
BAD_ROWS = ImportQuestion(
    "bad_rows",
    "What should become of the bad rows?",
    "The preview lists them, each with its cause.",
    (AnswerChoice("switch off", "Import them, switched off"), AnswerChoice("leave out", "Leave them out")),
)


def about_part(key: str, explanation: str, names: Sequence[str]) -> ImportQuestion:
    """Ask which sheet or group of a file to import. `key` is "sheet" or "group"."""
    return ImportQuestion(
        key, f"Which {key} should be imported?", explanation, tuple(AnswerChoice(name, name) for name in names)
    )


def about_hidden_rows(count: int) -> ImportQuestion:
    """Ask whether to read the rows that a workbook hides or filters out. With nobody to ask, they are read."""
    return ImportQuestion(
        "hidden_rows",
        "Should hidden rows be read?",
        f"The workbook hides or filters out {counted(count, 'row')}.",
        (AnswerChoice("read", "Read them too"), AnswerChoice("leave out", "Leave them out")),
        assumed="read",
    )


def apply_answers(reading: Reading, answers: Answers) -> list[ImportQuestion]:
    """Fill in what `reading` leaves open, and return its questions, whether or not they have been answered.

    Raises InputError if an answer contradicts what the file settles.
    """
    items = [item for item in reading.items if item.has_parameters and (item.model in MODELS or item.model == OPEN)]
    polytomous = [item for item in items if item.model not in DICHOTOMOUS]
    questions = []
    D = answers.D
    if reading.in_user_units:
        questions.append(_USCALE)
        if answers.uscale is not None:
            if D is not None and not math.isclose(D * answers.uscale, 1):
                raise InputError(f"D = {D:g} contradicts USCALE = {answers.uscale:g}. Give only USCALE.")
            D = 1 / answers.uscale
    elif answers.uscale is not None:
        raise InputError("USCALE was given, but this is not a Winsteps file.")
    elif any(item.D is None and (item.active or not reading.as_exported) for item in items):
        questions.append(_D._replace(explanation=f"{_D.explanation} {reading.hint_on_D}".strip()))
    else:
        # Beside 3PL items, a given D is meant for those: 2PPC items never have one.
        stated = {item.D for item in items if item.step_form != "gamma"} or {item.D for item in items}
        _check_agreement(reading, "D", D, stated)
    if any(item.model == OPEN for item in polytomous):
        if answers.model == "sequential":
            raise InputError("Cutline has no sequential model. Its polytomous items are partial credit or graded.")
        questions.append(_MODEL)
    elif not any(question.key == "model" for question in reading.questions):
        _check_agreement(reading, "model", answers.model, {"grm" if i.model == "GRM" else "gpcm" for i in polytomous})
    if any(item.step_form == OPEN for item in polytomous):
        questions.append(_STEP_SIGN)
        if answers.step_sign == "absolute":
            reading.notes.append("The steps are taken as they are, so the b of polytomous items is not imported.")
    else:
        _check_agreement(reading, "step sign", answers.step_sign, {item.step_form for item in polytomous})
    if questions:
        reading.items = [_answered(item, D, answers) for item in reading.items]
    return questions


def is_answered(question: ImportQuestion, answers: Answers) -> bool:
    """Tell whether a question has been answered. D also answers the question about USCALE, which is 1 / D."""
    return answers.to(question) is not None or (question.key == "uscale" and answers.D is not None)


def _check_agreement(reading: Reading, what: str, given: float | str | None, stated: set[float | str | None]) -> None:
    if given is not None and stated - {given}:
        values = " and ".join(sorted(f"{value:g}" if isinstance(value, float) else str(value) for value in stated))
        shown = f"{given:g}" if isinstance(given, float) else given
        raise InputError(
            f"{capitalised(what)} = {shown} was given, but this file ({reading.format}) settles it as "
            f"{values}. Leave the {what} out, or say otherwise in a column of the table."
        )


def _answered(item: Item, D: float | None, answers: Answers) -> Item:
    id_, model, own_D, a, b, c, steps, form, active, attributes, weight = item
    if model == OPEN and answers.model:
        model = answers.model.upper()
    if form == OPEN and answers.step_sign:
        form = answers.step_sign
        b = None if form == "absolute" else b
    return Item(id_, model, D if own_D is None else own_D, a, b, c, steps, form, active, attributes, weight)


def equations(items: Sequence[Item]) -> tuple[str, ...]:
    """Write out, as plain text, the equation of each model that the items use. An open D or step sign is marked."""
    steps = {
        "absolute": "steps as given",
        "b - d": "step(k) = b − d(k)",
        "b + d": "step(k) = b + d(k)",
        "gamma": "step(k) = γ(k) / a",
    }
    found: dict[str, set[str]] = {}
    for model, form, D in dict.fromkeys((item.model, item.step_form, item.D) for item in items):
        rule = steps.get(form, "step sign not yet chosen")
        if model in DICHOTOMOUS:
            equation = "P = c + (1 − c) / (1 + exp(−D a (θ − b)))"
        elif model in ("PCM", "GPCM"):
            equation = f"Partial credit: P(k) / P(k − 1) = exp(D a (θ − step(k))), {rule}"
        elif model == "GRM":
            equation = f"Graded: P(X ≥ k) = 1 / (1 + exp(−D a (θ − step(k)))), {rule}"
        else:
            continue
        found.setdefault(equation, set()).add(f"{D:g}" if isinstance(D, float) else "?")
    return tuple(f"{equation}, D = {' or '.join(sorted(values)[:5])}" for equation, values in found.items())
