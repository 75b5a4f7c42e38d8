"""The fields of an assembly: its forms, its target, its locked items and its search."""

from typing import Any

from engine.analyses.assembly.kind import ASSEMBLIES
from engine.analyses.assembly.settings import ROUNDS_PER_FORM, Assembly
from engine.model.marks import marked_off_grade
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.page import AnalysisSection, Subject
from ui.blueprint.opening import blueprint_caption, edited_blueprint
from ui.document import Change, Document
from ui.widgets.basics import button, row
from ui.widgets.entry_grid import EntryGrid
from ui.widgets.fields import Check, Choice, CountField, NumberField, form_options, number_text, typed_pairs

_GOALS = {"form": "Match a form", "curve": "Match a typed curve", "accuracy": "Highest accuracy at the cuts"}
_CURVES = {"both": "Both curves", "information": "Information", "characteristic": "Characteristic curve"}


def _lacking(_project: Project, test: Test) -> tuple[str, str] | None:
    if not any(item.active for item in test.bank.items):
        return "Forms are assembled from the bank's items. Add them first.", "Item Bank"
    return None


SUBJECT = Subject(
    "Assembly",
    ASSEMBLIES,
    "The forms' curves will close on the target here. The test is not changed until you keep the forms.",
    _lacking,
)


def off_grade_check() -> Check:
    """Make the box that lets forms or modules have off-grade items."""
    return Check("Off-grade items may be used", "Those that a column of the bank, such as ExtPool, marks")


class _Section(AnalysisSection):
    """Fields of an assembly. A change to what is asked for drops the forms that were chosen by hand."""

    def applied(self, test: Test) -> Change:
        return self.changed(**self.changes())

    def changed(self, **changes: Any) -> Change:
        """Give the chosen assembly with these settings. Raises InputError."""
        assembly = SUBJECT.chosen(self.document)
        same = all(getattr(assembly, name) == value for name, value in changes.items())
        return SUBJECT.changed(self.document, **changes, chosen=assembly.chosen if same else ())


class FormsSection(_Section):
    """Edits the number and length of the forms, their blueprint, and what they may share."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Forms")
        self.forms = self.add_field("How many", CountField("The number of forms", "Parallel forms, built together"))
        self.items = self.add_field("Items in each", CountField("The number of items", "Counting any locked items"))
        tip = "The content limits, passages, enemies and order that every form must meet"
        self.blueprint = button("", self.edit_blueprint, tip)
        self.blueprint.setAccessibleName("Edit the blueprint")
        self._remove = button(
            "Remove", lambda: self.attempt("remove blueprint", lambda _: self.changed(blueprint=None))
        )
        self.add_row("Blueprint", row(self.blueprint, self._remove))
        tip = "The most that any two forms may have in common, besides what is locked in or required"
        self.overlap = self.add_field("Shared items", CountField("The most shared items", tip, "No limit"))
        self.passages = self.add_field("Shared passages", CountField("The most shared passages", tip, "No limit"))
        self.off_grade = self.add_field("", off_grade_check())

    def show_analysis(self, assembly: Assembly, test: Test) -> None:
        self.forms.put(assembly.forms)
        self.items.put(assembly.items)
        self.blueprint.setText(blueprint_caption(assembly.blueprint))
        self._remove.setVisible(assembly.blueprint is not None)
        self.overlap.put(assembly.overlap)
        self.passages.put(assembly.passage_overlap)
        self.off_grade.put(assembly.off_grade)
        self.show_rows(marked_off_grade(test.bank) is not None, self.off_grade)

    def arrange(self) -> None:
        blueprint, several = SUBJECT.chosen(self.document).blueprint, self.forms.text().strip() != "1"
        self.show_rows(several, self.overlap)
        self.show_rows(several and bool(blueprint and blueprint.passages), self.passages)

    def changes(self) -> dict[str, Any]:
        fields = {"forms": self.forms, "items": self.items, "overlap": self.overlap, "passage_overlap": self.passages}
        return {name: field.value() for name, field in fields.items()} | {"off_grade": self.off_grade.value()}

    def edit_blueprint(self) -> None:
        """Open the blueprint editor, and keep the blueprint if the analyst accepts it."""

        def edit(test: Test) -> Change | None:
            assembly = SUBJECT.chosen(self.document)
            blueprint = edited_blueprint(self, test.bank, assembly.blueprint, (assembly.items, assembly.items))
            return None if blueprint == assembly.blueprint else self.changed(blueprint=blueprint)

        self.attempt("edit blueprint", edit)


class TargetSection(_Section):
    """Edits what the forms aim at."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Target")
        tip = "Accuracy is the share of the test's population that a form puts in the right level"
        self.goal = self.add_field("", Choice("The target", tip, _GOALS.items()))
        self.like = self.add_field("Form", Choice("The form to match", "Such as last year's"))
        tip = "Equal information makes forms equally precise. Equal characteristic curves make them equally hard."
        self.curves = self.add_field("Match", Choice("The curves to match", tip, _CURVES.items()))
        self.curve = self.add_field("Curve", Choice("The typed curve", tip, list(_CURVES.items())[1:]))
        tip = "Otherwise the new forms have none of its items or passages, except those that you lock in"
        self.reuse = self.add_field("", Check("Its items may be used again", tip))
        tip = "Type or paste the information, or the expected raw score, that is wanted at each θ"
        self.points = self.add_field("", EntryGrid("The target's points", ["θ", "Target"], tip))

    def show_analysis(self, assembly: Assembly, test: Test) -> None:
        self.goal.put(assembly.goal)
        self.like.offer(form_options(test.forms, "Choose a form"))
        self.like.put(assembly.like)
        self.curves.put(assembly.curve if assembly.goal == "form" else "both")
        self.curve.put(assembly.curve if assembly.goal == "curve" else "information")
        self.reuse.put(assembly.reuse)
        self.points.put([list(map(number_text, point)) for point in assembly.target])

    def arrange(self) -> None:
        self.show_rows(self.goal.value() == "form", self.like, self.curves, self.reuse)
        self.show_rows(self.goal.value() == "curve", self.curve, self.points)

    def changes(self) -> dict[str, Any]:
        goal = self.goal.value()
        if goal == "form":
            return {"goal": goal, "like": self.like.value(), "curve": self.curves.value(), "reuse": self.reuse.value()}
        if goal == "accuracy":
            return {"goal": goal, "like": None}
        target = tuple(typed_pairs(self.points.value(), "θ", "target"))
        return {"goal": goal, "like": None, "curve": self.curve.value(), "target": target}


