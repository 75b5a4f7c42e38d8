"""Upgrading from an earlier release's real installer and MSI, with a project and settings that it has saved."""

import json
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from check_packages import RESULTS, check_installed, documents, example_project, msi_folder, registry_text, setup_folder
from check_window import manifest, project_title, started, wait_until
from common import VERSION, require
from examples import checkout_cutline, compare_numbers, describe_reports, report_options
from installers import MSI, SETUP
from wine_prefix import Wine

_SETTINGS_KEY = r"HKCU\Software\Cutline"
_WINDOW_SIZE = "1280x700"  # not the size that the window would take by itself


def earlier_packages(folder: Path) -> tuple[Path, Path]:
    """Find the installer and the MSI in `folder`. Raises Failure unless it has one of each, of another version."""
    found = [*folder.glob("Cutline-*-setup.exe"), *folder.glob("Cutline-*.msi")]
    require([file.suffix for file in found] == [".exe", ".msi"], f"{folder} must hold one installer and one MSI.")
    require(found[0].name != SETUP.name, f"{folder} holds this version, {VERSION}, and not an earlier one.")
    return found[0].resolve(), found[1].resolve()


def check_setup_over(earlier: Path, wine: Wine) -> str:
    """Upgrade from the `earlier` installer, with a project that has students and their classifications."""

    def install(package: Path) -> None:
        wine.run(package, "/S")

    return _check_upgrade(wine, install, earlier, SETUP, setup_folder(wine), "groups", "Uninstall.exe")


def check_msi_over(earlier: Path, wine: Wine) -> str:
    """Upgrade from the `earlier` MSI, with a project that has simulations."""

    def install(package: Path) -> None:
        wine.run("msiexec", "/i", package, "/qn")

    return _check_upgrade(wine, install, earlier, MSI, msi_folder(wine), "act-like")


def _check_upgrade(
    wine: Wine, install: Callable[[Path], None], earlier: Path, new: Path, folder: Path, example: str, *others: str
) -> str:
    """Install `earlier` in `folder`, save one of its examples as a project, install `new`, and use that project.

    `others` are the files that the package adds to the frozen folder's.
    """
    project, pictures = example_project(wine, example), RESULTS / f"upgrade-{example}"
    expected, actual = documents(wine) / "from the recipe", documents(wine) / "from the project"

    install(earlier)
    recipe = folder / "_internal" / "resources" / "examples" / example / "recipe.json"
    wine.run(folder / "cutline.com", "run", recipe, "--out", project.parent, "--save", project)
    # Methods change between releases, so the numbers to expect are today's, from the files that made the project.
    checkout_cutline("run", recipe, "--out", expected)
    _leave_settings(wine, folder, project, Path(f"{pictures}-before.png"))
    settings, contents = registry_text(wine, _SETTINGS_KEY), _contents(project)

    install(new)
    check_installed(folder, *others)
    require(not (left := _empty_folders(folder)), f"The earlier release's folders are left: {left[:10]}")
    require((listed := _listed_versions(wine)) == [VERSION], f"Windows lists these versions of Cutline: {listed}")
    require(registry_text(wine, _SETTINGS_KEY) == settings, "The upgrade changed the user's settings.")

    wine.run(folder / "cutline.com", "run", project, "--out", actual, *report_options(actual))
    _open_recent_and_save(wine, folder, project, Path(f"{pictures}-after.png"))
    require(not (lost := contents - _contents(project)), f"Opened and saved, the project has lost {sorted(lost)}.")
    return f"from {earlier.name}; {compare_numbers([(actual, expected)])}; {describe_reports([actual])}"


def _leave_settings(wine: Wine, folder: Path, project: Path, screenshot: Path) -> None:
    """Open `project`, resize the window and quit, so that there is a recent project and a size to remember."""
    title = project_title(project)
    with started(wine, folder / "Cutline.exe", project) as program:
        program.resize(title, _WINDOW_SIZE)
        program.screenshot(screenshot)
        program.quit(title)


def _open_recent_and_save(wine: Wine, folder: Path, project: Path, screenshot: Path) -> None:
    title = project_title(project)
    with started(wine, folder / "Cutline.exe") as program:
        require((size := program.size("^Cutline$")) == _WINDOW_SIZE, f"The window is {size}, not {_WINDOW_SIZE}.")
        for key in ("alt+f", "r", "Return"):  # the first entry of File > Open Recent
            program.press("^Cutline$", key)
        program.press(title, "ctrl+2")
        program.screenshot(screenshot)
        program.press(title, "ctrl+s")
        wait_until(lambda: VERSION in manifest(project)["program"], "the project to be saved")
        program.quit(title)


def _contents(project: Path) -> set[str]:
    """List a project's tests and analyses, and the results of those analyses, in any format of project file."""
    ids = set()

    def note_id(settings: dict[str, object]) -> None:
        if "id" in settings:
            ids.add(str(settings["id"]))

    with zipfile.ZipFile(project) as archive:
        json.loads(archive.read("project.json"), object_hook=note_id)
        results = {f"results/{each}/result.json" for each in ids} & set(archive.namelist())
    require(results, f"{project} has no results.")
    return ids | results


def _empty_folders(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_dir() and not any(path.iterdir())]


def _listed_versions(wine: Wine) -> list[str]:
    """Give the version of each entry for Cutline in Installed apps, for this user and for all users."""
    text = "".join(registry_text(wine, rf"{root}\Software\Microsoft\Windows") for root in ("HKCU", "HKLM"))
    entries = [key for key in text.split("\n[") if "\\Uninstall\\" in key and '"DisplayName"="Cutline"' in key]
    return [version for entry in entries for version in re.findall('"DisplayVersion"="(.*)"', entry)]
