"""Taking in a classifier that scikit-learn has trained."""

import logging
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfab.api.splitting import examples_of
from hopfab.golden.fixed import check_bits
from hopfab.golden.layered import estimators
from hopfab.golden.layered.rules import learning, scaling
from hopfab.golden.layered.rules.rounding import Quantiser
from hopfab.golden.network import LayeredNetwork
from hopfab.readers import Source
from hopfab.readers.labelled import read_labelled, read_rows, spelled

_log = logging.getLogger(__name__)


def from_sklearn(
    estimator: Any,
    rows: Source,
    labels: ArrayLike | None = None,
    *,
    bits: int = 12,
    input_bits: int = 10,
) -> LayeredNetwork:
    """A fitted ``MLPClassifier`` with logistic or tanh units, rounded for hardware.

    Args:
        estimator: The classifier, or a ``Pipeline`` in which linear steps such as scalers lead it.
        rows: Raw rows, which set each input's range, so they should span it. They are also the
            network's test rows.
        labels: Their true labels. Left out, accuracy is agreement with the estimator.
        bits: The width of a weight.
        input_bits: The most that an input takes.
    """
    check_bits(bits)
    classifier = estimators.classifier_in(estimator)
    names = [spelled(label) for label in classifier.classes_]
    inputs = getattr(estimator, "n_features_in_", classifier.n_features_in_)
    table = (
        read_rows(rows, "The rows", inputs)
        if labels is None
        else read_labelled(rows, "The rows", labels)
    )
    classes = None if labels is None else examples_of(table, names, inputs, 1).classes.ravel()

    scale = scaling.fitted(table.values, input_bits, linear=True)
    if still := int(np.count_nonzero(scale.gain == 0)):
        _log.info("%d features never vary in these rows, so the network ignores them", still)
    model = estimators.model_of(estimator, scale, table.values)
    network = LayeredNetwork.of(
        Quantiser(model, bits).layers(), scale, names, curve=getattr(classifier, "loss_curve_", ())
    )
    real = learning.real_states(model, network, table.values[:, None])
    classes = network.classes(real).ravel() if classes is None else classes
    network = network.changed(test_rows=table.values, test_classes=classes)
    return network.changed(float_accuracy=network.score(real))
