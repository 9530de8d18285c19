// One session, trial by trial.

const {responses} = fit;
const responseName = position => responses.names[position] ?? "none";

/** The runs of one state in a session of the point estimate, as rows from `start` up to `stop`. */
function visitsIn(session) {
  const firsts = rowsOf(session).filter((row, i) => !i || trials.state[row] !== trials.state[row - 1]);
  return firsts.map((start, i) => ({
    session, start, stop: firsts[i + 1] ?? starts[session + 1], state: stateOf(trials.state[start]),
  }));
}

function estimatePanel(session) {
  const visits = visitsIn(session), base = visits.map(visit => trials.trial[visit.start] - 0.5);
  const ends = [...base.slice(1), trials.trial[starts[session + 1] - 1] + 0.5];
  return {
    title: "State" + aside("the point estimate, and below it each state’s probability"),
    height: 18,
    axis: {range: [-0.5, 0.5], visible: false},
    traces: [{
      type: "bar", orientation: "h", base, x: ends.map((end, i) => end - base[i]), y: base.map(() => 0), width: 1,
      marker: {color: visits.map(visit => visit.state.colour), line: {color: "white", width: 1}},
      text: visits.map((visit, i) => (ends[i] - base[i] > (ends.at(-1) - base[0]) / 70 ? `${visit.state.number}` : "")),
      textposition: "inside", insidetextanchor: "middle", textangle: 0, constraintext: "none",
      textfont: {color: visits.map(visit => visit.state.ink), weight: 600},
    }],
  };
}

function probabilityPanel(session, x, states, switches) {
  const line = (y, color, width) => ({x, y, mode: x.length > 20 ? "lines" : "lines+markers", line: {color, width}});
  const [trial, low, high] = ["trial", "trial_low", "trial_high"].map(key => switches.map(own => own[key] - 0.5));
  const marks = {
    x: trial, y: trial.map((_, i) => 1.16 - 0.06 * (i % 2)), mode: "markers",
    marker: {symbol: "triangle-down", size: 8, color: INK}, error_x: bars(trial, low, high, GREY),
  };
  return {
    height: 120,
    axis: {range: [-0.03, switches.length ? 1.22 : 1.03], tickvals: [0, 0.5, 1]},
    traces: [line(within(REST.p, session), OTHER, 1.2), ...states.map(state => line(within(state.p, session), state.colour, 2)), marks],
  };
}

/** Zooms in on the switch. */
function switchButton({trial, trial_low: low, trial_high: high, from_state, to_state, p}, x) {
  const [from, to] = [from_state, to_state].map(number => chip(stateOf(number) ?? REST));
  const onclick = () => zoomOn(Math.max(x[0], low - 30) - 0.5, Math.min(x.at(-1), high + 30) + 0.5, x.indexOf(trial));
  const title = `Zoom in. Its 95% interval is from trial ${low} to ${high}.`;
  return element("button", {onclick, title}, from, " → ", to, ` at ${trial} `, element("small", {className: "note"}, `p ${fixed(p)}`));
}

function responsePanel(session) {
  const rows = rowsOf(session), size = Math.min(8, Math.max(4.5, 100 / Math.sqrt(rows.length)));
  const marks = (own, heights, marker) =>
    ({x: own.map(row => trials.trial[row]), y: own.map(row => heights[row]), mode: "markers", marker});
  const due = rows.filter(row => known(responses.due?.[row]));
  const omitted = rows.filter(row => trials.choice[row] < 0);
  const traces = [
    marks(due, responses.due, {symbol: "square", color: "#d4d4d4", size}),
    marks(omitted, responses.height, {symbol: "x-thin-open", color: GREY, size}),
  ];
  const colours = [...new Set(responses.colours)];
  for (const color of colours) {
    const own = rows.filter(row => responses.colours[trials.choice[row]] === color);
    traces.push(
      marks(own.filter(row => trials.reward[row] !== 0), responses.height, {color, size}),
      marks(own.filter(row => trials.reward[row] === 0), responses.height, circles(color, size - 0.5)),
    );
  }
  const key = [
    ...(colours.length > 1 ? colours.map((colour, i) => aside(`● chose ${plain(responses.names[i])}`, colour)) : []),
    rows.some(row => trials.reward[row] === 0) ? aside("○ unrewarded") : "",
    due.length ? aside("■ correct response", "#9a9a9a") : "",
    omitted.length ? aside("× no response") : "",
  ];
  return {
    title: responses.title + key.join(""),
    height: Math.max(90, 17 * responses.ticks.length),
    axis: {...namedTicks(responses.ticks, 13), range: [...responses.limits], showgrid: true},
    traces,
  };
}

