"""The table of a simulation's settings, and the paragraphs on its methods."""

from engine.analyses.design.population import abilities_text, theta_text
from engine.analyses.simulation.view import structure, sub_pools, true_parameters
from engine.analyses.simulation.view.rows import SimulationTables
from engine.blocks import phrases
from engine.blocks.content import Table
from engine.blocks.phrases import sentences
from engine.cat.settings import ExposureCeiling, FixedStart, Randomesque, ScoreStart, Selection, StudySettings
from engine.cat.structure import filter_text
from engine.errors import capitalised, counted
from engine.irt.population import StudentPopulation

SELECTION_NAMES: dict[Selection, str] = {
    "information": "Maximum information",
    "posterior": "Posterior-weighted information",
    "cut": "Information at the nearest cut",
    "stratified": "a-stratification",
    "random": "Random",
    "consortium": "Smarter Balanced's rule",
    "priority": "Maximum priority index",
    "penalty": "Weighted penalty model",
}
EXPOSURE_NAMES = {"randomesque": "Randomesque", "sympson-hetter": "Sympson-Hetter", "eligibility": "Item eligibility"}

_SELECTION = {
    "information": "Each next item had the most Fisher information at the current estimate.",
    "posterior": "Each next item had the most Fisher information averaged over the current posterior.",
    "cut": "Each next item had the most Fisher information at the cut nearest the current estimate.",
    "stratified": "Equal stages of each test drew on equal strata of the bank, from the lowest slopes to the highest, "
    "and took the item whose location was nearest the current estimate (Chang and Ying, 1999).",
    "random": "Items were chosen at random.",
    "consortium": "The items and passages that best served the blueprint were shortlisted, and then ranked by a "
    "weighted sum of that and their information (Cohen and Albright, 2014).",
    "priority": "Each next item had the highest priority index, which is its information times the weighted share that "
    "is left of each of its quotas, with the minimums served first (Cheng and Chang, 2009).",
    "penalty": "Each next item had the lowest weighted sum of a content penalty and an information penalty, among the "
    "items that the blueprint needed most (Shin, Chien, Way and Swanson, 2009).",
}
_SHADOW_TESTS = (
    "Items came from a shadow test, a whole form that met the blueprint and held the items already given (van der "
    "Linden and Reese, 1998), and a test could end only once it met every rule."
)
_AS_GOALS = (
    "The blueprint's limits were weighted goals, which a test could miss. A passage's items were chosen together, and "
    "a test could end early only between passages, once it had met every minimum."
)
_ESTIMATORS = {
    "MLE": "MLE maximizes the likelihood.",
    "WLE": "WLE solves the weighted likelihood equation of Warm (1989).",
    "EAP": "EAP is the mean of the posterior within the bounds (Bock and Mislevy, 1982).",
    "MAP": "MAP is the mode of the posterior.",
}
_STOPS = {
    "se": "A fixed-SE test ended once the estimator's own standard error was at or below the threshold.",
    "information": "A target-information test ended once its items held more information than the form, both at the "
    "current estimate.",
    "interval": "A confidence-interval test ended once no cut lay within the interval around the estimate.",
    "sprt": "The sequential probability ratio test compared the likelihood at the two edges of the indifference zone, "
    "and ended the test once it had decided every cut.",
    "glr": "The generalized likelihood ratio test compared the highest likelihood on either side of the indifference "
    "zone, and ended the test once it had decided every cut.",
}
_EXPOSURE = {
    "randomesque": "To spread exposure, each item was drawn at random from the best few.",
    "sympson-hetter": "Exposure was controlled by giving each item and passage a chance of being eligible, which was "
    "calibrated on further simulees beforehand and then fixed (Sympson and Hetter, 1985).",
    "eligibility": "Exposure was controlled by item eligibility (van der Linden and Veldkamp, 2004). Each item and "
    "passage's chance of being eligible was updated from the tests given, after a burn-in that enters no result.",
}


def settings_table(rows: SimulationTables) -> Table:
    """Make a table of the settings that produced a result, leaving out those that do not apply."""
    settings, details = rows.settings, rows.details
    population = abilities_text(rows.test, details.population)
    low, high = (theta_text(end, details.population) for end in details.bounds)
    estimators = f"{phrases.joined(settings.estimators)}, within {low} to {high}"
    prior = "Normal with the same mean and SD" if isinstance(rows.test.population, StudentPopulation) else ""
    if settings.prior:
        prior = f"Normal with mean {settings.prior.mean:g} and SD {settings.prior.sd:g}"
    map_se = "Posterior SD" if settings.map_se == "posterior" else "1 / √(information + 1 / prior variance)"
    strata = f", in {settings.strata} strata" if settings.selection == "stratified" else ""
    misfit = true_parameters.misfit_text(rows)
    lines = [
        ("Bank", counted(details.items, "item")),
        ("Simulees", _simulees(rows)),
        ("Further simulees", _further_simulees(rows)),
        ("Population (θ)" if prior else "Population and prior (θ)", population),
        ("Prior (θ)", prior),
        ("Start", _start(settings)),
        ("Item selection", SELECTION_NAMES[settings.selection] + strata),
        ("Selection settings", _weights_text(settings)),
        ("Blueprint", details.rules is not None and counted(details.rules, "rule")),
        ("Exposure control", exposure_text(settings)),
        ("Estimators", estimators),
        ("Interim estimator", settings.interim),
        ("Step limit", settings.step_limit and f"{settings.step_limit:g} while the estimate is on a bound"),
        ("MAP's standard error", "MAP" in (*settings.estimators, settings.interim) and map_se),
        *((phrases.stop_title(stop), phrases.stop_text(stop)) for stop in settings.stops if not settings.segments),
        *structure.setting_lines(settings),
        ("True item parameters", capitalised(misfit)),
        *((f"Sub-pool: {pool.name}", f"Items where {filter_text(pool.where)}") for pool in settings.sub_pools),
        ("Raw score", "raw" in rows.scales and f"On {phrases.form_text(details.raw_form)}"),
        ("Seed", str(settings.seed)),
    ]
    return phrases.settings_table("Simulation settings", [(name, str(value)) for name, value in lines if value])


