"""Every form of one graph gives its answer, and bad input gives a message."""

import copy

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import cheeger

KARATE = nx.karate_club_graph()
MATRIX = nx.to_scipy_sparse_array(KARATE, dtype=float)
EXPECTED = np.linalg.eigvalsh(nx.laplacian_matrix(KARATE).toarray())[:4]


def has_karate_spectrum(graph, **options):
    return np.allclose(cheeger.spectrum(graph, k=4, **options).eigenvalues, EXPECTED)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("dtype", ["u1", "i4", "f4", "f8"])
def test_sparse_formats(layout, kind, dtype):
    assert has_karate_spectrum(getattr(sparse, f"{layout}_{kind}")(MATRIX.astype(dtype)))


@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_unsorted_repeats_add_up_and_stay_as_they_were(index):
    entries = sparse.coo_array(MATRIX)
    rows, columns = (np.repeat(ends, entries.data.astype(int)) for ends in entries.coords)
    order = np.lexsort((np.random.default_rng(0).random(len(rows)), rows))
    matrix = sparse.csr_array(MATRIX.shape)
    matrix.indptr = np.searchsorted(rows[order], np.arange(35)).astype(index)
    matrix.indices, matrix.data = columns[order].astype(index), np.ones(len(rows))
    before = copy.deepcopy(matrix)
    assert has_karate_spectrum(matrix)
    assert has_karate_spectrum(sparse.coo_array((matrix.data, (rows, columns))))
    for part in ("indptr", "indices", "data"):
        assert np.array_equal(getattr(matrix, part), getattr(before, part))


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "u8", "f2", "f4", ">f8", "g", "O"])
def test_dense_types_and_strides(dtype):
    dense = MATRIX.toarray().astype(dtype)
    assert has_karate_spectrum(np.asfortranarray(dense))
    assert has_karate_spectrum(dense.repeat(2, axis=1)[::-1, ::-2])


def test_laplacians_patterns_and_directions():
    assert has_karate_spectrum(nx.laplacian_matrix(KARATE))
    assert has_karate_spectrum(sparse.triu(MATRIX), symmetrize="max")
    pattern = cheeger.spectrum(KARATE, weight=None).algebraic_connectivity
    for graph in (MATRIX > 0, MATRIX.toarray() > 0):
        assert cheeger.spectrum(graph).algebraic_connectivity == pytest.approx(pattern)
    for matrix in (MATRIX * 1j, sparse.triu(MATRIX > 0)):
        assert "pattern" in cheeger.partition(matrix, k=2).notes[0]
        with pytest.raises(ValueError, match="unweighted=True"):
            cheeger.bisect(matrix)


def test_graph_libraries_frames_and_files(tmp_path):
    named = nx.relabel_nodes(KARATE, lambda v: f"v{v}")
    edges = nx.to_pandas_edgelist(named)
    edges.to_csv(tmp_path / "edges.csv", index=False)
    halved = nx.MultiGraph()
    halved.add_weighted_edges_from(2 * [(u, v, w / 2) for u, v, w in named.edges(data="weight")])
    for graph in (
        named,
        named.to_directed(),
        halved,
        igraph.Graph.from_networkx(KARATE),
        igraph.Graph.from_networkx(halved),
        edges,
        edges[["weight", "source", "target"]],
        nx.to_pandas_adjacency(named),
        tmp_path / "edges.csv",
        str(tmp_path / "edges.csv"),
    ):
        assert has_karate_spectrum(graph)
    assert has_karate_spectrum(edges.set_axis(list("abc"), axis=1), columns=list("abc"))
    assert has_karate_spectrum(np.array(list(KARATE.edges(data="weight"))), as_="edges")


@pytest.mark.parametrize(
    "names",
    [
        [(0, 0), frozenset("a"), 1, "1", 2.5, -7],
        [1, 2, 3, 4, 5, 6],
        [5, 4, 3, 2, 1, 0],
        [2**70 + v for v in range(6)],
        ["007", "7", "a,b", "<b>", "é", ""],
    ],
)
def test_any_node_names_come_back(names):
    graph = nx.relabel_nodes(nx.barbell_graph(3, 0), dict(enumerate(names)))
    found = cheeger.cluster(graph, k=2)
    assert found.ids.tolist() == names
    assert found.groups() == [set(names[:3]), set(names[3:])]
    assert all(v in group for v, group in zip(found.representatives, found.groups(), strict=True))


