"""Training: from a labelled table to a layered network."""

import numpy as np

from hopfab.golden.layered import learning, scaling
from hopfab.golden.layered.descent import Recipe
from hopfab.golden.network import LayeredNetwork
from hopfab.readers import Source
from hopfab.readers.labelled import in_order, read_labelled


def train(
    data: Source, labels=None, *, hidden=32, unit="logistic", bits=None, seed=0, epochs=None
) -> LayeredNetwork:
    """Trains on all rows but every fifth, on which the network is tested."""
    table = read_labelled(data, "The data", labels)
    names = in_order(table.labels)
    classes = np.array([names.index(label) for label in table.labels])
    held = np.arange(len(classes)) % 5 == 4
    rows, exact = table.values[~held], unit == "threshold"
    hidden = [hidden] if isinstance(hidden, int) else hidden
    network, _ = learning.learn(
        learning.shapes_of(rows.shape[1], hidden, unit, (len(names), "linear")),
        scaling.fitted(rows, 6 if exact else 8, fractional=not exact),
        rows[:, None],
        classes[~held, None],
        names,
        bits=bits or (4 if exact else 8),
        recipe=Recipe(epochs=epochs),
        seed=seed,
    )
    return network.changed(test_rows=table.values[held], test_classes=classes[held])
