"""A classification analysis in words: its settings, and paragraphs for a methods section."""

from collections.abc import Iterable

from engine.analyses.classification.forms import form_of
from engine.analyses.classification.settings import (
    METHOD_NAMES,
    BetaBinomial,
    Classification,
    ClassificationResult,
    DefaultMethod,
    Guo,
    Rudner,
)
from engine.analyses.classification.view.indices import Indices
from engine.blocks.phrases import SCALE_NAMES, form_text, population_text
from engine.classification.groups import ALL
from engine.errors import counted, listed
from engine.irt.people import PersonTable
from engine.irt.population import StudentPopulation
from engine.model.parts import has_table, is_pool
from engine.model.test import Test

Case = tuple[Test, Classification, ClassificationResult]

SOURCES = {
    "rudner": "Rudner (2005)",
    "lee": "Lee (2010)",
    "guo": "Guo (2006)",
    "livingston-lewis": "Livingston and Lewis (1995)",
    "hanson-brennan": "Hanson and Brennan (1990)",
}
_METHODS = {
    "rudner": "By the method of Rudner (2005), a student's observed score is normally distributed around the true "
    "score, with the conditional standard error as its SD. The chance of each observed level is summed over the "
    "population.",
    "lee": "By the method of Lee (2010), the distribution of the raw score at each ability is found from the item "
    "parameters by the recursion of Lord and Wingersky (1984). The chance of each observed level is summed over the "
    "population. A true level is that of the expected raw score.",
    "guo": "By the method of Guo (2006), each student's likelihood is normalized over an even grid of ability and "
    "summed within each level. That gives the chance of each true level, which is crossed with the student's "
    "observed level. Consistency is the chance that two draws from it agree (Wyse and Hao, 2012). Coefficient alpha "
    "(Cronbach, 1951) counts an unanswered item as no points.",
    "livingston-lewis": "By the method of Livingston and Lewis (1995), the scores' mean, variance and reliability give "
    "an effective test length. Errors are binomial at that length, and true scores have a beta distribution.",
    "hanson-brennan": "By the method of Hanson and Brennan (1990), errors follow the two-term approximation of Lord "
    "(1965) to the compound binomial, with its constant k taken from the reliability, and true scores have a beta "
    "distribution.",
}
# What stands in for Rudner's normal errors, by the detail `scoring`.
_SCORINGS = {
    "converted": "Scores that were converted from the raw score were classified by its exact distribution, as in Lee "
    "(2010). That is found at each ability from the item parameters, by the recursion of Lord and Wingersky (1984).",
    "pattern": "Pattern scores on a known form were given the errors that their estimator makes on it, which are far "
    "from normal where students guess. A score reaches a cut when the function that the estimator maximizes is "
    "still rising there. That slope is a sum over items, and its chance of being positive follows from its mean, "
    "variance and skewness at each ability. As in Rudner (2005), the chance of each observed level is summed over the "
    "population.",
    "own": "Scores with standard errors of their own, as from an adaptive test, were taken to be normal once distances "
    "are counted in the standard errors along the way, so that errors reach further where the test is less precise. "
    "As in Rudner (2005), the chance of each observed level is summed over the population.",
    "posterior": "Bayesian scores with no known form were turned back into likelihoods: each student's is the one "
    "that, with the prior used in scoring, gives the observed score and standard error. Under the latent distribution "
    "these show which scores the students of each true ability get, and so the chance of each observed level.",
}
EXPECTED = (
    "Students take a test once and their true scores are unknown, so classification accuracy and consistency are what "
    "a model of the scores' errors leads one to expect. Kappa is consistency corrected for chance (Cohen, 1960)."
)
INDICES = (
    "Accuracy is the share of students whose observed level is their true one. Consistency is the share placed in "
    "the same level by two independent administrations, and kappa is consistency corrected for chance (Cohen, 1960). "
    "False positives are placed above their true level and false negatives below it; both are shares of all students. "
    "At a single cut, the levels on each side of it count as one."
)
_BETA = (
    "Each group's beta distribution is fitted by moments, with its own reliability. It has four parameters unless "
    "those would put true scores outside the possible range, and then two. Model-based tables use the model's "
    "distribution of observed scores. Rescaled tables are adjusted to the shares actually observed in each level."
)
_LATENT = (
    "Students' scores contain measurement error, so each group's latent distribution of true ability was estimated "
    "with that error removed. Its log-density is a penalized spline, fitted by marginal likelihood (after Efron, "
    "2016), which is close to normal for a small group and follows the skew of a large one."
)
_ESTIMATES = (
    "Where an IRT method is applied to the observed scores, as it was published, each stands for the student's true "
    "score. Observed scores are spread differently from true scores, so rates by level can be too high, above all in "
    "low-scoring groups."
)
_AS_RAW = (
    "Binomial errors describe raw scores. Where the reliability was worked out and the form is known, scale scores "
    "were therefore put back on its raw scale for the method of Livingston and Lewis (1995), and the reliability "
    "given with it is that of the raw scores."
)
_NOT_RAW = (
    "Where scores have no raw scale, the method of Livingston and Lewis (1995) assumes that their errors are largest "
    "in the middle of the range. Errors on an IRT scale are smallest there, so it can understate accuracy."
)
RELIABILITY = (
    "Reliability is the correlation between two administrations: the variance of the expected score over the "
    "variance of the score (Kolen, Zeng and Hanson, 1996). Scores stop at the lowest and highest obtainable."
)
_MARGINAL = (
    "The published methods give marginal reliability, which is one minus the mean squared standard error over the "
    "variance of the scores; a standard error counts as at most twice the SD of all scores. For Bayesian scores it is "
    "their variance over that variance plus the mean posterior variance. It is too low where many students have the "
    "lowest score."
)
_WEIGHTS = "In the raw score, each item's score is multiplied by its weight."
_WEIGHTS_IGNORED = "Scores that are estimated from response patterns ignore the items' weights."
_OWN_SES = (
    "Figures from students' own standard errors tend to overstate the reliability of a group with many at the lowest "
    "score, and more so if the errors were capped. Standard errors from the test's information are too small for "
    "scores converted from raw scores, unless the items are Rasch, and then overstate accuracy too."
)
_LONGEST_USUAL_FORM = 60
_DEFAULTS = {
    "summed": "Lee, on the raw score",
    "converted": "Lee, on the raw score",
    "pattern": "Rudner, with the estimator's own errors",
    "posterior": "Rudner, with each student's posterior",
    "own": "Rudner, with the students' own SEs",
    "normal": "Rudner, with the students' own SEs",
}
_DEFAULTS_IN_BRIEF = {
    "summed": "Lee",
    "converted": "Lee",
    "pattern": "pattern",
    "posterior": "posterior",
    "own": "own SEs",
    "normal": "own SEs",
}
_ERRORS = {
    "summed": "the exact distribution of the raw score",
    "own": "the students' own SEs",
    "items": "the items",
    "points": "the SEs entered",
}


