"""The NetworkX backend, which keeps NetworkX's conventions where they differ from Cheeger's.

In the spectral functions, weights count by their absolute value, and parallel and opposite edges
add up. `method` and `seed` steer NetworkX's own solvers, so they do not change the answer here.

The Leiden and Louvain functions both run Leiden, which keeps signs and directions. It moves
vertices while any move gains, so `threshold` has no effect.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from . import _native
from ._commands import cluster
from ._inputs import Array, Rows, Source, networkx_rows
from ._results import matrix_of

_METHODS = ("tracemin", "tracemin_pcg", "tracemin_lu", "lanczos", "lobpcg")


def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Any:
    """Each call reads the graph itself, so that no cached copy can be out of date."""
    return graph


def convert_to_nx(result: Any, **_: Any) -> Any:
    return result


def _rows(graph: Any, weight: Any) -> Rows:
    try:
        offsets, neighbors, weights, _ = networkx_rows(graph, weight)
    except TypeError as error:
        raise NotImplementedError(str(error)) from None
    if weights is None and (graph.is_multigraph() or graph.is_directed()):
        weights = np.ones(len(neighbors))
    if weights is not None and not np.isfinite(weights).all():
        raise NotImplementedError("cheeger takes only finite weights")
    listing = "summed" if graph.is_directed() else "adjacency"
    return Rows(offsets, neighbors, None if weights is None else np.abs(weights), listing)


def _tails(rows: Rows) -> Array:
    return np.repeat(np.arange(len(rows.offsets) - 1), np.diff(rows.offsets))


def _degrees(rows: Rows) -> Array:
    n, tails = len(rows.offsets) - 1, _tails(rows)
    weights = (tails != rows.neighbors) * (1.0 if rows.weights is None else rows.weights)
    degrees = np.bincount(tails, weights, n)
    return degrees + np.bincount(rows.neighbors, weights, n) * (rows.listing == "summed")


def _check(method: str) -> None:
    if method not in _METHODS:
        raise nx.NetworkXError(f"unknown method {method!r}.")


def _fiedler(rows: Rows, normalized: bool, tol: float, method: str) -> tuple[float, Array | None]:
    """λ₂ and its unit vector, whose first entry is not positive; no vector if disconnected."""
    degrees = _degrees(rows) if normalized else None
    if degrees is not None and not degrees.all():
        return 0.0, None
    options = {
        "laplacian": "normalized" if normalized else "combinatorial",
        # NetworkX measures the residual against ‖L‖ and takes 0, so this is never looser.
        "tolerance": min(max(tol, 1e-13), 1e-3),
    }
    outcome = _native.run("spectrum", Source("a graph", rows=rows), options, {}, False, None)
    keys = outcome.keys()
    if keys["components"] > 1:
        return 0.0, None
    vector = matrix_of(outcome.columns())[:, 1]
    if len(vector) == 2:
        return keys["algebraic_connectivity"], np.array([1.0, -1.0])
    _check(method)
    if degrees is not None:
        vector = vector * np.sqrt(degrees)
    return keys["algebraic_connectivity"], vector / -np.copysign(np.linalg.norm(vector), vector[0])


def _undirected_rows(graph: Any, weight: Any) -> Rows:
    if graph.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    if len(graph) < 2:
        raise nx.NetworkXError("graph has less than two nodes.")
    return _rows(graph, weight)


def algebraic_connectivity(
    G: Any,
    weight: Any = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> float:
    return _fiedler(_undirected_rows(G, weight), normalized, tol, method)[0]


def fiedler_vector(
    G: Any,
    weight: Any = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> Array:
    vector = _fiedler(_undirected_rows(G, weight), normalized, tol, method)[1]
    if vector is None:
        raise nx.NetworkXError("graph is not connected.")
    return vector


def spectral_bisection(G: Any, *args: Any, **keywords: Any) -> tuple[set[Any], set[Any]]:
    sides: tuple[set[Any], set[Any]] = (set(), set())
    for node, value in zip(G, fiedler_vector(G, *args, **keywords).tolist(), strict=True):
        sides[value >= 0].add(node)
    return sides


def spectral_ordering(
    G: Any,
    weight: Any = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> list[Any]:
    if len(G) == 0:
        raise nx.NetworkXError("graph is empty.")
    _check(method)
    nodes, rows = list(G), _rows(G, weight)
    if len(nodes) <= 2:
        return nodes
    vector = _fiedler(rows, normalized, tol, method)[1]
    if vector is not None:
        return [nodes[at] for at in np.argsort(vector, kind="stable").tolist()]

    weights = np.ones(len(rows.neighbors)) if rows.weights is None else rows.weights
    entries = zip(_tails(rows).tolist(), rows.neighbors.tolist(), weights.tolist(), strict=True)
    summed = nx.empty_graph(len(nodes))
    for u, v, value in entries:
        if u != v and value:
            summed.add_edge(u, v, weight=summed[u].get(v, {"weight": 0})["weight"] + value)
    order = []
    for component in map(sorted, nx.connected_components(summed)):
        part = nx.empty_graph(component)
        part.add_edges_from(summed.edges(component, data=True))
        order += spectral_ordering(part, "weight", normalized, tol)
    return [nodes[at] for at in order]


def louvain_partitions(
    G: Any, weight: Any = "weight", resolution: float = 1, threshold: float = 1e-7, seed: Any = None
) -> Iterator[list[set[Any]]]:
    """Nested partitions from fine to coarse, of which the last is Leiden's at this resolution."""
    if G.number_of_edges() == 0:
        return iter([[{node} for node in G]])
    found = _leiden(G, weight, resolution, seed, hierarchy=True)
    levels = found.hierarchy.T[found.levels >= found.k]
    return (_sets(G, level) for level in levels)


def louvain_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    max_level: int | None = None,
    seed: Any = None,
) -> list[set[Any]]:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    if max_level is None and G.number_of_edges() > 0:
        return _sets(G, _leiden(G, weight, resolution, seed).labels)
    return list(louvain_partitions(G, weight, resolution, threshold, seed))[:max_level][-1]


def leiden_partitions(
    G: Any, weight: Any = "weight", resolution: float = 1, seed: Any = None
) -> Iterator[list[set[Any]]]:
    return louvain_partitions(G, weight, resolution, seed=seed)


def leiden_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
) -> list[set[Any]]:
    return louvain_communities(G, weight, resolution, max_level=max_level, seed=seed)


def _leiden(graph: Any, weight: Any, resolution: float, seed: Any, **options: Any) -> Any:
    if not resolution > 0:
        raise NotImplementedError("cheeger takes only a positive resolution")
    try:
        rows = networkx_rows(graph, weight)
    except TypeError as error:
        raise NotImplementedError(str(error)) from None
    # NetworkX weighs each of several parallel edges.
    if rows.weights is None and graph.is_multigraph():
        rows = rows._replace(weights=np.ones(len(rows.neighbors)))
    # Its decorator has turned the seed into a generator.
    seed = seed.getrandbits(31) if hasattr(seed, "getrandbits") else seed
    options.update(method="leiden", resolution=resolution, seed=seed, directed=graph.is_directed())
    return cluster(Source("a NetworkX graph", rows=rows), **options)


def _sets(graph: Any, labels: Array) -> list[set[Any]]:
    sets: list[set[Any]] = [set() for _ in range(labels.max() + 1)]
    for node, label in zip(graph, labels.tolist(), strict=True):
        sets[label].add(node)
    return sets