def exposure_text(settings: StudySettings) -> str:
    """Describe a study's exposure control. The text is empty if it has none."""
    match settings.exposure:
        case Randomesque(items=items):
            return f"Randomesque, among the best {items}"
        case ExposureCeiling(rule=rule, max_rate=rate):
            return f"{EXPOSURE_NAMES[rule]}, with a ceiling of {rate:g}"
    return ""


def methods(rows: SimulationTables) -> list[str]:
    """Write paragraphs on how the tests were given and how they were scored, with only the methods used."""
    settings = rows.settings
    used = {*settings.estimators, settings.interim}
    truth = "other parameters than the bank's" if "effects" in rows.tables else "the parameters treated as true"
    giving = [
        "Real students' recorded scores answered the items that each test chose. Their abilities are not known, so "
        "each score was compared with the full test's, the WLE from all of the student's recorded responses. The two "
        "share responses, and so share their errors."
        if rows.post_hoc
        else f"Responses were drawn from the item models, with {truth}. A simulee gave the same response to an item "
        "under every condition, so comparisons are paired.",
        "A missing response was drawn from the item's model at the full test's θ."
        if rows.details.recorded and rows.details.recorded.missing == "simulate"
        else "",
        "Figures along the scale are from the grid. Overall figures, classification and exposure are from further "
        "simulees, drawn from the population."
        if rows.on_grid and not rows.pooled_over_grid
        else "",
        _SELECTION[settings.selection],
        "" if rows.details.rules is None else _AS_GOALS if settings.weighted else _SHADOW_TESTS,
        _EXPOSURE[settings.exposure.rule] if settings.exposure else "",
        *dict.fromkeys(_STOPS.get(stop.rule, "") for stop in settings.stops),
    ]
    scoring = [
        *(text for name, text in _ESTIMATORS.items() if name in used),
        "Where the objective had several maxima within the bounds, the highest was taken."
        if used - {"EAP", None}
        else "",
        "The mean, SD and root mean square (RMS) of the differences use the divisor N, on each scale after "
        "transforming both scores."
        if rows.post_hoc
        else "Bias, SE and RMSE use the divisor N, on each scale after transforming both the estimate and the true "
        "value, as in Yi, Wang and Ban (2001).",
        "An MLE or WLE beyond the lowest or highest scale score has the SEM at that score, and no SEM counts "
        "as more than half of the scale's range."
        if used & {"MLE", "WLE"} and any(limit is not None for limit in rows.details.subscore_limits)
        else "",
        f"A {rows.terms.person}'s level is that of the final estimate." if "levels" in rows.tables else "",
    ]
    paragraphs = (
        sentences(*giving),
        structure.methods(settings),
        true_parameters.methods(rows),
        sub_pools.METHOD if settings.sub_pools else "",
        sentences(*scoring),
    )
    return [text for text in paragraphs if text]


def _weights_text(settings: StudySettings) -> str:
    """Describe the settings of a weighted selection rule. The text is empty if the rule has none."""
    if settings.selection == "penalty":
        return "Weights: blueprint {blueprint_weight:g}, information {information_weight:g}".format(
            **dict(settings.penalty)
        )
    if settings.selection != "consortium":
        return ""
    rule = settings.consortium
    return (
        f"Weights: blueprint {rule.blueprint_weight:g}, information {rule.information_weight:g}, information by "
        f"category {rule.category_weight:g}; shortlist of {rule.shortlist}; first item among the best "
        f"{rule.first_among}{'; strict maximums' if rule.strict_maximums else ''}"
    )


def _simulees(rows: SimulationTables) -> str:
    if not (recorded := rows.details.recorded):
        return phrases.simulees_text(rows.settings)
    count = rows.settings.simulees.count
    left_out = f" ({recorded.students - count:,} more had none)" if recorded.students > count else ""
    missing = "skipped" if recorded.missing == "skip" else "simulated from the model"
    return f"The recorded responses of {count:,} students{left_out}; missing responses are {missing}"


def _further_simulees(rows: SimulationTables) -> str:
    drawn = f"{rows.pooled_count:,} drawn from the population" if rows.on_grid and not rows.pooled_over_grid else ""
    at_each_cut = rows.details.at_each_cut
    return phrases.joined([part for part in (drawn, f"{at_each_cut:,} at each cut" if at_each_cut else "") if part])


def _start(settings: StudySettings) -> str:
    match settings.start:
        case FixedStart(theta=theta):
            return "At the prior's mean" if theta is None else f"At θ = {theta:g}"
        case ScoreStart(error=error):
            return f"At an earlier score, with an error SD of {error:g}"
    return "At a random draw from the prior"
