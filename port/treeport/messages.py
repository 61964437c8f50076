"""Wording that errors and reports share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from treeport.errors import InputError

_on_command_line = ContextVar("on_command_line", default=False)
_LIST_OPTIONS = ("missing", "ignore", "keep", "categorical")


@contextmanager
def command_line_wording() -> Iterator[None]:
    """Inside this block, `option` names flags instead of keywords."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def option(name: str, value: object = None) -> str:
    """An option as the caller would type it: `--skip 2` in a command, `skip=2` in Python."""
    if not _on_command_line.get():
        if value is None:
            return f"{name}="
        shown = quoted(value) if isinstance(value, str) else str(value)
        return f"{name}=[{shown}]" if name in _LIST_OPTIONS else f"{name}={shown}"
    flag = name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {quoted(value) if name in _LIST_OPTIONS else value}"


@contextmanager
def about(subject: Path | str) -> Iterator[None]:
    """Put the file's or variable's name in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error.__cause__


def quoted(text: object, longest: int = 60) -> str:
    text = str(text)
    return repr(text if len(text) <= longest else text[:longest] + "...")


def listing(items: Iterable[object], most: int = 8) -> str:
    items = list(items)
    shown = ", ".join(quoted(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
