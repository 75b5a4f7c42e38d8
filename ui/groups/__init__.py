"""Labelling, ordering and hiding student groups."""
