"""The page "Conversion table", which checks a vendor's table against the items."""

from typing import Any

from engine.analyses.table_check.kind import NEEDS_ITEMS, TABLE_CHECKS, with_every_table_checked
from engine.analyses.table_check.settings import EXTREMES, ROUNDINGS, SCORINGS, TableCheck
from engine.errors import InputError, counted
from engine.importing.delivery.finding import table_of
from engine.importing.published_table import PublishedTable, read_published_table
from engine.irt.scales import LinearScale
from engine.model.parts import has_table
from engine.model.test import Test
from ui.analyses.checks import CheckPage, needing_items
from ui.analyses.page import AnalysisSection, Subject
from ui.document import Change, Document
from ui.table_files import ask_table
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.fields import Choice, NumberField, finish_typing, form_options, number_text
from ui.worker import wait_for

SUBJECT = Subject(
    "Check",
    TABLE_CHECKS,
    "The table will be computed again from the items, and any row that differs will appear here with its cause.",
    needing_items(NEEDS_ITEMS),
)


class TableSection(AnalysisSection):
    """Chooses the form, and whether to check the test's own table or one from a file."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "The vendor's table")
        self.table_form = self.add_field("Form", Choice("Form of the table", "The items that the raw scores count"))
        self.source = self.add_row("", label())
        tip = "A file with columns raw and scale, and perhaps CSEM. The test's own scale is not changed."
        self.import_button = button("Import…", self.import_table, tip)
        self.own_button = button("Use the Test's Table", self.use_own, "Check the table that is in Cut Scores")
        self.add_row("", row(self.import_button, self.own_button, stretch=True))

    def show_analysis(self, check: TableCheck, test: Test) -> None:
        self.table_form.offer(form_options(test.forms))
        self.table_form.put(check.form)
        own = has_table(test, check.form)
        if check.table:
            with_csems = ", with CSEMs" if check.csems else ""
            self.source.setText(f"{check.file or 'A table'}: {counted(len(check.table), 'row')}{with_csems}")
        else:
            self.source.setText("The table in Cut Scores" if own else "No table yet")
        self.own_button.setVisible(own and bool(check.table))

    def arrange(self) -> None:
        self.show_rows(self.table_form.count() > 1, self.table_form)

    def changes(self) -> dict[str, Any]:
        return {"form": self.table_form.value()}

    def commit(self) -> None:
        super().commit()
        self.display(self.document.test)  # another form may have no table

    def import_table(self) -> None:
        """Ask for a file, and check its table."""
        name, form = self.document.test.name, self.table_form.value()
        if file := ask_table(self, "Import the Table to Check", holds="conversion", test=name):

            def read(_: object) -> PublishedTable:
                return read_published_table(file, table_of(file, "conversion", name, form).table)

            def edit(_: Test) -> Change:
                table = wait_for(self, f"Reading {file.name}", read)
                return self.subject.changed(self.document, **table._asdict())

            self.attempt("import table to check", edit)

    def use_own(self) -> None:
        """Drop the imported table, and check the one in the test's reporting scale."""
        self.attempt(
            "check the test's table", lambda _: self.subject.changed(self.document, table=(), csems=(), file="")
        )


class ClaimSection(AnalysisSection):
    """Edits the linear scale that the table is said to follow."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "The scale that it claims")
        tip = "From the vendor's technical report. Left blank, they are fitted, which cannot show that they are right."
        self.slope = self.watch(NumberField("The claimed slope", tip))
        self.intercept = self.watch(NumberField("The claimed intercept", tip))
        self.add_row("Score =", row(self.slope, "× θ +", self.intercept))
        self.lowest = self.watch(NumberField("The claimed lowest score", "The lowest obtainable scale score"))
        self.highest = self.watch(NumberField("The claimed highest score", "The highest obtainable scale score"))
        self.add_row("From", row(self.lowest, "to", self.highest))

    def show_analysis(self, check: TableCheck, test: Test) -> None:
        linear = test.scale if isinstance(test.scale, LinearScale) else None
        blanks = {"slope": (linear, "fitted"), "intercept": (linear, "fitted")}
        blanks_at_ends = {"lowest": (test.scale, "first row"), "highest": (test.scale, "last row")}
        for name, (scale, otherwise) in (*blanks.items(), *blanks_at_ends.items()):
            field: NumberField = getattr(self, name)
            field.put(getattr(check, name))
            field.setPlaceholderText(number_text(getattr(scale, name, None)) or otherwise)

    def changes(self) -> dict[str, Any]:
        return {name: getattr(self, name).value() for name in ("slope", "intercept", "lowest", "highest")}


class RulesSection(AnalysisSection):
    """Edits the rules that the table must follow. By default, each is whichever fits best."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Rules", folded=True)

        def rule(caption: str, tip: str, options: dict[str, str]) -> Choice:
            return self.add_field(caption, Choice(caption, tip, [(None, "Whichever fits"), *options.items()]))

        self.scoring = rule("θ from", "How a raw score gets its θ", SCORINGS)
        self.extremes = rule("Extreme scores", "For a perfect score, and those at or below chance", EXTREMES)
        self.rounding = rule("Rounding", "How scale scores are rounded", ROUNDINGS)
        self.step = self.add_field(
            "In steps of", NumberField("The step", "1 for whole numbers, or 10, or 0.1", "the table's")
        )
        tip = "The normal prior on θ, for EAP"
        self.mean, self.sd = (self.watch(NumberField(f"The prior's {name}", tip)) for name in ("mean", "SD"))
        self._prior = self.add_row("EAP prior", row("mean", self.mean, "SD", self.sd))

    def show_analysis(self, check: TableCheck, test: Test) -> None:
        for name in ("scoring", "extremes", "rounding", "step"):
            getattr(self, name).put(getattr(check, name))
        self.mean.put(check.prior[0])
        self.sd.put(check.prior[1])

    def arrange(self) -> None:
        self.show_rows(self.scoring.value() != "eap", self.extremes)
        self.show_rows(self.scoring.value() != "characteristic", self._prior)

    def changes(self) -> dict[str, Any]:
        if None in (prior := (self.mean.value(), self.sd.value())):
            raise InputError("Enter the prior's mean and SD.")
        rules = {name: getattr(self, name).value() for name in ("scoring", "extremes", "rounding")}
        return {**rules, "step": self.step.value(), "prior": prior}


class TableCheckPage(CheckPage):
    """The settings and the result of the selected check of a conversion table."""

    manual = "checking-tables.md"

    def __init__(self, document: Document) -> None:
        tip = "Add a check of every conversion table in the project that has none. The report lists the verdicts."
        every = button("Check Every Test", self.check_every_test, tip)
        super().__init__(document, SUBJECT, every)
        self.every_button = every
        self.table = self.add_section(TableSection(document))
        self.claim = self.add_section(ClaimSection(document))
        self.rules = self.add_section(RulesSection(document))

    def refresh(self) -> None:
        super().refresh()
        self.every_button.setVisible(len(self.document.project.tests) > 1)

    def check_every_test(self) -> None:
        """Add a check for each conversion table that has none."""
        finish_typing()
        with explaining_refusal(self):
            before, project = self.document.project, with_every_table_checked(self.document.project)
            self.document.edit("check every test", project)
            added = len(project.analyses) - len(before.analyses)
            self.document.announced.emit(f"Added {counted(added, 'check')}.")
