// What the state has chosen, and the moves that choose something or lead to another view.
"use strict";

// Chooses a row or a slice of the current view, or with null nothing.
function chooseNode(node, gesture) {
  if (state.view === "shaders") return go({ shader: node.key, line: "" }, gesture);
  const isInFrame = node !== null && state.view === "frame";
  const nth = isInFrame && frameOf(state.frame).byKey.get(node.key).length > 1 ? node.nth : 0;
  const zoom = isInFrame ? timeline.zoomShowing(node, state.zoom) : state.zoom;
  go({ scope: node?.key ?? "", nth, zoom }, gesture);
}

// The node that the state's scope means in the current view, or null.
function chosenNode() {
  if (state.view === "shaders") return shaders.find(({ key }) => key === state.shader) ?? null;
  if (state.view === "frame") return findInFrame(frameOf(state.frame), state.scope, state.nth);
  const batch =
    state.scope.startsWith("exact/") && findInFrame(frameOf(state.frame), state.scope)?.batch;
  return runNodesByKey.get(batch?.key ?? state.scope) ?? null;
}

// In a tree, a command's batch stands for it.
function chosenRow() {
  const node = chosenNode();
  return (state.rows !== "commands" && node?.batch) || node;
}

// Goes to the row of a node of the run, in the tree unless `change` says otherwise.
function showRow(node, change) {
  go({ rows: "tree", scope: node.key, nth: 0, search: "", ...change });
  table.focusRow(chosenRow());
}

function showPipeline(pipeline) {
  showRow(pipeline, { view: state.view === "frame" ? "frame" : "run", rows: "pipelines" });
}

function showShader(shader) {
  go({ view: "shaders", shader: shader.key, line: "", search: "" });
  table.focusRow(shader);
  revealShader();
}

function revealShader() {
  byId("shader").scrollIntoView({ block: "nearest" });
  revealLine(true);
}

// The details' button disappears with the choice, so the table takes the focus.
function clearChoice() {
  go({ scope: "", nth: 0 });
  byId("table").querySelector('[tabindex="0"]')?.focus({ preventScroll: true });
}
