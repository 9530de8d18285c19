"""explore.html, by real clicks."""

import time
import warnings
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from oracle import responders
from pytest import approx

import ioihsmm
from explore.browser import CHROMIUM, Reader, chromium, numbers
from ioihsmm.plots.colours import state_looks
from results import made

SESSIONS, TRIALS, SHOWN = 100, 400, 57
DIGIT = 0.00051
NASTY = ["</script><b>a", "%{x}", "<a href='x'>b</a>", "$x^$ &amp;", "{{ 1 }}\"'"]


@pytest.fixture(scope="module")
def tab():
    if not CHROMIUM:
        pytest.skip("no chromium on the PATH: install it to click through explore.html")
    with chromium() as browser:
        yield Reader(browser)


@pytest.fixture(scope="module")
def table():
    frame, rng = made.table([TRIALS] * SESSIONS), np.random.default_rng(1)
    frame["choice"] = frame["choice"].mask(rng.random(len(frame)) < 0.05)
    return frame.assign(
        session="day " + frame["session"].astype(str),
        trial=np.tile(np.arange(TRIALS) * 2 + 11, SESSIONS),  # so that a number is no position
        reward=rng.integers(2, size=len(frame)) * frame["choice"].notna(),
        reaction_time=rng.lognormal(size=len(frame)).round(4),
        drug=np.where(frame["session"] % 2, "saline", "cno"),
    )


@pytest.fixture(scope="module")
def mouse(table):
    """Each session has two of three states. The draws differ in where it switches, and weights."""
    rng, trial = np.random.default_rng(2), np.arange(TRIALS)

    def draw():
        labels = (np.arange(SESSIONS)[:, None] + (trial > rng.normal(200, 8, (SESSIONS, 1)))) % 3
        return labels.ravel(), {k: rng.normal([k, -2, 0.5, k - 1], 0.3) for k in range(3)}

    chains = [[draw() for _ in range(4)] for _ in range(2)]
    with warnings.catch_warnings(action="ignore", category=ioihsmm.InputWarning):
        return ioihsmm.Fit(made.posterior(table, chains, analysis={"conditions": ["drug"]}))


@pytest.fixture(scope="module")
def page(mouse, tmp_path_factory):
    mouse.explore("reaction_time").save(file := tmp_path_factory.mktemp("page") / "explore.html")
    return file


@pytest.fixture
def blank(tab):
    yield tab
    complaints, tab.complaints[:] = [*tab.complaints], []
    assert complaints == []


@pytest.fixture
def reader(blank, page):
    if not blank.tab.url.startswith(page.as_uri()):
        blank.open(page)
        assert blank.text("#title") == "Learning curves"
    return blank


def ends(row, name):
    return approx([row[name + end] for end in ("", "_low", "_high")], abs=DIGIT)


def test_it_opens_on_the_whole_training(reader, mouse):
    reader.tab.keyboard.press("Escape")
    assert "100 sessions, 40,000 trials" in reader.text("h1")
    assert "Simulated" not in reader.text("header")
    assert reader.text("#verdict").startswith("States converged")
    reader.hover(reader.panel("overview", 1).nth(SHOWN))
    tip, session = reader.listed("#tip"), mouse.sessions.iloc[SHOWN]
    assert f"Session {session['session']}" in tip and tip["drug"] == "cno"
    assert numbers(tip["Accuracy"]) == approx([100 * session["accuracy"]], abs=100 * DIGIT)
    reader.hover(reader.panel("detail", 1).nth(SHOWN))
    curves = mouse.curves.iloc[SHOWN]
    assert numbers(reader.listed()["Performance"]) == ends(curves, "performance")
    assert numbers(reader.listed()["bias"]) == ends(curves, "weight_bias")


