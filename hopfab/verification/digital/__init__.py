"""The digital core against the golden model.

A `session` is a script with the answers that it must get. `scenes` writes the sessions, with
those of `protocol` and of the `kinds` of core; `check` runs them; and `evidence` takes a failing
probe apart.
"""
