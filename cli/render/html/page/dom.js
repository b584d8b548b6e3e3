// Small helpers for elements and canvases. Text from a capture enters the page only as text nodes.
"use strict";

function byId(id) {
  return document.getElementById(id);
}

function toNodes(child) {
  if (typeof child !== "string") return child ? [child] : [];
  return splitRightToLeft(child).map((part, at) => {
    return at % 2 ? Object.assign(document.createElement("bdi"), { textContent: part }) : part;
  });
}

// `children` are elements and texts. Any that is false, null or undefined is left out.
function fill(node, ...children) {
  node.replaceChildren(...children.flatMap(toNodes));
  return node;
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  return fill(node, ...children);
}

function withTitle(node, title) {
  node.title = isolate(title);
  return node;
}

function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
}

// Returns the parts of a sentence, in which the tool puts commands between backquotes.
function sentence(text) {
  const parts = escapeControls(text).split(/`([^`]+)`/);
  return parts.map((part, at) => (at % 2 ? element("code", "", part) : part));
}

// Returns null for an empty text.
function paragraph(className, text) {
  return text ? element("p", className, ...sentence(text)) : null;
}

// `entries` are pairs of a term and its description. Any without a description is left out.
function definitions(className, entries) {
  const items = entries
    .filter((entry) => entry?.[1])
    .map(([term, description, title]) => {
      const name = withTitle(element("dt", "", term), title ?? "");
      return element("div", "", name, element("dd", "", description));
    });
  return element("dl", className, ...items);
}

// A bar whose length is a fraction from 0 to 1.
function shareBar(share) {
  const bar = element("span", "share");
  bar.style.setProperty("--share", 100 * clamp(share ?? 0, 0, 1) + "%");
  return bar;
}

// A small table that neither sorts nor scrolls. Each column is `[heading, cell of a row, class]`.
function plainTable(columns, rows) {
  const line = (tag, text) => {
    return element("tr", "", ...columns.map((column) => element(tag, column[2], text(column))));
  };
  const head = element(
    "thead",
    "",
    line("th", ([heading]) => heading),
  );
  const body = element("tbody", "", ...rows.map((row) => line("td", ([, cell]) => cell(row))));
  return element("div", "plain", element("table", "", head, body));
}

// Returns a function that calls `make` again only when its arguments differ from the last ones.
function remembered(make) {
  let last = null;
  let result;
  return (...values) => {
    if (!last || values.some((value, at) => value !== last[at])) result = make(...values);
    last = values;
    return result;
  };
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

// Returns a function from a colour's name in the style sheet to its value in the current theme.
function palette() {
  const style = getComputedStyle(document.documentElement);
  const known = {};
  return (name) => (known[name] ??= style.getPropertyValue("--" + name));
}

// Clears a canvas and returns a context that draws in CSS pixels.
function prepareCanvas(canvas, height) {
  // Browsers refuse a canvas of more than about 16,000 pixels on a side.
  const ratio = Math.min(window.devicePixelRatio, 16000 / height);
  canvas.style.height = height + "px";
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(height * ratio);
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

// Draws the mark of a bar that is taller than its axis: an arrowhead whose base is at `y`.
function drawCutMark(context, x, y) {
  context.beginPath();
  context.moveTo(x - 4, y - 1);
  context.lineTo(x + 4, y - 1);
  context.lineTo(x, y - 7);
  context.fill();
}

// `describe` returns the lines for a pointer event, or null.
function addTooltip(target, describe) {
  target.addEventListener("pointermove", (event) => showTooltip(event, describe(event)));
  target.addEventListener("pointerleave", (event) => showTooltip(event, null));
}

function showTooltip(event, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = lines === null;
  if (lines === null) return;
  fill(tooltip, lines.join("\n"));
  const right = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
  const bottom = window.innerHeight - tooltip.offsetHeight - 4;
  tooltip.style.left = clamp(event.clientX + 14, 0, right) + "px";
  tooltip.style.top = clamp(event.clientY + 14, 0, bottom) + "px";
}

// `actions` maps the names of keys to functions. Keys with a modifier are left to the browser.
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action) return;
    event.preventDefault();
    action(event);
  });
}

// `actions` maps the ids of elements to functions.
function onClicks(actions) {
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
}
