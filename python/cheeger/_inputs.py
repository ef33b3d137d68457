"""Turns graphs and points, as users hold them, into the flat arrays that Rust reads.

No other library is imported here: an object of its type shows that it is loaded already.
"""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Sequence
from csv import QUOTE_NONNUMERIC
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from . import _native

Array = np.ndarray[Any, np.dtype[Any]]


class Rows(NamedTuple):
    """Compressed sparse rows. `listing` says by which rules they become a graph."""

    offsets: Array
    neighbors: Array
    weights: Array | None
    listing: str


class Nets(NamedTuple):
    """The cells of each net, in compressed rows."""

    offsets: Array
    pins: Array
    cells: int


class SparsePoints(NamedTuple):
    shape: tuple[int, int]
    rows: Array
    columns: Array
    values: Array


class Source:
    """An input in one of five forms: `path`, `file` (in memory), `rows`, `nets` or `points`."""

    path: str | None = None
    file: tuple[str, Array] | None = None
    rows: Rows | None = None
    nets: Nets | None = None
    net_weights: Array | None = None
    points: Array | SparsePoints | None = None
    columns: Sequence[str] = ()
    """The names of the points' coordinates, for pictures."""
    dense = False
    vertex_weights: tuple[Array, int] | None = None
    masses: Array | None = None
    nodes: Sequence[Any] | None = None
    """The user's own ids, unless they count from 0 or come from a file."""
    texts: list[str] | None = None
    """A distinct text for each of `nodes`, for messages and files."""
    frame: Any = None
    """Gives the columns of the table that the ids may come from."""

    def __init__(self, description: str, **form: Any) -> None:
        self.description = description
        vars(self).update(form)

    def named(self, nodes: Sequence[Any]) -> Source:
        """Gives the vertices the user's ids."""
        if all(type(node) is int and node == at for at, node in enumerate(nodes)):
            return self
        self.nodes, self.texts = nodes, distinct_texts(nodes)
        return self

    def own_ids(self, ids: Sequence[Any]) -> Sequence[Any]:
        """The user's objects for the ids that Rust has read."""
        if self.nodes is not None:
            return self.nodes
        if self.frame is None:
            return ids
        found: dict[str, Any] = dict.fromkeys(map(str, ids))

        def key(value: Any) -> str:
            text = str(value).strip()
            return text if text in found else text.removesuffix(".0")

        for column in reversed(self.frame()):
            if all(key(value) in found for value in _listed(column[:1])):
                values = dict.fromkeys(_listed(column))
                if all(key(value) in found for value in values):
                    found.update((key(value), value) for value in values)
        return [read if own is None else own for read, own in zip(ids, found.values(), strict=True)]


def _listed(column: Any) -> list[Any]:
    """The values of a column of pandas, Polars or Arrow."""
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column.to_list())


def distinct_texts(items: Sequence[Any]) -> list[str]:
    """A text for each item, which tells apart even 1 and "1"."""
    for spell in (str, repr):
        texts = list(map(spell, items))
        if len(set(texts)) == len(texts):
            return texts
    return [f"{text}#{at}" for at, text in enumerate(texts)]


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def flat(values: Any, dtype: Any) -> Array:
    """A contiguous, aligned array in native byte order, copied only if need be."""
    array = np.asarray(values, dtype=dtype, order="C")
    return array if array.flags.aligned else array.copy()


def is_table(value: object) -> bool:
    kinds = [("pandas", "DataFrame"), ("polars", "DataFrame")]
    kinds += [("pyarrow", "Table"), ("pyarrow", "RecordBatch")]
    return any(is_instance(value, *kind) for kind in kinds)


