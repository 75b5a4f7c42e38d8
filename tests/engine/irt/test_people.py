import numpy as np

from engine.irt import people
from engine.irt.students import Students


def test_a_table_written_in_parts_loses_no_row():
    score = np.random.default_rng(1).normal(size=60_000)
    students = Students(score, np.where(score > 2, np.nan, 0.3))
    assert len(score) > people._CHUNK_ROWS
    restored = Students.from_csv(students.to_csv(), **students.details())
    np.testing.assert_array_equal([restored.score, restored.se], [students.score, students.se])


def test_the_text_of_a_table():
    groups = (people.Grouping("g", tuple(map(str, range(200))), np.array([199, 0], np.uint8)),)
    students = Students(np.array([1e-5, -12.0]), np.array([np.nan, 0.1 + 0.2]), groups=groups)
    assert students.to_csv() == b"score,se,group1\n1e-05,nan,199\n-12.0,0.30000000000000004,0"
