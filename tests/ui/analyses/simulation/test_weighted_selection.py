"""A vendor's selection rule, from choosing it in the window through to the report."""

from docx import Document

from engine.analyses.simulation.kind import SIMULATIONS
from engine.progress import Progress
from engine.report.export import export_report


def test_a_rule_is_chosen_tuned_saved_and_reported(user, tmp_path):
    def study():
        return user.document.analyses(SIMULATIONS)[0]

    user.open_example("reading")
    user.document.edit("shorten", study().edited(simulees={"count": 200}, exposure=None))
    tab = user.tab("CAT Simulation")
    user.click(tab.preview)
    assert tab.weights.isHidden()
    user.choose(tab.selection.rule, "penalty")
    user.click(tab.weights.fold)
    fields = tab.weights.fields
    assert [key for key, field in fields.items() if field.isVisible()] == ["blueprint_weight", "information_weight"]
    user.type(fields["blueprint_weight"], "0.5")
    user.choose(tab.selection.rule, "consortium")
    assert fields["blueprint_weight"].text() == "5"
    user.type(fields["shortlist"], "0")
    assert "shortlist" in tab.weights.problem
    user.type(fields["shortlist"], "8")
    user.click(fields["strict_maximums"])
    user.document.undo_stack.undo()
    user.settle()
    assert fields["strict_maximums"].isChecked()
    user.click(tab.run_button)

    user.save_and_reopen(tmp_path / "study.cutline")
    assert (study().selection, study().consortium.shortlist, study().penalty.blueprint_weight) == ("consortium", 8, 0.5)
    project, results = user.document.project, user.document.results
    rules = results.current(project, study()).tables["blueprint"]
    export_report(project, results, tmp_path / "report.docx", Progress())
    document = Document(str(tmp_path / "report.docx"))
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    followed = rules[(rules["followed"] == 1) & (rules["rule"] != "")]
    worst = followed.loc[followed["met"].idxmin()]
    assert f"{rules['share'].iloc[-1]:.1%} of tests meet the blueprint. Rule {worst['rule']} (" in text
    assert "does not follow rules C5 and C17." in text
    assert "may not add up to a fixed length" in text
    assert "Cohen, J., & Albright, L. (2014)" in text
    assert "shadow test" not in text
    assert "Give items in order of passage Genre (not followed)" in cells
    assert any("shortlist of 8" in cell for cell in cells)
