"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message names the file, line or parameter, and the remedy."""
