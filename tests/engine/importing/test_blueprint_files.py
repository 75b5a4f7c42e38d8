"""Blueprints in the consortium's layout, and exports in both layouts."""

import json

import numpy as np
import pytest

import cutline
from engine.assembly.attributes import Attributes
from engine.assembly.settings import Amount, Blueprint, Condition, ItemGroup, Order, PassageSize
from engine.errors import InputError
from engine.importing.banks import load_bank
from engine.importing.blueprints import BlueprintFile, export_blueprint
from engine.importing.consortium_table import SubjectGrade
from tests.blueprints import POOLS, is_, load_example, load_pool, random_bank, random_blueprint

POOL = """StimID,ItemID,Subject,PoolGrade,Claim,Target,UseTarget,DOK,a,b,D,ShortAnswer,Passage,StimMin,StimMax
P1,A,ELA,3,1,2,2,1,1,-1,1,0,Long,2,2
P1,B,ELA,3,1,4,4,2,1,0,1,1,Long,2,2
P1,C,ELA,3,1,4,4,3,1,1,1,0,Long,NA,NA
P2,D,ELA,3,1,2,2,2,1,0.5,1,0,Short,1,NA
NA,E,ELA,3,2,1b,1bE,2,1,-0.5,1,0,NA,NA,NA
NA,F,ELA,3,2,1b,1bO,3,1,0.2,1,0,NA,NA,NA
"""
TABLE = '''description,subject,grade,claim,min,max,target,dok,dok>=,passage,short_answer,stim,weight
Reading,ela,3,1,2,3,"""2,4""",,,,,item,2
,ela,3,1,1,,,,,Long,,stim,1
,ela,3,2,0,1,1bE,,2,,0,item,0.5
,ela,4,1,9,9,,2,,,,item,1
,math,3,2,1,1,1b,,,,,item,1
'''
SIZES = PassageSize(minimum_from="StimMin", maximum_from="StimMax")


def where(**values):
    return (tuple(Condition(attribute=name, values=each.split()) for name, each in values.items()),)


DEEP = Condition(attribute="DOK", comparison=">=", number=2)
GRADE_3 = Blueprint(
    rules=(
        Amount(label="Reading", where=where(Claim="1", UseTarget="2 4"), minimum=2, maximum=3, weight=2),
        Amount(unit="passage", where=where(Claim="1", Passage="Long"), minimum=1),
        Amount(
            where=((*where(Claim="2", UseTarget="1bE")[0], DEEP, *where(ShortAnswer="0")[0]),),
            minimum=0,
            maximum=1,
            weight=0.5,
        ),
        SIZES,
    ),
    passages="StimID",
)


@pytest.fixture
def pool(tmp_path):
    def load(text=POOL):
        (tmp_path / "pool.csv").write_text(text)
        return load_bank(tmp_path / "pool.csv")

    return load


@pytest.fixture
def read(tmp_path):
    def blueprint(text, bank, *part):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return BlueprintFile(tmp_path / "table.csv").blueprint(bank, SubjectGrade(*part))

    return blueprint


