"""Simulation speed and memory, beside mirt 1.2.0 (`uv pip install --group benchmarks`).

python -m tests.benchmarks.bench_cat
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from mirt.cat import CATEngine, ContentArea, ContentBlueprint, Randomesque
from mirt.models import ThreeParameterLogistic

from engine.analyses.kind import RunContext
from engine.analyses.results import compute
from engine.analyses.simulation.kind import SIMULATIONS
from engine.cat.simulate import simulate
from engine.model.parts import items_of
from engine.progress import Cancelled, Progress
from engine.project.files.recipe import load_recipe
from resources import ROOT
from tests import oracle
from tests.studies import study

EXAMPLE = ROOT / "examples/act-like/recipe.json"
PROJECT = load_recipe(EXAMPLE)
(TEST,) = PROJECT.tests
THIRTY = {"simulees": {"grid": [-4, 4, 21], "replications": 1000}, "stops": [{"rule": "length", "items": 30}]}


def best(work, times=5):
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def ours(items, estimators, times=5, **settings):
    """Seconds a test, with tables and summaries included."""
    design = study(items, estimators=estimators, **{**THIRTY, **settings})
    design = replace(design, raw_form=design.items.subset(np.arange(60)))
    return best(partial(simulate, design), times) / design.settings.simulees.count / len(estimators)


def peer(method, replications, **options):
    pool = items_of(TEST)
    model = ThreeParameterLogistic(len(pool))
    model.set_parameters(discrimination=pool.slope, difficulty=pool.steps[0], guessing=pool.guessing)
    model._is_fitted = True
    limits = {"se_threshold": 1e-9, "min_items": 30, "max_items": 30, "n_quadpts": 121, "theta_bounds": (-5, 5)}
    engine = CATEngine(model, scoring_method=method, seed=1, **limits, **options)
    return best(partial(engine.run_batch_simulation, np.linspace(-4, 4, 21), replications), 2) / 21 / replications


def beside(name, own, other, target):
    print(f"{name}: {own * 1e6:.1f} us a test, mirt {other * 1e3:.2f} ms: {other / own:.0f} times (target {target})")


def command_line(recipe):
    """Seconds and peak megabytes of a whole `cutline run`."""
    code = "import main, sys; main.main(sys.argv[1:]); print(*[s for s in open('/proc/self/status') if 'VmHWM' in s])"
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", code, "run", recipe, "--out", folder], capture_output=True, check=True
        )
    return time.perf_counter() - start, int(done.stdout.split()[-2]) / 1024


def slowest_cancel(recipe):
    """Seconds from Cancel until the study has stopped, at several moments of a long run."""
    project = load_recipe(recipe)
    simulation, delays = SIMULATIONS.of(project, project.tests[0])[0].edited(simulees={"count": 1_000_000}), []
    for moment in (0.05, 0.3, 1, 2.5):
        progress = Progress()
        threading.Timer(moment, progress.cancel).start()
        start = time.perf_counter()
        with contextlib.suppress(Cancelled):
            compute(project, simulation, RunContext(progress))
        delays.append(time.perf_counter() - start - moment)
    return max(delays)


def main():
    seconds = best(lambda: compute(PROJECT, SIMULATIONS.of(PROJECT, TEST)[0]))
    print(f"The paper's study, 252,000 tests: {seconds:.2f} s (target 0.5)")
    print(f"  by the command line, with start-up: {min(command_line(EXAMPLE)[0] for _ in range(3)):.2f} s (target 1.5)")

    for recipe in (EXAMPLE, ROOT / "examples/reading/recipe.json"):
        print(f"Cancel, {recipe.parent.name}: {slowest_cancel(recipe):.2f} s (target 0.5)")

    pool, mixed = list(TEST.bank.items), oracle.random_items(np.random.default_rng(1), 5000)
    for name, method, replications, target in (("EAP", "EAP", 100, 50), ("MLE", "ML", 4, 700), ("MAP", "MAP", 4, 700)):
        own, other = ours(pool, [name]), peer(method, replications)
        beside(f"30 items, {name}", own, other, target)
    for estimators in (["MLE"], ["WLE"], ["EAP"], ["MAP"], ["MLE", "WLE", "EAP", "MAP"]):
        small, large = ours(pool, estimators), ours(mixed, estimators)
        print(f"5,000 mixed, {' '.join(estimators)}: {large * 1e6:.1f} us, {large / small:.1f} times (target 3)")

    areas = [item._replace(attributes=("ABC"[k % 3],)) for k, item in enumerate(pool)]
    rules = [
        {"kind": "amount", "where": [[{"attribute": "area", "values": [a]}]], "minimum": 10, "maximum": 10}
        for a in "ABC"
    ]
    own = ours(
        areas,
        ["EAP"],
        2,
        blueprint={"rules": rules},
        attribute_names=("area",),
        exposure={"rule": "randomesque", "items": 5},
    )
    content = ContentBlueprint([ContentArea(a, set(range(k, len(pool), 3)), 10, 10) for k, a in enumerate("ABC")])
    other = peer("EAP", 3, exposure_control=Randomesque(5, seed=1), content_constraint=content)
    beside("Randomesque with three areas", own, other, 200)

    recipe = json.loads(EXAMPLE.read_text(encoding="utf-8"))
    (test,) = recipe["tests"]
    test["bank"]["file"], test["scale"]["table"] = (
        str(EXAMPLE.with_name(name)) for name in ("pool.csv", "conversion.csv")
    )
    test["simulations"][0]["simulees"] = {"count": 1_000_000}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "r.json").write_text(json.dumps(recipe), encoding="utf-8")
        seconds, megabytes = command_line(Path(folder, "r.json"))
    print(f"A million simulees under all twelve conditions: {seconds:.0f} s, {megabytes:.0f} MB (target 1,000)")


if __name__ == "__main__":
    main()
