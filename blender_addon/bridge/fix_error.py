"""The error of `fixes` and of the modules that it hands a fix to."""


class FixError(Exception):
    """A fix that cannot be made, with the reason in words for the user."""
