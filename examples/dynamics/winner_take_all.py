"""Shunting competition, a Cohen-Grossberg system: the most active unit silences the others.

dxᵢ/dt = -xᵢ/10 + (1 - xᵢ) xᵢ² - xᵢ Σⱼ≠ᵢ xⱼ²
"""

import numpy as np

import hopfab

start = np.array([0.30, 0.42, 0.18, 0.40, 0.25])
competition = hopfab.CohenGrossberg(
    a=lambda x: x,
    b=lambda x: (1 - x) * x - 0.1,
    c=1 - np.eye(len(start)),
    d=lambda x: x**2,
)

times = np.array([0, 1, 3, 10, 30, 100])
states = competition.trajectory(start, times)
for time, state, energy in zip(times, states, competition.energy(states), strict=True):
    print(f"t = {time:3}   x =", *(f"{x:z.3f}" for x in state), f"  V = {energy:.4f}")
print(f"Unit {states[-1].argmax()} wins.")
