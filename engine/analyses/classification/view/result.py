"""The findings, tables and figures of a classification analysis."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from engine.analyses.classification.forms import form_of
from engine.analyses.classification.settings import (
    BetaBinomial,
    Classification,
    ClassificationResult,
    Guo,
    Rudner,
)
from engine.analyses.classification.view.groups import blanks_text, group_tables
from engine.analyses.classification.view.indices import (
    AGREEMENT,
    CUT,
    CUT_SCORE,
    ERRORS_OF_ALL,
    NARROW_AGREEMENT,
    Indices,
    is_absent,
)
from engine.analyses.classification.view.text import (
    basis,
    curve_note,
    method_text,
    placed_by,
    settings_rows,
    supposes_whole_pool,
    supposition,
)
from engine.analyses.simulation.kind import SIMULATIONS
from engine.blocks.content import SHARE, Block, Column, Figure, NumberStyle, Panel, Paragraph, Series, Table, Value
from engine.blocks.phrases import SCALE_NAMES, form_title, settings_table
from engine.classification.groups import ALL
from engine.classification.ranges import Range
from engine.irt.scales import LinearScale
from engine.model.sources import Sources


class ClassificationView:
    """One current result as text, tables and figures. Tables are of all students unless they are given a `group`."""

    def __init__(self, sources: Sources, analysis: Classification, result: ClassificationResult) -> None:
        self.test, self.analysis, self.result = sources.test(analysis.test), analysis, result
        self.name = self.test.name  # in a table across tests, where `by_form` may add the form
        self.simulated = bool(SIMULATIONS.of(sources, self.test))  # which shows that its bank is a pool
        self.indices = Indices(self.test, result, sources.group_names())
        self.levels, self.value, self.title = self.indices.levels, self.indices.value, self.indices.title
        self.grouped = len(self.indices.groups) > 1

    def tables(self, group: str = ALL) -> list[Block]:
        """Make the classification tables and the figure along the scale."""
        blocks: list[Block] = [self.accuracy_table(group), self.curves(), self.cut_table(group)]
        blocks += [self.consistency_table(group), self.level_table(group)]
        if isinstance(self.analysis, BetaBinomial):
            prefix = "model_" if self.analysis.rescale else "rescaled_"
            blocks += [table(group, prefix) for table in (self.accuracy_table, self.consistency_table, self.cut_table)]
        return blocks

    @property
    def form(self) -> str | None:
        """The named form whose items the figures come from, if there is one."""
        return form_of(self.test, self.analysis) if self.result.details.items else None

    @property
    def method(self) -> str:
        """The method's source, in a few words."""
        return method_text(self.test, self.analysis, self.result)

    @property
    def supposes_whole_pool(self) -> bool:
        """Whether the figures are for students who take every item of an adaptive test's pool."""
        return supposes_whole_pool(self.test, self.analysis, self.result, simulated=self.simulated)

    def group_tables(self) -> list[Table]:
        """Make the tables that have a row for each group, if there are groups."""
        return group_tables(self.indices, self.analysis) if self.grouped else []

    def overall_tables(self) -> list[Table]:
        """Make the tables of the scores and of any beta distribution, unless `group_tables` has them."""
        return [] if self.grouped else group_tables(self.indices, self.analysis)

    def every_index(self) -> Table:
        """Lay out the rows of classification.csv, with a column for each group that is shown."""
        groups, keys = self.indices.shown, self.result.tables["indices"][["stat", "key"]].drop_duplicates()
        rows: list[list[Value]] = [
            [stat, key, *(self.value(stat, key, group) for group in groups)] for stat, key in keys.to_numpy().tolist()
        ]
        columns = [Column("Statistic", "text"), Column("Key", "text"), *(Column(self.title(g)) for g in groups)]
        return Table("Every index by group", columns, rows, "Proportions are from 0 to 1.")

    def finding(self, style: NumberStyle, group: str = ALL) -> str:
        """Say in plain sentences how accurate and consistent the classification is."""

        def share(stat: str, of: str = group) -> str:
            return SHARE.text(self.value(stat, ALL, of), style)

        who = "students" if group == ALL else f"students in the group “{self.title(group)}”"
        text = f"An expected {share('accuracy')} of {who} are placed in their true level"
        text += placed_by(self.test, self.analysis, self.result, simulated=self.simulated)
        if len(self.levels) > 2:
            worst = int(np.argmin([self.value("accuracy", f"cut{k}", group) for k in range(1, len(self.levels))]))
            text += f"; the most errors are at the {self.indices.cuts[worst]} cut"
        text += f". On two administrations, {share('consistency')} would be placed in the same level."
        if group == ALL and (why := basis(self.test, self.analysis, self.result)):
            text += f" {why} {supposition(self.test, self.analysis, self.result)}".rstrip()
        if group == ALL and len(groups := self.indices.comparable) > 1:
            low, high = (pick(groups, key=lambda name: self.value("accuracy", ALL, name)) for pick in (min, max))
            among = "groups" if len(groups) == len(self.indices.fitted) - 1 else "the larger groups"
            least, most = share("accuracy", low), share("accuracy", high)
            if least == most:
                text += f" Among {among}, accuracy is {least} in each."
            else:
                text += (
                    f" Among {among}, accuracy runs from {least} ({self.title(low)}) to {most} ({self.title(high)})."
                )
        return f"{text} {blanks_text(self.indices)}".strip()

    def accuracy_table(self, group: str = ALL, prefix: str = "") -> Table:
        """Cross the true with the observed level, as in Rudner's (2005) Tables 2 and 3.

        `prefix` picks a beta model's other tables.
        """
        note = "Each cell is a share of all students. Accuracy is the sum of the diagonal."
        note = f"{note} {blanks_text(self.indices)}".strip()
        title = self._title("Expected classification", group, prefix)
        return self._square(title, "True level", "Observed level", f"{prefix}acc_table", "t", group, note)

    def consistency_table(self, group: str = ALL, prefix: str = "") -> Table:
        """Cross the levels of two administrations."""
        note = "Each cell is a share of all students. Consistency is the sum of the diagonal."
        if isinstance(self.analysis, Guo):
            note += " Each administration is a draw from the student's likelihood, so the totals are the true shares."
        title = self._title("Agreement of two administrations", group, prefix)
        return self._square(
            title, "First administration", "Second administration", f"{prefix}con_table", "o", group, note
        )

    def _square(self, title: str, down: str, across: str, stat: str, first: str, group: str, note: str) -> Table:
        span = range(1, len(self.levels) + 1)
        cells = [[self.value(stat, f"{first}{i}_o{j}", group) for j in span] for i in span]
        right, below, total = np.sum(cells, axis=1).tolist(), np.sum(cells, axis=0).tolist(), np.sum(cells)
        if isinstance(cells[0][0], Range):  # ranges do not add up, so the result has its own totals
            total, prefix = 1.0, stat.removesuffix("acc_table")
            if stat.endswith("acc_table"):
                right = [self.value(f"{prefix}true_share", f"level{k}", group) for k in span]
                below = [self.value(f"{prefix}expected_share", f"level{k}", group) for k in span]
            else:
                right = [self.value(stat, f"o{k}_{ALL}", group) for k in span]
                below = [self.value(stat, f"{ALL}_o{k}", group) for k in span]
        rows: list[list[Value]] = [[name, *row, end] for name, row, end in zip(self.levels, cells, right, strict=True)]
        rows.append(["Total", *below, total])
        levels = (Column(name, "proportion", group=across) for name in self.levels)
        columns = [Column(down, "text"), *levels, Column("Total", "proportion")]
        return Table(title, columns, rows, note, frozenset((k - 1, k) for k in span))

    def _title(self, title: str, group: str, prefix: str = "") -> str:
        if isinstance(self.analysis, BetaBinomial):
            rescaled = prefix == "rescaled_" or (self.analysis.rescale and not prefix)
            title += ", rescaled to the observed levels" if rescaled else ", model-based"
        return title if group == ALL else f"{title} ({self.title(group)})"

    def cut_table(self, group: str = ALL, prefix: str = "") -> Table:
        """Make the table of each cut's SE, accuracy and consistency."""
        cuts, metric, axis = self.result.tables["cuts"], self.test.cuts.metric, self.result.details.axis
        shown = [(CUT_SCORE, cuts["cut"])]
        if metric != "theta" and cuts["theta"].notna().any():
            shown.append((Column("True cut (θ)"), cuts["theta"]))
        if cuts["raw"].notna().all() and (cuts["raw"] != cuts["cut"]).any():
            shown.append((Column("Raw cut", "count"), cuts["raw"]))
        shown.append((Column(f"SE ({'θ' if axis == 'theta' else axis})"), cuts["se"]))

        def rates(key: str) -> list[Value]:
            return [self.value(prefix + stat, key, group) for stat in AGREEMENT]

        rows: list[list[Value]] = [
            [name, *(values[k] for _, values in shown), *rates(f"cut{k + 1}")]
            for k, name in enumerate(self.indices.cuts)
        ]
        if len(rows) > 1:
            rows.append(["All cuts", *[None] * len(shown), *rates(ALL)])
        columns = [CUT, *(column for column, _ in shown), *NARROW_AGREEMENT.values()]
        return Table(self._title("Accuracy and consistency at each cut", group, prefix), columns, rows, ERRORS_OF_ALL)

    def level_table(self, group: str = ALL) -> Table:
        """Make the table of each level's share of the students, and of its rates of correct placement."""
        stats = {
            "observed_share": Column("Actual", "proportion", group="Students in the level"),
            "expected_share": Column("Expected", "proportion", group="Students in the level"),
            "true_share": Column("True", "proportion", group="Students in the level"),
            "accuracy_given_true_level": Column("By true level", "proportion", group="Accuracy"),
            "accuracy_given_observed_level": Column("By observed level", "proportion", group="Accuracy"),
            "consistency_given_observed_level": Column("Consistency", "proportion"),
        }
        stats = {stat: column for stat, column in stats.items() if self.indices.has(stat)}
        rates = [[self.value(stat, f"level{k + 1}", group) for stat in stats] for k in range(len(self.levels))]
        rows: list[list[Value]] = [[name, *own] for name, own in zip(self.levels, rates, strict=True)]
        note = "Expected shares are of the model's observed scores, and true shares are of scores without error."
        if self.indices.has("observed_share"):
            note = f"Actual shares are of the students' scores. {note}"
        note += (
            " Accuracy by true level is among students who are truly in the level. The last two columns are among "
            "those who are placed in it."
        )
        if any(is_absent(rate) for own in rates for rate in own):
            note += " A dash marks a level with no students."
        return Table(
            self._title("Accuracy and consistency by level", group),
            [Column("Level", "text"), *stats.values()],
            rows,
            note,
        )

    def curves(self) -> Figure | Paragraph:
        """Draw the standard error, and the chance of being placed in one's true level, along the scale."""
        if self.result.tables["curve"].empty:
            return Paragraph(
                "The figure along the scale is withheld, because it could give away a few students' results."
            )
        curve, metric, scale = self.result.tables["curve"], self.result.details.axis, self.test.scale
        cuts = self.result.tables["cuts"]["score"]
        if metric == "theta" and self.test.cuts.metric == "scale" and isinstance(scale, LinearScale):
            # Readers know the cuts as scale scores.
            metric, cuts = "scale", scale.slope * cuts + scale.intercept
            curve = curve.assign(score=scale.slope * curve["score"] + scale.intercept, se=scale.slope * curve["se"])
            obtainable = curve["score"].clip(scale.lowest, scale.highest) == curve["score"]
            curve = curve[obtainable] if obtainable.any() else curve
        score, axis = curve["score"].to_numpy(), SCALE_NAMES[metric]
        marks = [(cut, name) for cut, name in zip(cuts.tolist(), self.levels[1:], strict=True) if np.isfinite(cut)]
        errors = [Series("Standard error", score, curve["se"].to_numpy())]
        if isinstance(self.analysis, Rudner) and isinstance(self.analysis.se, tuple):
            given = np.array(self.analysis.se)
            along = np.union1d(score, given[:, 0])  # the line reaches every point, even beyond the population
            errors = [Series("Standard error", along, np.interp(along, *given.T))]
            errors.append(Series("SEs entered", given[:, 0], given[:, 1], 1, "points"))
        accuracy = [Series("Accuracy", score, curve["accuracy"].to_numpy(), 2, "line" if len(score) > 1 else "points")]
        unit = ", in raw points" if metric == "raw" else ""  # since the cuts may be known as scale scores
        panels = [
            Panel("Standard error", axis, f"Standard error{unit}", errors, marks, baseline=0),
            Panel("Chance of the true level", axis, "Probability", accuracy, marks, y_range=(0, 1)),
        ]
        description = "The standard error, and the chance of being placed in one's true level, along the scale."
        note = "Vertical lines are the cuts, each labeled with the level above it."
        note = f"{note} {curve_note(self.analysis, self.result)}".strip()
        return Figure("Precision and accuracy along the scale", [panels], description, note)

    def settings(self) -> Table:
        """Make the table of what the analysis was computed from."""
        return settings_table("Classification method and data", settings_rows(self.indices, self.analysis, self.result))


