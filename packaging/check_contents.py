"""What must hold of the frozen folder and of the packages, before any of them is run."""

import re
from pathlib import Path

import pefile

from common import ROOT, VERSION, files_in, require, run
from dlls import WINDOWS_DLLS, missing_dlls
from freeze import TREE
from installers import CHECKSUMS, MSI, SETUP, ZIP

SETUP_LIMIT_MB = 150

# Qt offers each of these under the LGPL. Look up the licence of any other before adding it.
_LGPL_QT = {"Core", "Gui", "OpenGL", "OpenGLWidgets", "PrintSupport", "Svg", "SvgWidgets", "Widgets", "Xml"}


def check_contents() -> str:
    """Check what the frozen folder holds, and describe it for the summary."""
    files = files_in(TREE)
    require(not (missing := missing_dlls(TREE)), "\n".join(missing))
    require(not (extra := WINDOWS_DLLS & {file.name.lower() for file in files}), f"Windows' own {extra} would ship.")
    qt = {found[1] for file in files if (found := re.fullmatch(r"Qt6?(\w+)\.(dll|pyd)", file.name))}
    require("Core" in qt and qt <= _LGPL_QT, f"These Qt modules may be GPL-only: {qt - _LGPL_QT}")
    inside = TREE / "_internal" / "resources"
    require(files_in(inside / "manual") == files_in(ROOT / "docs"), "The manual is not all there.")
    for notice in ("Qt", "LGPL-3.0", "python", "numpy", "typst", "pyreadstat", "vc14_runtime"):
        require((inside / "licences" / f"{notice}.txt").exists(), f"There is no licence notice for {notice}.")
    for name, subsystem in (("Cutline.exe", "GUI"), ("cutline.com", "CUI")):
        _check_program(TREE / name, subsystem)
    size = sum((TREE / file).stat().st_size for file in files)
    return f"{len(files)} files, {size / 1e6:.0f} MB, no DLL missing; Qt {', '.join(sorted(qt))}"


def check_dist() -> str:
    """Check the packages in dist/, and describe them for the summary."""
    checked = run("sha256sum", "--check", CHECKSUMS, folder=CHECKSUMS.parent)
    require(all(file.name in checked for file in (SETUP, MSI, ZIP)), f"{CHECKSUMS} leaves a file out.")
    require(SETUP.stat().st_size <= SETUP_LIMIT_MB * 1e6, f"The installer is over {SETUP_LIMIT_MB} MB.")
    _check_program(SETUP, "GUI")
    return ", ".join(f"{file.name} {file.stat().st_size / 1e6:.0f} MB" for file in (SETUP, MSI, ZIP))


def _check_program(program: Path, subsystem: str) -> None:
    with pefile.PE(program, fast_load=True) as image:
        image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_RESOURCE"]])
        kinds = {entry.id: entry for entry in image.DIRECTORY_ENTRY_RESOURCE.entries}
        place = kinds[pefile.RESOURCE_TYPE["RT_MANIFEST"]].directory.entries[0].directory.entries[0].data.struct
        tables = [table for part in image.FileInfo[0] for table in getattr(part, "StringTable", [])]
        facts = {
            "an icon": pefile.RESOURCE_TYPE["RT_GROUP_ICON"] in kinds,
            "its version": tables[0].entries[b"ProductVersion"] == VERSION.encode(),
            "a manifest that asks for no elevation": b'"asInvoker"' in image.get_data(place.OffsetToData, place.Size),
            f"the {subsystem} subsystem": pefile.SUBSYSTEM_TYPE[image.OPTIONAL_HEADER.Subsystem].endswith(subsystem),
        }
    for fact, holds in facts.items():
        require(holds, f"{program.name} lacks {fact}.")
