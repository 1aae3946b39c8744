"""Apart from the ink types, so that it can be imported without numpy."""


class InkError(ValueError):
    """Input that inkd cannot use. The message names the cause and is fit to show to a user."""
