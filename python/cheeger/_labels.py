"""Labels from memory: a vector, a mapping or Series from ids, or a list of sets of ids."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ._inputs import Array, distinct_texts, is_instance


class Labels:
    """For each row an index into `classes`, the user's own objects, and `names`, their texts."""

    def __init__(self, keyword: str, given: Any, ids: Callable[[], Sequence[Any]]) -> None:
        if is_instance(given, "pandas", "Series"):
            given = _series_by_id(given.astype(object).where(given.notna(), None), ids())
        elif hasattr(given, "to_pylist"):
            given = given.to_pylist()
        if isinstance(given, list | tuple) and given and isinstance(given[0], set | frozenset):
            given = _by_id(keyword, given)
        if isinstance(given, Mapping):
            given = _by_row(keyword, given, ids())
        self.classes, self.indices = _numbered(keyword, given)
        self.names = [
            "" if item is None else str(int(item)) if isinstance(item, bool) else text
            for item, text in zip(self.classes, distinct_texts(self.classes), strict=True)
        ]


def held_marks(held: Any) -> Any:
    """Labels that mark the held vertices, from their ids or from a mask of booleans."""
    if is_instance(held, "pandas", "Series") and held.dtype == bool:
        return held.map({True: 1, False: -1})
    if isinstance(held, Mapping):
        raise TypeError("held is a list of ids, a mask of booleans or a path, not a mapping")
    items = held.tolist() if hasattr(held, "tolist") else held
    items = list(items) if np.iterable(items) else [items]
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        return np.where(items, 1, -1)
    return dict.fromkeys(items, 1)


def masses_of(given: Any, ids: Callable[[], Sequence[Any]]) -> Array:
    """A mass for each row, from a vector, a diagonal matrix, or a mapping or Series from ids."""
    if is_instance(given, "pandas", "Series"):
        given = _series_by_id(given, ids())
    if isinstance(given, Mapping):
        given = _by_row("mass", given, ids())
    if hasattr(given, "tocoo"):
        entries = given.tocoo()
        if np.any(entries.data[entries.row != entries.col]):
            raise ValueError("mass is not diagonal; lump it, as with mass.sum(axis=1)")
        given = given.diagonal()
    try:
        masses = np.ascontiguousarray(given, np.float64)
    except (TypeError, ValueError):
        raise TypeError(
            f"mass is a vector, a mapping from ids or a path, not {given!r:.40}"
        ) from None
    if masses.size != max(masses.shape):
        raise ValueError(f"mass has the shape {masses.shape}; give one mass for each vertex")
    return masses.ravel()


def _series_by_id(series: Any, ids: Sequence[Any]) -> Any:
    """A Series is matched by its index, unless that merely counts rows that have other ids."""
    counts_rows = is_instance(series.index, "pandas", "RangeIndex")
    if series.index.tolist() == list(ids) or counts_rows and not set(series.index) <= set(ids):
        return series.tolist()
    if not series.index.is_unique:
        raise ValueError("the index of the labels repeats an id; give each vertex one label")
    return series.to_dict()


def _by_id(keyword: str, groups: Sequence[Any]) -> dict[Any, int]:
    by_id = {vertex: at for at, group in enumerate(groups) for vertex in group}
    if len(by_id) < sum(map(len, groups)):
        raise ValueError(f"{keyword}: the sets overlap; put each vertex in one")
    return by_id


def _by_row(keyword: str, by_id: Mapping[Any, Any], ids: Sequence[Any]) -> list[Any]:
    rows = {vertex: row for row, vertex in enumerate(ids)}
    labels = [None] * len(ids)
    for vertex, label in by_id.items():
        if vertex not in rows:
            raise ValueError(f"{keyword}: {vertex!r:.60} is not a vertex; use the ids of the input")
        labels[rows[vertex]] = label
    return labels


def _plain(label: Any) -> Any:
    """None for a missing label, and an integer for a whole number, as 2.0 is the part 2."""
    if is_instance(label, "pandas.api.typing", "NAType"):
        return None
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, float):
        return None if label != label else int(label) if label.is_integer() else label
    return label


def is_unknown(label: Any) -> bool:
    return _plain(label) in (None, -1, "-1")


def _numbered(keyword: str, vector: Any) -> tuple[list[Any], Array]:
    if isinstance(vector, set | frozenset) or not np.iterable(vector):
        raise TypeError(f"{keyword} is a vector, a mapping from ids or a path, not {vector!r:.40}")
    if isinstance(vector, np.ndarray) and vector.ndim != 1:
        raise ValueError(f"{keyword} has the shape {vector.shape}; give one label for each vertex")
    if isinstance(vector, np.ndarray) and vector.dtype.kind in "biuf":
        classes, indices = np.unique(vector, return_inverse=True)
        return list(map(_plain, classes.tolist())), indices.astype(np.uint32)
    numbers: dict[Any, int] = {}
    indices = np.array([numbers.setdefault(_plain(v), len(numbers)) for v in vector], np.uint32)
    return list(numbers), indices
