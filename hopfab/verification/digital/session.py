"""A script for the core, beside what the golden model says must come back."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork, StochasticNetwork
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.schedule import Schedule
from hopfab.hdl import registers
from hopfab.hdl.axi import SHORT, WORD, Response, Words
from hopfab.hdl.driver import MISSING, Array, Driver, Held, trailer
from hopfab.hdl.sim.player import ALWAYS
from hopfab.hdl.sim.script import Log, Script


@dataclass(frozen=True, eq=False)
class Batch:
    """Probes that run under the same conditions."""

    driver: Driver
    schedule: Schedule
    probes: Array
    held: Held
    describe: Callable[[int], str]

    def only(self, row: int) -> Self:
        rows = slice(row, row + 1)
        held = self.held if self.held is None else self.held[rows]
        return replace(
            self,
            schedule=self.schedule.after(
                row if registers.SEED in self.driver.plan.registers else 0
            ),
            probes=self.probes[rows],
            held=held,
            describe=lambda _: self.describe(row),
        )


@dataclass(frozen=True, eq=False)
class Difference:
    """A wrong answer. If it is a probe's result, ``batch`` holds that probe alone."""

    name: str
    where: str
    batch: Batch | None = None
    clock: int = 0


@dataclass(frozen=True, eq=False)
class _Answers:
    """Rows of words that must come back, but for ``free`` bits, and what to say if one does not."""

    rows: Integers
    explain: Callable[[int, Integers], Difference]
    free: int = 0


