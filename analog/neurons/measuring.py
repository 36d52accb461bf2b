"""An amplifier alone on a bench in ngspice: its two transfer curves, and its pole."""

from dataclasses import dataclass

import numpy as np

from hopfab.analog.neurons.amplifier import Amplifier
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.ngspice.tabulating import tabulate
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals

_POINTS = 4001
_WARP = 10  # the input follows a sinh, so that points crowd where the curve is steep
_HERTZ = 1.0  # far below any pole, where the phase is the sum of the time constants times ω
_PATIENCE_SECONDS = 60
_LEAST_REACH = 0.8  # of the supply

_BENCH = """\
{definition}Vdd vdd 0 {supply}
Vss vss 0 -{supply}
Vsweep sweep 0 {sweep}
Bwarp warped 0 v={supply}*sinh({warp}*v(sweep))/sinh({warp})
Vsignal in warped 0 ac 1
Xneuron in out inv vdd vss measured
Gout out 0 out 0 {load}
Ginv inv 0 inv 0 {load}
.options reltol=1e-6"""


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    """What an amplifier does under its load.

    Attributes:
        input_volts: Rising from rail to rail.
        true_volts: The true output at each.
        inverted_volts: The other output.
        sag_volts: What twice the load adds to those two, as two rows.
        gain: The steepest slope, as the mean of the two outputs'.
        lag_seconds: The time constant of the one pole that delays a signal as much as it does.
    """

    input_volts: Reals
    true_volts: Reals
    inverted_volts: Reals
    sag_volts: Reals
    gain: float
    lag_seconds: float


def measure(amplifier: Amplifier, supply: float, load_siemens: float) -> Response:
    """Sweeps the input from rail to rail, then takes the phase where the curve is steepest."""

    def run(analysis: str, vectors: list[str], sweep: float = 0, loads: int = 1) -> Reals:
        definition = amplifier.definition("measured")
        bench = _BENCH.format(
            definition=definition, supply=supply, sweep=sweep, warp=_WARP, load=loads * load_siemens
        )
        try:
            return tabulate(bench, analysis, vectors, _PATIENCE_SECONDS).T
        except SimulationError as error:
            raise InputError(f"The amplifier of {amplifier.about} does not run. {error}") from error

    analysis = f"dc Vsweep -1 1 {2 / (_POINTS - 1)}"
    sweep, volts, true, inverted = run(analysis, ["v(in)", "v(out)", "v(inv)"])
    loaded = run(analysis, ["v(out)", "v(inv)"], loads=2)[1:]
    reach = min(true.max(), -true.min(), inverted.max(), -inverted.min())
    if reach < _LEAST_REACH * supply:
        raise InputError(
            f"The amplifier of {amplifier.about} swings only to ±{max(reach, 0):.2g} V of its "
            f"±{supply:g} V under the crossbar's load; raise --supply or --r-min"
        )
    slopes = np.gradient((true - inverted) / 2, volts)
    analysis = f"ac lin 1 {_HERTZ} {_HERTZ}"
    _, real, imaginary = run(analysis, ["v(out,inv)"], sweep[slopes.argmax()])[:, 0]
    if real <= 0:
        raise InputError(f"The amplifier of {amplifier.about} does not amplify; check its pins")
    return Response(
        input_volts=volts,
        true_volts=true,
        inverted_volts=inverted,
        sag_volts=loaded - [true, inverted],
        gain=float(slopes.max()),
        lag_seconds=float(-imaginary / real / (2 * np.pi * _HERTZ)),
    )
