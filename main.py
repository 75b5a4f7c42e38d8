"""The `cutline` command: the window, or the same analyses without it.

Imports are made where they are needed, so that the window and `--help` appear at once.
"""

import argparse
import atexit
import ctypes
import gc
import io
import os
import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from engine import __version__
from engine.errors import InputError, located

BAD_INPUT = 2
INTERRUPTED = 130

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, by default the process's own, and return its exit status."""
    # Our matrices are small. BLAS's own threads would only compete with ours, and round differently from one computer
    # to the next. NumPy reads this as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_freed_memory()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in ("run", "bank"):
        file = _window_parser().parse_args(words).file
        with _loading():
            from ui.app import run_window

        return run_window(file)
    atexit.register(gc.freeze)  # or Python would spend a fifth of a second collecting the libraries' objects
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows would otherwise use the ANSI code page
            stream.reconfigure(encoding="utf-8")
    parser, command = (_run_parser(), _run) if words[0] == "run" else (_bank_parser(), _bank)
    try:
        command(parser.parse_args(words[1:]))
    except InputError as error:
        _tell(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def keep_freed_memory() -> None:
    """Have glibc's allocator keep freed blocks of up to 4 MB for reuse. With any other C library this does nothing.

    By default glibc hands the temporary arrays of each step of a simulation back to the system, and takes page faults
    to get them again. That adds a tenth to a fifth to the processor time of a study with a blueprint. Larger blocks,
    such as a file's responses, would leave gaps in the heap. All threads share one heap, or each worker would keep the
    blocks of its own largest job.
    """
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 64 * 2**20)
        mallopt(_M_ARENA_MAX, 1)


@contextmanager
def _loading() -> Iterator[None]:
    """Keep the garbage collector from going through the libraries' objects, while they load and afterwards."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


def _tell(message: str) -> None:
    print(f"cutline: {message}", file=sys.stderr)


def _window_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "cutline",
        description="Classification accuracy and adaptive test simulation. Opens the window.",
        epilog="Without the window: see `cutline run --help` and `cutline bank --help`.",
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a project or recipe to open")
    parser.add_argument("--version", action="version", version=f"Cutline {__version__}")
    return parser


def _run_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("cutline run", description="Compute every analysis of a project or recipe.")
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a .cutline project or a JSON recipe")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the result files")
    add("--log", action="store_true", help="also write every simulated test to simulees.csv")
    add("--report", type=Path, action="append", default=[], metavar="PATH", help="a .docx, .pdf or .xlsx to write")
    add("--save", type=Path, metavar="PROJECT", help="a .cutline project to write, with its results")
    return parser


def _bank_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("cutline bank", description="Print an item file as canonical CSV.")
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--with", dest="companions", type=Path, action="append", default=[], metavar="FILE", help="steps or attributes")
    add = parser.add_argument_group("answers to what the file leaves open").add_argument
    add("--D", type=float, metavar="X", help="the scaling constant, usually 1 or 1.7")
    add("--model", type=str.lower, choices=["gpcm", "grm", "sequential"], help="the model of the polytomous items")
    add(
        "--column",
        dest="columns",
        action="append",
        default=[],
        metavar="HEADING=ROLE",
        help="what a column holds, as in alphas=a",
    )
    add("--step-sign", choices=["b - d", "b + d", "absolute"], help="how the step columns relate to b")
    add("--sheet", help="the workbook's sheet")
    add("--group", help="the group of a multi-group calibration")
    add("--uscale", type=float, metavar="X", help="Winsteps' units in a logit")
    add("--split-by", metavar="COLUMN", help="a column that separates tests, such as grade")
    add("--split-value", metavar="VALUE", help="the value of that column to keep")
    add("--bad-rows", choices=["leave out", "switch off"], help="go on despite rows that cannot be right")
    add("--hidden-rows", choices=["read", "leave out"], help="what to do with a workbook's hidden or filtered rows")
    return parser


def _run(options: argparse.Namespace) -> None:
    with _loading():
        from engine.analyses.simulation.log import remove_simulee_log, simulee_log
        from engine.files import lock_file
        from engine.model.people import people_in
        from engine.progress import Progress
        from engine.project.files.archive import SUFFIX, revision, save_project
        from engine.project.files.outputs import write_results
        from engine.project.files.recipe import open_file
        from engine.project.files.sharing import irreplaceable
        from engine.project.run import bring_up_to_date, remarks
        from engine.report.writers import FORMATS

    targets = [(path, list(FORMATS)) for path in options.report] + ([(options.save, [SUFFIX])] if options.save else [])
    for path, suffixes in targets:
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: The name must end in {' or '.join(suffixes)}.")
    began = revision(options.save) if options.save else None
    project, saved = open_file(options.file, _tell)
    if options.report:
        from engine.report.export import export_report
        from engine.report.scope import reported

        with located(options.file.name):
            reported(project)  # a report that cannot be made is refused before any long run
    for folder in (options.out, *(path.parent for path, _ in targets)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The folder {folder} could not be made. {error.strerror}.") from error

    if not options.log:
        remove_simulee_log(options.out)
    results = irreplaceable(project, saved)
    with simulee_log(options.out) if options.log else nullcontext() as log, located(options.file.name):
        bring_up_to_date(project, results, Progress(), log)
    write_results(options.out, project, results)
    for remark in remarks(project, results):
        _tell(remark)
    if any(not table.withheld for table in people_in(project)):
        _tell("The result files have exact figures. Publish from a report, which protects students' privacy.")
    if options.save:
        save_project(options.save, project, results, over=began)
        if lock_file(options.save).exists():
            _tell(f"{options.save} is open in a window, which still shows the earlier one.")
    for path in options.report:
        if note := export_report(project, results, path, Progress()):
            _tell(f"{path.name}: {note}")
    print(f"Results are in {options.out}")


def _bank(options: argparse.Namespace) -> None:
    from engine.importing.answers import Answers
    from engine.importing.banks import load_bank
    from engine.importing.export import canonical_csv

    answers = Answers.checked(**{key: value for key, value in vars(options).items() if key in Answers.model_fields})
    bank = load_bank(options.file, companions=options.companions, answers=answers, tell=_tell)
    _tell(f"{options.file.name}: Read as: {bank.sources[0].reading}")
    sys.stdout.write(canonical_csv(bank))


if __name__ == "__main__":
    sys.exit(main())
