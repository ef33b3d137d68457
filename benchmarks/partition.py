"""`cheeger partition` beside `gpmetis`: two sizes, shuffled vertex order, and each option."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import inputs
import numpy as np
import peers
import scipy.sparse as sp
from harness import parser, repeated

PARTS = 64
SMALL, LARGE = 500_000, 5_000_000


@dataclass(frozen=True)
class Run:
    seconds: float  # between reading and writing
    labels: np.ndarray
    peak_mb: float


@dataclass(frozen=True)
class Mesh:
    matrix: sp.csr_matrix
    path: Path


def write(path: Path, matrix: sp.csr_matrix, weights: np.ndarray | None = None) -> Mesh:
    return Mesh(matrix, inputs.write_metis(path, matrix, weights))


def ours(mesh: Mesh, *flags: object) -> Run:
    output = mesh.path.with_suffix(".npy")
    run = repeated("partition", mesh.path, "-k", PARTS, "-o", output, *flags)
    return Run(run.seconds, np.load(output), run.peak_mb)


def metis(mesh: Mesh, *flags: object) -> Run:
    return Run(*peers.metis(mesh.path, PARTS, *flags))


def report(name: str, mesh: Mesh, run: Run, peer: Run | None = None) -> None:
    def figures(run: Run) -> str:
        edges = mesh.matrix.tocoo()
        crossing = run.labels[edges.row] != run.labels[edges.col]
        contacts = edges.row[crossing].astype(np.int64) * PARTS + run.labels[edges.col[crossing]]
        cut, volume = crossing.sum() // 2, len(np.unique(contacts))
        return f"{cut:8} {volume:8} {run.seconds:8.3f} {run.peak_mb:6.0f}"

    beside = f" | {figures(peer)} | {run.seconds / peer.seconds:5.2f}" if peer else ""
    print(f"{name:18} {figures(run)}{beside}", flush=True)


def sizes(small: Mesh) -> None:
    for mesh in (small, write(small.path.with_stem("large"), inputs.triangles(LARGE))):
        report(f"{mesh.matrix.shape[0]} vertices", mesh, ours(mesh), metis(mesh))


def shuffled(plain: Mesh) -> None:
    mesh = write(plain.path.with_stem("shuffled"), inputs.shuffled(plain.matrix))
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
    only = parser(__doc__).parse_args().only
    cases: list[Callable[[Mesh], None]] = [sizes, shuffled, efforts]
    cases += [connected, volume, targets, constraints, fixed, init]
    columns = f"{'cut':>8} {'volume':>8} {'seconds':>8} {'MB':>6}"
    print(f"{f'k = {PARTS}':18} {'cheeger':^33} | {'gpmetis':^33} |  time")
    print(f"{'':18} {columns} | {columns} | ratio")
    with tempfile.TemporaryDirectory() as folder:
        mesh = write(Path(folder, "mesh.graph"), inputs.triangles(SMALL))
        for case in cases:
            if only.search(case.__name__):
                case(mesh)


if __name__ == "__main__":
    main()