class Session:
    """Each method adds transfers to the script, and follows their effect on a model of the core.

    Attributes:
        driver: With what the core holds by now.
        addresses: Those of its image.
        exercised: How often each situation of interest arises.
        clocks: Roughly how long the script runs.
    """

    def __init__(self, driver: Driver) -> None:
        self.driver, self.plan, self.addresses = driver, driver.plan, driver.plan.image_addresses
        self._patience = driver.most_clocks()
        self.script = Script(patience=self._patience)
        self.exercised: Counter[str] = Counter()
        self.clocks = 0
        self._expected: dict[str, list[_Answers]] = {"beats": [], "writes": [], "reads": []}
        self._idle = self._stall = 0
        self._reset_registers()

    def pace(self, idle: int, stall: int) -> None:
        """From here on the driver holds back and stalls this often, in sixteenths."""
        self._idle, self._stall = idle, stall
        self.script.pace(idle=idle, stall=stall)

    def set(self, register: registers.Register, word: int) -> None:
        """Writes a register. The write waits for a recall under way, and must not disturb it."""
        self.write([register.offset], [word])
        self._registers[register] = word % 2**register.layout.size

    def count(self, counter: registers.Register, events: int) -> None:
        """Expects a counter to have risen by so many."""
        self._registers[counter] += events

    def configure(self, schedule: Schedule) -> None:
        for register, word in self.driver.settings(schedule).items():
            if self._registers[register] != word:
                self.set(register, word)

    def recall(
        self,
        probes: Array,
        describe: Callable[[int], str],
        held: Held = None,
        *,
        last: bool = True,
    ) -> None:
        """Sends probes, each closed by ``tlast`` if ``last``. Units are held if the core can."""
        if not len(probes):
            return
        schedule = Schedule(
            update="sync" if self._registers.get(registers.MODE, 1) else "async",
            limit=max(self._registers.get(registers.LIMIT, 1), 1),
        )
        if registers.SEED in self._registers:
            schedule = schedule.after(self._registers[registers.SEED])
            self.count(registers.SEED, len(probes))
        driver, held = self.driver, held if self.plan.mask_beats else None
        batch = Batch(driver, schedule, probes, held, describe)
        golden = driver.golden(probes, schedule, held)
        assert golden.steps is not None
        self._patience = max(self._patience, 2 * driver.most_clocks(golden))
        self.script.pace(patience=self._patience)
        self.script.send(driver.packets(probes, held), hold=held is not None, last=last)
        beats = driver.result_beats(golden)

        def explain(row: int, got: Integers) -> Difference:
            where = driver.first_difference(got, beats[row])
            return Difference(describe(row), where, batch.only(row))

        self._expected["beats"].append(_Answers(beats, explain))
        if registers.STEPS in self._registers:
            self._registers[registers.STEPS] = driver.steps_register(int(golden.steps[-1]))
            self.count(registers.RECALLS, len(golden))
            self.count(registers.UNSETTLED, int(np.sum(golden.codes != Status.SETTLED)))
        self.clocks += int(driver.usual_clocks(golden).sum())
        self.exercised += situations(batch, golden)
        self.exercised["stalls"] += len(golden) * bool(self._idle or self._stall)

    def cut_short(self, packet: Words, *, hold: bool = False, learn: bool = False) -> None:
        """Sends the start of a probe, closed by ``tlast``."""
        self.script.send(packet[None], hold=hold, learn=learn)
        self._expect("beats", [trailer(SHORT, 0)], lambda _: "a probe cut short by tlast")
        self.exercised["probes cut short"] += 1

    @contextmanager
    def interrupted(self, clocks: int) -> Iterator[Script]:
        """Gives the script, for one transfer that a reset ends ``clocks`` after it is offered."""
        self.script.fence()
        self.script.pace(stall=ALWAYS)
        yield self.script
        self.script.reset(after=clocks)
        self.script.pace(stall=self._stall)
        self._reset_registers()
        self.clocks += clocks
        self.exercised["resets"] += 1

    def reset(self) -> None:
        with self.interrupted(0):
            pass

    def load(self, driver: Driver, written: Words | None = None) -> None:
        """Writes the words that change: those of ``driver``, or ``written`` if that is given."""
        words = driver.image() if written is None else written
        changed = words != self.driver.image()
        self.write(self.addresses[changed], words[changed])
        self.driver = driver
        self.clocks += self.plan.rebuild_clocks
        self.exercised["networks loaded"] += 1

    def read_back(self, which: Integers) -> None:
        """Reads these words of the network, counted as in its image."""
        self.read(self.addresses[which], self.driver.image()[which])

    def check_registers(self) -> None:
        self.script.fence()
        words = [word % 2**WORD for word in self._registers.values()]
        self.read([register.offset for register in self._registers], words)

    def write(
        self,
        addresses: ArrayLike,
        words: ArrayLike,
        response: int = Response.OKAY,
        *,
        whole: bool = True,
    ) -> None:
        places = np.asarray(addresses)
        self.script.write(places, words, whole=whole)
        name = "the response to a write of 0x{:X}"
        self._expect("writes", np.full(len(places), response), lambda row: name.format(places[row]))

    def read(
        self, addresses: ArrayLike, words: ArrayLike | None, response: int = Response.OKAY
    ) -> None:
        """With no ``words`` any data is right, and only a cycle-exact check compares it."""
        places = np.asarray(addresses)
        self.script.read(places)
        words, free = (0, 2**WORD - 1) if words is None else (words, 0)
        answers = np.broadcast_to(words, len(places)).astype(np.int64) | response << WORD
        self._expect("reads", answers, lambda row: f"the read of 0x{places[row]:X}", free)

    def judge(self, log: Log) -> tuple[int, Difference | None]:
        """How many answers are wrong or missing, and the first of them."""
        count, found = 0, []
        for channel, expected in self._expected.items():
            got, start = getattr(log, channel), 0
            for answers in expected:
                rows = np.full(answers.rows.shape, MISSING)
                part = got[start : start + rows.size]
                rows.flat[: len(part)] = part
                wrong = np.flatnonzero(((rows ^ answers.rows) & ~answers.free).any(axis=1))
                if len(wrong):
                    missing = MISSING in rows[wrong[0]]
                    difference = answers.explain(wrong[0], rows[wrong[0]])
                    clock = log.clock_of(channel, start + wrong[0] * rows[0].size)
                    found.append((missing, replace(difference, clock=clock)))
                count, start = count + len(wrong), start + rows.size
            if len(got) > start:
                count += 1
                where, clock = (
                    f"{len(got) - start} too many came back",
                    log.clock_of(channel, start),
                )
                found.append((False, Difference(channel, where, clock=clock)))
        # Whatever is missing may be so because of an earlier fault on another channel.
        return count, min(found, key=lambda pair: pair[0])[1] if found else None

    def _expect(
        self, channel: str, words: ArrayLike, name: Callable[[int], str], free: int = 0
    ) -> None:
        rows = np.asarray(words, np.int64)[:, None]

        def explain(row: int, got: Integers) -> Difference:
            gave = "nothing" if got[0] == MISSING else f"0x{got[0]:X}"
            return Difference(name(row), f"the core gave {gave}, not 0x{rows[row, 0]:X}")

        self._expected[channel].append(_Answers(rows, explain, free))
        self.clocks += 10 * len(rows)

    def _reset_registers(self) -> None:
        self._registers = {register: register.word() for register in self.plan.registers}
        self._registers |= {
            registers.ID: registers.MAGIC,
            registers.SHAPE: self.plan.shape,
            registers.LAYOUT: self.plan.layout,
        }


def situations(batch: Batch, golden: Recall) -> Counter[str]:
    """How many of the probes meet each situation in which cores tend to go wrong."""
    network = batch.driver.network
    met = {
        "the limit": golden.codes == Status.LIMIT,
        "held units": np.full(len(golden), batch.held is not None),
    }
    if isinstance(network, BinaryNetwork) and not isinstance(network, StochasticNetwork):
        free = True if batch.held is None else ~batch.held
        synchronous = np.full(len(golden), batch.schedule.update == "sync")
        first, final = network.fields(batch.probes), network.fields(golden.states)
        # Every unit is certain to be judged on these: in a first synchronous step, or in a last.
        ties = (golden.codes == Status.SETTLED) & ((final == 0) & free).any(axis=1)
        met |= {
            "ties": ties | synchronous & ((first == 0) & free).any(axis=1),
            "extreme fields": np.abs(first).max(axis=1) == network.reach.max(),
            "cycles": golden.codes == Status.CYCLE,
            "synchronous": synchronous,
        }
    return Counter({name: int(rows.sum()) for name, rows in met.items()})
