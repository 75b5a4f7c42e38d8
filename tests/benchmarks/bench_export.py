"""The state example's chapter from Export to file: python -m tests.benchmarks.bench_export

Each export is the first in a process of its own, so it loads its writer and runs every analysis. Where LibreOffice is
installed, the Word file's contents are then compared with its pages.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from engine.analyses.results import Results
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.report.export import export_report
from resources import ROOT


def export(path):
    project = load_recipe(ROOT / "examples" / "state" / "recipe.json")
    project = project.edited(report=project.report.edited(preset="classification", chapter=7))
    clock, processor = time.perf_counter(), time.process_time()
    export_report(project, Results(), path, Progress())
    print(f"{time.perf_counter() - clock:.1f} s by the clock, {time.process_time() - processor:.1f} s of processor")


def main(folder):
    from tests.documents import contents_and_pages  # which loads python-docx, and so must not precede an export

    for suffix in (".docx", ".pdf", ".xlsx"):
        print(f"{suffix:<6}{'' if suffix == '.xlsx' else '(target 5 s)':<14}", end="", flush=True)
        subprocess.run([sys.executable, "-m", __spec__.name, folder / f"chapter{suffix}"], check=True)
    if shutil.which("soffice"):
        listed, pages = contents_and_pages(folder / "chapter.docx")
        wrong = [title for title, page in listed if title not in pages[min(int(page), len(pages)) - 1]]
        print(
            f"{len(pages)} pages in LibreOffice. Wrong among the {len(listed)} pages in the contents: {wrong or 'none'}"
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        export(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as name:
            main(Path(name))
