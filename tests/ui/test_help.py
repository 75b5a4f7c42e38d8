import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QImage, QTextDocument
from PySide6.QtWidgets import QApplication

import resources
from ui.analyses import PANELS
from ui.analyses.classification.page import PAGES
from ui.blueprint.dialog import BlueprintDialog
from ui.examples import copy_examples
from ui.help import HelpWindow, show_licences, show_manual
from ui.importing.start import import_text
from ui.workspace import TABS


@pytest.fixture
def window(user, tmp_path, monkeypatch):
    folder = tmp_path / "manuel d’été #1"
    (folder / "images").mkdir(parents=True)
    (folder / "reference").mkdir()
    picture = QImage(1520, 400, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.red)
    picture.save(str(folder / "images" / "tab.png"))
    pages = {
        "README.md": "# Front\n\n[Zeta](zeta.md#the-se-rule) <b>plain</b>\n\n![A tab](images/tab.png)",
        "alpha.md": "# Alpha\n\n| a | b |\n|---|---|\n| theta | 1 |",
        "reference/keys.md": "# Keys\n\n![A tab](../images/tab.png)",
        "zeta.md": "# Zeta\n\n" + "Filler.\n\n" * 200 + "## The `se` rule\n\nStandard\nerror." + "\n\nMore." * 200,
    }
    for name, text in pages.items():
        (folder / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(resources, "MANUAL", folder)
    return show_manual(user.window)


def press_f1(user, window):
    """Returns the name of the page that opens."""
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)
    user.qtbot.keyClick(window, Qt.Key.Key_F1)
    opened = window.findChild(HelpWindow, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert opened.isVisible()
    opened.close()
    return opened.browser.page.relative_to(resources.MANUAL).as_posix()


def listed(window):
    items = map(window.contents.item, range(window.contents.count()))
    return [item.text() for item in items if not item.isHidden()]


def test_f1_opens_one_manual(user):
    (action,) = (each for each in user.window.findChildren(QAction) if each.shortcut().toString() == "F1")
    action.trigger()
    action.trigger()
    (window,) = user.window.findChildren(HelpWindow)
    assert window.isVisible()
    assert window.browser.toPlainText().startswith(window.contents.item(0).text())


def test_f1_opens_the_page_for_what_is_showing(user):
    assert press_f1(user, user.window) == "README.md"
    user.window.files.new()
    titles = {*TABS, *(panel.title or panel.tab for panels in PANELS.values() for panel in panels)}
    pages = {}
    for title in titles - {"Explore", "Checks"}:
        named = user.tab(title).manual_page()
        pages[title] = press_f1(user, user.window)
        assert pages[title] == named
    assert len(set(pages.values())) == len(pages) >= 20
    tab = user.tab("Cut Scores")
    for title in PAGES:
        tab.show_page(title)
        pages[title] = press_f1(user, user.window)
        assert pages[title] == tab.manual_page()
    assert (pages["Equating"], pages["Categories"]) == ("equating.md", "reliability.md")
    user.window.files.close()
    assert press_f1(user, user.window) == "README.md"


def test_f1_works_in_the_dialogs(user):
    user.open_example("groups")
    window, document = user.window, user.document
    user.answer("ask_open_path", resources.ROOT / "examples" / "groups" / "reading-students.csv")
    for page, start in {
        "item-files.md": lambda: import_text(window, document, "id\ta\tb\nq1\t1.2\t0.5"),
        "student-files.md": window.commands.import_students,
        "blueprints.md": lambda: BlueprintDialog(window, document.test.bank, None, 30, 30).open(),
    }.items():
        start()
        user.settle()
        dialog = QApplication.activeModalWidget()
        try:
            assert press_f1(user, dialog) == page
        finally:
            dialog.done(0)


def test_links_lead_into_and_out_of_a_folder_whose_pages_show_their_images(window):
    window.follow(QUrl("reference/keys.md"))
    assert window.contents.currentItem().text() == "Keys"
    image = window.browser.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("../images/tab.png"))
    assert image.width() == 760
    window.follow(QUrl("../alpha.md"))
    assert window.contents.currentItem().text() == "Alpha"


def test_the_examples_files_are_copied_and_never_overwritten(user, tmp_path):
    user.answer("ask_folder", tmp_path, tmp_path, tmp_path / "gone")
    copy_examples(user.window)
    (edited := tmp_path / "Cutline examples" / "maryland" / "items.csv").write_text("edited")
    copy_examples(user.window)
    assert edited.read_text() == "edited"
    user.window.files.open(tmp_path / "Cutline examples 2" / "maryland" / "recipe.json")
    assert len(user.document.test.bank.items) == 10
    copy_examples(user.window)
    assert "Choose another folder" in user.told[-1]


def test_pages_follow_the_front_page_and_show_their_images(window):
    assert listed(window) == ["Front", "Zeta", "Alpha", "Keys"]
    assert "<b>plain</b>" in window.browser.toPlainText()
    image = window.browser.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/tab.png"))
    assert (image.width(), image.height()) == (760, 200)


def test_a_link_goes_to_its_heading_and_back(window):
    window.browser.anchorClicked.emit(QUrl("zeta.md#the-se-rule"))
    assert window.contents.currentItem().text() == "Zeta"
    heading = window.browser.cursorRect(window.browser.document().find("The se rule"))
    assert 0 <= heading.center().y() < 60
    window.back.click()
    assert window.contents.currentItem().text() == "Front"
    assert not window.back.isEnabled()


def test_links_out_of_the_manual_are_explained(window):
    window.follow(QUrl("https://example.org/paper"))
    assert QApplication.clipboard().text() == "https://example.org/paper"
    window.follow(QUrl("../main.py"))
    assert "main.py is part of Cutline's source" in window.notice.text()
    assert window.browser.toPlainText().startswith("Front")


def test_search_narrows_the_pages_and_marks_the_words(window):
    window.search.setText("STANDARD error")
    assert listed(window) == ["Zeta"]
    assert window.browser.textCursor().selectedText() == "Standard error"
    window.search.setText("filler")
    assert len(window.browser.extraSelections()) == 200
    window.search.setText("nowhere")
    assert (listed(window), window.notice.text()) == ([], 'No page has "nowhere".')
    window.search.clear()
    assert len(listed(window)) == 4


def test_licences_include_the_fonts(user):
    window = show_licences(user.window)
    assert "LGPL" in window.browser.toPlainText()
    window.contents.setCurrentRow(listed(window).index("OFL"))
    assert "SIL OPEN FONT LICENSE" in window.browser.toPlainText()
