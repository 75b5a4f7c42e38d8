"""The report's sections on simulations of adaptive tests."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.simulation.run import published_simulation
from engine.analyses.simulation.settings import PostHoc, Simulation
from engine.analyses.simulation.view import (
    across,
    ceiling,
    digest,
    levels,
    pool,
    precision,
    sem,
    sub_pools,
    true_parameters,
    usage,
)
from engine.analyses.simulation.view.result import SimulationView
from engine.analyses.simulation.view.rows import condition_title
from engine.analyses.simulation.view.side_by_side import Condition
from engine.analyses.topic import Material, Topic, about, section_key
from engine.blocks.content import SHARE, Block, Paragraph, Section
from engine.blocks.phrases import joined, sentences, span_text
from engine.cat.settings import ExposureCeiling
from engine.errors import counted
from engine.model.analysis import Analysis
from engine.model.test import Test

_ESTIMATORS = {
    "MLE": "maximum likelihood (MLE)",
    "WLE": "weighted likelihood (WLE; Warm, 1989)",
    "EAP": "the posterior mean (EAP; Bock and Mislevy, 1982)",
    "MAP": "the posterior mode (MAP)",
}


class _Study(NamedTuple):
    """One simulation, its result as it may be published, and a summary of each of its stopping rules.

    `label` names it among the report's: by its test, and by its own name if the test has several.
    """

    simulation: Simulation
    label: str
    view: SimulationView
    designs: list[digest.DesignSummary]

    @property
    def best(self) -> digest.DesignSummary:
        return digest.most_precise(self.view, self.designs)

    def condition(self, design: digest.DesignSummary | None = None) -> Condition:
        """Give one of its designs, by default the most precise, as a row of the tables across tests."""
        design = design or self.best
        several = len(list(self.view.conditions)) > 1
        name = f"{self.label} ({condition_title(design.estimator, design.stop)})" if several else self.label
        return Condition("Test", name, self.view, design.estimator, design.stop)


class SimulationTopic(Topic):
    """The report's findings, tables, figures and methods for simulations and post-hoc studies."""

    key = "simulations"
    title = "CAT simulations"
    tip = "Each study's design, its precision along the scale, test length, exposure and blueprint"
    kind = SIMULATIONS
    presets = ("full", "summary", "simulation")
    advice = "Set up a study on the CAT Simulation tab."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._studies: dict[str, list[_Study]] = {test.id: [] for test in material.tests}
        for test in material.tests:
            simulations = material.of(SIMULATIONS, test)
            for each in simulations:
                view = SimulationView(test, published_simulation(material.result(each), material.ranges))
                label = f"{test.name}: {each.name}" if len(simulations) > 1 else test.name
                self._studies[test.id].append(_Study(each, label, view, digest.designs(view, test.name, each.name)))
        self._all = [study for studies in self._studies.values() for study in studies]
        self._simulated = [study for study in self._all if not study.view.post_hoc]

    @classmethod
    def report_title(cls, analysis: Analysis) -> str:
        post_hoc = isinstance(analysis, Simulation) and isinstance(analysis.simulees, PostHoc)
        return "Post-hoc study of adaptive testing" if post_hoc else ""

    def findings(self, test: Test) -> list[str]:
        return [text for study in self._studies[test.id] for text in self._findings(study)]

    def overall_findings(self) -> list[str]:
        if len(self._all) <= 2:
            return [f"{study.best.test}: {text}" for study in self._all for text in self._findings(study)]
        main = [study.condition() for study in self._simulated]
        further = [
            pool.overall_pool_finding(main),
            sub_pools.overall_finding(main),
            true_parameters.overall_finding(main, self.style),
        ]
        return [self._overall_finding(main), *filter(None, further)]

    def _findings(self, study: _Study) -> list[str]:
        further = study.view.further_findings(study.condition(), self.style)
        return list(filter(None, [digest.plain_finding(study.view, study.designs, self.style), further]))

    def _overall_finding(self, main: Sequence[Condition]) -> str:
        best = [study.best for study in self._all]
        lengths = span_text([(f"{each.figures['length']:.1f}", each.figures["length"], each.test) for each in best])
        chosen = any(len(list(study.view.conditions)) > 1 for study in self._all)
        opening = "Under each study's best design, the mean" if chosen else "The mean"
        found = [
            f"Adaptive tests were tried in {len(best)} simulations of {counted(len({b.test for b in best}), 'test')}.",
            f"{opening} number of items was {lengths}.",
            across.precision_finding(main, self.style) if main else "",
        ]
        if rates := [(each.figures["accuracy"], each.test) for each in best if "accuracy" in each.figures]:
            placed = span_text([(SHARE.text(rate, self.style), rate, name) for rate, name in rates])
            found.append(f"The share of students placed in their true level was {placed}.")
        if met := [(usage.share_on_blueprint(s.view), s.label) for s in self._all if "blueprint" in s.view.tables]:
            matched = span_text([(SHARE.text(rate, self.style), rate, name) for rate, name in met])
            every = all(rate == 1 for rate, _ in met)
            found.append(
                "Every test met its blueprint." if every else f"The share of tests on blueprint was {matched}."
            )
        limited = [study.view for study in self._all if isinstance(study.view.settings.exposure, ExposureCeiling)]
        if exceeded := [view for view in limited if ceiling.beyond_chance(view, view.tables["exposure"]["rate"].max())]:
            found.append(f"An exposure ceiling was exceeded in {counted(len(exceeded), 'simulation')}.")
        elif limited:
            found.append("Every exposure ceiling held, to within Monte Carlo error.")
        return sentences(*found, *self._post_hoc_findings())

    def overview(self) -> list[Block]:
        return self._table(self._all, best_only=self.material.brief and len(self._all) > 2)

    def across_tests(self) -> list[Section]:
        main = [study.condition() for study in self._simulated]
        replayed = [design for study in self._all if study.view.post_hoc for design in study.designs]
        parts: list[tuple[str, str, list[Block]]] = []
        if main:
            designs = [study.condition(design) for study in self._simulated for design in study.designs]
            named = [each._replace(name=study.label) for study, each in zip(self._simulated, main, strict=True)]
            use = [*across.blueprint_blocks(main), across.exposure_table(main), *across.extra_item_tables(main)]
            parts = [
                ("", self.title, [across.glance_table(designs)]),
                ("-precision", "Precision and bias", [*sem.sem_tables(main), *sem.bias_tables(main)]),
                ("-levels", "Performance levels in the simulations", across.level_tables(main)),
                ("-categories", "Scores in reporting categories", sem.category_tables(main)),
                ("-pool", "The pool and the students", pool.pool_blocks(named)),
                ("-use", "Blueprint and item use", use),
                ("-sub-pools", "Sub-pools", sub_pools.sub_pool_blocks(main)),
                ("-true-parameters", "Other true parameters", true_parameters.effect_blocks(main)),
                ("-settings", "Design of the studies", [across.settings_table(named)]),
            ]
        if replayed:
            parts.append(("-post-hoc", "Post-hoc studies", [digest.design_table(replayed)]))
        return [Section(title, blocks, self.key + key) for key, title, blocks in parts if blocks]

    def highlights(self, test: Test) -> list[Block]:
        studies = self._studies[test.id]
        blocks = self._table(studies, best_only=len(studies) > 2)
        if studies and not self.material.has(CLASSIFICATIONS, test):  # two pages have room for one or the other
            view, best = studies[0].view, studies[0].best
            if "levels" in view.tables:
                blocks.append(levels.level_table(view, best.estimator, best.stop))
            blocks.append(digest.error_figure(view, studies[0].designs))
        return blocks

    def sections(self, test: Test) -> list[Section]:
        def named(name: str, blocks: list[Block]) -> list[Block]:
            return [about(name, block) for block in blocks] if len(self._studies[test.id]) > 1 else blocks

        sections = []
        for simulation, _, view, _ in self._studies[test.id]:
            opening = [] if self._is_in_body(view) else [Paragraph(view.finding(self.style))]
            blocks = [*opening, *named(simulation.name, self._printed(view))]
            sections.append(Section(f"Simulation: {simulation.name}", blocks, section_key(self.key, simulation)))
        return sections

    def workbook(self, test: Test) -> list[Section]:
        return [
            Section(f"Full results: {simulation.name}", view.further_tables(self._printed(view)))
            for simulation, _, view, _ in self._studies[test.id]
        ]

    def methods(self) -> list[str]:
        if not (self.material.brief and self._all):
            return [text for study in self._all for text in study.view.methods()]
        used = {design.estimator for study in self._all for design in study.designs}
        found = []
        if not all(study.view.post_hoc for study in self._all):
            found.append(
                "In a simulation, a computer gives the adaptive test to students whose true ability is known, and "
                "compares their scores with it (Yi, Wang and Ban, 2001)."
            )
        if any(study.view.post_hoc for study in self._all):
            found.append(
                "In a post-hoc study, a computer replays real students' recorded answers as an adaptive test, and "
                "compares each score with the one from all of the student's answers."
            )
        found.append(f"The scores shown use {joined([text for name, text in _ESTIMATORS.items() if name in used])}.")
        return [" ".join(found)]

    def conventions(self) -> list[str]:
        if not self._all:
            return []
        found = ["Every simulated figure has a Monte Carlo error, which shrinks as more students are simulated."]
        if any("levels" in study.view.tables for study in self._all):
            found.append("A score on a cut is in the higher level.")
        if self.material.brief:
            return found
        used = {estimator for study in self._all for estimator in study.view.estimators}
        if likelihood := [name for name in ("MLE", "WLE") if name in used]:
            found.append(f"The standard error of {joined(likelihood)} is 1 / √information.")
        if "EAP" in used:
            found.append("The standard error of EAP is the posterior standard deviation.")
        return [*found, "A simulation's seed fixes its results, whatever the number of processor cores."]

    def _is_in_body(self, view: SimulationView) -> bool:
        """Whether the tables across tests have a study's main figures. They have only one condition of each study."""
        return len(self.material.tests) > 1 and len(list(view.conditions)) == 1 and not view.post_hoc

    def _printed(self, view: SimulationView) -> list[Block]:
        return view.supplement() if self._is_in_body(view) else view.printed()

    def _post_hoc_findings(self) -> list[str]:
        found = []
        for study in self._all:
            name, agreement = (
                f"{study.best.test}'s post-hoc study “{study.simulation.name}”",
                study.best.figures.get("agreement"),
            )
            if agreement is not None:
                share = SHARE.text(agreement, self.style)
                found.append(f"{name} agreed with the full test on the level of {share} of students.")
            if simulated := precision.simulated_note(study.view, self.style):
                found.append(simulated if agreement is not None else f"{name}: {simulated}")
        return found

    def _table(self, studies: Sequence[_Study], *, best_only: bool) -> list[Block]:
        designs = [design for study in studies for design in ([study.best] if best_only else study.designs)]
        remark = "Simulees on a grid are weighted equally, so their averages do not describe a population."
        on_grid = any(study.view.pooled_over_grid for study in studies)
        return [digest.design_table(designs, remark if on_grid else "")] if len(designs) > 1 else []
