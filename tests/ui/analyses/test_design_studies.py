"""Comparisons, searches and writing plans, through the window."""

import docx
from PySide6.QtCore import Qt

from engine.analyses.comparison.kind import COMPARISONS
from engine.analyses.search.kind import SEARCHES
from engine.analyses.simulation.kind import SIMULATIONS
from engine.progress import Progress
from engine.report.export import export_report

COMPARE, SEARCH, WRITE = "Which design is better?", "How short can it be?", "Which items to write?"


def page_of(user, title, simulees=None):
    page = user.tab("Explore").pages.show_tab(title)
    user.settle()
    if simulees:
        user.type(page.sampling.simulees, simulees)
    return page


def test_one_press_of_run_answers_a_search_that_is_kept_and_goes_stale(user, tmp_path):
    user.open_example("act-like")
    page = page_of(user, SEARCH)
    assert "Press Run" in user.text(page) and not user.document.analyses(SEARCHES)
    user.click(page.run_button)
    finding = user.text(page)
    assert "MLE scoring, the shortest test that reaches an accuracy of 80% has 18 items" in finding

    user.type(page.goal.least, "85")
    assert "between 0 and 1" in page.problem and not page.run_button.isEnabled()
    user.type(page.goal.least, "0.85")
    assert "out of date" in page.output.notice.text() and user.text(page) == finding
    user.document.undo_stack.undo()
    user.settle()
    assert page.goal.least.text() == "0.8" and not page.output.notice.text()

    user.save_and_reopen(tmp_path / "search.cutline")
    page = page_of(user, SEARCH)
    assert user.text(page) == finding and not page.output.notice.text()


def test_every_kind_of_goal_and_design_can_be_chosen(user):
    user.open_example("act-like")
    page = page_of(user, SEARCH, "1000")
    user.choose(page.sampling.estimator, "EAP")
    user.choose(page.goal.measure, ("se", "scale"))
    user.type(page.goal.low, "12")
    assert "both ends" in page.problem
    user.type(page.goal.high, "24")
    user.choose(page.design.vary, "se")
    user.click(page.run_button)
    assert "loosest SE threshold" in user.text(page) and "scale scores of 12 to 24" in user.text(page)
    user.choose(page.goal.measure, ("accuracy", 2))
    user.choose(page.design.design, (None, "base"))
    user.click(page.run_button)
    assert "like its present 60" in user.text(page) and page.sampling.isHidden()


def test_a_comparison_follows_a_renamed_study_and_blocks_its_deletion(user):
    user.open_example("act-like")
    page = page_of(user, COMPARE, "1000")
    page.designs.designs.item(3).setCheckState(Qt.CheckState.Unchecked)
    user.click(page.run_button)
    assert "“precision, Fixed length” is more accurate with 30 items" in user.text(page)
    assert len(user.shown(page, "The designs side by side").rows) == 3

    studies = user.tab("CAT Simulation")
    user.answer("ask_text", "CAT")
    studies.picker.rename()
    studies.picker.delete()
    assert 'is used by "Designs"' in user.told[-1]
    page = page_of(user, COMPARE)
    assert "“CAT, Fixed length” is more accurate" in user.text(page) and not page.output.notice.text()

    user.choose(page.designs.reference, user.document.analyses(COMPARISONS)[0].designs[1])
    user.click(page.run_button)
    assert "“Form base” is less accurate" in user.text(page)


def test_answers_reach_the_report_without_their_study(user, tmp_path):
    user.open_example("act-like")
    bank, findings = user.document.test.bank, []
    for title in (COMPARE, SEARCH, WRITE):
        page = page_of(user, title, "500")
        user.click(page.run_button)
        findings.append(user.text(page).strip())
    assert "Writing 40 items where the pool runs short" in findings[-1] and user.document.test.bank == bank
    project, study = user.document.project, user.document.analyses(SIMULATIONS)[0]
    project = project.edited(report=project.report.edited(preset="simulation", left_out=[study.id]))
    export_report(project, user.document.results, tmp_path / "report.docx", Progress())
    text = [paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs]
    assert all(finding in text for finding in findings)
    assert user.document.results.newest(study) is None


def test_without_a_study_the_pages_say_what_to_do_and_a_form_is_lengthened(user):
    user.open_example("maryland")
    for title in (COMPARE, WRITE):
        page = page_of(user, title)
        assert page.go.text() == "Go to CAT Simulation" and not page.run_button.isEnabled()
    page = page_of(user, SEARCH)
    user.click(page.run_button)
    assert "the whole bank needs" in user.text(page)


def test_items_can_be_written_in_one_of_the_studys_own_categories(user):
    user.open_example("summative")
    section = page_of(user, WRITE).items
    assert section.attribute.value() is None and section.category.isVisible()
    user.choose(section.category, "Problem solving")
    user.choose(section.attribute, "Part")
    assert section.subject.chosen(user.document).category is None
