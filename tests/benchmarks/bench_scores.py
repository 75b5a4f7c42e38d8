"""The speed of checking 100,000 students' scores on 60 items. Times are processor time.

Run from the repository's root: python -m tests.benchmarks.bench_scores

Scoring one response at a time stands beside the check, and supplies the vendor's pattern scores.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from engine.analyses.score_check.settings import ScoreCheck
from engine.importing.document import InputFile
from engine.importing.response_layout import ResponseLayout
from engine.importing.vendor_scores import ScoreColumns, ScoreFiles, read_vendor_scores
from engine.irt.estimation import Prior, estimate
from engine.irt.items import ItemSet
from engine.irt.scales import LinearScale, TableScale
from tests import students
from tests.analyses import result_of
from tests.benchmarks.bench_classification import show
from tests.vendor_scores import CUTS, LEVELS, by_table, levels_of, response_sheet
from tests.vendor_tables import SCALE, table, thetas

COUNT = 100_000
ITEMS = students.mixed_form(count=60)


def timed(what, work, *arguments, **options):
    start = time.process_time()
    found = work(*arguments, **options)
    show(what, f"{time.process_time() - start:.2f} s")
    return found


def by_wle(responses):
    options = {"bounds": (-4, 4), "prior": Prior(0, 1)}
    theta, se = timed("WLE alone, one response at a time", estimate, ItemSet(ITEMS), responses, "WLE", **options)
    scale = np.floor(SCALE["slope"] * theta + SCALE["intercept"] + 0.5)
    return pd.DataFrame({"Theta": theta.round(3), "SE": se.round(3), "Scale Score": scale, "Level": levels_of(scale)})


def check(name, scale, scores, ids, folder):
    scores.assign(ID=ids).sample(frac=1, random_state=0).to_csv(folder / "scores.csv", index=False)
    test = students.make(ITEMS, CUTS, "scale", scale=scale)
    files = ScoreFiles(
        InputFile.open(folder / "responses.csv"), ResponseLayout(), InputFile.open(folder / "scores.csv")
    )
    responses, read = timed("Reading and joining two files", read_vendor_scores, files, ScoreColumns(), test.bank, None)
    test, held = test.edited(cuts=test.cuts.edited(levels=LEVELS)).with_responses(responses)
    result = timed(name, result_of, test, ScoreCheck(name="Check", responses=held, scores=read))
    print("  differing:", int(result.tables["totals"]["students"][1]), *(cause.text for cause in result.details.causes))


def main():
    rng = np.random.default_rng(0)
    right = students.respond(rng, ITEMS, rng.normal(size=COUNT))
    right[rng.random(right.shape) < 0.01] = -1
    miskeyed = right.copy()
    miskeyed[:, 7] = np.where(right[:, 7] < 0, -1, (right[:, 7] == 0) & (rng.random(COUNT) < 0.4))
    with tempfile.TemporaryDirectory() as scratch:
        folder, sheet = Path(scratch), response_sheet(ITEMS, right)
        sheet.to_csv(folder / "responses.csv", index=False)
        for state, responses in (("right", right), ("with a miskeyed item", miskeyed)):
            ids, converted = sheet["Student ID"], TableScale(table=table(thetas(ITEMS)))
            check(f"Scores by a table, {state}", converted, by_table(ITEMS, responses), ids, folder)
            check(f"Scores by WLE, {state}", LinearScale(**SCALE), by_wle(responses), ids, folder)


if __name__ == "__main__":
    main()
