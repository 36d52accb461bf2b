"""Two stable states with the same signs: a graded memory is more than a corner of the cube.

Writes the phase portrait to one_orthant.png.
"""

import numpy as np

import hopfab

GAIN = 1.4


def s(x: np.ndarray) -> np.ndarray:
    return 2 / np.pi * np.tan(np.pi / 2 * x) / GAIN


# Equal mutual inhibition and bias, such that (0.9, 0.1) and its mirror image are equilibria.
wanted = np.array([0.9, 0.1])
inhibition = np.ptp(s(wanted)) / np.ptp(wanted)
weights = -inhibition * (1 - np.eye(2))
bias = s(wanted) - weights @ wanted

# H changes the way there, but neither the equilibria nor their stability.
system = hopfab.MichelLiPorod(weights, bias, s=s, h=[[2, 0.5], [0.5, 2]])
for start in (0.7, 0.3), (0.3, 0.7):
    end = system.trajectory(start, [100])[-1]
    eigenvalues = np.linalg.eigvalsh(system.hessian(end))
    print(f"{start} ends at {end.round(4)}, where J has the eigenvalues {eigenvalues.round(4)}")

network = hopfab.GradedNetwork.of(weights, bias, unit="atan", gain=GAIN)
found = hopfab.analyze(network, "one_orthant.png", rtl=False)
print(f"Stable: {len(found.stable)} of {len(found.equilibria)}. Proved complete: {found.complete}.")
