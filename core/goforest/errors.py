"""The errors that are meant for the user's eyes."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy, in plain text."""
