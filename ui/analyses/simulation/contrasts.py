"""The folded section for what a study is compared with: its sub-pools, and other true item parameters."""

from functools import partial
from typing import Any

from engine.analyses.simulation.settings import Simulation
from engine.cat.contrast_settings import CalibrationError, Drift
from engine.errors import InputError, counted
from engine.model.test import Test
from ui.analyses.simulation.section import STUDY, SimulationSection
from ui.analyses.simulation.sub_pools import SubPoolsDialog
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.fields import NumberField, finish_typing


class ContrastsSection(SimulationSection):
    """The sub-pools, a second bank, calibration error and drift. Its heading counts those in use, so none is hidden."""

    keys = ("sub_pools", "true_bank", "calibration_error", "drift")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Sub-pools and drift", folded=True)
        self.in_use = self.add_to_heading(label(look="muted", wrap=False), stretch=False)
        self.pools = button("", self.edit_pools, "Parts of the pool, such as Braille, to compare with the whole")
        self.pools.setAccessibleName("Edit the sub-pools")
        self.remove_pools = button("Remove", partial(self._set, "remove sub-pools", sub_pools=()))
        self.remove_pools.setAccessibleName("Remove the sub-pools")
        self.add_row("Sub-pools", row(self.pools, self.remove_pools))
        self.add_row("", label("If the true parameters are not the bank's:", "muted"))
        tip = "A file of the same items with the parameters that generate the responses, such as a new calibration"
        self.bank = button("", self.import_bank, tip)
        self.bank.setAccessibleName("Import a second bank")
        self.remove_bank = button("Remove", partial(self._set, "remove second bank", true_bank=None))
        self.remove_bank.setAccessibleName("Remove the second bank")
        self.add_row("Second bank", row(self.bank, self.remove_bank))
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
        self.remove_bank.setVisible(bank is not None)
        self.pools.setText(f"Edit {counted(len(pools), 'Pool')}…" if (pools := simulation.sub_pools) else "Add…")
        self.remove_pools.setVisible(bool(pools))
        self.difficulty.put(error.difficulty or None if error else None)
        self.slope.put(error.slope or None if error else None)
        self.percent.put(round(drift.share * 100, 10) if drift else None)
        self.shift.put(drift.shift if drift else None)

    def refresh(self) -> None:
        """Also count what is in use after an edit made here."""
        super().refresh()
        used = sum(bool(getattr(STUDY.chosen(self.document), key)) for key in self.keys)
        self.in_use.setText(f"{used} in use" if used else "")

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

        import_true_bank(self, self.document, lambda bank: self._set("import second bank", true_bank=bank))

    def edit_pools(self) -> None:
        """Open the dialog of sub-pools."""
        finish_typing()
        with explaining_refusal(self):
            if not self.document.test.bank.items:
                raise InputError("A sub-pool is made of the bank's items. Add them in Item Bank first.")
            SubPoolsDialog(self, self.document).open()

    def _set(self, action: str, **settings: Any) -> None:
        self.attempt(action, lambda _: self.changed(**settings))
