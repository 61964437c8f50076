"""Folds and parallel forests go through joblib, and are the same on any workers."""

import joblib
import numpy as np
import pytest

import treeport as tp

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 4))
Y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2], [-0.5, 0.5])


def results():
    tp.rng(2)
    forest = tp.TreeBagger(5, X, Y, UseParallel=True, OOBPredictorImportance="on")
    boosted = tp.fitcensemble(X, Y, NumLearningCycles=3, KFold=3)
    bagged = tp.fitrensemble(X, X[:, 0], Method="Bag", NumLearningCycles=2, KFold=2)
    arrays = forest.scores(X), forest.rises, boosted.kfoldMargin(), bagged.kfoldPredict()
    return [each.tobytes() for each in arrays], tp.rand()


@pytest.fixture(scope="module")
def serial():
    with joblib.parallel_config(backend="sequential", n_jobs=1):
        return results()


def test_threads_give_the_serial_bits(serial):
    assert results() == serial
    with joblib.parallel_config(backend="threading", n_jobs=3):
        assert results() == serial


def test_dask_gives_the_serial_bits_on_any_number_of_workers(serial, distributed):
    workers = list(distributed.get_client().scheduler_info()["workers"])
    for used in (workers, workers[:1]):
        config = joblib.parallel_config(backend="dask", workers=used)
        with config, distributed.get_task_stream() as stream:
            assert results() == serial
        tasks = " ".join(str(task["key"]) for task in stream.data)
        assert "_trained_on" in tasks and "_grow_part" in tasks
        assert {task["worker"] for task in stream.data} == set(used)
