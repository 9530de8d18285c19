// Fitted measures and weights, which are drawn and listed alike by trial, by session and by state.

const SIGNED = [[0, "#762a83"], [0.25, "#c2a5cf"], [0.5, "#f7f7f7"], [0.75, "#a6dba0"], [1, "#1b7837"]];
const SHARES = [[0, "#ffffff"], [1, "#000000"]];

const titleOf = measure => (measure.weight ? "Weight of " : "") + plain(measure.title);
const uninformed = (table, column, row) =>
  column.startsWith("weight_") && table[column.replace("weight_", "uninformed_")]?.[row];
const inTable = table => measure => (measure.column ?? measure.rows[0][0]) in table;

/** `values(column)` gives a value for each `x`. Each option has a row of colours. */
function optionsPanel(measure, x, values) {
  const z = measure.rows.map(([column]) => values(column));
  const top = z.flat().reduce((most, v) => Math.max(most, Math.abs(v)), measure.bounded ? 0.1 : 1);
  const end = top.toFixed(measure.bounded ? 2 : 1), y = z.map((_, row) => -row);
  const key = measure.bounded
    ? aside(`white 0, black ${end}`)
    : aside(`■ avoided, −${end}`, SIGNED[0][1]) + aside(`■ favoured, ${end}`, SIGNED[4][1]);
  return {
    title: titleOf(measure) + key,
    height: 14 * z.length,
    axis: {...namedTicks(measure.rows.map(([, name], row) => [-row, name])), range: [0.5 - z.length, 0.5]},
    traces: [{
      type: "heatmap", x, y, z, zmin: measure.bounded ? 0 : -top, zmax: top, showscale: false,
      colorscale: measure.bounded ? SHARES : SIGNED,
    }],
  };
}

/** A weight's axis spans at least 1, so that a steady one looks steady. */
function axisOf(measure, low, high) {
  if (measure.bounded) return {range: [-0.06, 1.06], tickvals: [0, 0.5, 1]};
  const least = Math.min(...low.filter(known)), most = Math.max(...high.filter(known));
  if (least > most) return {visible: false};
  const reach = 0.56 * Math.max(most - least, 1);
  const dtick = [0.25, 0.5, 1, 2, 3, 5, 10, 20].find(step => 2 * reach < 3.9 * step);
  return {range: [(least + most) / 2 - reach, (least + most) / 2 + reach], dtick};
}

/** From a table with a row for every session. A weight that the data do not inform is left out. */
function sessionPanel(measure, table, colour) {
  const shown = (column, end = "") =>
    table[column + end].map((value, row) => (uninformed(table, column, row) ? null : value));
  if (measure.rows) return optionsPanel(measure, SESSIONS, shown);
  const [y, low, high] = ["", "_low", "_high"].map(end => shown(measure.column, end));
  const error_y = bars(y, low, high, colour), counted = table[measure.observed];
  const traces = [{x: SESSIONS, y, error_y, mode: "lines+markers", marker: {size: 5}, line: {color: colour, width: 1.5}}];
  if (counted) traces.push({x: SESSIONS, y: counted, mode: "markers", marker: circles(INK)});
  const remark = y.some(known) ? counted && "○ counted from the choices" : "not informed by the data";
  return {
    title: titleOf(measure) + (remark ? aside(remark) : ""),
    height: y.some(known) ? (measure.weight ? 58 : 84) : 2,
    axis: y.some(known) ? axisOf(measure, low, high) : {visible: false},
    shapes: y.some(known) ? [level(measure.level)] : [],
    traces,
  };
}

const circles = (colour, size = 6) => ({color: "white", size, line: {color: colour, width: 1}});

/** For `listing`. */
function measureRows(measures, table, row) {
  const line = (name, column) => [
    name, fixed(table[column][row]),
    uninformed(table, column, row) ? "uninformed" : known(table[column][row]) && bounds(table, column, row),
  ];
  return measures.flatMap(measure => {
    if (measure.rows) return measure.rows.map(([column, name]) => line(`${measure.title} ${name}`, column));
    const counted = table[measure.observed];
    return [line(measure.title, measure.column), counted && ["\u2003counted", fixed(counted[row])]];
  });
}
