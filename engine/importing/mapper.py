"""The roles that are proposed for a table's columns, mainly from their headings."""

import re
from collections.abc import Collection, Iterable

from engine.errors import InputError
from engine.importing.answers import ColumnMapping, Role
from engine.importing.layout import key
from engine.importing.table import FileTable

# The headings of item ids, with the most specific first.
ID_HEADINGS = (
    *("item id", "id", "naep id", "item name", "item code", "uin", "item", "item label", "name", "label"),
    *("item number", "item no", "item num", "question id", "question"),
)


def _spellings(letter: str) -> str:
    return rf"(irt|par|param|parameter)?{letter}(par|param|parameter|value|est|estimate)?"


_PATTERNS: dict[Role, str] = {
    "model": r"(irt|item)?model(type|name)?",
    "D": r"dconstant|dscaling|scalingconstant(d)?|scalingfactor",
    "a": rf"{_spellings('a')}|a1|(item)?(slope|discrimination|discrim|disc)(a[ij]?)?|a(slope|discrimination)|alphaj",
    "b": rf"{_spellings('b')}|(item|rasch|irt)?(difficulty|diff|location|measure|threshold)(b[ij]?)?|betaj?",
    "c": rf"{_spellings('c')}|g|(pseudo)?guess(ing)?(c[ij]?|parameter)?|cguessing|(lower)?asymptote",
    "step": r"(irt)?(b|cb|step|threshold|thresh|betaj?|deltaj?)\d+",
    "deviation": r"(irt)?(d|tau|taucat|f|dev|deviation)\d+|step\d+d[ij]?\d+",
    "gamma": r"(gamma|g)\d+",
    "alpha": r"alpha|f",
    "intercept": r"intercept",
    "upper": r"u|upper(asymptote)?",
    "categories": r"ncats?|cats|(n|num|numberof)?categories",
    "step_form": r"stepform",
    "active": r"active",
}
# These are taken only by a table with no other column for the role.
_OTHER_PATTERNS: dict[Role, str] = {
    "a": r"alphas|dscrmn|slopes|discriminations|(irt)?(slope|discrimination)(par|param|parameter|est|estimate)?",
    "b": r"betas|dffclt|difficulties|raschb(value)?|brasch|rasch|(rasch)?logits?|logitdifficulty|"
    r"(rasch)?(difficulty|location|measure)(logits?|par|param|parameter|est|estimate)",
    "c": r"gussng|(pseudo)?chance|guess(ing)?(par|param|est|estimate)",
}
_SCORING_PATTERNS: dict[Role, str] = {
    "weight": r"(i|item|raw|score|rawscore|scoring)?(weights?|weighting|wg?t|multiplier)",
    "points": r"(item|total|n|num|numberof)?(max|maximum|possible)?(item|raw)?(score)?(points?|pts)(possible|value)?|"
    r"(item)?max(imum)?(item|raw)?(score|marks?)|marks",
}
SCORING_ROLES = tuple(_SCORING_PATTERNS)
STEP_ROLES: tuple[Role, ...] = ("step", "deviation", "gamma")
SWITCH = {
    **dict.fromkeys(("", "yes", "y", "true", "on", "1"), True),
    **dict.fromkeys(("no", "n", "false", "off", "0"), False),
}


def propose_mapping(table: FileTable) -> ColumnMapping:
    """Propose a role for every column. If two headings suit one role, both get it and the user has to choose."""
    roles: dict[str, Role] = {
        name: next((role for role, pattern in _PATTERNS.items() if re.fullmatch(pattern, k)), "attribute")
        for name, k in zip(table.names, table.keys, strict=True)
    }
    keys = dict(zip(table.names, table.keys, strict=True))
    for name, role in roles.items():
        words = {text.casefold() for text in table.columns[name][:200].tolist()} - {"", "na"}
        if role == "active" and not words <= SWITCH.keys():
            roles[name] = "attribute"
        elif role in ("a", "b", "c") and words and not any(map(str.isdigit, "".join(words))):
            # "Difficulty" may hold easy and hard beside the real b.
            roles[name] = "attribute" if list(roles.values()).count(role) > 1 else role
    if "a" not in roles.values():
        roles = {name: "a" if role == "alpha" else role for name, role in roles.items()}
    elif "gamma" not in roles.values():
        roles = {name: "attribute" if role == "alpha" else role for name, role in roles.items()}
    for role, pattern in _OTHER_PATTERNS.items():
        names = [name for name in roles if re.fullmatch(pattern, keys[name])]
        if role not in roles.values() and len(names) == 1:
            roles[names[0]] = role
    roles.update({name: worth for name in roles if (worth := scoring_role(name))})
    if "f2" not in table.keys:  # alone, F1 is a factor and no threshold
        roles.update({name: "attribute" for name in roles if keys[name] == "f1"})
    if "f" not in table.keys:  # g1 is a gamma only beside CTB's slope f
        roles.update({name: "attribute" for name in roles if re.fullmatch(r"g\d+", keys[name])})
    for name in (name for name in roles if keys[name] == "d"):
        roles[name] = _role_of_d(table, name, roles)
    if id_column := find_ids(table):
        roles[id_column] = "id"
    return ColumnMapping(roles=roles)