def source_of(graph: Any, points: Any, weight: Any, options: dict[str, Any]) -> Source:
    """The input of a call. It may add to `options` how the input is to be read."""
    if (graph is None) == (points is None):
        raise TypeError("give a graph or points=, but not both")
    if isinstance(graph, Source):
        return graph
    data = graph if points is None else points
    _check_effects(data, options)
    if is_instance(graph, "networkx", "Graph"):
        rows = networkx_rows(graph, weight)
        if options.get("two_mode"):
            rows = _from_first_mode(rows, [mode for _, mode in graph.nodes(data="bipartite")])
        _keep_directions(graph, options)
        return _weighed(Source("a NetworkX graph", rows=rows), weight).named(list(graph))
    if is_instance(graph, "igraph", "Graph"):
        _keep_directions(graph, options)
        return _weighed(_igraph(graph, weight, options), weight)
    if weight is None:
        options["unweighted"] = True
    elif weight != "weight":
        raise TypeError(
            "weight= names an attribute of a NetworkX or igraph graph; "
            "give the columns of a table as columns=[source, target, weight]"
        )
    if points is not None or str(options.get("as_")).lower() == "points":
        return _points(data, options)
    if is_path(graph):
        return Source("", path=os.fsdecode(graph))
    is_nets = str(options.get("as_")).lower() in ("row-nets", "column-nets")
    if is_sparse(graph) and (is_nets or options.get("two_mode")):
        return Source("a sparse matrix", file=_archived(sound(graph).tocsr()))
    if is_sparse(graph):
        return _sparse(graph)
    if not is_table(graph):
        return _dense(graph, options)
    square = is_instance(graph, "pandas", "DataFrame") and len(graph) == graph.shape[1]
    if square and set(graph.index) == set(graph.columns) and not options.get("two_mode"):
        numbered = is_instance(graph.index, "pandas", "RangeIndex")
        if not numbered or options.get("as_") is None:
            return _dense(graph[graph.index], options).named(graph.index.tolist())
    return _table(graph, options)


def _keep_directions(graph: Any, options: dict[str, Any]) -> None:
    """Leiden takes a directed graph as such, unless the call says otherwise."""
    is_free = not (options.get("symmetrize") or options.get("two_mode"))
    if str(options.get("method")).lower() == "leiden" and graph.is_directed() and is_free:
        options.setdefault("directed", True)


def _from_first_mode(rows: Rows, modes: Sequence[Any]) -> Rows:
    """Each edge once, from its end of mode 0 to its end of mode 1."""
    if not set(modes) <= {0, 1}:
        raise ValueError(
            'two_mode= needs the mode of each vertex; set NetworkX\'s "bipartite" to 0 or 1, '
            'or igraph\'s "type"'
        )
    is_second, n = np.array(modes, bool), len(modes)
    ends = np.array([np.repeat(np.arange(n), np.diff(rows.offsets)), rows.neighbors])
    if (is_second[ends[0]] == is_second[ends[1]]).any():
        raise ValueError("an edge joins two vertices of one mode; remove it, or drop two_mode=")
    tails, heads = np.where(is_second[ends[0]], ends[::-1], ends)
    kept = np.flatnonzero(~is_second[ends[0]] | (rows.listing != "adjacency"))
    kept = kept[np.argsort(tails[kept], kind="stable")]
    weights = None if rows.weights is None else rows.weights[kept]
    return Rows(_offsets(np.bincount(tails[kept], minlength=n)), heads[kept], weights, "edges")


def _check_effects(data: Any, options: dict[str, Any]) -> None:
    """Refuses the reading keywords that data in memory gives no effect."""
    if is_path(data):
        return
    idle = ["format", "sheet", "ids", "mesh_graph", "common_nodes", "header", "decimal"]
    if not is_table(data):
        idle.append("missing")
    if is_instance(data, "networkx", "Graph") or is_instance(data, "igraph", "Graph"):
        idle += ["as_", "columns"]
    elif is_sparse(data) and str(options.get("as_")).lower() in ("edges", "distances", "pins"):
        idle.append("as_")
    for keyword in idle:
        if options.get(keyword) is not None:
            raise TypeError(f"{keyword}= has no effect on a {type(data).__name__}; leave it out")


