"""The report's sections on simulations of adaptive tests."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.simulation.run import published_simulation
from engine.analyses.simulation.settings import PostHoc, Simulation
from engine.analyses.simulation.view import ceiling, digest, levels, precision, usage
from engine.analyses.simulation.view.result import SimulationView
from engine.analyses.topic import Material, Topic, about
from engine.blocks.content import Block, Column, Paragraph, Section
from engine.blocks.phrases import joined, span_text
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
    """One simulation's name, its result as it may be published, and a summary of each of its stopping rules."""

    name: str
    view: SimulationView
    designs: list[digest.DesignSummary]

    @property
    def best(self) -> digest.DesignSummary:
        return digest.most_precise(self.view, self.designs)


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
            for each in material.of(SIMULATIONS, test):
                view = SimulationView(test, published_simulation(material.result(each), material.ranges))
                self._studies[test.id].append(_Study(each.name, view, digest.designs(view, test.name, each.name)))
        self._all = [study for studies in self._studies.values() for study in studies]

    @classmethod
    def report_title(cls, analysis: Analysis) -> str:
        post_hoc = isinstance(analysis, Simulation) and isinstance(analysis.simulees, PostHoc)
        return "Post-hoc study of adaptive testing" if post_hoc else ""

    def findings(self, test: Test) -> list[str]:
        return [digest.plain_finding(study.view, study.designs, self.style) for study in self._studies[test.id]]

    def overall_findings(self) -> list[str]:
        if len(self._all) <= 2:
            return [f"{s.best.test}: {digest.plain_finding(s.view, s.designs, self.style)}" for s in self._all]
        best = [study.best for study in self._all]
        lengths = span_text([(f"{each.figures['length']:.1f}", each.figures["length"], each.test) for each in best])
        sentences = [
            f"Adaptive tests were tried in {len(best)} simulations of {counted(len({b.test for b in best}), 'test')}.",
            f"Under each study's best design, the mean number of items was {lengths}.",
        ]
        share = Column("", "proportion")
        if rates := [(each.figures["accuracy"], each.test) for each in best if "accuracy" in each.figures]:
            placed = span_text([(share.text(rate, self.style), rate, name) for rate, name in rates])
            sentences.append(f"The share of students placed in their true level was {placed}.")
        if shares := [usage.share_on_blueprint(s.view) for s in self._all if "blueprint" in s.view.tables]:
            met = "Every test" if min(shares) == 1 else f"In each study, at least {share.text(min(shares), self.style)}"
            sentences.append(f"{met} met its blueprint." if min(shares) == 1 else f"{met} of tests met the blueprint.")
        if exceeded := [study for study in self._all if not ceiling.over_ceiling(study.view).empty]:
            sentences.append(f"An exposure ceiling was exceeded in {counted(len(exceeded), 'simulation')}.")
        return [" ".join([*sentences, *self._post_hoc_findings()])]

    def overview(self) -> list[Block]:
        return self._table(self._all, best_only=self.material.brief and len(self._all) > 2)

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

        return [
            Section(f"Simulation: {name}", [Paragraph(view.finding(self.style)), *named(name, view.printed())])
            for name, view, _ in self._studies[test.id]
        ]

    def workbook(self, test: Test) -> list[Section]:
        return [Section(f"Full results: {name}", view.further_tables()) for name, view, _ in self._studies[test.id]]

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

    def _post_hoc_findings(self) -> list[str]:
        found = []
        for study in self._all:
            name, agreement = f"{study.best.test}'s post-hoc study “{study.name}”", study.best.figures.get("agreement")
            if agreement is not None:
                share = Column("", "proportion").text(agreement, self.style)
                found.append(f"{name} agreed with the full test on the level of {share} of students.")
            if simulated := precision.simulated_note(study.view, self.style):
                found.append(simulated if agreement is not None else f"{name}: {simulated}")
        return found

    def _table(self, studies: Sequence[_Study], *, best_only: bool) -> list[Block]:
        designs = [design for study in studies for design in ([study.best] if best_only else study.designs)]
        remark = "Simulees on a grid are weighted equally, so their averages do not describe a population."
        on_grid = any(study.view.pooled_over_grid for study in studies)
        return [digest.design_table(designs, remark if on_grid else "")] if len(designs) > 1 else []
