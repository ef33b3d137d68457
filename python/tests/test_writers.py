"""Other libraries write seeded random data in their usual ways, and read what we write."""

import igraph
import meshio
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pytest
import scipy.io
from PIL import Image
from scipy import sparse, spatial

import cheeger


@pytest.fixture(params=[0, 1])
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def graph(rng):
    graph = nx.connected_watts_strogatz_graph(30, 4, 0.3, seed=int(rng.integers(99)))
    for _, _, data in graph.edges(data=True):
        data["weight"] = int(rng.integers(1, 9000)) / 4
    return nx.relabel_nodes(graph, lambda v: f"né{v}")


def edges_of(graph):
    return {frozenset((u, v)): w for u, v, w in graph.edges(data="weight")}


def edges_read(source, **options):
    read = cheeger.convert(source, **options)
    entries, ids = read.graph.tocoo(), read.ids.tolist()
    triples = zip(entries.row, entries.col, entries.data, strict=True)
    return {frozenset((ids[u], ids[v])): w for u, v, w in triples}


def same_graph(first, second):
    return first.graph.shape == second.graph.shape and abs(first.graph - second.graph).max() < 1e-6


TABLE_WRITERS = {
    "plain.csv": lambda frame, path: frame.to_csv(path, index=False),
    "indexed.csv.gz": lambda frame, path: frame.to_csv(path),
    "german.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
    "wide.txt": lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16", index=False),
    "quoted.csv": lambda frame, path: frame.to_csv(path, quoting=1, encoding="utf-8-sig"),
    "pandas.xlsx": lambda frame, path: frame.to_excel(path),
    "pandas.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=7),
    "gzip.parquet": lambda frame, path: frame.to_parquet(path, compression="gzip", index=True),
    "pandas.feather": lambda frame, path: frame.to_feather(path),
    "coded.parquet": lambda frame, path: frame.astype({frame.columns[0]: "category"}).to_parquet(
        path
    ),
    "polars.csv": lambda frame, path: pl.from_pandas(frame).write_csv(path),
    "polars.parquet": lambda frame, path: pl.from_pandas(frame).write_parquet(path),
    "polars.arrow": lambda frame, path: pl.from_pandas(frame).write_ipc(path, compression="zstd"),
    "polars.arrows": lambda frame, path: pl.from_pandas(frame).write_ipc_stream(path),
}


@pytest.mark.parametrize("name", TABLE_WRITERS)
def test_tables_of_edges_and_of_points(name, graph, rng, tmp_path):
    TABLE_WRITERS[name](nx.to_pandas_edgelist(graph), tmp_path / name)
    assert edges_read(tmp_path / name) == edges_of(graph)
    points, names = rng.normal(size=(40, 3)), [f"c{v}" for v in range(40)]
    frame = pd.DataFrame({"customer_id": names, **dict(zip("abc", points.T, strict=True))})
    TABLE_WRITERS[name](frame, tmp_path / name)
    read = cheeger.convert(tmp_path / name)
    assert same_graph(read, cheeger.convert(points=points))
    assert read.ids.tolist() == names


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_every_kind_of_table_is_taken_one_way(kind, graph, rng):
    assert edges_read(kind(nx.to_pandas_edgelist(graph).to_dict("list"))) == edges_of(graph)
    points, ids = rng.normal(size=(40, 2)), (rng.permutation(40) * 1000).tolist()
    columns = {"customer_id": ids, "a": points[:, 0].tolist(), "b": points[:, 1].tolist()}
    for table in (columns, {"customer_id": ids, "embedding": points.tolist()}):
        read = cheeger.convert(points=kind(table))
        assert same_graph(read, cheeger.convert(points=points))
        assert read.ids.tolist() == ids and "customer_id" in read.read_as
    columns["a"][3], points[3, 0] = None, np.delete(points[:, 0], 3).mean()
    filled = cheeger.convert(points=kind(columns), missing="mean")
    assert same_graph(filled, cheeger.convert(points=points))
    assert cheeger.bisect(points=kind(columns), missing="drop").labels[3] == -1
    with pytest.raises(ValueError, match="missing"):
        cheeger.convert(points=kind(columns))


