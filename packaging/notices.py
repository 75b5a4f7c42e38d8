"""The libraries that ship with Cutline, and a licence notice for each."""

import json
import re
import shutil
import tomllib
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from common import ROOT, require
from compiled_in import LICENCES, compiled_in
from runtime import PYTHON_VERSION, site_packages

_WINDOWS = {
    "os_name": "nt",
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "python_version": PYTHON_VERSION,
    "python_full_version": f"{PYTHON_VERSION}.0",
    "extra": "",
}
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Their wheels carry only the commercial terms, which are not the ones that Cutline takes them under.
_QT = ("pyside6-essentials", "shiboken6")
_OWN_NOTICES = {
    "Qt": LICENCES / "Qt.txt",
    "LGPL-3.0": LICENCES / "texts" / "LGPL-3.0-only.txt",
    "GPL-3.0": LICENCES / "texts" / "GPL-3.0-or-later.txt",
}


def libraries(runtime: Path) -> tuple[list[Distribution], list[Distribution]]:
    """Sort the runtime's packages into those that Cutline depends on, however indirectly, and development tools."""
    rest = {canonicalize_name(each.name): each for each in distributions(path=[str(site_packages(runtime))])}
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    needed = {}
    while wanted:
        requirement = Requirement(wanted.pop())
        name = canonicalize_name(requirement.name)
        if name not in needed and (not requirement.marker or requirement.marker.evaluate(_WINDOWS)):
            require(name in rest, f"{name} is not in requirements.lock. Run: python packaging/develop.py lock")
            needed[name] = rest.pop(name)
            wanted += needed[name].requires or []
    return list(needed.values()), list(rest.values())


def write_notices(folder: Path, runtime: Path, tree: Path) -> None:
    """Write one text file for each part of the frozen `tree`. A part without a licence text stops the build."""
    folder.mkdir(parents=True)
    for name, source in _OWN_NOTICES.items():
        shutil.copyfile(source, folder / f"{name}.txt")
    shutil.copyfile(ROOT / "LICENSE", folder / "Cutline.txt")
    binaries = {path.name.lower() for path in tree.rglob("*") if path.suffix.lower() in (".dll", ".pyd")}
    covered: set[str] = set()

    needed, tools = libraries(runtime)
    # PyInstaller's loader is the start of each .exe.
    for library in [*needed, *(tool for tool in tools if tool.name == "pyinstaller")]:
        (folder / f"{library.name}.txt").write_text(library_notice(library), encoding="utf-8")
        covered |= {file.name.lower() for file in library.files or []}

    for record in (runtime / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        if shipped := binaries & {Path(name).name.lower() for name in package["files"]}:
            files = sorted((runtime / "licences" / package["name"]).glob("*"))
            texts = [_read(file) for file in files if file.suffix.lower() not in (".rtf", ".docx")]
            notice = _notice(package["name"], package["version"], texts)
            (folder / f"{package['name']}.txt").write_text(notice, encoding="utf-8")
            covered |= shipped
    require(binaries <= covered, f"No licence notice covers {', '.join(sorted(binaries - covered))}.")


def library_notice(library: Distribution) -> str:
    """Join a library's own licence files to the licences of what it compiles in. Raises Failure if one is missing."""
    if canonicalize_name(library.name) in _QT:
        texts = ["See the Qt notice."]
    else:
        texts = [
            f"---- {file.name} ----\n\n{_read(Path(file.locate()))}"
            for file in library.files or []
            if file.parts[0].endswith(".dist-info") and ("licenses" in file.parts or _LICENCE_FILE.search(file.name))
        ]
    return "\n\n".join([_notice(library.name, library.version, texts), *compiled_in(library)])


def _notice(name: str, version: str, texts: list[str]) -> str:
    require(texts, f"{name} has no licence text.")
    return "\n\n".join([f"{name} {version}", *texts])


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
