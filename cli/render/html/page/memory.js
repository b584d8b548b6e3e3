// The memory view: each heap over time, the peaks, and the largest resources.
"use strict";

class HeapChart {
  static HEIGHT = 150;
  static LEFT = 66;
  static TOP = 22;
  static BOTTOM = 130;

  // `total` is a heap, all heaps, or the imported memory.
  constructor(total) {
    this.total = total;
    this.canvas = element("canvas", "heap");
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute(
      "aria-label",
      `${total.name}, at most ${formatBytes(total.allocated)}`,
    );
    addTooltip(this.canvas, ({ offsetX }) => {
      const { from, slot } = report.memory;
      const at = Math.floor((offsetX - HeapChart.LEFT) / this.slotWidth());
      const bytes = total.history[at];
      if (bytes === undefined) return null;
      return [
        bytes === null ? "Not followed" : formatBytes(bytes),
        `${formatTime(from + at * slot)} into the run`,
      ];
    });
  }

  slotWidth() {
    return (this.canvas.clientWidth - HeapChart.LEFT - 2) / this.total.history.length;
  }

  xOf(ns) {
    return HeapChart.LEFT + ((ns - report.memory.from) / report.memory.slot) * this.slotWidth();
  }

  draw() {
    const { HEIGHT, LEFT, TOP, BOTTOM } = HeapChart;
    const context = prepareCanvas(this.canvas, HEIGHT);
    const colour = palette();
    const step = 2 ** Math.ceil(Math.log2(this.total.allocated / 4));
    const highest = Math.ceil(this.total.allocated / step) * step;
    const yOf = (bytes) => Math.round(BOTTOM - (bytes / highest) * (BOTTOM - TOP));
    context.textAlign = "right";
    for (let bytes = 0; bytes <= highest; bytes += step) {
      context.fillStyle = colour("line");
      context.fillRect(LEFT, yOf(bytes), this.canvas.clientWidth - LEFT, 1);
      context.fillStyle = colour("quiet");
      context.fillText(formatBytes(bytes), LEFT - 8, yOf(bytes));
    }
    this.total.history.forEach((bytes, at) => {
      if (bytes === null) return;
      const left = Math.round(LEFT + at * this.slotWidth());
      const width = Math.max(1, Math.round(LEFT + (at + 1) * this.slotWidth()) - left);
      context.fillStyle = colour("gpu-range");
      context.fillRect(left, yOf(bytes), width, BOTTOM - yOf(bytes));
      context.fillStyle = colour("gpu");
      context.fillRect(left, yOf(bytes) - 1, width, 2);
    });
    this.drawTimes(context, colour);
  }

  // The run's time is below the chart, and the ends of some frames are above it.
  drawTimes(context, colour) {
    const { from, slot, frameEnds } = report.memory;
    const end = from + slot * this.total.history.length;
    const step = roundStep((80 * slot) / this.slotWidth());
    const edge = this.canvas.clientWidth - 28;
    context.textAlign = "center";
    context.fillStyle = colour("quiet");
    for (let ns = Math.ceil(from / step) * step; this.xOf(ns) < edge; ns += step)
      context.fillText(formatTick(ns, step, end), this.xOf(ns), HeapChart.BOTTOM + 12);
    let free = 0;
    for (const [frame, ns] of frameEnds) {
      const x = Math.round(this.xOf(ns));
      if (x < free || x > edge - 8) continue;
      context.fillText(`frame ${frame}`, x, 6);
      context.fillRect(x, 13, 1, 5);
      free = x + 90;
    }
  }
}

function peaksTable(totals) {
  const limitOf = (total) => total.budget ?? total.size;
  const hasBudgets = totals.some((total) => total.budget);
  const ofLimit = (format) => (total) => {
    return (hasBudgets ? total.budget : total.size) ? format(total) : "";
  };
  return plainTable(
    [
      ["peak", (total) => total.name, "text"],
      ["allocated", (total) => formatBytes(total.allocated)],
      ["occupied", (total) => formatBytes(total.occupied)],
      ["at", (total) => formatTime(total.at), "optional"],
      [
        hasBudgets ? "budget" : "heap size",
        ofLimit((total) => formatBytes(limitOf(total))),
        "optional",
      ],
      [
        hasBudgets ? "of budget" : "of heap",
        ofLimit((total) => formatShare(total.allocated / limitOf(total))),
      ],
    ],
    totals,
  );
}

function resourcesTable(resources) {
  const title = ({ name, description }) => {
    const own = name && element("span", "name", escapeControls(name) + " ");
    return element("span", "", own, element("span", name ? "remark" : "name", description));
  };
  const size = ({ each }) =>
    element("span", "", formatBytes(each), shareBar(each / resources[0].each));
  return plainTable(
    [
      ["resource", title, "text wraps"],
      ["each", size],
      ["made", (resource) => formatItems(resource.made)],
      ["heap", (resource) => String(resource.heap), "optional"],
      ["usage", (resource) => resource.usage.replaceAll("|", ", "), "text faint wraps"],
    ],
    resources,
  );
}

// Returns the charts.
const fillMemory = remembered(() => {
  const card = (id, heading, ...parts) => {
    return Object.assign(element("section", "", element("h2", "", heading), ...parts), { id });
  };
  const { totals = [], largest = [] } = report.memory ?? {};
  if (totals.length === 0) {
    const why = report.isBaseline
      ? "A baseline has no memory over time."
      : report.memory
        ? "The program allocated no device memory."
        : "The capture does not follow memory in these frames.";
    fill(byId("memory"), card("heaps", "Device memory", paragraph("quiet", why)));
    return [];
  }
  const notes = [...report.findings, ...report.notMeasured].filter(({ topic }) =>
    topic.includes("memory"),
  );
  const charts = totals.map((total) => new HeapChart(total));
  const help =
    "Each step is the most that was allocated in its time. Occupied is the part that resources " +
    "were bound to. A gap was not sampled.";
  fill(
    byId("memory"),
    card(
      "heaps",
      "Device memory",
      ...notes.map(({ text }) => paragraph("finding", text)),
      peaksTable(totals),
      ...charts.flatMap(({ total, canvas }) => [
        element("h3", "", `${total.name}, allocated`),
        canvas,
      ]),
      paragraph("help", help),
    ),
    largest.length > 0 &&
      card(
        "resources",
        "Largest resources",
        resourcesTable(largest),
        paragraph("help", "`vktally export --table memory` lists every allocation and resource."),
      ),
  );
  return charts;
});

function drawMemory() {
  for (const heapChart of fillMemory()) heapChart.draw();
}
