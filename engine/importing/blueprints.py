"""Reading and writing a blueprint as a table, in TestDesign's layout or in the consortium's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from engine.assembly.attributes import Attributes
from engine.assembly.settings import AnyRule, Blueprint, Order, rule_names
from engine.csvtext import csv_text
from engine.errors import InputError
from engine.importing import consortium_table, constraints
from engine.importing.attributes import passage_attribute
from engine.importing.consortium_table import ConsortiumTable, RowLayout, SubjectGrade, is_consortium_table
from engine.importing.constraints import ConstraintLayout
from engine.importing.document import InputFile
from engine.importing.table import FileTable, read_table
from engine.irt.bank import Bank, Cell

MAX_TABLE_ROWS = 20_000  # for all subjects and grades together
Layout = Literal["testdesign", "consortium"]
_UNSTATED = SubjectGrade()


class BlueprintFile:
    """A blueprint's file in either layout. Raises InputError.

    `parts` are the subjects and grades of a table in the consortium's layout. One in TestDesign's has none. `notes` say
    what of the file is not used.
    """

    def __init__(self, source: Path | InputFile) -> None:
        expected = (*constraints.HEADINGS, *consortium_table.HEADINGS)
        self._table: FileTable = read_table(source, expected=expected, most_rows=MAX_TABLE_ROWS)
        self._consortium = ConsortiumTable(self._table) if is_consortium_table(self._table) else None
        self.parts = self._consortium.parts if self._consortium else []
        self.notes = [] if self._consortium else constraints.weight_notes(self._table)
        if self._consortium and not self.parts:
            raise InputError(f"{self._table.source}: There are no rules under the headings.")

    def part(self, bank: Bank, wanted: SubjectGrade = _UNSTATED) -> SubjectGrade:
        """Find the one of `parts` that is `wanted` or, failing that, is the pool's. Raises InputError."""
        if self._consortium:
            return self._consortium.choose(wanted, bank)
        if any(wanted):
            raise InputError(f"{self._table.source} is in TestDesign's layout, which has no subjects or grades.")
        return wanted

    def blueprint(self, bank: Bank, wanted: SubjectGrade = _UNSTATED, passages: str | None = None) -> Blueprint:
        """Read the blueprint, with rules that name this bank's attributes. Raises InputError.

        `passages` is the attribute that marks the passages. By default it is found by its name.
        """
        part = self.part(bank, wanted)
        if self._consortium:
            return self._consortium.blueprint(part, bank, passages)
        return constraints.blueprint_in(self._table, bank, passages)


class Export(NamedTuple):
    """A blueprint as CSV `text` with so many `rows` of rules. `losses` say what reading it back would not restore."""

    text: str
    rows: int
    losses: list[str]


def export_blueprint(blueprint: Blueprint, bank: Bank, layout: Layout, part: SubjectGrade = _UNSTATED) -> Export:
    """Write the rules that a layout can hold. `part` is the subject and grade, for the consortium's layout.

    Each row is read back, and is written only if that gives a rule with the same meaning.
    """
    passages = passage_attribute(bank.attribute_names)
    attributes = Attributes(bank.items, bank.attribute_names, passages)
    names, losses = rule_names(blueprint.rules), []
    rules = list(zip(names, blueprint.rules, strict=True))
    if blueprint.passages != (passages if attributes.passage_ids else None):
        read_as = (
            f"by {passages}" if attributes.passage_ids else "by nothing, since no attribute is named StimID or STID"
        )
        losses.append(f"The file does not say what marks the passages. When it is read, they will be marked {read_as}.")
    form: RowLayout | ConstraintLayout
    headings: Sequence[str]
    if layout == "consortium":
        form, headings = RowLayout(attributes, part), consortium_table.HEADINGS
        if attributes.passage_ids and (sizes := consortium_table.pool_passage_sizes(attributes)):
            rules = [(name, rule) for name, rule in rules if rule.edited(label="") != sizes]
            if len(rules) == len(names):
                losses.append(f"When the file is read, the pool will add a rule: {sizes.describe()}.")
    else:
        form, weighted = ConstraintLayout(attributes), any(getattr(rule, "weight", 1) != 1 for _, rule in rules)
        headings = [heading for heading in constraints.HEADINGS if weighted or heading != "WEIGHT"]
        rules = [(name, rule.edited(label=name)) for name, rule in rules]

    rows: list[list[Cell]] = []
    for name, rule in rules:
        try:
            cells = form.cells(rule)
            if not _same(form.rule(cells), rule, attributes):
                raise InputError("It would be read back as another rule.")
            rows.append([_written(cells.get(heading)) for heading in headings])
        except InputError as error:
            losses.append(f"Rule {name} ({rule.describe()}) is left out. {error}")
    return Export(csv_text([headings, *rows]), len(rows), losses)


def _same(read: AnyRule, rule: AnyRule, attributes: Attributes) -> bool:
    """Whether two rules differ at most in how their conditions are arranged, and in their labels."""
    if isinstance(read, Order) or isinstance(rule, Order):
        return read.edited(label="") == rule.edited(label="")
    alike = read.model_copy(update={"where": rule.where, "label": rule.label}) == rule
    return alike and bool((attributes.matching(read.where) == attributes.matching(rule.where)).all())


def _written(cell: Cell) -> Cell:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
