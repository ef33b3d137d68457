"""Leiden beside igraph, NetworKit and leidenalg, its growth, and `bisect --around`.

Graph files are raced. Each .npz archive with `edges` and classes `y` is a real case for --around.
"""

import tempfile
import time
from collections import deque
from pathlib import Path

import igraph
import leidenalg
import networkit
import numpy as np
import scipy.io
import scipy.sparse as sp
from harness import cached, cheeger, parser, repeated
from inputs import Matrix, generator, symmetric

LEIDEN = ("--method", "leiden")


def planted(n: int, edges: int, size: int, mixing: float) -> tuple[np.ndarray, np.ndarray]:
    """The ends of edges with heavy-tailed degrees, of which a share ignores the blocks."""
    rng = generator()
    weights = rng.pareto(2.5, n) + 1
    heads = rng.choice(n, edges, p=weights / weights.sum())
    inside = heads // size * size + rng.integers(size, size=edges)
    return heads, np.where(rng.random(edges) < mixing, rng.integers(n, size=edges), inside)


def race(path: Path, folder: Path) -> None:
    cheeger("convert", path, "--unweighted", saved := folder / "graph.npz")
    matrix = sp.load_npz(saved)
    edges, n = np.transpose(sp.triu(matrix).nonzero()), matrix.shape[0]
    ours, graph = repeated("cluster", saved, *LEIDEN), igraph.Graph(n, edges)
    kit = networkit.GraphFromCoo(tuple(edges.T.astype(np.uint64).copy()), n)
    cells = [f"{ours.summary['modularity']:.4f} | {1e3 * ours.seconds:.1f}"]
    for peer in (
        lambda: graph.community_leiden("modularity").membership,
        lambda: networkit.community.PLM(kit).run().getPartition().getVector(),
    ):
        runs = [(-time.perf_counter(), peer(), time.perf_counter()) for _ in range(3)]
        start, labels, end = min(runs, key=lambda run: run[0] + run[2])
        cells.append(f"{graph.modularity(labels):.4f} | {1e3 * (start + end):.1f}")
    print(f"| {path.name.split('.')[0]} |", " | ".join(cells), "|", flush=True)


def growth() -> None:
    for edges in (10**6, 10**7):

        def make(path: Path, edges: int = edges) -> None:
            order = generator().permutation(edges // 10)
            heads, tails = planted(edges // 10, edges, 1000, 0.2)
            matrix = symmetric(order[heads], order[tails])
            scipy.io.mmwrite(path, matrix, field="pattern", symmetry="symmetric")

        run = repeated("cluster", cached(f"planted-{edges}.mtx", make), *LEIDEN, budget=8)
        each = run.peak_mb * 2**20 / run.summary["edges"]
        print(f"{run.summary['edges']:,} edges: {run.seconds:.3f} s, {each:.0f} bytes an edge")


def arcs(folder: Path) -> None:
    """Barber's modularity is the directed one of arcs from the first mode to the second."""
    heads, tails = np.unique(planted(20_000, 150_000, 200, 0.4), axis=1)
    for flag, shift in (("--directed", 0), ("--two-mode", 20_000)):
        np.savetxt(path := folder / "arcs.edges", np.c_[heads, tails], fmt="%d")
        ours = repeated("cluster", path, *LEIDEN, flag)
        graph, start = igraph.Graph(np.c_[heads, tails + shift], directed=True), time.perf_counter()
        theirs = leidenalg.find_partition(graph, leidenalg.ModularityVertexPartition, seed=0)
        print(
            f"{flag}: {ours.summary['modularity']:.4f} in {ours.seconds:.3f} s; "
            f"leidenalg {theirs.quality():.4f} in {time.perf_counter() - start:.2f} s"
        )


def plain_sweep(matrix: Matrix, seed: int, restart: float, threshold: float) -> np.ndarray:
    """The set of least conductance in the order of an approximate personalised PageRank."""
    degrees = np.diff(matrix.indptr)
    ranks, residues, queue = np.zeros(len(degrees)), np.zeros(len(degrees)), deque([seed])
    residues[seed] = 1
    while queue:
        near = matrix.indices[matrix.indptr[v := queue.popleft()] : matrix.indptr[v + 1]]
        was_due = residues[near] > threshold * degrees[near]
        ranks[v] += restart * residues[v]
        residues[near] += (1 - restart) * residues[v] / degrees[v]
        residues[v] = 0
        queue.extend(near[~was_due & (residues[near] > threshold * degrees[near])])
    order = np.argsort(-ranks / np.maximum(degrees, 1))[: np.count_nonzero(ranks)]
    volumes = np.cumsum(degrees[order])
    cuts = volumes - 2 * np.cumsum(sp.tril(matrix[order][:, order].astype(int)).sum(axis=1).A1)
    return order[: np.argmin(np.where(2 * volumes <= matrix.nnz, cuts / volumes, 2)) + 1]


def recovery(name: str, matrix: Matrix, truth: np.ndarray, folder: Path) -> None:
    """The mean F1 against the seed's class, of ours and of the plain sweep at three thresholds."""
    sp.save_npz(path := folder / "graph.npz", matrix, compressed=False)
    rows = []
    for seed in generator().choice(len(truth), 30, replace=False):
        run = cheeger("bisect", path, "--around", seed, "-o", output := folder / "sides.npy")
        found = [np.flatnonzero(np.load(output))]
        found += [plain_sweep(matrix, seed, 0.1, threshold) for threshold in (1e-3, 1e-4, 1e-5)]
        own = truth == truth[seed]
        rows.append([2 * own[s].sum() / (len(s) + own.sum()) for s in found] + [1e3 * run.seconds])
    print(f"| {name} |", " | ".join(f"{value:.2f}" for value in np.mean(rows, axis=0)), "|")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("files", type=Path, nargs="*")
    options = arguments.parse_args()
    labelled = [path for path in options.files if path.suffix == ".npz"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.only.search("race"):
            print("| Graph | Modularity | ms | igraph | ms | NetworKit | ms |\n|---|" + "--:|" * 6)
            for path in (path for path in options.files if path not in labelled):
                race(path, folder)
        if options.only.search("growth"):
            growth()
        if options.only.search("arcs"):
            arcs(folder)
        if options.only.search("around"):
            print("| Classes | Ours | 10⁻³ | 10⁻⁴ | 10⁻⁵ | ms |\n|---|" + "--:|" * 5)
            for n, size, mixing in ((20_000, 50, 0.2), (200_000, 50, 0.2), (20_000, 500, 0.3)):
                matrix = symmetric(*planted(n, 8 * n, size, mixing))
                recovery(f"{size} of {n:,}", matrix, np.arange(n) // size, folder)
            for path in labelled:
                data = np.load(path)
                recovery(path.stem, symmetric(*data["edges"].T), data["y"], folder)


if __name__ == "__main__":
    main()
