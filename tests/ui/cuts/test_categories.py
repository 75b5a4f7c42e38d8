"""The fields of reporting categories, through the window."""

from engine.model.categories import category_names
from tests.projects import every_kind
from ui.cuts.categories import CombineDialog


def test_values_are_combined_and_the_rule_is_set_and_both_are_saved_and_undone(user, tmp_path):
    project = every_kind()
    user.document.replace(project.edited(tests=project.tests[:1], analyses=()), user.document.results, None, "Made up")
    tab = user.tab("Cut Scores")
    tab.show_page("Categories")
    section = tab.categories
    assert section.cut.currentText() == "Below/Meets (automatic)"
    user.choose(section.attribute, "Passage")
    assert not user.document.test.category_rules.combined
    user.click(section.combine)
    dialog = user.window.findChild(CombineDialog)
    for row in (1, 3):
        dialog.grid.item(row, 2).setText("Poems")
    dialog.accept()
    user.choose(section.cut, 2)
    user.type(section.k, "1")
    assert section.values.text() == "P0, P2, Poems"
    for _ in range(3):
        user.document.undo_stack.undo()
    assert category_names(user.document.test) == ["P0", "P1", "P2", "P3"]
    for _ in range(3):
        user.document.undo_stack.redo()
    user.save_and_reopen(tmp_path / "categories.cutline")
    test = user.document.test
    assert (category_names(test), test.category_rules.cut, test.category_rules.k) == (["P0", "P2", "Poems"], 2, 1)
