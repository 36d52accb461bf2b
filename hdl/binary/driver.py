"""Probes to beats, and beats to results."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.binary import Schedule
from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import States
from hopfab.hdl.axi import WORD, Trailer, Words
from hopfab.hdl.binary.plan import GROUP, Plan
from hopfab.hdl.registers import LIMIT, MODE
from hopfab.hdl.sim.script import Log, Script, field
from hopfab.toolchain import ToolError


def pack(rows: NDArray[Any]) -> Words:
    """Each row as beats: unit ``i`` is bit ``i % 32`` of beat ``i // 32``, set if it is positive."""
    bits = np.pad(rows > 0, ((0, 0), (0, -rows.shape[1] % WORD)))
    return np.packbits(np.ascontiguousarray(bits), axis=1, bitorder="little").view("<u4")


def unpack(beats: NDArray[Any], units: int) -> States:
    octets = np.ascontiguousarray(beats.astype("<u4")).view(np.uint8)
    return 2 * np.unpackbits(octets, axis=1, count=units, bitorder="little").view(np.int8) - 1


def packets(probes: States, held: NDArray[np.bool_] | None) -> Words:
    """What is sent for each probe."""
    return pack(probes) if held is None else np.hstack([pack(probes), pack(held)])


def result_beats(recall: Recall) -> Integers:
    """What the core should send for each result, with ``tlast`` as bit 32."""
    assert recall.flips is not None
    status = recall.codes.astype(np.int64) << Trailer.as_shape()["status"].offset
    return np.column_stack([pack(recall.states), 1 << WORD | status | recall.flips])


def configure(script: Script, schedule: Schedule) -> None:
    words = MODE.word(synchronous=schedule.update == "sync"), LIMIT.word(steps=int(schedule.limit))
    script.write([MODE.offset, LIMIT.offset], words)


def most_clocks(plan: Plan, *, flips: int, steps: int) -> int:
    """A generous bound on the clocks of one recall, with any learning and rebuilding before it."""
    tick = 1 if plan.tables else plan.passes
    upkeep = 8 * plan.units * plan.column_words + 2**GROUP * 2 * plan.groups * plan.passes
    return 2 * upkeep + tick * (plan.units + 32 * (flips + steps)) + 256 * (plan.beats + 4)


def recall_script(
    plan: Plan, probes: States, schedule: Schedule, held: NDArray[np.bool_] | None
) -> Script:
    """Sends the probes one after another, without a stall."""
    patience = most_clocks(plan, flips=plan.units * schedule.limit, steps=schedule.limit)
    script = Script(patience=2 * patience)
    if schedule != Schedule():
        configure(script, schedule)
    script.send(packets(probes, held), hold=held is not None)
    return script


def read_results(plan: Plan, network: BinaryNetwork, logs: Sequence[Log]) -> Recall:
    """The results in the logs of `recall_script`."""
    for log in logs:
        if log.fault:
            raise ToolError(f"The simulation failed: {log.fault}")
    beats = np.concatenate([log.beats for log in logs]).reshape(-1, plan.beats + 1)
    ends = [log.beat_clocks[plan.beats :: plan.beats + 1] - log.starts for log in logs]
    return Recall(
        network,
        states=unpack(beats[:, :-1], plan.units),
        codes=field(beats[:, -1:], Trailer, "status").astype(np.uint8),
        flips=field(beats[:, -1:], Trailer, "flips"),
        cycles=np.concatenate(ends) % 2**WORD + 1,
    )
