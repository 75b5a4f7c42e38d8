"""A project's settings. They are one immutable value, which every edit replaces."""

from functools import cache
from typing import Annotated, Any, Self

from pydantic import Field, PlainSerializer, PlainValidator, SerializationInfo, TypeAdapter, ValidationInfo

from engine.analyses import KINDS
from engine.model.analysis import Analysis
from engine.model.sources import Sources
from engine.model.test import Test
from engine.project.report_settings import ReportSettings


@cache
def settings_adapter(key: str) -> TypeAdapter[Analysis]:
    """Give the validator of one kind's settings."""
    return TypeAdapter(KINDS[key].settings)


def _loaded(value: Any, info: ValidationInfo) -> Analysis:
    """Validate a saved analysis as the kind that its "kind" key names."""
    if isinstance(value, Analysis):
        return value
    if not isinstance(value, dict) or value.get("kind") not in KINDS:
        raise ValueError("An analysis is of no known kind.")
    settings = {key: each for key, each in value.items() if key != "kind"}
    return settings_adapter(value["kind"]).validate_python(settings, context=info.context)


def _dumped(analysis: Analysis, info: SerializationInfo) -> dict[str, Any]:
    """Dump an analysis with a "kind" key, by which it is loaded again."""
    return {"kind": analysis.kind, **analysis.model_dump(mode=info.mode, context=info.context)}


class Project(Sources):
    """A project's tests, its analyses of every kind, and the settings of its report.

    Results are kept apart, in `Results`.
    """

    analyses: tuple[Annotated[Analysis, PlainValidator(_loaded), PlainSerializer(_dumped)], ...] = ()
    report: ReportSettings = Field(default_factory=ReportSettings)

    def with_edited_test(self, test: Test) -> Self:
        """Put in a test as the analyst has edited it, and let each kind add or adapt its analyses to suit."""
        before = next((other for other in self.tests if other.id == test.id), Test(id=test.id, name=test.name))
        project = self.with_test(test)
        for kind in KINDS.values():
            project = kind.after_test_edit(project, before, test)
        return project
