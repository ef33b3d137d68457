"""Estimators for scikit-learn.

>>> from cheeger.sklearn import GraphClustering
>>> from sklearn.datasets import make_moons
>>> X, y = make_moons(400, noise=0.05, random_state=0)
>>> model = GraphClustering(n_clusters=2).fit(X)
>>> len(set(zip(model.labels_, y)))
2
>>> bool(model.predict([[-1, 0]]) != model.predict([[2, 0.5]]))
True
"""

from __future__ import annotations

import os
import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_non_negative,
    column_or_1d,
    validate_data,
)

from . import _native
from ._commands import cluster, spectrum
from ._inputs import Array, coordinates, flat, native_points
from ._labels import is_unknown
from ._pickles import stamped, unstamped

__all__ = ["ClusteringWarning", "GraphClassifier", "GraphClustering", "SpectralEmbedding"]

_SHARED = """
    affinity : "nearest_neighbors" or "precomputed"
        With "precomputed", X is a sparse or dense matrix of similarities, and new samples are
        rows of similarities to the fitted ones. Two directions that differ are averaged.
    n_neighbors : int, optional
        How many nearest points each point is joined to.
    metric : "euclidean" or "cosine", optional
    standardize : bool
        Give each column mean 0 and variance 1 first.
    laplacian : "normalized", "combinatorial" or a power of the degree from 0 to 1
    random_state : int or RandomState, optional
        None is the seed 0, so that fits repeat.
    n_jobs : int, optional
        The number of threads. None and -1 are all cores, and -2 is all but one.
    verbose : bool
        Show progress on standard error.
"""


class ClusteringWarning(UserWarning):
    """Something about the answer that the command would put in a note."""


class _GraphEstimator(BaseEstimator):  # type: ignore[misc]
    """Builds the graph, and carries values from its vertices over to new samples."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if cls.__doc__:
            cls.__doc__ = cls.__doc__.replace("\n    (shared)\n", _SHARED)

    def _keep(self, parameters: dict[str, Any]) -> None:
        for name, value in parameters.items():
            if name != "self":
                setattr(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return stamped(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(unstamped(state))

    def _cluster(self, **keywords: Any) -> Any:
        found = cluster(method=self.method, **{**keywords, **(self.method_params or {})})
        self.confidence_, self.notes_ = found.confidence, found.notes
        for note in found.warnings:
            warnings.warn(note, ClusteringWarning, stacklevel=3)
        return found

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.pairwise = inputs.positive_only = self.affinity == "precomputed"
        inputs.sparse = True
        return tags

    def _validated(self, X: Any, *, reset: bool) -> Any:
        if self.affinity not in ("nearest_neighbors", "precomputed"):
            raise ValueError(
                f'affinity is {self.affinity!r}; give "nearest_neighbors" or "precomputed"'
            )
        precomputed = self.affinity == "precomputed"
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            ensure_min_samples=2 if reset else 1,
        )
        if precomputed:
            check_non_negative(X, f"{type(self).__name__} with precomputed affinities")
        return X if precomputed or sparse.issparse(X) else coordinates(X)

    def _threads(self) -> int | None:
        if self.n_jobs in (None, -1):
            return None
        cores = os.cpu_count() or 1
        return int(self.n_jobs if self.n_jobs >= 0 else max(1, cores + 1 + self.n_jobs))

    def _keywords(self, X: Any) -> dict[str, Any]:
        """The keywords of the call that fits X, which is kept for new samples."""
        X = self._validated(X, reset=True)
        seed = self.random_state
        if not (seed is None or isinstance(seed, Integral)):
            seed = check_random_state(seed).randint(2**31 - 1)
        keywords = {
            "laplacian": self.laplacian,
            "seed": seed,
            "threads": self._threads(),
            "progress": bool(self.verbose),
        }
        self._joining = {
            "neighbors": self.n_neighbors,
            "metric": self.metric,
            "standardize": self.standardize,
        }
        if self.affinity == "precomputed":
            self._points = None
            return {"graph": X, "symmetrize": "mean", **keywords}
        self._points = X
        return {"points": X, **self._joining, **keywords}

    def _carry_values(self, X: Any, values: Any) -> Array:
        """The weighted mean of the neighbours' rows, or zeros for a sample without ties."""
        X = self._validated(X, reset=False)
        if self._points is None:
            totals = np.asarray(X.sum(axis=1, dtype=float)).reshape(-1, 1)
            sums = X @ values
            sums = sums.toarray() if sparse.issparse(sums) else sums
            return np.asarray(sums / np.where(totals > 0, totals, 1))
        values = flat(values.toarray() if sparse.issparse(values) else values, np.float64)
        options = {**self._joining, "threads": self._threads()}
        fitted, new, width = native_points(self._points), native_points(X), values.shape[1]
        means = _native.extend_values(fitted, new, values.reshape(-1), width, options)
        return np.frombuffer(means).reshape(-1, width)

    def _shares(self, X: Any, labels: Array) -> Array:
        indicators = _indicators(labels)
        shares = self._carry_values(X, indicators)
        shares[~shares.any(axis=1)] = np.maximum(indicators.sum(axis=0), 1)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _indicators(labels: Array) -> Any:
    """A column for each cluster. A sample with none has a row of zeros."""
    rows = np.flatnonzero(labels >= 0)
    shape = (len(labels), max(labels.max() + 1, 1))
    return sparse.csr_array((np.ones(len(rows)), (rows, labels[rows])), shape=shape)


