"""Seeded graphs and points of many shapes."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from harness import cached
from scipy.spatial import Delaunay, cKDTree

Matrix = sp.csr_matrix
Labelled = tuple[np.ndarray | Matrix, np.ndarray]


def generator() -> np.random.Generator:
    return np.random.default_rng(0)


def symmetric(heads: np.ndarray, tails: np.ndarray) -> Matrix:
    n, keep = int(max(heads.max(), tails.max())) + 1, heads != tails
    half = Matrix((np.ones(keep.sum(), bool), (heads[keep], tails[keep])), shape=(n, n))
    return (half + half.T).astype(np.int8)


def largest_component(matrix: Matrix) -> Matrix:
    component = sp.csgraph.connected_components(matrix)[1]
    keep = component == np.bincount(component).argmax()
    return matrix[keep][:, keep]


def shuffled(matrix: Matrix) -> Matrix:
    order = generator().permutation(matrix.shape[0])
    return matrix[order][:, order].sorted_indices()


def triangles(n: int, columns: int | None = None) -> Matrix:
    """A grid of about n vertices with a random diagonal in each cell."""
    columns = columns or round(n**0.5)
    at = np.arange(round(n / columns) * columns, dtype=np.int32).reshape(-1, columns)
    falls = generator().random(at[1:, 1:].shape) < 0.5
    heads = [at[:-1], at[:, :-1], np.where(falls, at[:-1, :-1], at[:-1, 1:])]
    tails = [at[1:], at[:, 1:], np.where(falls, at[1:, 1:], at[1:, :-1])]
    return symmetric(*(np.concatenate([b.ravel() for b in blocks]) for blocks in (heads, tails)))


def delaunay(n: int) -> Matrix:
    """The triangulation of random points, in a spatial order as a mesher would give it."""
    points = generator().random((n, 2)) * (1.7, 1)
    corners = Delaunay(points[cKDTree(points).indices]).simplices
    return symmetric(corners.ravel(), np.roll(corners, 1, axis=1).ravel())


def box(n: int) -> Matrix:
    side = round((n / 6) ** (1 / 3))
    at = np.arange(6 * side**3).reshape(side, 2 * side, 3 * side)
    ends = [
        np.concatenate([np.delete(at, end, axis).ravel() for axis in range(3)]) for end in (0, -1)
    ]
    return symmetric(*ends)


def power_law(n: int) -> Matrix:
    """Heavy-tailed degrees in random order, with 80% of the edges inside groups of 2,000."""
    rng = generator()

    def popular(groups: np.ndarray) -> np.ndarray:
        return groups * 2000 + (2000 * rng.random(len(groups)) ** 3).astype(int)

    groups = rng.integers(n // 2000, size=6 * n)
    others = np.where(rng.random(6 * n) < 0.8, groups, rng.integers(n // 2000, size=6 * n))
    heads = np.append(popular(groups), np.arange(n))
    tails = np.append(popular(others), popular(np.arange(n) // 2000))
    names = rng.permutation(n)
    return largest_component(symmetric(names[heads], names[tails]))


def tree(n: int) -> Matrix:
    children = np.arange(1, n)
    return symmetric(children, (generator().random(n - 1) * children).astype(int))


def star(n: int) -> Matrix:
    return symmetric(np.arange(1, n), np.zeros(n - 1, int))


def hubs(n: int) -> Matrix:
    """A mesh and ten vertices that each touch a fiftieth of it."""
    mesh = triangles(n).tocoo()
    spokes = generator().integers(mesh.shape[0], size=n // 5)
    centres = mesh.shape[0] + np.arange(len(spokes)) % 10
    return symmetric(np.append(mesh.row, spokes), np.append(mesh.col, centres))


def expander(n: int) -> Matrix:
    rng = generator()
    tails = np.concatenate([rng.permutation(n) for _ in range(3)])
    return symmetric(np.tile(np.arange(n), 3), tails)


def dense(n: int) -> Matrix:
    """The Gaussian kernel of eight blobs, in which every pair is an edge."""
    points = blobs(n, 2, 8)[0]
    squares = ((points[:, None] - points) ** 2).sum(axis=2, dtype=float)
    return Matrix(np.exp(-8 * squares / squares.mean()) * (1 - np.eye(n)))


def components(n: int) -> Matrix:
    """Rings with chords, of 10 to 70 vertices each."""
    rng = generator()
    sizes = rng.integers(10, 70, size=n // 40)
    first, size = np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)
    at = np.arange(len(first))
    tails = np.append(first + (at - first + 1) % size, first + rng.integers(size))
    return symmetric(np.tile(at, 2), tails)


def decades(n: int) -> Matrix:
    """A mesh whose weights are spread evenly over twelve decades."""
    half = sp.triu(triangles(n)).astype(float).tocsr()
    half.data = 10 ** generator().uniform(-6, 6, half.nnz)
    return half + half.T


def planted(n: int, k: int) -> Matrix:
    rng, heads = generator(), np.tile(np.arange(n), 8)
    inside = rng.integers(n // k, size=len(heads)) * k + heads % k
    return symmetric(heads, np.where(rng.random(8 * n) < 0.8, inside, rng.integers(n, size=8 * n)))


def blobs(n: int, dimension: int, k: int = 10) -> Labelled:
    """Groups that each lie near their own subspace of up to eight dimensions."""
    rng, inner = generator(), min(dimension, 8)
    groups = [
        rng.normal(size=(n // k, inner)) @ rng.normal(size=(inner, dimension)) / inner**0.5
        + 20 * rng.normal(size=dimension) / min(dimension, 256) ** 0.5 * (k / 10) ** 0.5
        + 0.05 * rng.normal(size=(n // k, dimension))
        for _ in range(k)
    ]
    order = rng.permutation(n // k * k)
    return np.concatenate(groups).astype(np.float32)[order], order // (n // k)


def documents(n: int, words: int = 30_000, k: int = 10) -> Labelled:
    """Sparse rows of unit length: 80 words each, half of them from the row's topic."""
    rng, topics = generator(), np.arange(n) % k
    ranks = (words ** rng.random((n, 80))).astype(int)
    columns = (ranks + (rng.random((n, 80)) < 0.5) * (1 + topics[:, None]) * 997) % words
    counts = Matrix((np.ones(80 * n), (np.repeat(np.arange(n), 80), columns.ravel())), (n, words))
    rarity = np.log((1 + n) / (1 + np.bincount(counts.indices, minlength=words)))
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    lengths = np.sqrt(np.asarray(counts.multiply(counts).sum(axis=1)).ravel())
    return Matrix(sp.diags(1 / lengths) @ counts, dtype=np.float32), topics


def write_metis(path: Path, matrix: Matrix, weights: np.ndarray | None = None) -> Path:
    """Writes the pattern. Numbers are laid out as an array of bytes, which takes seconds."""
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
    return path


def graph_file(make: Callable[[int], Matrix], n: int) -> Path:
    """A METIS file of about n vertices."""
    return cached(f"{make.__name__}-{n}.graph", lambda path: write_metis(path, make(n)))
