"""The sub-pools that a bank's attributes mark by their usual names."""

from engine.assembly.attributes import Attributes
from engine.cat.contrast_settings import SubPool
from engine.cat.structure import MAX_FILTER_VALUES
from engine.importing.layout import key
from engine.irt.bank import Bank
from engine.settings import MAX_NAME_LENGTH

_FORMATS = ("braille", "spanish", "asl", "signlanguage", "largeprint")
_WITHOUT = ("", "0", "00", "n", "no", "na", "none", "false")


def marked_sub_pools(bank: Bank) -> list[SubPool]:
    """Suggest a sub-pool for each attribute such as Braille, of the items whose value is not blank or a kind of no."""
    attributes, found = Attributes(bank.items, bank.attribute_names), []
    for name in bank.attribute_names:
        if key(name).startswith(_FORMATS):
            values = attributes.column(name).filled
            if values := [each for each in values if key(each) not in _WITHOUT and not key(each).startswith("not")]:
                found.append(SubPool.checked(name=name[:MAX_NAME_LENGTH], where={name: values[:MAX_FILTER_VALUES]}))
    return found
