"""Time and memory of the eigensolver and of clustering points, at one size and at ten times it."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import cached, cheeger, delaunay, graph_file
from partition import triangles


def points(dimension: int, n: int) -> Path:
    """Ten groups, each near its own subspace of up to eight dimensions."""

    def make(path: Path) -> None:
        rng, inner = np.random.default_rng(0), min(dimension, 8)
        groups = [
            rng.normal(size=(n // 10, inner)) @ rng.normal(size=(inner, dimension)) / inner**0.5
            + 20 * rng.normal(size=dimension) / dimension**0.5
            + 0.05 * rng.normal(size=(n // 10, dimension))
            for _ in range(10)
        ]
        np.save(path, rng.permutation(np.concatenate(groups).astype(np.float32)))

    return cached(f"points-{dimension}-{n}.npy", make)


def report(name: str, file: Callable[[int], Path], sizes: list[int], *words: object) -> None:
    runs = [cheeger(words[0], file(n), *words[1:]) for n in sizes]
    cells = [
        f"{n:>9,}: {r.seconds:6.2f} s {r.peak_mb:5.0f} MB" for n, r in zip(sizes, runs, strict=True)
    ]
    if len(runs) == 2:
        small, large = runs
        cells.append(f"{large.seconds / small.seconds:4.1f}x time")
        cells.append(f"{large.peak_mb / small.peak_mb:4.1f}x memory")
    print(f"{name:26}", *cells, sep="  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="keep the rows whose name has this text")
    only = parser.parse_args().only
    scattered, lattice = partial(graph_file, delaunay), partial(graph_file, triangles)
    rows = [
        ("Delaunay, Fiedler vector", scattered, [500_000], "spectrum"),
        ("Delaunay, ten pairs", scattered, [500_000], "spectrum", "-k", 10),
        ("mesh, Fiedler vector", lattice, [500_000, 5_000_000], "spectrum"),
        ("mesh, ten pairs", lattice, [500_000, 5_000_000], "spectrum", "-k", 10),
        ("points in 2 dimensions", partial(points, 2), [10**5, 10**6], "cluster", "-k", 10),
        ("points in 64 dimensions", partial(points, 64), [10**5, 10**6], "cluster", "-k", 10),
    ]
    for row in rows:
        if only in row[0]:
            report(*row)


if __name__ == "__main__":
    main()
