import contextlib
import gc
import os
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.processes import start_server
from treeport.errors import InputError
from treeport.matfile.files import mat_io
from treeport.parity import OctaveNotFound
from treeport.parity.sessions.finding import find_octave

pytest_plugins = ["pytester"]

ROOT = Path(__file__).parents[1]

# Idle BLAS threads would spin for a tenth of a second in every process that a test starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

with contextlib.suppress(InputError):
    mat_io()  # A test's own `import matio` would change an option of pandas for all the others.


@pytest.fixture(scope="session")
def shared():
    """Other people's listings, tables and models, which the project does not carry."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        end = pytest.fail if os.environ.get("CI") else pytest.skip
        end("the third-party files in ../shared are not here")
    return folder


@pytest.fixture
def distributed():
    """Dask's module, with a client whose two workers are processes."""
    module = pytest.importorskip("distributed", reason="Dask is optional")
    import dask

    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": start_server()}),
        module.LocalCluster(n_workers=2, threads_per_worker=1, **places) as cluster,
        module.Client(cluster),
    ):
        yield module


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell starts a background job with SIGINT ignored, and a test of Ctrl-C would never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The first worker begins with the harness, so that no two compile the same kernel at once.

    The longest tests come next, which leaves short ones to share out at the end.
    """

    def turn(item):
        first, *inner = item.nodeid.partition("::")[0].removeprefix("tests/").split("/")
        is_whole_run = item.get_closest_marker("all_goldens") or "other_maths" in item.fixturenames
        return first != "parity", not is_whole_run, bool(inner)

    items.sort(key=turn)


def pytest_collection_finish():
    gc.freeze()  # Otherwise each full collection walks through every library and every test.
    gc.set_threshold(100_000)


def pytest_sessionfinish():
    gc.freeze()  # So that no time goes into collecting what is about to end.


def pytest_runtest_setup(item):
    needs_octave = "octave" in item.fixturenames or item.get_closest_marker("needs_octave")
    if needs_octave and not os.environ.get("CI"):
        try:
            find_octave()
        except OctaveNotFound:
            pytest.skip("GNU Octave is not installed")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    skip_for_want_of_mat_io((yield).get_result(), item.path)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    skip_for_want_of_mat_io((yield).get_result(), collector.path)


def skip_for_want_of_mat_io(report, file):
    """mat-io has no wheel for some systems. There, what stops for lack of it is skipped."""
    if report.failed and not os.environ.get("CI") and not find_spec("matio"):
        text = report.longreprtext + report.capstderr
        if "No module named 'matio'" in text or "mat-io, which is not installed" in text:
            report.outcome, report.longrepr = "skipped", (str(file), 0, "mat-io is not installed")
