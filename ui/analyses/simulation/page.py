"""The CAT Simulation tab."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy

from engine.analyses.simulation.settings import Simulation, simulee_count
from engine.errors import counted
from ui.analyses.page import AnalysisPage
from ui.analyses.simulation.contrasts import ContrastsSection
from ui.analyses.simulation.filters import FigureChoices
from ui.analyses.simulation.overview import Overview
from ui.analyses.simulation.scoring import EstimatorsSection, OptionsSection
from ui.analyses.simulation.section import STUDY
from ui.analyses.simulation.selection import SelectionSection
from ui.analyses.simulation.simulees import SimuleesSection
from ui.analyses.simulation.stops import StopsSection
from ui.analyses.simulation.structure import StructureSection
from ui.analyses.simulation.weights import WeightsSection
from ui.document import Document
from ui.widgets.basics import add_action, label
from ui.widgets.fields import Check


class SimulationPage(AnalysisPage):
    """A page with a study's design and Run on the left, and its main curves on the right."""

    manual = "simulations.md"

    def __init__(self, document: Document) -> None:
        size = label(look="muted", wrap=False)
        size.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        preview = Check("Live preview", "Draw curves from a small sample as the settings change. Untick to pause.")
        super().__init__(document, STUDY, size, preview)
        self._size, self.preview = size, preview
        self.simulees = self.add_section(SimuleesSection(document))
        self.estimators = self.add_section(EstimatorsSection(document))
        self.stops = self.add_section(StopsSection(document))
        self.selection = self.add_section(SelectionSection(document))
        self.weights = self.add_section(WeightsSection(document))
        self.structure = self.add_section(StructureSection(document))
        self.contrasts = self.add_section(ContrastsSection(document))
        self.options = self.add_section(OptionsSection(document))
        add_action(self.picker.menu, "Apply to Other Tests…", self.apply_to_others)
        self.preview.put(True)
        self.preview.entered.connect(self.refresh)
        self.choices = FigureChoices()
        self.output.add_strip(self.choices)
        self._overview = Overview(self.output, self.choices)
        document.background.changed.connect(self._follow_run)

    def show_result(self, analysis: Simulation) -> None:
        test = self.document.test
        self.allow_run(bool(test.bank.items))
        conditions = len(analysis.estimators) * len(analysis.stops) * analysis.runs
        self._size.setText(counted(simulee_count(analysis, test) * conditions, "test"))
        if test.bank.items:
            self._overview.show(self.document.project, analysis, self.document.results, preview=self.preview.value())
        else:
            self._overview.stop()
            self.choices.hide()
            self.show_hint("An adaptive test needs items. Add them in Item Bank, then come back and press Run.")

    def apply_to_others(self) -> None:
        """Open the dialog that gives other tests this study."""
        from ui.analyses.simulation.applying import apply_study  # with the readers of tables, which load slowly

        apply_study(self, self.document)

    def hideEvent(self, event: QHideEvent) -> None:
        self._overview.stop()
        super().hideEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def _follow_run(self) -> None:
        """Pause the preview during a run, and bring it back if the run is cancelled or fails."""
        if not self.isVisible():
            return
        if self.document.background.job:
            self._overview.hold()
        else:
            self._overview.stop()
            self.refresh()
