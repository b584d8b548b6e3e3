// The timeline of one frame: its threads and each queue's scopes, on a zoomable time axis.
"use strict";

class Timeline {
  static AXIS = 20;
  static ROW = 19;
  static TRACK_GAP = 8;
  static SPAN_MIN = 10;

  // `choose` is called with a slice or null, and a gesture (see go()). `zoom` is called with the
  // state's next `zoom`.
  constructor(canvas, choose, zoom) {
    Object.assign(this, { canvas, choose, setZoom: zoom, rows: [], tracks: [] });
    const pan = (share) => () => zoom(this.zoomOf(this.begin + share * this.span, this.span));
    const move = (find) => () => {
      const slice = this.chosen ? find(this.chosen) : this.rows[0]?.slices[0];
      if (slice) choose(slice, "slices");
    };
    onKeys(canvas, {
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      w: () => this.zoom(0.5),
      s: () => this.zoom(2),
      0: () => zoom(""),
      a: pan(-0.2),
      d: pan(0.2),
      ArrowLeft: move((slice) => this.beside(slice, -1)),
      ArrowRight: move((slice) => this.beside(slice, 1)),
      ArrowUp: move((slice) => slice.outer ?? this.inOtherLane(slice, -1)),
      // Whatever is drawn below a scope with nothing inside belongs to another scope.
      ArrowDown: move((slice) => (slice.fields ? this.inOtherLane(slice, 1) : slice.inner[0])),
      PageUp: move((slice) => this.inOtherLane(slice, -1)),
      PageDown: move((slice) => this.inOtherLane(slice, 1)),
      Enter: () => this.zoomTo(this.chosen),
      Escape: () => choose(null),
    });
    this.listenToPointer();
  }

