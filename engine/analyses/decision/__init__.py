"""Decisions over several tests, such as graduation, with retakes (Douglas and Mislevy, 2010)."""
