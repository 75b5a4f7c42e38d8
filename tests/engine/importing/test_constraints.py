import contextlib
import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.assembly.attributes import Attributes
from engine.errors import InputError
from engine.importing.blueprints import BlueprintFile
from engine.importing.conditions import parse_condition
from engine.irt.bank import Bank, Item
from tests.blueprints import load_pool

NAMES = ("STID", "DOK", "TYPE", "WORDS", "CODE", "NEW", "passage.GENRE")
ROWS = [
    ("S1", "1", "MC", "10", "3.1", "TRUE", "poem"),
    ("S1", "2.0", "CR", "20,5", "3.10", "FALSE", "poem"),
    ("S2", "3", "MC", "30", "x", "FALSE", "essay"),
    ("NA", "NA", "", "40", "x", "TRUE", ""),
]
BANK = Bank(tuple(Item(f"I{k}", attributes=row) for k, row in enumerate(ROWS)), NAMES)
ATTRIBUTES = Attributes(BANK.items, NAMES)


def read(tmp_path, *rows, delimiter=",", top=()):
    path = tmp_path / "rules.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        headings = ("CONSTRAINT_ID", "TYPE", "WHAT", "CONDITION", "LB", "UB", "ONOFF")
        csv.writer(file, delimiter=delimiter).writerows(
            [*top, headings, *((f"C{k}", *r) for k, r in enumerate(rows, 1))]
        )
    return BlueprintFile(path).blueprint(BANK)


@pytest.mark.parametrize(
    ("cells", "weights", "noted"),
    [(("2", ""), [2, 1], 0), (("NA", "0"), [1, 0], 0), *(((odd, "3"), [1, 1], 1) for odd in ("high", "-1", "1e9"))],
)
def test_a_weight_column_for_another_purpose_does_not_stop_the_rules_being_read(tmp_path, cells, weights, noted):
    path = tmp_path / "rules.csv"
    path.write_text("TYPE,WHAT,CONDITION,LB,UB,Weight\n" + "".join(f"Number,Item,,1,2,{cell}\n" for cell in cells))
    file = BlueprintFile(path)
    assert [rule.weight for rule in file.blueprint(BANK).rules] == weights
    assert [f'not "{cells[0]}"' in note for note in file.notes] == [True] * noted


# The matches are worked out by R's rules, under which NA meets no comparison but is "not in" every list.
@pytest.mark.parametrize(
    ("condition", "matches"),
    [
        ("DOK == 2", [1]),
        ("DOK != 2", [0, 2]),
        ("!(DOK %in% c(1, 2))", [2, 3]),
        ("!DOK >= 2", [0]),
        ("2 <= dok", [1, 2]),
        ("DOK %in% 2:3", [1, 2]),
        ("is.na(DOK) | TYPE == 'CR'", [1, 3]),
        ('!is.na(TYPE) & (DOK == 1 | WORDS > 25) & ID != "I0"', [2]),
        ('DOK == 1 | DOK == 3 & TYPE == "CR"', [0]),
        ('!(DOK == 1 | TYPE == "CR")', [2]),
        ("DOK == 1 || DOK == 3L", [0, 2]),
        ("WORDS <= 20.5", [0, 1]),
        ("CODE == 3.1", [0]),
        ('GENRE == "poem"', [0, 1]),
        ("NEW & `DOK` == 1", [0]),
        ("!NEW", [1, 2]),
        ("TYPE == “MC”", [0, 2]),
    ],
)
def test_conditions_select_what_r_would(tmp_path, condition, matches):
    (rule,) = read(tmp_path, ("Number", "Item", condition, 0, 2, "")).rules
    assert ATTRIBUTES.matching(rule.where).nonzero()[0].tolist() == matches


RULES = [
    (("Number", "Item", "", 3, 3, "NA"), "Exactly 3 items in the test"),
    (("count", "Stimulus", "Per Test", 1, 2, "on"), "1 to 2 passages in the test"),
    (("Number", "Item", "Per Stimulus", 1, 2, ""), "1 to 2 items with each passage"),
    (("Number", "Item", "TYPE", 1, "Inf", ""), "At least 1 item for each value of TYPE"),
    (("Number", "Passage", 'GENRE == "poem"', "", 1, ""), "At most 1 passage where passage GENRE is poem"),
    (("SUM", "Item", "WORDS", 10, 90.5, ""), "Sum of WORDS over the items: 10 to 90.5"),
    (
        ("Sum", "Item", "WORDS, DOK %in% c(1, 3)", 5, 9, ""),
        "Sum of WORDS over the items where DOK is 1 or 3: 5 to 9",
    ),
    (("Sum", "Item", "WORDS[DOK > 1]", 5, 9, ""), "Sum of WORDS over the items where DOK is above 1: 5 to 9"),
    (("Average", "Item", "WORDS", 5, 9, ""), "Mean of WORDS over the items: 5 to 9"),
    (("Enemy", "Item", 'ID %in% c("I0", "I2")', "", "", ""), "At most one of the items where Item id is I0 or I2"),
    (("Include", "Stimulus", 'STID == "S1"', "", "", ""), "Always give the passages where STID is S1"),
    (("Exclude", "Item", "WORDS < 15", "", "", "OFF"), "Never give items where WORDS is below 15"),
    (("All or none", "Item", 'TYPE == "MC"', "", "", ""), "All or none of the items where TYPE is MC"),
    (("Order", "Passage", "GENRE", "", "", ""), "Give items in order of passage GENRE"),
    (("Order", "Item", "DOK", "", "", ""), "Give the items of each passage in order of DOK"),
]


