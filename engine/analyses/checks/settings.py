"""The choices that several kinds of check share."""

from typing import Literal

# What an empty response means.
Omitted = Literal["wrong", "not_given"]
OMITTED = {"wrong": "Wrong", "not_given": "Not given"}
