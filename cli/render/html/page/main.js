// Draws the page from the state, and starts it.
"use strict";

function showSections() {
  const lacking = [
    points.length === 0 && "chart-section",
    report.notMeasured.length === 0 && "absences-section",
    state.view === "shaders" && shaders.length === 0 && "table-section",
  ];
  for (const part of document.querySelectorAll("[data-views]"))
    part.hidden = !part.dataset.views.split(" ").includes(state.view) || lacking.includes(part.id);
  for (const view of VIEWS) byId("view-" + view).setAttribute("aria-current", view === state.view);
  if (document.body.dataset.view !== state.view) window.scrollTo(0, 0);
  document.body.dataset.view = state.view;
  document.body.classList.toggle("has-choice", state.scope !== "");
}

function drawPage() {
  showSections();
  byId("tooltip").hidden = true;
  fill(byId("view-frame"), `Frame ${state.frame}`);
  fill(byId("notice"), stateNotice).hidden = stateNotice === "";
  if (state.view === "overview") drawOverview();
  if (!byId("chart-section").hidden) drawChart();
  if (state.view === "frame") drawTimeline(chosenNode());
  if (!byId("table-section").hidden) drawTable();
  if (!byId("details").hidden) drawDetails(chosenNode());
  if (state.view === "shaders") drawShader(chosenNode());
  if (state.view === "memory") drawMemory();
}

function fillHeader() {
  const program = escapeControls(report.program);
  document.title = `${isolate(program)} \u2013 vktally`;
  withTitle(fill(byId("program"), program), program);
  const facts = [report.device, report.source.split("/").at(-1)]
    .map(escapeControls)
    .join(" \u00b7 ");
  withTitle(fill(byId("facts"), facts), facts);
  const warnings = [
    report.damage && `This report is incomplete: ${report.damage}`,
    report.partial &&
      "The frames' GPU time is partial: it leaves out the work on queues without timestamps.",
    report.exactPattern &&
      `Exact paths are shown: no merged path matches "${report.exactPattern}".`,
  ];
  fill(byId("warnings"), ...warnings.map((text) => paragraph("warning", text)));
  byId("view-frame").hidden = !VIEWS.includes("frame");
  const kinds = new Set(paths.map((node) => node.kind));
  const hasKernels = kinds.has("dispatch") || kinds.has("batch");
  fill(
    byId("rows-commands"),
    !hasKernels ? "Draws" : kinds.has("draw") ? "Draws, kernels" : "Kernels",
  );
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", isDark);
}

function followAddress() {
  address.read();
  drawPage();
}

function listen() {
  for (const view of VIEWS) onClicks({ ["view-" + view]: () => go({ view }) });
  byId("theme").addEventListener("click", () => {
    setTheme(document.documentElement.dataset.theme !== "dark");
    drawPage();
  });
  listenToTableControls();
  listenToFrameControls();
  window.addEventListener("popstate", followAddress);
  // A browser may put its own memory of the controls back when it returns to the page.
  window.addEventListener("pageshow", drawPage);
  // Drawing may add or remove a scroll bar. Doing that inside the observer would trigger it again.
  const onWidth = remembered(() => requestAnimationFrame(drawPage));
  new ResizeObserver(() => onWidth(document.body.clientWidth)).observe(document.body);

  const prefersDark = window.matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", () => {
    setTheme(prefersDark.matches);
    drawPage();
  });
  setTheme(prefersDark.matches);
}

fillHeader();
listen();
followAddress();
if (state.view === "shaders" && state.line) revealShader();
else if (!byId("table-section").hidden) table.revealRow(chosenRow());
