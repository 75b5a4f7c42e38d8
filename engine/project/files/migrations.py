"""The versions of the project file, and the steps that lead from each to the next.

A release that changes what a saved setting, table or result means, or which of them must be there, adds a step here
and a saved project to tests/data/projects. A step works on the saved JSON alone and uses no class of settings, so
that it stays right when those classes change.
"""

from collections.abc import Callable
from typing import Any

from engine.project.files.format_1 import to_format_2
from engine.project.files.members import Read

# A step edits the manifest in place, and returns the reader of members as the next format has them.
Step = Callable[[dict[str, Any], Read], Read]


def _only_adds(manifest: dict[str, Any], read: Read) -> Read:
    """Lead to a format that only adds kinds of analysis, and settings that have defaults."""
    return read


STEPS: list[Step] = [to_format_2, _only_adds]


def current_format() -> int:
    """Give the number of the format that this release saves."""
    return len(STEPS) + 1


def migrate(manifest: dict[str, Any], read: Read) -> Read:
    """Bring a manifest to the current format in place, and return the reader of its members in that format."""
    for step in STEPS[manifest["format"] - 1 :]:
        read = step(manifest, read)
    return read
