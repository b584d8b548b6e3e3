// Unpacks one frame, as timeline.c and threads.c wrote it, into nodes (see data.js) and tracks.
//
// Several nodes of a frame may share a key; `nth` counts them from 1. A slice that is no row of the
// tree has a key of its own sort: "exact/..." for a scope, "cpu/..." for the program's calls.
"use strict";

// In the order of enum merged_role in cli/analysis/scopes/scope.h.
const ROLES = ["level", "no level", "in batch", "crossing"];
// The least share of a frame for a row "(self)" without commands, as in cli/render/report_rows.c.
const SELF_SHARE_MIN = 0.0005;
const COST_AT = report.counters.findIndex(({ name }) => name === report.cost);

function placeMerged(node, role, parent) {
  if (role === "level") return attach(node, parent);
  node.key = "exact/" + node.exactPath;
  if (role === "in batch") Object.assign(node, { path: parent.path, batch: parent });
  else if (role === "crossing") node.path = joinPath(parent.path, node.name);
}

// Adds up counters, with a sign for each node. A sum with an absent part is absent.
function sumValues(nodes, signOf = () => 1) {
  return report.counters.map(({ summable }, at) => {
    if (!summable || nodes.some((node) => node.values[at] === null)) return null;
    return nodes.reduce((sum, node) => sum + signOf(node) * node.values[at], 0);
  });
}

function setCost(node, point) {
  const time = node.values[0];
  node.share = time !== null && point.gpu ? time / point.gpu : null;
  node.cost = node.values[Math.max(COST_AT, 0)];
  return node;
}

// Returns the row for what is in none of a scope's children, or null if that is next to nothing.
function makeSelfRow(parent, point) {
  const values = sumValues([parent, ...parent.children], (node) => (node === parent ? 1 : -1));
  const node = setCost(makeNode("", values[0] < 0 ? "(overlap)" : "(self)", "", 0, values), point);
  const commands = parent.children.reduce((rest, child) => rest - child.commands, parent.commands);
  if (!(commands > 0 || Math.abs(node.share) >= SELF_SHARE_MIN)) return null;
  return Object.assign(attach(node, parent), { index: null, reasons: parent.reasons });
}

function placeSlice(slice, [lane, depth, start, duration]) {
  return Object.assign(slice, { lane, depth, start, duration });
}

// Fills the queues' slices. Each scope has `outer` and `inner`: the slices around and in it.
function unpackScopes(packed, point, queues) {
  const columnOf = (name) => frameData.columns.indexOf(name);
  const valueIndices = report.counters.map(({ name }) => columnOf(name));
  const [draws, dispatches] = ["draws", "dispatches"].map(columnOf);
  const scopes = [];
  for (const scope of packed) {
    const [parentAt, kind, flags, queue, ordinal, name, pipeline, merged, place, ...all] = scope;
    const parent = scopes[parentAt] ?? null;
    // The "#N" of a repeated name is spelled as in cli/analysis/scopes/path_text.h.
    const numbered = ordinal > 1 ? `${name}#${ordinal}` : name;
    const [role, mergedParent, mergedName, calls] = merged ?? [];
    const shown = parent ? (mergedName ?? numbered) : `frame ${point.frame}`;
    const values = valueIndices.map((at) => all[at] ?? null);
    const node = setCost(makeNode(report.kinds[kind], shown, pipeline, flags, values), point);
    node.exactPath = parent ? joinPath(parent.exactPath, escapeControls(numbered)) : "";
    if (merged) placeMerged(node, ROLES[role], scopes[mergedParent]);
    else attach(node, parent);
    node.index = scopes.length;
    node.calls = calls ?? 1;
    node.commands = all[draws] + all[dispatches];
    node.isInBatch = parent?.kind === "batch" && parent.pipeline !== "";
    if (node.isInBatch) parent.hasTimedCalls = true;
    node.outer = parent?.start === undefined ? parent?.outer : parent;
    node.inner = [];
    if (place) {
      queues[queue].slices.push(placeSlice(node, place));
      node.outer?.inner.push(node);
    }
    scopes.push(node);
  }
  return scopes;
}

function totalPipelines(scopes, point) {
  const byName = new Map();
  for (const scope of scopes.filter((node) => node.pipeline && !node.isInBatch && isWork(node))) {
    if (!byName.has(scope.pipeline)) byName.set(scope.pipeline, []);
    byName.get(scope.pipeline).push(scope);
  }
  return [...byName].map(([name, parts], index) => {
    const node = setCost(makeNode("", name, name, 0, sumValues(parts)), point);
    const calls = parts.reduce((sum, part) => sum + (part.commands || 1), 0);
    return Object.assign(node, { key: pipelineKey(name), index, calls, isPipeline: true });
  });
}

