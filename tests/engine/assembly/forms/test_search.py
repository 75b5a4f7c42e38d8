"""The search for forms, against brute force and a recount that shares no code with it."""

import itertools
import time

import numpy as np
import pytest

from engine.assembly.compiled import BlueprintError
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.forms.goals import CurveGoal
from engine.assembly.forms.request import FormRequest, Request, Route
from engine.assembly.forms.search import assemble_forms
from engine.assembly.settings import Amount, Blueprint, ItemGroup, PassageSize
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.progress import Cancelled, Progress
from tests.assembly import THETA, parallel, strand_blueprint, three_parameter_bank, typical_information
from tests.blueprints import Referee, is_, random_bank, random_blueprint, valid_forms

BANK = three_parameter_bank(0, 160)


def most_shared(forms):
    return max(len(set(one) & set(other)) for one, other in itertools.combinations(forms, 2))


def test_parallel_forms_meet_the_blueprint_and_close_on_the_target():
    blueprint = strand_blueprint(20)
    found = assemble_forms(parallel(BANK, blueprint, 3, 20), rounds=60)
    referee, items = Referee(BANK, blueprint), ItemSet(BANK.items)
    assert [(len(form), referee.broken(form)) for form in found.forms] == [(20, [])] * 3
    assert most_shared(found.forms) == 0
    misses = [
        np.abs(items.subset(f).test_information(THETA) - typical_information(BANK, 20)).max() for f in found.forms
    ]
    assert found.misses == pytest.approx(misses)
    assert max(misses) < 0.05


@pytest.mark.parametrize("seed", range(12))
def test_small_requests_are_solved_or_refused_as_brute_force_does(seed):
    rng = np.random.default_rng(seed)
    bank = random_bank(rng, 13)
    blueprint, overlap = random_blueprint(rng, bank), seed % 3
    valid = valid_forms(bank, blueprint, 4, 4)
    try:
        request = parallel(bank, blueprint, 2, 4, overlap=overlap)
    except BlueprintError:
        assert not valid
        return
    exempt, goal = set(np.flatnonzero(request.required[0])), request.forms[0].goal
    ranked = sorted(valid, key=lambda form: goal.miss(list(form)))
    fitting = (f for k, f in enumerate(ranked) if any(len(f & other - exempt) <= overlap for other in ranked[: k + 1]))
    if next(fitting, None) is None:
        with pytest.raises(BlueprintError, match="2 forms that share"):
            assemble_forms(request, rounds=1)
        return
    found = assemble_forms(request, rounds=30)
    assert [Referee(bank, blueprint).broken(form) for form in found.forms] == [[], []]
    assert len(set(found.forms[0]) & set(found.forms[1]) - exempt) <= overlap
    least, seen = pytest.approx(goal.miss(list(ranked[0]))), []
    alone = assemble_forms(
        parallel(bank, blueprint, 1, 4),
        rounds=300,
        watch=lambda best: seen.extend(best.misses),
        stop=lambda: least in seen,
    )
    assert alone.misses == (least,)


def test_the_seed_and_the_rounds_done_fix_the_result_even_of_a_stopped_search():
    request, seen = parallel(BANK, strand_blueprint(12), 2, 12), []
    stopped = assemble_forms(request, rounds=1000, seed=5, watch=seen.append, stop=lambda: len(seen) > 6)
    again = assemble_forms(request, rounds=stopped.rounds, seed=5)
    assert (stopped.ending, again.ending) == ("stopped", "rounds")
    assert np.array_equal(stopped.forms, again.forms)
    assert not np.array_equal(again.forms, assemble_forms(request, rounds=stopped.rounds, seed=6).forms)
    worst = [max(each.misses) for each in (*seen, stopped)]
    assert worst == sorted(worst, reverse=True)


def test_the_time_limit_ends_the_search(monkeypatch):
    request, clock = parallel(BANK, strand_blueprint(12), 2, 12), [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    found = assemble_forms(request, rounds=1000, seconds=5, watch=lambda _: clock.append(clock.pop() + 1))
    assert found.ending == "seconds"
    assert 0 < clock[0] <= 5
    with pytest.raises(InputError, match="within the time limit"):
        assemble_forms(request, rounds=1000, seconds=-1)


def test_a_search_can_be_cancelled():
    progress = Progress()
    with pytest.raises(Cancelled):
        assemble_forms(
            parallel(BANK, Blueprint(), 1, 9), rounds=99, progress=progress, watch=lambda _: progress.cancel()
        )


def test_locked_items_are_in_every_form_and_are_not_overlap():
    blueprint = Blueprint(rules=(ItemGroup(kind="required", where=is_("Item id", "I7", "I90")),))
    found = assemble_forms(parallel(BANK, blueprint, 3, 8), rounds=20)
    assert all(set(one) & set(other) == {7, 90} for one, other in itertools.combinations(found.forms, 2))


def test_a_rule_that_the_bank_can_meet_once_but_not_for_every_form_is_named():
    rules = (Amount(each="dok", minimum=1), Amount(where=is_("strand", "A"), minimum=15, label="Algebra"))
    with pytest.raises(BlueprintError, match="3 forms that share no items under this rule:\n• Rule Algebra") as raised:
        assemble_forms(parallel(BANK, Blueprint(rules=rules), 3, 20), rounds=1)
    assert raised.value.rules == (1,)
    assert most_shared(assemble_forms(parallel(BANK, Blueprint(rules=rules), 3, 20, overlap=2), rounds=20).forms) == 2
    with pytest.raises(BlueprintError, match="160 items in use are too few for 3 forms that share at most 1 item"):
        assemble_forms(parallel(BANK, Blueprint(), 3, 60, overlap=1), rounds=1)


def test_whole_passages_are_swapped_and_can_be_kept_to_one_form():
    bank = random_bank(np.random.default_rng(1), 120)
    rules = (PassageSize(minimum=2), Amount(unit="passage", minimum=4, maximum=4))
    blueprint, seen = Blueprint(rules=rules, passages="passage"), []
    found = assemble_forms(parallel(bank, blueprint, 3, 12, passage_overlap=0), rounds=50, watch=seen.append)
    referee = Referee(bank, blueprint)
    before, after = ([{referee.passage[k] for k in form} - {""} for form in each.forms] for each in (seen[0], found))
    assert [referee.broken(form) for form in found.forms] == [[]] * 3
    assert most_shared(after) == 0
    assert all(one != other for one, other in zip(before, after, strict=True))
    assert max(found.misses) < 0.1


def test_modules_have_their_own_lengths_and_targets_and_each_route_meets_a_blueprint():
    items, whole = ItemSet(BANK.items), strand_blueprint(16)

    def compiled(blueprint, length):
        return compile_blueprint(blueprint, items, BANK.attribute_names, length, length)

    wanted = [(6, 0.0, 3.0), (10, -1.0, 4.0), (10, 1.0, 5.0)]
    forms = [FormRequest(compiled(Blueprint(), n), CurveGoal(items.information([t]), [i])) for n, t, i in wanted]
    routes = [Route((0, second), compiled(whole, 16)) for second in (1, 2)]
    found = assemble_forms(Request(forms, routes=routes), rounds=40)
    assert [len(form) for form in found.forms] == [6, 10, 10]
    assert [Referee(BANK, whole).broken([*found.forms[0], *form]) for form in found.forms[1:]] == [[], []]
    assert max(found.misses) < 0.01
