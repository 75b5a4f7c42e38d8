"""The page that audits the records of adaptive tests."""
