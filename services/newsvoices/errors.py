"""The errors that users are meant to read. Each names the input, the cause and the remedy."""


class UsageError(Exception):
    """The call cannot go on as given. The command line prints one line and exits with status 2."""


class InputError(UsageError, ValueError):
    """One page, text or row cannot be used. It costs that item alone."""


class NotFound(UsageError):
    """No article, person, correction or audit has that name or number."""
