"""Edits of one value in settings of any kind, for property-based tests on the project of `every_kind`."""

from dataclasses import replace

from engine.irt.bank import Bank
from engine.irt.responses import Responses
from engine.irt.students import Students
from engine.settings import Settings

NAMES = ["base", "mixed", "second", "Strand", "Passage", "EAP", "MLE", "estimates", "random", "2P", "simulate", "scale"]


def others_than(value):
    if isinstance(value, Bank):
        for k in (0, 12, 25, 31) if value.items else ():  # on the first form, on both, on the second and on neither
            item = value.items[k]
            cells = [{"attributes": (*item.attributes[:j], "11", *item.attributes[j + 1 :])} for j in range(3)]
            for change in ({"b": 0.77}, {"active": False}, {"weight": 2.0}, *cells):
                yield replace(value, items=(*value.items[:k], item._replace(**change), *value.items[k + 1 :]))
        yield replace(value, items=value.items[::-1])
    elif isinstance(value, Students | Responses):
        columns = ["scores"] if isinstance(value, Responses) else value.columns()
        yield from (replace(value, **{name: getattr(value, name)[::-1]}) for name in columns)
        yield from (replace(value, missing=5), replace(value, groups=()))
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (value + 1, value * 10, value / 2, None)
    else:
        yield from (other for other in (*NAMES, 1, (-3, 3), None) if other != value)


def edits_of(value, others=others_than):
    """Yield values that differ from `value` in one place, each as a function, since most are never needed."""
    if isinstance(value, Settings):
        for name, part in value:
            if name not in ("id", "test", "variant"):
                yield from (lambda n=name, e=edit: value.edited(**{n: e()}) for edit in edits_of(part, others))
    elif isinstance(value, dict):
        yield lambda: dict(reversed(value.items()))
        for key, part in value.items():
            yield from (lambda k=key, e=edit: {**value, k: e()} for edit in edits_of(part, others))
    elif isinstance(value, tuple):
        yield from (lambda: value[1:], lambda: value[::-1])
        for k, part in list(enumerate(value))[:5]:
            yield from (lambda k=k, e=edit: (*value[:k], e(), *value[k + 1 :]) for edit in edits_of(part, others))
    else:
        yield from (lambda other=other: other for other in others(value))
