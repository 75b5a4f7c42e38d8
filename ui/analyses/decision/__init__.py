"""The page for decisions over several tests."""
