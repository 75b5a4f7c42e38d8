"""The text, tables and figures of a multistage panel."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.analyses.classification.view.indices import AGREEMENT, CUT, ERRORS
from engine.analyses.design.population import abilities_text, theta_text
from engine.analyses.kind import Result
from engine.analyses.multistage.diagram import panel_diagram, route_labels
from engine.analyses.multistage.settings import PROPOSALS, ROUTE_BY, SCORINGS, PanelDetails
from engine.blocks.content import LINE_STYLES, SHARE, Block, Column, Figure, NumberStyle, Panel, Series, Table, Value
from engine.blocks.phrases import SCALE_NAMES, cut_names, form_text, joined, sentences, settings_table
from engine.classification.groups import ALL
from engine.errors import counted
from engine.model.parts import main_form
from engine.model.test import Test

_PATHS_ACROSS = 7  # in one conversion table, so that it fits a page
_SCORING_METHODS = {
    "tcc": "A path's raw score was converted to θ through the characteristic curve of the path's items, within bounds.",
    "eap": "A path's raw score was converted to its posterior mean θ as if the path were a fixed form (Thissen and "
    "others, 1995). The prior is normal, with the population's mean and SD.",
    "eap_routed": "A path's raw score was converted to the posterior mean θ of the students who take that path and "
    "earn that score. The prior is normal, with the population's mean and SD.",
}


class PanelView:
    """A panel's result as text, tables and figures. Errors are on the reporting scale, if there is one."""

    def __init__(self, test: Test, name: str, result: Result[PanelDetails], style: NumberStyle) -> None:
        self.test, self.name, self.result, self.style = test, name, result, style
        self.tables, self.details, self.panel = result.tables, result.details, result.details.panel
        self.scaled = "scale" in self.tables["conditional"]
        self.levels = test.cuts.level_names_for(len(self.details.marks))

    def finding(self) -> str:
        """State the main result in plain sentences."""
        lengths = self.tables["paths"]["items"]
        low, high = int(lengths.min()), int(lengths.max())
        items = counted(high, "item") if low == high else f"{low} to {high} items"
        _, _, rmse, reliability = self._reported
        rmse_text = f"{rmse:.3g} {'scale points' if self.scaled else 'on θ'}"
        accuracy, consistency = (SHARE.text(self._index.get((stat, ALL)), self.style) for stat in list(AGREEMENT)[:2])
        placed = f"It places {accuracy} of students in their true level, and {consistency} in the same level twice."
        return sentences(
            f"“{self.name}”, a {self.panel.shape} panel, gives each student {items}. Its reliability is "
            f"{Column('').text(reliability, self.style)}, and its RMSE is {rmse_text}.",
            placed if self._index else "",
            self.raw_cuts_note(),
            self.caution(),
        )

    def raw_cuts_note(self) -> str:
        """Say on which form raw cuts were read, since a reader might take them for a path's own raw scores."""
        if self.test.cuts.metric != "raw" or not self._index:
            return ""
        return (
            f"The cuts are raw scores on {form_text(main_form(self.test))}, and each path is held to the same θs, "
            "whatever raw score that takes."
        )

    def caution(self) -> str:
        """Name a module that sends its higher scores to the easier of two modules, if there is one.

        An easier module has both easier items and its information at lower θ. A few flat items can decide the first.
        """
        modules, information = self.tables["modules"], self.tables["information"]
        curves = information.drop(columns="theta").to_numpy()
        centres = information["theta"].to_numpy() @ curves / curves.sum(axis=0).clip(1e-300)
        difficulty = dict(zip(modules["module"], np.column_stack([modules["difficulty"], centres]), strict=True))
        for module in self.panel.modules:
            for lower, higher in pairwise(module.next):
                if (difficulty[higher] < difficulty[lower]).all():
                    return f"After “{module.name}”, higher scores go to “{higher}”, which is easier than “{lower}”."
        return ""

    def blocks(self) -> list[Block]:
        """List the diagram, tables and figures that follow the finding."""
        return [panel_diagram(self.result, self.style), *self.leading(), *self.further()]

    def printed(self) -> list[Block]:
        """List what a report prints. The summary's one row is in the finding and in the further tables."""
        return [panel_diagram(self.result, self.style), self._error_figure(), *self.further()]

    def leading(self) -> list[Block]:
        """List the summary and the figure of errors, which follow a routing cut while it is dragged."""
        return [self.summary(), self._error_figure()]

    def further(self) -> list[Block]:
        """List the rest of the tables and figures."""
        return [
            self._path_table(),
            self._module_table(),
            self._module_figure(),
            self._error_table(),
            *self._classification_tables(),
            *self._conversion_tables(),
            self._settings(),
        ]

    def summary(self) -> Table:
        """Make the one-row table of the panel's overall figures."""
        _, bias, rmse, reliability = self._reported
        paths, unit = self.tables["paths"], "scale" if self.scaled else "θ"
        columns = [Column("Panel", "text"), Column("Mean items", decimals=1), Column("Reliability")]
        columns += [Column(f"{stat} ({unit})") for stat in ("Bias", "RMSE")]
        row: list[Value] = [
            self.name,
            float(paths["items"].to_numpy() @ paths["share"].to_numpy()),
            reliability,
            bias,
            rmse,
        ]
        stats = list(AGREEMENT)[:3] if self._index else []
        row += [self._index[stat, ALL] for stat in stats]
        return Table("Multistage test overall", [*columns, *(AGREEMENT[stat] for stat in stats)], [row])

    def item_table(self) -> Table:
        """List each module's active items."""
        active = {item.id for item in self.test.bank.items if item.active}
        rows = [
            (each.stage, each.name, id_)
            for each in self.panel.modules
            for id_ in each.ids_in(self.test)
            if id_ in active
        ]
        return Table(
            "Items of each module", [Column("Stage", "count"), Column("Module", "text"), Column("Item", "text")], rows
        )

    def method(self) -> str:
        """Describe the method, for the report."""
        return (
            "Multistage panels were evaluated without simulation. The Lord and Wingersky (1984) recursion gave the "
            "chance of each path and raw score at each true ability (Lim, Davey and Wells, 2021). "
            f"{_SCORING_METHODS[self.panel.scoring]} The SE is the SD of the scores at one true ability, which leaves "
            "out bias. Reliability and consistency are for two independent sittings, each routed afresh."
        )

    @cached_property
    def _reported(self) -> list[float]:
        """The row of the table `overall` for the reported score: its metric, bias, RMSE and reliability."""
        return list(self.tables["overall"].to_numpy()[-1 if self.scaled else 0])

    @cached_property
    def _index(self) -> dict[tuple[str, str], float]:
        """The classification indices by statistic and key. There are none without cuts."""
        rows = self.tables["indices"].to_numpy() if "indices" in self.tables else ()
        return {(stat, key): value for _, stat, key, value in rows}

    def _error_figure(self) -> Figure:
        table, (metric, prefix) = self.tables["conditional"], ("scale", "scale_") if self.scaled else ("theta", "")
        x, unit = table[metric].to_numpy(), "scale score" if self.scaled else "θ"
        # Past a scale's limits, several abilities have one true score. Only the innermost of them is drawn.
        steps = np.diff(x) > 0
        drawn = np.append(steps, False) | np.append(False, steps)
        series = [
            Series(name, x[drawn], table[prefix + name.lower()].to_numpy()[drawn], style)
            for style, name in enumerate(("SE", "RMSE", "Bias"))
        ]
        axis = "True scale score" if self.scaled else "True ability (θ)"
        marks = list(zip(self.details.marks, self.levels[1:], strict=True))
        panel = Panel("", axis, f"Error ({unit})", series, marks, baseline=0)
        return Figure("Conditional SE, RMSE and bias", [[panel]], "The panel's SE, RMSE and bias along the scale.")

    def _module_figure(self) -> Figure:
        """Draw each later stage's information, and the chance of taking each of its modules, in a row of its own."""
        information, chances = self.tables["information"], self.tables["path_chances"]
        grid = self.tables["conditional"]["theta"].to_numpy()
        by_path = chances["probability"].to_numpy().reshape(-1, len(grid))
        numbers = {module.name: k for k, module in enumerate(self.panel.modules, 1)}
        axis, rows = SCALE_NAMES["theta"], []
        for place, stage in list(enumerate(self.panel.stages))[1 if len(self.panel.stages) > 1 else 0 :]:
            curves, taken = [], []
            for name in (module.name for module in stage):
                style, through = (numbers[name] - 2) % len(LINE_STYLES), [p[place] == name for p in self.details.paths]
                curves.append(
                    Series(
                        name, information["theta"].to_numpy(), information[f"module{numbers[name]}"].to_numpy(), style
                    )
                )
                taken.append(Series(name, grid, by_path[through].sum(axis=0), style))
            title = f"Stage {place + 1}"
            rows.append(
                [
                    Panel(title, axis, "Information", curves),
                    Panel(title, axis, "Chance of taking", taken, y_range=(0, 1)),
                ]
            )
        description = "Each module's information, and the chance of being routed to it, by true ability."
        return Figure("Information and routing by module", rows, description)

    def _path_table(self) -> Table:
        columns = [Column("Path", "text"), Column("Items", "count"), Column("Points", "count")]
        return Table("Paths", [*columns, Column("Students", "proportion")], self.tables["paths"].to_numpy().tolist())

    def _module_table(self) -> Table:
        rows = []
        for module, (_, _, *figures) in zip(
            self.panel.modules, self.tables["modules"].to_numpy().tolist(), strict=True
        ):
            routes = zip(route_labels(module, self.panel.route_by, self.style), module.next, strict=True)
            rows.append(
                [str(module.stage), module.name, "; ".join(f"{scores}: {to}" for scores, to in routes), *figures]
            )
        columns = [Column(name, "text") for name in ("Stage", "Module", "Routes")]
        columns += [Column("Items", "count"), Column("Points", "count"), Column("Mean difficulty", decimals=2)]
        return Table("Modules", [*columns, Column("Students", "proportion")], rows)

    def _error_table(self) -> Table:
        rows = [[SCALE_NAMES[metric], *figures] for metric, *figures in self.tables["overall"].to_numpy().tolist()]
        note = sentences(
            "Reliability is the correlation of two sittings.",
            "The raw score is the one expected on the test's main form." if "raw" in self.tables["conditional"] else "",
        )
        columns = [Column("Scale", "text"), *map(Column, ("Bias", "RMSE", "Reliability"))]
        return Table("Errors on each scale", columns, rows, note)

    def _classification_tables(self) -> list[Table]:
        if not self._index:
            return []
        keys = [("All levels", ALL), *((name, f"cut{k}") for k, name in enumerate(cut_names(self.levels), 1))]
        rows: list[list[Value]] = [[name, *(self._index[stat, key] for stat in AGREEMENT)] for name, key in keys]
        places = range(1, len(self.levels) + 1)
        cells: list[list[Value]] = [
            [name, *(self._index["acc_table", f"t{i}_o{j}"] for j in places)] for i, name in enumerate(self.levels, 1)
        ]
        columns = [
            Column("True level", "text"),
            *(Column(name, "proportion", group="Reported level") for name in self.levels),
        ]
        return [
            Table("Accuracy and consistency", [CUT, *AGREEMENT.values()], rows, ERRORS),
            Table("True and reported levels", columns, cells, emphasis=frozenset((k - 1, k) for k in places)),
        ]

    def _conversion_tables(self) -> list[Table]:
        """Make tables with a column for each path, of scale scores or else of thetas."""
        scores, names = self.tables["scores"], self.tables["paths"]["path"].tolist()
        values = np.where(scores["reachable"], scores["scale" if self.scaled else "theta"], None)  # type: ignore[call-overload]
        by_path = np.split(values, np.cumsum(self.tables["paths"]["points"].to_numpy()[:-1] + 1))
        tables = []
        for start in range(0, len(names), _PATHS_ACROSS):
            part = slice(start, start + _PATHS_ACROSS)
            columns = [Column(name, decimals=0 if self.scaled else None) for name in names[part]]
            rows = [
                [raw, *(own[raw] if raw < len(own) else None for own in by_path[part])]
                for raw in range(max(map(len, by_path[part])))
            ]
            which = f", paths {start + 1} to {start + len(columns)}" if len(names) > _PATHS_ACROSS else ""
            title = f"Raw score to {'scale score' if self.scaled else 'θ'} on each path{which}"
            note = "A blank is a raw score that no student on that path can have."
            tables.append(Table(title, [Column("Raw", "count"), *columns], rows, note))
        return tables

    def _settings(self) -> Table:
        panel, details = self.panel, self.details
        rows = [("Routing", ROUTE_BY[panel.route_by])]
        if details.proposed:
            rows.append(("Proposed routing cuts", f"{PROPOSALS[panel.propose]}, after {joined(details.proposed)}"))
        rows.append(("Scoring", SCORINGS[panel.scoring]))
        if panel.scoring == "tcc":
            rows.append(("Bounds (θ)", " to ".join(theta_text(end, details.population) for end in details.bounds)))
        rows.append(("Population (θ)", abilities_text(self.test, details.population)))
        if details.true_cuts:
            rows.append(("True cuts (θ)", joined([Column("").text(cut, self.style) for cut in details.true_cuts])))
        return settings_table("Multistage settings", rows)