class LockedSection(_Section):
    """Edits the items that every form must have."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Locked items", folded=True)
        tip = "Items that every form must have, such as anchors. Type their ids, or paste a column of them."
        self.ids = self.add_field("", EntryGrid("Locked items", ["Item id"], tip))
        self.source = self.add_row("", Choice("Lock a form's items", "Such as a form that holds the anchor set"))
        self.source.entered.connect(lambda: self.attempt("lock items", self._with_form))

    def show_analysis(self, assembly: Assembly, test: Test) -> None:
        self.ids.put([[id_] for id_ in assembly.locked])
        self.source.offer(form_options(test.forms, "Add the items of a form…"))
        self.source.put(None)
        if self.fold and assembly.locked:
            self.fold.setChecked(True)

    def arrange(self) -> None:
        self.show_rows(self.source.count() > 1, self.source)

    def changes(self) -> dict[str, Any]:
        return {"locked": tuple(dict.fromkeys(cells[0] for cells in self.ids.value()))}

    def _with_form(self, test: Test) -> Change | None:
        form = self.source.value()
        self.source.put(None)
        locked = (*SUBJECT.chosen(self.document).locked, *test.forms.get(form, ()))
        return self.changed(locked=tuple(dict.fromkeys(locked))) if form else None


class SearchSection(AnalysisSection):
    """Edits the seed and the length of the next search. Forms that were chosen by hand stay until it runs."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "Search", folded=True)
        tip = "The same seed and number of rounds give the same forms. Another seed gives other forms, about as good."
        self.seed = self.add_field("Seed", CountField("The seed", tip))
        tip = "Each round tries thousands of swaps. More rounds come a little closer."
        self.rounds = self.add_field("Rounds", CountField("The number of rounds", tip, f"{ROUNDS_PER_FORM} a form"))
        tip = "The search ends by then, with the best forms so far"
        self.seconds = self.add_field("Most seconds", NumberField("The time limit", tip))

    def show_analysis(self, assembly: Assembly, test: Test) -> None:
        self.seed.put(assembly.seed)
        self.rounds.put(assembly.rounds)
        self.seconds.put(assembly.seconds)

    def changes(self) -> dict[str, Any]:
        return {"seed": self.seed.value(), "rounds": self.rounds.value(), "seconds": self.seconds.value()}
