"""Set up a checkout and start Cutline or its checks. It needs only Python 3.11 or later.

python packaging/develop.py start [ARGUMENTS OF cutline]
python packaging/develop.py test [ARGUMENTS OF pytest]
python packaging/develop.py lock [--upgrade]
"""

import ctypes.util
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "requirements.lock"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# The system libraries that Qt loads on Linux, and their Debian packages.
QT_LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "glib-2.0": "libglib2.0-0",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "xkbcommon": "libxkbcommon0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-shape": "libxcb-shape0",
}
# A file's tests stay in one process, since they share the results that they compute. Each process needs up to 2 GB.
_IN_PARALLEL = ("--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadfile")


def run(*command: str | Path, folder: Path | None = ROOT) -> None:
    """Run a command, and exit with its status if it fails."""
    if status := subprocess.call(command, cwd=folder):
        sys.exit(status)


def install_system_libraries() -> None:
    """On Linux, install whichever of the libraries that Qt needs are missing."""
    if sys.platform != "linux":
        return
    missing = [package for library, package in QT_LIBRARIES.items() if not ctypes.util.find_library(library)]
    if not PYTHON.exists() and not importlib.util.find_spec("ensurepip"):  # Debian packages it apart from Python
        missing.append("python3-venv")
    if not missing:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"System packages are missing. Install your distribution's equivalents of: {' '.join(missing)}")
    elevated = [] if os.geteuid() == 0 else ["sudo"]
    run(*elevated, "apt-get", "update", "-qq")
    run(*elevated, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "-qq", *missing)


def install_packages() -> None:
    """Bring .venv to the lock file's versions. Once it is there, this needs no network."""
    installed = ENVIRONMENT / LOCK.name
    if installed.exists() and installed.read_bytes() == LOCK.read_bytes():
        return
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    uv = next(line.split()[0] for line in LOCK.read_text(encoding="utf-8").splitlines() if line.startswith("uv=="))
    if subprocess.call([PYTHON, "-c", "import uv"], stderr=subprocess.DEVNULL):
        run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", uv)
    run(PYTHON, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode", "--requirements", LOCK)
    run(PYTHON, "-m", "uv", "pip", "install", "--quiet", "--no-deps", "--editable", ".")
    shutil.copyfile(LOCK, installed)


def check_and_test(*arguments: str) -> None:
    """Run the checks and pytest with these arguments, and exit with a status other than 0 if any fails."""
    # Without cached bytecode, each process that pytest or a test starts would compile the source again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run(PYTHON, "-m", "ruff", "check")
    run(PYTHON, "-m", "ruff", "format", "--check")
    run(PYTHON.with_name("lint-imports"))
    # mypy uses one core, so it runs beside the tests. What it finds is printed after them.
    with subprocess.Popen([PYTHON, "-m", "mypy"], cwd=ROOT, stdout=subprocess.PIPE) as mypy:
        status = subprocess.call([PYTHON, "-m", "pytest", *(arguments or _IN_PARALLEL)], cwd=ROOT)
        sys.stdout.buffer.write(b"mypy: " + mypy.communicate()[0])
    if status or mypy.returncode:
        sys.exit(status or mypy.returncode)


def main(command: str = "", *arguments: str) -> None:
    if command not in ("start", "test", "lock"):
        sys.exit(__doc__)
    install_system_libraries()
    install_packages()
    if command == "start":
        run(PYTHON, ROOT / "main.py", *arguments, folder=None)
    elif command == "test":
        check_and_test(*arguments)
    else:
        options = ("--group", "dev", "--universal", "--python-version", "3.11", "--generate-hashes", "--no-header")
        run(PYTHON, "-m", "uv", "pip", "compile", "--quiet", "pyproject.toml", *options, "-o", LOCK.name, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
