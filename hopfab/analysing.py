"""Analysis: where a network can rest."""

from pathlib import Path

from hopfab import outputs
from hopfab.arguments import PathLike
from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.graded.equilibria import Equilibria, search
from hopfab.golden.network import GradedNetwork, Network

MOST_DRAWN_UNITS = 3


def analyze(
    network: Network, output: PathLike | None = None, *, seed: int = 0, budget: int | None = None
) -> Equilibria:
    """Finds a graded network's equilibria, stable or not.

    Args:
        network: What to analyse.
        output: For two or three units, a ``.png`` or ``.svg`` in which to draw the phase portrait.
        seed: Chooses the starting points of a search that cannot be completed.
        budget: The most boxes that the proof of completeness may examine.
    """
    if not isinstance(network, GradedNetwork):
        raise InputError(
            "analyze takes a network of graded units, and this one has threshold units; "
            "`store --rule michel` and `import --unit atan` make graded ones"
        )
    check_seed(seed)
    if budget is not None and (not isinstance(budget, int) or budget < 0):
        raise InputError(f"The budget is a number of boxes, 0 or more, not {budget!r}")
    if output is None:
        return search(network, seed=seed, budget=budget)

    from hopfab.report import figures, portrait

    path = Path(output)
    if network.units > MOST_DRAWN_UNITS:
        raise InputError(f"A phase portrait shows 2 or 3 units, not {network.units}; leave out -o")
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"The portrait is a .png or an .svg, not {path}")
    outputs.check_replaceable([path])
    found = search(network, seed=seed, budget=budget)
    outputs.write({path: figures.saved(portrait.figure(found), path)})
    return found
