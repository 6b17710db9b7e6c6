"""Text from outside stays text."""


def printable(text: str) -> str:
    """One line that can neither control a terminal nor be refused by PostgreSQL."""
    return "".join(char if char.isprintable() else " " for char in text)
