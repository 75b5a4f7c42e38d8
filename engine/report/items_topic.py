"""The report's section on a test's items and reporting scale."""

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.topic import Topic
from engine.blocks.content import Block, Paragraph, Section
from engine.blocks.phrases import joined, scale_text
from engine.errors import InputError, counted
from engine.importing.mapper import scoring_role
from engine.irt.items import ItemSet
from engine.model.parts import is_pool, items_of
from engine.model.test import Test
from engine.report.items import bank_summary, weight_summary
from engine.report.tests_and_cuts import cut_score_tables, described, tests_tables

_MODELS = {
    "1PL": "the one-parameter logistic model (1PL)",
    "2PL": "the two-parameter logistic model (2PL)",
    "3PL": "the three-parameter logistic model (3PL; Lord, 1980)",
    "PCM": "the partial credit model (PCM; Masters, 1982)",
    "GPCM": "the generalized partial credit model (GPCM; Muraki, 1992)",
    "GRM": "the graded response model (GRM; Samejima, 1969)",
}


class ItemsTopic(Topic):
    """The topic that describes each test's items, weights, forms and reporting scale."""

    key = "items"
    title = "Items and scale"
    tip = "The item models and parameters in brief, the forms, and the reporting scale"
    presets = ("full", "classification", "simulation")
    place = 10

    def highlights(self, test: Test) -> list[Block]:
        sentences, tables = [], []
        if items := _usable(test):
            summary = bank_summary(items)
            points = items.perfect_score
            size = f"{counted(len(items), 'item')} in use"
            if points > len(items):
                size += f", worth {points:,} points"
            whole = "item pool" if self._is_pool(test) else "test"
            if len(summary.rows) > 1:
                sentences.append(f"The {whole} has {size}.")
                tables.append(summary)
            else:
                sentences.append(f"The {whole} has {size}, all {items.items[0].model}. {_parameters(items)}")
            if items.weighted:
                sentences.append(
                    f"The raw score counts {counted(int((items.weight > 1).sum()), 'item')} more than once."
                )
                tables.append(weight_summary(items))
            for name in test.bank.attribute_names:
                if scoring_role(name) == "weight" and not items.weighted:
                    sentences.append(f"The column “{name}” is only an attribute, so every item counts once.")
            if test.forms:
                forms = [f"“{name}” ({len(ids):,} items)" for name, ids in test.forms.items()]
                sentences.append(f"Its {'forms are' if len(forms) > 1 else 'form is'} {joined(forms)}.")
        if test.scale:
            rule, *limits = scale_text(test.scale).replace("Raw score", "the raw score", 1).split("; ")
            sentences.append(f"The scale score is {rule}" + (f" ({', '.join(limits)})." if limits else "."))
        return [Paragraph(" ".join(sentences)), *tables] if sentences else []

    def sections(self, test: Test) -> list[Section]:
        return [Section(self.title, blocks)] if (blocks := self.highlights(test)) else []

    def across_tests(self) -> list[Section]:
        tests = self.material.tests
        rows = [row for test in tests for row in described(test, self.material.of(CLASSIFICATIONS, test))]
        title = "Tests and cut scores" if any(test.cuts.values for test in tests) else "Tests"
        return [Section(title, [*tests_tables(rows), *cut_score_tables(rows)], self.key)]

    def _is_pool(self, test: Test) -> bool:
        """Whether the bank holds more than the items that one student takes."""
        return bool(test.forms) or is_pool(test, None) or bool(SIMULATIONS.of(self.material.sources, test))

    def methods(self) -> list[str]:
        items = [item for test in self.material.tests for item in test.bank.items if item.active]
        used = {item.model for item in items}
        if not (models := [text for model, text in _MODELS.items() if model in used]):
            return []
        constants = joined([f"{D:g}" for D in sorted({item.D for item in items if isinstance(item.D, float | int)})])
        steps = " The steps of partial credit items stay in the order given." if used & {"PCM", "GPCM"} else ""
        return [
            f"Items follow {joined(models)}, with the parameters as they were "
            f"supplied and the scaling constant D = {constants}.{steps}"
        ]


def _usable(test: Test) -> ItemSet | None:
    """Give the bank's active items, or None if it is empty or unfinished, and so no reported analysis used it."""
    try:
        return items_of(test)
    except InputError:
        return None


def _parameters(items: ItemSet) -> str:
    def spread(mean: float, sd: float) -> str:
        places = 2 if 0.1 <= max(abs(mean), sd) < 10 else 1 if max(abs(mean), sd) >= 10 else 3
        return f"{mean:z.{places}f} (SD {sd:.{places}f})"

    slope, location = (spread(values.mean(), values.std()) for values in (items.slope, items.location))
    guessing = [f"the mean lower asymptote is {items.guessing.mean():.2f}"] if items.guessing.any() else []
    return f"{joined([f'The mean slope (D × a) is {slope}', f'the mean difficulty is {location}', *guessing])}."
