"""Running an item analysis."""

from functools import lru_cache

import pandas as pd

from engine.analyses.item_analysis import statistics
from engine.analyses.item_analysis.dif import dif_tables, largest_dif
from engine.analyses.item_analysis.impact import impact_table
from engine.analyses.item_analysis.sample import Sample
from engine.analyses.item_analysis.settings import (
    CLASSICAL_COLUMNS,
    DIF_COLUMNS,
    FIT_COLUMNS,
    ItemAnalysisDetails,
    ItemAnalysisInputs,
)
from engine.analyses.kind import Result
from engine.classification.suppression import TooFewStudents
from engine.irt.population import StudentPopulation
from engine.model.parts import items_of
from engine.model.population import population_of
from engine.progress import Progress

# Leaving an item out or changing a limit then repeats none of the slow work.
_sample = lru_cache(2)(Sample)
_FLAGS = ("key_flag", "dif_flag", "fit_flag", "q3_flag")


def analyse_items(inputs: ItemAnalysisInputs, progress: Progress) -> Result[ItemAnalysisDetails]:
    """Compute the table `items` and, unless the responses are sparse, the tables behind it. Raises InputError."""
    test, analysis = inputs.test, inputs.settings
    assert analysis.responses is not None
    responses, items = test.responses_named(analysis.responses), items_of(test, analysis.form)
    # Students' raw and scale scores lose their meaning once an item is switched off, and their responses do not.
    fitted = isinstance(test.population, StudentPopulation)
    population = None if fitted else population_of(test, items)
    try:
        sample = _sample(responses, items, population, analysis.omitted, test.smallest_group)
    except TooFewStudents as refusal:
        return Result({}, ItemAnalysisDetails(suppressed=str(refusal)))
    analysed = set(sample.items.ids)
    details = ItemAnalysisDetails(
        students=len(sample),
        sparse=sample.sparse,
        blanks=0 if sample.sparse else sample.scores.size - int(sample.answered.sum()),
        absent=tuple(id_ for id_ in items.ids if id_ not in analysed),
        without=() if sample.sparse else tuple(id_ for id_ in sample.items.ids if id_ in analysis.without),
        population=sample.population,
        fitted=fitted,
        limits=analysis.limits,
        smallest_dif_group=max(analysis.smallest_dif_group, test.smallest_group),
    )
    if sample.sparse:
        return Result(
            {"items": _laid_out(statistics.sparse_table(sample, analysis.limits, test.smallest_group))}, details
        )

    table = statistics.classical_table(sample, analysis.limits)
    table = table.join(statistics.fit_statistics(sample, analysis.limits, test.smallest_group))
    progress.advance(0.3)
    pairs = statistics.pairs_table(sample, analysis.limits, table)
    progress.advance(0.5)
    tables = dif_tables(sample, responses.groups, analysis, test.smallest_group, progress)
    table = table.join(_closest_partners(pairs), on="id")
    if "dif" in tables:
        largest = largest_dif(tables["dif"])[[*DIF_COLUMNS, "focal", "flag"]]
        table = table.join(largest.rename(columns={"flag": "dif_flag"}), on="id")
    tables |= {
        "items": _laid_out(table),
        "pairs": pairs,
        "curves": statistics.curves_table(sample, test.smallest_group),
    }
    if details.without:
        tables["impact"], reason = impact_table(test, analysis.form, sample, details.without)
        details = details.edited(no_accuracy=reason)
    return Result(tables, details)


def _closest_partners(pairs: pd.DataFrame) -> pd.DataFrame:
    """Give, by id, each item's flagged or else largest Q3, and the item that it is with."""
    both = pd.concat([pairs, pairs.rename(columns={"first": "second", "second": "first"})])
    largest = both.sort_values(["flag", "q3"], ascending=False, kind="stable").drop_duplicates("first")
    return largest.set_index("first").rename(columns={"second": "q3_with", "flag": "q3_flag"})


def _laid_out(table: pd.DataFrame) -> pd.DataFrame:
    """Give the table of items every column of its file, empty where there is no such figure."""
    texts = ["class", "focal", "q3_with"]
    names = dict.fromkeys(["id", *CLASSICAL_COLUMNS, *DIF_COLUMNS, *FIT_COLUMNS, *table, *texts, *_FLAGS])
    table = table.reindex(columns=list(names))
    filled = {name: table[name].astype(object).where(table[name].notna(), "").astype(str) for name in texts}
    return table.assign(**filled, **{name: table[name].fillna(0).astype(int) for name in _FLAGS})
