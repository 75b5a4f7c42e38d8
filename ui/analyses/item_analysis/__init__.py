"""The page of the Checks tab that analyses items."""
