"""A stand-in for an Alyx database on loopback: `with stand_in(folder) as alyx`."""

import os
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from unittest.mock import patch

from .database import PASSWORD, USER
from .guard import sitecustomize as guard
from .server import Alyx


@contextmanager
def stand_in(folder):
    """An empty database, and an environment that can log in to it and reach nothing else.

    Child processes inherit the environment: a new home, no proxy, and the guard.
    """
    home, log = folder / "home", folder / "network.log"
    home.mkdir()
    log.touch()
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ALYX_", "HTTP_DATA_")) and not name.lower().endswith("_proxy")
    }
    paths = [str(Path(guard.__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment |= {
        "HOME": str(home),
        "PYTHONPATH": os.pathsep.join(paths),
        "no_proxy": "*",
        "ALYX_LOGIN": USER,
        "ALYX_PWD": PASSWORD,
        guard.LOG_VARIABLE: str(log),
    }
    with patch.dict(os.environ, environment, clear=True), Alyx() as alyx:
        Thread(target=alyx.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield alyx
        finally:
            alyx.closing.set()
            alyx.shutdown()
    assert not log.read_text(), "something reached for the network"
