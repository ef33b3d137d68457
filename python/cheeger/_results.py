"""What the functions return."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._inputs import Array
from ._pickles import stamped, unstamped


class Record(dict[str, Any]):
    """A JSON object, whose keys are also attributes."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(key) from None


def _attribute(value: Any) -> Any:
    """Lists of numbers become arrays."""
    if isinstance(value, dict):
        return Record({key: _attribute(item) for key, item in value.items()})
    if not isinstance(value, list):
        return value
    if value and isinstance(value[0], str | dict):
        return list(map(_attribute, value))
    return np.array(value, dtype=float if None in value else None)


def array_of(items: Sequence[Any]) -> Array:
    """Integers in an array of integers, and anything else as it is in an array of objects."""
    if isinstance(items, range):
        return np.arange(items.start, items.stop)
    if all(type(item) is int and abs(item) < 2**63 for item in items):
        return np.array(items, np.int64)
    return np.fromiter(items, object, len(items))


def matrix_of(columns: tuple[bytearray, int] | None) -> Array:
    content, width = columns or (bytearray(), 1)
    return np.frombuffer(content).reshape(-1, width)


def picture_path(path: str | os.PathLike[str], others: Sequence[str], *, is_plot: bool) -> str:
    """Refuses a name that does not say what the file holds, or that one of `others` has."""
    path = os.fspath(path)
    if os.path.realpath(path) in others:
        raise ValueError(f"{path}: the call reads or writes this file; name another")
    _native.check_picture(path, is_plot)
    return path


class Result:
    """The answer of a call. Its attributes are the keys of `--json`, and arrays by vertex."""

    read_as: str
    vertices: int
    edges: int
    components: int
    notes: list[str]
    seconds: Record
    nets_cut: int | None = None
    """For a netlist and an answer with labels, as are the next three."""
    nets_cut_weight: float | None = None
    connectivity: float | None = None
    external_degrees: float | None = None
    ids: Array
    """The user's id for each row of the arrays."""

    _outcome: _native.Outcome | None = None
    _files: Sequence[str] = ()

    def __init__(self, outcome: _native.Outcome, ids: Sequence[Any], call: str) -> None:
        self._keys, self._summary = outcome.keys(), outcome.summary()
        self._outcome, self._call = outcome, call
        vars(self).update(_attribute(self._keys), notes=list(self._keys["notes"]))
        self.ids = array_of(ids)
        self._take_arrays(outcome)

    def _take_arrays(self, outcome: _native.Outcome) -> None:
        pass

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(self._keys)

    def __repr__(self) -> str:
        lines = [*self._summary.splitlines(), *(f"note: {note}" for note in self.notes)]
        return "\n  ".join([type(self).__name__, *lines])

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the answer without the input, which only pictures need."""
        return stamped({key: value for key, value in vars(self).items() if key != "_outcome"})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(unstamped(state))

    def _drawable(self) -> _native.Outcome:
        if self._outcome is None:
            raise ValueError(
                "a pickled or copied result has no graph to draw; pass plot= or report= to the call"
            )
        return self._outcome

    def coordinates(self) -> Array:
        """Where the pictures put each row, as `--coordinates` writes it: n × 2, or 3 in space."""
        values, width = self._drawable().coordinates()
        return np.frombuffer(values, np.float64).reshape(-1, width)

    def save_plot(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture of `--plot`, as .png or .svg."""
        self._drawable().save_plot(picture_path(path, self._files, is_plot=True))

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes the self-contained page of `--report`."""
        self._drawable().save_report(picture_path(path, self._files, is_plot=False), self._call)

    def _repr_html_(self) -> str:
        """A notebook shows the summary above the picture."""
        import base64
        import html

        page = f"<pre>{html.escape(repr(self))}</pre>"
        if self._outcome is not None and not isinstance(self, Dataset | Comparison):
            picture = base64.b64encode(self._outcome.png()).decode()
            page += (
                f'<img alt="A picture of the {type(self).__name__.lower()}" '
                f'style="max-width:min(100%,720px)" src="data:image/png;base64,{picture}">'
            )
        return page


class _Labelled(Result):
    labels: Array
    """The part of each vertex from 0, or its class if there are `classes`; -1 if left out."""
    indices: Array
    """The place of each vertex's part in `sizes` and the other lists by part, or -1."""
    sizes: Array
    cut: float

    def _take_arrays(self, outcome: _native.Outcome) -> None:
        self.indices = np.frombuffer(outcome.labels() or b"", np.int32).astype(np.int64)
        self.labels = self.indices

    def groups(self) -> list[set[Any]]:
        """The ids in each part, as NetworkX gives communities."""
        groups: list[set[Any]] = [set() for _ in self.sizes]
        for vertex, label in zip(self.ids.tolist(), self.indices.tolist(), strict=True):
            if label >= 0:
                groups[label].add(vertex)
        return groups


