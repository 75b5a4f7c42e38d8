"""Audits of adaptive tests, from the records of a vendor's simulation or of real testing."""
