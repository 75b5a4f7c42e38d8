import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from main import main
from resources import ROOT

MARYLAND, ACT = ROOT / "examples/maryland", ROOT / "examples/act-like"
SIMULATION = {
    "name": "=small",
    "simulees": {"grid": [-1, 1, 3], "replications": 30},
    "estimators": ["WLE"],
    "stops": [{"rule": "length", "items": 6}, {"rule": "se", "se": 0.5, "max_items": 9, "name": "loose"}],
}


def recipe(folder, **test):
    test = {"name": "T", "bank": {"file": str(ACT / "pool.csv"), "D": 1.7}, "simulations": [SIMULATION], **test}
    (folder / "r.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    return ["run", str(folder / "r.json"), "--out", str(folder / "out")]


def test_maryland_to_files_and_back_from_its_project(tmp_path):
    saved = tmp_path / "new folder" / "m.cutline"
    assert main(["run", str(MARYLAND / "recipe.json"), "--out", str(tmp_path / "a"), "--save", str(saved)]) == 0
    rows = pd.read_csv(tmp_path / "a/classification.csv").query("stat == 'accuracy' and key == 'all'")
    assert list(rows)[:6] == ["test", "analysis", "group", "stat", "key", "value"]
    assert rows["value"].tolist() == pytest.approx([0.8078, 0.7744], abs=5e-5)
    assert main(["run", str(saved), "--out", str(tmp_path / "b")]) == 0
    assert (tmp_path / "a/classification.csv").read_bytes() == (tmp_path / "b/classification.csv").read_bytes()


def test_the_log_gives_the_conditional_table(tmp_path):
    assert main([*recipe(tmp_path, scale={"slope": 10, "intercept": 50}), "--log"]) == 0
    log, table = (pd.read_csv(tmp_path / "out" / name) for name in ("simulees.csv", "conditional.csv"))
    assert ",".join(log).startswith("test,analysis,estimator,stop,simulee,true_theta,theta,se,items,responses,")
    assert ",".join(table).startswith("test,analysis,estimator,stop,scale,theta,n,bias,se,rmse,length_mean,length_sd")
    assert set(log["analysis"]) == set(table["analysis"]) == {"'=small"}
    assert table["scale"].unique().tolist() == ["theta", "raw", "scale"]
    log["length"] = log["items"].str.split().map(len)
    assert log["length"].equals(log["responses"].str.split().map(len))
    means = log.groupby(["stop", "true_theta"])[["theta", "length"]].mean()
    rows = table.query("scale == 'theta'")
    np.testing.assert_allclose(means, np.c_[rows["theta"] + rows["bias"], rows["length_mean"]])


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ({"cuts": {"values": [1, 0]}}, ['tests "T" > cuts', "increasing order"]),
        ({"scale": {"slope": 0, "intercept": 5}}, ["scale > slope", "above 0"]),
        ({"simulations": [{**SIMULATION, "stops": [{"rule": "length", "items": 421}]}]}, ["longer than its bank"]),
        ({"simulations": [{**SIMULATION, "estimator": ["EAP"]}]}, ['"estimator" is not a known key']),
        ({"simulations": [{**SIMULATION, "stops": SIMULATION["stops"][:1] * 2}]}, ['both named "length"']),
        ({"simulations": [{**SIMULATION, "simulees": {"count": 10**9}}]}, ["count", "10000000"]),
        ({"simulations": [{**SIMULATION, "form": "B"}]}, ['no form named "B"']),
        ({"simulations": [{**SIMULATION, "stops": [{"rule": "lenght"}]}]}, ["'rule' should be one of 'length'"]),
        ({"simulations": [{**SIMULATION, "stops": [{"items": 3}]}]}, ["stops #1", "A value for 'rule' is needed"]),
        ({"simulations": [SIMULATION, "second"]}, ["simulations #2: Write an analysis as"]),
        ({"classifications": [{"name": "c", "method": "lea"}]}, ['"classifications" should have one of the methods']),
        ({"simulations": [{**SIMULATION, "subscores": True}]}, ['"subscores" is the name of an attribute']),
        ({"responses": {"r": "r.csv"}}, ['"responses" is not a known key']),
        ({"forms": {"A": ["I001", "nope"]}}, ['Form "A"', "nope"]),
        ({"bank": {"file": str(ACT / "pool.csv")}}, ["pool.csv", "scaling constant D"]),
        ({"bank": {"file": "absent.csv"}}, ["absent.csv"]),
        ({"bank": {"file": str(MARYLAND / "items.csv"), "D": 1}}, ["mean 0 and SD 1, does not fit"]),
        ({"population": {"mean": 1}}, ["both a mean and an SD"]),
    ],
)
def test_an_impossible_setting_is_named(tmp_path, capsys, test, words):
    assert main([*recipe(tmp_path, **test), "--log"]) == 2
    message = capsys.readouterr().err
    assert all(word in message for word in ["r.json", *words]), message
    assert not list(tmp_path.glob("out/*"))


