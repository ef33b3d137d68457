"""Time and memory of each job, at one size and at ten times it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import cached, parser, repeated
from inputs import blobs, delaunay, graph_file, power_law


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
    mesh, social = partial(graph_file, delaunay), partial(graph_file, power_law)
    meshes, million = [500_000, 5_000_000], [10**5, 10**6]
    rows = [
        ("mesh, Fiedler vector", mesh, meshes, "spectrum"),
        ("mesh, ten pairs", mesh, meshes, "spectrum", "-k", 10),
        ("mesh, bisect", mesh, meshes, "bisect"),
        ("mesh, cluster", mesh, meshes, "cluster", "-k", 8),
        ("mesh, dirichlet", mesh, meshes, "cluster", "-k", 8, "--method", "dirichlet"),
        ("mesh, partition", mesh, meshes, "partition", "-k", 64),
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
