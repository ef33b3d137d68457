"""The default `cluster` on labelled points, with k and without, beside the usual tools.

Each file is an .npz archive with points `X` and classes `y`, where -1 is noise. Figures are
adjusted Rand indices. Without k, the best of any further labellings in `readings` counts.
"""

import tempfile
import warnings
from pathlib import Path

import igraph
import numpy as np
from genieclust import Genie
from harness import cheeger, parser
from inputs import symmetric
from sklearn.cluster import HDBSCAN, KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph


def rand(truth: np.ndarray, labels: np.ndarray) -> float:
    return float(adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]))


def ours(points: np.ndarray, *flags: object) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        np.save(source := Path(folder, "points.npy"), points)
        cheeger("cluster", source, "--as", "points", *flags, "-o", output := Path(folder, "o.npy"))
        return np.load(output)


def hdbscan(points: np.ndarray) -> np.ndarray:
    """Its noise goes to the nearest cluster, as that scores better."""
    labels = HDBSCAN(min_cluster_size=max(5, len(points) // 100)).fit_predict(points)
    if 0 < (noise := labels < 0).sum() < len(labels):
        nearest = KNeighborsClassifier(1).fit(points[~noise], labels[~noise])
        labels[noise] = nearest.predict(points[noise])
    return labels


def leiden(points: np.ndarray) -> np.ndarray:
    edges = np.transpose(symmetric(*kneighbors_graph(points, 15).nonzero()).nonzero())
    graph = igraph.Graph(len(points), edges[edges[:, 0] < edges[:, 1]])
    return np.array(graph.community_leiden("modularity").membership)


def row(path: Path) -> list[float]:
    data = np.load(path)
    points, truth = data["X"].astype(np.float32), data["y"].astype(int)
    k = len(np.unique(truth[truth >= 0]))
    spectral = SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
    models = (Genie(n_clusters=k), spectral, KMeans(k, n_init=3, random_state=0))
    told = [ours(points, "-k", k), *(model.fit_predict(points) for model in models)]
    free = [ours(points), hdbscan(points), leiden(points)]
    readings = data.get("readings", truth[None])
    best = [max(rand(reading, labels) for reading in readings) for labels in free]
    return [rand(truth, labels) for labels in told] + best


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("files", type=Path, nargs="+")
    options = arguments.parse_args()
    warnings.simplefilter("ignore")
    print("| Points | With k | Genie | spectral | k-means | Without k | HDBSCAN | Leiden |")
    print("|---|" + "--:|" * 7)
    rows = []
    for path in (path for path in options.files if options.only.search(path.stem)):
        rows.append(row(path))
        print(f"| {path.stem} |", " | ".join(f"{value:.2f}" for value in rows[-1]), "|", flush=True)
    print("| mean |", " | ".join(f"{value:.3f}" for value in np.mean(rows, axis=0)), "|")


if __name__ == "__main__":
    main()
