import pytest

from engine.analyses.classification.settings import Rudner
from engine.blocks.content import Table
from engine.project.files.recipe import load_recipe
from engine.report.compose import compose
from resources import ROOT
from tests.analyses import project_of
from tests.projects import finished


@pytest.mark.parametrize(("form", "in_workbook"), [("long", 1), (None, 0)])
def test_a_very_long_forms_score_table_is_only_in_the_workbook_and_a_pool_has_none(form, in_workbook):
    (test,) = load_recipe(ROOT / "examples/act-like/recipe.json").tests
    forms = {form: [item.id for item in test.bank.items]} if form else {}
    test = test.edited(forms=forms, scale=None, cuts={"values": [0]})
    project, results = finished(project_of((test, Rudner(name="R", form=form))))
    for workbook, count in ((False, 0), (True, in_workbook)):
        sections = compose(project, results, workbook=workbook).sections
        blocks = [block for section in sections for block in section.blocks]
        long = [block.title for block in blocks if isinstance(block, Table) and len(block.rows) == 421]
        assert (long.count("Score table"), bool(long)) == (count, bool(count))
