"""Threads, signals and installs: what only another process can show."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest

import treeport as tp
from treeport import threads
from treeport.parity import compare

ROOT = Path(__file__).parents[2]


def fit(seed):
    rng = np.random.default_rng(seed)
    data = rng.standard_normal((20, 30_000)).round(3)
    data[7], data[12, ::50] = data[1], np.nan
    labels = np.where((data[:4] ** 2).sum(0) > 3.4, 1, -1)
    learners, weights, _ = tp.GentleAdaBoost(tp.tree_node_w(3), data, labels, 10)
    return learners, weights, tp.Classify(learners, weights, np.hstack([data] * 3))


def test_the_bits_do_not_depend_on_threads(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 1)
    serial = [fit(seed) for seed in range(3)]
    for count in (2, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        assert compare(serial[0], fit(0)) == []
    with ThreadPoolExecutor(3) as pool:
        assert compare(serial, list(pool.map(fit, range(3)))) == []
    for backend in ("loky", "multiprocessing"):  # The second forks after our threads have run.
        in_workers = joblib.Parallel(2, backend)(joblib.delayed(fit)(seed) for seed in range(3))
        assert compare(serial, in_workers) == []


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_stops_a_long_fit():
    script = """
import signal, numpy as np, treeport as tp
signal.signal(signal.SIGINT, signal.default_int_handler)
data = np.random.default_rng(0).standard_normal((30, 50_000))
started = lambda round: round.number == 1 and print(flush=True)
tp.GentleAdaBoost(tp.tree_node_w(3), data, np.sign(data[0] * data[1]), 10**9, callback=started)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


def test_an_install_with_nowhere_to_cache_works(tmp_path):
    # Root can write anywhere, so a file stands where each cache folder would go.
    package = tmp_path / "treeport"
    shutil.copytree(Path(tp.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for blocked in [package / "boost/__pycache__", tmp_path / "home"]:
        blocked.touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    script = """
import treeport as tp
print(tp.__file__, tp.calc_output({"dim": 1, "left_constrain": 1.5}, [[1, 2]]))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | homes, text=True
    )
    assert printed.strip() == f"{package / '__init__.py'} [0. 1.]"
    assert not list(tmp_path.rglob("*.nbi"))


def test_no_kernel_reads_out_of_bounds(tmp_path):
    script = """
from tests.boost.test_engine import hard_problem
import numpy as np, treeport as tp
for seed in range(300):
    data, labels, weights = hard_problem(seed, 400)
    for samples in (1, 2, len(labels)):
        part = np.nan_to_num(data[:1, :samples]) if samples < 3 else data
        leaves = tp.train(tp.tree_node_w(30), part, labels[:samples], weights[:samples])
    tp.Classify(leaves, np.ones(len(leaves)), data[:, : seed % 300])
    tp.ModestAdaBoost(tp.tree_node_w(2), data, labels, 3)
    tp.decision_tree(data.T.round(), labels, range(len(data)))
print("checked")
"""
    checking = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, env=os.environ | checking, text=True
    )
    assert printed.strip() == "checked"


def test_importing_treeport_or_its_plugin_loads_nothing_heavy():
    script = "import sys, treeport, treeport.parity.plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "sklearn", "pandas", "hypothesis", "metakernel"} & set(loaded)
