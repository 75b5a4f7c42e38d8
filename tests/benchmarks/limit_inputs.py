"""Inputs of any size for bench_limits. Each writes its files to the current folder, and returns the one to run."""

import json
import os
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import xlsxwriter
from PIL import Image

from engine.analyses.results import Results
from engine.project.files.archive import save_project
from engine.project.files.members import write_member
from engine.project.model import Project
from tests.benchmarks.bench_projects import usual_project
from tests.workbooks import rewritten, xlsx

RUDNER = {"name": "r", "se": [[0, 0.3]]}
STUDY = {"name": "s", "simulees": {"count": 200}, "estimators": ["EAP"], "stops": [{"rule": "length", "items": 5}]}
ON_STUDENTS = [{"name": "r", "se": "file", "true_scores": "latent"}]


def write(name, heading, rows):
    with Path(name).open("w") as file:
        file.write(heading + "\n")
        file.writelines(row + "\n" for row in rows)
    return name


def delivered_files(count, size=0):
    """A folder of files of items, padded to a size in bytes."""
    folder = tempfile.mkdtemp(dir=".")
    for k in range(count):
        write(f"{folder}/t{k}x.csv", "id,D,a,b", ["i,1,1,0", " " * size])
    return folder


def delivered_sheets(count):
    """A folder with one workbook, which has items and a conversion table for each test."""
    folder = tempfile.mkdtemp(dir=".")
    tables = [
        [["id", "D", "a", "b"], *([f"i{j}", 1, 1, j / 9] for j in range(9))],
        [["raw", "scale"], *([j, j] for j in range(10))],
    ]
    with xlsxwriter.Workbook(f"{folder}/all.xlsx") as book:
        for k in range(count):
            sheet = book.add_worksheet(f"Math {100 + k // 2} {('items', 'RSSS')[k % 2]}")
            for r, row in enumerate(tables[k % 2]):
                sheet.write_row(r, 0, row)
    return folder


def delivered_tables(count):
    """A folder of tables of cuts, each for the same 200 tests."""
    folder = tempfile.mkdtemp(dir=".")
    for start in range(0, count, 200):
        write(
            f"{folder}/cuts v{start}.csv",
            "test,theta cut",
            (f"Math {100 + k},0.5" for k in range(min(200, count - start))),
        )
    return folder


def spread(count):
    return [4 * k / count - 2 for k in range(count)]


def named(count, **settings):
    return [{**settings, "name": f"n{k}"} for k in range(count)]


def bank(count=30, steps=0, padding=0, kinds=1, titles=0, **answers):
    parameters = ",".join(f"step{k + 1}" for k in range(steps)) or "b"
    rows = (
        f"i{k},{'GPCM' if steps else '2PL'},{0.6 + k % 97 / 150:.3f},{'x' * padding},k{k % kinds},"
        + ",".join(f"{k % 101 / 25 - 2 + j / 20:.2f}" for j in range(steps or 1))
        for k in range(count)
    )
    heading = "A title\n" * titles + f"id,model,a,note,kind,{parameters}"
    return {"file": write("items.csv", heading, rows), "D": 1, **answers}


def recipe(tests=1, report=None, padding=0, **settings):
    test = {"cuts": {"values": [0]}, "population": {"mean": 0, "sd": 1}, "classifications": [RUDNER], **settings}
    listed = [{"name": f"t{k}", **test} for k in range(tests)]
    Path("recipe.json").write_text(json.dumps({"format": 1, "tests": listed, "report": report or {}}).ljust(padding))
    return "recipe.json"


def panel(sizes, items=10, every_route=False, **settings):
    """A multistage panel with these numbers of modules in its stages."""
    names = [[f"m{stage}x{k}" for k in range(size)] for stage, size in enumerate(sizes)]
    modules, ids = [], (f"i{k}" for k in range(items * sum(sizes)))
    for stage, (own, following) in enumerate(zip(names, [*names[1:], []], strict=True), 1):
        routes = following if every_route else []
        modules += [
            {"name": name, "stage": stage, "items": [next(ids) for _ in range(items)], "next": routes} for name in own
        ]
    return recipe(bank=bank(items * sum(sizes)), panels=[{"name": "p", "modules": modules, **settings}])


