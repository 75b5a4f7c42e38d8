"""Shadow tests beside their targets, release 0.2.0 and an exact solve: python -m tests.benchmarks.bench_blueprint

Each study is a recipe that is run from the command line, so its time includes start-up, the burn-in of the exposure
ceiling, second tests and the simulees at the cuts. The third-party pools are read from CUTLINE_TEST_DATA. The random
pools and blueprints are new in every run, unless a seed is given.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pandas as pd

import resources
from engine.assembly.settings import PassageSize
from engine.errors import InputError
from engine.importing.banks import load_bank
from engine.importing.blueprints import BlueprintFile
from engine.importing.export import export_bank
from tests.blueprints import POOLS, Driver, load_pool, shares_of_exact
from tests.random_designs import crossed_design, random_design

CHECKOUT = resources.ROOT.parent
RELEASE = "2212a9d"  # 0.2.0
PARTS = ("pools", "crossed", "search", "random")
CEILING = {"rule": "eligibility", "max_rate": 0.25}


class Bench:
    def __init__(self, folder, release, exact_simulees):
        self.folder, self.exact_simulees, self.programs = folder, exact_simulees, {"now": CHECKOUT}
        if Path(release).is_dir():
            self.programs["0.2.0"] = Path(release).resolve()
        elif release != "none":
            subprocess.run(["git", "archive", "-o", folder / "release.zip", release], cwd=CHECKOUT, check=True)
            with zipfile.ZipFile(folder / "release.zip") as archive:
                archive.extractall(folder / "release")
            self.programs["0.2.0"] = folder / "release"

    def run(self, program, test):
        """Seconds by the clock and of the processor, which Windows reports as 0, and the folder of the results."""
        recipe, out = self.folder / "recipe.json", Path(tempfile.mkdtemp(dir=self.folder))
        recipe.write_text(json.dumps({"format": 1, "tests": [test]}))
        start, used = time.perf_counter(), sum(os.times()[2:4])
        command = [sys.executable, "-E", "main.py", "run", recipe, "--out", out]
        subprocess.run(command, cwd=program, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start, sum(os.times()[2:4]) - used, out

    def study(self, title, test, *, with_release=True):
        """Run a test's simulation in each program, and return the seconds that each took."""
        print(title, flush=True)
        times, count = {}, test["simulations"][0]["simulees"]["count"]
        for name, program in self.programs.items() if with_release else [("now", CHECKOUT)]:
            times[name], processor, out = self.run(program, test)
            rules, precision, exposure, forced = (
                pd.read_csv(out / f"cat_{table}.csv") for table in ("blueprint", "precision", "exposure", "forced")
            )
            print(
                f"  {name:<6}{times[name]:6.1f} s ({processor:.1f} of the processor), "
                f"{times[name] / count * 1e3:.1f} ms a simulee; "
                f"{(rules['met'] / rules['tests']).min():.1%} on blueprint; "
                f"highest unforced exposure {exposure['rate'][~exposure['id'].isin(forced.get('id', ()))].max():.3f}; "
                f"RMSE {precision['rmse'].iloc[0]:.3f}",
                flush=True,
            )
        return times

    def information(self, bank, blueprint, length):
        if not self.exact_simulees:
            return
        try:
            shares = shares_of_exact(Driver(bank, blueprint, length), self.exact_simulees)
        except InputError:
            print("  exact  The solver ran out of time.")
            return
        print(
            f"  exact  {shares.size} shadow tests have {shares.mean():.1%} of the exact ones' information, "
            f"{shares.mean(axis=0).min():.1%} at the worst item; {(shares >= 0.95).mean():.1%} of them have 95% or "
            f"more, and the worst has {shares.min():.1%}",
            flush=True,
        )

    def written(self, bank, blueprint, length, count, **settings):
        """A recipe's test for a design that is not in files yet."""
        export_bank(bank, self.folder / "bank.csv")
        rules = [rule.model_dump(mode="json", exclude_defaults=True) | {"kind": rule.kind} for rule in blueprint.rules]
        own = {"blueprint": {"rules": rules, "passages": blueprint.passages}}
        return recipe_test({"file": str(self.folder / "bank.csv")}, length, count, **own, **settings)


