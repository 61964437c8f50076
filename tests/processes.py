"""New processes that start quickly: each is forked from one that has loaded only the libraries.

treeport itself is imported anew in each, as in a user's process.
"""

import multiprocessing.forkserver
import multiprocessing.util
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_LIBRARIES = """distributed hypothesis.strategies joblib matplotlib.figure numba
    octave_kernel.kernel pandas pytest rich.progress scipy.io sklearn.model_selection typer"""

multiprocessing.util.get_temp_dir()  # The server's socket must not go into the folder of one test.


def start_server():
    """Return the name of the start method that uses it."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return "spawn"
    multiprocessing.set_forkserver_preload([__name__, *_LIBRARIES.split()])
    multiprocessing.forkserver.ensure_running()
    return "forkserver"


def run_module(module, arguments, environment):
    """As `python -m`, with both streams in `stdout`."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        settings = module, arguments, environment, output
        child = multiprocessing.get_context(start_server()).Process(target=_run, args=settings)
        child.start()
        child.join()
        return subprocess.CompletedProcess(arguments, child.exitcode, output.read_text("utf-8"))


def _run(module, arguments, environment, output):
    with output.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
            stream.reconfigure(encoding="utf-8", write_through=True, line_buffering=True)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir, sys.argv = None, [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)
