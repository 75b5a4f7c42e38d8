"""The fields of a multistage panel: its modules, the selected module, and how students are routed and scored."""

import re
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from engine.analyses.multistage import editing
from engine.analyses.multistage.settings import (
    PROPOSALS,
    ROUTE_BY,
    SCORINGS,
    USUAL_GRID_POINTS,
    MultistagePanel,
    Proposal,
    RouteBy,
)
from engine.errors import InputError, listed
from engine.importing.response_layout import ItemFinder
from engine.model.test import Test
from ui.analyses.multistage.assemble_dialog import AssembleDialog
from ui.analyses.multistage.editor import PanelEditor
from ui.analyses.multistage.subject import SUBJECT
from ui.analyses.page import AnalysisSection
from ui.document import Change, Document
from ui.table_files import ask_table
from ui.widgets.basics import add_action, button, row
from ui.widgets.fields import (
    Choice,
    CountField,
    NumberField,
    TextField,
    form_options,
    interval,
    number_text,
    typed_number,
)
from ui.widgets.tick_field import TickField
from ui.worker import wait_for


class PanelSection(AnalysisSection):
    """Fills the whole panel, from the bank or from files, and edits how students are routed and scored."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Whole panel")
        self.assemble_button = button("Assemble…", self.assemble, "Choose every module's items from the bank")
        import_button = button("Import", lambda: None, "Read the modules, and then the routes, from tables")
        import_button.setMenu(menu := QMenu(self))
        add_action(menu, "Modules (stage, module, id)…", self.import_modules)
        add_action(menu, "Routes (after, lowest, highest, next)…", self.import_routes)
        self.add_row("", row(self.assemble_button, import_button))
        tip = "What is compared with the routing cuts. Changing it proposes new cuts."
        self.route_by = self.add_field("Route by", Choice("Route by", tip, ROUTE_BY.items()))
        tip = "How a path's raw score becomes θ. EAP takes the population as its prior."
        self.scoring = self.add_field("Score by", Choice("Score by", tip, SCORINGS.items()))
        propose_button = button("Propose Routing Cuts", lambda: None, "Replace every routing cut")
        propose_button.setMenu(menu := QMenu(self))
        for rule, text in PROPOSALS.items():
            add_action(menu, text, partial(self.propose, rule))
        self.add_row("", propose_button)

    def show_analysis(self, panel: MultistagePanel, test: Test) -> None:
        self.route_by.put(panel.route_by)
        self.scoring.put(panel.scoring)

    def changes(self) -> dict[str, Any]:
        panel, route_by = SUBJECT.chosen(self.document), self.route_by.value()
        modules = panel.modules if route_by == panel.route_by else editing.with_cuts_proposed(panel).modules
        return {"modules": modules, "route_by": route_by, "scoring": self.scoring.value()}

    def assemble(self) -> AssembleDialog:
        """Open the dialog that assembles the modules."""
        dialog = AssembleDialog(self, self.document)
        dialog.open()
        return dialog

    def propose(self, rule: Proposal) -> None:
        """Have every routing cut proposed by this rule."""
        modules = editing.with_cuts_proposed(SUBJECT.chosen(self.document)).modules
        self.attempt("propose routing cuts", lambda _: SUBJECT.changed(self.document, modules=modules, propose=rule))

    def import_modules(self) -> None:
        """Replace the modules by those of a file. They get the usual routes."""
        from engine.analyses.multistage.files import read_modules

        def edit(test: Test) -> Change | None:
            if not (file := ask_table(self, "Import Modules")):
                return None
            modules = wait_for(self, f"Reading {file.name}", lambda _: read_modules(file, test))
            return SUBJECT.changed(self.document, modules=modules)

        self.attempt("import modules", edit)

    def import_routes(self) -> None:
        """Replace the routes and their cuts by those of a file."""
        from engine.analyses.multistage.files import with_routing

        def edit(test: Test) -> Change | None:
            if not (file := ask_table(self, "Import Routes")):
                return None
            panel = SUBJECT.chosen(self.document)
            route_by: RouteBy | None = "theta" if panel.route_by == "theta" else None
            read = wait_for(self, f"Reading {file.name}", lambda _: with_routing(panel, file, test, route_by))
            return SUBJECT.changed(self.document, modules=read.modules, route_by=read.route_by)

        self.attempt("import routes", edit)


class ModuleSection(AnalysisSection):
    """Edits the name, items, routes and cuts of the module that is selected in the `editor`."""

    def __init__(self, document: Document, editor: PanelEditor) -> None:
        super().__init__(document, SUBJECT, "Module")
        self._editor = editor
        self.name = self.add_to_heading(self.watch(TextField("The module's name", "Click another in the diagram")))
        self.source = self.add_field("Items of", Choice("The module's form", "A form of Item Bank, or a list of ids"))
        tip = "The items' ids, with commas between them. A column from Excel can be pasted."
        self.ids = self.add_field("Ids", TextField("The module's items", tip))
        self.routes = self.add_field("Goes to", TickField("The module's routes", "The modules that can follow it"))
        tip = "One between each two routes, with spaces between them. A score on a cut takes the harder route."
        self.cuts = self.add_field("Cuts", TextField("The module's routing cuts", tip, "Proposed"))

    def part(self, test: Test) -> Any:
        return super().part(test), self._editor.module.name

    def show_analysis(self, panel: MultistagePanel, test: Test) -> None:
        module = self._editor.module
        self.name.put(module.name)
        self.source.offer(form_options(test.forms, "Its own list"))
        self.source.put(module.form)
        self.ids.put(", ".join(module.items))
        self.ids.setCursorPosition(0)
        following = reversed(panel.names_in(module.stage + 1))  # as in the diagram
        self.routes.offer(((name, name) for name in following), panel.next_of(module))
        self.cuts.put("  ".join(map(number_text, module.cuts)))

    def arrange(self) -> None:
        self.show_rows(self.source.value() is None, self.ids)
        self.show_rows(self.routes.count() > 0, self.routes)
        self.show_rows(len(self.routes.value()) > 1, self.cuts)

    def applied(self, test: Test) -> Change:
        panel, module, form = self._editor.panel, self._editor.module, self.source.value()
        if set(self.routes.value()) != set(panel.next_of(module)):
            panel = editing.with_routes(panel, module.name, self.routes.value())
            self.cuts.put("")
        cuts = [typed_number(text, "A cut") for text in re.split(r"[,;]?\s+|;", self.cuts.value()) if text]
        items = () if form else self._typed_ids(test, module.items)
        panel = editing.with_module(panel, module.name, name=self.name.value(), form=form, items=items, cuts=cuts)
        self._editor.selected = " ".join(self.name.value().split())
        return SUBJECT.changed(self.document, modules=panel.modules)

    def _typed_ids(self, test: Test, present: tuple[str, ...]) -> tuple[str, ...]:
        """Read the list of ids. It is left alone unless it was edited, since an id may have a comma."""
        if self.ids.value() == ", ".join(present):
            return present
        find = ItemFinder(test.bank)
        parts = (part.strip() for part in re.split(r"[,;\t\r\n]", self.ids.value()))
        texts = [text for part in parts for text in ([part] if find(part) else part.split())]
        if unknown := [text for text in texts if not find(text)]:
            raise InputError(f"These items are not in the bank: {listed(unknown)}.")
        return tuple(item.id for text in texts if (item := find(text)))


class OptionsSection(AnalysisSection):
    """Edits the bounds of the estimates and the grid of true thetas."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "More options", folded=True)
        tip = "The θ of the lowest and highest scores by the characteristic curve. Usually 5 SDs from the mean."
        self.bounds = [self.watch(NumberField(f"The {end} bound", tip, "Usual")) for end in ("low", "high")]
        self.add_row("Bounds", row(self.bounds[0], "to", self.bounds[1]))
        tip = "The true θs at which errors are given. Usually 33, up to 4 SDs from the mean."
        self.grid = [self.watch(NumberField(f"The grid's {end} end", tip, "Usual")) for end in ("low", "high")]
        self.add_row("True θ", row(self.grid[0], "to", self.grid[1]))
        self.points = self.add_field("Points", CountField("The grid's points", tip, str(USUAL_GRID_POINTS)))

    def show_analysis(self, panel: MultistagePanel, test: Test) -> None:
        values = (*(panel.bounds or (None, None)), *(panel.grid or (None, None, None)))
        for field, value in zip((*self.bounds, *self.grid, self.points), values, strict=True):
            field.put(value)

    def changes(self) -> dict[str, Any]:
        ends, points = interval(self.grid[0], self.grid[1], "the grid"), self.points.value()
        if points is not None and not ends:
            raise InputError("Give both ends of the grid, as well as its points.")
        grid = ends and (*ends, USUAL_GRID_POINTS if points is None else points)
        return {"bounds": interval(self.bounds[0], self.bounds[1], "the bounds"), "grid": grid}
