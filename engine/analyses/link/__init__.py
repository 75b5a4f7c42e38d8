"""Linking two tests through their common items, checking those anchors for drift, and equating the forms."""