def method_paragraphs(cases: Iterable[Case]) -> list[str]:
    """Describe each method that was used, and then what the methods share."""
    used = set[str]()
    for test, analysis, result in cases:
        details = result.details
        used.add(_SCORINGS.get(details.scoring or "", _METHODS[published_method(analysis, result)]))
        if details.scoring == "own":
            used.add(_OWN_SES)
        if details.weighted:
            used.add(_WEIGHTS_IGNORED if details.scoring in ("pattern", "normal") else _WEIGHTS)
        if isinstance(analysis, BetaBinomial):
            used.add(_BETA)
            if analysis.method == "livingston-lewis" and (details.as_raw or details.axis != "raw"):
                used.add(_AS_RAW if details.as_raw else _NOT_RAW)
        elif details.latent is not None and _has_estimates(test):
            used.add(_LATENT if details.latent else _ESTIMATES)
    methods = (*_SCORINGS.values(), _OWN_SES, *_METHODS.values(), _WEIGHTS, _WEIGHTS_IGNORED)
    return [text for text in (*methods, _BETA, _AS_RAW, _NOT_RAW, _LATENT, _ESTIMATES) if text in used]


def reliability_paragraphs(cases: Iterable[Case]) -> list[str]:
    """Describe the kinds of reliability that the analyses worked out."""
    used = set[str]()
    for test, analysis, result in cases:
        if not isinstance(analysis, Guo) and getattr(analysis, "reliability", None) is None:
            if not _is_marginal(result):
                used.add(RELIABILITY)
            elif isinstance(test.population, StudentPopulation):
                used.add(_MARGINAL)
    return [text for text in (RELIABILITY, _MARGINAL) if text in used]


def _has_estimates(test: Test) -> bool:
    """Whether the test has students whose scores contain error."""
    return isinstance(test.population, StudentPopulation) and test.population.estimator != "true"


def published_method(analysis: Classification, result: ClassificationResult) -> str:
    """Give the key of the published method that the analysis is, or that a default analysis builds on."""
    if not isinstance(analysis, DefaultMethod):
        return analysis.method
    return "lee" if result.details.scoring in ("summed", "converted") else "rudner"


