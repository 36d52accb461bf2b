"""What goes over the wire.

A request is a word, seven bits a byte and the lowest first, and then a `Command`. Only a command
has its top bit set, so the board never loses its place: whatever came before, the next five bytes
replace the word, and `Command.RESET` is always obeyed.

A reply is a word, eight bits a byte and the lowest first, and then a `Tag`. It is shorter than a
request, so the host may send transfers for the bus back to back, and the board needs no FIFO.
"""

import enum

BAUD = 1_000_000
SEPTETS = 5
REPLY_BYTES = 5


class Command(enum.IntEnum):
    RESET = 0x80
    """Resets the core, which keeps its network, and drops any reply under way."""
    BEAT = 0x81
    """The word is a beat of a probe."""
    HOLD = 0x82
    """The same, of a probe that is followed by the units to hold."""
    READ = 0x83
    """The word is an address to read."""
    ADDRESS = 0x84
    """The word is the address for `WRITE`."""
    WRITE = 0x85
    """The word is to be written."""


class Tag(enum.IntEnum):
    BEAT = 1
    """The word is a beat of a result's state."""
    TRAILER = 2
    """The word is a result's last beat."""
    OKAY = 3
    """The word has been read; or a write is done, and the word is 0."""
    REFUSED = 4
    """The bus answered SLVERR."""


def request(command: Command, word: int = 0) -> bytes:
    return bytes([*(int(word) >> 7 * place & 0x7F for place in range(SEPTETS)), command])
