"""Each job beside its fastest peer, on seeded inputs of many shapes or on your own files.

A file is any graph that `cheeger` reads, or an .npz archive with true classes `y` and either
points `X` or an array of `edges`. Times leave out reading and writing. A peer is stopped when it
has taken several times as long as we did.
"""

import functools
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs
import numpy as np
import peers
import pymetis
import scipy.sparse as sp
from harness import cached, cheeger, fastest, isolated, parser, repeated
from inputs import Labelled, Matrix
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

GRAPHS: dict[str, Callable[[], Matrix]] = {
    "mesh-36": lambda: inputs.triangles(36, 4),
    "mesh-1k": lambda: inputs.delaunay(1000),
    "mesh-20k": lambda: inputs.delaunay(20_000),
    "shuffled-300k": lambda: inputs.shuffled(inputs.delaunay(300_000)),
    "strip-200k": lambda: inputs.triangles(200_000, 5),
    "box-150k": lambda: inputs.box(150_000),
    "tree-200k": lambda: inputs.tree(200_000),
    "star-100k": lambda: inputs.star(100_000),
    "hubs-100k": lambda: inputs.hubs(100_000),
    "expander-50k": lambda: inputs.expander(50_000),
    "dense-2k": lambda: inputs.dense(2000),
    "components-200k": lambda: inputs.components(200_000),
    "decades-100k": lambda: inputs.decades(100_000),
    "planted-40k": lambda: inputs.planted(40_000, 200),
}
POINTS: dict[str, Callable[[], Labelled]] = {
    "plane-200": lambda: inputs.blobs(200, 2, 4),
    "plane-20k": lambda: inputs.blobs(20_000, 2),
    "plane-200-groups": lambda: inputs.blobs(20_000, 2, 200),
    "space-16-20k": lambda: inputs.blobs(20_000, 16),
    "space-384-5k": lambda: inputs.blobs(5000, 384),
    "wide-20000-2k": lambda: inputs.blobs(2000, 20_000),
    "sparse-30000-10k": lambda: inputs.documents(10_000),
}
# The command's words. Those with a large k run on the seeded graphs that are named.
JOBS = {
    "spectrum -k 2": "",
    "spectrum -k 10 --laplacian normalized": "",
    "spectrum -k 200": "mesh-20k",
    "bisect": "",
    "cluster -k 8": "",
    "cluster -k 8 --method dirichlet": "",
    "cluster -k 200": "mesh-20k planted-40k",
    "partition -k 8": "",
    "partition -k 256": "",
}


@dataclass
class Outcome:
    name: str
    seconds: float
    quality: float | None = None


def first_home(
    calls: dict[str, Callable[[], Any]], judge: Callable[[Any], float | None], limit: float
) -> Outcome:
    """The fastest call whose answer the judge takes, or a nameless one at the limit."""

    def attempt(call: Callable[[], Any]) -> tuple[float, float | None]:
        seconds, result = fastest(call, 0.1)
        return seconds, judge(result)

    best = Outcome("", limit)
    for name, call in calls.items():
        run = isolated(functools.partial(attempt, call), 1.1 * best.seconds + 0.5)
        if run and run[1] is not None and run[0] < best.seconds:
            best = Outcome(name, *run)
    return best


def measures(matrix: Matrix, labels: np.ndarray) -> dict[str, float]:
    entries = matrix.tocoo()
    own, crossing = labels[entries.row], labels[entries.row] != labels[entries.col]
    cuts, volumes = (np.bincount(own, entries.data * part) for part in (crossing, 1))
    return {"cut": cuts.sum() / 2, "normalized_cut": (cuts / np.maximum(volumes, 1e-300)).sum()}


def accuracy(truth: np.ndarray, labels: np.ndarray) -> float:
    table = contingency_matrix(truth, labels)
    return float(100 * table[linear_sum_assignment(-table)].sum() / len(truth))


def graph_peer(matrix: Matrix, words: list[str], limit: float) -> Outcome:
    k = int(words[2]) if "-k" in words else 2
    if words[0] == "cluster":
        calls = peers.graph_clusterers(matrix, k)
        return first_home(calls, lambda labels: measures(matrix, labels)["normalized_cut"], limit)
    if words[0] == "partition":
        lists = pymetis.CSRAdjacency(matrix.indptr.astype(int), matrix.indices.astype(int))
        # METIS takes whole weights only.
        whole = np.ceil(matrix.data / matrix.data.max() * 1000).astype(int)
        settings = {"eweights": whole if np.ptp(matrix.data) else None, "recursive": False}
        calls = {"METIS": lambda: np.asarray(pymetis.part_graph(k, lists, **settings)[1])}
        return first_home(calls, lambda labels: measures(matrix, labels)["cut"], limit)
    problem = peers.Eigenproblem(matrix, k, "normalized" in words)
    calls = {solver.__name__: solver for solver in problem.solvers()}
    return first_home(calls, lambda vectors: np.nan if problem.accepts(vectors) else None, limit)


