import numpy as np
import pytest

from engine.analyses.classification.run import classify
from engine.analyses.classification.settings import Rudner
from engine.analyses.classification.view.result import ClassificationView
from engine.classification.settings import Cuts
from engine.irt.bank import Bank, Item
from engine.irt.scales import LinearScale
from engine.model.test import Test
from tests.analyses import project_of


def test_cuts_on_a_linear_scale_are_plotted_on_it():
    """Sixteen Rasch items at 0 have an information of 16 p q, so an SE on θ of cosh(θ / 2) / 2."""
    bank = Bank(items=tuple(Item(id=str(k), model="2PL", D=1, a=1, b=0) for k in range(16)))
    scale, analysis = LinearScale(slope=20, intercept=350, lowest=300, highest=399), Rudner(name="Rudner")
    test = Test(name="Grade 3", bank=bank, scale=scale, cuts=Cuts(metric="scale", values=(352,)))
    project = project_of((test, analysis))
    panel = ClassificationView(project, project.analyses[0], classify(test, analysis)).curves().panels[0][0]
    (errors,) = panel.series
    assert (panel.x_label, panel.marks) == ("Scale score", [(pytest.approx(351.5), "Level 2")])
    assert 300 <= errors.x[0] < 302 and 397 < errors.x[-1] <= 399
    assert errors.y == pytest.approx(10 * np.cosh((errors.x - 350) / 40), rel=1e-5)
