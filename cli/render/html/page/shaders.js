// The page of one shader: its counts, its pipelines, and its source with what each line executed.
"use strict";

const NO_SHADERS = report.isBaseline
  ? "This baseline has no shaders."
  : "The capture describes no shaders. Either the program ran none, or an older vktally made it.";
const HOT_LINES = 5;

// Unpacks what listing.c wrote. Each line has the `key` by which the address chooses it.
function unpackListing(line) {
  const { problem, note, loops = [], files = [] } = readListing(line);
  const counted = ([share, alu, texture, memory]) => ({ share, alu, texture, memory });
  files.forEach((file, at) => {
    file.title = escapeControls(file.title);
    file.lines = file.lines.map(([number, text, executions, ...counts]) => {
      const code = text.split("\t").map(escapeControls).join("\t").trimEnd();
      return { key: `${at}:${number}`, file, number, code, executions, ...counted(counts) };
    });
    file.share = file.lines.reduce((sum, { share }) => sum + (share ?? 0), 0);
  });
  const lines = files.flatMap((file) => file.lines);
  return {
    problem,
    note: note?.replace("--view spirv", "`vktally annotate $&`"),
    files: files.filter((file) => file.lines.length > 0).sort((a, b) => b.share - a.share),
    hottest: lines
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share)
      .slice(0, HOT_LINES),
    kinds: ["alu", "texture", "memory"].filter((kind) => lines.some((other) => other[kind] > 0)),
    loops: loops.map(([name, file, number, isLowerBound, entries, rounds, ...counts]) => {
      const key = file === null ? "" : `${file}:${number}`;
      return { name: escapeControls(name), key, isLowerBound, entries, rounds, ...counted(counts) };
    }),
  };
}

function lineLink(key, text) {
  if (!key) return text;
  const show = () => {
    go({ line: key });
    revealLine(true);
  };
  return withTitle(button("link", show, text), text);
}

function makeSourceRow(line, kinds, greatest) {
  const hasCode = line.executions !== undefined;
  const counts = kinds.map((kind) => (line[kind] ? formatItems(line[kind]) : ""));
  const row = element(
    "tr",
    line.executions === 0 ? "unused" : "",
    element("td", "heat", line.share > 0 ? formatShare(line.share) : ""),
    element("td", "count", hasCode ? formatItems(line.executions) : ""),
    ...counts.map((count) => element("td", "count", count)),
    element("td", "line", String(line.number)),
    element("td", "code", line.code),
  );
  row.dataset.line = line.key;
  if (line.share > 0) row.style.setProperty("--heat", Math.sqrt(line.share / greatest));
  return row;
}

function makeSource({ files, kinds, hottest }) {
  const counts = ["executions", ...kinds].map((name) => element("th", "count", name));
  const bodies = files.map(({ title, lines }) => {
    const ends = [element("th", "", "line"), element("th", "code", title)];
    const body = element(
      "tbody",
      "",
      element(
        "tr",
        "",
        element("th", "", "share"),
        ...counts.map((cell) => cell.cloneNode(true)),
        ...ends,
      ),
    );
    lines.forEach((line, at) => {
      const row = makeSourceRow(line, kinds, hottest[0]?.share);
      row.classList.toggle("after-gap", at > 0 && line.number !== lines[at - 1].number + 1);
      body.append(row);
    });
    return body;
  });
  const box = element("div", "", element("table", "", ...bodies));
  box.id = "source";
  box.tabIndex = 0;
  box.addEventListener("click", ({ target }) => {
    const line = target.closest("[data-line]")?.dataset.line;
    if (line && getSelection().isCollapsed) go({ line });
  });
  return box;
}

