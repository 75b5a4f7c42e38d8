"""A recipe's "report", which holds the report's settings with paths for its files and names in place of ids."""

from typing import Any

from engine.errors import InputError, located
from engine.project.files.recipe_files import RecipeFolder, named_test
from engine.project.model import Project
from engine.project.report_settings import ReportSettings, WordTemplate
from engine.settings import Name, Settings


class _Part(Settings):
    """A test, one of its analyses or, with no test, an analysis that spans tests."""

    test: Name | None = None
    analysis: Name | None = None


def with_report(project: Project, given: Any, folder: RecipeFolder) -> Project:
    """Give the project the report settings of a recipe that lies in `folder`. Raises InputError."""
    with located("report"):
        if not isinstance(given, dict):
            raise InputError('Write it as {"title": "..."}.')
        values = dict(given)
        if (logo := values.get("logo")) is not None:
            from engine.importing.logo import read_logo  # Pillow loads only where there is a logo

            if not isinstance(logo, str):
                raise InputError('"logo" is the name of a PNG or JPEG file.')
            values["logo"] = read_logo(folder.path(logo))
        if (template := values.get("word_template")) is not None:
            if not isinstance(template, str):
                raise InputError('"word_template" is the name of a .docx or .dotx file.')
            values["word_template"] = WordTemplate.read(folder.path(template))
        parts = values.get("left_out", [])
        if not isinstance(parts, list) or not all(isinstance(part, dict) for part in parts):
            raise InputError('Write "left_out" as [{"test": "...", "analysis": "..."}].')
        values["left_out"] = [id_ for part in parts for id_ in _ids(project, _Part.checked(**part))]
        return project.edited(report=ReportSettings.checked(**values))


def _ids(project: Project, part: _Part) -> list[str]:
    """Give the ids of what an entry of "left_out" names. Analyses of different kinds may share a name."""
    if part.test is None:
        if ids := [each.id for each in project.analyses if not each.test and each.name == part.analysis]:
            return ids
        unknown = f' There is no analysis named "{part.analysis}" that spans tests.' if part.analysis else ""
        raise InputError(f'A value for "test" is needed.{unknown}')
    test = named_test(project, part.test, " to leave out")
    if part.analysis is None:
        return [test.id]
    if not (ids := [analysis.id for analysis in project.analyses_of(test) if analysis.name == part.analysis]):
        raise InputError(f'"{test.name}" has no analysis named "{part.analysis}" to leave out.')
    return ids
