import numpy as np
import pytest
from matplotlib.figure import Figure
from results.made import posterior, runs, table

import ioihsmm
from ioihsmm.posterior.continuity import renumbering
from ioihsmm.posterior.excerpt import session_name
from ioihsmm.store.archive import Archive
from ioihsmm.store.fitting import Fitting

FRAME = table([100] * 4)


def fit_of(frame, *pairs):
    return ioihsmm.Fit(posterior(frame, [[runs(*pairs)] * 2]))


def test_states_are_matched_on_the_trials_that_both_fits_have():
    today = fit_of(FRAME, (0, 100), (1, 160), (2, 40), (3, 100))
    yesterday = fit_of(FRAME[:300], (0, 10), (1, 90), (2, 200))
    found = today.match(yesterday)
    assert found["other_state"].fillna(0).tolist() == [2, 3, 3, 0]
    assert found["overlap"].tolist() == [0.9, 0.8, 0.2, 0]
    assert renumbering(today.posterior, yesterday.posterior) == (
        "m: against the fit of 3 sessions, state 1 was 2, 2 was 3, 3 was part of 3, 4 is new. "
        "Its state 1 is now mostly in 1."
    )


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (FRAME.assign(subject="n"), "found one of 'n'"),
        (FRAME.assign(session=FRAME["session"] + 4), "share some trials"),
        (FRAME.assign(session=FRAME["session"] + 1), "renamed"),
    ],
)
def test_fits_of_other_trials_are_refused(other, message):
    with pytest.raises(ioihsmm.InputError, match=message):
        fit_of(FRAME, (0, 400)).match(fit_of(other, (0, 400)))


@pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
def test_a_longer_fit_tells_of_the_one_that_it_replaces(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("ioihsmm.store.description.write_description", lambda *_: None)

    def fit(frame, name):
        found = ioihsmm.fit(frame, out=tmp_path / name, chains=1, sweeps=20, cores=1)
        return found, "against the fit of 3 sessions, state 1 was" in capsys.readouterr().err

    assert not fit(FRAME[:300], "daily")[1]
    (today, told), (_, also) = fit(FRAME, "daily"), fit(FRAME, "once")
    assert told and not also
    daily, once = ((tmp_path / name / "m/trials.csv").read_bytes() for name in ("daily", "once"))
    assert daily == once
    assert (today.match(tmp_path / "once/m")["overlap"] == 1).all()

    # A study has put the earlier fit aside by then.
    own, said = today.posterior, []
    study = Fitting(
        own.animal, own.settings, tmp_path / "new", Archive(tmp_path / "daily/.ioihsmm")
    )
    study.finish(1, None, said.append)
    assert "against the fit of 3 sessions" in said[-1]


def test_an_integer_names_a_numbered_session_and_counts_the_others():
    numbered = fit_of(FRAME.assign(session=2 * FRAME["session"]), (0, 400)).posterior.animal
    dates = FRAME.assign(session="2024-05-0" + FRAME["session"].astype(str))
    dated = fit_of(dates, (0, 400)).posterior.animal
    assert [session_name(numbered, n) for n in (2, np.int64(4), -1)] == ["2", "4", "8"]
    assert session_name(numbered, None, position=2) == "6"
    assert [session_name(dated, n) for n in (0, -2)] == ["2024-05-01", "2024-05-03"]
    for animal, asked, message in [
        (numbered, [3], "no session 3.*position=3"),
        (dated, [4], "from 0 to 3"),
        (dated, [None, 1.0], "found 1.0"),
        (dated, [1, 1], "both"),
    ]:
        with pytest.raises(ioihsmm.InputError, match=message):
            session_name(animal, *asked)


def test_a_session_is_drawn_into_the_users_axes():
    fit, figure = fit_of(FRAME, (0, 330), (1, 70)), Figure()
    ax = figure.add_subplot()
    assert fit.plot_session(-1, ax=ax) is figure
    drawn = {line.get_label(): line.get_ydata() for line in ax.lines}
    np.testing.assert_array_equal(drawn["State 2"], fit.trials["p_state_2"][300:])
    assert figure.axes == [ax] and ax.get_title("left") == "m: session 4"
    assert "posterior" not in dir(fit) and "repertoire" in dir(fit)
