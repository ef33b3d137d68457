"""One function for each command."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, Unpack

import numpy as np

from . import _native
from ._anndata import anndata_source, is_anndata
from ._decomposition import decomposed
from ._inputs import Source, is_path, source_of, vertex_weights_of
from ._labels import Labels, held_marks, masses_of
from ._meshes import is_mesh, mesh_source
from ._nets import netlist_source
from ._results import (
    Bisection,
    Clustering,
    Comparison,
    Dataset,
    Ordering,
    Partition,
    Result,
    Score,
    Spectrum,
    array_of,
    picture_path,
)

if TYPE_CHECKING:
    from . import _keywords as keywords

_Result = TypeVar("_Result", bound=Result)
_Parameters = ParamSpec("_Parameters")

_LABEL_KEYWORDS = ("labels", "init", "fixed", "absorbing", "truth", "parts", "held")
_FILE_KEYWORDS = (
    "output",
    "halo",
    "node_parts",
    "fields",
    "hierarchy",
    "mass",
    "mass_output",
    "stiffness_output",
)
_KEPT = ("fields", "hierarchy")
_WEIGHED = ("partition", "score", "convert")
_OWN_KEYWORDS = """
    points: Points in place of a graph: an array, a DataFrame or a path
    cells: With points, a mesh: rows of points' numbers, or a mapping from types to such rows
    nets: A netlist in place of a graph: lists of cells, a matrix of nets by cells, or a table
    net_weights: A weight for each of those nets
    obsp, obsm: The graph or the points of an AnnData [default: connectivities, X_pca or X]
    weight: The edge attribute of a NetworkX or igraph graph, or None [default: weight]
    vertex_weights: A weight or a row of weights for each vertex, or the name of an attribute
    progress: True shows progress on standard error; a function gets (stage, fraction)
    plot: Also write a picture, as .png or .svg
    report: Also write a report, as .html
"""


def _documented(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Adds the keywords to a docstring, from the same definitions as `--help`."""
    flags = "".join(f"\n    {name}: {text}" for name, text in _native.keywords(function.__name__))
    function.__doc__ = f"{function.__doc__}\n    Keywords\n    --------{flags}{_OWN_KEYWORDS}"
    return function


def _show_progress(stage: str, fraction: float) -> None:
    print(f"\r{stage:<28}{fraction:5.0%}", end="", file=sys.stderr, flush=True)


def _spelled(name: str, arguments: dict[str, Any]) -> str:
    """The call as it would be typed, with the keyword standing for any data."""

    def spell(key: str, value: Any) -> str:
        if is_path(value):
            return repr(os.fspath(value))
        value = value.item() if isinstance(value, np.generic) else value
        is_short = isinstance(value, list | tuple) and len(value) <= 64
        return repr(value) if is_short or isinstance(value, int | float | None) else key

    words = (f"{key}={spell(key, value)}" for key, value in arguments.items())
    return f"cheeger.{name}({', '.join(words)})"


def _ids_before(name: str, source: Source, options: dict[str, Any]) -> Sequence[Any]:
    """The ids of an input, before the job has read it."""
    if source.nodes is not None:
        return source.nodes
    if source.rows is not None:
        return range(len(source.rows.offsets) - 1)
    if source.nets is not None:
        return range(source.nets.cells)
    if source.points is not None:
        return range(source.points.shape[0])
    return source.own_ids(_native.read_ids(name, source, options)[0])


def _take_labels(name: str, source: Source, options: dict[str, Any]) -> dict[str, Labels]:
    """Takes the labels that are in memory out of `options`."""
    given = {
        key: options[key]
        for key in _LABEL_KEYWORDS
        if options.get(key) is not None and not is_path(options[key])
    }
    # The keywords stay, so that a command without them refuses them. The parts are required, and
    # held vertices decide how a mesh is read.
    options.update({key: "-" if key in ("parts", "held") else None for key in given})
    return {
        key: Labels(key, value, lambda: _ids_before(name, source, options))
        for key, value in given.items()
    }