function makeCpuSlice(kind, name, track, place, fields = {}) {
  const slice = { kind, name, path: `${name}, ${track}`, key: `cpu/${track}/${name}`, fields };
  return placeSlice(Object.assign(slice, { inner: [], reasons: [], cost: place[3] }), place);
}

// A total of short calls spans other calls of its thread, so it goes into a lane below them.
function unpackThreads({ threadCalls = [], renderThread }) {
  const tracks = new Map();
  const isTotal = (call) => call[6].calls > 1;
  threadCalls.sort((a, b) => isTotal(a) - isTotal(b) || a[4] - b[4]);
  for (const call of threadCalls) {
    const [thread, threadName, name, kind, start, duration, fields] = call;
    if (!tracks.has(thread)) {
      const title = threadName ? `${escapeControls(threadName)} (${thread})` : `Thread ${thread}`;
      tracks.set(thread, { name: title, thread, slices: [], laneEnds: [], totalsFrom: 0 });
    }
    const track = tracks.get(thread);
    let lane = isTotal(call) ? track.totalsFrom : 0;
    while (track.laneEnds[lane] > start) lane++;
    track.laneEnds[lane] = start + duration;
    if (!isTotal(call)) track.totalsFrom = track.laneEnds.length;
    const slice = makeCpuSlice(kind, name, `thread ${thread}`, [lane, 0, start, duration], fields);
    track.slices.push(Object.assign(slice, { isTotal: isTotal(call), isClipped: true }));
  }
  const rank = (track) => (track.thread === renderThread ? -1 : track.thread);
  return [...tracks.values()].sort((a, b) => rank(a) - rank(b));
}

function unpackCpuTracks(packed, point, queues) {
  const length = { name: "Frame time", slices: [] };
  if (packed.begin !== undefined && point.cpu !== null) {
    const slice = makeCpuSlice("frame", "frame", "on the CPU", [0, 0, packed.begin, point.cpu]);
    length.slices.push(Object.assign(slice, { label: `frame ${point.frame}` }));
  }
  const submits = packed.calls.map(([name, queue, place]) => {
    return makeCpuSlice("submit", name, queues[queue].name, place);
  });
  // A capture with the threads' calls has the submits among them.
  const threads = unpackThreads(packed);
  return [length, ...(threads.length > 0 ? threads : [{ name: "Submits", slices: submits }])];
}

// Moves the slices so that the frame begins at 0, and returns its end. A call of another thread may
// have begun long before, and does not count.
function shiftSlices(slices) {
  const whole = slices.filter((slice) => !slice.isClipped);
  const origin = (whole.length ? whole : slices).reduce((a, b) => Math.min(a, b.start), Infinity);
  for (const slice of slices) slice.start -= origin;
  return slices.reduce((end, slice) => Math.max(end, slice.start + slice.duration), 0);
}

function groupByKey(nodes) {
  const byKey = new Map();
  for (const node of nodes) {
    if (!byKey.has(node.key)) byKey.set(node.key, []);
    node.nth = byKey.get(node.key).push(node);
  }
  return byKey;
}

// Returns null if the file has no timeline of the frame.
const frameOf = remembered((number) => {
  const point = pointOfFrame(number);
  if (point?.line === undefined) return null;
  const packed = readTimeline(point.line);
  const queues = frameData.queues.map((name) => ({ name: escapeControls(name), slices: [] }));
  const scopes = unpackScopes(packed.scopes, point, queues);
  const rows = scopes.filter((node) => node.level !== undefined);
  // The scopes that a large frame omits would pass for their parents' own time.
  const parents = report.merged && !packed.omitted ? rows.filter((n) => n.children.length) : [];
  const selves = parents.map((parent) => makeSelfRow(parent, point)).filter(Boolean);
  const totals = packed.omitted ? [] : totalPipelines(scopes, point);
  const cpuTracks = unpackCpuTracks(packed, point, queues);
  const tracks = [...cpuTracks, ...queues].filter((track) => track.slices.length > 0);
  return {
    point,
    scopes,
    tracks,
    rows: rows.concat(selves),
    pipelines: totals,
    end: shiftSlices(tracks.flatMap((track) => track.slices)),
    byKey: groupByKey([scopes, selves, totals, ...cpuTracks.map((track) => track.slices)].flat()),
    omitted: packed.omitted,
    omittedCalls: packed.omittedCalls,
    lacksCalls: packed.lacksCalls,
    untimed: scopes.slice(1).filter((scope) => scope.start === undefined).length,
  };
});

// Of the frame's nodes with this key, returns the `nth`, or else the costliest, or else null.
function findInFrame(frame, key, nth) {
  const nodes = frame?.byKey.get(key) ?? [];
  return nodes[nth - 1] ?? nodes.reduce((a, b) => (a === null || b.cost > a.cost ? b : a), null);
}
