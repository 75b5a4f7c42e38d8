"""The page that checks a conversion table."""
