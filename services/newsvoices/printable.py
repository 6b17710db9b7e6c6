"""Text from outside stays text."""

import sys


def printable(text: str) -> str:
    """One line that can neither control a terminal nor be refused by PostgreSQL."""
    return "".join(char if char.isprintable() else " " for char in text)


def warn(text: str, prefix: str = "newsvoices: ") -> None:
    """Prints one such line on standard error."""
    print(prefix + printable(text), file=sys.stderr)