def _weighed(source: Source, weight: Any) -> Source:
    """Refuses the name of an attribute that no edge has."""
    rows = source.rows
    if weight not in (None, "weight") and rows and rows.weights is None and len(rows.neighbors):
        raise ValueError(f"no edge has the attribute {weight!r:.40}; check weight=, or pass None")
    return source


def numeric_matrix(values: Any, what: str, kinds: str = "biuf") -> Array:
    """A two-dimensional array of numbers, with NaN where values are masked."""
    if is_instance(values, "numpy.ma", "MaskedArray") and values.dtype.kind in "biuf":
        values = values.astype(float).filled(np.nan)
    array = np.asarray(values)
    if array.dtype.kind == "O" and array.ndim == 2:
        array = array.astype(float)
    if array.dtype.kind not in kinds:
        found = f"values of type {array.dtype}" if array.ndim else f"a {type(values).__name__}"
        raise TypeError(f"{what}, not {found}")
    if array.ndim != 2:
        raise ValueError(f"the array has the shape {array.shape}; give it one row for each vertex")
    return array


def coordinates(points: Any) -> Array:
    """Points in a type that Rust borrows: bytes, or single or double precision."""
    array = numeric_matrix(points, "points are an array or a DataFrame of real numbers, or a path")
    kept = next(
        (kind for kind in (np.uint8, np.float32) if np.can_cast(array.dtype, kind)), np.float64
    )
    return flat(array, kept)


def native_points(points: Any) -> Array | SparsePoints:
    """Dense or sparse points, as Rust takes them."""
    if not is_sparse(points):
        return coordinates(points)
    if len(points.shape) != 2 or points.dtype.kind == "c":
        raise TypeError("sparse points are a matrix of real numbers")
    entries = sound(points).tocoo()
    rows, columns = flat(entries.row, np.uint32), flat(entries.col, np.uint32)
    return SparsePoints(entries.shape, rows, columns, flat(entries.data, np.float64))


def _points(points: Any, options: dict[str, Any]) -> Source:
    if is_path(points):
        options["as_"] = "points"
        return Source("", path=os.fsdecode(points))
    if is_table(points):
        options["as_"] = "points"
        is_pandas = is_instance(points, "pandas", "DataFrame")
        return _point_table(points, options) if is_pandas else _table(points, options)
    if options.get("columns") is None:
        return Source("", points=native_points(points))
    options["as_"] = "points"
    if is_sparse(points):
        return Source("sparse points", file=_archived(sound(points).tocsr()))
    return Source("points", file=_saved("a.npy", lambda file: np.save(file, coordinates(points))))


def _point_table(frame: Any, options: dict[str, Any]) -> Source:
    """The table reader decides which columns are coordinates. If all are, text is bypassed."""
    index = frame.index.tolist()
    plain = options.get("columns") is None and options.get("missing") is None
    if plain and all(kind.kind in "iuf" for kind in frame.dtypes):
        reading = {"as_": "points"}
        head = _table(frame.iloc[:1000] if frame.shape[1] < 50 else frame.iloc[:200], reading)
        if _native.read_ids("spectrum", head, reading)[1] == len(frame.columns):
            values = frame.to_numpy(na_value=np.nan) if frame.isna().any(axis=None) else frame
            source = Source("", points=coordinates(values)).named(index)
            source.columns = [str(name) for name in frame.columns]
            return source
    return _table(frame, options).named(index)


def _saved(name: str, save: Callable[[io.BytesIO], object]) -> tuple[str, Array]:
    file = io.BytesIO()
    save(file)
    return name, np.frombuffer(file.getbuffer(), np.uint8)


def _archived(matrix: Any) -> tuple[str, Array]:
    save = sys.modules["scipy.sparse"].save_npz
    return _saved("a.npz", lambda file: save(file, matrix, compressed=False))


