// The small chart of one row's cost over the frames, as history.c wrote it.
"use strict";

class HistoryChart {
  static HEIGHT = 78;
  static TOP = 16;
  static BOTTOM = 62;

  // `line` is the row's history. `choose` is called with the number of a frame.
  constructor(line, choose) {
    const packed = readHistory(line);
    this.slots = Array(frameData.history.slots).fill(null);
    for (let at = 0; at < packed.length; at += 3) {
      const [slot, frame, value] = packed.slice(at, at + 3);
      this.slots[slot] = { frame, value, isStartup: frame < report.frames.first };
    }
    // The start-up may not flatten the other bars.
    const filled = this.slots.filter(Boolean);
    const steady = filled.filter((slot) => !slot.isStartup);
    this.highest = Math.max(1, ...(steady.length > 0 ? steady : filled).map((slot) => slot.value));
    this.isEmpty = filled.length === 0;
    this.format = frameData.history.counter === "gpu_time_ns" ? formatTime : formatItems;

    this.canvas = element("canvas");
    this.canvas.id = "history";
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", `Over the frames, at most ${this.format(this.highest)}`);
    this.canvas.addEventListener("click", (event) => {
      const slot = this.slotAt(event);
      if (slot) choose(slot.frame);
    });
    addTooltip(this.canvas, (event) => {
      const slot = this.slotAt(event);
      return slot && [`Frame ${slot.frame}: ${this.format(slot.value)}`];
    });
  }

  slotWidth() {
    return this.canvas.clientWidth / this.slots.length;
  }

  // Narrow bars are hard to hit, so this takes the tallest one within two pixels.
  slotAt({ offsetX }) {
    const reach = this.slotWidth() < 4 ? 2 : 0;
    const [first, last] = [-reach, reach].map((d) => Math.floor((offsetX + d) / this.slotWidth()));
    const near = this.slots.slice(Math.max(first, 0), last + 1).filter(Boolean);
    return near.reduce((a, b) => (a === null || b.value > a.value ? b : a), null);
  }

  // `frame` is the one to mark, or null.
  draw(frame) {
    const { HEIGHT, TOP, BOTTOM } = HistoryChart;
    const context = prepareCanvas(this.canvas, HEIGHT);
    const colour = palette();
    const [width, step] = [this.canvas.clientWidth, this.slotWidth()];
    context.fillStyle = colour("line");
    for (const y of [TOP, BOTTOM]) context.fillRect(0, y, width, 1);
    this.slots.forEach((slot, at) => {
      if (!slot) return;
      const left = Math.round(at * step);
      const size = Math.max(1, Math.round((at + 1) * step) - left - (step >= 4 ? 1 : 0));
      const height = Math.max(1, Math.min(1, slot.value / this.highest) * (BOTTOM - TOP));
      context.fillStyle = colour(slot.isStartup ? "startup" : "gpu");
      context.fillRect(left, BOTTOM - height, size, height);
      context.fillStyle = colour("text");
      if (slot.value > this.highest) drawCutMark(context, left + size / 2, TOP);
    });
    if (frame !== null) {
      context.fillStyle = colour("text");
      const x = ((indexOfFrame(frame) + 0.5) / points.length) * width;
      context.fillRect(Math.round(x) - 0.5, TOP, 1, BOTTOM - TOP + 4);
    }
    context.fillStyle = colour("quiet");
    context.fillText(`frame ${points[0].frame}`, 0, BOTTOM + 10);
    context.textAlign = "right";
    context.fillText(points.at(-1).frame, width, BOTTOM + 10);
    context.fillText(this.format(this.highest), width, TOP - 8);
  }
}
