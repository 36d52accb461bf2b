"""Probes to beats, and beats to results."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.binary import Schedule
from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.patterns import States
from hopfab.hdl.axi import SHORT, WORD, Trailer, Words
from hopfab.hdl.binary.image import Image
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.registers import LIMIT, MODE, Register
from hopfab.hdl.sim.script import Log, Script, field
from hopfab.toolchain import ToolError

MISSING = -1
"""Stands for a word that never came."""


def pack(rows: NDArray[Any]) -> Words:
    """Each row as beats: bit ``i % 32`` of beat ``i // 32`` is set if unit ``i`` is positive."""
    bits = np.pad(rows > 0, ((0, 0), (0, -rows.shape[1] % WORD)))
    return np.packbits(np.ascontiguousarray(bits), axis=1, bitorder="little").view("<u4")


def unpack(beats: NDArray[Any], units: int) -> States:
    octets = np.ascontiguousarray(beats.astype("<u4")).view(np.uint8)
    return 2 * np.unpackbits(octets, axis=1, count=units, bitorder="little").view(np.int8) - 1


def packets(probes: States, held: NDArray[np.bool_] | None) -> Words:
    """What is sent for each probe."""
    return pack(probes) if held is None else np.hstack([pack(probes), pack(held)])


def trailer(status: Any, flips: Any) -> Any:
    """A result's last beat, with ``tlast`` as bit 32."""
    return 1 << WORD | status << Trailer["status"].offset | flips


def result_beats(recall: Recall) -> Integers:
    """What the core should send for each result."""
    return np.column_stack([pack(recall.states), trailer(recall.codes.astype(int), recall.flips)])


def first_difference(plan: Plan, got: Integers, golden: Integers) -> str:
    """In words, the first place at which two results' beats differ."""
    beat = int(np.argmax(got != golden))
    if got[beat] == MISSING:
        return f"beat {beat} of its result never came"
    wrong = int(got[beat] ^ golden[beat])
    unit = WORD * beat + (wrong & -wrong).bit_length() - 1
    if wrong >> WORD:
        return f"tlast is wrong on beat {beat} of its result"
    if beat < plan.beats and unit >= plan.units:
        return f"bit {unit % WORD} of beat {beat}, past the last unit, is not 0"
    if beat < plan.beats:
        value = 1 if got[beat] >> unit % WORD & 1 else -1
        return f"unit {unit} is {value:+}, and in the golden model {-value:+}"
    core, model = (Trailer.from_bits(int(beats[beat]) % 2**WORD) for beats in (got, golden))
    if core.status != model.status:
        status = "cut short" if core.status == SHORT else Status(core.status)
        return f"the status is {status}, and in the golden model {Status(model.status)}"
    return f"the count of flips is {core.flips}, and in the golden model {model.flips}"


def settings(schedule: Schedule) -> dict[Register, int]:
    return {
        MODE: MODE.word(synchronous=schedule.update == "sync"),
        LIMIT: LIMIT.word(steps=int(schedule.limit)),
    }


def most_clocks(plan: Plan, *, flips: int, steps: int) -> int:
    """A bound on one recall, with stalls, and learning and rebuilding before it, at any lanes."""
    ticks = 32 * (plan.units + plan.groups + flips + steps)
    return ticks * plan.column_words + 256 * (plan.beats + 4)


def usual_clocks(plan: Plan, recall: Recall) -> int:
    """Roughly how long the core takes over these results."""
    assert recall.flips is not None and recall.steps is not None
    ticks = (
        len(recall) * plan.units // plan.stride + 3 * recall.flips.sum() + 8 * recall.steps.sum()
    )
    return int(ticks) * (1 if plan.tables else plan.passes) + 3 * plan.beats * len(recall)


def recall_script(
    plan: Plan,
    probes: States,
    schedule: Schedule = Schedule(),
    held: NDArray[np.bool_] | None = None,
    image: Image | None = None,
) -> Script:
    """Loads ``image``, if given, and sends the probes one after another, without a stall."""
    patience = most_clocks(plan, flips=plan.units * schedule.limit, steps=schedule.limit)
    script = Script(patience=2 * patience)
    if image:
        script.write(image.addresses, image.words)
    if schedule != Schedule():
        for register, word in settings(schedule).items():
            script.write(register.offset, word)
    script.send(packets(probes, held), hold=held is not None)
    return script


def read_results(plan: Plan, network: BinaryNetwork, logs: Sequence[Log]) -> Recall:
    """The results in the logs of `recall_script`."""
    for log in logs:
        if log.fault:
            raise ToolError(f"The simulation failed: {log.fault}")
        if len(log.beats) != len(log.starts) * (plan.beats + 1):
            raise ToolError(f"The core's results are not {plan.beats + 1} beats each")
    beats = np.concatenate([log.beats for log in logs]).reshape(-1, plan.beats + 1)
    ends = [log.beat_clocks[plan.beats :: plan.beats + 1] - log.starts for log in logs]
    return Recall(
        network,
        states=unpack(beats[:, :-1], plan.units),
        codes=field(beats[:, -1:], Trailer, "status").astype(np.uint8),
        flips=field(beats[:, -1:], Trailer, "flips"),
        cycles=np.concatenate(ends) % 2**WORD + 1,
    )
