// Chooses the rows and columns of the table for a state. table.js orders and draws them.
//
// A model has `nodes` (parents first), `columns`, `costKey` (the column that stands for the usual
// order), and words for the reader. A column has a `key`, by which the address orders the rows.
"use strict";

const COMMAND_KINDS = ["draw", "dispatch", "trace_rays", "transfer", "build"];

function isWork(node) {
  return node.kind === "batch" || COMMAND_KINDS.includes(node.kind);
}

// A pass is a render pass, or the innermost row of any work outside render passes.
function passesOf(root) {
  const passes = [];
  for (const waiting = [...root.children]; waiting.length > 0;) {
    const node = waiting.pop();
    if (node.kind === "render_pass" || isWork(node) || (node.kind && node.children.length === 0))
      passes.push(node);
    else for (const child of node.children) waiting.push(child);
  }
  return passes;
}

// A pass that the program did not name is better known by the label around it.
function passTitle(node) {
  const isNamed = (other) => runNodesByKey.get(other.key)?.isNamed;
  const own = [commandTitle(node)[0], node.remark].filter(Boolean).join(" ");
  if (!isNamed(node) && isNamed(node.parent)) return [node.parent.name, own];
  return [node.name, node.remark];
}

function commandTitle(node) {
  return !report.merged && node.pipeline ? [node.pipeline, node.name] : [node.name, node.remark];
}

const placesByPipeline = new Map();
for (const node of paths.filter(({ pipeline }) => pipeline).sort((a, b) => b.cost - a.cost)) {
  if (!placesByPipeline.has(node.pipeline)) placesByPipeline.set(node.pipeline, []);
  placesByPipeline.get(node.pipeline).push(node);
}

function isHashed(name) {
  return /^main@[0-9a-f]{8}/.test(name);
}

// A name that is only a hash says little, so it gets the label in which it costs most.
function describePlace(name, pipelineNames) {
  const places = isHashed(name) ? pipelineNames.map((p) => placesByPipeline.get(p)?.[0]) : [];
  let label = places.filter(Boolean).sort((a, b) => b.cost - a.cost)[0];
  while (label && !label.isNamed) label = label.parent;
  return label ? `in ${label.name}` : "";
}

function pipelineTitle({ name }) {
  const names = (pipelinesByName.get(name)?.uses ?? []).map((use) => use.shader.name);
  const others = new Set(names.filter((other) => !name.includes(other) && !isHashed(other)));
  return [name, [...others].join(", ") || describePlace(name, [name])];
}

// Specialization gives a pipeline another hash than its only shader has.
function shaderTitle({ name, remark, uses }) {
  const names = [...new Set(uses.map((use) => use.name))];
  const isElsewhere = isHashed(name) && names.length > 0 && !names[0].includes(name);
  const others = names.length > 1 ? ` (+${names.length - 1})` : "";
  return [
    name,
    remark || describePlace(name, names) || (isElsewhere ? `in ${names[0]}${others}` : ""),
  ];
}

function textColumn(key, read = (node) => node[key] || null) {
  return { key, label: key, isText: true, read };
}

function numberColumn(key, format, description, more) {
  return { key, label: key, format, description, read: (node) => node[key] ?? null, ...more };
}

// The marks are those of the text report.
function estimateMark(node) {
  return node.isEstimate ? "~" : "";
}

function quantileMark(node) {
  return node.isEstimate || node.hasRoughQuantiles ? "~" : "";
}

function doubted(mark) {
  return (node) => (node.isTooShort ? "?" : "") + mark(node);
}

function cellText(column, node) {
  const value = column.read(node);
  return (value ? (column.mark ?? estimateMark)(node) : "") + column.format(value);
}

function quantileColumn(key, description) {
  const mark = key === "median" ? doubted(quantileMark) : quantileMark;
  return numberColumn(key, formatTime, description, { mark });
}

function timeColumn(label, description) {
  const read = (node) => (node.values[0] == null ? null : Math.round(node.values[0]));
  const mark = doubted(estimateMark);
  return numberColumn("gpu_time_ns", formatTime, description, { label, read, mark });
}

const SHARE_COLUMN = numberColumn("share", formatShare, "Its part of the GPU time", { bar: true });

const COUNTER_COLUMNS = report.counters.slice(1).map(({ name, unit, ...counter }, at) => {
  const read = (node) => node.values[at + 1] ?? null;
  const more = { read, unit, isBreakdown: counter.isBreakdown, isCounter: true };
  return numberColumn(name, (value) => formatValue(value, unit), counter.description, more);
});

