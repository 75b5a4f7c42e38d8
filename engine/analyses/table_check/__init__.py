"""Checking a vendor's raw-to-scale conversion table against the items and the scale that it claims."""
