// The one state from which the page is drawn, and its place in the address.
//
// A control never changes the page itself. It calls go(), and is then set from the state like all
// else, so controls and content cannot disagree. docs/html-report.md lists the address's fields.
"use strict";

const VIEWS = ["overview", "run", ...(points.length > 0 ? ["frame"] : []), "shaders", "memory"];
const ROW_SORTS = ["tree", "passes", "commands", "pipelines"];
// Browsers refuse an address that changes too often.
const ADDRESS_DELAY_MS = 100;

// Returns the frame with a timeline that is nearest to this quantile, from 0 to 1, of GPU time or
// else of frame time. Like the statistics, it leaves out the start-up.
function frameAtQuantile(quantile) {
  const steady = points.filter((point) => !point.isStartup);
  const kept = steady.filter((point) => point.line !== undefined);
  if (kept.length === 0) return points[0]?.frame ?? 0;
  const time = report.gpu.median === null ? "cpu" : "gpu";
  const times = new Float64Array(steady.map((point) => point[time]).filter((ns) => ns !== null));
  const wanted = times.sort()[Math.floor((times.length - 1) * quantile)];
  const distance = (point) => Math.abs((point[time] ?? Infinity) - wanted);
  return kept.reduce((a, b) => (distance(b) < distance(a) ? b : a)).frame;
}

// The kernels of a compute program say more than its tree of submits.
const leadsWithKernels = goesByCalls && !paths.some((node) => node.kind === "render_pass");

const DEFAULT_STATE = Object.freeze({
  view: "overview",
  frame: frameAtQuantile(0.5),
  rows: leadsWithKernels ? "pipelines" : "tree",
  scope: "", // the key of the chosen node
  nth: 0, // which of the frame's nodes with that key; 0 for the costliest
  order: report.sort,
  reverse: false,
  search: "",
  zoom: "", // "BEGIN-END", in nanoseconds from the start of the frame
  shader: shaders[0]?.key ?? "",
  line: "", // "FILE:NUMBER" in that shader's listing
});

let state = DEFAULT_STATE;
// Says what had to be changed of the state that was asked for.
let stateNotice = "";

// Makes `wanted` the state, after replacing whatever this report cannot show.
function setState(wanted) {
  const next = { ...wanted };
  const notices = [];
  if (!VIEWS.includes(next.view)) next.view = DEFAULT_STATE.view;
  if (!ROW_SORTS.includes(next.rows)) next.rows = DEFAULT_STATE.rows;
  if (!zoomRange(next.zoom)) next.zoom = "";
  const [first, last] = [points[0]?.frame ?? 0, points.at(-1)?.frame ?? 0];
  next.frame = clamp(next.frame, first, last);
  if (next.frame !== wanted.frame && points.length > 0)
    notices.push(`This report has frames ${first} to ${last}, and no frame ${wanted.frame}.`);
  if (next.shader && !shaders.some((shader) => shader.key === next.shader)) {
    notices.push(`This report has no shader ${escapeControls(next.shader)}.`);
    Object.assign(next, { shader: DEFAULT_STATE.shader, line: "" });
  }
  state = Object.freeze(next);
  stateNotice = notices.join(" ");
}

// Returns `[begin, end]`, or null for the whole frame.
function zoomRange(zoom) {
  const [begin, end] = /^(\d{1,15})-(\d{1,15})$/.exec(zoom)?.slice(1).map(Number) ?? [];
  return begin < end ? [begin, end] : null;
}

function parseAddress(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const parsed = { ...DEFAULT_STATE };
  for (const [name, usual] of Object.entries(DEFAULT_STATE)) {
    const text = fields.get(name);
    if (!text) continue;
    if (typeof usual === "string") parsed[name] = text;
    else if (/^\d{1,15}$/.test(text)) parsed[name] = usual === false ? text === "1" : Number(text);
  }
  return parsed;
}

// The view and the frame are always given, so that a link means the same in a later report.
function formatAddress() {
  const fields = new URLSearchParams();
  for (const [name, value] of Object.entries(state)) {
    const isFixed = name === "view" || (name === "frame" && points.length > 0);
    if (isFixed || value !== DEFAULT_STATE[name]) fields.set(name, value === true ? 1 : value);
  }
  return "#" + fields.toString().replace(/%2F|%3A|%40/g, decodeURIComponent);
}

const address = {
  gesture: null, // of the latest change
  timer: null,

  write(method) {
    clearTimeout(this.timer);
    this.timer = null;
    try {
      history[method](null, "", formatAddress());
    } catch {
      // In a sandboxed frame the page works on without an address.
    }
  },

  flush() {
    if (this.timer !== null) this.write("replaceState");
  },

  read() {
    clearTimeout(this.timer);
    this.timer = this.gesture = null;
    setState(parseAddress(location.hash));
    if (location.hash && location.hash !== formatAddress()) this.write("replaceState");
  },
};

// Changes some fields of the state. Changes in a row that name the same `gesture`, such as the
// letters of a search, are one step for Back.
function go(change, gesture = null) {
  const continues = gesture !== null && gesture === address.gesture;
  if (!continues) address.flush();
  const before = formatAddress();
  setState({ ...state, ...change });
  if (formatAddress() !== before) {
    address.gesture = gesture;
    if (!continues) address.write("pushState");
    else address.timer ??= setTimeout(() => address.flush(), ADDRESS_DELAY_MS);
  }
  drawPage();
}