class Table:
    def __init__(self, patience: float, reuse: bool) -> None:
        self.patience, self.reuse = patience, reuse
        print("| Input | Job | Ours, ms | Peer, ms | Speed-up | Ours | Peer's | Peer |")
        print("|---|---|--:|--:|--:|--:|--:|---|")

    def row(self, name: str, job: str, ours: Outcome, race: Callable[[float], Outcome]) -> None:
        def write(path: Path) -> None:
            path.write_text(json.dumps(vars(race(self.patience * ours.seconds + 0.2))))

        record = cached(f"{name} {job}.json", write)
        peer = Outcome(**json.loads(record.read_text()))
        if not self.reuse:
            record.unlink()
        over = "" if peer.name else "> "
        times = [f"{1e3 * ours.seconds:.2f}", f"{over}{1e3 * peer.seconds:.2f}"]
        qualities = [
            f"{q:.4g}" if q is not None and q == q else "" for q in (ours.quality, peer.quality)
        ]
        cells = [name, job, *times, f"{over}{peer.seconds / ours.seconds:.1f}", *qualities]
        print("|", " | ".join([*cells, peer.name]), "|", flush=True)

    def graph(self, name: str, path: Path, job: str) -> None:
        words = job.split()
        flags = ["--tolerance", peers.TOLERANCE] if words[0] == "spectrum" else []
        run = repeated(words[0], path, *words[1:], *flags, budget=0.7)
        quality = run.summary.get({"cluster": "normalized_cut", "partition": "cut"}.get(words[0]))
        matrix = Matrix(sp.load_npz(path), dtype=float)
        race = functools.partial(graph_peer, matrix, words)
        self.row(name, job, Outcome("", run.seconds, quality), race)

    def labelled(self, name: str, data: np.ndarray | Matrix, truth: np.ndarray, role: str) -> None:
        """Accuracy, beside scikit-learn and, on a network, Leiden with its own choice of k."""
        k, judge = len(np.unique(truth)), functools.partial(accuracy, truth)
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "input.npz"), Path(folder, "labels.npy")
            if sp.issparse(data):
                sp.save_npz(source, data, compressed=False)
            else:
                np.savez(source, data)
            run = repeated("cluster", source, "--as", role, "-k", k, "-o", output)
            ours = Outcome("", run.seconds, judge(np.load(output)))

        def race(limit: float) -> Outcome:
            if role == "matrix":
                return first_home(peers.graph_clusterers(data.astype(float), k), judge, limit)
            if len(truth) <= 30_000:
                return first_home({"sklearn": lambda: peers.sklearn_points(data, k)}, judge, limit)
            seconds, labels = isolated(lambda: peers.descent_pipeline(data, k), 600)
            return Outcome("PyNNDescent", seconds, judge(labels))

        self.row(name, f"cluster -k {k}", ours, race)
        if role == "matrix":
            leiden = {"Leiden": peers.leiden(data)}
            self.row(name, "the same", ours, lambda limit: first_home(leiden, judge, limit))


def rows(table: Table, files: list[Path]) -> Iterator[tuple[str, Callable[[], None]]]:
    def stored(name: str, make: Callable[[], Matrix]) -> Path:
        return cached(f"{name}.npz", lambda path: sp.save_npz(path, make(), compressed=False))

    def graph_rows(name: str, path: Callable[[], Path]) -> Iterator[tuple[str, Callable[[], None]]]:
        for job, names in JOBS.items():
            if (not names or name in names.split()) and (name, job) != (
                "mesh-36",
                "partition -k 256",
            ):
                yield f"{name} {job}", lambda job=job: table.graph(name, path(), job)

    for file in files:
        name = file.name.split(".")[0]
        if file.suffix == ".npz" and "y" in (arrays := np.load(file)):
            is_graph = "edges" in arrays
            data = inputs.symmetric(*arrays["edges"].T) if is_graph else arrays["X"].astype("f4")
            role = "matrix" if is_graph else "points"
            yield name, functools.partial(table.labelled, name, data, arrays["y"], role)
        else:
            flags = ("convert", "--largest-component", file)
            convert = functools.partial(cached, f"{name}.npz", functools.partial(cheeger, *flags))
            yield from graph_rows(name, convert)
    if not files:
        for name, make in GRAPHS.items():
            yield from graph_rows(name, functools.partial(stored, name, make))
        for name, sample in POINTS.items():
            yield name, lambda name=name, sample=sample: table.labelled(name, *sample(), "points")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("files", nargs="*", type=Path)
    arguments.add_argument("--patience", type=float, default=6, help="a peer's time over ours")
    arguments.add_argument("--reuse", action="store_true", help="keep peers' figures between runs")
    options = arguments.parse_args()
    start, table = time.perf_counter(), Table(options.patience, options.reuse)
    for name, run in rows(table, options.files):
        if options.only.search(name):
            run()
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
