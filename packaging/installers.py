"""Wrapping a frozen folder as a per-user installer, an MSI and a zip."""

import hashlib
import os
import runpy
import sys
import tempfile
import uuid
import zipfile
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from common import DIST, PACKAGING, ROOT, VERSION, files_in, run
from freeze import COPYRIGHT, ICON

SETUP = DIST / f"Cutline-{VERSION}-setup.exe"
MSI = DIST / f"Cutline-{VERSION}.msi"
ZIP = DIST / f"Cutline-{VERSION}-portable.zip"
CHECKSUMS = DIST / "SHA256SUMS.txt"

_PROCESS = runpy.run_path(str(ROOT / "ui" / "windows_process.py"))
REQUIREMENTS = {name: _PROCESS[name] for name in ("OLDEST_BUILD", "NEEDS_WINDOWS")}

_WIX = "http://schemas.microsoft.com/wix/2006/wi"


def make_setup(tree: Path, output: Path = SETUP, version: str = VERSION) -> None:
    """Wrap a frozen folder as the per-user installer."""
    files = files_in(tree)
    folders = sorted({folder for file in files for folder in file.parents if folder.name}, reverse=True)

    def installed(path: Path) -> str:
        return '"' + "\\".join(["$INSTDIR", *(part.replace("$", "$$") for part in path.parts)]) + '"'

    lines = ["!macro InstallFiles"]
    for folder in [Path(), *folders]:
        lines += [f"SetOutPath {installed(folder)}", *(f'File "{tree / f}"' for f in files if f.parent == folder)]
    lines += ["!macroend", "!macro RemoveFiles"]
    lines += [*(f"Delete {installed(file)}" for file in files), *(f"RMDir {installed(each)}" for each in folders)]
    lines += ["!macroend", ""]
    with tempfile.TemporaryDirectory() as scratch:
        lists = Path(scratch, "lists.nsh")
        lists.write_text("\n".join(lines), encoding="utf-8-sig")
        size = sum((tree / file).stat().st_size for file in files) // 1024
        values = {"VERSION": version, "COPYRIGHT": COPYRIGHT, "ICON": ICON, "OUTPUT": output, "SIZE_KB": size}
        # Wine without its 32-bit half cannot run a 32-bit installer, and NSIS for Windows makes no other kind.
        target = "x86-unicode" if sys.platform == "win32" else "amd64-unicode"
        defines = [f"-D{name}={value}" for name, value in {**values, **REQUIREMENTS, "LISTS": lists}.items()]
        script = PACKAGING / "windows" / "cutline.nsi"
        run("makensis", "-V2", "-WX", f"-XTarget {target}", *defines, script, environment={"LC_ALL": "C.UTF-8"})


def make_msi(tree: Path, output: Path = MSI, version: str = VERSION) -> None:
    """Wrap a frozen folder as the MSI."""
    ElementTree.register_namespace("", _WIX)
    source = ElementTree.parse(PACKAGING / "windows" / "cutline.wxs")
    (product,) = source.findall("{*}Product")
    (feature,) = product.findall("{*}Feature")
    (top,) = product.findall(".//{*}Directory[@Id='INSTALLDIR']")

    def add(parent: ElementTree.Element, tag: str, **attributes: str) -> ElementTree.Element:
        return ElementTree.SubElement(parent, f"{{{_WIX}}}{tag}", attributes)

    def fill(directory: ElementTree.Element, folder: Path) -> None:
        for path in sorted(folder.iterdir()):
            # Windows Installer wants a file to keep its component's GUID from version to version.
            name = str(PureWindowsPath(path.relative_to(tree))).lower()
            guid = uuid.uuid5(uuid.UUID(product.attrib["UpgradeCode"]), name)
            if path.is_dir():
                fill(add(directory, "Directory", Id=f"d{guid.hex}", Name=path.name), path)
            else:
                component = add(directory, "Component", Id=f"c{guid.hex}", Guid=str(guid).upper(), Win64="yes")
                add(component, "File", Id=f"f{guid.hex}", Source=str(path.relative_to(tree)), KeyPath="yes")
                add(feature, "ComponentRef", Id=f"c{guid.hex}")

    fill(top, tree)
    with tempfile.TemporaryDirectory() as scratch:
        source.write(filled := Path(scratch, "cutline.wxs"), encoding="utf-8")
        # wixl finds files only by relative paths.
        values = {"Version": version, "Icon": os.path.relpath(ICON, tree), **REQUIREMENTS}
        defines = [word for name, value in values.items() for word in ("-D", f"{name}={value}")]
        run("wixl", "--arch", "x64", *defines, "--output", output, filled, folder=tree)


def make_zip(tree: Path) -> None:
    """Wrap a frozen folder as the portable zip."""
    with zipfile.ZipFile(ZIP, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files_in(tree):
            archive.write(tree / file, Path("Cutline", file))


def write_checksums() -> None:
    """Write the SHA-256 of each package in dist/."""
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in (SETUP, MSI, ZIP) if file.exists()
    ]
    CHECKSUMS.write_text("".join(lines), encoding="ascii", newline="\n")


def remove_packages() -> None:
    """Delete the last build's packages, so that none in dist/ is mistaken for one of the newly frozen folder."""
    for file in (SETUP, MSI, ZIP, CHECKSUMS):
        file.unlink(missing_ok=True)
