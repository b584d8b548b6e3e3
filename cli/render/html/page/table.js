// Draws a model of rows.js as a tree or a list, and lets the pointer and the keyboard work it.
//
// The whole table is one stop for Tab. Up from its first row leads to the headings.
"use strict";

class Table {
  static PAGE = 100;
  static ROWS_OPEN_AT_FIRST = 60;

  // `choose` is called with a node and a gesture (see go()), and `sort` with a column.
  constructor(choose, sort) {
    this.box = byId("table-box");
    this.head = byId("table").tHead;
    this.body = byId("table").tBodies[0];
    Object.assign(this, { choose, sort, rows: [], columns: [], first: 0, end: 0 });
    // The rows that the user opened or closed, by key, so that they stay so in another frame.
    this.toggled = new Map();
    this.listenToRows();
    this.listenToHeadings();
    this.box.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.box;
      if (scrollTop > 0 && scrollTop + 2 * clientHeight > scrollHeight) this.drawMoreRows();
      this.markCutColumns();
    });
    onClicks({
      "table-more": () => this.drawMoreRows(),
      "table-earlier": () => this.drawRows(this.first - Table.PAGE, this.end),
    });
  }

  listenToRows() {
    this.body.addEventListener("click", (event) => {
      const node = this.rows[this.first + event.target.closest("tr")?.sectionRowIndex];
      if (!node) return;
      this.current = node;
      if (event.target.matches(".expander") && node.children.length)
        this.setOpen(!this.isOpen(node));
      else this.moveTo(node, null);
    });
    const step = (count) => () => {
      const at = this.rows.indexOf(this.current);
      if (at === 0 && count === -1) return this.focusHeading(this.sortedAt());
      this.moveTo(this.rows[clamp(at + count, 0, this.rows.length - 1)], "rows");
    };
    onKeys(this.body, {
      ArrowDown: step(1),
      ArrowUp: step(-1),
      PageDown: step(15),
      PageUp: step(-15),
      Home: step(-Infinity),
      End: step(Infinity),
      ArrowRight: () => (this.isOpen(this.current) ? step(1)() : this.setOpen(true)),
      ArrowLeft: () => {
        if (this.isOpen(this.current)) this.setOpen(false);
        else if (this.model.isTree && this.current.parent) this.moveTo(this.current.parent, "rows");
      },
      " ": () => this.setOpen(!this.isOpen(this.current)),
      Enter: () => this.moveTo(this.current, null),
    });
  }

  listenToHeadings() {
    const step = (count) => (event) =>
      this.focusHeading(event.target.parentElement.cellIndex + count);
    onKeys(this.head, {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      Home: step(-Infinity),
      End: step(Infinity),
      ArrowDown: () => this.focusRow(this.rows[this.first]),
    });
    this.head.addEventListener("focusin", ({ target }) => {
      if (target.matches(":focus-visible")) this.revealColumn(target.parentElement.cellIndex);
    });
  }

  // `order` is a key of ordersOf(). `chosen` is a node of any model, or null.
  show(model, order, reverse, search, chosen) {
    const isNewQuery = model !== this.model || search !== this.search;
    const isNewOrder = model !== this.model || order !== this.order || reverse !== this.reverse;
    const isNewChoice = chosen !== this.chosen;
    const hadFocus = this.body.contains(document.activeElement);
    if (model !== this.model) this.openLevels = Table.levelsOpenAtFirst(model);
    Object.assign(this, { model, order, reverse, search, chosen });
    if (isNewQuery) this.filter();
    if (isNewOrder) this.drawHead();
    const isChanged = isNewQuery || isNewOrder;
    if (isChanged) {
      this.openAround(chosen);
      this.listRows();
      this.drawRows(0, Table.PAGE);
      this.box.scrollTop = 0;
      this.revealColumn(this.sortedAt());
    }
    if (isChanged || isNewChoice) this.markChosen();
    if (hadFocus && isChanged) this.focusRow(this.current);
    this.markCutColumns();
  }

  static levelsOpenAtFirst({ nodes, isTree }) {
    const counts = [];
    for (const node of isTree ? nodes : []) counts[node.level] = (counts[node.level] ?? 0) + 1;
    let rows = 0;
    const tooDeep = counts.findIndex((count) => (rows += count) > Table.ROWS_OPEN_AT_FIRST);
    return tooDeep < 0 ? Infinity : Math.max(1, tooDeep - 1);
  }

  filter() {
    const { nodes, isTree } = this.model;
    const test = searchTest(this.search);
    this.matches = test && new Set(nodes.filter(test));
    this.ancestors = new Set();
    this.closedInSearch = new Set();
    for (const node of (isTree && this.matches) || []) {
      for (let up = node.parent; up && !this.ancestors.has(up); up = up.parent)
        this.ancestors.add(up);
    }
    const total = plural(nodes.length, "row");
    fill(byId("table-count"), test ? `${formatExact(this.matches.size)} of ${total}` : total);
  }

  hasRowsInside(node) {
    return (
      this.model.isTree && (this.matches ? this.ancestors.has(node) : node.children.length > 0)
    );
  }

  isOpen(node) {
    if (!this.hasRowsInside(node)) return false;
    if (this.matches) return !this.closedInSearch.has(node);
    return this.toggled.get(node.key) ?? this.allOpen ?? node.level < this.openLevels;
  }

  setOpen(open) {
    const node = this.current;
    if (!this.hasRowsInside(node)) return;
    if (this.matches) this.closedInSearch[open ? "delete" : "add"](node);
    else this.toggled.set(node.key, open);
    this.listRows();
    this.drawRows(this.first, Math.max(this.end, this.first + Table.PAGE));
    this.focusRow(node);
  }

  setAllOpen(open) {
    this.toggled = new Map([["frame", true]]);
    this.allOpen = open;
    this.closedInSearch = new Set(open ? [] : [...this.ancestors].filter((node) => node.parent));
    this.listRows();
    this.drawRows(0, Table.PAGE);
  }

  // Opens the rows around a node, and returns whether any was closed.
  openAround(node) {
    let wasClosed = false;
    for (let up = this.model.isTree && node?.parent; up; up = up.parent) {
      wasClosed ||= !this.isOpen(up);
      this.closedInSearch.delete(up);
      this.toggled.set(up.key, true);
    }
    return wasClosed;
  }

  // Lists all rows that are neither closed nor filtered out. Only some of them are drawn.
  listRows() {
    const { model, matches } = this;
    const sorted = (nodes) => {
      const kept = matches ? nodes.filter((n) => matches.has(n) || this.ancestors.has(n)) : nodes;
      return sortNodes(model, kept, this.order, this.reverse).reverse();
    };
    const waiting = sorted(model.isTree ? model.nodes.slice(0, 1) : model.nodes);
    for (this.rows = []; waiting.length > 0;) {
      const node = waiting.pop();
      this.rows.push(node);
      if (this.isOpen(node)) for (const child of sorted(node.children)) waiting.push(child);
    }
  }

  // Returns the element of a node's row, after drawing it if need be. Null if it has none.
  rowOf(node) {
    if (this.openAround(node)) {
      this.listRows();
      this.drawRows(this.first, Math.max(this.end, this.first + Table.PAGE));
    }
    const at = this.rows.indexOf(node);
    if (at < 0) return null;
    if (at === this.end) this.drawMoreRows();
    if (at < this.first || at >= this.end) this.drawRows(at - Table.PAGE / 2, at + Table.PAGE / 2);
    return this.body.rows[at - this.first];
  }

  setCurrent(node, row) {
    this.body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    this.current = node;
    row.tabIndex = 0;
    const top = row.offsetTop - this.head.offsetHeight;
    const bottom = row.offsetTop + row.offsetHeight - this.box.clientHeight;
    if (this.box.scrollTop > top || this.box.scrollTop < bottom)
      this.box.scrollTop = this.box.scrollTop > top ? top : bottom + 3 * row.offsetHeight;
  }

  markChosen() {
    const row = this.rowOf(this.chosen);
    this.body.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", false);
    if (!row) return;
    row.setAttribute("aria-selected", true);
    this.setCurrent(this.chosen, row);
  }

  // Brings a node's row into sight, without scrolling sideways. Returns whether it has one.
  revealRow(node) {
    const row = this.rowOf(node);
    if (!row) return false;
    this.setCurrent(node, row);
    const left = this.box.scrollLeft;
    row.cells[0].scrollIntoView({ block: "nearest" });
    this.box.scrollLeft = left;
    return true;
  }

  focusRow(node) {
    if (this.revealRow(node)) this.rowOf(node).focus({ preventScroll: true });
  }

  moveTo(node, gesture) {
    this.choose(node, gesture);
    this.focusRow(node);
  }

  focusFirstMatch() {
    const node = this.rows.find((row) => !this.matches || this.matches.has(row));
    if (node) this.moveTo(node, null);
  }

  focusHeading(at) {
    at = clamp(at, 0, this.columns.length - 1);
    this.head.rows[0].cells[at].firstChild.focus({ preventScroll: true });
    this.revealColumn(at);
  }

  // The index of the column that shows the order, or -1.
  sortedAt() {
    const key = this.order === "time" ? this.model.costKey : this.order;
    return this.columns.findIndex((column) => column.key === key);
  }

  // Scrolls a column out from under the names, which stay in place, or in from the right.
  revealColumn(at) {
    const cells = [...this.head.rows[0].cells];
    if (at <= 0) return this.markCutColumns();
    const names = cells[0].offsetWidth;
    const least = cells[at].offsetLeft + cells[at].offsetWidth - this.box.clientWidth;
    const starts = cells.slice(1, at + 1).map((cell) => cell.offsetLeft - names);
    if (this.box.scrollLeft < least || this.box.scrollLeft > starts.at(-1))
      this.box.scrollLeft = starts.find((start) => start >= least) ?? starts.at(-1);
    this.markCutColumns();
  }

  // A part of a number would pass for a smaller number, so a column shows whole or not at all.
  markCutColumns() {
    const cells = [...(this.head.rows[0]?.cells ?? [])];
    const left = cells[0]?.getBoundingClientRect().right;
    const right = this.box.getBoundingClientRect().left + this.box.clientWidth;
    const boxes = cells.map((cell) => cell.getBoundingClientRect());
    const isCut = (box, edge) => box.left < edge - 8 && box.right > edge + 8;
    const cut = boxes.map((box, at) => {
      return at > 0 && !this.columns[at].isText && (isCut(box, left) || isCut(box, right));
    });
    const { rows } = this.body;
    cut.forEach((isHidden, at) => {
      const ends = [rows[0], rows[rows.length - 1]];
      if (ends.every((row) => row?.cells[at].classList.contains("cut") === isHidden)) return;
      for (const row of rows) row.cells[at].classList.toggle("cut", isHidden);
    });
    this.box.classList.toggle("scrolled", this.box.scrollLeft > 0);
  }

  drawHead() {
    const focusedAt = [...(this.head.rows[0]?.cells ?? [])].indexOf(
      document.activeElement.parentElement,
    );
    this.columns = this.model.columns.filter((c) => !c.isBreakdown || c.key === this.order);
    const cells = this.columns.map((column, at) => {
      const isSorted = at === this.sortedAt();
      const heading = button("", () => this.sort(column, isSorted), column.label);
      heading.tabIndex = -1;
      const cell = element(
        "th",
        column.isText ? "text" : "",
        withTitle(heading, column.description ?? ""),
      );
      cell.scope = "col";
      if (isSorted)
        cell.setAttribute(
          "aria-sort",
          !column.isText === this.reverse ? "ascending" : "descending",
        );
      return cell;
    });
    fill(this.head, element("tr", "", ...cells));
    cells[focusedAt]?.firstChild.focus({ preventScroll: true });
  }

  drawRows(first, end) {
    this.first = clamp(first, 0, Math.max(0, this.rows.length - 1));
    this.end = Math.min(end, this.rows.length);
    const shown = this.rows.slice(this.first, this.end);
    if (!shown.includes(this.current)) this.current = shown[0];
    fill(this.body, ...shown.map((node) => this.makeRow(node)));
    byId("table-earlier").hidden = this.first === 0;
    byId("table-more").hidden = this.end === this.rows.length;
    this.markCutColumns();
  }

  drawMoreRows() {
    const more = this.rows.slice(this.end, this.end + Table.PAGE);
    this.end += more.length;
    this.body.append(...more.map((node) => this.makeRow(node)));
    byId("table-more").hidden = this.end === this.rows.length;
    this.markCutColumns();
  }

  makeRow(node) {
    const cells = this.columns.slice(1).map((column) => Table.makeCell(node, column));
    const row = element("tr", "", this.makeNameCell(node), ...cells);
    row.classList.toggle("ancestor", this.matches !== null && !this.matches.has(node));
    row.tabIndex = node === this.current ? 0 : -1;
    row.setAttribute("aria-level", this.model.isTree ? node.level + 1 : 1);
    row.setAttribute("aria-selected", node === this.chosen);
    if (this.hasRowsInside(node)) row.setAttribute("aria-expanded", this.isOpen(node));
    return row;
  }

  makeNameCell(node) {
    const [name, remark] = this.model.title(node);
    const swatch = (node.kind || this.model.isTree) && element("span", "swatch");
    if (node.kind) swatch.style.background = `var(--${kindColour(node.kind)})`;
    const line = element(
      "div",
      "",
      this.model.isTree && element("span", "expander"),
      swatch,
      element("span", "name", name),
      remark && element("span", "remark", " " + remark),
    );
    if (this.model.isTree) line.style.setProperty("--level", Math.min(node.level, 12));
    return withTitle(element("td", "text", line), node.path || `${name} ${remark ?? ""}`.trim());
  }

  static makeCell(node, column) {
    const value = column.read(node);
    if (column.isText)
      return withTitle(element("td", "text faint", element("div", "", value)), value ?? "");
    const isBlank = column.key === "calls" && value === null;
    const cell = element("td", value ? "" : "faint", isBlank ? "" : cellText(column, node));
    if (column.bar && value !== null) cell.append(shareBar(value));
    return withTitle(cell, value === null ? node.reasons.join("\n") : formatExact(value));
  }
}
