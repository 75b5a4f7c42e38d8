"""A small project with every kind of setting and result.

    python -m tests.projects

saves it to tests/data/projects under the current format's number, and lists any kind of setting that it lacks.
Once a format has been released, its file stays as it is.
"""

import base64
import gzip
import io
import sys
import typing
import zipfile
from pathlib import Path

import docx
import numpy as np
import pandas as pd
from PIL import Image

from engine.analyses import KINDS
from engine.analyses.decision.settings import Decision
from engine.analyses.link.settings import Link
from engine.analyses.results import Results, cases
from engine.analyses.scenario.settings import Scenario
from engine.analyses.year.figures import last_year_of
from engine.analyses.year.settings import YearComparison
from engine.irt.bank import Bank, Item, Source
from engine.irt.people import Grouping
from engine.irt.records import AdaptiveRecords
from engine.irt.responses import Responses
from engine.irt.students import Students
from engine.irt.vendor_scores import VendorScores
from engine.model.analysis import Analysis
from engine.progress import Progress
from engine.project.files.archive import save_project
from engine.project.files.migrations import current_format
from engine.project.model import Project
from engine.project.run import bring_up_to_date
from engine.settings import Settings
from tests import students
from tests.analyses import project_of, with_analyses

FOLDER = Path(__file__).parent / "data" / "projects"
_SOURCE = Source("synthetic.csv", "0" * 64, "Made up")


def saved_in(format_):
    return FOLDER / f"format-{format_}.cutline"


