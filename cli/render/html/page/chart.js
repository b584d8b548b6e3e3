// The chart of frame times. Clicking it or using its keys chooses a frame.
"use strict";

function describePoint(point) {
  const marks = [point.isStartup && "start-up", point.isLate && "late"].filter(Boolean).join(", ");
  const times = `frame time ${formatTime(point.cpu)}, GPU time ${formatTime(point.gpu)}`;
  return [`Frame ${point.frame}${marks && ` (${marks})`}`, times];
}

// Returns the nearest frame with a timeline that is at least `count` points away, or else the
// farthest in that direction.
function frameAfterSteps(frame, count) {
  const direction = Math.sign(count);
  const from = indexOfFrame(frame);
  let found = frame;
  for (let at = from; at >= 0 && at < points.length; at += direction) {
    if (points[at].line === undefined || Math.sign(points[at].frame - frame) !== direction)
      continue;
    found = points[at].frame;
    if (Math.abs(at - from) + (points[from].frame === frame ? 0 : 1) >= Math.abs(count)) break;
  }
  return found;
}

class FrameChart {
  static HEIGHT = 132;
  static LEFT = 54;
  static TOP = 22;
  static BOTTOM = 108;

  // `choose` is called with the number of a frame, and a gesture (see go()).
  constructor(canvas, choose) {
    Object.assign(this, { canvas, columns: [], highest: FrameChart.axisMaximum() * 1.05 });
    const page = Math.max(10, Math.round(points.length / 20));
    const step = (count) => () => choose(frameAfterSteps(this.frame, count), "chart");
    onKeys(canvas, {
      ArrowLeft: step(-1),
      ArrowDown: step(-1),
      ArrowRight: step(1),
      ArrowUp: step(1),
      PageDown: step(page),
      PageUp: step(-page),
      Home: step(-Infinity),
      End: step(Infinity),
      Enter: () => choose(this.frame),
    });
    canvas.addEventListener("click", (event) => choose(this.columnAt(event).point.frame));
    addTooltip(canvas, (event) => describePoint(this.columnAt(event).point));
  }

  // A loading frame can take a hundred times as long as the others and would flatten their bars, so
  // the axis stops at 2.5 times the 95th percentile.
  static axisMaximum() {
    const steady = points.filter((point) => !point.isStartup);
    const times = new Float64Array((steady.length > 0 ? steady : points).map(FrameChart.heightOf));
    times.sort();
    const p95 = times[Math.floor((times.length - 1) * 0.95)];
    return Math.max(1, p95 > 0 ? Math.min(times.at(-1), p95 * 2.5) : (times.at(-1) ?? 0));
  }

  static heightOf(point) {
    return Math.max(point.gpu, point.cpu);
  }

  // The frame that a shared bar opens: the longest of those that stand out, or else of those that
  // have a timeline, or else of all.
  static isBetter(point, other) {
    const rank = ({ isLate, isSlow, line }) => (isLate || isSlow ? 2 : line === undefined ? 0 : 1);
    const order = rank(point) - rank(other);
    return (order || FrameChart.heightOf(point) - FrameChart.heightOf(other)) > 0;
  }

  columnAt(event) {
    const at = Math.floor((event.offsetX - FrameChart.LEFT) / this.columnWidth);
    return this.columns[clamp(at, 0, this.columns.length - 1)];
  }

  // A bar of several frames has the greatest of each time.
  static gatherColumns(count) {
    const columns = [];
    points.forEach((point, index) => {
      const at = Math.floor((index * count) / points.length);
      const column = (columns[at] ??= { point, gpu: null, cpu: null, isStartup: true });
      if (FrameChart.isBetter(point, column.point)) column.point = point;
      column.isStartup &&= point.isStartup;
      column.isLate ||= point.isLate;
      if (point.cpu !== null) column.cpu = Math.max(column.cpu, point.cpu);
      if (point.gpu !== null) column.gpu = Math.max(column.gpu, point.gpu);
    });
    return columns;
  }

  hasCutBars() {
    return this.columns.some((column) => FrameChart.heightOf(column) > this.highest);
  }

  draw(frame) {
    const { HEIGHT, LEFT, TOP, BOTTOM } = FrameChart;
    this.frame = frame;
    this.canvas.setAttribute("aria-valuemin", points[0].frame);
    this.canvas.setAttribute("aria-valuemax", points.at(-1).frame);
    this.canvas.setAttribute("aria-valuenow", frame);
    const point = pointOfFrame(frame);
    this.canvas.setAttribute("aria-valuetext", point ? describePoint(point).join(": ") : frame);

    const context = prepareCanvas(this.canvas, HEIGHT);
    const width = Math.max(3, this.canvas.clientWidth - LEFT - 4);
    const count = Math.min(points.length, Math.floor(width / 3));
    if (count !== this.columns.length) this.columns = FrameChart.gatherColumns(count);
    this.columnWidth = Math.min(width / count, 64);
    const yOf = (ns) => BOTTOM - Math.min(1, ns / this.highest) * (BOTTOM - TOP);
    const colour = palette();
    this.drawCursor(context, colour);
    this.drawAxes(context, colour, yOf);
    this.drawBars(context, colour, yOf);
    this.drawCuts(context, colour);
  }

