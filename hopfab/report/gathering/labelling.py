"""Runs what the report of a layered network shows: its test, a few rows, and their build-up."""

from dataclasses import dataclass

import numpy as np

from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.layered.cascade import BuildUp, cascade
from hopfab.golden.layered.dynamics import recall
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.outcome import Recall
from hopfab.report.gathering.findings import Core, Transient, on_circuit, on_core
from hopfab.verification.verdict import Verdict

_SHOWN = 6  # rows, or steps of a sequence
_MOST_BUILT_UP = 256


@dataclass(frozen=True, eq=False)
class Confusion:
    """The hardware's labels for the test rows: ``counts[true, given]``, by place in ``labels``."""

    labels: list[str]
    counts: Integers

    @classmethod
    def of(cls, network: LayeredNetwork) -> "Confusion | None":
        if not (network.labels and network.test_classes.size):
            return None
        labels = list(dict.fromkeys(network.labels))  # competing units share theirs
        places = np.array([labels.index(label) for label in network.labels])
        given = network.classes(recall(network, network.test_rows).states)
        counts = np.zeros((len(labels), len(labels)), np.int64)
        np.add.at(counts, (places[network.test_classes.ravel()], places[given]), 1)
        return cls(labels, counts)

    @property
    def right(self) -> int:
        return int(self.counts.trace())

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def shares(self) -> Reals:
        """Of each label's rows; negative where the label given is wrong."""
        signs = 2 * np.eye(len(self.labels)) - 1
        return np.asarray(signs * self.counts / self.counts.sum(axis=1, keepdims=True).clip(min=1))

    @property
    def commonest(self) -> tuple[str, str, int]:
        """The commonest mistake: the true label, the one given, and how often."""
        wrong = self.counts - np.diag(self.counts.diagonal())
        true, given = divmod(int(wrong.argmax()), len(wrong))
        return self.labels[true], self.labels[given], int(wrong.max())


@dataclass(frozen=True, eq=False)
class Labelling:
    """A few rows on each back end; for a recurrent network, the first steps of a sequence.

    Attributes:
        places: Theirs among the test rows, or in the sequence.
        wanted: Their true labels, where those are known.
        golden: Their results, in the core's arithmetic.
        rtl: Each one's result on the core, or None if that gave none.
        transients: The first of them in ngspice: all, one or none.
        notes: Why a back end ran fewer than all, a sentence for each.
        build_up: The cascade for those rows, and then for others. A recurrent network has none.
    """

    places: list[int]
    wanted: list[str]
    golden: Recall
    rtl: list[Recall | None]
    transients: list[Transient]
    notes: list[str]
    build_up: BuildUp | None

    def differs(self, row: int) -> bool:
        core = self.rtl[row]
        return core is not None and not np.array_equal(core.states[0], self.golden.states[row])

    @property
    def core_differs(self) -> bool:
        return any(map(self.differs, range(len(self.rtl))))


def gather(
    network: LayeredNetwork,
    verdict: Verdict,
    scale: Scale,
    neuron: Neuron,
    rtl: Core,
    rng: np.random.Generator,
) -> Labelling:
    """Draws from the test rows, or if there are none, from all that the inputs can be."""
    rows, classes, scaling = network.test_rows, network.test_classes, network.scaling
    if not rows.size:
        rows = scaling.decode(rng.integers(scaling.low, scaling.high + 1, (_SHOWN, len(scaling))))
    if network.recurrent:
        probes = rows.reshape(-1, *rows.shape[-2:])[0, :_SHOWN]
        places, build_up = np.arange(len(probes)), None
    else:
        order = rng.permutation(len(rows))[:_MOST_BUILT_UP]
        # The slowest of the rows shown comes first, as it has the most build-up to draw.
        slowness = cascade(network, rows[order[:_SHOWN]]).decided
        order[:_SHOWN] = order[np.argsort(-slowness, kind="stable")]
        places, build_up = order[:_SHOWN], cascade(network, rows[order])
        probes = rows[places]
    known = classes.ravel()[places] if network.labels and classes.size else places[:0]
    core, notes = on_core(rtl, probes)
    transients, more = (
        ([], []) if network.recurrent else on_circuit(network, verdict, probes, scale, neuron)
    )
    return Labelling(
        places.tolist(),
        [network.labels[place] for place in known],
        recall(network, probes),
        list(core),
        transients,
        notes + more,
        build_up,
    )
