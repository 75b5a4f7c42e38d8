"""Telling an item file's field-test items, which have no parameters yet, from rows whose parameters were lost."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.errors import counted, listed
from engine.importing.layout import key
from engine.importing.reading import Reading
from engine.irt.bank import Item

_FIELD_TEST = re.compile(r"(is)?(embedded)?(e?ft|field(test\w*)?|pretest|pilot|tryout|unscored|experimental)(item)?")
_NO = ("", "0", "no", "n", "false", "na")


def is_field_test(item: Item, attribute_names: Sequence[str]) -> bool:
    """Whether a word such as FT marks an item: as its model, an attribute, or the heading of a column of flags."""
    return bool(_FIELD_TEST.fullmatch(key(item.model))) or any(
        _FIELD_TEST.fullmatch(key(value)) or (_FIELD_TEST.fullmatch(key(name)) and key(value) not in _NO)
        for name, value in zip(attribute_names, item.attributes, strict=False)
    )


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
        return is_field_test(item, reading.attribute_names) or any(
            marks[pair] > 1 and pair not in scored for pair in enumerate(item.attributes)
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