def test_the_pools_subject_and_grade_are_read_unless_others_are_chosen(pool, read):
    assert read(TABLE, pool()) == read(TABLE, pool(), "ELA", "03") == GRADE_3
    assert read(TABLE, pool(), "", "4").rules[0] == Amount(where=where(Claim="1", DOK="2"), minimum=9, maximum=9)
    assert read(TABLE, pool(), "Mathematics").rules[0].where == where(Claim="2", Target="1b")
    with pytest.raises(
        InputError, match=r"no rules for ela, grade 5. It has rules for \(ela, grade 3\), \(ela, grade 4"
    ):
        read(TABLE, pool(), "ela", "5")
    with pytest.raises(InputError, match='Give a "subject" and a "grade"'):
        read(TABLE, pool(POOL.replace("ELA,3", "ELA,7")))


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace("2;4", "2, 4").replace("0.5", "0,5"),
        "Grade 3 blueprint\n\n"
        + TABLE.replace("\n,ela,3,2", "\n\n,ELA,03,2").replace("1bE", "1BE").replace("Long", "long"),
        TABLE.replace("dok>=", "DOK ≥").replace("short_answer", "Short Answer").replace('"""2,4"""', '"2.0,4"'),
        TABLE[: TABLE.index(",ela,4")].replace("\n,ela,3,", "\n,,,"),
        TABLE.replace(",item,", ",,").replace("stim,1", "Stim,").replace(",,,,", ",NA,,,"),
    ],
)
def test_a_table_as_users_save_it_gives_the_same_rules(pool, read, text):
    assert read(text, pool()) == GRADE_3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,2,3,", "1,two,3,", 'line 2: "min" must be a number, not "two"'),
        ("1,2,3,", "1,4,3,", r"line 2: The minimum \(4\) is above"),
        ("1,2,3,", "1,,,", "line 2: Give a minimum"),
        ("item,2", "item,-2", 'line 2: "weight"'),
        ("stim,1", "testlets,1", 'line 3: "stim" must be item or stim'),
        (",ela,4,", ",ela,,", "line 5: This row has no grade"),
        ("target", "standard", 'The column "standard" is not an attribute of the items'),
        ("dok>=", "dok", 'More than one column is headed "dok"'),
        (TABLE[TABLE.index("Reading") :], "", "no rules under the headings"),
    ],
)
def test_a_wrong_table_is_refused_with_the_place_and_cause(pool, read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(TABLE.replace(old, new, 1), pool())


def test_a_pool_that_lacks_a_column_is_named(pool, read):
    with pytest.raises(InputError, match='line 2: The bank has no attribute "Claim"'):
        read(TABLE, pool(POOL.replace("Claim", "Strand")))


def test_each_passage_has_its_own_limits(pool):
    def sizes(text, rule=SIZES):
        bank = pool(text)
        return [
            limits.tolist() for limits in Attributes(bank.items, bank.attribute_names, "StimID").passage_sizes(rule)
        ]

    assert sizes(POOL) == [[2, 1], [2, np.inf]]
    assert sizes(POOL, SIZES.edited(minimum=2, maximum=5, where=is_("Passage", "Short"))) == [[0, 2], [np.inf, 5]]
    for old, new, message in (
        ("Long,NA,NA", "Long,3,NA", 'passage "P1" differ in StimMin'),
        ("Short,1,NA", "Short,3,2", 'Passage "P2" has a StimMin of 3, above'),
        ("Short,1,NA", "Short,1,-1", 'StimMax of passage "P2" is -1'),
    ):
        with pytest.raises(InputError, match=message):
            sizes(POOL.replace(old, new))


@pytest.mark.parametrize("selection", ["information", "consortium"])
def test_a_recipe_names_a_table(pool, tmp_path, selection):
    def run(blueprint):
        study = {"name": "S", "simulees": {"count": 20}, "estimators": ["EAP"], "selection": selection}
        study |= {"stops": [{"rule": "length", "items": 4}], "blueprint": blueprint}
        recipe = {"format": 1, "tests": [{"name": "T", "bank": {"file": "pool.csv"}, "simulations": [study]}]}
        (tmp_path / "recipe.json").write_text(json.dumps(recipe))
        with pytest.warns(UserWarning, match="The rules for .*, grade 3 were read"):
            return cutline.run(tmp_path / "recipe.json")["cat_blueprint"]

    pool()
    (tmp_path / "table.csv").write_text(TABLE)
    rules = run("table.csv")
    assert rules["description"].tolist()[:4] == [rule.describe() for rule in GRADE_3.rules]
    assert rules.loc[3, "share"] == 1
    assert "Target is 1b" in run({"file": "table.csv", "subject": "math", "grade": 3}).loc[0, "description"]


def test_the_consortiums_table_has_the_limits_of_its_constraints_file(third_party, read):
    folder = third_party / "examples" / "consortium"
    bank = load_bank(folder / "pool.csv")
    table, constraints = (
        BlueprintFile(folder / name).blueprint(bank) for name in ("blueprint-table.csv", "constraints.csv")
    )
    assert table.rules == (*(rule.edited(label="") for rule in constraints.rules), SIZES)
    export = export_blueprint(table, bank, "consortium", SubjectGrade("ela", "3"))
    assert export.text.splitlines() == (folder / "blueprint-table.csv").read_text().splitlines()
    assert not export.losses
    assert read(export_blueprint(table, bank, "testdesign").text, bank) == constraints


def test_an_export_in_the_consortiums_layout_reads_back(pool, read):
    blueprint = GRADE_3.edited(rules=(Amount(label="=1+1, é", maximum=5), *GRADE_3.rules))
    export = export_blueprint(blueprint, pool(), "consortium", SubjectGrade("ela", "3"))
    assert (export.rows, export.losses) == (4, [])
    assert "'=1+1" in export.text
    assert read(export.text, pool()) == blueprint


@pytest.mark.parametrize("name", ["example", *POOLS])
def test_an_export_in_testdesigns_layout_reads_back(name, read, request):
    bank, blueprint = load_example() if name == "example" else load_pool(request.getfixturevalue("third_party"), name)
    export = export_blueprint(blueprint, bank, "testdesign")
    assert not export.losses
    assert read(export.text, bank) == blueprint


@pytest.mark.parametrize("seed", range(40))
def test_every_rule_is_either_read_back_or_named(seed, read):
    random = np.random.default_rng(seed)
    bank = random_bank(random, 24)
    odd = Condition(attribute="genre", comparison="not in", values=("story", ""))
    rules = (Amount(where=((odd,),), maximum=3, weight=2.5, on=bool(seed % 2)), *random_blueprint(random, bank).rules)
    rules = [rule.edited(label=f"R{k}") for k, rule in enumerate(rules)]
    export = export_blueprint(Blueprint(rules=rules), bank, "testdesign")
    kept = [rule for rule in rules if not any(loss.startswith(f"Rule {rule.label} ") for loss in export.losses)]
    assert rules[0] in kept
    assert list(read(export.text, bank).rules) == kept


@pytest.mark.parametrize(
    ("layout", "rule", "reason"),
    [
        ("consortium", ItemGroup(kind="enemies", where=is_("DOK", "2")), "only limits on numbers"),
        ("consortium", Amount(each="Claim", minimum=1), "a rule of its own for each value"),
        ("consortium", Amount(minimum=1, on=False), "switched off"),
        ("consortium", Amount(where=is_("Claim", "1") + is_("DOK", "2"), minimum=1), '"or"'),
        ("consortium", Amount(where=is_("Target", "2"), minimum=1), 'no column for "Target is 2"'),
        ("consortium", Amount(where=is_("Passage", "long"), minimum=1), "read back as another rule"),
        ("testdesign", Amount(measure="points", minimum=1), "score points"),
        ("testdesign", SIZES.edited(minimum=1), "one pair of limits"),
        ("testdesign", Order(attribute="Claim", values=("2",)), "ascending"),
        ("testdesign", Amount(where=is_("Claim", "7"), minimum=1), 'No item\'s Claim is "7"'),
    ],
)
def test_a_rule_that_a_layout_cannot_hold_is_named_with_the_reason(pool, layout, rule, reason):
    blueprint = GRADE_3.edited(rules=(rule.edited(label="X"), *GRADE_3.rules))
    loss = export_blueprint(blueprint, pool(), layout, SubjectGrade("ela", "3")).losses[0]
    assert loss.startswith(f"Rule X ({rule.describe()}) is left out.")
    assert reason in loss


def test_what_a_file_leaves_to_the_pool_is_said(pool):
    losses = export_blueprint(Blueprint(rules=GRADE_3.rules[:1]), pool(), "consortium").losses
    assert ["marked by StimID" in losses[0], "the pool will add a rule" in losses[1]] == [True, True]


def test_an_attribute_of_the_pool_can_head_a_column_and_mark_the_passages(tmp_path):
    (tmp_path / "pool.csv").write_text("id,b,Strand,Passage,Unit\n1,0,Poetry,p,u\n2,1,Prose,q,u\n")
    bank, path = load_bank(tmp_path / "pool.csv", D=1), tmp_path / "rules.csv"
    path.write_text("strand,Min,Max\npoetry,1,2\n")
    poetry = Amount(where=is_("Strand", "Poetry"), minimum=1, maximum=2)
    assert BlueprintFile(path).blueprint(bank) == Blueprint(rules=(poetry,))
    for text in ("stim,min,max\nstim,1,1\n", "TYPE,WHAT,CONDITION,LB,UB\nNumber,Item,Per Stimulus,1,1\n"):
        path.write_text(text)
        assert BlueprintFile(path).blueprint(bank).passages == "Passage"
        assert BlueprintFile(path).blueprint(bank, passages="Unit").passages == "Unit"
