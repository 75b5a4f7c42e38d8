"""The reader of a table whose columns have been given roles."""

import re
from functools import lru_cache

from engine.errors import InputError, listed
from engine.importing.answers import ROLE_LABELS, ColumnMapping, Role
from engine.importing.layout import NO_HEADINGS, key
from engine.importing.mapper import SCORING_ROLES, STEP_ROLES, SWITCH, in_step_order, propose_mapping, scoring_role
from engine.importing.reading import (
    OPEN,
    BadRow,
    Reading,
    all_numbers,
    attribute_rows,
    cell_rows,
    check_categories,
    check_upper_asymptote,
    from_intercepts,
    multidimensional,
    nominal,
)
from engine.importing.table import FileTable
from engine.irt.bank import DICHOTOMOUS, Cell, Item

_MODELS = {
    **dict.fromkeys(("1pl", "1plm", "rasch"), "1PL"),
    **dict.fromkeys(("2pl", "2plm"), "2PL"),
    **dict.fromkeys(("3pl", "3plm", "irt3pl", "irt3pln"), "3PL"),
    **dict.fromkeys(("pcm", "pc", "partialcredit", "rsm", "ratingscale", "1ppc"), "PCM"),
    **dict.fromkeys(("gpcm", "gpc", "irtgpc", "2ppc", "generalizedpartialcredit", "generalisedpartialcredit"), "GPCM"),
    **dict.fromkeys(("grm", "gr", "graded", "gradedresponse"), "GRM"),
    **dict.fromkeys(("nrm", "nr", "nominal"), "nominal"),
    **dict.fromkeys(("drm", "4pl", "dichotomous", "polytomous", "na"), ""),  # the filled cells tell which
}


@lru_cache(maxsize=256)
def model_named(text: str) -> str:
    """Give Cutline's name for a model, such as GRM for "graded". Any other text is returned as it is."""
    return _MODELS.get(key(text), text)


def named_roles(table: FileTable, mapping: ColumnMapping) -> dict[str, Role]:
    """Give the role of each of the table's columns that the mapping names, ignoring letter case."""
    by_key = {key(name): role for name, role in mapping.roles.items()}
    # A reused mapping must not lose the extra steps of a file with longer items.
    families = {re.sub(r"\d+", "#", k): role for k, role in by_key.items() if role in STEP_ROLES and "column" not in k}
    return {
        name: role
        for name in table.names
        if (role := mapping.roles.get(name) or by_key.get(key(name)) or families.get(re.sub(r"\d+", "#", key(name))))
    }


def absent_columns(table: FileTable, mapping: ColumnMapping) -> list[str]:
    """List the columns that the mapping needs and the table lacks."""
    present, optional = set(map(key, table.names)), ("attribute", "ignore", *SCORING_ROLES, *STEP_ROLES)
    return [name for name, role in mapping.roles.items() if role not in optional and key(name) not in present]


def fitted_mapping(table: FileTable, mapping: ColumnMapping) -> ColumnMapping:
    """Adapt another file's mapping to this table's headings. Columns that the other file lacked get proposed roles."""
    named = named_roles(table, mapping)
    # A mapping that release 0.2 remembered calls every column of weights or points an attribute.
    named = {name: role for name, role in named.items() if role != "attribute" or not scoring_role(name)}
    # Attributes, weights and points are left unnamed, so that they are still asked about where they are in doubt.
    taken = {"attribute", *SCORING_ROLES, *named.values()} - set(STEP_ROLES)
    proposed = {name: role for name, role in propose_mapping(table).roles.items() if role not in taken}
    return ColumnMapping(roles={**proposed, **named})


def _columns_by_role(table: FileTable, mapping: ColumnMapping) -> dict[Role, list[str]]:
    """List the columns that have each role. Raises InputError if the roles cannot describe items."""
    if absent := absent_columns(table, mapping):
        raise InputError(f"{table.source}: The column mapping names columns that are not here: {listed(absent)}.")
    named = named_roles(table, mapping)
    columns: dict[Role, list[str]] = {role: [] for role in ROLE_LABELS}
    for name in table.names:
        role = named.get(name, "attribute")
        columns["attribute" if role in SCORING_ROLES else role].append(name)  # until `take_weights` reads them
    if columns["recognised"]:
        raise InputError(
            f"{table.source}: With roles of your own it is read as a plain table, so these columns need a role too: "
            f"{listed(columns['recognised'], 12)}."
        )
    for role, names in columns.items():
        if len(names) > 1 and role not in ("attribute", "ignore", *STEP_ROLES):
            raise InputError(
                f'{table.source}: Only one column can be "{ROLE_LABELS[role]}", but these are: {listed(names)}. '
                "Rename the others, or give them another role in the column mapping."
            )
    kinds = [role for role in STEP_ROLES if columns[role]]
    if len(kinds) > 1:
        names = [columns[role][0] for role in kinds]
        raise InputError(f"{table.source}: There is more than one set of steps ({listed(names)}). Keep or map one.")
    if not (kinds or columns["b"] or columns["intercept"]):
        found = f"The headings are {listed(table.names, 12)}" if any(table.headings) else f"It has {NO_HEADINGS}"
        raise InputError(
            f"{table.source}: No column of difficulties or steps was found, so this may not be an item file. {found}. "
            "Head the columns id, a, b, c, step1, step2 and so on, or give a column mapping."
        )
    return columns