  xOfColumn(at) {
    return FrameChart.LEFT + (at + 0.5) * this.columnWidth;
  }

  xOfFrame(frame) {
    return this.xOfColumn(Math.floor((indexOfFrame(frame) * this.columns.length) / points.length));
  }

  drawAxes(context, colour, yOf) {
    const { LEFT, BOTTOM } = FrameChart;
    const step = roundStep(this.highest / 4);
    context.textAlign = "right";
    for (let ns = 0; ns <= this.highest; ns += step) {
      context.fillStyle = colour("line");
      context.fillRect(LEFT, Math.round(yOf(ns)), this.canvas.clientWidth - LEFT, 1);
      context.fillStyle = colour("quiet");
      context.fillText(formatTick(ns, step, this.highest), LEFT - 8, yOf(ns));
    }
    context.textAlign = "center";
    const [first, last] = [points[0].frame, points.at(-1).frame];
    const stride = roundStep((70 * (last - first + 1)) / (this.columns.length * this.columnWidth));
    let free = 0;
    for (let frame = Math.ceil(first / stride) * stride; frame <= last; frame += stride) {
      const x = this.xOfFrame(frame);
      const label = frameData.framesPerPoint > 1 ? frame : points[indexOfFrame(frame)].frame;
      const isCovered = Math.abs(x - this.xOfFrame(this.frame)) < 10 + 7 * String(last).length;
      if (x < free || x > this.canvas.clientWidth - 20 || isCovered) continue;
      context.fillText(label, x, BOTTOM + 16);
      free = x + 45;
    }
  }

  drawBars(context, colour, yOf) {
    const { LEFT, BOTTOM } = FrameChart;
    const spacing = this.columnWidth >= 5 ? 1 : 0;
    this.columns.forEach((column, at) => {
      const x = Math.round(LEFT + at * this.columnWidth);
      const width = Math.round(LEFT + (at + 1) * this.columnWidth) - x - spacing;
      const paint = (name, top, bottom) => {
        context.fillStyle = colour(name);
        context.fillRect(x, top, width, Math.max(1, bottom - top));
      };
      const [length, gpu] = [yOf(column.cpu), yOf(column.gpu)];
      if (column.cpu !== null) paint(column.isLate ? "late" : "gpu-range", length, BOTTOM);
      if (column.gpu !== null) paint(column.isStartup ? "startup" : "gpu", gpu, BOTTOM);
      // The GPU time may hide the frame time, or even exceed it.
      if (column.cpu !== null && column.gpu !== null && length > gpu + (column.isLate ? -3 : 3))
        paint(column.isLate ? "late" : "gpu-range", length, Math.min(length + 2, BOTTOM));
      if (column.isLate || column.gpu === null)
        paint(column.isLate ? "late" : "absent", BOTTOM + 2, BOTTOM + 6);
    });
  }

  // Marks each bar that is taller than the axis. The tallest get their time, as far as it fits.
  drawCuts(context, colour) {
    const cuts = this.columns
      .map((column, at) => ({ x: this.xOfColumn(at), time: FrameChart.heightOf(column) }))
      .filter(({ time }) => time > this.highest);
    const taken = [];
    context.fillStyle = colour("text");
    context.textAlign = "center";
    for (const { x, time } of cuts.sort((a, b) => b.time - a.time)) {
      drawCutMark(context, x, FrameChart.TOP);
      const middle = Math.min(x, this.canvas.clientWidth - 24);
      if (taken.some((other) => Math.abs(other - middle) < 50)) continue;
      context.fillText(formatTime(time), middle, 7);
      taken.push(middle);
    }
  }

  // A line behind the chosen frame's bar, and its number on the axis.
  drawCursor(context, colour) {
    const { TOP, BOTTOM } = FrameChart;
    const x = this.xOfFrame(this.frame);
    const width = context.measureText(this.frame).width + 10;
    const middle = Math.min(x, this.canvas.clientWidth - width / 2);
    context.fillStyle = colour("text");
    context.fillRect(Math.round(x), TOP, 1, BOTTOM - TOP + 9);
    context.beginPath();
    context.roundRect(middle - width / 2, BOTTOM + 8, width, 15, 4);
    context.fill();
    context.fillStyle = colour("card");
    context.textAlign = "center";
    context.fillText(this.frame, middle, BOTTOM + 16);
  }
}
