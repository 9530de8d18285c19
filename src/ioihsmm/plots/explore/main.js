// What is shown, and how clicks, keys and the address change it.

const overview = new Stack(byId("overview")), detail = new Stack(byId("detail"));
const box = element("div", {className: "box"}), veil = element("div", {className: "veil"});
overview.frame.append(box, veil);
const hasAddress = location.protocol !== "about:";  // a notebook's frame has none
let chosen = {};  // a `session` (its position), a `state` (its number), or neither
let view, pointed, zoom = null;  // `zoom` is the overview's range, which other views of sessions share

function drawOverview() {
  const panels = [scorePanel(), rowsPanel()];
  const drawn = overview.draw(panels, ALL_SESSIONS, sessionAxis(zoom, overview.span));
  byId("states").style.top = `${panels[1].top + 1}px`;
  Object.assign(veil.style, {top: `${panels[1].top}px`, height: `${panels[1].height}px`, left: `${LEFT}px`});
  return drawn;
}

/** Frame the session, or veil the other states' rows. To draw the overview again would be slow. */
function markChosen() {
  const top = ROW * ROWS.indexOf(stateOf(chosen.state));
  overview.mark(chosen.session ?? null, 0.5, box);
  veil.hidden = !known(chosen.state);
  veil.style.background = `linear-gradient(#fffc ${top}px, #fff0 0 ${top + ROW + 1}px, #fffc 0)`;
}

function drawDetail() {
  const {x} = view;
  detail.onPick = x ? null : at => go({session: sessionAt(at)});
  if (!x) {
    const axis = {...sessionAxis(zoom, detail.span), side: "top", fixedrange: true};
    return detail.draw(view.panels, ALL_SESSIONS, axis);
  }
  const axis = {name: "Trial", side: "top", showgrid: true, tickformat: "d", ...(x.length < 12 && {dtick: 1})};
  return detail.draw(view.panels, [x[0] - 0.5, x.at(-1) + 0.5], axis);
}

/** List the values of one trial or session of the view. */
function point(position, marked = true) {
  pointed = position;
  byId("readout").replaceChildren(listing(view.rows(position)));
  if (marked) detail.mark(view.x?.[position] ?? position, view.x ? 0 : 0.5);
}

async function zoomOn(low, high, position) {
  await Plotly.relayout(detail.node, {"xaxis.range": [low, high]});
  point(position);
}

/** The choice that is `step` further on: among sessions, or among states in the overview's order. */
function neighbour(step) {
  if (known(chosen.state)) {
    const state = STATES[STATES.indexOf(stateOf(chosen.state)) + step];
    return state && {state: state.number};
  }
  const session = (chosen.session ?? (step > 0 ? -1 : SESSIONS.length)) + step;
  return session in SESSIONS ? {session} : null;
}

async function show(choice) {
  chosen = choice;
  const {session, state} = choice, home = !known(session) && !known(state);
  view = home ? trainingView() : known(state) ? stateView(state) : sessionView(session);
  byId("title").replaceChildren(...view.title);
  byId("summary").replaceChildren(...view.summary);
  byId("facts").replaceChildren(listing(view.facts ?? []));
  byId("profile").hidden = !view.profile;
  byId("curves-verdict").hidden = !home;
  byId("home").disabled = home;
  byId("previous").disabled = !neighbour(-1);
  byId("next").disabled = !neighbour(1);
  byId("session").value = session ?? "";
  STATES.forEach((own, row) => byId("states").children[row].setAttribute("aria-pressed", own.number === state));
  point(view.first, false);
  markChosen();
  await Promise.all([drawDetail(), ...(view.profile?.() ?? [])]);
}

const address = ({session, state}) => (known(state) ? `#state=${state}` : known(session) ? `#session=${session + 1}` : "");

function addressed() {
  const [, kind, number] = location.hash.match(/^#(session|state)=(\d+)$/) ?? [];
  if (kind === "state" && stateOf(Number(number))) return {state: Number(number)};
  return kind === "session" && number - 1 in SESSIONS ? {session: number - 1} : {};
}

function go(choice) {
  if (!choice || address(choice) === address(chosen)) return;
  if (hasAddress) location.hash = address(choice) || "training";
  const below = byId("summary").getBoundingClientRect().top + 300 - innerHeight;
  show(choice);
  if (below > 0) scrollBy({top: below, behavior: "smooth"});
}

overview.onPoint = (x, event) => {
  const tip = byId("tip");
  tip.hidden = x === null;
  overview.mark(x === null ? null : sessionAt(x), 0.5);
  if (x === null) return;
  tip.replaceChildren(listing(sessionRows(sessionAt(x))));
  const beside = event.clientX + tip.offsetWidth + 40 < innerWidth ? 18 : -18 - tip.offsetWidth;
  const top = Math.max(0, Math.min(event.clientY + 12, innerHeight - tip.offsetHeight));
  Object.assign(tip.style, {left: `${event.clientX + beside}px`, top: `${top}px`});
};
overview.onPick = x => go({session: sessionAt(x)});
detail.onPoint = at => {
  if (at === null) return;
  const nearer = (best, x, i) => (Math.abs(x - at) < Math.abs(view.x[best] - at) ? i : best);
  point(view.x ? view.x.reduce(nearer, 0) : sessionAt(at));
};

byId("states").append(...ROWS.map(state => {
  const percent = state === REST ? "" : `${Math.round(100 * state.overall.share[0]) || "<1"}%`;
  const parts = [
    labelOf(state),
    element("span", {className: "note", title: "Its share of the trials"}, percent),
  ];
  const style = `height: ${ROW}px; --lines: ${Math.floor(ROW / 14)}`, title = `State ${state.number}: ${state.words}`;
  if (state === REST) return element("div", {style, title: "States that some draws have and the point estimate lacks"}, ...parts);
  const onclick = () => go(chosen.state === state.number ? {} : {state: state.number});
  return element("button", {style, title, onclick, value: state.number}, ...parts);
}));
byId("session").append(
  element("option", {value: "", disabled: true}, "Go to session…"),
  ...sessions.session.map((name, session) => element("option", {value: session}, name)),
);
byId("session").onchange = event => go({session: Number(event.target.value)});
byId("home").onclick = () => go({});
byId("previous").onclick = () => go(neighbour(-1));
byId("next").onclick = () => go(neighbour(1));
addEventListener("pointerdown", () => focus());  // plotly keeps a click from bringing the keys to a frame
addEventListener("keydown", event => {
  const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey || !(step || event.key === "Escape")) return;
  event.preventDefault();
  if (!event.shiftKey) go(step ? neighbour(step) : {});
  else if (pointed + step in (view.x ?? SESSIONS)) point(pointed + step);
});
addEventListener("hashchange", () => address(addressed()) === address(chosen) || show(addressed()));

byId("waiting").remove();
document.querySelector("main").hidden = false;
byId("pmf").hidden = !fit.pmf;
await drawOverview();
await show(addressed());

overview.node.on("plotly_relayout", async () => {  // after a zoom, or a change of the window's size
  zoom = overview.node.layout.xaxis.autorange ? null : [...overview.range];
  await drawOverview();
  markChosen();
  if (!view.x) drawDetail();
});
detail.node.on("plotly_relayout", () => detail.mark(null));
