"""What can go wrong between Python and Octave."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from treeport.errors import TreeportError

HOW_TO_INSTALL = """\
To install GNU Octave:
  Debian, Ubuntu   sudo apt-get install --no-install-recommends octave
  macOS            brew install octave
  Windows          winget install GNU.Octave
  conda-forge      conda install -c conda-forge octave
  others           https://octave.org/download
If it is not on PATH, set OCTAVE_EXECUTABLE to its octave-cli."""

# These tell of the program or the computer that ran the code, and not of the code.
_SET_UP_IDENTIFIERS = re.compile(
    r"Octave:(undefined-function|syntax-error|recursion-depth|out-of-memory)"
    r"|MATLAB:(UndefinedFunction|undefinedVarOrClass|ErrorRecovery:|license:|m_|lang:|nomem"
    r"|load:couldNotReadFile|FileIO:InvalidFid)"
    r"|treeport:(interactive|cannotDrive|otherFile|stopped)"
)
_SET_UP_MESSAGES = re.compile(
    r"^(parse error|syntax error near|feval: function|out of memory|max_(recursion|stack)_depth)"
    r"|^\w+: .*(not (yet )?implemented|unable to (find|open)|invalid stream number)"
    r"|^invalid function handle, unable to find"
)
_PLACE = re.compile(r"^([^\s,]+, line -?\d+|[\w.>@/]+): ")


class Frame(NamedTuple):
    """A place in the MATLAB code."""

    file: str
    function: str
    line: int


class OctaveError(TreeportError, RuntimeError):
    """A call failed in Octave.

    Attributes
    ----------
    identifier : str
        The error's identifier, such as "Octave:undefined-function". It may be empty.
    stack : list of Frame
        Where the error was raised, innermost first. A replayed error has none.
    message : str
        What the program said. The text of the exception has the place before that.
    could_not_run : bool
        Whether a function, a file, a licence or a feature of MATLAB was missing. Such an error is
        no answer of the code, so no port is held to it.
    """

    def __init__(
        self, text: str, identifier: str = "", stack: Sequence[Frame] = (), called: str = ""
    ) -> None:
        super().__init__(text)
        self.identifier, self.stack = identifier, list(stack)
        self.message = _PLACE.sub("", text)
        # Octave's library refuses some arguments that MATLAB's takes.
        is_refused = identifier == "Octave:invalid-fun-call"
        self.could_not_run = bool(
            _SET_UP_IDENTIFIERS.match(identifier)
            or _SET_UP_MESSAGES.search(self.message)
            or (is_refused and not re.search(rf"(^|call to ){re.escape(called)}\b", self.message))
        )


class OctaveTimeout(OctaveError, TimeoutError):
    """A call ran out of time. Octave was stopped, and the next call starts it again."""


class OctaveCrash(OctaveError):
    """Octave ended during a call. The next call starts it again."""

    last_words = ""  # the end of what it printed


class EndedEarlier(OctaveCrash):
    """Octave ended before it took the request, which is therefore safe to send again."""


class OctaveNotFound(TreeportError, FileNotFoundError):
    """The Octave that was chosen is missing, or the one that was found does not start."""

    def __str__(self) -> str:
        return f"{self.args[0]}\n{HOW_TO_INSTALL}"


class OctaveNotInstalled(OctaveNotFound):
    """No Octave was chosen, and none is in the usual places."""


class UnsupportedValue(TreeportError, TypeError):
    """A value has no twin in the other language."""


class RecordingError(TreeportError, LookupError):
    """A recording is missing, stale or unreadable, or lacks a call."""


class AnswerPending(TreeportError):
    """The call went into a kit, and has no answer until MATLAB has run that."""


class ParityError(TreeportError, AssertionError):
    """The port and Octave disagree."""


class NothingCompared(ParityError):
    """A check found no difference, but only because it compared no value."""
