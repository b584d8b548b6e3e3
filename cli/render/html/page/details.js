// The panel about the chosen row or slice: its figures, its history, its pipeline and shaders.
"use strict";

const LINKS_MAX = 8;

// Returns a list of at most LINKS_MAX links. `describe` gives `[name, remark, action]` for an item.
function linkList(items, describe) {
  const lines = items
    .slice(0, LINKS_MAX)
    .map(describe)
    .map(([name, remark, action]) => {
      const link = withTitle(button("link", action, name), name);
      return element("li", "", link, remark && element("span", "quiet", remark));
    });
  const rest = items.length - LINKS_MAX;
  return element("ul", "links", ...lines, rest > 0 && element("li", "quiet", `and ${rest} more`));
}

function describeShaderCost(shader) {
  return shader.share === null ? "" : `, ${formatShare(shader.share)} of the run's instructions`;
}

function pipelineParts(name, isChosen) {
  const pipeline = pipelinesByName.get(name);
  if (!pipeline) return [];
  const used = [...new Set(pipeline.uses.map((use) => use.shader))];
  const states = [...new Set(pipeline.uses.map((use) => use.state))].filter(Boolean);
  const places = isChosen ? (placesByPipeline.get(name) ?? []) : [];
  return [
    !isChosen && element("h3", "", "Pipeline"),
    !isChosen && linkList([pipeline], () => [name, "", () => showPipeline(pipeline)]),
    used.length > 0 && element("h3", "", "Shaders"),
    used.length > 0 &&
      linkList(used, (shader) => {
        return [shader.name, shader.stage + describeShaderCost(shader), () => showShader(shader)];
      }),
    ...states.slice(0, LINKS_MAX).map((text) => paragraph("help", text)),
    places.length > 0 && element("h3", "", "Runs in, with its share of the run"),
    places.length > 0 &&
      linkList(places, (node) => {
        const share = node.share === null ? "" : formatShare(node.share);
        return [node.parent.path || "frame", share, () => showRow(node, { view: state.view })];
      }),
  ];
}

function columnEntries(columns, node) {
  const known = columns.filter((column) => column.read(node) !== null);
  return known.map((column) => [column.label, cellText(column, node), column.description]);
}

function counterParts(node, heading, isExact) {
  const entries = COUNTER_COLUMNS.filter((column) => column.read(node)).map((column) => {
    const value = column.read(node);
    const isWhole = isExact && column.unit === "items" && Number.isInteger(value);
    return [
      column.label,
      isWhole ? formatExact(value) : cellText(column, node),
      column.description,
    ];
  });
  return [
    entries.length > 0 && element("h3", "", heading),
    definitions("rows", entries),
    ...node.reasons.map((reason) => paragraph("help", reason)),
  ];
}

function whyNoStatistics(pipeline) {
  if (report.hasPatterns) return "It has no time in the paths that --path selects.";
  if (pipeline.history !== null && report.omittedPipelines)
    return "This file has room for the figures of the costliest pipelines only.";
  if (pipeline.history !== null)
    return "It ran only in the start-up, which the statistics leave out; `--skip 0` includes it.";
  const draws = pipeline.uses.some((use) => use.shader.stage !== "compute");
  return (draws && report.shaders.whyUntimed) || "It was not timed in the frames of this report.";
}

// Each of these returns `basis`, which says what the figures cover, and the parts of the panel
// that stand before and after the history.

function describeInRun(node) {
  const isPerCall = node.isPipeline && goesByCalls;
  const basis = isPerCall
    ? `Per call, over ${describeWholeRun()}`
    : `Per frame, over ${describeRunFrames()}`;
  if (node.isPipeline && !node.hasStats)
    return { basis, before: [paragraph("", whyNoStatistics(node))] };
  const extremes = [
    quantileColumn("min", "Its shortest time"),
    quantileColumn("max", "Its longest"),
  ];
  const [median, p95, ...others] = PER_FRAME_COLUMNS;
  const columns = isPerCall ? PER_CALL_COLUMNS : [median, p95, ...extremes, ...others];
  return {
    basis,
    before: [definitions("figures", columnEntries(columns, node))],
    after: counterParts(node, isPerCall ? "Means per call" : "Means per frame", false),
  };
}

function describeCall(slice) {
  const { calls, busy_ns, bytes, feedback_ns, pipeline, ...others } = slice.fields;
  return [
    slice.isTotal && ["calls", formatExact(calls)],
    slice.isTotal && ["in the calls", formatTime(busy_ns)],
    bytes !== undefined && ["bytes", formatBytes(bytes)],
    feedback_ns !== undefined && ["feedback", formatTime(feedback_ns)],
    ...Object.entries(others).map(([name, value]) => [name, String(value)]),
  ];
}

