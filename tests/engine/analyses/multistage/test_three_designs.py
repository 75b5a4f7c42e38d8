"""Assembling modules, and the example that sets paper, multistage and adaptive designs side by side."""

import json
import shutil
from collections import Counter

import docx
import numpy as np
import pytest

from engine.analyses.multistage.assembling import assembled
from engine.analyses.multistage.settings import MultistagePanel, PanelAssembly
from engine.analyses.results import Results, compute
from engine.assembly.settings import Amount, Blueprint, PassageSize
from engine.errors import InputError
from engine.model.test import Test
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from engine.project.run import bring_up_to_date
from engine.report.export import export_report
from tests.analyses import result_of
from tests.blueprints import Referee, random_bank
from tests.three_designs import FOLDER


def test_a_recipe_assembles_modules_that_rise_in_difficulty_and_meet_the_blueprint_on_every_path(tmp_path):
    recipe = json.loads((FOLDER / "recipe.json").read_text())
    (panel,) = recipe["tests"][0]["panels"]
    del panel["modules"]
    panel["assembly"] |= {"shape": "1-2-3", "items": [16, 10, 10]}
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    shutil.copy(FOLDER / "pool.csv", tmp_path)
    project = load_recipe(tmp_path / "recipe.json")
    panel = next(each for each in project.analyses if isinstance(each, MultistagePanel))
    result, strand = compute(project, panel), {item.id: item.attributes[0] for item in project.tests[0].bank.items}
    assert len({id_ for module in panel.modules for id_ in module.items}) == 16 + 5 * 10
    assert len(result.details.paths) == 4
    for path in result.details.paths:
        counts = Counter(strand[id_] for name in path for id_ in panel.module(name).items)
        assert len(counts) == 4
        assert set(counts.values()) <= {8, 9, 10}
    for _, stage in result.tables["modules"].groupby("stage"):
        assert (np.diff(stage["difficulty"]) > 0.5).all()


def test_passages_stay_within_one_module():
    bank = random_bank(np.random.default_rng(1), 120)
    rules = (PassageSize(minimum=2), Amount(unit="passage", minimum=3, maximum=3))
    test, blueprint = Test(name="T", bank=bank), Blueprint(rules=rules, passages="passage")
    modules = assembled(test, PanelAssembly(shape="1-2", items=[8], blueprint=blueprint), Progress())
    place, referee = {item.id: k for k, item in enumerate(bank.items)}, Referee(bank, blueprint)
    router, *others = ([place[id_] for id_ in module.items] for module in modules)
    for other in others:
        assert referee.broken([*router, *other]) == []
        assert not {referee.passage[k] for k in router} & {referee.passage[k] for k in other} - {""}
    assert result_of(test, MultistagePanel(name="P", modules=modules)).tables["paths"]["items"].tolist() == [16, 16]
    with pytest.raises(InputError, match="need 140 items, but the bank has 120"):
        assembled(test, PanelAssembly(shape="1-3-3", items=[20]), Progress())


def test_the_example_ranks_the_three_designs_and_reports_the_panel(tmp_path):
    project, results = load_recipe(FOLDER / "recipe.json"), Results()
    bring_up_to_date(project, results, Progress())
    comparison = next(each for each in project.analyses if each.kind == "comparisons")
    rows = results.current(project, comparison).tables["overall"]
    paper, multistage, adaptive = rows[rows["stat"] == "rmse"]["value"]
    assert paper > multistage > adaptive
    export_report(project, results, tmp_path / "report.docx", Progress())
    report = docx.Document(tmp_path / "report.docx")
    text = "".join(node.text or "" for node in report.element.iter("{*}t"))
    for words in ("Modules and routes", "Raw score to scale score on each path", "“Multistage Panel”", "Lim, H."):
        assert words in text
    assert "2M leads to 3E, 3M and 3H" in report.element.xml  # the diagram's alternative text
