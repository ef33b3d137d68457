import pickle

import numpy as np
import pytest
from sklearn import manifold
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from cheeger.sklearn import GraphClassifier, GraphClustering, SpectralEmbedding

X, Y = make_moons(400, noise=0.05, random_state=0)
NEW, NEW_Y = make_moons(100, noise=0.05, random_state=1)


def inapplicable(estimator):
    if isinstance(estimator, GraphClustering):
        reason = "takes whatever has predict_proba for a classifier"
        return {"check_estimator_sparse_array": reason, "check_estimator_sparse_matrix": reason}
    return {"check_classifiers_classes": "-1 means unlabelled"}


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@parametrize_with_checks(
    [GraphClustering(), GraphClassifier(), SpectralEmbedding()],
    expected_failed_checks=inapplicable,
)
def test_check_estimator(estimator, check):
    check(estimator)


def test_a_pickled_pipeline_predicts():
    model = make_pipeline(StandardScaler(), GraphClustering(2)).fit(X)
    assert adjusted_rand_score(pickle.loads(pickle.dumps(model)).predict(NEW), NEW_Y) == 1


def test_the_number_of_clusters_is_chosen():
    points, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    assert GraphClustering().fit(points).n_clusters_ == 3


@pytest.mark.parametrize("dtype", [object, str])
def test_two_labels_are_enough(dtype):
    names = np.array(["upper", "lower"])
    known = np.full(len(Y), -1, object)
    known[[Y.argmin(), Y.argmax()]] = names.tolist()
    model = GraphClassifier().fit(X, known.astype(dtype))
    assert np.array_equal(model.transduction_, names[Y])
    assert np.array_equal(model.predict(NEW), names[NEW_Y])


def test_grid_search_on_points_and_on_affinities():
    search = GridSearchCV(GraphClassifier(), {"n_neighbors": [5, 10]}, cv=2).fit(X, Y)
    assert search.best_score_ == 1
    model = GraphClassifier(affinity="precomputed")
    search = GridSearchCV(model, {"laplacian": [0, 1]}, cv=2).fit(rbf_kernel(X, gamma=50), Y)
    assert search.score(rbf_kernel(NEW, X, gamma=50), NEW_Y) == 1


def test_precomputed_affinities_cluster_and_predict():
    model = GraphClustering(2, affinity="precomputed").fit(rbf_kernel(X, gamma=50))
    assert adjusted_rand_score(model.predict(rbf_kernel(NEW, X, gamma=50)), NEW_Y) == 1
    assert model.predict(np.zeros((1, len(X)))).tolist() == [-1]


def test_the_embedding_is_scikit_learns():
    affinity = rbf_kernel(X, gamma=5)
    ours = SpectralEmbedding(3, affinity="precomputed").fit_transform(affinity)
    theirs = manifold.SpectralEmbedding(3, affinity="precomputed").fit_transform(affinity)
    assert np.allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-6)
