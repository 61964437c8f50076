"""The exceptions that treeport raises on purpose."""


class TreeportError(Exception):
    """The root of them all. The command line prints its message and exits with status 2."""


class InputError(TreeportError, ValueError):
    """An argument or a file cannot be used. The message names the cause."""
