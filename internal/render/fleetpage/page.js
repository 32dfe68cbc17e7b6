"use strict";
// Sorts, filters and pages each table from its JSON. Text enters the page only
// through textContent.

const PRINT_ROWS = 50;
const URGENCY = ["fail", "new", "unknown", "open", "unconfirmed", "stale", "missing", "warn", "pass", "fixed"];
const DETAILS = ["note", "code", "script"];
const collator = new Intl.Collator("en", { numeric: true });
const grouped = (n) => n.toLocaleString("en");
const urgency = (label) => URGENCY.indexOf(label.toLowerCase());

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

class Table {
  constructor(section) {
    this.find = (selector) => section.querySelector(selector);
    Object.assign(this, JSON.parse(this.find("script").textContent));
    this.order = Array.from({ length: this.cells.length / this.columns.length }, (_, row) => row);
    this.pageRows = this.find("tbody").rows.length;
    this.chosen = new Map(); // a label column's index -> the label that it must have
    this.input = this.find("input");
    this.input.hidden = false;
    this.input.addEventListener("input", () => this.filter());
    this.find(".more").addEventListener("click", () => this.show(this.shown + Math.min(4 * this.shown, 1000)));
    this.addSorting();
    this.addChips();
    this.filter();
  }

  cell(row, column) { return this.cells[row * this.columns.length + column]; }

  text(row, column) { return this.texts[this.cell(row, column)]; }

  addSorting() {
    const headers = [...this.find("thead tr").cells];
    const sortable = [...this.columns.keys()].filter((i) => ![...DETAILS, "key"].includes(this.columns[i].kind));
    headers.forEach((header, n) => header.addEventListener("click", () => {
      const was = header.getAttribute("aria-sort");
      const descending = was ? was === "ascending" : this.columns[sortable[n]].kind === "number";
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      this.sort(sortable[n], descending ? -1 : 1);
    }));
  }

  // Ranks each distinct text once. Empty cells go last either way.
  sort(column, direction) {
    const number = (text) => Number(text.replace(/\D/g, ""));
    const compare = {
      number: (a, b) => number(a) - number(b),
      label: (a, b) => urgency(a) - urgency(b),
    }[this.columns[column].kind] ?? collator.compare;
    const distinct = [...new Set(this.order.map((row) => this.text(row, column)))];
    distinct.sort((a, b) => !a - !b || direction * compare(a, b));
    const rank = new Map(distinct.map((text, i) => [text, i]));
    this.order.sort((a, b) => rank.get(this.text(a, column)) - rank.get(this.text(b, column)) || a - b);
    this.filter();
  }

  addChips() {
    this.chips = [];
    this.columns.forEach(({ kind }, column) => {
      const labels = kind === "label" ? [...new Set(this.order.map((row) => this.text(row, column)))] : [];
      if (labels.length < 2) return;
      const group = this.find(".chips").appendChild(element("div", "", ""));
      for (const label of labels.sort((a, b) => urgency(a) - urgency(b))) {
        const button = group.appendChild(element("button", "", label.toLowerCase()));
        this.chips.push({ button, column, label });
        button.addEventListener("click", () => {
          if (this.chosen.get(column) === label) this.chosen.delete(column);
          else this.chosen.set(column, label);
          this.filter();
        });
      }
    });
  }

  // Shows only the rows that have this label, if any, and these words.
  jump(label, words) {
    this.chosen.clear();
    if (label) this.chosen.set(this.columns.findLastIndex(({ kind }) => kind === "label"), label);
    this.input.value = words;
    this.filter();
  }

  // Every word must be in some cell of the row.
  filter() {
    const words = this.input.value.toLowerCase().replace(/hashed_token:|"/g, " ").split(/\s+/).filter(Boolean);
    if (words.length) this.lowered ??= this.texts.map((text) => text.toLowerCase());
    const hits = words.map((word) => this.lowered.map((text) => text.includes(word)));
    const chosen = [...this.chosen];
    this.matches = this.order.filter((row) =>
      chosen.every(([column, label]) => this.text(row, column) === label) &&
      hits.every((hit) => this.columns.some((_, column) => hit[this.cell(row, column)])));
    for (const { button, column, label } of this.chips) button.setAttribute("aria-pressed", this.chosen.get(column) === label);
    this.show(this.pageRows);
  }

  show(count) {
    const rows = this.matches.slice(0, count);
    const filters = [...this.chosen.values(), this.input.value.trim()].filter(Boolean).join(", ");
    this.shown = rows.length;
    this.find("tbody").replaceChildren(...rows.map((row) => this.row(row)));
    this.find("output").textContent = `${grouped(rows.length)} of ${grouped(this.matches.length)}${filters && ` matching ${filters}`}`;
    this.find(".more").hidden = rows.length === this.matches.length;
  }

  row(row) {
    const tr = document.createElement("tr");
    this.columns.forEach(({ kind }, column) => {
      const text = this.text(row, column);
      if (DETAILS.includes(kind)) {
        if (text) tr.lastChild.append(element("div", kind, text));
      } else if (kind !== "key") {
        tr.appendChild(element("td", kind, "")).append(element("span", kind === "label" ? text.toLowerCase() : "", text));
      }
    });
    return tr;
  }
}

const tables = new Map();
for (const section of document.querySelectorAll(".table")) {
  if (section.querySelector("table")) tables.set(`#${section.id}`, new Table(section));
}
for (const link of document.querySelectorAll("[data-filter], [data-search]")) {
  link.addEventListener("click", () => tables.get(link.hash)?.jump(link.dataset.filter, link.dataset.search ?? ""));
}
addEventListener("beforeprint", () => tables.forEach((table) => {
  table.onScreen = table.shown;
  table.show(Math.max(table.shown, PRINT_ROWS));
}));
addEventListener("afterprint", () => tables.forEach((table) => table.show(table.onScreen)));
