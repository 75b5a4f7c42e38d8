"""The state example's reliability, beside its classification: python -m tests.benchmarks.bench_reliability"""

import cutline
from engine.analyses.reliability.kind import RELIABILITIES
from engine.analyses.results import Results
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.project.run import bring_up_to_date
from tests.benchmarks.bench_classification import seconds, show


def main():
    project, results = load_recipe(cutline.example("state")), Results()
    for name, analyses in (("Classification", project.analyses), ("Reliability", RELIABILITIES.implied(project))):
        taken = seconds(lambda analyses=analyses: bring_up_to_date(project, results, Progress(), only=analyses))
        show(f"{name} of the {len(analyses)} tests", f"{taken:.2f} s")


if __name__ == "__main__":
    main()
