"""Shadows of Octave's functions that reach for files, and what their notes mean.

A watcher hands its arguments to `m/treeport_note.m`, and then calls the real function.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

# What a call of each function depends on: a kind of `Dependency`, or "output" for a file it writes.
CODE_WATCHERS = {
    **dict.fromkeys(["addpath", "path", "cd", "chdir"], "code"),
    "genpath": "tree",
    "source": "contents",
    "rmpath": "",
}
DATA_WATCHERS = {
    **dict.fromkeys(["fopen", "load", "dlmread", "__magick_read__", "audioread"], "contents"),
    **dict.fromkeys(["exist", "stat"], "presence"),
    **dict.fromkeys(["glob", "__wglob__"], "pattern"),
    "readdir": "listing",
    "save": "output",
}

# It runs the real function in the caller's workspace, as `load` and `exist` need.
IN_CALLER = (
    """[varargout{{1:nargout}}] = evalin('caller', "builtin('{0}', treeport_held(){{:}});");"""
)
AUDIOREAD = "[varargout{{1:nargout}}] = treeport_audioread(varargin{{:}});"


def watcher_files(names: Collection[str]) -> dict[str, str]:
    files = functions(" ".join(names), f"treeport_held(varargin);\n{IN_CALLER}")
    if "audioread" in names:
        files |= functions("audioread", AUDIOREAD)
    return files


def functions(names: str, body: str) -> dict[str, str]:
    """.m files by name, with each name for the body's `{0}`. A watched one takes its note first."""
    watched = CODE_WATCHERS | DATA_WATCHERS
    files = {}
    for name in names.split():
        note = f"treeport_note('{name}', varargin);\n" if name in watched else ""
        header = f"function varargout = {name}(varargin)\n"
        files[f"{name}.m"] = f"{header}{note}{body.format(name)}\nend\n"
    return files


def files_reached(
    notes: Iterable[Sequence[object]], path: list[Path]
) -> Iterator[tuple[str, Path]]:
    """Each file or folder that the notes name, after the kind of use that was made of it."""
    texts = (tuple(item for item in note if isinstance(item, str)) for note in notes)
    for function, folder, *arguments in dict.fromkeys(texts):
        kind = (CODE_WATCHERS | DATA_WATCHERS)[function]
        if function == "fopen" and arguments[1:] and not arguments[1].startswith("r"):
            kind = "output"
        searched = [Path(folder), *(path if kind in ("contents", "presence") else ())]
        for name in _file_names(function, arguments) if kind else ():
            for place in _places(name, searched, ".mat" if function == "load" else ""):
                yield kind, place


def _file_names(function: str, arguments: list[str]) -> list[str]:
    names = [text for text in arguments if text and text[0] != "-" and "\0" not in text]
    if function in ("addpath", "path"):
        return [part for name in names for part in name.split(os.pathsep) if part]
    if function == "exist":  # It is mostly asked about variables and functions.
        return [name for name in names[:1] if not name.isidentifier() or "dir" in names[1:]]
    return names[:1]


def _places(name: str, folders: list[Path], default_suffix: str) -> list[Path]:
    """Where the file is, or else everywhere that it was looked for."""
    spellings = [os.path.expanduser(name + suffix) for suffix in ("", default_suffix)]  # noqa: PTH111
    places = [Path(os.path.realpath(folder / one)) for folder in folders for one in spellings]
    return list(dict.fromkeys(list(filter(os.path.exists, places)) or places))