@pytest.mark.parametrize("spell", [int, str, float, "{:03}".format, "#{};x y".format])
def test_a_frame_keeps_the_type_of_its_ids(spell):
    graph = nx.relabel_nodes(nx.barbell_graph(3, 0), lambda v: spell(v + 10))
    found = cheeger.cluster(nx.to_pandas_edgelist(graph), labels={spell(10): "a", spell(15): "b"})
    assert found.groups() == [set(list(graph)[:3]), set(list(graph)[3:])]


def test_points_in_any_layout_give_one_answer():
    points = np.random.default_rng(0).integers(0, 40, (90, 3)) + 80 * (np.arange(90) // 30)[:, None]
    truth = np.arange(90) // 30
    frame = pd.DataFrame(points, columns=list("xyz"), index=[f"p{v}" for v in range(90)])
    forms = [points.astype(kind) for kind in ("u1", "i2", ">f4", "f8")]
    forms += [np.asfortranarray(points), points.tolist(), frame]
    forms += [frame.assign(id=np.arange(90) % 2 * 1e6 + np.arange(90)), frame.assign(species="a")]
    for form in forms:
        assert np.array_equal(cheeger.cluster(points=form, k=3).labels, truth)
    assert cheeger.cluster(points=frame, k=3).ids.tolist() == frame.index.tolist()
    assert "1 dimension" in cheeger.cluster(points=points, k=3, columns=[2]).read_as


def test_labels_in_every_form(tmp_path):
    graph = nx.relabel_nodes(nx.barbell_graph(3, 0), dict(enumerate("abcdef")))
    (tmp_path / "known.csv").write_text("id,class\na,9\nf,4\n")
    for labels in (
        [9, -1, None, -1, -1, 4],
        np.array([9, np.nan, -1, -1, -1, 4]),
        {"a": 9, "f": 4},
        pd.Series({"f": 4, "a": 9}),
        pd.Series([9, None, None, None, None, 4], dtype="Int64"),
        tmp_path / "known.csv",
    ):
        found = cheeger.cluster(graph, labels=labels)
        assert found.labels.tolist() == [9, 9, 9, 4, 4, 4]


def test_communities_are_scored_as_networkx_scores_them():
    groups = nx.community.louvain_communities(KARATE, seed=0)
    expected = nx.community.modularity(KARATE, groups)
    assert cheeger.score(KARATE, groups).modularity == pytest.approx(expected)
    with pytest.raises(ValueError, match="overlap"):
        cheeger.score(KARATE, [*groups, {0}])


def broken_indices():
    matrix = MATRIX.copy()
    matrix.indices[0] = -5
    return matrix


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, TypeError, "give a graph or points="),
        ({"graph": 3.5j}, TypeError, "a graph is"),
        ({"graph": {"a": "b"}}, TypeError, "not a dict"),
        ({"graph": np.ones((5, 2))}, ValueError, "points="),
        ({"graph": np.arange(9).reshape(3, 3)}, ValueError, "not symmetric.*points="),
        ({"graph": np.ones((0, 0))}, ValueError, "."),
        ({"graph": nx.Graph()}, ValueError, "no vertices"),
        ({"graph": sparse.csr_array((2, 3))}, ValueError, "square"),
        ({"graph": broken_indices()}, ValueError, "outside the graph"),
        ({"graph": nx.Graph([("a", "b", {"weight": -1})])}, ValueError, "from a to b is negative"),
        ({"graph": nx.Graph([(0, 1, {"weight": "heavy"})])}, TypeError, "not a number"),
        ({"graph": "missing.graph"}, FileNotFoundError, "missing.graph"),
        ({"points": [[0, 1], [np.nan, 2]]}, ValueError, "row 1, column 0"),
        ({"points": np.ma.masked_equal([[0, 1], [5, 2]], 5)}, ValueError, "row 1, column 0"),
        ({"points": np.ones((0, 2))}, ValueError, "."),
        ({"points": np.ones((4, 0))}, ValueError, "no coordinates"),
        ({"points": np.ones((4, 2)) * 1j}, TypeError, "real numbers"),
        ({"graph": MATRIX, "k": 2.5}, ValueError, "k is 2.5"),
        ({"graph": MATRIX, "k": -1}, ValueError, "k is -1"),
        ({"graph": MATRIX, "k": 99}, ValueError, "34"),
        ({"graph": MATRIX, "method": "best"}, ValueError, "give one of"),
        ({"graph": MATRIX, "threads": 0}, ValueError, "threads is 0"),
        ({"graph": MATRIX, "unweighted": "no"}, TypeError, "True or False"),
        ({"graph": MATRIX, "clusters": 2}, TypeError, "unexpected keyword argument 'clusters'"),
        ({"graph": MATRIX, "fixed": [0] * 34}, TypeError, "unexpected keyword argument 'fixed'"),
        ({"graph": MATRIX, "labels": [0, 1]}, ValueError, "2 labels for 34 vertices"),
        ({"graph": MATRIX, "labels": {"x": 1}}, ValueError, "'x' is not a vertex"),
    ],
)
def test_bad_input_names_its_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        cheeger.cluster(**arguments)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_sparse_points_cluster_as_their_dense_copy(layout, tmp_path):
    rng, topics = np.random.default_rng(0), np.arange(120) % 3
    counts = np.zeros((120, 900))
    for row, topic in zip(counts, topics, strict=True):
        row[300 * topic + rng.integers(40, size=15)] = rng.random(15)
    points = sparse.csr_array(counts).asformat(layout)
    sparse.save_npz(tmp_path / "counts.npz", points)
    for given in (counts, points, tmp_path / "counts.npz"):
        assert cheeger.cluster(points=given, k=3).labels.tolist() == topics.tolist()


