"""Importing and using treeport changes nothing else in the user's process."""

import os
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"

# The libraries come first, since what their own imports do is not treeport's doing.
STATE = """
import csv, decimal, gc, locale, logging, multiprocessing, os, random, signal, sys
import tempfile, warnings
import hypothesis, matplotlib, matplotlib.figure, numba, numpy as np, pandas as pd
import scipy.io, scipy.optimize, scipy.special, sklearn.base, sklearn.utils, threadpoolctl

def state():
    mask = os.umask(0)
    os.umask(mask)
    with warnings.catch_warnings(action="ignore"):
        strings = pd.get_option("future.infer_string")
    return dict(
        environment=dict(os.environ), folder=os.getcwd(), path=list(sys.path), mask=mask,
        temporary=tempfile.gettempdir(), locale=locale.setlocale(locale.LC_ALL),
        signals=[signal.getsignal(number) for number in signal.valid_signals()],
        logging=(list(logging.root.handlers), logging.root.level), filters=list(warnings.filters),
        hooks=(sys.excepthook, warnings.showwarning, sys.gettrace(), sys.getprofile()),
        streams=[(each, each.encoding, each.errors) for each in (sys.stdout, sys.stderr)],
        limits=(sys.getrecursionlimit(), sys.getswitchinterval(), gc.isenabled()),
        decimals=decimal.getcontext().prec, csv=csv.field_size_limit(),
        start_method=multiprocessing.get_start_method(allow_none=True),
        random=(random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]),
        numpy=(np.geterr(), np.get_printoptions()), pandas=(strings, str(pd.Series(["a"]).dtype)),
        matplotlib=dict(dict.items(matplotlib.rcParams)), pyplot="matplotlib.pyplot" in sys.modules,
        sklearn=sklearn.get_config(), hypothesis=repr(hypothesis.settings.default),
        numba=(numba.config.NUMBA_NUM_THREADS, numba.config.CACHE_DIR),
        threads={pool["filepath"]: pool["num_threads"] for pool in pools.info()},
    )

pools = threadpoolctl.ThreadpoolController()
before = state()
"""
CHANGES = "\nprint([name for name, value in state().items() if value != before[name]])"

USE = """
import treeport as tp
from treeport import compiled
for name in tp.__all__:
    getattr(tp, name)
pumps = tp.read_table(sys.argv[1] + "/pumps.csv")
X, y = pumps.iloc[:, :-1], pumps.iloc[:, -1]
tree = tp.C45Classifier().fit(X, y)
boost = tp.BoostClassifier(n_estimators=3).fit(X, y)
with compiled.forced("compiled"):
    boost.predict_proba(X)
for name in ["m.json", "m.mat", "m.txt"]:
    tp.save_model(boost, name)
    tp.load_models(name)
tp.plot_tree(tree).save("tree.png")
"""


def test_treeport_leaves_the_process_as_it_was_and_a_change_would_be_seen(tmp_path):
    change = "\nnp.random.rand(); matplotlib.rcParams['font.size'] = 3"
    command = [sys.executable, "-c", STATE + USE + CHANGES + change + CHANGES, EXAMPLES]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}  # So that a lowering would show.
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert printed.splitlines() == ["[]", "['random', 'matplotlib']"]
    assert {file.name for file in tmp_path.iterdir()} == {"m.json", "m.mat", "m.txt", "tree.png"}
