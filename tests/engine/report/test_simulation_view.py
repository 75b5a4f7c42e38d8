import numpy as np
import pytest

from engine.irt.bank import Bank
from engine.progress import Progress
from engine.project.model import Test
from engine.project.simulation import run_simulation
from engine.report.blocks import Figure
from engine.report.simulation.conditional import theta_figure
from engine.report.simulation.view import SimulationView
from tests import oracle
from tests.studies import LENGTH_10

BANK = Bank(tuple(oracle.random_items(np.random.default_rng(1), 40)))
FORMS = {"paper": tuple(item.id for item in BANK.items[:20])}


def view_of(**parts):
    study = {"name": "cat", "simulees": {"count": 100}, "estimators": ["EAP"], "stops": [LENGTH_10]}
    test = Test(name="Test", bank=BANK, simulations=[study], **parts)
    return SimulationView(test, run_simulation(test, test.simulations[0], Progress()))


@pytest.mark.parametrize(
    ("parts", "shown"), [({}, False), ({"forms": FORMS}, True), ({"cuts": {"metric": "raw", "values": [30]}}, True)]
)
def test_number_correct_is_shown_only_where_something_is_scored_by_it(parts, shown):
    assert ("number correct" in repr(view_of(**parts).details()).lower()) == shown


def test_a_lone_stopping_rule_is_named_once_and_a_figures_numbers_tell_its_panels_apart():
    view = view_of(forms=FORMS)
    errors = [block for block in view.details() if isinstance(block, Figure)][:3]
    for figure in (*errors, theta_figure(view)):
        (panels,) = figure.panels
        assert figure.title.endswith(": Fixed length") and not any(panel.title for panel in panels)
        assert len({row[0] for row in figure.as_table().rows}) == len(panels) > 1