def method_text(test: Test, analysis: Classification, result: ClassificationResult) -> str:
    """Name an analysis's method by its source, in a few words for a table."""
    source, details = SOURCES[published_method(analysis, result)], result.details
    if details.scoring in ("pattern", "posterior", "own"):
        return f"{source}, adapted"
    return f"{source}, on observed scores" if details.latent is False and _has_estimates(test) else source


def _is_marginal(result: ClassificationResult) -> bool:
    """Whether the reliability is the published figure. It always is in a copy for sharing made by release 0.2.0."""
    details = result.details
    if details.scoring is None:
        return details.as_raw is None
    return details.latent is False and details.own_test


def basis(test: Test, analysis: Classification, result: ClassificationResult) -> str:
    """Say in one sentence which method a default analysis uses, and why. For any other it is empty."""
    if not isinstance(analysis, DefaultMethod):
        return ""
    population, details = test.population, result.details
    students = population if isinstance(population, StudentPopulation) and population.estimator != "true" else None
    if details.scoring in ("summed", "converted"):
        return "These figures use Lee's method, because the raw score decides a student's level."
    if details.scoring == "pattern":
        scores = f"the scores are taken to be {students.estimator}s" if students else "scores are taken to be MLEs"
        return f"These figures use the estimator's own errors, because {scores} from response patterns on those items."
    if details.scoring == "posterior":
        assert students
        return (
            f"These figures use each student's posterior, because the scores are {students.estimator}s and their "
            "items are not known."
        )
    reason = "they fit no one form, as on an adaptive test" if test.bank.items else "no items are known"
    return f"These figures use the students' own standard errors, because {reason}."


def supposition(test: Test, analysis: Classification, result: ClassificationResult) -> str:
    """Say what a default analysis had to suppose about the students, if that may well be untrue."""
    population, details = test.population, result.details
    if not (isinstance(analysis, DefaultMethod) and isinstance(population, StudentPopulation) and details.latent):
        return ""
    if details.scoring == "own" and not test.bank.items:
        return "The items are not known. If the scores were converted from raw scores, the figures may be too high."
    if details.scoring not in ("summed", "converted", "pattern") or population.form is not None:
        return ""
    if form_of(test, analysis) is not None:
        several = len(test.forms) > 1
        return "The figures suppose that every student took that form, and none took another." if several else ""
    if details.scoring == "pattern" and (details.items or 0) > _LONGEST_USUAL_FORM:
        return "The figures suppose that each student took every item, and are too high for a pool or several forms."
    return ""


def name_with_method(analysis: Classification, result: ClassificationResult) -> str:
    """Give an analysis's name. A default analysis's method follows it, since that differs from test to test."""
    if not isinstance(analysis, DefaultMethod):
        return analysis.name
    return f"{analysis.name} ({_DEFAULTS_IN_BRIEF[result.details.scoring or 'normal']})"


def placed_by(test: Test, analysis: Classification, result: ClassificationResult, *, simulated: bool) -> str:
    """Complete "students are placed in their true level" with the items that place them, where that needs saying."""
    count, form = result.details.items, form_of(test, analysis)
    if not count:
        return ""
    if form is not None:
        return f" by {form_text(form)}"
    if supposes_whole_pool(test, analysis, result, simulated=simulated):
        return f" if each takes all {count:,} items in the pool, as nobody does on an adaptive test"
    return f" by the test's {counted(count, 'item')}" if isinstance(analysis, DefaultMethod) else ""


def supposes_whole_pool(test: Test, analysis: Classification, result: ClassificationResult, *, simulated: bool) -> bool:
    """Whether the figures are for students who take every item of a bank that is really an adaptive test's pool."""
    whole = bool(result.details.items) and form_of(test, analysis) is None and not isinstance(analysis, Guo)
    adaptive = simulated and not isinstance(test.population, StudentPopulation)
    return whole and (is_pool(test, None) or (adaptive and not has_table(test, None)))


def curve_note(analysis: Classification, result: ClassificationResult) -> str:
    """Explain the standard errors of the figure along the scale, where they need it."""
    if isinstance(analysis, Guo):
        return "The lines join the means of students with neighboring scores."
    if isinstance(analysis, BetaBinomial):
        return (
            "This method's errors are binomial, like a raw score's, and so are largest in the middle of the range. "
            "Those of θ and of scale scores, which Rudner's method shows, are smallest there."
        )
    own = result.details.scoring in ("own", "posterior") or getattr(analysis, "se", None) == "file"
    if own and result.details.scoring not in ("pattern", "converted"):
        return "The standard error is that typical of students at each score, and is level where they are few."
    return ""


