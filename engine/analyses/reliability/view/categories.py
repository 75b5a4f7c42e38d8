"""The tables of a test's reporting categories, each from one source: the form, the student file or the responses."""

from engine.analyses.classification.view.group_notes import SUPPRESSED, suppression_note
from engine.analyses.reliability.rows import LABEL_ACCURACIES, LABEL_SHARES
from engine.analyses.reliability.settings import Source
from engine.analyses.reliability.view.figures import RELIABILITY, Figures, TableRows, score_columns
from engine.analyses.reliability.view.scores import MARGINAL, MARGINAL_NOTE
from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import SCALE_NAMES, cut_names, joined, sentences
from engine.classification.categories import CATEGORY_LEVELS
from engine.classification.groups import ALL
from engine.errors import counted
from engine.irt.scales import Metric

_CATEGORY = Column("Category", "text")
_EXPECTED = "Figures are those expected from the items' parameters."
_WITHOUT_ITEMS = (
    "Where a category's items are not known, its reliability is estimated from the students' standard errors. None "
    "is given where the scores are too imprecise for that, as on a few items."
)
_MOST_IN_MATRIX = 8  # categories, beyond which the columns would not fit a page
_TITLES: dict[Source, str] = {
    "model": "Expected correlations among reporting categories",
    "students": "Correlations among reporting categories",
    "responses": "Correlations among reporting categories' raw scores",
}


def reliability_table(figures: Figures, source: Source, *, marginal: bool = False) -> Table:
    """Make the table of each category's points, mean, SD, SEM and reliability.

    The published coefficient stands beside that if the items are not known, or if `marginal` asks for it.
    """
    categories = figures.categories(source)
    metrics = set(categories.values())
    mixed = len(metrics) > 1
    form = {"items": Column("Items", "count"), "points": Column("Points", "count")}
    form = form if categories.keys() & figures.categories("model").keys() else {}
    own = {"n": Column("Students", "count")} if source == "students" else {}
    own |= {**(score_columns("raw", "Score") if mixed else score_columns(*metrics)), "reliability": RELIABILITY}
    if marginal := source == "students" and (marginal or bool(figures.details.without_items)):
        own["marginal_reliability"] = MARGINAL
    rows: TableRows = [
        [
            f"{name} ({SCALE_NAMES[metric].lower()})" if mixed else name,
            *(figures.value("model", name, stat) for stat in form),
            *(figures.value(source, name, stat) for stat in own),
        ]
        for name, metric in categories.items()
    ]
    columns = [_CATEGORY, *form.values(), *own.values()]
    if source == "model":
        return Table("Expected reliability of reporting categories", columns, rows, _EXPECTED)
    note = sentences(MARGINAL_NOTE if marginal else "", _WITHOUT_ITEMS if figures.details.without_items else "")
    return Table("Reliability of reporting categories", columns, rows, note)


def by_group_table(figures: Figures, source: Source) -> Table | None:
    """Make the table of each group's reliability in each category or, from responses, of its alpha."""
    of_responses = source == "responses"
    groups = figures.names.arranged(figures.details.response_groups) if of_responses else figures.groups
    stat, scores = ("alpha", [ALL]) if of_responses else ("reliability", [])
    scores = [name for name in (*scores, *figures.categories(source)) if figures.has(source, name, stat)]
    if len(groups) < 2 or not scores:
        return None
    columns = [Column("Group", "text"), *(Column("Whole test" if name == ALL else name) for name in scores)]
    metrics: dict[str, Metric] = {ALL: "raw", **figures.categories(source)}
    cells = [[figures.values.get((source, n, metrics[n], stat, group), SUPPRESSED) for n in scores] for group in groups]
    rows: TableRows = [[figures.title(group), *own] for group, own in zip(groups, cells, strict=True)]
    note = suppression_note(figures.test) if any(SUPPRESSED in own for own in cells) else ""
    title = "Coefficient alpha by group" if of_responses else "Each group's reliability in the reporting categories"
    unknown = not of_responses and figures.details.without_items
    return Table(title, columns, rows, sentences(note, _WITHOUT_ITEMS if unknown else ""))


def correlation_table(figures: Figures, source: Source) -> Table | None:
    """Make the matrix with observed correlations below its diagonal and disattenuated ones above, or else a list."""
    if (table := figures.tables.get("correlations")) is None or (table := table[table["source"] == source]).empty:
        return None
    pairs = list(zip(*(table[name].tolist() for name in ("first", "second", "observed", "disattenuated")), strict=True))
    note = "A disattenuated correlation is corrected for both scores' unreliability, and can exceed 1."
    if source == "model":
        note = "The model has one ability for all categories, so its disattenuated correlations are near 1."
    names = list(figures.categories(source))
    if len(names) > _MOST_IN_MATRIX:
        columns = [_CATEGORY, Column("With", "text"), Column("Observed"), Column("Disattenuated")]
        return Table(_TITLES[source], columns, pairs, note)
    stat = "alpha" if source == "responses" else "reliability"
    cells: dict[tuple[str, str], Value] = {(name, name): figures.value(source, name, stat) for name in names}
    for *pair, observed, disattenuated in pairs:
        first, second = sorted(pair, key=names.index)
        cells[second, first], cells[first, second] = observed, disattenuated
    rows: TableRows = [[name, *(cells[name, other] for other in names)] for name in names]
    layout = "Observed correlations are below the diagonal, reliabilities on it, and disattenuated correlations above."
    diagonal = frozenset((k, k + 1) for k in range(len(names)))
    columns = [_CATEGORY, *(Column(name, decimals=2) for name in names)]
    return Table(_TITLES[source], columns, rows, sentences(layout, note), diagonal)