def test_the_summary_says_when_the_index_gives_the_ids(rng):
    frame = pd.DataFrame({"id": range(9), "x": rng.random(9)}, index=list("abcdefghi"))
    read = cheeger.convert(points=frame)
    assert read.ids.tolist() == list("abcdefghi") and read.read_as.endswith("the index")


@pytest.mark.parametrize(
    "kind", [pl.List(pl.Float32), pl.Array(pl.Float32, 5), pl.List(pl.Float64)]
)
def test_a_column_of_lists_is_an_embedding(kind, rng, tmp_path):
    points = rng.normal(size=(50, 5)).astype("f4")
    frame = pl.DataFrame({"year": range(1950, 2000), "v": pl.Series(points.tolist(), dtype=kind)})
    frame.write_parquet(tmp_path / "a.parquet", row_group_size=20)
    assert same_graph(cheeger.convert(tmp_path / "a.parquet"), cheeger.convert(points=points))
    with pytest.raises(ValueError, match="one length"):
        cheeger.convert(points=pl.DataFrame({"v": [[1.0, 2.0], [3.0]]}))


@pytest.mark.parametrize("end", ["parquet", "arrow"])
def test_a_damaged_table_is_read_or_refused(end, graph, rng, tmp_path):
    path = tmp_path / f"a.{end}"
    cheeger.convert(graph, path)
    path.write_bytes(path.read_bytes()[: -int(rng.integers(1, 200))])
    with pytest.raises(ValueError, match="not sound"):
        cheeger.convert(path)


@pytest.mark.parametrize(
    ("end", "write"),
    [
        ("edgelist", nx.write_edgelist),
        ("edges", nx.write_weighted_edgelist),
        ("gml", nx.write_gml),
        ("graphml", nx.write_graphml),
        ("gexf", nx.write_gexf),
        ("net", nx.write_pajek),
    ],
)
def test_networkx_writes(end, write, graph, tmp_path):
    write(graph, tmp_path / f"a.{end}")
    options = {"ids": "label"} if end == "net" else {}
    assert edges_read(tmp_path / f"a.{end}", **options) == edges_of(graph)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("end", ["ncol", "gml", "graphml", "net"])
def test_igraph_writes_and_reads(end, graph, tmp_path):
    path, weights = str(tmp_path / f"a.{end}"), sorted(edges_of(graph).values())
    plain = nx.relabel_nodes(graph, lambda name: name.replace("é", ""))
    igraph.Graph.from_networkx(plain, vertex_attr_hashable="name").write(path)
    assert sorted(edges_read(path).values()) == weights
    cheeger.convert(plain, path)
    assert sorted(igraph.Graph.Read(path).es["weight"]) == weights


@pytest.mark.parametrize(
    ("end", "read"),
    [
        ("edges", nx.read_weighted_edgelist),
        ("gml", nx.read_gml),
        ("graphml", nx.read_graphml),
        ("gexf", nx.read_gexf),
        ("net", nx.read_pajek),
        ("csv", lambda path: nx.from_pandas_edgelist(pd.read_csv(path), edge_attr=True)),
        ("parquet", lambda path: nx.from_pandas_edgelist(pd.read_parquet(path), edge_attr=True)),
        ("arrow", lambda path: nx.from_pandas_edgelist(pd.read_feather(path), edge_attr=True)),
    ],
)
def test_networkx_and_pandas_read(end, read, graph, tmp_path):
    cheeger.convert(graph, tmp_path / f"a.{end}")
    assert edges_of(read(tmp_path / f"a.{end}")) == edges_of(graph)


def test_polars_and_arrow_read_results(graph, tmp_path):
    for name, read in (("a.parquet", pl.read_parquet), ("a.arrow", pyarrow.feather.read_table)):
        found = cheeger.partition(graph, k=3, output=tmp_path / name)
        table = pl.DataFrame(read(tmp_path / name))
        assert table["id"].to_list() == list(graph)
        assert table["part"].to_list() == found.labels.tolist()