def _table(frame: Any, options: dict[str, Any]) -> Source:
    """A table is read as its file would be, so that one set of rules picks the columns."""
    if is_instance(frame, "polars", "DataFrame"):
        file = _saved("a.arrow", frame.write_ipc)
        return Source("the DataFrame", file=file, frame=lambda: _flat(frame.get_columns()))
    if not is_instance(frame, "pandas", "DataFrame"):

        def save(file: io.BytesIO) -> None:
            with sys.modules["pyarrow"].ipc.new_stream(file, frame.schema) as writer:
                writer.write(frame)

        return Source("the table", file=_saved("a.arrow", save), frame=lambda: _flat(frame.columns))
    columns = [column for _, column in frame.items()]
    if len(_flat(columns)) < len(columns):
        import pyarrow

        return _table(pyarrow.Table.from_pandas(frame, preserve_index=False), options)
    # pandas needs no Arrow for the rest. Between tabs and in quotes, no text can pass for a
    # separator or a comment.
    options.update(header=True, decimal="point")
    dialect = {"sep": "\t", "quoting": QUOTE_NONNUMERIC, "index": False}
    file = _saved("a.csv", lambda file: frame.to_csv(file, **dialect))
    return Source("the DataFrame", file=file, frame=lambda: columns)


def _flat(columns: Sequence[Any]) -> list[Any]:
    """The columns that hold no lists."""

    def holds_lists(column: Any) -> bool:
        return any(isinstance(value, list | np.ndarray) for value in _listed(column[:8]))

    return [column for column in columns if not holds_lists(column)]


def _dense(matrix: Any, options: dict[str, Any]) -> Source:
    what = "a graph is a sparse or real matrix, a NetworkX or igraph graph, a DataFrame or a path"
    array = numeric_matrix(matrix, what)
    if options.get("as_") is None:
        options["as_"] = "matrix"
    is_matrix = str(options["as_"]).lower() == "matrix"
    if is_matrix and array.shape[0] != array.shape[1] and not options.get("two_mode"):
        raise ValueError(
            f"the array has the shape {array.shape}, but the matrix of a graph is square; if its "
            'rows are points, pass it as points=, and if they are edges, add as_="edges"'
        )
    if is_matrix or array.dtype.kind == "f":
        array = coordinates(array)
    file = _saved("a.npy", lambda file: np.save(file, array))
    kind = "a dense matrix" if is_matrix else f"an array of {str(options['as_']).lower()}"
    return Source(kind, file=file, dense=is_matrix)


def _indices(values: Array) -> Array:
    return flat(values, np.int32 if values.dtype == np.int32 else np.int64)


def _has_sound_ends(rows: Any) -> bool:
    ends, most = rows.indptr, min(len(rows.indices), len(rows.data))
    return bool(len(ends) == rows.shape[0] + 1 and ends[0] == 0 and 0 <= ends[-1] <= most)


def sound(matrix: Any) -> Any:
    """Refuses a damaged sparse matrix, on which SciPy's conversions would write out of bounds."""
    try:
        # Each check works on a new matrix over the same arrays, since it may trim them.
        if matrix.format in ("csr", "csc", "bsr"):
            arrays = (matrix.data, matrix.indices, matrix.indptr)
            if (np.diff(matrix.indptr) < 0).any():
                raise ValueError("indptr decreases")
            type(matrix)(arrays, shape=matrix.shape).check_format(full_check=True)
        elif matrix.format == "coo":
            type(matrix)((matrix.data, (matrix.row, matrix.col)), shape=matrix.shape)
        elif matrix.format == "dia":
            type(matrix)((matrix.data, matrix.offsets), shape=matrix.shape)
        elif matrix.format == "lil":
            lengths = [list(map(len, part)) for part in (matrix.rows, matrix.data)]
            if lengths[0] != lengths[1] or len(lengths[0]) != matrix.shape[0]:
                raise ValueError("rows and data differ in length")
    except (ValueError, TypeError, IndexError) as error:
        raise ValueError(f"the sparse matrix is damaged ({error}); build it again") from None
    return matrix


