"""A trained scikit-learn ``MLPClassifier`` as a layered network. Only its attributes are read."""

import warnings
from typing import Any

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.layered.rules.backprop import Model
from hopfab.golden.layered.rules.learning import shapes_of
from hopfab.golden.network import Scaling, check_units


def classifier_in(estimator: Any) -> Any:
    """The estimator, or a pipeline's last step, if hardware can do what it does."""
    classifier = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    if not (hasattr(classifier, "coefs_") and hasattr(classifier, "classes_")):
        raise InputError(
            f"This {type(classifier).__name__} is not a fitted MLPClassifier, "
            "or a Pipeline that ends in one"
        )
    if classifier.activation not in ("logistic", "tanh"):
        raise InputError(
            f"The hardware has no {classifier.activation} units; "
            "fit with activation='logistic' or 'tanh'"
        )
    if classifier.out_activation_ == "logistic" and classifier.n_outputs_ > 1:
        raise InputError("The classifier gives a row several labels, and a network gives it one")
    return classifier


def model_of(estimator: Any, scaling: Scaling, rows: Reals) -> Model:
    """Its real weights, for inputs under a straight ``scaling`` of such raw ``rows``.

    A pipeline's earlier steps are folded into the first layer. Two classes get a score each.
    """
    classifier = classifier_in(estimator)
    weights = [each.T.astype(np.float64) for each in classifier.coefs_]
    biases = [each.astype(np.float64) for each in classifier.intercepts_]
    slopes, origin = _affine(estimator, scaling, rows)
    weights[0], biases[0] = weights[0] @ slopes.T, biases[0] + weights[0] @ origin
    if len(biases[-1]) == 1:
        weights[-1] = np.vstack([-weights[-1], weights[-1]]) / 2
        biases[-1] = np.hstack([-biases[-1], biases[-1]]) / 2

    *hidden, outputs = sizes = [len(bias) for bias in biases]
    check_units(len(scaling) + sum(sizes))
    shapes = shapes_of(len(scaling), hidden, outputs, classifier.activation, "entropy")
    model = Model(len(scaling), shapes, np.float64)
    for layer, (matrix, bias) in enumerate(zip(weights, biases, strict=True)):
        model.parameters.weights[layer][:], model.parameters.biases[layer][:] = matrix, bias
    # So that the biases make up for what rounding the weights does to an average row.
    model.centre(model.run(_values(scaling, rows).T[None])[0].mean(axis=1))
    return model


def _values(scaling: Scaling, rows: Reals) -> Reals:
    return np.asarray(scaling.unrounded(rows) / 2**scaling.shift)


def _affine(estimator: Any, scaling: Scaling, rows: Reals) -> tuple[Reals, Reals]:
    """What the classifier is given is (the inputs' values) @ slopes + origin."""
    corners = np.eye(len(scaling) + 1, len(scaling), -1) * scaling.high
    ends = _prepared(estimator, scaling.decode(corners))
    slopes, origin = (ends[1:] - ends[0]) * 2**scaling.shift / scaling.high, ends[0]
    expected = _prepared(estimator, rows)
    errors = np.abs(_values(scaling, rows) @ slopes + origin - expected)
    if not errors.max() <= 1e-4 * np.abs(expected).max():
        raise InputError(
            "The pipeline's steps before the classifier are not linear, as StandardScaler, "
            "MinMaxScaler and PCA are; apply them yourself, and take in the classifier alone"
        )
    return slopes, origin


def _prepared(estimator: Any, rows: Reals) -> Reals:
    if len(getattr(estimator, "steps", ())) < 2:
        return rows
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return np.asarray(estimator[:-1].transform(rows), np.float64)
