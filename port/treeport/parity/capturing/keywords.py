"""Fit MATLAB's arguments to a port's signature, with name-value pairs as keywords."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from treeport.parity.sessions.session import Case

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def signature_of(port: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(port)
    except (ValueError, TypeError):  # A compiled function has none.
        return None


def with_keywords(
    args: Case, first: int, signature: inspect.Signature, in_snake_case: bool
) -> tuple[Case, dict[str, Any]]:
    """`args`, less the name-value pairs at their end that the port has keywords for, and those.

    Pairs are looked for from place `first` on. `in_snake_case` is how `**kwargs` gets their names.
    """
    kinds = {name: each.kind for name, each in signature.parameters.items()}
    named = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    known = {plain(name): name for name, kind in kinds.items() if kind in named}
    takes_any = inspect.Parameter.VAR_KEYWORD in kinds.values()
    takes_any &= inspect.Parameter.VAR_POSITIONAL not in kinds.values()

    def keyword(name: Any) -> str | None:
        if not isinstance(name, str):
            return None
        spelled = _WORD_START.sub("_", name).lower() if in_snake_case else name
        return known.get(plain(name), spelled if takes_any else None)

    for start in range(first + (len(args) - first) % 2, len(args), 2):
        names = [found for name in args[start::2] if (found := keyword(name))]
        if 2 * len(names) == len(args) - start:
            keywords = dict(zip(names, args[start + 1 :: 2], strict=True))
            if not bind_error(signature, args[:start], keywords) or bind_error(signature, args, {}):
                return args[:start], keywords
    return args, {}


def bind_error(signature: inspect.Signature, args: Case, keywords: dict[str, Any]) -> str:
    """Why the arguments do not fit the signature, or "" if they do."""
    try:
        signature.bind(*args, **keywords)
    except TypeError as error:
        return str(error)
    return ""


def plain(name: str) -> str:
    """What `MaxIter` and `max_iter` have in common."""
    return re.sub(r"[_.]", "", name).lower()
