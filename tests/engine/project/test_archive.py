import builtins
import errno
import gzip
import json
import random
import shutil
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.analyses.classification.settings import Guo
from engine.analyses.kind import Result
from engine.analyses.results import Results, cases, stamped, withheld
from engine.errors import InputError
from engine.irt.bank import MODELS, STEP_FORMS, Bank, Item, Source
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from engine.irt.students import Students
from engine.model.test import Test
from engine.progress import Cancelled, Progress
from engine.project.files import archive, migrations
from engine.project.files.archive import Overtaken, load_project, revision, save_project
from engine.project.files.sharing import shareable
from engine.project.model import Project
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from main import main
from resources import EXAMPLES
from tests import projects
from tests.analyses import project_of
from tests.mutations import mutated_bytes, mutated_json
from tests.projects import contents_of, members_of, repack

MANIFEST = "project.json"


@pytest.fixture(scope="module")
def finished():
    return projects.finished(projects.every_kind())


@pytest.fixture(scope="module")
def saved_once(finished, tmp_path_factory):
    save_project(path := tmp_path_factory.mktemp("saved") / "p.cutline", *finished)
    return path


@pytest.fixture
def saved(saved_once, tmp_path):
    return shutil.copyfile(saved_once, tmp_path / "p.cutline")


def named(name):
    return Project(tests=(Test(name=name),)), Results()


def edit_manifest(path, change):
    members = members_of(path)
    manifest = json.loads(members[MANIFEST])
    change(manifest)
    repack(path, {**members, MANIFEST: json.dumps(manifest)})


def assert_refused(path, cause):
    before = path.read_bytes()
    with pytest.raises(InputError, match=f"^{path.name}: .*{cause}"):
        load_project(path)
    assert path.read_bytes() == before


def test_every_kind_of_setting_and_result_comes_back_exactly(finished, saved):
    project, results = load_project(saved)
    assert project == finished[0]
    projects.assert_same_results(project, finished[1], results)
    assert project.tests[0].bank is project.tests[1].bank
    assert save_project(saved.with_name("again.cutline"), project, results) == revision(saved)


def test_an_opened_projects_tables_are_copied_into_a_sound_zip(saved, monkeypatch):
    opened, again = load_project(saved), saved.with_name("again.cutline")
    for kind in (Bank, Students, Responses):
        monkeypatch.setattr(kind, "to_csv", None)
    save_project(again, *opened)
    assert members_of(again) == members_of(saved)
    bank = opened[0].tests[0].bank
    assert contents_of(again)[f"tables/{bank.checksum}.csv.gz"].startswith(b'"id","model"')


def test_a_copy_for_sharing_comes_back_with_its_results_current(finished, tmp_path):
    shared = shareable(*finished)
    save_project(tmp_path / "p.cutline", *shared)
    project, results = load_project(tmp_path / "p.cutline")
    projects.assert_same_results(project, shared[1], results)


@pytest.mark.parametrize("format_", range(1, migrations.current_format() + 1))
def test_a_project_of_each_format_opens_whole(format_):
    """A failure here calls for a step in migrations.py; before a release, for tests/projects.py."""
    path = projects.saved_in(format_)
    assert json.loads(members_of(path)[MANIFEST])["format"] == format_
    project, results = load_project(path)
    assert not results.dropped
    assert [test.name for test in project.tests][:4] == ["Adaptive", "Students", "Frequencies", "Empty"]
    assert project.tests[0].bank == projects.every_kind().tests[0].bank
    assert project.tests[1].population.students.count == 200
    assert all(results.latest(project, analysis) for analysis in cases(project))
    bring_up_to_date(project, results, Progress())
    compose(project, results, workbook=True)


@pytest.mark.parametrize("format_", [2, 3])
def test_an_earlier_copy_for_sharing_keeps_the_results_that_cannot_be_computed_again(format_):
    project, results = load_project(projects.FOLDER / f"format-{format_}-shared.cutline")
    irreplaceable = [each for each in cases(project) if withheld(project, each)]
    assert len(irreplaceable) >= 7
    assert all(results.current(project, each) for each in irreplaceable)
    bring_up_to_date(project, results, Progress())
    compose(project, results, workbook=True)


def test_an_earlier_format_passes_through_each_later_step(tmp_path, monkeypatch):
    def appending(letter):
        def step(manifest, read):
            manifest["project"]["tests"][0]["name"] += letter
            return read

        return step

    monkeypatch.setattr(migrations, "STEPS", [appending("a")])
    save_project(tmp_path / "p.cutline", *named("x"))
    migrations.STEPS += [appending("b"), appending("c")]
    assert load_project(tmp_path / "p.cutline")[0].tests[0].name == "xbc"


