import csv
import io

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

import main
from engine.importing.document import InputFile
from engine.importing.export import canonical_csv
from engine.importing.importer import Importer
from engine.irt.bank import Item
from resources import EXAMPLES
from tests.engine.importing.test_third_party import ANSWERS, REFUSED
from tests.workbooks import with_hidden
from ui.importing.dialog import ImportDialog

TABLE = "Spring items\nid;a;b;d1;d2;grade\n007;1,2;0,5;;;3\nP;0,8;0,1;0,4;-0,4;3\n007;0,9;-1,5;;;4\n"
ASSUMED = {"science_graded_slope_intercept": {"model": "grm"}}
PLAIN = "id,D,a,b,Strand,key\nC,1,1.1,0.2,geo,A\nN,1,0.9,0.3,alg,B\n"


def answer(user, dialog, **answers):
    for key, value in answers.items():
        box = dialog.boxes[key]
        if value in box.buttons:
            user.click(box.buttons[value])
        else:
            user.qtbot.keyClicks(box.number, str(value))
            user.settle()


def test_a_dropped_file_is_asked_about_and_starts_a_project(user, drop, saved):
    dialog = drop(saved(TABLE, "spring.csv"))
    assert list(dialog.boxes) == ["D", "model", "step_sign"]
    assert "decimal comma" in dialog.summary.text()
    assert not any(choice.isChecked() for box in dialog.boxes.values() for choice in box.buttons.values())
    answer(user, dialog, D=1.701, model="gpcm", step_sign="b - d")
    assert "step(k) = b − d(k), D = 1.701" in dialog.equations.text()
    assert dialog.pages.bad_rows.toPlainText() == 'Line 5, item "007": The id is also on line 3.'
    assert not dialog.go.isEnabled()
    answer(user, dialog, bad_rows="switch off")
    assert [s.name for s in user.shown(dialog.pages, "Item curves").panels[0][0].series] == ["007", "P", "007 (2)"]
    user.click(dialog.go)
    test = user.document.test
    assert (test.name, [item.active for item in test.bank.items]) == ("spring", [True, True, False])
    assert test.bank.items[1] == Item("P", "GPCM", 1.701, 0.8, 0.1, None, (0.4, -0.4), "b - d", True, ("3",))


def test_a_split_makes_tests_in_one_step(user, empty, drop, saved):
    before, dialog = user.document.project, drop(saved(TABLE))
    answer(user, dialog, D=1.7, model="grm", step_sign="b - d")
    user.choose(dialog.split, "grade")
    user.click(dialog.go)
    tests = user.document.project.tests
    assert [(test.name, len(test.bank.items)) for test in tests] == [("grade 3 (items)", 2), ("grade 4 (items)", 1)]
    assert empty.shown == ["007", "P"]
    empty.undo()
    assert user.document.project == before


def test_a_split_by_grade_and_subject_names_the_tests_by_both(user, empty, drop, saved):
    dialog = drop(saved("id,D,a,b,Grade,Subject\nA,1,1,0,3,ELA\nB,1,1,1,3,Math\nC,1,1,2,4,ELA\nE,1,1,0,3,math\n"))
    user.choose(dialog.split, "Grade")
    user.choose(dialog.split_further, "Subject")
    user.click(dialog.go)
    made = {test.name: [item.id for item in test.bank.items] for test in user.document.project.tests}
    assert made == {"Grade 3 ELA": ["A"], "Grade 3 Math": ["B", "E"], "Grade 4 ELA": ["C"]}


def test_replacing_keeps_forms_and_names_their_lost_items(user, sheet, drop, saved):
    user.type(sheet.tab.filter, "nothing")
    user.tab("Cut Scores")
    dialog = drop(saved(PLAIN))
    assert 'form "F" is kept, but 1 item of it will be gone: 007' in dialog.warnings.text()
    user.click(dialog.go)
    user.qtbot.waitUntil(sheet.tab.isVisible)
    user.settle()
    assert (user.document.test.name, sheet.shown, user.document.test.forms) == ("Mine", ["C", "N"], {"F": ("C", "007")})
    assert "does not have: 007" in sheet.tab.notice.text()


