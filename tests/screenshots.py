"""Retake the manual's pictures: python -m tests.screenshots [FOLDER]

Each picture is taken by following its page's steps in the real window, with the controls found by their names.
"""

import io
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageOps, ImageQt
from PySide6.QtCore import QPoint, QSettings, QStandardPaths, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QTabBar,
)

from engine.analyses.simulation.kind import SIMULATIONS
from engine.progress import Progress
from engine.report.export import preview_report
from engine.report.writers.pdf import page_picture
from resources import EXAMPLES, MANUAL, ROOT
from tests.state_example import FOLDER, ITEMS, SCORING, STUDENTS
from ui import dialogs, theme, worker
from ui.blueprint.dialog import BlueprintDialog
from ui.main_window import MainWindow
from ui.widgets.page_chooser import PageChooser


def started_window(scratch):
    """The real window, with its settings and recovery files kept apart from the user's."""
    application = QApplication.instance() or QApplication([])
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
    theme.apply(application)
    window = MainWindow()
    window.resize(1366, 728)
    window.show()
    return window


def settle():
    """Wait until no job is running."""
    while True:
        for _ in range(3):
            QApplication.processEvents()
        if not worker.busy():
            return
        time.sleep(0.002)


def open_example(window, folder):
    window.document.mark_saved(None, "")
    example = next(example for example in EXAMPLES if example.folder == folder)
    window.files.open(example.recipe, example.title)
    settle()


class Reader:
    """Follows the manual's steps in the window, or in the dialog that is open, and saves pictures in `folder`."""

    def __init__(self, window, folder):
        self.window, self.folder = window, folder

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    def wait(self):
        """Wait for the jobs, and for the short timers that start further ones."""
        for _ in range(12):
            time.sleep(0.03)
            settle()

    def showing(self, kind):
        self.wait()
        return [each for each in self.front.findChildren(kind) if each.isVisible()]

    def named(self, kind, name):
        return next(each for each in self.showing(kind) if each.accessibleName() == name)

    def button(self, text):
        return next(each for each in self.showing(QAbstractButton) if each.text().replace("&", "") == text)

    def press(self, text):
        self.button(text).click()

    def go(self, *titles):
        for title in titles:
            if pages := [each.buttons[title] for each in self.showing(PageChooser) if title in each.buttons]:
                pages[0].click()
                continue
            bar, number = next(
                (bar, k) for bar in self.showing(QTabBar) for k in range(bar.count()) if bar.tabText(k) == title
            )
            bar.setCurrentIndex(number)

    def choose(self, text):
        choice = next(each for each in self.showing(QComboBox) if each.findText(text) >= 0)
        choice.setCurrentText(text)
        choice.activated.emit(choice.currentIndex())

    def type(self, name, text):
        field = self.named(QLineEdit, name)
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def pick(self, text, key=None):
        """Select the cell or list entry that holds `text`, and then press a key there."""
        flags = Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchRecursive
        view, found = next(
            (view, found)
            for view in self.showing(QAbstractItemView)
            if (found := view.model().match(view.model().index(0, 0), Qt.ItemDataRole.DisplayRole, text, 1, flags))
        )
        view.setCurrentIndex(found[0])
        if key:
            QTest.keyClick(view, key)

    def scroll_to(self, widget):
        area = next(each for each in self.showing(QScrollArea) if each.isAncestorOf(widget))
        area.verticalScrollBar().setValue(widget.mapTo(area.widget(), QPoint()).y() - 16)

    def import_file(self, button, name):
        dialogs.ask_open_path = lambda *_: ROOT / "examples" / name
        self.press(button)

    def take(self, name):
        self.wait()
        self.window.statusBar().clearMessage()
        self.save(ImageQt.fromqpixmap(self.front.grab()), name)

    def save(self, picture, name):
        # The default method keeps the commonest colours, and would turn thin curves grey.
        picture.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(self.folder / f"{name}.png", optimize=True)


def assembled_form(reader):
    reader.go("Explore", "Assemble forms")
    reader.press("Run")
    reader.take("assembly")
    reader.press("Swap Items…")
    reader.named(QAbstractItemView, "Items").selectRow(25)
    reader.take("assembly-swap")
    reader.press("Close")


def first_steps(reader):
    reader.take("start")
    reader.press("New Project")
    reader.import_file("Import a File…", "groups/mathematics-items.csv")
    reader.press("1.7 (normal metric)")
    reader.front.resize(1100, 740)
    reader.take("import-items")
    reader.press("Cancel")
    open_example(reader.window, "maryland")
    reader.take("cut-scores")