def recipe_test(bank, length, count, **settings):
    stops = [{"rule": "length", "items": length}]
    study = {"name": "study", "simulees": {"count": count}, "estimators": ["EAP"], "stops": stops, "exposure": CEILING}
    cuts = {"metric": "theta", "values": [-0.9, 0.1, 1.1]}
    return {"name": "Test", "bank": bank, "cuts": cuts, "simulations": [study | settings]}


def example(folder):
    """The one test of the recipe in a folder, with whole paths to its files."""
    (test,) = json.loads((folder / "recipe.json").read_text())["tests"]
    bank, (study,) = test["bank"], test["simulations"]
    bank |= {"file": str(folder / bank["file"]), "with": [str(folder / name) for name in bank.get("with", ())]}
    study["blueprint"] = str(folder / study["blueprint"])
    return test


def pools(bench, data):
    folder = data / "examples" / "consortium"
    test, bank = example(folder), load_bank(folder / "pool.csv")
    blueprint = BlueprintFile(folder / "constraints.csv").blueprint(bank)
    bench.study("The consortium's recipe: target 15 s", test)
    bench.information(bank, blueprint, 40)
    test["simulations"][0]["blueprint"] = str(folder / "blueprint-table.csv")
    bench.study("The same with each passage's limits, which 0.2.0 cannot read", test, with_release=False)
    limits = PassageSize(minimum_from="StimMin", maximum_from="StimMax")
    bench.information(bank, blueprint.edited(rules=(*blueprint.rules, limits)), 40)
    for name, target in (("science", 2), ("reading", 4)):
        pool, constraints, *others = (str(data / "formats" / "testdesign" / f"{stem}.csv") for stem in POOLS[name])
        test = recipe_test({"file": pool, "with": others}, 30, 5000, blueprint=constraints)
        bench.study(f"TestDesign's {name} pool, 5,000 simulees: target {target} ms, goal 1 ms", test)
        bench.information(*load_pool(data, name), 30)


def crossed(bench):
    for label, exposure in (("no exposure control", None), ("a ceiling", CEILING)):
        small, large = (
            bench.study(
                f"Strand by DOK, {size:,} items, {label}", bench.written(*crossed_design(size), 5000, exposure=exposure)
            )
            for size in (1000, 10_000)
        )
        print("The larger bank's cost: target 2;", *(f"{name} {large[name] / small[name]:.1f};" for name in small))
    bench.information(*crossed_design(10_000))


def search(bench):
    print("A length search on the reading example, under its blueprint and ceiling: target 30 s")
    test = example(resources.ROOT / "examples" / "reading")
    test["simulations"][0]["simulees"]["count"] = 100  # the search draws its own
    test["searches"] = [{"name": "search", "simulation": "operational", "goal": {"accuracy": 0.8}, "free_length": True}]
    for name, program in bench.programs.items():
        seconds, processor, out = bench.run(program, test)
        tried = len(pd.read_csv(out / "search_curves.csv"))
        print(f"  {name:<6}{seconds:6.1f} s ({processor:.1f} of the processor), {tried} lengths", flush=True)


def at_random(bench, seed, count):
    for number in range(seed, seed + count):
        bank, blueprint, length = design = random_design(number)
        passages = ", with passages" if blueprint.passages else ""
        title = f"Seed {number}: {length} of {len(bank.items):,} items, {len(blueprint.rules)} rules{passages}"
        bench.study(f"{title}, 1,000 simulees", bench.written(*design, 1000))
        bench.information(*design)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--release", default=RELEASE, help="the folder or git revision of release 0.2.0, or none")
    parser.add_argument("--exact", type=int, default=6, help="the simulees whose shadow tests are solved exactly too")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="of the first random design")
    parser.add_argument("--designs", type=int, default=4, help="the number of random designs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.release, options.exact)
        if "pools" in options.only and (data := os.environ.get("CUTLINE_TEST_DATA")):
            pools(bench, Path(data).resolve())
        if "crossed" in options.only:
            crossed(bench)
        if "search" in options.only:
            search(bench)
        if "random" in options.only:
            at_random(bench, options.seed, options.designs)


if __name__ == "__main__":
    main()
