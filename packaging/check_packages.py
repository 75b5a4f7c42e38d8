"""What must hold of the installer, the MSI and the zip when they are used under Wine."""

import filecmp
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
import pyreadstat

from check_window import double_clicked, project_title, started, use_window, wait_until, windows
from common import BUILD, VERSION, emptied, files_in, require, run
from examples import EXAMPLES, PROJECT, compare, run_examples
from freeze import TREE
from installers import MSI, REQUIREMENTS, SETUP, ZIP, make_msi, make_setup
from wine_prefix import Wine

RESULTS = BUILD / "check"
LINUX_RESULTS = RESULTS / "linux"

_UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Cutline"
_START_MENU = Path("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Cutline.lnk")
_FAILED, _IN_USE = 2, 3
_MSI_FAILED = 1603 % 256  # Linux keeps one byte of an exit status
_STAND_IN_VERSION = "0.0.1"


def check_setup(wine: Wine) -> str:
    """Install in the default folder, run every example, visit every part of the window, and remove the program."""
    folder = setup_folder(wine)
    link = wine.home / _START_MENU
    wine.run(SETUP, "/S")
    check_installed(folder, "Uninstall.exe")
    require(not _cutline_keys(wine, r"HKLM\Software"), "The per-user installer wrote to the machine's registry.")
    with _read_only(folder):
        agreement = _check_command(wine, folder, EXAMPLES)
        use_window(wine, folder, example_project(wine), RESULTS / "window", tour=True)
        use_window(wine, folder, example_project(wine, EXAMPLES[-1]), RESULTS / EXAMPLES[-1], tour=True)
    require(_cutline_keys(wine, r"HKCU\Software\Cutline"), "No settings were saved for the user.")

    # Wine looks for file types only under HKLM, where Windows also looks under HKCU.
    keys = [rf"Software\Classes\{name}" for name in (".cutline", "Cutline.Project")]
    for key in keys:
        wine.run("reg", "copy", rf"HKCU\{key}", rf"HKLM\{key}", "/s", "/f")
    _check_shell(wine, link)
    for key in keys:
        wine.run("reg", "delete", rf"HKLM\{key}", "/f")

    _uninstall(wine, folder)
    wait_until(lambda: not folder.exists(), "the program's folder to go")
    require(not link.exists() and example_project(wine).exists(), "The Start-menu entry stayed, or a project went.")
    return agreement


def check_setup_upgrade(wine: Wine) -> None:
    """Install over a stand-in for an earlier version, in a chosen folder that has projects among its files."""
    folder = wine.drive / "Outils" / "Évaluation"
    earlier = _stand_in("installer")
    make_setup(earlier, earlier.with_suffix(".exe"), _STAND_IN_VERSION)
    wine.run(earlier.with_suffix(".exe"), "/S", f"/D={wine.path(folder)}")
    projects = _save_projects_in(folder)
    wine.run(SETUP, "/S")
    check_installed(folder, "Uninstall.exe", *projects)
    require(
        VERSION in wine.run("reg", "query", _UNINSTALL_KEY, "/v", "DisplayVersion"), "Windows lists the old version."
    )
    with started(wine, folder / "Cutline.exe") as program:
        program.window("^Cutline$")
        wine.run(SETUP, "/S", status=_IN_USE)
    check_installed(folder, "Uninstall.exe", *projects)
    _uninstall(wine, folder)
    wait_until(lambda: files_in(folder) == projects, "the projects alone to be left")


