"""Lays `quick.yaml` over all settings as they are loaded. As a script, it is then `ioihsmm`."""

from pathlib import Path
from unittest.mock import patch

from ioihsmm.cli import main
from ioihsmm.settings import Settings
from ioihsmm.settings.load import merged, read_config

QUICK = read_config(Path(__file__).with_suffix(".yaml"))


def quick_settings():
    validate = Settings.model_validate
    return patch.object(Settings, "model_validate", lambda given: validate(merged(given, QUICK)))


if __name__ == "__main__":
    with quick_settings():
        main()
