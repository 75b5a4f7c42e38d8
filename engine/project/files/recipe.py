"""Recipes, which are a project's settings as JSON, with the paths of files in place of imported tables.

Each test lists its own analyses under their kinds' keys. Analyses that span tests are listed beside "tests".
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from engine.analyses import KINDS
from engine.analyses.kind import Kind
from engine.analyses.results import Results
from engine.analyses.table_check.contradiction import contradictions
from engine.classification.settings import Cuts
from engine.errors import InputError, listed, located
from engine.importing.banks import Tell
from engine.importing.delivery.cuts import without_floor
from engine.importing.delivery.finding import students_of
from engine.importing.document import MAX_BYTES as MAX_STUDENT_BYTES
from engine.importing.document import InputFile
from engine.importing.estimators import EstimatorHint
from engine.importing.response_layout import ItemFinder
from engine.importing.students import StudentColumns, outline, read_students, require_score
from engine.irt.bank import Bank
from engine.irt.scales import TableScale
from engine.model.analysis import Analysis
from engine.model.categories import require_combined_values
from engine.model.sources import MAX_ANALYSES, MAX_TESTS, Sources
from engine.model.test import Test
from engine.project.files.archive import SUFFIX, load_project
from engine.project.files.recipe_files import AnalysisFiles, RecipeFolder, TableFile, named_test, names_file
from engine.project.files.report_recipe import with_report
from engine.project.model import Project, settings_adapter
from engine.references import TEST, with_references
from engine.settings import explain

FORMAT = 1
MAX_BYTES = 50_000_000
_MOST_DIGITS = 100

T = TypeVar("T")
_Path = Sequence[str | int]


class _StudentFile(TableFile):
    """The keys of a recipe's "population" that describe its file.

    Columns that are not named are found by their usual headings.
    """

    score: str | None = None
    se: str | None = None
    weight: str | None = None
    freq: str | None = None
    groups: tuple[str, ...] = ()
    own_rows: bool = False
    categories: bool | list[Any] = False


def open_file(path: Path, tell: Tell | None = None) -> tuple[Project, Results]:
    """Open a saved project with its results, or a recipe with none. `tell` is given the notes for the analyst."""
    return load_project(path, tell) if path.suffix.lower() == SUFFIX else (load_recipe(path, tell), Results())


def load_recipe(path: Path, tell: Tell | None = None) -> Project:
    """Read a recipe and the files that it names. `tell` is given notes on how those were read.

    Raises InputError, which names the file, the place in it and the cause.
    """
    document = InputFile.open(path, MAX_BYTES)
    with located(path.name):
        recipe = _parse(document)
        tests = recipe.get("tests")
        if not isinstance(tests, list) or not tests:
            raise InputError('A recipe needs a list of one or more "tests".')
        if len(tests) > MAX_TESTS:  # checked before their files are read
            raise InputError(f'"tests" can have at most {MAX_TESTS} entries.')
        folder, report = RecipeFolder(path.parent, tell), recipe.pop("report", {})
        spanning = {key: recipe.pop(key) for key, kind in KINDS.items() if kind.spans_tests and key in recipe}
        analyses = [analysis for number in range(len(tests)) for analysis in _read_test(recipe, number, folder)]
        _refuse_keys(recipe, "analyses")
        project = _validated(Project.model_validate, {**recipe, "analyses": analyses}, recipe, ())
        for key, entries in spanning.items():
            project = _with_spanning(project, KINDS[key], entries, folder)
        if unknown := project.group_names().absent(project.groups):
            folder.note(f'"groups" names what no student or response file has: {listed(unknown)}.')
        return with_report(project, report, folder)


def _read_test(recipe: dict[str, Any], number: int, folder: RecipeFolder) -> list[Analysis]:
    """Replace one of the recipe's tests by a Test, and return the analyses that were listed in it."""
    values, place = recipe["tests"][number], ("tests", number)
    if not isinstance(values, dict):
        raise InputError(f'{_place(recipe, place)}: Write a test as {{"name": "...", ...}}.')
    population, folder = values.get("population"), replace(folder, test=str(values.get("name", "")))
    with located(_place(recipe, place)):
        _refuse_keys(values, "responses")
        _read_tables(values, folder)
    own = {key: value for key, value in values.items() if key not in KINDS or KINDS[key].spans_tests}
    groups = population.get("groups", ()) if isinstance(population, dict) else ()
    files = AnalysisFiles(folder, _validated(Test.model_validate, own, recipe, place), groups)
    listed_kinds = [kind for key, kind in KINDS.items() if key in values]
    analyses = [each for kind in listed_kinds for each in _read_analyses(kind, recipe, (*place, kind.key), files)]
    with located(_place(recipe, place)):
        require_combined_values(files.test)
        Sources.checked(tests=[files.test], analyses=analyses)  # checked here, so that the message names the test
    recipe["tests"][number] = files.test
    if folder.tell and isinstance(files.test.scale, TableScale):
        for notice in contradictions(files.test):
            folder.note(f"{files.test.name}: {notice}")
    return analyses


