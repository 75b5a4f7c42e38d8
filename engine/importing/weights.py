"""The columns of items' weights, which are read, and of their points, which are checked against the steps.

Every format's reader passes these columns on as attributes. They are therefore treated alike in all formats, and can
also come from a companion table.
"""

from collections.abc import Mapping

from engine.assembly.settings import PASSAGE_PREFIX
from engine.errors import InputError, counted, listed
from engine.importing.answers import AnswerChoice, ImportQuestion, Role
from engine.importing.layout import key
from engine.importing.mapper import SCORING_ROLES, scoring_role
from engine.importing.reading import Reading, to_cell
from engine.irt.bank import MAX_WEIGHT, Cell, Item, weight_problem
from engine.numbers import parse_number


def take_weights(reading: Reading, given: Mapping[str, Role]) -> tuple[dict[str, Role], list[ImportQuestion]]:
    """Move the weights out of the attributes, and mark the rows whose points disagree with their steps.

    `given` holds the roles that the user has given. Returns the role that each attribute turned out to have, and a
    question for each attribute whose role is in doubt. Raises InputError if two columns hold weights.
    """
    roles: dict[str, Role] = {}
    questions = []
    for name in reading.attribute_names:
        found = given.get(name) or _role_of(reading, name)
        if isinstance(found, ImportQuestion):
            questions.append(found)
        roles[name] = found if found in (*SCORING_ROLES, "ignore") else "attribute"
    if len(names := [name for name, role in roles.items() if role == "weight"]) > 1:
        raise InputError(f"Only one column can hold the weights, but these do: {listed(names)}. Give one another role.")
    if names:
        _move_weights(reading, names[0], asked_for=names[0] in given)
    for name, role in roles.items():
        if role == "points":
            _check_points(reading, name)
        elif role == "ignore":
            reading.take_attribute(name)
    return roles, questions


def suggests_weights(heading: str) -> bool:
    """Tell whether a heading causes its column to be read as weights, or to be asked about."""
    return scoring_role(heading) == "weight" or ("weight" in key(heading) and not heading.startswith(PASSAGE_PREFIX))


def with_weight(item: Item, weight: Cell) -> Item:
    """Give an item a weight from a table. A weight of 0 marks an unscored item, which is switched off."""
    return item._replace(weight=weight, active=item.active and weight != 0)


def _role_of(reading: Reading, name: str) -> Role | ImportQuestion:
    """Give an attribute's role from its heading, or a question if its heading or its numbers leave a doubt."""
    role = scoring_role(name)
    if role == "points":
        return "attribute" if reading.as_exported else "points"
    if reading.weights_read or not suggests_weights(name):
        return "attribute"
    place = reading.attribute_names.index(name)
    numbers = {parse_number(text) for text in {item.attributes[place] for item in reading.items}}
    odd = sorted(number for number in numbers if number and weight_problem(number))
    if numbers <= {None} or (not role and (odd or numbers <= {None, 1})):
        return "attribute"
    if role and not odd:
        return "weight"
    explanation = "A weight multiplies an item's score in the raw score."
    if odd:
        explanation += (
            f" It is a whole number up to {MAX_WEIGHT}, but this column has {odd[0]:g}. For weights such as 1 and 1.5, "
            "make them 2 and 3 in the file, and double the raw cuts and the conversion table's raw scores too."
        )
    choices = [
        AnswerChoice("weight", "The items' weights"),
        AnswerChoice("attribute", "An attribute: every item counts once"),
    ]
    return ImportQuestion.about_column(name, explanation, choices)


def _move_weights(reading: Reading, name: str, *, asked_for: bool) -> None:
    """Move a column into the items' weights. Unless the user `asked_for` that, a note says so."""
    weights: list[Cell] = [to_cell(text) for text in reading.take_attribute(name)]
    if set(weights) <= {None, 1}:
        return
    reading.items = [with_weight(item, weight) for item, weight in zip(reading.items, weights, strict=True)]
    if not asked_for and (heavy := sum(isinstance(weight, float) and weight > 1 for weight in weights)):
        reading.notes.append(f'"{name}" holds weights: the raw score counts {counted(heavy, "item")} more than once.')
    if unscored := weights.count(0):
        reading.notes.append(f"A weight of 0 switches off {counted(unscored, 'item')}.")


def _check_points(reading: Reading, name: str) -> None:
    """Mark each row whose points are not its highest score, either with its weight or without it."""
    place = reading.attribute_names.index(name)
    numbers = {text: parse_number(text) for text in {item.attributes[place] for item in reading.items}}
    for line, item in zip(reading.lines, reading.items, strict=True):
        points, top = numbers[item.attributes[place]], max(len(item.steps), 1)
        weight = item.weight if isinstance(item.weight, float) else 1
        if item.active and points is not None and points not in (top, top * weight):
            advice = "Check its steps" if points else "If it is not scored, switch it off"
            if points > top and points % top == 0:
                advice = f"Add its steps or, if its score counts {points / top:g} times, give it that weight"
            cause = f'"{name}" makes the item worth {points:g}, but it has parameters for {counted(top, "point")}.'
            reading.problems.setdefault(line, f"{cause} {advice}.")
