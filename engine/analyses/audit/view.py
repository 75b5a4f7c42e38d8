"""An audit's result as a verdict, what was found, and a simulation's tables beside those of the study."""

from functools import cached_property
from typing import Any

from engine.analyses.audit.beside import RecordsAndStudy
from engine.analyses.audit.findings import CHECKS
from engine.analyses.audit.settings import LEAST_SIMULEES, Audit, AuditDetails
from engine.analyses.checks.agreement import SE_TOLERANCE
from engine.analyses.checks.view import CheckView, Verdict, count_text
from engine.blocks.content import SHARE, Block, Column, Paragraph, Table, Value
from engine.blocks.phrases import joined, sentences
from engine.csvtext import csv_text
from engine.errors import counted

_NOT_SIMULATED = (
    f"These are taken as real students. A simulation needs {LEAST_SIMULEES} or more tests, with true abilities that "
    "are neither nearer to the scores nor further from them than measurement error would put them."
)


class AuditView(CheckView[Audit, AuditDetails]):
    """The verdict, tables and figures of an audit of adaptive records."""

    def verdict(self) -> Verdict:
        tests, faults = counted(self._tests, "test"), []
        for name, row in self._findings.items():
            if row["fault"] and row["found"]:
                faults.append(f"{self._count(name)} {CHECKS[name].clause}{self._consequence(name)}")
        if faults:
            return Verdict(False, f"Of {tests}, {joined(faults)}.")
        passed = {
            "off_blueprint": "every test meets the blueprint",
            "overexposed": "no item is overexposed",
            "repeated_item": "no item is repeated",
            "score_differs": f"the scores are reproduced by {self._estimator}",
        }
        return Verdict(
            True, f"In {tests}, {joined([text for name, text in passed.items() if name in self._findings])}."
        )

    def blocks(self) -> list[Block]:
        found: list[Block] = [self._findings_table(), *self._score_tables()]
        if self.details.real and "no_true_ability" in self._findings:
            found.append(Paragraph(_NOT_SIMULATED))
        if self.details.too_few:
            reason = "The records have fewer students than the smallest group, so scores and items are not described."
            return [*found, *self._beside.blueprint(), Paragraph(reason)]
        beside = self._beside
        return [*found, beside.glance(), *beside.blueprint(), *beside.exposure(), *beside.precision(), *beside.levels()]

    def workbook(self) -> list[Block]:
        return [] if self.details.too_few else [self._beside.rates_table(None)]

    def lines_csv(self) -> str:
        """Write as CSV the line of every test with each finding."""
        rows = self.tables["lines"].itertuples(index=False)
        listed = [(line, CHECKS[name].title) for name, line in rows]
        return csv_text([("Line on which the test starts", "Finding"), *listed])

    def methods(self) -> list[str]:
        details = self.details
        paragraphs = [
            "Each adaptive test was recounted against the blueprint from the items in its record, and scored again "
            "from its responses. Field-test items and items that are not in the pool were left out of both. An item's "
            "exposure is the share of tests that had it."
        ]
        if details.ceiling:
            paragraphs.append(
                "An item is overexposed if it is over the ceiling by more than chance explains, unless the blueprint "
                "keeps it there."
            )
        if details.metric:
            paragraphs.append("The precision and the levels of recorded tests are those of the vendor's scores.")
        if details.real and "levels" in self.tables:
            paragraphs.append(
                "Real students have no known ability. The accuracy and consistency of their levels were estimated from "
                "their scores and SEMs, with normal errors (Rudner, 2005) and a fitted distribution of true ability."
            )
        return paragraphs

    @cached_property
    def _findings(self) -> dict[str, dict[Any, Any]]:
        return {row["finding"]: row for row in self.tables["findings"].to_dict("records")}

    @cached_property
    def _beside(self) -> RecordsAndStudy:
        return RecordsAndStudy(self.test, self.tables, self.details)

    @property
    def _tests(self) -> int:
        return self.details.records.settings.simulees.count

    @property
    def _estimator(self) -> str:
        return self.details.records.settings.estimators[0]

    def _count(self, name: str) -> str:
        row = self._findings[name]
        return self._text(row["tests"], rounded=bool(CHECKS[name].of_scores and row["found"]))

    def _text(self, count: float, *, rounded: bool = True) -> str:
        return count_text(count, self.test.smallest_group, rounded=rounded and self.details.rounded)

    def _consequence(self, name: str) -> str:
        """Say in brackets how many of the scores that differ are in the wrong level."""
        moved = [self._findings[each] for each in ("level_too_high", "level_too_low") if each in self._findings]
        if name != "score_differs" or not moved:
            return ""
        sides = [
            f"{self._count(row['finding'])} placed too {side}"
            for row, side in zip(moved, ("high", "low"), strict=True)
            if row["found"]
        ]
        return f" ({', '.join(sides) or 'none in another level'})"

    def _findings_table(self) -> Table:
        shown = {name: row for name, row in self._findings.items() if row["fault"] or row["found"]}
        extra = {"items": "Items", "lines": "First lines"}
        extra = {name: heading for name, heading in extra.items() if any(row[name] for row in shown.values())}
        rows: list[list[Value]] = [
            [CHECKS[name].title, self._count(name), *(row[each] for each in extra)] for name, row in shown.items()
        ]
        columns = [
            Column("A test that…", "text"),
            Column("Tests", "count"),
            *(Column(x, "text") for x in extra.values()),
        ]
        ceiling = self.details.ceiling
        note = sentences(
            "A test is one student's, and can be in several rows. Highlighted counts need review.",
            f"The exposure ceiling is {SHARE.text(ceiling, self.style)}."
            if ceiling
            else "No exposure ceiling was given, so none is checked.",
            "" if "off_blueprint" in shown else "No blueprint was given.",
            "Lines are those of the records' file on which such tests start." if "lines" in extra else "",
        )
        marked = frozenset((k, 1) for k, row in enumerate(shown.values()) if row["fault"] and row["found"])
        return Table("What the audit found", columns, rows, note, marked)

    def _score_tables(self) -> list[Block]:
        details, settings = self.details, self.details.records.settings
        prior = settings.prior or details.records.population
        scoring = self._estimator
        if scoring in ("EAP", "MAP"):
            scoring += f" with a normal prior of mean {prior.mean:.4g} and SD {prior.sd:.4g}"
        scoring += ", within θ = {:.4g} to {:.4g}".format(*details.records.bounds)
        if not details.metric:
            return [Paragraph(f"No scores were given, so Cutline scored the records by {scoring}.")]
        scores, counts = self.tables["scores"], ("compared", "scores_differ", "ses_differ")
        rows: list[list[Value]] = []
        for row in scores.to_dict("records"):
            found = [self._findings.get(name, {}).get("found") for name in self._findings_of(row["category"])]
            texts = [self._text(row[name], rounded=bool(any_)) for name, any_ in zip(counts, (1, *found), strict=True)]
            name = f"{row['score']} ({row['category']})" if row["category"] not in ("", row["score"]) else row["score"]
            differences = [
                row[name] if row["scores_differ"] else None for name in ("mean_difference", "largest_difference")
            ]
            rows.append([name, *texts, *differences])
        columns = [
            Column("Score", "text"),
            Column("Compared", "count"),
            *(Column(name, "count", group="That differ") for name in ("Scores", "SEMs")),
            *(Column(name, group="Difference on θ") for name in ("Mean", "Largest")),
        ]
        note = sentences(
            f"The vendor's scores are on {'θ' if details.metric == 'theta' else 'the reporting scale'}.",
            f"Cutline's are by {scoring}{', which reproduces them best' if details.fitted else ''}.",
            f"Beyond rounding, scores may differ by {details.tolerance:.3g} on θ, and SEMs by {SE_TOLERANCE:.0%}.",
            "A difference is the vendor's score minus Cutline's, among those that differ.",
            f"Not compared, for want of a reporting category to match: {joined(details.unmatched)}."
            if details.unmatched
            else "",
        )
        return [Table("The vendor's scores against Cutline's", columns, rows, note)]

    @staticmethod
    def _findings_of(category: str) -> tuple[str, str]:
        """Name the findings that say whether any score, and any SEM, of the overall test or of a category differs."""
        return ("category_differs", "category_differs") if category else ("score_differs", "se_differs")
