import subprocess

import numpy as np
import pytest

import hopfab
from hopfab.golden.patterns import Patterns, random_states

PATTERNS = random_states(np.random.default_rng(0), 5, 40)
NETWORK = hopfab.DenseNetwork.of(Patterns(PATTERNS[:3], ("a", "b", "c")))

HOST = """
#include <stdio.h>
#include "mem.h"
#include "mem_image.h"
static uint32_t core[MEM_SPAN / 4];
int main(void) {
  const uint32_t first[] = {%d, %d}, second[] = {%d, %d};
  core[MEM_LAYOUT / 4] = mem_image[0];
  if (mem_load(core, mem_image) || mem_remove(core, 1) || !mem_remove(core, MEM_SLOTS)) return 1;
  if (mem_add(core, first) != 1 || mem_add(core, second) != 3) return 2;
  if (mem_add(core, first) != -1) return 3;
  fwrite(core, 1, sizeof core, stdout);
  return 0;
}
"""


def test_patterns_go_to_the_first_free_slots():
    core = hopfab.driver(NETWORK).removing("b").adding(Patterns(PATTERNS[3:], ("d", "e")))
    assert core.network.names == ("a", "d", "c", "e")
    assert (core.states(core.words) == PATTERNS[[0, 3, 2, 4]]).all()
    with pytest.raises(hopfab.InputError, match="0 free slots, not 1"):
        core.adding(PATTERNS[1])
    with pytest.raises(hopfab.InputError, match="no pattern named b"):
        core.removing("b")
    with pytest.raises(hopfab.InputError, match="a free slot of its own"):
        core.removing("a").adding(PATTERNS[1], slots=[2])


def test_no_slot_is_in_use_while_it_is_written():
    before = hopfab.driver(NETWORK)
    after = before.removing("b").adding(PATTERNS[3:])
    image, places = before.image(), before.plan.image_addresses.tolist()
    for address, word in zip(*before.writes_to(after), strict=True):
        image[places.index(address)] = word
        held = before.states(image[4:].reshape(4, 2)[image[:4] == 1])
        assert all(pattern in PATTERNS.tolist() for pattern in held.tolist())
    assert image.tolist() == after.image().tolist()


def test_the_c_header_adds_and_removes_as_the_driver_does(tmp_path):
    core = hopfab.driver(NETWORK).removing("b").adding(PATTERNS[3:])
    hopfab.verilog(NETWORK, tmp_path, name="mem")
    (tmp_path / "main.c").write_text(HOST % tuple(core.state_beats(PATTERNS[3:]).flat))
    subprocess.run(
        ["c++", "-xc", "-Wall", "-Wextra", "-Werror", "main.c"], cwd=tmp_path, check=True
    )
    space = np.frombuffer(subprocess.check_output([tmp_path / "a.out"]), np.uint32)
    assert space[core.plan.image_addresses // 4].tolist() == core.image().tolist()
