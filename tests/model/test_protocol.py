import numpy as np
import pytest

from ioihsmm.model.protocol import TrainingProtocol


def train(policy, trials, seed=0):
    """Rows of side, contrast, choice and the contrasts on offer after the trial."""
    protocol, rows = TrainingProtocol(np.random.default_rng(seed)), []
    for _ in range(trials):
        side, contrast = protocol.present()
        protocol.record(policy(side))
        rows.append((side, contrast, policy(side), frozenset(protocol.contrasts)))
    return [np.array(column) for column in zip(*rows, strict=True)]


def test_a_faultless_mouse_meets_the_contrasts_on_schedule():
    side, contrast, _, offered = train(lambda side: side, 10_000)
    changes = np.flatnonzero(offered[1:] != offered[:-1]) + 1
    assert offered[0] == {1, 0.5}
    assert [set(offered[t] ^ offered[t - 1]) for t in changes] == [
        {0.25}, {0.125}, {0.0625}, {0}, {0.5}
    ]  # fmt: skip
    for earning in np.split(side, changes + 1)[:2]:
        assert min((earning == 1).sum(), (earning == -1).sum()) == 41
    assert list(changes[2:] - changes[1]) == [200, 400, 600]
    assert np.mean(contrast[changes[-1] :] == 0) == pytest.approx(1 / 9, abs=0.01)


@pytest.mark.parametrize("favourite", [-1, 1])
def test_a_biased_mouse_earns_less_than_half_and_no_new_contrast(favourite):
    side, contrast, choice, offered = train(lambda side: favourite, 5000)
    after_error = np.flatnonzero(side != choice)[:-1] + 1
    assert offered[-1] == {1, 0.5}
    assert (contrast[after_error] == contrast[after_error - 1]).all()
    assert np.mean(side[after_error] == favourite) == pytest.approx(0.159, abs=0.02)  # Φ(−1)


def test_a_mouse_that_never_responds_keeps_its_first_contrast():
    _, contrast, _, _ = train(lambda side: 0, 50)
    assert len(set(contrast)) == 1
