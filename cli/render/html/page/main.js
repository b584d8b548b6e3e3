// Fills the page, and keeps the chart, the timeline and the tree on the same frame and scope.
"use strict";

const points = unpackPoints();
const paths = unpackPaths();
const state = { index: 0, frame: null, treeShowsFrame: false };

const chart = new FrameChart(byId("chart"), points, chooseFrameNear);
const timeline = new Timeline(byId("timeline"), chooseScope);
const tree = new ScopeTree(byId("tree"), chooseRow);

function definition(term, ...descriptions) {
  return element("div", "", element("dt", "", term), ...descriptions);
}

function showHeader() {
  document.title = `${escapeControls(report.program)} \u2013 vktally`;
  byId("program").textContent = escapeControls(report.program);
  const facts = [report.device, report.driver, report.detail && `${report.detail} detail`];
  facts.push(`frames end at: ${report.frameEnd}`, report.source);
  byId("facts").textContent = facts.filter(Boolean).map(escapeControls).join(" \u00b7 ");
  const warnings = [
    report.damage && `This report is incomplete: ${escapeControls(report.damage)}`,
    report.partial &&
      "The frames' GPU time is partial: it leaves out the work on queues without timestamps.",
    report.exactPattern &&
      `Exact paths are shown: no merged path matches "${escapeControls(report.exactPattern)}".`,
    report.omittedPaths &&
      `The tree omits the ${plural(report.omittedPaths, "path")} with the least GPU time.`,
  ].filter(Boolean);
  for (const text of warnings) byId("warnings").append(element("p", "warning", text));

  const { frames, gpu, cpu, busy, sampling } = report;
  const range = frames.count ? `${frames.first} to ${frames.last}` : "";
  const unsampled = frames.unsampled && `the budget left out ${formatExact(frames.unsampled)}`;
  const bound = report.partial ? "\u2265 " : "";
  const tiles = [
    ["Frames", formatExact(frames.count), unsampled || range],
    ["GPU time, median", bound + formatTime(gpu.median), `95th percentile ${formatTime(gpu.p95)}`],
    ["GPU time, slowest", bound + formatTime(gpu.max), `fastest ${formatTime(gpu.min)}`],
    ["Frame time, median", formatTime(cpu.median), `95th percentile ${formatTime(cpu.p95)}`],
    ["GPU busy", bound + formatValue(busy, "percent"), "mean over the frames"],
  ];
  if (sampling.slowdown !== null) {
    const figure = (sampling.measured ? "" : "~") + formatShare(sampling.slowdown);
    const basis = sampling.measured ? "measured in sampled frames" : "estimated from the queries";
    tiles.push(["Cost of sampling", figure, basis]);
  }
  for (const [term, figure, detail] of tiles) {
    const parts = [element("dd", "figure", figure), element("dd", "quiet", detail)];
    byId("tiles").append(definition(term, ...parts));
  }

  // A baseline has no data on individual frames.
  for (const part of document.querySelectorAll(".of-frames")) part.hidden = points.length === 0;
  byId("key-absent").hidden = points.every((point) => point.gpu !== null);
  const { startup } = report;
  byId("key-startup").hidden = startup.count === 0;
  const notes = [];
  if (startup.count > 0) {
    const time = startup.gpu === null ? "" : ` (${formatTime(startup.gpu)} of GPU time)`;
    const left = `${plural(startup.count, "frame")} of start-up${time}`;
    notes.push(`The statistics leave out ${left}; --skip 0 includes the start-up.`);
  }
  if (frameData.framesPerPoint > 1)
    notes.push(`The chart shows the slowest of every ${frameData.framesPerPoint} frames.`);
  if (frameData.spacing > 1)
    notes.push(`There are timelines for 1 frame in ${frameData.spacing} and for the slowest ones.`);
  byId("chart-note").textContent = notes.join(" ");
}

// A merged path may have several scopes in the chosen frame. Returns the longest, or null.
function longestInFrame(path) {
  const scopes = state.frame?.nodes.filter((node) => node.path === path) ?? [];
  return scopes.reduce((a, b) => (a === null || b.values[0] > a.values[0] ? b : a), null);
}

// Shows what a finding is about: a frame, a path, or a path in a frame. `index` is -1 for no frame.
function showSubject(index, node) {
  if (index >= 0) chooseFrame(index);
  showTree(index >= 0);
  tree.search((byId("search").value = node?.path ?? ""));
  if (node) chooseRow((index >= 0 && longestInFrame(node.path)) || node);
  byId(node ? "search" : "chart").focus();
}

function showNotes(list, notes) {
  byId(list + "-section").hidden = notes.length === 0;
  for (const { text, path, frame } of notes) {
    const item = element("li", "", escapeControls(text));
    const node = paths.find(({ id }) => id === path);
    const index = points.findIndex((point) => point.frame === frame);
    if (node || index >= 0) {
      const button = element("button", "", "Show");
      button.addEventListener("click", () => showSubject(index, node));
      item.append(button);
    }
    byId(list).append(item);
  }
}

function showTree(ofFrame) {
  state.treeShowsFrame = ofFrame;
  byId("tree-all").ariaPressed = !ofFrame;
  byId("tree-frame").ariaPressed = ofFrame;
  tree.show(ofFrame ? (state.frame?.nodes ?? []) : paths);
}

function showTimelineNote(notes) {
  byId("timeline-note").hidden = notes.length === 0;
  byId("timeline-note").textContent = notes.join(" ");
}

