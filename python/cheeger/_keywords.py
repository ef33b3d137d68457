"""The keywords of each function, for editors and type checkers. Rust holds their meaning."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypedDict

Path = str | os.PathLike[str]


class Reading(TypedDict, total=False):
    points: Any
    cells: Any
    nets: Any
    net_weights: Any
    weight: Any
    vertex_weights: Any
    format: str | None
    as_: Literal["edges", "points", "matrix", "distances", "pins", "row-nets", "column-nets"] | None
    columns: Sequence[str | int] | None
    header: bool | None
    decimal: Literal["point", "comma"] | None
    missing: Literal["drop", "mean"] | None
    sheet: str | None
    ids: Literal["id", "label"] | None
    mesh_graph: Literal["elements", "nodes"] | None
    common_nodes: int | None
    unweighted: bool
    symmetrize: Literal["max", "mean", "sum"] | None
    directed: bool
    two_mode: bool
    obsp: str | None
    obsm: str | None
    largest_component: bool
    neighbors: int | None
    metric: Literal["euclidean", "cosine"] | None
    standardize: bool
    threads: int | None
    progress: bool | Callable[[str, float], object]


class Job(Reading, total=False):
    seed: int | None
    output: Path | None
    plot: Path | None
    report: Path | None


class Spectral(Job, total=False):
    laplacian: str | float | None


class Domain(Spectral, total=False):
    boundary: Literal["neumann", "dirichlet"] | None
    held: Any
    mass: Any


class Spectrum(Domain, total=False):
    stiffness_output: Path | None
    mass_output: Path | None
    tolerance: float | None
    largest: bool


class Bisect(Domain, total=False):
    rounding: Literal["sweep", "median", "zero"] | None
    around: Any
    no_refine: bool
    prove: bool
    tolerance: float | None


class Cluster(Domain, total=False):
    method: str | None
    labels: Any
    init: Any
    absorbing: Any
    fields: bool | Path | None
    hierarchy: bool | Path | None
    resolution: float | None
    min_size: int | None
    max_size: int | None
    outliers: bool
    quality: Literal["modularity", "cpm"] | None
    start: Literal["own", "auto"] | None
    starts: int | None
    alpha: float | None
    steps: int | None
    tau: float | None
    floor: float | None
    eigenvectors: int | None
    class_sizes: Sequence[float] | None
    epsilon: float | None
    fidelity: float | None
    smoothing: float | None
    constraint: Literal["norm", "mass"] | None
    gamma: float | None
    particles: int | None
    jumps: int | None


class Partition(Job, total=False):
    imbalance: float | None
    effort: Literal["fast", "default", "best"] | None
    time_limit: float | None
    targets: Sequence[float] | None
    connected: bool
    two_sided: bool
    node_parts: bool | Path | None
    halo: bool | Path | None
    objective: Literal["cut", "volume", "separator"] | None
    method: Literal["multilevel", "spectral"] | None
    migration_cost: float | None
    fixed: Any
    init: Any


class Order(Job, total=False):
    effort: Literal["fast", "default", "best"] | None
    tree: bool


class Score(Domain, total=False):
    ordering: bool
    truth: Any
    resolution: float | None
    tolerance: float | None


class Compare(Spectral, total=False):
    methods: Sequence[str] | None
    start: Literal["own", "auto"] | None
    truth: Any
    labels: Any
    init: Any


class Convert(Reading, total=False):
    to: str | None
    plot: Path | None


class Generate(TypedDict, total=False):
    n: int | None
    vertices: int | None
    points: int | None
    rows: int | None
    columns: int | None
    k: int | None
    inside: float | None
    outside: float | None
    dimension: int | None
    noise: float | None
    seed: int | None
    to: str | None
    truth: Path | None
    plot: Path | None
    threads: int | None
