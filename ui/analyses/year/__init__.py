"""The page that compares this year with last year."""