def test_a_pasted_table_with_headings_can_be_added(user, sheet):
    sheet.paste(4, "Id", PLAIN.replace(",", "\t"))
    dialog = user.window.findChild(ImportDialog)
    user.choose(dialog.destination, "add")
    assert dialog.warnings.text().endswith(": C.")
    user.click(dialog.go)
    assert [item.attributes for item in sheet.items[3:]] == [("=1+1", ""), ("geo", "A"), ("alg", "B")]
    assert sheet.tab.next_problem.text().startswith("2 cells")


def test_rows_copied_with_headings_paste_into_an_empty_test(user, sheet):
    sheet.type(1, "Model", "2PPC")
    sheet.paste(1, "b", "\t\tgamma\t0.25\t0.5")
    before = sheet.items[:3]
    sheet.select(0, 2, "Active", "strand")
    sheet.command("Copy with Headings")
    user.window.tests.add()
    sheet.command("Paste")
    user.click(user.window.findChild(ImportDialog).go)
    assert sheet.items == before


def test_a_corrected_mapping_is_offered_for_the_next_file(user, empty, drop, saved):
    dialog = drop(saved("code,P1,P2,cut1,cut2\nx,1.5,0.5,,\ny,0.7,,-1,1\n", "first.csv"))
    assert "may be steps" in dialog.refusal.text()
    assert dialog.pages.currentWidget() is dialog.pages.mapper
    for name, role in {"code": "id", "P1": "a", "P2": "b", "cut1": "step", "cut2": "step"}.items():
        user.choose(dialog.pages.mapper.roles[name], role)
    answer(user, dialog, D=1.0, model="grm")
    user.click(dialog.go)
    dialog = drop(saved("p2,CODE,p1,cut1,cut2,cut3,note,c\n,z,0.9,-1,0,2,n,\n1,w,1,,,,n,0.2\n", "second.csv"))
    user.click(dialog.reuse)
    assert [choice.value() for choice in dialog.pages.mapper.roles.values()][:6] == ["b", "id", "a", *["step"] * 3]
    user.choose(dialog.pages.mapper.roles["note"], "ignore")
    answer(user, dialog, D=1.7, model="gpcm")
    user.click(dialog.go)
    assert empty.items == (Item("z", "GPCM", 1.7, 0.9, steps=(-1, 0, 2)), Item("w", "3PL", 1.7, 1, 1, 0.2))


def test_attributes_come_from_a_second_file_dropped_or_added(user, empty, drop, saved):
    items, attributes = saved(PLAIN), saved("ID,DOK\nN,2\nC,3\n", "more.csv")
    user.click(drop(attributes, items).go)
    assert [item.attributes[-1] for item in empty.items] == ["3", "2"]
    dialog = drop(items)
    user.answer("ask_open_path", attributes)
    user.click(dialog.add_file)
    assert dialog.preview.attribute_names[-1] == "DOK"
    dialog.reject()


def test_a_table_that_only_looks_canonical_is_asked_for_d(user, empty, drop, saved):
    dialog = drop(saved("id,model,a,b,c,step1\nx,3PL,1.2,0.1,0.2,\n"))
    assert not dialog.go.isEnabled()
    answer(user, dialog, D=1.7)
    user.click(dialog.go)
    assert empty.items[0].D == 1.7


def test_a_failed_or_cancelled_import_changes_nothing(user, sheet, drop, saved, tmp_path):
    before = user.document.project
    assert drop(tmp_path / "absent.csv") is None
    assert "Nothing was imported" in user.told[0]
    for text in ("student,theta,se\n1,0.2,0.3\n", PLAIN):
        dialog = drop(saved(text))
        assert dialog.go.isEnabled() == (text == PLAIN)
        dialog.reject()
    QApplication.clipboard().clear()
    sheet.command("Paste as Table…")
    assert "empty" in user.told[1]
    assert user.document.project == before


def test_a_dropped_recipe_opens_as_a_project(user, drop):
    assert drop(EXAMPLES[0].recipe) is None
    assert user.document.project.analyses_of(user.document.test)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_reads_back_unchanged(user, sheet, drop, tmp_path, suffix):
    sheet.type(1, "Model", "2PPC")
    sheet.paste(1, "b", "\t\tgamma\t0.1234567890123456\t0.5")
    before, path = user.document.test.bank, tmp_path / f"bank{suffix}"
    user.answer("ask_save_path", path)
    sheet.tab.export()
    user.window.tests.add()
    user.click(drop(path).go)
    assert (sheet.items, user.document.test.bank.attribute_names) == (before.items, before.attribute_names)


