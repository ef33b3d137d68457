"""The functions give what the commands give."""

import json
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import cheeger
from cheeger import _keywords, _native

GRID = cheeger.generate("grid", rows=6, columns=20).graph
CALLS = {
    "spectrum": {"k": 3, "laplacian": 0.5},
    "bisect": {"rounding": "median"},
    "cluster": {"k": 3, "method": "dirichlet"},
    "partition": {"k": 4, "imbalance": 0.1, "seed": 3},
}


@pytest.mark.parametrize("name", CALLS)
def test_a_function_equals_its_command(name, tmp_path):
    cheeger.convert(GRID, tmp_path / "grid.npz")
    flags = [f"{'-' if key == 'k' else '--'}{key}={value}" for key, value in CALLS[name].items()]
    command = [sys.executable, "-m", "cheeger", name, "grid.npz", "-o", "a.npy", "--json", *flags]
    printed = json.loads(subprocess.check_output(command, cwd=tmp_path))
    found = getattr(cheeger, name)(GRID, **CALLS[name], output=tmp_path / "b.npy")
    if "plan" in printed:
        printed["plan"]["seconds"] = found.to_dict()["plan"]["seconds"]
    for key in printed.keys() - {"seconds", "read_as"}:
        assert found.to_dict()[key] == printed[key]
        assert hasattr(found, key)
    array = found.eigenvectors if name == "spectrum" else found.labels
    assert np.array_equal(array, np.load(tmp_path / "a.npy"))
    assert np.array_equal(array, np.load(tmp_path / "b.npy"))


@pytest.mark.parametrize("name", [*CALLS, "order", "score", "compare"])
def test_the_types_list_every_keyword(name):
    typed = getattr(_keywords, name.title()).__annotations__.keys()
    flags = {keyword for keyword, _ in _native.keywords(name)} - {"k", "parts"}
    inputs = {"points", "cells", "nets", "net_weights", "weight", "vertex_weights", "obsm", "obsp"}
    assert typed == flags | inputs | {"progress", "plot", "report"}


def test_results_pickle_and_read_well():
    results = [getattr(cheeger, name)(GRID, **options) for name, options in CALLS.items()]
    results += [cheeger.score(GRID, results[1].labels), cheeger.convert(GRID)]
    for found in results:
        again = pickle.loads(pickle.dumps(found))
        assert repr(again) == repr(found)
        assert "120 vertices" in repr(again)
        assert again.seconds.solve == found.seconds["solve"]
        assert "<pre>" in again._repr_html_()


def test_left_out_vertices_keep_their_rows():
    graph = nx.union(nx.path_graph("xy"), nx.barbell_graph(3, 0))
    found = cheeger.bisect(graph, largest_component=True)
    assert found.labels[:2].tolist() == [-1, -1]
    assert np.isnan(found.fiedler_vector).tolist() == [True] * 2 + [False] * 6
    kept = cheeger.convert(graph, largest_component=True).graph
    assert kept.sum(axis=1).tolist() == [0, 0, 2, 2, 3, 3, 2, 2]


def test_partition_takes_weights_pins_and_targets():
    path = nx.path_graph(6)
    nx.set_node_attributes(path, dict(enumerate([5, 1, 1, 1, 1, 1])), "load")
    found = cheeger.partition(path, k=2, vertex_weights="load", fixed={0: 1}, imbalance=0)
    assert found.labels.tolist() == [1, 0, 0, 0, 0, 0]
    assert cheeger.partition(path, k=2, targets=np.array([2, 1])).sizes.tolist() == [4, 2]


def test_fields_stay_in_memory():
    assert cheeger.cluster(GRID, k=3, method="spectral", fields=True).fields.shape == (120, 3)
    assert cheeger.cluster(GRID, k=3, method="spectral").fields is None


def test_generated_truth_is_found(tmp_path):
    blocks = cheeger.generate("blocks", n=300, k=3, output=tmp_path / "blocks.graph")
    assert (
        cheeger.convert(tmp_path / "blocks.graph", tmp_path / "b.mtx").graph != blocks.graph
    ).nnz == 0
    found = cheeger.cluster(tmp_path / "b.mtx", k=3)
    assert found.ids[0] == 1
    assert found.labels[found.representatives - 1].tolist() == [0, 1, 2]
    assert cheeger.score(blocks.graph, found.labels, truth=blocks.truth).accuracy > 0.98
    with pytest.raises(ValueError, match="give one of path, grid"):
        cheeger.generate("cube")


def test_pictures_equal_those_of_the_keywords(tmp_path):
    graph = nx.relabel_nodes(nx.karate_club_graph(), {0: "<script>x"})
    found = cheeger.cluster(graph, k=2, plot=tmp_path / "a.png", report=tmp_path / "a.html")
    found.save_plot(tmp_path / "b.png")
    found.save_plot(tmp_path / "b.svg")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "b.svg").read_text()
    assert "cheeger.cluster(graph=graph, k=2" in (tmp_path / "a.html").read_text()
    assert "data:image/png" in found._repr_html_()
    assert "<script>x" not in found._repr_html_() + (tmp_path / "a.html").read_text()
    with pytest.raises(ValueError, match="no graph to draw"):
        pickle.loads(pickle.dumps(found)).save_plot(tmp_path / "c.png")


def test_coordinates_keep_the_rows_and_put_neighbours_close():
    graph = nx.path_graph(9)
    graph.add_edge(20, 21)
    places = cheeger.bisect(graph, largest_component=True).coordinates()
    assert places.shape == (11, 2) and np.isnan(places[9:]).all()
    assert np.linalg.norm(places[:9] - places[0], axis=1) == pytest.approx(range(9), abs=0.2)


def test_a_picture_names_the_columns_of_a_data_frame(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["mass", "speed"])
    cheeger.cluster(points=frame, k=2, plot=tmp_path / "a.svg")
    assert all(f">{name}<" in (tmp_path / "a.svg").read_text() for name in frame.columns)


def test_no_output_replaces_an_input(tmp_path):
    picture, graph = tmp_path / "a.png", tmp_path / "a.graph"
    cheeger.bisect(GRID, plot=picture)
    cheeger.convert(GRID, graph)
    before = picture.read_bytes(), graph.read_bytes()
    for call in (
        lambda: cheeger.bisect(picture, plot=picture),
        lambda: cheeger.bisect(graph, output=graph),
        lambda: cheeger.bisect(graph).save_report(graph),
        lambda: cheeger.convert(graph, graph),
    ):
        with pytest.raises(ValueError, match="name"):
            call()
    assert (picture.read_bytes(), graph.read_bytes()) == before


def test_borrowed_points_outlive_the_callers_name():
    found = cheeger.cluster(points=np.random.default_rng(0).random((300, 2)), k=2)
    page = found._repr_html_()
    _reused = [np.full((300, 2), np.nan) for _ in range(20)]
    assert found._repr_html_() == page
