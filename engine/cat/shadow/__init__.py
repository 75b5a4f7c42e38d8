"""Adaptive tests that meet a blueprint, by shadow tests (van der Linden and Reese, 1998).

A shadow test is a whole form that meets the blueprint and contains the items given so far. The next item is its best
unused one. The textbook method solves an integer programme exactly before every item. With a general solver, that is
far too slow for thousands of simulees, so this package does less.

A blueprint that only counts items in nested sets needs no solver at all, and `nested` handles it exactly. For any
other, `shadow_tests` keeps a valid form for each simulee, and tries to improve it once the estimate has moved. `plan`
holds what all simulees share: a library of good forms and dual prices by ability, on the tables of `layout`. The prices
cut each problem down to a `shortlist`. Its search is `branch_and_bound`, over the linear programmes of `simplex`. All
handle a batch in lock step. Work is counted in pivots and not in seconds, so that a seed fixes the result.

Start reading at `assembly`, which chooses between the two. The rules and the exact solver are in `engine.assembly`. The
benchmark `bench_blueprint` measures the speed, and the information that is lost beside exact shadow tests.
"""