def read_mapped(table: FileTable, mapping: ColumnMapping, name: str = "Table") -> Reading:
    """Read one item from each row of a table. `name` is what the format is called. Raises InputError.

    D, the polytomous model and the step form are left open unless a column gives them.
    """
    columns = _columns_by_role(table, mapping)
    reading = Reading(name, tuple(columns["attribute"]), mapping=mapping, decimal_mark=table.decimal_mark)
    count = len(table)

    def cells(role: Role) -> list[Cell]:
        return table.cells(columns[role][0]) if columns[role] else [None] * count

    def texts(role: Role) -> list[str]:
        return table.text(columns[role][0]) if columns[role] else [""] * count

    kind: Role = next((role for role in STEP_ROLES if columns[role]), "step")
    second_slopes = [n for n in columns["attribute"] if re.fullmatch(r"(a|slope)[2-9]", key(n))]
    rows = zip(
        table.lines.tolist(),
        texts("id") if columns["id"] else map(str, range(1, count + 1)),
        map(model_named, texts("model")),
        zip(cells("D"), cells("a"), cells("b"), cells("c"), strict=True),
        cell_rows(table, in_step_order(columns[kind])),
        zip(cells("alpha"), cells("intercept"), cells("upper"), cells("categories"), strict=True),
        zip(texts("step_form"), texts("active"), cell_rows(table, second_slopes), strict=True),
        attribute_rows(table, columns["attribute"]),
        strict=True,
    )
    for line, id_, model, (D, a, b, c), steps, (alpha, intercept, upper, categories), other, attributes in rows:
        form, active, more_slopes = other
        try:
            if any(more_slopes):
                raise multidimensional()
            if model == "nominal":
                raise nominal()
            if active.casefold() not in SWITCH:
                raise BadRow(f'"{columns["active"][0]}" must be yes or no, not "{active}".')
            check_upper_asymptote(upper)
            if alpha is not None and (steps or a is None):
                a = alpha
            if b is None and intercept is not None:
                slope, shift = all_numbers([1.0 if a is None else a, intercept])
                b = from_intercepts(id_, model, slope, [shift]).b
            item = Item(id_, model, D, a, b, c, steps, form, SWITCH[active.casefold()], attributes)
            item = _with_model(item, kind, has_slopes=bool(columns["a"]))
            check_categories(categories, item)
            reading.add(line, item)
        except BadRow as error:
            reading.add_bad(line, id_, error, attributes)
    if not columns["id"]:
        reading.notes.append("No column holds ids, so the items are numbered from 1.")
    return reading


def _with_model(item: Item, kind: Role, *, has_slopes: bool) -> Item:
    """Work out a row's model and step form from its filled cells, where it does not name them."""
    id_, model, D, a, b, c, steps, form, active, attributes, _ = item
    if steps and b is not None and not any(steps) and (model in DICHOTOMOUS or (not model and kind == "deviation")):
        steps = ()  # zeros that pad a dichotomous row
    if steps and kind == "gamma":
        model, form, D = model or "GPCM", form or "gamma", 1.0 if D is None else D
    elif len(steps) == 1 and b is None and kind == "step" and (not model or model in DICHOTOMOUS):
        b, steps = steps[0], ()
    if not steps:
        model = model or ("3PL" if c is not None else "2PL" if has_slopes else "1PL")
        form = form or "absolute"
    else:
        model = "PCM" if model == "1PL" and len(steps) > 1 else model or OPEN  # tables call both "Rasch"
        form = form or (OPEN if b is not None or kind == "deviation" else "absolute")
        if model == OPEN and a is None and not has_slopes:
            a = 1.0
    if model != "3PL" and c == 0:
        c = None
    return Item(id_, model, D, a, b, c, steps, form, active, attributes)
