"""Tries input just past each limit of docs/limits.md, and just within those that bear on time or memory.

    python -m tests.benchmarks.bench_limits [WORD]

Each runs in a process of its own with 4 GB of address space, and its time is processor seconds beyond start-up. WORD
picks cases by name. It needs Linux and about 2 GB of free disk.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks import limit_inputs as make
from tests.benchmarks.limit_inputs import RUDNER, bank, named, recipe, spread, students, study
from tests.limits import ROWS, limit_of
from tests.workbooks import ods

CAP = 4 * 10**9
_ROOT = Path(__file__).parents[2]
_RUN = "sys.exit(main(['run', sys.argv[1], '--out', 'out', '--save', 'out/p.cutline']))"
# What only the window does.
_OPEN = "from engine.project.files.archive import *; save_project(Path('o.cutline'), *load_project(Path(sys.argv[1])))"
_CUTS = "from engine.importing.cuts import *; read_cuts(Path(sys.argv[1]), [f't{k}' for k in range(500)], 'theta')"
_DELIVERY = (
    "from engine.project.editing.delivery.preview import *; from engine.importing.delivery.sheets import *; "
    "Delivery(open_files(list(Path(sys.argv[1]).iterdir()), Progress()), Project()).preview(Choices())"
)
_SCRIPT = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, ({cap}, {cap}))
from main import InputError, main
try:
    {code}
except InputError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
finally:
    print(open("/proc/self/status").read())  # its own peak: rusage would count the parent's
"""


class Case(NamedTuple):
    """`make` writes an input of a size. Where that is only roughly met, sizes keep a `margin` from the limit.

    A refusal must say `cause`, by default the limit's number.
    """

    row: str
    make: Callable[[int], str]
    within: bool = False
    margin: float = 0
    cause: str = ""
    note: str = ""
    code: str = _RUN


def _lengths(count):
    return [{**stop, "items": k + 1} for k, stop in enumerate(named(count, rule="length"))]


def _field_test(items, last):
    return study(400, kinds=2, field_test={"where": {"kind": ["k0"]}, "items": items, "positions": [1, last]})


def _assembly(**settings):
    return recipe(bank=bank(2000), assemblies=named(1, **{"items": 40, "target": [[0, 6]], "rounds": 200, **settings}))


def _blueprint_table(count):
    file = make.write("table.csv", "grade,min,max", (f"{k % 500},0,30" for k in range(count)))
    return study(blueprint={"file": file, "grade": 3})


def _goals(items, rule):
    return study(items, selection="penalty", blueprint={"rules": [rule]})


def _cuts(count):
    return make.write("cuts.csv", "test,cut", (f"t{k % 500},{k}" for k in range(count)))


def _kept_logo(size):
    return make.manifest(report={"logo": base64.b64encode(b"\x89PNG".ljust(size)).decode()})


def _own_texts(count, length):
    return recipe(report={"paragraphs": [{"section": "Methods", "text": "x" * length}] * count})


def _labels(columns, values):
    groups = [{"column": c, "values": [{"value": v} for v in range(values)]} for c in range(columns)]
    return make.manifest(groups=groups)


def _spanning(tests, key, entry, **settings):
    path = Path(recipe(tests, **settings))
    path.write_text(json.dumps({**json.loads(path.read_text()), key: [{"name": "a", **entry}]}))
    return path.name


def _decision(tests, attempts):
    rule = {"rule": "composite", "passing": 0, "together": True, "attempts": attempts, "correlations": 0.6}
    return _spanning(tests, "decisions", {"tests": [f"t{k}" for k in range(tests)], **rule})


def _item_analysis(items, length):
    rows = (f"s{s},i{(s * length + k) % items},{int(k < s % length)}" for s in range(1000) for k in range(length))
    return recipe(bank=bank(items), item_analyses=named(1, responses=make.write("r.csv", "student,item,score", rows)))


def _parameter(size):
    return recipe(bank={"file": make.write("items.csv", "id,a,b", [f"i,1,{size}"]), "D": 1})


def _scenario(tests=1, levels=1, amount=1):
    return _spanning(tests, "scenarios", {"levels": ["Level 2"] * levels, "by": "sems", "amount": amount})