def parameters(text):
    rows = list(csv.reader(io.StringIO(text)))[1:]
    return [row[:2] for row in rows], [float(cell) for row in rows for cell in row[2:] if cell]


def test_every_real_file_gives_its_values_in_the_dialog_and_on_the_command_line(user, empty, drop, third_party, capsys):
    expected_files = sorted((third_party / "formats").glob("*/*.expected.csv"))
    assert len(expected_files) > 30
    for expected in expected_files:
        name = expected.name.removesuffix(".expected.csv")
        path = max(p for p in expected.parent.iterdir() if p.stem == name.partition(".group")[0])
        companions = [path.with_name(path.name.replace("IFILE", "SFILE"))] if "IFILE" in name else []
        answers = ANSWERS.get(name, {})
        flags = [f"--{key}={value}" for key, value in answers.items()] + [f"--with={other}" for other in companions]
        status, printed = main.main(["bank", str(path), *flags]), capsys.readouterr().out
        dialog = drop(*companions, path)
        if name in REFUSED:
            assert status == main.BAD_INPUT and dialog.refusal.text() and not dialog.go.isEnabled(), name
            dialog.reject()
            continue
        if name in ASSUMED:  # the window asks what the command line assumes and reports
            answers = ASSUMED[name]
        assert len(dialog.boxes) == len(answers), name
        for key, value in zip(list(dialog.boxes), answers.values(), strict=True):
            answer(user, dialog, **{key: "Group2" if value == "2" else value})
        user.click(dialog.go)
        labels, values = parameters(expected.read_text())
        for found in map(parameters, (canonical_csv(user.document.test.bank), printed)):
            assert found[0] == labels, name
            # IRTPRO's expected b is the one printed to 7 decimals.
            assert found[1] == pytest.approx(values, abs=1e-7 if "irtpro" in name else 1e-8), name


def test_columns_in_doubt_are_asked_about_until_each_is_answered(user, empty, drop, saved):
    dialog = drop(saved("id,D,b,est2,Weight\nx,1,0,1.4,2\ny,1,1,1.8,1\n"))
    assert list(dialog.boxes) == ["column est2"] and not dialog.go.isEnabled()
    user.choose(dialog.pages.mapper.roles["id"], "attribute")  # to correct another role is not to answer
    assert list(dialog.boxes) == ["column est2"] and not dialog.go.isEnabled()
    answer(user, dialog, **{"column est2": "attribute"})
    answer(user, dialog, **{"column est2": "a"})
    assert [dialog.pages.mapper.roles[name].value() for name in ("est2", "Weight")] == ["a", "weight"]
    user.click(dialog.go)
    assert [(item.a, item.weight) for item in empty.items] == [(1.4, 2), (1.8, 1)]


def test_hidden_rows_are_asked_about(user, empty, drop, tmp_path):
    with_hidden(path := tmp_path / "items.xlsx", [["id", "D", "b", "k"], ["x", 1, 0, "A"], ["y", 1, 1, "B"]], [1])
    dialog = drop(path)
    assert list(dialog.boxes) == ["hidden_rows"] and not dialog.go.isEnabled()
    answer(user, dialog, hidden_rows="leave out")
    user.choose(dialog.pages.mapper.roles["k"], "ignore")
    user.click(dialog.go)
    assert [item.id for item in empty.items] == ["y"]
    assert "1 hidden row left out" in user.document.test.bank.sources[0].reading


def test_the_sheet_that_is_named_for_the_test_is_chosen_and_can_be_changed(user, empty, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "items.xlsx") as workbook:
        for name, id_ in {"Math G3": "three", "Math G4": "four"}.items():
            pd.DataFrame({"id": [id_], "a": [1], "b": [0], "D": [1]}).to_excel(workbook, sheet_name=name, index=False)
    user.document.edit("rename", user.document.test.edited(name="Grade 4 Mathematics"))
    ImportDialog(user.window, user.document, Importer(InputFile("items.xlsx", path.read_bytes()))).open()
    user.settle()
    dialog = user.window.findChild(ImportDialog)
    assert dialog.boxes["sheet"].buttons["Math G4"].isChecked()
    assert dialog.preview.banks[""].items[0].id == "four"
    answer(user, dialog, sheet="Math G3")
    assert dialog.preview.banks[""].items[0].id == "three"
