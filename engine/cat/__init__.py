"""Computerized adaptive testing: the settings of a study, the simulation of its tests, and the tables of results.

To follow one study, read the modules in this order. `settings` holds what the analyst chooses, and `study` joins that
to the items, the population and the cuts. `simulate` runs the study. It has `schedule` split the `simulees` into
batches, and `loop` give each batch its tests. `outcomes` reduces the finished tests to tables.

`design` prepares the parts that the loop calls. A rule from `selection` gives every item a value. One of the
`selectors` chooses among the items by those values, within the limits of `exposure` control and of the blueprint, which
is the job of `shadow`. That takes its values through `rule_values`, and its pool from `dominance`. A rule from
`stopping` ends the test. Scoring is in `engine.irt.estimation`. `ranking` speeds up plain maximum information.

`structure` has the settings of a test in several parts, and `layout` applies them to the pool. Each of the
`segment_studies` then has a selector of its own, and `segmented` passes each step to the right one. `off_grade` opens
items in mid-test, `second_attempt` closes those already seen, and `field_test` adds unscored items to finished tests.

The rules in `weighted` treat a blueprint as goals. `contrasts` tests the simulees again under `true_parameters` or on
`sub_pools`. `preview` makes small versions of a study, and `trace` replays one test.

Two principles hold throughout. Every step is an array operation on a whole batch, because a Python loop over simulees
would be far too slow. And every random number is keyed by the simulee and its purpose (see `engine.stats.rng`), so a
seed fixes the result on any number of cores, and all conditions of a study meet the same simulees.
"""
