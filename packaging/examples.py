"""Running the examples to reports, and comparing one copy of Cutline's results with another's."""

import re
import runpy
import sys
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from pypdf import PdfReader

from common import ROOT, require, run

EXAMPLES: list[str] = [each.folder for each in runpy.run_path(str(ROOT / "resources" / "__init__.py"))["EXAMPLES"]]
# One classifies and one simulates, and both are quick.
PAPER_EXAMPLES = ["maryland", "act-like"]
PROJECT = "Évaluation finale.cutline"
CLASSIFICATION_TOLERANCE = 1e-9

_CLASSIFICATION_KEYS = ["test", "analysis", "group", "stat", "key"]
_CONDITIONAL_KEYS = ["test", "analysis", "estimator", "stop", "scale", "n"]


def run_examples(cutline: Callable[..., str], resources: Path, out: Path, examples: list[str]) -> None:
    """Run each example to its reports, in a folder of `out`. `cutline` runs the command with the arguments given."""
    for example in examples:
        folder = out / example
        recipe = resources / "examples" / example / "recipe.json"
        said = cutline("run", recipe, "--out", folder, "--save", folder / PROJECT, *report_options(folder))
        finished, warned = re.search(f"Results are in .*{out.name}", said), re.search(r"\wWarning: ", said)
        require(finished and not warned, f"`cutline run` on {example} printed: {said}")


def report_options(folder: Path) -> list[str | Path]:
    """Give the options of `cutline run` that write a PDF, a Word and an Excel report in `folder`."""
    return [word for kind in ("pdf", "docx", "xlsx") for word in ("--report", folder / f"report.{kind}")]


def checkout_cutline(*words: str | Path) -> str:
    """Run the `cutline` command with the checkout's own code."""
    return run(sys.executable, ROOT / "main.py", *words)


def run_from_checkout(out: Path, examples: list[str]) -> None:
    """Run the examples with the checkout's own code, for another copy's results to be compared with."""
    run_examples(checkout_cutline, ROOT / "resources", out, examples)


def compare(actual: Path, expected: Path, examples: list[str]) -> str:
    """Say how closely two runs of `run_examples` agree. Raises Failure unless they do."""
    agreement = compare_numbers([(actual / example, expected / example) for example in examples])
    for example in examples:
        ours, theirs = _report_contents(actual / example), _report_contents(expected / example)
        require(ours == theirs, f"The reports of {example} have {ours}, and should have {theirs}.")
    return f"{agreement}; {describe_reports([actual / example for example in examples])}"


def compare_numbers(pairs: list[tuple[Path, Path]]) -> str:
    """Say how closely each pair of folders of result files agrees. Raises Failure unless they do."""
    exact, simulated = np.max([number_gaps(*pair) for pair in pairs], axis=0)
    require(exact <= CLASSIFICATION_TOLERANCE, f"Classification results differ by {exact:.1e}.")
    require(simulated <= 1, f"Simulation results differ by {simulated:.2f} Monte Carlo errors.")
    return f"classification within {exact:.0e}, simulation within {simulated:.0e} Monte Carlo errors"


def describe_reports(folders: list[Path]) -> str:
    """Count the pages, figures and sheets of the reports in these folders. Raises Failure if a count is zero."""
    contents = [_report_contents(folder) for folder in folders]
    totals = {name: sum(each[name] for each in contents) for name in contents[0]}
    require(all(totals.values()), f"The reports have {totals}.")
    return ", ".join(f"{count} {name}" for name, count in totals.items())


def number_gaps(actual: Path, expected: Path) -> tuple[float, float]:
    """Find the largest difference in classification, and the largest in simulation, in Monte Carlo errors.

    Both runs have the same seed, so they differ only where rounding changes a choice between items.
    """
    ours, theirs = _same_rows(actual, expected, "conditional.csv", _CONDITIONAL_KEYS)
    spreads = {"theta": "se", "bias": "se", "se": "se", "rmse": "se", "length_mean": "length_sd"}
    simulated = [
        _gap(ours[column], theirs[column], theirs[spread] / np.sqrt(theirs["n"].astype(float)))
        for column, spread in spreads.items()
    ]
    simulated_rows = len(theirs)
    ours, theirs = _same_rows(actual, expected, "classification.csv", _CLASSIFICATION_KEYS)
    require(simulated_rows or len(theirs), f"{expected} has no results.")
    return _gap(ours["value"], theirs["value"]), max(simulated)


def _same_rows(actual: Path, expected: Path, file: str, keys: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    ours, theirs = (pd.read_csv(folder / file, dtype=dict.fromkeys(keys, str)) for folder in (actual, expected))
    require(ours[keys].equals(theirs[keys]), f"{actual / file} does not have the rows of {expected / file}.")
    return ours, theirs


def _gap(ours: "pd.Series[float]", theirs: "pd.Series[float]", unit: "pd.Series[float] | float" = 1.0) -> float:
    """Measure the difference between two sets of numbers. One that is missing on one side only is an infinite gap."""
    differ = (ours != theirs) & ~(ours.isna() & theirs.isna())
    gaps = (ours - theirs).abs() / (unit + CLASSIFICATION_TOLERANCE)
    return float(np.max(gaps[differ].fillna(np.inf).to_numpy(float), initial=0))


@cache  # reading a long PDF takes seconds
def _report_contents(folder: Path) -> dict[str, int]:
    """Count what a folder's reports hold. Figures are counted in both PDF and Word, which draw them differently."""
    pdf = PdfReader(folder / "report.pdf")
    with zipfile.ZipFile(folder / "report.docx") as word, zipfile.ZipFile(folder / "report.xlsx") as excel:
        return {
            "PDF pages": sum(bool(page.extract_text().strip()) for page in pdf.pages),
            "PDF figures": _figures(pdf.root_object["/StructTreeRoot"]),
            "Word figures": sum(name.endswith(".png") for name in word.namelist()),
            "Excel sheets": sum(name.startswith("xl/worksheets/sheet") for name in excel.namelist()),
        }


def _figures(tag: object) -> int:
    node = tag.get_object() if hasattr(tag, "get_object") else tag
    if isinstance(node, dict):
        return int(node.get("/S") == "/Figure") + _figures(node.get("/K"))
    return sum(map(_figures, node)) if isinstance(node, list) else 0
