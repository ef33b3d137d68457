"""Each job beside its fastest peer, on seeded inputs of many shapes or on your own files.

A file is any graph that `cheeger` reads, or an .npz archive with true classes `y` and either
points `X` or an array of `edges`. Times leave out reading and writing. A peer is stopped when it
has taken several times as long as we did.
"""

import functools
import itertools
import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs
import numpy as np
import peers
import scipy.sparse as sp
from harness import CACHE, cached, cheeger, fastest, isolated, parser, repeated
from inputs import Labelled, Matrix
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

GRAPHS: dict[str, Callable[[], Matrix]] = {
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
JOBS = [
    "spectrum -k 2",
    "spectrum -k 10 --laplacian normalized",
    "bisect",
    "cluster -k 8",
    "cluster -k 8 --method dirichlet",
    "partition -k 8",
    "partition -k 256",
]
MANY_PARTS = [
    ("mesh-20k", "spectrum -k 200"),
    ("mesh-20k", "cluster -k 200"),
    ("planted-40k", "cluster -k 200"),
]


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
        import pymetis

        lists = pymetis.CSRAdjacency(matrix.indptr.astype(int), matrix.indices.astype(int))
        # METIS takes whole weights only.
        whole = np.ceil(matrix.data / matrix.data.max() * 1000).astype(int)
        settings = {"eweights": whole if np.ptp(matrix.data) else None, "recursive": False}
        calls = {"METIS": lambda: np.asarray(pymetis.part_graph(k, lists, **settings)[1])}
        return first_home(calls, lambda labels: measures(matrix, labels)["cut"], limit)
    problem = peers.Eigenproblem(matrix, k, "normalized" in words)
    calls = {solver.__name__: solver for solver in problem.solvers()}
    if words[0] == "bisect":
        calls = {name: functools.partial(problem.swept, call) for name, call in calls.items()}
    return first_home(calls, lambda found: problem.ratio if problem.accepts(found) else None, limit)


class Table:
    def __init__(self, patience: float, reuse: bool) -> None:
        self.patience, self.reuse = patience, reuse
        self.speedups: dict[str, dict[str, str]] = {}
        print("| Input | Job | Ours, ms | Peer, ms | Speed-up | Ours | Peer's | Peer |")
        print("|---|---|--:|--:|--:|--:|--:|---|")

    def row(self, name: str, job: str, ours: Outcome, race: Callable[[float], Outcome]) -> None:
        def write(path: Path) -> None:
            path.write_text(json.dumps(vars(race(self.patience * ours.seconds + 0.2))))

        if not self.reuse:
            (CACHE / f"{name} {job}.json").unlink(missing_ok=True)
        peer = Outcome(**json.loads(cached(f"{name} {job}.json", write).read_text()))
        over = "" if peer.name else "> "
        times = [f"{1e3 * ours.seconds:.2f}", f"{over}{1e3 * peer.seconds:.2f}"]
        qualities = [
            f"{q:.4g}" if q is not None and q == q else "" for q in (ours.quality, peer.quality)
        ]
        speedup = f"{over}{peer.seconds / ours.seconds:.1f}"
        self.speedups.setdefault(name, {})[job] = speedup
        cells = [name, job, *times, speedup, *qualities]
        print("|", " | ".join([*cells, peer.name]), "|", flush=True)

    def digest(self, jobs: list[str]) -> None:
        """The speed-ups alone, with a column for each job that ran on several inputs."""
        jobs = [job for job in jobs if sum(job in row for row in self.speedups.values()) > 2]
        if not jobs:
            return
        print(
            "\n| Input |", " | ".join(f"`{job}`" for job in jobs), "|\n|---|" + "--:|" * len(jobs)
        )
        for name, row in self.speedups.items():
            if any(job in row for job in jobs):
                print(f"| {name} |", " | ".join(row.get(job, "") for job in jobs), "|")

    def graph(self, name: str, source: list[object], path: Path, job: str) -> None:
        """`source` is what the command reads, and `path` the same graph for the peers."""
        words = job.split()
        flags = ["--tolerance", peers.TOLERANCE] if words[0] == "spectrum" else []
        run = repeated(words[0], *source, *words[1:], *flags, budget=0.7)
        measure = {"cluster": "normalized_cut", "partition": "cut", "bisect": "ratio"}
        quality = run.summary.get(measure.get(words[0]))
        # A surface's masses are areas, which the peers do not know.
        if words[0] == "cluster" and run.summary["laplacian"] != "normalized":
            quality = None
        matrix = Matrix(sp.load_npz(path), dtype=float)
        # scikit-learn and PyAMG take 32-bit indices only.
        matrix.indptr, matrix.indices = (
            a.astype(np.int32) for a in (matrix.indptr, matrix.indices)
        )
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


Rows = Iterator[tuple[str, Callable[[], None]]]


def seeded_rows(table: Table, jobs: list[str]) -> Rows:
    def graph(name: str, job: str) -> None:
        path = cached(f"{name}.npz", lambda path: sp.save_npz(path, GRAPHS[name](), False))
        table.graph(name, [path], path, job)

    def points(name: str) -> None:
        table.labelled(name, *POINTS[name](), "points")

    pairs = [(name, job) for name in GRAPHS for job in jobs] + MANY_PARTS
    yield from ((f"{name} {job}", functools.partial(graph, name, job)) for name, job in pairs)
    yield from ((name, functools.partial(points, name)) for name in POINTS)


def file_rows(table: Table, jobs: list[str], file: Path) -> Rows:
    name, source = file.name.split(".")[0], [file, "--largest-component"]

    def graph(job: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            cheeger("convert", *source, path := Path(folder, "graph.npz"))
            table.graph(name, source, path, job)

    if file.suffix != ".npz" or "y" not in (arrays := np.load(file)):
        yield from ((f"{name} {job}", functools.partial(graph, job)) for job in jobs)
    elif "edges" in arrays:
        matrix = inputs.symmetric(*arrays["edges"].T)
        yield name, functools.partial(table.labelled, name, matrix, arrays["y"], "matrix")
    else:
        points = arrays["X"].astype(np.float32)
        yield name, functools.partial(table.labelled, name, points, arrays["y"], "points")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("files", nargs="*", type=Path)
    arguments.add_argument("--patience", type=float, default=4, help="a peer's time over ours")
    arguments.add_argument("--reuse", action="store_true", help="keep peers' figures between runs")
    arguments.add_argument("--job", action="append", help="a command and -k K, in place of ours")
    options = arguments.parse_args()
    table, jobs = Table(options.patience, options.reuse), options.job or JOBS
    sources = [file_rows(table, jobs, file) for file in options.files] or [seeded_rows(table, jobs)]
    for name, run in itertools.chain(*sources):
        if options.only.search(name):
            run()
    table.digest(jobs)


if __name__ == "__main__":
    main()