def settings_rows(indices: Indices, analysis: Classification, result: ClassificationResult) -> list[tuple[str, str]]:
    """List what an analysis was computed from, as (setting, value) rows."""
    test, details = indices.test, result.details
    cuts, population, form = test.cuts, test.population, form_of(test, analysis)
    rows = [("Method", METHOD_NAMES[analysis.method])]
    items = counted(details.items or 0, "item") + ("" if form is None else f" of {form_text(form)}")
    if isinstance(analysis, DefaultMethod):
        rows = [("Method", _DEFAULTS[details.scoring or "normal"])]
    if isinstance(analysis, Rudner):
        rows.append(("Standard errors", _se_text(analysis, items)))
    elif details.items:
        rows.append(("Items", items))
    rows.append(("Cuts", f"{SCALE_NAMES[cuts.metric]}: {', '.join(f'{cut:.10g}' for cut in cuts.values)}"))
    if isinstance(analysis, Guo):
        assert analysis.responses and details.range
        rows.append(("Responses", people_text(test.responses_named(analysis.responses))))
        rows.append(("Observed level", "From the raw score" if details.by_raw else "From the MLE"))
        rows.append(("Range of ability (θ)", "{:.4g} to {:.4g}".format(*details.range)))
    elif isinstance(population, StudentPopulation):
        rows.append(("Population", people_text(population.students)))
        weighted = "" if population.students.weight is None else ", weighted"
        rows.append(("Scores", SCALE_NAMES[population.metric] + weighted))
        rows += _beta_rows(indices, analysis) if isinstance(analysis, BetaBinomial) else _irt_rows(population, result)
    else:
        assert details.population
        rows.append(("Population (θ)", population_text(details.population)))
        values = result.tables["indices"].groupby("stat")["value"].first()
        marginal = values.get("marginal_reliability", values["reliability"])
        if not _is_marginal(result):
            rows.append(("Reliability", f"{values['reliability']:.3f} (the correlation between two administrations)"))
        rows.append(("Marginal reliability", f"{marginal:.3f} (true variance over itself plus the mean squared SE)"))
    return rows


def people_text(table: PersonTable) -> str:
    """Say how many students a table has, and which file they came from."""
    text = counted(table.count, "student") + (f" from {table.source.file}" if table.source else "")
    return f"{text}; {table.missing:,} more had no score" if table.missing else text


def _se_text(analysis: Rudner, items: str) -> str:
    if isinstance(analysis.se, tuple):
        return "Interpolated between " + listed([f"{se:g} at {score:g}" for score, se in analysis.se], 20)
    return "Each student's own" if analysis.se == "file" else f"From the {items}"


def _irt_rows(population: StudentPopulation, result: ClassificationResult) -> list[tuple[str, str]]:
    details = result.details
    if population.estimator == "true":
        return [("True scores", "The file's values, which have no error")]
    true = "Each group's latent distribution" if details.latent else "The students' estimates, as published"
    errors = "items" if details.scoring in ("pattern", "converted") else details.errors or "items"
    rows = [("True scores", true), ("Errors of the students' scores", f"From {_ERRORS[errors]}")]
    if details.errors != "summed" and population.metric != "raw":
        prior = ", with a prior of mean {:g} and SD {:g}".format(*population.prior) if population.shrunk else ""
        rows.append(("Scores estimated by", population.estimator + prior))
    if details.se_filled:
        rows.append(("Missing SEs", f"{counted(details.se_filled, 'row')}, given the SE typical of the score"))
    return rows


def _beta_rows(indices: Indices, analysis: BetaBinomial) -> list[tuple[str, str]]:
    details = indices.details
    assert details.range
    fell = [name for name in indices.fitted if indices.value("param", "parameters", name) == 2]
    model = "Four-parameter beta"
    if analysis.true_model == "2P":
        model = "Two-parameter beta"
    elif fell:
        names = listed([f"“{indices.title(name)}”" for name in fell], 20)
        which = "" if fell == indices.fitted else f" for {names}"
        model = f"Two-parameter beta{which}, because four parameters did not fit the possible range"
    given = analysis.reliability.get(ALL) if isinstance(analysis.reliability, dict) else analysis.reliability
    reliability = "As entered" + (f" ({given:g} for all students)" if given else "")
    return [
        (
            "Possible raw scores" if details.as_raw else "Possible scores",
            "{:g} to {:g}".format(*details.range),
        ),
        ("Reliability", "Worked out for each group" if analysis.reliability is None else reliability),
        ("True scores", model),
    ]
