"""The page "Multistage test", on which a panel is drawn, edited and evaluated."""
