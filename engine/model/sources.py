"""Tests and their analyses, and the edits that keep the references between them whole."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, InstanceOf, model_validator

from engine.errors import InputError, listed
from engine.model.analysis import Analysis
from engine.model.group_names import GroupNames, group_names
from engine.model.groups import GroupColumns
from engine.model.test import Test
from engine.references import ATTRIBUTE, FORM, RESPONSES, TEST, Referent, references_in, with_references
from engine.settings import Settings, new_id, require_unique

MAX_TESTS = 500
MAX_ANALYSES = 100  # of one kind, in one test


class Sources(Settings):
    """All that an analysis can refer to: the tests of a project, and its other analyses.

    `groups` are the analyst's labels for student groups, which views apply and no run sees.
    """

    tests: Annotated[tuple[Test, ...], Field(max_length=MAX_TESTS)] = ()
    analyses: tuple[InstanceOf[Analysis], ...] = ()
    groups: GroupColumns = ()

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_unique([test.name for test in self.tests], "tests")
        ids = [part.id for part in (*self.tests, *self.analyses)]
        if len(set(ids)) < len(ids):
            raise ValueError("Two tests or analyses have the same id.")
        tests, alike = {"", *(test.id for test in self.tests)}, defaultdict(list)
        for analysis in self.analyses:
            if analysis.test not in tests:
                raise ValueError(f'The analysis "{analysis.name}" belongs to no test of the project.')
            alike[analysis.test, analysis.plural].append(analysis.name)
        for (_, plural), names in alike.items():
            if len(names) > MAX_ANALYSES:
                raise ValueError(f"A test can have at most {MAX_ANALYSES} {plural}.")
            require_unique(names, plural)
        return self

    def test(self, id_: str) -> Test:
        """Give the test with this id. Raises InputError if there is none."""
        for test in self.tests:
            if test.id == id_:
                return test
        raise InputError("The analysis refers to a test that is no longer in the project.")

    def group_names(self) -> GroupNames:
        """Give the labels and order of the project's student groups."""
        return group_names(self.groups, self.tests)

    def analyses_of(self, test: Test) -> list[Analysis]:
        """List the analyses that are listed under a test, of every kind."""
        return [analysis for analysis in self.analyses if analysis.test == test.id]

    def users_of(self, referent: Referent) -> list[Analysis]:
        """List the analyses that refer to something."""
        return [each for each in self.analyses if referent in references_in(each, {referent.target})]

    def with_test(self, test: Test) -> Self:
        """Put `test` in place of the one that has its id, or add it."""
        return self.edited(tests=tuple({**{other.id: other for other in self.tests}, test.id: test}.values()))

    def without_test(self, test: Test) -> Self:
        """Delete a test and its analyses. Raises InputError while an analysis that spans tests uses it."""
        _refuse_in_use(
            f'The test "{test.name}"', [a for a in self.users_of(Referent(TEST, test.id)) if a.test != test.id]
        )
        return self.edited(
            tests=tuple(other for other in self.tests if other.id != test.id),
            analyses=tuple(analysis for analysis in self.analyses if analysis.test != test.id),
        )

    def with_duplicate(self, test: Test, name: str) -> Self:
        """Add a copy of a test and its analyses, as the last test."""
        copy = test.edited(id=new_id(), name=name)
        analyses = (
            with_references(analysis, lambda old: copy.id if old.name == test.id else old.name, {TEST}).edited(
                id=new_id()
            )
            for analysis in self.analyses_of(test)
        )
        return self.edited(tests=(*self.tests, copy), analyses=(*self.analyses, *analyses))

    def with_analysis(self, analysis: Analysis) -> Self:
        """Put `analysis` in place of the one that has its id, or add it. Whatever refers to it follows a new name."""
        by_id = {other.id: other for other in self.analyses}
        edited = self.edited(analyses=tuple({**by_id, analysis.id: analysis}.values()))
        if (old := by_id.get(analysis.id)) is None:
            return edited
        return edited.with_renamed(_renamings(old, analysis))._without_unused_responses(old)

    def without_analysis(self, analysis: Analysis) -> Self:
        """Delete an analysis. Raises InputError while another refers to it."""
        _refuse_in_use(f'"{analysis.name}"', self.users_of(Referent(analysis.kind, analysis.name, analysis.test)))
        kept = tuple(other for other in self.analyses if other.id != analysis.id)
        return self.edited(analyses=kept)._without_unused_responses(analysis)

    def with_renamed(self, new_names: Mapping[Referent, str]) -> Self:
        """Give things new names, both where their test holds them and in everything that refers to them."""
        if not new_names:
            return self
        targets = {old.target for old in new_names}

        def new_name(referent: Referent) -> str:
            return new_names.get(referent, referent.name)

        return self.edited(
            tests=tuple(with_references(test, new_name, targets, test.id) for test in self.tests),
            analyses=tuple(with_references(analysis, new_name, targets) for analysis in self.analyses),
        )

    def without_form(self, test: Test, name: str) -> Self:
        """Delete a form. Raises InputError while anything uses it, since another form would change its results."""
        form = Referent(FORM, name, test.id)
        parts = {"the reporting scale": test.scale, "the students' scores": test.population}
        users = [text for text, part in parts.items() if part and form in references_in(part, {FORM}, test.id)]
        users += [f'"{analysis.name}"' for analysis in self.users_of(form)]
        if users:
            raise InputError(f'The form "{name}" is used by {listed(users)}. Choose another form there first.')
        return self.with_test(test.edited(forms={other: ids for other, ids in test.forms.items() if other != name}))

    def require_attribute_unused(self, test: Test, name: str) -> None:
        """Raise InputError if an attribute holds the test's reporting categories, or if an analysis refers to it."""
        if name == test.reporting_categories:
            raise InputError(
                f'The column "{name}" holds the test\'s reporting categories. Choose another for them first.'
            )
        _refuse_in_use(f'The column "{name}"', self.users_of(Referent(ATTRIBUTE, name, test.id)))

    def _without_unused_responses(self, former: Analysis) -> Self:
        """Drop the responses that only `former` used, so that no student's row stays in the project unseen."""
        sources = self
        for referent in references_in(former, {RESPONSES}):
            if not self.users_of(referent):
                test = sources.test(referent.test)
                kept = {name: each for name, each in test.responses.items() if name != referent.name}
                sources = sources.with_test(test.edited(responses=kept))
        return sources


def _renamings(old: Analysis, new: Analysis) -> dict[Referent, str]:
    """Find the new names of an analysis and of its parts. A part that is in the same place is taken to be the same."""
    found = {Referent(old.kind, old.name, old.test): new.name} if old.name != new.name else {}
    for target, before in old.named_parts().items():
        after = new.named_parts()[target]
        pairs = zip(before, after, strict=False)
        found |= {
            Referent(target, was, old.test, old.name): now
            for was, now in pairs
            if was not in after and now not in before
        }
    return found


def _refuse_in_use(subject: str, users: Sequence[Analysis]) -> None:
    if users:
        names = listed([f'"{each.name}"' for each in users])
        raise InputError(f"{subject} is used by {names}. Choose another there first, or delete what uses it.")
