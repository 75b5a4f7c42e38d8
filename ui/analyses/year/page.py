"""The page "Year on year", which sets every test's figures beside last year's."""

from typing import Any

from engine.analyses.year.kind import YEARS
from engine.analyses.year.matching import counterparts, links_in, usual_link_of
from engine.analyses.year.settings import LastYear, YearComparison
from engine.blocks.content import Block
from engine.errors import counted
from engine.model.test import Test
from engine.progress import Progress
from ui import dialogs
from ui.analyses.page import AnalysisPage, AnalysisSection, Subject
from ui.document import Document
from ui.widgets.basics import button, label, row
from ui.widgets.fields import Check, Choice
from ui.worker import wait_for

SUBJECT = Subject("Comparison", YEARS)
_BY_NAME = ""  # which no test is called


class LastYearSection(AnalysisSection):
    """Chooses the project whose figures are last year's."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Last year")
        self.source = self.add_row("", label(look="muted"))
        tip = "Last year's project, or a copy for sharing. Only its figures are kept here, and no student's row."
        self.choose_button = button("Choose a Project…", self.choose, tip)
        self.add_row("", row(self.choose_button, stretch=True))

    def part(self, test: Test) -> Any:
        return self.subject.chosen(self.document).last_year

    def show_analysis(self, comparison: YearComparison, test: Test) -> None:
        last = comparison.last_year
        self.source.setText(f"{last.source}: {counted(len(last.tests), 'test')}" if last else "None has been chosen.")

    def choose(self) -> None:
        """Ask for last year's project, and take its figures."""
        if not (path := dialogs.ask_open_path(self, "Last Year's Project", "Cutline projects (*.cutline)")):
            return

        def read(progress: Progress) -> LastYear:
            from engine.project.files.last_year import read_last_year

            return read_last_year(path, progress)

        def edit(_: Test) -> Any:
            last = wait_for(self, f"Reading {path.name}", read)
            names = {None, *(each.name for each in last.tests)}
            matches = {id_: name for id_, name in SUBJECT.chosen(self.document).matches.items() if name in names}
            return SUBJECT.changed(self.document, last_year=last, matches=matches, same_standards=())

        self.attempt("choose last year's project", edit)


class MatchSection(AnalysisSection):
    """Says what the selected test is compared with."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "The selected test")
        self.match = self.add_field("Last year", Choice("Last year's test", "The test that this one is compared with"))
        tip = "The link, from Checks, whose error a change in this test must also exceed"
        self.link = self.add_field("Link", Choice("The test's link", tip))
        tip = (
            "Compare the test although the numbers of its cuts or scale have changed. Tick this where they mark the "
            "same standards, as the raw cuts of two equated forms do."
        )
        self.add_row("", label("If its cuts or its scale have other numbers:", "muted"))
        self.same = self.add_field("", Check("The standards are the same", tip))

    def part(self, test: Test) -> Any:
        project = self.document.project
        return self.subject.chosen(self.document), [each.name for each in project.tests], links_in(project)

    def show_analysis(self, comparison: YearComparison, test: Test) -> None:
        project = self.document.project
        self.setVisible(comparison.last_year is not None)
        names = [each.name for each in comparison.last_year.tests] if comparison.last_year else []
        others = {id_: name for id_, name in comparison.matches.items() if id_ != test.id and name in (None, *names)}
        found = counterparts(comparison.edited(matches=others), project).get(test.id)
        by_name = f"{found.name} (by name)" if found else "None has its name"
        self.match.offer([(_BY_NAME, by_name), *((name, name) for name in names), (None, "Do not compare")])
        self.match.put(comparison.matches.get(test.id, _BY_NAME))
        links, usual = links_in(project), usual_link_of(project, test)
        own = usual.name if usual else None
        self.link.offer([(None, own or "None"), *((each.name, each.name) for each in links if each.name != own)])
        self.link.put(None if comparison.links.get(test.id) == own else comparison.links.get(test.id))
        self.same.put(test.id in comparison.same_standards)

    def arrange(self) -> None:
        self.show_rows(bool(links_in(self.document.project)), self.link)

    def changes(self) -> dict[str, Any]:
        comparison, id_ = self.subject.chosen(self.document), self.document.test.id
        matches, links = {**comparison.matches, id_: self.match.value()}, {**comparison.links, id_: self.link.value()}
        same = [each for each in comparison.same_standards if each != id_]
        return {
            "matches": {test: name for test, name in matches.items() if name != _BY_NAME},
            "links": {test: name for test, name in links.items() if name},
            "same_standards": [*same, id_] if self.same.value() else same,
        }


class YearPage(AnalysisPage):
    """The settings and the result of the selected comparison, with the groups of the selected test."""

    manual = "year-on-year.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.run_button.hide()  # the result follows every change
        self.last_year = self.add_section(LastYearSection(document))
        self.match = self.add_section(MatchSection(document))

    def allow_run(self, allowed: bool) -> None:
        super().allow_run(False)

    def show_result(self, comparison: YearComparison) -> None:
        project, results, test = self.document.project, self.document.results, self.document.test

        def work(_: Progress) -> list[Block]:
            result = results.up_to_date(project, comparison)
            return YEARS.view(comparison, result, project, results, project.report.ranges, test)

        self.show_live(work)
