"""The check of students' scores as a kind of analysis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.checks.kind import CheckKind
from engine.analyses.kind import CsvFile, RecipeFiles, Result, RunContext
from engine.analyses.score_check.settings import ScoreCheck, ScoreCheckDetails, ScoreCheckInputs
from engine.classification.ranges import RangeRules
from engine.errors import InputError, located
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.irt.scales import TableScale
from engine.model.parts import has_table, is_pool, items_of, main_form, scale_of
from engine.model.sources import Sources
from engine.model.test import Test, TestData
from engine.model.used import used_parts

if TYPE_CHECKING:
    import pandas as pd

    from engine.analyses.score_check.view import ScoreCheckView
    from engine.analyses.topic import Topic

NEEDS_ITEMS = "Students' scores are checked by scoring their responses to the items. Add the items first."
_COUNTS = {
    "totals": ["students"],
    "figures": ["compared", "differing", "higher", "lower"],
    "cuts": ["too_high", "too_low"],
}


class ScoreCheckKind(CheckKind[ScoreCheck, ScoreCheckInputs, ScoreCheckDetails]):
    """The analysis that scores students' responses again, and explains any difference from the vendor's scores."""

    key = ScoreCheck.kind
    title = "Check of students' scores"
    settings = ScoreCheck
    details = ScoreCheckDetails
    files: ClassVar = {
        "score_checks.csv": CsvFile("totals", ["stat", "students"]),
        "score_check_figures.csv": CsvFile("figures", ["figure", *_COUNTS["figures"], "largest"]),
        "score_check_cuts.csv": CsvFile("cuts", ["cut", *_COUNTS["cuts"]]),
        "score_check_causes.csv": CsvFile("causes", ["of", "cause", "explains_all"]),
        "score_check_students.csv": CsvFile("students", ["line", "response_line", "differs"]),
    }

    def default(self, sources: Sources, test: Test) -> ScoreCheck:
        if not test.bank.items:
            raise InputError(NEEDS_ITEMS)
        return ScoreCheck(test=test.id, name="Students' scores", form=main_form(test))

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        from engine.importing.vendor_scores import ScoreColumns, ScoreFiles, read_vendor_scores

        test, stated = files.test, entry.pop("columns", {})
        form = entry.setdefault("form", main_form(test))
        with located("columns"):
            if not isinstance(stated, dict):
                raise InputError('Write it as {"scale": "its heading", ...}.')
            columns = ScoreColumns.checked(**stated)
        scores = files.open(entry, "scores", large=True)
        if entry.get("scores") is not None and scores is None:
            raise InputError('Write "scores" as the name of a file, or as {"file": "scores.csv"}.')
        ids = test.form_ids(form) if isinstance(form, str) else None
        responses, read = read_vendor_scores(ScoreFiles(*files.response_file(entry), scores), columns, test.bank, ids)
        return entry | {"responses": files.keep(responses), "scores": read}

    def inputs(self, settings: ScoreCheck, sources: Sources) -> ScoreCheckInputs:
        test = sources.test(settings.test)
        if settings.responses is None or settings.scores is None:
            raise InputError("Import the students' responses, with the scores that the vendor gave them.")
        # Only a normal population is used, as a prior that the vendor may have had.
        population = test.population if isinstance(test.population, NormalPopulation) else None
        test = test.model_copy(update={"population": population})
        used = used_parts(test, [settings.form], responses=[settings.responses])
        cuts = test.cuts if settings.scores.groups else used.cuts
        return ScoreCheckInputs(test=used.model_copy(update={"cuts": cuts}), settings=settings.anonymous())

    def version(self, inputs: ScoreCheckInputs) -> int:
        return 1

    def check(self, inputs: ScoreCheckInputs) -> float:
        test, check = inputs.test, inputs.settings
        assert check.scores and check.responses
        check.scores.require_rows()
        if test.responses[check.responses].count != (check.scores.response_line > 0).sum():
            raise InputError("The scores were not imported with these responses. Import both again.")
        scored_items(test, check)
        _require_scoring(test, check)
        if check.scores.groups and not test.cuts.values:
            raise InputError("The vendor's levels are checked against the cuts. Enter them in Cut Scores.")
        return check.scores.count

    def run(self, inputs: ScoreCheckInputs, job: RunContext) -> Result[ScoreCheckDetails]:
        from engine.analyses.score_check.run import check_scores

        self.check(inputs)
        return check_scores(inputs, job.progress)

    def view_class(self) -> type["ScoreCheckView"]:
        from engine.analyses.score_check.view import ScoreCheckView

        return ScoreCheckView

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.score_check.topics import ScoreChecksTopic

        return [ScoreChecksTopic]

    def named_tables(self, result: Result[ScoreCheckDetails], sources: Sources) -> Mapping[str, "pd.DataFrame"]:
        lines = result.tables["students"].astype({"line": "Int64", "response_line": "Int64"})
        return {**result.tables, "students": lines}

    def published(
        self, settings: ScoreCheck, result: Result[ScoreCheckDetails], sources: Sources, rules: RangeRules
    ) -> Result[ScoreCheckDetails]:
        """Round the counts, with NaN for a few students, and drop all that is about any one student."""
        from engine.analyses.checks.view import publishable_counts

        if result.details.rounded:
            return result
        tables, smallest = dict(result.tables), sources.test(settings.test).smallest_group
        for name, columns in _COUNTS.items():
            for column in columns:
                rounded = publishable_counts(tables[name][column], smallest)
                rounded[(rounded == 0) & (tables[name][column] > 0)] = math.nan
                tables[name] = tables[name].assign(**{column: rounded})
        tables["figures"] = tables["figures"].assign(largest=math.nan)
        tables["students"] = tables["students"][:0]
        return replace(result, tables=tables, details=result.details.edited(rounded=True, from_line=0))


def scored_items(test: TestData, check: ScoreCheck) -> ItemSet:
    """Give the form's items or, of a pool, those that have responses. Raises InputError."""
    items = items_of(test, check.form)
    return test.responses_named(check.responses or "").answered(items) if is_pool(test, check.form) else items


def _require_scoring(test: TestData, check: ScoreCheck) -> None:
    """Raise InputError unless the test has the scale that the check's scoring and figures call for."""
    assert check.scores
    if test.scale is None and ("scale" in check.scores.figures or (test.cuts.values and test.cuts.metric == "scale")):
        raise InputError("Scale scores are checked against the reporting scale. Enter it in Cut Scores.")
    if isinstance(test.scale, TableScale):
        if not has_table(test, check.form):
            raise InputError("This form has no conversion table. Import one in Cut Scores, or choose another form.")
        if check.scoring not in (None, "table"):
            raise InputError(f"Scoring by {check.scoring} needs a linear scale, but the test has a conversion table.")
        scale_of(test, check.form)
    elif check.scoring == "table":
        raise InputError("The test has no conversion table to score by. Import one in Cut Scores.")
    if check.scoring == "characteristic" and is_pool(test, check.form):
        raise InputError("The bank is a pool, and a raw score is for one form. Make the form in Item Bank.")


SCORE_CHECKS = ScoreCheckKind()