def adaptive_mathematics(reader):
    open_example(reader.window, "act-like")
    reader.press("Run")
    reader.take("simulation")
    document = reader.window.document
    project = document.project.edited(report=document.project.report.edited(sections={"items": False}))
    page = page_picture(preview_report(project, document.results, Progress()).pages[1], 90)
    reader.save(ImageOps.expand(Image.open(io.BytesIO(page)), 1, "silver"), "report-page")
    reader.go("Results")
    reader.pick("RMSE")
    reader.choose("Scale score")
    reader.take("results")
    reader.go("Cut Scores", "Score table")
    reader.take("score-table")
    reader.go("Explore", "Which design is better?")
    for design in ("precision, Fixed SE", "precision, Target information"):
        reader.pick(design, Qt.Key.Key_Space)
    reader.press("Run")
    reader.take("comparison")
    for page, name in (("How short can it be?", "search"), ("Which items to write?", "writing-plan")):
        reader.go(page)
        reader.press("Run")
        reader.take(name)
    reader.go("Item Bank", "Forms")
    reader.type("Filter", "a > 1.5")
    reader.named(QAbstractItemView, "Items").selectAll()
    reader.press("New Form…")
    reader.showing(QLineEdit)[0].setText("steep")
    reader.press("Add Form")
    reader.take("item-bank")


def adaptive_reading(reader):
    open_example(reader.window, "reading")
    assembled_form(reader)
    open_example(reader.window, "reading")
    # The button would not return until the editor had been closed.
    document = reader.window.document
    (study,) = document.analyses(SIMULATIONS)
    BlueprintDialog(reader.window, document.test.bank, study.blueprint, 32, 32).open()
    reader.pick("C10")
    reader.front.resize(1150, 600)
    reader.take("blueprint")
    reader.press("Cancel")
    reader.go("CAT Simulation")
    reader.choose("Smarter Balanced's rule")
    reader.press("Run")
    reader.go("Results")
    reader.pick("Blueprint")
    reader.take("vendor-selection")


def summative(reader):
    open_example(reader.window, "summative")
    reader.go("CAT Simulation")
    reader.press("Test structure")
    reader.press("Edit 3 Segments…")
    reader.front.resize(720, 420)
    reader.take("segments")
    reader.press("Cancel")
    reader.press("Test structure")


def committee(reader):
    open_example(reader.window, "summative")
    reader.go("Report")
    reader.choose("CAT simulation report")
    reader.press("Run Now")
    pages = reader.named(QAbstractScrollArea, "Preview of the report's pages")
    pages.verticalScrollBar().setValue(1230)
    reader.take("yearly-report")
    reader.go("Results")
    reader.pick("yearly")
    reader.pick("Sub-pools")
    reader.take("sub-pools")
    reader.go("CAT Simulation")
    reader.press("Sub-pools and drift")
    reader.type("The percent of items that drift", "20")
    reader.type("The size of the drift", "-0.5")
    reader.press("Run")
    reader.press("Sub-pools and drift")
    reader.go("Results")
    reader.pick("True item parameters")
    reader.take("true-parameters")


def reliability_chapter(reader):
    open_example(reader.window, "groups")
    reader.go("Classification")
    reader.take("groups")
    document = reader.window.document
    for test, values in zip(document.project.tests, [(460, 505, 550), (465, 505, 545)], strict=True):
        document.edit("import cuts", test.edited(cuts=test.cuts.edited(metric="scale", values=values)))
    reader.pick("Grade 5 Mathematics")
    reader.go("All tests")
    reader.take("all-tests")
    document.undo_stack.setIndex(0)
    reader.pick("Grade 5 Mathematics")
    reader.go("Report")
    reader.choose("Classification chapter")
    reader.press("Privacy")
    reader.scroll_to(reader.button("Privacy"))
    reader.take("privacy")
    reader.go("Explore", "What if the cut were here?")
    test = document.test
    document.edit("move a cut", test.edited(trial_cuts=test.cuts.edited(values=(15, 24, 30))))
    reader.take("explore")
    reader.go("CAT Simulation")
    reader.choose("Real responses (post-hoc)")
    for button in ("MLE", "EAP", "MAP", "Run"):
        reader.press(button)
    reader.go("Results")
    reader.pick("Summary")
    reader.take("post-hoc")
    reader.pick("Grade 5 Reading")
    reader.go("Cut Scores", "Classification")
    reader.import_file("Import Students…", "groups/reading-students.csv")
    reader.choose("WLE")
    reader.take("import-students")
    reader.press("Cancel")
    menu = reader.button("Add").menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "Lee").trigger()
    reader.scroll_to(next(each for each in reader.showing(QLabel) if each.text() == "Analyses compared"))
    reader.take("methods")