def students(count=20_000, columns=0, padding=0, groups=(2,), label=1):
    """`groups` has the number of values in each group column."""
    names, extra = [f"g{j}" for j in range(len(groups))], "".join(f",c{k}" for k in range(columns))
    labels = [",".join(str(k % size).rjust(label, "x") for size in groups) for k in range(max(groups))]
    rest = f",{'x' * padding}{',1' * columns}"
    rows = (f"{k * 7919 % 4001 / 1000 - 2:.3f},0.3,{labels[k % len(labels)]}{rest}" for k in range(count))
    file = write("students.csv", f"theta,se,{','.join(names)},note{extra}", rows)
    return recipe(population={"file": file, "groups": names}, classifications=ON_STUDENTS)


def responses(cells, items=60, groups=1, no_response=(), **settings):
    patterns = [",".join("01"[k * 37 % items < score] for k in range(items)) for score in range(5, items - 5)]
    rows = (f"{patterns[k % len(patterns)]}{f',{k % groups}' * (groups > 1)}" for k in range(-(-cells // items)))
    file = write("responses.csv", ",".join(f"i{k}" for k in range(items)) + ",g" * (groups > 1), rows)
    analyses = named(
        1, method="guo", responses={"file": file, "no_response": no_response}, groups=["g"] * (groups > 1), **settings
    )
    return recipe(bank=bank(items), classifications=analyses)


def long_responses(count, items=50):
    rows = (f"s{k // items},i{k % items},{int(k * 37 % items < k // items % items)}" for k in range(count))
    file = write("responses.csv", "student,item,score", rows)
    return recipe(bank=bank(items), classifications=named(1, method="guo", responses=file))


def adaptive_records(length):
    rows = (f"s{k // length},i{k % length},{int(k * 37 % 100 < k // length % 100)}" for k in range(2000 * length))
    return recipe(bank=bank(length), audits=named(1, records=write("records.csv", "SID,ItemID,Resp", rows)))


def guo_products(count):
    """These items take about 8 nodes for each unit of the range."""
    reach = (count / 200) ** 0.5 / 16
    return responses(600_000, groups=199, range=[-reach, reach])


def student_workbook(size):
    """`size` is its unpacked bytes, roughly."""
    file = xlsx("students.xlsx", ["score", "se", *(f"c{k}" for k in range(24))], [1] * 26, size // 725)
    return recipe(population={"file": file}, classifications=[{**ON_STUDENTS[0], "true_scores": "estimates"}])


def item_workbook(rows, columns=3):
    file = xlsx("items.xlsx", ["a", "b", *(f"note {k}" for k in range(columns - 2))], [1] * columns, rows)
    return recipe(bank={"file": file, "D": 1})


def stray_cell(cells):
    """A small table of items, which states its own size, and one cell in column 100 far below it."""
    row = -(-cells // 100)
    stray = f'<row r="{row}"><c r="CV{row}"><v>1</v></c></row></sheetData>'
    file = rewritten(xlsx("items.xlsx", ["a", "b"], [1, 1], 30), lambda xml: xml.replace("</sheetData>", stray))
    return recipe(bank={"file": file, "D": 1})


def attributes(count):
    return write("attributes.csv", "id,strand", (f"i{k},s" for k in range(count)))


def stacked_conversions(count):
    """The test's own table, and below it those of 100 other tests."""
    rows = (f"t0,{k},{k}" if k <= 30 else f"Math {100 + k % 100},{k // 100},{k}" for k in range(count))
    return recipe(bank=bank(), scale={"table": write("conversion.csv", "test,raw,scale", rows)})


def study(items=30, steps=0, kinds=1, questions=(), **settings):
    return recipe(bank=bank(items, steps, kinds=kinds), simulations=[{**STUDY, **settings}], **dict(questions))


def plan(kinds=1, **settings):
    return study(
        200, kinds=kinds, questions={"writing_plans": named(1, simulation="s", **{"simulees": 200, **settings})}
    )


def comparison(designs=2, simulees=200):
    stops = named(designs, rule="length", items=3)
    entries = [{"simulation": "s", "stop": stop["name"]} for stop in stops]
    return study(stops=stops, questions={"comparisons": named(1, designs=entries, simulees=simulees)})


def blueprint(conditions, items=30, most=1, **settings):
    rows = (f'Number,Item,"{condition}",0,{most}' for condition in conditions)
    return study(items, blueprint=write("rules.csv", "TYPE,WHAT,CONDITION,LB,UB", rows), **settings)


def overlapping(count):
    """Rules that are not nested, so that each takes a row of the search, as does the test's length."""
    rng = np.random.default_rng(1)
    chosen = (",".join(f"'i{k}'" for k in rng.choice(300, 12, replace=False)) for _ in range(count - 1))
    return blueprint((f"ID %in% c({ids})" for ids in chosen), 300, most=3, simulees={"count": 10})


def conversion(count):
    file = write("conversion.csv", "raw,scale", (f"{30 * k / (count - 1):.8f},{k}" for k in range(count)))
    return recipe(bank=bank(), scale={"table": file})


def effective_length(length):
    """Scores of variance 1, in the middle of a range of 200, have an effective length of (9999 + p) / (1 - p)."""
    population = {"file": write("scores.csv", "score,freq", ["99,5000", "100,1", "101,5000"])}
    analysis = {"method": "livingston-lewis", "reliability": 1 - 10_000 / length, "range": [0, 200]}
    cuts = {"metric": "scale", "values": [100]}
    return recipe(cuts=cuts, population=population, classifications=named(1, **analysis))


def logo(pixels=100, size=0):
    Image.new("L", (-(-pixels // 5000), 5000)).save("logo.png")
    Path("logo.png").write_bytes(Path("logo.png").read_bytes().ljust(size, b"\0"))
    return recipe(report={"logo": "logo.png"})


def word_file(unused=0, text=0, header=0):
    """A document with so many bytes in a part that nothing uses, in its body's markup, and in its header's picture."""
    document, paragraph = docx.Document(), b"<w:p><w:r><w:t>A sentence of a report.</w:t></w:r></w:p>"
    Image.new("L", (9, 9)).save("header.png")
    Path("header.png").write_bytes(Path("header.png").read_bytes() + os.urandom(header))
    document.sections[0].header.paragraphs[0].add_run().add_picture("header.png")
    document.save("plain.docx")
    with zipfile.ZipFile("plain.docx") as plain, zipfile.ZipFile("agency.docx", "w", zipfile.ZIP_DEFLATED) as file:
        for name in plain.namelist():
            file.writestr(
                name, plain.read(name).replace(b"<w:body>", b"<w:body>" + paragraph * (text // len(paragraph)))
            )
        file.writestr("unused.bin", bytes(unused), zipfile.ZIP_STORED)
    return recipe(report={"word_template": "agency.docx"})


def manifest(size=0, **settings):
    text = json.dumps({"format": 2, "checksums": {}, "sizes": {}, "project": {"tests": named(1), **settings}}).ljust(
        size
    )
    with zipfile.ZipFile("p.cutline", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("project.json", text)
    return "p.cutline"


def large_project(size):
    """Tests of 2,000 items and two million students, to within 2% of `size`. A last member makes up the rest.

    The tests' students differ only in their description, which is quick to write and as slow to open.
    """
    test = usual_project(1, students=2_000_000).tests[0].edited(responses={})
    table, tests = test.population.students, []
    for number in range(size // (table.packed.size + test.bank.packed.size)):
        own = replace(table, missing=number)
        own.__dict__.update(packed=table.packed, checksum=f"{number:064}")
        tests.append(test.edited(id=f"{number:032}", name=f"t{number}", population={"students": own}))
    save_project(Path("p.cutline"), Project(tests=tests), Results())
    with Path("p.cutline").open("r+b") as file, zipfile.ZipFile(file, "a") as archive:
        tables = json.loads(archive.read("project.json"))["sizes"]
        rest = size - sum(tables.get(member.filename, member.file_size) for member in archive.infolist())
        write_member(archive, "rest", bytes(rest))
    return "p.cutline"


def combined_values(count):
    rules = {"combined": [{"name": "All", "values": [f"k{k}" for k in range(count)]}]}
    return {"bank": bank(count, kinds=count), "reporting_categories": "kind", "category_rules": rules}
