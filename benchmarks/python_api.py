"""Measures the Python package: the cost of a call and of the import, and its peers' own calls.

It needs the package: `pip install .`. A peer runs in a forked child that is stopped at the
time-out. One that was stopped is not tried on a larger input.
Building the input is not timed; converting it is.
"""

import functools
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import networkx as nx
import numpy as np
import pymetis
from harness import fastest, isolated, parser
from scipy import sparse
from sklearn import cluster, datasets, manifold, metrics, semi_supervised

import cheeger
from cheeger.sklearn import GraphClassifier, GraphClustering, SpectralEmbedding

GRIDS = {100: (5, 20), 10_000: (80, 125), 13_500: (150, 90), 1_000_000: (800, 1250)}
SIZES = (100, 10_000, 1_000_000)

Call = Callable[[], Any]
Race = tuple[Call, Call, Callable[[Any], str]]


@functools.cache
def grid(n: int) -> sparse.csr_array:
    rows, columns = GRIDS[n]
    return cheeger.generate("grid", rows=rows, columns=columns).graph


@functools.cache
def moons(n: int) -> tuple[np.ndarray, np.ndarray]:
    return datasets.make_moons(n, noise=0.07, random_state=0)


def accuracy(truth: np.ndarray) -> Callable[[Any], str]:
    return lambda labels: f"ARI {metrics.adjusted_rand_score(truth, labels):.3f}"


def clustering(n: int) -> Race:
    points, truth = moons(n)
    theirs = cluster.SpectralClustering(2, affinity="nearest_neighbors", random_state=0)
    ours = GraphClustering(2)
    return lambda: ours.fit_predict(points), lambda: theirs.fit_predict(points), accuracy(truth)


def embedding(n: int) -> Race:
    points, _ = moons(n)
    theirs, ours = manifold.SpectralEmbedding(n_neighbors=10, random_state=0), SpectralEmbedding()
    return lambda: ours.fit(points), lambda: theirs.fit(points), lambda _: ""


def spreading(n: int) -> Race:
    points, truth = moons(n)
    few = np.where(np.arange(n) < max(10, n // 100), truth, -1)
    theirs, ours = semi_supervised.LabelSpreading("knn", n_neighbors=10), GraphClassifier()
    return (
        lambda: ours.fit(points, few).transduction_,
        lambda: theirs.fit(points, few).transduction_,
        accuracy(truth),
    )


def fiedler(n: int) -> Race:
    graph = nx.grid_2d_graph(*GRIDS[n])
    exact = 2 - 2 * np.cos(np.pi / max(GRIDS[n]))

    def error(vector: np.ndarray) -> str:
        energy = sum((np.diff(vector.reshape(GRIDS[n]), axis=axis) ** 2).sum() for axis in (0, 1))
        return f"error {abs(energy / (vector @ vector) / exact - 1):.0e}"

    return (
        lambda: nx.fiedler_vector(graph, backend="cheeger"),
        lambda: nx.fiedler_vector(graph, seed=0),
        error,
    )


def metis(n: int) -> Race:
    matrix = grid(n)
    adjacency = pymetis.CSRAdjacency(matrix.indptr.astype(int), matrix.indices.astype(int))
    return (
        lambda: cheeger.partition(matrix, k=8).cut,
        lambda: pymetis.part_graph(8, adjacency)[0],
        lambda cut: f"cut {cut:.0f}",
    )


RACES = [
    ("backend fiedler_vector", fiedler, (13_500,), 10),
    ("sklearn SpectralClustering", clustering, SIZES, 2),
    ("sklearn SpectralEmbedding", embedding, SIZES, 2),
    ("sklearn LabelSpreading", spreading, SIZES, 2),
    ("networkx fiedler_vector", fiedler, SIZES, 2),
    ("pymetis part_graph", metis, SIZES, 2),
]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def measure_import() -> str:
    script = "import numpy, time; t = time.perf_counter(); import cheeger; "
    script += "print(time.perf_counter() - t)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))
    return f"{1e3 * seconds:.1f} ms after NumPy; goal 30 ms {verdict(seconds < 0.03)}"


def measure_overhead(name: str, n: int) -> str:
    """The solve is Rust's own time for the job and, from points, for their graph."""
    inputs = {"points": moons(n)[0]} if name == "cluster" else {"graph": grid(n)}
    k = 8 if name == "partition" else 2
    seconds, found = fastest(lambda: getattr(cheeger, name)(k=k, **inputs))
    solve = found.seconds.build + found.seconds.solve
    return (
        f"call {1e3 * seconds:.3f} ms, solve {1e3 * solve:.3f} ms; "
        f"goal 1.1x + 1 ms {verdict(seconds <= 1.1 * solve + 1e-3)}"
    )


def measurements(timeout: float) -> Iterator[tuple[str, Callable[[], str]]]:
    stopped = set()

    def race(name: str, make: Callable[[int], Race], n: int, goal: int) -> str:
        ours, theirs, judge = make(n)
        seconds, result = fastest(ours)
        line = f"ours {1e3 * seconds:10.2f} ms {judge(result):11}"
        if name in stopped:
            return f"{line} peer not run"

        def judged() -> tuple[float, str]:
            seconds, result = fastest(theirs)
            return seconds, judge(result)

        if (peer := isolated(judged, timeout)) is None:
            stopped.add(name)
            ratio = timeout / seconds
            outcome = "met" if ratio >= goal else "open"
            return f"{line} peer over {timeout:g} s: over {ratio:.1f}x; goal {goal}x {outcome}"
        ratio = peer[0] / seconds
        line += f" peer {1e3 * peer[0]:10.2f} ms {peer[1]:11}"
        return f"{line} {ratio:5.1f}x; goal {goal}x {verdict(ratio >= goal)}"

    yield "import", measure_import
    for name in ("spectrum", "partition", "cluster"):
        for n in SIZES:
            yield f"overhead {name} n={n:,}", functools.partial(measure_overhead, name, n)
    for name, make, sizes, goal in RACES:
        for n in sizes:
            yield f"{name} n={n:,}", functools.partial(race, name, make, n, goal)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--timeout", type=float, default=8, help="seconds that a peer may take")
    options = arguments.parse_args()
    warnings.simplefilter("ignore")
    for name, measure in measurements(options.timeout):
        if options.only.search(name):
            print(f"{name:39} {measure()}", flush=True)


if __name__ == "__main__":
    main()
