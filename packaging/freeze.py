"""Freezing Cutline's wheel, with Python and its libraries, into one folder."""

import ast
import json
import shutil
import sys
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from common import BUILD, LOCK, PACKAGING, ROOT, VERSION, cached, emptied, run
from dlls import WINDOWS_DLLS
from icon import write_icon
from notices import libraries, write_notices
from runtime import CONDA_PACKAGES, site_packages

if TYPE_CHECKING:
    from wine_prefix import Wine

TREE = BUILD / "Cutline"
ICON = BUILD / "freeze" / "cutline.ico"
COPYRIGHT = next(line for line in (ROOT / "LICENSE").read_text(encoding="utf-8").splitlines() if "Copyright" in line)

_SPEC = PACKAGING / "windows" / "cutline.spec"


def build_wheel(folder: Path) -> Path:
    """Build Cutline's wheel in `folder`, and return its path."""
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", emptied(folder))
    return next(folder.glob("*.whl"))


def freeze(runtime: Path, wine: "Wine | None") -> None:
    """Make TREE. PyInstaller has to run on the Windows Python: under `wine`, or directly if that is None."""
    stage = emptied(ICON.parent)
    with zipfile.ZipFile(build_wheel(stage / "dist")) as wheel:
        wheel.extractall(stage / "wheel", [name for name in wheel.namelist() if ".dist-info/" not in name])
    write_icon(ICON)
    settings = {
        "version": VERSION,
        "copyright": COPYRIGHT,
        "imports": imported_modules(stage / "wheel", runtime),
        "tools": _modules_of_tools(runtime),
        "windows_dlls": sorted(WINDOWS_DLLS),
    }
    (stage / "settings.json").write_text(json.dumps(settings), encoding="utf-8")

    work = cached("pyinstaller", lambda _: None, LOCK, CONDA_PACKAGES, _SPEC)
    command = (runtime / "python.exe", "-E", "-s", "-m", "PyInstaller", "--workpath", work, _SPEC)
    output = wine.run(*command, folder=stage) if wine else run(*command, folder=stage)
    (stage / "pyinstaller.log").write_text(output, encoding="utf-8")

    shutil.rmtree(TREE, ignore_errors=True)
    (stage / "dist" / "Cutline").rename(TREE)
    # cutline.exe would be the same file as Cutline.exe. Given `cutline`, a Windows shell tries .com first.
    (TREE / "console.exe").rename(TREE / "cutline.com")
    (TREE / "console.pkg").unlink()  # by its new name it finds Cutline.pkg, which holds the same modules
    write_notices(TREE / "_internal" / "resources" / "licences", runtime, TREE)


def imported_modules(source: Path, runtime: Path) -> list[str]:
    """Find the modules of Python and of the libraries that the launcher, or any file in `source`, imports anywhere."""

    def is_module(name: str) -> bool:
        places = [base.joinpath(*name.split(".")) for base in (runtime / "Lib", site_packages(runtime))]
        return any(place.is_dir() or any(place.parent.glob(f"{place.name}.*py*")) for place in places)

    names, members = set(), set()
    for file in (_SPEC.with_name("launcher.py"), *source.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
                members |= {f"{node.module}.{alias.name}" for alias in node.names}
    own = {path.stem for path in source.iterdir()}
    return sorted(name for name in names | set(filter(is_module, members)) if name.partition(".")[0] not in own)


def _modules_of_tools(runtime: Path) -> list[str]:
    """List the modules of development tools, which the build leaves out.

    Libraries import pytest, setuptools and the like if they find them, and PyInstaller would follow.
    """
    needed, tools = (
        {file.parts[0].partition(".")[0] for library in group for file in library.files or []}
        for group in libraries(runtime)
    )
    return sorted(name for name in tools - needed if name.isidentifier())
