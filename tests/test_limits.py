"""docs/limits.md states every limit that the engine has, at its present value."""

import re
from pathlib import Path

from tests.benchmarks.bench_limits import CASES, UNTRIED
from tests.limits import ROWS, limit_of

ROOT = Path(__file__).parents[1]


def test_every_limit_has_a_row():
    found = {
        ".".join([*file.relative_to(ROOT / "engine").with_suffix("").parts, name])
        for file in (ROOT / "engine").rglob("*.py")
        for name in re.findall(r"^(?:\w+, )*(MAX_\w+)[\w, ]* =", file.read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert found == set(ROWS.values())


def test_every_row_has_its_limits_value():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = {}
    for label, number, unit in re.findall(r"^\| (.+) \| ([\d,]+) ?(\w*) \|$", page, re.MULTILINE):
        (row,) = filter(label.startswith, ROWS)
        stated[row] = int(number.replace(",", "")) * (10**6 if unit == "MB" else 1)
    assert stated == {row: limit_of(row) for row in ROWS}


def test_the_benchmark_tries_every_limit():
    assert {case.row for case in CASES} == ROWS.keys() - UNTRIED
