"""Cutline from Python: run a project or a recipe, and read an item file.

These names are imported as `cutline`. Importing them loads no Qt and changes no environment variable. What the command
line would remark on, such as hidden rows that were read, is given as a `UserWarning`.
"""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd
from threadpoolctl import threadpool_limits

from engine import __version__
from engine.errors import InputError, located
from engine.importing.answers import Answers
from engine.importing.banks import load_bank
from engine.importing.export import canonical_rows
from engine.progress import Progress
from engine.project.files.outputs import result_tables
from engine.project.files.recipe import open_file
from engine.project.files.sharing import irreplaceable
from engine.project.run import bring_up_to_date, remarks
from resources import EXAMPLES

__all__ = ["InputError", "__version__", "example", "read_bank", "run"]


def run(path: str | PathLike[str]) -> dict[str, pd.DataFrame]:
    """Compute every analysis of a project or a recipe.

    Parameters
    ----------
    path : str or path-like
        A ``.cutline`` project, or a recipe in JSON. The file is not changed.

    Returns
    -------
    dict of str to pandas.DataFrame
        The tables that ``cutline run`` writes, each under its file's name without ``.csv``. A table has no rows where
        the project has no analysis of its kind. The figures are exact, and so are not for publication as they stand.

    Raises
    ------
    InputError
        If a file cannot be read, or an analysis cannot be run. The message names the place and the cause.

    References
    ----------
    Rudner, L. M. (2005). Expected classification accuracy. Practical Assessment, Research & Evaluation, 10(13).

    Examples
    --------
    The accuracy of Rudner's example, with exact standard errors and with interpolated ones:

    >>> import cutline
    >>> rows = cutline.run(cutline.example("maryland"))["classification"]
    >>> accuracy = rows.query("stat == 'accuracy' and key == 'all'").set_index("analysis")["value"]
    >>> accuracy.round(3).to_dict()
    {'exact': 0.808, 'interpolated': 0.774}
    """
    notes: list[str] = []
    project, saved = open_file(Path(path), notes.append)
    results = irreplaceable(project, saved)
    # The matrices are small. BLAS's threads would only compete with ours, and round differently on another computer.
    with threadpool_limits(1, user_api="blas"), located(Path(path).name):
        bring_up_to_date(project, results, Progress())
    _warn([*notes, *remarks(project, results)])
    return {Path(name).stem: table for name, table in result_tables(project, results).items()}


def read_bank(
    path: str | PathLike[str],
    *,
    D: float | None = None,
    model: Literal["gpcm", "grm"] | None = None,
    step_sign: Literal["b - d", "b + d", "absolute"] | None = None,
    companions: Sequence[str | PathLike[str]] = (),
    **answers: str | float | Mapping[str, str],
) -> pd.DataFrame:
    """Read the item parameters in a calibration program's file, or in any table.

    Parameters
    ----------
    path : str or path-like
        The item file.
    D : float, optional
        The scaling constant, usually 1 or 1.7. It is needed unless the file or its format settles it.
    model : {"gpcm", "grm"}, optional
        The model of the polytomous items, where the file does not name it.
    step_sign : {"b - d", "b + d", "absolute"}, optional
        How the step columns relate to b, where the file does not say.
    companions : sequence of str or path-like, optional
        Further files that hold the items' steps or attributes.
    **answers
        Any other key of a recipe's ``bank``, such as ``sheet`` or ``columns``.

    Returns
    -------
    pandas.DataFrame
        A row for each active item, as ``cutline bank`` prints it: ``id``, ``model``, ``a``, ``b``, ``c``, ``step1``
        and so on, and ``weight`` if any item has one. The slope ``a`` includes D, and steps are absolute.

    Raises
    ------
    InputError
        If the file cannot be read, or leaves open a question that is not answered. D is never guessed.

    References
    ----------
    Lord, F. M. (1980). Applications of item response theory to practical testing problems. Lawrence Erlbaum Associates.

    Examples
    --------
    >>> import cutline
    >>> bank = cutline.read_bank(cutline.example("act-like").with_name("pool.csv"), D=1.7)
    >>> len(bank), list(bank.columns[:5])
    (420, ['id', 'model', 'a', 'b', 'c'])
    """
    notes: list[str] = []
    given = Answers.checked(D=D, model=model, step_sign=step_sign, **answers)
    bank = load_bank(Path(path), companions=[Path(each) for each in companions], answers=given, tell=notes.append)
    _warn(notes)
    headings, rows = canonical_rows(bank)
    return pd.DataFrame(rows, columns=headings).astype(dict.fromkeys(headings[2:], float))


def example(name: str) -> Path:
    """Find the recipe of an example that ships with Cutline. Its input files are in the same folder.

    Parameters
    ----------
    name : str
        The example's folder, such as "maryland", "state" or "state/checks".

    Returns
    -------
    pathlib.Path
        The recipe, for `run`.

    Raises
    ------
    InputError
        If there is no such example. The message lists those that there are.

    Examples
    --------
    >>> import cutline
    >>> cutline.example("maryland").name
    'recipe.json'
    """
    recipes = {each.folder: each.recipe for each in EXAMPLES}
    if name not in recipes:
        raise InputError(f'There is no example named "{name}". The examples are {", ".join(recipes)}.')
    return recipes[name]


def _warn(notes: Sequence[str]) -> None:
    for note in notes:
        warnings.warn(note, UserWarning, stacklevel=3)
