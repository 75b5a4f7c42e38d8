"""Running a comparison of designs."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from engine.analyses.comparison.settings import ComparedDescription, Comparison, ComparisonDetails
from engine.analyses.design.compare import compared
from engine.analyses.design.population import uses_raw_scores
from engine.analyses.design.profile import adaptive_profile, form_profile
from engine.analyses.design.settings import DesignInputs
from engine.analyses.design.studies import (
    adaptive_study,
    changed,
    description_of,
    plain_study,
    shared_details,
    stop_of,
)
from engine.analyses.kind import Result
from engine.analyses.multistage.prepared import PreparedPanel, prepared
from engine.analyses.multistage.profile import panel_profile
from engine.analyses.multistage.routing import Routed, routed
from engine.analyses.simulation.run import raw_form_of
from engine.arrays import Floats
from engine.cat.study import Study
from engine.classification.cuts import place_cuts
from engine.errors import InputError, located
from engine.irt.estimation import Estimator
from engine.model.parts import has_table, items_of, main_form, scale_of
from engine.model.test import TestData
from engine.progress import Progress


class ComparedStudy(NamedTuple):
    """One design of a comparison. Its `study` has the cuts and scale that the design would use in practice.

    `raw_cuts` is None unless the design is a form that is scored by raw score. `panel` is a multistage test's.
    """

    study: Study
    raw_cuts: Floats | None = None
    panel: tuple[PreparedPanel, Routed] | None = None


def comparison_studies(inputs: DesignInputs[Comparison]) -> tuple[Study, list[ComparedStudy]]:
    """Make the study whose cuts and scale are the truth for every design, and each design's own. Raises InputError.

    A simulee has one true level and one true score, whichever design comes first. They are read on the simulations'
    form for raw scores if those agree, and otherwise on the test's main form.
    """
    test, comparison = inputs.test, inputs.settings
    if len(comparison.designs) < 2:
        raise InputError("Tick at least two designs to compare.")
    simulations = list(inputs.simulations.values())
    usual = comparison.estimator or (simulations[0].estimators[0] if simulations else "EAP")
    raw_forms = {raw_form_of(test, simulation) for simulation in simulations}
    truth = plain_study(inputs, usual, raw_forms.pop() if len(raw_forms) == 1 else main_form(test))
    studies = []
    for entry in comparison.designs:
        if entry.panel is not None:
            with located(f'"{entry.panel}"'):
                ready = prepared(test, inputs.panels[entry.panel])
                routes = routed(inputs.panels[entry.panel], ready.scores)
            ready = ready._replace(cuts=truth.cuts) if test.cuts.metric == "raw" else ready
            studies.append(ComparedStudy(replace(truth, items=ready.scores.items), panel=(ready, routes)))
            continue
        if entry.simulation is None:
            by_sum = has_table(test, entry.form) or uses_raw_scores(test)
            scoring = comparison.form_scoring or ("summed" if by_sum else usual)
            studies.append(_form_study(test, truth, entry.form, scoring))
            continue
        simulation = inputs.simulations[entry.simulation]
        with located(f'"{entry.simulation}"'):
            study = adaptive_study(inputs, simulation, stop_of(simulation, entry.stop))
        # The same raw cuts on another form would be another standard.
        studies.append(ComparedStudy(replace(study, cuts=truth.cuts) if test.cuts.metric == "raw" else study))
    return truth, studies


def _form_study(
    test: TestData, truth: Study, form: str | None, scoring: Estimator | Literal["summed"]
) -> ComparedStudy:
    """Make the study of a fixed form.

    Scale cuts are read from the form's own conversion table, if it has one. Other cuts are carried to it through theta.
    """
    items, scale = items_of(test, form), scale_of(test, form)
    cuts = raw_cuts = np.empty(0)
    if test.cuts.values:
        placed = place_cuts(test.cuts, scale, truth.raw_form, summed=True)
        cuts, raw_cuts = placed.theta, placed.raw_on(items)
    study = replace(truth, items=items, scale=scale, cuts=cuts)
    return (
        ComparedStudy(study, raw_cuts) if scoring == "summed" else ComparedStudy(changed(study, estimators=(scoring,)))
    )


def run_comparison(inputs: DesignInputs[Comparison], progress: Progress) -> Result[ComparisonDetails]:
    """Give every design to the same simulees, and compare each with the first."""
    truth, studies = comparison_studies(inputs)
    profiles, designs = [], []
    for entry, (study, raw_cuts, panel) in zip(inputs.settings.designs, studies, strict=True):
        part = progress.part(1 / len(studies))
        if panel:
            profiles.append(panel_profile(*panel, truth, part))
        elif entry.simulation:
            profiles.append(adaptive_profile(study, truth, part))
        else:
            profiles.append(form_profile(study, truth, raw_cuts, part))
        cuts = [] if raw_cuts is None else raw_cuts.tolist()
        designs.append(
            ComparedDescription(
                **dict(description_of(study)),
                by_sum=raw_cuts is not None,
                raw_cuts=cuts,
                panel=panel and panel[1].panel,
            )
        )
    details = ComparisonDetails(**shared_details(inputs, truth), designs=designs, true_cuts=truth.cuts.tolist())
    return Result(compared(profiles), details)
