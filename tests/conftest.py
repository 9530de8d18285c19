import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of public trial tables, which the repository does not ship."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("IOIHSMM_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("no real trial tables: set IOIHSMM_TEST_DATA to their folder")
    return folder
