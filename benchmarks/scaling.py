"""Time and memory of the eigensolver and of clustering points, at one size and at ten times it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import cached, parser, repeated
from inputs import blobs, delaunay, graph_file, power_law, triangles


def points(dimension: int, n: int) -> Path:
    return cached(f"points-{dimension}-{n}.npy", lambda path: np.save(path, blobs(n, dimension)[0]))


def report(name: str, file: Callable[[int], Path], sizes: list[int], *words: object) -> None:
    runs = [repeated(words[0], file(n), *words[1:], budget=3) for n in sizes]
    cells = [
        f"{n:>9,}: {r.seconds:6.2f} s {r.peak_mb:5.0f} MB" for n, r in zip(sizes, runs, strict=True)
    ]
    if len(runs) == 2:
        small, large = runs
        cells.append(f"{large.seconds / small.seconds:4.1f}x time")
        cells.append(f"{large.peak_mb / small.peak_mb:4.1f}x memory")
    print(f"{name:26}", *cells, sep="  ", flush=True)


def main() -> None:
    only = parser(__doc__).parse_args().only
    scattered, lattice, social = (partial(graph_file, f) for f in (delaunay, triangles, power_law))
    meshes, million = [500_000, 5_000_000], [10**5, 10**6]
    rows = [
        ("Delaunay, Fiedler vector", scattered, [500_000], "spectrum"),
        ("Delaunay, ten pairs", scattered, [500_000], "spectrum", "-k", 10),
        ("mesh, Fiedler vector", lattice, meshes, "spectrum"),
        ("mesh, ten pairs", lattice, meshes, "spectrum", "-k", 10),
        ("mesh, bisect", lattice, meshes, "bisect"),
        ("mesh, cluster", lattice, meshes, "cluster", "-k", 8),
        ("mesh, dirichlet", lattice, meshes, "cluster", "-k", 8, "--method", "dirichlet"),
        ("mesh, partition", lattice, meshes, "partition", "-k", 64),
        ("power law, Fiedler vector", social, million, "spectrum"),
        ("power law, cluster", social, million, "cluster", "-k", 8),
        ("power law, partition", social, million, "partition", "-k", 64),
        ("points in 2 dimensions", partial(points, 2), million, "cluster", "-k", 10),
        ("points in 64 dimensions", partial(points, 64), million, "cluster", "-k", 10),
    ]
    for row in rows:
        if only.search(row[0]):
            report(*row)


if __name__ == "__main__":
    main()
