from engine.blocks.content import Column, Table
from engine.blocks.stacking import stacked


def table(levels, *rows, note="", emphasis=()):
    return Table("Shares", [Column(name) for name in levels], rows, note, frozenset(emphasis))


def test_like_tables_are_joined_under_their_tests_with_their_emphasis():
    (one,) = stacked([("A", table("xy", [1, 2], [3, 4])), ("B", table("xy", [5, 6], emphasis=[(0, 1)]))])
    assert (one.title, [column.name for column in one.columns]) == ("Shares", ["Test", "x", "y"])
    assert (one.rows, one.emphasis, one.headed) == ([["A", 1, 2], ["A", 3, 4], ["B", 5, 6]], {(2, 2)}, True)


def test_tests_with_other_columns_have_tables_of_their_own():
    parts = [("A", table("xy", [1, 2])), ("B", table("xz", [3, 4], [5, 6])), ("C", table("xy", [7, 8]))]
    first, second = stacked(parts)
    assert (first.title, first.rows, first.headed) == ("Shares – A and C", [["A", 1, 2], ["C", 7, 8]], False)
    assert (second.title, second.rows) == ("Shares – B", [[3, 4], [5, 6]])


def test_a_column_that_no_test_fills_is_left_out():
    (one,) = stacked([("A", table("xyz", [None, None, 1], emphasis=[(0, 2)])), ("B", table("xyz", [None, 2, 3]))])
    assert (one.rows, one.emphasis) == ([["A", None, 1], ["B", 2, 3]], {(0, 2)})


def test_a_sentence_of_only_some_notes_names_its_tests():
    notes = dict.fromkeys("ABCD", "Of all. In points.") | {"E": "Of all. On θ. *\xa0Suppressed."}
    (one,) = stacked((name, table("x", [1], note=note)) for name, note in notes.items())
    assert one.note == "Of all. *\xa0Suppressed. All tests but E: In points. E: On θ."


def test_many_tests_are_named_by_their_subject_if_that_tells_them_from_the_rest():
    def titles(*further):
        parts = [(f"Grade {grade} Language Arts", table("xy", [1, 2])) for grade in range(3, 7)]
        return [each.title for each in stacked([*parts, *((name, table("xz", [1, 2])) for name in further)])]

    assert titles("Grade 5 Science")[0] == "Shares – Language Arts"
    assert titles("Grade 11 Language Arts")[0] == "Shares – Grade 3 Language Arts and 3 others"
