"""Turns a finite-element mesh in memory into a grid that Rust reads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._inputs import Array, Source, is_instance

# By dimension, meshio's name for each type of cell and VTK's number for it.
_TYPES: list[dict[str, int]] = [
    {"vertex": 1},
    {"line": 3, "line3": 21},
    {"triangle": 5, "quad": 9, "polygon": 7, "triangle6": 22, "quad8": 23, "quad9": 28},
    {"tetra": 10, "hexahedron": 12, "wedge": 13, "pyramid": 14, "tetra10": 24}
    | {"hexahedron20": 25, "wedge15": 26, "pyramid13": 27, "hexahedron27": 29, "wedge18": 32},
]
# The other orders of a shape, whose corners come first.
_HIGHER: list[dict[str, int]] = [
    {},
    {"line": 68, "curve": 68},
    {"triangle": 69, "quad": 70, "quadrilateral": 70},
    {"tetra": 71, "tetrahedron": 71, "hexahedron": 72, "wedge": 73, "pyramid": 74},
]
_FLAT = {2: "line", 3: "triangle", 4: "quad", 6: "triangle6", 8: "quad8", 9: "quad9"}
_SOLID = {4: "tetra", 5: "pyramid", 6: "wedge", 8: "hexahedron", 10: "tetra10"}
_SOLID |= {20: "hexahedron20", 27: "hexahedron27"}


def is_mesh(value: object) -> bool:
    return is_instance(value, "meshio", "Mesh")


def mesh_source(mesh: Any, points: Any, cells: Any, weights: Any) -> Source:
    """The input of a call with a `meshio.Mesh`, or with `points=` and `cells=`."""
    data: Mapping[str, Any] = {}
    if is_mesh(mesh) and points is None and cells is None:
        points, data = mesh.points, mesh.cell_data
        cells = [(block.type, block.data) for block in mesh.cells]
    elif mesh is not None or points is None:
        raise TypeError("give a meshio.Mesh alone, or points= with cells=")
    points = np.asarray(points, float)
    if points.ndim != 2 or not 1 <= points.shape[1] <= 3:
        raise ValueError("the points of a mesh have a row each, of one to three coordinates")
    points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
    blocks = [(*_kind(name), nodes) for name, nodes in _blocks(cells, points)]
    widths = np.concatenate([np.full(len(nodes), nodes.shape[1]) for *_, nodes in blocks])
    dimensions, types = np.repeat(
        [block[:2] for block in blocks], [len(nodes) for *_, nodes in blocks], axis=0
    ).T
    fields = {}
    if "gmsh:physical" in data:
        fields["gmsh:physical"] = np.concatenate(data["gmsh:physical"]).reshape(len(types), -1)
    if weights is not None:
        fields["cheeger:weights"] = _weights(weights, data, dimensions == dimensions.max())

    def section(head: str, values: Any, dtype: str) -> list[bytes]:
        return [f"\n{head}\n".encode(), np.asarray(values, dtype).tobytes()]

    head = f"CELLS {len(types) + 1} {widths.sum()}\nOFFSETS vtktypeint64"
    nodes = np.concatenate([nodes.ravel() for *_, nodes in blocks])
    pieces = [b"# vtk DataFile Version 5.1\nmesh\nBINARY\nDATASET UNSTRUCTURED_GRID"]
    pieces += section(f"POINTS {len(points)} double", points, ">f8")
    pieces += section(head, np.append(0, widths.cumsum()), ">i8")
    pieces += section("CONNECTIVITY vtktypeint64", nodes, ">i8")
    pieces += section(f"CELL_TYPES {len(types)}", types, ">i4")
    pieces += [f"\nCELL_DATA {len(types)}\nFIELD data {len(fields)}".encode()]
    for name, values in fields.items():
        pieces += section(f"{name} {values.shape[1]} {len(values)} double", values, ">f8")
    return Source("a mesh", file=("mesh.vtk", np.frombuffer(b"".join(pieces), np.uint8)))


def _kind(name: str) -> tuple[int, int]:
    """The dimension and VTK's number of a type of cell."""
    shape = name.lower().removeprefix("vtk_lagrange_").rstrip("0123456789")
    for tables, key in ((_TYPES, name), (_HIGHER, shape)):
        for dimension, table in enumerate(tables):
            if key in table:
                return dimension, table[key]
    raise ValueError(f"cells of type {name!r:.40} are not read; split them into simpler ones")


def _blocks(cells: Any, points: Array) -> list[tuple[str, Array]]:
    """Each type with its cells, from a mapping, pairs, or one array of no stated type."""
    pairs = list(cells.items()) if isinstance(cells, Mapping) else cells
    is_named = len(pairs) > 0 and len(pairs[0]) == 2 and isinstance(pairs[0][0], str)
    blocks = []
    for name, given in pairs if is_named else [("", cells)]:
        if len(given) == 0:
            continue
        if name.startswith("polyhedron"):
            raise ValueError("polyhedra are not read; split them into tetrahedra")
        nodes = np.asarray(given)
        if nodes.ndim != 2 or nodes.dtype.kind not in "iu":
            raise ValueError("cells are rows of integers: the numbers of their points, from 0")
        blocks.append((name or _inferred(nodes, points), nodes))
    if not blocks:
        raise ValueError("the mesh has no cells; give its points alone as points=")
    return blocks


def _inferred(nodes: Array, points: Array) -> str:
    """The type of cells with this many nodes, unless that is in doubt."""
    width, is_flat = nodes.shape[1], len(points) == 0 or np.ptp(points, axis=0).min() == 0
    flat, solid = _FLAT.get(width), None if is_flat else _SOLID.get(width)
    if flat and solid and width == 4:
        # Tetrahedra share triples of nodes, and the quadrangles of a surface never do.
        triples = np.sort(nodes)[:, [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]].reshape(-1, 3)
        triples = triples[np.lexsort(triples.T)]
        return solid if (triples[1:] == triples[:-1]).all(axis=1).any() else flat
    # The middle of one cell's side is never the corner of another.
    if flat and solid and not np.isin(nodes[:, : width // 2], nodes[:, width // 2 :]).any():
        flat = solid = None
    if name := solid or flat:
        return name
    raise ValueError(f"cells of {width} points need their type, as in cells={{'wedge': array}}")


def _weights(weights: Any, data: Mapping[str, Any], is_element: Array) -> Array:
    """A row of weights for each cell, from those of all cells or of the highest dimension."""
    if isinstance(weights, str):
        if weights not in data:
            raise ValueError(f"the mesh has no cell data {weights!r:.40}; check vertex_weights=")
        weights = np.concatenate(data[weights])
    given = np.asarray(weights, float)
    if given.ndim not in (1, 2) or len(given) not in (len(is_element), is_element.sum()):
        raise ValueError(
            f"give a weight, or a row of them, for each of {is_element.sum()} elements"
        )
    given = given.reshape(len(given), -1)
    rows = np.zeros((len(is_element), given.shape[1]))
    rows[is_element | (len(given) == len(rows))] = given
    return rows
