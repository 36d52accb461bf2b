"""Stochastic units: sampling and annealing, as the stochastic core must do them."""
