// Unpacks what the tool wrote about the whole run; see parts.h. An absent value is null throughout.
//
// A node is anything that can be a row or be chosen. Its `key` names it in the address, and is the
// same in the run and in each frame: "frame/lighting/sun" or "pipeline/sun".
"use strict";

const report = JSON.parse(byId("report").textContent);
const frameData = JSON.parse(byId("frames").textContent);

const KIND_COLOURS = {
  label: "label",
  sample: "label",
  render_pass: "pass",
  subpass: "pass",
  draw: "draw",
  batch: "compute",
  dispatch: "compute",
  trace_rays: "compute",
  transfer: "transfer",
  build: "transfer",
  // The classes of calls.
  wait_gpu: "wait",
  wait_display: "wait",
  submit: "call",
  compile: "compile",
  memory: "transfer",
  host_copy: "transfer",
  swapchain: "transfer",
};

function kindColour(kind) {
  return "kind-" + (KIND_COLOURS[kind] ?? "buffer");
}

// Returns a function that parses one line of a script element.
function lineReader(id) {
  let lines = null;
  return (line) => JSON.parse((lines ??= byId(id).textContent.split("\n"))[line]);
}

const readTimeline = lineReader("timelines");
const readHistory = lineReader("histories");
const readListing = lineReader("listings");

// Returns the frames of the chart, sorted by number. One that has a timeline has its `line`.
function unpackPoints() {
  const { first, unsampled, firstPaced, lateFrom, slowFrom, areSubmits } = report.frames;
  // A long submit is often the usual wait for a burst of work. Only the findings tell them apart.
  const hasFinding = (frame) =>
    report.findings.some((note) => note.topic === "late_frame" && note.frame === frame);
  const byFrame = new Map();
  const add = ([frame, gpuTime, length], line) => {
    const [gpu, cpu] = [gpuTime < 0 ? null : gpuTime, length < 0 ? null : length];
    const isStartup = frame < first && !(unsampled && gpu === null);
    const isLong = length >= (lateFrom ?? Infinity) && frame > 0 && frame >= firstPaced;
    const isLate = isLong && (!areSubmits || hasFinding(frame));
    const isSlow = gpuTime >= (slowFrom ?? Infinity);
    byFrame.set(frame, { frame, gpu, cpu, line, isStartup, isLate, isSlow });
  };
  for (const packed of frameData.points) add(packed);
  frameData.kept.forEach(add);
  return [...byFrame.values()].sort((a, b) => a.frame - b.frame);
}

const points = unpackPoints();

// Returns the index of the frame's point, or else of the next one, or else of the last.
function indexOfFrame(frame) {
  let [low, high] = [0, points.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (points[middle].frame < frame) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Returns undefined for a frame that the chart lacks.
function pointOfFrame(frame) {
  const point = points[indexOfFrame(frame)];
  return point?.frame === frame ? point : undefined;
}

function flagsOf(bits) {
  const flags = bits ? report.flags.filter((flag, bit) => (bits >> bit) & 1) : [];
  return {
    flags: flags.map((flag) => flag.name).join(" "),
    reasons: flags.map((flag) => `${flag.name}: ${flag.explanation}`),
  };
}

// `kind` is empty for a row that is no scope. `values` are in the order of `report.counters`.
function makeNode(kind, name, pipeline, flagBits, values) {
  [name, pipeline] = [name, pipeline].map(escapeControls);
  return { children: [], parent: null, kind, name, pipeline, values, ...flagsOf(flagBits) };
}

function joinKey(parentKey, name) {
  return `${parentKey}/${name.replace(/[\\/]/g, "\\$&")}`;
}

// Paths are joined as in cli/analysis/scopes/path_text.h. The frame's own is empty.
function joinPath(parentPath, name) {
  return parentPath ? `${parentPath}/${name}` : name;
}

// Makes the node a row of a tree. `parent` is null for the frame.
function attach(node, parent) {
  parent?.children.push(node);
  node.parent = parent;
  node.path = parent ? joinPath(parent.path, node.name) : "";
  node.key = parent ? joinKey(parent.key, node.name) : "frame";
  node.level = parent ? parent.level + 1 : 0;
  return node;
}

function unpackStats(kind, name, pipeline, packed) {
  const [flags, frames, calls, share, cost, total, median, p95, min, max, ...rest] = packed;
  const [isEstimate, hasRoughQuantiles, isTooShort, ...values] = rest;
  const stats = { frames, calls, share, cost, total, median, p95, min, max };
  const marks = { isEstimate, hasRoughQuantiles, isTooShort };
  return Object.assign(makeNode(kind, name, pipeline, flags, values), stats, marks);
}

// The rows come in depth-first order. A row "(self)" or "(overlap)" has no index.
function unpackPaths() {
  const ancestors = [];
  return report.paths.map(
    ([name, index, depth, kind, pipeline, isNamed, area, history, ...rest]) => {
      const node = unpackStats(report.kinds[kind] ?? "", name, pipeline, rest);
      ancestors[depth] = attach(node, ancestors[depth - 1] ?? null);
      return Object.assign(node, { index, isNamed, remark: area.trim(), history });
    },
  );
}

const paths = unpackPaths();

function unpackShaders() {
  return report.shaders.list.map((shader, index) => {
    const name = escapeControls(shader.name);
    const remark = escapeControls(shader.remark.trim());
    for (const use of shader.uses) use.name = escapeControls(use.name);
    const node = { children: [], parent: null, name, remark, index, cost: -index };
    return { ...shader, ...flagsOf(shader.flagBits), ...node, key: `${name}:${shader.stage}` };
  });
}

const shaders = unpackShaders();

// A program that never presents is ranked by calls, as in the text report.
const goesByCalls = report.calls.length > 0;

function pipelineKey(name) {
  return "pipeline/" + name;
}

// Returns every pipeline that ran, by name: also those of the start-up, and those without times.
function unpackPipelines() {
  const byName = new Map();
  const find = (name, make = () => makeNode("", name, name, 0, [])) => {
    if (!byName.has(name)) {
      const node = Object.assign(make(), { key: pipelineKey(name), uses: [], history: null });
      byName.set(name, Object.assign(node, { index: Infinity, isPipeline: true }));
    }
    return byName.get(name);
  };
  for (const [name, ...stats] of goesByCalls ? report.calls : report.pipelines) {
    const node = find(escapeControls(name), () => unpackStats("", name, name, stats));
    node.hasStats = true;
  }
  for (const [name, line] of frameData.history.pipelines)
    Object.assign(find(escapeControls(name)), { history: line, index: line });
  for (const shader of shaders)
    for (const use of shader.uses) find(use.name).uses.push({ ...use, shader });
  return byName;
}

const pipelinesByName = unpackPipelines();
const pipelines = [...pipelinesByName.values()];
const runNodesByKey = new Map([...paths, ...pipelines].map((node) => [node.key, node]));

// The text in which a search looks. A pipeline is also found by its shaders, and the reverse.
function searchText(node) {
  if (node.searchText) return node.searchText;
  const words = [node.path ?? node.name, node.kind, node.stage, node.module, node.pipeline];
  for (const use of node.stage ? node.uses : (pipelinesByName.get(node.pipeline)?.uses ?? []))
    words.push(use.name, use.exactName, use.shader?.name, use.shader?.module.split(",")[0]);
  return (node.searchText = words.filter(Boolean).join("\n").toLowerCase());
}

// Returns a test of a node for all words of the query, or null if that has none.
function searchTest(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return words.length > 0 ? (node) => words.every((word) => searchText(node).includes(word)) : null;
}
