"""The section for responses that follow other parameters than the bank's."""

from typing import Any

from engine.analyses.simulation.settings import Simulation
from engine.cat.contrast_settings import CalibrationError, Drift
from engine.errors import InputError, counted
from engine.irt.bank import Bank
from engine.model.test import Test
from ui.analyses.simulation.section import SimulationSection
from ui.document import Document
from ui.widgets.basics import button, label, row
from ui.widgets.fields import NumberField


class TrueParametersSection(SimulationSection):
    """The folded fields for a second bank, calibration error and drift. Left blank, responses follow the bank."""

    keys = ("true_bank", "calibration_error", "drift")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "True item parameters", folded=True)
        self.add_row("", label("See what happens if the bank's parameters are wrong.", "muted"))
        tip = "A file of the same items with the parameters that generate the responses, such as a new calibration"
        self.bank = button("", self.import_bank, tip)
        self.bank.setAccessibleName("Import a second bank")
        self.remove = button("Remove", lambda: self._keep(None, "remove second bank"))
        self.add_row("Second bank", row(self.bank, self.remove))
        tip = "The SD of the calibration error in each item's difficulty, in the items' metric"
        self.difficulty = self.watch(NumberField("The error SD of the difficulties", tip, "none"))
        tip = "The SD of the calibration error in the logarithm of each slope: 0.1 is an error of about 10%"
        self.slope = self.watch(NumberField("The error SD of the log slopes", tip, "none"))
        self.add_row("Error SD in b", row(self.difficulty, "in log a", self.slope))
        self.percent = self.watch(NumberField("The percent of items that drift", "They are drawn at random", "none"))
        tip = "How far their difficulty moves, in the items' metric. A negative number makes them easier."
        self.shift = self.watch(NumberField("The size of the drift", tip, "none"))
        self.add_row("Drift in", row(self.percent, "% of items, by", self.shift))

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        bank, error, drift = simulation.true_bank, simulation.calibration_error, simulation.drift
        self.bank.setText(f"Replace {counted(len(bank.items), 'Item')}…" if bank else "Import…")
        self.remove.setVisible(bank is not None)
        self.difficulty.put(error.difficulty or None if error else None)
        self.slope.put(error.slope or None if error else None)
        self.percent.put(round(drift.share * 100, 10) if drift else None)
        self.shift.put(drift.shift if drift else None)
        if self.fold and simulation.misfits:  # it changes every result, so it is never left out of sight
            self.fold.setChecked(True)

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        sizes = {"difficulty": self.difficulty.value() or 0, "slope": self.slope.value() or 0}
        percent, shift = self.percent.value(), self.shift.value()
        if (percent is None) != (shift is None):
            raise InputError("Give both the percent of items that drift and how far they move, or neither.")
        if percent is not None and not 0 <= percent <= 100:
            raise InputError(f"The percent of items that drift must be from 0 to 100, not {percent:g}.")
        return {
            "calibration_error": CalibrationError.checked(**sizes) if any(sizes.values()) else None,
            "drift": Drift.checked(share=percent / 100, shift=shift) if percent else None,
        }

    def import_bank(self) -> None:
        """Ask for an item file, and keep its items as the study's second bank."""
        from ui.analyses.simulation.true_bank import import_true_bank

        import_true_bank(self, self.document, lambda bank: self._keep(bank, "import second bank"))

    def _keep(self, bank: Bank | None, action: str) -> None:
        self.attempt(action, lambda test: self.changed(test, true_bank=bank))