function missingTimeline(number, isUntimed) {
  if (isUntimed && report.frames.unsampled) return `The budget did not sample frame ${number}.`;
  return (
    `This file has no timeline of frame ${number}. If the capture has that frame, ` +
    `"vktally report --format html --frames ${number}" shows it.`
  );
}

function chooseFrame(index) {
  const point = points[index];
  const frame = point.line === undefined ? null : unpackFrame(point);
  Object.assign(state, { index, frame });

  const count = (scopes) => plural(scopes, "scope");
  const notes = frame ? [] : [missingTimeline(point.frame, point.gpu === null)];
  if (frame?.omitted)
    notes.push(`This frame is too large to show in full (last ${count(frame.omitted)} omitted).`);
  if (frame?.untimed)
    notes.push(`Scopes without timestamps appear only in the tree: ${count(frame.untimed)}.`);
  showTimelineNote(notes);
  byId("frame-number").value = point.frame;
  byId("frame-summary").textContent = chart.describe(index).join(": ");
  chart.show(index);
  timeline.show(frame?.tracks ?? []);
  if (state.treeShowsFrame) showTree(true);
  chooseScope(null);
}

// Chooses the nearest frame that has a timeline, in the direction of the move.
function chooseFrameNear(wanted) {
  const direction = Math.sign(wanted - state.index);
  let best = null;
  points.forEach((point, index) => {
    if (point.line === undefined || Math.sign(index - state.index) !== direction) return;
    if (best === null || Math.abs(index - wanted) < Math.abs(best - wanted)) best = index;
  });
  if (best !== null) chooseFrame(best);
}

// Chooses the frame with a timeline that is nearest to this quantile of GPU time, from 0 to 1.
// Like the statistics, it leaves out the start-up.
function chooseFrameAtQuantile(quantile) {
  const steady = points.filter((point) => !point.isStartup);
  const kept = steady.filter((point) => point.line !== undefined);
  if (kept.length === 0) return;
  const times = new Float64Array(steady.map((point) => point.gpu).filter((gpu) => gpu !== null));
  const wanted = times.sort()[Math.floor((times.length - 1) * quantile)];
  const distance = (point) => (point.gpu === null ? Infinity : Math.abs(point.gpu - wanted));
  const best = kept.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  chooseFrame(points.indexOf(best));
}

function typeFrame(text) {
  if (text === "") return;
  const index = points.findIndex((point) => point.frame === Number(text));
  if (index >= 0) chooseFrame(index);
  else showTimelineNote([missingTimeline(text)]);
}

function chooseScope(scope) {
  timeline.mark(scope);
  const meanRow = scope && paths.find(({ path }) => path === scope.path);
  tree.mark(state.treeShowsFrame ? scope?.treeRow : meanRow);
  if (!scope) return byId("scope").replaceChildren();

  const entries = scope.kind ? [["kind", scope.kind]] : [];
  if (report.merged && scope.exactPath) entries.push(["exact path", scope.exactPath]);
  if (scope.pipeline) entries.push(["pipeline", scope.pipeline]);
  if (scope.start !== undefined)
    entries.push(["start", formatTime(scope.start)], ["span", formatTime(scope.duration)]);
  report.counters.forEach(({ name, unit }, at) => {
    const value = scope.values?.[at] ?? null;
    const isWhole = unit === "items" && Number.isInteger(value);
    if (value !== null) entries.push([name, (isWhole ? formatExact : formatValue)(value, unit)]);
  });
  const describe = ([term, text]) => definition(term, element("dd", text === "0" && "quiet", text));
  byId("scope").replaceChildren(
    element("p", "", element("strong", "", element("bdi", "", scope.path || scope.name))),
    element("dl", "", ...entries.map(describe)),
    ...(scope.reasons ?? []).map((reason) => element("p", "help", reason)),
  );
}

// Choosing a row of means selects a scope that has the same path in the chosen frame.
function chooseRow(node) {
  // The details above the tree change height, so scroll to keep the row under the pointer.
  const top = byId("tree").getBoundingClientRect().top;
  chooseScope(state.treeShowsFrame ? node : longestInFrame(node.path));
  window.scrollBy(0, byId("tree").getBoundingClientRect().top - top);
  tree.mark(node);
}

function redraw() {
  chart.draw();
  timeline.draw();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").ariaPressed = dark;
  redraw();
}

function listen() {
  const clicks = {
    theme: () => setTheme(document.documentElement.dataset.theme !== "dark"),
    "frame-previous": () => chooseFrameNear(state.index - 1),
    "frame-next": () => chooseFrameNear(state.index + 1),
    "frame-typical": () => chooseFrameAtQuantile(0.5),
    "frame-slowest": () => chooseFrameAtQuantile(1),
    "zoom-in": () => timeline.zoom(0.5),
    "zoom-out": () => timeline.zoom(2),
    "zoom-fit": () => timeline.fit(),
    "tree-all": () => showTree(false),
    "tree-frame": () => showTree(true),
    "tree-expand": () => tree.setAllOpen(true),
    "tree-collapse": () => tree.setAllOpen(false),
    "tree-more": () => tree.showMore(),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  byId("frame-number").addEventListener("change", ({ target }) => typeFrame(target.value));
  byId("search").addEventListener("input", ({ target }) => tree.search(target.value));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    byId("search").focus();
  });
  // Drawing may add or remove a scroll bar. Doing that inside the observer would trigger it again.
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(byId("timeline"));

  const prefersDark = window.matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  setTheme(prefersDark.matches);
}

listen();
showHeader();
showNotes("findings", report.findings);
showNotes("absences", report.not_measured);
showTree(false);
chooseFrameAtQuantile(0.5);
