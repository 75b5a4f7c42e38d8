import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.analyses.simulation.settings import Simulation
from engine.assembly.settings import ITEM_ID, Amount, Blueprint, Condition, ItemGroup, Order
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.irt.bank import Bank, Item
from engine.irt.responses import Responses
from engine.model.test import Test
from engine.project.editing import bank_edits as edits
from engine.project.editing.sheet import (
    ID,
    MODEL,
    BankChecker,
    SheetColumn,
    cell_problems,
    columns_of,
    step_column,
    with_cells,
)
from engine.project.editing.sheet_view import filtered_rows, find_cell, sorted_rows
from tests.analyses import project_of

A, B = SheetColumn("a", "a"), SheetColumn("b", "b")
ITEMS = tuple(
    Item(id_, "2PL", 1.7, 1.0, b, attributes=(p,))
    for id_, b, p in (("M10", 0.5, "0.25"), ("M2", -1.0, "0.5"), ("m3", None, ""), ("M007", "x", "-1"))
)
TEST = Test(name="T", bank=Bank(ITEMS, ("p",)), forms={"F": ("M2", "M10")})
COLUMNS = columns_of(TEST.bank)


def entered(test, cells, neighbour=None):
    return edits.with_entries(project_of(test), test, cells, neighbour).tests[0]


def test_forms_follow_a_new_id_but_not_rows_that_are_pasted_in_another_order():
    assert entered(TEST, {0: {ID: "x"}}).forms == {"F": ("M2", "x")}
    assert entered(TEST, {0: {ID: "m3"}, 2: {ID: "M10"}}).forms == TEST.forms
    assert entered(TEST, {0: {ID: "m3"}, 2: {ID: "x"}}).forms == TEST.forms  # M10 has gone, and m3 moved


@pytest.mark.parametrize("id_", ["", "m3", "M2"])
def test_a_forms_item_cannot_lose_its_own_id(id_):
    with pytest.raises(InputError, match='"M10" is in the form "F"'):
        entered(TEST, {0: {ID: id_}})


def test_a_form_keeps_its_item_when_a_stray_copy_of_the_id_is_renamed_or_deleted():
    clashing = entered(TEST, {2: {ID: "M2"}})
    assert "more than one" in cell_problems(clashing.bank, clashing.bank.items[1])["id"]
    assert entered(clashing, {2: {ID: "new"}}).forms == TEST.forms
    assert edits.without_items(clashing, [2]).forms == TEST.forms


def test_blueprints_and_subscores_follow_ids_and_attributes():
    def study(id_, name):
        rules = (
            ItemGroup(kind="excluded", where=((Condition(attribute=ITEM_ID, values=(id_,)),),)),
            Amount(maximum=1, each=name, where=((Condition(attribute=name, values=("m3",)),),)),
            Order(attribute=name),
        )
        settings = {"simulees": {"count": 10}, "stops": [{"rule": "length", "items": 2}], "subscores": name}
        return Simulation(
            id="0" * 32, name="S", estimators=["EAP"], blueprint=Blueprint(rules=rules, passages=name), **settings
        )

    test = TEST.edited(reporting_categories="p")
    project = project_of((test, study("m3", "p")))
    edited = edits.with_entries(project, test, {2: {ID: "x"}})
    edited = edits.with_attribute(edited, edited.tests[0], "q", 0)
    assert edited.analyses == (study("x", "q").edited(test=TEST.id),)
    assert edited.tests[0].reporting_categories == "q"
    with pytest.raises(InputError, match='rules of "S"'):
        edits.with_entries(project, test, {2: {ID: ""}})


def test_an_attribute_cannot_take_the_name_by_which_blueprints_know_ids():
    with pytest.raises(InputError, match="already a column"):
        edits.with_attribute(project_of(TEST), TEST, ITEM_ID, 0)


def answered(*ids):
    return TEST.edited(responses={"R": Responses(ids, np.array([[0, 1, -1]], np.int8))})


def test_responses_follow_a_new_id_but_not_rows_that_are_pasted_in_another_order():
    edited = entered(answered("M10", "M2", "m3"), {0: {ID: "M2"}, 1: {ID: "M10"}, 2: {ID: "x"}})
    assert edited.responses == answered("M10", "M2", "x").responses


