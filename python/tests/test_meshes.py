"""Meshes in and out, and their decomposition, checked with meshio."""

import xml.etree.ElementTree as ET

import meshio
import numpy as np
import pandas as pd
import pytest
from scipy import spatial

import cheeger


@pytest.fixture
def solid():
    """Tetrahedra in two physical groups, with the triangles of their hull in a third."""
    points = np.random.default_rng(0).random((120, 3))
    mesh = spatial.Delaunay(points)
    groups = [np.full(len(mesh.convex_hull), 7), 1 + np.arange(len(mesh.simplices)) % 2]
    data = {"gmsh:physical": groups, "gmsh:geometrical": groups}
    cells = [("triangle", mesh.convex_hull), ("tetra", mesh.simplices)]
    return meshio.Mesh(points, cells, cell_data=data)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.vtu", {"binary": False}),
        ("a.vtu", {"compression": None}),
        ("a.vtu", {"header_type": "UInt64"}),
        ("a.vtk", {"binary": False}),
        ("a.vtk", {"binary": True}),
        ("a.vtk", {"file_format": "vtk42"}),
        ("a.msh", {"file_format": "gmsh22"}),
    ],
)
def test_a_file_and_the_mesh_in_memory_give_the_same_parts(solid, name, options, tmp_path):
    solid.write(tmp_path / name, **options)
    expected = cheeger.partition(points=solid.points, cells=solid.cells[1].data, k=5).labels
    for given in (solid, tmp_path / name):
        assert np.array_equal(cheeger.partition(given, 5).labels, expected)


def test_elements_have_weights(solid):
    weights = 1 + 9 * (np.arange(len(solid.cells[1])) < 50)
    found = cheeger.partition(solid, (2, 2), vertex_weights=weights)
    assert np.array_equal(found.part_weights, np.bincount(found.labels, weights))
    assert found.k == 4
    assert found.level_cuts[0] < found.level_cuts[1] == found.cut


def test_owners_and_halos_complete_every_part(solid, tmp_path):
    nodes = solid.cells[1].data
    files = {"node_parts": tmp_path / "n.npy", "halo": tmp_path / "h.csv"}
    found = cheeger.partition(points=solid.points, cells=nodes, k=4, **files)
    parts, owners, halo = found.labels, np.load(files["node_parts"]), pd.read_csv(files["halo"])
    held = {(node, part) for row, part in zip(nodes, parts, strict=True) for node in row}
    assert set(enumerate(owners)) <= held
    expected = {(owners[node], part, "node", node) for node, part in held if owners[node] != part}
    for element, around in enumerate(spatial.Delaunay(solid.points).neighbors):
        others = set(parts[around[around >= 0]]) - {parts[element]}
        expected |= {(parts[element], other, "element", element) for other in others}
    assert sorted(halo.itertuples(index=False, name=None)) == sorted(expected)

    asked = cheeger.partition(solid, 4, node_parts=True, halo=True)
    assert np.array_equal(asked.node_parts, owners)
    sent = halo.query("part == 0 and neighbor == 1 and kind == 'node'").id
    assert np.array_equal(asked.halo[0, 1]["node"], sent)


def test_pieces_keep_groups_and_boundary_through_a_partitioned_gmsh_file(solid, tmp_path):
    first = cheeger.partition(solid, 3, output=tmp_path / "a.msh")
    assert "$PartitionedEntities\n3\n" in (tmp_path / "a.msh").read_text()
    again = cheeger.partition(tmp_path / "a.msh", 3, output=tmp_path / "b.pvtu")
    assert again.edges == first.edges
    groups = []
    for part, piece in enumerate(ET.parse(tmp_path / "b.pvtu").iter("Piece")):
        mesh = meshio.read(tmp_path / piece.get("Source"))
        assert set(np.concatenate(mesh.cell_data["part"])) == {part}
        elements = [set(row) for row in mesh.cells_dict["tetra"]]
        assert len(elements) == again.sizes[part]
        assert all(any(set(face) < own for own in elements) for face in mesh.cells_dict["triangle"])
        groups += mesh.cell_data["gmsh:physical"]
    assert sorted(np.concatenate(groups)) == sorted(np.hstack(solid.cell_data["gmsh:physical"]))


@pytest.mark.parametrize(
    ("kind", "count"),
    [("triangle6", 6), ("quad9", 9), ("tetra10", 10), ("hexahedron20", 20), ("hexahedron27", 27)],
)
def test_quadratic_cells_keep_their_nodes_in_order(kind, count, tmp_path):
    points, cells = np.random.default_rng(0).random((count, 3)), [(kind, [np.arange(count)])]
    meshio.Mesh(points, cells).write(tmp_path / "a.msh", file_format="gmsh22")
    cheeger.partition(tmp_path / "a.msh", 1, output=tmp_path / "a.vtu")
    cheeger.convert(tmp_path / "a.vtu", tmp_path / "b.msh")
    for name in ("a.vtu", "b.msh"):
        back = meshio.read(tmp_path / name, "gmsh" if name == "b.msh" else None)
        assert np.array_equal(back.points[back.cells_dict[kind][0]], points)


def test_a_damaged_grid_is_refused(solid, tmp_path):
    for name in ("a.vtu", "a.vtk"):
        solid.write(tmp_path / name)
        whole = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(whole[: len(whole) // 3])
        with pytest.raises(ValueError, match="again"):
            cheeger.partition(tmp_path / name, 2)
    with pytest.raises(ValueError, match="point 5"):
        cheeger.partition(points=np.eye(3), cells=[[0, 1, 5]], k=1)
