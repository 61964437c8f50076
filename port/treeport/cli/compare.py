"""`treeport compare`."""

import contextlib
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from treeport.cli.console import say
from treeport.cli.reports import check_own_output, check_report, publish
from treeport.errors import InputError
from treeport.messages import command_line_wording


class _Vectors(StrEnum):
    AUTO = "auto"
    FLAT = "1d"
    AS_IN_MATLAB = "2d"


def _option(
    panel: str, help_text: str, metavar: str | None = None, *names: str, **more: Any
) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, rich_help_panel=panel, **more)


_RUN, _SAME, _KEEP = "Running the script", "What counts as the same", "What to keep"


def compare(
    matlab: Annotated[
        Path, typer.Argument(metavar="FUNCTION.m", help="The MATLAB function, or a folder of them.")
    ],
    python: Annotated[
        str, typer.Argument(metavar="MODULE:FUNCTION", help="Its port; for a folder, a module.")
    ],
    script: Annotated[
        list[Path] | None, _option(_RUN, "A script that calls the function; repeatable.", "RUN.m")
    ] = None,
    start_in: Annotated[
        Path | None, _option(_RUN, "Where the script starts, if not in its own folder.", "DIR")
    ] = None,
    path: Annotated[
        list[Path] | None, _option(_RUN, "Another folder of .m files; repeatable.", "DIR", "--path")
    ] = None,
    subfolders: Annotated[
        bool, _option(_RUN, "Search the subfolders too.", None, "--subfolders")
    ] = False,
    package: Annotated[
        list[str] | None, _option(_RUN, "An Octave package to load; repeatable.", "NAME")
    ] = None,
    encoding: Annotated[
        str | None, _option(_RUN, "The encoding of the .m files, if not UTF-8.", "NAME")
    ] = None,
    only: Annotated[
        list[str] | None, _option(_RUN, "Of a folder, check only this; repeatable.", "FUNCTION")
    ] = None,
    calls: Annotated[
        int | None, _option(_RUN, "Keep only the first calls of each function.", "N", min=1)
    ] = None,
    vary: Annotated[int, _option(_RUN, "Also try variations of the calls.", "N", min=0)] = 0,
    seed: Annotated[int, _option(_RUN, "Starts rand, and chooses the variations.", "S", min=0)] = 0,
    timeout: Annotated[float, _option(_RUN, "How long a script may take.", "SECONDS")] = 600,
    allow_writes: Annotated[
        bool,
        _option(
            _RUN, "Let other programs run, and change your real files.", None, "--allow-writes"
        ),
    ] = False,
    rounding: Annotated[
        bool, _option(_SAME, "Differences that rounding explains agree.", None, "--rounding")
    ] = False,
    ulp: Annotated[int, _option(_SAME, "Floats may be this many steps apart.", "N")] = 0,
    rtol: Annotated[float, _option(_SAME, "Floats may differ by this share.", "X")] = 0.0,
    atol: Annotated[float, _option(_SAME, "Floats may differ by this much.", "X")] = 0.0,
    by_value: Annotated[
        bool, _option(_SAME, "Equal numbers agree whatever their classes.", None, "--by-value")
    ] = False,
    ignore: Annotated[
        list[str] | None, _option(_SAME, "An output or field to leave out; repeatable.", "NAME")
    ] = None,
    one_based: Annotated[
        list[str] | None,
        _option(_SAME, "An output, field or argument (in2) counted from 0; repeatable.", "NAME"),
    ] = None,
    vectors: Annotated[
        _Vectors, _option(_SAME, "Whether the port takes rows and columns as 1-D arrays.")
    ] = _Vectors.AUTO,
    coverage: Annotated[
        float | None, _option(_SAME, "The least share of lines that must run, such as 0.9.", "X")
    ] = None,
    report: Annotated[Path | None, _option(_KEEP, "Write a .html or .json report.", "FILE")] = None,
    record: Annotated[
        Path | None, _option(_KEEP, "Write each function's calls here, for pytest.", "DIR")
    ] = None,
    kit: Annotated[
        Path | None, _option(_KEEP, "Write the calls as a kit for MATLAB.", "DIR")
    ] = None,
    answers: Annotated[
        Path | None, _option(_KEEP, "Compare with what MATLAB answered in this kit.", "DIR")
    ] = None,
) -> None:
    """Check your own Python port on the calls that your MATLAB script makes.

    \b
    Examples:
      treeport compare smooth.m signals:smooth --script demo.m
      treeport compare matlab signals --script matlab/demo.m --report parity.html
    """
    from treeport.parity.capturing.calls import Setting
    from treeport.parity.capturing.comparing import Comparing, pair_up
    from treeport.parity.capturing.sandbox import new_sandbox
    from treeport.parity.capturing.script_run import ScriptRun
    from treeport.parity.capturing.stored import recording_of
    from treeport.parity.capturing.targets import outside_packages
    from treeport.parity.comparison import Rules
    from treeport.parity.sessions.session import read_encoding
    from treeport.parity.source.files import read_folders
    from treeport.parity.tracing import check_share
    from treeport.views.compare_report import compare_report

    scripts = _read_scripts(script or [], answers)
    if answers and (kit or vary or calls):
        raise InputError("--answers takes the kit's calls as they are: no --kit, --vary or --calls")
    if not timeout > 0:
        raise InputError(f"--timeout must be a positive number of seconds, not {timeout:g}")
    check_share(coverage)
    _check_outputs(report, record, kit)
    rules = Rules.given(ulp, rtol, atol, by_value, ignore or (), one_based or (), rounding)

    sys.dont_write_bytecode = True  # Importing the port would leave a __pycache__ beside it.
    os.environ.setdefault("MPLBACKEND", "Agg")  # A port that plots would wait at its window.
    with (
        contextlib.redirect_stdout(sys.stderr),
        command_line_wording(),
        new_sandbox(allow_writes) as sandbox,
    ):
        comparing = Comparing(sandbox, rules, vectors.value, coverage, record, say)
        with sandbox.files.in_place_of_real_ones():  # Importing a port may run a script of its own.
            pairs = sandbox.run(lambda: pair_up(matlab, python, scripts, subfolders, only or []))
        for capture in pairs.ported if record else ():
            check_own_output(recording_of(capture, record or Path()), "treeport-recording")
        if answers:
            outcome = comparing.with_answers(pairs, scripts, answers)
        else:
            home = outside_packages(matlab if matlab.is_dir() else matlab.parent)
            folders = read_folders([home, *(path or [])], subfolders)
            setting = Setting(folders, package or [], read_encoding(encoding))
            start = read_folders(start_in)[0] if start_in else None
            runs = [ScriptRun(file, setting, start, timeout, calls, seed) for file in scripts]
            outcome = comparing.with_scripts(pairs, runs, vary, kit)
    publish(compare_report(outcome, rules), report)
    raise typer.Exit(outcome.status)


def _read_scripts(scripts: list[Path], answers: Path | None) -> list[Path]:
    if not scripts and not answers:
        raise InputError("name a script that calls the function, as in --script demo.m")
    for script in scripts:
        if script.suffix.lower() == ".mlx":
            raise InputError(f"Octave cannot read the live script {script}; save it as a .m file")
        if script.suffix.lower() != ".m" or not script.is_file():
            raise InputError(f"the script {script} is not a .m file")
    return [script.parent.resolve() / script.name for script in scripts]


def _check_outputs(report: Path | None, record: Path | None, kit: Path | None) -> None:
    """A script can take minutes, so what cannot be written is refused first."""
    from treeport.parity.kit.writer import check_destination

    check_report(report)
    if record and record.exists() and not record.is_dir():
        raise InputError(f"--record takes a folder, and {record} is a file")
    if kit:
        check_destination(kit)
