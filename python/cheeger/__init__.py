"""Finds the cuts and groups in a graph, and says how good the answer is.

Each function is the command of the same name, and its keywords are the command's flags.

>>> import cheeger
>>> grid = cheeger.generate("grid", rows=4, columns=10).graph
>>> cheeger.bisect(grid).cut
4.0

`cheeger.sklearn` has the estimators, and `cheeger.tl` writes into AnnData.
NetworkX takes `backend="cheeger"`.
"""

from . import tl
from ._commands import (
    bisect,
    cluster,
    compare,
    convert,
    generate,
    order,
    partition,
    score,
    spectrum,
)
from ._native import VERSION as __version__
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
)

__all__ = [
    "Bisection",
    "Clustering",
    "Comparison",
    "Dataset",
    "Ordering",
    "Partition",
    "Result",
    "Score",
    "Spectrum",
    "__version__",
    "bisect",
    "cluster",
    "compare",
    "convert",
    "generate",
    "order",
    "partition",
    "score",
    "spectrum",
    "tl",
]
