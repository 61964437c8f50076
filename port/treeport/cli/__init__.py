"""The `treeport` command. Commands import what is heavy when they run, so help is quick."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # The process is ours.
        # A small job would spend a seventh of its time looking for garbage among the libraries.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    from treeport.cli.app import program

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would pipe in a local code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    program(args=arguments, prog_name="treeport")
