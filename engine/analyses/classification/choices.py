"""Which classification analyses a test's inputs allow, and how new ones are set up."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from engine.analyses.classification.forms import form_of
from engine.analyses.classification.settings import (
    METHOD_NAMES,
    BetaBinomial,
    Classification,
    DefaultMethod,
    Guo,
    Lee,
    Rudner,
)
from engine.analyses.kind import P
from engine.irt.bank import DICHOTOMOUS
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.model.categories import with_rule_of
from engine.model.parts import is_pool, main_form
from engine.model.sources import Sources
from engine.model.test import Test
from engine.settings import new_id, unused_name

_PUBLISHED = " (published)"
# Measured on one test, and wrong for any other.
_OWN_DATA = ("responses", "reliability", "range")


class MethodRequirement(NamedTuple):
    """A method, and the inputs that a test lacks for it.

    `needs` completes the sentence "It needs ...". It is empty if the method can be added as things are.
    """

    method: str
    name: str
    needs: str


def method_requirements(test: Test) -> list[MethodRequirement]:
    """List every method, with whatever the test lacks for it."""
    population = test.population if isinstance(test.population, StudentPopulation) else None
    items, scores = "" if test.bank.items else "the items", "" if population else "a student file or frequency table"
    on_form = set(test.forms.get(main_form(test) or "", ()))
    taken = [item for item in test.bank.items if not on_form or item.id in on_form]
    right_or_wrong = all(item.model in DICHOTOMOUS and item.weight in (None, 1) for item in taken)
    raw = "" if population and population.metric == "raw" and right_or_wrong else "raw scores on right-or-wrong items"
    needs = {"rudner": "", "lee": items, "guo": items and "the items, and responses", "livingston-lewis": scores}
    needs["default"] = "" if _has_errors(test) else "the items, or students with their SEs"
    return [MethodRequirement(method, name, needs.get(method, raw)) for method, name in METHOD_NAMES.items()]


def methods_to_compare(test: Test, existing: Sequence[Classification]) -> list[str]:
    """List the methods that are not among the `existing` analyses, and that need no further file or typed SEs."""
    skipped = {"guo", *(analysis.method for analysis in existing)}
    if not _has_errors(test):
        skipped.add("rudner")
    return [each.method for each in method_requirements(test) if not each.needs and each.method not in skipped]


def default_analysis(test: Test, method: str = "default") -> Classification:
    """Make a new analysis by `method`, with the settings that suit the test.

    With students, an IRT method starts on their latent distributions, and Rudner's on their own SEs.
    """
    population = test.population if isinstance(test.population, StudentPopulation) else None
    shared = {"test": test.id, "name": METHOD_NAMES[method], "form": main_form(test)}
    true_scores: Literal["latent"] | None = "latent" if population else None
    if method == "default":
        return DefaultMethod.checked(**shared)
    if method == "rudner":
        own = population is not None and population.students.se is not None
        se = "file" if own else "items" if test.bank.items else ()
        return Rudner.checked(**shared, se=se, true_scores=true_scores)
    if method == "lee":
        return Lee.checked(**shared, true_scores=true_scores)
    if method == "guo":
        return Guo.checked(**shared)
    return BetaBinomial.checked(**shared, method=method, reliability={} if _only_scores(test) else None)


def with_method(sources: P, analysis: Classification) -> P:
    """Add or replace `analysis` and, if it removes the error from students' scores, add the published method beside it.

    A name that another analysis has is numbered.
    """
    test = sources.test(analysis.test)
    sources = _with_free_name(sources, analysis)
    if (published := _published_beside(test, analysis)) is None:
        return sources
    if any(other.anonymous() == published.anonymous() for other in classifications_of(sources, test)):
        return sources
    return _with_free_name(sources, published.edited(id=new_id(), test=test.id, name=published.name[:150] + _PUBLISHED))


def classifications_of(sources: Sources, test: Test) -> list[Classification]:
    """List a test's classification analyses."""
    return [
        each
        for each in sources.analyses_of(test)
        if isinstance(each, DefaultMethod | Rudner | Lee | Guo | BetaBinomial)
    ]


def default_first(sources: Sources, test: Test) -> list[Classification]:
    """List a test's classification analyses, with those by the default method first."""
    return sorted(classifications_of(sources, test), key=lambda each: not isinstance(each, DefaultMethod))


def in_order_of_publication(sources: Sources, test: Test) -> list[Classification]:
    """List the analyses of the student file, and then those of response files. The first gets the narrowest ranges."""
    return sorted(classifications_of(sources, test), key=lambda each: isinstance(each, Guo))


