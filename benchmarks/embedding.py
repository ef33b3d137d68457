"""The embedding of labelled points, beside umap-learn with its defaults.

Each file is an .npz archive with points `X` and classes `y`. Both tools run on one thread, and
their processor time includes the search for neighbours but not UMAP's compilation. Measures:

- kept: the share of a point's 15 nearest neighbours that are among its 15 nearest in the picture;
- vote: the share of points whose class wins among their 15 nearest in the picture;
- silhouette: how far apart the classes lie in the picture, from -1 to 1.
"""

import os
import resource
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import cached, cheeger, parser
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

NEAREST = 15
SAMPLE = 3000


def nearest(points: np.ndarray, sample: np.ndarray) -> np.ndarray:
    search = NearestNeighbors(n_neighbors=NEAREST + 1).fit(points)
    return np.asarray(search.kneighbors(points[sample], return_distance=False)[:, 1:])


def sample_of(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)[:SAMPLE]


def measures(places: np.ndarray, true: np.ndarray, classes: np.ndarray) -> list[float]:
    sample = sample_of(len(places))
    seen = nearest(places, np.arange(len(places)))
    kept = [len(np.intersect1d(*pair)) / NEAREST for pair in zip(true, seen[sample], strict=True)]
    votes = [np.bincount(classes[row]).argmax() for row in seen]
    silhouette = silhouette_score(places[sample], classes[sample])
    return [float(np.mean(kept)), float(np.mean(votes == classes)), float(silhouette)]


def ours(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The time is that of a whole command, which also reads the points and clusters them."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(source := Path(folder, "points.npy"), points)
        output = Path(folder, "places.npy")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        cheeger("cluster", source, "--as", "points", "--threads", 1, "--coordinates", output)
        return np.load(output), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def save_umap(points: np.ndarray, path: Path) -> None:
    os.environ["NUMBA_NUM_THREADS"] = "1"
    from threadpoolctl import threadpool_limits
    from umap import UMAP

    with threadpool_limits(1):
        # The first call compiles. From 4,096 points on, it takes the path of large inputs.
        UMAP(n_epochs=11, random_state=0).fit(points[:4200])
        start = time.process_time()
        places = UMAP(random_state=0).fit_transform(points)
        np.savez(path, places=places, seconds=time.process_time() - start)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("files", nargs="+", type=Path)
    print("| Points | Tool | Seconds | Kept | Vote | Silhouette |\n" + "|---" * 6 + "|")
    for path in arguments.parse_args().files:
        data = np.load(path)
        points, classes = data["X"], data["y"].astype(int)
        true = nearest(points.astype(np.float32), sample_of(len(points)))
        peer = np.load(cached(f"umap-{path.stem}.npz", partial(save_umap, points)))
        runs = {"cheeger": ours(points), "umap-learn": (peer["places"], float(peer["seconds"]))}
        for tool, (places, seconds) in runs.items():
            figures = " | ".join(f"{x:.3f}" for x in measures(places, true, classes))
            print(f"| {path.stem} | {tool} | {seconds:.2f} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
