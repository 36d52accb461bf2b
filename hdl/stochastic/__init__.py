"""The binary array with stochastic units: it samples, or anneals and keeps the best state."""
