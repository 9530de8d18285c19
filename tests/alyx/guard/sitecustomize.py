"""Stops any connection or name look-up beyond loopback before it is made.

Python processes that have this folder on PYTHONPATH install it as they start. It acts while the
variable below names a file, in which it notes what it stopped.
"""

import os
import sys
from pathlib import Path

LOG_VARIABLE = "IOIHSMM_TEST_NETWORK_LOG"
ALLOWED = {"127.0.0.1"}


class NetworkUse(BaseException):
    """Not an Exception, so that no retry swallows it."""


def stop_network(event, args):
    if not event.startswith("socket.") or LOG_VARIABLE not in os.environ:
        return
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        if not isinstance(args[1], tuple):  # a Unix socket, or one that is connected already
            return
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = args[0]
    elif event == "socket.getnameinfo":
        host = args[0][0]
    else:
        return
    if host not in ALLOWED:
        with Path(os.environ[LOG_VARIABLE]).open("a") as log:
            log.write(f"{event} {host}\n")
        raise NetworkUse(f"{event} {host}")


sys.addaudithook(stop_network)
