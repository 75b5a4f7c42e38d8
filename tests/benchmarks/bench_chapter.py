"""The state example's chapter, from Export to the file: python -m tests.benchmarks.bench_chapter

Each format is timed in a new process, with nothing computed and no document library loaded.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from engine.analyses.results import Results
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.report.export import export_report
from engine.report.writers import FORMATS
from resources import EXAMPLES
from tests.benchmarks.bench_classification import seconds, show


def export(suffix):
    project = load_recipe(next(each for each in EXAMPLES if each.folder == "state").recipe)
    with tempfile.TemporaryDirectory() as folder:
        taken = seconds(export_report, project, Results(), Path(folder, f"chapter{suffix}"), Progress())
    show(f"The example's chapter: {FORMATS[suffix]}", f"{taken:.1f} s", "5 s" if suffix != ".xlsx" else "")


if __name__ == "__main__":
    if sys.argv[1:]:
        export(sys.argv[1])
    else:
        for suffix in FORMATS:
            subprocess.run([sys.executable, "-m", __spec__.name, suffix], check=True)