/** A long tail, as reaction times have, gets a logarithmic axis. */
function observedPanel(name, x, y, color = MUTED, size = 3.5) {
  const sorted = y.filter(known).sort((a, b) => a - b);
  const log = sorted.length > 20 && sorted[0] > 0 && sorted.at(-1) > 10 * sorted[sorted.length >> 1];
  const remark = sorted.length ? log && "logarithmic" : "no values here";
  return {
    title: plain(name) + (remark ? aside(remark) : ""),
    height: sorted.length ? 70 : 2,
    axis: {visible: sorted.length > 0, showgrid: true, ...(log && {type: "log", dtick: sorted.at(-1) > 100 * sorted[0] ? 1 : "D2", minorloglabels: "complete"})},
    traces: [{x, y, mode: "markers", marker: {color, size}}],
  };
}

function conditionPanel({name, levels}, x, codes) {
  return {
    title: plain(name),
    height: 14 * levels.length,
    axis: {...namedTicks(levels.map((value, code) => [code, value])), range: [levels.length - 0.5, -0.5]},
    traces: [{x, y: codes.map(code => (code < 0 ? null : code)), mode: "markers", marker: {symbol: "square", color: MUTED, size: 4}}],
  };
}

function weightPanel(weight, session, x) {
  if (weight.rows) return optionsPanel(weight, x, column => within(trials[column], session));
  const [y, low, high] = ["", "_low", "_high"].map(end => within(trials[weight.column + end], session));
  const doubt = uninformed(fit.curves, weight.column, session) ? aside("not informed by this session’s data") : "";
  return {
    title: titleOf(weight) + doubt,
    height: 50,
    axis: axisOf(weight, low, high),
    shapes: [level(0)],
    traces: [band(x, low, high, GREY), {x, y, mode: x.length > 1 ? "lines" : "markers", line: {color: INK, width: 1.3}}],
  };
}

/** For `listing`: all that is known of one trial. */
function trialRows(row, states) {
  const reward = trials.reward[row], stimulus = responses.stimulus?.[row];
  return [
    `Trial ${trials.trial[row]}`,
    known(stimulus) && ["Stimulus", `${measured(100 * stimulus)}%`],
    trials.cue && ["Cue", responseName(trials.cue[row])],
    ["Choice", responseName(trials.choice[row])],
    ["Correct", responses.names[trials.correct[row]] ?? UNKNOWN],
    ["Rewarded", known(reward) ? (reward ? "yes" : "no") : UNKNOWN],
    ...fit.observed.map(({name, values}) => [name, measured(values[row])]),
    ...fit.conditions.map(({name, levels, codes}) => [name, levels[codes[row]] ?? UNKNOWN]),
    ["State, point estimate", chip(stateOf(trials.state[row]))],
    "Probability of each state",
    ...states.map(state => [labelOf(state), fixed(state.p[row])]),
    "Fitted",
    ...fit.expected.map(([column, label]) => [label, fixed(trials[column][row])]),
    "Weights",
    ...measureRows(fit.weights, trials, row),
  ];
}

function sessionView(session) {
  const x = within(trials.trial, session), estimated = new Set(within(trials.state, session));
  const states = STATES.filter(
    state => estimated.has(state.number) || within(state.p, session).some(p => p > fit.minProbability));
  const varying = fit.conditions.filter(({codes}) => new Set(within(codes, session)).size > 1);
  const switches = fit.switches.filter(own => own.session === sessions.session[session]);
  const facts = sessionFacts(session).map(([name, value]) => `${name} ${value}`).join(" · ");
  const warning = element("span", {className: "bad"}, " The chains disagree on this session.");
  return {
    title: [`Session ${sessions.session[session]} `, element("small", {className: "note"}, `(${session + 1} of ${SESSIONS.length})`)],
    summary: [
      facts, sessions.disputed[session] ? warning : "",
      ...(switches.length ? [element("br"), "▼ Likely switches", ...switches.map(own => switchButton(own, x))] : []),
    ],
    panels: [
      estimatePanel(session),
      probabilityPanel(session, x, states, switches),
      responsePanel(session),
      ...(responses.graded ? [observedPanel("Stimulus (%)", x, within(responses.stimulus, session).map(s => 100 * s))] : []),
      ...fit.observed.map(({name, values}) => observedPanel(name, x, within(values, session))),
      ...varying.map(condition => conditionPanel(condition, x, within(condition.codes, session))),
      ...fit.weights.map(weight => weightPanel(weight, session, x)),
    ],
    x,
    rows: position => trialRows(starts[session] + position, [...states, REST]),
    first: 0,
  };
}
