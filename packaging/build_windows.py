"""Build Cutline for Windows, into dist/. On Debian, start this with packaging/build-windows."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

import installers
from common import DIST, Failure
from freeze import TREE, freeze
from runtime import windows_runtime
from wine_prefix import fresh_wine, prefix_template, stop_on_interruption

MAKERS = {"setup": installers.make_setup, "msi": installers.make_msi, "zip": installers.make_zip}
STEPS = ("freeze", *MAKERS, "checksums")


def build(steps: list[str]) -> None:
    """Freeze the program, and wrap it as an installer, an MSI and a zip."""
    if "freeze" in steps:
        runtime = windows_runtime()
        if sys.platform == "win32":
            freeze(runtime, None)
        else:
            with fresh_wine(prefix_template(runtime)) as wine:
                freeze(runtime, wine)
        installers.remove_packages()
    DIST.mkdir(exist_ok=True)
    with ThreadPoolExecutor() as pool:
        for made in [pool.submit(make, TREE) for step, make in MAKERS.items() if step in steps]:
            made.result()
    if "checksums" in steps:
        installers.write_checksums()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS, help="do these steps, instead of all")
    stop_on_interruption()
    try:
        build(parser.parse_args().only)
    except Failure as failure:
        sys.exit(str(failure))
