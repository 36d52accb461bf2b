"""A network of layers, which gives a label to a row of inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.network.base import (
    Array,
    BaseNetwork,
    check_each,
    check_units,
    described,
    frozen,
)
from hopfab.golden.network.layers import ACTIVATIONS, Layer, Scaling


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LayeredNetwork(BaseNetwork):
    """Units are numbered inputs first, then layer by layer. It has no ``patterns``.

    Layers are worked out in order. One that reads itself or a later layer makes the network
    `recurrent`: it gets their values of the step before, which are zero at first.

    Attributes:
        layers: In order.
        scaling: From raw rows to the inputs.
        outputs: The last so many units are a result's state.
        labels: One for each output, and the highest wins, or the first of equals. Or two for a
            single output, low and high. Or none.
        test_rows: Raw rows that it was tested on; if it is recurrent, sequences of them.
        test_classes: For each of those rows, its true place among the labels.
        curve: The training loss in each epoch.
        float_accuracy: On the test rows, before anything was rounded; if that is known.
    """

    kind: ClassVar[str] = "layered"

    layers: tuple[Layer, ...]
    scaling: Scaling
    outputs: int
    labels: tuple[str, ...]
    test_rows: Reals
    test_classes: Integers
    curve: Reals
    float_accuracy: float | None

    @classmethod
    def of(
        cls,
        layers: Sequence[Layer],
        scaling: Scaling,
        labels: Sequence[str] = (),
        *,
        outputs: int | None = None,
        test_rows: ArrayLike | None = None,
        test_classes: ArrayLike | None = None,
        curve: ArrayLike = (),
        float_accuracy: float | None = None,
        rule: str = "imported",
    ) -> Self:
        """A network of these layers. Left out, ``outputs`` is the size of the last."""
        if not layers:
            raise InputError("A layered network needs a layer")
        inputs, units = len(scaling), len(scaling) + sum(map(len, layers))
        check_units(units)
        if any(layer.reads.stop > units for layer in layers):
            raise InputError(f"A layer reads beyond the network's {units} units")
        outputs = len(layers[-1]) if outputs is None else int(outputs)
        if not 1 <= outputs <= units - inputs or len(labels) not in (0, max(outputs, 2)):
            raise InputError(f"{outputs} outputs and {len(labels)} labels do not fit these layers")
        rows = np.empty((0, inputs)) if test_rows is None else np.asarray(test_rows, np.float64)
        classes = np.zeros(rows.shape[:-1]) if test_classes is None else np.asarray(test_classes)
        if rows.shape != (*classes.shape, inputs) or rows.ndim not in (2, 3):
            raise InputError(f"Each test row has {inputs} values and a class")
        check_each(rows, np.isfinite(rows), "The test rows must be finite")
        known = (classes >= 0) & (classes < max(len(labels), 1))
        check_each(classes, known, "Each test class must be the place of a label")
        return cls(
            layers=tuple(layers),
            scaling=scaling,
            outputs=outputs,
            labels=tuple(map(str, labels)),
            test_rows=frozen(rows, np.float64),
            test_classes=frozen(classes, np.int64),
            curve=frozen(np.ravel(curve), np.float64),
            float_accuracy=None if float_accuracy is None else float(float_accuracy),
            rule=rule,
            **described(None, units, np.float64),
        )

    def __str__(self) -> str:
        layers = ", ".join(f"{len(layer)} {layer.unit}" for layer in self.layers)
        recurrent = ", recurrent" * self.recurrent
        return f"{self.inputs} inputs, {layers}{recurrent}, {self.bits}-bit weights, {self.rule}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    @property
    def inputs(self) -> int:
        return len(self.scaling)

    @property
    def bits(self) -> int:
        """The width of its widest weight."""
        return max(layer.bits for layer in self.layers)

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """For each layer, its own units."""
        edges = accumulate(map(len, self.layers), initial=self.inputs)
        return tuple(slice(*pair) for pair in pairwise(edges))

    @property
    def recurrent(self) -> bool:
        pairs = zip(self.layers, self.spans, strict=True)
        return any(layer.reads.stop > span.start for layer, span in pairs)

    @property
    def exact(self) -> bool:
        """Whether it has only threshold and linear units, so that `run` rounds nothing."""
        return all(layer.unit in ("threshold", "linear") for layer in self.layers)

    @property
    def holds(self) -> NDArray[np.bool_]:
        return np.ones(0, np.bool_)

    def check_probes(self, probes: Array) -> None:
        """Refuses anything but raw rows; or if it is recurrent, one sequence of them or several."""
        if probes.shape[-1:] != (self.inputs,) or not 2 <= probes.ndim <= 2 + self.recurrent:
            raise InputError(f"A probe has {self.inputs} values, not the shape {probes.shape[1:]}")

    def run(self, codes: ArrayLike) -> Reals:
        """Every unit's value for each row of codes, in real arithmetic.

        If it is recurrent, the last axis but one is time.
        """
        codes = np.asarray(codes)
        values = np.zeros((*codes.shape[:-1], self.units))
        values[..., : self.inputs] = codes / 2**self.scaling.shift
        if not self.recurrent:
            self._sweep(values)
            return values
        for step in range(codes.shape[-2]):
            if step:
                values[..., step, self.inputs :] = values[..., step - 1, self.inputs :]
            self._sweep(values[..., step, :])
        return values

    def _sweep(self, values: Reals) -> None:
        for layer, span in zip(self.layers, self.spans, strict=True):
            values[..., span] = ACTIVATIONS[layer.unit](layer.net(values))

    def classes(self, states: ArrayLike) -> Integers:
        """For each state of the outputs, the place of its label."""
        states = np.asarray(states)
        if self.outputs > 1:
            return np.asarray(states.argmax(axis=-1), np.int64)
        return (states[..., 0] >= 0.5 * (self.layers[-1].unit == "logistic")).astype(np.int64)

    def matches(self, states: ArrayLike) -> list[str | None]:
        """For each state of the outputs, its label."""
        places = self.classes(states).ravel().tolist()
        return [self.labels[place] if self.labels else None for place in places]

    def score(self, states: ArrayLike) -> float:
        """The share of these states, one for each test row, that give its label."""
        names = np.array(self.labels, object)  # several outputs may have the same
        return float(
            np.mean(names[self.classes(states).ravel()] == names[self.test_classes.ravel()])
        )

    @cached_property
    def accuracy(self) -> float | None:
        """The share of the test rows that the digital cores label rightly, if there are any."""
        from hopfab.golden.layered.dynamics import recall

        if not (self.labels and self.test_classes.size):
            return None
        return self.score(recall(self, self.test_rows).states)

    def to_saved(self) -> dict[str, Any]:
        saved = super().to_saved() | {"layers": len(self.layers)}
        parts = {f"layer{place}": layer for place, layer in enumerate(self.layers)}
        for prefix, part in (parts | {"scaling": saved.pop("scaling")}).items():
            saved |= {f"{prefix}_{name}": value for name, value in vars(part).items()}
        return saved

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        def part(prefix: str) -> dict[str, Any]:
            named = ((name.partition("_"), value) for name, value in saved.items())
            return {name: value for (start, _, name), value in named if start == prefix}

        rest = "outputs", "test_rows", "test_classes", "curve", "float_accuracy"
        return cls.of(
            [Layer.of(**part(f"layer{place}")) for place in range(saved["layers"])],
            Scaling.of(**part("scaling")),
            saved["labels"],
            rule=str(saved["rule"]),
            **{name: saved[name] for name in rest},
        )

    def changed(self, **changes: Any) -> Self:
        """This network with other ``labels``, ``test_rows``, ``curve`` and so on."""
        return self.from_saved(self.to_saved() | changes)