def _own_names(texts: Sequence[str], labels: Sequence[Labels]) -> Any:
    """The user's objects for the names of classes."""
    own = {
        text: item
        for given in reversed(labels)
        for text, item in zip(given.names, given.classes, strict=True)
    }
    numbered = all(text.isascii() and text.isdigit() and str(int(text)) == text for text in texts)
    return array_of([own.get(text, int(text) if numbered else text) for text in texts])


def _source(name: str, graph: Any, options: dict[str, Any]) -> Source:
    """Takes the input out of `options`."""
    points, nets, net_weights = (
        options.pop(key, None) for key in ("points", "nets", "net_weights")
    )
    weight = options.pop("weight", "weight")
    if (cells := options.pop("cells", None)) is not None or is_mesh(graph):
        if nets is not None or net_weights is not None or weight != "weight":
            raise TypeError("a mesh takes no nets=, net_weights= or weight=; leave them out")
        weights = options.pop("vertex_weights", None) if name in _WEIGHED else None
        return mesh_source(graph, points, cells, weights)
    if nets is None and net_weights is None:
        if is_anndata(data := points if graph is None else graph):
            return anndata_source(data, graph is None, weight, options, _LABEL_KEYWORDS)
        return source_of(graph, points, weight, options)
    if nets is None or graph is not None or points is not None or weight != "weight":
        raise TypeError("give nets=, and perhaps net_weights=, without a graph, points= or weight=")
    return netlist_source(nets, net_weights, options)


def _seed_texts(seeds: Any, source: Source) -> str:
    """The ids of `around=`, one a line, as the input spells them."""
    texts = dict(zip(source.nodes or (), source.texts or (), strict=True))
    is_one = isinstance(seeds, str) or not np.iterable(seeds)
    seeds = [seeds] if is_one or isinstance(seeds, tuple) and seeds in texts else list(seeds)
    if not seeds:
        raise ValueError("around= is empty; give at least one vertex")
    return "".join(f"{texts.get(seed, seed)}\n" for seed in seeds)


def _run(name: str, kind: type[_Result], graph: Any, given: dict[str, Any]) -> _Result:
    call = _spelled(name, given if graph is None else {"graph": graph, **given})
    options = dict(given)
    source = _source(name, graph, options)
    if options.get("around") is not None:
        options["around"] = _seed_texts(options["around"], source)
    if (weights := options.pop("vertex_weights", None)) is not None:
        if name not in _WEIGHED:
            raise TypeError(f"vertex_weights= has no effect on {name}(); leave it out")
        if source.path is not None:
            raise ValueError("a file brings its own vertex weights; load it with convert() first")
        source.vertex_weights = vertex_weights_of(weights, graph)
    if source.rows is not None or source.nets is not None or source.dense:
        for key in ("neighbors", "metric", "standardize"):
            if options.get(key):
                raise TypeError(f"{key}= joins points, and has no effect on a graph; leave it out")
    plot, report = (options.pop(key, None) for key in ("plot", "report"))
    paths = (
        source.path,
        *map(options.get, (*_FILE_KEYWORDS, *_LABEL_KEYWORDS)),
    )
    files = [os.path.realpath(path) for path in paths if path is not None and is_path(path)]
    for picture, is_plot in ((plot, True), (report, False)):
        if picture is not None:
            picture_path(picture, files, is_plot=is_plot)
    progress = options.pop("progress", False)
    if (mass := options.get("mass")) is not None and not is_path(mass):
        options["mass"] = None
    if (held := options.get("held")) is not None and not is_path(held):
        options["held"] = held_marks(held)
    labels = _take_labels(name, source, options)
    if mass is not None and not is_path(mass):
        source.masses = masses_of(mass, lambda: _ids_before(name, source, options))
    vectors = {key: (value.indices, value.names) for key, value in labels.items()}

    listener = progress if callable(progress) else _show_progress if progress else None
    try:
        is_drawn = plot is not None or report is not None or name == "convert"
        outcome = _native.run(name, source, options, vectors, is_drawn, listener)
    finally:
        if listener is _show_progress:
            print(f"\r{'':33}\r", end="", file=sys.stderr, flush=True)

    read = outcome.ids()
    result = kind(outcome, source.own_ids(read), call)
    result._files = files
    if isinstance(result, Clustering):
        result.representatives = _own_ids(result, read)
        if result.classes is not None:
            named = [labels[key] for key in ("labels", "init") if key in labels]
            result.classes = _own_names(result.to_dict()["classes"], named)
            result.labels = np.where(result.indices < 0, -1, result.classes[result.indices])
    if isinstance(result, Score) and result.factor_nonzeros is None:
        named = [labels["parts"]] if "parts" in labels else []
        result.parts = _own_names(result.to_dict()["parts"], named)
    if plot is not None:
        result.save_plot(plot)
    if report is not None:
        result.save_report(report)
    return result


