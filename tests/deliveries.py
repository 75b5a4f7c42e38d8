"""Small deliveries of the state example's tests, to be laid out as other vendors would."""

from functools import cache

from tests import state_example
from tests.state_programme import programme

ELA_3, ELA_4, MATH_3, MATH_4 = (programme()[k] for k in (0, 1, 6, 7))
ANSWERS = {"D": 1.7, "step_sign": "b - d"}

items_of = state_example.item_table
conversion_of = cache(state_example.conversion_table)


def cuts_of(*tests):
    return state_example.cut_table(tests)


@cache
def students_of(test):
    return state_example.student_table(test).head(120)


def workbook(path, /, **sheets):
    """A sheet for each table, or for each (titles, table)."""
    titled = [(name, *(each if isinstance(each, tuple) else ([], each))) for name, each in sheets.items()]
    state_example.write_workbook(path, titled)
    return path
