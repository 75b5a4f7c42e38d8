"""What the settings of every kind of analysis share."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from pydantic import Field

from engine.references import TestRef
from engine.settings import Named

UNSAVED = "0" * 32  # the id of an analysis that is not in the project


class Analysis(Named):
    """The settings of one analysis. They hold no data, and refer to whatever they use.

    `kind` is the key of the analysis's kind, and `plural` is what messages call several of them. `test` is the test
    that it is listed under. An analysis that spans tests leaves that empty, and names its tests in fields of its own.
    `variant` names one of the further cases that its kind derives from it, which are run but never saved.
    An analysis `of_every_test` covers whichever tests the project has, and is reported without those that are left out.
    """

    kind: ClassVar[str]
    plural: ClassVar[str]
    of_every_test: ClassVar[bool] = False

    test: TestRef = ""
    variant: str = Field(default="", exclude=True)

    def anonymous(self) -> Self:
        """Give the settings without the id, name and test, on which no result depends."""
        return self.model_copy(update={"id": UNSAVED, "name": "Analysis", "test": "", "variant": ""})

    def named_parts(self) -> Mapping[str, Sequence[str]]:
        """List the names of its parts that other analyses can refer to, by the references' target."""
        return {}