function hotSpots({ hottest, loops }) {
  const share = ["share", (row) => (row.isLowerBound ? "\u2265" : "") + formatShare(row.share)];
  const place = ["line", (line) => lineLink(line.key, String(line.number))];
  const code = [
    "",
    (line) => withTitle(element("code", "", line.code.trim()), line.code.trim()),
    "text wide",
  ];
  const loopColumns = [
    share,
    ["entries", (loop) => formatItems(loop.entries)],
    ["rounds", (loop) => formatItems(loop.rounds)],
    ["loop", (loop) => lineLink(loop.key, loop.name), "text wide"],
  ];
  const block = (id, heading, columns, rows) => {
    if (rows.length === 0) return null;
    return Object.assign(
      element("div", "", element("h3", "", heading), plainTable(columns, rows)),
      { id },
    );
  };
  return [
    block("hot-lines", "Costliest lines", [share, place, code], hottest),
    block("hot-loops", "Hot loops, with the functions that they call", loopColumns, loops),
  ];
}

function sourceParts(shader, listing) {
  if (!listing) return [paragraph("note", shader.whyNoListing)];
  if (listing.problem) return [paragraph("note", `There is no source: ${listing.problem}.`)];
  return [listing.files.length > 0 && makeSource(listing), paragraph("help", listing.note)];
}

function useParts(shader) {
  const items = shader.uses.slice(0, Table.PAGE).map((use) => {
    const facts = [use.time !== null && formatTime(use.time), use.state].filter(Boolean).join("; ");
    const statistics = use.statistics.map(([executable, name, value]) => {
      return [name, value, executable].map(escapeControls);
    });
    return element(
      "li",
      "",
      button("link", () => showPipeline(pipelinesByName.get(use.name)), use.name),
      facts && element("span", "quiet", facts),
      use.uncounted && paragraph("help", `It was not counted: ${use.uncounted}.`),
      statistics.length > 0 && definitions("figures statistics", statistics),
    );
  });
  const rest = shader.uses.length - items.length;
  return [
    items.length > 0 && element("h3", "", "Pipelines"),
    element(
      "ul",
      "uses",
      ...items,
      rest > 0 && element("li", "quiet", `and ${formatExact(rest)} more`),
    ),
    report.shaders.omitsStatistics &&
      paragraph("help", "This file has the driver's statistics of the costliest shaders only."),
  ];
}

// Returns the key of the line that is in sight at first.
const fillShader = remembered((shader) => {
  if (!shader) return void fill(byId("shader"), paragraph("quiet", NO_SHADERS));
  const listing = shader.listing === undefined ? null : unpackListing(shader.listing);
  const figures = columnEntries([...SHADER_COUNT_COLUMNS, SHADER_TIME_COLUMN], shader);
  const facts = [
    ["Module", shader.module],
    ["Code", shader.code],
    ["Counted", shader.counted],
  ];
  const about = [
    definitions(
      "stacked",
      facts.map(([term, text]) => [term, escapeControls(text)]),
    ),
    ...useParts(shader),
  ];
  const source = sourceParts(shader, listing);
  const columns = [source, [...(listing ? hotSpots(listing) : []), ...about]];
  fill(
    byId("shader"),
    element(
      "div",
      "bar",
      element("div", "title", element("h2", "", shader.name), element("span", "tag", shader.stage)),
      definitions("figures", figures),
    ),
    ...shader.reasons.map((reason) => paragraph("warning", reason)),
    element(
      "div",
      listing?.files.length ? "beside" : "",
      ...columns.map((parts) => element("div", "", ...parts)),
    ),
  );
  return listing?.hottest[0]?.key;
});

// Scrolls the source to the marked line, and with `andPage` the page too.
function revealLine(andPage) {
  const [box, row] = [byId("source"), document.querySelector("#source .marked")];
  if (!row) return;
  const top = row.offsetTop - box.scrollTop;
  if (top < 2 * row.offsetHeight || top > box.clientHeight - 2 * row.offsetHeight)
    box.scrollTop = row.offsetTop - box.clientHeight / 3;
  if (andPage) row.cells[0].scrollIntoView({ block: "nearest" });
}

function drawShader(shader) {
  const hottest = fillShader(shader);
  const rows = [...document.querySelectorAll("#source [data-line]")];
  const find = (key) => rows.find((row) => row.dataset.line === key);
  const [marked, wanted] = [
    document.querySelector("#source .marked"),
    find(state.line) ?? find(hottest),
  ];
  if (marked === wanted) return;
  marked?.classList.remove("marked");
  wanted?.classList.add("marked");
  revealLine(false);
}
