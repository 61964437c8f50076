"""What can go wrong between Python and Octave."""

from treeport.errors import TreeportError

HOW_TO_INSTALL = """\
To install GNU Octave:
  Debian, Ubuntu   sudo apt-get install --no-install-recommends octave
  macOS            brew install octave
  conda-forge      conda install -c conda-forge octave
  others           https://octave.org/download
If it is not on PATH, set OCTAVE_EXECUTABLE to its octave-cli."""


class OctaveError(TreeportError, RuntimeError):
    """A call failed in Octave. `identifier` is the error's, such as "Octave:undefined-function"."""

    def __init__(self, message: str, identifier: str = "") -> None:
        super().__init__(message)
        self.identifier = identifier


class OctaveTimeout(OctaveError, TimeoutError):
    """A call ran out of time. Octave was stopped, and the next call starts it again."""


class OctaveCrash(OctaveError):
    """Octave ended during a call. The next call starts it again."""


class OctaveNotFound(TreeportError, FileNotFoundError):
    """There is no working Octave."""

    def __str__(self) -> str:
        return f"{self.args[0]}\n{HOW_TO_INSTALL}"


class UnsupportedValue(TreeportError, TypeError):
    """A value has no twin in the other language."""


class RecordingError(TreeportError, LookupError):
    """A recording is missing, stale or unreadable, or lacks a call."""


class ParityError(TreeportError, AssertionError):
    """The port and Octave disagree."""
