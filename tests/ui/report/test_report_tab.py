import base64
import errno
import time
import zlib
from pathlib import Path

import docx
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QImage

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.settings import Rudner
from engine.analyses.simulation.settings import Simulation
from engine.cat.settings import DrawnSimulees, LengthStop
from engine.irt.responses import Responses
from engine.project.report_settings import ReportSettings
from engine.report.items_topic import ItemsTopic


def words(path):
    return " ".join(paragraph.text for paragraph in docx.Document(path).paragraphs)


def add_study(user, count=200):
    study = Simulation(
        test=user.document.test.id,
        name="pilot",
        simulees=DrawnSimulees(count=count),
        estimators=["EAP"],
        stops=[LengthStop(items=4)],
    )
    user.document.edit("add", study)
    return study


def export(user, tab, path, settle=True):
    user.answer("ask_save_path", path)
    user.click({".docx": tab.word, ".pdf": tab.pdf, ".xlsx": tab.excel}[path.suffix], settle)
    return path


@pytest.fixture
def tab(user):
    user.open_example("maryland")
    return user.tab("Report")


def test_one_click_gives_a_report_and_offers_to_open_it(user, tab, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(Path(url.toLocalFile())))
    assert not tab.open_file.isVisible()
    path = export(user, tab, tmp_path / "report.docx")
    assert "80.8%" in words(path)
    assert not user.document.modified
    user.click(tab.open_file)
    user.click(tab.open_folder)
    assert opened == [path, tmp_path]
    assert export(user, tab, tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert export(user, tab, tmp_path / "report.xlsx").read_bytes().startswith(b"PK")


def test_choices_reach_the_report_are_saved_and_undo(user, tab, tmp_path):
    Image.new("RGB", (3000, 600), "navy").save(tmp_path / "logo.jpg")
    user.choose(tab.content.preset, "classification")
    user.click(tab.content.topics[ItemsTopic])
    user.type(tab.title.lines["title"], "=Chapter <b>7</b>")
    user.answer("ask_open_path", tmp_path / "logo.jpg")
    user.click(tab.title.choose_logo)
    user.choose(tab.format.fields["percent"], False)
    user.choose(tab.format.fields["decimals"], 4)
    interpolated = user.document.analyses(CLASSIFICATIONS)[1]
    tab.analyses.rows[interpolated.id].setCheckState(0, Qt.CheckState.Unchecked)
    text = words(export(user, tab, tmp_path / "report.docx"))
    assert "=Chapter <b>7</b>" in text
    assert "0.8078" in text
    assert "interpolated" not in text
    assert ItemsTopic.title not in text

    chosen, steps = user.document.project.report, user.document.undo_stack
    assert len(base64.b64decode(chosen.logo)) < 20_000
    assert steps.count() == 7
    steps.setIndex(0)
    assert user.document.project.report == ReportSettings()
    assert (tab.title.lines["title"].text(), tab.content.preset.value()) == ("", "full")
    assert tab.analyses.rows[interpolated.id].checkState(0) == Qt.CheckState.Checked
    steps.setIndex(7)
    user.save_and_reopen(tmp_path / "project.cutline")
    assert user.document.project.report == chosen
    assert user.tab("Report").title.remove_logo.isVisible()


def test_a_file_that_is_no_picture_is_refused(user, tab, tmp_path):
    (tmp_path / "logo.png").write_text("not a picture")
    user.answer("ask_open_path", tmp_path / "logo.png")
    user.click(tab.title.choose_logo)
    assert "logo.png: The logo cannot be read" in user.told.pop()
    assert user.document.project.report.logo is None


def test_the_preview_follows_the_settings_and_fades_meanwhile(user, tab):
    before = tab.preview.pages.pages
    assert len(before) > 2
    user.document.edit_project("x", user.document.project.edited(report=ReportSettings(preset="summary")))
    assert tab.preview.pages.outdated
    user.settle()
    assert not tab.preview.pages.outdated
    assert len(tab.preview.pages.pages) <= 2


def test_only_sections_that_the_project_has_something_for_are_listed(user, tab):
    def listed():
        return {topic.key for topic, check in tab.content.topics.items() if check.isVisibleTo(tab)}

    before = listed()
    assert {"items", "classification", "appendices"} <= before and len(before) < 10
    add_study(user)
    user.settle()
    assert "simulations" in listed() - before


def test_the_pages_in_view_are_drawn_with_their_figures(user, tab, qtbot):
    def blue_on_screen():
        image = pages.viewport().grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        red, _, blue, _ = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4).T.astype(int)
        return ((blue - red > 100) & (blue > 160)).sum()

    pages, bar = tab.preview.pages, tab.preview.pages.verticalScrollBar()
    qtbot.waitUntil(lambda: 0 in pages.pictures)
    assert len(pages.pages) - 1 not in pages.pictures
    first = next(k for k, page in enumerate(pages.pages) if b"<image" in zlib.decompress(page))
    counts = []
    for part in (0, 0.5):
        bar.setValue(round((first + part) * (bar.maximum() + bar.pageStep()) / len(pages.pages)))
        qtbot.waitUntil(lambda: first in pages.pictures)
        counts.append(blue_on_screen())
    assert max(counts) > 100  # a curve, and not just its sample in the legend
    user.settle()


