"""Telling an item file's field-test items, which have no parameters yet, from rows whose parameters were lost."""

import re
from collections import Counter

from engine.errors import counted, listed
from engine.importing.layout import key
from engine.importing.reading import Reading
from engine.irt.bank import Item

_FIELD_TEST = re.compile(r"(is)?(embedded)?(e?ft|field(test\w*)?|pretest|pilot|tryout|unscored|experimental)(item)?")
_NO = ("", "0", "no", "n", "false", "na")


def hold_unscored(reading: Reading) -> None:
    """Switch off the rows that have no parameters at all and are marked as field-test items, and note that.

    The mark is a word such as FT or "field test", or any value of an attribute that several such rows have and no other
    row has. A row without a mark stays a bad row, since leaving it out would shorten a form unseen.
    """
    blank = [row for row, item in enumerate(reading.items) if item.active and item.id and not item.has_parameters]
    if not blank:
        return
    marks = Counter(pair for row in blank for pair in enumerate(reading.items[row].attributes) if pair[1])
    scored = {pair for item in reading.items if item.has_parameters for pair in enumerate(item.attributes)}

    def marked(item: Item) -> bool:
        return bool(_FIELD_TEST.fullmatch(key(item.model))) or any(
            _FIELD_TEST.fullmatch(key(value))
            or (_FIELD_TEST.fullmatch(key(reading.attribute_names[place])) and key(value) not in _NO)
            or (marks[place, value] > 1 and (place, value) not in scored)
            for place, value in enumerate(item.attributes)
        )

    held = [row for row in blank if reading.lines[row] not in reading.problems and marked(reading.items[row])]
    if held and len(blank) < len(reading.items):
        for row in held:
            reading.items[row] = reading.items[row]._replace(active=False)
        ids = listed([reading.items[row].id for row in held])
        reading.notes.append(
            f"Kept for field testing, with no parameters, and left out of every score: {counted(len(held), 'item')} "
            f"({ids})."
        )