def _own_ids(result: Clustering, read: Sequence[Any]) -> Any:
    """The user's objects for the representatives, of which JSON has numbers or texts."""
    wanted = result.to_dict()["representatives"]
    if isinstance(read, range):
        rows = {str(vertex): vertex - read.start for vertex in wanted if isinstance(vertex, int)}
    else:
        rows = {str(vertex): row for row, vertex in enumerate(read)}
    if all(str(vertex) in rows for vertex in wanted):
        return result.ids[[rows[str(vertex)] for vertex in wanted]]
    return array_of(wanted)


@_documented
def spectrum(
    graph: Any = None, k: int | None = None, **options: Unpack[keywords.Spectrum]
) -> Spectrum:
    """The k smallest eigenpairs of the Laplacian, counting λ₁ = 0 where the boundary is free.

    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> cheeger.spectrum(path, k=3).eigenvalues.round(9)
    array([0., 1., 3.])

    `mass` takes a vector, a mapping from ids or a path, and `held` ids, a mask or a path.

    >>> found = cheeger.spectrum(path, k=1, held=[0, 2], mass=[1, 4, 1])
    >>> found.eigenvalues, found.eigenvectors[:, 0], found.stiffness.diagonal()
    (array([0.5]), array([0. , 0.5, 0. ]), array([1., 2., 1.]))
    """
    return _run("spectrum", Spectrum, graph, _with(options, k=k))


@_documented
def bisect(graph: Any = None, **options: Unpack[keywords.Bisect]) -> Bisection:
    """The bottleneck, with bounds on how far from the best cut it is.

    >>> found = cheeger.bisect(networkx.barbell_graph(3, 0))
    >>> found.cut, sorted(map(sorted, found.groups()))
    (1.0, [[0, 1, 2], [3, 4, 5]])
    >>> cheeger.bisect(networkx.ring_of_cliques(50, 4), around=[9]).groups()[1]
    {8, 9, 10, 11}
    """
    return _run("bisect", Bisection, graph, _with(options))


@_documented
def cluster(
    graph: Any = None, k: int | None = None, **options: Unpack[keywords.Cluster]
) -> Clustering:
    """The natural groups, with a representative of each.

    `labels`, `init` and `absorbing` take a vector, a mapping from ids or a path.
    `fields=True` keeps the method's fields in the result, and `hierarchy=True` nested clusterings.

    >>> cheeger.cluster(networkx.barbell_graph(3, 0), k=2).labels
    array([0, 0, 0, 1, 1, 1])
    >>> found = cheeger.cluster(networkx.barbell_graph(3, 0), labels={0: "west", 5: "east"})
    >>> found.labels.tolist()
    ['west', 'west', 'west', 'east', 'east', 'east']
    """
    given = _with(options, k=k)
    flags = {key: given.pop(key) for key in _KEPT if isinstance(given.get(key), bool)}
    kept = [key for key, is_wanted in flags.items() if is_wanted]
    if not kept:
        return _run("cluster", Clustering, graph, given)
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        paths = {key: os.path.join(folder, f"{key}.npy") for key in kept}
        result = _run("cluster", Clustering, graph, {**given, **paths})
        for key, path in paths.items():
            setattr(result, key, np.load(path))
            result._call = result._call.replace(repr(path), "True")
    return result


@_documented
def partition(
    graph: Any = None,
    k: int | Sequence[int] | str | None = None,
    **options: Unpack[keywords.Partition],
) -> Partition:
    """k balanced parts with a small cut.

    `fixed` and `init` take a vector, a mapping from ids or a path. `k=(8, 16)` gives parts within
    parts. `node_parts` and `halo` take a path, or True for the attribute of that name.

    >>> found = cheeger.partition(networkx.cycle_graph(12), k=3)
    >>> found.cut, found.sizes
    (3.0, array([4, 4, 4]))
    >>> cheeger.partition(nets=[[0, 1, 2], [1, 2, 3], [3, 4, 5]], k=2).nets_cut
    1
    """
    count = [int(level) for level in k.lower().split("x")] if isinstance(k, str) else k
    return decomposed(
        lambda given: _run("partition", Partition, graph, given), _with(options, k=count)
    )