def test_scipy_writes_and_reads(graph, tmp_path):
    matrix = nx.to_scipy_sparse_array(graph)
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix, symmetry="general")
    scipy.io.mmwrite(tmp_path / "b.mtx", matrix.toarray())
    sparse.save_npz(tmp_path / "c.npz", matrix.tocoo())
    for name in ("a.mtx", "b.mtx", "c.npz"):
        assert abs(cheeger.convert(tmp_path / name).graph - matrix).max() == 0
    for name, read in (("d.mtx", scipy.io.mmread), ("d.npz", sparse.load_npz)):
        cheeger.convert(matrix, tmp_path / name)
        assert abs(read(tmp_path / name) - matrix).max() == 0


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("version", ["gmsh22", "gmsh"])
def test_meshio_writes_gmsh_and_reads_vtu(version, binary, rng, tmp_path):
    solid = spatial.Delaunay(rng.random((25, 3)))
    mesh = meshio.Mesh(solid.points, [("tetra", solid.simplices)])
    meshio.write(tmp_path / "a.msh", mesh, file_format=version, binary=binary)
    found = cheeger.partition(tmp_path / "a.msh", k=2, output=tmp_path / "a.vtu")
    assert found.edges == (solid.neighbors >= 0).sum() // 2
    back = meshio.read(tmp_path / "a.vtu")
    assert np.array_equal(back.cells_dict["tetra"], solid.simplices)
    assert np.array_equal(back.cell_data["part"][0], found.labels)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("end", "options"),
    [("obj", {}), ("off", {})]
    + [(end, {"binary": binary}) for end in ("ply", "stl") for binary in (False, True)],
)
def test_meshio_writes_and_reads_surfaces(end, options, rng, tmp_path):
    points = rng.normal(size=(30, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    faces = spatial.ConvexHull(points).simplices
    meshio.write(tmp_path / f"a.{end}", meshio.Mesh(points, [("triangle", faces)]), **options)
    read = cheeger.convert(tmp_path / f"a.{end}", tmp_path / f"b.{end}", unweighted=True)
    assert (read.vertices, read.edges) == (30, 3 * 30 - 6)
    back = meshio.read(tmp_path / f"b.{end}")
    assert np.allclose(back.points[back.cells_dict["triangle"]], points[faces], atol=1e-6)


def test_openpyxl_writes_sheets(graph, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Remarks on the survey"])
    for name in ("first", "second"):
        sheet = book.create_sheet(name)
        for row in (["Ties"], [], ["From", "To", "Weight"], *graph.edges(data="weight")):
            sheet.append(row)
        book.save(tmp_path / f"{name}.xlsx")
    assert edges_read(tmp_path / "first.xlsx") == edges_of(graph)
    assert edges_read(tmp_path / "second.xlsx", sheet="second") == edges_of(graph)
    with pytest.raises(ValueError, match="with sheet"):
        cheeger.convert(tmp_path / "second.xlsx")


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [("a.png", mode, {}) for mode in ("L", "P", "RGB", "RGBA")]
    + [("a.jpg", "L", {}), ("a.jpg", "RGB", {"progressive": True})],
)
def test_pillow_writes_images_and_reads_labels(name, mode, options, rng, tmp_path):
    truth = np.tile(np.arange(16) >= 8, (12, 1))
    grey = (200 * truth + rng.integers(9, size=truth.shape)).astype("u1")
    Image.fromarray(grey).convert(mode).save(tmp_path / name, **options)
    cheeger.bisect(tmp_path / name, output=tmp_path / "sides.png")
    sides = np.asarray(Image.open(tmp_path / "sides.png"))
    assert np.array_equal(sides != sides[0, 0], truth)
    np.save(tmp_path / "mask.npy", np.asfortranarray(truth))
    found = cheeger.score(tmp_path / name, tmp_path / "sides.png", truth=tmp_path / "mask.npy")
    assert found.accuracy == 1
