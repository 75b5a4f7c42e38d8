"""A link's result as a verdict, tables and figures."""

from functools import cached_property

import numpy as np
import pandas as pd

from engine.analyses.checks.view import CheckView, Verdict
from engine.analyses.link.figures import FLAGS, curves_figure, flagged_in, parameters_figure
from engine.analyses.link.run import CLAIMED, EVERY_ANCHOR
from engine.analyses.link.settings import MAX_ANCHORS, METHOD_NAMES, Link, LinkDetails
from engine.blocks.content import Block, Column, Paragraph, Table, Value
from engine.blocks.phrases import cut_names, joined
from engine.classification.ranges import figures_in
from engine.errors import cause_of, counted, listed

# The vendor's link agrees if no ability within two SDs of the mean moves by more than this many SDs.
_AGREEMENT = 0.01
_MOST_NAMED = 5
_CURVES_A_FIGURE, _MOST_CURVES = 9, 63
_MOST_PRINTED_ANCHORS = 60


class LinkView(CheckView[Link, LinkDetails]):
    """The view of one link."""

    def verdict(self) -> Verdict:
        link, anchors = self.details.settings, self.tables["anchors"]
        drifting = anchors["id"][self._flagged & (anchors["in_link"] == 1)].tolist()
        used = int(anchors["in_link"].sum())
        found = (
            f"{METHOD_NAMES[link.method]} on {counted(used, 'anchor')} gives a slope of {self.details.slope:.4f} and "
            f"an intercept of {self.details.intercept:.4f}".replace(" -", " −")
        )
        if link.claimed:
            found += ", as the vendor has" if link.method in self._agreeing else ", which are not the vendor's"
        if drifting:
            names = joined(drifting) if len(drifting) <= _MOST_NAMED else listed(drifting, _MOST_NAMED)
            found += f"; {names} {'has' if len(drifting) == 1 else 'have'} drifted"
        else:
            found += "; none of them has drifted"
        return Verdict(not drifting and (not link.claimed or link.method in self._agreeing), f"{found}.")

    def blocks(self) -> list[Block]:
        return [*self._impact(), *self._evidence(_MOST_PRINTED_ANCHORS), *self._equating()]

    def live(self, anchor: str) -> list[Block]:
        """List what the link's own page shows, which has the curves of one `anchor` in place of those of all."""
        curves = self.tables["curves"]
        own = [curves_figure(f"Curves of anchor {anchor}", curves, [anchor])] if (curves["id"] == anchor).any() else []
        return [self.verdict().paragraph, *self._impact(), *own, *self._evidence(MAX_ANCHORS), *self._equating()]

    def _impact(self) -> list[Block]:
        cuts = [self._cuts_table()] if "cuts" in self.tables else []
        return [Paragraph(self._context()), *cuts, *([self._levels_table()] if "levels" in self.tables else [])]

    def _evidence(self, most: int) -> list[Block]:
        anchors = self.tables["anchors"]
        blocks: list[Block] = [self._methods_table(), parameters_figure(anchors, slopes=not self.details.rasch)]
        suspect = anchors[self._flagged | (anchors["in_link"] == 0)].sort_values("d2", ascending=False)
        if not suspect.empty:
            ids = suspect["id"].tolist()[:_CURVES_A_FIGURE]
            blocks.append(curves_figure("Curves of the flagged and dropped anchors", self.tables["curves"], ids))
        return [*blocks, self._anchors_table(most)]

    def appendix(self) -> list[Block]:
        ids = self.tables["anchors"].sort_values("d2", ascending=False)["id"].tolist()[:_MOST_CURVES]
        return [
            curves_figure(f"Curves of anchors {start + 1} to {start + len(part)}, by d²", self.tables["curves"], part)
            for start in range(0, len(ids), _CURVES_A_FIGURE)
            if (part := ids[start : start + _CURVES_A_FIGURE])
        ]

    def _equating(self) -> list[Block]:
        """Give the table of equated scores, if both tests have a form."""
        if (rows := self.tables.get("equating")) is None:
            return []
        columns = [Column("New raw score", "count"), Column("θ", decimals=3)]
        columns += [
            Column(name, decimals=2, group="Score on the old form") for name in ("True score", "Observed score")
        ]
        return [
            Table("Equated scores", columns, rows[["raw", "theta", "true_score", "observed_score"]].to_numpy().tolist())
        ]

    def methods(self) -> list[str]:
        (mean, sd), limits = self.details.ability, self.details.settings.limits
        linking = (
            "Links are by the methods of Stocking and Lord (1983) and Haebara (1980), in the direction from new to "
            "old, and by the means and SDs of the anchors' parameters, with every step counted as a difficulty (Kolen "
            "and Brennan, 2014). Curves are compared at 41 points within four SDs of the mean, weighted by a normal "
            f"distribution on the old metric with mean {mean:.4g} and SD {sd:.4g}. Observed-score equating is for that "
            "distribution too. The linking error is the jackknife's standard error, with each anchor left out in turn "
            "(Michaelides and Haertel, 2014). It takes the anchors as a sample of those that could have been used."
        )
        drift = (
            f"An anchor is flagged if d², the mean squared difference between its two curves, is over {limits.d2:g} "
            f"times its points squared. It is also flagged if the robust z of its change in difficulty (Huynh and "
            f"Meyer, 2010) is beyond ±{limits.robust_z:g}, and that change is over {limits.displacement:g} SDs from "
            "the median change."
        )
        displacement = (
            f"A Rasch anchor is also flagged if its displacement is over {limits.displacement:g} SDs. The most "
            "displaced anchor is set aside and the shift found again, until no anchor that is left is over that limit."
        )
        return [linking, drift, *([displacement] if self.details.rasch else [])]

    @cached_property
    def _flagged(self) -> "pd.Series[bool]":
        return flagged_in(self.tables["anchors"])

    @cached_property
    def _agreeing(self) -> list[str]:
        """The links that give the vendor's constants."""
        rows, (mean, sd) = self.tables["constants"].set_index("method"), self.details.ability
        if CLAIMED not in rows.index:
            return []
        new = (mean + sd * np.array([-2, 2]) - self.details.intercept) / self.details.slope
        theta = np.outer(rows["slope"], new) + rows[["intercept"]].to_numpy()
        close = np.abs(theta - theta[rows.index == CLAIMED]).max(axis=1) <= _AGREEMENT * sd
        return [name for name in rows.index[close] if name != CLAIMED]

    @cached_property
    def _names(self) -> dict[str, str]:
        """What tables call each link. The first ones are compared in full, and the other methods follow."""
        link, present = self.details.settings, set(self.tables["constants"]["method"])
        names: dict[str, str] = {
            link.method: METHOD_NAMES[link.method],
            EVERY_ANCHOR: "With every anchor",
            CLAIMED: "The vendor's",
        }
        others: dict[str, str] = {
            key: name for key, name in METHOD_NAMES.items() if key != "rasch" or self.details.rasch
        }
        return {key: name for key, name in {**names, **others}.items() if key in present}

    @property
    def _compared(self) -> dict[str, str]:
        return {key: name for key, name in self._names.items() if key in (EVERY_ANCHOR, CLAIMED)}

    def _level_names(self, count: int) -> list[str]:
        return list(self.sources.test(self.details.settings.old.test).cuts.level_names_for(count - 1))

    def _context(self) -> str:
        link, anchors = self.details.settings, self.tables["anchors"]
        old, new = (self.sources.test(side.test).name for side in (link.old, link.new))
        texts = [f"θ on the metric of “{old}” is the slope times θ on that of “{new}”, plus the intercept."]
        if dropped := anchors["id"][anchors["in_link"] == 0].tolist():
            texts.append(f"Left out of the link: {listed(dropped, 2 * _MOST_NAMED)}.")
        if link.claimed and link.method not in self._agreeing:
            ways: dict[str, str] = {key: f"by {name}" for key, name in METHOD_NAMES.items()}
            ways[EVERY_ANCHOR] = "with every anchor"
            if self._agreeing:
                texts.append(
                    f"The vendor's constants are those of the link {joined([ways[k] for k in self._agreeing])}."
                )
            else:
                texts.append("No method gives the vendor's constants. Ask which anchors and weights were used.")
        if self.details.levels:
            texts.append(f"The effect on the levels is not shown. {cause_of(self.details.levels)}")
        return " ".join(texts)

    def _of(self, table: str, method: str) -> pd.DataFrame:
        rows = self.tables[table]
        return rows[rows["method"] == method]

    def _cuts_table(self) -> Table:
        own = self._of("cuts", self.details.settings.method)
        columns = [Column("Cut", "text"), Column("Raw cut", "count"), Column("Unrounded", decimals=2)]
        columns += [Column("Linking error", decimals=2), Column("With one anchor fewer", "exact")]
        spans = [
            f"{low:g}" if low == high else f"{low:g} to {high:g}" for low, high in own[["lowest", "highest"]].to_numpy()
        ]
        cells: list[list[Value]] = [list(cut_names(self._level_names(len(own) + 1)))]
        cells += [*(own[name].tolist() for name in ("raw_cut", "true_score", "error")), list(spans)]
        for key, name in self._compared.items():
            columns.append(Column(name, "count", group="Raw cut"))
            cells.append(self._of("cuts", key)["raw_cut"].tolist())
        note = (
            "The old test's cuts, as raw scores on the new form. The linking error is a standard error in raw points."
        )
        return Table("Raw cuts on the new form", columns, list(zip(*cells, strict=True)), note)

    def _levels_table(self) -> Table:
        own, count = self._of("levels", self.details.settings.method), self.details.students
        columns = [Column("Level", "text"), Column("Students", "proportion"), Column("Linking error", "proportion")]
        cells: list[list[Value]] = [list(self._level_names(len(own))), list(figures_in(own)), own["error"].tolist()]
        for key, name in self._compared.items():
            columns.append(Column(name, "proportion"))
            cells.append(list(figures_in(self._of("levels", key))))
        whom = f"The new test's {counted(count, 'student')}" if count else "The new test's population"
        note = f"{whom}, placed by {'raw score' if self.details.classified_by == 'raw' else 'linked θ'}."
        return Table("Students in each level", columns, list(zip(*cells, strict=True)), note)

    def _methods_table(self) -> Table:
        constants, rows = self.tables["constants"].set_index("method"), []
        for key, name in self._names.items():
            raw = self._of("cuts", key)["raw_cut"].tolist() if "cuts" in self.tables else []
            cells = constants.loc[[key], ["slope", "intercept"]].to_numpy()[0].tolist()
            rows.append([name, *cells, *([", ".join(f"{cut:g}" for cut in raw)] if raw else [])])
        columns = [
            Column("Link", "text"),
            Column("Slope", decimals=4),
            Column("Intercept", decimals=4),
            Column("Raw cuts", "exact"),
        ]
        slope, intercept = constants[["slope_error", "intercept_error"]].max()  # only that row has them
        note = f"The first row's linking error is {slope:.3f} for the slope and {intercept:.3f} for the intercept."
        marked = frozenset((0, k) for k in range(len(rows[0])))
        return Table("Linking constants", columns[: len(rows[0])], rows, note if np.isfinite(slope) else "", marked)

    def _anchors_table(self, most: int) -> Table:
        every = self.tables["anchors"]
        anchors = every.assign(flagged=self._flagged).sort_values(["flagged", "d2"], ascending=False)[:most]
        columns = {
            "id": Column("Anchor", "text"),
            "points": Column("Points", "count"),
            "old_b": Column("Old", group="Difficulty"),
            "linked_b": Column("Linked", group="Difficulty"),
            "b_difference": Column("Change", group="Difficulty"),
            "d2": Column("d²", decimals=4),
            "robust_z": Column("Robust z", decimals=2),
            **({"displacement": Column("Displacement")} if self.details.rasch else {}),
        }
        rows = anchors[list(columns)].to_numpy().tolist()
        for row, used, flagged in zip(rows, anchors["in_link"], anchors["flagged"], strict=True):
            row.append("Dropped" if not used else "Flagged" if flagged else "")
        marked = frozenset(
            (int(row), list(columns).index(name))
            for name, flag in zip(("d2", "robust_z", "displacement"), FLAGS, strict=True)
            for row in np.flatnonzero(anchors[flag])
        )
        note = "Figures beyond their limits are highlighted." if marked else ""
        if len(every) > most:
            note += f" These are the {most} of {len(every):,} anchors that moved most."
        return Table("Drift of the anchors", [*columns.values(), Column("State", "text")], rows, note.strip(), marked)