@pytest.mark.parametrize(
    ("graph", "keywords"),
    [
        (KARATE, {"weight": "wieght"}),
        (igraph.Graph.from_networkx(KARATE), {"weight": "wieght"}),
        (MATRIX, {"weight": "length"}),
        (KARATE, {"vertex_weights": [1] * 34}),
        (KARATE, {"columns": [1, 2]}),
        (MATRIX, {"neighbors": 5}),
        (MATRIX, {"sheet": "a"}),
    ],
)
def test_a_keyword_without_effect_is_an_error(graph, keywords):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(keywords))}="):
        cheeger.spectrum(graph, **keywords)


@pytest.mark.parametrize("keyword", ["graph", "points"])
@pytest.mark.parametrize(
    ("layout", "part"),
    [("csr", "indptr"), ("csc", "indices"), ("csc", "indptr"), ("coo", "row"), ("bsr", "indices")],
)
def test_a_damaged_sparse_matrix_is_a_value_error(layout, part, keyword):
    matrix = MATRIX.copy().asformat(layout)
    getattr(matrix, part)[3] = 10**8
    with pytest.raises(ValueError):
        cheeger.bisect(**{keyword: matrix})


def test_messages_stay_short():
    for keywords in ({"k": list(range(9999))}, {"kk": 1}, {"labels": {"x" * 9999: 1}}):
        with pytest.raises((TypeError, ValueError)) as caught:
            cheeger.cluster(MATRIX, **keywords)
        assert len(str(caught.value)) < 200


def test_no_output_replaces_the_labels(tmp_path):
    (tmp_path / "known.csv").write_text("id,class\n0,a\n33,b\n")
    with pytest.raises(ValueError, match="is an input"):
        cheeger.cluster(MATRIX, labels=tmp_path / "known.csv", output=tmp_path / "known.csv")


def test_a_result_does_not_change_with_the_points_that_it_came_from(tmp_path):
    points = np.random.default_rng(0).normal(size=(60, 2))
    found = cheeger.cluster(points=points, k=2)
    found.save_plot(tmp_path / "before.svg")
    points[:] = points[::-1] ** 2
    found.save_plot(tmp_path / "after.svg")
    assert (tmp_path / "after.svg").read_text() == (tmp_path / "before.svg").read_text()


@pytest.mark.parametrize(
    ("call", "options", "words"),
    [
        (cheeger.cluster, {"method": "tv", "min_size": 2}, "min_size has no effect"),
        (cheeger.partition, {"k": 2, "time_limit": -1}, "time_limit is -1; give a positive"),
        (cheeger.partition, {}, "needs k="),
        (cheeger.bisect, {"around": [0], "prove": True}, "around and prove conflict"),
        (cheeger.spectrum, {"directed": True}, 'method="leiden".*leave out directed=True'),
    ],
)
def test_errors_name_keywords_and_not_flags(call, options, words):
    with pytest.raises(ValueError, match=words) as refusal:
        call(MATRIX, **options)
    assert "--" not in str(refusal.value)
