import io

import pandas as pd
import pytest

from ioihsmm.data.questions import Question
from ioihsmm.data.read import read_animals
from ioihsmm.errors import InputError
from ioihsmm.settings.load import load_settings, merged

CLEAN = """\
subject,session,trial,stimulus,choice,reward
007,2,1,-1,left,1
007,2,2,0.25,left,0
007,2,3,0,right,1
007,10,1,-0.125,,0
007,10,2,1,right,1
Müller_1,1,1,0.5,right,1
Müller_1,1,2,-0.5,right,0
"""


@pytest.fixture
def clean():
    """A small table as CSV text."""
    return CLEAN


@pytest.fixture
def frame():
    """The same table as a DataFrame."""
    return pd.read_csv(io.StringIO(CLEAN), dtype={"subject": str})


@pytest.fixture
def save(tmp_path):
    """Write text or bytes into a file, and return its path."""

    def save(content, name="m1.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """The animals of a path, a DataFrame or a file's content. Keywords are `data` settings."""

    def read(source, use=None, **data):
        is_content = isinstance(source, bytes) or (isinstance(source, str) and "\n" in source)
        settings = load_settings({"data": data, "regressors": {"use": use} if use else {}})
        return read_animals(save(source) if is_content else source, settings)

    return read


@pytest.fixture
def refusal(read):
    """The message with which `read` refuses its arguments."""

    def refusal(*args, **kwargs):
        with pytest.raises(InputError) as caught:
            read(*args, **kwargs)
        return str(caught.value)

    return refusal


@pytest.fixture
def answers(read):
    """The `data` settings that are offered where `read` asks."""

    def answers(*args, **kwargs):
        with pytest.raises(Question) as caught:
            read(*args, **kwargs)
        return [answer["data"] for answer in caught.value.answers]

    return answers


@pytest.fixture
def answered(read, answers):
    """The animals that one of those answers gives."""

    def answered(source, number=0, use=None, **data):
        chosen = merged({"data": data}, {"data": answers(source, use, **data)[number]})
        return read(source, use, **chosen["data"])

    return answered


@pytest.fixture
def assert_clean():
    """Check that animals are those of the clean table."""

    def assert_clean(animals):
        assert [animal.subject for animal in animals] == ["007", "Müller_1"]
        trials = pd.concat([animal.trials for animal in animals])
        assert trials["session"].tolist() == ["2", "2", "2", "10", "10", "1", "1"]
        assert trials["trial"].tolist() == [1, 2, 3, 1, 2, 1, 2]
        assert trials["stimulus"].tolist() == [-1, 0.25, 0, -0.125, 1, 0.5, -0.5]
        assert trials["choice"].tolist() == [-1, -1, 1, 0, 1, 1, 1]
        assert trials["reward"].tolist() == [1, 0, 1, 0, 1, 1, 0]

    return assert_clean