def test_every_type_of_rule_is_read_however_the_file_was_saved(tmp_path):
    rows = [row for row, _ in RULES]
    blueprint = read(tmp_path, *rows)
    assert [rule.describe() for rule in blueprint.rules] == [words for _, words in RULES]
    assert [rule.label for rule in blueprint.rules if not rule.on] == ["C12"]
    assert blueprint.passages == "STID"
    for delimiter in ";\t":
        assert read(tmp_path, *rows, delimiter=delimiter, top=[["Grade 5 blueprint"], []]) == blueprint


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("Number", "Item", "CLAIM == 1", 1, 2, ""), 'no attribute "CLAIM"'),
        (("Number", "Item", 'grepl("M", TYPE)', 1, 2, ""), r"grepl\(\) is not supported"),
        (("Number", "Item", "DOK = 1", 1, 2, ""), "Write == for equals"),
        (("Number", "Item", "DOK + 1 > 2", 1, 2, ""), 'cannot be read at "\\+"'),
        (("Number", "Item", "(DOK == 1", 1, 2, ""), "ends too soon"),
        (("Number", "Item", "TYPE == MC", 1, 2, ""), "text in quotes"),
        (("Number", "Item", 'TYPE %in% c("CR", "mc")', 0, 2, ""), 'The bank writes it "MC"'),
        (("Number", "Item", "DOK == 7", 0, 2, ""), "No item's DOK is"),
        (("Number", "Item", "TYPE > 1", 1, 2, ""), "must hold numbers"),
        (("Number", "Item", "(" * 500, 1, 2, ""), "nested"),
        (("Number", "Item", "", 3, 2, ""), "above the maximum"),
        (("Number", "Item", "", "few", 2, ""), "LB must be a number"),
        (("Number", "Thing", "", 1, 2, ""), "WHAT must be"),
        (("Number", "Item", "", 1, 2, "no"), "ONOFF must be"),
        (("Weight", "Item", "", 1, 2, ""), "TYPE must be"),
        (("Enemy", "Item", 'ID %in% c("I0", "I9")', "", "", ""), 'not in the bank: "I9"'),
        (("Exclude", "Item", "", "", "", ""), "needs a CONDITION"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(tmp_path, row, cause):
    with pytest.raises(InputError, match=rf"rules.csv, line 3 \(C2\): .*{cause}"):
        read(tmp_path, RULES[0][0], row)


@given(st.lists(st.sampled_from(["DOK", "TYPE", "==", ">", "%in%", "c", "is.na", "1", "1e999", '"MC"', *'()!&|,:"`'])))
def test_any_condition_is_read_or_refused(tokens):
    with contextlib.suppress(InputError):
        assert parse_condition(" ".join(tokens), ATTRIBUTES, str)


@pytest.mark.parametrize(("name", "rules", "off"), [("science", 36, 0), ("reading", 18, 1), ("math", 50, 0)])
def test_testdesign_samples(third_party, name, rules, off):
    _, blueprint = load_pool(third_party, name)
    assert (len(blueprint.rules), sum(not rule.on for rule in blueprint.rules)) == (rules, off)
    assert blueprint.passages == ("STID" if name == "reading" else None)


def test_a_sum_does_not_take_a_thousands_comma_for_a_decimal_one(load, saved):
    rules = saved("TYPE,WHAT,CONDITION,LB,UB\nSum,Item,Words,0,2000\n", "rules.csv")
    with pytest.raises(InputError, match=r"could mean 1040 or 1\.04"):
        BlueprintFile(rules).blueprint(load('id,b,Words\nA,0.5,"1,040"\nB,1.5,85\n', D=1))
    assert BlueprintFile(rules).blueprint(load("id;b;Words\nA;0,5;1,040\nB;1,5;0,85\n", D=1)).rules


def test_na_in_quotes_is_a_value_where_items_have_it():
    attributes = Attributes([Item(f"I{k}", attributes=(code,)) for k, code in enumerate(["NA", "GM", ""])], ["Strand"])
    for condition, value in (('Strand == "NA"', "NA"), ("Strand %in% c(NA)", ""), ("is.na(Strand)", "")):
        assert parse_condition(condition, attributes, str)[0][0].values == (value,)
