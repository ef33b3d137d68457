"""One line a job, against its strongest peer: geometric means over the files that are given.

Graphs are METIS files, netlists hMETIS files, and labelled points .npz archives with `X` and `y`.
Each may be gzipped. Times leave out reading and writing.
"""

import functools
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

import circuits
import numpy as np
import order
import peers
import scipy.sparse as sp
from harness import cached, cheeger, execute, fastest, isolated, parser, repeated
from inputs import Matrix, write_metis
from race import accuracy, graph_peer, measures

THREADS = len(os.sched_getaffinity(0))
PARTS = (8, 64)

Ratios = Iterator[tuple[float, float]]
"""For each run, the peer's time over ours, and our quality over the peer's."""


@functools.cache
def graph(file: Path) -> tuple[Matrix, Path]:
    """The largest component, as a matrix and as a plain METIS file."""
    name = file.name.split(".")[0]
    saved = cached(
        f"{name}.npz", lambda path: cheeger("convert", file, "--largest-component", path)
    )
    matrix = Matrix(sp.load_npz(saved), dtype=float)
    matrix.indptr, matrix.indices = (a.astype(np.int32) for a in (matrix.indptr, matrix.indices))
    return matrix, cached(f"{name}.graph", lambda path: write_metis(path, matrix))


def eigenpairs(job: str, file: Path) -> Ratios:
    (matrix, path), words = graph(file), job.split()
    ours = repeated("spectrum", path, *words[1:], "--tolerance", peers.TOLERANCE, budget=0.5)
    yield graph_peer(matrix, words, 10 * ours.seconds + 0.2).seconds / ours.seconds, 1


def metis(file: Path) -> Ratios:
    matrix, path = graph(file)
    for k in PARTS:
        ours = repeated("partition", path, "-k", k, budget=0.5)
        seconds, labels, _ = peers.metis(path, k)
        yield seconds / ours.seconds, ours.summary["cut"] / measures(matrix, labels)["cut"]


def kaminpar(path: Path, k: int) -> Callable[[], list[int]]:
    import kaminpar

    loaded = kaminpar.load_graph(str(path), kaminpar.GraphFileFormat.METIS)
    solver = kaminpar.KaMinPar(THREADS, kaminpar.context_by_name("strong"))
    return lambda: solver.compute_partition(loaded, k, 0.03)


def mtkahypar(path: Path, k: int) -> Callable[[], list[int]]:
    import mtkahypar

    runtime = mtkahypar.initialize(THREADS)
    context = runtime.context_from_preset(mtkahypar.PresetType.QUALITY)
    context.set_partitioning_parameters(k, 0.03, mtkahypar.Objective.CUT)
    context.logging = False
    loaded = runtime.graph_from_file(str(path), context, mtkahypar.FileFormat.METIS)
    return lambda: loaded.partition(context).get_partition()


def best(peer: Callable[[Path, int], Callable[[], list[int]]], file: Path) -> Ratios:
    matrix, path = graph(file)
    ours = cheeger("partition", path, "-k", PARTS[0], "--effort", "best")
    if run := isolated(lambda: fastest(peer(path, PARTS[0])), 60):
        cut = measures(matrix, np.array(run[1]))["cut"]
        yield run[0] / ours.seconds, ours.summary["cut"] / cut


def ordering(file: Path) -> Ratios:
    path = graph(file)[1]
    ours = repeated("order", path, budget=0.5)
    with tempfile.TemporaryDirectory() as folder:
        positions, seconds, _ = order.metis(path, Path(folder))
        flops = cheeger("score", path, positions, "--ordering").summary["factor_flops"]
    yield seconds / ours.seconds, ours.summary["factor_flops"] / flops


