"""Build for Windows, then install and use the result under Wine. Start this with packaging/check-windows."""

import argparse
import os
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import check_packages as packages
from build_windows import build
from check_contents import check_contents, check_dist
from check_packages import LINUX_RESULTS, RESULTS, example_project, portable_folder
from check_upgrade import check_msi_over, check_setup_over, earlier_packages
from check_wheel import check_git_url, check_wheel
from check_window import check_sign_out, check_unexpected_errors, time_start
from common import ROOT, Failure, emptied, run
from examples import EXAMPLES, PAPER_EXAMPLES, run_from_checkout
from runtime import windows_runtime
from wine_prefix import Wine, fresh_wine, prefix_template, stop_on_interruption

PARTS = ("build", "setup", "msi", "zip", "wheel", "tests")
SUMMARY = RESULTS / "summary.txt"

# Wine 8 aborts in CopyFile2, which tests reach through shutil.copytree. Without it, shutil copies by itself.
_PYTEST = "import _winapi, pytest; del _winapi.CopyFile2; raise SystemExit(pytest.main())"


class Check:
    """Runs steps, and keeps going after a failure wherever later steps do not depend on it."""

    def __init__(self) -> None:
        self.failed = False

    def say(self, line: str) -> None:
        print(line, flush=True)
        with SUMMARY.open("a", encoding="utf-8") as summary:
            print(line, file=summary)

    def step(self, name: str, work: Callable[[], object]) -> bool:
        began, passed = time.monotonic(), False
        try:
            outcome, passed = work(), True
        except Exception as error:
            outcome = f"\n{error if isinstance(error, Failure) else traceback.format_exc()}"
            self.failed = True
        detail = f": {outcome}" if isinstance(outcome, str) else ""
        self.say(f"{'ok' if passed else 'FAILED':6} {time.monotonic() - began:4.0f} s  {name}{detail}")
        return passed


def run_tests(runtime: Path, selection: str, wine: Wine) -> str:
    """Run the tests that pytest's argument `selection` picks, on the Windows Python under Wine."""
    data = os.environ.get("CUTLINE_TEST_DATA")
    variables = {"CUTLINE_TEST_DATA": wine.path(Path(data).resolve())} if data else {}
    command = (runtime / "python.exe", "-c", _PYTEST, "-p", "no:cacheprovider", "--tb=short", selection)
    return wine.run(*command, folder=ROOT, variables=variables).splitlines()[-1]


def examples_for(parts: list[str]) -> list[str]:
    """List the examples whose results on Linux these parts compare theirs with."""
    used = {"setup": EXAMPLES, "msi": EXAMPLES[:1], "zip": EXAMPLES[:1], "wheel": PAPER_EXAMPLES}
    return [example for example in EXAMPLES if any(example in used.get(part, []) for part in parts)]


def check_all(check: Check, parts: list[str], earlier: tuple[Path, Path] | None) -> None:
    """Run the chosen `parts` of the check. `earlier` is an earlier release's installer and MSI, to upgrade from."""
    if not check.step("Windows Python and Wine prefix", lambda: prefix_template(windows_runtime())):
        return
    runtime = windows_runtime()
    template = prefix_template(runtime)

    def in_fresh_wine(name: str, work: Callable[[Wine], object]) -> bool:
        def inside() -> object:
            with fresh_wine(template) as wine:
                return work(wine)

        return check.step(name, inside)

    def from_source() -> None:
        check.step("Wheel", partial(check_wheel, LINUX_RESULTS))
        check.step("Git URL", partial(check_git_url, LINUX_RESULTS))

    def packages_are_built() -> bool:
        if "build" not in parts:
            return True
        return (
            check.step("Freeze", partial(build, ["freeze"]))
            and check.step("Contents", check_contents)
            and check.step("Installer, MSI and zip", partial(build, ["setup", "msi", "zip", "checksums"]))
            and check.step("Sizes and checksums", check_dist)
        )

    with fresh_wine(template) as portable:
        with ThreadPoolExecutor(len(PARTS)) as pool:
            if "tests" in parts:
                for name, selection in (("Window", "tests/ui"), ("Other", "--ignore=tests/ui")):
                    pool.submit(in_fresh_wine, f"{name} tests under Wine", partial(run_tests, runtime, selection))
            built = pool.submit(packages_are_built)
            reference = partial(run_from_checkout, LINUX_RESULTS, examples_for(parts))
            has_reference = check.step("Examples on Linux", reference)
            if has_reference and "wheel" in parts:
                pool.submit(from_source)
            if not (built.result() and has_reference):
                return
            if "setup" in parts:
                pool.submit(in_fresh_wine, "Installer: install, examples, window, uninstall", packages.check_setup)
                in_fresh_wine("Installer: upgrade in a chosen folder", packages.check_setup_upgrade)
                in_fresh_wine("Installer: an old Windows is refused", packages.check_setup_on_old_windows)
                if earlier:
                    in_fresh_wine("Installer: upgrade from a release", partial(check_setup_over, earlier[0]))
            if "msi" in parts:
                in_fresh_wine("MSI: an old Windows is refused", packages.check_msi_on_old_windows)
                in_fresh_wine("MSI: upgrade, example, window, uninstall", packages.check_msi)
                if earlier:
                    in_fresh_wine("MSI: upgrade from a release", partial(check_msi_over, earlier[1]))
            unpacked = "zip" in parts and check.step("Zip: example, window", partial(packages.check_zip, portable))
            if unpacked:
                check.step("SPSS, SAS and Stata files are read", partial(packages.check_data_files, portable))
                where = (portable, portable_folder(portable))
                errors = partial(check_unexpected_errors, *where, RESULTS / "error")
                check.step("Unexpected errors give a dialog and a log", errors)
                check.step("Signing out keeps unsaved work", partial(check_sign_out, *where, example_project(portable)))
        if unpacked:  # timed last, when nothing else of this check is running
            check.step("Window appears", partial(time_start, portable, portable_folder(portable)))


def main() -> int:
    parser = argparse.ArgumentParser("packaging/check-windows", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="do these parts, instead of all")
    parser.add_argument("--earlier", type=Path, metavar="FOLDER", help="an earlier release's installer and MSI")
    options = parser.parse_args()
    try:
        earlier = earlier_packages(options.earlier) if options.earlier else None
    except Failure as failure:
        parser.error(str(failure))
    stop_on_interruption()
    emptied(RESULTS)
    check, began = Check(), time.monotonic()
    check.say(f"Cutline {run('git', 'describe', '--always', '--dirty').strip()}: {', '.join(options.only)}")
    check_all(check, options.only, earlier)
    check.say(f"{'FAILED' if check.failed else 'Passed'} in {time.monotonic() - began:.0f} s. See {RESULTS}")
    return int(check.failed)


if __name__ == "__main__":
    sys.exit(main())
