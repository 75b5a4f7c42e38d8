"""A classification result's tables by student group. A suppressed group has no numbers in the result to show."""

from collections.abc import Collection, Sequence

from engine.analyses.classification.settings import BetaBinomial, Classification, Guo
from engine.analyses.classification.view.group_notes import SUPPRESSED, counting_note, no_rows_note, suppression_note
from engine.analyses.classification.view.indices import AGREEMENT, CUT, ERRORS, GROUP, Indices
from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import SCALE_NAMES, sentences
from engine.classification.groups import ALL
from engine.errors import cause_of, counted
from engine.irt.population import StudentPopulation

ACCURACY_TITLE = "Accuracy and consistency by group"
SCORES_TITLE = "Scores and reliability"

Cell = tuple[Column, str, str]  # a column, with its stat and key


def group_tables(indices: Indices, analysis: Classification) -> list[Table]:
    """Make the tables that have a row for each group."""
    tables = _of_scores(indices, analysis) if indices.has("n") else []
    kind = rescaling_text(analysis)
    if len(indices.groups) > 1:
        errors = f"{kind} {ERRORS} Both are shares of the whole group.".strip()
        overall = [(column, stat, ALL) for stat, column in AGREEMENT.items()]
        heading, stat = "Accuracy among students placed in the level", "accuracy_given_observed_level"
        by_level = [(Column(name, "proportion", group=heading), stat, key) for name, key in level_keys(indices)]
        tables.append(by_group(indices, ACCURACY_TITLE, overall, errors))
        if len(indices.levels) > 2:
            tables.append(_at_each_cut(indices, errors))
        tables.append(by_group(indices, "Accuracy by group and level", by_level, kind))
    return [*tables, _beta_fits(indices, analysis)] if isinstance(analysis, BetaBinomial) else tables


def rescaling_text(analysis: Classification) -> str:
    """Say which of a beta-binomial analysis's two sets of rates is the main one."""
    if not isinstance(analysis, BetaBinomial):
        return ""
    return "Rates are rescaled to the observed levels." if analysis.rescale else "Rates are model-based."


def blanks_text(indices: Indices) -> str:
    """Say how many unanswered items Guo's method scored as 0, which it does where levels follow the raw score."""
    details = indices.details
    if not (details.by_raw and details.blanks):
        return ""
    return (
        f"Raw scores give no points for {counted(details.blanks, 'blank response')} from "
        f"{counted(details.students_with_blanks, 'student')}; the likelihood leaves blanks out."
    )


def level_keys(indices: Indices) -> list[tuple[str, str]]:
    """Pair each level's name with its key in the result."""
    return [(name, f"level{k}") for k, name in enumerate(indices.levels, 1)]


def students_note(indices: Indices, analysis: Classification) -> str:
    """Say whether the students are weighted, and how many had no score."""
    population = indices.test.population
    weighted = isinstance(population, StudentPopulation) and population.students.weight is not None
    return counting_note(int(indices.value("missing")), weighted=weighted and not isinstance(analysis, Guo))


def _of_scores(indices: Indices, analysis: Classification) -> list[Table]:
    """Make the tables of the students' number, scores, reliability and percent in each level."""
    stats, population = {"n": Column("Students", "count")}, indices.test.population
    if isinstance(analysis, Guo):
        stats["alpha"] = Column("Alpha")
    else:
        assert isinstance(population, StudentPopulation)
        metric = SCALE_NAMES[population.metric]
        stats |= {name.lower(): Column(name, decimals=2, group=metric) for name in ("Mean", "SD")}
        stats["reliability"] = Column("Reliability")
    note = students_note(indices, analysis)
    cells = [(column, stat, ALL) for stat, column in stats.items()]
    if len(indices.groups) == 1:  # the table of rates by level has everyone's percentages
        return [by_group(indices, SCORES_TITLE, cells, note)]
    levels = [(Column(name, "proportion"), "observed_share", key) for name, key in level_keys(indices)]
    actual = f"Levels are those of the students' scores. {blanks_text(indices)}".strip()
    return [
        by_group(indices, f"{SCORES_TITLE} by group", cells, note),
        by_group(indices, "Students in each level by group", levels, actual),
    ]


def _at_each_cut(indices: Indices, note: str) -> Table:
    rows: list[list[Value]] = [
        [f"{name} cut", indices.title(group), *group_values(indices, group, [(stat, f"cut{k}") for stat in AGREEMENT])]
        for k, name in enumerate(indices.cuts, 1)
        for group in indices.groups
    ]
    columns = [CUT, GROUP, *AGREEMENT.values()]
    note = f"{note} {group_note(indices)}".strip()
    return Table("Accuracy and consistency by group at each cut", columns, rows, note, headed=True)


def _beta_fits(indices: Indices, analysis: BetaBinomial) -> Table:
    columns = {
        "parameters": Column("Parameters", "count"),
        "alpha": Column("Alpha"),
        "beta": Column("Beta"),
        "l": Column("Lower limit"),
        "u": Column("Upper limit"),
    }
    if analysis.method == "hanson-brennan":
        columns |= {"n": Column("Test length", "count"), "k": Column("Lord's k")}
    else:
        columns["n"] = Column("Effective length", decimals=1)
    note = "Limits are proportions of the score range. A distribution with two parameters spans all of it."
    cells = [(column, "param", key) for key, column in columns.items()]
    return by_group(indices, "Beta distributions of true scores", cells, note)


def by_group(
    indices: Indices, title: str, cells: Sequence[Cell], note: str = "", without: Collection[str] = ()
) -> Table:
    """Make a table with a row for each group, and a column for each of `cells`.

    `without` holds the labels of groups that are `suppressed_throughout`, which the note names in place of their rows.
    """
    wanted = [(stat, key) for _, stat, key in cells]
    groups = [group for group in indices.groups if indices.title(group) not in without]
    rows: list[list[Value]] = [[indices.title(group), *group_values(indices, group, wanted)] for group in groups]
    columns = [GROUP, *(column for column, _, _ in cells)]
    left_out = no_rows_note(without) if len(groups) < len(indices.groups) else ""
    return Table(title, columns, rows, sentences(note, left_out, group_note(indices, groups)))


def group_values(indices: Indices, group: str, wanted: Sequence[tuple[str, str]]) -> list[Value]:
    """Look up a group's figures by (stat, key). A suppressed group gets a star for each."""
    return [indices.value(stat, key, group) if group in indices.shown else SUPPRESSED for stat, key in wanted]


def group_note(indices: Indices, groups: Sequence[str] | None = None) -> str:
    """Explain those of a table's `groups`, by default all, that are suppressed or that no model fits."""
    groups, unfitted = indices.groups if groups is None else groups, indices.details.unfitted
    parts = [
        f"No model fits “{indices.title(name)}”. {cause_of(unfitted[name])}" for name in groups if name in unfitted
    ]
    if set(groups) - set(indices.shown):
        parts.append(suppression_note(indices.test))
    return " ".join(parts)
