"""The check of a conversion table as a kind of analysis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.checks.kind import CheckKind
from engine.analyses.kind import CsvFile, P, RecipeFiles, Result, RunContext
from engine.analyses.table_check.settings import TableCheck, TableCheckDetails, TableCheckInputs
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.irt.scales import LinearScale, TableScale
from engine.model.parts import is_pool, items_of, main_form
from engine.model.sources import Sources
from engine.model.test import Test, TestData
from engine.model.used import used_parts
from engine.settings import unused_name

if TYPE_CHECKING:
    from engine.analyses.table_check.view import TableCheckView
    from engine.analyses.topic import Topic

NEEDS_ITEMS = "A conversion table is checked against its items. Add them first."
_EFFORT = 500
_NAME = "Conversion table"


class TableCheckKind(CheckKind[TableCheck, TableCheckInputs, TableCheckDetails]):
    """The analysis that recomputes a vendor's conversion table from the items, and explains any difference."""

    key = TableCheck.kind
    title = "Conversion table check"
    quick = True
    settings = TableCheck
    details = TableCheckDetails
    files: ClassVar = {
        "table_checks.csv": CsvFile("rows", ["raw", "published", "computed", "agrees"]),
        "table_check_cuts.csv": CsvFile("cuts", ["cut", "published", "computed", "too_high", "too_low"]),
        "table_check_rules.csv": CsvFile("rules", ["scoring", "extremes", "rounding", "differing"]),
    }

    def default(self, sources: Sources, test: Test) -> TableCheck:
        if not test.bank.items:
            raise InputError(NEEDS_ITEMS)
        return TableCheck(test=test.id, name=_NAME, form=main_form(test))

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        from engine.importing.published_table import read_published_table

        entry.setdefault("form", main_form(files.test))
        if file := files.open(entry, "table"):
            entry |= read_published_table(file)._asdict()
        return entry

    def inputs(self, settings: TableCheck, sources: Sources) -> TableCheckInputs:
        test = sources.test(settings.test)
        return TableCheckInputs(test=used_parts(test, [settings.form]), settings=completed(settings.anonymous(), test))

    def version(self, inputs: TableCheckInputs) -> int:
        return 2 if None in (inputs.settings.lowest, inputs.settings.highest) else 1

    def check(self, inputs: TableCheckInputs) -> float:
        items_of(inputs.test, inputs.settings.form)
        return _EFFORT

    def run(self, inputs: TableCheckInputs, job: RunContext) -> Result[TableCheckDetails]:
        from engine.analyses.table_check.run import check_table

        return check_table(inputs, job.progress)

    def view_class(self) -> type["TableCheckView"]:
        from engine.analyses.table_check.view import TableCheckView

        return TableCheckView

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.table_check.topics import TableChecksTopic

        return [TableChecksTopic]

    def published(
        self, settings: TableCheck, result: Result[TableCheckDetails], sources: Sources, rules: RangeRules
    ) -> Result[TableCheckDetails]:
        from engine.analyses.checks.view import publishable_counts

        if result.details.rounded or result.details.students not in ("counted", "expected"):
            return result
        tables, smallest = dict(result.tables), sources.test(settings.test).smallest_group
        for name, columns in {"rows": ["students"], "cuts": ["too_high", "too_low"], "totals": ["students"]}.items():
            tables[name] = tables[name].assign(**{c: publishable_counts(tables[name][c], smallest) for c in columns})
        # Only the rows that differ keep a count, so that the table does not give the score distribution away.
        rows = tables["rows"]
        tables["rows"] = rows.assign(students=rows["students"].mask(rows["agrees"] == 1))
        return replace(result, tables=tables, details=result.details.edited(rounded=True))


def completed(check: TableCheck, test: TestData) -> TableCheck:
    """Fill in what a check leaves to the test's reporting scale. Raises InputError if there is no table to check."""
    scale, taken = test.scale, dict[str, Any](table=tuple(sorted(check.table)), file="")
    if not check.table:
        if not (isinstance(scale, TableScale) and check.form in scale.tables):
            raise InputError("This form has no conversion table in Cut Scores. Import the vendor's table to check.")
        taken["table"] = scale.tables[check.form]
    if is_pool(test, check.form):
        raise InputError("The bank is a pool, and a conversion table is for one form. Make the form in Item Bank.")
    if isinstance(scale, LinearScale) and check.slope is None:
        taken |= {"slope": scale.slope, "intercept": scale.intercept}
    for end in ("lowest", "highest"):
        if scale and getattr(check, end) is None:
            taken[end] = getattr(scale, end)
    return check.edited(**taken)


def with_every_table_checked(sources: P) -> P:
    """Add a check of each test's conversion tables, except those that have one. Raises InputError if there is none."""
    tables = [
        (test, form)
        for test in sources.tests
        if isinstance(test.scale, TableScale) and test.bank.items
        for form in test.scale.tables
    ]
    if not tables:
        raise InputError("No test has both items and a conversion table. Add the tables in Cut Scores.")
    for test, form in tables:
        checks = TABLE_CHECKS.of(sources, test)
        if not any(each.form == form and not each.table for each in checks):
            name = unused_name(form if form and len(test.forms) > 1 else _NAME, [each.name for each in checks])
            sources = sources.with_analysis(TableCheck(test=test.id, name=name, form=form))
    return sources


TABLE_CHECKS = TableCheckKind()
