"""The section of the Cut Scores tab that says who takes the test."""

from typing import Any

from engine.analyses.classification.view.text import people_text
from engine.blocks.phrases import SCALE_NAMES
from engine.errors import InputError, counted
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.irt.scales import LinearScale
from engine.model.group_names import column_title
from engine.model.people import people_in
from engine.model.test import Test
from ui.cuts.students import ESTIMATOR_TIP, ESTIMATORS, import_students, is_estimated
from ui.document import Document
from ui.groups.dialog import groups_button
from ui.widgets.basics import button, label, row
from ui.widgets.fields import Choice, CountField, NumberField, form_options, interval, put_pair
from ui.widgets.section import FormSection


class PopulationSection(FormSection):
    """Edits a normal distribution of true ability or, once students are imported, how their scores were made."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Population")
        tip = (
            "True ability is taken to be normal. Left blank, it is N(0, 1), provided that the items and cuts fit that."
        )
        self.mean, self.sd = self.watch(NumberField("The mean", tip, "0")), self.watch(NumberField("The SD", tip, "1"))
        self._normal = [self.add_row("Mean", row(self.mean, "SD", self.sd))]
        tip = "Leave out true abilities beyond these, and rescale the rest to 100%"
        self.low = self.watch(NumberField("The low end", tip, "no limit"))
        self.high = self.watch(NumberField("The high end", tip, "no limit"))
        self._normal.append(self.add_row("From", row(self.low, "to", self.high)))
        metrics = [("theta", "θ (the items' own metric)"), ("scale", "The reporting scale")]
        self.units = self.add_field(
            "Given on", Choice("Metric of the population", "The units of the numbers above", metrics)
        )

        self.summary = self.add_row("", label())
        self.estimator = self.add_field("Estimated by", Choice("Estimator", ESTIMATOR_TIP, ESTIMATORS))
        tip = "The normal prior that was used in scoring, on θ"
        self.prior = self.watch(NumberField("The prior's mean", tip)), self.watch(NumberField("The prior's SD", tip))
        self._prior = self.add_row("Prior mean", row(self.prior[0], "SD", self.prior[1]))
        self.taken = self.add_field("Form taken", Choice("Form taken", "The items on which the scores were earned"))
        tip = "Smaller groups are suppressed everywhere, with any other group that would give them away"
        self.smallest = self.watch(CountField("The smallest group", tip))
        self.groups = groups_button(self, document)
        self._groups = self.add_row("Smallest group", row(self.smallest, self.groups))
        tip = "Use real scores, from a student file or a frequency table, and get results by group"
        self.import_button = button("Import Students…", lambda: import_students(self, document), tip)
        self.remove_button = button("Remove", self.remove_students, "Go back to a normal population")
        self.add_to_heading(row(self.import_button, self.remove_button), stretch=False)

    def part(self, test: Test) -> Any:
        return (
            test.population,
            type(test.scale),
            list(test.forms),
            test.smallest_group,
            _has_students(self.document, test),
        )

    def display(self, test: Test) -> None:
        normal = test.population if isinstance(test.population, NormalPopulation) else None
        self.mean.put(normal and normal.mean)
        self.sd.put(normal and normal.sd)
        put_pair(self.low, self.high, normal.range if normal else None)
        self.units.put(normal.metric if normal else "theta")
        self.smallest.put(test.smallest_group)
        if isinstance(population := test.population, StudentPopulation):
            self.summary.setText(_summary(population))
            self.estimator.put(population.estimator)
            for field, value in zip(self.prior, population.prior, strict=True):
                field.put(value)
            self.taken.offer(form_options(test.forms, "That of each analysis"))
            self.taken.put(population.form)

    def arrange(self) -> None:
        test = self.document.test
        listed = test.population if isinstance(test.population, StudentPopulation) else None
        estimated = listed is not None and is_estimated(test, listed.metric)
        self.show_rows(not listed, *self._normal)
        self.show_rows(
            not listed and (isinstance(test.scale, LinearScale) or self.units.value() == "scale"), self.units
        )
        self.show_rows(listed is not None, self.summary)
        self.show_rows(estimated, self.estimator)
        self.show_rows(estimated and self.estimator.value() in ("EAP", "MAP"), self._prior)
        self.show_rows(listed is not None and (len(test.forms) > 1 or listed.form is not None), self.taken)
        self.show_rows(_has_students(self.document, test), self._groups)
        self.remove_button.setVisible(listed is not None)

    def applied(self, test: Test) -> Test:
        if not (smallest := self.smallest.value()):
            raise InputError("The smallest group must have at least one student.")
        test = test.edited(smallest_group=smallest)
        if isinstance(population := test.population, StudentPopulation):
            chosen = {"estimator": self.estimator.value(), "prior": [field.value() for field in self.prior]}
            return test.edited(population=population.edited(form=self.taken.value(), **chosen))
        given = {"mean": self.mean.value(), "sd": self.sd.value(), "range": interval(self.low, self.high, "the range")}
        given = {key: value for key, value in given.items() if value is not None}
        if self.units.value() == "scale" and "mean" not in given:
            raise InputError("Enter the population's mean and SD on the reporting scale.")
        return test.edited(population=NormalPopulation.checked(**given, metric=self.units.value()) if given else None)

    def remove_students(self) -> None:
        """Drop the student file, and go back to the default normal population."""
        self.attempt("remove students", lambda test: test.edited(population=None))


def _has_students(document: Document, test: Test) -> bool:
    return any(people_in((test, *document.project.analyses_of(test))))


def _summary(population: StudentPopulation) -> str:
    students = population.students
    scores = SCALE_NAMES[population.metric] + ("" if students.se is None else ", with SEs")
    scores += "" if students.weight is None else ", weighted"
    scores += f"; {counted(len(students.subscores), 'category score')}" if students.subscores else ""
    lines = [people_text(students), scores]
    if students.groups:
        lines.append(f"Groups: {', '.join(column_title(group.name) for group in students.groups)}")
    if students.withheld:
        lines.append("This copy is for sharing, and has no student rows.")
    return "\n".join(lines)
