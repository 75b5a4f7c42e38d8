"""The results of a project's analyses, and whether each still follows from its inputs."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, Literal, get_args, get_origin

from engine.analyses import KINDS, kind_of
from engine.analyses.kind import Result, RunContext
from engine.errors import InputError
from engine.model.analysis import UNSAVED, Analysis
from engine.model.people import people_in
from engine.model.sources import Sources
from engine.progress import Progress
from engine.references import FORM, RESPONSES, TEST, Referent, references_in, with_references
from engine.settings import Settings
from engine.stored import CONTENT_ONLY

State = Literal["current", "out of date", "not run"]

# Enough that undoing a few edits finds the result that belonged to the earlier settings.
_KEPT = 8
# A result stands whatever these are called. The names of attributes and stopping rules are in its tables.
_NAMELESS = frozenset({TEST, FORM, RESPONSES, *KINDS})


def cases(sources: Sources, analyses: Iterable[Analysis] | None = None) -> list[Analysis]:
    """List all that has a result: each of `analyses`, by default every one, and then their variants."""
    own = list(sources.analyses if analyses is None else analyses)
    return [*own, *(variant for each in own for variant in kind_of(each).variants(each, sources))]


def every_case(sources: Sources) -> list[Analysis]:
    """List the project's `cases`, and then the analyses that it has without being asked."""
    return [*cases(sources), *(each for kind in KINDS.values() for each in kind.implied(sources))]


def withheld(sources: Sources, analysis: Analysis) -> bool:
    """Whether this is a copy for sharing, which lacks the students that the analysis reads."""
    try:
        return _lacks_students(kind_of(analysis).inputs(analysis, sources))
    except InputError:
        return False


def obstacle(sources: Sources, analysis: Analysis) -> str:
    """Say what a quick check finds that stops an analysis from running. The text is empty if it finds nothing."""
    kind = kind_of(analysis)
    try:
        kind.check(kind.inputs(analysis, sources))
    except InputError as error:
        return str(error)
    return ""


def compute(sources: Sources, analysis: Analysis, job: RunContext | None = None) -> Result[Any]:
    """Run an analysis, and stamp its result with the fingerprint of its inputs. Raises InputError."""
    kind = kind_of(analysis)
    return stamped(kind.run(kind.inputs(analysis, sources), job or RunContext(Progress())), sources, analysis)


def stamped(result: Result[Any], sources: Sources, analysis: Analysis) -> Result[Any]:
    """Mark `result` as that of the analysis's present inputs. Raises InputError if those cannot be gathered."""
    fingerprint, names = _fingerprint(sources, analysis)
    return replace(result, fingerprint=fingerprint, names=names)


def _fingerprint(sources: Sources, analysis: Analysis) -> tuple[str, tuple[Referent, ...]]:
    """Digest the kind, its method's version and the inputs, with each name replaced by its place among `names`."""
    kind = kind_of(analysis)
    inputs = kind.inputs(analysis, sources)
    names = tuple(references_in(inputs, _NAMELESS))
    places = {referent: str(place) for place, referent in enumerate(names)}
    # Without the defaults, a setting that a later release adds leaves earlier results current.
    nameless = with_references(inputs, places.__getitem__, _NAMELESS)
    content = nameless.model_dump(mode="json", exclude_defaults=True, context=CONTENT_ONLY)
    _restore_tags(nameless, content)
    # A copy for sharing cannot compute its results again, so a method's new version must not outdate them.
    version = 0 if _lacks_students(inputs) else kind.version(inputs)
    text = json.dumps([kind.key, version, content], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest(), names


def _restore_tags(value: Any, dumped: Any) -> None:
    """Put back into a dump each default that says which class the settings are of, such as a blueprint rule's kind."""
    if isinstance(value, Settings):
        for name, part in dumped.items():
            _restore_tags(getattr(value, name), part)
        dumped.update({name: getattr(value, name) for name in _tags_of(type(value))})
    elif isinstance(value, dict):
        _restore_tags(tuple(value.values()), dumped.values())
    elif type(value) is tuple and value and isinstance(value[0], Settings | tuple):
        for pair in zip(value, dumped, strict=True):
            _restore_tags(*pair)


@cache
def _tags_of(kind: type[Settings]) -> list[str]:
    """List the fields that can have only one value."""
    types = {name: field.annotation for name, field in kind.model_fields.items()}
    return [name for name, each in types.items() if get_origin(each) is Literal and len(get_args(each)) == 1]


def _lacks_students(inputs: Settings) -> bool:
    return any(table.withheld for table in people_in(inputs))


class Results:
    """The recent results of each analysis. Threads may share it: each method makes one assignment or one read."""

    def __init__(self) -> None:
        self._recent: dict[str, tuple[Result[Any], ...]] = {}
        self.dropped: list[str] = []  # the analyses whose saved results were damaged

    def add(self, analysis: Analysis, result: Result[Any]) -> None:
        """Keep a result as the analysis's newest. One that is not in the project keeps none, since all share an id."""
        if analysis.id == UNSAVED:
            return
        others = (other for other in self._recent.get(analysis.id, ()) if other.fingerprint != result.fingerprint)
        self._recent[analysis.id] = (result, *others)[:_KEPT]

    def current(self, sources: Sources, analysis: Analysis) -> Result[Any] | None:
        """Give the result of exactly the present inputs, if there is one. Its details use the present names."""
        if not (recent := self._recent.get(analysis.id)):
            return None
        try:
            fingerprint, names = _fingerprint(sources, analysis)
        except InputError:
            return None
        result = next((result for result in recent if result.fingerprint == fingerprint), None)
        if result is None or result.names == names:
            return result
        new_names = {old: new.name for old, new in zip(result.names, names, strict=True)}
        details = with_references(result.details, lambda old: new_names.get(old, old.name), _NAMELESS)
        self.add(analysis, renamed := replace(result, details=details, names=names))
        return renamed

    def up_to_date(self, sources: Sources, analysis: Analysis, job: RunContext | None = None) -> Result[Any]:
        """Give the current result, after computing and keeping it if there is none. Raises InputError."""
        result = self.current(sources, analysis) or compute(sources, analysis, job)
        self.add(analysis, result)
        return result

    def latest(self, sources: Sources, analysis: Analysis) -> Result[Any] | None:
        """Give the current result or, failing that, the newest one."""
        return self.current(sources, analysis) or self.newest(analysis)

    def newest(self, analysis: Analysis) -> Result[Any] | None:
        """Give the newest result, current or not. That takes no fingerprint, and so suits the GUI thread."""
        return next(iter(self._recent.get(analysis.id, ())), None)

    def state(self, sources: Sources, analysis: Analysis) -> State:
        """Say whether the analysis has a result, and whether that follows from the present inputs."""
        if self.current(sources, analysis):
            return "current"
        return "out of date" if self.newest(analysis) else "not run"