def every_kind():
    rng = np.random.default_rng(1)
    bank = _bank()
    items = bank.usable()
    ids = [item.id for item in items]
    theta, _ = students.abilities(rng, 200)
    group = Grouping("programme", ("general", "français", "rare"), np.repeat(np.uint8([0, 1, 2]), [120, 75, 5]))
    scores = students.respond(rng, items, theta)
    responses = Responses(tuple(ids), scores, groups=(group,), source=_SOURCE)
    se = students.information(items, theta) ** -0.5
    estimates = (theta + se * rng.normal(size=200)).round(3)
    listed = Students(estimates, se.round(3), rng.integers(1, 4, 200) / 2, groups=(group,), source=_SOURCE, missing=2)
    lines, levels = (
        np.arange(2.0, 202),
        Grouping("level", ("1", "2", "3"), np.uint8(students.level(estimates, (-0.8, 0.4)))),
    )
    reported = VendorScores(lines, lines, {"theta": estimates, "se": se.round(3)}, groups=(levels,), source=_SOURCE)
    raw, freq = np.unique(scores[:, :20].sum(axis=1).astype(float), return_counts=True)
    item = np.tile(np.arange(10, dtype=np.int32), 200)
    line = np.where(item == 0, np.arange(2, 2002), 0).astype(np.int32)
    records = AdaptiveRecords(tuple(ids[:10]), line, item, scores[:, :10].ravel().astype(np.int32), source=_SOURCE)
    audited = {"records": records, "scores": Students(estimates, se.round(3), source=_SOURCE)}
    shared = {"bank": bank, "forms": {"base": ids[:20], "mixed": ids[10:]}}
    linear = {"slope": 40, "intercept": 500, "lowest": 340, "highest": 660}
    tests = [
        {
            "name": "Adaptive",
            "description": 'A note with <b>markup</b>, "quotes" and θ.',
            **shared,
            "forms": {**shared["forms"], "second": shared["forms"]["base"][::-1]},
            "scale": {
                "form": "base",
                "table": [[score, 100 + 5 * score] for score in range(21)],
                "other_forms": [{"form": "second", "table": [[score, 104 + 5 * score] for score in range(21)]}],
            },
            "cuts": {"metric": "scale", "values": [150, 175], "levels": ["Below", "Meets", "Exceeds"]},
            "population": {"mean": 0.1, "sd": 1.1, "range": [-4, 4]},
            "classifications": [
                {"name": "Exact", "method": "rudner", "form": "base"},
                {"name": "Typed", "method": "rudner", "se": [[120, 12], [160, 8], [190, 11]]},
                {"name": "Lee", "method": "lee", "form": "base"},
            ],
            "responses": {"recorded": responses},
            "reporting_categories": "Strand",
            "category_rules": {"combined": [{"name": "Algebra", "values": ["A"]}], "k": 1.25},
            "simulations": _simulations(),
            "panels": [
                {
                    "name": "Two stages",
                    "modules": [
                        {"name": "R", "stage": 1, "form": "base", "next": ["E", "H"], "cuts": [11]},
                        {"name": "E", "stage": 2, "items": ids[20:25]},
                        {"name": "H", "stage": 2, "items": ids[25:30]},
                    ],
                    "assembly": {"shape": "1-2", "items": [20, 5]},
                }
            ],
            "comparisons": [
                {"name": "Both", "simulees": 200, "designs": [{"form": "base"}, {"simulation": "Random"}]},
                {"name": "Staged", "simulees": 200, "designs": [{"form": "base"}, {"panel": "Two stages"}]},
            ],
            "searches": [
                {"name": "Length", "simulees": 200, "simulation": "Random", "goal": {"accuracy": 0.7}, "max_items": 12},
                {"name": "Form", "vary": "form", "form": "base", "goal": {"reliability": 0.9}},
            ],
            "table_checks": [{"name": "Table", "form": "base", "slope": 25, "intercept": 150, "rounding": "down"}],
            "audits": [{"name": "Records", "simulation": "Random", "ceiling": 0.9, "estimator": "EAP", **audited}],
            "assemblies": [{"name": "Twins", "forms": 2, "items": 6, "like": "base", "goal": "form", "rounds": 6}],
            "writing_plans": [{"name": "Next year", "simulees": 200, "simulation": "Random", "items": 4}],
        },
        {
            "name": "Students",
            **shared,
            "scale": linear,
            "cuts": {"values": [-0.8, 0.4]},
            "population": {"students": listed, "estimator": "WLE"},
            "trial_cuts": {"values": [-0.7, 0.5]},
            "cut_sets": [{"name": "Panel", "values": [-0.6, 0.6]}],
            "smallest_group": 12,
            "item_analyses": [
                {
                    "name": "Items",
                    "responses": "recorded",
                    "dif": {"column": "programme", "reference": "general"},
                    "smallest_dif_group": 50,
                    "limits": {"q3": 0.25},
                    "without": ["i2"],
                }
            ],
            "score_checks": [{"name": "Scores", "responses": "recorded", "scores": reported, "scoring": "WLE"}],
            "reliabilities": [{"name": "Strands", "attribute": "Strand", "responses": "recorded"}],
            "responses": {"recorded": responses},
            "classifications": [
                {"name": "Default"},
                {"name": "Latent", "method": "rudner", "se": "file", "true_scores": "latent"},
                {"name": "Published", "method": "rudner", "true_scores": "estimates"},
                {"name": "Guo", "method": "guo", "responses": "recorded", "range": [-4, 4]},
            ],
        },
        {
            "name": "Frequencies",
            **shared,
            "cuts": {"metric": "raw", "values": [9, 15]},
            "population": {"students": Students(raw, freq=freq.astype(float)), "metric": "raw", "form": "base"},
            "classifications": [
                {"name": "LL", "method": "livingston-lewis", "reliability": 0.8, "range": [0, 20], "rescale": True},
                {"name": "HB", "method": "hanson-brennan", "true_model": "2P", "form": "base"},
            ],
        },
        {"name": "Empty"},
    ]
    logo = io.BytesIO()
    Image.new("RGB", (8, 4), "navy").save(logo, "PNG")
    template = io.BytesIO()
    docx.Document().save(template)
    report = {
        "title": "Year's end",
        "agency": "Agency",
        "paper": "a4",
        "chapter": 7,
        "word_template": {"file": "agency.docx", "content": base64.b64encode(template.getvalue())},
        "paragraphs": [{"section": "methods", "text": "Our own <words>.\nAnd more.", "place": "end"}],
        "ranges": {"ends": 2},
        "logo": base64.b64encode(logo.getvalue()),
    }
    groups = [{"column": "programme", "label": "Program", "values": [{"value": "français", "label": "French"}]}]
    project = project_of(*map(with_analyses, tests), report=report, groups=groups)
    old, new = ({"test": test.id} for test in project.tests[:2])
    parts = [{**old, "weight": 2, "floor": 140}, new]
    pair = {"first": old["test"], "second": new["test"], "value": 0.6}
    decision = Decision(name="Diploma", tests=parts, correlations=[pair], rule="composite", passing=310, attempts=2)
    project = project.with_analysis(decision)
    last_year = last_year_of(project, Results(), project.report.ranges, "Last year", Progress())
    chosen = {"matches": {project.tests[3].id: None}, "same_standards": [new["test"]]}
    project = project.with_analysis(YearComparison(name="Years", last_year=last_year, **chosen))
    tests = [test.id for test in project.tests[:3]]
    project = project.with_analysis(
        Scenario(name="Up", tests=tests, levels=["Meets", "Level 2"], by="sems", amount=0.5)
    )
    return project.with_analysis(Link(name="Link", old=old, new=new, drop=["i2"], claimed=(1.1, 0.1)))


