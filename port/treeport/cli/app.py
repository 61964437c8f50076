"""The commands in one program, and how a failure ends it."""

import os
import sys
import traceback
import warnings
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from treeport import __version__
from treeport.cli.audit import audit
from treeport.cli.compare import compare
from treeport.cli.console import note, say
from treeport.cli.convert import convert
from treeport.cli.cv import cv
from treeport.cli.fit import fit
from treeport.cli.predict import predict
from treeport.cli.reference import reference
from treeport.cli.show import show
from treeport.cli.verify import verify
from treeport.errors import TreeportError

BAD_INPUT = 2
_ONLY_PRINT = ("predict", "show", "cv")  # Another command that is cut short has given no verdict.


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: note(str(message))
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except BrokenPipeError:  # The reader, such as `head`, has enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(BAD_INPUT * (ctx.invoked_subcommand not in _ONLY_PRINT)) from None
        except (TreeportError, UnicodeError) as error:
            cause = str(error)
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        except MemoryError:
            cause = "this machine has too little memory for the job"
        except Exception as error:
            if type(error).__module__.partition(".")[0] in ("typer", "click"):  # its own endings
                raise
            traceback.print_exc()  # Python's own status for this would be 1, a mismatch.
            cause = "treeport failed in a way that it should not; please report the lines above"
        say(f"error: {cause}")
        raise typer.Exit(BAD_INPUT)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command in (fit, predict, cv, show, convert, audit, compare, verify, reference):
    app.command()(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"treeport {__version__}")
        raise typer.Exit


@app.callback()
def treeport(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """MATLAB's decision trees and AdaBoost, with the same bits as GNU Octave.

    \b
    Examples:
      treeport fit examples/tennis.csv --model id3 --out tennis.json
      treeport predict tennis.json examples/new_days.csv
      treeport show tennis.json --plot tennis.svg

    Exit status: 0 fine, 1 a mismatch or a failed audit, 2 bad input or set-up, or nothing compared.
    """


program = typer.main.get_command(app)
