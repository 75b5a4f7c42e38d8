"""Vendors' selection rules, which treat a blueprint's limits as weighted goals and so can miss them.

`goals` reads a blueprint as goals. `selector` gives the tests, and keeps passages, enemies and exposure control for
every rule. `base` says what a rule must do, and `consortium`, `priority` and `penalty` are the rules. The
consortium's also uses `trials` and `category_estimates`.
"""
