"""The kinds of report that an analyst can start from."""

from typing import Literal

Preset = Literal["full", "summary", "classification", "simulation", "verification", "briefing"]
