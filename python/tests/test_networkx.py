import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:Note.*conversions to backend graphs")


# These expect the very partition that NetworkX's own generator leads to, or its order.
RANDOM_OUTCOMES = (
    "karate_club_partition or undirected_selfloops or none_weight_param or directed_partition"
)
# NetworkX skips its tests of Leiden unless a backend is listed for it. A listing by entry point
# would load Cheeger at every import of NetworkX.
PYTEST = """
import sys, networkx, pytest
networkx.community.leiden_communities.backends.add("cheeger")
networkx.community.leiden_partitions.backends.add("cheeger")
sys.exit(pytest.main(sys.argv[1:]))
"""


@pytest.mark.parametrize(
    "tests",
    [
        ["networkx.linalg.tests.test_algebraic_connectivity"],
        ["networkx.algorithms.community.tests.test_leiden"],
        ["networkx.algorithms.community.tests.test_louvain", "-k", f"not ({RANDOM_OUTCOMES})"],
    ],
)
def test_networkx_passes_its_own_tests_on_the_backend(tmp_path, tests):
    run = subprocess.run(
        [sys.executable, "-c", PYTEST, "-q", "-p", "no:cacheprovider", "--pyargs", *tests],
        env={**os.environ, "NETWORKX_TEST_BACKEND": "cheeger", "NETWORKX_FALLBACK_TO_NX": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
    assert "xfailed" not in run.stdout and "skipped" not in run.stdout


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])
def test_signed_parallel_and_opposite_edges_count_as_in_networkx(kind, normalized):
    random = np.random.default_rng(0)
    graph = kind()
    graph.add_weighted_edges_from(
        (*random.integers(15, size=2).tolist(), random.normal()) for _ in range(70)
    )
    options = {"normalized": normalized, "method": "tracemin_lu", "tol": 1e-12}
    ours = nx.spectral_ordering(graph, **options, backend="cheeger")
    assert nx.spectral_ordering(graph, **options, seed=0) in (ours, ours[::-1])
    if not graph.is_directed():
        ours = nx.fiedler_vector(graph, **options, backend="cheeger")
        assert abs(ours @ nx.fiedler_vector(graph, **options, seed=0)) == pytest.approx(1)


def test_a_changed_weight_is_seen_and_one_that_is_no_number_is_declined():
    graph = nx.path_graph(2)
    assert nx.algebraic_connectivity(graph, backend="cheeger") == pytest.approx(2)
    graph[0][1]["weight"] = 3
    assert nx.algebraic_connectivity(graph, backend="cheeger") == pytest.approx(6)
    graph[0][1]["weight"] = np.inf
    with pytest.raises(NotImplementedError):
        nx.algebraic_connectivity(graph, backend="cheeger")
