"""Using the frozen Cutline's real window under Wine, from outside, by keyboard."""

import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from PIL import ImageGrab

from common import require, run
from wine_prefix import Wine

T = TypeVar("T")

START_LIMIT_S = 3.0
_START_TRIES = 5
_PATIENCE_S = 300


def wait_until(holds: Callable[[], T | None], what: str) -> T:
    """Wait until a condition holds. Raises Failure, naming `what`, if it never does."""
    deadline = time.monotonic() + _PATIENCE_S
    while not (value := holds()):
        require(time.monotonic() < deadline, f"Waited {_PATIENCE_S} s in vain for {what}.")
        time.sleep(0.05)
    return value


class Program:
    """A running Cutline.exe."""

    def __init__(self, wine: Wine, process: subprocess.Popen[bytes]) -> None:
        self._wine, self.process = wine, process

    def window(self, title: str) -> str:
        """Wait for the window whose title matches a regular expression."""

        def find() -> list[str]:
            require(self.process.poll() is None, f"Cutline ended before showing {title}. {logged(self._wine)}")
            return windows(self._wine, title)

        return wait_until(find, f"the window {title}")[0]

    def press(self, title: str, keys: str) -> None:
        self.press_in(self.window(title), keys)

    def press_in(self, window: str, keys: str) -> None:
        self._xdotool("windowfocus", "--sync", window)
        self.settle()
        self._xdotool("key", keys)

    def size(self, title: str) -> str:
        """Give a window's width and height, as in "1200x700"."""
        said = self._xdotool("getwindowgeometry", self.window(title))
        return said.split("Geometry:")[1].strip()

    def resize(self, title: str, size: str) -> None:
        self._xdotool("windowsize", "--sync", self.window(title), *size.split("x"))

    def quit(self, title: str) -> None:
        """Quit by the keyboard. Raises Failure unless the program ends well, with nothing logged."""
        self.press(title, "ctrl+q")
        require(self.process.wait(_PATIENCE_S) == 0, f"Cutline exited with {self.process.returncode}.")
        require(not logged(self._wine), f"Cutline logged:\n{logged(self._wine)}")

    def settle(self) -> None:
        """Wait until the program has stopped working. Time spent waiting for a core counts as work."""

        def idle() -> bool:
            before = sum(map(sum, self._times()))
            time.sleep(0.4)
            return abs(sum(map(sum, self._times())) - before) < 0.04

        wait_until(idle, "Cutline to fall idle")

    def cpu_seconds(self) -> float:
        """Give the processor time of the program, with that of wineserver, which works for it."""
        return sum(running for running, _ in self._times())

    def has_loaded(self, dll: str) -> bool:
        return dll.lower() in Path(f"/proc/{self.process.pid}/maps").read_text().lower()

    def screenshot(self, path: Path) -> bytes:
        self.settle()
        picture = ImageGrab.grab(xdisplay=self._wine.display)
        picture.save(path)
        require(not logged(self._wine), f"Cutline logged:\n{logged(self._wine)}")
        require(picture.getcolors(50) is None, f"The window is blank: see {path}")
        return picture.tobytes()

    def _xdotool(self, *words: str) -> str:
        return run("xdotool", *words, environment={"DISPLAY": self._wine.display})

    def _times(self) -> Iterator[tuple[float, float]]:
        """Give, for each thread, the seconds that it has run and the seconds that it has waited for a core."""
        for process in (self.process.pid, self._wine.server):
            for thread in Path(f"/proc/{process}/task").iterdir():
                try:
                    running, waiting, _ = (thread / "schedstat").read_text().split()
                except OSError:  # the thread has just ended
                    continue
                yield int(running) / 1e9, int(waiting) / 1e9


def windows(wine: Wine, title: str) -> list[str]:
    command = ["xdotool", "search", "--onlyvisible", "--name", title]
    environment = os.environ | {"DISPLAY": wine.display, "LC_ALL": "C.UTF-8"}
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout.split()


def log_file(wine: Wine) -> Path:
    return wine.home / "AppData" / "Local" / "Cutline" / "cutline.log"


def logged(wine: Wine) -> str:
    return log_file(wine).read_text(encoding="utf-8") if log_file(wine).exists() else ""


@contextmanager
def started(wine: Wine, *command: str | Path) -> Iterator[Program]:
    with wine.start(*command) as process:
        try:
            yield Program(wine, process)
        finally:
            process.kill()


def project_title(project: Path) -> str:
    return f"{project.stem.split()[-1]}.*Cutline$"


