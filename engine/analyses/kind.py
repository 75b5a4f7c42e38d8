"""What a kind of analysis provides. The project, the report and the window know a kind only through this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar, cast

from engine.classification.ranges import RangeRules
from engine.irt.bank import Bank
from engine.irt.responses import Responses
from engine.model.analysis import Analysis
from engine.model.sources import Sources
from engine.model.test import Test
from engine.progress import Progress
from engine.references import Referent
from engine.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.analyses.year.settings import LastYear
    from engine.blocks.content import Block
    from engine.importing.document import InputFile
    from engine.importing.response_layout import ResponseLayout

S = TypeVar("S", bound=Analysis)
I = TypeVar("I", bound=Settings)  # noqa: E741
D = TypeVar("D", bound=Settings)
D_co = TypeVar("D_co", bound=Settings, covariant=True)
P = TypeVar("P", bound=Sources)


@dataclass(frozen=True, eq=False)
class Result(Generic[D_co]):
    """The tables of a run by name, and the `details` that it settled on, such as a default population.

    `fingerprint` identifies the inputs. It leaves out the `names` that they had, which the details may mention.
    """

    tables: Mapping[str, "pd.DataFrame"]
    details: D_co
    fingerprint: str = ""
    names: tuple[Referent, ...] = ()


class RunContext(NamedTuple):
    """A run's progress and, if one is kept, the log that receives each simulated test."""

    progress: Progress
    log: Callable[[Any], None] | None = None


class CsvFile(NamedTuple):
    """A file that `cutline run` writes: one `table` of each result, opening with these `columns`.

    With a `variant` column, the rows are those of the analyses' variants, which that column names.
    """

    table: str
    columns: Sequence[str]
    variant: str = ""


class RecipeFiles(Protocol):
    """Reads the files that one test's analyses name in a recipe. Each method raises InputError."""

    @property
    def test(self) -> Test:
        """The test, with whatever has been added to it so far."""

    @property
    def tests(self) -> Sequence[Test]:
        """All of the recipe's tests, for an analysis that spans them."""

    def blueprint(self, entry: object) -> object:
        """Read the table of blueprint rules that `entry` names. An entry that names no file is returned as it is."""

    def bank(self, entry: dict[str, Any], key: str) -> Bank:
        """Read the item file that the entry has under `key`, written like a test's "bank"."""

    def responses(self, entry: dict[str, Any], *, form: str | None = None, grouped: bool = False) -> str:
        """Add to the test the file under the entry's "responses", and give its name there.

        A `grouped` file keeps the columns under "groups", which is taken out of the entry, or else the students'
        groups.
        """

    def response_file(self, entry: dict[str, Any]) -> tuple["InputFile", "ResponseLayout"]:
        """Open the file under the entry's "responses", and give what the entry says of its layout."""

    def keep(self, responses: Responses) -> str:
        """Add responses to the test, and give their name there."""

    def open(self, entry: dict[str, Any], key: str, *, large: bool = False) -> "InputFile | None":
        """Open the file that the entry names under `key`, if it names one. A `large` one may have rows of students."""

    def last_year(self, entry: dict[str, Any], key: str) -> "LastYear":
        """Take the figures of the saved project that the entry names under `key`."""

    def reporting_categories(self, attribute: str) -> None:
        """Make `attribute` the test's reporting categories, unless it has some."""


class Kind(ABC, Generic[S, I, D]):
    """A kind of analysis, with settings S, inputs I and result details D.

    Importing a kind loads only its settings, so that the window starts quickly. Its methods import the rest.
    `key` is its name in recipes and saved projects. A `quick` kind is run without being asked. `settings` is the
    class, or union of classes, that validates one analysis. `files` are written even if they have no rows. A kind
    that `spans_tests` is listed beside the tests in a recipe, and not in each.
    """

    key: str
    title: str
    quick = False
    spans_tests = False
    settings: Any
    details: type[D]
    files: ClassVar[Mapping[str, CsvFile]]
    variant_noun = ""

    def of(self, sources: Sources, test: Test) -> list[S]:
        """List a test's analyses of this kind or, if the kind spans tests, the project's."""
        owner = "" if self.spans_tests else test.id
        return [cast(S, each) for each in sources.analyses if each.kind == self.key and each.test == owner]

    @abstractmethod
    def default(self, sources: Sources, test: Test) -> S:
        """Make a new analysis with settings that suit the test. Raises InputError if the test lacks what it needs."""

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        """Turn a recipe's entry into the values of its settings, reading any files that it names."""
        return entry

    @abstractmethod
    def inputs(self, settings: S, sources: Sources) -> I:
        """Gather all that a run uses, and nothing else. It must be quick. Raises InputError if something is missing."""

    @abstractmethod
    def version(self, inputs: I) -> int:
        """Give the version of the method. Raise it when its numbers or tables move, which outdates saved results."""

    @abstractmethod
    def check(self, inputs: I) -> float:
        """Quickly raise any InputError that a run would start with. Returns the effort, in simulated tests."""

    @abstractmethod
    def run(self, inputs: I, job: RunContext) -> Result[D]:
        """Compute the result. Raises InputError."""

    @abstractmethod
    def view(
        self, settings: S, result: Result[D], sources: Sources, results: "Results", rules: RangeRules
    ) -> list["Block"]:
        """Give the finding, tables and figures that the screen shows. The result may be out of date."""

    @abstractmethod
    def topics(self) -> Sequence[type["Topic"]]:
        """List the kind's sections of a report, in order."""

    def named_tables(self, result: Result[D], sources: Sources) -> Mapping[str, "pd.DataFrame"]:
        """Give a current result's tables as its files have them.

        A result's own tables hold no name of a test or form, since it outlasts a new name. This can add them.
        """
        return result.tables

    def variants(self, settings: S, sources: Sources) -> list[S]:
        """List the further cases of an analysis that have results of their own, each with its own id."""
        return []

    def implied(self, sources: Sources) -> list[S]:
        """List the analyses that the project has without being asked. They have results, but no saved settings.

        Running one must not raise InputError, since the analyst has no analysis to delete.
        """
        return []

    def after_test_edit(self, sources: P, before: Test, test: Test) -> P:
        """Add or adapt analyses once the analyst has changed `before` into `test`, which `sources` already hold."""
        return sources

    def remark(self, result: Result[D]) -> str:
        """Say why a result has no figures, if it has none."""
        return ""

    def for_sharing(
        self, settings: S, result: Result[D], sources: Sources, results: "Results", rules: RangeRules
    ) -> tuple[S, Result[D]]:
        """Give an analysis and its result as they may leave the agency."""
        return settings, result
