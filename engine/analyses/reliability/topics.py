"""The report's sections on reliability and on reporting categories."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.classification.view.group_notes import suppressed_throughout
from engine.analyses.classification.view.privacy import rules_text
from engine.analyses.reliability.choices import implied_analyses
from engine.analyses.reliability.kind import RELIABILITIES
from engine.analyses.reliability.published import published
from engine.analyses.reliability.settings import Reliability
from engine.analyses.reliability.view import categories, pages, scores, text
from engine.analyses.reliability.view.curves import curves_across, curves_of
from engine.analyses.reliability.view.figures import Figures
from engine.analyses.topic import Material, Topic, about, question, section_key
from engine.blocks.content import Block, Paragraph, Section, Table
from engine.blocks.phrases import form_title
from engine.blocks.stacking import stacked
from engine.errors import cause_of
from engine.model.analysis import Analysis
from engine.model.sources import Sources
from engine.model.test import Test

_MOST_PRINTED_ROWS = 120


def reported_analyses(material: Material, test: Test) -> list[Reliability]:
    """List a test's reliability analyses in a report. Implied ones go wherever one of its classifications does."""
    classified = any(each.test == test.id and each.kind == DefaultMethod.kind for each in material.analyses)
    return material.of(RELIABILITIES, test) or (implied_analyses(material.sources, test) if classified else [])


def forms_with_reliability(material: Material, test: Test) -> set[str | None]:
    """Give the forms of a test that the report's section on reliability has figures for. None is no named form."""
    analyses = reported_analyses(material, test) if ReliabilityTopic.key in material.topics else []
    return {details.form for each in analyses if not (details := material.result(each).details).suppressed}


class _OfReliabilities(Topic):
    """The base of both sections."""

    kind = RELIABILITIES
    presets = ("full", "classification")

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._figures = {test.id: self._figures_of(test) for test in material.tests}
        self._all = [each for own in self._figures.values() for each in own]

    @classmethod
    def reports(cls, analysis: Analysis) -> bool:
        return analysis.kind in (Reliability.kind, DefaultMethod.kind)

    @classmethod
    def needs(cls, sources: Sources, analysis: Analysis) -> Sequence[Analysis]:
        if isinstance(analysis, Reliability):
            return [analysis]
        # What may be published depends on the classification, which is therefore needed too.
        return [analysis, *implied] if (implied := implied_analyses(sources, sources.test(analysis.test))) else []

    def yields_headline(self, test: Test) -> bool:
        return True

    def _figures_of(self, test: Test) -> list[Figures]:
        """Give the test's analyses that have figures. Several are told apart by their forms, or else their names."""
        material = self.material
        results = [(each, material.result(each)) for each in reported_analyses(material, test)]
        results = [(each, result) for each, result in results if not result.details.suppressed]
        by_form = len({result.details.form for _, result in results}) == len(results)
        found = []
        for each, result in results:
            qualifier = form_title("", result.details.form).strip(", ") if by_form else each.name
            result = published(material.sources, each, result, material.results, material.ranges)
            names, several = material.sources.group_names(), len(results) > 1
            found.append(Figures(test, each, result, names, qualifier if several else ""))
        return found

    def _own_sections(self, test: Test, title: str, blocks: Callable[[Figures], list[Block]]) -> list[Section]:
        """Give a section to each of the test's analyses that has any `blocks`, named if there are several."""
        sections = []
        for each in self._figures[test.id]:
            own, name = blocks(each), each.qualifier
            if own and len(self._figures[test.id]) > 1:
                named = [about(name, block) for block in own]
                sections.append(Section(f"{title}: {name}", named, section_key(self.key, each.analysis)))
            elif own:
                sections.append(Section(title, own, section_key(self.key, test)))
        return sections

    def _ranges(self) -> list[str]:
        return [rules_text(each.details.ranges, brief=self.material.brief) for each in self._all if each.details.ranges]


def _across(tests: Iterable[Figures], table: Callable[[Figures], Table | None]) -> list[Table]:
    tables = stacked((each.label, own) for each in tests if (own := table(each)))
    # A caption that names its tests after a dash would repeat that of the test's own table in its appendix.
    return [replace(each, title=each.title.replace(" – ", " for ", 1)) for each in tables]


def _is_long(block: Block) -> bool:
    return isinstance(block, Table) and len(block.rows) > _MOST_PRINTED_ROWS and "frequencies" in block.title


