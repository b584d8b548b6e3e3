// The controls and notes around the table: the sort of rows, their order and the search.
"use strict";

const table = new Table(chooseNode, sortByColumn);

// A second click on a heading reverses the order.
function sortByColumn(column, isSorted) {
  if (isSorted) go({ order: table.order, reverse: !table.reverse });
  else go({ order: column.key === table.model.costKey ? "time" : column.key, reverse: false });
}

// Offers the pipelines and shaders that a search finds, and the current table does not list.
const fillElsewhere = remembered((search, view, rows) => {
  const test = searchTest(search);
  const group = (heading, nodes, describe) => {
    const found = test ? nodes.filter(test) : [];
    return (
      found.length > 0 && element("div", "", element("h3", "", heading), linkList(found, describe))
    );
  };
  fill(
    byId("elsewhere"),
    (view === "shaders" || view === "frame" || rows !== "pipelines") &&
      group("Pipelines of the run that match", pipelines, (pipeline) => {
        const share = pipeline.share == null ? "" : formatShare(pipeline.share);
        return [pipeline.name, share, () => showRow(pipeline, { view: "run", rows: "pipelines" })];
      }),
    view !== "shaders" &&
      group("Shaders that match", shaders, (shader) => [
        shader.name,
        shader.stage,
        () => showShader(shader),
      ]),
  );
});

const fillOrders = remembered((model) => {
  fill(byId("order"), ...ordersOf(model).map(([key, label]) => new Option(label, key)));
});

function drawTable() {
  const { view, rows, search } = state;
  const model =
    view === "shaders"
      ? shaderModel()
      : view === "frame"
        ? frameModel(rows, state.frame)
        : runModel(rows);
  // Another table may lack the column, and keeps the order for the way back.
  const isAllowed = ordersOf(model).some(([key]) => key === state.order);
  const [order, reverse] = isAllowed ? [state.order, state.reverse] : ["time", false];
  fillOrders(model, order === model.costKey);
  byId("order").value = order;
  if (byId("search").value !== search) byId("search").value = search;
  for (const sort of ROW_SORTS) byId("rows-" + sort).setAttribute("aria-pressed", sort === rows);
  byId("row-sorts").hidden = view === "shaders";
  byId("shaders-title").hidden = view !== "shaders";
  byId("tree-controls").hidden = !model.isTree;
  fill(byId("table-caption"), model.caption);
  fill(byId("table-note"), ...sentence(model.note));
  fillElsewhere(search, view, rows);
  table.show(model, order, reverse, search, chosenRow());
}

function listenToTableControls() {
  for (const rows of ROW_SORTS) onClicks({ ["rows-" + rows]: () => go({ rows }) });
  onClicks({
    "tree-expand": () => table.setAllOpen(true),
    "tree-collapse": () => table.setAllOpen(false),
  });
  const order = byId("order");
  order.addEventListener("change", () => go({ order: order.value, reverse: false }));

  const search = byId("search");
  search.addEventListener("input", () => go({ search: search.value }, "search"));
  onKeys(search, {
    ArrowDown: () => table.focusFirstMatch(),
    Enter: () => table.focusFirstMatch(),
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input"))
      return;
    event.preventDefault();
    if (byId("table-section").hidden) go({ view: "run" });
    search.select();
    search.focus();
  });
}
