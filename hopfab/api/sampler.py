"""The annealer as a dimod sampler."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.ising.annealing import anneal
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.problems.quadratic import Qubo
from hopfab.golden.ising.reads import default_sweeps, reads
from hopfab.golden.ising.replicas import REPLICAS
from hopfab.golden.ising.search import Budget
from hopfab.golden.limits import MAX_FILE_BYTES, MAX_ROWS

try:
    import dimod
    from dimod.core.sampler import Sampler as DimodSampler
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "hopfab.Sampler needs dimod: pip install 'hopfab[dimod]'", name=error.name
    ) from None

_MAX_SWEEPS = 10**8


class Sampler(DimodSampler):
    """Simulated annealing for binary quadratic models, 64 reads at a time on each core.

    >>> hopfab.Sampler().sample_qubo({("a", "a"): -1, ("a", "b"): 2}).first.sample
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {
            name: [] for name in ("num_reads", "num_sweeps", "seed", "beta_range", "time_limit")
        }

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        *,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        seed: int | None = None,
        beta_range: Sequence[float] | None = None,
        time_limit: float | None = None,
        **unknown: Any,
    ) -> dimod.SampleSet:
        """Anneals ``bqm``. The result's ``info`` holds the settings that were used.

        Args:
            num_reads: Anneals, and so samples: 64 by default. Fewer take as long.
            num_sweeps: In each. By default a third of the number of variables, within 64 to 1,000.
            seed: A random one by default.
            beta_range: 1/τ at the first sweep and at the last. If it is given the samples are
                left as the last sweep leaves them; if not they are local minima.
            time_limit: Seconds. Without ``num_reads`` or ``num_sweeps`` they are spent on ever
                longer anneals, and the one best sample is returned.
        """
        self.remove_unknown_kwargs(**unknown)
        if not isinstance(bqm, dimod.BinaryQuadraticModel):
            raise InputError(f"sample takes a BinaryQuadraticModel, not a {type(bqm).__name__}")
        most_reads = min(MAX_ROWS, max(MAX_FILE_BYTES // max(bqm.num_variables, 1), REPLICAS))
        _check_count("num_reads", num_reads, most_reads)
        _check_count("num_sweeps", num_sweeps, _MAX_SWEEPS)
        if time_limit is not None and not _positive(time_limit):
            raise InputError(f"time_limit is a number of seconds above 0, not {time_limit!r}")
        seed = secrets.randbits(32) if seed is None else seed
        check_seed(seed)
        ends = None if beta_range is None else _temperatures(beta_range)

        ising = _ising(bqm)
        info: dict[str, Any] = {"seed": seed}
        if time_limit and not (num_reads or num_sweeps):
            found = anneal(ising, Budget(seconds=time_limit, seed=seed), ends)
            states, energies = found.state[None], np.array([found.energy])
            info["interrupted"] = found.interrupted
        else:
            sweeps = int(num_sweeps or default_sweeps(ising.units))
            count = int(num_reads or REPLICAS)
            states, energies, (hot, cold) = reads(
                ising, count, sweeps=sweeps, seed=seed, temperatures=ends, seconds=time_limit
            )
            info |= {"num_sweeps": sweeps, "beta_range": (1 / hot, 1 / cold)}
        if bqm.vartype is dimod.BINARY:
            states = (states > 0).view(np.int8)
        return dimod.SampleSet.from_samples((states, bqm.variables), bqm.vartype, energies, info)


def _ising(bqm: dimod.BinaryQuadraticModel) -> Ising:
    """With units in the order of the model's variables."""
    linear, (rows, columns, quadratic), offset, *_ = bqm.to_numpy_vectors(
        sort_labels=False, return_labels=True
    )
    if not math.isfinite(offset):
        raise InputError(f"The model's offset is a finite number, not {offset}")
    if bqm.vartype is dimod.SPIN or not len(linear):
        return Ising.of(linear, rows, columns, quadratic, float(offset))
    units = np.arange(len(linear))
    weights = np.append(linear, quadratic).astype(np.float64)
    rows, columns = (np.append(units, end).astype(np.int64) for end in (rows, columns))
    ising = Qubo(len(units), rows, columns, weights).encode()
    return replace(ising, offset=ising.offset + float(offset))


def _positive(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < math.inf


def _check_count(name: str, count: object, most: int) -> None:
    if count is not None and not (isinstance(count, Integral) and 1 <= int(count) <= most):
        raise InputError(f"{name} is a whole number from 1 to {most:,}, not {count!r}")


def _temperatures(beta_range: Any) -> tuple[float, float]:
    betas = list(beta_range) if np.iterable(beta_range) else []
    if not (len(betas) == 2 and all(map(_positive, betas)) and betas[0] <= betas[1]):
        raise InputError(f"beta_range is two numbers above 0, the lower first, not {beta_range!r}")
    return 1 / float(betas[0]), 1 / float(betas[1])
