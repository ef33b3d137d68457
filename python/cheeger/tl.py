"""Tools that write their result into an AnnData, in the manner of `scanpy.tl`."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _commands

__all__ = ["cluster", "leiden"]


def cluster(
    adata: Any,
    k: int | None = None,
    *,
    key_added: str = "cluster",
    copy: bool = False,
    **options: Any,
) -> Any:
    """Runs `cheeger.cluster`, whose keywords it takes, and stores the result.

    `obs[key_added]` gets the clusters as categories, from "0" for the largest, or the names of
    known classes. `obs[key_added + "_confidence"]` gets the confidence, and `uns[key_added]` what
    ran. It returns the changed copy if `copy` is set, and otherwise nothing.
    """
    adata = adata.copy() if copy else adata
    _store(adata, key_added, _commands.cluster(adata, k, **options))
    return adata if copy else None


def leiden(
    adata: Any,
    resolution: float = 1,
    *,
    restrict_to: tuple[str, list[str]] | None = None,
    random_state: int = 0,
    key_added: str = "leiden",
    adjacency: Any = None,
    use_weights: bool = True,
    n_iterations: int | None = None,
    neighbors_key: str | None = None,
    copy: bool = False,
    **options: Any,
) -> Any:
    """Leiden communities of the cells, with the keywords of `scanpy.tl.leiden` and of `cluster`.

    A negative `n_iterations` goes on until the modularity stops rising.
    """
    adata = adata.copy() if copy else adata
    if neighbors_key is not None:
        options["obsp"] = adata.uns[neighbors_key]["connectivities_key"]
    options.update(method="leiden", resolution=resolution, seed=random_state)
    options["unweighted"] = not use_weights
    if restrict_to is None:
        data = adata if adjacency is None else adjacency
        _store(adata, key_added, _iterated(data, n_iterations, options))
        return adata if copy else None

    column, groups = restrict_to
    old = adata.obs[column].astype(str)
    if missing := set(groups) - set(old):
        raise ValueError(f"obs[{column!r}] has no {sorted(missing)}; give some of its categories")
    chosen = old.isin(groups).to_numpy()
    data = adata[chosen].copy() if adjacency is None else adjacency[chosen][:, chosen]
    found = _iterated(data, n_iterations, options)
    key_added += "_R" if key_added == "leiden" else ""
    old[chosen] = [f"{'-'.join(groups)},{name}" for name in _categories(found)]
    adata.obs[key_added] = old.astype("category")
    adata.uns[key_added] = _record(found)
    return adata if copy else None


def _iterated(data: Any, iterations: int | None, options: dict[str, Any]) -> Any:
    if iterations is None or iterations > 0:
        return _commands.cluster(data, steps=iterations, **options)
    found = _commands.cluster(data, **options)
    while True:
        again = _commands.cluster(data, **{**options, "init": found.indices})
        if again.energy_history[-1] >= found.energy_history[-1] - 1e-12:
            return found
        found = again


def _categories(found: Any) -> Any:
    import pandas as pd

    if found.classes is not None:
        return pd.Categorical.from_codes(found.indices, list(map(str, found.classes)))
    ranks = np.argsort(np.argsort(-found.sizes, kind="stable"))
    codes = np.where(found.indices < 0, -1, ranks[found.indices])
    return pd.Categorical.from_codes(codes, list(map(str, range(found.k))))


def _record(found: Any) -> dict[str, Any]:
    record = {"params": {"method": found.method, **found.parameters}, "objective": found.objective}
    return record if found.modularity is None else {**record, "modularity": found.modularity}


def _store(adata: Any, key: str, found: Any) -> None:
    adata.obs[key] = _categories(found)
    adata.obs[f"{key}_confidence"] = found.confidence
    adata.uns[key] = _record(found)
