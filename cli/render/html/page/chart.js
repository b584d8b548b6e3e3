// The chart of frame times. Clicking it or using its keys chooses a frame.
"use strict";

class FrameChart {
  static HEIGHT = 132;
  static LEFT = 58;
  static TOP = 8;
  static BOTTOM = 112;

  // `points` is sorted by frame number. `choose` is called with the index of a point.
  constructor(canvas, points, choose) {
    this.canvas = canvas;
    this.points = points;
    this.chosen = 0;
    this.columns = [];

    const page = Math.max(10, Math.round(points.length / 20));
    const step = (count) => () => choose(this.chosen + count);
    onKeys(canvas, {
      ArrowLeft: step(-1),
      ArrowDown: step(-1),
      ArrowRight: step(1),
      ArrowUp: step(1),
      PageDown: step(page),
      PageUp: step(-page),
      Home: () => choose(0),
      End: () => choose(points.length - 1),
    });
    canvas.addEventListener("click", (event) => {
      if (points.length > 0) choose(this.pointAt(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (points.length > 0) showTooltip(event, this.describe(this.pointAt(event)));
    });
    canvas.addEventListener("pointerleave", (event) => showTooltip(event, null));
  }

  describe(index) {
    const point = this.points[index];
    const times = `GPU ${formatTime(point.gpu)}, frame time ${formatTime(point.cpu)}`;
    return [`Frame ${point.frame}${point.isStartup ? " (start-up)" : ""}`, times];
  }

  show(index) {
    this.chosen = index;
    this.canvas.setAttribute("aria-valuemin", this.points[0].frame);
    this.canvas.setAttribute("aria-valuemax", this.points.at(-1).frame);
    this.canvas.setAttribute("aria-valuenow", this.points[index].frame);
    this.canvas.setAttribute("aria-valuetext", this.describe(index).join(": "));
    this.draw();
  }

  pointAt(event) {
    const column = Math.floor((event.offsetX - FrameChart.LEFT) / this.columnWidth);
    return this.columns[clamp(column, 0, this.columns.length - 1)].slowest;
  }

  // Frames that share a column are drawn as the range from the fastest to the slowest of them.
  gatherColumns(count) {
    const columns = [];
    this.points.forEach((point, index) => {
      const at = Math.floor((index * count) / this.points.length);
      const column = (columns[at] ??= { slowest: index, low: null, high: null, cpu: null });
      column.isStartup ||= point.isStartup;
      if (point.cpu !== null) column.cpu = Math.max(column.cpu, point.cpu);
      if (point.gpu === null) {
        column.absent = true;
        return;
      }
      column.low = Math.min(column.low ?? Infinity, point.gpu);
      if (column.high === null || point.gpu > column.high) {
        column.high = point.gpu;
        column.slowest = index;
      }
    });
    return columns;
  }

  // Returns the top of the time axis. A loading frame can take a hundred times as long as the
  // others and would flatten their bars, so the axis stops at 2.5 times the 95th percentile.
  axisMaximum() {
    const steady = this.points.filter((point) => !point.isStartup);
    const points = steady.length > 0 ? steady : this.points;
    const times = new Float64Array(points.map((point) => Math.max(point.gpu, point.cpu)));
    times.sort();
    const p95 = times[Math.floor((times.length - 1) * 0.95)];
    return Math.max(1, p95 > 0 ? Math.min(times.at(-1), p95 * 2.5) : times.at(-1));
  }

  draw() {
    const { HEIGHT, LEFT, TOP, BOTTOM } = FrameChart;
    const context = prepareCanvas(this.canvas, HEIGHT);
    if (this.points.length === 0) return;
    const width = Math.max(2, this.canvas.clientWidth - LEFT - 4);
    const count = Math.min(this.points.length, Math.floor(width / 2));
    if (count !== this.columns.length) this.columns = this.gatherColumns(count);
    this.columnWidth = Math.min(width / count, 64);
    this.highest ??= this.axisMaximum() * 1.05;
    const yOf = (ns) => BOTTOM - Math.min(1, ns / this.highest) * (BOTTOM - TOP);

    const colour = palette();
    this.drawAxes(context, colour, yOf);
    this.drawBars(context, colour, yOf);
    this.drawCpuLine(context, colour, yOf);
    this.drawCursor(context, colour);
  }

  // Returns the x coordinate of the middle of the column that holds a point.
  xOf(index) {
    const column = Math.floor((index * this.columns.length) / this.points.length);
    return FrameChart.LEFT + (column + 0.5) * this.columnWidth;
  }

  drawAxes(context, colour, yOf) {
    const { LEFT, BOTTOM } = FrameChart;
    const step = roundStep(this.highest / 5);
    context.textAlign = "right";
    for (let ns = 0; ns <= this.highest; ns += step) {
      context.fillStyle = colour("line");
      context.fillRect(LEFT, Math.round(yOf(ns)), this.canvas.clientWidth - LEFT, 1);
      context.fillStyle = colour("quiet");
      context.fillText(formatTick(ns, step, this.highest), LEFT - 8, yOf(ns));
    }
    context.textAlign = "center";
    const stride = roundStep((70 * this.points.length) / (this.columns.length * this.columnWidth));
    for (let index = 0; index < this.points.length; index += stride) {
      if (this.xOf(index) < this.canvas.clientWidth - 20)
        context.fillText(this.points[index].frame, this.xOf(index), BOTTOM + 13);
    }
  }

  drawBars(context, colour, yOf) {
    const { LEFT, TOP, BOTTOM } = FrameChart;
    const spacing = this.columnWidth >= 5 ? 1 : 0;
    this.columns.forEach((column, at) => {
      const x = Math.round(LEFT + at * this.columnWidth);
      const width = Math.round(LEFT + (at + 1) * this.columnWidth) - x - spacing;
      const fill = (name, top, bottom) => {
        context.fillStyle = colour(name);
        context.fillRect(x, top, width, Math.max(1, bottom - top));
      };
      if (column.high !== null) {
        fill(column.isStartup ? "startup" : "gpu-range", yOf(column.high), BOTTOM);
        fill(column.isStartup ? "startup" : "gpu", yOf(column.low), BOTTOM);
        if (column.high > this.highest) fill("text", TOP - 5, TOP - 2);
      }
      if (column.absent) fill("absent", BOTTOM + 1, BOTTOM + 5);
    });
  }

  drawCpuLine(context, colour, yOf) {
    context.strokeStyle = colour("cpu");
    context.lineWidth = 1.5;
    context.lineJoin = "round";
    context.beginPath();
    const halfLength = this.columnWidth >= 12 ? this.columnWidth / 2 : 0.5;
    this.columns.forEach((column, at) => {
      if (column.cpu === null) return;
      const x = FrameChart.LEFT + (at + 0.5) * this.columnWidth;
      const isFirst = at === 0 || this.columns[at - 1].cpu === null;
      context[isFirst ? "moveTo" : "lineTo"](x - halfLength, yOf(column.cpu));
      context.lineTo(x + halfLength, yOf(column.cpu));
    });
    context.stroke();
  }

  drawCursor(context, colour) {
    const x = Math.round(this.xOf(this.chosen));
    context.fillStyle = colour("text");
    context.fillRect(x - 0.5, 0, 1, FrameChart.BOTTOM);
    context.beginPath();
    context.moveTo(x - 5, 0);
    context.lineTo(x + 5, 0);
    context.lineTo(x, 7);
    context.fill();
  }
}
