"""Assembling fixed forms: several at once, each under a blueprint and as near as possible to a goal.

`request` says what is asked for, and `goals` what makes one form better than another. The exact solver is good at
finding forms that meet every rule, or proving that there are none, and `start` uses it for that. It is poor at closing
on a curve, so `search` does that, with the `swaps` that keep the rules and the `pairs` of them that best offset each
other. The entry point is `search.assemble_forms`.
"""
