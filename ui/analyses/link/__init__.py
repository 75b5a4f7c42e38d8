"""The page that links and equates two tests."""
