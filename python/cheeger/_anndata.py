"""AnnData as an input: a graph from `obsp`, points from `obsm` and labels from `obs`."""

from __future__ import annotations

from typing import Any

from ._inputs import Source, is_instance, source_of


def is_anndata(value: object) -> bool:
    return is_instance(value, "anndata", "AnnData")


def _entry(data: Any, slot: str, key: str) -> Any:
    entries = getattr(data, slot)
    if key not in entries:
        raise KeyError(f"{slot} has no {key!r}; give one of {list(entries)}")
    return entries[key]


def anndata_source(
    data: Any, as_points: bool, weight: Any, options: dict[str, Any], label_keywords: Any
) -> Source:
    """The graph that scanpy made, or else the principal components, or else X.

    It takes `obsp` and `obsm` out of `options`, and puts columns of `obs` for their names.
    """
    obsp, obsm = options.pop("obsp", None), options.pop("obsm", None)
    if obsp is not None and (obsm is not None or as_points):
        raise TypeError("obsp= names a graph, and obsm= or points= asks for points; give one")
    for keyword in label_keywords:
        if isinstance(column := options.get(keyword), str) and column in data.obs:
            options[keyword] = data.obs[column].astype(object).tolist()
    if obsp is None and obsm is None and not as_points and "connectivities" in data.obsp:
        obsp = "connectivities"
    if obsp is not None:
        source = source_of(_entry(data, "obsp", obsp), None, weight, options)
        source.description = f"obsp[{obsp!r}] of an AnnData"
    else:
        obsm = obsm or ("X_pca" if "X_pca" in data.obsm else "X")
        points = data.X if obsm == "X" else _entry(data, "obsm", obsm)
        source = source_of(None, points, weight, options)
    return source.named(data.obs_names.tolist())
