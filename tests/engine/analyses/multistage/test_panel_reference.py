"""Panels against the reference values, through recipes and result files."""

import numpy as np
import pytest

from engine.api import run
from engine.errors import InputError
from tests.panels import FOLDER, entry, expected, write_recipe

SCORINGS = ("tcc", "eap", "eap_routed")


def close(found, wanted):
    np.testing.assert_allclose(np.asarray(found, float), np.asarray(wanted, float), rtol=0, atol=1e-6)


@pytest.mark.parametrize("panel", ["p133", "p123"])
def test_every_reference_value(panel, tmp_path):
    entries = [entry(panel, name=scoring, scoring=scoring) for scoring in SCORINGS]
    tables = run(write_recipe(tmp_path, entries, panel, classifications=[{"name": "All items"}]))
    assert set(tables["classification"]["analysis"]) == {"All items", *SCORINGS}
    population, scores = expected("population", panel), expected("scores", panel)
    for scoring in SCORINGS:
        own = {name: rows[rows["analysis"] == scoring] for name, rows in tables.items()}
        errors, columns = expected("conditional", panel), ["theta", "bias", "se", "rmse"]
        close(own["multistage"][columns], errors[errors["scoring"] == scoring][columns])
        close(own["multistage_scores"][["raw", "reachable", "theta"]], scores[["raw", "reachable", scoring]])
        assert own["multistage_scores"]["path"].tolist() == scores["path"].tolist()
        close(own["multistage_path_chances"]["probability"], expected("paths", panel)["probability"])
        close(own["multistage_paths"]["share"], population[population["statistic"] == "path_share"]["value"])
        found = {(stat, key): value for stat, key, value in own["classification"][["stat", "key", "value"]].to_numpy()}
        found |= {(stat, "all"): own["multistage_overall"][stat].item() for stat in ("bias", "rmse")}
        wanted = population[population["scoring"] == scoring].fillna("all")
        assert len(wanted) > 20
        close([found[row] for row in zip(wanted["statistic"], wanted["cell"], strict=True)], wanted["value"])


def test_routing_on_theta_takes_the_paths_that_irtq_does(tmp_path):
    """These are the cuts under which irtQ's `reval_mst` routes as the reference's raw scores do."""
    (tmp_path / "routes.csv").write_text(
        "after,lowest,highest,next\n1R,-Inf,-0.45,2E\n1R,-0.45,0.45,2M\n1R,0.45,Inf,2H\n2E,,-0.55,3E\n2E,-0.55,,3M\n"
        "2M,,-0.55,3E\n2M,-0.55,0.55,3M\n2M,0.55,,3H\n2H,,0.55,3M\n2H,0.55,,3H\n"
    )
    tables = run(write_recipe(tmp_path, [entry(routing="routes.csv")]))
    close(tables["multistage_path_chances"]["probability"], expected("paths", "p133")["probability"])


def test_files_as_people_save_them_give_the_same_panel(tmp_path):
    for table in ("modules", "routing"):
        header, *rows = (FOLDER / f"p133_{table}.csv").read_text().replace(",", ";").splitlines()
        rows = [row.replace("2M;0;", "2m;8;").replace(";I", ";i") for row in reversed(rows)]
        (tmp_path / f"{table}.csv").write_text("\n".join(["Spring panel", "", header.upper(), "", *rows]), "utf-16")
    tables = run(write_recipe(tmp_path, [entry(modules="modules.csv", routing="routing.csv")]))
    close(tables["multistage_path_chances"]["probability"], expected("paths", "p133")["probability"])


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("routing", "1R,8,10", "1R,9,10", 'line 3: The routes after "1R" leave a gap'),
        ("routing", "1R,8,10", "1R,7,10", "overlap.*If these are θs"),
        ("routing", "1R,0,7,2E\n1R,8,10,2M\n1R,11", "1R,0,3.5,2E\n1R,3.5,4.5,2M\n1R,4.5", "highest raw score"),
        ("routing", "2E,0,16,3E\n2E,17,29", "2E,0,6,3E\n2E,7,13", "run from 0 to 20, but its routes cover 0 to 13"),
        ("routing", "1R,0,7,2E", "1R,0,7,2X", 'no module "2X"'),
        ("routing", "1R,0,7,2E", "1R,0,7,3E", "not a module of the next stage"),
        ("routing", "2H,0,16,3M\n2H,17,29,3H", "", 'where students go after "2H"'),
        ("routing", "1R,8,10,2M", "1R,8,10,2E", 'No route leads to "2M"'),
        ("modules", "1,1R,I02", "1,1R,X9", 'line 3: The item "X9" is not in the bank'),
        ("modules", "1,1R,I02", "1,1R,I01", "twice"),
        ("modules", "1,1R,I02", "2,1R,I02", "both stage 1 and stage 2"),
        ("modules", "1,1R,I02", "1,1R,I02\n3,3H,I02", "given it twice"),
        ("modules", "1,1R,I02", "1,1S,I02", "exactly one module"),
        ("modules", "1,1R,I02", "9,9Z,I02", '"stage" should be less than or equal to 5'),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(table, old, new, message, tmp_path):
    (tmp_path / "wrong.csv").write_text((FOLDER / f"p133_{table}.csv").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        run(write_recipe(tmp_path, [entry(**{table: "wrong.csv"})]))


@pytest.mark.parametrize(
    ("routes", "route_by", "message"),
    [
        ("1R,,6.5,2E\n1R,6.5,,2H", None, "θ = 6.5, but estimates lie between -5 and 5"),
        ("1R,,500,2E\n1R,500,,2H", "theta", "θ = 500, but"),
        ("1R,0,6,2E\n1R,7,12,2H", "theta", "If these are raw scores"),
    ],
)
def test_routes_in_another_metric_do_not_send_everyone_one_way(routes, route_by, message, tmp_path):
    (tmp_path / "routes.csv").write_text(f"after,lowest,highest,next\n{routes}\n")
    stages = {"1R": 1, "2E": 2, "2H": 2}
    modules = [{"name": name, "stage": stages[name], "items": [f"I0{k}"]} for k, name in enumerate(stages, 1)]
    settings = {"route_by": route_by} if route_by else {}
    with pytest.raises(InputError, match=message):
        run(write_recipe(tmp_path, [entry(modules=modules, routing="routes.csv", **settings)]))
