"""Unbounded proofs about the emitted Verilog of small cores, with every input free."""

from functools import cache

import pytest

from hopfab import driver
from hopfab.hdl.export.files import core_verilog
from tests.hdl.formal.checker import FREE, Model
from tests.hdl.formal.harness import Harness
from tests.hdl.formal.recall import Stored, watch_commands, watch_fields, watch_outcome
from tests.hdl.formal.streams import watch_bus, watch_streams
from tests.hdl.formal.tables import watch_tables
from tests.reference import random_network

UNITS = 3
CORES = {
    "tables": (UNITS, 2, {}),
    # Weights this wide come two to a word, so that a column takes two passes.
    "lanes": (UNITS, 9, {"lanes": 2, "learn": True}),
    "two beats": (33, 2, {"lanes": 8}),
}
FRAMING = [
    "results are framed",
    "one probe at a time",
    "write responses wait",
    "read responses wait",
]

# What holds whatever the fields say holds for the real ones, and is far easier to prove.
ANY_SIGNS = {"engine.signs": FREE}

FAULTS = [
    ("tables", "results are framed", "shell.framer.frame__index", 1, 1),
    ("tables", "one probe at a time", "shell.framer.fsm_state", 3, 0),
    ("tables", "results wait", "state", UNITS, FREE),
    ("tables", "write responses wait", "shell.bridge.response", 2, FREE),
    ("tables", "read responses wait", "shell.bridge.response", 2, FREE),
    ("tables", "held units stay", "shell.held", UNITS, 0),
    ("tables", "settled means a fixed point", "sweeper.restless", 1, 0),
    ("tables", "field 0 is the sum", "engine.taken", 40, 0),
    ("tables", "tables hold the sums for 0", "engine.builder.lanes.carry_0", 1, 0),
    ("lanes", "field 1 is the sum", "engine.lanes.carry_1", 1, 0),
]
"""A core, a claim, and a register, with its width, that breaks the claim when it is forced."""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @cache
    def build(name):
        units, bits, options = CORES[name]
        core = driver(random_network(units, bits), **options)
        harness = Harness(core.plan)
        traffic = watch_streams(harness)
        watch_bus(harness)
        if units == UNITS:
            stored, progress = Stored(harness), watch_commands(harness, traffic)
            watch_fields(harness, stored, progress)
            watch_outcome(harness, stored, progress, traffic)
            if core.plan.tables:
                watch_tables(harness, stored)
            harness.hook("engine.signs", units)
        for broken, _, register, width, _ in FAULTS:
            if broken == name:
                harness.hook(register, width)
        return Model(harness, core_verilog(core, "hopfield"), tmp_path_factory.mktemp("proof"))

    return build


class Proof:
    """A chain of claims, each of which may lean only on those before it."""

    def __init__(self, model):
        self._model, self.proved = model, {"definition"}

    def by_pdr(self, claim, *given):
        assert self._model.pdr(claim, given, ANY_SIGNS), claim
        return self._add(claim, given)

    def by_induction(self, claim, *given, clocks):
        assert self._model.induction(claim, given, clocks), claim
        return self._add(claim, given)

    def _add(self, claim, given):
        assert set(given) <= self.proved
        assert self._model.reaches(claim, "applies"), f"{claim}: vacuous"
        self.proved.add(claim)
        return claim


def prove_tables(proof, saturated):
    """For each unit, the claims that its field's proof needs."""
    order = proof.by_pdr("the builder keeps order")
    rebuilt = proof.by_induction("every row is rebuilt", order, clocks=7)
    for unit in range(UNITS):
        adds = proof.by_induction(f"the builder adds up for {unit}", order, saturated, clocks=7)
        yield rebuilt, proof.by_induction(f"tables hold the sums for {unit}", order, adds, clocks=7)


@pytest.mark.parametrize("core", ["tables", "lanes"])
def test_every_claim_holds_for_ever(build, core):
    proof = Proof(build(core))
    for claim in *FRAMING, "results wait", "held units stay", "the result is that state":
        proof.by_pdr(claim)

    saturated = proof.by_pdr("the store is saturated")
    alone = proof.by_pdr("a recall has the store")
    order = proof.by_pdr("commands come in order")
    tables = prove_tables(proof, saturated) if core == "tables" else [()] * UNITS
    fields = [
        proof.by_induction(f"field {unit} is the sum", saturated, alone, order, *table, clocks=14)
        for unit, table in enumerate(tables)
    ]

    stays = proof.by_induction("the network stays", "definition", alone, clocks=2)
    signs = proof.by_induction("signs show what is unstable", stays, order, *fields, clocks=3)
    proof.by_pdr("settled means a fixed point", signs)
    assert proof.proved == build(core).claims


def test_framing_holds_across_beats(build):
    model = build("two beats")
    for claim in FRAMING:
        assert model.pdr(claim), claim


@pytest.mark.parametrize(("core", "claim", "register", "_", "value"), FAULTS)
def test_a_broken_core_has_a_counterexample(build, core, claim, register, _, value):
    assert build(core).reaches(claim, "fails", ["definition"], {register: value})


def test_neither_method_proves_a_claim_without_its_reasons(build):
    model = build("tables")
    assert not model.pdr("settled means a fixed point", ["definition"], ANY_SIGNS)
    assert not model.induction("field 0 is the sum", (), clocks=3)
