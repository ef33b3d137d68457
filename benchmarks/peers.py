"""The fastest ways that we know to do each job without Cheeger."""

import random
import re
import time
from collections.abc import Callable
from pathlib import Path

import approx_chol
import igraph
import numpy as np
import pyamg
import scipy.sparse as sp
import scipy.sparse.linalg as solvers
from harness import execute
from inputs import Matrix, symmetric
from sklearn.cluster import KMeans, SpectralClustering, spectral_clustering
from sksparse.cholmod import cholesky

TOLERANCE = 1e-3  # the residual over the eigenvalue, at which every eigensolver stops


class Eigenproblem:
    """`Lx = λMx`, made symmetric. Each solver returns the vectors 2 to k."""

    def __init__(self, matrix: Matrix, k: int, normalized: bool) -> None:
        degrees = np.asarray(matrix.sum(axis=1), float).ravel()
        self.k, self.laplacian = k, (sp.diags(degrees) - matrix).tocsr()
        self.ratio = np.nan
        self.root = np.sqrt(degrees if normalized else np.ones(len(degrees)))[:, None]
        scale = sp.diags(1 / self.root.ravel())
        self.operator = (scale @ self.laplacian @ scale).tocsr()

    def solvers(self) -> list[Callable[[], np.ndarray]]:
        return [
            self.cholesky,
            self.cholmod,
            self.shift_invert,
            self.arpack,
            self.jacobi,
            self.pyamg,
        ]

    def accepts(self, vectors: np.ndarray) -> bool:
        product = self.operator @ vectors
        values = (vectors * product).sum(axis=0)
        residuals = np.linalg.norm(product - vectors * values, axis=0)
        return bool(np.all(residuals <= 1.05 * TOLERANCE * values))

    def swept(self, solver: Callable[[], np.ndarray]) -> np.ndarray:
        """The solver's vectors, after a sweep along the first for the cut of least ratio."""
        vectors, edges, n = solver(), self.laplacian.tocoo(), len(self.root)
        places = np.empty(n, int)
        places[np.argsort(vectors[:, 0])] = np.arange(n)
        own, other = places[edges.row], places[edges.col]
        cuts = np.bincount(own, edges.data * np.sign(own - other), n).cumsum()[:-1]
        self.ratio = (cuts / np.minimum(np.arange(1, n), np.arange(n - 1, 0, -1))).min()
        return vectors

    def cholesky(self) -> np.ndarray:
        return self._lobpcg(approx_chol.factorize(self.laplacian).solve)

    def pyamg(self) -> np.ndarray:
        shifted = (self.laplacian + 1e-12 * sp.eye(len(self.root))).tocsr()
        hierarchy = pyamg.smoothed_aggregation_solver(shifted, max_coarse=200)
        return self._lobpcg(hierarchy.aspreconditioner().matvec)

    def jacobi(self) -> np.ndarray:
        diagonal = self.laplacian.diagonal()
        return self._lobpcg(lambda residual: residual / diagonal)

    def arpack(self) -> np.ndarray:
        basis = min(max(30, 3 * self.k), len(self.root))
        values, vectors = solvers.eigsh(self.operator, self.k, which="SA", tol=TOLERANCE, ncv=basis)
        return vectors[:, np.argsort(values)[1:]]

    def shift_invert(self) -> np.ndarray:
        values, vectors = solvers.eigsh(self.operator.tocsc(), self.k, sigma=-1e-10, tol=1e-6)
        return vectors[:, np.argsort(values)[1:]]

    def cholmod(self) -> np.ndarray:
        factor = cholesky(self.operator.tocsc(), beta=1e-10 * self.operator.diagonal().mean())
        inverse = solvers.LinearOperator(self.operator.shape, factor, dtype=float)
        values, vectors = solvers.eigsh(inverse, self.k, tol=1e-6)
        return vectors[:, np.argsort(-values)[1:]]

    def _lobpcg(self, solve: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        def precondition(block: np.ndarray) -> np.ndarray:
            columns = np.ascontiguousarray((self.root * block).T)
            return self.root * np.array([solve(column) for column in columns]).T

        vectors = np.random.default_rng(0).normal(size=(len(self.root), self.k - 1))
        tolerance, steps = 1e-300, 5  # a first look, as SciPy's tolerance is absolute
        for _ in range(6):
            settings = {"M": precondition, "Y": self.root, "tol": tolerance, "maxiter": steps}
            values, vectors = solvers.lobpcg(self.operator, vectors, largest=False, **settings)
            if self.accepts(vectors):
                break
            tolerance, steps = TOLERANCE * values.min(), 1000
        return vectors


def graph_clusterers(matrix: Matrix, k: int) -> dict[str, Callable[[], np.ndarray]]:
    def with_solver(solver: str) -> Callable[[], np.ndarray]:
        settings = {"eigen_solver": solver, "assign_labels": "cluster_qr", "random_state": 0}
        return lambda: spectral_clustering(matrix, n_clusters=k, **settings)

    return {f"sklearn {solver}": with_solver(solver) for solver in ("lobpcg", "amg", "arpack")}


def lanczos_kmeans(matrix: Matrix, k: int) -> np.ndarray:
    scale = sp.diags(np.asarray(matrix.sum(axis=1), float).ravel() ** -0.5)
    vectors = solvers.eigsh(scale @ matrix @ scale, k, which="LA", tol=1e-4, ncv=max(30, 3 * k))[1]
    return KMeans(k, n_init=3, random_state=0).fit_predict(scale @ vectors)


def sklearn_points(points: np.ndarray | Matrix, k: int) -> np.ndarray:
    return SpectralClustering(k, affinity="nearest_neighbors", random_state=0).fit_predict(points)


def descent_pipeline(points: np.ndarray, k: int) -> tuple[float, np.ndarray]:
    """PyNNDescent, ARPACK and k-means, and the seconds that they take once compiled."""
    from pynndescent import NNDescent

    NNDescent(points[:2000], n_neighbors=11)
    start = time.perf_counter()
    nearest = NNDescent(points, n_neighbors=11).neighbor_graph[0]
    graph = symmetric(np.repeat(np.arange(len(points)), 10), nearest[:, 1:].ravel())
    labels = lanczos_kmeans(graph, k)
    return time.perf_counter() - start, labels


def leiden(matrix: Matrix) -> Callable[[], np.ndarray]:
    edges = sp.triu(matrix).tocoo()
    graph = igraph.Graph(edges.shape[0], np.column_stack([edges.row, edges.col]))
    random.seed(0)
    return lambda: np.array(graph.community_leiden("modularity").membership)


def metis(path: Path, k: int, *flags: object) -> tuple[float, np.ndarray, float]:
    """The seconds between reading and writing, the labels and the peak memory of `gpmetis`."""
    runs = [execute("gpmetis", "-ufactor=30", *flags, path, k) for _ in range(2)]
    seconds = min(float(re.findall(r"Partitioning:\s+([\d.]+)", text)[0]) for text, _ in runs)
    output = Path(f"{path}.part.{k}")
    labels = np.array(output.read_bytes().split(), dtype=np.int32)
    output.unlink()
    return seconds, labels, runs[0][1]