def _bank():
    items = [
        *students.mixed_form(count=30),
        Item("007", "1PL", 1.0, None, 0.2),
        Item("two", "2PL", 1.7, 0.9, -0.4),
        Item("partial", "PCM", 1.0, None, 0.1, None, (0.5, -0.5), "b - d"),
        Item("unfinished", "3PL", 1.7, "1,2x", active=False),
    ]
    rows = (
        item._replace(attributes=("AB"[k % 2], f"P{k // 3}" if k < 12 else "", str(10 + k)))
        for k, item in enumerate(items)
    )
    return Bank(tuple(rows), ("Strand", "Passage", "Words"), (_SOURCE,))


def _simulations():
    rules = [
        {"kind": "amount", "each": "Strand", "minimum": 2, "label": "C1"},
        {"kind": "amount", "measure": "mean", "attribute": "Words", "maximum": 38},
        {"kind": "passage size", "minimum": 2, "maximum": 3},
        {"kind": "enemies", "where": [[{"attribute": "Words", "comparison": ">=", "number": 41}]]},
        {"kind": "order", "attribute": "Words", "within_passages": True, "on": False},
    ]
    usual = {"simulees": {"count": 40}, "estimators": ["EAP"], "stops": [{"rule": "length", "items": 8}]}
    own = {
        "Stops": {
            "simulees": {"grid": [-1, 1, 3], "replications": 10},
            "estimators": ["MLE", "MAP"],
            "stops": [
                {"rule": "se", "se": 0.45, "max_items": 12, "name": "precise"},
                {"rule": "information", "form": "base", "max_items": 12},
                {"rule": "interval", "max_items": 12},
                {"rule": "sprt", "indifference": 0.3, "max_items": 12},
            ],
            "start": {"rule": "score", "error": 0.5},
            "prior": {"mean": 0, "sd": 1.5},
        },
        "Blueprint": {
            "blueprint": {"rules": rules, "passages": "Passage"},
            "exposure": {"rule": "eligibility", "max_rate": 0.7},
            "subscores": True,
        },
        "Goals": {
            "selection": "consortium",
            "consortium": {"shortlist": 6, "strict_maximums": False},
            "penalty": {"blueprint_weight": 2},
            "blueprint": {"rules": [rules[0] | {"weight": 3}, *rules[1:]], "passages": "Passage"},
        },
        "Structure": {
            "segments": [
                {"name": "Task", "where": {"Passage": ["P0", "P1"]}, "task": True},
                {"name": "Adaptive", "where": {"Passage": [""]}, "items": 8, "blueprint": {"rules": rules[:1]}},
            ],
            "field_test": {"where": {"Passage": ["P2"]}, "items": 3, "positions": [2, 9]},
            "off_grade": {"above": {"Words": [30, 31]}, "below": {"Words": [32]}, "after": 6, "chance": 0.01, "cut": 1},
            "passages": "Passage",
            "second_attempt": True,
        },
        "Random": {"exposure": {"rule": "randomesque", "items": 3}, "start": {"rule": "random"}, "estimators": ["WLE"]},
        "Contrasts": {
            "true_bank": Bank(_bank().items[::-1], _bank().attribute_names),
            "calibration_error": {"difficulty": 0.2},
            "drift": {"share": 0.2, "shift": -0.5},
            "sub_pools": [{"name": "1", "where": {"Strand": ["A"]}}, {"name": "NA", "where": {"Strand": ["gone"]}}],
        },
        "Recorded": {"simulees": {"responses": "recorded"}},
    }
    return [{"name": name, **usual, **settings} for name, settings in own.items()]


def finished(project):
    results = Results()
    bring_up_to_date(project, results, Progress())
    return project, results


def assert_same_results(project, first, second):
    for analysis in cases(project):
        one, other = first.current(project, analysis), second.current(project, analysis)
        assert one.details == other.details
        assert list(one.tables) == list(other.tables)
        for name, table in one.tables.items():
            pd.testing.assert_frame_equal(table.reset_index(drop=True), other.tables[name], check_exact=True)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def contents_of(path):
    """All that a project file holds, with its tables unpacked."""
    return {name: gzip.decompress(each) if name.endswith(".gz") else each for name, each in members_of(path).items()}


def repack(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def _possible(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return {annotation}.union(*(_possible(field.annotation) for field in annotation.model_fields.values()))
    return set().union(*map(_possible, typing.get_args(annotation)))


def _used(value):
    if isinstance(value, Settings):
        return {type(value)} | _used(dict(value))
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ()
    return set().union(*map(_used, parts))


if __name__ == "__main__":
    whole = every_kind()
    save_project(saved_in(current_format()), *finished(whole))
    if lacking := sorted(
        kind.__name__
        for kind in _possible(Project).union(*(_possible(kind.settings) for kind in KINDS.values()))
        - _used(whole)
        - {Analysis}
    ):
        sys.exit(f"Saved, but every_kind() has none of these settings: {', '.join(lacking)}")