_TEXT = st.text(max_size=6) | st.sampled_from(["007", "NA", "nan", "=1+1", 'a"b', "a,b", "a\rb", " a ", "1e5"])
_NAME = _TEXT.filter(str.split)
_FINITE = st.floats(allow_nan=False, allow_infinity=False)
_CELL = st.none() | _FINITE | st.integers(-9, 9) | _TEXT.filter(bool)


@st.composite
def _tests(draw):
    names = tuple(draw(st.lists(_TEXT, max_size=2)))
    steps = st.lists(_CELL, max_size=3).map(tuple)
    kinds = (st.sampled_from(MODELS), *[_CELL] * 4, steps, st.sampled_from(STEP_FORMS), st.booleans())
    items = draw(
        st.lists(st.builds(Item, _TEXT, *kinds, st.tuples(*[_TEXT] * len(names)), st.none() | st.just(2.0)), max_size=4)
    )
    count = draw(st.integers(1, 5))

    def column(values, dtype=float):
        return np.array(draw(st.lists(values, min_size=count, max_size=count)), dtype)

    labels = tuple(draw(st.lists(_TEXT, min_size=1, max_size=3, unique=True)))
    groups = (Grouping(draw(_TEXT), labels, column(st.integers(0, len(labels) - 1), np.uint8)),)
    se = column(_FINITE | st.sampled_from([np.nan, -np.nan]))
    students = Students(column(_FINITE | st.sampled_from([0.0, -0.0])), se, groups=groups)
    responses = Responses((draw(_TEXT),), column(st.integers(-1, 30), np.int8)[:, None])
    test = Test(
        name=draw(_NAME),
        description=draw(_TEXT),
        bank=Bank(tuple(items), names, (Source(draw(_TEXT), "0"),)),
        forms=draw(st.dictionaries(_NAME, st.lists(_TEXT, unique=True, max_size=3), max_size=2)),
        cuts={"values": sorted(draw(st.sets(st.floats(-1e9, 1e9), max_size=3)))},
        population=draw(st.sampled_from([None, {}, {"mean": 1, "sd": 2}, {"students": students}])),
        responses={draw(_NAME): responses},
    )
    return test, Guo(name=draw(_NAME), responses=next(iter(test.responses)))


@given(st.lists(_tests(), min_size=1, max_size=2, unique_by=lambda pair: pair[0].name))
def test_any_valid_project_survives_and_its_results_stay_current(tmp_path_factory, tests):
    path = tmp_path_factory.mktemp("any") / "p.cutline"
    project = project_of(*tests)
    save_project(path, project, Results())
    again = load_project(path)[0]
    assert again == project
    before, after = ([stamped(Result({}, None), p, each).fingerprint for each in p.analyses] for p in (project, again))
    assert before == after


def test_a_newer_format_is_refused_with_its_version(saved):
    edit_manifest(saved, lambda manifest: manifest.update(format=999, program="7.1", project="unknown"))
    assert_refused(saved, r"newer Cutline \(version 7.1")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update(format=0), "no format number"),
        (lambda m: m.pop("project"), "lacks 'project'"),
        (lambda m: m["project"].update(tests=[], analyses=[]), "no tests"),
        (lambda m: m["project"]["tests"][1]["cuts"].update(values=[2, 1]), "increasing order"),
        (lambda m: m["project"]["tests"][0]["bank"].update(attributes=2), "do not match"),
        (lambda m: m["project"]["tests"][0]["bank"].update(sources=[[1, 2]]), "does not match"),
        (lambda m: m["project"]["tests"][1]["population"]["students"]["groups"][0][1].pop(), "does not match"),
        (lambda m: m["project"]["tests"][1]["population"]["students"].update(missing="2"), "does not match"),
        (lambda m: m["project"]["tests"][1]["responses"]["recorded"]["items"].pop(), "does not match"),
    ],
)
def test_damaged_settings_are_refused_with_the_cause(saved, change, cause):
    edit_manifest(saved, change)
    assert_refused(saved, cause)