class _Spectral(Result):
    """An answer that rests on `L x = λ M x`."""

    laplacian: str | float

    def _problem(self) -> _native.Outcome:
        if self._outcome is None:
            raise AttributeError(
                "a pickled or copied result keeps only the matrices that were read"
            )
        return self._outcome

    @cached_property
    def mass(self) -> Array:
        """The diagonal of M, under which eigenvectors are orthonormal; 0 if left out."""
        return np.frombuffer(self._problem().masses(str(self.laplacian)))

    @cached_property
    def stiffness(self) -> Any:
        """L as a SciPy CSR array. A held vertex has only its diagonal entry."""
        from scipy import sparse

        offsets, columns, values = self._problem().stiffness()
        starts = np.frombuffer(offsets, np.int64)
        index = np.int32 if starts[-1] < 2**31 else np.int64
        parts = np.frombuffer(values), np.frombuffer(columns, np.uint32).astype(index)
        return sparse.csr_array((*parts, starts.astype(index)), shape=(len(starts) - 1,) * 2)


class Spectrum(_Spectral):
    """The smallest eigenpairs of `L x = λ M x`."""

    boundary: str = "neumann"
    held: int = 0
    """The number of vertices that were held at zero."""
    eigenvalues: Array
    eigenvectors: Array
    """One column for each eigenvalue, orthonormal under the masses."""
    residuals: Array
    tolerance: float
    algebraic_connectivity: float
    largest_eigenvalue: float | None = None
    plan: Record

    def _take_arrays(self, outcome: _native.Outcome) -> None:
        self.eigenvectors = matrix_of(outcome.columns())
        # A pickle needs the masses to make sense of the vectors.
        self.mass = self.mass

    @property
    def fiedler_vector(self) -> Array:
        """The second eigenvector."""
        if len(self.eigenvalues) < 2:
            raise AttributeError("the Fiedler vector is the second; ask for k=2")
        return self.eigenvectors[:, 1]


class Bisection(_Labelled, _Spectral):
    """A cut in two, with bounds on how far it is from the best."""

    masses: Array
    ratio: float
    unrefined_ratio: float
    algebraic_connectivity: float
    bounds: Record
    fiedler_vector: Array
    conductance: float | None = None
    """With `around=`, that of side 1. There is then no eigenpair."""

    def _take_arrays(self, outcome: _native.Outcome) -> None:
        super()._take_arrays(outcome)
        if self.conductance is None:
            self.fiedler_vector = matrix_of(outcome.columns())[:, 0]


class Clustering(_Labelled, _Spectral):
    """Natural groups, with a representative of each."""

    boundary: str = "neumann"
    held: int = 0
    k: int
    method: str
    start: str | None = None
    moved: int | None = None
    """The number of vertices that left the cluster that they started in."""
    objective: str
    energy_graph: Record | None = None
    """The graph that `energy_history` is measured on."""
    normalized_cut: float
    representatives: Array
    """The id of the most typical vertex of each cluster."""
    confidence: Array
    """How surely each vertex belongs to its cluster, from 0 to 1. It is no probability."""
    energy_history: Array
    parameters: Record
    classes: Array | None = None
    """With `labels=` or `init=`, the user's name for each cluster."""
    fields: Array | None = None
    """With `fields=True`, the method's k values for each vertex."""
    hierarchy: Array | None = None
    """With `hierarchy=True`, a column of labels for each of `levels`, from fine to coarse."""
    levels: Array | None = None
    modularity: float | None = None
    warnings: Sequence[str] = ()
    """The notes that concern the answer, and not the input."""
    dirichlet_energy: float | None = None
    dirichlet_eigenvalues: Array | None = None
    k_candidates: list[Record] | None = None

    def _take_arrays(self, outcome: _native.Outcome) -> None:
        super()._take_arrays(outcome)
        self.confidence = matrix_of(outcome.columns())[:, 0]