def _with_spanning(project: Project, kind: Kind[Any, Any, Any], entries: Any, folder: RecipeFolder) -> Project:
    """Add the analyses of a kind that spans tests. A recipe refers to tests by name, where settings have their ids."""
    files = AnalysisFiles(folder, Test(name="Project"), (), project.tests)
    analyses = []
    for analysis in _read_analyses(kind, {kind.key: entries}, (kind.key,), files):
        with located(f'{kind.key} "{analysis.name}"'):
            analyses.append(with_references(analysis, lambda test: named_test(project, test.name).id, {TEST}))
    with located(kind.key):
        return project.edited(analyses=(*project.analyses, *analyses))


def _read_analyses(kind: Kind[Any, Any, Any], recipe: Any, place: _Path, files: AnalysisFiles) -> list[Analysis]:
    """Read the list of one kind's analyses that stands at `place` in the recipe."""
    entries = reduce(getitem, place, recipe)
    if not isinstance(entries, list):
        raise InputError(f'{_place(recipe, place)}: Write it as a list, [{{"name": "...", ...}}].')
    if len(entries) > MAX_ANALYSES:  # checked before their files are read
        raise InputError(f'{_place(recipe, place)}: "{kind.key}" can have at most {MAX_ANALYSES} entries.')
    analyses = []
    for number, entry in enumerate(entries):
        with located(_place(recipe, (*place, number))):
            if not isinstance(entry, dict):
                raise InputError('Write an analysis as {"name": "...", ...}.')
            _refuse_keys(entry, "test", "variant")
            values = {**kind.from_recipe(entry, files), "test": "" if kind.spans_tests else files.test.id}
        analyses.append(_validated(settings_adapter(kind.key).validate_python, values, recipe, (*place, number)))
    return analyses


def _refuse_keys(values: dict[str, Any], *keys: str) -> None:
    """Refuse keys that saved settings have, but that a recipe does not."""
    for key in keys:
        if key in values:
            raise InputError(f'"{key}" is not a known key.')


def _validated(validate: Callable[[Any], T], values: dict[str, Any], recipe: Any, place: _Path) -> T:
    """Validate the `values` that stand at `place` in the recipe. An error names the place within them."""
    try:
        return validate(values)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        first["loc"] = (*place, *first["loc"])
        raise InputError(f"{_place(recipe, first['loc'])}: {explain(first)}") from None


def _parse(document: InputFile) -> dict[str, Any]:
    """Read a recipe's JSON, and check and remove its format number."""
    if not document.is_text:
        raise InputError("This is not a recipe, which is JSON text.")
    lines = dict(document.lines())
    try:
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
        recipe = json.loads(text, object_pairs_hook=_without_repeats, parse_int=_whole)
        if rb"\u0000" in json.dumps(recipe, ensure_ascii=False).encode():
            raise InputError(r"Text cannot hold the code \u0000.")
    except UnicodeEncodeError as error:
        raise InputError(f"The code \\u{ord(error.object[error.start]):x} is only half of a character.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply to be a recipe.") from None
    if not isinstance(recipe, dict) or recipe.pop("format", None) != FORMAT:
        raise InputError(f'This Cutline reads recipes that start with "format": {FORMAT}.')
    return recipe


def _whole(digits: str) -> int:
    if len(digits) > _MOST_DIGITS:
        raise InputError(f"The number {digits:.20}… is too long.")
    return int(digits)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise InputError(f'The key "{key}" is given twice in one place.')
        values[key] = value
    return values


def _read_tables(test: dict[str, Any], files: RecipeFolder) -> None:
    """Replace the paths of a test's bank, conversion tables, cuts and students by what the files hold."""
    if "bank" in test:
        with located("bank"):
            test["bank"] = files.bank(test["bank"])
    if isinstance(scale := test.get("scale"), dict):
        others = scale.get("other_forms")
        for holder in (scale, *(others if isinstance(others, list) else ())):
            if isinstance(holder, dict) and names_file(holder.get("table")):
                form = holder.get("form")
                with located("scale"):
                    holder["table"] = files.conversion(holder["table"], form if isinstance(form, str) else None)
    if isinstance(test.get("cuts"), dict) and "file" in test["cuts"]:
        with located("cuts"):
            test["cuts"] = _read_cuts(test["cuts"], scale, files)
    if isinstance(forms := test.get("forms"), dict):
        for name, ids in forms.items():
            if isinstance(ids, list):
                forms[name] = _as_ids(ids, test.get("bank", Bank()))
                _require_in_bank(name, forms[name], test.get("bank", Bank()))
    if isinstance(own := test.get("cuts"), dict) and "metric" in own and isinstance(sets := test.get("cut_sets"), list):
        test["cut_sets"] = [{"metric": own["metric"], **each} if isinstance(each, dict) else each for each in sets]
    if isinstance(population := test.get("population"), dict) and "file" in population:
        with located("cuts"):
            cuts = Cuts.checked(**test["cuts"]) if isinstance(test.get("cuts"), dict) else Cuts()
        with located("population"):
            by_table = isinstance(scale, dict) and "table" in scale
            test["population"] = _read_population(population, cuts, by_table, files)


