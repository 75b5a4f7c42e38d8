"""The page for scenarios across tests."""
