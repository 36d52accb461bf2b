import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

import hopfab
from hopfab.api.estimators import from_sklearn

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ROWS, CLASSES = load_wine(return_X_y=True)


def mlp(activation="tanh", hidden=(6,)):
    return MLPClassifier(
        hidden, activation=activation, learning_rate_init=0.02, max_iter=60, random_state=0
    )


@pytest.mark.parametrize("labels", [CLASSES, np.where(CLASSES == 1, "yes", "no")])
@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (mlp("logistic"), ROWS / ROWS.std(axis=0)),
        (make_pipeline(StandardScaler(), mlp("tanh", (6, 4))), ROWS),
        (make_pipeline(MinMaxScaler(), PCA(5), mlp("logistic")), ROWS),
    ],
)
def test_the_network_gives_the_estimators_probabilities(model, rows, labels):
    network = from_sklearn(model.fit(rows, labels), rows, labels)
    odds = np.exp(hopfab.recall(network, rows).states)
    np.testing.assert_allclose(
        odds / odds.sum(axis=1, keepdims=True), model.predict_proba(rows), atol=0.02
    )
    assert network.labels == tuple(map(str, model.classes_))
    assert network.float_accuracy == model.score(rows, labels)
    assert from_sklearn(model, rows).accuracy > 0.99


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (mlp("relu"), CLASSES, "no relu units"),
        (mlp(), np.eye(3)[CLASSES], "several labels"),
        (make_pipeline(Normalizer(), mlp()), CLASSES, "not linear"),
        (StandardScaler(), CLASSES, "not a fitted MLPClassifier"),
    ],
)
def test_refusals(model, labels, message):
    with pytest.raises(hopfab.InputError, match=message):
        from_sklearn(model.fit(ROWS, labels), ROWS)
