"""The analyst's answers and corrections about a delivery, and the record of the questions that they answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from engine.importing.answers import ColumnMapping, ImportQuestion

Holds = Literal["items", "attributes", "cuts", "conversion", "students", "nothing"]
HOLDS_LABELS: dict[Holds, str] = {
    "items": "Items",
    "attributes": "Attributes or steps",
    "cuts": "Cuts or scale",
    "conversion": "Conversion table",
    "students": "Students",
    "nothing": "Nothing to import",
}
LEFT_OUT = ""  # in place of a test's name

SheetKey = tuple[int, str]  # the file's place among the files, and the sheet's name or ""
PartKey = tuple[SheetKey, str]  # the sheet, and what its rows or its column call the test


@dataclass(frozen=True)
class Choices:
    """What the analyst has said. Whatever is not here is as the files have it.

    `answers` go by the names of their questions, and `goes_to` gives tests by name. `mapping` is for every table of
    items that has its columns. `score`, `se` and `groups` are headings, for every table of students that has them. An
    `se` of "" means none.
    """

    answers: Mapping[str, object] = field(default_factory=dict)
    holds: Mapping[SheetKey, Holds] = field(default_factory=dict)
    goes_to: Mapping[PartKey, str] = field(default_factory=dict)
    mapping: ColumnMapping | None = None
    score: str | None = None
    se: str | None = None
    groups: tuple[str, ...] | None = None


class Asker:
    """Collects the `questions` that a delivery raises, each once however many tables raise it."""

    def __init__(self, answers: Mapping[str, object]) -> None:
        self._answers = answers
        self.questions: dict[str, ImportQuestion] = {}

    def ask(self, question: ImportQuestion) -> Any:
        """Record a question, and give its answer or None."""
        self.questions.setdefault(question.name, question)
        return self._answers.get(question.name)

    def provisional(self, question: ImportQuestion) -> Any:
        """Record a question, and give its answer or else its first choice, which serves only to preview the rest."""
        answer = self.ask(question)
        return question.choices[0].value if answer is None else answer

    @property
    def unanswered(self) -> list[ImportQuestion]:
        """The questions that have no answer yet."""
        return [question for name, question in self.questions.items() if self._answers.get(name) is None]