class GraphClustering(ClusterMixin, _GraphEstimator):  # type: ignore[misc]
    """Finds the natural groups, in place of `sklearn.cluster.SpectralClustering`.

    Parameters
    ----------
    n_clusters : int, optional
        None finds it, and it may be 1.
    resolution : float, optional
        Without n_clusters: above 1 gives more clusters, and below 1 fewer.
    min_size, max_size : int, optional
        Limits on the samples in a cluster.
    outliers : bool
        Give -1 to the samples that belong to no cluster.
    hierarchy : bool
        Keep nested clusterings too.
    method : str, optional
        A method of `cheeger.cluster`.
    method_params : dict, optional
        Further keywords of `cheeger.cluster`, such as `{"starts": 10}`.
    (shared)

    Attributes
    ----------
    labels_ : the cluster of each sample
    n_clusters_ : the number of clusters
    representatives_ : the index of the most typical sample of each cluster
    confidence_ : how surely each sample belongs to its cluster, from 0 to 1
    hierarchy_ : with `hierarchy`, a column of labels for each level, from fine to coarse
    notes_ : the notes of the run. Those on the answer are also a `ClusteringWarning`.
    """

    resolution: float | None = None
    min_size: int | None = None
    max_size: int | None = None
    outliers = hierarchy = False
    _degrees: Array | None = None

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        resolution: float | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        outliers: bool = False,
        hierarchy: bool = False,
        method: str | None = None,
        method_params: dict[str, Any] | None = None,
        affinity: str = "nearest_neighbors",
        n_neighbors: int | None = None,
        metric: str | None = None,
        standardize: bool = False,
        laplacian: str | float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Clusters the samples. `y` is ignored."""
        own = ("resolution", "min_size", "max_size", "outliers", "hierarchy")
        keywords = {**self._keywords(X), **{name: getattr(self, name) for name in own}}
        found = self._cluster(k=self.n_clusters, **keywords)
        self.labels_, self.n_clusters_ = found.labels, found.k
        self.representatives_, self.hierarchy_ = found.representatives, found.hierarchy
        if self._points is None:
            self._degrees = np.asarray(keywords["graph"].sum(axis=1, dtype=float)).reshape(-1, 1)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The share of each new sample's ties that goes to each cluster.

        A sample without ties to any gets the shares of the clusters among the fitted samples.
        """
        check_is_fitted(self, "labels_")
        return self._shares(X, self.labels_)

    def novelty(self, X: Any) -> Array:
        """How many times further each new sample lies from its neighbours than they from theirs.

        It is about 1 inside a cluster, and grows outside. With precomputed affinities it is the
        neighbours' mean total over the sample's own, and infinite without ties.
        """
        check_is_fitted(self, "labels_")
        if self._points is not None:
            fitted, new = native_points(self._points), self._validated(X, reset=False)
            options = {**self._joining, "threads": self._threads()}
            return np.frombuffer(_native.novelty(fitted, native_points(new), options))
        if self._degrees is None:
            raise ValueError("this model was stored without its degrees; fit it again")
        usual = self._carry_values(X, self._degrees)[:, 0]
        own = np.asarray(self._validated(X, reset=False).sum(axis=1, dtype=float)).ravel()
        return np.asarray(np.divide(usual, own, out=np.full(len(own), np.inf), where=own > 0))

    def predict(self, X: Any) -> Array:
        """The cluster that each new sample is tied to most, or -1 if it has no ties."""
        check_is_fitted(self, "labels_")
        if self._points is None:
            shares = self._carry_values(X, _indicators(self.labels_))
            return np.where(shares.any(axis=1), shares.argmax(axis=1), -1)
        labels = _native.extend_labels(
            native_points(self._points),
            native_points(self._validated(X, reset=False)),
            self.labels_.astype(np.uint32),
            {**self._joining, "threads": self._threads()},
        )
        return np.frombuffer(labels, np.int32).astype(np.int64)


