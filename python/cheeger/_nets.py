"""Turns a netlist in memory into the flat arrays that Rust reads."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from ._inputs import Nets, Source, flat, is_path, is_sparse, is_table, sound, source_of


def netlist_source(nets: Any, net_weights: Any, options: dict[str, Any]) -> Source:
    """The input of a call with `nets=`. It may add to `options` how that is to be read."""
    if options.get("as_") is not None or is_path(nets):
        raise TypeError("nets= takes nets in memory; give a file, or use as_=, without it")
    if is_table(nets):
        if net_weights is not None:
            raise TypeError("a table brings its own net weights, in a column named weight")
        options["as_"] = "pins"
        return source_of(nets, None, "weight", options)
    if isinstance(nets, np.ndarray) and nets.ndim == 2 and np.isin(nets, (0, 1)).all():
        source = _pins(np.nonzero(nets), nets.shape)
    elif is_sparse(nets):
        if len(nets.shape) != 2:
            raise ValueError(
                "an incidence matrix has a row for each net and a column for each cell"
            )
        source = _pins(sound(nets).tocsr().nonzero(), nets.shape)
    else:
        source = _lists(nets, options.get("vertex_weights"))
    if net_weights is not None:
        if isinstance(net_weights, Mapping) and isinstance(nets, Mapping):
            net_weights = [net_weights.get(name, 1) for name in nets]
        source.net_weights = flat(net_weights, np.float64).reshape(-1)
    return source


def _pins(pins: tuple[Any, ...], shape: tuple[int, ...]) -> Source:
    """From the net and the cell of each pin, by ascending net."""
    nets, cells = pins
    offsets = np.searchsorted(nets, np.arange(shape[0] + 1))
    return Source("", nets=Nets(flat(offsets, np.int64), flat(cells, np.int64), shape[1]))


def _lists(nets: Any, vertex_weights: Any) -> Source:
    """Cells ascend if all are integers, and otherwise come in order of appearance."""
    if isinstance(nets, np.ndarray) and nets.dtype.kind == "f":
        raise ValueError("a dense incidence matrix holds only 0 and 1; pass matrix != 0")
    try:
        given = list(nets.values() if isinstance(nets, Mapping) else nets)
        if any(isinstance(net, str | bytes) for net in given):
            raise TypeError("a net is a text")
        lists = [net.tolist() if isinstance(net, np.ndarray) else list(net) for net in given]
        cells = list(dict.fromkeys(chain.from_iterable(lists)))
    except TypeError as error:
        raise TypeError(
            f"nets are lists of cells, an incidence matrix or a table of pins ({error!s:.80})"
        ) from None
    if all(isinstance(cell, int | np.integer) for cell in cells):
        cells = sorted(map(int, cells))
        # A weight for each of the cells 0, 1, 2 … also counts those that are in no net.
        count = len(vertex_weights) if np.ndim(vertex_weights) else 0
        if count > max(cells, default=-1) and min(cells, default=0) >= 0:
            cells = list(range(count))
    number = {cell: at for at, cell in enumerate(cells)}.__getitem__
    pins = np.fromiter(map(number, chain.from_iterable(lists)), np.int64)
    offsets = np.cumsum([0, *map(len, lists)], dtype=np.int64)
    return Source("", nets=Nets(offsets, pins, len(cells))).named(cells)