def test_the_preview_leaves_out_a_simulation_until_it_is_current(user, tab):
    study = add_study(user)
    user.settle()
    without = tab.preview.pages.pages
    assert user.document.results.latest(user.document.project, study) is None
    assert "“pilot”" in tab.preview.notice.text()
    for state in (Qt.CheckState.Unchecked, Qt.CheckState.Checked):  # the pages are those of a report that leaves it out
        tab.analyses.rows[study.id].setCheckState(0, state)
        user.settle()
        assert tab.preview.pages.pages == without
    user.click(tab.preview.run)
    assert len(tab.preview.pages.pages) > len(without)
    assert not tab.preview.notice.isVisible()
    user.document.edit("seed", study.edited(seed=2))
    user.settle()
    assert "“pilot”" in tab.preview.notice.text()
    assert tab.preview.pages.pages == without


def test_export_runs_what_is_due_and_the_results_count_as_unsaved(user, tab, tmp_path):
    study = add_study(user)
    user.document.mark_saved(None, "Saved")
    assert "pilot" in words(export(user, tab, tmp_path / "report.docx"))
    assert user.document.results.current(user.document.project, study)
    assert user.document.modified


def test_export_can_be_cancelled(user, tab, tmp_path):
    add_study(user, 2_000_000)
    path = export(user, tab, tmp_path / "report.docx", settle=False)
    assert not tab.word.isEnabled()
    time.sleep(0.05)
    user.document.background.job.progress.cancel()
    user.settle()
    assert tab.word.isEnabled()
    assert not (path.exists() or user.told or tab.open_file.isVisible())


def test_a_preset_with_nothing_to_report_says_so(user, tab):
    user.choose(tab.content.preset, "simulation")
    assert "nothing to report. Set up a study" in tab.preview.hint.text()
    user.click(tab.word)
    assert "nothing to report" in user.told.pop()


def test_an_analysis_that_cannot_be_computed_is_named_and_can_be_left_out(user, tab, tmp_path):
    broken = Rudner(test=user.document.test.id, name="unfinished", form="absent")
    user.document.edit("add", broken)
    path = export(user, tab, tmp_path / "report.docx")
    for message in (user.told.pop(), tab.preview.notice.text()):
        assert 'Test "Maryland 2001 Grade 8 Reading", analysis "unfinished"' in message
    assert not path.exists()
    tab.analyses.rows[broken.id].setCheckState(0, Qt.CheckState.Unchecked)
    assert export(user, tab, path).exists()


def test_all_that_cannot_run_is_named_above_the_other_pages_and_one_click_leaves_it_out(user, tab, tmp_path):
    document = user.document
    study = add_study(user).edited(form="absent")
    broken = Rudner(test=document.test.id, name="unfinished", form="absent")
    for analysis in (study, broken):
        document.edit("add", analysis)
    user.settle()
    assert '"pilot"' in tab.preview.notice.text()
    assert '"unfinished"' in tab.preview.notice.text()
    assert tab.preview.pages.isVisible()
    assert not tab.preview.run.isVisible()
    user.click(tab.preview.leave_out)
    assert set(document.project.report.left_out) == {study.id, broken.id}
    assert not tab.preview.leave_out.isVisible()
    assert "80.8%" in words(export(user, tab, tmp_path / "report.docx"))


def test_run_everything_runs_all_that_it_can(user, tab):
    document = user.document
    for name in ("first", "second"):
        document.edit("add", Rudner(test=document.test.id, name=name, form="absent"))
    study = add_study(user)
    user.window.commands.run_everything()
    user.settle()
    message = user.told.pop()
    assert '"first"' in message
    assert '"second"' in message
    assert document.results.current(document.project, study)


def test_a_file_that_is_open_in_word_is_left_whole(user, tab, tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    path = tmp_path / "out" / "report.docx"
    path.parent.mkdir()
    path.write_bytes(b"earlier")
    monkeypatch.setattr("engine.files._swap", locked)
    export(user, tab, path)
    assert "open in another program" in user.told.pop()
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"earlier"]


def test_several_tests_preview_whole_and_one_can_be_picked(user, tab):
    alone = tab.preview.pages.pages
    user.document.edit("add", user.document.project.with_duplicate(user.document.test, "Second"))
    user.settle()
    assert len(tab.preview.pages.pages) > len(alone)
    assert tab.preview.status.text() == f"Preview: {len(tab.preview.pages.pages)} pages"
    user.click(tab.analyses.this_test)
    assert tab.preview.pages.pages == alone
    user.click(tab.analyses.everything)
    assert user.document.project.report.left_out == ()


def test_the_grey_title_follows_what_is_reported(user, tab):
    test, field = user.document.test, tab.title.lines["title"]
    scores = np.random.default_rng(0).integers(0, 2, (40, len(test.bank.items)), np.int8)
    test, name = test.with_responses(Responses(tuple(item.id for item in test.bank.items), scores))
    study = Simulation(
        test=test.id, name="replay", simulees={"responses": name}, estimators=["EAP"], stops=[LengthStop(items=4)]
    )
    user.document.edit("add", user.document.project.with_test(test).with_analysis(study))
    user.settle()
    assert field.placeholderText() == "Classification accuracy and score precision"
    for analysis in user.document.analyses(CLASSIFICATIONS):
        tab.analyses.rows[analysis.id].setCheckState(0, Qt.CheckState.Unchecked)
    user.settle()
    assert field.placeholderText() == "Post-hoc study of adaptive testing"
