"""What the benchmarks share: running the command, and seeded inputs in a cache folder."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from partition import write
from scipy.spatial import Delaunay, cKDTree

RELEASE = Path(__file__).parents[1] / "target/release"
BINARY = os.environ.get("CHEEGER", RELEASE / "cheeger")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "cheeger-benchmarks"


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]
    peak_mb: float

    @property
    def seconds(self) -> float:
        """The time between reading and writing."""
        return float(self.summary["seconds"]["build"] + self.summary["seconds"]["solve"])


def cheeger(*words: object, launcher: tuple[object, ...] = (), binary: object = BINARY) -> Run:
    """Run a command. Under a launcher, the peak is that of the largest rank."""
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = ["/usr/bin/time", "-a", "-f%M", "-o", usage.name, binary]
        command = [str(word) for word in (*launcher, *timed, *words, "--json", "--quiet")]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
        return Run(json.loads(done.stdout), max(map(int, usage.read().split())) / 1024)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        make(partial := CACHE / f"partial-{name}")
        partial.rename(path)
    return path


def symmetric(heads: np.ndarray, tails: np.ndarray) -> sp.csr_matrix:
    n, keep = int(max(heads.max(), tails.max())) + 1, heads != tails
    half = sp.csr_matrix((np.ones(keep.sum(), bool), (heads[keep], tails[keep])), shape=(n, n))
    return (half + half.T).astype(np.int8)


def delaunay(n: int) -> sp.csr_matrix:
    """The triangulation of random points, in a spatial order as a mesher would give it."""
    points = np.random.default_rng(0).random((n, 2)) * (1.7, 1)
    triangles = Delaunay(points[cKDTree(points).indices]).simplices
    return symmetric(triangles.ravel(), np.roll(triangles, 1, axis=1).ravel())


def power_law(n: int) -> sp.csr_matrix:
    """Heavy-tailed degrees in random order, with 80% of the edges inside groups of 2,000."""
    rng = np.random.default_rng(0)

    def popular(groups: np.ndarray) -> np.ndarray:
        return groups * 2000 + (2000 * rng.random(len(groups)) ** 3).astype(int)

    groups = rng.integers(n // 2000, size=6 * n)
    others = np.where(rng.random(6 * n) < 0.8, groups, rng.integers(n // 2000, size=6 * n))
    heads = np.append(popular(groups), np.arange(n))
    tails = np.append(popular(others), popular(np.arange(n) // 2000))
    names = rng.permutation(n)
    matrix = symmetric(names[heads], names[tails])
    component = sp.csgraph.connected_components(matrix)[1]
    keep = component == np.bincount(component).argmax()
    return matrix[keep][:, keep]


def graph_file(make: Callable[[int], sp.csr_matrix], n: int) -> Path:
    """A METIS file of about n vertices."""
    return cached(f"{make.__name__}-{n}.graph", lambda path: write(path, make(n)))