class Partition(_Labelled):
    """Balanced parts with a small cut."""

    k: int
    part_weights: Array
    imbalance: float
    communication_volume: int
    neighboring_parts: Array
    disconnected_parts: int
    constraint_weights: Array | None = None
    level_cuts: Array | None = None
    node_parts: Array | None = None
    """With `node_parts=True`: the owner of each node of a mesh."""
    halo: dict[tuple[int, int], dict[str, Array]] | None = None
    """With `halo=True`: for a part and its neighbour, the ids of each kind that it sends."""
    moved: Record | None = None
    separator_weight: float | None = None
    plan: Record


class Ordering(Result):
    """A fill-reducing ordering, with the size of its Cholesky factor."""

    positions: Array
    """The position of each vertex from 0; -1 if left out."""
    permutation: Array
    """The row at each position, so that `A[p][:, p]` is the ordered matrix."""
    factor_nonzeros: int
    factor_flops: float
    tree_height: int
    method: str
    tree: list[Record] | None = None
    """With `tree=True`: the `start`, `end` and `parent` of each separator and leaf."""
    plan: Record

    def _take_arrays(self, outcome: _native.Outcome) -> None:
        self.positions = np.frombuffer(outcome.labels() or b"", np.int32).astype(np.int64)
        rows = np.flatnonzero(self.positions >= 0)
        self.permutation = np.empty_like(rows)
        self.permutation[self.positions[rows]] = rows


class Score(_Spectral):
    """Every measure and bound for a partition."""

    factor_nonzeros: int | None = None
    """For an ordering, which has this and the next two in place of the rest."""
    factor_flops: float | None = None
    tree_height: int | None = None
    boundary: str = "neumann"
    held: int = 0
    k: int
    parts: Array
    """The user's name for each part."""
    sizes: Array
    part_weights: Array
    imbalance: float
    cut: float
    ratio: float
    normalized_cut: float
    ratio_cut: float
    modularity: float
    communication_volume: int
    neighboring_parts: Array
    disconnected_parts: int
    dirichlet_energy: float
    dirichlet_eigenvalues: Array
    eigenvalues: Array
    bounds: Record
    accuracy: float | None = None
    purity: float | None = None
    adjusted_rand: float | None = None
    nmi: float | None = None


class Comparison(Result):
    """Several clustering methods on one graph."""

    laplacian: str | float
    k: int
    methods: list[Record]
    """One row for each method, as `pandas.DataFrame` takes them."""


class Dataset(Result):
    """A graph or points that were converted or generated."""

    points: Array | None = None
    truth: Array | None = None
    """The planted labels of generated blocks and moons."""

    def _take_arrays(self, outcome: _native.Outcome) -> None:
        self._rows = outcome.graph()
        if points := outcome.points():
            self.points = np.frombuffer(points[0], points[1]).reshape(-1, points[2])

    @property
    def graph(self) -> Any:
        """The adjacency matrix as a SciPy CSR array, whose rows are `ids`."""
        from scipy import sparse

        offsets, neighbors, weights, rows = self._rows
        starts, ends = (np.frombuffer(part, np.uint32) for part in (offsets, neighbors))
        values = np.ones(len(ends)) if weights is None else np.frombuffer(weights).copy()
        index = np.int32 if len(ends) < 2**31 else np.int64
        row = np.frombuffer(rows, np.int32).copy()
        # The centres of a circuit's large nets have no id, and come last.
        helpers = row < 0
        n = len(self.ids) + int(helpers.sum())
        row[helpers] = np.arange(len(self.ids), n)
        spread = np.zeros(n + 1, index)
        spread[row + 1] = np.diff(starts)
        return sparse.csr_array((values, row[ends], spread.cumsum(dtype=index)), shape=(n, n))
