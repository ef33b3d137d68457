"""Threads, signals, forks and imports."""

import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import cheeger

GRID = cheeger.generate("grid", rows=70, columns=90).graph
ENDLESS = {"k": 8, "effort": "best", "time_limit": 600}


def parts(seed, threads=None):
    return cheeger.partition(GRID, k=4, seed=seed, threads=threads).labels


def test_threads_change_nothing():
    assert np.array_equal(parts(1, threads=1), parts(1, threads=3))
    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(parts, range(3))), list(map(parts, range(3))))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_solves_after_its_parent():
    expected = parts(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(parts, [0]).get(60), expected)


def test_joblib_returns_results():
    found = joblib.Parallel(2)(joblib.delayed(cheeger.bisect)(GRID, seed=s) for s in range(2))
    assert [result.cut for result in found] == [70, 70]


def test_ctrl_c_from_a_thread_that_needs_the_gil_stops_the_call():
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        cheeger.partition(GRID, **ENDLESS)
    assert cheeger.bisect(GRID).cut == 70


def test_progress_is_shown_on_request_and_can_stop_the_call(capsys):
    cheeger.bisect(GRID)
    assert capsys.readouterr().err == ""
    cheeger.bisect(GRID, progress=True)
    assert "solving" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError):
        cheeger.partition(GRID, **ENDLESS, progress=lambda stage, fraction: 1 / 0)


def test_only_numpy_is_imported():
    script = "import cheeger, sys; cheeger.bisect([[0, 1], [1, 0]]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy", "sklearn", "networkx", "pandas", "igraph"} & set(modules)
