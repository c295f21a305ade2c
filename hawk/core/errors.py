"""The error that users are meant to read."""


class InputError(ValueError):
    """Bad input, told in whole sentences that name the cause and the remedy.

    The text reaches every client unchanged, so it never holds a server path.
    `option` names the input at fault, where there is one.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option
