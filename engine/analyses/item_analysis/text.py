"""The sentences of an item analysis: its verdict, what was and was not analysed, and its methods."""

from collections.abc import Sequence

import pandas as pd

from engine.analyses.checks.view import Verdict
from engine.analyses.item_analysis.settings import ItemAnalysisDetails
from engine.blocks.phrases import joined
from engine.errors import counted

# For each flag: its name in a table, and what the verdict says of one item and of several.
FLAGS = {
    "key_flag": ("Key", "may be miskeyed", "may be miskeyed"),
    "dif_flag": ("DIF", "shows DIF", "show DIF"),
    "fit_flag": ("Misfit", "does not fit its parameters", "do not fit their parameters"),
    "q3_flag": ("Dependent", "depends on another item", "are locally dependent"),
}
_MOST_NAMED = 3
_ENOUGH_STUDENTS = 500


def verdict_of(items: pd.DataFrame, details: ItemAnalysisDetails, *, compared: bool) -> Verdict:
    """Name the flagged items. `compared` says whether any groups were compared for DIF."""
    if details.sparse:
        items = items[items["expected_p_value"].notna()]
        if items.empty:
            return Verdict(False, "No item was answered by enough students to be checked.")
    flagged = items[items[list(FLAGS)].any(axis=1)]
    if flagged.empty:
        faults = "its key, DIF, misfit or dependence" if compared else "its key, misfit or dependence"
        sentence = f"None of the {len(items):,} items is flagged for {faults}"
        if details.sparse:
            sentence = f"None of the {len(items):,} items checked is easier or harder than its parameters say"
        few = ", though so few students can show only large faults" if details.students < _ENOUGH_STUDENTS else ""
        return Verdict(True, f"{sentence}{few}.")
    findings = []
    for flag, (_, one, several) in FLAGS.items():
        # A wrong key sets off the other flags too, and explains them.
        ids = flagged["id"][(flagged[flag] == 1) & ((flagged["key_flag"] == 0) | (flag == "key_flag"))].tolist()
        if ids:
            findings.append(f"{items_text(ids)} {one if len(ids) == 1 else several}")
    verb = "is" if len(flagged) == 1 else "are"
    return Verdict(False, f"{len(flagged):,} of the {len(items):,} items {verb} flagged: {'; '.join(findings)}.")


def items_text(ids: Sequence[str]) -> str:
    """Name a few items, or count many."""
    return joined(ids) if len(ids) <= _MOST_NAMED else counted(len(ids), "item")


def scope_text(items: pd.DataFrame, details: ItemAnalysisDetails) -> str:
    """Say how the responses were taken, and which figures they do not allow."""
    sentences = []
    if details.sparse:
        sentences.append(
            "The students were given different items, as in an adaptive test, so their total scores cannot be "
            "compared. There are therefore no item-total correlations, DIF, S-X² or Q3. A p-value here reflects who "
            "was given the item, and is not its difficulty: compare it only with the one expected of those students. "
            "An item that too few students answered has no figures."
        )
    elif (alike := items["id"][items["item_total"].isna()].tolist()) and not details.rounded:
        sentences.append(f"Nearly everyone has the same score on {items_text(alike)}, which leaves no correlation.")
    if details.blanks:
        share = details.blanks / (max(details.students, 1) * len(items))
        sentences.append(
            f"{'Under 1%' if share < 0.01 else f'About {share:.0%}'} of the responses are blank, and earn no points. "
            "Items that many students did not reach can then seem hard, misfitting and dependent."
        )
    if details.absent:
        sentences.append(f"The file has no responses to {items_text(details.absent)}, which the figures leave out.")
    return " ".join(sentences)


def population_phrase(details: ItemAnalysisDetails) -> str:
    """Describe the distribution of ability that the expected figures are for."""
    origin = ", fitted to the responses" if details.fitted else ""
    return f"a normal population with mean {details.population.mean:g} and SD {details.population.sd:g}{origin}"


def methods_of(details: ItemAnalysisDetails, *, compared: bool) -> list[str]:
    """Describe the methods that an analysis used, a paragraph for each."""
    limits = details.limits
    chance = (
        "An item is flagged only if its fault is both large and beyond chance. For each kind of flag, a chance of "
        f"{limits.chance:g} is shared among all the items, pairs or comparisons."
    )
    if details.sparse:
        return [
            "Where students were given different items, each item's p-value was compared with its expected value over "
            f"the posterior abilities of the students who answered it. A difference of {limits.misfit:g} is large.",
            chance,
        ]
    methods = [
        "An item's p-value is its mean score over its points. Its corrected item-total correlation is with the raw "
        f"score on the other items. A key is doubted if that is negative, or is under {limits.correlation:g} and lower "
        "than the item's parameters imply. Fit is S-X² (Orlando and Thissen, 2000; Kang and Chen, 2008), with raw "
        "scores pooled until every item score is expected of a student. The size of a misfit is the root mean square "
        "difference (RMSD) between observed and expected proportions, less what sampling alone would give. One that "
        f"is significantly over {limits.misfit:g} is large. "
        "Q3 (Yen, 1984) correlates two items' residuals at each student's EAP, and "
        f"{limits.q3:g} above the mean of all pairs is large."
    ]
    if compared:
        methods.append(
            "For DIF, students were matched on the raw score, with the studied item in it and no purification. "
            "One-point items have the Mantel-Haenszel Δ (Holland and Thayer, 1988). They are in class A if |Δ| is "
            "under 1 or p is 0.05 or more, in class C if |Δ| is 1.5 or more and significantly over 1, and otherwise in "
            "class B. Longer items have the standardised mean difference (SMD) over the item's SD, with Mantel's test "
            "(Zwick, Donoghue and Grima, 1993). They are in class AA up to 0.17 or if p is 0.05 or more, in class BB "
            "up to 0.25, and otherwise in class CC. DIF above class A or AA is large."
        )
    if details.without:
        methods.append(
            "Accuracy and consistency with and without items are those of raw scores (Lee, 2010), for the same true "
            "cuts and population. For the items as they were answered, their curves were moved by the difference "
            "between observed and expected scores at each raw score on the other items."
        )
    return [*methods, chance]