@_documented
def order(graph: Any = None, **options: Unpack[keywords.Order]) -> Ordering:
    """A fill-reducing ordering of a graph, a mesh or the pattern of a matrix.

    >>> found = cheeger.order(networkx.star_graph(4))
    >>> found.factor_nonzeros, sorted(found.permutation.tolist())
    (9, [0, 1, 2, 3, 4])
    """
    return _run("order", Ordering, graph, _with(options))


@_documented
def score(graph: Any = None, parts: Any = None, **options: Unpack[keywords.Score]) -> Score:
    """Every measure and bound for a partition from any tool.

    `parts` and `truth` take a vector, a mapping from ids or a path.

    >>> found = cheeger.score(networkx.path_graph(4), [0, 0, 1, 1], truth=list("aaab"))
    >>> found.cut, found.accuracy
    (1.0, 0.75)
    """
    if parts is None:
        raise TypeError("score() needs the partition; give it as parts=")
    return _run("score", Score, graph, _with(options, parts=parts))


@_documented
def compare(
    graph: Any = None, k: int | None = None, **options: Unpack[keywords.Compare]
) -> Comparison:
    """Several clustering methods on one graph, in a table of energies, accuracy and time.

    >>> found = cheeger.compare(networkx.barbell_graph(5, 0), k=2, methods=["auto", "spectral"])
    >>> [(row.method, row.cut) for row in found.methods]
    [('auto', 1.0), ('spectral', 1.0)]
    """
    return _run("compare", Comparison, graph, _with(options, k=k))


def convert(
    graph: Any = None, output: keywords.Path | None = None, **options: Unpack[keywords.Convert]
) -> Dataset:
    """The graph of any input, as a matrix and, with `output`, in a file.

    It takes the reading keywords of the other functions, and `to` for the file's format.

    >>> cheeger.convert(networkx.path_graph("abc")).graph.toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    rest: dict[str, Any] = dict(options)
    if graph is None and is_path(rest.get("points")):
        graph, rest["as_"] = rest.pop("points"), "points"
    if output is None or not is_path(graph):
        return _run("convert", Dataset, graph, _with(rest, file=output))
    rest.pop("progress", None)
    outcome = _native.convert_file({"input": graph, "output": output, **rest})
    return Dataset(outcome, outcome.ids(), _spelled("convert", {"graph": graph, **options}))


def generate(
    kind: str, output: keywords.Path | None = None, **options: Unpack[keywords.Generate]
) -> Dataset:
    """A seeded input whose answer is known, in memory and, with `output`, in a file.

    kind      keywords
    path      vertices
    grid      rows, columns
    torus     rows, columns
    sphere    vertices
    blocks    vertices, k, inside, outside, seed
    moons     points, k, dimension, noise, seed

    >>> moons = cheeger.generate("moons", k=4, points=200)
    >>> moons.points.shape, moons.truth.shape
    ((200, 2), (200,))
    """
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        files: dict[str, Any] = {"output": output, **options}
        if output is None:
            files["output"] = os.path.join(folder, "a.npy" if kind == "moons" else "a.edges")
        keeps_truth = kind in ("blocks", "moons") and files.get("truth") is None
        if keeps_truth:
            files["truth"] = os.path.join(folder, "truth.npy")
        outcome = _native.generate(kind, files)
        result = Dataset(outcome, outcome.ids(), _spelled("generate", {"kind": kind, **options}))
        if keeps_truth:
            result.truth = np.load(files["truth"]).astype(np.int64)
    lines = result._summary.splitlines()
    result._summary = "\n".join(line for line in lines if folder not in line)
    return result


def _with(options: Any, **named: Any) -> dict[str, Any]:
    """The keywords of a call, with those of the named ones that were given."""
    return {**{key: value for key, value in named.items() if value is not None}, **options}
