"""The page that checks students' scores against their responses."""
