// Panels above one another that share an x axis, and the pointer over them.

const {ink: INK, muted: MUTED, grey: GREY, faint: FAINT, other: OTHER, alert: ALERT} = fit.colours;
const LEFT = 78, RIGHT = 8, TITLE = 22, AXIS = 26;  // pixels
const FONT = {family: "system-ui, sans-serif", size: 11, color: INK};
const AXES = {
  zeroline: false, showgrid: false, automargin: false, fixedrange: true, gridcolor: "#efefef",
  ticks: "outside", ticklen: 3, tickcolor: GREY,
};

const namedTicks = (ticks, most = 10) => ({
  tickvals: ticks.map(([place]) => place), ticktext: ticks.map(([, name]) => plain(name, most)),
});
const level = y => ({
  type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, layer: "below",
  line: {color: "#bbb", width: 1, dash: "dot"},
});
const heading = (text, y = 1) => ({
  text, xref: "paper", yref: "paper", x: 0, y, xanchor: "left", yanchor: "bottom", showarrow: false,
  font: {size: 12},
});
const aside = (text, colour = MUTED) => `   <span style="color:${colour}">${text}</span>`;

function band(x, low, high, colour) {
  return {
    x: [...x, ...[...x].reverse()], y: [...low, ...[...high].reverse()], mode: "none",
    fill: "toself", fillcolor: colour, opacity: 0.2, hoverinfo: "skip",
  };
}

function bars(middle, low, high, colour, thickness = 1.2) {
  const beyond = ends => ends.map((end, i) => Math.abs(end - middle[i]));
  return {array: beyond(high), arrayminus: beyond(low), width: 0, color: colour, thickness};
}

/** Only tools that stay on this computer are offered. */
function plot(node, traces, layout, tools = []) {
  node.style.height = `${layout.height}px`;
  if (fit.simulated) {  // so that a saved picture says it too
    const corner = {x: 1, xanchor: "right", xshift: -110, yshift: layout.margin.t - TITLE, font: {color: GREY}};
    layout.annotations.push({...heading("Simulated data"), ...corner});
  }
  return Plotly.react(node, traces, {font: FONT, showlegend: false, ...layout}, {
    modeBarButtons: [[...tools, "toImage"]], displaylogo: false, showSendToCloud: false,
    showTips: false, typesetMath: false, responsive: true, doubleClick: "autosize",
    toImageButtonOptions: {filename: "ioihsmm", scale: 3, width: null, height: null},
  });
}

/**
 * A panel has a `height`, `traces`, and maybe a `title`, an `axis` and `shapes`. Whoever draws sets
 * `onPoint(x, event)`, which is told null when the pointer leaves, and `onPick(x)`.
 */
class Stack {
  constructor(frame) {
    this.frame = frame;
    this.node = element("div");
    this.cursor = element("div", {className: "cursor", hidden: true});
    frame.append(this.node, this.cursor);
    frame.onpointermove = frame.onpointerdown = event => this.onPoint(this.xOf(event), event);
    frame.onpointerleave = event => this.onPoint(null, event);
    frame.onclick = event => {
      const x = this.xOf(event);
      if (x !== null) this.onPick?.(x);
    };
  }

  /** Gives each panel its `top`, in pixels. An `xaxis` without a `range` shows all of `limits`. */
  draw(panels, limits, xaxis) {
    const above = xaxis.side === "top", t = above ? AXIS + TITLE : TITLE, b = above ? 8 : AXIS;
    let bottom = t;
    panels.forEach((panel, i) => {
      panel.top = bottom + (i ? (panel.title ? TITLE : 6) : 0);
      bottom = panel.top + panel.height;
    });
    const place = pixels => Math.max(0, (bottom - pixels) / (bottom - t));
    const ends = {minallowed: limits[0], maxallowed: limits[1]};
    const layout = {
      height: bottom + b, margin: {l: LEFT, r: RIGHT, t, b, autoexpand: false}, hovermode: false,
      shapes: [], annotations: [], barmode: "overlay",
      xaxis: {
        ...AXES, fixedrange: false, autorange: !xaxis.range, autorangeoptions: ends, ...ends,
        anchor: "free", position: Number(above), tickangle: 0, ...xaxis,
      },
    };
    if (xaxis.name) layout.annotations.push({...heading(xaxis.name), xanchor: "right", xshift: -20, font: {color: MUTED}});
    const traces = panels.flatMap((panel, i) => {
      const suffix = i ? i + 1 : "", yref = `y${suffix}`;
      const domain = [place(panel.top + panel.height), place(panel.top)];
      layout[`yaxis${suffix}`] = {...AXES, nticks: 4, domain, ...panel.axis};
      layout.shapes.push(...(panel.shapes ?? []).map(shape => ({...shape, yref})));
      if (panel.title) layout.annotations.push({...heading(panel.title, domain[1]), yshift: above && !i ? AXIS - 4 : 0});
      return panel.traces.map(trace => ({...trace, yaxis: yref}));
    });
    this.frame.style.setProperty("--panels", `${t}px auto ${b}px`);
    this.mark(null);
    this.frame.classList.toggle("clickable", Boolean(this.onPick));
    return plot(this.node, traces, layout, xaxis.fixedrange ? [] : ["zoom2d", "pan2d", "autoScale2d"]);
  }

  get span() { return this.frame.clientWidth - LEFT - RIGHT; }

  get range() { return this.node.layout.xaxis.range; }

  /** Null beside the panels, and on the tools. */
  xOf(event) {
    const along = (event.clientX - this.frame.getBoundingClientRect().left - LEFT) / this.span;
    if (along < 0 || along > 1 || event.target.closest(".modebar")) return null;
    return this.range[0] + along * (this.range[1] - this.range[0]);
  }

  /** Put the cursor on `x`, and `reach` to either side. */
  mark(x, reach = 0, cursor = this.cursor) {
    cursor.hidden = x === null || x + reach < this.range[0] || x - reach > this.range[1];
    if (cursor.hidden) return;
    const [low, high] = this.range;
    const [left, right] = [x - reach, x + reach].map(
      end => LEFT + this.span * Math.min(1, Math.max(0, (end - low) / (high - low))));
    Object.assign(cursor.style, {left: `${left}px`, width: `${right - left}px`});
  }
}