def _sparse(matrix: Any) -> Source:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"the matrix has the shape {matrix.shape}, but the matrix of a graph is square; "
            "if its rows are points, pass it as points=, and if they are another kind of vertex "
            "than its columns, add two_mode=True"
        )
    if matrix.format != "csr" or matrix.dtype.kind in "bc" or not _has_sound_ends(matrix):
        # Rust checks the rest of a matrix that SciPy does not touch.
        sound(matrix)
    if matrix.format == "coo" and matrix.dtype.kind in "iu":
        # Repeats are about to be added, which would overflow a narrow integer.
        matrix = matrix.astype(float)
    rows = matrix.tocsr()
    if rows.dtype.kind == "c":
        return Source("a sparse matrix", file=_archived(rows))
    if rows.dtype.kind == "b" and not rows.has_canonical_format:
        rows = rows.tocoo().tocsr()
    used = int(rows.indptr[-1])
    neighbors, weights = _indices(rows.indices[:used]), flat(rows.data[:used], np.float64)
    return Source("a sparse matrix", rows=Rows(_indices(rows.indptr), neighbors, weights, "matrix"))


def _offsets(degrees: Any) -> Array:
    return np.concatenate([[0], np.cumsum(degrees, dtype=np.int64)])


def _weights(values: list[Any], weight: Any) -> Array | None:
    """The weights, with 1 for an edge that has none, unless no edge has one."""
    missing = values.count(None)
    if missing == len(values):
        return None
    try:
        values = [1 if value is None else value for value in values] if missing else values
        return np.fromiter(values, float, len(values))
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"the edge attribute {weight!r} is not a number ({error!s:.80}); "
            "name another with weight=, or pass weight=None"
        ) from None


def networkx_rows(graph: Any, weight: Any) -> Rows:
    """One entry for each edge as seen from each end, or from its tail if it is directed."""
    number = dict(zip(graph, count())).__getitem__
    adjacency = dict(graph.adjacency())
    around = [adjacency[node] for node in graph]
    if graph.is_multigraph():
        edges = [data for row in around for keyed in row.values() for data in keyed.values()]
        around = [[end for end, keyed in row.items() for _ in keyed] for row in around]
        values = [data.get(weight) for data in edges]
    else:
        values = [data.get(weight) for row in around for data in row.values()]
    neighbors = np.fromiter(map(number, chain.from_iterable(around)), np.int32, len(values))
    offsets = _offsets(list(map(len, around)))
    listing = "edges" if graph.is_directed() else "adjacency"
    return Rows(offsets, neighbors, _weights(values, weight), listing)


def _igraph(graph: Any, weight: Any, options: dict[str, Any]) -> Source:
    pairs = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2)
    is_arcs = options.get("directed")
    order = np.argsort(pairs[:, 0], kind="stable")
    weights = _weights(graph.es[weight], weight) if weight in graph.es.attributes() else None
    rows = Rows(
        _offsets(np.bincount(pairs[:, 0], minlength=graph.vcount())),
        pairs[order, 1],
        None if weights is None else weights[order],
        "edges" if graph.is_directed() or not (weights is not None or is_arcs) else "summed",
    )
    if options.get("two_mode"):
        modes = graph.vs["type"] if "type" in graph.vs.attributes() else [None]
        rows = _from_first_mode(rows, modes)
    source = Source("an igraph graph", rows=rows)
    return source.named(graph.vs["name"]) if "name" in graph.vs.attributes() else source


def vertex_weights_of(weights: Any, graph: Any) -> tuple[Array, int]:
    """One or several weights for each vertex, given as such or as the name of an attribute."""
    if isinstance(weights, str) and is_instance(graph, "networkx", "Graph"):
        name, weights = weights, [value for _, value in graph.nodes(data=weights)]
        if any(value is None for value in weights):
            raise ValueError(f"some nodes have no attribute {name!r}; give each its weight")
    elif isinstance(weights, str) and is_instance(graph, "igraph", "Graph"):
        weights = graph.vs[weights]
    array = flat(weights, np.float64)
    return array.reshape(-1), array.shape[1] if array.ndim == 2 else 1