def test_no_item_takes_over_anothers_responses():
    test = answered("M10", "m3", "M008")
    assert entered(test, {4: {}}, 3).bank.items[4].id == "M009"
    for id_, message in (("", 'in the responses "R"'), ("M007", "another item's"), ("M008", 'earlier item "M008"')):
        with pytest.raises(InputError, match=message):
            entered(test, {2: {ID: id_}})


def test_new_items_get_free_ids_and_only_their_neighbours_d():
    test = TEST.edited(forms={"F": ("M008",)})
    assert [item[:4] for item in entered(test, {5: {}}, 3).bank.items[4:]] == [
        ("M009", "2PL", 1.7, None),
        ("M010", "2PL", 1.7, None),
    ]
    assert entered(Test(name="T"), {0: {}}).bank.items[0].D is None


def test_neither_a_step_form_nor_d_is_guessed_when_the_model_changes():
    assert "step_form" in with_cells(ITEMS[0], {MODEL: "gpcm", step_column(0): 1.0}).problems()
    assert with_cells(Item("x", "GPCM", 1.0, step_form="gamma"), {MODEL: "3pl"}).D is None


def test_joined_banks_share_attributes_by_name():
    other = Bank((Item("N", attributes=("5", "0.9")),), ("grade", "P"))
    bank = edits.joined(TEST.bank, other)
    assert bank.attribute_names == ("p", "grade")
    assert [bank.items[0].attributes, bank.items[-1].attributes] == [("0.25", ""), ("0.9", "5")]


def test_id_lists_as_people_paste_them():
    known = ["007", "M 1", "a,b", "X9"]
    assert edits.listed_ids("007, M 1\r\n\na,b\tx9 nope", known) == ["007", "M 1", "a,b", "X9", "nope"]


def test_sorting_is_natural_with_blanks_last():
    assert sorted_rows(ITEMS, range(4), ID, False) == [1, 2, 3, 0]
    assert sorted_rows(ITEMS, range(4), B, True) == [0, 1, 3, 2]
    assert sorted_rows(ITEMS, range(4), COLUMNS[-1], False) == [3, 0, 1, 2]


@pytest.mark.parametrize(
    ("query", "rows"),
    [("M1", [0]), ("B >= -1; p<0.3", [0]), ("id = M3", [2]), ("b =", [2]), ("p <> 0.5", [0, 2, 3]), ("b > 9", [])],
)
def test_filters(query, rows):
    assert filtered_rows(ITEMS, range(4), COLUMNS, query, lambda text, _: float(text) if text else None) == rows


def test_find_wraps_and_reads_numbers():
    assert find_cell(ITEMS, range(4), COLUMNS, "0.5", (0, 5)) == (1, 7)
    assert find_cell(ITEMS, range(4), COLUMNS, "0.5", (1, 7)) == (0, 5)
    assert find_cell(ITEMS, range(4), COLUMNS, "m10", (0, 1)) == (0, 1)
    assert find_cell(ITEMS, range(4), COLUMNS, "none", (0, 1)) is None


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from([A, B]), st.sampled_from([None, -1.0, 1.0, "x"]))))
def test_the_checker_agrees_with_a_fresh_look_after_any_edits(entries):
    test, checker = TEST, BankChecker()
    for row, column, value in entries:
        test = entered(test, {row: {column: value}}, 0)
        assert checker.faulty(test.bank) == [k for k, i in enumerate(test.bank.items) if cell_problems(test.bank, i)]


def test_a_first_form_does_not_take_over_the_raw_cuts_of_the_whole_bank():
    items = tuple(Item(str(k), "2PL", 1.7, 1.0, 0.0) for k in range(40))
    test = Test(name="Test", bank=Bank(items), cuts=Cuts(metric="raw", values=[20]))
    ids = tuple(item.id for item in items)
    project = edits.with_form(project_of(test), test, "short", ids[:10])
    assert list(project.test(test.id).forms.items()) == [("All items", ids), ("short", ids[:10])]
