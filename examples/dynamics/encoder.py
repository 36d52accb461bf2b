"""The 4-2-4 encoder: two groups of four units must agree, through only two hidden units."""

import numpy as np

import hopfab

one_hot = 2 * np.eye(4) - 1
patterns = np.hstack([one_hot, one_hot])
groups = np.repeat([0, 1, 2], [4, 4, 2])
links = groups[:, None] + groups != 1  # all but from one visible group to the other

# About one start in five gives two patterns the same code, so take the better of two.
tries = [
    hopfab.BoltzmannMachine.learn(patterns, hidden=2, links=links, rate=0.15, seed=seed)
    for seed in range(2)
]
machine = max(tries, key=lambda one: one.log_likelihood(patterns))

codes = np.sign(patterns @ machine.weights[:8, 8:] + machine.bias[8:]).astype(int)
print("The hidden units' code for each pattern:", codes.tolist())
print(f"Log-likelihood {machine.log_likelihood(patterns):.2f}; the best is {np.log(1 / 4):.2f}")
