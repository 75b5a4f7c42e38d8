"""Importing a student file into the selected test, or into all of the tests that its rows name."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.errors import InputError, counted
from engine.importing.designation import designation
from engine.importing.document import InputFile
from engine.importing.layout import HiddenRows
from engine.importing.naming import naming_columns
from engine.importing.students import StudentColumns, outline, read_students, read_students_by_test
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.irt.students import Students
from engine.model.test import Test
from engine.progress import Cancelled
from ui import dialogs
from ui.batch.changes import confirm_students, present_students
from ui.cuts.category_columns import CategoryColumnsField
from ui.cuts.cut_scores import METRICS
from ui.document import Document
from ui.help import offer_manual
from ui.table_files import HIDDEN_ROWS
from ui.widgets.basics import explaining_refusal, label, show_text
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice
from ui.widgets.tick_list import TickList
from ui.worker import wait_for

ESTIMATORS = [
    ("MLE", "MLE, or from the raw score"),
    ("WLE", "WLE"),
    ("EAP", "EAP (Bayesian)"),
    ("MAP", "MAP (Bayesian)"),
    ("true", "True values, with no error"),
]
ESTIMATOR_TIP = "Bayesian scores are already pulled towards the mean, which changes how their error is removed"
_PRIVACY = "Only the columns chosen here are kept. Names and ids never are."


def is_estimated(test: Test, metric: str) -> bool:
    """Whether scores in this metric can come from more than one estimator."""
    return metric == "theta" or (metric == "scale" and not isinstance(test.scale, TableScale))


def import_students(parent: QWidget, document: Document) -> None:
    """Ask for a student file, and open the dialog in which its columns are chosen."""
    if path := dialogs.ask_open_path(parent, "Import Students", dialogs.TABLE_FILES):
        with explaining_refusal(parent):
            file = wait_for(parent, f"Opening {path.name}", lambda _: InputFile.open(path))
            StudentsDialog(parent, document, file).open()


class StudentsDialog(EditDialog):
    """The dialog in which a student file's columns, metric and estimator are chosen. Its headings give the defaults."""

    def __init__(self, parent: QWidget, document: Document, file: InputFile) -> None:
        super().__init__(parent, "Import Students", "Import")
        offer_manual(self, "student-files.md")
        self._document, self._file = document, file
        self.sheet = Choice("Sheet", options=[(name, name) for name in file.sheets])
        wanted = designation(document.test.name)
        if own := [name for name in file.sheets if wanted and designation(name) == wanted]:
            self.sheet.put(own[0])
        self.hidden = Choice("Hidden rows", "Rows that the workbook hides, or that a filter leaves out of view")
        self.shared = Choice("Whose rows", "One file can hold the students of all tests. Rows of no test are left out.")
        self._naming: list[str] = []
        self.score = Choice("Score column", "Rows where it is empty are counted and left out")
        self.units = Choice(
            "Metric of the scores", "The units of the scores and of their SEs", [(None, "Choose…"), *METRICS]
        )
        self.estimator = Choice("Estimator", ESTIMATOR_TIP, [(None, "Choose…"), *ESTIMATORS])
        self.se = Choice("SE column", "Each student's standard error, in the units of the scores")
        self.weight = Choice("Weight column", "Sampling weights")
        self.freq = Choice("Count column", "In a frequency table, the number of students that a row stands for")
        self.groups = TickList("Group columns", "Results are given for each value of each ticked column")
        self.categories = CategoryColumnsField()
        self.replaced = label()
        self._estimator_is_chosen = False
        self.form.addRow(label(file.name, "heading"))
        rows = {
            "Sheet": self.sheet,
            "Hidden rows": self.hidden,
            "Rows go to": self.shared,
            "Score": self.score,
            "Scores are on": self.units,
        }
        rows |= {"Estimated by": self.estimator, "Standard error": self.se, "Weight": self.weight, "Count": self.freq}
        for text, field in (*rows.items(), ("Category scores", self.categories), ("Groups", self.groups)):
            self.form.addRow(text, field)
        self.form.addRow(self.replaced)
        self.form.addRow(label(_PRIVACY, "muted"))
        self.form.setRowVisible(self.sheet, len(file.sheets) > 1)
        self.sheet.entered.connect(self._show_sheet)
        self.score.entered.connect(self._show_score)
        self.se.entered.connect(self._show_estimator)
        self.estimator.entered.connect(self._note_estimator)
        self.units.entered.connect(self._arrange)
        self.shared.entered.connect(lambda: self._offer_groups(self.groups.value()))
        self.shared.entered.connect(self._arrange)
        self._show_sheet()

    def _show_sheet(self) -> None:
        count = self._file.hidden_count(self.sheet.value())
        choices = [(choice, text.capitalize()) for choice, text in HIDDEN_ROWS]
        self.hidden.offer([(None, f"{counted(count, 'row')} hidden or filtered out. Choose…"), *choices])
        self.form.setRowVisible(self.hidden, count > 0)
        try:
            self._found = found = outline(self._file, self.sheet.value())
        except InputError as error:
            show_text(self.message, str(error))
            self.score.offer([])
            return
        show_text(self.message, "")
        self._naming = naming_columns(found.find)
        named = f"The test named by {' and '.join(self._naming)}"
        self.shared.offer([(None, "Choose…"), (True, named), (False, f"{self._document.test.name}, all of them")])
        self.form.setRowVisible(self.shared, bool(self._naming))
        numbers = [(name, name) for name in found.numbers]
        self.score.offer([(None, "Choose…"), *numbers])
        for field in (self.se, self.weight, self.freq):
            field.offer([(None, "None"), *numbers])
        tests = self._document.project.tests
        used = [
            g.name for t in tests if isinstance(t.population, StudentPopulation) for g in t.population.students.groups
        ]
        self._offer_groups(used)
        usual = found.usual_score(self._document.test.cuts.metric)
        self.score.put(usual if usual in found.numbers else None)
        self._show_score()

    def _offer_groups(self, ticked: Sequence[str]) -> None:
        """List the possible group columns. One that says which test a row goes to is no group within that test."""
        alike = self._naming if self.shared.value() else ()
        self.groups.offer([(name, name) for name in self._found.groups if name not in alike], ticked)

    def _show_score(self) -> None:
        if score := self.score.value():
            usual, cuts = self._found.usual_columns(score), self._document.test.cuts
            for field, heading in ((self.se, usual.se), (self.weight, usual.weight), (self.freq, usual.freq)):
                field.put(heading if heading in self._found.numbers else None)
            self.units.put(self._found.metric_of(score) or (cuts.metric if cuts.values else None))
            self._show_estimator()
        self.categories.offer(self._found, score)
        self._arrange()

    def _note_estimator(self) -> None:
        self._estimator_is_chosen = self.estimator.value() is not None

    def _show_estimator(self) -> None:
        """Preselect the estimator that the headings point to, unless the user has chosen one."""
        if self.score.value() and not self._estimator_is_chosen:
            hint = self._found.estimator_of(self.score.value(), self.se.value())
            self.estimator.put(hint.estimator if hint else None)

    def _arrange(self) -> None:
        test = self._document.test
        replaces = present_students(test) and self._goes_to_all() is False
        self.replaced.setText(f'This replaces the {present_students(test)} in "{test.name}".' if replaces else "")
        self.form.setRowVisible(self.replaced, bool(replaces))
        self.form.setRowVisible(self.estimator, self._estimated())

    def _goes_to_all(self) -> bool | None:
        """Whether each row goes to the test that it names. Returns None until the user has chosen."""
        return self.shared.value() if self._naming else False

    def _estimated(self) -> bool:
        tests = self._document.project.tests if self._goes_to_all() else [self._document.test]
        return any(is_estimated(test, self.units.value()) for test in tests)

    def apply(self) -> None:
        document, metric, sheet = self._document, self.units.value(), self.sheet.value()
        estimator = self.estimator.value() if self._estimated() else "MLE"
        shared = self._goes_to_all()
        hidden: HiddenRows | None = self.hidden.value() if self._file.hidden_count(sheet) else "read"
        for value, what in (
            (hidden, "what becomes of the hidden rows"),
            (shared, "which test the rows go to"),
            (self.score.value(), "the score column"),
            (metric, "what the scores are on"),
            (estimator, "how the scores were estimated"),
        ):
            if value is None:
                raise InputError(f"Choose {what}.")
        fields = {"score": self.score, "se": self.se, "weight": self.weight, "freq": self.freq}
        chosen = {key: field.value() for key, field in fields.items()}
        columns = StudentColumns.checked(groups=self.groups.value(), categories=self.categories.value(), **chosen)
        file, naming, project, name = (
            self._file.with_hidden_rows(hidden),
            self._naming,
            document.project,
            document.test.name,
        )

        def read(_: object) -> tuple[dict[str, Students], Counter[str]]:
            if shared:
                return read_students_by_test(file, columns, naming, [test.name for test in project.tests], sheet)
            return {name: read_students(file, columns, sheet=sheet)}, Counter()

        found, left_out = wait_for(self, f"Reading {file.name}", read)
        if shared and not confirm_students(self, project, found, left_out):
            raise Cancelled
        for test in project.tests:
            if test.name in found:
                own = estimator if is_estimated(test, metric) else "MLE"
                population = StudentPopulation(students=found[test.name], metric=metric, estimator=own)
                if isinstance(before := test.population, StudentPopulation):
                    population = population.edited(form=before.form, prior=before.prior)
                project = project.with_edited_test(test.edited(population=population))
        document.edit_project("import students", project)
        if shared:
            document.announced.emit(f"Imported the students of {len(found)} of {counted(len(project.tests), 'test')}")
