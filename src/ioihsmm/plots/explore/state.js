// One state: what it does, and where it occurs.

const PROFILE = {height: 250, hovermode: "closest", dragmode: false, hoverlabel: {bgcolor: "white", font: FONT}};
const PROBABILITY = {...AXES, range: [-0.04, 1.04], tickvals: [0, 0.25, 0.5, 0.75, 1], showgrid: true};

const counted = (table, rows, colour) => ({
  mode: "markers", hoverinfo: "skip",
  marker: circles(colour, rows.map(row => Math.min(9, 3 + Math.sqrt(table.responses[row]) / 2))),
});

function fittedText(table, column, row, name) {
  const seen = table.responses[row] ? `<br>counted ${fixed(table.observed[row])}, of ${table.responses[row]}` : "";
  return `${name}<br>fitted ${fixed(table[column][row])} ${bounds(table, column, row)}${seen}`;
}

function drawPmf({pmf, colour}) {
  const {column, label, ticks, title} = fit.pmf, names = [...new Set(pmf.session)];
  const traces = names.flatMap(name => {
    const rows = range(0, pmf.session.length).filter(row => pmf.session[row] === name);
    const [x, y, low, high, seen] = ["place", column, `${column}_low`, `${column}_high`, "observed"]
      .map(key => rows.map(row => pmf[key][row]));
    const hovertext = rows.map(row => fittedText(pmf, column, row, `${pmf.stimulus[row]}% in session ${plain(name)}`));
    const line = {x, y, hovertext, hoverinfo: "text", mode: "lines+markers", marker: {size: 3}};
    if (name !== names.at(-1)) return [{...line, opacity: 0.6, line: {color: colour, width: 1.2, dash: "dot"}}];
    return [
      band(x, low, high, colour),
      {...line, line: {color: colour, width: 2}, ...(x.length < 2 && {error_y: bars(y, low, high, colour)})},
      {x, y: seen, ...counted(pmf, rows, INK)},
    ];
  });
  const key = aside("— last session") + (names.length > 1 ? aside("┄ first") : "") + aside("○ choices");
  return plot(byId("pmf"), traces, {
    ...PROFILE, margin: {l: LEFT, r: 16, t: 44, b: 42}, annotations: [{...heading(label + key), yshift: 16}],
    xaxis: {...AXES, ...namedTicks(ticks), tickfont: {size: 10}, range: [-1.08, 1.08], title: {text: title, font: FONT}},
    yaxis: {...PROBABILITY},
  });
}

function drawStrategies({strategies: table, colour}) {
  const y = range(0, table.measure.length);
  const hovertext = y.map(row => fittedText(table, "p", row, plain(table.measure[row])));
  const tall = Math.max(PROFILE.height - 86, 26 * y.length);  // pixels; the circles hang below the bars
  const fitted = {
    x: table.p, y, hovertext, hoverinfo: "text", mode: "markers",
    marker: {symbol: "line-ns-open", size: 11, color: colour, line: {width: 2}},
    error_x: bars(table.p, table.p_low, table.p_high, `${colour}66`, 8),
  };
  return plot(byId("strategies"), [fitted, {x: table.observed, y: y.map(row => row + 11 * y.length / tall), ...counted(table, y, INK)}], {
    ...PROFILE, height: tall + 86, margin: {l: 100, r: 16, t: 44, b: 42},
    annotations: [{...heading(`On all its trials${aside("❙ fitted")}${aside("○ choices")}`), yshift: 16}],
    xaxis: {...PROBABILITY, title: {text: "Probability", font: FONT}},
    yaxis: {...AXES, ...namedTicks(y.map(row => [row, table.measure[row]]), 15), range: [y.length - 0.3, -0.5]},
  });
}

/** Each session is a column from its first trial down, on which a visit is as dark as it is sure. */
function visitPanel(state, visits) {
  const sure = visits.map(visit => mean(state.p.slice(visit.start, visit.stop)));
  const column = {type: "bar", width: 0.8};
  return {
    title: "Where it occurs" + aside("trials from the session’s start; paler where it is less probable"),
    height: 150,
    axis: {range: [Math.max(...sessions.trials), 0]},
    traces: [
      {...column, x: SESSIONS, y: sessions.trials, marker: {color: "#f3f3f3"}},
      {
        ...column, x: visits.map(visit => visit.session), y: visits.map(visit => visit.stop - visit.start),
        base: visits.map(visit => visit.start - starts[visit.session]),
        marker: {color: state.colour, opacity: sure.map(p => 0.15 + 0.85 * p), line: {color: state.colour, width: 0.5}},
      },
    ],
  };
}

function stateFacts({overall}) {
  const own = column => overall[column][0];
  return [
    "Over all its trials",
    ["Trials", own("trials").toLocaleString("en"), `in ${count(own("sessions"), "session")}`],
    ["Visits", `${own("visits")}`],
    ["Trials a visit", own("mean_dwell").toFixed(0)],
    ["First session", own("first_session")],
    ["Last session", own("last_session")],
    ["Mean probability on them", fixed(own("certainty"))],
    ...measureRows(fit.measures.filter(inTable(overall)), overall, 0),
  ];
}

function stateView(number) {
  const state = stateOf(number), table = state.sessions;
  const visits = SESSIONS.flatMap(visitsIn).filter(visit => visit.state === state);
  const measures = fit.measures.filter(inTable(table));
  const medians = fit.observed.map(({name}) => [`Median ${name}`, table[`median_${name}`]]);
  const stretches = session => visits.filter(visit => visit.session === session)
    .map(visit => `${trials.trial[visit.start]}–${trials.trial[visit.stop - 1]}`).join(", ");
  return {
    title: [chip(state), ` State ${number}: ${state.words}`],
    summary: [],
    facts: stateFacts(state),
    profile: () => [fit.pmf && drawPmf(state), drawStrategies(state)],
    panels: [
      visitPanel(state, visits),
      ...measures.map(measure => sessionPanel(measure, table, state.colour)),
      ...medians.map(([name, values]) => observedPanel(name, SESSIONS, values, state.colour, 6)),
      ...fit.weights.map(weight => sessionPanel(weight, table, state.colour)),
    ],
    rows: session => [
      `In session ${sessions.session[session]}`,
      ["Trials", stretches(session) || "none in the point estimate"],
      ...(known(table.trials[session]) ? [
        ["Share of draws that have it", fixed(table.p_active[session])],
        ...measureRows(measures, table, session),
        ...medians.map(([name, values]) => [name, measured(values[session])]),
        "Weights", ...measureRows(fit.weights, table, session),
      ] : []),
    ],
    first: visits.at(-1).session,
  };
}