_handled = partial(Case, within=True)
CASES = [
    _handled("Tests in a project", recipe),
    _handled("Analyses of each", lambda n: recipe(classifications=named(n, **RUDNER))),
    _handled("Forms", lambda n: recipe(bank=bank(), forms={f"{k}": ["i1", "i2"] for k in range(n)})),
    _handled("Named sets", lambda n: recipe(cut_sets=named(n, values=[0.5]))),
    _handled("Files that are imported together", make.delivered_files, code=_DELIVERY),
    Case("All those files", lambda n: make.delivered_files(4, size=n // 4 + 1), code=_DELIVERY),
    _handled("Sheets in those files", make.delivered_sheets, code=_DELIVERY),
    _handled("Tables in those sheets", make.delivered_tables, code=_DELIVERY),
    Case("Characters in a name", lambda n: recipe(name="x" * n)),
    Case("Characters in a test's", lambda n: recipe(description="x" * n)),
    Case("Size of a number", lambda n: recipe(cuts={"values": [n]})),
    _handled("A project, unpacked", make.large_project, code=_OPEN),
    _handled("A project's settings", make.manifest),
    _handled("A recipe", lambda n: recipe(padding=n)),
    _handled("A file of students", lambda n: students(n // 1000, padding=986), margin=0.002),
    _handled("A file of students", make.student_workbook, margin=0.03, note="xlsx"),
    _handled("Any other table", lambda n: recipe(bank=bank(n // 10_000, padding=9975)), margin=0.005),
    Case("Any other table", lambda n: make.item_workbook(n // 700, 26), margin=0.05, note="xlsx"),
    _handled("Rows of a table,", students),
    _handled("Rows of a file with", make.long_responses),
    _handled("Responses in one", make.adaptive_records),
    _handled("Columns", lambda n: students(500, n - 4)),
    _handled("Cells in", make.responses),
    Case("Cells of a sheet", lambda n: recipe(bank={"file": str(ods("far.ods", -(-n // 100), 100))}), note="ods"),
    Case("Rows above", lambda n: recipe(bank=bank(titles=n - 1))),
    Case("Tests made", lambda n: recipe(bank=bank(n, kinds=n, split_by="kind"))),
    _handled("Rows of a table of several", _cuts, code=_CUTS),
    _handled("Rows of a sheet of several", make.stacked_conversions),
    _handled("Files of steps", lambda n: recipe(bank={**bank(), "with": [make.attributes(30)] * n})),
    Case("Codes for no", lambda n: make.responses(600, no_response=list(range(2, n + 2)))),
    Case("Columns", lambda n: make.item_workbook(500, n), note="xlsx"),
    Case("Cells of a sheet", make.stray_cell, note="xlsx"),
    Case("A logo's file", lambda n: make.logo(size=n)),
    _handled("Pixels", make.logo, cause="50 million"),
    Case("A logo as", _kept_logo, cause="4000000 characters"),
    _handled("A Word file for its styles", lambda n: make.word_file(unused=n), margin=0.01),
    _handled("Text of that Word file, unpacked", lambda n: make.word_file(text=n), margin=0.02),
    _handled("Word styles as they are kept in the project", lambda n: make.word_file(header=n), margin=0.05),
    Case("A chapter's number", lambda n: recipe(report={"chapter": n})),
    Case("Texts of your own in a report", lambda n: _own_texts(n, 1)),
    Case("Characters in a text of your own", partial(_own_texts, 1), cause="20000 characters"),
    Case("Labelled group columns", lambda n: _labels(n, 1)),
    Case("Labelled values in a group column", partial(_labels, 1)),
    _handled(
        "Items in a bank",
        lambda n: recipe(bank=bank(n), classifications=[{"name": "r", "method": "rudner"}]),
        note="classified",
    ),
    _handled("Items in a bank", study, note="simulated"),
    _handled("Items in a bank", partial(make.item_workbook, columns=17), note="xlsx"),
    _handled("Steps", partial(study, 300)),
    Case("Size of an item", _parameter),
    Case("Weight of", lambda n: recipe(bank={"file": make.write("items.csv", "id,b,weight", [f"i,0,{n}"]), "D": 1})),
    _handled("Points on a form", lambda n: recipe(bank=bank(n), classifications=named(1, method="lee"))),
    _handled("Rows of a conversion", make.conversion),
    _handled("Cuts", lambda n: recipe(cuts={"values": spread(n)})),
    _handled("Typed", lambda n: recipe(classifications=[{**RUDNER, "se": [[x, 1] for x in spread(n)]}])),
    _handled("Group columns", lambda n: students(groups=[2] * n)),
    Case("Values in a group", lambda n: students(groups=[n])),
    _handled("Groups in all", lambda n: students(groups=[200, 200, n - 400])),
    Case("Characters in a group's", lambda n: students(label=n)),
    Case("Values that are combined", lambda n: recipe(**make.combined_values(n))),
    Case("Bands", lambda n: recipe(report={"ranges": {"bands": [[20 + k, 10] for k in range(n)]}})),
    _handled("Effective", make.effective_length, margin=0.01),
    _handled("Groups times", make.guo_products, margin=0.25, cause="too wide"),
    _handled("Simulees in", lambda n: study(simulees={"count": n})),
    _handled("Points of the simulees'", lambda n: study(simulees={"grid": [-3, 3, n], "replications": 5})),
    _handled("Items in an adaptive", lambda n: study(1000, stops=[{"rule": "length", "items": n}])),
    _handled("Stopping", lambda n: study(stops=_lengths(n))),
    _handled("Segments", lambda n: study(200, stops=[], segments=named(n, items=2))),
    _handled("Field-test items", lambda n: _field_test(n, 200)),
    Case("Values listed", lambda n: study(off_grade={"above": {"kind": list(range(n))}})),
    _handled("The last position", lambda n: _field_test(5, n)),
    _handled("Sub-pools", lambda n: study(200, kinds=2, sub_pools=named(n, where={"kind": ["k0"]}))),
    _handled("Reporting", lambda n: study(200, kinds=n, subscores="kind")),
    _handled("Points of the scoring", lambda n: study(bounds=[-n / 8, n / 8]), margin=0.01, cause="too far apart"),
    _handled("Rules", lambda n: make.blueprint(f"ID == 'i{k % 30}'" for k in range(n))),
    _handled("Rows of a blueprint table", _blueprint_table),
    _handled("Limits that a vendor's", lambda n: _goals(n, {"kind": "amount", "each": "Item id", "maximum": 1})),
    Case("A rule's weight", lambda n: _goals(30, {"kind": "amount", "minimum": 1, "weight": n})),
    _handled("The shortlist", lambda n: study(2000, selection="consortium", consortium={"shortlist": n})),
    Case("Alternatives", lambda n: make.blueprint([" | ".join(["ID == 'i1' & kind == 'k0'"] * n)])),
    _handled("A blueprint's limits", make.overlapping),
    _handled("Anchors in a link", lambda n: _spanning(2, "links", {"old": "t0", "new": "t1"}, bank=bank(n))),
    _handled("Tests in a decision", lambda n: _decision(n, 10)),
    _handled("Attempts at a decision", partial(_decision, 8)),
    _handled("Items of a form in an item", lambda n: _item_analysis(n, n)),
    _handled("Items of an adaptive pool", lambda n: _item_analysis(n, 40)),
    _handled("Tests in a scenario", _scenario),
    Case("Levels whose cuts", lambda n: _scenario(levels=n)),
    Case("SEMs by which", lambda n: _scenario(amount=n)),
    _handled("Designs", make.comparison),
    _handled("Simulees for", partial(make.comparison, 2)),
    _handled("Stages of a multistage", lambda n: make.panel([1, *[3] * (n - 1)])),
    _handled("Modules in a stage", lambda n: make.panel([1, n])),
    _handled("Paths through", lambda n: make.panel([1, 4, 5, 5 + (n > 100)], items=75, every_route=True)),
    _handled("Score points on a path", lambda n: make.panel([1, 3, 3], items=-(-n // 3))),
    _handled("True θs in a panel's", lambda n: make.panel([1, 3], grid=[-4, 4, n])),
    _handled("Parallel forms", lambda n: _assembly(forms=n)),
    _handled("Length of an assembled", lambda n: _assembly(items=n)),
    _handled("Points of an assembly's", lambda n: _assembly(target=[[theta, 5] for theta in spread(n)])),
    Case("Rounds of", lambda n: _assembly(rounds=n)),
    Case("Time limit", lambda n: _assembly(seconds=n)),
    _handled("New items", lambda n: make.plan(items=n)),
    _handled("Categories", lambda n: make.plan(n, attribute="kind")),
]
# No input shows beforehand that it will take the solver too long, and a pool is not refused.
UNTRIED = {"One exact", "Active items"}


def run(file, code=_RUN):
    """The exit status, processor seconds, peak MB and what was said."""
    script = _SCRIPT.format(cap=CAP, code=code)
    command, environment = [sys.executable, "-c", script, file], {**os.environ, "PYTHONPATH": str(_ROOT)}
    before = sum(os.times()[2:4])
    child = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    peak = int(child.stdout.partition("VmHWM:")[2].partition("kB")[0] or 0) * 1024 / 1e6
    return child.returncode, sum(os.times()[2:4]) - before, peak, " ".join(child.stderr.split())


def met(case, past, start_up):
    limit = limit_of(case.row)
    step = round(case.margin * limit)
    status, seconds, peak, said = run(case.make(limit + (step or 1) if past else limit - step), case.code)
    seconds = max(seconds - start_up, 0)
    causes = [case.cause] if case.cause else [f" {limit}", f" {limit:,}", f" {limit // 10**6:,} MB"]
    good = status == 2 and seconds < 2 and any(cause in said for cause in causes) if past else status == 0
    side, target = ("past", "refused in 2 s") if past else ("within", "handled")
    figures = f"{seconds:5.1f} s {peak:5.0f} MB  target: {target:14}"
    print(f"{name_of(case):46} {side:6} {figures} {'' if good else f'MISSED {said[-250:]}'}", flush=True)
    return good


def name_of(case):
    return f"{ROWS[case.row]} {case.note}"


if __name__ == "__main__":
    word = "".join(sys.argv[1:2]).casefold()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
        os.environ["PYTHONPYCACHEPREFIX"] = scratch
        start_up = min(run("missing.json")[1] for _ in range(3))
        chosen = [case for case in CASES if word in name_of(case).casefold()]
        outcomes = [met(case, past, start_up) for case in chosen for past in (True, False)[: 1 + case.within]]
    print(f"Missed: {outcomes.count(False)} of {len(outcomes)} (target 0)")
    sys.exit(not all(outcomes))
