from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from engine.cat.blueprint.rows import Rows
from engine.cat.blueprint.solver import pooled_form
from engine.progress import Progress


@pytest.mark.parametrize("seed", range(20))
def test_pooling_alike_columns_finds_what_trying_every_form_finds(seed):
    rng = np.random.default_rng(seed)
    matrix, value = rng.integers(0, 3, (3, 4))[:, rng.integers(0, 4, 10)], rng.integers(-1, 2, 10).astype(float)
    lower = rng.integers(1, 7, 3)
    rows = Rows.of(csr_array(matrix.astype(float)), lower, lower + 3)
    forms = np.array(list(product((False, True), repeat=10)))
    totals = forms @ matrix.T
    possible = forms[((totals >= lower) & (totals <= lower + 3)).all(axis=1)]
    form = pooled_form(rows, Progress(), value)
    assert (form is None) == (not len(possible))
    if form is not None:
        assert (possible == form).all(axis=1).any()
        assert form @ value == (possible @ value).max()