def _read_cuts(entry: dict[str, Any], scale: Any, files: RecipeFolder) -> dict[str, Any]:
    """Read the cuts' file, and return their values. The recipe's own "levels" come before the file's."""
    own = {"levels": entry.pop("levels")} if "levels" in entry else {}
    cuts = files.cuts(entry)
    with suppress(InputError):  # a wrong scale is reported in its own place
        cuts = without_floor(cuts, Test.checked(name="Test", scale=scale).scale)
    return {**dict(cuts), **own}


def _as_ids(ids: list[Any], bank: Bank) -> list[Any]:
    """Turn the numbers in a form's list into ids, since they are naturally typed without quotes or leading zeros."""
    if not any(type(id_) is int for id_ in ids):
        return ids
    find_item = ItemFinder(bank)
    return [(item.id if (item := find_item(str(id_))) else str(id_)) if type(id_) is int else id_ for id_ in ids]


def _require_in_bank(form: str, ids: list[Any], bank: Bank) -> None:
    """Refuse a form that lists an unknown item, even if no analysis uses it, since reports describe every form."""
    known = {item.id for item in bank.items}
    if unknown := [id_ for id_ in ids if isinstance(id_, str) and id_ not in known]:
        raise InputError(f'Form "{form}": These items are not in the bank: {listed(unknown)}.')


def _read_population(population: dict[str, Any], cuts: Cuts, by_table: bool, files: RecipeFolder) -> dict[str, Any]:
    """Read a population's student file, and return the population's values with the students among them.

    `by_table` says that the test's scale scores are converted from raw scores, and so have no estimator.
    """
    named = {key: value for key, value in population.items() if key in _StudentFile.model_fields}
    source = _StudentFile.checked(**named)
    document = files.open(source, MAX_STUDENT_BYTES, "students")
    found = outline(document)
    score = source.score or require_score(found, cuts.metric)
    chosen = {key: value for key, value in named.items() if key in StudentColumns.model_fields}
    chosen["categories"] = found.usual_categories(score) if source.categories is True else source.categories or ()
    if source.categories is True and not chosen["categories"]:
        raise InputError(f'{document.name} has no columns such as "Algebra Score" and "Algebra SE" for "categories".')
    columns = found.usual_columns(score).edited(**{**chosen, "score": score})
    students = students_of(document, files.test, columns) if source.own_rows else read_students(document, columns)
    own = {key: value for key, value in population.items() if key not in named}
    metric = own.get("metric", found.metric_of(score) or cuts.metric)
    usual = {"metric": metric}
    if metric == "theta" and students.is_quadrature:
        usual["estimator"] = "true"
    elif "estimator" not in own and (metric == "theta" or (metric == "scale" and not by_table)):
        usual["estimator"] = _estimator(found.estimator_of(score, columns.se), document.name, files)
    return {**usual, **own, "students": students}


def _estimator(hint: EstimatorHint | None, name: str, files: RecipeFolder) -> str:
    """Give the estimator of a file whose recipe names none. Raises InputError if its headings raise a doubt."""
    if hint is None:
        files.note(f'{name}: The scores are taken as MLE estimates. If they are not, give the "estimator".')
        return "MLE"
    if not hint.settled:
        raise InputError(
            f'{name}: How were the scores estimated? The heading "{hint.heading}" suggests {hint.estimator}, but the '
            'headings do not settle it. Give "estimator" as "MLE", "WLE", "EAP" or "MAP".'
        )
    files.note(f'{name}: The scores are taken as {hint.estimator} estimates, from the heading "{hint.heading}".')
    return hint.estimator


def _place(recipe: Any, path: _Path) -> str:
    """Name a place in the recipe, such as: tests "Reading" > cuts. Parts of `path` that pydantic added are skipped."""
    words: list[str] = []
    for part in path:
        if isinstance(recipe, dict) and part in recipe:
            recipe = recipe[part]
            words.append(str(part))
        elif isinstance(recipe, list) and isinstance(part, int) and part < len(recipe):
            recipe = recipe[part]
            name = recipe.get("name") if isinstance(recipe, dict) else None
            words[-1] += f' "{name}"' if isinstance(name, str) else f" #{part + 1}"
    return " > ".join(words) or "recipe"
