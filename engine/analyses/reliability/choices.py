"""The reliability analysis that a test has without being asked, and the inputs of any analysis."""

import hashlib

from engine.analyses.classification.choices import classifications_of, default_first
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
    return Reliability(id=_derived_id(test.id), name="Reliability", test=test.id)


def implied_analyses(sources: Sources, test: Test) -> list[Reliability]:
    """List the analyses of a test that is classified, but has no reliability analysis among its settings.

    They are the `usual_analysis`, and one for each further form that a classification is on.
    """
    kinds = {each.kind for each in sources.analyses_of(test)}
    if DefaultMethod.kind not in kinds or Reliability.kind in kinds:
        return []
    found = {_taken_form(sources, test, None): usual_analysis(test)}
    for each in classifications_of(sources, test):
        if (form := form_of(test, each)) in test.forms and form not in found:
            found[form] = Reliability(id=_derived_id(each.id), name=form, test=test.id, form=form)
    return list(found.values())


def _derived_id(id_: str) -> str:
    return hashlib.sha256(f"{Reliability.kind} {id_}".encode()).hexdigest()[:32]


def gathered(settings: Reliability, sources: Sources) -> ReliabilityInputs:
    """Gather the inputs of an analysis. Raises InputError if something is missing, unless the analysis is implied."""
    test = sources.test(settings.test)
    implied = all(each.id != settings.id for each in sources.analyses_of(test))
    taken = _taken_form(sources, test, settings.form)
    attribute = settings.attribute or test.reporting_categories
    try:
        used = used_parts(
            test,
            [taken, settings.form or taken],
            attributes=[attribute] if attribute else [],
            responses=[settings.responses] if settings.responses else [],
        )
    except InputError as error:
        if not implied:
            raise
        return ReliabilityInputs(test=TestData(), implied=True, problem=str(error))
    try:
        rules = rules_for(test, attribute or "")
    except InputError:  # the cut is gone, which the run reports
        rules = test.category_rules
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
    """Give the form that the students took: the one that their file names, or else that of a classification.

    That is the `chosen` form if a classification is on it or there is none. Otherwise it is the default one's.
    """
    analyses = default_first(sources, test)
    forms = [form_of(test, each) for each in analyses] or [chosen or main_form(test)]
    return form_of(test, DefaultMethod(name="Default", form=chosen if chosen and chosen in forms else forms[0]))