def scoring_role(heading: str) -> Role | None:
    """Give the role "weight" or "points" if the heading is a usual one for either, or else None."""
    return next((role for role, pattern in _SCORING_PATTERNS.items() if re.fullmatch(pattern, key(heading))), None)


def find_ids(table: FileTable) -> str | None:
    """Find the column of item ids by its heading, or else the unheaded column of row names that R writes."""
    unheaded = [name for name, heading in zip(table.names, table.headings, strict=True) if not heading]
    if len(unheaded) == len(table.names) or not unheaded:
        return table.find(*ID_HEADINGS)
    words = len(unheaded) == 1 and all(isinstance(cell, str) for cell in table.cells(unheaded[0]))
    row_names = unheaded[0] == table.names[0] or (words and len(set(table.text(unheaded[0]))) == len(table))
    return table.find(*ID_HEADINGS) or (unheaded[0] if row_names else None)


def _role_of_d(table: FileTable, name: str, roles: dict[str, Role]) -> Role:
    """Decide whether a column headed d is the scaling constant, catR's upper asymptote or an attribute.

    A column of ones after c could be either of the first two. It is taken for the asymptote, so that D is asked.
    """
    values = [cell for cell in table.cells(name) if isinstance(cell, float)]
    parameters = [other for other, role in roles.items() if role in ("a", "b", "step")]
    if not parameters or not ({"b", *STEP_ROLES} & set(roles.values())):
        return "attribute"
    leads = table.names.index(name) < table.names.index(parameters[0])
    if any(1.5 < value < 2 for value in values) or leads or (name == "D" and parameters[0].islower()):
        return "D" if all(value == 1 or 1.5 < value < 2 for value in values) or name == "D" else "attribute"
    return "upper" if all(0 < value <= 1 for value in values) else "attribute"


def check_proposal(table: FileTable, mapping: ColumnMapping, confirmed: Collection[str]) -> None:
    """Raise InputError where a role that is not `confirmed` could give items the wrong number of steps."""
    steps = in_step_order(name for name, role in mapping.roles.items() if role in STEP_ROLES)
    if len(steps) > 1 and steps[0] not in confirmed:
        first = [cell for cell in table.cells(steps[0]) if cell is not None]
        if first and not any(first) and (len(first) > 2 or key(steps[0]).endswith("0")):
            raise InputError(
                f'{table.source}: "{steps[0]}" is 0 for every item, so it may be a placeholder and not a step. '
                "Remove the column, or confirm its role in a column mapping."
            )
    if steps or table.find("model"):
        return
    for name, k in zip(table.names, table.keys, strict=True):
        stem = k.removesuffix("1")
        if mapping.roles[name] == "attribute" and name not in confirmed and stem != k and f"{stem}2" in table.keys:
            cells = table.cells(name)
            signed = any(isinstance(cell, float) and cell < 0 for cell in cells)
            if signed and (None in cells or len(stem) == 1 or re.search("step|thr|tau|cat|par|diff|delta", stem)):
                raise InputError(
                    f'{table.source}: "{name}" and the columns numbered after it may be steps. '
                    "Head them step1, step2 and so on, or give their role in a column mapping."
                )


def in_step_order(names: Iterable[str]) -> list[str]:
    """Sort columns by the number in their headings, so that moving a column does not reorder the steps.

    If any heading has no number, the columns keep their order.
    """
    numbers = {name: re.findall(r"[0-9]{1,9}", name) for name in names}
    return sorted(numbers, key=lambda name: int(numbers[name][-1])) if all(numbers.values()) else list(numbers)
