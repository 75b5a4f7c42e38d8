import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from main import keep_freed_memory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads, as in the program
keep_freed_memory()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # there the offscreen platform finds no fonts, and would measure text as wide boxes
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(__file__).parents[1] / "resources" / "fonts"))

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    # pytest sets aside the filter that engine/assembly/solver.py has for this.
    config.addinivalue_line("filterwarnings", r"ignore:Unrecognized options detected. \{'threads'.* HiGHS verbatim")
    _keep_to_one_core()


def _keep_to_one_core():
    """Give each of pytest's processes a core of its own, where they fill the machine.

    Their threads would otherwise pass the interpreter lock from core to core, which costs a tenth of the time.
    """
    if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        if len(cores) == int(os.environ["PYTEST_XDIST_WORKER_COUNT"]):
            os.sched_setaffinity(0, {cores[int(worker.removeprefix("gw")) % len(cores)]})


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collect no garbage while the modules load, since nearly all that they make lasts."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_runtest_logstart():
    """Collect the last test's garbage and freeze the rest, so that the collector visits only the next test's objects.

    A pass over the libraries' objects and those of every test would take half a second.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def third_party():
    """The folder of third-party test data, which the project may not include."""
    folder = os.environ.get("CUTLINE_TEST_DATA", "")
    if not folder:
        pytest.skip("CUTLINE_TEST_DATA does not name the folder of third-party test data")
    if not Path(folder, "reference").is_dir():
        pytest.fail(f"CUTLINE_TEST_DATA names {folder}, which does not hold the third-party test data")
    return Path(folder)


@pytest.fixture(autouse=True)
def brief_retries(monkeypatch):
    """A file that a test holds for good is given up on quickly."""
    monkeypatch.setattr("engine.files.RETRY_SECONDS", 0.3)
