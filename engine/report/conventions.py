"""Conventions that hold for every kind of analysis."""

from engine.analyses.topic import Material


def shared_conventions(material: Material) -> list[str]:
    """List the conventions that belong to no one topic, and that apply to some reported test."""
    found = []
    if any(test.bank.items for test in material.tests):
        found.append("Item parameters are taken as known, and ability (θ) is in their metric.")
    if any(test.scale for test in material.tests):
        found.append(
            "Scale scores are rounded to whole numbers, with halves going up, and are held within the lowest and "
            "highest obtainable scores."
        )
    return [*found, "Figures are rounded only for printing, so parts may not add up exactly to their totals."]