const PER_FRAME_COLUMNS = [
  quantileColumn("median", "Its GPU time in a frame in which it runs"),
  quantileColumn("p95", "The 95th percentile of that time"),
  SHARE_COLUMN,
  timeColumn("mean", "Its mean GPU time in a frame in which it runs"),
  numberColumn("frames", formatItems, "The frames in which it ran", {
    mark: () => "",
    usual: report.frames.count,
  }),
  numberColumn("calls", formatItems, "How often it begins in such a frame", { usual: 1 }),
];

const PER_CALL_COLUMNS = [
  numberColumn("total", formatTime, "The GPU time of all its calls"),
  SHARE_COLUMN,
  numberColumn("calls", formatItems, "Its draws and dispatches in the whole run"),
  timeColumn("mean", "The mean GPU time of a call"),
  quantileColumn("median", "The median GPU time of a call"),
  quantileColumn("min", "Its shortest call"),
  quantileColumn("max", "Its longest call"),
];

const ONE_FRAME_COLUMNS = [
  timeColumn("GPU time", "Its GPU time in this frame"),
  SHARE_COLUMN,
  numberColumn("calls", formatItems, "How many calls the row stands for", { usual: 1 }),
];

// Leaves out the columns that say nothing about these rows, and notes the marks that occur.
function finishModel(model) {
  const { nodes } = model;
  const says = ({ read, usual }) => {
    return nodes.some((node) =>
      usual === undefined ? read(node) : (read(node) ?? usual) !== usual,
    );
  };
  const name = { ...textColumn("name", (node) => model.title(node)[0]), label: model.heading };
  model.columns = [
    name,
    ...model.columns.filter((column) => column.key === report.sort || says(column)),
  ];
  const notes = [
    model.note,
    model.isTree &&
      nodes.some((node) => !node.kind) &&
      "(self) is the part in none of the children, and (overlap) the time that they share.",
    nodes.some(quantileMark) && "~ marks an estimate.",
    nodes.some((node) => node.isTooShort) && "? marks a time too short to be trusted.",
  ];
  return Object.assign(model, { note: notes.filter(Boolean).join(" ") });
}

// `source` has the `tree`, the `commands` and the `pipelines` of the run or of one frame.
function workModel(rows, source, figures, caption) {
  const differs = (node) => node.pipeline !== node.name && node.pipeline;
  const place = textColumn("in", (node) => (node.batch ?? node).parent?.path || null);
  const shapes = {
    tree: () => ({
      nodes: source.tree,
      isTree: true,
      heading: "path",
      title: (node) => [node.name, node.remark],
      texts: [textColumn("pipeline", (node) => differs(node) || null)],
    }),
    passes: () => {
      const nodes = source.tree.length > 0 ? passesOf(source.tree[0]) : [];
      return { nodes, heading: "pass", title: passTitle, texts: [place] };
    },
    commands: () => {
      const nodes = source.commands();
      return { nodes, heading: "command", title: commandTitle, texts: [place] };
    },
    pipelines: () => {
      return { nodes: source.pipelines, heading: "pipeline", title: pipelineTitle, texts: [] };
    },
  };
  const { texts, ...shape } = shapes[rows]();
  return finishModel({
    ...shape,
    caption,
    note: source.notes[rows],
    costKey: report.cost === "gpu_time_ns" ? "share" : report.cost,
    hasExecutionOrder: true,
    columns: [...figures, ...texts, ...COUNTER_COLUMNS, textColumn("kind"), textColumn("flags")],
  });
}

function describeRunFrames() {
  const { count, first, last } = report.frames;
  return count > 1 ? `${plural(count, "frame")} (${first} to ${last})` : plural(count, "frame");
}

function describeWholeRun() {
  const time = report.runTime === null ? "" : ` (${formatTime(report.runTime)} of GPU time)`;
  return `the ${report.hasBudget ? "sampled submits" : "whole run"}${time}`;
}

const UNTIMED_DRAWS_NOTE =
  paths[0].values[report.counters.findIndex(({ name }) => name === "draws")] > 0 &&
  !paths.some((node) => node.kind === "draw") &&
  (report.shaders.whyUntimed ?? "Draws have rows only with `--detail draw`.");

const runModel = remembered((rows) => {
  const omitted = (count, noun) =>
    count && `The ${plural(count, noun)} with the least cost are left out.`;
  const omittedPaths = omitted(report.omittedPaths, "path");
  const join = (...notes) => notes.filter(Boolean).join(" ");
  const source = {
    tree: paths,
    pipelines,
    commands: () => paths.filter((node) => isWork(node) && !node.children.some(isWork)),
    notes: {
      tree: omittedPaths,
      passes: omittedPaths,
      commands: join(
        report.merged && "A row has a pipeline's calls in one place; a frame's list has each one.",
        UNTIMED_DRAWS_NOTE,
        omittedPaths,
      ),
      pipelines: join(
        pipelines.some((node) => !node.hasStats) && "Choose a row without figures to see why.",
        UNTIMED_DRAWS_NOTE,
        report.omittedPipelines && `${plural(report.omittedPipelines, "pipeline")} lack figures.`,
      ),
    },
  };
  if (rows === "pipelines" && goesByCalls)
    return workModel(rows, source, PER_CALL_COLUMNS, `Per call, over ${describeWholeRun()}.`);
  return workModel(rows, source, PER_FRAME_COLUMNS, `Per frame, over ${describeRunFrames()}.`);
});

