// Words and numbers. Users' text enters the page only as a text node, and plotly only by `plain`.

const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** For plotly, which reads tags and entities in every label. `most` letters are kept. */
function plain(text, most = 60) {
  const letters = [...String(text).replace(/\s+/g, " ")], half = most >> 1;
  if (letters.length > most) letters.splice(half - 1, letters.length - 2 * half + 1, "…");
  return letters.join("").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const UNKNOWN = "–";
const known = value => value !== null && value !== undefined;
const signed = text => text.replace(/^-/, "−");
const fixed = value => (known(value) ? signed(value.toFixed(3)) : UNKNOWN);
const share = value => (known(value) ? `${(100 * value).toFixed(1)}%` : UNKNOWN);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const range = (start, stop) => Array.from({length: stop - start}, (_, i) => start + i);
const mean = values => values.reduce((sum, value) => sum + value, 0) / values.length;
const bounds = (table, column, row) =>
  `[${fixed(table[`${column}_low`][row])}, ${fixed(table[`${column}_high`][row])}]`;

/** A number in the user's own units: six digits, or all that come before the point. */
function measured(value) {
  if (!known(value)) return UNKNOWN;
  return signed(String(Math.abs(value) < 1e5 ? Number(value.toPrecision(6)) : Math.round(value)));
}

function chip({number, colour, ink}) {
  const style = `background: ${colour}; color: ${ink}`;
  return element("span", {className: "chip", style}, number ?? "\u00a0");
}

/** Each row is a heading, or [name, value, remark]. */
function listing(rows) {
  const line = row => {
    if (!Array.isArray(row)) return [element("th", {colSpan: 2}, row)];
    const [name, value, remark] = row;
    const cell = element("td", {}, value, ...(remark ? [" ", element("small", {}, remark)] : []));
    return [element("th", {scope: "row"}, name), cell];
  };
  return element("table", {}, ...rows.filter(Boolean).map(row => element("tr", {}, ...line(row))));
}