def test_a_report_of_an_unknown_kind_is_refused_before_any_work(tmp_path, capsys):
    assert main([*recipe(tmp_path), "--report", str(tmp_path / "r.doc")]) == 2
    assert ".docx" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_bank_prints_canonical_steps(capsys):
    assert main(["bank", str(MARYLAND / "items.csv"), "--D", "1"]) == 0
    first = capsys.readouterr().out.splitlines()[1].split(",")
    assert first[:2] == ["1", "GPCM"]
    assert list(map(float, first[5:7])) == pytest.approx([502.575, 466.25])


def test_quadrature_points_are_true_values_already(tmp_path):
    (tmp_path / "q.csv").write_text("theta,weight\n-1,0.25\n0,0.5\n1,0.25\n")
    test = {"cuts": {"metric": "theta", "values": [0]}, "population": {"file": "q.csv"}, "simulations": []}
    assert main(recipe(tmp_path, **test, classifications=[{"name": "a", "method": "rudner", "se": [[0, 1]]}])) == 0
    rows = pd.read_csv(tmp_path / "out" / "classification.csv").set_index(["stat", "key"])["value"]
    assert rows["accuracy", "all"] == pytest.approx(0.5 * 0.5 + 0.5 * 0.8413447)  # the normal distribution at 0 and 1


def test_a_table_that_looks_canonical_leaves_d_open(tmp_path, capsys):
    (tmp_path / "b.csv").write_text("id,model,a,b,c,step1,step2\nx,3PL,1,0,0.2,,\ny,GPCM,2,,,-1,1\n")
    for words in (["bank", str(tmp_path / "b.csv")], recipe(tmp_path, bank={"file": "b.csv"}, simulations=[])):
        assert main(words) == 2
        assert "Which scaling constant D" in capsys.readouterr().err
    assert main(["bank", str(tmp_path / "b.csv"), "--D", "1.7"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == ["x,3PL,1.7,0.0,0.2,,", "y,GPCM,3.4,,,-1.0,1.0"]


def test_notes_and_dropped_rows_go_to_standard_error(tmp_path, capsys):
    (tmp_path / "b.csv").write_text("a,b\n1,0\n0,1\n")
    for words in (
        recipe(tmp_path, bank={"file": "b.csv", "D": 1, "bad_rows": "leave out"}, simulations=[]),
        ["bank", str(tmp_path / "b.csv"), "--D", "1", "--bad-rows", "leave out"],
    ):
        assert main(words) == 0
        out, err = capsys.readouterr()
        assert all(part in err for part in ("numbered from 1", "b.csv, line 3", "1 bad row left out"))
    assert "D = 1" in err
    assert len(out.splitlines()) == 2


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import ui.app", "pandas scipy matplotlib pyqtgraph"),
        ("import main, engine.project.run, engine.report.compose", "PySide6"),
        ("import engine.project.run, engine.project.files.recipe", "scipy.sparse scipy.special scipy.optimize"),
    ],
)
def test_libraries_load_only_where_they_are_needed(code, unwanted):
    check = f"{code}; import sys; print(*sorted(set({unwanted.split()}) & set(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", check], capture_output=True, text=True, check=True, cwd=Path(__file__).parents[1]
    )
    assert not done.stdout.strip()


def test_a_run_on_students_says_that_its_files_are_not_for_publication(tmp_path, capsys):
    assert main(["run", str(MARYLAND / "recipe.json"), "--out", str(tmp_path)]) == 0
    assert not capsys.readouterr().err
    assert main(["run", str(ROOT / "examples/groups/recipe.json"), "--out", str(tmp_path)]) == 0
    assert "Publish from a report" in capsys.readouterr().err
