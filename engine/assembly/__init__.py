"""Test blueprints: their rules, and the exact solver that assembles a form under them.

`settings` holds the rules. `compiled` applies them to a bank, as the linear `constraints` on its `attributes`.
`feasibility` checks with the `solver` that some test can meet them. `forced` finds what every test needs, and `recount`
checks finished tests. `forms` assembles fixed forms. Adaptive tests under a blueprint are in `engine.cat.shadow`.

These modules import only `scipy` itself, which loads `scipy.sparse` on first use. Most studies never need it.
"""
