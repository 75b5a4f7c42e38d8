"""The page "Assemble forms", which builds parallel forms and shows them closing on the target."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QTimer

from engine.analyses.assembly.kind import ASSEMBLIES
from engine.analyses.assembly.settings import Assembly, AssemblyDetails
from engine.analyses.kind import Result
from engine.analyses.results import Results, stamped
from engine.blocks.content import Block
from engine.errors import InputError, counted
from engine.model.parts import ALL_ITEMS_NOTE, is_pool, main_form
from engine.progress import Progress
from engine.project.model import Project
from ui import dialogs
from ui.analyses.assembly.sections import SUBJECT, FormsSection, LockedSection, SearchSection, TargetSection
from ui.analyses.page import AnalysisPage
from ui.analyses.running import latest_result
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal, row
from ui.widgets.fields import finish_typing

_REDRAW_MS = 150


@dataclass
class _Watched:
    """A search that is running. Its thread puts the view of its best forms so far in `blocks`."""

    assembly: Assembly
    stop: threading.Event = field(default_factory=threading.Event)
    blocks: list[Block] = field(default_factory=list)


class AssemblyPage(AnalysisPage):
    """The settings and the forms of the selected assembly."""

    manual = "assembling-forms.md"

    def __init__(self, document: Document) -> None:
        stop = button("Stop", self.stop, "End the search now, and keep the best forms so far")
        super().__init__(document, SUBJECT, stop)
        self.stop_button = stop
        self.forms = self.add_section(FormsSection(document))
        self.target = self.add_section(TargetSection(document))
        self.locked = self.add_section(LockedSection(document))
        self.search = self.add_section(SearchSection(document))
        self.swap_button = button("Swap Items…", self.swap, "Replace an item by another that keeps every rule")
        self.keep_button = button("Keep as Forms", self.keep, "Add these forms to the test, to use like any other")
        self.footer.addWidget(row(self.swap_button, self.keep_button))
        self._watched: _Watched | None = None
        self._result: Result[AssemblyDetails] | None = None  # the one that is showing, if it is current
        self._redraw = QTimer(self, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._show_progress)
        document.background.changed.connect(self._follow_job)
        self._enable()

    def run(self) -> None:
        """Search for forms. Any that were chosen by hand are given up, as an edit that can be undone."""
        finish_typing()
        document = self.document
        if not self.run_button.isEnabled():
            return
        assembly = SUBJECT.changed(document, chosen=())
        assert isinstance(assembly, Assembly)
        document.edit("assemble again" if document.analyses(ASSEMBLIES) else "add assembly", assembly)
        document.select(assembly)
        watched = _Watched(assembly)
        work = partial(_search, document.project, document.results, watched)
        failed = partial(dialogs.tell, self, "The forms cannot be assembled.")
        document.run(f"Assembling {assembly.name}", work, lambda _: None, failed, [assembly])
        self._watched = watched
        self._redraw.start()
        self.show_result(assembly)

    def stop(self) -> None:
        """End the search with the best forms so far."""
        if self._watched:
            self._watched.stop.set()

    def swap(self) -> None:
        """Open the dialog that swaps items by hand."""
        from ui.analyses.assembly.swap_dialog import SwapDialog  # with the solver, which is slow to load

        finish_typing()
        if self._result:
            SwapDialog(self, self.document, SUBJECT.chosen(self.document), self._result).open()

    def keep(self) -> None:
        """Add the forms to the test's own, as one undo step."""
        from engine.analyses.assembly.by_hand import with_forms_kept
        from engine.analyses.assembly.view import forms_in

        finish_typing()
        if self._result:
            document, forms = self.document, forms_in(self._result)
            before, was_pool = document.test.forms, is_pool(document.test, main_form(document.test))
            with explaining_refusal(self):
                test = with_forms_kept(document.test, SUBJECT.chosen(document), forms)
                document.edit("keep assembled forms", test)
                added = [ids in forms for name, ids in test.forms.items() if name not in before]
                note = "" if all(added) else f" {ALL_ITEMS_NOTE}"
                if was_pool:
                    note = f' Figures that need a form now go by "{main_form(test)}", the pool\'s first.'
                document.announced.emit(f"Added {counted(sum(added), 'form')}. See Forms, in Item Bank.{note}")

    def show_result(self, analysis: Assembly) -> None:
        self._result = None
        self._enable()
        if self._watched and self._watched.assembly.id == analysis.id:
            self.latest.forget()
            self._show_progress()
        else:
            work = partial(_output, self.document.project, analysis, self.document.results)
            self.latest.submit(lambda _: work(), self._show_forms, self.output.show_hint)

    def _show_forms(self, output: tuple[Result[AssemblyDetails], list[Block], str]) -> None:
        result, blocks, notice = output
        self.output.show_blocks(blocks)
        self.output.warn(notice)
        self._result = None if notice or self.latest.busy else result
        self._enable()

    def _show_progress(self) -> None:
        watched = self._watched
        selected = self.document.selected(self.document.analyses(ASSEMBLIES))
        if not (watched and selected and selected.id == watched.assembly.id):
            return
        if not (blocks := watched.blocks):
            self.output.show_hint("Looking for forms that meet every rule…")
        elif blocks != self.output.blocks:
            self.output.show_blocks(blocks)
            self.output.warn("")

    def _follow_job(self) -> None:
        if self._watched and self.document.background.job is None:
            self._watched = None
            self._redraw.stop()
            if self.document.project.tests:
                self.refresh()
        self._enable()

    def _enable(self) -> None:
        self.stop_button.setEnabled(self._watched is not None)
        self.swap_button.setEnabled(self._result is not None)
        self.keep_button.setEnabled(self._result is not None and not self._all_kept(self._result))

    def _all_kept(self, result: Result[AssemblyDetails]) -> bool:
        from engine.analyses.assembly.view import forms_in

        return set(forms_in(result)) <= set(self.document.test.forms.values())


def _search(project: Project, results: Results, watched: _Watched, progress: Progress) -> None:
    from engine.analyses.assembly.run import run_assembly

    assembly = watched.assembly

    def show(best: Result[AssemblyDetails]) -> None:
        watched.blocks = ASSEMBLIES.view(assembly, best, project, results, project.report.ranges)

    result = run_assembly(ASSEMBLIES.inputs(assembly, project), progress, show, watched.stop.is_set)
    results.add(assembly, stamped(result, project, assembly))


def _output(project: Project, assembly: Assembly, results: Results) -> tuple[Result[AssemblyDetails], list[Block], str]:
    """Give the latest result, its view and any notice. Forms that were chosen by hand are measured without a Run."""
    if assembly.chosen:
        # Only the last few results are kept. The search's own stays among them, for an undo of every swap.
        if searched := results.current(project, assembly.edited(chosen=())):
            results.add(assembly, searched)
        with suppress(InputError):  # which `latest_result` then explains
            results.up_to_date(project, assembly)
    result, notice = latest_result(project, assembly, results, SUBJECT.promise)
    return result, ASSEMBLIES.view(assembly, result, project, results, project.report.ranges), notice
