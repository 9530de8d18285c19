// The whole training: the overview that is always shown, and the learning curves.

const {trials, sessions, starts} = fit;
const SESSIONS = range(0, sessions.session.length), ALL_SESSIONS = [-0.5, SESSIONS.length - 0.5];
const STATES = fit.states.map(state => ({...state, p: trials[`p_state_${state.number}`]}));
const REST = {colour: OTHER, words: "other states", p: trials.p_other};
const BINS = 1200, FILL = 0.86;  // of the overview's width, and of a row's height

const stateOf = number => STATES.find(state => state.number === number);
const rowsOf = session => range(starts[session], starts[session + 1]);
const within = (values, session) => values.slice(starts[session], starts[session + 1]);
const sessionAt = x => Math.min(SESSIONS.length - 1, Math.max(0, Math.round(x)));
const labelOf = state => element("span", {className: "label"}, chip(state), element("span", {}, state.words));

const ROWS = SESSIONS.some(session => mean(within(REST.p, session)) > fit.minProbability)
  ? [...STATES, REST] : STATES;
const ROW = ROWS.length > 10 ? 21 : Math.round(Math.min(40, Math.max(29, 200 / ROWS.length)));  // pixels

/** The outline of each row's filled area. Sessions are equally wide. */
const OUTLINES = ROWS.map((state, row) => {
  const floor = -row - 1, x = [ALL_SESSIONS[0]], y = [floor];
  for (const session of SESSIONS) {
    const p = within(state.p, session), step = Math.ceil(p.length * SESSIONS.length / BINS);
    for (let first = 0; first < p.length; first += step) {
      const bin = p.slice(first, first + step), top = floor + FILL * mean(bin);
      x.push(session - 0.5 + first / p.length, session - 0.5 + (first + bin.length) / p.length);
      y.push(top, top);
    }
  }
  return {x: [...x, ALL_SESSIONS[1]], y: [...y, floor], mode: "none", fill: "toself", fillcolor: state.colour};
});

/** Names as many sessions as fit. `zoom` is a range, or null for all. */
function sessionAxis(zoom, pixels) {
  const [low, high] = zoom ?? ALL_SESSIONS;
  const room = 14 + 7 * Math.min(18, Math.max(...sessions.session.map(name => name.length)));
  const each = pixels / (high - low), stride = Math.ceil(room / each);
  const clear = session => Math.min(session - low + LEFT / each, high - session + RIGHT / each) * each > room / 2 - 7;
  const named = SESSIONS.filter(session => session % stride === 0 && clear(session));
  return {...namedTicks(named.map(s => [s, sessions.session[s]]), 18), ...(zoom && {range: [...zoom]})};
}

function scorePanel() {
  const looks = [["circle", "●", INK], ["triangle-down", "▼", GREY], ["x-thin-open", "×", GREY]];
  const lookOf = (column, i) => looks[column.endsWith("no_response") ? 2 : i];
  const scores = Object.entries(fit.scores), traces = scores.map(([column], i) => {
    const [symbol, , color] = lookOf(column, i);
    return {x: SESSIONS, y: sessions[column], mode: "lines+markers", line: {color, width: 1.3}, marker: {symbol, size: 6}};
  });
  const lowest = Math.min(fit.chance, ...traces.flatMap(trace => trace.y.filter(known))) < 0.25 ? 0 : 0.25;
  const key = scores.map(([column, label], i) => aside(`${lookOf(column, i)[1]} ${label}`, lookOf(column, i)[2]));
  return {
    title: "Each session" + key.join("") + (sessions.disputed.includes(true) ? aside("▬ the chains disagree", ALERT) : ""),
    height: 84, traces, shapes: "accuracy" in fit.scores ? [level(fit.chance)] : [],
    axis: {range: [lowest - 0.05, 1.05], tickformat: ".0%", tickvals: lowest ? [0.5, 0.75, 1] : [0, 0.5, 1]},
  };
}

function rowsPanel() {
  const strokes = (x, y, color, width) => ({x: x.flat(), y: y.flat(), mode: "lines", line: {color, width}});
  const edges = SESSIONS.slice(1, SESSIONS.length > 150 ? 0 : undefined).map(session => session - 0.5);
  const disputed = SESSIONS.filter(session => sessions.disputed[session]);
  const [x0, x1] = ALL_SESSIONS;
  const grounds = {
    x: ROWS.flatMap(() => [x0, x1, x1, x0, null]),
    y: ROWS.flatMap((_, row) => [-row - 1, -row - 1, FILL - row - 1, FILL - row - 1, null]),
    mode: "none", fill: "toself", fillcolor: "#f3f3f3",
  };
  return {
    height: ROW * ROWS.length,
    axis: {range: [-ROWS.length, 0], visible: false},
    traces: [
      grounds,
      ...OUTLINES,
      strokes(edges.map(x => [x, x, null]), edges.map(() => [-ROWS.length, 0, null]), "white", 1),
      strokes(disputed.map(x => [x - 0.5, x + 0.5, null]), disputed.map(() => [0, 0, null]), ALERT, 6),
    ],
  };
}

/** For `listing`: what was counted in a session, and the states' mean probabilities. */
function sessionRows(session) {
  const shares = [...STATES, REST].map(state => [state, mean(within(state.p, session))]);
  return [
    `Session ${sessions.session[session]}`,
    ...sessionFacts(session),
    ...shares.filter(([, p]) => p >= 0.02).sort((a, b) => b[1] - a[1])
      .map(([state, p]) => [labelOf(state), `${Math.round(100 * p)}%`]),
  ];
}

function sessionFacts(session) {
  const met = ({levels, codes}) => levels.filter((_, code) => within(codes, session).includes(code));
  return [
    ["Trials", sessions.trials[session].toLocaleString("en")],
    ...Object.entries(fit.scores).map(([column, label]) => [label, share(sessions[column][session])]),
    ...fit.conditions.map(condition => [condition.name, met(condition).join(", ") || UNKNOWN]),
    ["P(any switch)", fixed(sessions.p_switch[session])],
  ];
}

function trainingView() {
  return {
    title: ["Learning curves"],
    summary: [`The states’ values, averaged over each session’s trials. ${fit.aboutCurves}`],
    panels: [...fit.measures, ...fit.weights].map(measure => sessionPanel(measure, fit.curves, INK)),
    rows: session => [
      `Session ${sessions.session[session]}`, ...measureRows(fit.measures, fit.curves, session),
      "Weights", ...measureRows(fit.weights, fit.curves, session),
    ],
    first: SESSIONS.at(-1),
  };
}