function describeInFrame(frame, node, runNode) {
  const count = frame.byKey.get(node.key).length;
  const entries = [
    ...(node.fields ? [] : columnEntries(ONE_FRAME_COLUMNS, node)),
    node.start !== undefined && ["start", formatTime(node.start), "From the start of the frame"],
    node.start !== undefined && ["span", formatTime(node.duration), "From its start to its end"],
    ...(node.fields ? describeCall(node) : []),
  ];
  const median = runNode?.median != null && !(runNode.isPipeline && goesByCalls) && runNode.median;
  const together = count > 1 || node.batch ? " for all its calls in a frame" : "";
  const comparison = `Over all frames, the median${together} is ${formatTime(median || 0)}.`;
  const exact =
    report.merged && node.exactPath && definitions("stacked", [["exact path", node.exactPath]]);
  return {
    basis: `Frame ${frame.point.frame} only` + (count > 1 ? `, call ${node.nth} of ${count}` : ""),
    before: [definitions("figures", entries), median && paragraph("help", comparison)],
    after: node.fields ? [] : [...counterParts(node, "Counters in this frame", true), exact],
  };
}

function describeAbsence(frame, runNode) {
  if (state.view !== "frame")
    return { basis: "Not in the statistics", before: [paragraph("", "The run has no such row.")] };
  const why = !frame
    ? "This file has no timeline of this frame."
    : frame.omitted
      ? "It is not in the part of this frame that the file has."
      : `${runNode ? "It did not run" : "It does not occur"} in this frame, or was not measured.`;
  return { basis: `Frame ${state.frame} only`, before: [paragraph("", why)] };
}

function historyParts(chart, runNode) {
  const { counter, framesPerSlot, isFull } = frameData.history;
  if (!chart) {
    const isLeftOut = isFull && runNode?.index != null;
    return [isLeftOut && paragraph("help", "This file has no room for its history.")];
  }
  const notes = [
    framesPerSlot > 1 && `Each bar is the costliest of ${formatExact(framesPerSlot)} frames.`,
    runNode.isEstimate && "A bar has only the calls that were sampled.",
    runNode.isPipeline && report.hasPatterns && "It includes the calls outside --path.",
    "Click a bar for its frame.",
  ];
  return [
    element("h3", "", `${counter === "gpu_time_ns" ? "GPU time" : counter} in each frame`),
    chart.canvas,
    paragraph("help", notes.filter(Boolean).join(" ")),
  ];
}

const historyOf = remembered((line) => {
  const chart =
    line == null ? null : new HistoryChart(line, (frame) => go({ view: "frame", frame }));
  return chart?.isEmpty ? null : chart;
});

// Returns the chart of the history, or null.
const fillDetails = remembered((scope, frameNumber, node) => {
  const key = scope || "frame";
  const frame = frameNumber === null ? null : frameOf(frameNumber);
  const runNode = runNodesByKey.get((node?.batch ?? node)?.key ?? key);
  const subject = node ?? runNode;
  const { basis, before, after } = !node
    ? describeAbsence(frame, runNode)
    : frame
      ? describeInFrame(frame, node, runNode)
      : describeInRun(node);
  const chart = historyOf(runNode?.history);
  const name = subject?.name ?? escapeControls(key.slice(key.indexOf("/") + 1));
  const kind = subject?.isPipeline ? "pipeline" : subject?.kind !== "frame" && subject?.kind;
  const path = subject?.path && subject.path !== name && subject.path;
  const close = scope && button("close", clearChoice, "\u00d7");
  if (close) close.setAttribute("aria-label", "Clear the choice");
  const pipeline = subject?.pipeline ?? escapeControls(subject?.fields?.pipeline ?? "");
  fill(
    byId("details"),
    element("div", "title", element("h2", "", name), kind && element("span", "tag", kind), close),
    path && element("p", "path quiet", path),
    element("p", "basis", basis),
    ...before,
    ...historyParts(chart, runNode),
    ...pipelineParts(pipeline, subject?.isPipeline),
    ...(after ?? []),
  );
  return chart;
});

// Without a choice it is about the whole frame. `node` is the chosen one in this view, or null.
function drawDetails(node) {
  const frameNumber = state.view === "frame" ? state.frame : null;
  const root = frameNumber === null ? paths[0] : frameOf(frameNumber)?.rows[0];
  fillDetails(state.scope, frameNumber, (state.scope ? node : root) ?? null)?.draw(frameNumber);
}
