"""Networks of graded units: their dynamics, their equilibria and their fixed-point form."""
