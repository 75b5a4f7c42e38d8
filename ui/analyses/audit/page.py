"""The page "Adaptive records", which audits the tests of a vendor's simulation or of real testing."""

from typing import Any

from PySide6.QtCore import Signal

from engine.analyses.audit.kind import AUDITS, NEEDS_ITEMS
from engine.analyses.audit.settings import Audit
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.simulation.settings import PostHoc
from engine.cat.settings import MAX_LENGTH
from engine.errors import counted
from engine.importing.records import AuditFiles
from engine.irt.estimation import ESTIMATORS
from engine.model.test import Test
from ui.analyses.audit.import_dialog import RecordsDialog
from ui.analyses.checks import ListingPage, needing_items
from ui.analyses.page import AnalysisSection, Subject
from ui.document import Change, Document
from ui.widgets.basics import button, label, row
from ui.widgets.fields import Choice, NumberField, finish_typing, interval, number_pair, put_pair

SUBJECT = Subject(
    "Audit",
    AUDITS,
    "Every test will be recounted and scored again, and whatever is wrong will appear here.",
    needing_items(NEEDS_ITEMS),
)


class FilesSection(AnalysisSection):
    """Imports the records, with any scores and true abilities. It emits `imported` once they are in."""

    imported = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "The vendor's files")
        self.summary = self.add_row("", label())
        tip = "A row for each response, from a simulation or from real testing, with any scores and true abilities"
        self.import_button = button("Import…", self.import_files, tip)
        self.add_row("", row(self.import_button, stretch=True))

    def show_analysis(self, audit: Audit, test: Test) -> None:
        if audit.records is None:
            self.summary.setText("No records yet")
            return
        tables = {
            counted(audit.records.count, "test"): audit.records,
            "Scores": audit.scores,
            "True abilities": audit.true,
        }
        lines = [f"{name}: {table.source.file}" for name, table in tables.items() if table and table.source]
        self.summary.setText("\n".join(lines))

    def import_files(self) -> None:
        """Open the dialog that asks for the files."""

        def keep(files: AuditFiles) -> None:
            # What the earlier files' scores were on says nothing of these.
            changes = {**files._asdict(), "metric": None, "true_metric": None}
            self.attempt("import records", lambda _: self.subject.changed(self.document, **changes))
            self.imported.emit()

        finish_typing()
        RecordsDialog(self, self.document.test, keep).open()


class DesignSection(AnalysisSection):
    """Chooses the study of the same design, and any blueprint and exposure ceiling of the audit's own."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "The intended design")
        tip = (
            "A study from CAT Simulation, which is run and shown beside the records. It supplies the blueprint, the "
            "ceiling, the test's length and the field-test items."
        )
        self.simulation = self.add_field("Study", Choice("Study of the same design", tip))
        self.blueprint = button("", self.edit_blueprint, "The rules that every test must meet, if not the study's")
        self.blueprint.setAccessibleName("Edit the blueprint")
        self.remove = button("Remove", self.remove_blueprint)
        self.add_row("Blueprint", row(self.blueprint, self.remove))
        tip = "The largest share of tests that may have any one item, such as 0.25"
        self.ceiling = self.add_field("Ceiling", NumberField("The exposure ceiling", tip, "none"))

    def show_analysis(self, audit: Audit, test: Test) -> None:
        studies = {each.name: each for each in SIMULATIONS.of(self.document.project, test)}
        offered = [name for name, each in studies.items() if not isinstance(each.simulees, PostHoc)]
        self.simulation.offer([(None, "None"), *((name, name) for name in offered)])
        self.simulation.put(audit.simulation)
        study = studies.get(audit.simulation or "")
        own = "The Study's…" if study and study.blueprints else "Add…"
        self.blueprint.setText(f"Edit {counted(len(audit.blueprint.rules), 'Rule')}…" if audit.blueprint else own)
        self.remove.setVisible(audit.blueprint is not None)
        self.ceiling.put(audit.ceiling)
        self.ceiling.setPlaceholderText("the study's" if study and hasattr(study.exposure, "max_rate") else "none")

    def changes(self) -> dict[str, Any]:
        return {"simulation": self.simulation.value(), "ceiling": self.ceiling.value()}

    def commit(self) -> None:
        super().commit()
        if not self.problem and not self.ceiling.hasFocus():
            self.display(self.document.test)  # another study may have no blueprint or ceiling

    def edit_blueprint(self) -> None:
        """Open the blueprint editor, which starts from the study's if the audit has none."""

        def edit(test: Test) -> Change | None:
            from ui.blueprint.dialog import BlueprintDialog  # with the solver, which is slow to load

            audit = self.subject.chosen(self.document)
            studies = SIMULATIONS.of(self.document.project, test)
            inherited = next((each.blueprint for each in studies if each.name == audit.simulation), None)
            longest = min(MAX_LENGTH, max(sum(item.active for item in test.bank.items), 1))
            blueprint = BlueprintDialog(self, test.bank, audit.blueprint or inherited, 1, longest).ask()
            if blueprint is None:
                return None
            is_own = blueprint != inherited and (blueprint.rules or blueprint.passages)
            return self.subject.changed(self.document, blueprint=blueprint if is_own else None)

        self.attempt("edit blueprint", edit)

    def remove_blueprint(self) -> None:
        """Drop the audit's own blueprint."""
        self.attempt("remove blueprint", lambda _: self.subject.changed(self.document, blueprint=None))