def test_values_on_hover_equal_the_tables(reader, mouse, table):
    rows = table.join(mouse.trials.iloc[:, 3:]).join(mouse.weights.iloc[:, 3:])
    rows = rows[rows["session"] == f"day {SHOWN + 1}"].reset_index()
    reader.click_session(SHOWN)
    assert reader.text("#title").startswith(f"Session day {SHOWN + 1} ")
    assert reader.panel("detail", 3).count() == TRIALS
    times = reader.panel("detail", 4)

    def check(position):
        row, shown = rows.iloc[position], reader.listed()
        assert f"Trial {row['trial']}" in shown
        assert shown["Choice"] == (row["choice"] if isinstance(row["choice"], str) else "none")
        assert shown["Rewarded"] == ("yes" if row["reward"] else "no")
        assert shown["State, point estimate"] == str(row["state"])
        assert numbers(shown["Stimulus"]) == [100 * row["stimulus"]]
        assert numbers(shown["reaction_time"]) == [row["reaction_time"]]
        assert numbers(shown["P(right)"]) == approx([row["p_right"]], abs=DIGIT)
        for state in rows["state"].unique():
            assert numbers(shown[str(state)]) == approx([row[f"p_state_{state}"]], abs=DIGIT)
        for name in mouse.posterior.animal.regressors:
            assert numbers(shown[name]) == ends(row, f"weight_{name}")

    doubtful = rows.filter(like="p_state").max(axis=1).idxmin()
    assert rows.filter(like="p_state").iloc[doubtful].max() < 0.9
    for position in (0, rows["choice"].isna().idxmax(), TRIALS - 1, doubtful):
        reader.hover(times.nth(position))
        check(position)
    reader.tab.keyboard.press("Shift+ArrowRight")
    check(doubtful + 1)

    def apart():
        return reader.centre(times.nth(210))[0] - reader.centre(times.nth(200))[0]

    before, (x, y) = apart(), reader.centre(times.nth(180))
    reader.drag((x, y), (x + 4 * before, y))
    assert apart() == approx(10 * before, rel=0.05)
    reader.hover(times.nth(190))
    check(190)

    (switch,) = mouse.switches.query(f"session == 'day {SHOWN + 1}'").itertuples()
    button = reader.view.locator("#summary button")
    assert button.text_content().startswith(f"{switch.from_state} → {switch.to_state} at")
    button.click()
    check(rows["trial"].tolist().index(switch.trial))


def test_a_state_shows_what_it_does_and_where(reader, mouse):
    reader.click_state(2)
    overall, own = mouse.repertoire.iloc[1], mouse.states.query("state == 2")
    assert reader.text("#title").endswith(f"State 2: {overall['description']}")
    assert numbers(reader.listed("#facts")["Performance"]) == ends(overall, "performance")
    colour = state_looks(mouse.states, mouse.posterior.settings.analysis, 0.5)["colour"][2]
    visits = reader.view.locator("#detail .subplot.xy .trace").nth(1).locator(".point path")
    assert visits.count() == overall["visits"]
    fill = visits.first.evaluate("bar => bar.style.fill")
    assert fill == "rgb({:.0f}, {:.0f}, {:.0f})".format(*np.array(to_rgb(colour)) * 255)

    last = mouse.psychometrics.query("state == 2").iloc[-1]
    reader.hover(reader.view.locator("#pmf .trace").nth(-2).locator(".point").last)
    assert f"fitted {last['p_right']:.3f}" in reader.text("#pmf .hovertext")
    reader.hover(visits.nth(5))
    assert numbers(reader.listed()["Bias, P(right)"]) == ends(own.iloc[5], "bias")
    reader.click(visits.nth(5))
    assert reader.text("#title").startswith(f"Session {own['session'].iloc[5]} ")


def test_keys_buttons_and_the_address_move_between_sessions(reader):
    def shows(title):
        reader.view.locator("#title", has_text=title).wait_for()

    reader.view.locator("#session").select_option(label="day 99")
    reader.tab.keyboard.press("ArrowRight")
    shows("Session day 100 ")
    assert reader.view.locator("#next").is_disabled() and reader.tab.url.endswith("#session=100")
    reader.tab.go_back()
    shows("Session day 99 ")
    reader.view.locator("#previous").click()
    shows("Session day 98 ")


def quick_fit(table, config):
    with warnings.catch_warnings(action="ignore"):
        return ioihsmm.fit(table, config, chains=1, sweeps=20, cores=1, progress=False)


