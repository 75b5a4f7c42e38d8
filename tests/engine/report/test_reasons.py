"""A report says why figures are missing, but never what to do about it in the window."""

import ast
import re
from pathlib import Path

import pytest

import engine
from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.reliability.settings import Reliability
from engine.errors import cause_of
from engine.report.compose import compose
from tests.analyses import project_of, result_of
from tests.projects import finished
from tests.students import make, rasch_form

DEFAULT = DefaultMethod(name="Default")
ADVICE = re.compile(r"^(Enter|Choose|Press|Import|Add|Tick|Check|Make)\b|Item Bank|Cut Scores|\b[Pp]ress\b")


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("", ""),
        ("No form.", "No form."),
        ("It runs from 0.5 to 1.5. Widen it. Or press Add.", "It runs from 0.5 to 1.5."),
        ('Form "St. Anne": There are no items. Add them.', 'Form "St. Anne": There are no items.'),
    ],
)
def test_the_cause_is_the_first_sentence(message, cause):
    assert cause_of(message) == cause


def test_no_error_that_a_report_can_quote_opens_with_advice():
    root = Path(engine.__file__).parent
    patterns = ("model/*.py", "irt/*.py", "classification/*.py", "analyses/classification/method*.py")
    messages = [
        ast.unparse(node.exc.args[0]).lstrip("f").strip("'\"")
        for pattern in (*patterns, "analyses/classification/default.py", "analyses/reliability/*.py")
        for path in root.glob(pattern)
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call) and node.exc.args
    ]
    assert len(messages) > 60
    assert not [each for each in messages if ADVICE.search(cause_of(each))]


def test_a_pool_is_reported_as_one_and_only_the_window_says_how_to_make_a_form():
    pool = make(rasch_form(200), (0.0,), "theta")
    assert "Item Bank" in result_of(pool, DEFAULT).details.suppressed
    printed = repr(compose(*finished(project_of((pool, DEFAULT, Reliability(name="Reliability"))))))
    assert "200 items are a pool" in printed
    assert "Item Bank" not in printed