def check_msi(wine: Wine) -> str:
    """Install the MSI over a stand-in for an earlier version, run the program, and remove it."""
    folder = msi_folder(wine)
    link = wine.home / _START_MENU  # Windows puts it in every user's Start menu, and Wine in this user's
    earlier = _stand_in("msi")
    make_msi(earlier, earlier.with_suffix(".msi"), _STAND_IN_VERSION)
    wine.run("msiexec", "/i", earlier.with_suffix(".msi"), "/qn")
    projects = _save_projects_in(folder)
    wine.run("msiexec", "/i", MSI, "/qn")
    check_installed(folder, *projects)
    agreement = _check_command(wine, folder, EXAMPLES[:1])
    use_window(wine, folder, example_project(wine), RESULTS / "msi")
    _check_shell(wine, link)
    wine.run("msiexec", "/x", MSI, "/qn")
    require(files_in(folder) == projects, f"Removal left {files_in(folder)[:10]}, not the projects alone.")
    left = _cutline_keys(wine, r"HKLM\Software\Classes") + _cutline_keys(wine, r"HKLM\Software\Microsoft\Windows")
    require(not link.exists() and not left, f"Removal left the Start-menu entry or these registry keys: {left}")
    return agreement


def check_setup_on_old_windows(wine: Wine) -> None:
    """Check that the installer refuses a version of Windows that is too old."""
    wine.run("winecfg", "-v", "win81")
    wine.run(SETUP, "/S", status=_FAILED)
    require(not list(wine.drive.rglob("Cutline.exe")), "The installer went ahead on Windows 8.1.")


def check_msi_on_old_windows(wine: Wine) -> None:
    """Check that the MSI, around a stand-in program, accepts the oldest build of Windows and refuses earlier ones."""
    tree = _stand_in("msi-on-old-windows")
    make_msi(tree, msi := tree.with_suffix(".msi"))
    key, oldest = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion", REQUIREMENTS["OLDEST_BUILD"]
    for build in (9600, oldest - 1, oldest):  # 9600 is the greatest as text
        wine.run("reg", "add", key, "/v", "CurrentBuildNumber", "/d", str(build), "/f")
        wine.run("msiexec", "/i", msi, "/qn", status=0 if build == oldest else _MSI_FAILED)
        installed = (msi_folder(wine) / "Cutline.exe").exists()
        require(installed == (build == oldest), f"On build {build}, the MSI's exit status does not match what it did.")


def setup_folder(wine: Wine) -> Path:
    return wine.home / "AppData" / "Local" / "Programs" / "Cutline"


def msi_folder(wine: Wine) -> Path:
    return wine.drive / "Program Files" / "Cutline"


def portable_folder(wine: Wine) -> Path:
    return wine.drive / "Clé USB de Zoë" / "Cutline"


def check_zip(wine: Wine) -> str:
    """Unpack the portable zip, and use the program from there."""
    folder = portable_folder(wine)
    with zipfile.ZipFile(ZIP) as archive:
        archive.extractall(folder.parent)
    check_installed(folder)
    with _read_only(folder):
        agreement = _check_command(wine, folder, EXAMPLES[:1])
        use_window(wine, folder, example_project(wine), RESULTS / "zip")
    return agreement


def check_data_files(wine: Wine) -> None:
    """The same students must give the same results from SPSS, SAS and Stata files as from a CSV file."""
    folder = emptied(documents(wine) / "Données 数学")
    students = pd.DataFrame({"theta": [k / 16 - 2 for k in range(64)], "se": [0.25, 0.5] * 32})
    students.to_csv(folder / "students.csv", index=False)
    pyreadstat.write_sav(students, folder / "students.sav")
    pyreadstat.write_xport(students, folder / "students.xpt")
    pyreadstat.write_dta(students, folder / "students.dta")
    kinds = ("csv", "sav", "xpt", "dta")
    rudner = {"name": "Rudner", "method": "rudner", "se": "file", "true_scores": "estimates"}
    common = {"cuts": {"metric": "theta", "values": [0]}, "classifications": [rudner]}
    tests = [{"name": kind, "population": {"file": f"students.{kind}"}, **common} for kind in kinds]
    (folder / "recipe.json").write_text(json.dumps({"format": 1, "tests": tests}))
    wine.run(portable_folder(wine) / "cutline.com", "run", folder / "recipe.json", "--out", folder)
    rows = pd.read_csv(folder / "classification.csv").dropna(subset="value")
    results = {kind: list(rows["value"][rows["test"] == kind]) for kind in kinds}
    require(results["csv"] and all(results[kind] == results["csv"] for kind in kinds), f"They gave:\n{results}")