def levels_table(figures: Figures, source: Source) -> Table | None:
    """Make the table of the percent Below, Near and Above the proficiency cut, and how often those labels are right."""
    metric: Metric | None = "theta" if source == "model" else None
    names = [name for name in figures.categories(source) if figures.has(source, name, LABEL_SHARES[0], metric)]
    rules, cuts = figures.details.rules, cut_names(figures.test.cuts.level_names)
    if not names or rules.cut is None or rules.cut > len(cuts):
        return None
    columns = [
        _CATEGORY,
        *(Column(name, "proportion", group="Students") for name in CATEGORY_LEVELS),
        *(Column(name, "proportion", group="Accuracy of the label") for name in ("Below", "Above", "Together")),
    ]
    stats = (*LABEL_SHARES, *LABEL_ACCURACIES)
    rows: TableRows = [[name, *(figures.value(source, name, stat, metric) for stat in stats)] for name in names]
    note = sentences(
        f"A score is Near unless it is at least {rules.k:g} standard errors from the {cuts[rules.cut - 1]} cut.",
        "Even a very low or high score can be Near, where its standard error is large, so a category may have almost "
        "nobody Below.",
        "A label is accurate if the student's true ability is on that side of the cut.",
        _EXPECTED if source == "model" else "",
    )
    title = f"Students {'expected ' if source == 'model' else ''}below, near and above proficiency, by category"
    return Table(title, columns, rows, note)


def alpha_table(figures: Figures) -> Table | None:
    """Make the table of the coefficients that come from the responses, for the whole test and each category."""
    if not figures.has("responses", ALL, "alpha"):
        return None
    categories = figures.categories("responses")
    columns = {**score_columns("raw"), "alpha": Column("Alpha")}
    notes = ["The SEM here is the SD times the square root of one minus alpha."]
    if categories:
        columns["stratified_alpha"] = Column("Stratified alpha")
        columns |= {f"prmse_{name.lower()}": Column(name, group="PRMSE from") for name in ("Subscore", "Total", "Both")}
        notes.append("A PRMSE is the share of the true subscore's variance that those observed scores account for.")
        notes.append("Alpha is too low where items differ in points or weights, which can put a PRMSE above 1.")
    if blanks := figures.details.blanks:
        notes.append(f"Raw scores give no points for {counted(blanks, 'blank response')}.")
    rows: TableRows = [
        ["Whole test" if name == ALL else name, *(figures.cell("responses", name, stat) for stat in ("n", *columns))]
        for name in (ALL, *categories)
    ]
    title = "Coefficient alpha and the added value of subscores" if categories else "Coefficient alpha"
    return Table(
        title, [Column("Score", "text"), Column("Students", "count"), *columns.values()], rows, sentences(*notes)
    )


def added_value_text(figures: Figures) -> str:
    """Say of each subscore whether it tells more about its category than the total score does (Haberman, 2008)."""
    adding, not_adding, understated, unknown = list[str](), list[str](), list[str](), list[str]()
    for name in figures.categories("responses"):
        own, total = (figures.value("responses", name, stat) for stat in ("prmse_subscore", "prmse_total"))
        if own <= total and figures.value("responses", name, "feldt_raju_gain") > 0:
            understated.append(name)
        else:
            (adding if own > total else not_adding if own <= total else unknown).append(name)
    parts = []
    if adding:
        one = len(adding) == 1
        parts.append(
            f"The {joined(adding)} {'subscore adds' if one else 'subscores add'} to the total score: "
            f"{'it' if one else 'each'} predicts a student's true score in its category better than the total does."
        )
    if not_adding:
        one = len(not_adding) == 1
        parts.append(
            f"The {joined(not_adding)} {'subscore adds' if one else 'subscores add'} nothing alone: the total score "
            f"predicts a student's true score in {'that category' if one else 'each of those categories'} at least as "
            "well."
        )
    if understated:
        parts.append(
            f"The {joined(understated)} {'subscore adds' if len(understated) == 1 else 'subscores add'} to the total "
            "score by the Feldt-Raju coefficient, though not by alpha, which is too low where items count unequally."
        )
    if unknown:
        parts.append(f"The added value of {joined(unknown)} cannot be judged without an alpha above 0.")
    return sentences(*parts)


def every_figure(figures: Figures) -> Table:
    """List the statistics of every score, in every metric and for every group that is shown."""
    stats = {"mean": Column("Mean"), "sd": Column("SD"), "sem": Column("SEM"), "reliability": RELIABILITY}
    origins = {"model": "Items' parameters", "students": "Student file"}
    scores = [key[:3] for key in figures.values if key[3:] == ("mean", ALL) and key[0] in origins]
    rows: TableRows = [
        [
            figures.title(group),
            "Whole test" if category == ALL else category,
            SCALE_NAMES[metric],
            origins[source],
            *(figures.value(source, category, stat, metric, group) for stat in stats),
        ]
        for group in figures.shown
        for source, category, metric in scores
        if (source, category, metric, "mean", group) in figures.values
    ]
    columns = [Column(name, "text") for name in ("Group", "Score", "Metric", "From")]
    return Table("Every score's reliability by group", [*columns, *stats.values()], rows)
