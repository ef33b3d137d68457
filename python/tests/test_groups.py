import pickle

import anndata
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as rand

import cheeger
from cheeger.sklearn import ClusteringWarning, GraphClassifier, GraphClustering

X, Y = make_blobs([600, 200, 80], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


def leiden(graph, **options):
    return cheeger.cluster(graph, method="leiden", **options)


def test_the_estimator_has_limits_levels_shares_and_novelty():
    model = GraphClustering(hierarchy=True, outliers=True)
    with pytest.warns(ClusteringWarning, match="outliers"):
        model.fit(np.vstack([X, [[40, 40]]]))
    assert model.n_clusters_ == 3 and model.labels_[-1] == -1
    assert any((level == model.labels_).all() for level in model.hierarchy_.T)
    new = [[0, 0], [9, 0], [-20, 0]]
    assert model.predict_proba(new).sum(axis=1) == pytest.approx(1)
    assert (model.predict_proba(new[:2]).argmax(axis=1) == model.predict(new[:2])).all()
    inside, _, far = model.novelty(new)
    assert inside < 2 < 10 < far
    assert np.bincount(GraphClustering(max_size=250).fit(X).labels_).max() <= 250


def test_a_k_that_the_data_lacks_is_a_warning():
    with pytest.warns(ClusteringWarning, match="only 3 of the 6"):
        assert "only 3" in GraphClustering(6).fit(X).notes_[-1]


def test_names_may_be_missing_and_unreached_samples_get_none():
    graph = nx.to_numpy_array(nx.disjoint_union(nx.barbell_graph(4, 0), nx.path_graph(2)))
    for missing in (np.nan, None, pd.NA, -1):
        with pytest.warns(ClusteringWarning, match="no known label"):
            model = GraphClassifier(affinity="precomputed")
            model.fit(graph, ["a", *[missing] * 6, "b", missing, missing])
        assert model.transduction_.tolist() == [*"aaaabbbb", -1, -1]


def test_the_club_has_its_two_leaders():
    assert sorted(cheeger.cluster(nx.karate_club_graph(), k=2).representatives) == [0, 33]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_modularity_is_that_of_networkx_with_loops_and_directions(kind):
    random = np.random.default_rng(0)
    graph = kind()
    graph.add_weighted_edges_from(
        (*random.integers(40, size=2).tolist(), random.random()) for _ in range(200)
    )
    graph.add_weighted_edges_from([(3, 3, 0.7), (8, 8, 2.0)])
    found = leiden(graph, resolution=1.3)
    theirs = nx.community.modularity(graph, found.groups(), resolution=1.3)
    assert found.modularity == pytest.approx(theirs)
    scored = cheeger.score(graph, found.labels, resolution=1.3, directed=graph.is_directed())
    assert scored.modularity == pytest.approx(theirs)


def test_unweighted_arcs_are_those_of_igraph():
    graph = igraph.Graph(nx.gnp_random_graph(60, 0.1, seed=0, directed=True).edges, directed=True)
    found = leiden(graph)
    assert found.modularity == pytest.approx(graph.modularity(found.labels.tolist()))


def test_two_modes_come_from_a_table_a_matrix_or_a_graph(tmp_path):
    ratings = np.kron(np.eye(3), np.ones((4, 5)))
    ratings[0, 7] = ratings[5, 12] = 1
    users, items = ratings.nonzero()
    table = pd.DataFrame({"user": users, "item": items})
    with pytest.raises(ValueError, match="two_mode=True"):
        leiden(table)
    graph = nx.bipartite.from_biadjacency_matrix(sparse.csr_array(ratings))
    truth = np.r_[np.arange(12) // 4, np.arange(15) // 5]
    same = truth[:12, None] == truth[12:]
    chance = np.outer(ratings.sum(1), ratings.sum(0)) / ratings.sum()
    barber = ((ratings - chance) * same).sum() / ratings.sum()
    for source in (table, ratings, sparse.csr_array(ratings), graph):
        found = leiden(source, two_mode=True)
        assert rand(truth, found.labels) == 1 and found.modularity == pytest.approx(barber)
    assert {"user:7", "item:7"} <= set(leiden(table, two_mode=True).ids)


def test_correlations_keep_their_signs_and_other_methods_say_so():
    random = np.random.default_rng(0)
    factor, truth = random.normal(size=200), np.arange(30) % 2
    matrix = np.corrcoef(np.outer(1 - 2 * truth, factor) + random.normal(size=(30, 200)))
    found = leiden((matrix + matrix.T) / 2)
    assert rand(truth, found.labels) == 1 and "signed" in found.objective
    with pytest.raises(ValueError, match="leiden"):
        cheeger.cluster(matrix)


def test_seeds_are_the_users_own_ids():
    graph = nx.relabel_nodes(nx.ring_of_cliques(30, 5), lambda v: (v // 5, f"a,{v % 5}"))
    found = cheeger.bisect(graph, around=(7, "a,2"))
    assert {clique for clique, _ in found.groups()[1]} == {7} and found.conductance == 2 / 22
    with pytest.raises(ValueError, match="not a vertex"):
        cheeger.bisect(graph, around=["nobody"])


def test_anndata_goes_in_and_gets_the_result(tmp_path):
    data = anndata.AnnData(X, obs=pd.DataFrame(index=[f"c{at}" for at in range(len(X))]))
    data.obsm["X_pca"] = X
    assert rand(Y, cheeger.cluster(data).labels) > 0.99
    data.obsp["connectivities"] = sparse.csr_matrix(cheeger.convert(points=X).graph)
    cheeger.tl.leiden(data, resolution=0.01, n_iterations=-1)
    assert data.obs["leiden"].value_counts().to_dict() == {"0": 600, "1": 200, "2": 80}
    cheeger.tl.leiden(data, restrict_to=("leiden", ["1"]))
    assert (data.obs["leiden_R"].str.startswith("1,") == (data.obs["leiden"] == "1")).all()
    names = np.array(["T", "B", "NK"])[Y]
    data.obs["known"] = pd.Categorical(np.where(np.arange(len(Y)) < 60, names, None))
    typed = cheeger.tl.cluster(data, labels="known", obsm="X_pca", copy=True)
    assert (typed.obs["cluster"] == names).mean() > 0.99 and "cluster" not in data.obs
    assert typed.uns["leiden"]["params"]["resolution"] == 0.01


def test_a_pickle_of_a_later_version_is_refused():
    found = cheeger.cluster(nx.path_graph(4))
    assert pickle.loads(pickle.dumps(found)).k == 1
    with pytest.raises(ValueError, match="later cheeger"):
        found.__setstate__({**found.__getstate__(), "_pickle_version": 99})
