"""`cheeger partition` beside `gpmetis`: scaling, shuffled vertex order, and each option."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse as sp

BINARY = os.environ.get("CHEEGER", Path(__file__).parents[1] / "target/release/cheeger")
PARTS = 64
SMALL, LARGE = 500_000, 5_000_000


@dataclass(frozen=True)
class Run:
    labels: np.ndarray
    seconds: float  # between reading and writing
    peak_mb: float


@dataclass(frozen=True)
class Mesh:
    matrix: sp.csr_matrix
    path: Path


def triangles(n: int) -> sp.csr_matrix:
    """A grid of about n vertices with a random diagonal in each cell."""
    side = round(n**0.5)
    at = np.arange(side * side, dtype=np.int32).reshape(side, side)
    falls = np.random.default_rng(0).random((side - 1, side - 1)) < 0.5
    heads = [at[:-1], at[:, :-1], np.where(falls, at[:-1, :-1], at[:-1, 1:])]
    tails = [at[1:], at[:, 1:], np.where(falls, at[1:, 1:], at[1:, :-1])]
    ends = [np.concatenate([block.ravel() for block in blocks]) for blocks in (heads, tails)]
    half = sp.csr_matrix((np.ones(len(ends[0]), np.int8), ends), shape=(at.size, at.size))
    return half + half.T


def write(path: Path, matrix: sp.csr_matrix, weights: np.ndarray | None = None) -> Mesh:
    """Write a METIS file. Numbers are laid out as an array of bytes, which takes seconds."""
    n, numbers, ends = matrix.shape[0], matrix.indices + 1, matrix.indptr[1:]
    header = f"{n} {matrix.nnz // 2}"
    if weights is not None:
        width = weights.shape[1]
        header += f" 010 {width}"
        numbers = np.insert(numbers, np.repeat(matrix.indptr[:-1], width), weights.ravel())
        ends = ends + width * np.arange(1, n + 1)
    digits = len(str(numbers.max()))
    text = np.full((len(numbers), digits + 1), ord(" "), np.uint8)
    text[ends - 1, digits] = ord("\n")
    for place in range(digits):
        rest = numbers // 10**place
        text[:, digits - 1 - place] = np.where((rest > 0) | (place == 0), ord("0") + rest % 10, 0)
    path.write_bytes(f"{header}\n".encode() + text[text > 0].tobytes())
    return Mesh(matrix, path)


def execute(*command: object) -> tuple[str, float]:
    """The output and the peak memory of a command."""
    argv = ["/usr/bin/time", "-f%M", *map(str, command)]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    return done.stdout, int(done.stderr.split()[-1]) / 1024


def ours(mesh: Mesh, *flags: object) -> Run:
    output = mesh.path.with_suffix(".npy")
    words = ["partition", mesh.path, "-k", PARTS, "--json", "-o", output, *flags]
    runs = [execute(BINARY, *words) for _ in range(2)]
    seconds = min(json.loads(text)["seconds"]["solve"] for text, _ in runs)
    return Run(np.load(output), seconds, runs[0][1])


def metis(mesh: Mesh, *flags: object) -> Run:
    runs = [execute("gpmetis", "-ufactor=30", *flags, mesh.path, PARTS) for _ in range(2)]
    seconds = min(float(re.findall(r"Partitioning:\s+([\d.]+)", text)[0]) for text, _ in runs)
    return Run(np.loadtxt(f"{mesh.path}.part.{PARTS}", dtype=np.int32), seconds, runs[0][1])


def report(name: str, mesh: Mesh, run: Run, peer: Run | None = None) -> None:
    def figures(run: Run) -> str:
        edges = mesh.matrix.tocoo()
        crossing = run.labels[edges.row] != run.labels[edges.col]
        contacts = edges.row[crossing].astype(np.int64) * PARTS + run.labels[edges.col[crossing]]
        cut, volume = crossing.sum() // 2, len(np.unique(contacts))
        return f"{cut:8} {volume:8} {run.seconds:8.3f} {run.peak_mb:6.0f}"

    beside = f" | {figures(peer)} | {run.seconds / peer.seconds:5.2f}" if peer else ""
    print(f"{name:18} {figures(run)}{beside}", flush=True)


def scaling(small: Mesh) -> None:
    runs = []
    for mesh in (small, write(small.path.with_stem("large"), triangles(LARGE))):
        runs.append(ours(mesh))
        report(f"{mesh.matrix.shape[0]} vertices", mesh, runs[-1], metis(mesh))
    time, memory = runs[1].seconds / runs[0].seconds, runs[1].peak_mb / runs[0].peak_mb
    print(f"  ten times the vertices: {time:.1f} times the time, {memory:.1f} times the memory")


def shuffled(plain: Mesh) -> None:
    order = np.random.default_rng(0).permutation(plain.matrix.shape[0])
    mesh = write(plain.path.with_stem("shuffled"), plain.matrix[order][:, order].sorted_indices())
    report("shuffled", mesh, ours(mesh), metis(mesh))


def efforts(mesh: Mesh) -> None:
    for flags in ("--effort fast", "--effort best", "--imbalance 0", "--method spectral"):
        report(flags, mesh, ours(mesh, *flags.split()))


def connected(mesh: Mesh) -> None:
    report("--connected", mesh, ours(mesh, "--connected"), metis(mesh, "-contig"))


def volume(mesh: Mesh) -> None:
    run = ours(mesh, "--objective", "volume")
    report("--objective volume", mesh, run, metis(mesh, "-objtype=vol"))


def targets(mesh: Mesh) -> None:
    sizes, path = 1 + np.arange(PARTS) % 4, mesh.path.with_suffix(".targets")
    path.write_text("".join(f"{part} = {x}\n" for part, x in enumerate(sizes[:-1] / sizes.sum())))
    run = ours(mesh, "--targets", ",".join(map(str, sizes)))
    report("--targets", mesh, run, metis(mesh, f"-tpwgts={path}"))


def constraints(plain: Mesh) -> None:
    at = np.linspace(0, 1, plain.matrix.shape[0])
    weights = np.column_stack([at >= 0, at < 0.4, 3 + 3 * np.sin(20 * at)]).astype(np.int32)
    mesh = write(plain.path.with_stem("constraints"), plain.matrix, weights)
    report("three weights", mesh, ours(mesh), metis(mesh))


def fixed(mesh: Mesh) -> None:
    """One vertex in a thousand is pinned to where another run put it."""
    labels, path = ours(mesh, "--seed", 1).labels, mesh.path.with_name("fixed.npy")
    pinned = np.random.default_rng(0).random(len(labels)) < 0.001
    np.save(path, np.where(pinned, labels.astype(np.int64), -1))
    report("--fixed", mesh, ours(mesh, "--fixed", path))


def init(plain: Mesh) -> None:
    """A tenth of the mesh doubles in weight. `gpmetis` can only start again."""
    old, path = ours(plain).labels, plain.path.with_name("old.npy")
    np.save(path, old)
    weights = 1 + (np.arange(len(old)) < len(old) // 10)
    mesh = write(plain.path.with_stem("refined"), plain.matrix, weights[:, None])
    run = ours(mesh, "--init", path)
    report("--init", mesh, run, metis(mesh))
    print(f"  moved {weights[run.labels != old].sum() / weights.sum():.1%} of the weight")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    only = parser.parse_args().only
    cases: list[Callable[[Mesh], None]] = [scaling, shuffled, efforts]
    cases += [connected, volume, targets, constraints, fixed, init]
    columns = f"{'cut':>8} {'volume':>8} {'seconds':>8} {'MB':>6}"
    print(f"{f'k = {PARTS}':18} {'cheeger':^33} | {'gpmetis':^33} |  time")
    print(f"{'':18} {columns} | {columns} | ratio")
    with tempfile.TemporaryDirectory() as folder:
        mesh = write(Path(folder, "mesh.graph"), triangles(SMALL))
        for case in cases:
            if only in case.__name__:
                case(mesh)


if __name__ == "__main__":
    main()
