"""The command line."""

import os
import signal
import sys
import threading

from . import _core


def main(arguments: list[str] | None = None) -> int:
    """Runs the `hopcast` command, with the collectives registered so far, and returns its exit status.

    As in the command, Ctrl-C ends the process.
    """
    if isinstance(arguments, str):
        raise TypeError('main takes a list of words, such as ["list", "presets"]')
    words = [os.fsencode(word) for word in (sys.argv[1:] if arguments is None else arguments)]
    sys.stdout.flush()
    takes_over = (threading.current_thread() is threading.main_thread()
                  and signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    if takes_over:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return _core.main(words)
    finally:
        if takes_over:
            signal.signal(signal.SIGINT, signal.default_int_handler)