def vendor_files(reader):
    reader.window.document.mark_saved(None, "")
    reader.window.files.new()
    dialogs.ask_open_paths = lambda *_: [FOLDER / name for name in (ITEMS, SCORING, STUDENTS)]
    reader.window.drop.choose_delivery()
    reader.press("1.7 (normal metric)")
    reader.press("step = b − d (PARSCALE, NAEP, TIMSS)")
    reader.front.resize(1240, 610)
    reader.take("import-files")
    reader.press("Cancel")


def state_chapter(reader):
    open_example(reader.window, "state")
    reader.go("Report")
    reader.choose("Classification chapter")
    reader.take("report")
    reader.press("Group Labels…")
    reader.take("group-labels")
    reader.press("Cancel")
    reader.type("The chapter's number", "7")
    reader.press("Add…")
    reader.named(QPlainTextEdit, "Text").setPlainText("This chapter gives the evidence for the spring administration.")
    reader.press("OK")
    reader.named(QAbstractScrollArea, "Preview of the report's pages").verticalScrollBar().setValue(330)
    reader.scroll_to(next(each for each in reader.showing(QLabel) if each.text() == "Title and styles"))
    reader.take("own-text")


def reporting_categories(reader):
    open_example(reader.window, "state")
    reader.go("Cut Scores", "Categories")
    reader.take("categories")
    reader.go("Classification")


def board_questions(reader):
    open_example(reader.window, "state")
    reader.pick("Grade 8 ELA")
    reader.go("Explore", "One student's score")
    reader.type("The score", "499")
    reader.take("one-score")
    reader.go("Who would graduate?")
    tests = reader.named(QAbstractItemView, "Tests in the decision")
    tests.item(tests.count() - 1).setCheckState(Qt.CheckState.Checked)
    reader.type("The correlation of tests 1 and 2", "0.8")
    reader.type("The number of attempts", "3")
    reader.take("decision")


def scenarios(reader):
    open_example(reader.window, "state")
    reader.go("Explore", "What if, across tests?")
    reader.type("The amount", "-8")
    reader.type("The scenario's name", "Eight points lower")
    reader.take("scenario")
    document = reader.window.document
    project = document.project.edited(report=document.project.report.edited(preset="briefing"))
    page = page_picture(preview_report(project, document.results, Progress()).pages[0], 90)
    reader.save(ImageOps.expand(Image.open(io.BytesIO(page)), 1, "silver"), "briefing")


def two_years(reader):
    open_example(reader.window, "state/years")
    reader.go("Explore", "Year on year")
    reader.take("year-on-year")


def checking_a_vendor(reader):
    open_example(reader.window, "state/checks")
    reader.go("Checks", "Conversion table")
    reader.take("table-check")
    reader.go("Equating")
    for anchor in ("M5003", "M5019"):
        reader.pick(f"{anchor}  (flagged)", Qt.Key.Key_Space)
    reader.take("equating")
    reader.go("Items")
    reader.pick("M5007", Qt.Key.Key_Space)
    reader.take("item-analysis")
    reader.go("Adaptive records")
    reader.window.document.select(next(t for t in reader.window.document.project.tests if "adaptive" in t.name))
    reader.press("Run")
    reader.take("audit")


def checking_scores(reader):
    open_example(reader.window, "state/checks")
    reader.window.document.select(reader.window.document.project.tests[1])
    reader.go("Checks", "Students' scores")
    reader.press("Run")
    reader.take("score-check")


def three_designs(reader):
    open_example(reader.window, "three-designs")
    reader.go("Explore", "Multistage test")
    reader.take("multistage")


def main(folder):
    with tempfile.TemporaryDirectory() as scratch:
        window = started_window(scratch)
        for steps in (
            first_steps,
            adaptive_mathematics,
            adaptive_reading,
            summative,
            three_designs,
            committee,
            reliability_chapter,
            vendor_files,
            state_chapter,
            reporting_categories,
            board_questions,
            scenarios,
            two_years,
            checking_a_vendor,
            checking_scores,
        ):
            steps(Reader(window, folder))
        window.document.mark_saved(None, "")
        window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else MANUAL / "images")
