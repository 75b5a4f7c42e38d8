"""The text, tables and figures of a writing plan."""

import pandas as pd

from engine.analyses.design.paired_view import PairedView
from engine.analyses.design.view import design_text
from engine.analyses.writing_plan.settings import WritingPlan, WritingPlanDetails
from engine.blocks.content import LINE_STYLES, Block, Column, Figure, Panel, Series, Table, Value
from engine.blocks.phrases import stop_text
from engine.errors import counted

_PLANS = {"short": "Where it runs short", "chosen": "Where you chose", "cuts": "At the cuts", "bank": "Like the pool"}
_PLACES = {"short": "where the pool runs short", "chosen": "where you chose", "cuts": "at the cuts"}
_FEWEST_STUDENTS = 0.02  # in a band that is named as the shortest


class WritingPlanView(PairedView[WritingPlan, WritingPlanDetails]):
    """A writing plan's result, which shows where the pool runs short, which items to write and what they would gain."""

    @property
    def names(self) -> list[str]:
        return ["Present pool", *(_PLANS[plan] for plan in self.details.plans)]

    def finding(self) -> str:
        by_band = self._by("band")
        common = by_band[by_band["students"] >= _FEWEST_STUDENTS]
        worst = common.nlargest(1, "shortfall").iloc[0]
        place = f"a scale score of {worst['score']:.0f}" if self.details.scaled else f"θ = {worst['score']:.3g}"
        sentences = [
            f"The pool runs shortest near {place.replace('-', '−')}, where tests lack {self.share(worst['shortfall'])} "
            "of the information that well-aimed typical items could give."
        ]
        if self.details.attribute:
            by_category = self._by("category")
            name = by_category["shortfall"].idxmax()
            sentences.append(f"By {self.details.attribute}, it is shortest of “{name or 'blank'}”.")
        sentences += [self._gain(design, plan) for design, plan in enumerate(self.details.plans, 2) if plan != "bank"]
        return " ".join(sentences)

    def blocks(self) -> list[Block]:
        plan, design = self.settings, self.details.design
        rows = [
            ("Design", f"{plan.simulation}: {stop_text(self.design.stops[0])}; {design_text(design)}"),
            ("New items", f"{plan.items:,}, rounded up to whole passages where there are any"),
            *([("Categories", self.details.attribute)] if self.details.attribute else []),
            *([("Chosen category", plan.category or "blank")] if plan.category is not None else []),
            *([("Chosen place (θ)", f"{plan.theta:g}")] if plan.theta is not None else []),
        ]
        return [
            self._shortfall_figure(),
            self.summary_table("What new items would gain", "New items"),
            *(self._order(design, plan) for design, plan in enumerate(self.details.plans, 2) if plan != "bank"),
            *([self._category_table()] if self.details.attribute else []),
            self.error_figure("rmse"),
            *self.cut_tables("New items"),
            self.difference_table("New items", by_cut=False),
            self.settings_table("Writing plan settings", rows),
        ]

    def method(self) -> str:
        return (
            "A typical new item is a random one of the pool's own, with its slope, guessing and attributes, moved "
            "along the scale; an item in a passage brings a copy of the whole passage. The shortfall is the "
            "information that tests would gain if each item given yielded to a better typical one of its category, "
            "aimed at the student, as a share of what they would then have. New items were shared out in proportion "
            "to the fall in the population's error variance that this promises, and each plan was simulated on the "
            "same simulees. Its intervals do not cover the luck of which items were drawn."
        )

    def _by(self, key: str) -> pd.DataFrame:
        """Average the shortfall over the population, by "band" or by "category"."""
        rows = self.tables["shortfall"]
        weighted = rows[["items", "information", "lacking"]].mul(rows["students"], axis=0)
        sums = weighted.groupby(rows[key], sort=False).sum()
        sums["shortfall"] = sums["lacking"] / (sums["information"] + sums["lacking"])
        return sums.join(rows.groupby(key)[["theta", "score", "students"]].first())

    def _gain(self, design: int, plan: str) -> str:
        count = int((self.tables["orders"]["design"] == design).sum())
        opening = f"Writing {counted(count, 'item')} {_PLACES[plan]} would"
        stats = {self.headline: self.headline}
        if self.design.stops[0].rule != "length":
            stats["length"] = "the mean length"
        elif plan != "cuts":
            stats["rmse"] = "the RMSE"
        changes = [
            f"take {name} from {self.value_text(1, stat)} to {self.value_text(design, stat)}"
            if self.direction(design, stat)
            else f"make no clear difference to {name}"
            for stat, name in stats.items()
        ]
        return f"{opening} {', and '.join(changes)}."

    def _shortfall_figure(self) -> Figure:
        rows, by_band = self.tables["shortfall"], self._by("band")
        x = by_band["score"].to_numpy()
        series = [Series("All items", x, 100 * by_band["shortfall"].to_numpy())]
        if self.details.attribute:
            worst = self._by("category")["shortfall"].dropna().nlargest(len(LINE_STYLES) - 1)
            for style, name in enumerate(worst.index, 1):
                own = rows[rows["category"] == name]
                series.append(Series(name or "Blank", x, 100 * own["shortfall"].to_numpy(), style))
        panel = Panel("", self.axis, "Information lacking (%)", series, self.marks, baseline=0)
        description = "The share of the information within reach that tests lack, along the scale."
        note = "At 0%, no typical new item would beat those that students there are already given."
        return Figure("Where the pool runs short", [[panel]], description, note)

    def _category_table(self) -> Table:
        columns = [Column(self.details.attribute or "", "text"), Column("Items in a test", decimals=1)]
        sums = self._by("category")
        rows: list[list[Value]] = [
            [str(name) or "Blank", row["items"], row["shortfall"]] for name, row in sums.iterrows()
        ]
        return Table("Shortfall by category", [*columns, Column("Information lacking", "proportion")], rows)

    def _order(self, design: int, plan: str) -> Table:
        orders = self.tables["orders"][self.tables["orders"]["design"] == design]
        attribute = self.details.attribute
        rows: list[list[Value]] = []
        # Items of a passage differ in difficulty, so they are listed by category alone.
        passages = orders["unit"].duplicated().any()
        for _, own in orders.groupby(["category"] if passages and attribute else ["category", "aim"], dropna=False):
            name = [own["category"].iloc[0] or "Blank"] if attribute else []
            rows.append([*name, len(own), own["difficulty"].min(), own["difficulty"].max(), own["rate"].mean()])
        columns = [
            *([Column(attribute, "text")] if attribute else []),
            Column("Items", "count"),
            *(Column(end, decimals=2, group="Difficulty (θ)") for end in ("From", "To")),
            Column("Mean exposure", "proportion"),
        ]
        note = "Exposure is the share of simulated tests that had a new item."
        if passages:
            units = orders.groupby("unit")["difficulty"].agg(["size", "mean"]).query("size > 1")
            middles = ", ".join(f"{mean:z.2f}".replace("-", "−") for mean in sorted(units["mean"]))
            note += f" They make up {counted(len(units), 'passage')}, of mean difficulty {middles}."
        return Table(f"Items to write {_PLACES[plan]}", columns, rows, note)
