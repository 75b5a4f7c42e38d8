import pytest

from engine.errors import InputError
from engine.importing.document import Document
from engine.importing.responses import read_responses
from engine.irt.bank import Bank, Item
from engine.irt.responses import Responses


def bank(ids=("A1", "A2", "A3")):
    return Bank((*(Item(id_, "2PL", 1, 1, 0) for id_ in ids[:2]), Item(ids[2], "GPCM", 1, 1, steps=(0, 1))))


def read(text, items=None, **options):
    return read_responses(Document.pasted(text), items or bank(), **options)


def test_columns_are_matched_by_id_and_names_are_dropped():
    responses = read("name,a3,A1,sex\nAda,2,1,F\nBo,,0,m\nCy,,,M\nDi,0,NA,M\n", groups=["sex"])
    assert responses.item_ids == ("A3", "A1")
    assert responses.scores.tolist() == [[2, 1], [-1, 0], [0, -1]]
    assert (responses.missing, responses.groups[0].labels) == (1, ("F", "M"))
    assert "Ada" not in f"{responses.to_csv()}{responses.details()}"
    assert Responses.from_csv(responses.to_csv(), **responses.details()) == responses


def test_numbered_items_head_their_columns():
    responses = read("3,1,2\n2,1,1\n0,0,1\n", bank(("1", "2", "3")))
    assert (responses.item_ids, responses.scores.tolist()) == (("3", "1", "2"), [[2, 1, 1], [0, 0, 1]])


def test_a_matrix_without_headings_is_read_by_position():
    assert read("1,0,2\n0,0,1\n").scores.tolist() == [[1, 0, 2], [0, 0, 1]]
    assert read("2,0\n0,1\n", form=["A3", "A1"]).item_ids == ("A3", "A1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0\n0,0\n", "2 columns for 3 items"),
        ("A1,A2\n1,0\n9,1\n", 'line 3: Item "A1" is scored in whole points from 0 to 1'),
        ("A1,A2\n1,0\n0.5,1\n", "whole points"),
        ("A1,A2\n1,0\nAda,1\n", r'"A1" must hold a number, or be empty where there is none\.$'),
        ("x,y\n1,0\n", "No column is headed by the id"),
        ("A1,a1\n1,0\n", "More than one column"),
    ],
)
def test_bad_responses_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_copy_without_rows_keeps_only_their_number():
    shared = read("A1,A2\n1,0\n0,1\n").without_rows()
    assert (shared.count, shared.scores.shape) == (2, (0, 2))
    with pytest.raises(InputError, match="saved for sharing"):
        shared.require_rows()
