"""The owners of nodes and the halo, as arrays in place of files."""

from __future__ import annotations

import csv
import os
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from ._inputs import Array
from ._results import Partition, array_of


def decomposed(run: Callable[[dict[str, Any]], Partition], options: dict[str, Any]) -> Partition:
    """Runs a call in which `node_parts` and `halo` may be True or False."""
    names = {"node_parts": "owners.npy", "halo": "halo.csv"}
    asked = [key for key in names if options.get(key) is True]
    options = {key: value for key, value in options.items() if key not in names or value}
    if not asked:
        return run(options)
    # It takes longer to import than this whole package.
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        paths = {key: os.path.join(folder, names[key]) for key in asked}
        found = run(options | paths)
        if "node_parts" in paths:
            found.node_parts = np.load(paths["node_parts"]).astype(np.int64)
        if "halo" in paths:
            found.halo = _halo(paths["halo"], found.ids)
    return found


def _halo(path: str, ids: Array) -> dict[tuple[int, int], dict[str, Array]]:
    own = {str(item): item for item in ids.tolist()}
    lists: dict[tuple[int, int], dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            kind, text = row["kind"], row["id"]
            item = own.get(text, own.get(text[1:], text)) if kind == "vertex" else int(text)
            lists[int(row["part"]), int(row["neighbor"])][kind].append(item)
    return {
        pair: {kind: array_of(items) for kind, items in kinds.items()}
        for pair, kinds in lists.items()
    }