  listenToPointer() {
    const canvas = this.canvas;
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      drag = { x: event.clientX, begin: this.begin, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (drag === null || !(drag.moved ||= Math.abs(event.clientX - drag.x) > 3)) return;
      this.setZoom(this.zoomOf(drag.begin - (event.clientX - drag.x) / this.scale(), this.span));
    });
    canvas.addEventListener("pointerup", (event) => {
      if (drag !== null && !drag.moved) this.choose(this.sliceAt(event));
      drag = null;
    });
    canvas.addEventListener("pointercancel", () => (drag = null));
    canvas.addEventListener("dblclick", (event) => this.zoomTo(this.sliceAt(event)));
    const onWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY, -100, 100) / 200), this.timeAt(event.offsetX));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
    addTooltip(canvas, (event) => (drag?.moved ? null : this.describeAt(event)));
  }

  describeAt(event) {
    const track = this.tracks.findLast(({ top }) => top <= event.offsetY);
    if (event.offsetX < this.gutter) return track ? [track.name] : null;
    const slice = this.sliceAt(event);
    return slice && [Timeline.labelOf(slice), `${slice.kind}, ${Timeline.timeOf(slice)}`];
  }

  // A draw or dispatch is known by its pipeline.
  static labelOf(slice) {
    if (slice.isTotal) return `${formatExact(slice.fields.calls)} \u00d7 ${slice.name}`;
    return slice.label ?? ((isWork(slice) && slice.pipeline) || slice.name);
  }

  static timeOf(slice) {
    return formatTime(slice.isTotal ? slice.fields.busy_ns : slice.duration);
  }

  // Each track has a name and slices. Each slice has a lane, a depth, a start and a duration.
  layOut(frame) {
    Object.assign(this, {
      frame,
      tracks: frame?.tracks ?? [],
      rows: [],
      height: Timeline.AXIS + 4,
    });
    for (const track of this.tracks) {
      track.top = this.height;
      const lanes = [];
      for (const slice of track.slices)
        ((lanes[slice.lane] ??= [])[slice.depth] ??= []).push(slice);
      for (const slices of lanes.flat()) {
        for (const slice of slices) slice.row = this.rows.length;
        this.rows.push({ top: this.height, slices: slices.sort((a, b) => a.start - b.start) });
        this.height += Timeline.ROW;
      }
      this.height += Timeline.TRACK_GAP;
    }
  }

  // `chosen` is a node of the frame, or null. A zoom past the end of a shorter frame shows its end.
  show(frame, chosen, zoom) {
    if (frame !== this.frame) this.layOut(frame);
    this.whole = Math.max(frame?.end ?? 0, Timeline.SPAN_MIN);
    const [begin, end] = zoomRange(zoom) ?? [0, this.whole];
    this.span = Math.max(end - begin, Timeline.SPAN_MIN);
    this.begin = begin < this.whole ? begin : Math.max(0, this.whole - this.span);
    const isNewChoice = chosen !== this.node;
    this.node = chosen;
    this.chosen = chosen?.row === undefined ? null : chosen;
    this.draw();
    if (!this.chosen || !isNewChoice) return;
    const box = this.canvas.parentElement;
    const top = this.rows[chosen.row].top;
    box.scrollTop = clamp(box.scrollTop, top + Timeline.ROW - box.clientHeight, top);
  }

  // Returns the state's `zoom` for a stretch of time, moved into the frame.
  zoomOf(begin, span) {
    span = Math.round(Math.max(span, Timeline.SPAN_MIN));
    if (span >= this.whole) return "";
    begin = Math.round(clamp(begin, 0, this.whole - span));
    return `${begin}-${begin + span}`;
  }

  // Returns the zoom, panned if the slice would be out of sight.
  zoomShowing(slice, zoom) {
    const isHidden =
      slice.start > this.begin + this.span || slice.start + slice.duration < this.begin;
    return isHidden ? this.zoomOf(slice.start - this.span / 4, this.span) : zoom;
  }

  // The time `around` stays in place. It defaults to the middle of the chosen slice or the view.
  zoom(factor, around) {
    const slice = this.chosen;
    around ??= slice ? slice.start + slice.duration / 2 : this.begin + this.span / 2;
    around = clamp(around, this.begin, this.begin + this.span);
    factor = Math.max(factor, Timeline.SPAN_MIN / this.span);
    this.setZoom(this.zoomOf(around - (around - this.begin) * factor, this.span * factor));
  }

  zoomTo(slice) {
    if (slice) this.setZoom(this.zoomOf(slice.start - slice.duration * 0.05, slice.duration * 1.1));
  }

  beside(slice, direction) {
    const { slices } = this.rows[slice.row];
    return slices[slices.indexOf(slice) + direction];
  }

  // Returns the nearest slice at the top of the next lane or track above or below.
  inOtherLane(slice, direction) {
    let at = slice.row - slice.depth + direction;
    while (this.rows[at]?.slices[0].depth > 0) at += direction;
    return this.rows[at] && this.nearest(this.rows[at], slice.start + 0.5).slice;
  }

  nearest(row, time) {
    let best = { slice: null, distance: Infinity };
    for (const slice of row.slices) {
      const distance = Math.max(slice.start - time, time - slice.start - slice.duration, 0);
      if (distance < best.distance) best = { slice, distance };
    }
    return best;
  }

  sliceAt({ offsetX, offsetY }) {
    const row = this.rows.find(({ top }) => offsetY >= top && offsetY < top + Timeline.ROW);
    if (!row || offsetX < this.gutter) return null;
    const { slice, distance } = this.nearest(row, this.timeAt(offsetX));
    return distance * this.scale() <= 3 ? slice : null;
  }

  // Returns pixels per nanosecond.
  scale() {
    return Math.max(1, this.canvas.clientWidth - this.gutter - 2) / this.span;
  }

  timeAt(x) {
    return this.begin + (x - this.gutter) / this.scale();
  }

  draw() {
    const context = prepareCanvas(this.canvas, this.height);
    this.gutter = this.canvas.clientWidth < 600 ? 76 : 150;
    if (this.rows.length === 0) return;
    const colour = palette();
    this.drawAxis(context, colour);
    for (const track of this.tracks) {
      context.fillStyle = colour("line");
      context.fillRect(0, track.top - 5, this.canvas.clientWidth, 1);
      context.fillStyle = colour("quiet");
      Timeline.drawText(context, track.name, 0, track.top, this.gutter - 6);
    }
    for (const row of this.rows) this.drawRow(context, colour, row);
  }

  drawAxis(context, colour) {
    const step = roundStep(90 / this.scale());
    const end = this.begin + this.span;
    for (let ns = Math.ceil(this.begin / step) * step; ns <= end; ns += step) {
      const x = Math.round(this.gutter + (ns - this.begin) * this.scale());
      context.fillStyle = colour("line");
      context.fillRect(x, 2, 1, this.height);
      context.fillStyle = colour("quiet");
      const text = formatTick(ns, step, end);
      if (x + 4 + context.measureText(text).width < this.canvas.clientWidth)
        context.fillText(text, x + 4, 9);
    }
  }

  // Whether the slice is another execution of the chosen path, or a call of the chosen pipeline.
  isLikeChosen(slice) {
    if (this.node?.isPipeline) return slice.pipeline === this.node.name && isWork(slice);
    return slice.key === this.node?.key;
  }

  drawRow(context, colour, row) {
    const scale = this.scale();
    const edge = this.canvas.clientWidth;
    const marked = [];
    let painted = 0;
    for (const slice of row.slices) {
      const start = this.gutter + (slice.start - this.begin) * scale;
      const end = start + slice.duration * scale;
      if (end < this.gutter || start > edge) continue;
      const left = Math.round(Math.max(start, this.gutter));
      const width = Math.max(slice.fields ? 3 : 1, Math.round(Math.min(end, edge)) - left - 1);
      if (this.isLikeChosen(slice)) marked.push({ slice, left, width });
      // Thousands of slices may share a pixel, and drawing one of them is enough.
      if (end <= painted) continue;
      painted = left + width;
      context.fillStyle = colour(kindColour(slice.kind));
      // A total of short calls was busy for only a part of its span.
      if (slice.isTotal) context.fillRect(left, row.top + Timeline.ROW - 3, width, 2);
      else context.fillRect(left, row.top, width, Timeline.ROW - 1);
      if (width <= 28) continue;
      const label = Timeline.labelOf(slice);
      const full = `${label}  ${Timeline.timeOf(slice)}`;
      const fits = context.measureText(full).width <= width - 8;
      context.fillStyle = colour(slice.isTotal ? "quiet" : "slice-text");
      Timeline.drawText(context, fits ? full : label, left + 4, row.top, width - 8);
    }
    for (const { slice, left, width } of marked) {
      context.strokeStyle = colour(slice === this.chosen ? "text" : "accent");
      context.lineWidth = slice === this.chosen ? 2 : 1;
      context.strokeRect(left + 0.5, row.top + 0.5, Math.max(1, width - 1), Timeline.ROW - 2);
    }
  }

  static drawText(context, text, x, top, room) {
    const letters = [...text];
    for (let width; (width = context.measureText(text).width) > room && letters.length > 0;) {
      letters.length = Math.min(letters.length - 1, Math.floor((letters.length * room) / width));
      text = letters.join("") + "\u2026";
    }
    context.fillText(isolate(text), x, top + Timeline.ROW / 2);
  }
}
