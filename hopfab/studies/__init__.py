"""Studies: grids of settings, and what is measured at each point.

`study` reads the file by the rules in `keywords`. `running` gives each point its `jobs`, which
call the `steps` and are kept in a `notebook`. `table` and `pareto` make the result.
"""
