"""The page that assembles forms."""