class GraphClassifier(ClassifierMixin, _GraphEstimator):  # type: ignore[misc]
    """Spreads a few labels over all samples, in place of `LabelSpreading`. -1 is unlabelled.

    Parameters
    ----------
    method : str, optional
        A method of `cheeger.cluster`.
    method_params : dict, optional
        Further keywords of `cheeger.cluster`, such as `{"tau": 0.1}`.
    (shared)

    Attributes
    ----------
    classes_ : the classes, without -1
    transduction_ : the class of each fitted sample, or -1 if no label reaches it
    confidence_ : how surely each sample belongs to its class, from 0 to 1
    notes_ : the notes of the run. Those on the answer are also a `ClusteringWarning`.

    Examples
    --------
    >>> from cheeger.sklearn import GraphClassifier
    >>> X = [[0], [1], [2], [20], [21], [22]]
    >>> GraphClassifier(n_neighbors=2).fit(X, [7, -1, -1, -1, -1, 9]).transduction_
    array([7, 7, 7, 9, 9, 9])
    """

    def __init__(
        self,
        *,
        method: str | None = None,
        method_params: dict[str, Any] | None = None,
        affinity: str = "nearest_neighbors",
        n_neighbors: int | None = None,
        metric: str | None = None,
        standardize: bool = False,
        laplacian: str | float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any) -> Self:
        """Gives a class to each sample whose `y` is -1, or among names is missing."""
        keywords = self._keywords(X)
        if y is None:
            raise ValueError("GraphClassifier requires y to be passed, but the target y is None")
        if isinstance(y, list) and any(isinstance(label, str) for label in y):
            # NumPy would turn a -1 or a NaN among names into text.
            y = np.array(y, object)
        y = column_or_1d(y, warn=True)
        check_consistent_length(keywords.get("points", keywords.get("graph")), y)
        known = y != -1 if y.dtype.kind in "biuf" else ~np.array([*map(is_unknown, y.tolist())])
        if not known.any():
            raise ValueError("every y is -1; give at least one sample of each class its label")
        check_classification_targets(y[known])
        labels = np.full(len(y), -1)
        self.classes_, labels[known] = np.unique(y[known], return_inverse=True)
        self._labels = self._cluster(labels=labels, **keywords).labels
        self.transduction_ = self.classes_[self._labels]
        if (unreached := self._labels < 0).any():
            kind = np.result_type(y, np.int8) if y.dtype.kind in "iuf" else object
            self.transduction_ = np.where(unreached, -1, self.transduction_.astype(kind))
        return self

    def predict_proba(self, X: Any) -> Array:
        """The share of each new sample's ties that goes to each class.

        A sample without ties gets the shares of the classes among the fitted samples.
        """
        check_is_fitted(self, "transduction_")
        return self._shares(X, self._labels)

    def predict(self, X: Any) -> Array:
        """The class that each new sample is tied to most."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class SpectralEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _GraphEstimator):  # type: ignore[misc]
    """Laplacian eigenmaps, in place of `sklearn.manifold.SpectralEmbedding`, with `transform`.

    Parameters
    ----------
    n_components : int
        The number of eigenvectors after the constant one.
    tolerance : float, optional
        The largest residual of an eigenpair, relative to its eigenvalue.
    (shared)

    Attributes
    ----------
    embedding_ : the coordinates of each fitted sample
    eigenvalues_ : the eigenvalue of each coordinate

    Examples
    --------
    >>> from cheeger.sklearn import SpectralEmbedding
    >>> SpectralEmbedding(n_components=3).fit_transform(numpy.eye(30, 20).cumsum(0)).shape
    (30, 3)
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        tolerance: float | None = None,
        affinity: str = "nearest_neighbors",
        n_neighbors: int | None = None,
        metric: str | None = None,
        standardize: bool = False,
        laplacian: str | float | None = "normalized",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Embeds the samples. `y` is ignored."""
        if not isinstance(self.n_components, int | np.integer) or self.n_components < 1:
            raise ValueError(f"n_components is {self.n_components!r}; give an integer from 1")
        found = spectrum(k=self.n_components + 1, tolerance=self.tolerance, **self._keywords(X))
        self.embedding_, self.eigenvalues_ = found.eigenvectors[:, 1:], found.eigenvalues[1:]
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Embeds the samples, and returns their coordinates."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> Array:
        """Places each new sample at the weighted mean of its neighbours."""
        check_is_fitted(self, "embedding_")
        return self._carry_values(X, self.embedding_)
