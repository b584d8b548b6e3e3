// The first screen: the verdict, the costliest passes and shaders, and the findings.
"use strict";

const TOP_ROWS = 5;

function headLine(prefix) {
  return report.head.find((line) => line[0] === prefix)?.[1];
}

function capitalized(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function fillVerdict() {
  const [limit, evidence] = [headLine("Limit"), headLine("Evidence")];
  if (report.frames.count === 0) {
    fill(byId("verdict"), "No frames");
    return fill(
      byId("evidence"),
      ...sentence(capitalized(headLine("Frames").replace("none: ", ""))),
    );
  }
  const bound = report.partial ? "at least " : "";
  const time = report.gpu.median === null ? "" : `${bound}${formatTime(report.gpu.median)}`;
  const fallback = time ? `A frame takes ${time} on the GPU` : "GPU time was not measured";
  if (!limit) {
    fill(byId("verdict"), fallback);
    return fill(byId("evidence"), ...sentence(report.whyNoVerdict));
  }
  const [main, ...others] = limit.split(", ");
  fill(byId("verdict"), (main.startsWith("the") ? "Limited by " : "The limit is ") + main);
  const details = [evidence, others.length > 0 && `other limits: ${others.join(", ")}`];
  const sentences = details.filter(Boolean).map((text) => capitalized(text) + ".");
  fill(byId("evidence"), sentences.join(" "));
}

function fillTiles() {
  const { frames, gpu, cpu, busy, memory } = report;
  const bound = report.partial ? "\u2265 " : "";
  const unsampled = frames.unsampled && `${formatExact(frames.unsampled)} not sampled`;
  const range = frames.count > 0 ? `${frames.first} to ${frames.last}` : "";
  const tiles = [
    ["Frame time", cpu.median, formatTime, `p95 ${formatTime(cpu.p95)}`, "The median"],
    [
      "GPU time",
      gpu.median,
      (ns) => bound + formatTime(ns),
      `p95 ${formatTime(gpu.p95)}`,
      "The median",
    ],
    ["GPU busy", busy, (percent) => bound + formatValue(percent, "percent"), "of the time"],
    ["Memory", memory?.peak ?? null, formatBytes, "at the peak"],
    [frames.areSubmits ? "Submits" : "Frames", frames.count, formatExact, unsampled || range],
  ];
  const known = tiles
    .filter(([, value]) => value !== null)
    .map(([term, value, format, detail, title]) => {
      const parts = [element("dd", "figure", format(value)), element("dd", "quiet", detail)];
      return withTitle(element("div", "", element("dt", "", term), ...parts), title ?? "");
    });
  fill(byId("tiles"), ...known);
}

// Each item has a `title` (a name and a remark), a `figure`, a `share` for its bar, and an `action`.
function fillRanking(id, heading, caption, showAll, items, note) {
  const lines = items.map(({ title: [name, remark], figure, share, percent, action }) => {
    const label = element(
      "span",
      "label",
      element("span", "name", name),
      remark && element("span", "remark", " " + remark),
    );
    const figures = [figure, percent].map((text) => element("span", "number", text));
    const link = button("rank", action, label, ...figures, shareBar(share));
    return element("li", "", withTitle(link, `${name} ${remark ?? ""}`.trim()));
  });
  fill(
    byId(id),
    element(
      "div",
      "bar",
      element("h2", "", heading),
      items.length > 0 && withTitle(element("span", "quiet caption", caption), caption),
      items.length > 0 && button("link all", showAll, "Show all"),
    ),
    element("ol", "ranking", ...lines),
    paragraph(items.length > 0 ? "help" : "quiet", note),
  );
}

function fillWorkRanking(id, heading, rows, note, captionEnd = "") {
  const model = runModel(rows);
  const isPerCall = rows === "pipelines" && goesByCalls;
  const top = sortNodes(model, model.nodes, "time", false).filter((node) => node.cost > 0);
  const keys = [
    report.cost !== "gpu_time_ns" && report.cost,
    isPerCall && "total",
    "median",
    "gpu_time_ns",
  ];
  const column = keys
    .map((key) => model.columns.find((c) => c.key === key))
    .find((c) => {
      return c && top.slice(0, TOP_ROWS).every((node) => c.read(node) !== null);
    });
  const items = top.slice(0, TOP_ROWS).map((node) => ({
    title: model.title(node),
    figure: column ? cellText(column, node) : "",
    percent: node.share === null ? "" : cellText(SHARE_COLUMN, node),
    share: node.share ?? node.cost / top[0].cost,
    action: () => showRow(node, { view: "run", rows }),
  }));
  const period = !isPerCall ? "per frame" : column?.key === "total" ? "in the run" : "per call";
  const showAll = () => go({ view: "run", rows, search: "", order: "time", reverse: false });
  const none = "No scope has a time or a count.";
  const caption = column ? `${column.label} ${period}${captionEnd}` : "";
  fillRanking(id, heading, caption, showAll, items, items.length > 0 ? note : none);
}

function fillShaderRanking() {
  const { cost, order, whyUntimed } = report.shaders;
  const top = shaders.filter((shader) => shader[cost] > 0).slice(0, TOP_ROWS);
  const timeShare = (shader) => {
    const used = new Set(shader.uses.map((use) => pipelinesByName.get(use.name)));
    return [...used].reduce((sum, pipeline) => sum + (pipeline.share ?? 0), 0);
  };
  const items = top.map((shader) => ({
    title: [shader.name, `${shader.stage} ${shaderTitle(shader)[1]}`.trim()],
    figure: cost === "share" ? "" : (cost === "time" ? formatTime : formatItems)(shader[cost]),
    percent: cost === "share" ? formatShare(shader.share) : "",
    share: { share: shader.share, time: timeShare(shader) }[cost] ?? shader.size / top[0].size,
    action: () => showShader(shader),
  }));
  const showAll = () => go({ view: "shaders", search: "", order: "time", reverse: false });
  const note = shaders.length === 0 ? NO_SHADERS : cost === "share" ? "" : whyUntimed;
  const heading = cost === "size" && items.length > 0 ? "Largest shaders" : "Costliest shaders";
  fillRanking("top-shaders", heading, order, showAll, items, note);
}

// Returns the function that shows what a note is about, or null if the page has no such thing.
function noteAction({ topic, path, frame, pathFrame, shader: name, stage }) {
  const node = paths.find(({ index }) => index === path);
  const shader = name && shaders.find(({ key }) => key === `${escapeControls(name)}:${stage}`);
  if (frame !== undefined && VIEWS.includes("frame")) {
    const change = { view: "frame", frame: pathFrame ?? frame, zoom: "", search: "" };
    return () => (node ? showRow(node, change) : go({ ...change, scope: "", nth: 0 }));
  }
  if (node) return () => showRow(node, { view: "run" });
  if (shader) return () => showShader(shader);
  return topic.includes("memory") && report.memory ? () => go({ view: "memory" }) : null;
}

function fillNotes(id, notes) {
  const items = notes.map((note) => {
    const action = noteAction(note);
    return element("li", "", paragraph("", note.text), action && button("", action, "Show"));
  });
  fill(byId(id), ...items);
}

function fillTotals() {
  const card = (heading, columns, rows) => {
    return (
      rows.length > 0 &&
      element("section", "", element("h2", "", heading), plainTable(columns, rows))
    );
  };
  const bytes = ["bytes", (row) => formatBytes(row.bytes)];
  const time = ["time", (row) => formatTime(row.time)];
  const bandwidth = ["bandwidth", (row) => formatValue(row.bandwidth, "bytes_per_second")];
  const calls = ["calls", (row) => formatItems(row.calls)];
  const name = (heading) => [heading, (row) => row.name, "text"];
  const transfers = report.hasBudget ? "Sampled transfers" : "Transfers, in total";
  fill(
    byId("totals"),
    card(transfers, [name("direction"), bytes, time, bandwidth], report.transfers),
    card("On the CPU, in total", [name("command"), calls, time, bytes], report.vulkanCalls),
  );
}

const drawOverview = remembered(() => {
  fillVerdict();
  fillTiles();
  if (leadsWithKernels) fillWorkRanking("top-passes", "Costliest kernels", "pipelines");
  else fillWorkRanking("top-passes", "Costliest passes", "passes");
  // A time is a whole pipeline's. By that, a vertex shader that many of them share would lead.
  if (report.shaders.cost === "share" || report.pipelines.length === 0 || leadsWithKernels)
    fillShaderRanking();
  else {
    const [noun, end] = shaders.length > 0 ? ["shaders", ", by pipeline"] : ["pipelines", ""];
    fillWorkRanking("top-shaders", `Costliest ${noun}`, "pipelines", UNTIMED_DRAWS_NOTE, end);
  }
  fillNotes("findings", report.findings);
  if (report.findings.length === 0)
    fill(byId("findings"), element("li", "quiet", "There are no findings."));
  fillNotes("absences", report.notMeasured);
  fillTotals();
  const lines = report.head.map(([prefix, text]) => {
    return [prefix, prefix ? escapeControls(text) : element("code", "", escapeControls(text))];
  });
  lines.push(["File", `${escapeControls(report.source)}, read by vktally ${report.version}`]);
  fill(byId("about"), element("h2", "", "About this run"), definitions("head", lines));
});
