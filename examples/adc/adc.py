"""Tank and Hopfield's 4-bit A/D converter, and its transfer curve from ngspice.

Writes the subcircuit to adc/adc.lib, and the curve to adc/transfer.png.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import hopfab
from hopfab.toolchain import program

FOLDER = Path("adc")
GAIN = 20  # enough to bring every output to a rail

# For bits b in 0/1 the energy is ½(x - Σ 2^i b_i)², less a term that clears the diagonal. In ±1
# that gives T_ij = -2^(i+j-1) and I_i = 2^i (x - 7.5). The network is built for x = 15.
places = 2.0 ** np.arange(4)
weights = -np.outer(places, places) / 2 * (1 - np.eye(4))
network = hopfab.GradedNetwork.of(weights, 7.5 * places, unit="tanh", gain=GAIN)
library, *_ = hopfab.spice(network, FOLDER, name="adc")

with tempfile.TemporaryDirectory() as scratch:
    for file in library, Path(__file__).with_name("bench.cir"):
        Path(scratch, file.name).write_text(file.read_text())
    command = [program("ngspice"), "-b", "bench.cir"]
    subprocess.run(command, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
    inputs, codes = np.loadtxt(Path(scratch, "reset.txt"), unpack=True)
    _, ramp, followed = np.loadtxt(Path(scratch, "ramp.txt"), unpack=True)

nearest = np.sum(codes == np.rint(inputs))
print(f"Reset each time: {nearest} of {len(inputs)} inputs give the nearest code,")
print(f"and no code is more than {np.abs(codes - inputs).max():.2f} from its input.")
print(f"Never reset: code 7 lasts up to an input of {ramp[followed == 7].max():.1f}.")

figure = Figure(figsize=(9, 4.2), layout="constrained")
reset, free = figure.subplots(1, 2, sharey=True)
for axes, title in (reset, "Reset before each conversion"), (free, "Never reset"):
    axes.stairs(range(16), np.arange(17) - 0.5, baseline=None, color="0.8", lw=3, label="ideal")
    axes.set(title=title, xlabel="input, in codes", xticks=range(0, 16, 3), yticks=range(0, 16, 3))
reset.plot(inputs, codes, ".", markersize=4, label="ngspice")
top = ramp.argmax()
free.plot(ramp[:top], followed[:top], label="rising")
free.plot(ramp[top:], followed[top:], label="falling")
reset.set_ylabel("output code")
reset.legend(frameon=False)
free.legend(frameon=False)
figure.savefig(FOLDER / "transfer.png", dpi=120)
