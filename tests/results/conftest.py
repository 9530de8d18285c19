import pytest


@pytest.fixture
def no_figures(monkeypatch):
    """Save fits without their slowest part, where a test is about something else."""
    monkeypatch.setattr(
        "ioihsmm.store.description.write_description", lambda posterior, folder: None
    )
