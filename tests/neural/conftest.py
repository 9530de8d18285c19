import pytest

from ioihsmm.settings.load import load_settings
from ioihsmm.store.fitting import fit_animal


@pytest.fixture(scope="session", params=["paper", "flexible"])
def each_fit(request, small_mouse, small_fit):
    """`small_fit`, and the same under the other preset."""
    if request.param == small_fit.settings.model.preset:
        return small_fit
    other = {"model": {"preset": request.param}, "regressors": {"use": small_fit.animal.regressors}}
    settings = load_settings(small_fit.settings, other)
    return fit_animal(small_mouse.animal, settings, progress=False)