class ReliabilityTopic(_OfReliabilities):
    """The section on the total scores' reliability and standard errors."""

    key = "reliability"
    title = "Reliability"
    tip = "Reliability and SEM by test and group, the SEM at each cut and by decile, and the test's curves"
    place = 20

    def findings(self, test: Test) -> list[str]:
        own = self._figures[test.id]
        named = [(f"{each.qualifier}: " if len(own) > 1 else "") + text.finding(each, self.style) for each in own]
        return [*named, *self._suppressions(test)]

    def overall_findings(self) -> list[str]:
        missing = [f"{test.name}: {reason}" for test in self.material.tests for reason in self._suppressions(test)]
        return list(filter(None, [text.findings_across(self._all, len(self.material.tests), self.style), *missing]))

    def _suppressions(self, test: Test) -> list[str]:
        """Say why analyses that the analyst added have no figures. An implied one is passed over in silence."""
        results = (self.material.result(each) for each in self.material.of(RELIABILITIES, test))
        return [cause_of(result.details.suppressed) for result in results if result.details.suppressed]

    def overview(self) -> list[Block]:
        return [*_across(self._all, scores.reliability_row)]

    def highlights(self, test: Test) -> list[Block]:
        return [*_across(self._figures[test.id], scores.reliability_row)]

    def across_tests(self) -> list[Section]:
        grouped = [each for each in self._all if len(each.groups) > 1]
        by_group = partial(scores.groups_table, without=suppressed_throughout(grouped))
        errors = [
            *_across((each for each in self._all if each.test.cuts.values), scores.cuts_row),
            *_across(self._all, scores.deciles_row),
        ]
        firsts = (own[0] for own in self._figures.values() if own)  # whose curves have all of the test's forms
        curves = curves_across([(each.test.name, own) for each in firsts if (own := curves_of(each))])
        return [
            *question("Reliability", self.key, text.RELIABILITY_LEAD, self.overview()),
            *question("Reliability by group", "reliability-groups", text.GROUPS_LEAD, _across(grouped, by_group)),
            *question("Conditional standard errors", "reliability-csem", text.CSEM_LEAD, errors),
            *question("Test characteristic and information curves", "reliability-curves", text.CURVES_LEAD, curves),
        ]

    def sections(self, test: Test) -> list[Section]:
        too_long = Paragraph("The score frequency table is too long to print, and is in the Excel report.")
        return self._own_sections(
            test, self.title, lambda each: [too_long if _is_long(b) else b for b in pages.score_blocks(each)]
        )

    def workbook(self, test: Test) -> list[Section]:
        def tables(figures: Figures) -> list[Block]:
            frequencies = scores.frequency_table(figures)
            return [*([frequencies] if frequencies and _is_long(frequencies) else []), categories.every_figure(figures)]

        return [Section(each.title, each.blocks) for each in self._own_sections(test, "Reliability in full", tables)]

    def methods(self) -> list[str]:
        return [text.RELIABILITY_METHOD, *self._ranges()] if self._all else []


class CategoriesTopic(_OfReliabilities):
    """The section on the reporting categories, and on the coefficients that come from responses."""

    key = "categories"
    title = "Reporting categories"
    tip = (
        "Each category's reliability, correlations, and percent Below, Near and Above; with responses, alpha and PRMSE"
    )
    place = 30

    def findings(self, test: Test) -> list[str]:
        return list(filter(None, [text.categories_finding(self._figures[test.id], self.style, named=False)]))

    def overall_findings(self) -> list[str]:
        return list(filter(None, [text.categories_finding(self._all, self.style, named=True)]))

    def overview(self) -> list[Block]:
        return [*self._by_source(categories.reliability_table)]

    def highlights(self, test: Test) -> list[Block]:
        return self.overview()

    def _by_source(self, table: Callable[..., Table | None]) -> list[Table]:
        """Join each test's table from the source that describes its categories."""
        return _across(self._all, lambda each: table(each, each.category_source) if each.category_source else None)

    def across_tests(self) -> list[Section]:
        def correlations(figures: Figures) -> Table | None:
            """Give those of real scores. A form's own say nothing, since its model has one ability."""
            return categories.correlation_table(figures, "students") or categories.correlation_table(
                figures, "responses"
            )

        blocks: list[Block] = [
            *self.overview(),
            *_across(self._all, correlations),
            *self._by_source(categories.levels_table),
            *_across(self._all, categories.alpha_table),
        ]
        for each in self._all:
            said = filter(None, [categories.added_value_text(each), each.remarks()])
            blocks += [Paragraph(f"{each.label}: {sentence}") for sentence in said]
        return question(self.title, self.key, text.CATEGORIES_LEAD, blocks)

    def sections(self, test: Test) -> list[Section]:
        return self._own_sections(test, self.title, pages.category_blocks)

    def methods(self) -> list[str]:
        methods = text.category_methods(self._all, detailed=self.material.detailed)
        return [*methods, *self._ranges()] if methods else []
