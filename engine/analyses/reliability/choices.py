"""The reliability analysis that a test has without being asked, and the inputs of any analysis."""

import hashlib

from engine.analyses.classification.choices import classifications_of
from engine.analyses.classification.forms import form_of
from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.reliability.settings import Reliability, ReliabilityInputs
from engine.errors import InputError
from engine.model.categories import rules_for
from engine.model.parts import main_form
from engine.model.sources import Sources
from engine.model.test import Test, TestData
from engine.model.used import used_parts


def usual_analysis(test: Test) -> Reliability:
    """Give the analysis with no settings of its own. Its id follows from the test's, so its result can be saved."""
    id_ = hashlib.sha256(f"{Reliability.kind} {test.id}".encode()).hexdigest()[:32]
    return Reliability(id=id_, name="Reliability", test=test.id)


def implied_analysis(sources: Sources, test: Test) -> Reliability | None:
    """Give the `usual_analysis` if the test is classified, and has no reliability analysis among its settings."""
    kinds = {each.kind for each in sources.analyses_of(test)}
    return usual_analysis(test) if DefaultMethod.kind in kinds and Reliability.kind not in kinds else None


def gathered(settings: Reliability, sources: Sources) -> ReliabilityInputs:
    """Gather the inputs of an analysis. Raises InputError if something is missing, unless the analysis is implied."""
    test = sources.test(settings.test)
    implied = settings.id == usual_analysis(test).id
    taken = _taken_form(sources, test, settings.form)
    attribute = settings.attribute or test.reporting_categories
    try:
        used = used_parts(
            test,
            [taken, settings.form or taken],
            attributes=[attribute] if attribute else [],
            responses=[settings.responses] if settings.responses else [],
        )
        rules = rules_for(test, attribute) if attribute else test.category_rules.settled(test.cuts)
    except InputError as error:
        if not implied:
            raise
        return ReliabilityInputs(test=TestData(), implied=True, problem=str(error))
    return ReliabilityInputs(
        test=used,
        taken=taken,
        form=settings.form,
        attribute=attribute,
        responses=settings.responses,
        rules=rules,
        implied=implied,
    )


def described_form(sources: Sources, settings: Reliability) -> str | None:
    """Give the form that an analysis describes, where None is the whole bank."""
    return settings.form or _taken_form(sources, sources.test(settings.test), None)


def _taken_form(sources: Sources, test: Test, chosen: str | None) -> str | None:
    """Give the form that the students took: the one that their file names, or else the `chosen` one.

    Failing both, it is that of the default classification, or of the first.
    """
    analyses = sorted(classifications_of(sources, test), key=lambda each: not isinstance(each, DefaultMethod))
    form = chosen or (analyses[0].form if analyses else main_form(test))
    return form_of(test, DefaultMethod(name="Default", form=form))