def example_project(wine: Wine, example: str = EXAMPLES[0]) -> Path:
    return documents(wine) / example / PROJECT


def documents(wine: Wine) -> Path:
    """Give the folder for results. Its name has spaces, accents and a typographic apostrophe."""
    return wine.home / "Documents" / "Résultats de l’été"


def check_installed(folder: Path, *others: str | Path) -> None:
    """Check that `folder` holds the frozen folder's files, byte for byte, and the `others`, and nothing else."""
    files = files_in(TREE)
    differing = set(files_in(folder)) ^ {*files, *map(Path, others)}
    differing = differing or {file for file in files if not filecmp.cmp(TREE / file, folder / file, shallow=False)}
    require(not differing, f"In {folder}, these are missing, changed or left over: {sorted(differing)[:10]}")


def _check_command(wine: Wine, folder: Path, examples: list[str]) -> str:
    said = wine.run("cmd", "/c", "cutline", "--version", folder=folder)
    require(said.strip() == f"Cutline {VERSION}", f"`cutline --version` at a command prompt printed: {said}")
    cutline = partial(wine.run, folder / "cutline.com")
    said = cutline("run", "année.json", "--out", "out", status=2)
    require("année.json" in said and "Traceback" not in said, f"For a missing file, `cutline run` printed: {said}")
    run_examples(cutline, folder / "_internal" / "resources", documents(wine), examples)
    return compare(documents(wine), LINUX_RESULTS, examples)


def _check_shell(wine: Wine, link: Path) -> None:
    require(link.exists(), f"There is no {link}.")
    for file, title in ((link, "^Cutline$"), (example_project(wine), project_title(example_project(wine)))):
        with double_clicked(wine, file):
            wait_until(partial(windows, wine, title), f"{file.name} to open Cutline")


@contextmanager
def _read_only(folder: Path) -> Iterator[None]:
    """Make a folder read-only. Permissions do not bind root, so this also checks that nothing was written."""

    def state() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}

    run("chmod", "-R", "a-w", folder)
    before = state()
    try:
        yield
        require(not (written := state().items() ^ before.items()), f"Cutline wrote in its own folder: {written}")
    finally:
        run("chmod", "-R", "u+w", folder)


def _stand_in(kind: str) -> Path:
    """Make a stand-in for an earlier version, with files that this one replaces and one that it no longer has."""
    tree = emptied(BUILD / "earlier" / kind)
    (tree / "_internal" / "retired").mkdir(parents=True)
    for name in ("Cutline.exe", "_internal/python3.dll", "_internal/retired/library.dll"):
        (tree / name).write_text("earlier")
    return tree


def _save_projects_in(folder: Path) -> list[Path]:
    require((folder / "Cutline.exe").exists(), f"The earlier version is not in {folder}.")
    projects = [Path("_internal", "grade 4.cutline"), Path("grade 3.cutline")]
    for project in projects:
        (folder / project).write_text("a project")
    return projects


def _uninstall(wine: Wine, folder: Path) -> None:
    wine.run(folder / "Uninstall.exe", "/S")  # it hands over to a copy of itself, and returns at once
    wait_until(lambda: not (folder / "Uninstall.exe").exists(), "the uninstaller")
    keys = (r"HKCU\Software\Classes", r"HKCU\Software\Microsoft")
    wait_until(lambda: not any(_cutline_keys(wine, key) for key in keys), "Cutline's registry keys to go")


def registry_text(wine: Wine, key: str) -> str:
    """Give the keys and values from `key` down, as a .reg file has them."""
    export = wine.drive / "export.reg"
    wine.run("reg", "export", key, export, "/y")
    return export.read_text(encoding="utf-16")


def _cutline_keys(wine: Wine, key: str) -> list[str]:
    """List the keys from `key` down that have Cutline in their name, or as their DisplayName."""
    pattern = r'^\[.*cutline.*\]|^"DisplayName"="Cutline"'
    return re.findall(pattern, registry_text(wine, key), re.IGNORECASE | re.MULTILINE)