@pytest.fixture(scope="module")
def nasty():
    """Five options and omissions, and every name is one that a page or plotly could obey."""
    table = responders.five_choice("steady", sessions=2, trials=30)
    table = table.replace(dict(zip(responders.HOLES, NASTY, strict=True)))
    table.loc[[3, 40], ["choice", "reward"]] = None, 0
    table["subject"], table["session"] = "<script>alert(1)</script>", np.repeat(NASTY[:2], 30)
    table["<i>pupil</i>"], table["<u>light"] = np.arange(60.0), np.tile(["<b>on", "off"], 30)
    config = {
        "data": {"options": NASTY, "columns": {"side": "lit"}, "session_order": "rows"},
        "model": {"omissions": True},
        "analysis": {"observe": ["<i>pupil</i>"], "conditions": ["<u>light"]},
    }
    return quick_fit(table, config)


def test_a_notebook_shows_options_and_users_text_stays_text(blank, nasty, tmp_path):
    (file := tmp_path / "notebook.html").write_text(nasty.explore()._repr_html_(), "utf-8")
    (reader := blank).open(file, framed=True)
    assert reader.text("h1 bdi") == nasty.subject
    assert "NOT converged" in reader.text("#verdict")
    assert set(NASTY[:2]) <= set(reader.labels("overview"))
    reader.click_session(0)
    labels = reader.labels("detail")
    assert {"<i>pupil</i>", "<u>light", "<b>on", "None", *NASTY[:2], *NASTY[3:]} <= set(labels)
    for _ in range(3):
        reader.tab.keyboard.press("Shift+ArrowRight")
    shown, row = reader.listed(), nasty.trials.iloc[3]
    assert (shown["Choice"], shown["<i>pupil</i>"], shown["<u>light"]) == ("none", "3", "off")
    assert numbers(shown["P(no response)"]) == approx([row["p_no_response"]], abs=DIGIT)
    for option in NASTY:
        assert numbers(shown[f"P({option})"]) == approx([row[f"p_choice_{option}"]], abs=DIGIT)
    reader.click_state(1)
    assert "P(%{x})" in reader.labels("strategies")
    assert reader.view.locator("main a[*|href], svg a, main i, main u").count() == 0


def go_nogo():
    table = responders.go_nogo("steady", sessions=2, trials=40)
    row = table.iloc[0]
    names = ["Corr. reject.", "False alarm", "Miss", "Hit"]
    kind = names[2 * (row["tone"] == "lick") + (row["choice"] == "lick")]
    return table, responders.CONFIGS["go_nogo"], kind


def one_session_without_a_stimulus():
    table = made.table([40]).drop(columns="stimulus").assign(reward=[0, 1, 1, 0, 0] * 8)
    return table, {"data": {"columns": {"stimulus": False}}}, table["choice"][0]


@pytest.mark.parametrize("task", [go_nogo, one_session_without_a_stimulus])
def test_other_tasks_draw_each_choice_in_its_row(blank, task, tmp_path):
    table, config, first_row = task()
    posterior = quick_fit(table, config).posterior
    fit = ioihsmm.Fit(replace(posterior, animal=replace(posterior.animal, simulated=True)))
    fit.explore().save(file := tmp_path / "explore.html")
    (reader := blank).open(file)
    assert "Simulated data" in reader.text("h1")
    reader.tab.keyboard.press("ArrowRight")
    assert "Simulated data" in reader.labels("detail")
    boxes = "marks => marks.map(mark => mark.getBoundingClientRect().toJSON())"
    marks = reader.panel("detail", 3).evaluate_all(boxes)
    ticks = reader.view.locator("#detail .y3tick text")
    first = min(marks, key=lambda box: box["x"])
    nearest = np.argmin([abs(box["y"] - first["y"]) for box in ticks.evaluate_all(boxes)])
    assert (len(marks), ticks.nth(nearest).text_content()) == (40, first_row)
    reader.click_state(1)
    assert reader.view.locator("#pmf").is_hidden() and reader.labels("strategies")


def test_the_page_has_no_date_and_is_saved_only_as_html(nasty, tmp_path, monkeypatch):
    page = nasty.explore()
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert nasty.explore().html == page.html and len(repr(page)) < 120
    (tmp_path / "trials.csv").write_text("mine")
    for path in (tmp_path, tmp_path / "trials.csv", None):
        with pytest.raises(ioihsmm.InputError, match=r"ends in \.html"):
            page.save(path)
    assert (tmp_path / "trials.csv").read_text() == "mine"
    with pytest.raises(ioihsmm.InputError, match="'latency'"):
        nasty.explore("latency")