const frameModel = remembered((rows, number) => {
  const frame = frameOf(number);
  const source = {
    tree: frame?.rows ?? [],
    pipelines: frame?.pipelines ?? [],
    commands: () => (frame?.scopes ?? []).filter((node) => isWork(node) && !node.hasTimedCalls),
    notes: {
      commands: UNTIMED_DRAWS_NOTE,
      pipelines: frame?.omitted ? "This frame is too large for totals." : UNTIMED_DRAWS_NOTE,
    },
  };
  return workModel(rows, source, ONE_FRAME_COLUMNS, `Frame ${number} only.`);
});

function countColumn(key, description) {
  const mark = (shader) => (shader.isIncomplete ? "\u2265" : "");
  return numberColumn(key, formatItems, description, { mark, usual: null });
}

const SHADER_COUNT_COLUMNS = [
  numberColumn("share", formatShare, "Its part of all counted instructions", { bar: true }),
  countColumn("alu", "The arithmetic instructions that it executed"),
  countColumn("texture", "The texture instructions that it executed"),
  countColumn("memory", "The memory instructions that it executed"),
  countColumn("invocations", "How often it ran"),
  numberColumn("each", formatItems, "The instructions of one invocation"),
];

const SHADER_TIME_COLUMN = numberColumn("pipelines", formatTime, "The GPU time of its pipelines", {
  read: (shader) => shader.time,
});

const shaderModel = remembered(() => {
  const { cost, order, period, whyUntimed, isCut } = report.shaders;
  const inCode = ["alu", "texture", "memory", "loops"].map((name) => {
    return numberColumn("static_" + name, formatItems, "What its code holds");
  });
  const figures =
    cost === "share"
      ? [...SHADER_COUNT_COLUMNS, SHADER_TIME_COLUMN]
      : [SHADER_TIME_COLUMN, ...inCode];
  const notes = [
    cost === "share" && "These are SPIR-V's instructions, and not cycles.",
    whyUntimed,
    isCut && "The capture has more shaders or pipelines than this file has room for.",
  ];
  return finishModel({
    nodes: shaders,
    heading: "shader",
    title: shaderTitle,
    caption: `Ranked ${order}.` + (cost === "size" ? "" : ` ${period}.`),
    note: notes.filter(Boolean).join(" "),
    costKey: { share: "share", time: "pipelines" }[cost],
    costLabel: "by cost",
    columns: [textColumn("stage"), ...figures],
  });
});

// Returns the orders that a model allows, as `[key, label]`. The keys are those of --sort.
function ordersOf(model) {
  const others = model.columns.filter(({ key }) => key !== model.costKey || key === state.order);
  return [
    ["time", model.costLabel ?? `by total ${report.cost === "gpu_time_ns" ? "time" : report.cost}`],
    ...(model.hasExecutionOrder ? [["order", "in order of execution"]] : []),
    ...others.map(({ key, label }) => [key, "by " + (key === "name" ? key : label)]),
  ];
}

// Returns a copy in the order of cli/render/report_rows.c. Absent values come last in both
// directions, and after them the row "(self)".
function sortNodes(model, nodes, order, reverse) {
  const column = model.columns.find(({ key }) => key === order);
  const own = column?.read ?? ((node) => (order === "order" ? 0 : (node.cost ?? null)));
  // A row of a tree that has no value ranks by the greatest one inside it.
  const read = (node) => {
    const value = own(node);
    if (value !== null || !model.isTree || column?.isText) return value;
    const inside = node.children.filter((child) => child.index !== null).map(read);
    return inside.reduce((a, b) => (b !== null && (a === null || b > a) ? b : a), null);
  };
  const sign = reverse ? -1 : 1;
  const ranked = nodes.map((node) => ({ node, value: read(node) }));
  ranked.sort(({ node: first, value: a }, { node: second, value: b }) => {
    const absence = (first.index === null) - (second.index === null) || (a === null) - (b === null);
    const byValue = a === null || b === null ? 0 : column?.isText ? compareNames(a, b) : b - a;
    return absence || sign * (byValue || first.index - second.index || 0);
  });
  return ranked.map(({ node }) => node);
}
