"""A classification analysis in words: its settings, and paragraphs for a methods section."""

from collections.abc import Iterable

from engine.classification.settings import METHOD_NAMES, BetaBinomial, Classification, Guo, Lee, Rudner
from engine.errors import counted, listed
from engine.irt.people import PersonTable
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.project.model import Test
from engine.project.results import Result
from engine.report.indices import ALL, group_title
from engine.report.phrases import SCALE_NAMES, form_text, population_text

_METHODS = {
    "rudner": "By the method of Rudner (2005), a student's observed score is normally distributed around the true "
    "score, with the conditional standard error as its SD. The chance of each observed level is summed over the "
    "population.",
    "lee": "By the method of Lee (2010), the distribution of the summed score at each ability is found from the item "
    "parameters by the recursion of Lord and Wingersky (1984). The chance of each observed level is summed over the "
    "population. A true level is that of the expected summed score.",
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
_INDICES = (
    "Accuracy is the share of students whose observed level is their true one. Consistency is the share placed in "
    "the same level by two independent testings, and kappa is consistency corrected for chance (Cohen, 1960). False "
    "positives are placed above their true level and false negatives below it; both are shares of all students. At "
    "a single cut, the levels on each side of it count as one."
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
    "In the published form of the IRT methods, each student's estimate stands for the true score. Estimates are "
    "spread differently from true scores, so rates by level can be too high, above all in low-scoring groups."
)
_RELIABILITY = (
    "Marginal reliability is one minus the mean squared standard error over the variance of the scores; a standard "
    "error counts as at most twice the SD of all scores. For Bayesian scores it is their variance over that variance "
    "plus the mean posterior variance."
)
_ERRORS = {
    "summed": "the exact distribution of the summed score",
    "own": "the students' own SEs",
    "items": "the items",
    "points": "the SEs entered",
}


def method_paragraphs(cases: Iterable[tuple[Test, Classification, Result]]) -> list[str]:
    """For just the methods used: the indices, then each method, then what they share."""
    used, sizes = set[str](), set[int]()
    for test, analysis, result in cases:
        facts, population = result.facts, test.population
        used |= {_INDICES, _METHODS[analysis.method]}
        if isinstance(analysis, BetaBinomial):
            used |= {_BETA, _RELIABILITY} if analysis.reliability is None else {_BETA}
        elif "latent" in facts and isinstance(population, StudentPopulation) and population.estimator != "true":
            used |= {_LATENT if facts["latent"] else _ESTIMATES, _RELIABILITY}
        if len(facts["groups"]) > 1:
            sizes.add(test.smallest_group)
    paragraphs = [
        text for text in (_INDICES, *_METHODS.values(), _BETA, _LATENT, _ESTIMATES, _RELIABILITY) if text in used
    ]
    if sizes := sizes - {1}:
        paragraphs.append(
            f"Groups of fewer than {' or '.join(map(str, sorted(sizes)))} students are suppressed, and so is any "
            "further group from which so few could be worked out by subtraction."
        )
    return paragraphs


def settings_rows(test: Test, analysis: Classification, result: Result) -> list[tuple[str, str]]:
    cuts, facts, population = test.cuts, result.facts, test.population
    rows = [("Method", METHOD_NAMES[analysis.method])]
    items = f"{form_text(analysis.form)} ({counted(facts.get('items') or 0, 'item')})"
    if isinstance(analysis, Rudner):
        rows.append(("Standard errors", _se_text(analysis, items)))
    elif isinstance(analysis, Lee | Guo):
        rows.append(("Items", items[0].upper() + items[1:]))
    rows.append(("Cuts", f"{SCALE_NAMES[cuts.metric]}: {', '.join(f'{cut:.10g}' for cut in cuts.values)}"))
    if isinstance(analysis, Guo):
        assert analysis.responses
        rows.append(("Responses", people_text(analysis.responses)))
        rows.append(("Observed level", "From the summed score" if facts["by_raw"] else "From the MLE"))
        rows.append(("Range of ability (θ)", "{:.4g} to {:.4g}".format(*facts["range"])))
    elif isinstance(population, StudentPopulation):
        rows.append(("Population", people_text(population.students)))
        weighted = ", weighted" * (population.students.weight is not None)
        rows.append(("Scores", SCALE_NAMES[population.metric] + weighted))
        rows += _beta_rows(analysis, result) if isinstance(analysis, BetaBinomial) else _irt_rows(population, result)
    else:
        table = result.tables["indices"]
        reliability = table.loc[table["stat"] == "reliability", "value"].iloc[0]
        rows.append(("Population (θ)", population_text(NormalPopulation(**facts["population"]))))
        rows.append(("Marginal reliability", f"{reliability:.3f} (true variance over itself plus the mean squared SE)"))
    return rows


def people_text(table: PersonTable) -> str:
    text = counted(table.count, "student") + (f" from {table.source.file}" if table.source else "")
    return f"{text}; {table.missing:,} more had no score" if table.missing else text


def _se_text(analysis: Rudner, items: str) -> str:
    if isinstance(analysis.se, tuple):
        return "Interpolated between " + listed([f"{se:g} at {score:g}" for score, se in analysis.se], 20)
    return "Each student's own" if analysis.se == "file" else f"From {items}"


def _irt_rows(population: StudentPopulation, result: Result) -> list[tuple[str, str]]:
    facts = result.facts
    if population.estimator == "true":
        return [("True scores", "The file's values, which have no error")]
    true = "Each group's latent distribution" if facts["latent"] else "The students' estimates, as published"
    rows = [("True scores", true), ("Errors of the students' scores", f"From {_ERRORS[facts['errors']]}")]
    if facts["errors"] != "summed" and population.metric != "raw":
        prior = ", with a prior of mean {:g} and SD {:g}".format(*population.prior) if population.shrunk else ""
        rows.append(("Scores estimated by", population.estimator + prior))
    if facts["se_filled"]:
        rows.append(("Missing SEs", f"{counted(facts['se_filled'], 'row')}, given the SE typical of the score"))
    return rows


def _beta_rows(analysis: BetaBinomial, result: Result) -> list[tuple[str, str]]:
    table = result.tables["indices"]
    counts = table[(table["stat"] == "param") & (table["key"] == "parameters")]
    fell = [name for name, count in zip(counts["group"], counts["value"], strict=True) if count == 2]
    model = "Four-parameter beta"
    if analysis.true_model == "2P":
        model = "Two-parameter beta"
    elif fell:
        names = listed([f"“{group_title(name)}”" for name in fell], 20)
        which = "" if len(fell) == len(counts) else f" for {names}"
        model = f"Fell back to a two-parameter beta{which}, because four parameters did not fit the possible range"
    given = analysis.reliability.get(ALL) if isinstance(analysis.reliability, dict) else analysis.reliability
    reliability = "As entered" + (f" ({given:g} for all students)" if given else "")
    return [
        ("Possible scores", "{:g} to {:g}".format(*result.facts["range"])),
        ("Reliability", "Each group's marginal reliability" if analysis.reliability is None else reliability),
        ("True scores", model),
    ]