def _with_free_name(sources: P, analysis: Classification) -> P:
    others = classifications_of(sources, sources.test(analysis.test))
    name = unused_name(analysis.name, [other.name for other in others if other.id != analysis.id])
    return sources.with_analysis(analysis.edited(name=name))


def _published_beside(test: Test, analysis: Classification) -> Rudner | Lee | None:
    """Give the analysis that a vendor would print in place of this one, if that differs."""
    population = test.population
    if not isinstance(population, StudentPopulation) or population.estimator == "true":
        return None
    if isinstance(analysis, Rudner | Lee):
        return analysis.edited(true_scores="estimates") if analysis.true_scores == "latent" else None
    if not isinstance(analysis, DefaultMethod) or not _has_errors(test):
        return None
    form = form_of(test, analysis)
    on_a_form = bool(test.bank.items) and not is_pool(test, form)
    summed = population.metric == "raw" or (population.metric == "scale" and isinstance(test.scale, TableScale))
    if summed and on_a_form:
        return Lee(name=METHOD_NAMES["lee"], form=form, true_scores="estimates")
    if population.students.se is None and not on_a_form:
        return None
    se: Literal["items", "file"] = "items" if population.students.se is None else "file"
    return Rudner(name=METHOD_NAMES["rudner"], se=se, form=form, true_scores="estimates")


def following_test(sources: P, before: Test, test: Test) -> P:
    """Keep a test's analyses in step with the analyst's set-up, as `before` becomes `test`.

    The first cuts bring the first analysis. Items or students replace a lone analysis that was still waiting for typed
    figures. Analyses that were set up with no student file start on its latent distributions.
    """
    students = test.population.students if isinstance(test.population, StudentPopulation) else None
    earlier = before.population.students if isinstance(before.population, StudentPopulation) else None
    new_students = students is not None and students is not earlier
    new_errors = new_students or (bool(test.bank.items) and not before.bank.items)
    analyses = classifications_of(sources, test)
    if new_errors and len(analyses) == 1 and _is_waiting(analyses[0]):
        sources = sources.without_analysis(analyses.pop())
    if not analyses and test.cuts.values and (new_errors or not before.cuts.values):
        method = "default" if _has_errors(test) else "livingston-lewis" if _only_scores(test) else "rudner"
        return with_method(sources, default_analysis(test, method))
    for analysis in analyses if new_students else ():
        if isinstance(analysis, Rudner | Lee) and analysis.true_scores is None:
            sources = with_method(sources, analysis.edited(true_scores="latent"))
        elif isinstance(analysis, DefaultMethod) and earlier is None:
            sources = with_method(sources, analysis)
    return sources


def with_analyses_of(sources: P, model: Test, targets: Collection[str]) -> P:
    """Give the tests with these ids the classification analyses of `model`, its smallest group and its category rule.

    An analysis of the same name is replaced and the others stay. Typed SEs, reliabilities, ranges and responses are
    never copied: a test keeps its own, if it has any.
    """
    for test in sources.tests:
        if test.id in targets and test.id != model.id:
            sources = sources.with_test(with_rule_of(test, model).edited(smallest_group=model.smallest_group))
            for analysis in classifications_of(sources, model):
                sources = sources.with_analysis(_adapted(analysis, test, classifications_of(sources, test)))
    return sources


def _adapted(analysis: Classification, test: Test, existing: Sequence[Classification]) -> Classification:
    old = next((other for other in existing if other.name == analysis.name), None)
    alike = old if type(old) is type(analysis) else None
    changes = {name: getattr(alike, name, None) for name in _OWN_DATA if name in type(analysis).model_fields}
    if isinstance(getattr(analysis, "se", None), tuple):
        points = getattr(alike, "se", None)
        changes["se"] = points if isinstance(points, tuple) else ()
    if isinstance(test.population, StudentPopulation) and getattr(analysis, "true_scores", "") is None:
        changes["true_scores"] = getattr(alike, "true_scores", None) or "latent"
    if analysis.form is not None and analysis.form not in test.forms and len(test.forms) < 2:
        changes["form"] = next(iter(test.forms), None)
    return analysis.edited(id=old.id if old else new_id(), test=test.id, **changes)


def _is_waiting(analysis: Classification) -> bool:
    """Whether the analysis has a place for typed SEs or reliabilities, and none has been typed."""
    return getattr(analysis, "se", None) == () or getattr(analysis, "reliability", None) == {}


def _has_errors(test: Test) -> bool:
    """Whether the items or the students' own SEs say how large the errors are."""
    population = test.population
    return bool(test.bank.items) or (isinstance(population, StudentPopulation) and population.students.se is not None)


def _only_scores(test: Test) -> bool:
    """Whether there are students, and nothing that says how large their errors are."""
    return isinstance(test.population, StudentPopulation) and not _has_errors(test)
