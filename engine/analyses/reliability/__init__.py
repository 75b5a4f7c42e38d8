"""Reliability: of a test's scores, for each group and along the scale, and of its reporting categories."""
