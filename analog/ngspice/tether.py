"""A script that runs a program for no longer than its parent lives: ``tether.py PROGRAM ARG…``.

The parent holds the other end of standard input, which closes however the parent dies.
"""

import os
import signal
import subprocess
import sys
import threading


def follow_parent(program: subprocess.Popen[bytes]) -> None:
    os.read(0, 1)
    program.kill()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    program = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=follow_parent, args=[program], daemon=True).start()
    status = program.wait()
    sys.exit(status if status >= 0 else 128 - status)  # a signal, as the shell reports it
