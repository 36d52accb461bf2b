"""A recurrent network learns to add bit by bit from sums of 8 bits, and then adds far longer ones.

Nothing tells it of a carry: it has to find that it needs one, and keep it in its hidden units.

    python examples/sequences/adder.py [golden|rtl]
"""

import sys

import numpy as np

import hopfab
from hopfab.golden.network import LayeredNetwork


def bits_of(number: int, count: int) -> list[int]:
    """Lowest first."""
    return [number >> place & 1 for place in range(count)]


def learn(seed: int = 0) -> LayeredNetwork:
    """Each step has a bit of either number, and for its label that bit of their sum."""
    pairs = np.random.default_rng(seed).integers(256, size=(1000, 2)).tolist()
    sequences = [np.transpose([bits_of(each, 8) for each in (a, b, a + b)]) for a, b in pairs]
    return hopfab.train(np.array(sequences), hidden=8, epochs=60, seed=seed)


def add(network: LayeredNetwork, a: int, b: int, on: str = "golden") -> int:
    """Runs the two numbers through the network as one stream."""
    length = max(a, b).bit_length() + 1
    stream = np.transpose([bits_of(a, length), bits_of(b, length)])
    bits = hopfab.recall(network, stream, on=on).matches
    return sum((bit == "1") << place for place, bit in enumerate(bits))


if __name__ == "__main__":
    adder, a, b = learn(), 3**100, 7**56
    print(f"{adder}: {adder.accuracy:.1%} of held-out bits are right")
    total = add(adder, a, b, *sys.argv[1:])
    print(f"  {a:>50}\n+ {b:>50}\n= {total:>50}, which is {'right' if total == a + b else 'wrong'}")
    sys.exit(total != a + b)
