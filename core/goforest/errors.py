"""The errors that are meant for the user's eyes."""


class InputError(ValueError):
    """A file or setting cannot be used.

    Parameters
    ----------
    message : str
        The cause and the remedy, in plain text that names no flag or button.
    *options : str
        The keywords that would settle it, such as ``"gene_column"``. Each interface names its own control for them.
    example : str, optional
        A value that the first of these could take.

    Examples
    --------
    >>> error = InputError("The workbook has several sheets.", "sheet", example="Liver")
    >>> str(error), error.options
    ('The workbook has several sheets.', ('sheet',))
    """

    def __init__(self, message: str, *options: str, example: str = "") -> None:
        super().__init__(message)
        self.options, self.example = options, example
        if options:  # for a traceback, which is the library's interface
            self.add_note(f"See the keyword {' or '.join(options)}.")


class Question(InputError):
    """The input can be read in more than one way, and the user has to choose."""
