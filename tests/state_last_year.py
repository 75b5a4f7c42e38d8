"""Writes the example of two years, with last year's copy for sharing: `python -m tests.state_last_year`.

Last year had other items and other students, from the same population but for two planted changes.
"""

import json
from functools import cached_property

import numpy as np

from engine.analyses.results import Results
from engine.irt.bank import Bank
from engine.irt.people import Grouping
from engine.irt.students import Students
from engine.progress import Progress
from engine.project.files.archive import save_project
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from tests.analyses import project_of, with_analyses
from tests.state_example import FOLDER as STATE
from tests.state_example import laid_out, recipe_of, recipe_text
from tests.state_programme import GRADES, GROUPS, HIGHEST, LEVELS, LOWEST, StateTest

FOLDER, FILE = STATE / "years", "spring-2025.cutline"
ROSE, FELL_FOR_ENGLISH_LEARNERS = 4, 6  # grades
_STREAMS = 100


class LastYearsTest(StateTest):
    def rng(self, purpose):
        return super().rng(_STREAMS + purpose)

    @property
    def scale(self):
        return StateTest(self.subject, self.grade).scale

    @cached_property
    def students(self):
        students = StateTest.students.func(self)
        students["theta"] -= 0.28 * (self.grade == ROSE)
        students["theta"] += 0.75 * (self.grade == FELL_FOR_ENGLISH_LEARNERS) * (students["EL"] == "Y")
        return students


def settings_of(test):
    groups = []
    for column in GROUPS:
        labels, codes = np.unique(test.students[column].to_numpy(str), return_inverse=True)
        groups.append(Grouping(column, tuple(labels.tolist()), codes.astype(np.uint8)))
    scores = test.scores()
    students = Students(scores["scale"].to_numpy(float), scores["csem"].to_numpy(float), groups=tuple(groups))
    return {
        "name": test.name,
        "bank": Bank(tuple(item._replace(id=f"L{item.id}", attributes=(), weight=None) for item in test.items)),
        "scale": {
            "table": test.conversion()[["raw", "scale"]].to_numpy().tolist(),
            "lowest": LOWEST,
            "highest": HIGHEST,
        },
        "cuts": {"metric": "scale", "values": test.cuts, "levels": LEVELS},
        "population": {"students": students, "metric": "scale"},
        "classifications": [{"name": "Default"}],
    }


def write_example(folder=FOLDER):
    folder.mkdir(exist_ok=True)
    tests = [with_analyses(settings_of(LastYearsTest("Mathematics", grade))) for grade in GRADES]
    project, results = project_of(*tests), Results()
    bring_up_to_date(project, results, Progress())
    save_project(folder / FILE, *shareable(project, results))
    shared = {key: value for key, value in json.loads(recipe_text([])).items() if key != "tests"}
    shared["report"]["preset"] = "full"
    shared["years"] = [{"name": "Year on year", "last_year": FILE}]
    text = laid_out(shared, [recipe_of(StateTest("Mathematics", grade)) for grade in GRADES])
    (folder / "recipe.json").write_text(text.replace('"file": "', '"file": "../'), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_example()
