// The controls and notes around the chart and the timeline.
"use strict";

function chooseFrame(frame, gesture) {
  go({ view: "frame", frame }, gesture);
}

const chart = new FrameChart(byId("chart"), chooseFrame);
const timeline = new Timeline(byId("timeline"), chooseNode, (zoom) => go({ zoom }, "zoom"));
const latePoints = points.filter((point) => point.isLate);

function listenToFrameControls() {
  const nextLate = () => latePoints.find((point) => point.frame > state.frame) ?? latePoints[0];
  onClicks({
    "frame-previous": () => chooseFrame(frameAfterSteps(state.frame, -1)),
    "frame-next": () => chooseFrame(frameAfterSteps(state.frame, 1)),
    "frame-typical": () => chooseFrame(DEFAULT_STATE.frame),
    "frame-slowest": () => chooseFrame(frameAtQuantile(1)),
    "frame-late": () => chooseFrame(nextLate().frame),
    "zoom-in": () => timeline.zoom(0.5),
    "zoom-out": () => timeline.zoom(2),
    "zoom-fit": () => go({ zoom: "" }),
  });
  byId("frame-number").addEventListener("change", ({ target }) => {
    if (Number.isSafeInteger(target.valueAsNumber)) chooseFrame(target.valueAsNumber);
    else drawPage();
  });
}

function chartNotes() {
  const { lateFrom, startup, areSubmits } = report.frames;
  const { framesPerPoint, spacing } = frameData;
  const late = (framesPerPoint > 1 ? "At least " : "") + plural(latePoints.length, "late frame");
  const hint = headLine("Hint") && `${headLine("Hint")} \`${headLine("")}\`.`;
  return [
    areSubmits && `Each submit is a frame. ${hint ?? ""}`.trim(),
    latePoints.length > 0 &&
      (areSubmits
        ? "Red marks the late ones that have a finding."
        : `${late}, of ${formatTime(lateFrom)} or more.`),
    chart.hasCutBars() && "\u25b2 marks a bar that is taller than the axis.",
    headLine("Shaders") && `Shaders were ${headLine("Shaders")}.`,
    startup > 0 && `Start-up: ${headLine("Start-up")}.`,
    chart.columns.length < points.length && "A bar has the longest times of several frames.",
    framesPerPoint > 1 && `Of every ${framesPerPoint} frames, the file has the slowest.`,
    spacing > 1 && `There are timelines for 1 frame in ${spacing}, and for the slowest ones.`,
  ];
}

const drawChartKeys = remembered(() => {
  byId("key-late").hidden = byId("frame-late").hidden = latePoints.length === 0;
  byId("key-startup").hidden = report.frames.startup === 0;
});

function drawChart() {
  drawChartKeys();
  chart.draw(state.frame);
  byId("key-absent").hidden = chart.columns.every((column) => column.gpu !== null);
  byId("frame-number").value = state.frame;
  fill(byId("chart-note"), ...sentence(chartNotes().filter(Boolean).join(" ")));
}

function timelineNotes(number) {
  const [frame, point] = [frameOf(number), pointOfFrame(number)];
  const isUnsampled =
    report.frames.unsampled > 0 && point?.gpu === null && !(frame?.scopes.length > 1);
  if (isUnsampled) return [`The budget did not sample frame ${number}.`];
  if (!frame) {
    const command = `\`vktally report --format html --frames ${number}\``;
    return [
      `This file has no timeline of frame ${number}. If the capture has it, ${command} shows it.`,
    ];
  }
  return [
    frame.omitted &&
      `This frame is too large: its last ${plural(frame.omitted, "scope")} are left out.`,
    frame.omittedCalls &&
      `The threads' ${plural(frame.omittedCalls, "shortest call")} are left out.`,
    frame.lacksCalls && "The capture may lack some of this frame's calls.",
    frame.untimed &&
      `Scopes without timestamps appear only in the table: ${formatExact(frame.untimed)}.`,
  ];
}

const fillFrameNotes = remembered((number) => {
  const point = pointOfFrame(number);
  const [title, times] = point ? describePoint(point) : [`Frame ${number}`, ""];
  fill(byId("timeline-title"), title);
  fill(byId("frame-summary"), times);
  const findings = report.findings.filter((note) => [note.frame, note.pathFrame].includes(number));
  fill(byId("frame-findings"), ...findings.map(({ text }) => paragraph("finding", text)));

  const notes = timelineNotes(number).filter(Boolean).join(" ");
  const hasSlices = frameOf(number)?.tracks.length > 0;
  const others = frameOf(number) ? [] : [-1, 1].map((step) => frameAfterSteps(number, step));
  const offers = others
    .filter((other) => other !== number)
    .map((other) => {
      return button("", () => chooseFrame(other), `Frame ${other}`);
    });
  fill(byId("timeline-note"), ...sentence(notes), ...offers).hidden = !notes;
  for (const id of ["timeline-box", "timeline-help", "zoom-controls"]) byId(id).hidden = !hasSlices;
});

// `node` is the chosen one of this frame, or null.
function drawTimeline(node) {
  fillFrameNotes(state.frame);
  timeline.show(frameOf(state.frame), node, state.zoom);
  byId("zoom-fit").setAttribute("aria-pressed", state.zoom === "");
}