def use_window(wine: Wine, folder: Path, project: Path, screenshots: Path, *, tour: bool = False) -> None:
    """Open `project` and quit. A tour visits every tab and the Help windows, since each loads modules of its own."""
    title = project_title(project)
    with started(wine, folder / "Cutline.exe", project) as program:
        program.window(title)
        program.screenshot(screenshots.with_suffix(".png"))
        # Qt says nothing if a plug-in cannot find its libraries.
        require(program.has_loaded("qsvgicon.dll"), "Qt could not load the plug-in that draws Cutline's icon.")
        if tour:
            seen = set()
            for tab in range(1, _tab_count() + 1):
                program.press(title, f"ctrl+{tab}")
                seen.add(program.screenshot(Path(f"{screenshots}-tab-{tab}.png")))
            require(len(seen) == _tab_count(), "The tabs do not all show.")
            for name, keys in (("Manual", ["F1"]), ("Licences", ["alt+h", "l"])):
                for key in keys:
                    program.press(title, key)
                program.window(name)
                program.screenshot(Path(f"{screenshots}-{name.lower()}.png"))
                program.press(name, "Escape")
        program.quit(title)


def check_sign_out(wine: Wine, folder: Path, project: Path) -> None:
    """Sign out just after adding a test. Nothing may be asked, and the next start must bring the test back."""
    title, tests = project_title(project), _test_count(project)
    with started(wine, folder / "Cutline.exe", project) as program:
        program.press(title, "ctrl+t")
        program.window(r"\*.*Cutline$")
        with started(wine, "wineboot", "--end-session", "--shutdown"):
            wait_until(lambda: program.process.poll() is not None, "Cutline to end with the session")
    require(not project.with_suffix(".cutline.lock").exists(), "The project stayed locked after signing out.")
    require(_test_count(project) == tests, "Signing out changed the project's file.")
    with started(wine, folder / "Cutline.exe") as program:
        wait_until(lambda: len(windows(wine, "^Cutline$")) == 2, "the offer to recover")
        program.press_in(max(windows(wine, "^Cutline$"), key=int), "Return")  # the dialog is the later of the two
        program.press(title, "ctrl+s")
        wait_until(lambda: _test_count(project) == tests + 1, "the recovered test to be saved")
        program.quit(title)


def manifest(project: Path) -> dict[str, Any]:
    """Read a project's project.json. The file is absent for an instant while it is saved, so this waits for it."""

    def read() -> bytes | None:
        with suppress(FileNotFoundError), zipfile.ZipFile(project) as archive:
            return archive.read("project.json")
        return None

    return json.loads(wait_until(read, project.name))


def _test_count(project: Path) -> int:
    return len(manifest(project)["project"]["tests"])


@cache
def _tab_count() -> int:
    return int(run(sys.executable, "-c", "from ui.workspace import TABS; print(len(TABS))").split()[-1])


def time_start(wine: Wine, folder: Path) -> str:
    """Time the window's start by the clock or, if other programs keep the cores busy, by processor time."""
    tries = []
    for _ in range(_START_TRIES):
        server_before, began = _server_seconds(wine), time.monotonic()
        with started(wine, folder / "Cutline.exe") as program:
            program.window("^Cutline$")
            clock, cpu = time.monotonic() - began, program.cpu_seconds() - server_before
        wait_until(lambda: not windows(wine, "^Cutline$"), "the window to go")
        if clock <= START_LIMIT_S:
            return f"{clock:.1f} s by the clock, {cpu:.1f} s of CPU time"
        tries.append((cpu, clock))
    (cpu, clock), load = min(tries), os.getloadavg()[0]
    found = f"{cpu:.1f} s of CPU time, but {clock:.1f} s by the clock at a load of {load:.1f}"
    require(cpu <= START_LIMIT_S and load > len(os.sched_getaffinity(0)), f"The window took {found}.")
    return found


def _server_seconds(wine: Wine) -> float:
    return int(Path(f"/proc/{wine.server}/schedstat").read_text().split()[0]) / 1e9


@contextmanager
def double_clicked(wine: Wine, file: Path) -> Iterator[None]:
    """Open a file through the shell, as Explorer does: the program gets no console and no standard streams."""
    with started(wine, "start", file):
        try:
            yield
        finally:
            wine.start("taskkill", "/f", "/im", "Cutline.exe").wait()
    wait_until(lambda: not windows(wine, "Cutline$"), "the window to go")


def check_unexpected_errors(wine: Wine, folder: Path, screenshots: Path) -> None:
    """Take a file away, as a virus scanner might: one that is needed once the window is up, then one of Qt's own.

    No project is opened, because its progress dialog has the same title as the error's.
    """

    def without(pattern: str, when: str, window_count: int) -> None:
        (library,) = (folder / "_internal").glob(pattern)
        hidden = library.rename(library.with_suffix(".hidden"))
        with double_clicked(wine, folder / "Cutline.exe"):
            wait_until(lambda: "Traceback" in logged(wine), f"an error while {when} to be logged")
            wait_until(lambda: len(windows(wine, "^Cutline$")) == window_count, f"a dialog while {when}")
            time.sleep(1)  # for it to be painted
            ImageGrab.grab(xdisplay=wine.display).save(f"{screenshots}-{when}.png")
        hidden.rename(library)
        log_file(wine).unlink()

    without("pandas/_libs/lib.*.pyd", "running", 2)
    without("PySide6/Qt6Gui.dll", "starting", 1)
