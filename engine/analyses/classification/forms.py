"""Which form, and which other parts of its test, a classification analysis uses."""

from engine.analyses.classification.settings import Classification, DefaultMethod, Guo, Rudner
from engine.irt.population import StudentPopulation
from engine.irt.scales import ReportingScale, TableScale
from engine.model.parts import is_pool, main_form, scale_of
from engine.model.test import TestData
from engine.model.used import used_parts


def form_of(test: TestData, analysis: Classification) -> str | None:
    """Give the form that an analysis describes. For a default analysis, it is the one that the students took."""
    if not isinstance(analysis, DefaultMethod):
        return analysis.form
    if isinstance(test.population, StudentPopulation) and test.population.form is not None:
        return test.population.form
    if analysis.form is None and (isinstance(test.scale, TableScale) or is_pool(test, None)):
        return main_form(test)
    return analysis.form


def has_only_a_pool(test: TestData, analysis: Classification) -> bool:
    """Whether the analysis has neither a form nor students to describe, but only an adaptive test's pool."""
    return is_pool(test, form_of(test, analysis)) and not isinstance(test.population, StudentPopulation)


def usable_scale(test: TestData, form: str | None) -> ReportingScale | None:
    """Give a form's reporting scale, unless that is a conversion table and the test has no items."""
    return None if isinstance(test.scale, TableScale) and not test.bank.items else scale_of(test, form)


def used_by(test: TestData, analysis: Classification) -> TestData:
    """Cut a test down to the parts that a classification uses. Raises InputError if one is missing."""
    students = isinstance(test.population, StudentPopulation)
    typed = isinstance(analysis, Rudner) and isinstance(analysis.se, tuple)
    forms = [] if typed and not students and test.cuts.metric != "raw" else [form_of(test, analysis)]
    if not isinstance(analysis, Guo):
        return used_parts(test, forms)
    if students:  # their latent distribution sets the range of ability
        forms.append(main_form(test))
    return used_parts(test, forms, responses=[analysis.responses] if analysis.responses else [])


def on_its_form(test: TestData, analysis: Classification) -> Classification:
    """Name the form of a default analysis, which would otherwise be chosen from parts that `used_by` leaves out."""
    return analysis.model_copy(update={"form": form_of(test, analysis)})