def test_damaged_files_are_refused_with_the_cause(saved):
    content, members = saved.read_bytes(), members_of(saved)
    for broken in (b"", content[: len(content) // 2], b"id,a,b\n1,1,0\n"):
        saved.write_bytes(broken)
        assert_refused(saved, "cut short or overwritten, or is another kind of file")
    table = next(name for name in members if name.startswith("tables/"))
    edited = gzip.compress(gzip.decompress(members[table]).replace(b"1", b"2"))
    for changed in (edited, members[table][:-4], members[table] + b"more"):
        assert_refused(repack(saved, {**members, table: changed}), "has been changed")
    assert_refused(repack(saved, {name: members[name] for name in members if name != table}), "lacks tables/")
    assert_refused(repack(saved, {"word/document.xml": b""}), "lacks project.json")
    assert_refused(repack(saved, members, zipfile.ZIP_BZIP2), "packed again")


def test_a_damaged_result_is_dropped_and_named_and_the_rest_stay(finished, saved):
    exact, typed, lee = finished[0].analyses[:3]
    members = members_of(saved)
    members[f"results/{exact.id}/indices.csv"] = b'"group"\n'
    del members[f"results/{typed.id}/result.json"]
    project, results = load_project(repack(saved, members))
    assert project == finished[0]
    assert results.dropped == ['Test "Adaptive", analysis "Exact"', 'Test "Adaptive", analysis "Typed"']
    assert [bool(results.latest(project, each)) for each in (exact, typed, lee)] == [False, False, True]


def test_opening_reads_no_other_file(saved, monkeypatch):
    """Not even where a table's place holds a path, as it does in a recipe."""
    load_project(saved)
    opened, real = [], builtins.open
    for opener in ("io.open", "builtins.open"):
        monkeypatch.setattr(opener, lambda file, *more, **keys: opened.append(str(file)) or real(file, *more, **keys))
    for bank in ({"table": "../items", "attributes": 0, "sources": []}, {"file": "items.csv"}):
        edit_manifest(saved, lambda manifest, bank=bank: manifest["project"]["tests"][0].update(bank=bank))
        assert_refused(saved, "damaged")
    assert set(opened) == {str(saved)}


@pytest.mark.parametrize("seed", range(40))
def test_a_mutated_file_is_refused_or_opens_and_can_be_used(saved, seed):
    rng = random.Random(seed)
    if seed % 4:
        members = members_of(saved)
        repack(saved, {**members, MANIFEST: json.dumps(mutated_json(rng, json.loads(members[MANIFEST])))})
    else:
        saved.write_bytes(mutated_bytes(rng, saved.read_bytes()))
    try:
        project, results = load_project(saved)
    except InputError:
        return
    save_project(saved, project, results)
    assert load_project(saved)[0] == project


def test_a_project_past_the_size_limit_is_neither_opened_nor_saved(finished, saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 10_000)
    assert_refused(saved, "past the limit")
    with pytest.raises(InputError, match="past the limit"):
        save_project(saved, *finished)


def test_the_limit_counts_tables_at_their_unpacked_size(saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", sum(map(len, contents_of(saved).values())))
    load_project(saved)
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", archive.MAX_UNPACKED_BYTES - 1)
    assert_refused(saved, "past the limit")


def test_a_table_is_never_unpacked_past_the_size_that_the_manifest_gives(saved):
    members = members_of(saved)
    table = next(name for name in members if name.startswith("tables/"))
    repack(saved, {**members, table: gzip.compress(bytes(30_000_000), 1)})
    tracemalloc.start()
    try:
        assert_refused(saved, "has been changed")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    edit_manifest(saved, lambda manifest: manifest["sizes"].update({table: -1}))  # zlib takes a limit of 0 for none
    assert_refused(saved, "has no size")


def test_a_save_replaces_only_the_revision_that_was_read(tmp_path):
    path = tmp_path / "p.cutline"
    mine = save_project(path, *named("first"))
    repack(path, members_of(path))  # other bytes and another date, but the same project
    mine = save_project(path, *named("mine"), over=mine)
    save_project(path, *named("them"))
    with pytest.raises(Overtaken):
        save_project(path, *named("late"), over=mine)
    assert load_project(path)[0].tests[0].name == "them"
    assert list(tmp_path.iterdir()) == [path]
    path.unlink()
    assert save_project(path, *named("late"), over=mine) == revision(path)


def test_a_file_that_cannot_be_read_is_not_taken_for_changed(saved, monkeypatch):
    mine, real = revision(saved), builtins.open

    def held(file, *more, **keys):
        if str(file) == str(saved):
            raise PermissionError(errno.EACCES, "Held")
        return real(file, *more, **keys)

    monkeypatch.setattr("io.open", held)
    with pytest.raises(InputError, match="open in another program"):
        save_project(saved, *named("mine"), over=mine)


def test_a_cancelled_save_leaves_the_earlier_file(saved):
    before, progress = saved.read_bytes(), Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        save_project(saved, *named("other"), progress=progress)
    assert [file.read_bytes() for file in saved.parent.iterdir()] == [before]


def test_the_command_does_not_replace_what_was_saved_while_it_ran(tmp_path, monkeypatch, capsys):
    path = tmp_path / "p.cutline"
    recipe = next(example.recipe for example in EXAMPLES if example.folder == "maryland")
    command = ["run", str(recipe), "--out", str(tmp_path), "--save", str(path)]
    assert main(command) == 0
    assert not capsys.readouterr().err
    (tmp_path / "p.cutline.lock").touch()
    assert main(command) == 0
    assert "is open in a window" in capsys.readouterr().err
    monkeypatch.setattr("engine.project.files.outputs.write_results", lambda *_: save_project(path, *named("them")))
    assert main(command) == 2
    assert "someone else has saved it" in capsys.readouterr().err
    assert load_project(path)[0].tests[0].name == "them"
