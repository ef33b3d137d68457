"""What users stored with each release opens, and gives the answers that it gave then."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture
def stored():
    return pickle.loads(Path(__file__).with_name("pickles-1.pkl").read_bytes())


def test_estimators_of_version_1_answer_as_they_did(stored):
    expected, models = stored["expected"], stored["estimators"]
    new = expected["new_points"]
    assert (models["clustering"].predict(new) == expected["clustering"]).all()
    assert (models["classifier"].predict(new) == expected["classifier"]).all()
    np.testing.assert_allclose(models["embedding"].transform(new), expected["embedding"], 1e-6)
    assert models["clustering"].predict_proba(new).shape[0] == len(new)
    for model in models.values():
        assert clone(model).get_params() == pickle.loads(pickle.dumps(model)).get_params()


def test_results_of_version_1_are_whole(stored):
    for name, result in stored["results"].items():
        assert result.to_dict() == stored["expected"]["results"][name]
        assert result.vertices == len(result.ids) == 34 and "78 edges" in repr(result)
    assert sorted(map(len, stored["results"]["bisect"].groups())) == [17, 17]
