"""The `treeport` command. Commands import what is heavy when they run, so help is quick."""

import io
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    from treeport.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would pipe in a local code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app(args=arguments, prog_name="treeport")
