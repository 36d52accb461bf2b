"""An amplifier alone on a bench in ngspice: its two transfer curves, resistances, pole and slew."""

from dataclasses import dataclass

import numpy as np

from hopfab.analog.neurons.amplifier import Amplifier
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.ngspice.tabulating import tabulate
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals

_POINTS = 4001
_WARP = 10  # the input follows a sinh, so that points crowd where the curve is steep
_BIAS_EVERY = 50  # of those points, the phase is taken
_HERTZ = 1.0  # far below any pole, where the phase is the sum of the time constants times ω
_PUSH = 0.02  # the current that shows an output's resistance, as a share of the load's most
_RAIL_LAG = 0.25  # the least, as a share of that on the slope
_STEPS, _STEPS_PER_LAG, _LEAST_SECONDS = 2000, 50, 1e-10  # of the response to a step
_PATIENCE_SECONDS = 60
_LEAST_REACH = 0.8  # of the supply

_BENCH = """\
{definition}Vdd vdd 0 {supply}
Vss vss 0 -{supply}
Vsweep sweep 0 {drive}
{copies}.options reltol=1e-6"""
_COPY = """\
Bwarp{n} warped{n} 0 v={supply}*sinh({warp}*(v(sweep)+({sweep})))/sinh({warp})
Vsignal{n} in{n} warped{n} 0 ac 1
Xneuron{n} in{n} out{n} inv{n} vdd vss measured
Gout{n} out{n} 0 out{n} 0 {load}
Ginv{n} inv{n} 0 inv{n} 0 {load}
Iout{n} 0 out{n} {push}
Iinv{n} 0 inv{n} {push}
"""


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    """What an amplifier does under its load.

    Attributes:
        load_siemens: From each output to ground.
        input_volts: Rising from rail to rail.
        output_volts: The true output at each, and in a second row the inverted one.
        output_ohms: Their resistances, with the load beside them.
        lags_seconds: At each input, the time constant of the one pole that delays a signal as
            much as the amplifier does.
        gain: The steepest slope, as the mean of the two outputs'.
        lag_seconds: The time constant there.
        slew_volts_per_second: The true output's greatest speed, after a step from rail to rail.
    """

    load_siemens: float
    input_volts: Reals
    output_volts: Reals
    output_ohms: Reals
    lags_seconds: Reals
    gain: float
    lag_seconds: float
    slew_volts_per_second: float


def measure(amplifier: Amplifier, supply: float, load_siemens: float) -> Response:
    """Sweeps the input from rail to rail, takes the phase along the way, and then steps it."""

    def run(
        analysis: str, vectors: list[str], copies: list[tuple[float, float]], drive: str = "0"
    ) -> Reals:
        """Each copy has its own place in the sweep, and a current pushed into its outputs."""
        cards = (
            _COPY.format(n=n, supply=supply, warp=_WARP, sweep=sweep, load=load_siemens, push=push)
            for n, (sweep, push) in enumerate(copies)
        )
        bench = _BENCH.format(
            definition=amplifier.definition("measured"),
            supply=supply,
            drive=drive,
            copies="".join(cards),
        )
        try:
            return tabulate(bench, analysis, vectors, _PATIENCE_SECONDS).T
        except SimulationError as error:
            raise InputError(f"The amplifier of {amplifier.about} does not run. {error}") from error

    push = _PUSH * supply * load_siemens
    table = run(
        f"dc Vsweep -1 1 {2 / (_POINTS - 1)}",
        ["v(in0)", "v(out0)", "v(inv0)", "v(out1)", "v(inv1)"],
        [(0, 0), (0, push)],
    )
    (sweep, volts), outputs, pushed = np.split(table, 3)
    reach = min(outputs.max(axis=1).min(), -outputs.min(axis=1).max())
    if reach < _LEAST_REACH * supply:
        raise InputError(
            f"The amplifier of {amplifier.about} swings only to ±{max(reach, 0):.2g} V of its "
            f"±{supply:g} V under the crossbar's load; raise --supply or --r-min"
        )
    slopes = np.gradient((outputs[0] - outputs[1]) / 2, volts)
    if slopes.max() <= -slopes.min():
        raise InputError(f"The amplifier of {amplifier.about} does not amplify; check its pins")

    biases = np.union1d(sweep[::_BIAS_EVERY], sweep[slopes.argmax()])
    signals = run(
        f"ac lin 1 {_HERTZ} {_HERTZ}",
        [f"v(out{n},inv{n})" for n in range(len(biases))],
        [(bias, 0) for bias in biases],
    )
    phases = np.angle(signals[1::2, 0] + 1j * signals[2::2, 0])
    lags = np.interp(sweep, biases, -phases / (2 * np.pi * _HERTZ))
    # At a rail the little that gets through may have any phase, and leaks past the stages.
    longest = max(lags[slopes > slopes.max() / 2].max(), 0)
    lags = lags.clip(_RAIL_LAG * longest, longest)

    step = max(longest, _LEAST_SECONDS) / _STEPS_PER_LAG
    seconds, stepped = run(
        f"tran {step} {_STEPS * step}", ["v(out0)"], [(0, 0)], f"pwl(0 -1 {step} 1)"
    )
    return Response(
        load_siemens=load_siemens,
        input_volts=volts,
        output_volts=outputs,
        output_ohms=(pushed - outputs) / (push or 1),
        lags_seconds=lags,
        gain=float(slopes.max()),
        lag_seconds=float(lags[slopes.argmax()]),
        slew_volts_per_second=float((np.diff(stepped) / np.diff(seconds)).max()),
    )
