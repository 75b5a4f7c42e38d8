"""An item analysis as a verdict, tables and figures."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analyses.checks.view import CheckView, Verdict, count_text
from engine.analyses.item_analysis import text
from engine.analyses.item_analysis.dif import GRADES, largest_dif, signed_size
from engine.analyses.item_analysis.settings import ItemAnalysis, ItemAnalysisDetails
from engine.blocks.content import Block, Column, Figure, Panel, Paragraph, Series, Table, Value
from engine.blocks.phrases import joined
from engine.classification.ranges import figures_in
from engine.errors import cause_of, listed

_MOST_PLOTTED = 6
_PLOTS_IN_A_ROW = 3
_MOST_PAIRS = 20
_IF_ONE_FORM = "If everyone took one form, choose that form, or count blanks as wrong."

# The figures of the table of items, by their names in the result.
_COLUMNS = {
    "students": Column("Students", "count"),
    "p_value": Column("P-value", "proportion"),
    "expected_p_value": Column("Expected", "proportion"),
    "corrected_item_total": Column("Item-total r", decimals=2),
    "class": Column("Class", "exact", group="Largest DIF"),
    "delta": Column("Δ", decimals=2, group="Largest DIF"),
    "effect_size": Column("SMD/SD", decimals=2, group="Largest DIF"),
    "s_x2": Column("S-X²", decimals=1, group="Fit"),
    "df": Column("df", "count", group="Fit"),
    "fit_p": Column("p", decimals=3, group="Fit"),
    "rmsd": Column("RMSD", decimals=2, group="Fit"),
    "q3": Column("Largest Q3", decimals=2),
}
_DIF_FIGURES = ("class", "delta", "effect_size")
_SPARSE_FIGURES = ("students", "p_value", "expected_p_value")
_FLAGGED_FIGURE = {"key_flag": "corrected_item_total", "dif_flag": "class", "fit_flag": "rmsd", "q3_flag": "q3"}


class ItemAnalysisView(CheckView[ItemAnalysis, ItemAnalysisDetails]):
    """The view of one item analysis. It leaves out the groups that the project's labels hide."""

    def verdict(self) -> Verdict:
        if self.details.suppressed:
            return Verdict(False, self.details.suppressed)
        return text.verdict_of(self._items, self.details, compared=self._compared)

    def blocks(self) -> list[Block]:
        if self.details.suppressed:
            return []
        ids = self._flagged["id"].tolist()
        flagged = [self._items_table("Flagged items", self._flagged)] if ids else []
        return [*flagged, *self._scope(), *self._impact(), *self._fit(ids), *self._dif_blocks(), *self._pairs()]

    def appendix(self) -> list[Block]:
        return [] if self.details.suppressed else [self._items_table("Item statistics", self._items)]

    def workbook(self) -> list[Block]:
        return [self._dif_table("DIF of every item", self._dif)] if self._compared else []

    def methods(self) -> list[str]:
        return [] if self.details.suppressed else text.methods_of(self.details, compared=self._compared)

    def live(self, selected: str) -> list[Block]:
        """List the page's blocks: the verdict, the table with flagged items first, and what follows from it.

        The plot is of the `selected` item, or else of the first.
        """
        if self.details.suppressed:
            return [self.verdict().paragraph]
        items = pd.concat([self._flagged, self._items.drop(self._flagged.index)])
        ids = items["id"].tolist()
        fit = self._fit([selected if selected in ids else ids[0]])
        advice = [Paragraph(_IF_ONE_FORM)] if self.details.sparse else []
        below = [*self._impact(), *fit, *self._scope(), *advice, *self._dif_blocks(), *self._pairs()]
        return [self.verdict().paragraph, self._items_table("Item statistics", items), *below]

    @cached_property
    def _comparisons(self) -> pd.DataFrame:
        """The comparisons whose focal group is not hidden, in the order of the project's groups."""
        table = self.tables.get("comparisons", pd.DataFrame({"focal": [], "left_out": []}))
        return table.set_index("focal").loc[self.sources.group_names().arranged(table["focal"])]

    @property
    def _compared(self) -> bool:
        return bool((self._comparisons["left_out"] == "").any())

    @cached_property
    def _dif(self) -> pd.DataFrame:
        """The rows of those comparisons. The class of any DIF that is not negligible has its direction, as in C−."""
        dif = self.tables["dif"]
        dif = dif[dif["focal"].isin(self._comparisons.index)]
        sign = np.select([signed_size(dif) < 0, signed_size(dif) > 0], ["−", "+"], "")
        return dif.assign(signed_class=dif["class"] + np.where(dif["class"].map(GRADES) > 0, sign, ""))

    @cached_property
    def _items(self) -> pd.DataFrame:
        items = self.tables["items"].assign(dif_flag=0)
        if self.details.rounded:
            items["p_value"] = pd.Series(figures_in(items), dtype=object)
        if self._compared:
            largest = largest_dif(self._dif).loc[items["id"]].reset_index()
            items[[*_DIF_FIGURES, "dif_flag"]] = largest[["signed_class", "delta", "effect_size", "flag"]]
        return items

    @cached_property
    def _flagged(self) -> pd.DataFrame:
        """The flagged items, in the order of the verdict."""
        flags = list(text.FLAGS)
        return self._items[self._items[flags].any(axis=1)].sort_values(flags, ascending=False, kind="stable")

    def _items_table(self, title: str, items: pd.DataFrame) -> Table:
        names = self._figure_names()
        rows: list[list[Value]] = []
        marked = set()
        for r, cells in enumerate(items.itertuples(index=False, name=None)):  # `to_dict` would make ranges plain floats
            item = dict(zip(items.columns, cells, strict=True))
            flags = [flag for flag in text.FLAGS if item[flag]]
            other_kind = "effect_size" if item["points"] == 1 else "delta"
            figures = [None if name == other_kind else item[name] for name in names]
            if self.details.sparse and not item["students"] > 0:
                figures[0] = None
            rows.append([item["id"], ", ".join(text.FLAGS[flag][0] for flag in flags), *figures])
            shown = ("p_value" if self.details.sparse else _FLAGGED_FIGURE[flag] for flag in flags)
            marked |= {(r, 2 + names.index(name)) for name in shown}
        columns = [Column("Item", "text"), Column("Flags", "text"), *(_COLUMNS[name] for name in names)]
        return Table(title, columns, rows, emphasis=frozenset(marked))

    def _figure_names(self) -> list[str]:
        """List the figures that these responses allow."""
        if self.details.sparse:
            return list(_SPARSE_FIGURES)
        one_point = self._items["points"] == 1
        allowed = {"students": False, "expected_p_value": False, "class": self._compared}
        allowed |= {"delta": self._compared and any(one_point), "effect_size": self._compared and not all(one_point)}
        return [name for name in _COLUMNS if allowed.get(name, True)]

    def _count(self, students: float) -> str:
        return count_text(students, self.test.smallest_group, rounded=self.details.rounded)

    def _scope(self) -> list[Block]:
        students = f"The figures are from the responses of {self._count(self.details.students)} students."
        return [Paragraph(f"{students} {text.scope_text(self._items, self.details)}".strip())]

    def _impact(self) -> list[Block]:
        if not (without := self.details.without):
            return []
        impact, named = self.tables["impact"], text.items_text(without)
        titles = ["All items, as calibrated", f"With {named} as answered", f"Without {named}"]
        figures = {
            "points": Column("Points", "count"),
            "accuracy": Column("Accuracy", "proportion"),
            "consistency": Column("Consistency", "proportion"),
            "reliability": Column("Reliability"),
            "alpha": Column("Alpha"),
        }
        names = [name for name in figures if name in impact]
        columns = [Column("Form", "text"), *(figures[name] for name in names)]
        rows = [[title, *row] for title, row in zip(titles, impact[names].to_numpy().tolist(), strict=True)]
        note = f"Compare the last two rows. All are for raw scores in {text.population_phrase(self.details)}."
        if self.details.no_accuracy:
            note += f" There is no accuracy: {cause_of(self.details.no_accuracy)}"
        else:
            columns.append(Column("Raw cuts", "exact"))
            for row, cuts in zip(rows, impact.filter(like="raw_cut").to_numpy().tolist(), strict=True):
                row.append(", ".join(f"{cut:g}" for cut in cuts))
            note += " The true cuts are the same. Raw cuts are whole points, which alone can move accuracy a little."
        return [Table(f"The test without {named}", columns, rows, note)]

    def _fit(self, ids: Sequence[str]) -> list[Block]:
        if self.details.sparse or not ids:
            return []
        shown, panels = ids[:_MOST_PLOTTED], []
        for id_ in shown:
            curve = self.tables["curves"][self.tables["curves"]["id"] == id_]
            seen = curve.dropna(subset="observed")
            series = [
                Series("Expected", curve["raw"].to_numpy(), curve["expected"].to_numpy()),
                Series("Observed", seen["raw"].to_numpy(), seen["observed"].to_numpy(), 1, "points"),
            ]
            panels.append(Panel(id_ if len(shown) > 1 else "", "Raw score", "Share of points", series, y_range=(0, 1)))
        across = 2 if len(panels) == 4 else _PLOTS_IN_A_ROW
        title = f"Observed and expected scores on {shown[0] if len(shown) == 1 else 'flagged items'}"
        description = f"The observed and the expected share of the points on {joined(shown)}, by raw score."
        note = "Each point is a band of raw scores."
        if self.details.rounded:
            note += " Observed shares are the middles of the ranges that protect students' privacy."
        if len(shown) < len(ids):
            note += f" These are the first {len(shown)} of the {len(ids):,} flagged items."
        return [Figure(title, [panels[k : k + across] for k in range(0, len(panels), across)], description, note)]

    def _dif_blocks(self) -> list[Block]:
        blocks: list[Block] = []
        if self._compared:
            blocks.append(self._classes_table())
            if not (notable := self._dif[self._dif["class"].map(GRADES) > 0]).empty:
                blocks.append(self._dif_table("Items with moderate or large DIF", notable))
        title, least = self.sources.group_names().title, self.details.smallest_dif_group
        reasons = {
            "privacy": "Left out of DIF to protect students' privacy",
            "size": f"Left out of DIF, with fewer than {least:,} students",
            "reference": f"Left out of DIF, because the reference group has fewer than {least:,} students",
        }
        left_out = self._comparisons["left_out"]
        sentences = [
            f"{words}: {listed([title(group) for group in left_out.index[left_out == reason]], 12)}."
            for reason, words in reasons.items()
            if (left_out == reason).any()
        ]
        if self._comparisons.empty and not self.details.sparse:
            sentences = ["No groups were compared for DIF."]
        return [*blocks, *([Paragraph(" ".join(sentences))] if sentences else [])]

    def _classes_table(self) -> Table:
        title, rows = self.sources.group_names().title, []
        for focal, row in self._comparisons[self._comparisons["left_out"] == ""].iterrows():
            own = self._dif[self._dif["focal"] == focal]
            classes = [int((own["class"].map(GRADES) == grade).sum()) for grade in range(3)]
            groups = title(str(focal)), title(row["reference"]), row["focal_students"], row["reference_students"]
            rows.append((*groups, *classes, int(own["flag"].sum())))
        columns = [Column("Focal group", "text"), Column("Reference group", "text")]
        columns += [Column(name, "count", group="Students") for name in ("Focal", "Reference")]
        columns += [Column(name, "count", group="Items in class") for name in "ABC"]
        note = "Students are counted to the nearest ten. AA, BB and CC count as A, B and C."
        return Table("DIF by group", [*columns, Column("Flagged", "count")], rows, note)

    def _dif_table(self, title: str, dif: pd.DataFrame) -> Table:
        columns = [Column(name, "text") for name in ("Item", "Focal group", "Class")]
        columns += [Column(name, decimals=2) for name in ("Δ", "SE", "SMD", "SMD/SD")]
        columns += [Column("χ²", decimals=1), Column("p", decimals=4), Column("Flagged", "exact")]
        dif, names = dif.sort_values("flag", ascending=False, kind="stable"), self.sources.group_names()
        rows = []
        for row in dif.to_dict("records"):
            sizes = [row[name] for name in ("delta", "delta_se", "smd", "effect_size")]
            sizes = [size if np.isfinite(size) else None for size in sizes]
            labels = row["id"], names.title(row["focal"]), row["signed_class"]
            rows.append((*labels, *sizes, row["chi_square"], row["p"], "Yes" if row["flag"] else "No"))
        note = (
            f"A minus is against the focal group. Among {len(self.tables['dif']):,} comparisons some reach class B or "
            "C by chance, so only those beyond chance are flagged."
        )
        return Table(title, columns, rows, note)

    def _pairs(self) -> list[Block]:
        if self.details.sparse or (flagged := self.tables["pairs"].query("flag == 1")).empty:
            return []
        rows = flagged.nlargest(_MOST_PAIRS, "q3")[["first", "second", "q3"]].to_numpy().tolist()
        note = (
            f"These are the {len(rows)} largest of {len(flagged):,} flagged pairs." if len(rows) < len(flagged) else ""
        )
        columns = [Column("Item", "text"), Column("Other item", "text"), Column("Q3", decimals=2)]
        return [Table("Dependent pairs", columns, rows, note)]
