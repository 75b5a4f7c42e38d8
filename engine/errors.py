"""The one exception that is shown to users as it is."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

_FIRST_SENTENCE = re.compile(r'(?:"[^"]*"|[^"])*?\.(?= [A-Z])')  # a quoted name can hold a full stop


class InputError(ValueError):
    """A file or setting that cannot be used.

    The message's first sentence names the place and the cause, in an analyst's words. Any advice comes after it.
    """


def cause_of(message: str) -> str:
    """Give an InputError's message without its advice, for a report, whose readers cannot act on that."""
    return found[0] if (found := _FIRST_SENTENCE.match(message)) else message


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` (a file, a test, an analysis) in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def listed(names: Sequence[str], most: int = 5) -> str:
    """Join the first few names for a message, and count the rest."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(count: int, noun: str) -> str:
    """Put a number before a noun, as in "1 item" or "2,000 items"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    """Make the first letter a capital. Unlike `str.capitalize`, it leaves the others as they are."""
    return text[:1].upper() + text[1:]
