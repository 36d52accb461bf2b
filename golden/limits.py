"""The sizes past which input is refused, before anything is allocated for it."""

MAX_UNITS = 16_384
MAX_ROWS = 10_000_000  # patterns or probes
MAX_FILE_BYTES = 2**31

MIN_BITS, MAX_BITS = 2, 16
MAX_BIAS = 2**31 - 1
MAX_STEPS = 2**16 - 1
