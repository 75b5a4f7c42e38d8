"""Scenarios: what would follow if a cut were moved on several tests together."""