class ScoringSection(AnalysisSection):
    """Edits how the records are scored. By default, that is found from the vendor's scores."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Scoring", folded=True)
        tip = "Automatic is whichever reproduces the vendor's scores. Without scores it is the study's, or else EAP."
        estimators = [(None, "Automatic"), *((name, name) for name in ESTIMATORS)]
        self.estimator = self.add_field("Estimator", Choice("Estimator", tip, estimators))
        metrics = [(None, "Automatic"), ("theta", "θ"), ("scale", "The reporting scale")]
        tip = "Cutline tells this from the responses, and asks if it is not plain"
        self.score_metric = self.add_field("Scores on", Choice("What the scores are on", tip, metrics))
        self.true_metric = self.add_field("True on", Choice("What the true abilities are on", tip, metrics))
        tip = "The normal prior of EAP and MAP, on θ. Left blank, it is the study's or the population."
        self.mean, self.sd = (self.watch(NumberField(f"The prior's {name}", tip, "auto")) for name in ("mean", "SD"))
        self.add_row("Prior mean", row(self.mean, "SD", self.sd))
        tip = "The vendor's lowest and highest θ. Left blank, a score at a limit of the vendor's is not compared."
        self.low, self.high = (self.watch(NumberField(f"The {name} bound", tip, "auto")) for name in ("low", "high"))
        self.add_row("Bounds", row(self.low, "to", self.high))
        tip = "How far on θ a score may be from Cutline's, beyond its rounding"
        self.tolerance = self.add_field("Tolerance", NumberField("The tolerance", tip, "0.01 SD"))

    def show_analysis(self, audit: Audit, test: Test) -> None:
        for name, field in self._plain().items():
            field.put(getattr(audit, name))
        self.mean.put(audit.prior and audit.prior.mean)
        self.sd.put(audit.prior and audit.prior.sd)
        put_pair(self.low, self.high, audit.bounds)

    def changes(self) -> dict[str, Any]:
        prior = number_pair(self.mean, self.sd, "Give the prior both a mean and an SD, or neither.")
        return {
            **{name: field.value() for name, field in self._plain().items()},
            "prior": prior and {"mean": prior[0], "sd": prior[1]},
            "bounds": interval(self.low, self.high, "the bounds"),
        }

    def _plain(self) -> dict[str, Any]:
        """Give, by the setting's name, the fields whose value is that setting with no conversion."""
        names = ("estimator", "true_metric", "tolerance")
        return {"metric": self.score_metric, **{name: getattr(self, name) for name in names}}


class AuditPage(ListingPage):
    """The settings and the result of the selected audit."""

    manual = "auditing-adaptive-tests.md"

    def __init__(self, document: Document) -> None:
        tip = "Save every test with each finding to a CSV file, by line of the records' file."
        super().__init__(document, SUBJECT, "lines", "tests", tip)
        self.files = self.add_section(FilesSection(document))
        self.design = self.add_section(DesignSection(document))
        self.scoring = self.add_section(ScoringSection(document))
        self.files.imported.connect(self.run)

    def has_files(self, audit: Audit) -> bool:
        return audit.records is not None