def by_form(views: Sequence[ClassificationView]) -> list[list[ClassificationView]]:
    """Sort one test's views by their forms. If there are several, each view's name has its form added.

    A view whose figures come from no items goes with the first.
    """
    forms: dict[str | None, list[ClassificationView]] = {}
    for view in views:
        forms.setdefault(view.form if view.result.details.items else views[0].form, []).append(copy(view))
    for form, own in forms.items():
        if len(forms) > 1 and own[0].result.details.items:
            for view in own:
                view.name = form_title(view.test.name, form)
    return list(forms.values())


def comparison(views: Sequence[ClassificationView], group: str = ALL) -> list[Table]:
    """Put a test's analyses side by side: overall and, where there are several cuts, at each."""

    def table(title: str, cells: Sequence[tuple[Column, str, str]], note: str = "") -> Table:
        rows: list[list[Value]] = [
            [view.analysis.name, *(view.value(stat, key, group) for _, stat, key in cells)] for view in views
        ]
        columns = [Column("Analysis", "text"), *(column for column, _, _ in cells)]
        return Table(title if group == ALL else f"{title} ({views[0].title(group)})", columns, rows, note)

    overall = table("Analyses compared", [(column, stat, ALL) for stat, column in AGREEMENT.items()], ERRORS_OF_ALL)
    at_cuts = [
        (Column(name, "proportion", group=f"{stat.title()} at the cut"), stat, f"cut{k}")
        for stat in ("accuracy", "consistency")
        for k, name in enumerate(views[0].indices.cuts, 1)
    ]
    return [overall, table("Analyses compared at each cut", at_cuts)] if len(views[0].levels) > 2 else [overall]
