"""Hot loops, which run as plain Python until there is enough work to pay for compiling them.

A kernel gives the same bits either way if it keeps to these rules:

- It adds floats in a loop. NumPy's `sum` is pairwise, and Numba's is not.
- It takes `int()` of a narrow integer before doing arithmetic. NumPy would wrap round.
- It keeps `math.exp` from overflowing, `math.log` from 0 and Python floats from dividing by 0.
  Python would raise.
- It calls other kernels by their bare names, not as `module.name`.

Numba compiles a version for each combination of argument types, layouts included. A named
tuple of many arrays compiles far faster if it is declared `by_reference`.
"""

import inspect
import os
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, Literal, ParamSpec, TypeVar, overload

import numpy as np

from treeport.errors import InputError
from treeport.interrupts import interrupt_kept, stop_if_cancelled

Mode = Literal["auto", "plain", "compiled"]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
TupleClass = TypeVar("TupleClass", bound=type)

# What the kernels of several learners share. An edit here makes them all compile again.
ROUNDOFF = 2.0**-53
LARGEST_EXPONENT = 709.782712893384  # Above it, `exp` is Inf.
wide: Any = np.int64  # Numba's `int` keeps a number's width and sign, and mixed signs give floats.

# Loading compiled code takes about half of this, and compiling it for the first time far longer.
_MOST_PLAIN_SECONDS = 1.5
_SECONDS_PER_STEP = 1e-6
_SECONDS_UNEXPLAINED = 1.0  # Loading from the cache is quicker, and so stays silent.


class _Switch:
    """Whether this process runs kernels compiled. In "auto" it changes its mind only once."""

    def __init__(self) -> None:
        self.mode = os.environ.get("TREEPORT_KERNELS") or "auto"
        if self.mode not in ("auto", "plain", "compiled"):
            raise InputError(f"TREEPORT_KERNELS must be auto, plain or compiled, not {self.mode!r}")
        self.plain_seconds = 0.0


_switch = _Switch()
_passed_by_reference: list[type] = []


def expect_steps(steps: float) -> None:
    """Say that about `steps` turns of an inner loop are coming, so that they can run compiled.

    Without this, a kernel is expected to take one step for each element of its largest array.
    """
    seconds = _switch.plain_seconds + steps * _SECONDS_PER_STEP
    if _switch.mode == "auto" and seconds > _MOST_PLAIN_SECONDS:
        _switch.mode = "compiled"


def is_compiled() -> bool:
    return _switch.mode == "compiled"


@contextmanager
def forced(mode: Mode) -> Iterator[None]:
    """Run every kernel of this process in one mode, as `TREEPORT_KERNELS` does from the start."""
    before, _switch.mode = _switch.mode, mode
    try:
        yield
    finally:
        _switch.mode = before


class Kernel(Generic[Arguments, Result]):
    """A function with a plain and a compiled form, each made when it is first called."""

    def __init__(self, function: Callable[Arguments, Result], allocates: bool) -> None:
        update_wrapper(self, function)
        assert isinstance(function, FunctionType)
        self._function = function
        # Never fast-math. Without its runtime, Numba counts no references and compiles faster.
        self._options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": allocates}
        self._options["no_cfunc_wrapper"] = True

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        if _switch.mode == "auto":
            sizes = [each.size for each in arguments if isinstance(each, np.ndarray)]
            expect_steps(max(sizes, default=0))
        if _switch.mode != "compiled":
            start = time.thread_time()
            with np.errstate(all="ignore"):
                result = self._plain(*arguments, **named)
            _switch.plain_seconds += time.thread_time() - start
            return result
        try:
            return self._compiled(*arguments, **named)
        except SystemError as error:
            # Numba runs Python to return an array, and wraps what a signal's handler raises there.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    @cached_property
    def _plain(self) -> Callable[..., Result]:
        return self._calling(lambda callee: callee._plain)

    @cached_property
    def _compiled(self) -> Callable[..., Result]:
        """The form that Python calls, which is kept on disk with all that it calls."""
        import numba

        from treeport.compiler import Pipeline, pass_by_reference

        for kind in _passed_by_reference:
            pass_by_reference(kind)
        function = self._calling(lambda callee: callee._inner)
        compiled = numba.njit(**self._options, pipeline_class=Pipeline)(function)
        with suppress(OSError, RuntimeError):  # There is no source, or nowhere to write.
            # Numba names the cache file after the function, and watches only that one's source.
            sources = b"".join(Path(file).read_bytes() for file in sorted(self._files))
            function.__qualname__ += f"_{zlib.crc32(sources):08x}"
            compiled.enable_caching()
        compiled.compile = _compiling()(compiled.compile)
        return compiled

    @cached_property
    def _inner(self) -> Callable[..., Result]:
        """The form that compiled kernels call."""
        import numba

        from treeport.compiler import Callee

        options: dict[str, Any] = self._options | {"no_cpython_wrapper": True}
        function = self._calling(lambda callee: callee._inner)
        return numba.njit(**options, pipeline_class=Callee)(function)

    @cached_property
    def _callees(self) -> dict[str, "Kernel"]:
        names, known = self._function.__code__.co_names, self._function.__globals__
        return {name: known[name] for name in names if isinstance(known.get(name), Kernel)}

    @cached_property
    def _files(self) -> set[str]:
        others = (callee._files for callee in self._callees.values())
        own = inspect.getfile(self._function), __file__, str(Path(__file__).with_stem("compiler"))
        return set(own).union(*others)

    def _calling(self, form: Callable[["Kernel"], object]) -> FunctionType:
        """A copy of the function that calls the given form of other kernels."""
        callees = {name: form(callee) for name, callee in self._callees.items()}
        return FunctionType(self._function.__code__, self._function.__globals__ | callees)


@overload
def kernel(function: Callable[Arguments, Result], /) -> Kernel[Arguments, Result]: ...
@overload
def kernel(
    *, allocates: bool
) -> Callable[[Callable[Arguments, Result]], Kernel[Arguments, Result]]: ...
def kernel(function: Callable | None = None, /, *, allocates: bool = False) -> Callable:
    """Declare a hot loop. One that makes arrays or lists, or copies slices, says `allocates`."""
    declare = partial(Kernel, allocates=allocates)
    return declare(function) if function else declare


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that cannot be written, so that one version of a kernel serves both kinds of input."""
    view = array.view(np.ndarray)
    view.flags.writeable = False
    return view


def by_reference(kind: TupleClass) -> TupleClass:
    """Declare a named tuple that Python makes, and whose fields kernels only read, by name."""
    _passed_by_reference.append(kind)
    return kind


@contextmanager
def _compiling() -> Iterator[None]:
    """Explain a long wait, and let Ctrl-C end it in any thread."""
    from numba.core import event

    class Canceller(event.Listener):
        def on_start(self, _: event.Event) -> None:
            stop_if_cancelled()

        def on_end(self, _: event.Event) -> None:
            pass

    notice = threading.Timer(_SECONDS_UNEXPLAINED, _explain_wait)
    try:
        notice.start()
        # LLVM calls back into Python, and an exception raised there is lost.
        with interrupt_kept(), event.install_listener("numba:run_pass", Canceller()):
            yield
    finally:
        notice.cancel()


@cache
def _explain_wait() -> None:
    if sys.stderr and sys.stderr.isatty():
        print(
            "treeport is compiling its loops for this computer. That takes some seconds, "
            "and later runs reuse the result.",
            file=sys.stderr,
        )
