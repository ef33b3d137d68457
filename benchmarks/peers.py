"""Clustering your own inputs beside scikit-learn and Leiden.

peers.py network GRAPH.mtx CLASSES.npy    accuracy and time beside Leiden (igraph)
peers.py cells INPUT K                    Dirichlet cells beside scikit-learn on the same graph
"""

import argparse
import random
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp
from harness import cheeger


def network(graph: Path, classes: Path, scratch: Path) -> None:
    import igraph

    edges = sp.triu(scipy.io.mmread(graph)).tocoo()
    peer = igraph.Graph(edges.shape[0], np.column_stack([edges.row, edges.col]))
    random.seed(0)
    start = time.perf_counter()
    labels = peer.community_leiden("modularity").membership
    seconds = time.perf_counter() - start
    np.save(scratch / "leiden.npy", labels)
    ours = cheeger(
        "cluster", graph, "-k", len(np.unique(np.load(classes))), "-o", scratch / "ours.npy"
    )
    for name, taken in (("ours", ours.seconds), ("leiden", seconds)):
        score = cheeger("score", graph, scratch / f"{name}.npy", "--truth", classes).summary
        print(
            f"{graph.stem:10} {name:7} k = {score['k']:3}  "
            f"accuracy {100 * score['accuracy']:5.1f}%  "
            f"NMI {score['nmi']:.3f}  {taken:.4f} s"
        )


def cells(source: Path, k: int, scratch: Path) -> None:
    from sklearn.cluster import spectral_clustering

    warnings.simplefilter("ignore")
    ours = cheeger("cluster", source, "-k", k, "--method", "dirichlet")
    print(f"{source.name}: ours {ours.summary['seconds']['solve']:.2f} s", flush=True)
    cheeger("convert", source, scratch / "graph.mtx")
    matrix = sp.csr_matrix(scipy.io.mmread(scratch / "graph.mtx"))
    for solver in ("arpack", "amg"):
        start = time.perf_counter()
        spectral_clustering(
            matrix, n_clusters=k, eigen_solver=solver, assign_labels="cluster_qr", random_state=0
        )
        print(f"  scikit-learn with {solver}: {time.perf_counter() - start:.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["network", "cells"])
    parser.add_argument("input", type=Path)
    parser.add_argument("classes_or_k")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.kind == "network":
            network(args.input, Path(args.classes_or_k), Path(scratch))
        else:
            cells(args.input, int(args.classes_or_k), Path(scratch))


if __name__ == "__main__":
    main()
