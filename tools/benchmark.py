"""Time treeport beside its peers, and print Markdown tables: python -m tools.benchmark

It needs Linux, `pip install ".[benchmark]"`, Octave and Debian's weka. Every contender runs
alone in a new process and may use every core. Times are medians of warm runs; a run of over
five seconds is timed only once. Memory is the whole process's peak, data and imports included.
"""

import argparse
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from tools.speed import contenders as jobs
from tools.speed.contenders import Job

Race = dict[str, Callable[[], Job]]  # The first contender is the one that ratios refer to.

FIRST_CALLS = {
    "boosting": "tp.GentleAdaBoost(tp.tree_node_w(1), [[1, 2]], [-1, 1], 1)",
    "ID3": "tp.decision_tree([1, 2], [1, 2], ['a'])",
    "C4.5": "tp.C45Classifier().fit([[1], [2], [3], [4]], [1, 1, 2, 2])",
}


def races(listings: str) -> dict[str, Race]:
    def each(job: Callable[..., Job], names: list[str], *arguments: object) -> Race:
        return {name: partial(job, name, *arguments) for name in names}

    python, treeport = sys.executable, str(Path(sys.executable).with_name("treeport"))
    fast = ["GentleAdaBoost", "BoostClassifier", "LightGBM", "XGBoost exact"]
    slow = ["OpenCV Gentle", "scikit-learn AdaBoost"]
    scorers = ["BoostClassifier", "Committee.scores", "Classify", "XGBoost"]
    starts = {name: f"import treeport as tp; {code}" for name, code in FIRST_CALLS.items()}
    return {
        "Boosting, 20,000 × 50": each(jobs.boosting, fast + slow, 20_000),
        "Boosting, 200,000 × 50": each(jobs.boosting, fast, 200_000),
        "Boosting, 350 × 35,802": each(jobs.boosting, fast, 350, 35_802),
        "Scaling, 50 features": {
            f"{samples:,} samples ({samples * 400 // 10**6} MB)": partial(
                jobs.boosting, "GentleAdaBoost", samples
            )
            for samples in (100_000, 1_000_000)
        },
        "Resuming, 20,000 × 50": {
            "one call": partial(jobs.boosting, "GentleAdaBoost", 20_000),
            "100 calls, seven arguments": partial(jobs.resuming, 7),
            "100 calls, six arguments": partial(jobs.resuming, 6),
        },
        "One do_learn_nu, 2,000 × 50": {
            "treeport": partial(jobs.one_split, None),
            "Octave": partial(jobs.one_split, listings),
        },
        "ID3, 200,000 × 20": each(jobs.id3, ["decision_tree", "ID3Classifier", "scikit-learn"]),
        "C4.5, 100,000 × 20": each(jobs.c45, ["C45Classifier", "J48"]),
        "Predicting 100,000 samples": each(jobs.predicting, scorers, False),
        "Predicting one sample": each(jobs.predicting, scorers, True),
        "A small Octave call": each(jobs.small_call, ["treeport.parity", "oct2py"]),
        "Starting": {
            "import numpy": partial(jobs.command, python, "-c", "import numpy"),
            "import treeport": partial(jobs.command, python, "-c", "import treeport"),
            "treeport --help": partial(jobs.command, treeport, "--help"),
        },
        **{
            f"First {name} call in a process": {
                "cached": partial(jobs.command, python, "-c", code),
                "compiling": partial(jobs.first_call, python, code),
            }
            for name, code in starts.items()
        },
    }


def measure(prepare: Callable[[], Job]) -> tuple[float, float | None, float]:
    """Seconds a call, test error and peak megabytes."""
    job = prepare()
    seconds: list[float] = []
    while len(seconds) < 4 or (sum(seconds) < 4 and len(seconds) < 16):
        start = time.perf_counter()
        made = job.run()
        seconds.append(job.own_seconds(made) if job.own_seconds else time.perf_counter() - start)
        is_warm = len(seconds) > 1 or seconds[-1] > 15  # So long a run needs no warming up.
        if is_warm and seconds[-1] > 5:
            break
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 977
    warm = statistics.median(seconds[1:] or seconds) / job.calls
    return warm, job.test_error(made) if job.test_error else None, peak


def show_time(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the tables whose title has one")
    parser.add_argument(
        "--listings", default=jobs.ROOT / "reference_m", help="the folder of Octave's do_learn_nu.m"
    )
    options = parser.parse_args()
    print(
        f"{os.cpu_count()} cores\n\n| Work | Contender | Time | Ratio | Test error | Peak memory |"
    )
    print("|---|---|--:|--:|--:|--:|")
    for title, race in races(str(options.listings)).items():
        if options.words and not any(word in title for word in options.words):
            continue
        first = None
        for name, prepare in race.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                seconds, error, peak = process.submit(measure, prepare).result()
            heading, first = "" if first else title, first or seconds
            is_own_process = error is not None and name != "J48"
            cells = [heading, name, show_time(seconds), f"{seconds / first:.3g}"]
            cells += ["" if error is None else f"{error:.1%}", f"{peak:,.0f} MB" * is_own_process]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
