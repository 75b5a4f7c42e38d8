"""What the preview of a delivery says of each test, and of all that needs the analyst's attention."""

from collections import defaultdict

from engine.errors import counted, listed
from engine.importing.delivery.choices import LEFT_OUT, Holds
from engine.irt.population import StudentPopulation
from engine.irt.scales import LinearScale
from engine.model.test import Test
from engine.project.editing.delivery import wording
from engine.project.editing.delivery.preview import DeliveryPreview

_NOUNS: dict[Holds, str] = {"items": "items", "conversion": "scale", "cuts": "cuts", "students": "students"}


def describe(test: Test, holds: Holds) -> str:
    """Describe a test's items, scale, cuts or students in a few words. The text is empty if it has none."""
    if holds == "items" and test.bank.items:
        forms = [counted(len(test.forms), "form")] if test.forms else []
        return ", ".join([wording.items(test.bank), *forms])
    if holds == "conversion" and test.scale:
        return wording.scale(test.scale) if isinstance(test.scale, LinearScale) else wording.table(test.scale.table)
    if holds == "cuts" and test.cuts.values:
        return wording.cuts(test.cuts, named=False)
    if holds == "students" and isinstance(test.population, StudentPopulation):
        return counted(test.population.students.count, "student")
    return ""


def problems(preview: DeliveryPreview) -> list[str]:
    """List what stops the import, with each cause once."""
    places = defaultdict(list)
    for row in preview.rows:
        if row.is_wrong:
            places[row.remark].append(row.part.place)
    return [*filter(None, [preview.refusal]), *(f"{listed(own, 1)}: {cause}" for cause, own in places.items())]


def notices(preview: DeliveryPreview) -> list[str]:
    """List what the analyst should know before importing: tables that are left out, gaps, misfits and replacements."""
    about = defaultdict(list)
    for row in preview.rows:
        if row.test == LEFT_OUT:
            about[f"Not imported. {row.remark}"].append(row.part.place)
    for filling in preview.tests:
        for warning in dict.fromkeys(filling.warnings):
            about[warning].append(filling.test.name)
    for holds, noun in _NOUNS.items():
        delivered = [each for each in preview.tests if each.sources[holds]]
        for filling in preview.tests if delivered else ():
            if filling.replaces(holds) and describe(filling.before, holds):
                about[f"This replaces the {noun}."].append(filling.test.name)
            elif not (describe(filling.test, holds) or filling.problems):
                about[f"No table gives the {noun}."].append(filling.test.name)
    return [f"{listed(names, 1 if len(names) > 2 else 2)}: {text}" for text, names in about.items()]