def leiden(file: Path) -> Ratios:
    import networkit

    matrix, path = graph(file)
    ours = repeated("cluster", path, "--method", "leiden", budget=0.5)
    ends = tuple(np.array(sp.triu(matrix).nonzero(), np.uint64))
    loaded = networkit.GraphFromCoo(ends, matrix.shape[0])
    seconds, found = fastest(lambda: networkit.community.PLM(loaded).run().getPartition())
    modularity = networkit.community.Modularity().getQuality(found, loaded)
    yield seconds / ours.seconds, ours.summary["modularity"] / modularity


def nets(file: Path) -> Ratios:
    name = file.name.removesuffix(".gz")
    path = cached(name, lambda path: path.write_text(execute("zcat", "-f", file)[0]))
    for k in PARTS:
        ours = cheeger("partition", path, "-k", k, "--objective", "volume")
        text = execute(sys.executable, "-c", circuits.PEER, path, k, "DEFAULT")[0]
        connectivity, seconds = map(float, text.split()[-2:])
        yield seconds / ours.seconds, ours.summary["connectivity"] / connectivity


def few_labels(file: Path) -> Ratios:
    """One label a class. The peer is also told the sizes of the classes."""
    import graphlearning

    truth = np.unique(np.load(file)["y"], return_inverse=True)[1]
    shuffled = np.random.default_rng(0).permutation(len(truth))
    known = shuffled[np.unique(truth[shuffled], return_index=True)[1]]
    with tempfile.TemporaryDirectory() as folder:
        saved, labels, output = (Path(folder, name) for name in ("a.npz", "b.npy", "c.npy"))
        cheeger("convert", file, "--array", "X", saved)
        np.save(labels, np.where(np.isin(np.arange(len(truth)), known), truth, -1))
        ours = repeated("cluster", saved, "--labels", labels, "-o", output, budget=0.5)
        matrix, own = Matrix(sp.load_npz(saved)), accuracy(truth, np.load(output))
    start = time.perf_counter()
    model = graphlearning.ssl.poisson_mbo(matrix, graphlearning.utils.class_priors(truth))
    theirs = model.fit_predict(known, truth[known])
    yield (time.perf_counter() - start) / ours.seconds, own / accuracy(truth, theirs)


def main() -> None:
    arguments = parser(__doc__)
    for kind in ("meshes", "networks", "netlists", "points"):
        arguments.add_argument(f"--{kind}", type=Path, nargs="+", default=[])
    options = arguments.parse_args()
    graphs, bind = options.meshes + options.networks, functools.partial
    ten = "spectrum -k 10 --laplacian normalized"
    jobs = [
        ("Fiedler vector", "the fastest of six", "", bind(eigenpairs, "spectrum -k 2"), graphs),
        ("Ten eigenpairs", "the fastest of six", "", bind(eigenpairs, ten), graphs),
        ("`partition`, meshes", "METIS", "cut", metis, options.meshes),
        ("`partition`, networks", "METIS", "cut", metis, options.networks),
        ("`--effort best`", "KaMinPar, strong", "cut", bind(best, kaminpar), graphs),
        ("`--effort best`", "Mt-KaHyPar, quality", "cut", bind(best, mtkahypar), graphs),
        ("Netlists", "Mt-KaHyPar", "connectivity", nets, options.netlists),
        ("`order`", "METIS", "flops", ordering, options.meshes),
        ("One label a class", "PoissonMBO", "accuracy", few_labels, options.points),
        ("`--method leiden`", "NetworKit", "modularity", leiden, options.networks),
    ]
    print("| Job | Peer | Speed-up | Least | Ours over the peer's |\n|---|---|--:|--:|---|")
    for job, peer, measure, race, files in jobs:
        if files and options.only.search(job):
            speedups, qualities = zip(*(run for file in files for run in race(file)), strict=True)
            quality = f"{measure} {geometric_mean(qualities):.3f}" if measure else ""
            speed = f"{geometric_mean(speedups):.1f} | {min(speedups):.1f}"
            print(f"| {job} | {peer} | {speed} | {quality} |", flush=True)


if __name__ == "__main__":
    main()
