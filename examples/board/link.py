"""The host's end of the wire: the core's bus and streams, over a serial port."""

import struct
from collections.abc import Iterable, Sequence

import serial

import hopfab

from .protocol import REPLY_BYTES, Command, Tag, request

BATCH = 256
"""Transfers sent before their replies are read. Those must fit the serial driver's buffer."""

QUIET_SECONDS = 0.1
"""Long enough for whatever the board has already sent to get through USB."""

ANSWER_SECONDS = 1
"""Longer than a batch takes, and than a recall that runs to the default limit."""


class Link:
    """Starts with a reset, so it does not matter where the last host left off."""

    def __init__(self, port: serial.Serial) -> None:
        self._port = port
        port.write(request(Command.RESET))
        port.timeout = QUIET_SECONDS
        port.read(2 * BATCH * REPLY_BYTES)
        port.timeout = ANSWER_SECONDS

    def read(self, addresses: Iterable[int]) -> list[int]:
        return self._transfer([request(Command.READ, address) for address in addresses])

    def write(self, addresses: Iterable[int], words: Iterable[int]) -> None:
        pairs = zip(addresses, words, strict=True)
        self._transfer([request(Command.ADDRESS, a) + request(Command.WRITE, w) for a, w in pairs])

    def probe(self, packet: Sequence[int], *, hold: bool) -> list[int]:
        """Sends one probe's beats, and gives its result's."""
        command, beats = (Command.HOLD, len(packet) // 2) if hold else (Command.BEAT, len(packet))
        self._port.write(b"".join(request(command, word) for word in packet))
        return self._replies([Tag.BEAT] * beats + [Tag.TRAILER])

    def _transfer(self, requests: Sequence[bytes]) -> list[int]:
        words = []
        for start in range(0, len(requests), BATCH):
            batch = requests[start : start + BATCH]
            self._port.write(b"".join(batch))
            words += self._replies([Tag.OKAY] * len(batch))
        return words

    def _replies(self, expected: list[Tag]) -> list[int]:
        octets = self._port.read(REPLY_BYTES * len(expected))
        if len(octets) < REPLY_BYTES * len(expected):
            raise hopfab.ToolError(
                f"The board does not answer. Is {self._port.name} its UART, and is it programmed?"
            )
        words, tags = map(list, zip(*struct.iter_unpack("<IB", octets), strict=True))
        if tags != expected:
            problem = "refused a transfer" if Tag.REFUSED in tags else "sent a garbled reply"
            raise hopfab.ToolError(f"The board on {self._port.name} {problem}")
        return words
